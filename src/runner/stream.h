/* Writing the format that logs and the pipe protocol share. A failure to write is kept: after one,
 * the functions here write nothing, and inlay_stream_status() gives it. */
#ifndef INLAY_RUNNER_STREAM_H
#define INLAY_RUNNER_STREAM_H

#include "runner/spec_json.h"

/* Start one as zeros. */
typedef struct inlay_stream {
  const char *path;
  bool is_open;
  int descriptor;
  double deadline; /* For a pipe that is full. */
  inlay_error failure;
  char *buffer;
  size_t used;
  json_t *counts;           /* Of the observations under each context's name. */
  json_t *count;            /* The one in `counts` that is in use. */
  json_t *header, *context; /* Lines that are yet to be written, or NULL. */
} inlay_stream;

/* Does all that can fail before the file is touched. `last_key` is "score" or "advice", and with a
 * NULL `last` is left out. */
inlay_status inlay_stream_prepare(inlay_stream *stream, inlay_pool *pool, const char *path,
                                  const inlay_spec *features, int count, const char *last_key,
                                  const inlay_spec *last, inlay_error *error);

/* Takes the descriptor, and sends the header. */
inlay_status inlay_stream_open(inlay_stream *stream, int descriptor, inlay_error *error);

/* Without flushing. */
void inlay_stream_close(inlay_stream *stream);

/* The name is written by the next observation, or by inlay_stream_put_context(). */
inlay_status inlay_stream_set_context(inlay_stream *stream, const char *name, inlay_error *error);
void inlay_stream_put_context(inlay_stream *stream);

/* Each of these two starts a record. Its values follow, and then a newline. The first returns
 * its number, which counts up in each context, and goes on if the context returns. */
int64_t inlay_stream_put_observation(inlay_stream *stream);
void inlay_stream_put_outcome(inlay_stream *stream, int64_t number);

void inlay_stream_put(inlay_stream *stream, const void *data, size_t bytes);
inlay_status inlay_stream_flush(inlay_stream *stream, inlay_error *error);
inlay_status inlay_stream_status(const inlay_stream *stream, inlay_error *error);

#endif
