/* Tracing the instructions that call functions: inline where the path is known, and otherwise as a
 * node with graphs of its own. */
#include <string.h>

#include "graph/tracer.h"
#include "ops/control.h"
#include "ops/lists.h"

/* A nested graph, while it is being built. */
typedef struct nest {
  inlay_graph *graph, *outer_graph;
  inlay_cells cells, *outer_cells;
  inlay_value **arguments, **results;
} nest;

static void enter(inlay_tracing *all, nest *n) {
  n->outer_graph = all->b->graph;
  n->outer_cells = all->cells;
  all->b->graph = n->graph;
  all->cells = &n->cells;
}

static void leave(inlay_tracing *all, const nest *n) {
  all->b->graph = n->outer_graph;
  all->cells = n->outer_cells;
  /* A run may never take this path. So a fault among its constants is left for the run to find,
   * and so is a mistake in shapes that came from data. */
  inlay_status status = all->b->status;
  if (status == INLAY_BAD_DATA || (status == INLAY_BAD_SHAPE && !all->request->input_shapes))
    all->stopped = true;
}

static bool begin_nest(inlay_builder *b, nest *n, int argument_count, int result_count) {
  *n = (nest){.graph = inlay_scratch(b, 1, sizeof(inlay_graph)),
              .arguments = inlay_scratch(b, argument_count, sizeof(void *)),
              .results = inlay_scratch(b, result_count, sizeof(void *))};
  if (inlay_ok(b)) n->graph->pool = b->graph->pool;
  return inlay_ok(b);
}

/* What stands for an outer value that does not change. Constants stay constants. */
static inlay_value *capture(inlay_builder *b, const inlay_value *outer) {
  return outer->data ? inlay_import_constant(b, outer) : inlay_new_value(b, outer->form);
}

static inlay_cell *cell_in(inlay_tracing *all, nest *n, inlay_state state) {
  enter(all, n);
  inlay_cell *cell = inlay_find_cell(all, state);
  leave(all, n);
  return cell;
}

static void add_input(inlay_builder *b, nest *n, inlay_value *value) {
  (void)INLAY_APPEND(b, n->graph->inputs, value);
}

static void add_result(inlay_builder *b, nest *n, inlay_value *value) {
  (void)INLAY_APPEND(b, n->graph->outputs, value);
  value->uses++;
}

/* A node's operands: its inputs, and where each of its outputs belongs. */
typedef struct wiring {
  inlay_values inputs;
  INLAY_LIST(inlay_value **) outputs;
} wiring;

static void add_nesting_node(inlay_builder *b, const inlay_op *op, inlay_nested attrs,
                             const wiring *w) {
  inlay_value **outputs = inlay_scratch(b, w->outputs.count, sizeof(void *));
  if (!outputs) return;
  inlay_add_node(b, op, w->inputs.items, w->inputs.count, &attrs, sizeof attrs, outputs,
                 w->outputs.count);
  for (int i = 0; i < w->outputs.count; i++) *w->outputs.items[i] = outputs[i];
}

static bool expect_flag(inlay_builder *b, const inlay_value *flag) {
  if (inlay_ok(b)) b->status = inlay_check_condition(&flag->form, b->error);
  return inlay_ok(b);
}

static bool is_true(const inlay_value *flag) { return *(const uint8_t *)flag->data != 0; }

/* Stops the segment unless one value of a graph can stand for either of these. */
static bool expect_alike(inlay_site *site, int output, const inlay_value *x, const inlay_value *y,
                         const char *when) {
  if (!inlay_form_equal(&x->form, &y->form) ||
      (x->form.type == INLAY_RESOURCE && x->data != y->data))
    inlay_stop_segment(site->tracer->all, "tensor '%.200s' differs %s, as %s and %s",
                       inlay_declared_output(site, output)->name, when,
                       inlay_form_text(&x->form).text, inlay_form_text(&y->form).text);
  return inlay_ok(site->b);
}

