#include "kernels/search.h"

#include "kernels/simd/simd.h"

/* `count` searches, a constant, go down the tree side by side so that their latencies overlap. */
KERNEL_INLINE void search_together(int count, int type, const search_tree *tree, const float *words,
                                   const void *values, ptrdiff_t at, char *out) {
  vf x[8];
  size_t position[8];
  const vf root = vf_load(words + tree->level[0]);
  UNROLL for (int i = 0; i < count; i++) {
    x[i] = vf_splat(search_value(type, values, at + i));
    position[i] = (unsigned)vm_count(vf_at_most(root, x[i]));
  }
  for (int level = 1; level < tree->depth; level++) {
    const float *keys = words + tree->level[level];
    UNROLL for (int i = 0; i < count; i++) {
      position[i] *= LANES;
      position[i] += (unsigned)vm_count(vf_at_most(vf_load(keys + position[i]), x[i]));
    }
  }
  const float *results = words + tree->results;
  UNROLL for (int i = 0; i < count; i++) memcpy(out + (at + i) * 4, results + position[i], 4);
}

KERNEL_INLINE void search_groups(int type, ptrdiff_t count, void *const *buffers, ptrdiff_t begin,
                                 ptrdiff_t end) {
  const void *values = buffers[0];
  const search_tree *trees = (const search_tree *)buffers[1];
  const float *words = (const float *)buffers[2];
  char *out = (char *)buffers[3];
  for (ptrdiff_t group = begin; group < end; group++) {
    ptrdiff_t at = group * count, stop = at + count;
    for (; at + 8 <= stop; at += 8) search_together(8, type, trees + group, words, values, at, out);
    for (; at < stop; at++) search_together(1, type, trees + group, words, values, at, out);
  }
}

KERNEL_INLINE int search_kernel(const search_params *p, void *const *buffers, void *scratch,
                                ptrdiff_t begin, ptrdiff_t end) {
  (void)scratch;
  if (!KERNEL_SPECIALIZES) {
    search_groups(p->type, p->count, buffers, begin, end);
    return FAULT_NONE;
  }
  switch (p->type) {
    case ELEMENT_I64: search_groups(ELEMENT_I64, p->count, buffers, begin, end); break;
    case ELEMENT_I32: search_groups(ELEMENT_I32, p->count, buffers, begin, end); break;
    default: search_groups(ELEMENT_F32, p->count, buffers, begin, end); break;
  }
  return FAULT_NONE;
}

EXPORT_KERNEL(search, search_params);
