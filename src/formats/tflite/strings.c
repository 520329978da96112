/* Constant strings. A buffer holds their count, the offset of each and of the end, and the bytes.
 */
#include <string.h>

#include "formats/tflite/reading.h"
#include "kernels/text.h"

inlay_status inlay_tflite_read_strings(tflite_reader *r, const uint8_t *stored, size_t bytes,
                                       inlay_tensor *tensor) {
  inlay_form *form = &tensor->form;
  int count = (int)inlay_shape_count(&form->shape);
  fb_vector header = {&r->file, stored, count + 2};
  if (bytes / 4 < (size_t)header.count || inlay_fb_integer_at(header, 0, 4) < count)
    return inlay_tflite_damaged(r, "it holds fewer than its %d strings", count);
  int64_t longest = 0;
  for (int i = 0; i < count; i++) {
    int64_t start = inlay_fb_integer_at(header, i + 1, 4),
            end = inlay_fb_integer_at(header, i + 2, 4);
    if (start < 0 || end < start || (size_t)end > bytes)
      return inlay_tflite_damaged(r, "its string %d lies outside its data", i);
    longest = inlay_max(longest, end - start);
  }
  INLAY_TRY(inlay_form_fit_strings(form, longest, r->error));
  char *cell;
  INLAY_TRY(inlay_tflite_allocate(r, (void *)&cell, inlay_form_bytes(form), 1));
  tensor->data = cell;
  ptrdiff_t width = (ptrdiff_t)inlay_form_element_bytes(form);
  for (int i = 0; i < count; i++, cell += width) {
    int64_t start = inlay_fb_integer_at(header, i + 1, 4);
    int64_t length = inlay_fb_integer_at(header, i + 2, 4) - start;
    memcpy(cell + TEXT_HEADER, stored + start, length);
    text_finish(cell, width, length);
  }
  return INLAY_OK;
}
