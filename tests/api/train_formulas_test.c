/* Losses and optimizers, against their definitions in double. Gradients there are differences. */
#include <math.h>
#include <string.h>

#include "harness/training.h"

enum { BATCH = 4, WEIGHTS = 4, MOST = NET_INPUTS * NET_HIDDEN };
static const int sizes[WEIGHTS] = {MOST, NET_HIDDEN, NET_HIDDEN *NET_OUTPUTS, NET_OUTPUTS};

typedef enum { ENDS_PLAIN, ENDS_IN_SOFTMAX, ENDS_IN_SIGMOID, ENDS_IN_HALVED_SIGMOID } ending;

typedef struct reference {
  const inlay_trainer *trainer; /* For the batch. */
  inlay_train_options o;
  ending ending;
  int count;
  double w[WEIGHTS][MOST], g[WEIGHTS][MOST], m[WEIGHTS][MOST], v[WEIGHTS][MOST];
} reference;

static void squash(double *y, bool as_softmax, double beta) {
  double total = 0;
  for (int k = 0; k < NET_OUTPUTS; k++) total += exp(beta * y[k]);
  for (int k = 0; k < NET_OUTPUTS; k++)
    y[k] = as_softmax ? exp(beta * y[k]) / total : 1 / (1 + exp(-y[k]));
}

static void predict(const reference *r, ptrdiff_t example, double *y) {
  const float *x = inlay_tensor_data(inlay_trainer_input(r->trainer, 0));
  memcpy(y, r->w[3], NET_OUTPUTS * sizeof *y);
  for (int j = 0; j < NET_HIDDEN; j++) {
    double sum = r->w[1][j];
    for (int i = 0; i < NET_INPUTS; i++)
      sum += r->w[0][j * NET_INPUTS + i] * x[example * NET_INPUTS + i];
    for (int k = 0; k < NET_OUTPUTS; k++) y[k] += r->w[2][k * NET_HIDDEN + j] * tanh(sum);
  }
  if (r->ending) squash(y, r->ending == ENDS_IN_SOFTMAX, 2);
  for (int k = 0; r->ending == ENDS_IN_HALVED_SIGMOID && k < NET_OUTPUTS; k++) y[k] /= 2;
  if (r->o.from_logits) squash(y, r->o.loss != INLAY_LOSS_BINARY_CROSSENTROPY, 1);
}

static double loss_of(const reference *r) {
  const void *labels = inlay_tensor_data(inlay_trainer_label(r->trainer, 0));
  const float *weights = inlay_tensor_data(inlay_trainer_example_weights(r->trainer));
  double total = 0;
  for (ptrdiff_t e = 0; e < r->count; e++) {
    double p[NET_OUTPUTS], loss = 0;
    predict(r, e, p);
    for (int k = 0; k < NET_OUTPUTS; k++) {
      double y = r->o.loss == INLAY_LOSS_SPARSE_CROSSENTROPY
                     ? ((const int32_t *)labels)[e] == k ? 1.0 : 0.0
                     : ((const float *)labels)[e * NET_OUTPUTS + k];
      if (r->o.loss == INLAY_LOSS_MEAN_SQUARED_ERROR)
        loss += (p[k] - y) * (p[k] - y) / NET_OUTPUTS;
      else if (r->o.loss == INLAY_LOSS_BINARY_CROSSENTROPY)
        loss -= (y * log(p[k]) + (1 - y) * log(1 - p[k])) / NET_OUTPUTS;
      else
        loss -= y * log(p[k]);
    }
    total += weights[e] * loss;
  }
  return r->o.reduction == INLAY_REDUCTION_SUM ? total : total / r->count;
}

#define FOR_EACH_PARAMETER(i, j)         \
  for (int(i) = 0; (i) < WEIGHTS; (i)++) \
    for (int(j) = 0; (j) < sizes[i]; (j)++)

