/* Builtins that look up keys, hash them, or make them from a sentence. */
#include "formats/tflite/rows.h"
#include "ops/keys.h"
#include "ops/map.h"
#include "ops/movement.h"
#include "ops/text.h"

/* Rows of `values` by position, and `otherwise` for one past the last. */
static inlay_value *rows_or(inlay_builder *b, inlay_value *values, inlay_value *otherwise,
                            inlay_value *positions) {
  return inlay_gather(b, inlay_join(b, (inlay_value *[]){values, otherwise}, 2, 0), positions, 0,
                      0);
}

/* Its keys are in order already. A missing one gives zeros. */
static inlay_value *look_up(const tflite_op *op) {
  inlay_builder *b = op->b;
  inlay_value *wanted = op->in[0], *keys = op->in[1], *values = op->in[2];
  if (!inlay_expect_rank(b, wanted, 1, "list to look up") ||
      !inlay_expect_rank(b, keys, 1, "list of keys") ||
      !inlay_expect_shape(b, inlay_rank(values) && inlay_dim(values, 0) == inlay_count(keys),
                          "each key needs one row of values"))
    return &b->failed;
  inlay_form row = values->form;
  row.shape.dim[0] = 1;
  inlay_value *positions = inlay_find_keys(b, keys, wanted);
  inlay_value *count = inlay_cast(b, inlay_int64(b, inlay_count(keys)), INLAY_INT32);
  op->site->outputs[1] = inlay_cast(b, inlay_binary(b, FN_LESS, positions, count), INLAY_UINT8);
  return rows_or(b, values, inlay_zeros_of(b, row), positions);
}

static inlay_value *import(const tflite_op *op) {
  inlay_builder *b = op->b;
  inlay_value *keys = inlay_flatten(b, op->in[1]), *values = inlay_flatten(b, op->in[2]);
  inlay_expect_shape(b, inlay_count(keys) == inlay_count(values), "each key needs one value");
  if (keys->data && values->data) {
    inlay_value *order = inlay_order_keys(op->site, keys);
    keys = inlay_gather(b, keys, order, 0, 0);
    values = inlay_gather(b, values, order, 0, 0);
  }
  if (inlay_ok(b)) inlay_fill_table(op->site, op->in[0], keys, values);
  return NULL;
}

static inlay_value *find(const tflite_op *op) {
  inlay_builder *b = op->b;
  inlay_value *keys, *values;
  if (!inlay_read_table(op->site, op->in[0], &keys, &values))
    return inlay_refuse(b, INLAY_BAD_MODEL,
                        "nothing fills its table first; convert the model with its initializer");
  return rows_or(b, values, inlay_slice(b, inlay_flatten(b, op->in[2]), 0, 0, 1),
                 inlay_find_keys(b, keys, op->in[1]));
}

static inlay_value *size(const tflite_op *op) {
  inlay_value *keys, *values;
  int64_t count = inlay_read_table(op->site, op->in[0], &keys, &values) ? inlay_count(keys) : 0;
  return inlay_constant(op->b, INLAY_INT64, INLAY_SHAPE(1), &count);
}

static inlay_value *project(const tflite_op *op) {
  enum { SPARSE = 1, DENSE };
  int kind = fb_byte(op->options, 0);
  if (kind != SPARSE && kind != DENSE)
    return inlay_refuse(op->b, INLAY_BAD_MODEL,
                        "projection %d is neither sparse nor dense; convert the model again", kind);
  return inlay_hash_signs(op->b, op->in[0], op->in[1], inlay_optional_input(op->site, 2),
                          kind == SPARSE);
}

static inlay_value *skip_gram(const tflite_op *op) {
  return inlay_skip_grams(op->site, op->in[0], fb_int(op->options, 0), fb_int(op->options, 1),
                          fb_bool(op->options, 2));
}

const tflite_row inlay_tflite_table_rows[] = {
    {"HASHTABLE_FIND", find, 0, 0, 3, 0, 1, TFLITE_HANDLES | TFLITE_STRINGS},
    {"HASHTABLE_IMPORT", import, 0, 0, 3, 0, 0, TFLITE_HANDLES | TFLITE_STRINGS},
    {"HASHTABLE_LOOKUP", look_up, 0, 0, 3, 0, 2, TFLITE_MOVES | TFLITE_STRINGS},
    {"HASHTABLE_SIZE", size, 0, 0, 1, 0, 1, TFLITE_HANDLES},
    {"LSH_PROJECTION", project, 0, 4, 2, 1, 1, TFLITE_MOVES | TFLITE_STRINGS},
    {"SKIP_GRAM", skip_gram, 0, 18, 1, 0, 1, TFLITE_STRINGS},
    {0},
};
