/* Kernels that work out positions, or write to them. */
#ifndef INLAY_KERNELS_INDEXING_H
#define INLAY_KERNELS_INDEXING_H

#include "kernels/kernel.h"

/* Buffers: coordinates, of integer `type`, as [item][rank]; each item's flat position as int32. */
typedef struct {
  int32_t type, rank, size[KERNEL_MAX_RANK];
} locate_params;
DECLARE_KERNEL(locate);

typedef enum {
  SCATTER_REPLACE,
  SCATTER_SUM,
  SCATTER_PRODUCT,
  SCATTER_MAX,
  SCATTER_MIN
} scatter_function;

/* Buffers: a table as [rows][inner], `count` int32 rows, and updates as [count][inner]; the table
 * after each update in turn. A negative row drops its update. There is one item. */
typedef struct {
  int32_t function, type, element_bytes, rows, inner, count;
} scatter_params;
DECLARE_KERNEL(scatter);

/* Buffers: bools in an array of these sizes; room for all their coordinates as int64, which
 * starts with those of the true ones and ends in zeros, and their count as int32. One item. */
typedef struct {
  int32_t count, rank, size[KERNEL_MAX_RANK];
} where_params;
DECLARE_KERNEL(where);

#endif
