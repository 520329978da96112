#include "ops/resample.h"

#include <float.h>
#include <string.h>

#include "ops/map.h"
#include "ops/reduce.h"
#include "ops/shaping.h"

/* Along one axis, each result is a weighted sum of `count` sources. */
typedef struct {
  int64_t count, out, size;
  int32_t *sources;
  float *weights;
} taps;

static bool begin_taps(inlay_builder *b, taps *t, int64_t size, int64_t out, double count) {
  *t = (taps){(int64_t)fmin(count, INT32_MAX), out, size, NULL, NULL};
  if (!inlay_expect_form(b,
                         &(inlay_form){.type = INLAY_INT32, .shape = INLAY_SHAPE(t->count, out)}))
    return false;
  t->sources = inlay_scratch(b, t->count * out, sizeof *t->sources);
  t->weights = inlay_scratch(b, t->count * out, sizeof *t->weights);
  return inlay_ok(b);
}

/* A source outside the image is its edge. */
static void set_tap(const taps *t, int64_t result, int64_t tap, int64_t source, float weight) {
  t->sources[tap * t->out + result] = (int32_t)inlay_clip(source, 0, t->size - 1);
  t->weights[tap * t->out + result] = weight;
}

static void normalize(const taps *t, int64_t result) {
  float sum = 0, *weights = t->weights + result;
  for (int64_t tap = 0; tap < t->count; tap++) sum += weights[tap * t->out];
  for (int64_t tap = 0; tap < t->count; tap++)
    weights[tap * t->out] = fabsf(sum) < 1000 * FLT_MIN ? 0 : weights[tap * t->out] / sum;
}

static inlay_value *apply_taps(inlay_builder *b, inlay_value *x, int axis, const taps *t) {
  inlay_form form = {.type = INLAY_INT32, .shape = INLAY_SHAPE(t->count, t->out)};
  x = inlay_gather(b, x, inlay_constant_at(b, form, t->sources), axis, 0);
  form.type = INLAY_FLOAT32;
  for (int later = axis + 1; later < 4; later++) inlay_add_axis(b, &form.shape, form.shape.rank, 1);
  x = inlay_binary(b, FN_MUL, x, inlay_constant_at(b, form, t->weights));
  return inlay_drop_axes(b, inlay_reduce(b, REDUCE_SUM, x, 1u << axis), 1u << axis);
}

static float cubic(float x, float slope) {
  if (x >= 2) return 0;
  return x >= 1 ? ((x - 5) * x + 8) * x * slope - 4 * slope
                : ((slope + 2) * x - slope - 3) * x * x + 1;
}

/* As in TensorFlow, positions are rounded to steps, and centred pixels have a filter of their own
 * that leaves out what lies beyond the edge. */
static bool bicubic_taps(inlay_builder *b, resize_axis a, taps *t) {
  const float steps = 1024;
  bool centred = a.shift != 0;
  if (!begin_taps(b, t, a.size, a.out, 4)) return false;
  for (int64_t i = 0; i < a.out; i++) {
    float at = ((float)i + a.shift) * a.scale - a.shift, first = floorf(at);
    float fraction = rintf((at - first) * steps) / steps;
    for (int tap = 0; tap < 4; tap++) {
      int64_t source = (int64_t)first + tap - 1;
      float weight = cubic(fabsf((float)tap - 1 - fraction), centred ? -0.5f : -0.75f);
      set_tap(t, i, tap, source, centred && (source < 0 || source >= a.size) ? 0 : weight);
    }
    normalize(t, i);
  }
  return true;
}

static bool area_taps(inlay_builder *b, resize_axis a, taps *t) {
  if (!begin_taps(b, t, a.size, a.out, ceilf(a.scale) + 1)) return false;
  for (int64_t i = 0; i < a.out; i++) {
    float from = (float)i * a.scale, to = (float)(i + 1) * a.scale;
    for (int64_t tap = 0, source = (int64_t)from; tap < t->count; tap++, source++) {
      float covered = fminf(to, (float)source + 1) - fmaxf(from, (float)source);
      set_tap(t, i, tap, source, fmaxf(covered, 0) / a.scale);
    }
  }
  return true;
}

