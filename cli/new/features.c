#include "new/features.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "arrays/npy.h"
#include "arrays/npz.h"
#include "arrays/table.h"
#include "base/files.h"
#include "base/memory.h"
#include "base/report.h"

static int find_text(const text_list *list, const char *text) {
  for (size_t i = 0; i < list->count; i++)
    if (strcmp(list->items[i], text) == 0) return (int)i;
  return -1;
}

static bool expect_names(const char *path, const text_list *present, const text_list *asked) {
  for (size_t i = 0; i < asked->count; i++) {
    if (find_text(present, asked->items[i]) >= 0) continue;
    comma_list all = {0};
    for (size_t j = 0; j < present->count; j++) comma_list_add(&all, present->items[j]);
    return FAIL("%s: nothing is called \"%s\"; it has %s", path, asked->items[i],
                all.text ? all.text : "no names");
  }
  return true;
}

static bool choose(const char *path, const text_list *present, const feature_choice *choice,
                   text_list *chosen) {
  if (!expect_names(path, present, &choice->wanted) ||
      !expect_names(path, present, &choice->excepted))
    return false;
  *chosen = choice->wanted;
  for (size_t i = 0; !choice->wanted.count && i < present->count; i++)
    if (find_text(&choice->excepted, present->items[i]) < 0 &&
        find_text(&choice->labels, present->items[i]) < 0)
      text_list_add(chosen, present->items[i]);
  return chosen->count || FAIL("%s: no feature is left; name some with --input", path);
}

/* ---- NumPy ----------------------------------------------------------------------------------- */

static bool read_archive(const char *path, const feature_choice *choice, named_array **features,
                         size_t *count) {
  named_array *arrays;
  text_list present = {0}, chosen;
  if (!npz_read(path, &arrays, count)) return false;
  for (size_t i = 0; i < *count; i++) text_list_add(&present, arrays[i].name);
  if (!choose(path, &present, choice, &chosen)) return false;
  *features = allocate(*count = chosen.count, sizeof **features);
  for (size_t i = 0; i < chosen.count; i++)
    (*features)[i] = arrays[find_text(&present, chosen.items[i])];
  return true;
}

/* A file with no names is one feature. */
static bool name_sole_feature(const char *path, const feature_choice *choice, array values,
                              named_array **features, size_t *count) {
  if (choice->wanted.count > 1 || choice->excepted.count)
    return FAIL("%s has no names, so it makes one input; use .npz, or CSV with a header", path);
  *features = allocate(*count = 1, sizeof **features);
  **features = (named_array){choice->wanted.count ? choice->wanted.items[0] : "input", values};
  return true;
}

static bool read_array(const char *path, const feature_choice *choice, named_array **features,
                       size_t *count) {
  size_t size;
  char *bytes = read_file(path, &size);
  array values;
  return bytes && npy_parse(bytes, size, path, &values) &&
         name_sole_feature(path, choice, values, features, count);
}

/* ---- CSV ------------------------------------------------------------------------------------- */

typedef struct heading {
  const char *name;
  size_t element;
} heading;

static heading parse_heading(const char *text) {
  const char *bracket = strrchr(text, '[');
  char *end = NULL;
  size_t element = 0;
  if (bracket && bracket[1] >= '0' && bracket[1] <= '9') element = strtoull(bracket + 1, &end, 10);
  if (!end || strcmp(end, "]") != 0) return (heading){text, 0};
  return (heading){format("%.*s", (int)(bracket - text), text), element};
}

/* The columns of one feature, in the order of its elements. Returns NULL after reporting. */
static size_t *find_columns(const table *cells, const heading *headings, size_t width,
                            const char *name, size_t *count) {
  *count = 0;
  for (size_t i = 0; i < width; i++) *count += strcmp(headings[i].name, name) == 0;
  size_t *columns = allocate(*count, sizeof *columns);
  bool *is_found = allocate(*count, sizeof *is_found);
  for (size_t i = 0; i < width; i++) {
    size_t element = headings[i].element;
    if (strcmp(headings[i].name, name) != 0) continue;
    if (element >= *count || is_found[element]) {
      report("%s: column %zu repeats \"%s\", or skips an element; name them %s[0] to %s[%zu]",
             cells->path, i + 1, name, name, name, *count - 1);
      return NULL;
    }
    is_found[element] = true;
    columns[element] = i;
  }
  return columns;
}

/* As `inlay log` writes them, floats always have a point. */
static inlay_type type_of_cells(const table *cells, size_t first_row, const size_t *columns,
                                size_t count) {
  bool are_whole = true, are_words = true;
  for (size_t row = first_row; row < cells->row_count; row++)
    for (size_t i = 0; i < count; i++) {
      const char *cell = table_cell(cells, row, columns[i]);
      are_whole &= !cell[strspn(cell, "+-0123456789")];
      are_words &= strcasecmp(cell, "true") == 0 || strcasecmp(cell, "false") == 0;
    }
  return are_whole ? INLAY_INT64 : are_words ? INLAY_BOOL : INLAY_FLOAT32;
}

