#include "outputs/results.h"

#include <string.h>

#include "arrays/npz.h"
#include "arrays/quantized.h"
#include "arrays/strings.h"
#include "base/json.h"
#include "base/memory.h"
#include "base/report.h"

/* A name becomes a path in a .npz file, which must unzip inside its folder. */
static const char *safe_name(const inlay_tensor *tensor, size_t position) {
  char *name = valid_utf8(inlay_tensor_name(tensor));
  if (*name == '/') *name = '_';
  for (char *up = name; (up = strstr(up, "..")); up++)
    if (up[2] == '/' || up[2] == '\\') up[0] = up[1] = '_';
  return *name ? name : format("%zu", position);
}

/* The first output to have a name keeps it. A later one gets its position after it. */
static void name_outputs(results *all, size_t first) {
  named_array *outputs = all->outputs;
  json_t *owners = json_object();
  for (size_t i = all->output_count; i--;) {
    outputs[i].name = safe_name(inlay_session_output(all->session, (int)(first + i)), i);
    json_object_set_new(owners, outputs[i].name, json_count(i));
  }
  for (size_t i = 0; i < all->output_count; i++) {
    const char *name = outputs[i].name;
    if ((size_t)json_integer_value(json_object_get(owners, name)) == i) continue;
    while (json_object_get(owners, name)) name = format("%s_%zu", name, i);
    json_object_set_new(owners, name, json_count(i));
    outputs[i].name = name;
  }
  json_decref(owners);
}

bool results_dump(results *all, size_t kept, const char *path) {
  results rest = *all;
  rest.outputs += kept;
  rest.output_count -= kept;
  all->output_count = kept;
  name_outputs(all, 0);
  name_outputs(&rest, kept);
  if (!rest.output_count) return FAIL("cannot write %s: the model computes no tensors", path);
  return npz_write(path, rest.outputs, rest.output_count);
}

static array_shape stacked_shape(const results *all, const inlay_tensor *tensor) {
  array_shape shape = shape_of_tensor(tensor);
  return all->is_series ? shape_of_series(all->sample_count, shape) : shape;
}

static bool create_arrays(results *all) {
  for (size_t i = 0; i < all->output_count; i++) {
    const inlay_tensor *tensor = inlay_session_output(all->session, (int)i);
    inlay_type type = inlay_tensor_type(tensor);
    if (kind_of(type) == KIND_NONE)
      return FAIL("output \"%s\" has type %s; the command shows only numbers and strings",
                  all->outputs[i].name, inlay_type_name(type));
    all->outputs[i].values = array_create(type, stacked_shape(all, tensor));
  }
  return true;
}

static void keep_strings(array *values, const inlay_tensor *tensor, size_t sample) {
  for (size_t i = 0, count = inlay_tensor_count(tensor); i < count; i++) {
    size_t bytes;
    const char *text = inlay_tensor_string(tensor, i, &bytes);
    array_set_string(values, sample * count + i, text, bytes);
  }
}

static bool keep_sample(results *all, size_t sample) {
  for (size_t i = 0; i < all->output_count; i++) {
    const inlay_tensor *tensor = inlay_session_output(all->session, (int)i);
    array *values = &all->outputs[i].values;
    if (!shapes_equal(values->shape, stacked_shape(all, tensor)))
      return FAIL("output \"%s\" is %s for sample %zu but %s for sample 0; run them separately",
                  all->outputs[i].name, shape_text(shape_of_tensor(tensor)), sample,
                  shape_text(shape_of_sample(values->shape)));
    size_t bytes = inlay_tensor_bytes(tensor);
    if (values->type == INLAY_STRING)
      keep_strings(values, tensor, sample);
    else if (bytes)
      memcpy(values->data + sample * bytes, inlay_tensor_data(tensor), bytes);
  }
  return true;
}

bool results_compute(results *all, const feed *inputs, size_t count) {
  *all = (results){inputs->session, allocate(count, sizeof(named_array)), count,
                   inputs->sample_count, inputs->is_series};
  name_outputs(all, 0);
  if (all->sample_count == 0) return create_arrays(all);
  for (size_t sample = 0; sample < all->sample_count; sample++) {
    feed_sample(inputs, sample);
    inlay_error error;
    if (inlay_session_run(inputs->session, &error) != INLAY_OK)
      return feed_fail_sample(inputs, sample, &error);
    /* Only a run settles a shape that depends on the data. */
    if (sample == 0 && !create_arrays(all)) return false;
    if (!keep_sample(all, sample)) return false;
  }
  return true;
}

void results_dequantize(results *all) {
  for (size_t i = 0; i < all->output_count; i++) {
    const inlay_tensor *tensor = inlay_session_output(all->session, (int)i);
    if (inlay_tensor_quantization(tensor))
      all->outputs[i].values = array_dequantize(tensor, &all->outputs[i].values);
  }
}
