#include "train/losses.h"

#include "ops/indexing.h"
#include "ops/map.h"
#include "ops/movement.h"
#include "ops/reduce.h"

#define PROBABILITIES ((inlay_range){1e-7f, 1 - 1e-7f})
enum { COLUMNS = 1 << 2, ALL_AXES = 7 };

static inlay_value *add(inlay_builder *b, inlay_value *x, inlay_value *y) {
  return inlay_binary(b, FN_ADD, x, y);
}

static inlay_value *sub(inlay_builder *b, inlay_value *x, inlay_value *y) {
  return inlay_binary(b, FN_SUB, x, y);
}

static inlay_value *mul(inlay_builder *b, inlay_value *x, inlay_value *y) {
  return inlay_binary(b, FN_MUL, x, y);
}

static inlay_value *scaled(inlay_builder *b, inlay_value *x, double factor) {
  return factor == 1 ? x : mul(b, x, inlay_float(b, (float)factor));
}

static inlay_value *complement(inlay_builder *b, inlay_value *x) {
  return sub(b, inlay_float(b, 1), x);
}

/* x, or 0 where `factor` is, even if x is not finite there. */
static inlay_value *zero_with(inlay_builder *b, inlay_value *factor, inlay_value *x) {
  inlay_value *zero = inlay_float(b, 0);
  return inlay_select(b, inlay_binary(b, FN_EQUAL, factor, zero), zero, x);
}

/* A probability that has been clipped has no gradient. */
static inlay_value *unless_clipped(inlay_builder *b, const inlay_criterion *c, inlay_value *x) {
  return inlay_select(b, inlay_binary(b, FN_EQUAL, c->scores, c->kept), x, inlay_float(b, 0));
}

/* Each kind has the loss of every row, and the gradient of that. */

static inlay_value *squared_error(inlay_builder *b, inlay_criterion *c) {
  return inlay_reduce(b, REDUCE_MEAN, inlay_binary(b, FN_SQUARED_DIFFERENCE, c->scores, c->label),
                      COLUMNS);
}

static inlay_value *squared_error_gradient(inlay_builder *b, const inlay_criterion *c) {
  return scaled(b, sub(b, c->scores, c->label), 2.0 / (double)inlay_dim(c->scores, 2));
}

static inlay_value *log_probabilities(inlay_builder *b, inlay_criterion *c) {
  if (c->objective.from_logits) return c->kept = inlay_softmax(b, c->scores, 1, true);
  c->kept = inlay_clamp(b, c->scores, PROBABILITIES);
  return inlay_unary(b, FN_LOG, c->kept);
}

/* `total` is the sum of each row of `targets`, or NULL if that is 1. */
static inlay_value *entropy_gradient(inlay_builder *b, const inlay_criterion *c,
                                     inlay_value *targets, inlay_value *total) {
  if (!c->objective.from_logits)
    return unless_clipped(b, c,
                          inlay_unary(b, FN_NEGATE, inlay_binary(b, FN_DIV, targets, c->kept)));
  inlay_value *p = inlay_unary(b, FN_EXP, c->kept);
  return sub(b, total ? mul(b, p, total) : p, targets);
}

static inlay_value *categorical(inlay_builder *b, inlay_criterion *c) {
  inlay_value *terms = zero_with(b, c->label, mul(b, c->label, log_probabilities(b, c)));
  return inlay_unary(b, FN_NEGATE, inlay_reduce(b, REDUCE_SUM, terms, COLUMNS));
}

static inlay_value *categorical_gradient(inlay_builder *b, const inlay_criterion *c) {
  return entropy_gradient(b, c, c->label, inlay_reduce(b, REDUCE_SUM, c->label, COLUMNS));
}

static inlay_value *sparse(inlay_builder *b, inlay_criterion *c) {
  return inlay_unary(b, FN_NEGATE, inlay_gather(b, log_probabilities(b, c), c->label, 2, 2));
}

static inlay_value *sparse_gradient(inlay_builder *b, const inlay_criterion *c) {
  int64_t classes = inlay_dim(c->scores, 2);
  /* Floats hold these exactly, and let the comparison use the vector kernel. */
  inlay_type type = classes <= 1 << 24 ? INLAY_FLOAT32 : INLAY_INT32;
  inlay_value *hot = inlay_binary(b, FN_EQUAL, inlay_cast(b, c->label, type),
                                  inlay_cast(b, inlay_positions(b, classes), type));
  return entropy_gradient(b, c, inlay_cast(b, hot, INLAY_FLOAT32), NULL);
}

static inlay_value *binary(inlay_builder *b, inlay_criterion *c) {
  inlay_value *y = c->label, *terms;
  if (c->objective.from_logits) {
    inlay_value *z = c->scores;
    inlay_value *tail =
        inlay_unary(b, FN_EXP, inlay_unary(b, FN_NEGATE, inlay_unary(b, FN_ABS, z)));
    terms = add(b, sub(b, inlay_clamp(b, z, (inlay_range){0, INFINITY}), mul(b, z, y)),
                inlay_unary(b, FN_LOG, add(b, tail, inlay_float(b, 1))));
  } else {
    inlay_value *yes = mul(b, y, log_probabilities(b, c));
    inlay_value *no = mul(b, complement(b, y), inlay_unary(b, FN_LOG, complement(b, c->kept)));
    terms = inlay_unary(b, FN_NEGATE, add(b, yes, no));
  }
  return inlay_reduce(b, REDUCE_MEAN, terms, COLUMNS);
}

