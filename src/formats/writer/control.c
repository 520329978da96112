/* Branches and loops. Generators pass through their graphs, but are no operands in the file. */
#include "formats/writer/emit.h"

/* Starts a subgraph with an input like each operand. */
static draft_tensor **begin_subgraph(draft *d, const char *name, draft_tensor *const *operands,
                                     int count) {
  draft_tensor **arguments = inlay_scratch(d->b, count + (size_t)1, sizeof(void *));
  if (!arguments || !inlay_draft_graph(d, name)) return NULL;
  d->label = "argument";
  for (int i = 0; i < count; i++) {
    arguments[i] = operands[i]->generator ? operands[i] : inlay_draft_tensor(d, operands[i]->form);
    if (!operands[i]->generator) (void)INLAY_APPEND(d->b, d->graph->inputs, arguments[i]);
  }
  return inlay_ok(d->b) ? arguments : NULL;
}

/* Adds the op, with an output like each of `results`, which it then stands for. */
static draft_tensor *add_call(const emit_site *site, draft_op op, draft_tensor **results,
                              int count) {
  draft *d = site->d;
  draft_tensors inputs = {0}, outputs = {0};
  for (int i = 0; i < site->node->input_count; i++)
    if (!site->in[i]->generator) (void)INLAY_APPEND(d->b, inputs, site->in[i]);
  for (int i = 0; i < count; i++) {
    draft_tensor *output = results[i];
    if (!output->generator) output = inlay_draft_tensor(d, output->form);
    if (!output->generator) (void)INLAY_APPEND(d->b, outputs, output);
    if (i < site->node->output_count) site->out[i] = output;
  }
  op.inputs = inputs.items, op.input_count = inputs.count;
  op.outputs = outputs.items, op.output_count = outputs.count;
  inlay_draft_add(d, op);
  return site->out[0];
}

static draft_tensor *as_condition(draft *d, draft_tensor *flag) {
  return inlay_draft_cast(d, inlay_draft_reshape(d, flag, INLAY_SCALAR), INLAY_BOOL);
}

static draft_tensor *branch(const emit_site *site) {
  draft *d = site->d;
  const inlay_nested *nested = site->node->attrs;
  draft_graph *outer = d->graph;
  const char *label = d->label;
  draft_op op = {.name = "IF"};
  draft_tensor **results = NULL;
  for (int arm = 0; arm < 2; arm++) {
    draft_tensor **arguments =
        begin_subgraph(d, arm ? "else" : "then", site->in + 1, site->node->input_count - 1);
    results = arguments ? inlay_emit_graph(site->e, nested->graphs[arm], arguments) : NULL;
    if (!results) return &d->failed;
    for (int i = 0; i < site->node->output_count; i++)
      if (!results[i]->generator) inlay_draft_output(d, results[i]);
    op.options[arm] = FB_INT(d->graph->index);
  }
  d->graph = outer;
  d->label = label;
  site->in[0] = as_condition(d, site->in[0]);
  return add_call(site, op, results, site->node->output_count);
}

/* The body works out whether to go on, so the condition only hands that over. */
static draft_tensor *loop(const emit_site *site) {
  draft *d = site->d;
  draft_graph *outer = d->graph;
  const char *label = d->label;
  int count = site->node->input_count;
  draft_op op = {.name = "WHILE"};
  draft_tensor **arguments = begin_subgraph(d, "condition", site->in, count);
  if (!arguments) return &d->failed;
  inlay_draft_output(d, as_condition(d, arguments[0]));
  op.options[0] = FB_INT(d->graph->index);

  inlay_graph *body = ((const inlay_nested *)site->node->attrs)->graphs[0];
  arguments = begin_subgraph(d, "body", site->in, count);
  draft_tensor **results = arguments ? inlay_emit_graph(site->e, body, arguments) : NULL;
  if (!results) return &d->failed;
  for (int i = 0; i < count; i++) {
    if (arguments[i]->generator) continue;
    if (i < site->node->output_count && results[i] != arguments[i])
      inlay_draft_output(d, results[i]);
    else
      (void)INLAY_APPEND(d->b, d->graph->outputs, arguments[i]);
  }
  op.options[1] = FB_INT(d->graph->index);
  d->graph = outer;
  d->label = label;
  return add_call(site, op, arguments, count);
}

const emit_row inlay_emit_control_rows[] = {{"branch", branch}, {"loop", loop}, {0}};
