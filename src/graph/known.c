/* Reading the small integer inputs that decide shapes. */
#include "graph/program.h"

int inlay_known_integers(inlay_site *site, int index, int64_t *numbers, int most) {
  inlay_value *value = site->inputs[index];
  bool wide = value->form.type == INLAY_INT64;
  if (!wide && !inlay_expect_type(site->b, value, INLAY_INT32, "shape, size or axis")) return 0;
  int64_t count = inlay_count(value);
  if (!inlay_expect_shape(site->b, count <= most,
                          "input %d has %" PRId64 " numbers, and at most %d fit here", index, count,
                          most))
    return 0;
  const void *data = count ? inlay_known_data(site, value) : NULL;
  if (!data) return 0;
  /* Clipped far past any valid size, so that sums of a few cannot overflow. */
  const int64_t bound = INT64_C(1) << 40;
  for (int i = 0; i < count; i++)
    numbers[i] =
        wide ? inlay_clip(((const int64_t *)data)[i], -bound, bound) : ((const int32_t *)data)[i];
  return (int)count;
}

int64_t inlay_known_integer(inlay_site *site, int index) {
  int64_t number = 0;
  int count = inlay_known_integers(site, index, &number, 1);
  inlay_expect_shape(site->b, count == 1, "input %d is empty, but must be one number", index);
  return number;
}

inlay_shape inlay_known_shape(inlay_site *site, int index) {
  inlay_shape shape = {0};
  shape.rank = inlay_known_integers(site, index, shape.dim, INLAY_MAX_RANK);
  return shape;
}