static void wire_branch_state(inlay_tracing *all, nest *arms, inlay_state state, wiring *w) {
  inlay_builder *b = all->b;
  inlay_cell *outer = inlay_find_cell(all, state);
  const inlay_cell *cells[] = {cell_in(all, &arms[0], state), cell_in(all, &arms[1], state)};
  if (!inlay_ok(b)) return;
  bool changes = cells[0]->now != cells[0]->before || cells[1]->now != cells[1]->before;
  (void)INLAY_APPEND(b, w->inputs, outer->now);
  if (changes) (void)INLAY_APPEND(b, w->outputs, &outer->now);
  for (int arm = 0; arm < 2; arm++) {
    add_input(b, &arms[arm], cells[arm]->before);
    if (changes) add_result(b, &arms[arm], cells[arm]->now);
  }
}

static void wire_branch(inlay_site *site, nest *arms) {
  inlay_builder *b = site->b;
  inlay_tracing *all = site->tracer->all;
  wiring w = {0};
  (void)INLAY_APPEND(b, w.inputs, site->inputs[0]);
  for (int i = 1; i < site->input_count; i++) {
    if (site->inputs[i]->data) continue;
    (void)INLAY_APPEND(b, w.inputs, site->inputs[i]);
    for (int arm = 0; arm < 2; arm++) add_input(b, &arms[arm], arms[arm].arguments[i - 1]);
  }
  for (int i = 0; i < site->output_count; i++) {
    if (!expect_alike(site, i, arms[0].results[i], arms[1].results[i], "between the branches"))
      return;
    if (arms[0].results[i]->form.type == INLAY_RESOURCE) {
      site->outputs[i] = inlay_import_constant(b, arms[0].results[i]);
      continue;
    }
    (void)INLAY_APPEND(b, w.outputs, &site->outputs[i]);
    for (int arm = 0; arm < 2; arm++) add_result(b, &arms[arm], arms[arm].results[i]);
  }
  /* After this the second arm has the states of both. */
  for (int i = 0; i < arms[0].cells.count; i++)
    cell_in(all, &arms[1], arms[0].cells.items[i]->state);
  for (int i = 0; i < arms[1].cells.count; i++)
    wire_branch_state(all, arms, arms[1].cells.items[i]->state, &w);
  add_nesting_node(b, &inlay_op_branch, (inlay_nested){{arms[0].graph, arms[1].graph}}, &w);
}

static void trace_branch(inlay_site *site) {
  inlay_builder *b = site->b;
  inlay_tracing *all = site->tracer->all;
  const int *callees = site->instruction->callees;
  if (!expect_flag(b, site->inputs[0])) return;
  if (site->inputs[0]->data) {
    inlay_trace_function(all, callees[!is_true(site->inputs[0])], site->inputs + 1, site->outputs);
    return;
  }
  nest arms[2];
  for (int arm = 0; arm < 2; arm++) {
    nest *n = &arms[arm];
    if (!begin_nest(b, n, site->input_count - 1, site->output_count)) return;
    enter(all, n);
    for (int i = 1; i < site->input_count; i++) n->arguments[i - 1] = capture(b, site->inputs[i]);
    inlay_trace_function(all, callees[arm], n->arguments, n->results);
    leave(all, n);
  }
  for (int arm = 0; arm < 2 && inlay_ok(b); arm++) {
    inlay_value **own = arms[arm].results, **other = arms[!arm].results;
    enter(all, &arms[arm]);
    for (int i = 0; i < site->output_count; i++)
      own[i] = inlay_list_like(b, own[i], &other[i]->form);
    leave(all, &arms[arm]);
  }
  if (inlay_ok(b)) wire_branch(site, arms);
}

static inlay_value *trace_condition(inlay_site *site, inlay_value *const *values) {
  inlay_value *flag = &site->b->failed;
  inlay_trace_function(site->tracer->all, site->instruction->callees[0], values, &flag);
  expect_flag(site->b, flag);
  return flag;
}

static bool is_carried(const inlay_site *site, int index) {
  return inlay_loop_changes(site->tracer->all->program, site->instruction, index);
}

