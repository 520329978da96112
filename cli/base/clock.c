#include "base/clock.h"

#include <time.h>

double clock_seconds(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  /* Counting from the first call keeps nanoseconds exact in a double. */
  static time_t origin;
  if (!origin) origin = time.tv_sec;
  return (double)(time.tv_sec - origin) + (double)time.tv_nsec * 1e-9;
}
