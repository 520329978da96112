/* Groups steps into routines, and chooses those that are worth a kernel of their own. */
#include <string.h>

#include "codegen/unit.h"

/* Past this much work a step's overhead is lost in its loops. */
enum { SMALL_WORK = 1 << 16 };

/* Each costs the C compiler up to half a second. */
enum { MAX_SPECIALIZED = 48 };

static uint64_t work_of(const inlay_step *step) {
  return step->info.bytes + step->info.multiply_adds / 4;
}

/* What steps must share to have one routine, end to end. NULL if memory runs out. */
static const char *key_of(inlay_pool *pool, const inlay_step *step, size_t *bytes) {
  const uintptr_t head[] = {(uintptr_t)step->kernel, step->items};
  size_t at = sizeof head + step->kernel->params_bytes;
  *bytes = at + step->operand_count;
  char *key = INLAY_NEW(pool, char, *bytes);
  if (!key) return NULL;
  memcpy(key, head, sizeof head);
  memcpy(key + sizeof head, step->params, step->kernel->params_bytes);
  for (int i = 0; i < step->operand_count; i++)
    key[at + i] = (char)(step->operands[i].region == INLAY_ABSENT);
  return key;
}

static inlay_status find_kernel(inlay_variant *variant, const inlay_kernel *kernel, int *index,
                                inlay_error *error) {
  for (*index = 0; *index < variant->kernels.count; ++*index)
    if (variant->kernels.items[*index].kernel == kernel) return INLAY_OK;
  inlay_used_kernel used = {.kernel = kernel};
  INLAY_TRY(inlay_read_kernel(&variant->sources, kernel->source, &used.source, error));
  bool added = INLAY_PUSH(variant->sources.pool, variant->kernels, used);
  return added ? INLAY_OK : inlay_fail_memory(error);
}

static inlay_status find_routine(inlay_variant *variant, const inlay_step *step, int *index,
                                 inlay_error *error) {
  inlay_pool *pool = variant->sources.pool;
  size_t bytes;
  const char *key = key_of(pool, step, &bytes);
  if (!key) return inlay_fail_memory(error);
  const int *earlier = inlay_index_get(&variant->routine_numbers, key, bytes);
  *index = earlier ? *earlier : variant->routines.count;
  if (earlier) return INLAY_OK;
  inlay_routine routine = {.step = step};
  INLAY_TRY(find_kernel(variant, step->kernel, &routine.kernel, error));
  variant->kernels.items[routine.kernel].routine_count++;
  bool added = INLAY_PUSH(pool, variant->routines, routine) &&
               inlay_index_put(pool, &variant->routine_numbers, key, bytes, index);
  return added ? INLAY_OK : inlay_fail_memory(error);
}

static void specialize(inlay_variant *variant, inlay_routine *routine) {
  routine->specialized = true;
  variant->kernels.items[routine->kernel].specialized_count++;
}

static inlay_routine *smallest_unspecialized(const inlay_variant *variant) {
  inlay_routine *smallest = NULL;
  for (int i = 0; i < variant->routines.count; i++) {
    inlay_routine *routine = &variant->routines.items[i];
    if (!routine->specialized && (!smallest || work_of(routine->step) < work_of(smallest->step)))
      smallest = routine;
  }
  return smallest;
}

inlay_status inlay_choose_routines(inlay_unit *unit, inlay_variant *variant, inlay_error *error) {
  const inlay_plan *plan = variant->plan;
  variant->sources = (inlay_sources){.pool = &unit->pool, .isa_macro = variant->target->macro};
  variant->step_routines = INLAY_NEW(&unit->pool, int, plan->info.step_count);
  variant->is_target = INLAY_NEW(&unit->pool, bool, plan->info.step_count + 1);
  if (!variant->step_routines || !variant->is_target) return inlay_fail_memory(error);
  for (int i = 0; i < plan->info.step_count; i++) {
    INLAY_TRY(find_routine(variant, &plan->steps[i], &variant->step_routines[i], error));
    variant->is_target[plan->steps[i].target] = true;
  }

  for (int i = 0; i < MAX_SPECIALIZED; i++) {
    inlay_routine *routine = smallest_unspecialized(variant);
    if (!routine || work_of(routine->step) > SMALL_WORK) break;
    specialize(variant, routine);
  }
  /* A kernel that is left with one routine has nothing to be shared with. */
  for (int i = 0; i < variant->routines.count; i++) {
    inlay_routine *routine = &variant->routines.items[i];
    const inlay_used_kernel *used = &variant->kernels.items[routine->kernel];
    if (!routine->specialized && used->specialized_count + 1 == used->routine_count)
      specialize(variant, routine);
  }
  return INLAY_OK;
}
