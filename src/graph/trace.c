#include <string.h>

#include "graph/program.h"

struct inlay_tracer {
  inlay_builder *b;
  const inlay_function *function;
  int index;
  inlay_value **values; /* By tensor. */
  inlay_values states;  /* The present value of each of the graph's states. */
};

static inlay_value **find_state(inlay_tracer *t, inlay_state state, inlay_form form) {
  inlay_builder *b = t->b;
  for (int i = 0; i < t->states.count; i++) {
    inlay_origin key = b->graph->states.items[i].key;
    if (key.function == state.key.function && key.index == state.key.index)
      return &t->states.items[i];
  }
  inlay_value *value = inlay_new_value(b, form);
  bool added = inlay_ok(b) && INLAY_APPEND(b, b->graph->states, state) &&
               INLAY_APPEND(b, b->graph->inputs, value) && INLAY_APPEND(b, t->states, value);
  return added ? &t->states.items[t->states.count - 1] : NULL;
}

/* A variable tensor's key is negative, to differ from those of ops. It starts as real zeros. */
static inlay_value **variable(inlay_tracer *t, int index) {
  const inlay_tensor *tensor = &t->function->tensors[index];
  inlay_state state = {.key = {t->index, -1 - index}, .bytes = inlay_form_bytes(&tensor->form)};
  if (tensor->quantization && tensor->form.type == INLAY_INT8) {
    void *initial = inlay_scratch(t->b, state.bytes, 1);
    if (initial) state.initial = memset(initial, tensor->quantization->zero_points[0], state.bytes);
  }
  return find_state(t, state, tensor->form);
}

static inlay_value *read_tensor(inlay_tracer *t, int index) {
  if (index < 0) return NULL;
  if (t->values[index]) return t->values[index];
  const inlay_tensor *tensor = &t->function->tensors[index];
  if (tensor->is_variable) {
    inlay_value **state = variable(t, index);
    return state ? *state : &t->b->failed;
  }
  if (!tensor->data && inlay_shape_count(&tensor->form.shape))
    return inlay_refuse(t->b, INLAY_BAD_MODEL,
                        "tensor %d '%s' is read, but has no data and nothing computes it first; "
                        "convert the model again",
                        index, tensor->name);
  inlay_value *value = inlay_constant_at(t->b, tensor->form, tensor->data ? tensor->data : tensor);
  value->borrowed = true;
  value->source = (inlay_origin){t->index, index};
  return t->values[index] = value;
}

static void write_tensor(inlay_tracer *t, int index, inlay_value *value) {
  const inlay_tensor *tensor = &t->function->tensors[index];
  if (!value)
    inlay_refuse(t->b, INLAY_BAD_MODEL, "it has too many outputs; convert the model again");
  else if (value->form.type != tensor->form.type)
    inlay_refuse(t->b, INLAY_BAD_MODEL,
                 "it gives %s, but the file declares tensor '%s' as %s; convert the model again",
                 inlay_type_name(value->form.type), tensor->name,
                 inlay_type_name(tensor->form.type));
  t->values[index] = value;
}

static void trace_instruction(inlay_tracer *t, const inlay_instruction *instruction) {
  const inlay_op_info *info = &instruction->info;
  inlay_builder *b = t->b;
  inlay_value **values = inlay_scratch(b, info->input_count + info->output_count, sizeof(void *));
  if (!values) return;
  inlay_site site = {
      b, t, instruction, values, values + info->input_count, info->input_count, info->output_count};
  for (int i = 0; i < info->input_count; i++) values[i] = read_tensor(t, info->inputs[i]);
  if (inlay_ok(b)) instruction->build(&site);
  for (int i = 0; i < info->output_count && inlay_ok(b); i++)
    write_tensor(t, info->outputs[i], site.outputs[i]);
}

static void add_output(inlay_builder *b, inlay_value *value) {
  if (INLAY_APPEND(b, b->graph->outputs, value)) value->uses++;
}

void inlay_trace(inlay_builder *b, const inlay_program *program, int function,
                 const inlay_shape *input_shapes) {
  inlay_tracer t = {.b = b, .function = &program->functions[function], .index = function};
  const inlay_subgraph_info *info = &t.function->info;
  b->origin = INLAY_NO_ORIGIN;
  t.values = inlay_scratch(b, info->tensor_count, sizeof(void *));
  for (int i = 0; i < info->input_count && inlay_ok(b); i++) {
    inlay_form form = t.function->tensors[info->inputs[i]].form;
    form.shape = input_shapes[i];
    inlay_value *input = t.values[info->inputs[i]] = inlay_new_value(b, form);
    (void)INLAY_APPEND(b, b->graph->inputs, input);
  }
  for (int i = 0; i < info->op_count && inlay_ok(b); i++) {
    b->origin = (inlay_origin){function, i};
    trace_instruction(&t, &t.function->instructions[i]);
  }
  if (!inlay_ok(b)) return;
  b->origin = INLAY_NO_ORIGIN;
  for (int i = 0; i < info->output_count; i++) add_output(b, read_tensor(&t, info->outputs[i]));
  for (int i = 0; i < t.states.count; i++) add_output(b, t.states.items[i]);
}

const inlay_tensor *inlay_declared_input(const inlay_site *site, int index) {
  if (!inlay_optional_input(site, index)) return NULL;
  return &site->tracer->function->tensors[site->instruction->info.inputs[index]];
}

const inlay_tensor *inlay_declared_output(const inlay_site *site, int index) {
  return &site->tracer->function->tensors[site->instruction->info.outputs[index]];
}

void inlay_update_input(inlay_site *site, int index, inlay_value *value) {
  const inlay_tensor *tensor = inlay_declared_input(site, index);
  if (!tensor->is_variable)
    inlay_refuse(site->b, INLAY_BAD_MODEL,
                 "its state '%s' is not marked as a variable; convert the model again",
                 tensor->name);
  inlay_expect_type(site->b, value, tensor->form.type, "new state");
  inlay_expect_shape(site->b, inlay_shape_equal(&value->form.shape, &tensor->form.shape),
                     "its state '%s' would change shape; export the model for these inputs",
                     tensor->name);
  inlay_value **state =
      inlay_ok(site->b) ? variable(site->tracer, site->instruction->info.inputs[index]) : NULL;
  if (state) *state = value;
}

inlay_value **inlay_trace_state(inlay_site *site, inlay_state state, inlay_form form) {
  return find_state(site->tracer, state, form);
}

const void *inlay_known_data(inlay_site *site, inlay_value *value) {
  if (!value->data)
    inlay_refuse(site->b, INLAY_UNSUPPORTED,
                 "a shape depends on values that are known only at run time; make them constants");
  return inlay_ok(site->b) ? value->data : NULL;
}
