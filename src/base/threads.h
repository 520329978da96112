/* What threads need to wait for one another, and to compute alike. */
#ifndef INLAY_BASE_THREADS_H
#define INLAY_BASE_THREADS_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

/* Keeps what one thread writes off the cache lines that others read. */
#define INLAY_OWN_LINE _Alignas(64)

/* Seconds on CLOCK_MONOTONIC. */
double inlay_now(void);

/* For a lock that is held only briefly, where sleeping would cost more than trying again. */
void inlay_lock_soon(pthread_mutex_t *lock);

/* News for any number of threads. To wait for something, count the rings, see that it has not
 * happened, and then wait for the count to change. */
typedef struct inlay_bell {
  INLAY_OWN_LINE atomic_uint rings;
  atomic_int sleepers;
  pthread_mutex_t lock;
  pthread_cond_t wake;
} inlay_bell;

bool inlay_bell_init(inlay_bell *bell);
void inlay_bell_destroy(inlay_bell *bell);
void inlay_bell_ring(inlay_bell *bell);

/* Spins for a moment, and then sleeps. With `nap`, returns after a millisecond at most. */
void inlay_bell_wait(inlay_bell *bell, unsigned rings, bool nap);

/* The calling thread's rounding, and whether it flushes subnormal numbers to zero. */
unsigned inlay_float_mode(void);
void inlay_set_float_mode(unsigned mode);

#endif
