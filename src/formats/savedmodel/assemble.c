/* From a pruned draft to the program's functions. */
#include <string.h>

#include "formats/savedmodel/draft.h"
#include "ops/control.h"

/* A function that has its number, and the op that calls it if one does. */
typedef struct job {
  sm_function *draft;
  const sm_op *caller;
} job;

typedef struct assembly {
  sm_reader *r;
  INLAY_LIST(job) jobs;
  /* Of the function at hand. */
  const sm_function *draft;
  INLAY_LIST(inlay_tensor) tensors;
  INLAY_LIST(inlay_instruction) instructions;
} assembly;

static void build_handle(inlay_site *site) { site->outputs[0] = inlay_handle(site); }

static void build_copy(inlay_site *site) { site->outputs[0] = site->inputs[0]; }

static inlay_status name_tensor(sm_reader *r, const sm_value *value, inlay_tensor *tensor) {
  const char *name = value->resource ? value->resource->name : "";
  if (!value->resource && value->node) {
    name = value->node->name;
    INLAY_TRY(value->output < 0
                  ? inlay_sm_print(r, &name, "%s%s", value->prefix, name)
                  : inlay_sm_print(r, &name, "%s%s:%d", value->prefix, name, value->output));
  }
  INLAY_TRY(inlay_sm_keep(r, name, &tensor->name));
  tensor->source_name = tensor->name;
  return INLAY_OK;
}

static inlay_status describe(sm_reader *r, const sm_value *value, inlay_tensor *tensor) {
  if (value->declared) return *tensor = *value->declared, INLAY_OK;
  *tensor = (inlay_tensor){.form.type = value->type};
  const InlayTf__Shape *shape = NULL;
  if (value->node && value->output >= 0)
    INLAY_TRY(inlay_sm_noted_shape(r, value->node, value->output, &shape));
  /* The shape is only for people to read, so one that inlay cannot hold is left unknown. */
  if (value->type != INLAY_RESOURCE) (void)inlay_sm_declare_shape(shape, tensor, NULL);
  return name_tensor(r, value, tensor);
}

static inlay_status describe_constant(sm_reader *r, const sm_value *value, inlay_tensor *tensor) {
  sm_constant *constant = value->constant;
  INLAY_TRY(inlay_sm_load(r, constant));
  if (!constant->is_counted)
    r->program->info.weight_bytes += inlay_form_bytes(&constant->tensor.form);
  constant->is_counted = true;
  *tensor = constant->tensor;
  bool trainable = false;
  if (value->resource && inlay_type_is_float(value->type))
    INLAY_TRY(inlay_sm_is_trainable(r, value->resource, &trainable));
  tensor->is_fixed = !trainable;
  return name_tensor(r, value, tensor);
}

static inlay_status add_tensor(assembly *a, const sm_value *value, bool with_data, int32_t *index) {
  inlay_tensor tensor;
  INLAY_TRY(with_data ? describe_constant(a->r, value, &tensor) : describe(a->r, value, &tensor));
  *index = a->tensors.count;
  SM_PUSH(a->r, a->tensors, tensor);
  return INLAY_OK;
}

/* Gives a value a tensor in the function at hand. */
static inlay_status define(assembly *a, sm_value *value, bool with_data, int32_t *index) {
  INLAY_TRY(add_tensor(a, value, with_data, index));
  value->mark = a->draft;
  value->index = *index;
  return INLAY_OK;
}

static inlay_status add_handle(assembly *a, sm_resource *resource, int32_t tensor) {
  sm_reader *r = a->r;
  if (!resource->number) {
    inlay_resource kept = {"", a->tensors.items[tensor].name, resource->kind == SM_TABLE};
    if (!INLAY_PUSH(r->pool, r->program->resources, kept)) return inlay_fail_memory(r->error);
    resource->number = r->program->resources.count;
  }
  int32_t *output;
  SM_NEW_KEPT(r, output, 1);
  *output = tensor;
  inlay_instruction handle = {.info = {.output_count = 1, .inputs = output, .outputs = output},
                              .build = build_handle,
                              .resource = resource->number - 1};
  INLAY_TRY(inlay_sm_keep(r, resource->node->op, &handle.info.name));
  SM_PUSH(r, a->instructions, handle);
  return INLAY_OK;
}

/* A value that has no tensor here yet is a constant or a handle. */
static inlay_status find(assembly *a, sm_value *value, int32_t *index) {
  *index = value->index;
  if (value->mark == a->draft) return INLAY_OK;
  if (value->function) return inlay_tf_damaged(a->r->error, "a value is read before it is made");
  INLAY_TRY(define(a, value, value->constant != NULL, index));
  return value->constant ? INLAY_OK : add_handle(a, value->resource, *index);
}

typedef enum { FIND, DEFINE, ADD } listing;

static inlay_status list(assembly *a, const sm_values *values, listing how, int32_t *indices) {
  for (int i = 0; i < values->count; i++)
    INLAY_TRY(how == FIND     ? find(a, values->items[i], &indices[i])
              : how == DEFINE ? define(a, values->items[i], false, &indices[i])
                              : add_tensor(a, values->items[i], false, &indices[i]));
  return INLAY_OK;
}

/* Lists some values, and then those that are captured. */
static inlay_status list_both(assembly *a, const sm_values *own, listing how,
                              const sm_values *captures, listing how_captured,
                              const int32_t **indices, int *count) {
  int32_t *made;
  *count = own->count + captures->count;
  SM_NEW_KEPT(a->r, made, *count);
  *indices = made;
  INLAY_TRY(list(a, own, how, made));
  return list(a, captures, how_captured, made + own->count);
}

