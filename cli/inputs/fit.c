#include "inputs/fit.h"

#include <string.h>

#include "base/memory.h"
#include "base/report.h"
#include "inputs/sources.h"

static array_shape without_unit_axes(array_shape shape) {
  array_shape rest = {0};
  for (int axis = 0; axis < shape.rank; axis++)
    if (shape.sizes[axis] != 1) rest.sizes[rest.rank++] = shape.sizes[axis];
  return rest;
}

/* A flat list of the right length fills, and so does [32, 32, 3] for [1, 32, 32, 3]. */
static bool fills(array_shape given, array_shape declared) {
  if (given.rank <= 1) return shape_count(given) == shape_count(declared);
  if (given.rank < declared.rank)
    return shapes_equal(without_unit_axes(given), without_unit_axes(declared));
  return shapes_equal(given, declared);
}

/* A hint for the commonest mistake: samples without --series, or the reverse. */
static const char *series_hint(const given_input *given, array_shape declared) {
  array_shape shape = given->values.shape;
  if (given->is_stacked) return shapes_equal(shape, declared) ? "; try it without --series" : "";
  bool has_samples = shape.rank > 0 && fills(shape_of_sample(shape), declared);
  return has_samples ? "; if its first axis is the sample, add --series" : "";
}

static bool choose_shape(const feed *inputs, int input, array_shape *shape) {
  const given_input *given = &inputs->inputs[input];
  array_shape declared = shape_of_tensor(input_tensor(inputs, input));
  *shape = given->is_stacked ? shape_of_sample(given->values.shape) : given->values.shape;
  bool any_rank = inlay_tensor_rank_is_free(input_tensor(inputs, input)) && !declared.rank;
  if (!any_rank && fills(*shape, declared)) {
    *shape = declared;
    return true;
  }
  if (shape->rank > INLAY_MAX_RANK)
    return FAIL("%s: %s has %d axes, over the limit of %d", given->source,
                input_label(inputs, input), shape->rank, INLAY_MAX_RANK);
  /* A list of the wrong length is far likelier a slip than a wish for fewer axes. */
  if (given->is_text && shape->rank <= 1 && shape->rank < declared.rank)
    return FAIL("%s: %s has shape %s and takes %zu value%s, not %zu; nested JSON lists resize it%s",
                given->source, input_label(inputs, input), shape_text(declared),
                shape_count(declared), plural(shape_count(declared)), shape_count(*shape),
                series_hint(given, declared));
  return true;
}

static bool fit_strings(const feed *inputs) {
  for (int i = 0; i < inputs->input_count; i++) {
    const given_input *given = &inputs->inputs[i];
    inlay_error error;
    if (given->source && given->values.type == INLAY_STRING &&
        inlay_session_reserve_strings(inputs->session, i, given->values.string_bytes, &error))
      return FAIL("%s: %s", given->source, error.message);
  }
  return true;
}

bool fit_session(const feed *inputs) {
  inlay_input_shape *changes = allocate((size_t)inputs->input_count, sizeof *changes);
  comma_list described = {0};
  const char *hint = "";
  for (int i = 0; i < inputs->input_count; i++) {
    const given_input *given = &inputs->inputs[i];
    if (!given->source) continue;
    array_shape shape, declared = shape_of_tensor(input_tensor(inputs, i));
    if (!choose_shape(inputs, i, &shape)) return false;
    if (shapes_equal(shape, declared)) continue;

    inlay_input_shape *change = &changes[described.count];
    *change = (inlay_input_shape){.index = i, .rank = shape.rank};
    memcpy(change->shape, shape.sizes, sizeof change->shape);
    comma_list_add(&described, format("%s from %s to %s for %s", input_label(inputs, i),
                                      shape_text(declared), shape_text(shape), given->source));
    if (!*hint) hint = series_hint(given, declared);
  }
  inlay_error error;
  if (inlay_session_resize(inputs->session, changes, described.count, &error) == INLAY_OK)
    return fit_strings(inputs);
  if (!described.count) return FAIL("%s", error.message);
  return FAIL("cannot resize %s: %s%s", described.text, error.message, hint);
}
