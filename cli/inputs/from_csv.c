/* Inputs from CSV: a row is a sample, and a column is `name` or `name[element]`. */
#include <stdlib.h>
#include <string.h>

#include "arrays/table.h"
#include "base/memory.h"
#include "base/report.h"
#include "inputs/sources.h"

enum { MAX_TITLE_ROWS = 50, MAX_LISTED_COLUMNS = 8 };

typedef struct column {
  int input; /* NO_INPUT for a column that is ignored. */
  bool has_element;
  size_t element;
  size_t next; /* The input's next column, or else the number of columns. */
} column;

static column parse_heading(const feed *inputs, const char *heading) {
  column found = {.input = find_input(inputs, heading)};
  const char *bracket = strrchr(heading, '[');
  if (found.input != NO_INPUT || !bracket || bracket[1] < '0' || bracket[1] > '9') return found;
  char *end;
  size_t element = strtoull(bracket + 1, &end, 10);
  if (strcmp(end, "]") != 0) return found;
  char *name = format("%.*s", (int)(bracket - heading), heading);
  found = (column){find_input(inputs, name), true, element, 0};
  release(name);
  return found;
}

/* Whether the row reads 0, 1, 2 and so on. */
static bool counts_up(const table *cells, size_t row) {
  for (size_t i = 0; i < cells->rows[row].width; i++)
    if (strcmp(table_cell(cells, row, i), format("%zu", i)) != 0) return false;
  return cells->rows[row].width > 1;
}

/* The header is the early row that names the most inputs. Numbers are data, not positions, except
 * in a first row of 0, 1, 2... for a model whose several inputs need a header. */
static bool find_header(const feed *inputs, const table *cells, size_t *header) {
  size_t most = 0;
  *header = 0;
  for (size_t row = 0; row < cells->row_count && row <= MAX_TITLE_ROWS; row++) {
    size_t named = 0;
    for (size_t i = 0; i < cells->rows[row].width; i++)
      named += !table_is_number(cells, row, i) &&
               parse_heading(inputs, table_cell(cells, row, i)).input != NO_INPUT;
    if (named > most) most = named, *header = row;
  }
  return most > 0 || (inputs->input_count > 1 && counts_up(cells, 0));
}

/* Finds the column that holds each element of an input. Returns NULL after reporting. */
static size_t *locate_elements(const feed *inputs, const table *cells, size_t header,
                               const column *columns, size_t first) {
  int input = columns[first].input;
  size_t count = inlay_tensor_count(input_tensor(inputs, input));
  const char *name = input_name(inputs, input);
  const char *expected = count <= 1 ? format("the column %s", name)
                                    : format("the columns %s[0] to %s[%zu]", name, name, count - 1);
  const char *where = format("%s: line %zu", cells->path, cells->rows[header].line);
  size_t *places = allocate(count, sizeof *places);
  bool *is_found = allocate(count, sizeof *is_found);
  for (size_t i = first; i < cells->rows[header].width; i = columns[i].next) {
    size_t element = columns[i].element;
    if (element >= count || (count > 1 && !columns[i].has_element)) {
      report("%s: the column \"%s\" does not fit %s, which takes %s", where,
             table_cell(cells, header, i), input_summary(inputs, input), expected);
      return NULL;
    }
    if (is_found[element]) {
      report("%s: columns %zu and %zu are both \"%s\"; remove one", where, places[element] + 1,
             i + 1, table_cell(cells, header, i));
      return NULL;
    }
    is_found[element] = true;
    places[element] = i;
  }
  for (size_t element = 0; element < count; element++) {
    if (is_found[element]) continue;
    report("%s: the column %s[%zu] is missing; %s takes %s", where, name, element,
           input_summary(inputs, input), expected);
    return NULL;
  }
  return places;
}

static bool read_columns(feed *inputs, const table *cells, size_t header, const column *columns,
                         size_t first) {
  int input = columns[first].input;
  const size_t *places = locate_elements(inputs, cells, header, columns, first);
  if (!places) return false;
  const inlay_tensor *tensor = input_tensor(inputs, input);
  array values =
      array_create(input_type(inputs, input),
                   shape_of_series(cells->row_count - header - 1, shape_of_tensor(tensor)));
  const char *label = input_label(inputs, input);
  size_t count = inlay_tensor_count(tensor), index = 0;
  for (size_t row = header + 1; row < cells->row_count; row++)
    for (size_t element = 0; element < count; element++)
      if (!table_store(cells, row, places[element], &values, index++, label)) return false;
  return give_input(inputs, input,
                    (given_input){.source = cells->path, .values = values, .is_stacked = true});
}

static bool check_rows(const table *cells, size_t header) {
  if (header + 1 == cells->row_count)
    return FAIL("%s: there are no rows below the header", cells->path);
  size_t width = cells->rows[header].width;
  for (size_t row = header + 1; row < cells->row_count; row++)
    if (cells->rows[row].width > width)
      return FAIL(
          "%s: line %zu has %zu cells, but the header on line %zu has %zu; name every column, and "
          "write numbers without commas",
          cells->path, cells->rows[row].line, cells->rows[row].width, cells->rows[header].line,
          width);
  return true;
}

