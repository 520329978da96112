#include "ops/projection.h"

#include "ops/indexing.h"
#include "ops/map.h"
#include "ops/shaping.h"

static inlay_value *with(inlay_builder *b, map_function function, inlay_value *x, float number) {
  return inlay_binary(b, function, x, inlay_float(b, number));
}

static inlay_value *whole_times(inlay_builder *b, inlay_value *x, float period) {
  return inlay_unary(b, FN_FLOOR, with(b, FN_DIV, inlay_unary(b, FN_ABS, x), period));
}

/* Brings a position inside an axis, by the same rules as TensorFlow. */
static inlay_value *bring_inside(inlay_builder *b, inlay_value *at, float size,
                                 inlay_beyond beyond) {
  if (beyond == BEYOND_FILLER) return at;
  if (beyond == BEYOND_REFLECTION) {
    at = with(b, FN_FLOOR_MOD, at, 2 * size);
    at = inlay_select(b, with(b, FN_LESS, at, size), at,
                      with(b, FN_ADD, inlay_unary(b, FN_NEGATE, at), 2 * size - 1));
  } else if (beyond == BEYOND_REPEAT && size > 1) {
    inlay_value *jump = with(b, FN_MUL, whole_times(b, at, size - 1), size);
    inlay_value *forwards = inlay_binary(b, FN_ADD, at, with(b, FN_ADD, jump, size));
    at = inlay_select(b, with(b, FN_AT_MOST, at, size - 1),
                      inlay_select(b, with(b, FN_LESS, at, 0), forwards, at),
                      inlay_binary(b, FN_SUB, at, jump));
  }
  return inlay_clamp(b, at, (inlay_range){0, size - 1});
}

/* The pixels at whole positions, each [image, y, x], of images that have a border of the filler. */
static inlay_value *pixels_at(inlay_builder *b, inlay_value *bordered, inlay_value *const *at) {
  inlay_value *places[2];
  for (int i = 0; i < 2; i++) {
    inlay_range inside = {0, (float)inlay_dim(bordered, 1 + i) - 1};
    places[i] = inlay_cast(b, inlay_clamp(b, with(b, FN_ADD, at[i], 1), inside), INLAY_INT32);
  }
  inlay_value *width = inlay_cast(b, inlay_int64(b, inlay_dim(bordered, 2)), INLAY_INT32);
  inlay_value *flat = inlay_binary(b, FN_ADD, inlay_binary(b, FN_MUL, places[0], width), places[1]);
  inlay_shape shape = INLAY_SHAPE(inlay_dim(bordered, 0), inlay_dim(flat, 1), inlay_dim(flat, 2));
  return inlay_gather(b, inlay_merge(b, bordered, 1, 3), inlay_broadcast(b, flat, shape), 1, 1);
}

static inlay_value *blend(inlay_builder *b, inlay_value *const *pair, inlay_value *share) {
  share = inlay_expand(b, share, -1);
  inlay_value *rest = inlay_binary(b, FN_SUB, inlay_float(b, 1), share);
  return inlay_binary(b, FN_ADD, inlay_binary(b, FN_MUL, pair[0], rest),
                      inlay_binary(b, FN_MUL, pair[1], share));
}

static inlay_value *interpolate(inlay_builder *b, inlay_value *bordered, inlay_value *const *at) {
  inlay_value *first[] = {inlay_unary(b, FN_FLOOR, at[0]), inlay_unary(b, FN_FLOOR, at[1])},
              *rows[2];
  for (int y = 0; y < 2; y++) {
    inlay_value *row[2];
    for (int x = 0; x < 2; x++)
      row[x] = pixels_at(b, bordered,
                         (inlay_value *[]){with(b, FN_ADD, first[0], (float)y),
                                           with(b, FN_ADD, first[1], (float)x)});
    rows[y] = blend(b, row, inlay_binary(b, FN_SUB, at[1], first[1]));
  }
  return blend(b, rows, inlay_binary(b, FN_SUB, at[0], first[0]));
}

inlay_value *inlay_project(inlay_builder *b, inlay_value *images, inlay_value *transforms,
                           inlay_value *filler, inlay_projection p) {
  if (!inlay_expect_rank(b, images, 4, "image") ||
      !inlay_expect_rank(b, transforms, 2, "list of transforms"))
    return &b->failed;
  inlay_value *t[9] = {[8] = inlay_float(b, 1)}, *sums[3], *at[2];
  inlay_unstack(b, inlay_expand(b, inlay_expand(b, transforms, -1), -1), 1, t, 8);
  inlay_value *x = inlay_cast(b, inlay_positions(b, p.size[1]), INLAY_FLOAT32);
  inlay_value *y = inlay_cast(b, inlay_expand(b, inlay_positions(b, p.size[0]), 1), INLAY_FLOAT32);
  if (!inlay_ok(b)) return &b->failed;
  for (size_t i = 0; i < 3; i++) {
    sums[i] = inlay_binary(b, FN_ADD, inlay_binary(b, FN_MUL, t[3 * i], x),
                           inlay_binary(b, FN_MUL, t[3 * i + 1], y));
    sums[i] = inlay_binary(b, FN_ADD, sums[i], t[3 * i + 2]);
  }
  for (int i = 0; i < 2; i++) {
    at[i] = bring_inside(b, inlay_binary(b, FN_DIV, sums[!i], sums[2]),
                         (float)inlay_dim(images, 1 + i), p.beyond);
    at[i] = inlay_select(b, inlay_cast(b, sums[2], INLAY_BOOL), at[i], inlay_float(b, -2));
    /* Ties go away from zero. */
    if (!p.bilinear)
      at[i] = inlay_binary(
          b, FN_MUL, inlay_unary(b, FN_SIGN, at[i]),
          inlay_unary(b, FN_FLOOR, with(b, FN_ADD, inlay_unary(b, FN_ABS, at[i]), 0.5f)));
  }
  images = inlay_pad(b, images, filler, (inlay_padding){{0, 1, 1}, {0, 1, 1}});
  return (p.bilinear ? interpolate : pixels_at)(b, images, at);
}
