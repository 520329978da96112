/* The values that the command line gives to a session's inputs. */
#ifndef CLI_INPUTS_FEED_H
#define CLI_INPUTS_FEED_H

#include "arrays/array.h"
#include "base/names.h"
#include "options/shapes.h"

/* What black and white become. */
typedef struct pixel_scale {
  const char *name;
  double black, white;
} pixel_scale;

typedef struct input_settings {
  text_list files, assignments;
  shape_list shapes;
  bool series, zeros, quantize;
  const pixel_scale *scale; /* NULL leaves it to the input's type. */
} input_settings;

/* Fills an input_settings. */
extern const option input_options[];

typedef struct given_input {
  const char *source; /* The file or option that gave it; NULL if none did. */
  array values;       /* In the input's type. */
  bool is_stacked;    /* The first axis is the sample. Otherwise all samples share the values. */
  bool is_text;       /* So a flat list says nothing about the shape that is meant. */
  bool is_real;       /* The values are to be quantized, even without --quantize. */
  bool is_assigned;   /* By --input, which wins over a file of --inputs. */
} given_input;

typedef struct feed {
  inlay_session *session;
  const input_settings *settings;
  given_input *inputs;
  int input_count;
  size_t sample_count;
  bool is_series;
  name_list names; /* Both names of each input. */
} feed;

/* Reads every input that `settings` names, and resizes the session to fit them. */
bool feed_load(feed *inputs, inlay_session *session, const input_settings *settings);

/* Copies one sample into the session. */
void feed_sample(const feed *inputs, size_t sample);

/* Reports the failure of a run, and its sample if there are several. Returns false. */
bool feed_fail_sample(const feed *inputs, size_t sample, const inlay_error *error);

#endif
