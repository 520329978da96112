#include "outputs/show.h"

#include <stdio.h>
#include <string.h>

#include "arrays/strings.h"
#include "arrays/tensor_text.h"
#include "base/report.h"

/* Of an array with more than MAX_SHOWN values, only the corners are shown. */
enum { MAX_SHOWN = 1000, EDGE_ROWS = 5, EDGE_COLUMNS = 3, LINE_WIDTH = 100 };

/* Whether `*index` has reached the middle that is left out. If so, it moves past. */
static bool skip_middle(size_t *index, size_t count, size_t edge) {
  if (*index != edge || count <= 2 * edge) return false;
  *index = count - edge;
  return true;
}

static const char *element_text(const array *values, size_t index) {
  if (values->type == INLAY_STRING)
    return format("\"%s\"", printable(array_string_text(values, index)));
  return format("%s", number_format(values->type, array_get(values, index)).text);
}

static void show_row(const array *values, size_t start, size_t count, size_t edge, int indent) {
  int column = indent;
  for (size_t i = 0; i < count; i++) {
    if (skip_middle(&i, count, edge)) column += printf("  ...");
    const char *text = element_text(values, start + i);
    if (column + 2 + (int)strlen(text) > LINE_WIDTH) column = printf("\n%*s", indent, "") - 1;
    column += printf("  %s", text);
  }
  putchar('\n');
}

/* A line for each row of the last axis. Returns whether that was every value. */
static bool show_values(const array *values) {
  size_t count = shape_count(values->shape);
  if (count == 0) return true;
  array_shape rows = values->shape;
  size_t width = rows.rank ? (size_t)rows.sizes[--rows.rank] : 1, height = count / width;
  bool is_whole = count <= MAX_SHOWN;
  for (size_t row = 0; row < height; row++) {
    if (!is_whole && skip_middle(&row, height, EDGE_ROWS)) puts("  ...");
    int indent = height > 1 ? printf("  %s", position_text(rows, row)) : 0;
    show_row(values, row * width, width, is_whole ? width : EDGE_COLUMNS, indent);
  }
  return is_whole;
}

void show_results(const results *all, const class_ranking *ranking) {
  bool is_whole = true;
  for (size_t i = 0; i < all->output_count; i++) {
    const inlay_tensor *tensor = inlay_session_output(all->session, (int)i);
    const array *values = &all->outputs[i].values;
    printf("%s: %s %s%s\n", printable(all->outputs[i].name), inlay_type_name(values->type),
           shape_text(values->shape),
           values->type == INLAY_FLOAT32 ? "" : quantization_text(tensor));
    if (is_ranked(ranking, tensor)) {
      print_top_classes(ranking, tensor, values);
    } else {
      is_whole &= show_values(values);
    }
  }
  if (!is_whole) report("some values are left out; --json, --csv and --outputs give them all");
}
