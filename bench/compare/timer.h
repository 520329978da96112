/* One interface to a session, to compiled C and to a class for LLVM, for engines.py. */
#ifndef BENCH_TIMER_H
#define BENCH_TIMER_H

#ifdef __cplusplus
extern "C" {
#endif

typedef struct timer timer;

/* NULL on failure. Only a session reads the arguments. */
timer *timer_open(const char *path, int threads);
void timer_close(timer *self);

/* NULL for an input that the model has dropped. */
void *timer_input(timer *self, const char *name);
const void *timer_output(timer *self, const char *name);

/* The seconds that one run took, or -1 if it failed. */
double timer_run(timer *self);

#ifdef __cplusplus
}
#endif

#endif
