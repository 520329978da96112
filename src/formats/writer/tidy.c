/* Tidying a draft before it is saved: merging ops, and dropping those that nothing needs. */
#include <string.h>

#include "formats/writer/draft.h"

/* An op with no outputs is there for its effect. */
static bool is_needed(const draft_op *op) {
  for (int i = 0; i < op->output_count; i++)
    if (op->outputs[i]->uses) return true;
  return !op->output_count;
}

static void count_uses(draft_graph *graph) {
  for (int i = 0; i < graph->ops.count; i++)
    for (int j = 0; j < graph->ops.items[i]->output_count; j++)
      graph->ops.items[i]->outputs[j]->uses = 0;
  for (int i = 0; i < graph->outputs.count; i++) graph->outputs.items[i]->uses++;
  for (int i = graph->ops.count - 1; i >= 0; i--) {
    const draft_op *op = graph->ops.items[i];
    for (int j = 0; is_needed(op) && j < op->input_count; j++)
      if (op->inputs[j]) op->inputs[j]->uses++;
  }
}

/* The producer of the op's input, if that can give the op's output instead. */
static draft_op *sole_producer(const draft_op *op) {
  const draft_tensor *x = op->input_count ? op->inputs[0] : NULL;
  return x && x->uses == 1 ? x->producer : NULL;
}

static bool takes_activation(draft_op *producer, const draft_op *op) {
  static const char *const names[] = {[RELU] = "RELU", "RELU_N1_TO_1", "RELU6"};
  int slot = producer->builtin->activation - 1;
  if (slot < 0 || producer->options[slot].value) return false;
  for (int activation = RELU; activation <= RELU6; activation++)
    if (strcmp(op->name, names[activation]) == 0) producer->options[slot] = FB_BYTE(activation);
  return producer->options[slot].value != NO_ACTIVATION;
}

/* A reduction can itself drop the axes that it reduces. */
static bool takes_reshape(draft_op *producer, const draft_op *op) {
  if (strcmp(op->name, "RESHAPE") != 0 ||
      producer->builtin->options != inlay_draft_builtin("SUM")->options ||
      !producer->options[0].value)
    return false;
  inlay_shape shape = producer->outputs[0]->form.shape;
  const draft_tensor *axes = producer->inputs[1];
  for (int64_t i = axes->form.shape.dim[0] - 1; i >= 0; i--)
    inlay_shape_remove(&shape, ((const int32_t *)axes->data)[i]);
  if (!inlay_shape_equal(&shape, &op->outputs[0]->form.shape)) return false;
  producer->options[0] = FB_BYTE(false);
  return true;
}

static void tidy_graph(draft_graph *graph) {
  count_uses(graph);
  int kept = 0;
  for (int i = 0; i < graph->ops.count; i++) {
    draft_op *op = graph->ops.items[i], *producer = sole_producer(op);
    if (!is_needed(op)) continue;
    if (producer && (takes_activation(producer, op) || takes_reshape(producer, op)))
      (producer->outputs[0] = op->outputs[0])->producer = producer;
    else
      graph->ops.items[kept++] = op;
  }
  graph->ops.count = kept;
}

void inlay_draft_tidy(draft *d) {
  for (int i = 0; i < d->graphs.count && inlay_ok(d->b); i++) tidy_graph(d->graphs.items[i]);
}
