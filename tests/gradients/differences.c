#include "differences.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/jump.h"
#include "ops/gradient.h"
#include "passes/passes.h"
#include "plan/plan.h"
#include "train/autodiff.h"

enum { MOST_INPUTS = 16, FEW = 64 };
static const float NUDGE = 1.0f / 256;

typedef struct {
  inlay_builder b; /* First, so that a formula's builder leads back here. */
  inlay_pool pool;
  inlay_graph graph;
  inlay_error error;
  uint32_t random;
  void *data[MOST_INPUTS + 1]; /* By input. The seed is last. */
  int weights[MOST_INPUTS], weight_count;
  inlay_plan *plan;
  char *arena, *scratch;
} trial;

static char rules[1024] = " ";

const char *checked_rules(void) { return rules; }

static uint32_t draw(trial *t, uint32_t count) {
  t->random = t->random * 1664525u + 1013904223u;
  return (t->random >> 8) % count;
}

static float *random_floats(trial *t, int64_t count) {
  float *numbers = inlay_scratch(&t->b, count + FEW, sizeof *numbers);
  const uint32_t size = (uint32_t)inlay_max(count, FEW);
  for (uint32_t i = 0; i < size; i++) {
    uint32_t other = draw(t, i + 1);
    numbers[i] = numbers[other];
    numbers[other] = ((float)(i % FEW) + 0.5f) * 4 / FEW - 2;
  }
  return numbers;
}

inlay_value *given(inlay_builder *b, inlay_type type, inlay_shape shape, const void *data) {
  trial *t = (trial *)b;
  inlay_value *value = inlay_new_value(b, (inlay_form){.type = type, .shape = shape});
  assert_true(t->graph.inputs.count <= MOST_INPUTS);
  t->data[t->graph.inputs.count] = inlay_pool_copy(&t->pool, data, inlay_bytes(value));
  (void)INLAY_APPEND(b, t->graph.inputs, value);
  return value;
}

inlay_value *weight_of(inlay_builder *b, inlay_shape shape, const float *numbers) {
  trial *t = (trial *)b;
  t->weights[t->weight_count++] = t->graph.inputs.count;
  return given(b, INLAY_FLOAT32, shape, numbers);
}

inlay_value *weight(inlay_builder *b, inlay_shape shape) {
  return weight_of(b, shape, random_floats((trial *)b, inlay_shape_count(&shape)));
}

static void free_trial(void *resource) {
  trial *t = resource;
  if (t->plan) inlay_plan_free(t->plan);
  inlay_pool_free(&t->pool);
  free(t);
}

static void add_result(inlay_builder *b, inlay_value *value) {
  (void)INLAY_APPEND(b, b->graph->outputs, value);
  value->uses++;
}

static trial *trace(formula *build, const void *row, inlay_isa isa, bool trains) {
  trial *t = defer(free_trial, calloc(1, sizeof *t));
  t->pool.allocator = inlay_default_allocator();
  t->graph.pool = &t->pool;
  t->b = (inlay_builder){.graph = &t->graph,
                         .origin = INLAY_NO_ORIGIN,
                         .fold = inlay_fold_node,
                         .fold_isa = isa,
                         .trains = trains,
                         .error = &t->error};
  add_result(&t->b, build(&t->b, row));
  EXPECT(inlay_ok(&t->b), "%s", t->error.message);
  return t;
}

/* The outputs become the result, and then the gradient of each weight. */
static float *differentiate(trial *t) {
  inlay_builder *b = &t->b;
  inlay_fuse_layers(b);
  inlay_value *y = t->graph.outputs.items[0], *weights[MOST_INPUTS], *gradients[MOST_INPUTS];
  inlay_value *seed = given(b, INLAY_FLOAT32, y->form.shape, random_floats(t, inlay_count(y)));
  for (int i = 0; i < t->weight_count; i++) weights[i] = t->graph.inputs.items[t->weights[i]];
  inlay_differentiate(b, &y, &seed, 1, weights, gradients, t->weight_count);
  for (int i = 0; i < t->weight_count; i++)
    add_result(b, gradients[i] ? gradients[i] : inlay_zeros(b, weights[i]->form.shape));
  return t->data[t->graph.inputs.count - 1];
}