/* Returns the length of the gradient. */
static double differentiate(reference *r) {
  double squares = 0;
  FOR_EACH_PARAMETER(i, j) {
    double w = r->w[i][j], h = 1e-6;
    r->w[i][j] = w + h;
    double above = loss_of(r);
    r->w[i][j] = w - h;
    r->g[i][j] = (above - loss_of(r)) / (2 * h);
    r->w[i][j] = w;
    squares += r->g[i][j] * r->g[i][j];
  }
  return sqrt(squares);
}

static double rate_at(const inlay_train_options *o, int step) {
  double warmup = (double)o->warmup_steps, progress = (step - warmup) / (double)o->decay_steps;
  if (step < warmup) return o->learning_rate * (step + 1) / warmup;
  if (o->schedule == INLAY_SCHEDULE_STEP)
    return o->learning_rate * pow(o->decay_factor, floor(progress));
  if (o->schedule == INLAY_SCHEDULE_CONSTANT) return o->learning_rate;
  double wave = 0.5 + 0.5 * cos(acos(-1) * fmin(progress, 1));
  return o->learning_rate * (wave + (1 - wave) * o->final_factor);
}

static void update(reference *r, int step, double length) {
  const inlay_train_options *o = &r->o;
  double rate = rate_at(o, step);
  FOR_EACH_PARAMETER(i, j) {
    double g = r->g[i][j], *w = &r->w[i][j], *m = &r->m[i][j], *v = &r->v[i][j];
    if (o->clip_norm) g *= fmin(1, o->clip_norm / length);
    if (o->clip_value) g = fmax(-o->clip_value, fmin(g, o->clip_value));
    if (o->optimizer == INLAY_OPTIMIZER_SGD) {
      *w += *m = o->momentum * *m - rate * g;
      continue;
    }
    if (o->optimizer == INLAY_OPTIMIZER_ADAMW) *w -= rate * o->weight_decay * *w;
    *m = o->beta1 * *m + (1 - o->beta1) * g;
    *v = o->beta2 * *v + (1 - o->beta2) * g * g;
    *w -= rate * sqrt(1 - pow(o->beta2, step + 1)) / (1 - pow(o->beta1, step + 1)) * *m /
          (sqrt(*v) + o->epsilon);
  }
}

static float *numbers_of(const inlay_trainer *trainer, int weight, bool gradient) {
  const inlay_weight *w = inlay_trainer_weight(trainer, weight);
  return inlay_tensor_data(gradient ? w->gradient : w->value);
}

static void expect_near(double got, double want, const char *what, const char *why) {
  EXPECT(is_close(got, want, (tolerance){1e-5, 1e-4}), "%s: %s is %g, not %g", why, what, got,
         want);
}

static void compare_step(inlay_trainer *trainer, reference *r, int step, const char *why) {
  inlay_error error;
  fill_batch(trainer, step);
  if (step % 2) fill_tensor(inlay_trainer_example_weights(trainer), step);
  r->count = BATCH - step % 3;
  SUCCEEDS(inlay_trainer_validate(trainer, r->count, &error));
  expect_near(inlay_trainer_loss(trainer), loss_of(r), "the validation loss", why);
  expect_near(inlay_trainer_learning_rate(trainer), rate_at(&r->o, step), "the rate", why);
  SUCCEEDS(inlay_trainer_step(trainer, r->count, &error));
  expect_near(inlay_trainer_loss(trainer), loss_of(r), "the loss", why);
  double length = differentiate(r);
  expect_near(inlay_trainer_gradient_norm(trainer), length, "the gradient's length", why);
  update(r, step, length);
  FOR_EACH_PARAMETER(i, j) {
    expect_near(numbers_of(trainer, i, true)[j], r->g[i][j], "a gradient", why);
    expect_near(numbers_of(trainer, i, false)[j], r->w[i][j], "a weight", why);
  }
}