static void warn_of_ignored(const table *cells, size_t header, const column *columns) {
  if (header)
    WARN("%s: ignored what is above the header on line %zu", cells->path, cells->rows[header].line);
  comma_list shown = {0};
  size_t count = 0;
  for (size_t i = 0; i < cells->rows[header].width; i++)
    if (columns[i].input == NO_INPUT && count++ < MAX_LISTED_COLUMNS)
      comma_list_add(&shown, format("\"%s\"", table_cell(cells, header, i)));
  if (count)
    WARN("%s: ignored %zu column%s that no input is named after: %s%s", cells->path, count,
         plural(count), shown.text, count > MAX_LISTED_COLUMNS ? ", ..." : "");
}

static bool read_named_columns(feed *inputs, const table *cells, size_t header) {
  if (!check_rows(cells, header)) return false;
  size_t width = cells->rows[header].width;
  column *columns = allocate(width, sizeof *columns);
  size_t *firsts = allocate((size_t)inputs->input_count, sizeof *firsts);
  for (int i = 0; i < inputs->input_count; i++) firsts[i] = width;
  for (size_t i = width; i--;) {
    columns[i] = parse_heading(inputs, table_cell(cells, header, i));
    if (columns[i].input == NO_INPUT) continue;
    columns[i].next = firsts[columns[i].input];
    firsts[columns[i].input] = i;
  }
  for (int i = 0; i < inputs->input_count; i++)
    if (firsts[i] < width && !inputs->inputs[i].is_assigned &&
        !read_columns(inputs, cells, header, columns, firsts[i]))
      return false;
  warn_of_ignored(cells, header, columns);
  return true;
}

/* The row's first cells, for a message. */
static const char *list_cells(const table *cells, size_t row) {
  comma_list shown = {0};
  size_t width = cells->rows[row].width;
  for (size_t i = 0; i < width && i < MAX_LISTED_COLUMNS; i++)
    comma_list_add(&shown, format("\"%s\"", table_cell(cells, row, i)));
  return format("%s%s", shown.text, width > MAX_LISTED_COLUMNS ? ", ..." : "");
}

/* Leaves out the columns that hold no number, such as notes, and those with no heading, such as
 * pandas's index, if that leaves just `count`. */
static void drop_spare_columns(table *cells, size_t first_row, size_t count) {
  size_t header = first_row - 1, width = cells->rows[header].width, kept = 0;
  for (size_t row = first_row; row < cells->row_count; row++)
    if (cells->rows[row].width > width) return;
  size_t *columns = allocate(width, sizeof *columns);
  for (size_t i = 0; i < width; i++)
    if (*table_cell(cells, header, i) && table_has_number(cells, first_row, i)) columns[kept++] = i;
  if (kept != count || kept == width) return;
  WARN("%s: ignored %zu column%s with no heading or no number", cells->path, width - kept,
       plural(width - kept));
  table_keep_columns(cells, header, columns, kept);
}

/* All the numbers go to one input, in the order of the file. */
static bool read_matrix(feed *inputs, table *cells, int input, bool rows_are_samples) {
  given_input given = {.source = cells->path, .is_stacked = rows_are_samples, .is_text = true};
  inlay_type type = input_type(inputs, input);
  size_t count = inlay_tensor_count(input_tensor(inputs, input));
  size_t first_row = type == INLAY_STRING ? 0 : table_first_data_row(cells);
  if (first_row == cells->row_count) return FAIL("%s: there is no row of numbers", cells->path);
  if (first_row && rows_are_samples && count) drop_spare_columns(cells, first_row, count);
  size_t width = cells->rows[first_row].width;
  if (rows_are_samples && width != count)
    return FAIL("%s: a row has %zu value%s, but %s takes %zu; a header can pick columns as %s[0]",
                cells->path, width, plural(width), input_summary(inputs, input), count,
                input_name(inputs, input));
  if (!table_to_matrix(cells, first_row, type, input_label(inputs, input), &given.values))
    return false;
  array_shape *shape = &given.values.shape;
  bool is_one_line = shape->sizes[0] == 1 || width == 1;
  if (!rows_are_samples && is_one_line &&
      (shape_count(*shape) == count || inlay_tensor_rank(input_tensor(inputs, input)) != 2))
    *shape = (array_shape){1, {(int64_t)shape_count(*shape)}};

  if (first_row) {
    WARN(
        "%s: ignored what is above line %zu, and took the columns in order, not by their names: %s",
        cells->path, cells->rows[first_row].line, list_cells(cells, first_row - 1));
  } else if (counts_up(cells, 0)) {
    WARN("%s: took line %zu as data; remove it if it is a header", cells->path,
         cells->rows[0].line);
  }
  return give_input(inputs, input, given);
}

bool read_csv_inputs(feed *inputs, const char *path, int input) {
  table cells;
  if (!table_read(path, &cells)) return false;
  if (input != NO_INPUT) return read_matrix(inputs, &cells, input, inputs->settings->series);
  size_t header;
  if (find_header(inputs, &cells, &header)) return read_named_columns(inputs, &cells, header);
  if (inputs->input_count == 1) return read_matrix(inputs, &cells, 0, true);
  return FAIL(
      "%s: no row names the inputs; add a header with commas, semicolons or tabs between these: %s",
      path, all_input_names(inputs));
}