static void plan(trial *t) {
  inlay_optimize(&t->b);
  if (inlay_ok(&t->b)) t->plan = inlay_plan_graph(&t->b, t->b.fold_isa, INLAY_EXECUTOR_LINEAR, 1);
  EXPECT(t->plan, "%s", t->error.message);
  t->arena = guarded_buffer(t->plan->info.tensor_bytes, GUARD_AFTER, NULL);
  t->scratch = guarded_buffer(t->plan->info.scratch_bytes, GUARD_AFTER, NULL);
}

static int run_step(const trial *t, const inlay_step *step, bool piecemeal) {
  void *buffers[32];
  for (int i = 0; i < step->operand_count; i++) {
    const inlay_operand *o = &step->operands[i];
    char *base =
        o->region == INLAY_IN_CONSTANT ? (char *)t->plan->constants.items[o->index].data : t->arena;
    buffers[i] = o->region == INLAY_ABSENT ? NULL : base + o->offset;
  }
  const ptrdiff_t share = piecemeal ? step->chain : step->items;
  int fault = FAULT_NONE;
  for (ptrdiff_t end = step->items; end > 0 && !fault; end -= share)
    fault = step->kernel->run[t->b.fold_isa](step->params, buffers, t->scratch, end - share, end);
  return fault;
}

static void run_plan(const trial *t, bool piecemeal) {
  const inlay_plan *p = t->plan;
  memset(t->arena, 0xff, p->info.tensor_bytes);
  memset(t->scratch, 0xff, p->info.scratch_bytes);
  for (int i = 0; i < p->input_count; i++)
    memcpy(t->arena + p->ports[i].offset, t->data[i], inlay_form_bytes(&p->ports[i].form));
  for (int i = 0; i < p->info.step_count;) {
    int fault = run_step(t, &p->steps[i], piecemeal);
    EXPECT(fault <= FAULT_NONE, "step %d has fault %d", i, fault);
    i = fault == JUMP_TAKEN ? p->steps[i].target : i + 1;
  }
}

static const float *output_of(const trial *t, int index, int64_t *count) {
  const inlay_port *place = &t->plan->ports[t->plan->input_count + index];
  *count = inlay_shape_count(&place->form.shape);
  return (const float *)(t->arena + place->offset);
}

/* A sum, and the root of the sum of its terms' squares, which is the scale of its rounding. */
typedef struct {
  double sum, size;
} total;

static total dot(const float *x, const float *y, int64_t count) {
  total t = {0, 0};
  for (int64_t i = 0; i < count; i++) {
    const double term = (double)x[i] * (double)y[i];
    t.sum += term;
    t.size += term * term;
  }
  t.size = sqrt(t.size);
  return t;
}

static total loss_at(trial *forward, const float *seed, int input, const float *direction,
                     int64_t count, float distance) {
  float *w = forward->data[input];
  for (int64_t i = 0; i < count; i++) w[i] += distance * direction[i];
  run_plan(forward, false);
  for (int64_t i = 0; i < count; i++) w[i] -= distance * direction[i];
  const float *y = output_of(forward, 0, &count);
  return dot(y, seed, count);
}

/* Along each of a few numbers, or along a random direction among many. `backward` ends in NULL. */
static void compare(trial *forward, trial *const *backward, const float *seed, int index,
                    const char *why) {
  int64_t count;
  output_of(*backward, 1 + index, &count);
  float *direction = inlay_scratch(&forward->b, count, sizeof *direction);
  for (int64_t turn = 0; turn < (count <= FEW ? count : 1); turn++) {
    for (int64_t i = 0; i < count; i++)
      direction[i] = count <= FEW ? (float)(i == turn) : (float)draw(forward, 2) * 2 - 1;
    const int input = forward->weights[index];
    const total above = loss_at(forward, seed, input, direction, count, NUDGE);
    const total below = loss_at(forward, seed, input, direction, count, -NUDGE);
    const double want = (above.sum - below.sum) / (2 * (double)NUDGE);
    for (trial *const *t = backward; *t; t++) {
      const float *gradient = output_of(*t, 1 + index, &count);
      const total got = dot(gradient, direction, count);
      EXPECT(fabs(got.sum - want) <= 2e-3 * got.size + 1e-6 * above.size / (double)NUDGE,
             "%s, on %s: weight %d, direction %d: %g, but differences give %g", why,
             inlay_isa_name((*t)->b.fold_isa), index, (int)turn, got.sum, want);
    }
  }
}