static void compare(inlay_train_options options, ending end, const char *why) {
  tensor *y = small_net(new_seeded_graph(7), 1);
  if (end) y = end == ENDS_IN_SOFTMAX ? softmax(y, 2) : unary(OP_LOGISTIC, y);
  if (end == ENDS_IN_HALVED_SIGMOID) y = with_scalar(OP_MUL, y, 0.5);
  inlay_model *model = open_graph(add_output(y, "y")->graph, NULL);
  options.batch_size = BATCH;
  FOR_EACH_ISA (isa) {
    inlay_session_options session = INLAY_SESSION_OPTIONS_INIT;
    session.isa = isa;
    inlay_trainer *trainer = start_trainer(model, &session, &options);
    assert_int_equal(inlay_trainer_weight_count(trainer), WEIGHTS);
    reference r = {.trainer = trainer, .o = options, .ending = end};
    FOR_EACH_PARAMETER(i, j)
    r.w[i][j] = y->graph->tensors[inlay_trainer_weight(trainer, i)->tensor]->values[j];
    for (int step = 0; step < 7; step++) compare_step(trainer, &r, step, why);
  }
}

TEST(each_loss_and_reduction) {
  static const struct {
    const char *why;
    inlay_loss loss;
    bool from_logits;
    ending ending;
  } cases[] = {
      {"squared error", INLAY_LOSS_MEAN_SQUARED_ERROR, false, ENDS_PLAIN},
      {"squared error of a softmax", INLAY_LOSS_MEAN_SQUARED_ERROR, false, ENDS_IN_SOFTMAX},
      {"categorical logits", INLAY_LOSS_CATEGORICAL_CROSSENTROPY, true, ENDS_PLAIN},
      {"categorical softmax", INLAY_LOSS_CATEGORICAL_CROSSENTROPY, false, ENDS_IN_SOFTMAX},
      {"categorical probabilities", INLAY_LOSS_CATEGORICAL_CROSSENTROPY, false, ENDS_IN_SIGMOID},
      {"sparse logits", INLAY_LOSS_SPARSE_CROSSENTROPY, true, ENDS_PLAIN},
      {"sparse softmax", INLAY_LOSS_SPARSE_CROSSENTROPY, false, ENDS_IN_SOFTMAX},
      {"sparse probabilities", INLAY_LOSS_SPARSE_CROSSENTROPY, false, ENDS_IN_SIGMOID},
      {"binary logits", INLAY_LOSS_BINARY_CROSSENTROPY, true, ENDS_PLAIN},
      {"binary sigmoid", INLAY_LOSS_BINARY_CROSSENTROPY, false, ENDS_IN_SIGMOID},
      {"binary probabilities", INLAY_LOSS_BINARY_CROSSENTROPY, false, ENDS_IN_HALVED_SIGMOID}};
  for (int i = 0; i < 2 * COUNT(cases); i++) {
    inlay_train_options options = INLAY_TRAIN_OPTIONS_INIT;
    options.optimizer = INLAY_OPTIMIZER_SGD;
    options.learning_rate = 0.02;
    options.loss = cases[i / 2].loss;
    options.from_logits = cases[i / 2].from_logits;
    options.reduction = i % 2 ? INLAY_REDUCTION_SUM : INLAY_REDUCTION_MEAN;
    compare(options, cases[i / 2].ending, cases[i / 2].why);
  }
}

