#include "base/threads.h"

#include <sched.h>
#include <stdint.h>
#include <time.h>

/* A wait keeps its core at first, then lets others run there, and then sleeps. */
#define SECONDS_BEFORE_YIELDING 30e-6
#define SECONDS_BEFORE_SLEEPING 200e-6

enum { SPINS = 64, NAP_NANOSECONDS = 500000, NANOSECONDS = 1000000000 };

#if defined(__x86_64__)
#include <xmmintrin.h>
enum { EXCEPTION_FLAGS = 0x3f };
static void relax(void) { _mm_pause(); }
unsigned inlay_float_mode(void) { return _mm_getcsr() & ~(unsigned)EXCEPTION_FLAGS; }
static void write_float_mode(unsigned mode) { _mm_setcsr(mode); }
#elif defined(__aarch64__)
static void relax(void) { __asm__ volatile("yield"); }
unsigned inlay_float_mode(void) {
  uint64_t mode;
  __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
  return (unsigned)mode;
}
static void write_float_mode(unsigned mode) {
  __asm__ volatile("msr fpcr, %0" : : "r"((uint64_t)mode));
}
#else
#include <fenv.h>
static void relax(void) {}
unsigned inlay_float_mode(void) { return (unsigned)fegetround(); }
static void write_float_mode(unsigned mode) { fesetround((int)mode); }
#endif

void inlay_set_float_mode(unsigned mode) {
  if (mode != inlay_float_mode()) write_float_mode(mode);
}

double inlay_now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

void inlay_lock_soon(pthread_mutex_t *lock) {
  for (int i = 0; i < 4 * SPINS; i++, relax())
    if (pthread_mutex_trylock(lock) == 0) return;
  pthread_mutex_lock(lock);
}

bool inlay_bell_init(inlay_bell *bell) {
  atomic_init(&bell->sleepers, 0);
  pthread_condattr_t attributes;
  if (pthread_condattr_init(&attributes) != 0) return false;
  bool made = pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC) == 0 &&
              pthread_cond_init(&bell->wake, &attributes) == 0;
  pthread_condattr_destroy(&attributes);
  return made && pthread_mutex_init(&bell->lock, NULL) == 0;
}

void inlay_bell_destroy(inlay_bell *bell) {
  pthread_cond_destroy(&bell->wake);
  pthread_mutex_destroy(&bell->lock);
}

void inlay_bell_ring(inlay_bell *bell) {
  if (!bell->sleepers) return;
  pthread_mutex_lock(&bell->lock);
  pthread_mutex_unlock(&bell->lock);
  pthread_cond_broadcast(&bell->wake);
}

void inlay_bell_ring_after_release(inlay_bell *bell) {
#ifdef __SANITIZE_THREAD__
  bell->sleepers += 0; /* It does not support fences. */
#else
  atomic_thread_fence(memory_order_seq_cst);
#endif
  inlay_bell_ring(bell);
}

static bool holds_soon(inlay_condition *holds, const void *context) {
  for (double start = 0;;) {
    for (int i = 0; i < SPINS; i++, relax())
      if (holds(context)) return true;
    double now = inlay_now();
    if (start == 0) start = now;
    if (now - start > SECONDS_BEFORE_SLEEPING) return false;
    if (now - start > SECONDS_BEFORE_YIELDING) sched_yield();
  }
}

static void take_nap(inlay_bell *bell) {
  struct timespec until;
  clock_gettime(CLOCK_MONOTONIC, &until);
  until.tv_nsec += NAP_NANOSECONDS;
  until.tv_sec += until.tv_nsec / NANOSECONDS;
  until.tv_nsec %= NANOSECONDS;
  pthread_cond_timedwait(&bell->wake, &bell->lock, &until);
}

void inlay_bell_wait(inlay_bell *bell, inlay_condition *holds, const void *context, bool nap) {
  if (holds_soon(holds, context)) return;
  pthread_mutex_lock(&bell->lock);
  bell->sleepers++;
  if (!holds(context)) {
    if (nap)
      take_nap(bell);
    else
      pthread_cond_wait(&bell->wake, &bell->lock);
  }
  bell->sleepers--;
  pthread_mutex_unlock(&bell->lock);
}
