#include "graph/form.h"

#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "base/limits.h"
#include "kernels/text.h"

static const struct {
  const char *name;
  size_t size;
} types[] = {
    [INLAY_TYPE_UNKNOWN] = {"unknown", 0}, [INLAY_FLOAT32] = {"float32", 4},
    [INLAY_FLOAT16] = {"float16", 2},      [INLAY_BFLOAT16] = {"bfloat16", 2},
    [INLAY_FLOAT64] = {"float64", 8},      [INLAY_INT8] = {"int8", 1},
    [INLAY_INT16] = {"int16", 2},          [INLAY_INT32] = {"int32", 4},
    [INLAY_INT64] = {"int64", 8},          [INLAY_UINT8] = {"uint8", 1},
    [INLAY_UINT16] = {"uint16", 2},        [INLAY_UINT32] = {"uint32", 4},
    [INLAY_UINT64] = {"uint64", 8},        [INLAY_BOOL] = {"bool", 1},
    [INLAY_COMPLEX64] = {"complex64", 8},  [INLAY_COMPLEX128] = {"complex128", 16},
    [INLAY_STRING] = {"string", 0},        [INLAY_INT4] = {"int4", 0},
    [INLAY_RESOURCE] = {"resource", 0},    [INLAY_VARIANT] = {"variant", 0},
};

const char *inlay_type_name(inlay_type type) {
  return types[(size_t)type < INLAY_COUNT(types) ? type : INLAY_TYPE_UNKNOWN].name;
}

size_t inlay_type_size(inlay_type type) {
  return (size_t)type < INLAY_COUNT(types) ? types[type].size : 0;
}

bool inlay_type_is_float(inlay_type type) { return type >= INLAY_FLOAT32 && type <= INLAY_FLOAT64; }

bool inlay_type_is_integer(inlay_type type) { return type >= INLAY_INT8 && type <= INLAY_UINT64; }

int64_t inlay_shape_span(const inlay_shape *shape, int first, int end) {
  int64_t product = 1;
  for (int axis = first; axis < end; axis++) product *= shape->dim[axis];
  return product;
}

int64_t inlay_shape_count(const inlay_shape *shape) {
  return inlay_shape_span(shape, 0, shape->rank);
}

bool inlay_shape_equal(const inlay_shape *a, const inlay_shape *b) {
  return a->rank == b->rank && memcmp(a->dim, b->dim, a->rank * sizeof *a->dim) == 0;
}

void inlay_shape_strides(const inlay_shape *shape, int64_t *strides) {
  for (int axis = 0; axis < shape->rank; axis++)
    strides[axis] = inlay_shape_span(shape, axis + 1, shape->rank);
}

void inlay_broadcast_strides(const inlay_shape *shape, int rank, int64_t *strides) {
  for (int axis = 0; axis < rank; axis++) {
    int own = axis - (rank - shape->rank);
    bool repeats = own < 0 || shape->dim[own] == 1;
    strides[axis] = repeats ? 0 : inlay_shape_span(shape, own + 1, shape->rank);
  }
}

bool inlay_shape_broadcast(const inlay_shape *a, const inlay_shape *b, inlay_shape *result) {
  inlay_shape longer = a->rank > b->rank ? *a : *b;
  const inlay_shape *shorter = a->rank > b->rank ? b : a;
  for (int axis = 0; axis < shorter->rank; axis++) {
    int64_t *size = &longer.dim[axis + longer.rank - shorter->rank], other = shorter->dim[axis];
    if (*size != other && *size != 1 && other != 1) return false;
    if (*size == 1) *size = other;
  }
  *result = longer;
  return true;
}

bool inlay_shape_insert(inlay_shape *shape, int axis, int64_t size) {
  if (shape->rank == INLAY_MAX_RANK) return false;
  for (int i = shape->rank++; i > axis; i--) shape->dim[i] = shape->dim[i - 1];
  shape->dim[axis] = size;
  return true;
}

void inlay_shape_remove(inlay_shape *shape, int axis) {
  shape->rank--;
  for (int i = axis; i < shape->rank; i++) shape->dim[i] = shape->dim[i + 1];
}

size_t inlay_form_element_bytes(const inlay_form *form) {
  return form->type == INLAY_STRING ? TEXT_HEADER + (size_t)form->string_room
                                    : inlay_type_size(form->type);
}

size_t inlay_form_bytes(const inlay_form *form) {
  return (size_t)inlay_shape_count(&form->shape) * inlay_form_element_bytes(form);
}

bool inlay_form_equal(const inlay_form *a, const inlay_form *b) {
  return a->type == b->type && inlay_form_element_bytes(a) == inlay_form_element_bytes(b) &&
         inlay_shape_equal(&a->shape, &b->shape);
}

inlay_status inlay_form_check(const inlay_form *form, inlay_error *error) {
  /* An empty axis counts as 1, so that no product of the other axes can overflow either. */
  int64_t bytes = inlay_max((int64_t)inlay_form_element_bytes(form), 1);
  for (int axis = 0; axis < form->shape.rank; axis++) {
    int64_t size = form->shape.dim[axis];
    if (size < 0)
      return inlay_fail(error, INLAY_BAD_SHAPE, "the shape %s has a negative size",
                        inlay_shape_text(&form->shape).text);
    if (size > INLAY_MAX_TENSOR_BYTES / bytes)
      return inlay_fail(error, INLAY_LIMIT,
                        "%s is past the limit of 2 GiB for one tensor; use a smaller shape",
                        inlay_form_text(form).text);
    bytes *= inlay_max(size, 1);
  }
  return INLAY_OK;
}

inlay_status inlay_form_fit_strings(inlay_form *form, uint64_t bytes, inlay_error *error) {
  if (bytes > INLAY_MAX_TENSOR_BYTES / 2)
    return inlay_fail(error, INLAY_LIMIT, "a string is past the limit of 1 GiB; split it");
  form->string_room = (int32_t)inlay_round_up((int64_t)bytes, TEXT_HEADER);
  return inlay_form_check(form, error);
}

static inlay_text describe(const char *prefix, const inlay_shape *shape) {
  inlay_text result;
  size_t room = sizeof result.text; /* Enough for a type's name and eight 20-digit sizes. */
  int used = snprintf(result.text, room, "%s[", prefix);
  for (int axis = 0; axis < shape->rank; axis++)
    used +=
        snprintf(result.text + used, room - used, "%s%" PRId64, axis ? "," : "", shape->dim[axis]);
  memcpy(result.text + used, "]", 2);
  return result;
}

inlay_text inlay_shape_text(const inlay_shape *shape) { return describe("", shape); }

inlay_text inlay_form_text(const inlay_form *form) {
  return describe(inlay_type_name(form->type), &form->shape);
}
