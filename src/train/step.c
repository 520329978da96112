/* From a recipe to the graph of a step, and its plan. */
#include "train/step.h"

#include <stdlib.h>
#include <string.h>

#include "ops/map.h"
#include "ops/movement.h"
#include "passes/passes.h"
#include "plan/planner.h"
#include "train/autodiff.h"
#include "train/batches.h"
#include "train/losses.h"
#include "train/phases.h"

/* The function in the keys of a step's own states. */
enum { STEP_KEY = INLAY_VARIABLE_KEY - 1 };

typedef struct draft {
  inlay_builder *b;
  inlay_recipe *recipe;
  const inlay_step_request *request;
  int *ends;
  inlay_value *states[STEP_STATES];
  inlay_cells generators;
  inlay_value **weights;
  inlay_value **results;     /* The plan's outputs. */
  inlay_criterion *criteria; /* For each of the model's outputs. */
  bool is_outdated;          /* The recipe has changed. */
} draft;

/* It writes to an input of the plan, ahead of all that read that. */
static void fill_lower(inlay_planner *planner, const inlay_node *node) {
  inlay_place rows = inlay_place_of(planner, node->inputs[0]);
  inlay_plan_alias(planner, node->outputs[0], rows);
  inlay_plan_call(planner,
                  &(inlay_call){&inlay_kernel_fill_rows, node->attrs, 1,
                                INLAY_PLACES(inlay_place_of(planner, node->inputs[1]), rows)});
}

static const inlay_op fill_op = {
    .name = "fill_rows", .infer = inlay_infer_like_input, .lower = fill_lower};

/* A stretch of the parameters. Unlike a view, no rewrite looks through it. */
static void weight_infer(inlay_builder *b, const inlay_node *node, inlay_form *output) {
  (void)b;
  *output = (inlay_form){.type = INLAY_FLOAT32, .shape = ((const inlay_view *)node->attrs)->shape};
}

static void weight_lower(inlay_planner *planner, const inlay_node *node) {
  size_t offset = ((const inlay_view *)node->attrs)->start * sizeof(float);
  inlay_plan_alias(planner, node->outputs[0],
                   inlay_place_part(inlay_place_of(planner, node->inputs[0]), offset,
                                    inlay_bytes(node->outputs[0])));
}

static const inlay_op weight_op = {.name = "weight", .infer = weight_infer, .lower = weight_lower};

static inlay_value *add_input(draft *d, inlay_form form, bool fills) {
  inlay_value *x = inlay_new_value(d->b, form);
  (void)INLAY_APPEND(d->b, d->b->graph->inputs, x);
  int batch = d->recipe->options.batch_size;
  fill_rows_params attrs = {batch, (int32_t)(inlay_bytes(x) / batch)};
  return fills && batch > 1 ? INLAY_APPLY(d->b, fill_op, attrs, x, d->states[STEP_COUNT]) : x;
}

static void add_state(draft *d, int index, const char *name, inlay_type type, int64_t count,
                      const void *initial) {
  inlay_value *value =
      inlay_new_value(d->b, (inlay_form){.type = type, .shape = INLAY_SHAPE(count)});
  inlay_state state = {.key = {STEP_KEY, index},
                       .bytes = inlay_bytes(value),
                       .initial = initial,
                       .name = name,
                       .form = value->form};
  d->states[index] = value;
  (void)INLAY_APPEND(d->b, d->b->graph->states, state);
}

static void add_own_states(draft *d) {
  const inlay_recipe *r = d->recipe;
  const inlay_train_options *o = &r->options;
  int64_t count = (int64_t)r->parameter_count;
  int moments = inlay_moment_count(o);
  if (!inlay_expect_form(d->b,
                         &(inlay_form){.type = INLAY_FLOAT32, .shape = INLAY_SHAPE(o->batch_size)}))
    return;
  float *ones = inlay_scratch(d->b, o->batch_size, sizeof *ones);
  for (int i = 0; ones && i < o->batch_size; i++) ones[i] = 1;
  float *parameters = d->request->holds_weights ? inlay_scratch(d->b, count, sizeof(float)) : NULL;
  if (parameters) inlay_first_parameters(r, parameters);
  add_state(d, STEP_COUNT, "count", INLAY_INT32, 1, NULL);
  add_state(d, STEP_EXAMPLE_WEIGHTS, "example_weights", INLAY_FLOAT32, o->batch_size, ones);
  add_state(d, STEP_RATE, "learning_rate", INLAY_FLOAT64, 1, &o->learning_rate);
  add_state(d, STEP_STEPS, "steps", INLAY_INT64, 1, NULL);
  add_state(d, STEP_PARAMETERS, "parameters", INLAY_FLOAT32, count, parameters);
  add_state(d, STEP_FIRST_MOMENTS, "first_moments", INLAY_FLOAT32, moments > 0 ? count : 0, NULL);
  add_state(d, STEP_SECOND_MOMENTS, "second_moments", INLAY_FLOAT32, moments > 1 ? count : 0, NULL);
}

