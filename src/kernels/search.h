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

/* A step down one group's tree, to the level that starts at word `level`. */
typedef struct {
  int32_t group, level;
} search_descent;

/* For groups of one value. Buffers: the values; the descents, level by level; where each group's
 * results start, as int32; the words, which start with the roots; the results. There is one item.
 * Scratch holds 8 bytes for each group. */
typedef struct {
  int32_t type, groups, descents;
} search_each_params;
DECLARE_KERNEL(search_each);

KERNEL_INLINE float search_value(int type, const void *values, ptrdiff_t at) {
  if (type == ELEMENT_I64) return (float)((const int64_t *)values)[at];
  if (type == ELEMENT_I32) return (float)((const int32_t *)values)[at];
  float x = ((const float *)values)[at];
  return x < INFINITY ? x : INFINITY;
}

#endif
