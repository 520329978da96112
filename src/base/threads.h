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

/* Wakes threads that sleep until something has happened. While none sleeps, a ring writes nothing.
 */
typedef struct inlay_bell {
  INLAY_OWN_LINE atomic_int sleepers;
  pthread_mutex_t lock;
  pthread_cond_t wake;
} inlay_bell;

bool inlay_bell_init(inlay_bell *bell);
void inlay_bell_destroy(inlay_bell *bell);

/* After a sequentially consistent write, or for the second a weaker one, that may end a wait. */
void inlay_bell_ring(inlay_bell *bell);
void inlay_bell_ring_after_release(inlay_bell *bell);

typedef bool inlay_condition(const void *context);

/* Spins for a moment until the condition holds, and then sleeps until the next ring or, with `nap`,
 * for less than a millisecond. So it may return while the condition is false. */
void inlay_bell_wait(inlay_bell *bell, inlay_condition *holds, const void *context, bool nap);

/* The calling thread's rounding, and whether it flushes subnormal numbers to zero. */
unsigned inlay_float_mode(void);
void inlay_set_float_mode(unsigned mode);

#endif
