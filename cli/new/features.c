#include "new/features.h"

#include <float.h>
#include <math.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"
#include "base/report.h"
#include "train/fields.h"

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

/* Or anything else that `inlay train` would find a use for by its name. */
static bool is_label(const feature_choice *choice, const char *name) {
  static const char *const usual[] = {"y",       "label", "labels",       "target",
                                      "targets", "class", "sample_weight"};
  for (size_t i = 0; i < sizeof usual / sizeof *usual; i++)
    if (strcasecmp(name, usual[i]) == 0) return true;
  return find_text(&choice->labels, name) >= 0;
}

static bool choose(const char *path, const text_list *present, const feature_choice *choice,
                   text_list *chosen) {
  if (!expect_names(path, present, &choice->wanted) ||
      !expect_names(path, present, &choice->excepted))
    return false;
  *chosen = choice->wanted;
  for (size_t i = 0; !choice->wanted.count && i < present->count; i++)
    if (find_text(&choice->excepted, present->items[i]) < 0 && !is_label(choice, present->items[i]))
      text_list_add(chosen, present->items[i]);
  return chosen->count || FAIL("%s: no feature is left; name some with --input", path);
}

/* As `inlay log` writes them, floats always have a point. */
static inlay_type type_of_columns(const field *f) {
  bool are_whole = true, are_words = true;
  for (size_t row = f->first_row; row < f->cells->row_count; row++)
    for (int64_t i = 0; i < f->values.shape.sizes[1]; i++) {
      const char *cell = table_cell(f->cells, row, f->columns[i]);
      are_whole &= !cell[strspn(cell, "+-0123456789")];
      are_words &= strcasecmp(cell, "true") == 0 || strcasecmp(cell, "false") == 0;
    }
  return are_whole ? INLAY_INT64 : are_words ? INLAY_BOOL : INLAY_FLOAT32;
}

static bool read_feature(field *f, named_array *feature) {
  if (f->cells && !read_columns(f, f->is_nameless ? INLAY_FLOAT32 : type_of_columns(f),
                                format("\"%s\" (use --except if that is no feature)", f->name)))
    return false;
  *feature = (named_array){f->name, f->values};
  number_kind kind = kind_of(f->values.type);
  if (kind != KIND_STRING && kind != KIND_COMPLEX && f->values.shape.rank &&
      shape_count(f->values.shape))
    return true;
  return FAIL("%s: \"%s\" is %s %s, not examples of real numbers; leave it out with --except",
              f->path, f->name, inlay_type_name(f->values.type), shape_text(f->values.shape));
}

/* What has no names makes one feature: the first array, or the first columns. */
static bool keep_first(field_list *fields, const feature_choice *choice) {
  field *first = fields->items;
  if (choice->wanted.count > 1 || choice->excepted.count)
    return FAIL("%s has no names, so it makes one input; name its arrays or columns", first->path);
  for (size_t i = 1; first->cells && i < fields->count && i != (size_t)choice->width; i++)
    if (!join_columns(first, &fields->items[i])) return false;
  first->name = choice->wanted.count ? choice->wanted.items[0] : "input";
  fields->count = 1;
  return true;
}

bool read_features(const char *path, const feature_choice *choice, named_array **features,
                   size_t *count) {
  field_list fields = {0};
  if (is_folder(path_of_source(path)))
    return FAIL("%s is a folder; give a .npz, .npy or CSV file", path);
  if (!read_fields(path, NULL, &fields)) return false;
  bool is_nameless = fields.items->is_nameless || fields.items->is_mapped;
  if (is_nameless && !keep_first(&fields, choice)) return false;
  text_list present = {0}, chosen;
  for (size_t i = 0; i < fields.count; i++) text_list_add(&present, fields.items[i].name);
  if (!choose(path, &present, choice, &chosen)) return false;
  *features = allocate(*count = chosen.count, sizeof **features);
  for (size_t i = 0, at = 0; i < chosen.count; i++) {
    /* Unless they were named, they are in the file's order. */
    if (choice->wanted.count) at = find_text(&present, chosen.items[i]);
    while (strcmp(fields.items[at].name, chosen.items[i]) != 0) at++;
    if (!read_feature(&fields.items[at], &(*features)[i])) return false;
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
