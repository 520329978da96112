#include "arrays/table.h"

#include <csv.h>
#include <string.h>

#include "arrays/strings.h"
#include "base/files.h"
#include "base/memory.h"
#include "base/report.h"

#define DIGITS "0123456789"

/* ---- Splitting ------------------------------------------------------------------------------- */

typedef struct splitter {
  table *cells;
  table_row row; /* The one being read. */
  size_t line, cell_count, text_bytes;
  bool follows_return;
} splitter;

static void add_cell(void *content, size_t length, void *context) {
  splitter *state = context;
  table *cells = state->cells;
  const char *start = content;
  for (size_t i = 0; i < length; i++) state->line += start[i] == '\n';
  while (length && *start == ' ') start++, length--;
  while (length && start[length - 1] == ' ') length--;

  cells->cell_offsets = reserve(cells->cell_offsets, state->cell_count + 1, sizeof(size_t));
  cells->cell_offsets[state->cell_count++] = state->text_bytes;
  cells->text = reserve(cells->text, state->text_bytes + length + 1, 1);
  if (length) memcpy(cells->text + state->text_bytes, start, length);
  state->text_bytes += length;
  cells->text[state->text_bytes++] = '\0';
  if (length) state->row.width = state->cell_count - state->row.first_cell;
  state->follows_return = false;
}

static void end_row(int terminator, void *context) {
  splitter *state = context;
  table *cells = state->cells;
  if (state->row.width) {
    cells->rows = reserve(cells->rows, cells->row_count + 1, sizeof *cells->rows);
    cells->rows[cells->row_count++] = state->row;
  }
  if (!(terminator == '\n' && state->follows_return)) state->line++;
  state->follows_return = terminator == '\r';
  state->row = (table_row){.line = state->line, .first_cell = state->cell_count};
}

/* Returns 0, or the line with a quote that never closes. */
static size_t split(const char *text, char separator, table *cells) {
  cells->row_count = 0;
  splitter state = {.cells = cells, .row.line = 1, .line = 1};
  struct csv_parser parser;
  csv_init(&parser, CSV_REPALL_NL);
  csv_set_delim(&parser, (unsigned char)separator);
  csv_set_blk_size(&parser, 1 << 16);
  if (csv_parse(&parser, text, strlen(text), add_cell, end_row, &state) != strlen(text))
    exit_out_of_memory();
  /* A stray quote inside a cell is harmless, but an open one would swallow the rows after it. */
  csv_set_opts(&parser, CSV_REPALL_NL | CSV_STRICT | CSV_STRICT_FINI);
  bool is_closed = csv_fini(&parser, add_cell, end_row, &state) == 0;
  csv_free(&parser);
  return is_closed ? 0 : state.row.line;
}

/* The last rows are data, whatever title stands above them. */
static bool last_rows_have_columns(const table *cells) {
  size_t count = cells->row_count;
  return count && cells->rows[count - 1].width > 1 &&
         (count == 1 || cells->rows[count - 2].width > 1);
}

/* Commas come last, because a file with another separator may have them inside its numbers. */
static char choose_separator(const char *text, table *cells) {
  for (const char *separator = "\t;"; *separator; separator++) {
    if (!strchr(text, *separator) || split(text, *separator, cells) != 0) continue;
    bool ends_with_separator = strchr("\r\n", strrchr(text, *separator)[1]);
    if (last_rows_have_columns(cells) || (ends_with_separator && !strchr(text, ',')))
      return *separator;
  }
  return ',';
}

/* 0,5 and 12,25 can only have a decimal mark, but 1,234 and 1.234 may be over a thousand. */
static bool proves_decimal_mark(const char *cell, char mark) {
  cell += *cell == '-';
  size_t whole = strspn(cell, DIGITS);
  if (!whole || cell[whole] != mark) return false;
  size_t fraction = strspn(cell + whole + 1, DIGITS);
  if (!fraction || !strchr("eE", cell[whole + 1 + fraction])) return false;
  return fraction != 3 || whole > 3 || *cell == '0';
}

static bool has_decimal_mark(const table *cells, char mark) {
  for (size_t row = 0; row < cells->row_count; row++)
    for (size_t column = 0; column < cells->rows[row].width; column++)
      if (proves_decimal_mark(table_cell(cells, row, column), mark)) return true;
  return false;
}

bool table_read(const char *path, table *cells) {
  *cells = (table){.path = path};
  const char *text = read_text_file(path);
  if (!text) return false;
  /* Excel's way to state the separator is a first line such as "sep=;". */
  bool is_stated = strncmp(text, "sep=", 4) == 0 && text[4];
  char separator = is_stated ? text[4] : choose_separator(text, cells);
  size_t open_quote = split(is_stated ? text + 5 : text, separator, cells);
  if (open_quote) return FAIL("%s: line %zu: a quote is never closed", path, open_quote);
  if (!cells->row_count) return FAIL("%s: every cell is empty", path);
  cells->has_decimal_commas = separator != ',' && has_decimal_mark(cells, ',');
  cells->points_may_group = separator != ',' && !has_decimal_mark(cells, '.');
  cells->has_semicolons = separator == ';';
  return true;
}

