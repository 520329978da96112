/* Ends the process when work that cannot be asked to stop has taken too long. */
#ifndef CLI_BASE_WATCHDOG_H
#define CLI_BASE_WATCHDOG_H

/* After `seconds`, reports `message` and exits with 1. It replaces any earlier call. Nothing is
 * cleaned up, so stop it before writing a file. */
void start_watchdog(double seconds, const char *message);
void stop_watchdog(void);

#endif
