/* Fitting matched data to a trainer's tensors. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "arrays/quantized.h"
#include "arrays/strings.h"
#include "base/json.h"
#include "base/memory.h"
#include "base/names.h"
#include "base/report.h"
#include "train/dataset.h"

/* Only an axis that the model leaves unset follows the data. */
static bool resize_input(const inlay_tensor *input, array_shape given, inlay_input_shape *shape) {
  array_shape declared = shape_of_tensor(input);
  bool changes = false;
  if (given.rank > declared.rank) return false;
  shape->rank = declared.rank;
  for (int axis = 0; axis < declared.rank; axis++) {
    bool follows = axis && axis < given.rank && inlay_tensor_axis_is_free(input, axis);
    shape->shape[axis] = follows ? given.sizes[axis] : declared.sizes[axis];
    changes |= shape->shape[axis] != declared.sizes[axis];
  }
  return changes;
}

void dataset_choose_shapes(const dataset *data, const inlay_session *ports,
                           inlay_session_options *session) {
  inlay_input_shape *shapes = allocate(data->part_count, sizeof *shapes);
  int count = 0;
  for (int i = 0; i < inlay_session_input_count(ports); i++) {
    shapes[count].index = i;
    count += resize_input(inlay_session_input(ports, i), data->parts[i].source.values.shape,
                          &shapes[count]);
  }
  session->shapes = shapes;
  session->shape_count = count;
}

/* ---- Shapes ---------------------------------------------------------------------------------- */

/* Axes of size 1 make no difference, and a flat list fills any shape of its length. */
static bool fills(array_shape given, array_shape wanted) {
  array_shape shapes[2] = {given, wanted}, rest[2] = {0};
  for (int i = 0; i < 2; i++)
    for (int axis = 0; axis < shapes[i].rank; axis++)
      if (shapes[i].sizes[axis] != 1) rest[i].sizes[rest[i].rank++] = shapes[i].sizes[axis];
  if (rest[0].rank <= 1 || rest[1].rank <= 1) return shape_count(given) == shape_count(wanted);
  return shapes_equal(rest[0], rest[1]);
}

static int64_t last_size(const inlay_tensor *tensor) {
  int rank = inlay_tensor_rank(tensor);
  return rank > 1 ? inlay_tensor_shape(tensor)[rank - 1] : 1;
}

static const char *shape_hint(const part *p, array_shape given, int64_t classes) {
  inlay_loss loss = p->objective.loss;
  if (p->role == PART_INPUT) return p->source.cells ? "; choose its columns with --input" : "";
  if (loss == INLAY_LOSS_SPARSE_CROSSENTROPY && shape_count(given) == p->width * (size_t)classes)
    return "; for one-hot labels use --loss categorical";
  if (loss && shape_count(given) * (size_t)classes == p->width)
    return "; for classes use --loss sparse";
  return p->role == PART_LABEL ? "; choose it with --label" : "";
}

static bool check_shape(part *p, const dataset *data, const inlay_trainer *trainer) {
  array_shape given = p->source.values.shape, wanted = shape_of_tensor(p->tensor);
  int batch_size = inlay_trainer_describe(trainer)->batch_size;
  p->width = inlay_tensor_count(p->tensor) / (p->is_shared ? 1 : batch_size);
  if (p->is_shared)
    return fills(given, wanted) ||
           FAIL("%s: %s has shape %s, but %s takes one %s for all the examples", p->source.path,
                p->origin, shape_text(given), p->purpose, shape_text(wanted));
  if (!given.rank || (size_t)given.sizes[0] != data->count)
    return FAIL("%s: %s has shape %s, but %s has %s; each first axis must count the examples",
                p->source.path, p->origin, shape_text(given), data->counted->origin,
                shape_text(data->counted->source.values.shape));

  given = shape_of_sample(given);
  wanted = wanted.rank && wanted.sizes[0] == batch_size ? shape_of_sample(wanted)
                                                        : (array_shape){1, {(int64_t)p->width}};
  int64_t classes = p->role == PART_LABEL ? last_size(inlay_trainer_output(trainer, p->port)) : 0;
  p->is_one_hot = p->objective.loss == INLAY_LOSS_CATEGORICAL_CROSSENTROPY && classes > 1 &&
                  shape_count(given) * (size_t)classes == p->width;
  if (p->is_one_hot || p->objective.loss == INLAY_LOSS_SPARSE_CROSSENTROPY)
    p->class_count = classes;
  return p->is_one_hot || fills(given, wanted) ||
         FAIL("%s: %s takes %s for each example, but %s has %s%s", p->source.path, p->purpose,
              shape_text(wanted), p->origin, shape_text(given), shape_hint(p, given, classes));
}

/* ---- Classes with names ---------------------------------------------------------------------- */

