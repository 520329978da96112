/* Handing a trainer's weights to the writer of model files. */
#include "formats/tflite/export.h"

#include "train/trainer.h"

#ifdef INLAY_MINIMAL

static inlay_status export_to(inlay_trainer *t, const char *path, bool writes, inlay_pool *pool,
                              inlay_error *error) {
  (void)writes, (void)pool;
  return inlay_trainer_refuse(
      t, error, INLAY_UNSUPPORTED,
      "this minimal build cannot write %.400s; save a checkpoint, and export "
      "that with a full build",
      path);
}

#else

typedef INLAY_LIST(inlay_new_weight) new_weights;

/* A tensor that restore_weights added is given to each op that reads it. */
static bool list_readers(const inlay_recipe *r, inlay_new_weight weight, inlay_pool *pool,
                         new_weights *list) {
  const inlay_function *function = &r->program.functions[weight.function];
  int tensor = weight.tensor;
  weight.shape = function->tensors[tensor].form.shape;
  weight.name = function->tensors[tensor].name;
  weight.tensor = -1;
  for (weight.op = 0; weight.op < function->info.op_count; weight.op++) {
    const inlay_op_info *op = &function->instructions[weight.op].info;
    for (weight.input = 0; weight.input < op->input_count; weight.input++)
      if (op->inputs[weight.input] == tensor && !INLAY_PUSH(pool, *list, weight)) return false;
  }
  return true;
}

static const float *present_value(const inlay_trainer *t, int function, int tensor) {
  for (const inlay_weight *w = t->weights; w < t->weights + t->info.weight_count; w++)
    if (w->subgraph == function && w->tensor == tensor) return w->value->data;
  return t->recipe.program.functions[function].tensors[tensor].data;
}

static bool list_weights(const inlay_trainer *t, inlay_pool *pool, new_weights *list) {
  const inlay_recipe *r = &t->recipe;
  const inlay_function *declared = r->model->program.functions;
  bool ok = true;
  for (int i = 0; ok && i < r->weights.count; i++) {
    const inlay_trained *w = &r->weights.items[i];
    inlay_new_weight weight = {
        w->source.function,    w->source.index, t->weights[i].value->data, w->assignment, 1,
        w->tensor->form.shape, w->tensor->name};
    /* Variables may start from one constant, so each is given a new one. */
    if (w->key.function == INLAY_VARIABLE_KEY) weight.tensor = -1;
    if (weight.tensor < declared[weight.function].info.tensor_count)
      ok = INLAY_PUSH(pool, *list, weight);
  }
  for (int i = 0; ok && i < r->copies.count; i++) {
    inlay_weight_copy copy = r->copies.items[i];
    ok = INLAY_PUSH(pool, *list,
                    ((inlay_new_weight){copy.tensor.function, copy.tensor.index,
                                        .data = t->weights[copy.weight].value->data}));
  }
  /* Frozen ones too, or their ops would go on reading a tensor that has now been trained. */
  int entry = r->entry.function;
  for (int i = declared[entry].info.tensor_count;
       ok && i < r->program.functions[entry].info.tensor_count; i++)
    ok = list_readers(r, (inlay_new_weight){entry, i, .data = present_value(t, entry, i)}, pool,
                      list);
  return ok;
}

static inlay_status export_to(inlay_trainer *t, const char *path, bool writes, inlay_pool *pool,
                              inlay_error *error) {
  const inlay_recipe *r = &t->recipe;
  const char *signature = r->entry.signature ? r->entry.signature->name : NULL;
  if (!writes) return inlay_check_export(r->model, signature, path, error);
  INLAY_TRY(inlay_check_sound(t, path, error));
  new_weights list = {0};
  if (!list_weights(t, pool, &list)) return inlay_fail_memory(error);
  return inlay_export(r->model, signature, list.items, list.count, path, error);
}

#endif

static inlay_status export_locked(inlay_trainer *t, const char *path, bool writes,
                                  inlay_error *error) {
  if (!t || !path) return inlay_fail(error, INLAY_BAD_ARGUMENT, "the trainer or the path is NULL");
  inlay_pool pool = {.allocator = t->pool.allocator};
  inlay_lock_trainer(t);
  inlay_status status = export_to(t, path, writes, &pool, error);
  inlay_unlock_trainer(t);
  inlay_pool_free(&pool);
  return status;
}

inlay_status inlay_trainer_export(inlay_trainer *t, const char *path, inlay_error *error) {
  return export_locked(t, path, true, error);
}

inlay_status inlay_trainer_check_export(inlay_trainer *t, const char *path, inlay_error *error) {
  return export_locked(t, path, false, error);
}
