#include "ops/range.h"

#include "ops/map.h"
#include "ops/movement.h"
#include "ops/reduce.h"

/* Each is -1 if the step does not lead to the limit, and 2^40 for any count past that. */

static int64_t count_floats(const float *numbers) {
  float steps = (numbers[1] - numbers[0]) / numbers[2];
  return numbers[2] != 0 && steps >= 0 ? (int64_t)fminf(ceilf(steps), 0x1p40f) : -1;
}

static int64_t count_integers(const int64_t *numbers) {
  bool down = numbers[2] < 0;
  if (!numbers[2] || numbers[!down] < numbers[down]) return -1;
  uint64_t distance = (uint64_t)numbers[!down] - (uint64_t)numbers[down];
  uint64_t step = down ? -(uint64_t)numbers[2] : (uint64_t)numbers[2];
  uint64_t count = distance / step + (distance % step != 0);
  return count >> 40 ? INT64_C(1) << 40 : (int64_t)count;
}

inlay_value *inlay_number_range(inlay_site *site, inlay_value *start, inlay_value *limit,
                                inlay_value *step) {
  inlay_builder *b = site->b;
  inlay_value *given[] = {start, limit, step};
  for (int i = 0; i < 3; i++) given[i] = inlay_reshape(b, given[i], INLAY_SHAPE(1));
  inlay_value *all = inlay_concat(b, given, 3, 0);
  bool real = all->form.type == INLAY_FLOAT32;
  const void *numbers = inlay_known_data(site, real ? all : inlay_cast(b, all, INLAY_INT64));
  if (!numbers) return &b->failed;
  int64_t count = real ? count_floats(numbers) : count_integers(numbers);
  inlay_expect_shape(b, count >= 0, "the range's step does not lead from its start to its limit");
  /* Floats round as they do in TensorFlow Lite only if the steps are added one by one. */
  inlay_value *terms[] = {inlay_slice(b, given[0], 0, 0, count > 0),
                          inlay_broadcast(b, given[2], INLAY_SHAPE(inlay_max(count - 1, 0)))};
  return inlay_running_sum(b, inlay_concat(b, terms, 2, 0), 0, false, false);
}
