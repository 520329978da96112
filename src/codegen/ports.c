/* The inputs and outputs: their shapes, their C types, and identifiers for their accessors. */
#include <stdio.h>
#include <string.h>

#include "codegen/unit.h"

const char *inlay_c_type(inlay_type type) {
  switch (type) {
    case INLAY_FLOAT32:
    case INLAY_COMPLEX64: return "float";
    case INLAY_FLOAT64:
    case INLAY_COMPLEX128: return "double";
    case INLAY_INT8: return "int8_t";
    case INLAY_INT16: return "int16_t";
    case INLAY_INT32: return "int32_t";
    case INLAY_INT64: return "int64_t";
    case INLAY_UINT8: return "uint8_t";
    case INLAY_FLOAT16:
    case INLAY_BFLOAT16:
    case INLAY_UINT16: return "uint16_t";
    case INLAY_UINT32: return "uint32_t";
    case INLAY_UINT64: return "uint64_t";
    case INLAY_BOOL: return "bool";
    default: return NULL;
  }
}

/* ---- Identifiers ----------------------------------------------------------------------------- */

enum { MAX_IDENTIFIER = 100, SUFFIX_ROOM = 24 };

static bool is_letter_or_digit(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9');
}

/* Joins the name's letters and digits with single underscores, since C++ reserves double ones. */
static size_t spell(const char *name, char *identifier) {
  size_t length = 0;
  for (const char *c = name; *c && length < MAX_IDENTIFIER; c++) {
    if (!is_letter_or_digit(*c)) continue;
    if (length && !is_letter_or_digit(c[-1])) identifier[length++] = '_';
    identifier[length++] = *c;
  }
  identifier[length] = '\0';
  return length;
}

static bool is_taken(const inlay_index *taken, const char *identifier) {
  return inlay_index_get(taken, identifier, strlen(identifier)) != NULL;
}

static bool take(inlay_pool *pool, inlay_index *taken, const char *identifier) {
  return identifier && inlay_index_put(pool, taken, identifier, strlen(identifier), identifier);
}

/* A name that needs no change has first claim on its spelling. Added ports come before the
 * model's in that, since the manual promises their accessors. */
inlay_status inlay_name_ports(inlay_pool *pool, inlay_side *side, inlay_error *error) {
  char identifier[MAX_IDENTIFIER + SUFFIX_ROOM];
  inlay_index taken = {0};
  side->identifiers = INLAY_NEW(pool, const char *, side->count);
  if (!side->identifiers) return inlay_fail_memory(error);
  for (int turn = 0; turn < side->count; turn++) {
    int i = (side->count - side->added + turn) % side->count;
    const char *name = side->tensors[i].name;
    if (!spell(name, identifier) || strcmp(name, identifier) != 0 || is_taken(&taken, name))
      continue;
    side->identifiers[i] = name;
    if (!take(pool, &taken, name)) return inlay_fail_memory(error);
  }
  for (int i = 0; i < side->count; i++) {
    if (side->identifiers[i]) continue;
    size_t length = spell(side->tensors[i].name, identifier);
    for (int number = i; !*identifier || is_taken(&taken, identifier); number++)
      snprintf(identifier + length, sizeof identifier - length, "%s%d", length ? "_" : "", number);
    side->identifiers[i] = inlay_pool_string(pool, identifier, strlen(identifier));
    if (!take(pool, &taken, side->identifiers[i])) return inlay_fail_memory(error);
  }
  return inlay_index_ports(pool, side->tensors, side->count, &side->names, error);
}

static inlay_status list_side(inlay_unit *unit, inlay_side *side, inlay_error *error) {
  side->tensors = INLAY_NEW(&unit->pool, inlay_tensor, side->count);
  if (!side->tensors) return inlay_fail_memory(error);
  for (int i = 0; i < side->count; i++) {
    const inlay_tensor tensor = inlay_entry_tensor(unit->model, unit->entry, side->first + i);
    if (!inlay_c_type(tensor.form.type))
      return inlay_fail(error, INLAY_UNSUPPORTED,
                        "%s %d '%.200s' is of type %s, which generated C cannot hold; export the "
                        "model with numbers there",
                        side->word, i, tensor.name, inlay_type_name(tensor.form.type));
    side->tensors[i] = tensor;
  }
  return inlay_name_ports(&unit->pool, side, error);
}