/* ---- Cells ----------------------------------------------------------------------------------- */

const char *table_cell(const table *cells, size_t row, size_t column) {
  if (column >= cells->rows[row].width) return "";
  return cells->text + cells->cell_offsets[cells->rows[row].first_cell + column];
}

static bool parse_cell(const table *cells, const char *cell, number *value) {
  if (!cells->has_decimal_commas) return number_parse(cell, value);
  if (strchr(cell, '.')) return false;
  char *copy = format("%s", cell), *comma = strchr(copy, ',');
  if (comma) *comma = '.';
  bool ok = number_parse(copy, value);
  release(copy);
  return ok;
}

bool table_is_number(const table *cells, size_t row, size_t column) {
  number value;
  return parse_cell(cells, table_cell(cells, row, column), &value);
}

bool table_has_number(const table *cells, size_t first_row, size_t column) {
  for (size_t row = first_row; row < cells->row_count; row++)
    if (table_is_number(cells, row, column)) return true;
  return false;
}

void table_keep_columns(table *cells, size_t first_row, const size_t *columns, size_t count) {
  for (table_row *row = cells->rows + first_row; row < cells->rows + cells->row_count; row++) {
    size_t *offsets = cells->cell_offsets + row->first_cell, kept = 0;
    for (; kept < count && columns[kept] < row->width; kept++)
      offsets[kept] = offsets[columns[kept]];
    row->width = kept;
  }
  cells->kept_columns = columns;
}

static const char *why_not_a_number(const table *cells, const char *cell, inlay_type type) {
  if (!*cell) return format("empty%s", missing_value_advice(type));
  if (cell[strspn(cell, DIGITS "+-.,")] == '\0' && strpbrk(cell, ",."))
    return format("ambiguous; write it with a decimal %s and no thousands separator",
                  cells->has_decimal_commas ? "comma, like the others," : "point");
  return format("not a number in the form -1234.5%s", missing_value_advice(type));
}

/* Programs write tabs and three decimals too, so with tabs only a whole number is in doubt. */
static bool may_be_thousands(const table *cells, const char *cell, inlay_type type) {
  if (!cells->points_may_group || (!cells->has_semicolons && kind_of(type) == KIND_FLOAT))
    return false;
  cell += *cell == '-';
  const char *point = cell + strspn(cell, DIGITS);
  return point > cell && *point == '.' && strspn(point + 1, DIGITS) == 3 && !point[4];
}

bool table_store(const table *cells, size_t row, size_t column, array *values, size_t index,
                 const char *purpose) {
  const char *cell = table_cell(cells, row, column);
  if (values->type == INLAY_STRING) {
    array_set_string(values, index, cell, strlen(cell));
    return true;
  }
  number value;
  const char *problem;
  if (!parse_cell(cells, cell, &value))
    problem = why_not_a_number(cells, cell, values->type);
  else if (may_be_thousands(cells, cell, values->type))
    problem = "ambiguous; remove a thousands separator, or add a 0 to the decimals";
  else
    problem = number_store(values->type, values->data, index, value);
  if (!problem) return true;
  return FAIL(
      "%s: line %zu, column %zu, for %s: \"%.40s\" is %s", cells->path, cells->rows[row].line,
      (cells->kept_columns ? cells->kept_columns[column] : column) + 1, purpose, cell, problem);
}

/* ---- A table of nothing but numbers ---------------------------------------------------------- */

/* A row of data has numbers for the most part, so that one with a flaw is reported, not skipped.
 * A narrower row such as "Rows,150" is part of a title. */
static bool is_data(const table *cells, size_t row) {
  size_t width = cells->rows[row].width, numbers = 0, words = 0;
  for (size_t column = 0; column < width; column++) {
    const char *cell = table_cell(cells, row, column);
    if (table_is_number(cells, row, column) || (*cell && !cell[strspn(cell, DIGITS "+-.,")])) {
      numbers++;
    } else {
      words += *cell != '\0';
    }
  }
  return numbers && (!words || width >= cells->rows[cells->row_count - 1].width);
}

size_t table_first_data_row(const table *cells) {
  size_t row = 0;
  while (row < cells->row_count && !is_data(cells, row)) row++;
  return row;
}

bool table_to_matrix(const table *cells, size_t first, inlay_type type, const char *purpose,
                     array *values) {
  size_t width = cells->rows[first].width;
  for (size_t row = first; row < cells->row_count; row++)
    if (cells->rows[row].width != width)
      return FAIL("%s: line %zu has %zu value%s, but line %zu has %zu; make the rows alike",
                  cells->path, cells->rows[row].line, cells->rows[row].width,
                  plural(cells->rows[row].width), cells->rows[first].line, width);

  *values =
      array_create(type, (array_shape){2, {(int64_t)(cells->row_count - first), (int64_t)width}});
  for (size_t row = first, index = 0; row < cells->row_count; row++)
    for (size_t column = 0; column < width; column++)
      if (!table_store(cells, row, column, values, index++, purpose)) return false;
  return true;
}