/* Of a value that holds `examples`, the part that is the batch. */
static inlay_value *only_the_batch(draft *d, inlay_value *x, int64_t examples) {
  if (!inlay_rank(x) || inlay_dim(x, 0) % examples) return x;
  return inlay_slice(d->b, x, 0, 0, inlay_dim(x, 0) / examples * d->recipe->options.batch_size);
}

/* Leaves as the graph's outputs: the model's, each followed by its scores, then the weights and the
 * generators, so that fusing keeps them all. */
static void trace_model(draft *d) {
  inlay_builder *b = d->b;
  const inlay_recipe *r = d->recipe;
  inlay_value **inputs = inlay_scratch(b, r->input_count, sizeof(void *));
  for (int i = 0; i < r->input_count && inlay_ok(b); i++)
    inputs[i] = add_input(d, r->ports[i].form, r->batched[i]);
  for (int i = 0; i < r->weights.count && inlay_ok(b); i++) {
    inlay_view view = {.shape = inlay_trained_tensor(r, i)->form.shape,
                       .start = (int64_t)r->weights.items[i].offset};
    d->weights[i] = INLAY_APPLY(b, weight_op, view, d->states[STEP_PARAMETERS]);
  }
  int64_t examples = inlay_trace_batch(b, r, inputs, d->weights, d->results, &d->generators);
  if (inlay_ok(b)) b->origin = INLAY_NO_ORIGIN;
  for (int i = 0; i < r->output_count && inlay_ok(b); i++) {
    inlay_objective objective = r->objectives[i];
    inlay_value *output = d->results[i];
    inlay_expect_shape(
        b,
        !objective.loss ||
            (inlay_rank(output) && inlay_count(output) && inlay_dim(output, 0) % examples == 0),
        "output '%.200s' is %s for %" PRId64
        " examples, so it can have no loss; put the batch on its first axis",
        r->ports[r->input_count + i].name, inlay_shape_text(&output->form.shape).text, examples);
    inlay_value *logits = objective.from_logits ? NULL : inlay_logits_of(b, output, objective.loss);
    objective.from_logits |= logits != NULL;
    d->criteria[i] = (inlay_criterion){.objective = objective, .reduction = r->options.reduction};
    inlay_add_output(b, only_the_batch(d, output, examples));
    inlay_add_output(b, only_the_batch(d, logits ? logits : output, examples));
  }
  for (int i = 0; i < r->weights.count && inlay_ok(b); i++) inlay_add_output(b, d->weights[i]);
  for (int i = 0; i < d->generators.count; i++) inlay_add_output(b, d->generators.items[i]->now);
}

static inlay_value *take_back(inlay_value ***next) {
  inlay_value *value = *(*next)++;
  value->uses--;
  return value;
}

static void add_forward(draft *d) {
  inlay_builder *b = d->b;
  const inlay_recipe *r = d->recipe;
  trace_model(d);
  if (inlay_ok(b)) inlay_graph_prune(b->graph);
  inlay_fuse_layers(b);
  inlay_value **losses = inlay_scratch(b, 1 + r->output_count, sizeof(void *));
  if (!losses) return;
  b->origin = INLAY_NO_ORIGIN;
  inlay_value **traced = b->graph->outputs.items;
  inlay_value *zero = inlay_reshape(b, inlay_float(b, 0), INLAY_SHAPE(1));
  for (int i = 0; i < r->output_count; i++) {
    inlay_criterion *c = &d->criteria[i];
    d->results[i] = take_back(&traced);
    inlay_value *scores = take_back(&traced);
    losses[1 + i] = zero;
    if (!c->objective.loss) continue;
    inlay_value *label = add_input(d, inlay_label_form(c->objective.loss, &scores->form),
                                   c->objective.loss != INLAY_LOSS_HOST_GRADIENT);
    losses[1 + i] =
        inlay_add_loss(b, c, scores, label, d->states[STEP_COUNT], d->states[STEP_EXAMPLE_WEIGHTS]);
    inlay_value *part =
        inlay_binary(b, FN_MUL, losses[1 + i], inlay_float(b, (float)c->objective.weight));
    losses[0] = losses[0] ? inlay_binary(b, FN_ADD, losses[0], part) : part;
  }
  for (int i = 0; i < r->weights.count; i++) d->weights[i] = take_back(&traced);
  for (int i = 0; i < d->generators.count; i++) d->generators.items[i]->now = take_back(&traced);
  b->graph->outputs.count = 0;
  d->results[r->output_count + STEP_LOSSES] = inlay_concat(b, losses, 1 + r->output_count, 0);
  inlay_copy_at_seam(b, d->results, r->output_count + 1, &d->ends[PHASE_FORWARD]);
}

typedef struct placed {
  size_t offset;
  inlay_value *gradient;
} placed;

static int by_offset(const void *a, const void *b) {
  const placed *x = a, *y = b;
  return (x->offset > y->offset) - (x->offset < y->offset);
}

