/* Where a variant's data lies: constants, which variants share, and the memory of one instance. */
#include <string.h>

#include "base/limits.h"
#include "codegen/unit.h"

/* A byte takes up to four characters, and clang reads at most 2 GiB of source. */
enum { MAX_CONSTANT_MIB = 480 };

static uint64_t hash_of(inlay_constant_data content) {
  const unsigned char *bytes = content.data;
  uint64_t hash = 0xcbf29ce484222325u; /* FNV-1a. */
  for (size_t i = 0; i < content.bytes; i++) hash = (hash ^ bytes[i]) * 0x100000001b3u;
  return hash;
}

static inlay_status add_constant(inlay_unit *unit, inlay_constant_data content, int *index,
                                 inlay_error *error) {
  const inlay_unit_constant constant = {content, hash_of(content)};
  for (*index = 0; *index < unit->constants.count; ++*index) {
    const inlay_unit_constant *other = &unit->constants.items[*index];
    if (other->hash == constant.hash && other->content.bytes == content.bytes &&
        (!content.bytes || memcmp(other->content.data, content.data, content.bytes) == 0))
      return INLAY_OK;
  }
  unit->constant_bytes += content.bytes;
  if (unit->constant_bytes > (size_t)MAX_CONSTANT_MIB << 20)
    return inlay_fail(error, INLAY_LIMIT,
                      "the weights are over %d MiB, which is too much for a C file; compile for "
                      "fewer instruction sets, or run the model in a session",
                      MAX_CONSTANT_MIB);
  return INLAY_PUSH(&unit->pool, unit->constants, constant) ? INLAY_OK : inlay_fail_memory(error);
}

inlay_status inlay_lay_out_memory(inlay_unit *unit, inlay_variant *variant, inlay_error *error) {
  const inlay_plan *plan = variant->plan;
  variant->constants = INLAY_NEW(&unit->pool, int, plan->constants.count);
  variant->initial_states = INLAY_NEW(&unit->pool, int, plan->state_count);
  variant->state_offsets = INLAY_NEW(&unit->pool, size_t, plan->state_count);
  if (!variant->constants || !variant->initial_states || !variant->state_offsets)
    return inlay_fail_memory(error);

  for (int i = 0; i < plan->constants.count; i++)
    INLAY_TRY(add_constant(unit, plan->constants.items[i], &variant->constants[i], error));

  size_t end = inlay_plan_arena_bytes(plan);
  for (int i = 0; i < plan->state_count; i++) {
    const inlay_state *state = &plan->states[i];
    variant->state_offsets[i] = inlay_round_up(end, INLAY_ALIGNMENT);
    end = variant->state_offsets[i] + state->bytes;
    if (state->initial)
      INLAY_TRY(add_constant(unit, (inlay_constant_data){state->initial, state->bytes},
                             &variant->initial_states[i], error));
  }
  variant->memory_bytes = end;
  return INLAY_OK;
}
