/* Fields from CSV: a row is an example, and the columns `name[0]`, `name[1]`... are one field. */
#include <stdlib.h>
#include <string.h>

#include "base/json.h"
#include "base/memory.h"
#include "base/report.h"
#include "train/fields.h"

static size_t count_numbers(const table *cells, size_t row) {
  size_t count = 0;
  for (size_t i = 0; i < cells->rows[row].width; i++) count += table_is_number(cells, row, i);
  return count;
}

/* Prose with commas can be wider than the table. A header and then numbers follow it. */
static bool is_wide_title(const table *cells, size_t row, size_t full) {
  return row + 2 < cells->row_count && cells->rows[row].width > full &&
         cells->rows[row + 1].width == full && !count_numbers(cells, row + 1) &&
         2 * count_numbers(cells, row + 2) >= full;
}

/* A title is narrower than the table, and has a word in it. A row that is most of the table's width
 * and lies just above numbers is rather a header that lacks a name, which is reported later. */
static size_t skip_titles(const table *cells) {
  size_t middle = cells->rows[cells->row_count / 2].width;
  size_t last = cells->rows[cells->row_count - 1].width, full = middle > last ? middle : last;
  size_t row = 0;
  for (size_t width; (width = cells->rows[row].width) < full; row++)
    if (count_numbers(cells, row) == width ||
        (2 * width > full && 2 * count_numbers(cells, row + 1) > full))
      break;
  return row + is_wide_title(cells, row, full);
}

/* Whether the row's numbers read 0, 1, 2 and so on, as pandas heads columns that have no names. */
static bool counts_up(const table *cells, size_t row) {
  size_t next = 0;
  for (size_t i = 0; i < cells->rows[row].width; i++)
    if (table_is_number(cells, row, i) &&
        strcmp(table_cell(cells, row, i), format("%zu", next++)) != 0)
      return false;
  return next > 1;
}

static bool is_header(const table *cells, size_t row) {
  size_t numbers = count_numbers(cells, row);
  if (!numbers) return true;
  if (!counts_up(cells, row) || row + 1 == cells->row_count) return false;
  if (count_numbers(cells, row + 1) > numbers) return true;
  WARN("%s: took line %zu as data; remove it if it is a header", cells->path,
       cells->rows[row].line);
  return false;
}

static size_t column_count(const field *columns) { return (size_t)columns->values.shape.sizes[1]; }

bool join_columns(field *joined, const field *more) {
  if (!joined->name) return *joined = *more, joined->is_joined = false, true;
  if (!joined->cells || joined->cells != more->cells)
    return FAIL("%s: \"%s\" and \"%s\" cannot be joined; only columns of one CSV file can",
                more->path, joined->name, more->name);
  size_t count = column_count(joined), added = column_count(more);
  if (!joined->is_joined)
    joined->columns =
        memcpy(allocate(count, sizeof(size_t)), joined->columns, count * sizeof(size_t));
  joined->is_joined = true;
  joined->columns = reserve(joined->columns, count + added, sizeof(size_t));
  memcpy(joined->columns + count, more->columns, added * sizeof(size_t));
  joined->values.shape.sizes[1] += (int64_t)added;
  return true;
}

/* Whether the heading is `name[element]`, and if so how long the name is. */
static bool parse_element(const char *heading, int *length, size_t *element) {
  const char *bracket = strrchr(heading, '[');
  if (!bracket || bracket[1] < '0' || bracket[1] > '9') return false;
  char *end;
  *element = strtoull(bracket + 1, &end, 10);
  *length = (int)(bracket - heading);
  return strcmp(end, "]") == 0;
}

/* `places` maps each heading to its column. */
static void gather_elements(field *group, const json_t *places) {
  size_t count = 0;
  for (const json_t *place;
       (place = json_object_get(places, format("%s[%zu]", group->name, count))); count++) {
    group->columns = reserve(group->columns, count + 1, sizeof *group->columns);
    group->columns[count] = (size_t)json_integer_value(place);
  }
  group->values.shape.sizes[1] = (int64_t)count;
}

static field one_column(field like, const char *name, size_t column) {
  like.name = name;
  like.columns = allocate(1, sizeof *like.columns);
  like.columns[0] = column;
  return like;
}

/* A column with no heading, such as pandas's index, is left out. */
static bool add_named(field like, size_t width, json_t *places, field_list *fields) {
  const table *cells = like.cells;
  size_t header = like.first_row - 1;
  for (size_t i = 0; i < width; i++) {
    const char *heading = table_cell(cells, header, i);
    if (*heading && json_object_get(places, heading))
      return FAIL("%s: line %zu: two columns are called \"%s\"; rename one", like.path,
                  cells->rows[header].line, heading);
    if (json_object_set_new_nocheck(places, heading, json_count(i)) != 0) exit_out_of_memory();
  }
  for (size_t i = 0; i < width; i++) {
    const char *heading = table_cell(cells, header, i);
    int length;
    size_t element;
    field group = like;
    if (parse_element(heading, &length, &element)) group.name = format("%.*s", length, heading);
    if (!group.name || !json_object_get(places, format("%s[0]", group.name))) {
      if (*heading) add_field(fields, one_column(like, heading, i));
    } else if (element == 0) {
      gather_elements(&group, places);
      add_field(fields, group);
    } else if (!json_object_get(places, format("%s[%zu]", group.name, element - 1))) {
      return FAIL("%s: there is a column %s, but %s[%zu] is missing", like.path, heading,
                  group.name, element - 1);
    }
  }
  return true;
}

bool read_table_fields(const char *path, field_list *fields) {
  table *cells = allocate(1, sizeof *cells);
  if (!table_read(path, cells)) return false;
  size_t top = skip_titles(cells), width = cells->rows[top].width, before = fields->count;
  bool has_header = is_header(cells, top);
  size_t first_row = top + has_header, rows = cells->row_count - first_row;
  if (!rows) return FAIL("%s: there are no rows of examples, only words", path);
  for (size_t row = first_row; row < cells->row_count; row++)
    if (cells->rows[row].width > width)
      return FAIL(
          "%s: line %zu has %zu cells, but line %zu has %zu; make the rows alike, and write "
          "numbers without commas",
          path, cells->rows[row].line, cells->rows[row].width, cells->rows[top].line, width);
  if (top) WARN("%s: ignored what is above line %zu", path, cells->rows[top].line);

  field like = {.path = path,
                .is_nameless = !has_header,
                .values.shape = {2, {(int64_t)rows, 1}},
                .cells = cells,
                .first_row = first_row,
                .has_header = has_header};
  if (!has_header) {
    for (size_t i = 0; i < width; i++)
      add_field(fields, one_column(like, format("column%zu", i + 1), i));
    return true;
  }
  json_t *places = json_object();
  bool ok = add_named(like, width, places, fields);
  json_decref(places);
  return ok && (fields->count > before || FAIL("%s: no column has a name", path));
}

bool read_columns(field *columns, inlay_type type, const char *purpose) {
  columns->values = array_create(type, columns->values.shape);
  for (size_t row = columns->first_row, index = 0; row < columns->cells->row_count; row++)
    for (size_t i = 0; i < column_count(columns); i++)
      if (!table_store(columns->cells, row, columns->columns[i], &columns->values, index++,
                       purpose))
        return false;
  return true;
}