/* Training may compute the result in another way than inference does. */
static void expect_same_result(const trial *forward, const trial *backward, const char *why) {
  int64_t count;
  const float *want = output_of(forward, 0, &count), *got = output_of(backward, 0, &count);
  float largest = 0;
  for (int64_t i = 0; i < count; i++) largest = fmaxf(largest, fabsf(want[i]));
  for (int i = 0; i < count; i++)
    EXPECT(fabsf(got[i] - want[i]) <= 1e-5f * largest, "%s: result %d is %g, not %g", why, i,
           (double)got[i], (double)want[i]);
}

static void note_rules(const inlay_graph *graph) {
  for (const inlay_node *node = graph->first; node; node = node->next) {
    char name[64];
    (void)snprintf(name, sizeof name, " %s ", node->op->name);
    const size_t used = strlen(rules);
    if (node->op->gradient && !strstr(rules, name))
      (void)snprintf(rules + used, sizeof rules - used, "%s", name + 1);
  }
}

void check_gradients(formula *build, const void *row, const char *why, ...) {
  char reason[200];
  va_list list;
  va_start(list, why);
  (void)vsnprintf(reason, sizeof reason, why, list);
  va_end(list);
  const int mark = cleanup_mark();
  trial *forward = trace(build, row, inlay_isa_best(), false), *backward[KERNEL_ISA_COUNT] = {NULL};
  note_rules(&forward->graph);
  plan(forward);
  run_plan(forward, false);
  const float *seed = NULL;
  int count = 0;
  FOR_EACH_ISA (isa) {
    trial *t = backward[count++] = trace(build, row, isa, true);
    seed = differentiate(t);
    plan(t);
    run_plan(t, true);
    expect_same_result(forward, t, reason);
  }
  EXPECT(count, "there is no instruction set to test");
  trial *best = backward[count - 1];
  const size_t bytes = best->plan->info.tensor_bytes;
  const char *piecemeal = inlay_pool_copy(&best->pool, best->arena, bytes);
  run_plan(best, false);
  EXPECT(!memcmp(piecemeal, best->arena, bytes), "%s: the split changes the result", reason);
  for (int i = 0; i < forward->weight_count; i++) compare(forward, backward, seed, i, reason);
  clean_up_to(mark);
}

void expect_gradient(formula *build, const void *row, const float *want) {
  FOR_EACH_ISA (isa) {
    trial *t = trace(build, row, isa, true);
    note_rules(&t->graph);
    float *seed = differentiate(t);
    for (int64_t i = 0; i < inlay_count(t->graph.outputs.items[0]); i++) seed[i] = 1;
    plan(t);
    run_plan(t, false);
    int64_t count;
    const float *got = output_of(t, 1, &count);
    for (int i = 0; i < count; i++)
      EXPECT(is_close(got[i], want[i], FEW_ROUNDINGS), "element %d is %g, not %g", i,
             (double)got[i], (double)want[i]);
  }
}

void expect_no_gradient(formula *build, inlay_status status, const char *mention) {
  trial *t = trace(build, NULL, INLAY_ISA_PORTABLE, true);
  differentiate(t);
  expect_error(&t->error, status, mention);
  if (status == INLAY_UNSUPPORTED)
    expect_error(&t->error, status, "freeze the layers up to this op");
}

int count_steps(formula *build, const void *row, const char *kernel) {
  trial *t = trace(build, row, INLAY_ISA_PORTABLE, true);
  differentiate(t);
  plan(t);
  int count = 0;
  for (int i = 0; i < t->plan->info.step_count; i++)
    count += !strcmp(t->plan->steps[i].kernel->name, kernel);
  return count;
}
