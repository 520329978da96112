/* Where a variant's data lies: constants, which variants share, and the memory of one instance. */
#include "base/limits.h"
#include "codegen/unit.h"

static inlay_status add_constant(inlay_unit *unit, inlay_constant_data content, int *index,
                                 inlay_error *error) {
  const int *earlier = inlay_index_get(&unit->constant_numbers, content.data, content.bytes);
  *index = earlier ? *earlier : unit->constants.count;
  if (earlier) return INLAY_OK;
  unit->constant_bytes += content.bytes;
  if (unit->constant_bytes > (size_t)INLAY_MAX_COMPILED_MIB << 20)
    return inlay_fail(error, INLAY_LIMIT,
                      "the weights are past the limit of %d MiB for a C file; compile for "
                      "fewer instruction sets, or run the model in a session",
                      INLAY_MAX_COMPILED_MIB);
  bool added =
      INLAY_PUSH(&unit->pool, unit->constants, content) &&
      inlay_index_put(&unit->pool, &unit->constant_numbers, content.data, content.bytes, index);
  return added ? INLAY_OK : inlay_fail_memory(error);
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
