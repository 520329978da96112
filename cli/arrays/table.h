/* A CSV file as rows of cells, with commas, semicolons or tabs between them. */
#ifndef CLI_ARRAYS_TABLE_H
#define CLI_ARRAYS_TABLE_H

#include "arrays/array.h"

typedef struct table_row {
  size_t line;       /* In the file, from 1. */
  size_t first_cell; /* In `cell_offsets`. */
  size_t width;      /* Up to the last cell that is not empty. */
} table_row;

/* Empty rows are left out, and there is at least one other. */
typedef struct table {
  const char *path;
  table_row *rows;
  size_t row_count;
  size_t *cell_offsets; /* In `text`. */
  char *text;
  bool has_decimal_commas, has_semicolons;
  bool points_may_group;      /* No cell shows that the point in 1.234 is a decimal one. */
  const size_t *kept_columns; /* If set, where each column is in the file. */
} table;

bool table_read(const char *path, table *cells);

/* Without the spaces around it; "" past the end of the row. */
const char *table_cell(const table *cells, size_t row, size_t column);

bool table_is_number(const table *cells, size_t row, size_t column);

/* Stores a cell in `values[index]`, or reports its line and column and what `values` is for. */
bool table_store(const table *cells, size_t row, size_t column, array *values, size_t index,
                 const char *purpose);

/* Whether a column has a number in `first_row` or below. */
bool table_has_number(const table *cells, size_t first_row, size_t column);

/* From `first_row` on, leaves only these columns, which are in rising order. */
void table_keep_columns(table *cells, size_t first_row, const size_t *columns, size_t count);

/* In a table of numbers, the row below any title and header; or else the number of rows. */
size_t table_first_data_row(const table *cells);

/* Reads every cell from row `first` on, as [rows, columns]. */
bool table_to_matrix(const table *cells, size_t first, inlay_type type, const char *purpose,
                     array *values);

#endif
