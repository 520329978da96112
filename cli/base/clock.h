/* The time, for measuring durations. */
#ifndef CLI_BASE_CLOCK_H
#define CLI_BASE_CLOCK_H

/* Seconds on a clock that never goes back. Only differences mean anything. */
double clock_seconds(void);

#endif
