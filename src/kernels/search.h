/* Bucket search: how many boundaries are at most each value. A NaN counts them all.
 *
 * The distinct boundaries form a tree whose nodes are one vector each, so a level costs one
 * comparison and no branch. A level lists the last key of each full node of the level below, and
 * is padded with NaNs, which never count. The position in the lowest level indexes the results. */
#ifndef INLAY_KERNELS_SEARCH_H
#define INLAY_KERNELS_SEARCH_H

#include "kernels/kernel.h"

enum { SEARCH_MAX_DEPTH = 14 };

/* Where each level starts among the 4-byte words, from the root down, and where the results do. */
typedef struct {
  int32_t depth, results, level[SEARCH_MAX_DEPTH];
} search_tree;

/* Buffers: values as [groups][count], a search_tree for each group, the words; the results, which
 * are 4 bytes each. An item is a group. */
typedef struct {
  int32_t type, count;
} search_params;
DECLARE_KERNEL(search);

#endif
