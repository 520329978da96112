#include "ops/normalize.h"

#include "ops/map.h"
#include "ops/movement.h"
#include "ops/reduce.h"

inlay_value *inlay_l2_normalize(inlay_builder *b, inlay_value *x, float least) {
  unsigned last = 1u << inlay_axis(b, -1, inlay_rank(x));
  inlay_value *length =
      inlay_unary(b, FN_SQRT, inlay_reduce(b, REDUCE_SUM, inlay_binary(b, FN_MUL, x, x), last));
  return inlay_binary(b, FN_DIV, x, inlay_clamp(b, length, (inlay_range){least, INFINITY}));
}

inlay_value *inlay_normalize_locally(inlay_builder *b, inlay_value *x, inlay_local_response r) {
  int last = inlay_axis(b, -1, inlay_rank(x));
  inlay_expect_shape(b, r.radius >= 0, "the radius is negative");
  int64_t size = inlay_dim(x, last), radius = inlay_clip(r.radius, 0, size);
  inlay_value *squares = inlay_pad(b, inlay_merge(b, inlay_binary(b, FN_MUL, x, x), 0, last),
                                   inlay_float(b, 0), (inlay_padding){{0, radius}, {0, radius}});
  inlay_view windows = {
      INLAY_SHAPE(inlay_dim(squares, 0), 2 * radius + 1, size), 0, {size + 2 * radius, 1, 1}};
  inlay_value *sum = inlay_reshape(
      b, inlay_reduce(b, REDUCE_SUM, inlay_add_view(b, squares, windows), 1u << 1), x->form.shape);
  inlay_value *base = inlay_binary(b, FN_ADD, inlay_binary(b, FN_MUL, sum, inlay_float(b, r.alpha)),
                                   inlay_float(b, r.bias));
  return inlay_binary(b, FN_MUL, x, inlay_binary(b, FN_POW, base, inlay_float(b, -r.beta)));
}
