/* Tracing instructions: from a function's tensors and states to a graph's values. */
#include <string.h>

#include "graph/tracer.h"

void inlay_set_cell(inlay_tracing *all, const inlay_origin *key, inlay_cell *cell) {
  if (!inlay_index_put(all->b->graph->pool, &all->cells->by_key, key, sizeof *key, cell))
    inlay_refuse_memory(all->b);
}

static inlay_cell *add_cell(inlay_tracing *all, inlay_state state) {
  inlay_builder *b = all->b;
  inlay_value *value = inlay_new_value(b, state.form);
  inlay_cell *cell = inlay_scratch(b, 1, sizeof *cell);
  if (!cell) return NULL;
  state.bytes = inlay_bytes(value);
  if (b->folds_all) value->data = state.initial ? state.initial : inlay_scratch(b, state.bytes, 1);
  *cell = (inlay_cell){state, value, value, value, all->segment->end};
  if (INLAY_APPEND(b, *all->cells, cell)) inlay_set_cell(all, &cell->state.key, cell);
  return inlay_ok(b) ? cell : NULL;
}

inlay_cell *inlay_find_cell(inlay_tracing *all, inlay_state state) {
  inlay_builder *b = all->b;
  inlay_cell *cell = inlay_index_get(&all->cells->by_key, &state.key, sizeof state.key);
  if (!cell) return add_cell(all, state);
  if (!b->folds_all && !inlay_form_equal(&cell->state.form, &state.form))
    inlay_refuse(b, INLAY_BAD_SHAPE, "state '%.200s' is both %s and %s; give it a first value",
                 state.name, inlay_form_text(&cell->state.form).text,
                 inlay_form_text(&state.form).text);
  if (cell->saved_at != all->segment->end) cell->saved = cell->now;
  cell->saved_at = all->segment->end;
  return inlay_ok(b) ? cell : NULL;
}

static inlay_value **find_state(inlay_tracer *t, inlay_state state, inlay_form form) {
  state.form = form;
  inlay_cell *cell = inlay_find_cell(t->all, state);
  return cell ? &cell->now : NULL;
}

/* A variable tensor's key is negative, to differ from those of ops. It starts as real zeros. */
static inlay_value **variable(inlay_tracer *t, int index) {
  const inlay_tensor *tensor = &t->function->tensors[index];
  inlay_state state = {.key = {t->index, -1 - index}, .name = tensor->name};
  if (tensor->quantization && tensor->form.type == INLAY_INT8) {
    size_t bytes = inlay_form_bytes(&tensor->form);
    void *initial = inlay_scratch(t->all->b, bytes, 1);
    if (initial) state.initial = memset(initial, tensor->quantization->zero_points[0], bytes);
  }
  return find_state(t, state, tensor->form);
}

inlay_value *inlay_import_constant(inlay_builder *b, const inlay_value *constant) {
  inlay_value *value = inlay_constant_at(b, constant->form, constant->data);
  value->borrowed = constant->borrowed;
  value->source = constant->source;
  return value;
}

inlay_value *inlay_read_tensor(inlay_tracer *t, int index) {
  inlay_builder *b = t->all->b;
  if (index < 0) return NULL;
  if (t->values[index]) return t->values[index];
  const inlay_tensor *tensor = &t->function->tensors[index];
  if (tensor->is_variable) {
    inlay_value **state = variable(t, index);
    return state ? *state : &b->failed;
  }
  inlay_value *earlier = inlay_read_earlier(t, index);
  if (earlier) return earlier;
  if (!tensor->data && inlay_shape_count(&tensor->form.shape))
    return inlay_refuse(b, INLAY_BAD_MODEL,
                        "tensor %d '%s' is read, but has no data and nothing computes it first; "
                        "convert the model again",
                        index, tensor->name);
  inlay_value *value = inlay_constant_at(b, tensor->form, tensor->data ? tensor->data : tensor);
  value->borrowed = true;
  value->source = (inlay_origin){t->index, index};
  return t->values[index] = value;
}

/* A list, which is declared as a variant, is held in the type of its elements. A variant or a
 * resource that a delegate keeps is held as a uint64. */
static void write_tensor(inlay_tracer *t, int index, inlay_value *value) {
  const inlay_tensor *tensor = &t->function->tensors[index];
  if (!value)
    inlay_refuse(t->all->b, INLAY_BAD_MODEL, "it has too many outputs; convert the model again");
  else if (value->form.type != tensor->form.type && tensor->form.type != INLAY_VARIANT &&
           !(tensor->form.type == INLAY_RESOURCE && value->form.type == INLAY_UINT64))
    inlay_refuse(t->all->b, INLAY_BAD_MODEL,
                 "it gives %s, but the file declares tensor '%s' as %s; convert the model again",
                 inlay_type_name(value->form.type), tensor->name,
                 inlay_type_name(tensor->form.type));
  t->values[index] = value;
}

void inlay_trace_instruction(inlay_tracer *t, int index) {
  const inlay_instruction *instruction = inlay_traced_instruction(t->function, index);
  const inlay_op_info *info = &instruction->info;
  inlay_builder *b = t->all->b;
  b->origin = (inlay_origin){t->index, index};
  if (info->unsupported) inlay_refuse(b, INLAY_UNSUPPORTED, "unsupported: %s", info->unsupported);
  inlay_value **values = inlay_scratch(b, info->input_count + info->output_count, sizeof(void *));
  if (!values) return;
  inlay_site site = {
      b, t, instruction, values, values + info->input_count, info->input_count, info->output_count};
  for (int i = 0; i < info->input_count; i++) values[i] = inlay_read_tensor(t, info->inputs[i]);
  if (inlay_ok(b)) instruction->build(&site);
  for (int i = 0; i < info->output_count && inlay_ok(b); i++)
    write_tensor(t, info->outputs[i], site.outputs[i]);
}

inlay_tracer inlay_new_tracer(inlay_tracing *all, int function) {
  inlay_tracer t = {.all = all, .function = &all->program->functions[function], .index = function};
  t.values = inlay_scratch(all->b, t.function->info.tensor_count, sizeof(void *));
  return t;
}

void inlay_count_call(inlay_tracing *all, int function) {
  all->called += inlay_own_ops(&all->program->functions[function]);
  if (inlay_ok(all->b)) all->b->status = inlay_check_unfolding(all->called, all->b->error);
}

void inlay_trace_function(inlay_tracing *all, int function, inlay_value *const *arguments,
                          inlay_value **results) {
  inlay_builder *b = all->b;
  const inlay_subgraph_info *info = &all->program->functions[function].info;
  inlay_count_call(all, function);
  inlay_origin caller = b->origin;
  inlay_tracer t = inlay_new_tracer(all, function);
  if (!inlay_ok(b)) return;
  for (int i = 0; i < info->input_count; i++) t.values[info->inputs[i]] = arguments[i];
  for (int i = 0; i < info->op_count && inlay_ok(b); i++)
    inlay_trace_instruction(&t, inlay_op_at(t.function, i));
  if (!inlay_ok(b)) return;
  b->origin = caller;
  for (int i = 0; i < info->output_count; i++) results[i] = inlay_read_tensor(&t, info->outputs[i]);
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

void inlay_build_nothing(inlay_site *site) { (void)site; }