/* Adds the values that the loop changes, or else those that it only reads. */
static void wire_loop(inlay_site *site, nest *body, bool carried, wiring *w) {
  inlay_builder *b = site->b;
  for (int i = 0; i < site->input_count; i++) {
    if (is_carried(site, i) != carried || body->arguments[i]->data) continue;
    (void)INLAY_APPEND(b, w->inputs, site->inputs[i]);
    add_input(b, body, body->arguments[i]);
    if (!carried) continue;
    (void)INLAY_APPEND(b, w->outputs, &site->outputs[i]);
    add_result(b, body, body->results[i]);
  }
  for (int i = 0; i < body->cells.count; i++) {
    const inlay_cell *cell = body->cells.items[i];
    inlay_cell *outer = inlay_find_cell(site->tracer->all, cell->state);
    if (!outer || (cell->now != cell->before) != carried) continue;
    (void)INLAY_APPEND(b, w->inputs, outer->now);
    add_input(b, body, cell->before);
    if (!carried) continue;
    (void)INLAY_APPEND(b, w->outputs, &outer->now);
    add_result(b, body, cell->now);
  }
}

/* If the body shows what a blank list holds, it is traced again, with zeros of that form. */
static bool trace_body(inlay_site *site, nest *body) {
  inlay_builder *b = site->b;
  inlay_tracing *all = site->tracer->all;
  int count = site->input_count;
  for (bool again = true; again && begin_nest(b, body, count, count);) {
    enter(all, body);
    for (int i = 0; i < count; i++)
      body->arguments[i] = is_carried(site, i) ? inlay_new_value(b, site->inputs[i]->form)
                                               : capture(b, site->inputs[i]);
    inlay_trace_function(all, site->instruction->callees[1], body->arguments, body->results);
    leave(all, body);
    again = false;
    for (int i = 0; i < count && inlay_ok(b); i++) {
      inlay_value *start = inlay_list_like(b, site->inputs[i], &body->results[i]->form);
      again |= start != site->inputs[i];
      site->inputs[i] = start;
    }
  }
  return inlay_ok(b);
}

/* The condition is traced twice: ahead of the loop, and at the end of its body. */
static void trace_loop(inlay_site *site) {
  inlay_builder *b = site->b;
  inlay_tracing *all = site->tracer->all;
  int count = site->input_count, body_function = site->instruction->callees[1];
  memcpy((void *)site->outputs, (void *)site->inputs, count * sizeof(void *));
  inlay_value *flag = trace_condition(site, site->outputs);
  while ((b->folds_all || b->trains) && inlay_ok(b) && flag->data && is_true(flag)) {
    inlay_trace_function(all, body_function, site->outputs, site->outputs);
    flag = trace_condition(site, site->outputs);
  }
  memcpy((void *)site->inputs, (void *)site->outputs, count * sizeof(void *));
  nest body;
  if (!inlay_ok(b) || (flag->data && !is_true(flag)) || !trace_body(site, &body)) return;

  enter(all, &body);
  for (int i = 0; i < count && inlay_ok(b); i++)
    expect_alike(site, i, body.arguments[i], body.results[i], "from turn to turn");
  add_input(b, &body, inlay_new_value(b, flag->form));
  add_result(b, &body, trace_condition(site, body.results));
  leave(all, &body);

  wiring w = {0};
  (void)INLAY_APPEND(b, w.inputs, flag);
  (void)INLAY_APPEND(b, w.outputs, &flag);
  if (!inlay_ok(b)) return;
  wire_loop(site, &body, true, &w);
  wire_loop(site, &body, false, &w);
  add_nesting_node(b, &inlay_op_loop, (inlay_nested){{body.graph, NULL}}, &w);
}

void inlay_trace_control(inlay_site *site) {
  const inlay_instruction *instruction = site->instruction;
  if (instruction->control == INLAY_CALL)
    inlay_trace_function(site->tracer->all, instruction->callees[0], site->inputs, site->outputs);
  if (instruction->control == INLAY_BRANCH) trace_branch(site);
  if (instruction->control == INLAY_LOOP) trace_loop(site);
}
