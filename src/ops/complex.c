#include "ops/complex.h"

#include "kernels/complex.h"
#include "ops/map.h"
#include "ops/movement.h"
#include "plan/planner.h"

static inlay_type part_type(inlay_type type) {
  return type == INLAY_COMPLEX128 ? INLAY_FLOAT64 : INLAY_FLOAT32;
}

static bool expect_complex(inlay_builder *b, const inlay_value *x) {
  return inlay_type_is_complex(x->form.type) || inlay_expect_type(b, x, INLAY_COMPLEX64, "input");
}

inlay_value *inlay_complex_part(inlay_builder *b, inlay_value *x, bool imaginary) {
  if (!expect_complex(b, x)) return &b->failed;
  inlay_value *pairs =
      inlay_bitcast(b, inlay_merge(b, x, 0, inlay_rank(x)), part_type(x->form.type));
  return inlay_reshape(b, inlay_slice(b, pairs, 1, imaginary, 1), x->form.shape);
}

/* The parts have the same form. */
static inlay_value *from_parts(inlay_builder *b, inlay_value *real, inlay_value *imaginary,
                               inlay_type type) {
  inlay_shape column = INLAY_SHAPE(inlay_count(real), 1);
  inlay_value *parts[] = {inlay_reshape(b, real, column), inlay_reshape(b, imaginary, column)};
  return inlay_reshape(b, inlay_bitcast(b, inlay_concat(b, parts, 2, 1), type), real->form.shape);
}

inlay_value *inlay_complex_multiply(inlay_builder *b, inlay_value *x, inlay_value *y) {
  inlay_value *products[2][2];
  inlay_value *x_parts[] = {inlay_complex_part(b, x, false), inlay_complex_part(b, x, true)};
  inlay_value *y_parts[] = {inlay_complex_part(b, y, false), inlay_complex_part(b, y, true)};
  for (int i = 0; i < 2; i++)
    for (int j = 0; j < 2; j++) products[i][j] = inlay_binary(b, FN_MUL, x_parts[i], y_parts[j]);
  return from_parts(b, inlay_binary(b, FN_SUB, products[0][0], products[1][1]),
                    inlay_binary(b, FN_ADD, products[0][1], products[1][0]), x->form.type);
}

inlay_value *inlay_cast_any(inlay_builder *b, inlay_value *x, inlay_type type) {
  if (x->form.type == type) return x;
  bool has_parts = inlay_type_is_complex(x->form.type);
  inlay_value *real = has_parts ? inlay_complex_part(b, x, false) : x;
  if (!inlay_type_is_complex(type)) return inlay_cast(b, real, type);
  inlay_value *imaginary = inlay_cast(
      b, has_parts ? inlay_complex_part(b, x, true) : inlay_float(b, 0), part_type(type));
  return from_parts(b, inlay_cast(b, real, part_type(type)),
                    inlay_broadcast(b, imaginary, x->form.shape), type);
}

static void magnitude_infer(inlay_builder *b, const inlay_node *node, inlay_form *output) {
  const inlay_value *x = node->inputs[0];
  expect_complex(b, x);
  *output = (inlay_form){.type = part_type(x->form.type), .shape = x->form.shape};
}

static void magnitude_lower(inlay_planner *planner, const inlay_node *node) {
  inlay_plan_node(
      planner, node,
      (inlay_call){&inlay_kernel_magnitude, node->attrs, .items = inlay_count(node->inputs[0])});
}

static const inlay_op magnitude_op = {
    .name = "magnitude", .infer = magnitude_infer, .lower = magnitude_lower};

inlay_value *inlay_magnitude(inlay_builder *b, inlay_value *x) {
  magnitude_params p = {x->form.type == INLAY_COMPLEX128};
  return INLAY_APPLY(b, magnitude_op, p, x);
}

static void fourier_infer(inlay_builder *b, const inlay_node *node, inlay_form *output) {
  const fourier_params *p = node->attrs;
  inlay_expect_type(b, node->inputs[0], INLAY_FLOAT32, "input");
  *output = (inlay_form){.type = INLAY_COMPLEX64, .shape = node->inputs[0]->form.shape};
  output->shape.dim[output->shape.rank - 1] = p->columns / 2 + 1;
}

static void fourier_lower(inlay_planner *planner, const inlay_node *node) {
  const fourier_params *p = node->attrs;
  const double full_turn = 6.283185307179586;
  int64_t results = (int64_t)p->rows * (p->columns / 2 + 1);
  if (!inlay_plan_fits(planner, (double)results * sizeof(wide_complex))) return;
  inlay_place table;
  wide_complex *turns = inlay_plan_constant(planner, (p->circle / 2 + 1) * sizeof *turns, &table);
  for (int32_t k = 0; turns && k <= p->circle / 2; k++)
    turns[k] = (wide_complex){cos(full_turn * k / p->circle), -sin(full_turn * k / p->circle)};
  inlay_plan_call(planner,
                  &(inlay_call){&inlay_kernel_fourier, p, inlay_count(node->outputs[0]) / results,
                                INLAY_PLACES(inlay_place_of(planner, node->inputs[0]), table,
                                             inlay_place_of(planner, node->outputs[0])),
                                .scratch_bytes = results * sizeof(wide_complex)});
}

static const inlay_op fourier_op = {
    .name = "fourier", .infer = fourier_infer, .lower = fourier_lower};

static inlay_value *fit_axis(inlay_builder *b, inlay_value *x, int axis, int64_t size) {
  inlay_expect_shape(b, size > 0 && !(size & (size - 1)),
                     "the transform's length %" PRId64 " is not a power of two", size);
  if (size <= inlay_dim(x, axis)) return inlay_slice(b, x, axis, 0, size);
  inlay_padding padding = {0};
  padding.after[axis] = size - inlay_dim(x, axis);
  return inlay_pad(b, x, inlay_number(b, x->form.type, 0), padding);
}

inlay_value *inlay_fourier(inlay_builder *b, inlay_value *x, int64_t rows, int64_t columns) {
  int axis = inlay_axis(b, -2, inlay_rank(x));
  x = fit_axis(b, fit_axis(b, x, axis, rows), axis + 1, columns);
  fourier_params p = {rows, columns, inlay_max(rows, columns)};
  return INLAY_APPLY(b, fourier_op, p, x);
}