static inlay_value *binary_gradient(inlay_builder *b, const inlay_criterion *c) {
  inlay_value *p = c->objective.from_logits ? inlay_unary(b, FN_LOGISTIC, c->scores) : c->kept;
  inlay_value *slope = sub(b, p, c->label);
  if (!c->objective.from_logits)
    slope = unless_clipped(b, c, inlay_binary(b, FN_DIV, slope, mul(b, p, complement(b, p))));
  return scaled(b, slope, 1.0 / (double)inlay_dim(c->scores, 2));
}

static inlay_value *host_gradient(inlay_builder *b, const inlay_criterion *c) {
  return zero_with(b, c->shares, c->label);
}

static const struct {
  inlay_value *(*loss)(inlay_builder *b, inlay_criterion *c);
  inlay_value *(*gradient)(inlay_builder *b, const inlay_criterion *c);
} kinds[] = {[INLAY_LOSS_MEAN_SQUARED_ERROR] = {squared_error, squared_error_gradient},
             [INLAY_LOSS_CATEGORICAL_CROSSENTROPY] = {categorical, categorical_gradient},
             [INLAY_LOSS_SPARSE_CROSSENTROPY] = {sparse, sparse_gradient},
             [INLAY_LOSS_BINARY_CROSSENTROPY] = {binary, binary_gradient},
             [INLAY_LOSS_HOST_GRADIENT] = {NULL, host_gradient}};

static bool has_classes(inlay_loss loss) {
  return loss == INLAY_LOSS_CATEGORICAL_CROSSENTROPY || loss == INLAY_LOSS_SPARSE_CROSSENTROPY;
}

inlay_value *inlay_logits_of(inlay_builder *b, inlay_value *output, inlay_loss loss) {
  const inlay_node *last = inlay_before_reshapes(output)->producer;
  if (loss == INLAY_LOSS_BINARY_CROSSENTROPY && inlay_is_function(last, FN_LOGISTIC))
    return inlay_reshape(b, last->inputs[0], output->form.shape);
  if (!has_classes(loss) || !last || last->op != &inlay_op_softmax) return NULL;
  const inlay_softmax_attrs *attrs = last->attrs;
  if (!inlay_rank(output) || inlay_dim(output, -1) != inlay_dim(last->inputs[0], -1)) return NULL;
  return inlay_reshape(b, scaled(b, last->inputs[0], attrs->scale), output->form.shape);
}

inlay_form inlay_label_form(inlay_loss loss, const inlay_form *output) {
  inlay_form form = *output;
  if (loss != INLAY_LOSS_SPARSE_CROSSENTROPY) return form;
  form.type = INLAY_INT32;
  if (form.shape.rank > 1) inlay_shape_remove(&form.shape, form.shape.rank - 1);
  return form;
}

inlay_value *inlay_add_loss(inlay_builder *b, inlay_criterion *c, inlay_value *scores,
                            inlay_value *label, inlay_value *count, inlay_value *weights) {
  if (!inlay_ok(b)) return &b->failed;
  inlay_loss loss = c->objective.loss;
  int64_t examples = inlay_count(weights);
  int64_t columns = inlay_rank(scores) > 1 ? inlay_dim(scores, -1) : 1;
  int64_t rows = inlay_count(scores) / examples / columns;
  if (has_classes(loss) && columns < 2)
    return inlay_refuse(b, INLAY_BAD_ARGUMENT,
                        "an output of shape %s has no classes to choose among; use the binary "
                        "cross-entropy",
                        inlay_shape_text(&scores->form.shape).text);
  c->scores = inlay_reshape(b, scores, INLAY_SHAPE(examples, rows, columns));
  c->label =
      inlay_reshape(b, label, INLAY_SHAPE(examples, rows, inlay_count(label) / examples / rows));

  inlay_value *held = inlay_cast(b, count, INLAY_FLOAT32);
  inlay_value *positions = inlay_cast(b, inlay_positions(b, examples), INLAY_FLOAT32);
  if (!kinds[loss].loss)
    weights = inlay_float(b, 1);
  else if (c->reduction == INLAY_REDUCTION_MEAN)
    weights = inlay_binary(b, FN_DIV, weights, scaled(b, held, (double)rows));
  weights = inlay_select(b, inlay_binary(b, FN_LESS, positions, held), weights, inlay_float(b, 0));
  c->shares = inlay_reshape(b, weights, INLAY_SHAPE(examples, 1, 1));
  inlay_value *total =
      kinds[loss].loss
          ? inlay_reduce(b, REDUCE_SUM, mul(b, kinds[loss].loss(b, c), c->shares), ALL_AXES)
          : inlay_float(b, 0);
  return inlay_reshape(b, total, INLAY_SHAPE(1));
}

inlay_value *inlay_add_loss_gradient(inlay_builder *b, const inlay_criterion *c) {
  if (!inlay_ok(b)) return &b->failed;
  return scaled(b, mul(b, kinds[c->objective.loss].gradient(b, c), c->shares), c->objective.weight);
}
