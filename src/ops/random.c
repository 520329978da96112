#include "ops/random.h"

#include "kernels/random.h"
#include "plan/planner.h"

inlay_value **inlay_generator(inlay_site *site, uint64_t seed, uint64_t second_seed) {
  random_state *initial = inlay_scratch(site->b, 1, sizeof *initial);
  if (!initial) return NULL;
  /* Ops with no seed must still differ from one another. */
  inlay_origin op = site->b->origin;
  if (!seed && !second_seed) second_seed = (uint64_t)(op.function + 1) << 32 | (uint32_t)op.index;
  *initial = (random_state){{(uint32_t)seed, seed >> 32},
                            {0, 0, (uint32_t)second_seed, second_seed >> 32}};
  inlay_form form = {.type = INLAY_UINT32,
                     .shape = INLAY_SHAPE(sizeof *initial / sizeof(uint32_t))};
  return inlay_trace_state(
      site, (inlay_state){op, sizeof *initial, initial, true, "random generator", form}, form);
}

typedef struct {
  int64_t draws;
  inlay_type type;
} sample_attrs;

static void sample_infer(inlay_builder *b, const inlay_node *node, inlay_form *outputs) {
  const sample_attrs *attrs = node->attrs;
  const inlay_value *logits = node->inputs[0];
  if (!inlay_expect_type(b, logits, INLAY_FLOAT32, "logits") ||
      !inlay_expect_rank(b, logits, 2, "logits"))
    return;
  outputs[0] =
      (inlay_form){.type = attrs->type, .shape = INLAY_SHAPE(inlay_dim(logits, 0), attrs->draws)};
  outputs[1] = node->inputs[1]->form;
}

static void sample_lower(inlay_planner *planner, const inlay_node *node) {
  const sample_attrs *attrs = node->attrs;
  sample_params p = {inlay_dim(node->inputs[0], 0), inlay_dim(node->inputs[0], 1), attrs->draws,
                     attrs->type == INLAY_INT64};
  inlay_plan_node(planner, node,
                  (inlay_call){&inlay_kernel_sample, &p, inlay_max(p.rows, 1),
                               .scratch_bytes = p.classes * sizeof(double)});
}

static const inlay_op sample_op = {.name = "sample", .infer = sample_infer, .lower = sample_lower};

inlay_value *inlay_sample(inlay_builder *b, inlay_value **generator, inlay_value *logits,
                          int64_t draws, inlay_type type) {
  if (!generator) return &b->failed;
  sample_attrs attrs = {draws, type == INLAY_INT32 ? INLAY_INT32 : INLAY_INT64};
  inlay_value *outputs[2];
  inlay_add_node(b, &sample_op, (inlay_value *[]){logits, *generator}, 2, &attrs, sizeof attrs,
                 outputs, 2);
  *generator = outputs[1];
  return outputs[0];
}

static void noise_infer(inlay_builder *b, const inlay_node *node, inlay_form *outputs) {
  (void)b;
  const noise_attrs *attrs = node->attrs;
  outputs[0] = (inlay_form){.type = INLAY_FLOAT32, .shape = attrs->shape};
  outputs[1] = node->inputs[0]->form;
}

static void noise_lower(inlay_planner *planner, const inlay_node *node) {
  const noise_attrs *attrs = node->attrs;
  noise_params p = {inlay_count(node->outputs[0]), attrs->normal};
  inlay_plan_node(
      planner, node,
      (inlay_call){&inlay_kernel_noise, &p, .items = inlay_max(inlay_divide_up(p.count, 4), 1),
                   .effort = 32.0 * p.count});
}

static const inlay_op noise_op = {.name = "noise", .infer = noise_infer, .lower = noise_lower};

inlay_value *inlay_noise(inlay_builder *b, inlay_value **generator, inlay_shape shape,
                         bool normal) {
  if (!generator) return &b->failed;
  noise_attrs attrs = {shape, normal};
  inlay_value *outputs[2];
  inlay_add_node(b, &noise_op, generator, 1, &attrs, sizeof attrs, outputs, 2);
  *generator = outputs[1];
  return outputs[0];
}
