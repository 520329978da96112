/* What the readers of inputs have in common. */
#ifndef CLI_INPUTS_SOURCES_H
#define CLI_INPUTS_SOURCES_H

#include "inputs/feed.h"

enum { NO_INPUT = -1 };

/* Reads a file's values for `input`, or with NO_INPUT for the inputs that the file names. */
typedef bool file_reader(feed *inputs, const char *path, int input);

file_reader read_npz_inputs, read_npy_input, read_csv_inputs, read_json_inputs, read_image_input;

/* A number, a string, a comma list or a JSON array, as typed on the command line. */
bool read_typed_input(feed *inputs, const char *text, int input);

option_parser parse_pixel_scale;

/* ---- given.c --------------------------------------------------------------------------------- */

const inlay_tensor *input_tensor(const feed *inputs, int input);

/* The type that values are read in: float32 for an input that --quantize applies to. */
inlay_type input_type(const feed *inputs, int input);

/* Its name, or its position if it has none. */
const char *input_name(const feed *inputs, int input);

/* For messages: `input "x"`, and `x (float32 [1, 4])`. */
const char *input_label(const feed *inputs, int input);
const char *input_summary(const feed *inputs, int input);
const char *all_input_names(const feed *inputs);

/* As the library finds it, or else the one input so named in another letter case. */
int find_input(const feed *inputs, const char *name);

/* These two report before they return NO_INPUT. The second is for values without a name. */
int require_input(const feed *inputs, const char *name, const char *source);
int require_sole_input(const feed *inputs, const char *source);

/* Converts the values to the input's type, and keeps them. */
bool give_input(feed *inputs, int input, given_input given);

#endif
