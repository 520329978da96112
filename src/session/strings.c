/* Reading and writing the strings of a session's tensors. */
#include "kernels/text.h"
#include "session/session.h"

static ptrdiff_t width_of(const inlay_tensor *tensor) {
  return (ptrdiff_t)inlay_form_element_bytes(&tensor->form);
}

static char *cell_of(const inlay_tensor *tensor, size_t index) {
  if (inlay_tensor_type(tensor) != INLAY_STRING || !tensor->data ||
      index >= inlay_tensor_count(tensor))
    return NULL;
  return (char *)tensor->data + index * width_of(tensor);
}

size_t inlay_tensor_string_room(const inlay_tensor *tensor) {
  return tensor ? (size_t)tensor->form.string_room : 0;
}

const char *inlay_tensor_string(const inlay_tensor *tensor, size_t index, size_t *bytes) {
  const char *cell = cell_of(tensor, index);
  if (bytes) *bytes = cell ? (size_t)text_length(cell, width_of(tensor)) : 0;
  return cell ? cell + TEXT_HEADER : NULL;
}

inlay_status inlay_session_set_string(inlay_session *session, int input, size_t index,
                                      const char *text, size_t bytes, inlay_error *error) {
  const inlay_tensor *tensor = inlay_session_input(session, input);
  char *cell = cell_of(tensor, index);
  if (!cell)
    return inlay_session_refuse(session, error, "input %d has no string %zu", input, index);
  if (bytes && !text) return inlay_session_refuse(session, error, "the text is NULL");
  if (bytes > inlay_tensor_string_room(tensor))
    return inlay_session_refuse(session, error,
                                "input '%s' has room for strings of %zu bytes, not %zu; call "
                                "inlay_session_reserve_strings() first",
                                tensor->name, inlay_tensor_string_room(tensor), bytes);
  if (bytes) memmove(cell + TEXT_HEADER, text, bytes);
  text_finish(cell, width_of(tensor), (ptrdiff_t)bytes);
  return INLAY_OK;
}
