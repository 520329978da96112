/* Tracing a partition: into a node if its delegate can shape it, and otherwise to the segment's
 * end, where the driver runs it. */
#include <stdio.h>

#include "graph/tracer.h"
#include "partition/job.h"
#include "partition/steps.h"
#include "plan/planner.h"

/* Nothing is known of a delegate's speed. This makes a node worth a thread of its own. */
#define EFFORT_OF_A_NODE 1e6

const inlay_kernel inlay_kernel_partition = {.name = "delegate",
                                             .params_bytes = sizeof(inlay_job_params)};
const inlay_kernel inlay_kernel_copy_out = {.name = "copy_out",
                                            .params_bytes = sizeof(inlay_job_params)};

static const inlay_form token = {.type = INLAY_UINT64};

typedef struct delegated_attrs {
  inlay_job_params params;
  const inlay_form *outputs;
  const char *remark;
} delegated_attrs;

static void delegated_infer(inlay_builder *b, const inlay_node *node, inlay_form *outputs) {
  (void)b;
  const delegated_attrs *attrs = node->attrs;
  for (int i = 0; i < node->output_count; i++) outputs[i] = attrs->outputs[i];
}

static void partition_lower(inlay_planner *planner, const inlay_node *node) {
  const delegated_attrs *attrs = node->attrs;
  inlay_plan_node(
      planner, node,
      (inlay_call){&inlay_kernel_partition, &attrs->params, .items = 1, .remark = attrs->remark,
                   .effort = EFFORT_OF_A_NODE * attrs->params.part->info.node_count});
}

static void copy_out_lower(inlay_planner *planner, const inlay_node *node) {
  const delegated_attrs *attrs = node->attrs;
  inlay_plan_node(
      planner, node,
      (inlay_call){&inlay_kernel_copy_out, &attrs->params, .items = 1, .remark = attrs->remark});
}

static const inlay_op partition_op = {
    .name = "delegate", .infer = delegated_infer, .lower = partition_lower};
static const inlay_op copy_out_op = {
    .name = "copy_out", .infer = delegated_infer, .lower = copy_out_lower};

/* Whether the delegate has shaped all the job's outputs. */
static bool find_shapes(inlay_site *site, inlay_job *job) {
  bool planned = true;
  for (int i = 0; i < site->input_count; i++) {
    inlay_tensor *input = &job->inputs[i].tensor;
    planned &= !inlay_is_opaque(input->form.type);
    if (!site->inputs[i] || inlay_is_opaque(input->form.type)) continue;
    input->form = site->inputs[i]->form;
    input->data = (void *)site->inputs[i]->data;
  }
  if (inlay_job_shape(job) != INLAY_OK) {
    inlay_refuse(site->b, job->failure.status, "%s", job->failure.message);
    site->b->origin = job->failed_op;
    return false;
  }
  for (int i = 0; i < site->output_count; i++)
    planned &= job->outputs[i].shaped && !inlay_is_opaque(job->outputs[i].tensor.form.type);
  return planned;
}

/* The token in place of a value that the same delegate has kept. */
static inlay_value *operand_for(inlay_builder *b, const inlay_part *part, inlay_value *value) {
  if (!value) return inlay_constant(b, INLAY_UINT8, INLAY_SHAPE(0), "");
  const inlay_node *copy = inlay_producer_if(value, &copy_out_op);
  bool kept =
      copy && ((const delegated_attrs *)copy->attrs)->params.part->delegate == part->delegate;
  return kept ? copy->inputs[0] : value;
}

/* A state that passes through each node in turn keeps them in order. It also keeps a node with
 * constant inputs from being folded. */
static inlay_value **order_for(inlay_site *site, const inlay_part *part) {
  enum { ORDER_KEY = INLAY_VARIABLE_KEY - 1 };
  bool varies = false;
  for (int i = 0; i < site->input_count; i++) varies |= site->inputs[i] && !site->inputs[i]->data;
  if (varies && !part->in_order) return NULL;
  return inlay_trace_state(site, (inlay_state){.key = {ORDER_KEY, 0}, .name = "order of delegates"},
                           (inlay_form){.type = INLAY_UINT8});
}

static const char *remark_on(inlay_builder *b, const inlay_part *part) {
  enum { ROOM = 160 };
  char *text = inlay_scratch(b, ROOM, 1);
  if (text)
    (void)snprintf(text, ROOM, "'%.80s', partition %d", part->delegate->name,
                   part->instruction.info.partition);
  return text;
}

static void add_nodes(inlay_site *site, const inlay_job *job) {
  inlay_builder *b = site->b;
  const inlay_part *part = job->part;
  int inputs = site->input_count, outputs = site->output_count, count = inputs + outputs;
  inlay_value **order = order_for(site, part), **in = inlay_scratch(b, inputs + 2, sizeof(void *)),
              **out = inlay_scratch(b, outputs + 1, sizeof(void *));
  inlay_step_operand *operands = inlay_scratch(b, count, sizeof *operands);
  inlay_form *forms = inlay_scratch(b, outputs + 1, sizeof *forms);
  delegated_attrs attrs = {{part}, forms, remark_on(b, part)};
  if (!inlay_ok(b)) return;
  for (int i = 0; i < count; i++) operands[i].form = job->inputs[i].tensor.form;
  for (int i = 0; i < inputs; i++) {
    in[i] = operand_for(b, part, site->inputs[i]);
    operands[i].is_token = site->inputs[i] && in[i] != site->inputs[i];
  }
  for (int i = 0; i < outputs; i++)
    forms[i] = part->delegate->copy_out ? token : job->outputs[i].tensor.form;
  if (order) {
    in[inputs++] = *order;
    forms[outputs++] = (*order)->form;
  }
  inlay_form table = {INLAY_UINT8, .shape = INLAY_SHAPE((int64_t)(count * sizeof *operands))};
  in[inputs++] = inlay_constant_at(b, table, operands);
  inlay_add_node(b, &partition_op, in, inputs, &attrs, sizeof attrs, out, outputs);
  if (order && part->in_order) *order = out[outputs - 1];
  for (int i = 0; i < site->output_count; i++) {
    attrs.outputs = &job->outputs[i].tensor.form;
    site->outputs[i] =
        part->delegate->copy_out ? INLAY_APPLY(b, copy_out_op, attrs, out[i]) : out[i];
  }
}

void inlay_build_part(inlay_site *site) {
  inlay_builder *b = site->b;
  const inlay_part *part = site->instruction->options;
  if (!site->output_count && !part->in_order) return;
  if (b->folds_all)
    inlay_refuse(b, INLAY_UNSUPPORTED,
                 "it runs in delegate '%.80s', so it cannot set up variables or tables",
                 part->delegate->name);
  inlay_job *job = inlay_scratch(b, 1, sizeof *job);
  if (!job || !inlay_job_init(job, part, INLAY_JOB_SHAPING, b->graph->pool))
    inlay_refuse_memory(b);
  else if (find_shapes(site, job))
    add_nodes(site, job);
  else
    inlay_stop_segment(site->tracer->all, "delegate '%.80s' shapes its results as it runs",
                       part->delegate->name);
}
