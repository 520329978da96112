#include "outputs/classes.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "arrays/quantized.h"
#include "base/files.h"
#include "base/memory.h"
#include "base/report.h"

static size_t class_count(const inlay_tensor *output) {
  int rank = inlay_tensor_rank(output);
  return rank ? (size_t)inlay_tensor_shape(output)[rank - 1] : 0;
}

bool is_ranked(const class_ranking *ranking, const inlay_tensor *output) {
  number_kind kind = kind_of(inlay_tensor_type(output));
  if (!ranking->top || kind == KIND_COMPLEX || kind == KIND_STRING) return false;
  return ranking->labels.count ? class_count(output) == ranking->labels.count
                               : class_count(output) > 1;
}

/* A blank line between labels is a class without a name. Those at the end are nothing. */
static void split_labels(char *text, text_list *labels) {
  size_t named = 0;
  while (*text) {
    char *line = text, *end = text + strcspn(text, "\r\n");
    text = end + (strncmp(end, "\r\n", 2) == 0 ? 2 : *end != '\0');
    while (end > line && (end[-1] == ' ' || end[-1] == '\t')) end--;
    *end = '\0';
    text_list_add(labels, line);
    if (*line) named = labels->count;
  }
  labels->count = named;
}

bool read_labels(class_ranking *ranking, const inlay_session *session) {
  char *text = read_text_file(ranking->labels_path);
  if (!text) return false;
  split_labels(text, &ranking->labels);
  comma_list outputs = {0};
  const char *advice = "write one label to a line, for each entry of an output's last axis";
  for (int i = 0; i < inlay_session_output_count(session); i++) {
    const inlay_tensor *output = inlay_session_output(session, i);
    if (is_ranked(ranking, output)) return true;
    comma_list_add(&outputs,
                   format("%s %s", inlay_tensor_name(output), shape_text(shape_of_tensor(output))));
    if (class_count(output) == ranking->labels.count + 1)
      advice = "the model may have a background class, which needs a first line of its own";
  }
  return FAIL("%s has %zu label%s, which fits no output (%s); %s", ranking->labels_path,
              ranking->labels.count, plural(ranking->labels.count),
              outputs.count ? outputs.text : "there are none", advice);
}

typedef struct scored_class {
  double score;
  size_t index;
} scored_class;

/* Best first and NaN last; ties keep their order. */
static int compare_classes(const void *left, const void *right) {
  const scored_class *a = left, *b = right;
  if (!isnan(a->score) != !isnan(b->score)) return isnan(a->score) ? 1 : -1;
  if (a->score > b->score) return -1;
  if (a->score < b->score) return 1;
  return a->index < b->index ? -1 : 1;
}

void print_top_classes(const class_ranking *ranking, const inlay_tensor *output,
                       const array *values) {
  size_t count = class_count(output);
  array_shape rows = values->shape;
  rows.rank--;
  scored_class *classes = allocate(count, sizeof *classes);
  for (size_t row = 0; row < shape_count(rows); row++) {
    for (size_t i = 0; i < count; i++)
      classes[i] = (scored_class){real_value(output, values, row * count + i), i};
    qsort(classes, count, sizeof *classes, compare_classes);
    if (shape_count(rows) > 1) printf("  %s\n", position_text(rows, row));
    for (size_t i = 0; i < count && i < (size_t)ranking->top; i++) {
      printf("  %10.4g  class %zu", classes[i].score, classes[i].index);
      if (ranking->labels.count) printf(": %s", printable(ranking->labels.items[classes[i].index]));
      putchar('\n');
    }
  }
}
