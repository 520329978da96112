/* Finding, filling and binding a session's inputs and outputs. */
#include <inlay/delegate.h>
#include <stdlib.h>
#include <string.h>

#include "session/session.h"

int inlay_session_input_count(const inlay_session *session) {
  return session ? session->input_count : 0;
}

int inlay_session_output_count(const inlay_session *session) {
  return session ? session->output_count : 0;
}

inlay_tensor *inlay_session_input(const inlay_session *session, int index) {
  return index >= 0 && index < inlay_session_input_count(session) ? &session->ports[index] : NULL;
}

inlay_tensor *inlay_session_output(const inlay_session *session, int index) {
  if (index < 0 || index >= inlay_session_output_count(session)) return NULL;
  return &session->ports[session->input_count + index];
}

inlay_status inlay_index_ports(inlay_pool *pool, const inlay_tensor *ports, int count,
                               inlay_port_names *names, inlay_error *error) {
  *names = (inlay_port_names){.ports = ports, .count = count};
  /* From the weakest claim to the strongest. A tensor that the signature omits has the one string
   * as both its names. */
  for (int in_signature = 0; in_signature < 2; in_signature++)
    for (int i = count; i--;) {
      const char *name = in_signature ? ports[i].name : ports[i].source_name;
      if (in_signature && name == ports[i].source_name) continue;
      if (!inlay_index_put(pool, &names->by_name, name, strlen(name), &ports[i]))
        return inlay_fail_memory(error);
    }
  return INLAY_OK;
}

int inlay_find_port(const inlay_port_names *names, const char *name) {
  if (!name || !*name) return -1;
  const inlay_tensor *port = inlay_index_get(&names->by_name, name, strlen(name));
  if (port) return (int)(port - names->ports);
  if (name[strspn(name, "0123456789")] || (name[0] == '0' && name[1])) return -1;
  long position = strtol(name, NULL, 10);
  return position < names->count ? (int)position : -1;
}

int inlay_session_input_index(const inlay_session *session, const char *name) {
  return session ? inlay_find_port(&session->input_names, name) : -1;
}

int inlay_session_output_index(const inlay_session *session, const char *name) {
  return session ? inlay_find_port(&session->output_names, name) : -1;
}

static inlay_status check_buffer(const inlay_session *session, int port, const void *data,
                                 size_t bytes, inlay_error *error) {
  const inlay_tensor *tensor = &session->ports[port];
  size_t needed = inlay_tensor_bytes(tensor), alignment = inlay_type_size(tensor->form.type);
  if (tensor->form.type == INLAY_COMPLEX64 || tensor->form.type == INLAY_COMPLEX128) alignment /= 2;
  if (tensor->form.type == INLAY_STRING)
    return inlay_session_refuse(session, error, "'%s' holds strings, which cannot be bound",
                                tensor->name);
  if (bytes < needed)
    return inlay_session_refuse(session, error, "the buffer for '%s' has %zu bytes, but needs %zu",
                                tensor->name, bytes, needed);
  if (alignment && (uintptr_t)data % alignment)
    return inlay_session_refuse(session, error, "the buffer for '%s' must be aligned to %zu bytes",
                                tensor->name, alignment);
  uintptr_t start = (uintptr_t)data;
  /* Inputs may overlap one another, since nothing writes to them. */
  for (int i = port < session->input_count ? session->input_count : 0;
       i < session->input_count + session->output_count; i++) {
    uintptr_t other = (uintptr_t)session->ports[i].data;
    if (i != port && inlay_tensor_bytes(&session->ports[i]) &&
        start < other + inlay_tensor_bytes(&session->ports[i]) && other < start + needed)
      return inlay_session_refuse(
          session, error, "the buffer for '%s' overlaps that of '%s'; give an output its own",
          tensor->name, session->ports[i].name);
  }
  return INLAY_OK;
}

static inlay_status bind_port(inlay_session *session, inlay_tensor *tensor, const char *side,
                              int index, void *data, size_t bytes, inlay_error *error) {
  if (!tensor)
    return inlay_session_refuse(session, error, "there is no %s %d to bind", side, index);
  if (!session->instance.plan) return inlay_session_refuse_unready(session, error);
  int port = (int)(tensor - session->ports);
  if (port >= session->input_count && session->instance.plan->segment)
    return data ? inlay_session_refuse(session, error,
                                       "output '%s' cannot be bound, since a shape depends on "
                                       "data; fetch its pointer after each run",
                                       tensor->name)
                : INLAY_OK;
  if (port >= session->input_count) inlay_session_restore_output(session, port);
  if (data) INLAY_TRY(check_buffer(session, port, data, bytes, error));
  tensor->data = inlay_instance_bind(&session->instance, port, data);
  return INLAY_OK;
}

inlay_status inlay_session_bind_input(inlay_session *session, int index, const void *data,
                                      size_t bytes, inlay_error *error) {
  return bind_port(session, inlay_session_input(session, index), "input", index, (void *)data,
                   bytes, error);
}

inlay_status inlay_session_bind_output(inlay_session *session, int index, void *data, size_t bytes,
                                       inlay_error *error) {
  return bind_port(session, inlay_session_output(session, index), "output", index, data, bytes,
                   error);
}

inlay_status inlay_session_set_string(inlay_session *session, int input, size_t index,
                                      const char *text, size_t bytes, inlay_error *error) {
  const inlay_tensor *tensor = inlay_session_input(session, input);
  if (inlay_tensor_set_string(tensor, index, text, bytes)) return INLAY_OK;
  if (!inlay_tensor_string(tensor, index, NULL))
    return inlay_session_refuse(session, error, "input %d has no string %zu", input, index);
  if (bytes && !text) return inlay_session_refuse(session, error, "the text is NULL");
  return inlay_session_refuse(session, error,
                              "input '%s' has room for strings of %zu bytes, not %zu; call "
                              "inlay_session_reserve_strings() first",
                              tensor->name, inlay_tensor_string_room(tensor), bytes);
}
