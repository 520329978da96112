/* What the library's tests share. Whatever these functions make is freed when the test ends. */
#ifndef HARNESS_HARNESS_H
#define HARNESS_HARNESS_H

/* cmocka.h needs these first. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <inlay/execution.h>

#include "support/ops.h"

/* ---- Running tests: runner.c ----------------------------------------------------------------- */

#define TEST(name) static void name(__attribute__((unused)) void **state)
#define CASE(name) cmocka_unit_test_teardown(name, end_test)
#define TEST_MAIN(...)                                     \
  int main(int argc, char **argv) {                        \
    const struct CMUnitTest tests[] = {__VA_ARGS__};       \
    begin_tests(argc > 1 ? argv[1] : NULL);                \
    return cmocka_run_group_tests(tests, NULL, NULL) != 0; \
  }

#define EXPECT(condition, ...) ((condition) ? (void)0 : fail_at(__FILE__, __LINE__, __VA_ARGS__))

void begin_tests(const char *name_pattern);
int end_test(void **state);
__attribute__((format(printf, 3, 4))) _Noreturn void fail_at(const char *file, int line,
                                                             const char *format, ...);

/* Calls `release` when the test ends, latest first. Returns `resource`. */
void *defer(void (*release)(void *), void *resource);

/* For a long loop: releases now what has been deferred since the mark. */
int cleanup_mark(void);
void clean_up_to(int mark);

/* Those that the host has, or only the one that the variable INLAY_TEST_ISA names. */
#define FOR_EACH_ISA(isa) \
  for (inlay_isa isa = next_isa(INLAY_ISA_BEST); (isa); (isa) = next_isa(isa))
inlay_isa next_isa(inlay_isa isa);

/* ---- Memory: memory.c ------------------------------------------------------------------------ */

/* It holds its caller to the allocator's contract, and hands out memory that is full of NaNs. */
typedef struct counting_allocator {
  inlay_allocator allocator;
  _Atomic long calls, live_blocks, live_bytes, broken_rules;
  long refuse_call; /* The call that gets NULL, counted from 1. */
} counting_allocator;

/* The test fails if, at its end, a block is still out or a rule was broken. */
counting_allocator *new_counting_allocator(void);

typedef enum guard_side { GUARD_AFTER, GUARD_BEFORE } guard_side;

/* A buffer that touches a page which faults. With `contents` it is a read-only copy of them. */
void *guarded_buffer(size_t bytes, guard_side side, const void *contents);

/* A new file with these bytes. */
const char *temporary_file(const void *data, size_t bytes);

/* ---- Models and sessions: sessions.c --------------------------------------------------------- */

/* The first subgraph of a new file. */
subgraph *new_graph(void);
subgraph *new_seeded_graph(uint64_t seed);

/* Inputs that need no name, with random samples or the given ones. */
tensor *floats(subgraph *g, ints shape);
tensor *input_of(subgraph *g, inlay_type type, ints shape, const double *values);

inlay_model *own_model(inlay_model *model);

/* These fail the test if the library refuses. NULL `allocator` selects a new counting one. */
inlay_model *open_graph(const subgraph *g, counting_allocator *allocator);
inlay_session *start_session(const inlay_model *model, const inlay_session_options *options);
inlay_session *start_on(const inlay_model *model, inlay_isa isa);
void run(inlay_session *session);

/* With so fine a grain that every step is split and tiled as far as it can be. */
inlay_session *start_split(const inlay_model *model, inlay_isa isa, inlay_executor executor,
                           int threads, const inlay_thread_pool *pool);

/* A pool with no threads: it runs its tasks in turn, the last first. */
extern const inlay_thread_pool serial_pool;

void *input_data(const inlay_session *session, int index);
void *output_data(const inlay_session *session, int index);
void feed_samples(const inlay_session *session, const subgraph *g);

/* ---- Expectations: expect.c ------------------------------------------------------------------ */

/* A float may be off by the sum of the two. Other types, NaN and infinities must be exact. */
typedef struct tolerance {
  double absolute, relative;
} tolerance;

#define EXACT ((tolerance){0, 0})
#define FEW_ROUNDINGS ((tolerance){1e-7, 1e-6})
#define LONG_SUMS ((tolerance){5e-5, 5e-5})

bool is_close(double got, double want, tolerance allowed);

/* Compares types, shapes and values with those that `g` has worked out. */
void expect_outputs(const inlay_session *session, const subgraph *g, tolerance allowed,
                    const char *why);

/* Feeds the samples, runs, and expects the outputs within LONG_SUMS. */
void expect_run(inlay_session *session, const subgraph *g);

void expect_zero_inputs(const inlay_session *session);

/* On each instruction set: the outputs are right; a run allocates nothing and leaves the inputs
 * alone; and a second run, and runs on guarded buffers of the host's, give the same bits.
 * On the last, so does a run that takes the steps and their items in another order, or with
 * INLAY_TEST_THREADS set, one on that many threads.
 * Returns the plan's figures on the last instruction set. */
__attribute__((format(printf, 3, 4))) inlay_plan_info check_graph(const subgraph *g,
                                                                  tolerance allowed,
                                                                  const char *why, ...);

/* The same for a graph whose one output is `y`. */
#define CHECK(y, ...) check_graph(add_output(y, NULL)->graph, __VA_ARGS__)

/* The message must be one line that contains `mention`. */
void expect_error(const inlay_error *error, inlay_status status, const char *mention);

/* Opening the file or creating a session fails in that way. */
void expect_refusal(const subgraph *g, inlay_status status, const char *mention);

/* On each instruction set a run fails with INLAY_BAD_DATA once the last element of `input` is
 * `fault`, and is right again once that is put back. */
void expect_data_fault(const tensor *input, double fault, const char *mention);

#endif
