/* Ops that draw random numbers. The stateless ones give TensorFlow's own. */
#include "ops/random.h"

#include "formats/tensorflow/family.h"
#include "ops/check.h"
#include "ops/random_bits.h"

/* A variant tells where the generator comes from. */
enum { OWN_STATE, FROM_SEED, FROM_KEY };
enum { KEY_WORDS = 2, COUNTER_WORDS = 4, PHILOX = 1, ANY_ALGORITHM = 3 };

static inlay_value *as_words(inlay_builder *b, inlay_value *x, int64_t count) {
  return inlay_reinterpret(b, x, (inlay_form){.type = INLAY_UINT32, .shape = INLAY_SHAPE(count)});
}

static inlay_value *words(inlay_builder *b, uint32_t first, uint32_t second) {
  return inlay_constant(b, INLAY_UINT32, INLAY_SHAPE(2), (uint32_t[]){first, second});
}

/* A seed is scrambled by one draw under a fixed key. */
static inlay_value *state_of_seed(inlay_builder *b, inlay_value *seed) {
  inlay_value *start[] = {words(b, 0x3ec8f720, 0x02461e29),
                          as_words(b, inlay_cast(b, seed, INLAY_INT64), COUNTER_WORDS)};
  inlay_value *state = inlay_concat(b, start, 2, 0);
  inlay_value *mix = inlay_random_bits(b, &state, INLAY_SHAPE(4), false);
  inlay_value *parts[] = {inlay_slice(b, mix, 0, 0, 2), words(b, 0, 0),
                          inlay_slice(b, mix, 0, 2, 2)};
  return inlay_concat(b, parts, 3, 0);
}

static void expect_philox(const tf_op *op, int index) {
  int64_t algorithm = inlay_known_integer(op->site, index);
  if (algorithm != PHILOX && algorithm != ANY_ALGORITHM)
    inlay_refuse(op->b, INLAY_UNSUPPORTED,
                 "its generator is not Philox; export the model with that");
}

/* The seed, or the key, counter and algorithm, are the inputs from `index` on. */
static inlay_value **generator(const tf_op *op, int index) {
  inlay_builder *b = op->b;
  if (op->variant == OWN_STATE)
    return inlay_generator(op->site, inlay_tf_int(op->node, "seed", 0),
                           inlay_tf_int(op->node, "seed2", 0));
  inlay_value **state = &op->in[index];
  if (op->variant == FROM_SEED) {
    *state = state_of_seed(b, *state);
    return state;
  }
  expect_philox(op, index + 2);
  inlay_value *parts[] = {as_words(b, state[0], KEY_WORDS), as_words(b, state[1], COUNTER_WORDS)};
  *state = inlay_concat(b, parts, 2, 0);
  return state;
}

static inlay_value *uniform(const tf_op *op) {
  inlay_shape shape = inlay_known_shape(op->site, 0);
  return inlay_noise(op->b, generator(op, 1), shape, false);
}

static inlay_value *normal(const tf_op *op) {
  inlay_shape shape = inlay_known_shape(op->site, 0);
  return inlay_noise(op->b, generator(op, 1), shape, true);
}

static const char *lacks_precision(const tf_node *node) {
  return inlay_tf_type(node, "dtype", INLAY_FLOAT32) == INLAY_FLOAT32 ? NULL : "only for float32";
}

/* Rounding could give 1. */
static const char *lacks_halves(const tf_node *node) {
  return inlay_type_size(inlay_tf_type(node, "dtype", INLAY_FLOAT32)) == 2 ? "not for 16-bit floats"
                                                                           : NULL;
}

static inlay_value *draw_bits(const tf_op *op) {
  inlay_shape shape = inlay_known_shape(op->site, 0);
  return inlay_random_bits(op->b, generator(op, 1), shape,
                           inlay_type_size(tf_result_type(op, 0)) == 8);
}

static inlay_value *any_integer(const tf_op *op) {
  return inlay_cast(op->b, draw_bits(op), tf_result_type(op, 0));
}

/* The last two inputs are the bounds. */
static inlay_value *integer(const tf_op *op) {
  inlay_builder *b = op->b;
  inlay_value *low = op->in[op->site->input_count - 2], *high = op->in[op->site->input_count - 1];
  inlay_value *bits = draw_bits(op);
  inlay_check(b, inlay_binary(b, FN_LESS, low, high), FAULT_FAILED_CHECK);
  inlay_value *range = inlay_cast(b, inlay_binary(b, FN_SUB, high, low), bits->form.type);
  return inlay_binary(b, FN_ADD, low,
                      inlay_cast(b, inlay_binary(b, FN_FLOOR_MOD, bits, range), low->form.type));
}

