/* A file often has its batch size baked into constants: shapes, slices, first states. A larger
 * batch is then several groups of that size, and the function is traced twice in step: once for one
 * group, which is as the file was meant to run, and once for all. An op is given all the groups at
 * once if its results then have the shapes that they should. Otherwise it is repeated for each. */
#include "train/batches.h"

#include <string.h>

#include "ops/indexing.h"
#include "ops/movement.h"
#include "ops/reduce.h"

/* A value for one group and, unless it is the same for each, for all: joined along `axis`, with
 * scalars as a vector. Only its form is wanted of `one` then, and pruning removes its nodes. */
typedef struct twin {
  inlay_value *one, *all;
  int axis;
} twin;

typedef struct batcher {
  inlay_builder *b;
  inlay_tracing tracing;
  const inlay_recipe *recipe;
  int64_t groups;
} batcher;

typedef struct frame {
  inlay_tracer one, all;
  twin *twins; /* By tensor. Each `one` is NULL for a tensor that has not been written. */
} frame;

/* Makes constants of the states that the model itself has, so that each use starts afresh. */
static void forget_states(batcher *m, bool variables_too) {
  inlay_cells *cells = m->tracing.cells;
  int kept = m->recipe->weights.count;
  for (int i = kept; i < cells->count; i++) {
    inlay_cell *cell = cells->items[i];
    const inlay_state *state = &cell->state;
    if (state->is_generator || (state->key.function == INLAY_VARIABLE_KEY && !variables_too)) {
      cells->items[kept++] = cell;
      continue;
    }
    cell->before->data = state->initial ? state->initial : inlay_scratch(m->b, state->bytes, 1);
    inlay_set_cell(&m->tracing, &state->key, NULL);
  }
  cells->count = kept;
}

static inlay_shape widened(const batcher *m, const inlay_value *one, int axis) {
  inlay_shape shape = inlay_rank(one) ? one->form.shape : INLAY_SHAPE(1);
  shape.dim[axis] *= m->groups;
  return shape;
}

/* Whether examples alone run along the axis, with nothing merged into it. */
static bool is_batch_axis(const batcher *m, const inlay_value *one, int axis) {
  return inlay_rank(one) && inlay_dim(one, axis) == m->recipe->file_batch;
}

static int64_t span_before(twin x) { return inlay_shape_span(&x.one->form.shape, 0, x.axis); }

static twin with_groups_first(const batcher *m, twin x) {
  if (!x.all || !x.axis) return x;
  int64_t outer = span_before(x), inner = inlay_count(x.one) / inlay_max(outer, 1);
  inlay_view view = {INLAY_SHAPE(m->groups, outer, inner), 0, {inner, m->groups * inner, 1}};
  return (twin){x.one, inlay_reshape(m->b, inlay_add_view(m->b, x.all, view), widened(m, x.one, 0)),
                0};
}

static inlay_value *group_of(const batcher *m, twin x, int64_t group) {
  if (!x.all) return x.one;
  int64_t size = inlay_dim(x.all, x.axis) / m->groups;
  return inlay_reshape(m->b, inlay_slice(m->b, x.all, x.axis, group * size, size),
                       x.one->form.shape);
}

/* `one` has the elements of x in another shape. */
static twin reshaped_like(const batcher *m, twin x, inlay_value *one) {
  twin y = {one, NULL, 0};
  while (y.axis < inlay_rank(one) &&
         !(is_batch_axis(m, one, y.axis) && span_before(y) == span_before(x)))
    y.axis++;
  if (y.axis == inlay_rank(one)) x = with_groups_first(m, x), y.axis = 0;
  y.all = inlay_reshape(m->b, x.all, widened(m, one, y.axis));
  return y;
}

static twin twin_at(frame *f, int tensor) {
  if (tensor >= 0 && f->twins[tensor].one) return f->twins[tensor];
  return (twin){inlay_read_tensor(&f->one, tensor), NULL, 0};
}

static void set_twin(frame *f, int tensor, twin x) {
  f->twins[tensor] = x;
  f->one.values[tensor] = x.one;
}