static int compare_names(const void *a, const void *b) {
  return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static const char **find_class(text_list classes, const char *name) {
  if (!classes.count) return NULL;
  return (const char **)bsearch((const void *)&name, (const void *)classes.items, classes.count,
                                sizeof name, compare_names);
}

/* They may be meant, as for handwritten letters. */
static void warn_of_letter_case(const part *p) {
  name_list names = {0};
  for (size_t i = 0; i < p->classes.count; i++) name_list_add(&names, p->classes.items[i], i);
  name_list_sort(&names);
  for (size_t i = 1; i < names.count; i++) {
    const char *a = names.entries[i - 1].name, *b = names.entries[i].name;
    if (strcasecmp(a, b) != 0) continue;
    WARN("%s: \"%s\" and \"%s\" are two classes; if they are one, spell them alike", p->source.path,
         a, b);
    return;
  }
}

static bool list_classes(part *p, int64_t most) {
  const array *names = &p->source.values;
  json_t *seen = json_object();
  for (size_t i = 0; i < shape_count(names->shape) && (int64_t)p->classes.count <= most; i++) {
    char *name = array_string_text(names, i);
    if (!*name || json_object_get(seen, name)) {
      release(name);
      continue;
    }
    if (json_object_set_new_nocheck(seen, name, json_null()) != 0) exit_out_of_memory();
    text_list_add(&p->classes, name);
  }
  json_decref(seen);
  if (p->classes.count)
    qsort((void *)p->classes.items, p->classes.count, sizeof(char *), compare_names);
  if ((int64_t)p->classes.count > most)
    return FAIL("%s: there are more classes than the %" PRId64 " of %s: %s%s", p->source.path, most,
                p->purpose, abridged(p->classes),
                most == 1 ? "; for two classes and one output use --loss binary" : "");
  warn_of_letter_case(p);
  return true;
}

/* Classes are numbered in the order of their names' bytes. */
static bool number_classes(part *p, const part *training) {
  if (training)
    p->classes = training->classes;
  else if (!list_classes(p, p->class_count ? p->class_count : 2))
    return false;
  array names = p->source.values;
  p->source.values = array_create(INLAY_INT32, names.shape);
  int32_t *numbers = (int32_t *)p->source.values.data;
  size_t width = shape_count(shape_of_sample(names.shape));
  for (size_t i = 0, count = shape_count(names.shape); i < count; i++) {
    char *name = array_string_text(&names, i);
    const char **found = find_class(p->classes, name);
    if (!found && !*name) return FAIL("%s has an empty label", example_text(p, i / width));
    if (!found)
      return FAIL("%s has the class \"%s\", which the training data lacks", p->source.path, name);
    numbers[i] = (int32_t)(found - p->classes.items);
    release(name);
  }
  return true;
}

/* ---- Types ----------------------------------------------------------------------------------- */

static bool prepare_values(part *p, bool quantize, const part *training) {
  field *source = &p->source;
  inlay_type type = inlay_tensor_type(p->tensor);
  bool is_real = quantize && inlay_tensor_quantization(p->tensor) && !source->levels.data;
  bool takes_names =
      p->class_count || (p->objective.loss == INLAY_LOSS_BINARY_CROSSENTROPY && p->width == 1);
  if (source->cells) {
    inlay_type read_as =
        takes_names && !table_has_number(source->cells, source->first_row, source->columns[0])
            ? INLAY_STRING
        : is_real ? INLAY_FLOAT32
                  : type;
    if (!read_columns(source, read_as, p->purpose)) return false;
  }
  if (takes_names && source->values.type == INLAY_STRING) return number_classes(p, training);
  const char *where = format("%s: %s", source->path, p->purpose);
  if (source->levels.data && source->levels.type != type)
    return FAIL("%s cannot take images; only the first input can", where);
  if ((type == INLAY_STRING) != (source->values.type == INLAY_STRING))
    return FAIL("%s takes %s, but %s holds %s values%s", where, inlay_type_name(type), p->origin,
                inlay_type_name(source->values.type),
                p->role == PART_LABEL ? "; for classes choose a cross-entropy with --loss" : "");
  return !is_real || (array_convert(&source->values, INLAY_FLOAT32, where) &&
                      array_quantize(p->tensor, &source->values, where));
}

static const char *heading_of(const field *columns, int64_t index) {
  return table_cell(columns->cells, columns->first_row - 1, columns->columns[index]);
}

/* Columns that were taken in order must come in the same order. */
static bool check_same_columns(const part *p, const part *training) {
  const field *a = &p->source, *b = &training->source;
  if (!a->has_header || !b->has_header || (p->is_named && !a->is_joined) || p->role != PART_INPUT)
    return true;
  for (int64_t i = 0; i < a->values.shape.sizes[1] && i < b->values.shape.sizes[1]; i++)
    if (strcasecmp(heading_of(a, i), heading_of(b, i)) != 0)
      return FAIL(
          "%s has the columns %s for %s, but %s has %s, so \"%s\" would stand for \"%s\"; choose "
          "them with --input",
          a->path, p->origin, p->purpose, b->path, training->origin, heading_of(a, i),
          heading_of(b, i));
  return true;
}

bool dataset_bind(dataset *data, inlay_trainer *trainer, const data_settings *settings,
                  const dataset *training) {
  for (int i = 0; i < data->part_count; i++) {
    part *p = &data->parts[i];
    p->tensor = p->role == PART_INPUT   ? inlay_trainer_input(trainer, p->port)
                : p->role == PART_LABEL ? inlay_trainer_label(trainer, p->port)
                                        : inlay_trainer_example_weights(trainer);
    p->is_shared = p->role == PART_INPUT && !inlay_trainer_input_is_batched(trainer, p->port);
    const part *like = training && p->role != PART_WEIGHT ? &training->parts[i] : NULL;
    if (like && !check_same_columns(p, like)) return false;
    if (!check_shape(p, data, trainer) || !prepare_values(p, settings->quantize, like))
      return false;
    /* A wrong label is better found now than late in an epoch. */
    bool is_cheap_to_check = p->role != PART_INPUT && !p->source.is_mapped;
    for (size_t example = 0; is_cheap_to_check && example < data->count; example++)
      if (!copy_part(p, example, trainer, 0)) return false;
  }
  return true;
}