static inlay_value *multinomial(const tf_op *op) {
  int64_t draws = inlay_known_integer(op->site, 1);
  return inlay_sample(op->b, generator(op, 2), op->in[0], draws, tf_result_type(op, 0));
}

static inlay_value *algorithm(const tf_op *op) { return inlay_number(op->b, INLAY_INT32, PHILOX); }

static inlay_value *key_and_counter(const tf_op *op) {
  inlay_builder *b = op->b;
  inlay_value *state = inlay_reinterpret(
      b, state_of_seed(b, op->in[0]), (inlay_form){.type = INLAY_UINT64, .shape = INLAY_SHAPE(3)});
  op->out[1] = inlay_slice(b, state, 0, 1, 2);
  if (op->variant) op->out[2] = algorithm(op);
  return inlay_slice(b, state, 0, 0, 1);
}

/* The variable of a tf.random.Generator is a counter of two int64, and a key. */
static inlay_value *read_and_skip(const tf_op *op) {
  enum { BLOCKS_FOR_EACH = 256 };
  inlay_builder *b = op->b;
  expect_philox(op, 1);
  inlay_value *before = inlay_tf_read_value(op), *parts[3];
  inlay_expect_rank(b, before, 1, "state");
  inlay_expect_type(b, before, INLAY_INT64, "state");
  inlay_unstack(b, inlay_cast(b, before, INLAY_UINT64), 0, parts, 3);
  if (!inlay_ok(b)) return &b->failed;
  inlay_value *skipped = inlay_binary(b, FN_MUL, inlay_reshape(b, op->in[2], INLAY_SCALAR),
                                      inlay_tf_like(b, parts[0], BLOCKS_FOR_EACH));
  parts[0] = inlay_binary(b, FN_ADD, parts[0], skipped);
  inlay_value *carry = inlay_cast(b, inlay_binary(b, FN_LESS, parts[0], skipped), INLAY_UINT64);
  parts[1] = inlay_binary(b, FN_ADD, parts[1], carry);
  inlay_assign_variable(op->site, op->in[0],
                        inlay_cast(b, inlay_stack(b, parts, 3, 0), INLAY_INT64));
  return before;
}

const tf_row inlay_tf_random_rows[] = {
    {"Multinomial", 2, "output_dtype=int64", multinomial, .flags = TF_IN_FLOAT32},
    {"RandomStandardNormal", 1, "dtype=float32", normal, .flags = TF_IN_FLOAT32},
    {"RandomUniform", 1, "dtype=float32", uniform, .flags = TF_NO_DOUBLES, .lacks = lacks_halves},
    {"RandomUniformInt", 3, "1", .build = integer},
    {"RngReadAndSkip", 3, "int64", read_and_skip, .flags = TF_TAKES_HANDLE | TF_WRITES},
    {"StatelessMultinomial", 3, "output_dtype=int64", multinomial, .variant = FROM_SEED,
     .flags = TF_IN_FLOAT32},
    {"StatelessRandomGetAlg", 0, "int32", .build = algorithm},
    {"StatelessRandomGetKeyCounter", 1, "key:uint64 counter:uint64", .build = key_and_counter},
    {"StatelessRandomGetKeyCounterAlg", 1, "key:uint64 counter:uint64 alg:int32", key_and_counter,
     .variant = true},
    {"StatelessRandomNormal", 2, "dtype=float32", normal, .variant = FROM_SEED,
     .lacks = lacks_precision},
    {"StatelessRandomNormalV2", 4, "dtype=float32", normal, .variant = FROM_KEY,
     .lacks = lacks_precision},
    {"StatelessRandomUniform", 2, "dtype=float32", uniform, .variant = FROM_SEED,
     .lacks = lacks_precision},
    {"StatelessRandomUniformFullInt", 2, "dtype=uint64", any_integer, .variant = FROM_SEED},
    {"StatelessRandomUniformFullIntV2", 4, "dtype=uint64", any_integer, .variant = FROM_KEY},
    {"StatelessRandomUniformInt", 4, "2", integer, .variant = FROM_SEED},
    {"StatelessRandomUniformIntV2", 6, "4", integer, .variant = FROM_KEY},
    {"StatelessRandomUniformV2", 4, "dtype=float32", uniform, .variant = FROM_KEY,
     .lacks = lacks_precision},
    {0},
};
