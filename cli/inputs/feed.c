#include "inputs/feed.h"

#include <string.h>

#include "arrays/strings.h"
#include "base/files.h"
#include "base/memory.h"
#include "base/report.h"
#include "inputs/fit.h"
#include "inputs/sources.h"

#define FIELD(name) offsetof(input_settings, name)

const option input_options[] = {
    {"input", "NAME=VALUE", parse_repeated, FIELD(assignments),
     "One input: a number, a list such as 1,2,3, a JSON array, or a file"},
    {"inputs", "FILE", parse_repeated, FIELD(files),
     "Inputs from .npz, .npy, .csv, .json, .png or .jpg"},
    {"series", NULL, parse_flag, FIELD(series),
     "Run once for each entry of the arrays' first axis"},
    SHAPE_OPTION(FIELD(shapes)),
    {"zeros", NULL, parse_flag, FIELD(zeros), "Fill inputs that are not given with zeros"},
    {"quantize", NULL, parse_flag, FIELD(quantize),
     "Take real numbers for quantized inputs, not their stored integers"},
    {"scale", "RANGE", parse_pixel_scale, FIELD(scale),
     "What an image's pixels become: 0..1 (default for floats), -1..1 or 0..255"},
    {0},
};

static const struct {
  const char *extension;
  file_reader *read;
} readers[] = {
    {".npz", read_npz_inputs},  {".npy", read_npy_input},    {".csv", read_csv_inputs},
    {".tsv", read_csv_inputs},  {".json", read_json_inputs}, {".png", read_image_input},
    {".jpg", read_image_input}, {".jpeg", read_image_input},
};

static file_reader *reader_for(const char *path) {
  for (size_t i = 0; i < sizeof readers / sizeof *readers; i++)
    if (has_extension(path, readers[i].extension)) return readers[i].read;
  return NULL;
}

static bool read_inputs_file(feed *inputs, const char *path) {
  file_reader *read = reader_for(path);
  if (read) return read(inputs, path, NO_INPUT);
  comma_list extensions = {0};
  for (size_t i = 0; i < sizeof readers / sizeof *readers; i++)
    comma_list_add(&extensions, readers[i].extension);
  return FAIL("%s: cannot tell the format; the name must end in one of %s", path, extensions.text);
}

static bool read_assignment(feed *inputs, const char *assignment) {
  const char *equals = strchr(assignment, '='), *value = equals ? equals + 1 : assignment;
  int input = equals ? require_input(inputs, format("%.*s", (int)(equals - assignment), assignment),
                                     "--input")
                     : require_sole_input(inputs, "--input");
  if (input == NO_INPUT) return false;
  file_reader *read = reader_for(value);
  return read ? read(inputs, value, input) : read_typed_input(inputs, value, input);
}

static bool read_all(feed *inputs) {
  const input_settings *settings = inputs->settings;
  for (size_t i = 0; i < settings->assignments.count; i++)
    if (!read_assignment(inputs, settings->assignments.items[i])) return false;
  for (int i = 0; i < inputs->input_count; i++)
    inputs->inputs[i].is_assigned = inputs->inputs[i].source != NULL;
  for (size_t i = 0; i < settings->files.count; i++)
    if (!read_inputs_file(inputs, settings->files.items[i])) return false;
  return true;
}

static bool check_types(const feed *inputs) {
  for (int i = 0; i < inputs->input_count; i++)
    if (kind_of(input_type(inputs, i)) == KIND_NONE)
      return FAIL("%s has type %s; the command gives only numbers and strings",
                  input_label(inputs, i), inlay_type_name(input_type(inputs, i)));
  return true;
}

static bool check_none_missing(const feed *inputs) {
  comma_list missing = {0};
  for (int i = 0; i < inputs->input_count; i++)
    if (!inputs->inputs[i].source) comma_list_add(&missing, input_summary(inputs, i));
  if (!missing.count || inputs->settings->zeros) return true;
  return FAIL("no value for the input%s %s; use --input NAME=VALUE, --inputs FILE or --zeros",
              plural((size_t)missing.count), missing.text);
}

static bool count_samples(feed *inputs) {
  int first = NO_INPUT;
  for (int i = 0; i < inputs->input_count; i++) {
    const given_input *given = &inputs->inputs[i];
    if (!given->is_stacked) continue;
    size_t samples = (size_t)given->values.shape.sizes[0];
    if (first == NO_INPUT) {
      first = i;
      inputs->sample_count = samples;
      inputs->is_series = true;
    } else if (samples != inputs->sample_count) {
      return FAIL("%s: %s has %zu sample%s, but %s has %zu; the first axes must be equal",
                  given->source, input_label(inputs, i), samples, plural(samples),
                  input_label(inputs, first), inputs->sample_count);
    }
  }
  return true;
}

bool feed_load(feed *inputs, inlay_session *session, const input_settings *settings) {
  int count = inlay_session_input_count(session);
  *inputs = (feed){.session = session,
                   .settings = settings,
                   .inputs = allocate((size_t)count, sizeof(given_input)),
                   .input_count = count,
                   .sample_count = 1,
                   .is_series = settings->series};
  for (int i = 0; i < count; i++) {
    name_list_add(&inputs->names, inlay_tensor_name(input_tensor(inputs, i)), i);
    name_list_add(&inputs->names, inlay_tensor_source_name(input_tensor(inputs, i)), i);
  }
  name_list_sort(&inputs->names);
  inlay_error error;
  if (settings->shapes.count && apply_shapes(session, &settings->shapes, &error) != INLAY_OK)
    return FAIL("%s", error.message);
  return check_types(inputs) && read_all(inputs) && check_none_missing(inputs) &&
         count_samples(inputs) && fit_session(inputs);
}

/* fit_session() has made room for them. */
static void feed_strings(const feed *inputs, int input, size_t sample) {
  const given_input *given = &inputs->inputs[input];
  size_t count = inlay_tensor_count(input_tensor(inputs, input));
  for (size_t i = 0; i < count; i++) {
    size_t bytes;
    const char *text =
        array_string(&given->values, (given->is_stacked ? sample * count : 0) + i, &bytes);
    inlay_session_set_string(inputs->session, input, i, text, bytes, NULL);
  }
}

void feed_sample(const feed *inputs, size_t sample) {
  for (int i = 0; i < inputs->input_count; i++) {
    const given_input *given = &inputs->inputs[i];
    const inlay_tensor *tensor = input_tensor(inputs, i);
    size_t bytes = inlay_tensor_bytes(tensor);
    if (!given->source || !bytes) continue;
    if (given->values.type == INLAY_STRING) {
      feed_strings(inputs, i, sample);
      continue;
    }
    memcpy(inlay_tensor_data(tensor), given->values.data + (given->is_stacked ? sample * bytes : 0),
           bytes);
  }
}

bool feed_fail_sample(const feed *inputs, size_t sample, const inlay_error *error) {
  if (!inputs->is_series) return FAIL("%s", error->message);
  return FAIL("sample %zu (counting from 0): %s", sample, error->message);
}