static inlay_status link_callees(assembly *a, const sm_op *op, inlay_instruction *instruction) {
  for (int side = 0; side < 2; side++) {
    if (op->callees[side]) SM_PUSH(a->r, a->jobs, ((job){op->callees[side], op}));
    instruction->callees[side] = a->jobs.count - 1;
  }
  instruction->control = op->control;
  instruction->build = inlay_trace_control;
  return INLAY_OK;
}

/* TensorFlow refuses to read such a variable, and zeros would be a wrong answer. */
static inlay_status check_has_value(sm_reader *r, const sm_op *op, const char **unsupported) {
  const sm_value *first = op->inputs.count ? op->inputs.items[0] : NULL;
  const sm_resource *variable = first && !first->constant ? first->resource : NULL;
  if (!variable || variable->kind == SM_MUTABLE_TABLE || variable->is_set_up ||
      variable->is_written)
    return INLAY_OK;
  return inlay_sm_print(r, unsupported,
                        "neither a checkpoint nor the init op gives '%.200s' a value",
                        variable->name);
}

static inlay_status add_instruction(assembly *a, const sm_op *op) {
  sm_reader *r = a->r;
  inlay_instruction instruction = {.build = build_copy};
  inlay_op_info *info = &instruction.info;
  const sm_values none = {0}, *passed_on = op->control == INLAY_LOOP ? &op->captures : &none;
  INLAY_TRY(
      list_both(a, &op->inputs, FIND, &op->captures, FIND, &info->inputs, &info->input_count));
  INLAY_TRY(
      list_both(a, &op->outputs, DEFINE, passed_on, ADD, &info->outputs, &info->output_count));
  const char *unsupported = op->unsupported;
  if (op->node) {
    inlay_status status = inlay_tf_bind(inlay_tf_find_row(op->node->op), op->node, a->tensors.items,
                                        &instruction, r->error);
    if (status != INLAY_OK)
      return inlay_error_prefix(r->error, "node '%.200s' (%.80s)", op->node->name, op->node->op),
             status;
    INLAY_TRY(check_has_value(r, op, &unsupported));
  } else {
    INLAY_TRY(inlay_sm_keep(r, op->name, &info->name));
  }
  if (unsupported) INLAY_TRY(inlay_sm_keep(r, unsupported, &info->unsupported));
  if (op->control) INLAY_TRY(link_callees(a, op, &instruction));
  SM_PUSH(r, a->instructions, instruction);
  return INLAY_OK;
}

static inlay_status assemble_function(assembly *a, job work, inlay_function *function) {
  sm_reader *r = a->r;
  const sm_function *draft = a->draft = work.draft;
  const sm_values none = {0}, *captures = work.caller ? &work.caller->captures : &none;
  bool is_body =
      work.caller && work.caller->control == INLAY_LOOP && work.caller->callees[1] == draft;
  inlay_subgraph_info *info = &function->info;
  a->tensors.count = a->instructions.count = 0;
  INLAY_TRY(inlay_sm_keep(r, draft->name, &info->name));
  INLAY_TRY(
      list_both(a, &draft->inputs, DEFINE, captures, DEFINE, &info->inputs, &info->input_count));
  for (int i = 0; i < draft->ops.count; i++) INLAY_TRY(add_instruction(a, draft->ops.items[i]));
  INLAY_TRY(list_both(a, &draft->outputs, FIND, is_body ? captures : &none, FIND, &info->outputs,
                      &info->output_count));
  info->tensor_count = a->tensors.count;
  info->op_count = a->instructions.count;
  function->tensors =
      inlay_pool_copy(r->pool, a->tensors.items, info->tensor_count * sizeof(inlay_tensor));
  function->instructions =
      inlay_pool_copy(r->pool, a->instructions.items, info->op_count * sizeof(inlay_instruction));
  function->sets_up = draft->sets_up;
  return function->tensors && function->instructions ? INLAY_OK : inlay_fail_memory(r->error);
}

static inlay_status check_calls(sm_reader *r) {
  inlay_program *program = r->program;
  for (int i = 0; i < program->info.subgraph_count; i++) {
    const inlay_function *function = &program->functions[i];
    for (int j = 0; j < function->info.op_count; j++) {
      inlay_instruction *call = &function->instructions[j];
      if (call->control && !inlay_call_fits(program, function, call))
        call->info.unsupported = "the types of its operands do not fit its functions";
    }
  }
  int *levels;
  SM_NEW(r, levels, program->info.subgraph_count);
  inlay_limit_nesting(program, levels);
  return INLAY_OK;
}

inlay_status inlay_sm_assemble(sm_reader *r, sm_function *const *functions, int count) {
  assembly a = {.r = r};
  INLAY_LIST(inlay_function) made = {0};
  for (int i = 0; i < count; i++) SM_PUSH(r, a.jobs, ((job){functions[i], NULL}));
  for (int i = 0; i < a.jobs.count; i++) {
    inlay_function function = {0};
    INLAY_TRY(assemble_function(&a, a.jobs.items[i], &function));
    SM_PUSH(r, made, function);
  }
  r->program->functions = inlay_pool_copy(r->pool, made.items, made.count * sizeof *made.items);
  if (!r->program->functions) return inlay_fail_memory(r->error);
  r->program->info.subgraph_count = made.count;
  return check_calls(r);
}
