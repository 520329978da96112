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
  bool has_decimal_commas;
} table;

bool table_read(const char *path, table *cells);

/* Without the spaces around it; "" past the end of the row. */
const char *table_cell(const table *cells, size_t row, size_t column);

bool table_is_number(const table *cells, size_t row, size_t column);

/* Stores a cell in `values[index]`, or reports its line and column and what `values` is for. */
bool table_store(const table *cells, size_t row, size_t column, array *values, size_t index,
                 const char *purpose);

/* Reads all the numbers, below any title and header, as [rows, columns]. `*first_row` says where
 * they began. Strings begin on the first row. */
bool table_to_matrix(const table *cells, inlay_type type, const char *purpose, array *values,
                     size_t *first_row);

#endif
