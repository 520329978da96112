#include "kernels/vector/functions.h"
#include "kernels/vector/widen.h"

/* It may write to the end of a vector, which a load can then follow at once. */
KERNEL_INLINE void map_gather(int type, const void *data, map_run run, float *to) {
  if (type == ELEMENT_F32 && !run.repeats) {
    for (ptrdiff_t i = 0; i < run.count; i += LANES)
      vf_store(to + i, vf_load_up_to((const float *)data + run.offset + i, run.count - i));
    return;
  }
  if (type != ELEMENT_F32) widen_to_float(type, data, run.offset, run.repeats ? 1 : run.count, to);
  if (!run.repeats) return;
  const vf value = vf_splat(type == ELEMENT_F32 ? ((const float *)data)[run.offset] : *to);
  for (ptrdiff_t i = 0; i < run.count; i += LANES) vf_store(to + i, value);
}

/* Gives `count` elements of an input as whole vectors: where they lie, or gathered in `slot`. */
KERNEL_INLINE map_operand map_read(const map_params *p, const map_input *input, const void *data,
                                   ptrdiff_t at, ptrdiff_t count, float *slot) {
  map_operand operand = {slot, LANES};
  map_run run = map_run_at(p, input, at, count);
  if (run.count == count && input->type == ELEMENT_F32) {
    if (run.repeats) {
      vf_store(slot, vf_splat(((const float *)data)[run.offset]));
      operand.step = 0;
      return operand;
    }
    if (count % LANES == 0) {
      operand.at = (const float *)data + run.offset;
      return operand;
    }
  }
  /* Stale bytes in the spare lanes might be subnormal, and slow. */
  vf_store(slot + (count - 1) / LANES * LANES, vf_zero());
  for (ptrdiff_t done = 0, rows_left = 0;;) {
    map_gather(input->type, data, run, slot + done);
    done += run.count;
    if (done == count) return operand;
    /* The next row along the axis before is found without dividing. */
    const uint32_t row = (uint32_t)p->size[p->rank - 1], rows = (uint32_t)p->size[p->rank - 2];
    if (rows_left--) {
      run.offset += input->stride[p->rank - 2];
      run.count = smaller(row, count - done);
    } else {
      run = map_run_at(p, input, at + done, count - done);
      rows_left = rows - 1 - (uint32_t)(at + done) / row % rows;
    }
  }
}

KERNEL_INLINE void map_block(const map_params *p, void *const *buffers, float *slot, ptrdiff_t at,
                             ptrdiff_t count) {
  const int slot_floats = MAP_SLOT_BYTES / sizeof(float), last = p->step_count - 1;
  const int direct = p->steps[last].type == ELEMENT_F32 && count % LANES == 0;
  void *out = buffers[p->input_count];
  map_operand slots[MAP_INPUTS + MAP_STEPS];
  UNROLL_IF_KNOWN for (int i = 0; i < p->input_count; i++, slot += slot_floats) slots[i] =
      map_read(p, &p->inputs[i], buffers[i], at, count, slot);
  UNROLL_IF_KNOWN for (int i = 0; i <= last; i++) {
    float *result = i == last && direct ? (float *)out + at : slot + (ptrdiff_t)i * slot_floats;
    map_apply(&p->steps[i], slots, (count + LANES - 1) / LANES, result);
    slots[p->input_count + i].at = result;
    slots[p->input_count + i].step = LANES;
  }
  const float *result = slot + (ptrdiff_t)last * slot_floats;
  if (p->steps[last].type != ELEMENT_F32)
    narrow_from_float(p->steps[last].type, result, count, out, at);
  else if (!direct)
    widen_to_float(ELEMENT_F32, result, 0, count, (float *)out + at);
}

KERNEL_INLINE int map_kernel(const map_params *p, void *const *buffers, void *scratch,
                             ptrdiff_t begin, ptrdiff_t end) {
  const uint32_t row = (uint32_t)p->size[p->rank - 1];
  /* A block that keeps to one long row reads broadcast inputs where they lie. */
  const int by_row = p->rank > 1 && row % LANES == 0 && row >= MAP_BLOCK / 2;
  const ptrdiff_t stop = smaller(end * MAP_BLOCK, p->count);
  for (ptrdiff_t at = begin * MAP_BLOCK, count; at < stop; at += count) {
    count = smaller(MAP_BLOCK, stop - at);
    if (by_row) count = smaller(count, row - (uint32_t)at % row);
    map_block(p, buffers, (float *)scratch, at, count);
  }
  return FAULT_NONE;
}

EXPORT_KERNEL(map, map_params);