/* Traces the instruction on all the groups, or on one of them. Its results are in `f->all`. */
static void trace_again(batcher *m, frame *f, int index, int64_t group) {
  const inlay_op_info *op = &inlay_traced_instruction(f->one.function, index)->info;
  inlay_tracer tracer = f->all;
  if (group >= 0) tracer.function = f->one.function;
  for (int i = 0; i < op->input_count; i++) {
    int tensor = op->inputs[i];
    if (tensor < 0 || f->one.function->tensors[tensor].is_variable) continue;
    twin x = twin_at(f, tensor);
    tracer.values[tensor] = x.all && group < 0 ? x.all : group_of(m, x, group);
  }
  int called = m->tracing.called;
  forget_states(m, false);
  if (inlay_ok(m->b)) inlay_trace_instruction(&tracer, index);
  m->tracing.called = called;
}

/* Where the groups lie in an op's operands. Each is true if it is so in any of them. */
typedef struct placing {
  bool is_merged, is_inner, is_last;
} placing;

static bool is_among(const inlay_node *node, const char *const *kinds) {
  while (*kinds && strcmp(*kinds, node->op->name) != 0) kinds++;
  return *kinds != NULL;
}

/* Some ops could mix groups and yet give the right shapes, as a window or a reversal could. */
static bool keeps_groups_apart(const inlay_node *node, placing where) {
  static const char *const arithmetic[] = {"map", "matmul", "reduce", "reshape", NULL};
  static const char *const moves[] = {"concat", "gather", "pad", "recurrence",
                                      "update", "view",   NULL};
  if (node->op == &inlay_op_softmax) return !where.is_last;
  if (where.is_merged) return is_among(node, arithmetic);
  return !where.is_inner || is_among(node, arithmetic) || is_among(node, moves);
}

/* Sets the axis along which `all` has every group. False if there is none. */
static bool find_axis(const batcher *m, twin *x) {
  for (x->axis = 0; x->axis < inlay_rank(x->one); x->axis++) {
    inlay_shape shape = widened(m, x->one, x->axis);
    if (inlay_shape_equal(&shape, &x->all->form.shape)) return true;
  }
  return false;
}

static bool trace_at_once(batcher *m, frame *f, int index) {
  inlay_builder *b = m->b;
  const inlay_op_info *op = &inlay_traced_instruction(f->one.function, index)->info;
  const inlay_node *last = b->graph->last;
  trace_again(m, f, index, -1);
  bool fits = inlay_ok(b);
  placing where = {0};
  if (!fits && b->status != INLAY_NO_MEMORY) b->status = INLAY_OK, m->tracing.stopped = false;
  for (int i = 0; fits && i < op->input_count + op->output_count; i++) {
    int output = i - op->input_count, tensor = output < 0 ? op->inputs[i] : op->outputs[output];
    if (tensor < 0) continue;
    twin *x = &f->twins[tensor];
    if (output >= 0 && !x->one->data) x->all = f->all.values[tensor], fits = find_axis(m, x);
    if (!x->all || !fits) continue;
    fits = inlay_rank(x->one) > 0;
    where.is_merged |= !is_batch_axis(m, x->one, x->axis);
    where.is_inner |= x->axis > 0;
    where.is_last |= x->axis == inlay_rank(x->one) - 1;
  }
  for (const inlay_node *node = last->next; fits && node; node = node->next)
    fits = keeps_groups_apart(node, where);
  return fits && !(where.is_merged && where.is_inner);
}

static void trace_group_by_group(batcher *m, frame *f, int index) {
  inlay_builder *b = m->b;
  const inlay_op_info *op = &inlay_traced_instruction(f->one.function, index)->info;
  inlay_value **pieces = inlay_scratch(b, op->output_count * m->groups, sizeof(void *));
  for (int64_t group = 0; group < m->groups && inlay_ok(b); group++) {
    trace_again(m, f, index, group);
    for (int i = 0; i < op->output_count && inlay_ok(b); i++) {
      inlay_value *piece = f->all.values[op->outputs[i]];
      pieces[i * m->groups + group] =
          inlay_rank(piece) || piece->data ? piece : inlay_reshape(b, piece, INLAY_SHAPE(1));
    }
  }
  for (int i = 0; i < op->output_count && inlay_ok(b); i++) {
    twin *y = &f->twins[op->outputs[i]];
    *y = (twin){y->one, NULL, 0};
    for (int axis = inlay_rank(y->one); axis--;)
      if (is_batch_axis(m, y->one, axis)) y->axis = axis;
    if (!y->one->data) y->all = inlay_concat(b, pieces + i * m->groups, (int)m->groups, y->axis);
  }
}

