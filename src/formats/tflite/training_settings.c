#include "formats/tflite/training_settings.h"

#include <string.h>

#include "formats/tflite/reading.h"

enum {
  TRAINING_OPTIMIZER = 1,
  TRAINING_OPTIMIZER_OPTIONS = 3,
  TRAINING_LOSS,
  TRAINING_LOSS_OPTIONS = 6,
  TRAINING_EPOCHS,
  TRAINING_BATCH_SIZE,
  TRAINING_REDUCTION,
  TRAINING_OPS
};
enum { OPTIMIZER_RATE, OPTIMIZER_BETA1, OPTIMIZER_BETA2, OPTIMIZER_EPSILON };

/* False if there are no settings. Damaged ones may have no bytes. */
static bool find_settings(fb_file *model, fb_file *settings) {
  fb_table root = inlay_fb_root(model);
  fb_vector entries = inlay_fb_vector(root, MODEL_METADATA, 4);
  fb_vector buffers = inlay_fb_vector(root, MODEL_BUFFERS, 4);
  for (int i = 0; i < entries.count; i++) {
    fb_table entry = inlay_fb_table_at(entries, i);
    if (strcmp(inlay_fb_string(entry, METADATA_NAME), "CIRCLE_TRAINING") != 0) continue;
    int buffer = fb_int(entry, METADATA_BUFFER);
    if (buffer >= 0 && buffer < buffers.count)
      settings->data =
          inlay_tflite_buffer_bytes(inlay_fb_table_at(buffers, buffer), &settings->bytes);
    return true;
  }
  return false;
}

/* Each of these returns what is wrong, or NULL. */

static const char *read_numbers(fb_table table, inlay_circle_training *settings) {
  int optimizer = fb_byte(table, TRAINING_OPTIMIZER), loss = fb_byte(table, TRAINING_LOSS);
  int reduction = fb_byte(table, TRAINING_REDUCTION);
  if (optimizer < 0 || optimizer > CIRCLE_ADAM) return "name an unknown optimizer";
  if (loss < 0 || loss > CIRCLE_SQUARED_ERROR) return "name an unknown loss";
  if (reduction < 0 || reduction > 1) return "name an unknown reduction";
  fb_table options = inlay_fb_table(table, TRAINING_OPTIMIZER_OPTIONS);
  *settings = (inlay_circle_training){
      .present = true,
      .optimizer = optimizer,
      .learning_rate = inlay_fb_float(options, OPTIMIZER_RATE),
      .beta1 = inlay_fb_float(options, OPTIMIZER_BETA1),
      .beta2 = inlay_fb_float(options, OPTIMIZER_BETA2),
      .epsilon = inlay_fb_float(options, OPTIMIZER_EPSILON),
      .loss = loss,
      .from_logits = fb_bool(inlay_fb_table(table, TRAINING_LOSS_OPTIONS), 0),
      .sums = reduction,
      .epochs = fb_int(table, TRAINING_EPOCHS),
      .batch_size = fb_int(table, TRAINING_BATCH_SIZE)};
  return settings->epochs < 0 || settings->batch_size < 0 ? "have a negative count" : NULL;
}

static const char *read_ops(fb_vector list, int op_count, int32_t *ops) {
  for (int i = 0; i < list.count; i++) {
    ops[i] = (int32_t)inlay_fb_integer_at(list, i, 4);
    if (ops[i] < 0 || ops[i] >= op_count) return "name an op that the model lacks";
  }
  return NULL;
}

inlay_status inlay_read_circle_training(const inlay_model *model, inlay_pool *pool,
                                        inlay_circle_training *settings, inlay_error *error) {
  *settings = (inlay_circle_training){0};
  fb_file whole = {model->source.data, model->source.bytes, false}, file = {0};
  if (!find_settings(&whole, &file)) return INLAY_OK;
  fb_table table = inlay_fb_root(&file);
  fb_vector list = inlay_fb_vector(table, TRAINING_OPS, 4);
  int32_t *ops = INLAY_NEW(pool, int32_t, list.count + (size_t)1);
  if (!ops) return inlay_model_fail_memory(model, error), INLAY_NO_MEMORY;
  const char *fault = read_numbers(table, settings);
  if (!fault) fault = read_ops(list, model->program.functions[0].info.op_count, ops);
  if (file.damaged || file.bytes < 8 || memcmp(file.data + 4, "CTR0", 4) != 0)
    fault = "are damaged, or of a later version than CTR0";
  settings->trainable_ops = list.data ? ops : NULL;
  settings->trainable_op_count = list.count;
  if (!fault) return INLAY_OK;
  *settings = (inlay_circle_training){0};
  inlay_fail(error, INLAY_BAD_MODEL,
             "its training settings (CIRCLE_TRAINING) %s; write them into the model again", fault);
  inlay_model_blame(model, INLAY_NO_ORIGIN, error);
  return INLAY_BAD_MODEL;
}
