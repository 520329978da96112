#include "formats/writer/export.h"

#include <string.h>

#include "formats/tflite/schema.h"
#include "formats/writer/convert.h"

static bool is_expanded_constant(const inlay_function *function, int tensor) {
  for (int i = 0; i < function->info.op_count; i++) {
    const inlay_op_info *op = &function->instructions[i].info;
    if (op->output_count == 1 && op->outputs[0] == tensor)
      return strcmp(op->name, "DEQUANTIZE") == 0 || strcmp(op->name, "DENSIFY") == 0;
  }
  return false;
}

static bool is_valid(const inlay_model *model, const inlay_new_weight *weight) {
  if (weight->tensor < 0) {
    const inlay_op_info *op = inlay_model_op(model, weight->function, weight->op);
    return model->source.bytes && op && weight->input >= 0 && weight->input <= op->input_count;
  }
  const inlay_tensor *tensor = inlay_model_tensor(model, weight->function, weight->tensor);
  return tensor && tensor->form.type == INLAY_FLOAT32 &&
         (tensor->data ||
          is_expanded_constant(&model->program.functions[weight->function], weight->tensor));
}

static inlay_status patch(const inlay_model *model, const inlay_new_weight *weights, int count,
                          const char *path, bool writes, inlay_error *error) {
  inlay_pool pool = {.allocator = model->pool.allocator};
  fb_writer head = {.allocator = pool.allocator};
  inlay_piece pieces[PATCH_PIECES];
  bool as_circle = tflite_names_circle(path);
  inlay_status status = INLAY_OK;
  if (as_circle != (strcmp(model->program.info.format, "circle") == 0))
    status = inlay_tflite_check_other_format(model, error);
  if (status == INLAY_OK)
    status = inlay_tflite_patch(model, weights, count, as_circle, &head, &pool, pieces, error);
  if (status != INLAY_OK)
    inlay_model_blame(model, INLAY_NO_ORIGIN, error);
  else if (writes)
    status = inlay_replace_file(path, pieces, PATCH_PIECES, error);
  inlay_fb_free(&head);
  inlay_pool_free(&pool);
  return status;
}

static inlay_status export_model(const inlay_model *model, const char *signature,
                                 const inlay_new_weight *weights, int count, const char *path,
                                 bool writes, inlay_error *error) {
  for (int i = 0; i < count; i++)
    if (!is_valid(model, &weights[i])) {
      inlay_fail(error, INLAY_BAD_ARGUMENT, "new weight %d has no place in the file", i);
      inlay_model_blame(model, INLAY_NO_ORIGIN, error);
      return INLAY_BAD_ARGUMENT;
    }
  if (!model->source.bytes)
    return inlay_convert_trained(model, signature, weights, count, writes ? path : NULL, error);
  return patch(model, weights, count, path, writes, error);
}

inlay_status inlay_export(const inlay_model *model, const char *signature,
                          const inlay_new_weight *weights, int count, const char *path,
                          inlay_error *error) {
  return export_model(model, signature, weights, count, path, true, error);
}

inlay_status inlay_check_export(const inlay_model *model, const char *signature, const char *path,
                                inlay_error *error) {
  return export_model(model, signature, NULL, 0, path, false, error);
}
