/* The optimizer, as one node over all the parameters. It changes states in place, which no other
 * node does, and so it must be the last. */
#include "plan/planner.h"
#include "train/step.h"

_Static_assert((int)PACE_STEP == INLAY_SCHEDULE_STEP && (int)PACE_COSINE == INLAY_SCHEDULE_COSINE,
               "the kernel numbers schedules as the options do");

typedef struct update_attrs {
  pace_params pace;
  descend_params descend;
} update_attrs;

/* The inputs that follow the step's states. */
enum { UPDATE_GRADIENTS = STEP_STATES, UPDATE_LOSSES, UPDATE_INPUTS };

static void update_infer(inlay_builder *b, const inlay_node *node, inlay_form *output) {
  (void)b, (void)node;
  *output = (inlay_form){.type = INLAY_FLOAT32};
}

static void update_lower(inlay_planner *planner, const inlay_node *node) {
  const update_attrs *attrs = node->attrs;
  inlay_place in[UPDATE_INPUTS];
  for (int i = 0; i < UPDATE_INPUTS; i++) in[i] = inlay_place_of(planner, node->inputs[i]);
  int64_t blocks = attrs->pace.blocks;
  inlay_place squares = inlay_plan_temporary(planner, blocks * sizeof(float));
  inlay_place factors = inlay_plan_temporary(planner, sizeof(descent_factors));
  inlay_plan_call(
      planner, &(inlay_call){&inlay_kernel_squares, &(squares_params){attrs->descend.count}, blocks,
                             INLAY_PLACES(in[UPDATE_GRADIENTS], squares)});
  const inlay_place pacing[] = {squares,       in[UPDATE_LOSSES],
                                in[STEP_RATE], in[STEP_STEPS],
                                factors,       inlay_place_of(planner, node->outputs[0])};
  inlay_plan_call(planner, &(inlay_call){&inlay_kernel_pace, &attrs->pace, 1, pacing,
                                         .input_count = 3, .output_count = 3});
  const inlay_place descending[] = {in[UPDATE_GRADIENTS], factors, in[STEP_PARAMETERS],
                                    in[STEP_FIRST_MOMENTS], in[STEP_SECOND_MOMENTS]};
  inlay_plan_call(planner, &(inlay_call){&inlay_kernel_descend, &attrs->descend, blocks, descending,
                                         .input_count = 2, .output_count = 3});
}

static const inlay_op update_op = {.name = "update", .infer = update_infer, .lower = update_lower};

pace_params inlay_pace_of(const inlay_train_options *o) {
  bool adam = o->optimizer != INLAY_OPTIMIZER_SGD;
  return (pace_params){
      .schedule = o->schedule,
      .decay_steps = (int32_t)o->decay_steps,
      .warmup_steps = (int32_t)o->warmup_steps,
      .decay_factor = (float)o->decay_factor,
      .final_factor = (float)o->final_factor,
      .clip_norm = (float)o->clip_norm,
      .weight_decay = o->optimizer == INLAY_OPTIMIZER_ADAMW ? (float)o->weight_decay : 0,
      .rest1 = adam ? (float)(1 - o->beta1) : 1,
      .rest2 = adam ? (float)(1 - o->beta2) : 1};
}

inlay_value *inlay_add_update(inlay_builder *b, const inlay_train_options *options,
                              inlay_value *gradients, inlay_value *losses,
                              inlay_value *const *states) {
  update_attrs attrs = {.pace = inlay_pace_of(options)};
  attrs.pace.blocks = (int32_t)inlay_divide_up(inlay_count(gradients), TRAINING_BLOCK);
  attrs.descend = (descend_params){
      .count = (int32_t)inlay_count(gradients),
      .moments = inlay_moment_count(options),
      .clip_value = options->clip_value > 0 ? (float)options->clip_value : INFINITY,
      .momentum = (float)options->momentum,
      .rest1 = attrs.pace.rest1,
      .rest2 = attrs.pace.rest2,
      .epsilon = (float)options->epsilon};
  inlay_value *inputs[UPDATE_INPUTS] = {[UPDATE_GRADIENTS] = gradients, [UPDATE_LOSSES] = losses};
  for (int i = 0; i < STEP_STATES; i++) inputs[i] = states[i];
  return inlay_apply(b, &update_op, inputs, UPDATE_INPUTS, &attrs, sizeof attrs);
}
