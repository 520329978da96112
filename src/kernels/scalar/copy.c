/* The strided copy. */
#include "kernels/copy.h"
#include "kernels/items.h"

KERNEL_INLINE void copy_lines(ptrdiff_t bytes, const copy_params *p, const char *from, char *to,
                              ptrdiff_t begin, ptrdiff_t end) {
  const int last = p->rank - 1;
  const ptrdiff_t from_step = p->from[last], to_step = p->to[last], parts = p->parts;
  for (ptrdiff_t line = row_of_item(begin, parts); line * parts < end; line++) {
    const item_span span = items_in_row(line, parts, begin, end);
    const ptrdiff_t stop = smaller(span.end * p->part_runs, p->size[last]);
    const char *source = from + strided_offset(last, p->size, p->from, line);
    char *target = to + strided_offset(last, p->size, p->to, line);
    for (ptrdiff_t i = span.first * p->part_runs; i < stop; i++)
      copy_run(target + i * to_step, source + i * from_step, bytes);
  }
}

KERNEL_INLINE void copy_long_runs(const copy_params *p, const char *from, char *to, ptrdiff_t begin,
                                  ptrdiff_t end) {
  const ptrdiff_t parts = p->parts / p->size[p->rank - 1];
  for (ptrdiff_t run = row_of_item(begin, parts); run * parts < end; run++) {
    const item_span span = items_in_row(run, parts, begin, end);
    const ptrdiff_t first = span.first * COPY_PART;
    memcpy(to + strided_offset(p->rank, p->size, p->to, run) + first,
           from + strided_offset(p->rank, p->size, p->from, run) + first,
           (size_t)(smaller(span.end * COPY_PART, p->run) - first));
  }
}

KERNEL_INLINE int copy_kernel(const copy_params *p, void *const *buffers, void *scratch,
                              ptrdiff_t begin, ptrdiff_t end) {
  (void)scratch;
  const char *from = (const char *)buffers[0] + p->from_start;
  char *to = (char *)buffers[1] + p->to_start;
  if (!p->part_runs) {
    copy_long_runs(p, from, to, begin, end);
    return FAULT_NONE;
  }
  WITH_RUN(p->run, copy_lines(bytes, p, from, to, begin, end))
  return FAULT_NONE;
}

EXPORT_KERNEL(copy, copy_params);