static void trace_function(batcher *m, int function, const twin *arguments, twin *results);

/* Traces a call, or a loop of known length, op by op. False for anything else. */
static bool trace_inside(batcher *m, frame *f, const inlay_instruction *call) {
  const inlay_op_info *op = &call->info;
  if (call->control != INLAY_CALL && (call->control != INLAY_LOOP || !m->b->trains)) return false;
  twin *values = inlay_scratch(m->b, op->input_count + op->output_count, sizeof *values);
  if (!values) return true;
  for (int i = 0; i < op->input_count; i++) values[i] = twin_at(f, op->inputs[i]);
  if (call->control == INLAY_CALL) trace_function(m, call->callees[0], values, values);
  for (twin flag; call->control == INLAY_LOOP;) {
    trace_function(m, call->callees[0], values, &flag);
    if (!inlay_ok(m->b)) return true;
    if (!flag.one->data || inlay_count(flag.one) != 1) return false;
    if (!*(const uint8_t *)flag.one->data) break;
    trace_function(m, call->callees[1], values, values);
  }
  for (int i = 0; i < op->output_count; i++) set_twin(f, op->outputs[i], values[i]);
  return true;
}

static void trace_instruction(batcher *m, frame *f, int index) {
  const inlay_instruction *instruction = inlay_traced_instruction(f->one.function, index);
  const inlay_op_info *op = &instruction->info;
  if (trace_inside(m, f, instruction)) return;
  forget_states(m, false);
  inlay_trace_instruction(&f->one, index);
  if (!inlay_ok(m->b)) return;
  bool reads_batch = false, varies = false;
  twin reshaped = {0};
  for (int i = 0; i < op->output_count; i++) {
    inlay_value *one = f->one.values[op->outputs[i]];
    f->twins[op->outputs[i]] = (twin){one, NULL, 0};
    varies |= !one->data;
  }
  for (int i = 0; i < op->input_count && varies; i++) {
    twin x = op->inputs[i] < 0 ? (twin){0} : f->twins[op->inputs[i]];
    reads_batch |= x.all != NULL;
    if (x.all && op->output_count == 1 &&
        inlay_before_reshapes(x.one) == inlay_before_reshapes(f->one.values[op->outputs[0]]))
      reshaped = x;
  }
  if (reshaped.all)
    f->twins[op->outputs[0]] = reshaped_like(m, reshaped, f->one.values[op->outputs[0]]);
  else if (reads_batch && !trace_at_once(m, f, index))
    trace_group_by_group(m, f, index);
}

/* The function with room in its recurrent states for every group. */
static const inlay_function *with_wide_states(batcher *m, int index) {
  const inlay_function *function = &m->recipe->program.functions[index];
  const inlay_function *declared = &m->recipe->model->program.functions[index];
  inlay_function *wide = NULL;
  for (int i = 0; i < declared->info.tensor_count; i++) {
    if (!declared->tensors[i].is_variable || !declared->tensors[i].form.shape.rank) continue;
    if (!wide) {
      size_t bytes = function->info.tensor_count * sizeof(inlay_tensor);
      inlay_tensor *tensors = inlay_scratch(m->b, bytes, 1);
      wide = inlay_scratch(m->b, 1, sizeof *wide);
      if (!wide) return function;
      *wide = *function;
      wide->tensors = memcpy(tensors, function->tensors, bytes);
    }
    wide->tensors[i].form.shape.dim[0] *= m->groups;
  }
  return wide ? wide : function;
}

static void trace_function(batcher *m, int function, const twin *arguments, twin *results) {
  inlay_builder *b = m->b;
  const inlay_subgraph_info *info = &m->recipe->program.functions[function].info;
  inlay_count_call(&m->tracing, function);
  frame f = {inlay_new_tracer(&m->tracing, function), inlay_new_tracer(&m->tracing, function),
             inlay_scratch(b, info->tensor_count, sizeof(twin))};
  if (!inlay_ok(b)) return;
  f.all.function = with_wide_states(m, function);
  for (int i = 0; i < info->input_count; i++) set_twin(&f, info->inputs[i], arguments[i]);
  for (int i = 0; i < info->op_count && inlay_ok(b); i++) trace_instruction(m, &f, i);
  for (int i = 0; i < info->output_count && inlay_ok(b); i++)
    results[i] = twin_at(&f, info->outputs[i]);
}