static bool read_columns(const table *cells, size_t first_row, const size_t *columns, size_t count,
                         inlay_type type, named_array *feature) {
  feature->values = array_create(
      type, (array_shape){2, {(int64_t)(cells->row_count - first_row), (int64_t)count}});
  const char *purpose = format("\"%s\" (use --except if that is no feature)", feature->name);
  for (size_t row = first_row, index = 0; row < cells->row_count; row++)
    for (size_t i = 0; i < count; i++)
      if (!table_store(cells, row, columns[i], &feature->values, index++, purpose)) return false;
  return true;
}

static bool read_named_columns(const table *cells, size_t header, const feature_choice *choice,
                               named_array **features, size_t *count) {
  size_t width = cells->rows[header].width;
  for (size_t row = header + 1; row < cells->row_count; row++)
    if (cells->rows[row].width > width)
      return FAIL(
          "%s: line %zu has %zu cells, but the header on line %zu has %zu; name every "
          "column, and write numbers without commas",
          cells->path, cells->rows[row].line, cells->rows[row].width, cells->rows[header].line,
          width);
  heading *headings = allocate(width, sizeof *headings);
  text_list present = {0}, chosen;
  for (size_t i = 0; i < width; i++) {
    const char *name = (headings[i] = parse_heading(table_cell(cells, header, i))).name;
    if (*name && find_text(&present, name) < 0) text_list_add(&present, name);
  }
  if (!choose(cells->path, &present, choice, &chosen)) return false;
  *features = allocate(*count = chosen.count, sizeof **features);
  for (size_t i = 0, elements; i < chosen.count; i++) {
    const size_t *columns = find_columns(cells, headings, width, chosen.items[i], &elements);
    (*features)[i].name = chosen.items[i];
    if (!columns ||
        !read_columns(cells, header + 1, columns, elements,
                      type_of_cells(cells, header + 1, columns, elements), &(*features)[i]))
      return false;
  }
  return true;
}

static bool read_plain_columns(const table *cells, const feature_choice *choice,
                               named_array **features, size_t *count) {
  size_t width = cells->rows[0].width;
  if (choice->width && (size_t)choice->width < width) width = choice->width;
  size_t *columns = allocate(width, sizeof *columns);
  for (size_t i = 0; i < width; i++) columns[i] = i;
  return name_sole_feature(cells->path, choice, (array){0}, features, count) &&
         read_columns(cells, 0, columns, width, INLAY_FLOAT32, *features);
}

static bool read_table(const char *path, const feature_choice *choice, named_array **features,
                       size_t *count) {
  table cells;
  size_t first;
  if (!table_read(path, &cells) || !table_find_data(&cells, &first)) return false;
  if (first > 1)
    WARN("%s: ignored what is above the header on line %zu", path, cells.rows[first - 1].line);
  return first ? read_named_columns(&cells, first - 1, choice, features, count)
               : read_plain_columns(&cells, choice, features, count);
}

/* ---- Any file -------------------------------------------------------------------------------- */

bool read_features(const char *path, const feature_choice *choice, named_array **features,
                   size_t *count) {
  if (!(has_extension(path, ".npz")   ? read_archive
        : has_extension(path, ".npy") ? read_array
                                      : read_table)(path, choice, features, count))
    return false;
  for (const named_array *f = *features; f < *features + *count; f++) {
    number_kind kind = kind_of(f->values.type);
    if (kind == KIND_STRING || kind == KIND_COMPLEX || !f->values.shape.rank ||
        !shape_count(f->values.shape))
      return FAIL(
          "%s: \"%s\" is %s %s, not a list of examples of real numbers; leave it out with "
          "--except",
          path, f->name, inlay_type_name(f->values.type), shape_text(f->values.shape));
  }
  return true;
}

void measure_feature(const array *values, bool log_scale, float *means, float *scales) {
  size_t width = shape_count(shape_of_sample(values->shape));
  struct {
    double count, mean, squares;
  } *sums = allocate(width, sizeof *sums);
  for (size_t i = 0, total = shape_count(values->shape); i < total; i++) {
    double x = array_get(values, i).real;
    if (!(fabs(x) <= FLT_MAX)) continue;
    if (log_scale) x = copysign(log1p(fabs(x)), x);
    size_t at = i % width;
    double step = x - sums[at].mean;
    sums[at].mean += step / ++sums[at].count;
    sums[at].squares += step * (x - sums[at].mean);
  }
  for (size_t i = 0; i < width; i++) {
    double deviation = sums[i].count ? sqrt(sums[i].squares / sums[i].count) : 0;
    means[i] = (float)sums[i].mean;
    scales[i] = deviation >= FLT_MIN ? (float)(1 / deviation) : 1;
  }
  release(sums);
}
