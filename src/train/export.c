/* Handing a trainer's weights to the writer of model files. */
#include "formats/writer/export.h"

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

/* A tensor that restore_weights added is given to each op that reads it. Frozen ones are too, or
 * their ops would go on reading a tensor that has now been trained. */
static bool list_restored(const inlay_trainer *t, inlay_pool *pool, new_weights *list) {
  int entry = t->recipe.entry.function;
  int first = t->recipe.model->program.functions[entry].info.tensor_count;
  const inlay_function *function = &t->recipe.program.functions[entry];
  const float **trained = INLAY_NEW(pool, const float *, function->info.tensor_count);
  if (!trained) return false;
  for (const inlay_weight *w = t->weights; w < t->weights + t->info.weight_count; w++)
    if (w->subgraph == entry && w->tensor >= first) trained[w->tensor] = w->value->data;
  for (int i = 0; i < function->info.op_count; i++) {
    const inlay_op_info *op = &function->instructions[i].info;
    for (int j = 0; j < op->input_count; j++) {
      if (op->inputs[j] < first) continue;
      const inlay_tensor *tensor = &function->tensors[op->inputs[j]];
      const float *data = trained[op->inputs[j]] ? trained[op->inputs[j]] : tensor->data;
      inlay_new_weight weight = {entry, -1, data, i, j, tensor->form.shape, tensor->name};
      if (!INLAY_PUSH(pool, *list, weight)) return false;
    }
  }
  return true;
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
  return ok && list_restored(t, pool, list);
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
