/* Ops that give or take complex numbers. */
#include "formats/tensorflow/family.h"
#include "ops/complex.h"
#include "ops/product.h"

static inlay_value *from_parts(const tf_op *op, inlay_value *real, inlay_value *imaginary) {
  inlay_shape shape = real->form.shape;
  (void)inlay_shape_broadcast(&real->form.shape, &imaginary->form.shape, &shape);
  inlay_value *parts[] = {inlay_broadcast(op->b, real, shape),
                          inlay_broadcast(op->b, imaginary, shape)};
  return inlay_reinterpret(op->b, inlay_stack(op->b, parts, 2, -1),
                           (inlay_form){.type = tf_result_type(op, 0), .shape = shape});
}

static inlay_value *make_complex(const tf_op *op) { return from_parts(op, op->in[0], op->in[1]); }

static inlay_value *conjugate(const tf_op *op) {
  inlay_value *imaginary =
      inlay_unary(op->b, FN_NEGATE, inlay_complex_part(op->b, op->in[0], true));
  return from_parts(op, inlay_complex_part(op->b, op->in[0], false), imaginary);
}

static inlay_value *angle(const tf_op *op) {
  return inlay_binary(op->b, FN_ATAN2, inlay_complex_part(op->b, op->in[0], true),
                      inlay_complex_part(op->b, op->in[0], false));
}

/* For a length that is no power of two: the product with a matrix of cosines and sines. */
static inlay_value *plain_transform(inlay_builder *b, inlay_value *x, int64_t length) {
  int64_t used = inlay_min(length, inlay_dim(x, -1)), kept = length / 2 + 1;
  inlay_form form = {.type = INLAY_FLOAT32, .shape = INLAY_SHAPE(used, 2 * kept)};
  float *waves = inlay_expect_form(b, &form) ? inlay_scratch(b, inlay_form_bytes(&form), 1) : NULL;
  for (int64_t i = 0; waves && i < used * kept; i++) {
    double turn = -6.283185307179586 * (double)(i / kept * (i % kept) % length) / (double)length;
    waves[2 * i] = (float)cos(turn), waves[2 * i + 1] = (float)sin(turn);
  }
  inlay_value *y = inlay_matmul(b, inlay_slice(b, x, inlay_rank(x) - 1, 0, used),
                                inlay_constant_at(b, form, waves), NULL, false, false);
  inlay_form spectrum = {.type = INLAY_COMPLEX64, .shape = x->form.shape};
  spectrum.shape.dim[spectrum.shape.rank - 1] = kept;
  return inlay_reinterpret(b, y, spectrum);
}

static inlay_value *real_transform(const tf_op *op) {
  inlay_builder *b = op->b;
  int64_t length = inlay_known_integer(op->site, 1);
  inlay_value *x = inlay_expand(b, op->in[0], -2);
  if (!inlay_expect_shape(b, length > 0, "its length must be positive")) return &b->failed;
  inlay_value *y =
      length & (length - 1) ? plain_transform(b, x, length) : inlay_fourier(b, x, 1, length);
  return inlay_cast_any(b, inlay_squeeze(b, y, (int64_t[]){-2}, 1), tf_result_type(op, 0));
}

const tf_row inlay_tf_spectrum_rows[] = {
    {"Angle", 1, "Tout=float32", angle, .flags = TF_COMPLEX},
    {"Complex", 2, "Tout=complex64", make_complex, .flags = TF_COMPLEX},
    {"ComplexAbs", 1, "Tout=float32", .builtin = "COMPLEX_ABS", .flags = TF_COMPLEX},
    {"Conj", 1, "0", conjugate, .flags = TF_COMPLEX},
    {"Imag", 1, "Tout=float32", .builtin = "IMAG", .flags = TF_COMPLEX},
    {"RFFT", 2, "Tcomplex=complex64", real_transform, .flags = TF_COMPLEX | TF_IN_FLOAT32},
    {"Real", 1, "Tout=float32", .builtin = "REAL", .flags = TF_COMPLEX},
    {0},
};