/* In the order of the parameters. If some weight has none, it is frozen instead. */
static inlay_value *join_gradients(draft *d, inlay_value **gradients) {
  inlay_builder *b = d->b;
  int count = d->recipe->weights.count;
  placed *order = inlay_scratch(b, count, sizeof *order);
  bool *idle = inlay_scratch(b, count, sizeof *idle);
  if (!idle) return &b->failed;
  b->origin = INLAY_NO_ORIGIN;
  for (int i = 0; i < count; i++) {
    order[i] = (placed){d->recipe->weights.items[i].offset, gradients[i]};
    d->is_outdated |= idle[i] = !gradients[i];
  }
  if (d->is_outdated) {
    b->status = inlay_settle_weights(d->recipe, idle, b->error);
    return &b->failed;
  }
  qsort(order, count, sizeof *order, by_offset);
  for (int i = 0; i < count; i++) gradients[i] = order[i].gradient;
  return inlay_join_at_seam(b, gradients, count, &d->ends[PHASE_BACKWARD]);
}

static void add_backward_and_apply(draft *d) {
  inlay_builder *b = d->b;
  const inlay_recipe *r = d->recipe;
  inlay_value **scores = inlay_scratch(b, r->output_count, sizeof(void *));
  inlay_value **seeds = inlay_scratch(b, r->output_count, sizeof(void *));
  inlay_value **gradients = inlay_scratch(b, r->weights.count, sizeof(void *));
  if (!gradients) return;
  int count = 0;
  for (int i = 0; i < r->output_count; i++) {
    if (!d->criteria[i].objective.loss) continue;
    scores[count] = d->criteria[i].scores;
    seeds[count++] = inlay_add_loss_gradient(b, &d->criteria[i]);
  }
  if (inlay_ok(b))
    inlay_differentiate(b, scores, seeds, count, d->weights, gradients, r->weights.count);
  inlay_value **extra = d->results + r->output_count;
  extra[STEP_GRADIENTS] = join_gradients(d, gradients);
  if (!d->is_outdated)
    extra[STEP_GRADIENT_NORM] =
        inlay_add_update(b, &r->options, extra[STEP_GRADIENTS], extra[STEP_LOSSES], d->states);
}

/* Generators change at the very end, so a step that does not finish leaves them as they were. */
static void close_graph(draft *d) {
  inlay_builder *b = d->b;
  int count = d->recipe->output_count + (d->request->trains ? STEP_OUTPUTS : 1);
  for (int i = 0; i < count; i++) inlay_add_output(b, d->results[i]);
  for (int i = 0; i < STEP_STATES; i++) {
    (void)INLAY_APPEND(b, b->graph->inputs, d->states[i]);
    inlay_add_output(b, d->states[i]);
  }
  for (int i = 0; i < d->generators.count; i++) {
    const inlay_cell *cell = d->generators.items[i];
    (void)INLAY_APPEND(b, b->graph->states, cell->state);
    (void)INLAY_APPEND(b, b->graph->inputs, cell->before);
    inlay_add_output(b, cell->now);
  }
}

static inlay_plan *plan_draft(draft *d) {
  inlay_builder *b = d->b;
  inlay_recipe *r = d->recipe;
  inlay_expect_support(b, &r->program, r->entry.function);
  d->weights = inlay_scratch(b, r->weights.count, sizeof(void *));
  d->results = inlay_scratch(b, r->output_count + STEP_OUTPUTS, sizeof(void *));
  d->criteria = inlay_scratch(b, r->output_count, sizeof *d->criteria);
  add_own_states(d);
  if (inlay_ok(b)) add_forward(d);
  if (b->status == INLAY_BAD_SHAPE && !r->by_groups && r->options.batch_size != r->file_batch) {
    d->is_outdated = r->by_groups = true;
    b->status = INLAY_OK;
    return NULL;
  }
  if (d->request->trains) add_backward_and_apply(d);
  if (!inlay_ok(b) || d->is_outdated) return NULL;
  close_graph(d);
  if (inlay_ok(b)) inlay_graph_prune(b->graph);
  inlay_optimize(b);
  return inlay_plan_graph(b, d->request->isa, d->request->executor, d->request->threads);
}

inlay_status inlay_plan_step(inlay_recipe *recipe, const inlay_step_request *request,
                             inlay_training_plan *made, inlay_error *error) {
  inlay_pool pool = {.allocator = recipe->pool->allocator};
  inlay_graph graph = {.pool = &pool};
  inlay_error failure; /* Some attempts fail on the way to success. */
  inlay_builder b = {.graph = &graph,
                     .origin = INLAY_NO_ORIGIN,
                     .fold = inlay_fold_node,
                     .fold_isa = request->fold_isa,
                     .trains = true,
                     .file_bytes = (int64_t)recipe->program.info.file_bytes,
                     .error = &failure};
  draft d = {.b = &b, .recipe = recipe, .request = request, .ends = made->ends};
  made->plan = plan_draft(&d);
  inlay_pool_free(&pool);
  if (made->plan) return made->ends[PHASE_APPLY] = made->plan->info.step_count, INLAY_OK;
  if (inlay_ok(&b)) return inlay_plan_step(recipe, request, made, error);
  inlay_model_blame(recipe->model, b.origin, &failure);
  if (error) *error = failure;
  return b.status;
}