TEST(each_optimizer_clip_and_schedule) {
  static const struct {
    const char *why;
    inlay_optimizer optimizer;
    inlay_rate_schedule schedule;
    double momentum, clip_norm, clip_value;
    int64_t warmup_steps;
  } cases[] = {{"momentum", INLAY_OPTIMIZER_SGD, INLAY_SCHEDULE_CONSTANT, 0.8, 0, 0, 0},
               {"adam", INLAY_OPTIMIZER_ADAM, INLAY_SCHEDULE_CONSTANT, 0, 0, 0, 0},
               {"adamw, cosine", INLAY_OPTIMIZER_ADAMW, INLAY_SCHEDULE_COSINE, 0, 0, 0, 0},
               {"steps", INLAY_OPTIMIZER_SGD, INLAY_SCHEDULE_STEP, 0, 0, 0, 0},
               {"warm-up", INLAY_OPTIMIZER_SGD, INLAY_SCHEDULE_COSINE, 0, 0, 0, 2},
               {"clipped length", INLAY_OPTIMIZER_SGD, INLAY_SCHEDULE_CONSTANT, 0, 0.3, 0, 0},
               {"both clips", INLAY_OPTIMIZER_ADAM, INLAY_SCHEDULE_CONSTANT, 0, 0.3, 0.02, 0}};
  for (int i = 0; i < COUNT(cases); i++) {
    inlay_train_options options = INLAY_TRAIN_OPTIONS_INIT;
    options.learning_rate = 0.05;
    options.beta1 = 0.8, options.beta2 = 0.95, options.epsilon = 1e-3, options.weight_decay = 0.5;
    options.decay_steps = 3, options.decay_factor = 0.5, options.final_factor = 0.2;
    options.optimizer = cases[i].optimizer;
    options.schedule = cases[i].schedule;
    options.momentum = cases[i].momentum;
    options.clip_norm = cases[i].clip_norm;
    options.clip_value = cases[i].clip_value;
    options.warmup_steps = cases[i].warmup_steps;
    compare(options, ENDS_PLAIN, cases[i].why);
  }
}

/* Probabilities would round to 0 and 1 here, and give a clipped loss and no gradient. */
TEST(a_model_that_is_sure_and_wrong_still_learns) {
  for (int kind = 0; kind < 3; kind++) {
    bool binary_loss = kind == 0;
    subgraph *g = new_graph();
    tensor *logits = binary(OP_ADD, floats(g, SHAPE(1, 2)),
                            add_constant(g, INLAY_FLOAT32, SHAPE(2), (double[]){500, -500}));
    add_output(binary_loss ? unary(OP_LOGISTIC, logits)
               : kind == 1 ? softmax(logits, 1)
                           : log_softmax(logits),
               NULL);
    inlay_train_options options = INLAY_TRAIN_OPTIONS_INIT;
    options.loss =
        binary_loss ? INLAY_LOSS_BINARY_CROSSENTROPY : INLAY_LOSS_CATEGORICAL_CROSSENTROPY;
    inlay_trainer *trainer = start_trainer(open_graph(g, NULL), NULL, &options);
    ((float *)inlay_tensor_data(inlay_trainer_label(trainer, 0)))[1] = 1;
    inlay_error error;
    SUCCEEDS(inlay_trainer_step(trainer, 1, &error));
    expect_near(inlay_trainer_loss(trainer), binary_loss ? 500 : 1000, "the loss", "sure");
    expect_near(numbers_of(trainer, 0, true)[1], binary_loss ? -0.5 : -1, "the gradient", "sure");
  }
}

TEST(each_position_of_a_sequence_is_a_row) {
  subgraph *g = new_graph();
  add_output(
      binary(OP_ADD, floats(g, SHAPE(2, 3, 4)), add_constant(g, INLAY_FLOAT32, SHAPE(4), NULL)),
      NULL);
  inlay_train_options options = INLAY_TRAIN_OPTIONS_INIT;
  options.loss = INLAY_LOSS_SPARSE_CROSSENTROPY;
  options.from_logits = true;
  inlay_trainer *trainer = start_trainer(open_graph(g, NULL), NULL, &options);
  inlay_tensor *label = inlay_trainer_label(trainer, 0);
  assert_int_equal(inlay_tensor_rank(label), 2);
  memcpy(inlay_tensor_data(label), (int32_t[]){0, 0, 0, 1, 1, 3}, inlay_tensor_bytes(label));
  inlay_error error;
  SUCCEEDS(inlay_trainer_step(trainer, 2, &error));
  expect_near(inlay_trainer_loss(trainer), log(4), "the loss", "sequence");
  for (int k = 0; k < 4; k++)
    expect_near(numbers_of(trainer, 0, true)[k], 0.25 - (double[]){3, 2, 0, 1}[k] / 6, "a gradient",
                "sequence");
}

TEST_MAIN(CASE(each_loss_and_reduction), CASE(each_optimizer_clip_and_schedule),
          CASE(a_model_that_is_sure_and_wrong_still_learns),
          CASE(each_position_of_a_sequence_is_a_row))
