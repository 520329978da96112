/* Sorts keys, and leaves out their repeats. */
#include "kernels/keys.h"

KERNEL_INLINE int order_compare(const order_keys_params *p, const char *keys, ptrdiff_t i,
                                ptrdiff_t j) {
  return key_order(keys + i * p->keys.width, p->keys, keys + j * p->keys.width, p->keys.width);
}

/* Merges neighbouring runs of `run` positions. Equal keys keep their order. */
KERNEL_INLINE void order_merge(const order_keys_params *p, const char *keys, const int32_t *from,
                               int32_t *to, ptrdiff_t run) {
  for (ptrdiff_t at = 0; at < p->count;) {
    const ptrdiff_t middle = smaller(at + run, p->count), end = smaller(middle + run, p->count);
    for (ptrdiff_t i = at, j = middle; at < end; at++)
      to[at] = j == end || (i < middle && order_compare(p, keys, from[i], from[j]) <= 0)
                   ? from[i++]
                   : from[j++];
  }
}

KERNEL_INLINE int order_keys_kernel(const order_keys_params *p, void *const *buffers, void *scratch,
                                    ptrdiff_t begin, ptrdiff_t end) {
  (void)begin, (void)end;
  const char *keys = (const char *)buffers[0];
  int32_t *out = (int32_t *)buffers[1], *order = out, *spare = (int32_t *)scratch, kept = 0;
  for (int32_t i = 0; i < p->count; i++) order[i] = i;
  for (ptrdiff_t run = 1; run < p->count; run *= 2) {
    int32_t *merged = spare;
    order_merge(p, keys, order, merged, run);
    spare = order;
    order = merged;
  }
  for (ptrdiff_t i = 0; i < p->count; i++)
    if (!kept || order_compare(p, keys, out[kept - 1], order[i]) != 0) out[kept++] = order[i];
  for (ptrdiff_t i = kept; i < p->count; i++) out[i] = out[kept - 1];
  *(int32_t *)buffers[2] = kept;
  return FAULT_NONE;
}

EXPORT_KERNEL(order_keys, order_keys_params);
