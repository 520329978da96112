/* Builtins that draw random numbers. */
#include "ops/random.h"

#include "formats/tflite/rows.h"

static inlay_value **generator(const tflite_op *op) {
  return inlay_generator(op->site, inlay_fb_integer(op->options, 0, 8, 0),
                         inlay_fb_integer(op->options, 1, 8, 0));
}

static inlay_value *multinomial(const tflite_op *op) {
  int64_t draws = inlay_known_integer(op->site, 1);
  return inlay_sample(op->b, generator(op), op->in[0], draws,
                      inlay_declared_output(op->site, 0)->form.type);
}

static inlay_value *noise(const tflite_op *op) {
  inlay_shape shape = inlay_known_shape(op->site, 0);
  return inlay_noise(op->b, generator(op), shape, op->variant);
}

const tflite_row inlay_tflite_random_rows[] = {
    {"MULTINOMIAL", multinomial, 0, 114, 2, 0, 1, 0},
    {"RANDOM_STANDARD_NORMAL", noise, true, 114, 1, 0, 1, 0},
    {"RANDOM_UNIFORM", noise, false, 114, 1, 0, 1, 0},
    {0},
};
