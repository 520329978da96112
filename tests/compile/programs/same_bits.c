/* same_bits MODEL.tflite: built with that model's m.c and the library, it shows that the two agree
 * bit for bit, on each instruction set that both can run. It prints the names of those. */
#include <inlay/inlay.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "m.h"

enum { RUNS = 6, RUN_WITH_NAN = 3 };

#define REQUIRE(condition)                                             \
  do {                                                                 \
    if (!(condition)) {                                                \
      fprintf(stderr, "line %d: expected %s\n", __LINE__, #condition); \
      exit(1);                                                         \
    }                                                                  \
  } while (0)

static uint32_t next_random(void) {
  static uint64_t seed = 1;
  seed = seed * 6364136223846793005u + 1442695040888963407u;
  return (uint32_t)(seed >> 40);
}

/* Integers are 1 or 2 in even runs, which suits an index, and in odd runs may be out of range. */
static void fill(const inlay_tensor *input, int run) {
  const size_t size = inlay_type_size(inlay_tensor_type(input));
  for (size_t i = 0; i < inlay_tensor_count(input); i++) {
    char *element = (char *)inlay_tensor_data(input) + i * size;
    float real = run == RUN_WITH_NAN && i == 1 ? NAN : (float)next_random() * 0x1p-22f - 2;
    uint64_t whole[2] = {run % 2 ? next_random() % 5 : next_random() % 2 + 1, 0};
    if (inlay_tensor_type(input) == INLAY_BOOL) whole[0] %= 2;
    if (inlay_tensor_type(input) == INLAY_FLOAT32)
      memcpy(element, &real, size);
    else
      memcpy(element, whole, size);
  }
}

/* Which NaN an operation on two of them gives is up to the compiler. */
static void compare(const inlay_tensor *output, const void *got) {
  const void *want = inlay_tensor_data(output);
  if (inlay_tensor_type(output) != INLAY_FLOAT32) {
    REQUIRE(memcmp(got, want, inlay_tensor_bytes(output)) == 0);
    return;
  }
  const float *a = got, *b = want;
  for (size_t i = 0; i < inlay_tensor_count(output); i++)
    REQUIRE((isnan(a[i]) && isnan(b[i])) || (a[i] == b[i] && !signbit(a[i]) == !signbit(b[i])));
}

static void compare_runs(inlay_session *session, m_state *state) {
  int succeeded = 0;
  for (int run = 0; run < RUNS; run++) {
    for (int i = 0; i < m_INPUT_COUNT; i++) {
      const inlay_tensor *input = inlay_session_input(session, i);
      fill(input, run);
      memcpy(m_input(state, i), inlay_tensor_data(input), m_input_bytes(i));
    }
    inlay_error error;
    int status = m_run(state);
    REQUIRE((inlay_session_run(session, &error) == INLAY_OK) == (status == 0));
    REQUIRE(status == 0 || strstr(error.message, m_status_message(status)));
    succeeded += status == 0;
    for (int i = 0; i < m_INPUT_COUNT; i++)
      compare(inlay_session_input(session, i), m_input(state, i));
    for (int i = 0; status == 0 && i < m_OUTPUT_COUNT; i++)
      compare(inlay_session_output(session, i), m_output(state, i));
  }
  REQUIRE(succeeded > 0);
}

static void compare_ports(const inlay_session *session, m_state *state) {
  REQUIRE(m_INPUT_COUNT == inlay_session_input_count(session));
  REQUIRE(m_OUTPUT_COUNT == inlay_session_output_count(session));
  for (int i = -1; i <= m_INPUT_COUNT; i++) {
    const inlay_tensor *input = inlay_session_input(session, i);
    REQUIRE(m_input_bytes(i) == inlay_tensor_bytes(input));
    REQUIRE(!m_input(state, i) == !input && !m_input_name(i) == !input);
    if (!input) continue;
    REQUIRE(strcmp(m_input_name(i), inlay_tensor_name(input)) == 0);
    compare(input, m_input(state, i));
    char position[16];
    snprintf(position, sizeof position, "%d", i);
    const char *names[] = {m_input_name(i), inlay_tensor_source_name(input), position, "?", NULL};
    for (size_t j = 0; j < sizeof names / sizeof *names; j++)
      REQUIRE(m_input_index(names[j]) == inlay_session_input_index(session, names[j]));
  }
  for (int i = -1; i <= m_OUTPUT_COUNT; i++) {
    const inlay_tensor *output = inlay_session_output(session, i);
    REQUIRE(m_output_bytes(i) == inlay_tensor_bytes(output));
    REQUIRE(!m_output(state, i) == !output);
    const char *name = inlay_tensor_name(output);
    REQUIRE(m_output_index(name) == inlay_session_output_index(session, name));
    REQUIRE(!output || strcmp(m_output_name(i), name) == 0);
  }
}

/* `states` are two, side by side, so that a copy from one to the other is aligned differently. */
static void compare_on(const inlay_model *model, inlay_isa isa, uint64_t seed, m_state *states) {
  inlay_session_options options = INLAY_SESSION_OPTIONS_INIT;
  options.isa = isa;
  options.seed = seed;
  inlay_session *session = inlay_session_create(model, &options, NULL);
  REQUIRE(session);
  memset(states, 0xff, 2 * sizeof *states);
  REQUIRE(m_init_isa(states, inlay_isa_name(isa)) == 0);
  REQUIRE(strcmp(m_isa(states), inlay_isa_name(isa)) == 0);
  if (seed) m_seed(states, seed);
  compare_ports(session, states);
  compare_runs(session, states);
  states[1] = states[0];
  if (seed) inlay_session_reset(session), m_reset(states + 1);
  compare_runs(session, states + 1);
  inlay_session_free(session);
}

int main(int argc, char **argv) {
  inlay_model *model = argc == 2 ? inlay_model_open(argv[1], NULL) : NULL;
  m_state *states = calloc(2, sizeof *states);
  REQUIRE(model && states && sizeof *states == m_STATE_BYTES);
  REQUIRE(m_run(states) != 0 && !m_isa(states));
  const char *fastest = NULL;
  for (inlay_isa isa = INLAY_ISA_PORTABLE; inlay_isa_name(isa); isa++) {
    if (m_init_isa(states, inlay_isa_name(isa)) != 0) continue;
    compare_on(model, isa, 0, states);
    compare_on(model, isa, 0x123456789abcdef0u, states);
    fastest = inlay_isa_name(isa);
    puts(fastest);
  }
  m_init(states);
  REQUIRE(fastest && strcmp(m_isa(states), fastest) == 0);
  free(states);
  inlay_model_free(model);
  return 0;
}
