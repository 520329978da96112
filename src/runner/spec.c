#include "runner/spec.h"

#include <string.h>

#include "base/limits.h"

inlay_form inlay_spec_form(const inlay_spec *spec) {
  inlay_form form = {spec->type, {.rank = inlay_clip(spec->rank, 0, INLAY_MAX_RANK)}, 0};
  memcpy(form.shape.dim, spec->shape, form.shape.rank * sizeof *spec->shape);
  return form;
}

void inlay_spec_set_form(inlay_spec *spec, const inlay_form *form) {
  spec->type = form->type;
  spec->rank = form->shape.rank;
  memcpy(spec->shape, form->shape.dim, sizeof spec->shape);
}

inlay_text inlay_spec_text(const inlay_spec *spec) {
  inlay_form form = inlay_spec_form(spec);
  return inlay_form_text(&form);
}

size_t inlay_spec_bytes(const inlay_spec *spec) {
  if (!spec || !inlay_type_size(spec->type)) return 0;
  inlay_form form = inlay_spec_form(spec);
  return inlay_form_check(&form, NULL) == INLAY_OK ? inlay_form_bytes(&form) : 0;
}

static inlay_status check_form(const inlay_spec *spec, inlay_error *error) {
  if (!inlay_type_size(spec->type))
    return inlay_fail(error, INLAY_BAD_ARGUMENT, "its type is %s; use numbers or bools",
                      inlay_type_name(spec->type));
  if (spec->rank < 0 || spec->rank > INLAY_MAX_RANK)
    return inlay_fail(error, INLAY_BAD_ARGUMENT, "a shape has 0 to %d axes, not %d", INLAY_MAX_RANK,
                      spec->rank);
  inlay_form form = inlay_spec_form(spec);
  return inlay_form_check(&form, error);
}

inlay_status inlay_keep_spec(inlay_pool *pool, inlay_spec *spec, const char *role,
                             inlay_error *error) {
  if (!spec->name || !*spec->name)
    return inlay_fail(error, INLAY_BAD_ARGUMENT, "a %s has no name; give it one", role);
  inlay_status status = check_form(spec, error);
  if (status != INLAY_OK) return inlay_error_prefix(error, "%s '%.200s'", role, spec->name), status;
  spec->name = inlay_pool_string(pool, spec->name, strlen(spec->name));
  return spec->name ? INLAY_OK : inlay_fail_memory(error);
}

inlay_status inlay_check_names_differ(const inlay_spec *specs, int count, const char *roles,
                                      inlay_error *error) {
  if (count > INLAY_MAX_SPECS)
    return inlay_fail(error, INLAY_LIMIT, "%d %s are past the limit of %d; join some into arrays",
                      count, roles, INLAY_MAX_SPECS);
  for (int i = 0; i < count; i++)
    for (int j = 0; j < i; j++)
      if (strcmp(specs[i].name, specs[j].name) == 0)
        return inlay_fail(error, INLAY_BAD_ARGUMENT, "two %s are called '%.200s'; rename one",
                          roles, specs[i].name);
  return INLAY_OK;
}

static inlay_shape without_ones(inlay_shape shape) {
  for (int axis = shape.rank - 1; axis >= 0; axis--)
    if (shape.dim[axis] == 1) inlay_shape_remove(&shape, axis);
  return shape;
}

bool inlay_spec_fits(const inlay_spec *spec, const inlay_form *form) {
  inlay_shape ours = without_ones(inlay_spec_form(spec).shape), theirs = without_ones(form->shape);
  return spec->type == form->type && inlay_shape_equal(&ours, &theirs);
}

void *inlay_spec_zeros(inlay_pool *pool, const inlay_spec *spec) {
  size_t bytes = inlay_spec_bytes(spec);
  void *data = inlay_pool_data(pool, bytes);
  return data ? memset(data, 0, bytes) : NULL;
}
