/* Ends the process when work that cannot be asked to stop has taken too long. */
#ifndef CLI_BASE_WATCHDOG_H
#define CLI_BASE_WATCHDOG_H

/* After `seconds`, reports `message` and exits with 1. It replaces any earlier call. Nothing is
 * cleaned up, so before writing a file either stop it or name the draft below. */
void start_watchdog(double seconds, const char *message);
void stop_watchdog(void);

/* If the watchdog ends the process, it first removes this file. NULL is none. */
void watch_draft(const char *path);

#endif
