/* What can be asked of a model without a plan. */
#include "model/model.h"

#include <string.h>

const char *inlay_version(void) { return INLAY_VERSION; }

void inlay_model_blame(const inlay_model *model, inlay_origin op, inlay_error *error) {
  const inlay_op_info *info = inlay_model_op(model, op.function, op.index);
  if (info) {
    const inlay_tensor *output =
        inlay_model_tensor(model, op.function, info->output_count ? info->outputs[0] : -1);
    bool named = output && *output->name;
    inlay_error_prefix(error, "op %d (%.80s%s%.200s%s)", op.index, info->name, named ? " '" : "",
                       named ? output->name : "", named ? "'" : "");
    if (op.function) inlay_error_prefix(error, "subgraph %d", op.function);
  }
  inlay_error_prefix(error, "%.400s", model->name);
}

void inlay_model_fail_memory(const inlay_model *model, inlay_error *error) {
  inlay_fail_memory(error);
  inlay_model_blame(model, INLAY_NO_ORIGIN, error);
}

static inlay_entry entry_at(const inlay_program *program, const inlay_signature_info *signature) {
  int function = signature ? signature->subgraph : 0;
  const inlay_subgraph_info *info = &program->functions[function].info;
  return (inlay_entry){function, signature, info->outputs, info->output_count};
}

inlay_status inlay_model_entry(const inlay_model *model, const char *signature, inlay_entry *entry,
                               inlay_error *error) {
  const inlay_program *program = &model->program;
  *entry = entry_at(program, NULL);
  if (model->no_default && (!signature || !program->signature_count))
    return inlay_fail(error, INLAY_BAD_ARGUMENT, "%.400s: %s", model->name, model->no_default);
  for (int i = 0; i < program->signature_count; i++) {
    const inlay_signature_info *info = &program->signatures[i];
    if (signature ? strcmp(info->name, signature) != 0 : info->subgraph != 0) continue;
    *entry = entry_at(program, info);
    return INLAY_OK;
  }
  if (!signature) return INLAY_OK;
  inlay_fail(error, INLAY_BAD_ARGUMENT, "there is no signature '%.200s'; %s", signature,
             program->signature_count ? "choose one of" : "the model has none, so do not name one");
  for (int i = 0; i < program->signature_count; i++)
    inlay_error_append(error, "%s '%s'", i ? "," : "", program->signatures[i].name);
  inlay_model_blame(model, INLAY_NO_ORIGIN, error);
  return INLAY_BAD_ARGUMENT;
}

bool inlay_entry_add_all(const inlay_model *model, inlay_entry *entry, inlay_pool *pool) {
  const inlay_function *function = &model->program.functions[entry->function];
  INLAY_LIST(int32_t) results = {0};
  bool added = true;
  for (int i = 0; added && i < entry->result_count; i++)
    added = INLAY_PUSH(pool, results, entry->results[i]);
  for (int i = 0; i < function->info.op_count; i++) {
    const inlay_op_info *op = &inlay_traced_instruction(function, i)->info;
    for (int j = 0; added && j < op->output_count; j++)
      if (inlay_form_element_bytes(&function->tensors[op->outputs[j]].form))
        added = INLAY_PUSH(pool, results, op->outputs[j]);
  }
  entry->results = results.items;
  entry->result_count = results.count;
  return added;
}

inlay_tensor inlay_entry_tensor(const inlay_model *model, inlay_entry entry, int index) {
  const inlay_function *function = &model->program.functions[entry.function];
  int output = index - function->info.input_count;
  inlay_tensor tensor =
      function->tensors[output < 0 ? function->info.inputs[index] : entry.results[output]];
  const inlay_signature_info *names = output < function->info.output_count ? entry.signature : NULL;
  const char *name = !names       ? NULL
                     : output < 0 ? names->input_names[index]
                                  : names->output_names[output];
  if (name) tensor.name = name;
  tensor.data = NULL;
  return tensor;
}

static bool find_delegated(const inlay_program *program, int function, bool *visited,
                           inlay_origin *found) {
  if (visited[function]) return false;
  visited[function] = true;
  for (int i = 0; i < program->functions[function].info.op_count; i++) {
    const inlay_instruction *instruction = &program->functions[function].instructions[i];
    *found = (inlay_origin){function, i};
    if (instruction->info.delegate) return true;
    for (int j = 0; instruction->control && !instruction->info.unsupported && j < 2; j++)
      if (find_delegated(program, instruction->callees[j], visited, found)) return true;
  }
  return false;
}

inlay_status inlay_require_native(const inlay_model *model, int function, const char *purpose,
                                  inlay_error *error) {
  if (!model->program.info.partition_count) return INLAY_OK;
  inlay_pool pool = {.allocator = model->pool.allocator};
  bool *visited = INLAY_NEW(&pool, bool, model->program.info.subgraph_count);
  if (!visited) return inlay_model_fail_memory(model, error), INLAY_NO_MEMORY;
  inlay_origin op;
  bool found = find_delegated(&model->program, function, visited, &op);
  inlay_pool_free(&pool);
  if (!found) return INLAY_OK;
  inlay_fail(error, INLAY_UNSUPPORTED,
             "it runs in delegate '%.80s', so it cannot be %s; replace the op, or run the model in "
             "a session",
             inlay_model_op(model, op.function, op.index)->delegate, purpose);
  inlay_model_blame(model, op, error);
  return INLAY_UNSUPPORTED;
}

int inlay_model_signature_count(const inlay_model *model) {
  return model ? model->program.signature_count : 0;
}

const inlay_signature_info *inlay_model_signature(const inlay_model *model, int index) {
  return index >= 0 && index < inlay_model_signature_count(model)
             ? &model->program.signatures[index]
             : NULL;
}

const char *inlay_model_signature_name(const inlay_model *model, int index) {
  const inlay_signature_info *signature = inlay_model_signature(model, index);
  return signature ? signature->name : NULL;
}

const inlay_model_info *inlay_model_describe(const inlay_model *model) {
  return model ? &model->program.info : NULL;
}

const inlay_subgraph_info *inlay_model_subgraph(const inlay_model *model, int index) {
  if (!model || index < 0 || index >= model->program.info.subgraph_count) return NULL;
  return &model->program.functions[index].info;
}

const inlay_op_info *inlay_model_op(const inlay_model *model, int subgraph, int index) {
  const inlay_subgraph_info *info = inlay_model_subgraph(model, subgraph);
  if (!info || index < 0 || index >= info->op_count) return NULL;
  return &model->program.functions[subgraph].instructions[index].info;
}

const inlay_tensor *inlay_model_tensor(const inlay_model *model, int subgraph, int index) {
  const inlay_subgraph_info *info = inlay_model_subgraph(model, subgraph);
  if (!info || index < 0 || index >= info->tensor_count) return NULL;
  return &model->program.functions[subgraph].tensors[index];
}
