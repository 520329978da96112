#include "runner/stream.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "runner/descriptor.h"

enum { BUFFER_BYTES = 64 << 10 };

static inlay_status list_specs(const inlay_spec *specs, int count, json_t *list,
                               inlay_error *error) {
  for (int i = 0; i < count; i++) INLAY_TRY(inlay_spec_to_json(&specs[i], list, error));
  return INLAY_OK;
}

inlay_status inlay_stream_prepare(inlay_stream *stream, inlay_pool *pool, const char *path,
                                  const inlay_spec *features, int count, const char *last_key,
                                  const inlay_spec *last, inlay_error *error) {
  stream->path = inlay_pool_string(pool, path, strlen(path));
  stream->buffer = inlay_pool_data(pool, BUFFER_BYTES);
  stream->counts = json_pack("{s:i}", "", 0);
  stream->count = json_object_get(stream->counts, "");
  stream->deadline = INFINITY;
  if (!stream->path || !stream->buffer || !stream->counts) return inlay_fail_memory(error);

  json_t *first = json_array(), *second = json_array();
  inlay_status status = list_specs(features, count, first, error);
  if (status == INLAY_OK) status = list_specs(last, last != NULL, second, error);
  if (status == INLAY_OK) {
    stream->header =
        json_pack("{s:O,s:O*}", "features", first, last_key, json_array_get(second, 0));
    if (!stream->header) status = inlay_fail_memory(error);
  }
  json_decref(first);
  json_decref(second);
  return status;
}

static void drain(inlay_stream *stream) {
  if (stream->failure.status == INLAY_OK)
    inlay_write_all(stream->descriptor, stream->buffer, stream->used, stream->deadline,
                    &stream->failure);
  stream->used = 0;
}

void inlay_stream_put(inlay_stream *stream, const void *data, size_t bytes) {
  for (size_t done = 0; done < bytes;) {
    if (stream->used == BUFFER_BYTES) drain(stream);
    size_t room = BUFFER_BYTES - stream->used, part = bytes - done < room ? bytes - done : room;
    memcpy(stream->buffer + stream->used, (const char *)data + done, part);
    stream->used += part;
    done += part;
  }
}

static int put_piece(const char *text, size_t bytes, void *stream) {
  inlay_stream_put(stream, text, bytes);
  return 0;
}

/* Writes `*line` if there is one, and drops it. */
static void put_line(inlay_stream *stream, json_t **line) {
  if (!*line) return;
  if (json_dump_callback(*line, put_piece, stream, JSON_COMPACT) != 0)
    inlay_fail_memory(&stream->failure);
  inlay_stream_put(stream, "\n", 1);
  json_decref(*line);
  *line = NULL;
}

inlay_status inlay_stream_open(inlay_stream *stream, int descriptor, inlay_error *error) {
  stream->descriptor = descriptor;
  stream->is_open = true;
  put_line(stream, &stream->header);
  return inlay_stream_flush(stream, error);
}

void inlay_stream_close(inlay_stream *stream) {
  if (stream->is_open && close(stream->descriptor) != 0 && stream->failure.status == INLAY_OK)
    inlay_fail_system(&stream->failure, "write");
  json_decref(stream->header);
  json_decref(stream->counts);
  json_decref(stream->context);
}

inlay_status inlay_stream_set_context(inlay_stream *stream, const char *name, inlay_error *error) {
  json_error_t fault;
  json_t *line = json_pack_ex(&fault, 0, "{s:s}", "context", name);
  if (!line && json_error_code(&fault) == json_error_invalid_utf8)
    return inlay_fail(error, INLAY_BAD_ARGUMENT,
                      "%.400s: the context '%.200s' is not UTF-8; convert it", stream->path, name);
  if (!line || (!json_object_get(stream->counts, name) &&
                json_object_set_new(stream->counts, name, json_integer(0)) != 0)) {
    json_decref(line);
    return inlay_fail_memory(error);
  }
  json_decref(stream->context);
  stream->context = line;
  stream->count = json_object_get(stream->counts, name);
  return INLAY_OK;
}

void inlay_stream_put_context(inlay_stream *stream) { put_line(stream, &stream->context); }

/* Jansson would allocate, and these lines come with every decision. */
static void put_numbered(inlay_stream *stream, const char *key, int64_t number) {
  char line[48];
  int length = snprintf(line, sizeof line, "{\"%s\":%" PRId64 "}\n", key, number);
  inlay_stream_put(stream, line, (size_t)length);
}

int64_t inlay_stream_put_observation(inlay_stream *stream) {
  inlay_stream_put_context(stream);
  int64_t number = json_integer_value(stream->count);
  json_integer_set(stream->count, number + 1);
  put_numbered(stream, "observation", number);
  return number;
}

void inlay_stream_put_outcome(inlay_stream *stream, int64_t number) {
  put_numbered(stream, "outcome", number);
}

inlay_status inlay_stream_flush(inlay_stream *stream, inlay_error *error) {
  drain(stream);
  return inlay_stream_status(stream, error);
}

inlay_status inlay_stream_status(const inlay_stream *stream, inlay_error *error) {
  if (stream->failure.status == INLAY_OK) return INLAY_OK;
  return inlay_fail(error, stream->failure.status, "%.400s: %s", stream->path,
                    stream->failure.message);
}