static inlay_value *resize(inlay_builder *b, inlay_value *x, const inlay_resizing *resizing,
                           bool (*make)(inlay_builder *, resize_axis, taps *)) {
  inlay_form output;
  taps t;
  for (int axis = 0; axis < 2; axis++) {
    if (!inlay_infer_resize(b, x, resizing, &output) ||
        !make(b, inlay_resize_axis(x, resizing, axis), &t))
      return &b->failed;
    x = apply_taps(b, x, axis + 1, &t);
  }
  return x;
}

inlay_value *inlay_resize_bicubic(inlay_builder *b, inlay_value *x, inlay_resizing resizing) {
  return resize(b, x, &resizing, bicubic_taps);
}

inlay_value *inlay_resize_area(inlay_builder *b, inlay_value *x, inlay_resizing resizing) {
  return resize(b, x, &resizing, area_taps);
}

static float lanczos(float x, float radius) {
  const float pi = 3.14159265f;
  if (x <= 1e-3f) return 1;
  return x > radius ? 0 : radius * sinf(pi * x) * sinf(pi * x / radius) / (pi * pi * x * x);
}

static float gaussian(float x, float radius) {
  return x >= radius ? 0 : expf(-4.5f * x * x / (radius * radius));
}

static float box(float x, float radius) { return 2 * x < radius ? 1 : 2 * x == radius ? 0.5f : 0; }
static float triangle(float x, float radius) { return fmaxf(radius - x, 0); }
static float keys(float x, float radius) { return x >= radius ? 0 : cubic(x, -0.5f); }

static float mitchell(float x, float radius) {
  if (x >= radius) return 0;
  return x >= 1 ? ((-7.0f / 18 * x + 2) * x - 10.0f / 3) * x + 16.0f / 9
                : (7.0f / 6 * x - 2) * x * x + 8.0f / 9;
}

typedef struct {
  const char *name;
  float (*weight)(float distance, float radius);
  float radius;
} filter;

static const filter filters[] = {{"box", box, 1},
                                 {"gaussian", gaussian, 1.5f},
                                 {"keyscubic", keys, 2},
                                 {"lanczos1", lanczos, 1},
                                 {"lanczos3", lanczos, 3},
                                 {"lanczos5", lanczos, 5},
                                 {"mitchellcubic", mitchell, 2},
                                 {"triangle", triangle, 1}};

static bool warp_taps(inlay_builder *b, const inlay_warp *warp, const filter *f, int axis,
                      int64_t size, taps *t) {
  float step = 1 / warp->scale[axis], widening = warp->antialias ? fmaxf(step, 1) : 1;
  float reach = f->radius * widening;
  if (!inlay_expect_shape(b, step > 0 && step < 0x1p28f, "its scale must be positive") ||
      !begin_taps(b, t, size, warp->size[axis], fmin(2 * ceilf(reach) + 1, (double)size)))
    return false;
  for (int64_t i = 0; i < t->out; i++) {
    float at = ((float)i + 0.5f) * step - step * warp->shift[axis];
    if (!(at >= 0 && at <= (float)size)) continue;
    int64_t source = inlay_clip((int64_t)ceilf(at - reach - 0.5f), 0, size - 1);
    for (int64_t tap = 0; tap < t->count && source < size; tap++, source++)
      set_tap(t, i, tap, source,
              f->weight(fabsf(((float)source + 0.5f - at) / widening), f->radius));
    normalize(t, i);
  }
  return true;
}

inlay_value *inlay_scale_image(inlay_builder *b, inlay_value *x, const inlay_warp *warp) {
  const filter *f = filters;
  while (strcmp(f->name, warp->filter) != 0)
    if (++f == filters + INLAY_COUNT(filters))
      return inlay_refuse(b, INLAY_UNSUPPORTED, "there is no filter '%.40s'; use another",
                          warp->filter);
  inlay_resizing resizing = {.size = {warp->size[0], warp->size[1]}};
  inlay_form output;
  taps t;
  for (int axis = 0; axis < 2; axis++) {
    if (!inlay_infer_resize(b, x, &resizing, &output) ||
        !warp_taps(b, warp, f, axis, inlay_dim(x, axis + 1), &t))
      return &b->failed;
    x = apply_taps(b, x, axis + 1, &t);
  }
  return x;
}
