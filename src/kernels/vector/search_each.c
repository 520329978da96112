/* All the trees are gone down a level at a time, so no branch depends on the shape of any. */
#include "kernels/search.h"
#include "kernels/simd/simd.h"

KERNEL_INLINE uint32_t search_node(const float *keys, float x) {
  return (uint32_t)vm_count(vf_at_most(vf_load(keys), vf_splat(x)));
}

KERNEL_INLINE void search_roots(int type, ptrdiff_t groups, const void *values, const float *roots,
                                float *x, uint32_t *position) {
  for (ptrdiff_t i = 0; i < groups; i++) {
    x[i] = search_value(type, values, i);
    position[i] = search_node(roots + i * LANES, x[i]);
  }
}

KERNEL_INLINE int search_each_kernel(const search_each_params *params, void *const *buffers,
                                     void *scratch, ptrdiff_t begin, ptrdiff_t end) {
  (void)begin, (void)end;
  const search_each_params p = *params;
  const search_descent *descents = (const search_descent *)buffers[1];
  const int32_t *results = (const int32_t *)buffers[2];
  const float *words = (const float *)buffers[3];
  char *out = (char *)buffers[4];
  float *x = (float *)scratch;
  uint32_t *position = (uint32_t *)scratch + p.groups;
  switch (p.type) {
    case ELEMENT_I64: search_roots(ELEMENT_I64, p.groups, buffers[0], words, x, position); break;
    case ELEMENT_I32: search_roots(ELEMENT_I32, p.groups, buffers[0], words, x, position); break;
    default: search_roots(ELEMENT_F32, p.groups, buffers[0], words, x, position); break;
  }
  for (ptrdiff_t i = 0; i < p.descents; i++) {
    const search_descent to = descents[i];
    const uint32_t node = position[to.group] * LANES;
    position[to.group] = node + search_node(words + to.level + node, x[to.group]);
  }
  for (ptrdiff_t i = 0; i < p.groups; i++) memcpy(out + i * 4, words + results[i] + position[i], 4);
  return FAULT_NONE;
}

EXPORT_KERNEL(search_each, search_each_params);
