#include "support/control.h"

#include <string.h>

static tensors new_list(model_builder *builder, int count) {
  return (tensors){count, builder_allocate(builder, count, sizeof(tensor *))};
}

tensors kept(tensors list) {
  tensors copy = new_list(list.at[0]->graph->builder, list.count);
  for (int i = 0; i < list.count; i++) copy.at[i] = list.at[i];
  return copy;
}

static tensor *take_values(tensor *t, const tensor *from) {
  memcpy(t->values, from->values, element_count(from->shape) * sizeof *t->values);
  return t;
}

static tensor *copy_in(subgraph *g, const tensor *from) {
  return take_values(add_tensor(g, from->type, from->shape), from);
}

/* Only a call that `runs` changes the caller's variables. */
static tensors call(model_builder *builder, body *function, tensors arguments, const void *context,
                    bool runs) {
  subgraph *g = add_subgraph(builder, "body");
  tensors inputs = new_list(builder, arguments.count);
  for (int i = 0; i < arguments.count; i++) {
    const tensor *argument = arguments.at[i];
    inputs.at[i] = take_values(add_input(g, NULL, argument->type, argument->shape), argument);
    if (runs && argument->type == INLAY_RESOURCE) inputs.at[i]->values = argument->values;
  }
  tensors results = function(inputs, context);
  for (int i = 0; i < results.count; i++) add_output(results.at[i], NULL);
  return results;
}

static tensors add_call(builtin code, tensors inputs, tensors results, body *const *bodies,
                        tensors arguments, const void *context) {
  subgraph *g = inputs.at[0]->graph;
  tensors outputs = new_list(g->builder, results.count);
  for (int i = 0; i < results.count; i++) {
    outputs.at[i] = copy_in(g, results.at[i]);
    if (code == OP_WHILE && inputs.at[i]->type == INLAY_RESOURCE)
      outputs.at[i]->values = inputs.at[i]->values;
  }
  operation *op = add_op(code, inputs, outputs);
  for (int slot = 0; slot < 2; slot++) {
    option_int(op, slot, g->builder->subgraph_count);
    call(g->builder, bodies[slot], arguments, context, false);
  }
  return outputs;
}

tensors branch(tensor *flag, body *then, body *otherwise, tensors arguments, const void *context) {
  model_builder *spare = builder_create(1);
  tensors inputs = new_list(spare, arguments.count + 1);
  inputs.at[0] = flag;
  for (int i = 0; i < arguments.count; i++) inputs.at[i + 1] = arguments.at[i];
  tensors results = call(spare, flag->values[0] != 0 ? then : otherwise, arguments, context, true);
  results = add_call(OP_IF, inputs, results, (body *[]){then, otherwise}, arguments, context);
  builder_free(spare);
  return results;
}

tensors loop(body *condition, body *turn, tensors first, const void *context) {
  model_builder *spare = builder_create(1);
  tensors values = first;
  while (call(spare, condition, values, context, true).at[0]->values[0] != 0)
    values = call(spare, turn, values, context, true);
  values = add_call(OP_WHILE, first, values, (body *[]){condition, turn}, first, context);
  builder_free(spare);
  return values;
}

tensor *variable_handle(subgraph *g, const char *name, ints shape) {
  tensor *handle = add_tensor(g, INLAY_RESOURCE, shape);
  option_string(add_op_to(g, OP_VAR_HANDLE, NO_TENSORS, TENSORS(handle)), 1, name);
  return handle;
}

tensor *add_variable(subgraph *g, const char *name, ints shape, const double *first) {
  subgraph *setup = add_subgraph(g->builder, "setup");
  tensor *value = add_constant(setup, INLAY_FLOAT32, shape, first);
  assign_variable(variable_handle(setup, name, shape), value);
  option_int(add_op_to(g, OP_CALL_ONCE, NO_TENSORS, NO_TENSORS), 0, setup->index);
  return take_values(variable_handle(g, name, shape), value);
}

tensor *read_variable(tensor *handle) {
  tensor *y = take_values(add_tensor(handle->graph, INLAY_FLOAT32, handle->shape), handle);
  add_op(OP_READ_VARIABLE, TENSORS(handle), TENSORS(y));
  return y;
}

void assign_variable(tensor *handle, tensor *value) {
  if (element_count(value->shape) == element_count(handle->shape)) take_values(handle, value);
  add_op(OP_ASSIGN_VARIABLE, TENSORS(handle, value), NO_TENSORS);
}

tensor *update_slice(tensor *x, tensor *block, tensor *starts) {
  tensor *y = copy_in(x->graph, x);
  FOR_EACH_ELEMENT (i, block) {
    ints position = position_of(block->shape, i);
    for (int axis = 0; axis < position.count; axis++) {
      double start = starts->values[axis], last = x->shape.at[axis] - block->shape.at[axis];
      position.at[axis] += (int)(start < 0 ? 0 : start > last ? last : start);
    }
    y->values[index_of(y->shape, position)] = block->values[i];
  }
  add_op(OP_DYNAMIC_UPDATE_SLICE, TENSORS(x, block, starts), TENSORS(y));
  return y;
}

static tensor *repeated(subgraph *g, int count, int number) {
  ints list = {.count = count};
  for (int i = 0; i < count; i++) list.at[i] = number;
  return add_ints(g, list);
}

tensor *set_row(tensor *x, tensor *row, tensor *index) {
  subgraph *g = x->graph;
  int rank = x->shape.count;
  tensor *next = with_scalar(OP_ADD, index, 1), *y = copy_in(g, x);
  tensor *size = concat(TENSORS(reshape(index, SHAPE(1)), repeated(g, rank - 1, -1)), 0);
  tensor *start = concat(TENSORS(reshape(next, SHAPE(1)), repeated(g, rank - 1, 0)), 0);
  tensor *head = add_tensor(g, x->type, row->shape), *tail = add_tensor(g, x->type, row->shape);
  add_op(OP_SLICE, TENSORS(x, repeated(g, rank, 0), size), TENSORS(head));
  add_op(OP_SLICE, TENSORS(x, start, repeated(g, rank, -1)), TENSORS(tail));
  add_op(OP_CONCATENATION, TENSORS(head, row, tail), TENSORS(y));
  FOR_EACH_ELEMENT (i, row)
    y->values[(int)index->values[0] * element_count(row->shape) + i] = row->values[i];
  return y;
}