inlay_status inlay_list_ports(inlay_unit *unit, inlay_error *error) {
  const inlay_subgraph_info *info = &unit->model->program.functions[unit->entry.function].info;
  unit->inputs = (inlay_side){"input", "in", .count = info->input_count};
  unit->outputs =
      (inlay_side){"output", "out", .first = info->input_count, .count = info->output_count};
  INLAY_TRY(list_side(unit, &unit->inputs, error));
  return list_side(unit, &unit->outputs, error);
}

inlay_status inlay_add_port(inlay_unit *unit, inlay_side *side, const char *name, inlay_form form,
                            inlay_error *error) {
  if (!inlay_list_reserve(&unit->pool, (void *)&side->tensors, side->count, &side->capacity,
                          sizeof *side->tensors))
    return inlay_fail_memory(error);
  side->tensors[side->count++] = (inlay_tensor){.name = name, .source_name = name, .form = form};
  side->added++;
  return INLAY_OK;
}

/* ---- Shapes ---------------------------------------------------------------------------------- */

static inlay_status set_shape(const inlay_side *inputs, const inlay_named_shape *given,
                              inlay_shape *shapes, inlay_error *error) {
  const char *name = given->input ? given->input : "(NULL)";
  int index = inlay_find_port(&inputs->names, given->input);
  if (index < 0) {
    inlay_fail(error, INLAY_BAD_ARGUMENT,
               "there is no input '%.200s' to give a shape; the model has", name);
    for (int i = 0; i < inputs->count; i++)
      inlay_error_append(error, "%s '%.200s'", i ? "," : "", inputs->tensors[i].name);
    if (!inputs->count) inlay_error_append(error, " none");
    return INLAY_BAD_ARGUMENT;
  }
  if (given->rank < 0 || given->rank > INLAY_MAX_RANK)
    return inlay_fail(error, INLAY_BAD_ARGUMENT, "input '%.200s': a shape has 0 to %d axes, not %d",
                      name, INLAY_MAX_RANK, given->rank);
  inlay_form form = inputs->tensors[index].form;
  form.shape = (inlay_shape){.rank = given->rank};
  memcpy(form.shape.dim, given->shape, given->rank * sizeof *given->shape);
  shapes[index] = form.shape;
  inlay_status status = inlay_form_check(&form, error);
  if (status != INLAY_OK) inlay_error_prefix(error, "input '%.200s'", name);
  return status;
}

inlay_status inlay_choose_shapes(inlay_unit *unit, inlay_shape *shapes, inlay_error *error) {
  for (int i = 0; i < unit->inputs.count; i++) shapes[i] = unit->inputs.tensors[i].form.shape;
  for (int i = 0; i < unit->options.shape_count; i++)
    INLAY_TRY(set_shape(&unit->inputs, &unit->options.shapes[i], shapes, error));
  inlay_input_shape *all = INLAY_NEW(&unit->pool, inlay_input_shape, unit->inputs.count);
  if (!all) return inlay_fail_memory(error);
  for (int i = 0; i < unit->inputs.count; i++) {
    all[i] = (inlay_input_shape){.index = i, .rank = shapes[i].rank};
    memcpy(all[i].shape, shapes[i].dim, sizeof all[i].shape);
  }
  unit->session = (inlay_session_options)INLAY_SESSION_OPTIONS_INIT;
  unit->session.signature = unit->options.signature;
  unit->session.shapes = all;
  unit->session.shape_count = unit->inputs.count;
  return INLAY_OK;
}

static void settle_side(inlay_side *side, const inlay_plan *plan) {
  for (int i = 0; i < side->count; i++) {
    inlay_form *form = &side->tensors[i].form;
    form->shape = plan->ports[side->first + i].form.shape;
    side->bytes += inlay_form_bytes(form);
  }
}

void inlay_settle_ports(inlay_unit *unit) {
  settle_side(&unit->inputs, unit->variants[0].plan);
  settle_side(&unit->outputs, unit->variants[0].plan);
}