/* The last group is filled up with the last example. */
static twin grouped_input(const batcher *m, inlay_value *x) {
  int64_t rows = m->groups * m->recipe->file_batch, given = inlay_dim(x, 0);
  inlay_value *order;
  int32_t *positions = rows > given ? inlay_new_indices(m->b, rows, &order) : NULL;
  for (int64_t i = 0; positions && i < rows; i++) positions[i] = (int32_t)inlay_min(i, given - 1);
  if (positions) x = inlay_gather(m->b, x, order, 0, 0);
  twin all = {inlay_slice(m->b, x, 0, 0, m->recipe->file_batch), m->groups > 1 ? x : NULL, 0};
  if (!m->recipe->adds_axis || !inlay_ok(m->b)) return all;
  inlay_shape shape = all.one->form.shape;
  inlay_shape_remove(&shape, 0);
  inlay_value *one = inlay_reshape(m->b, all.one, shape);
  return all.all ? reshaped_like(m, all, one) : (twin){one, NULL, 0};
}

static void trace_by_groups(batcher *m, inlay_value *const *inputs, inlay_value **outputs) {
  inlay_builder *b = m->b;
  const inlay_recipe *r = m->recipe;
  twin *twins = inlay_scratch(b, r->input_count + r->output_count, sizeof *twins);
  if (!twins) return;
  for (int i = 0; i < r->input_count; i++)
    twins[i] = r->batched[i] ? grouped_input(m, inputs[i]) : (twin){inputs[i], NULL, 0};
  trace_function(m, r->entry.function, twins, twins);
  for (int i = 0; i < r->output_count && inlay_ok(b); i++) {
    twin y = with_groups_first(m, twins[i]);
    outputs[i] = y.all ? y.all : y.one;
    if (!r->adds_axis || is_batch_axis(m, y.one, 0) || (m->groups > 1 && !y.all)) continue;
    inlay_shape shape = y.one->form.shape;
    inlay_add_axis(b, &shape, 0, m->groups);
    outputs[i] = inlay_reshape(b, outputs[i], shape);
  }
  for (int i = 0; m->groups > 1 && i < m->tracing.cells->count; i++) {
    const inlay_cell *cell = m->tracing.cells->items[i];
    if (cell->state.key.function == INLAY_VARIABLE_KEY && cell->now != cell->before)
      inlay_refuse(b, INLAY_UNSUPPORTED,
                   "it assigns variable '%.200s', so it can be trained only with the file's batch "
                   "size, %" PRId64 "; use that, or export the model with that axis unset",
                   cell->state.name, r->file_batch);
  }
}

int64_t inlay_trace_batch(inlay_builder *b, const inlay_recipe *r, inlay_value *const *inputs,
                          inlay_value *const *weights, inlay_value **outputs,
                          inlay_cells *generators) {
  inlay_cells cells = {0};
  inlay_segment segment = {.function = r->entry.function};
  const inlay_trace_request request = {.function = r->entry.function,
                                       .input_shapes = &(inlay_shape){0}};
  batcher m = {.b = b,
               .tracing = {.b = b,
                           .program = &r->program,
                           .request = &request,
                           .segment = &segment,
                           .cells = &cells},
               .recipe = r,
               .groups = inlay_divide_up(r->options.batch_size, r->file_batch)};
  for (int i = 0; i < r->weights.count; i++) {
    inlay_cell *cell = inlay_find_cell(&m.tracing, inlay_weight_state(r, i));
    if (!cell) return 0;
    cell->before = cell->now = cell->saved = weights[i];
  }
  if (r->by_groups)
    trace_by_groups(&m, inputs, outputs);
  else
    inlay_trace_function(&m.tracing, r->entry.function, inputs, outputs);
  if (m.tracing.stopped)
    inlay_error_append(b->error, ", and training needs every shape; fix the shape in the model");
  forget_states(&m, true);
  for (int i = r->weights.count; i < cells.count; i++)
    (void)INLAY_APPEND(b, *generators, cells.items[i]);
  return r->by_groups ? m.groups * r->file_batch : r->options.batch_size;
}
