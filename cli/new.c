/* inlay new: writes an untrained network. */
#include <inlay/convert.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/report.h"
#include "commands.h"
#include "new/features.h"
#include "new/output_spec.h"
#include "options/options.h"

typedef struct input_list {
  inlay_network_input *items; /* What is not given is INLAY_TYPE_UNKNOWN, or of rank -1. */
  size_t count;
} input_list;

typedef struct new_settings {
  inlay_network_options options;
  const char *output, *data, *spec;
  input_list inputs;
  text_list excepted;
  int64_t *widths; /* The first is 0 until the inputs have told it, if they are to. */
} new_settings;

static bool parse_size(const char *text, int64_t *size) {
  int count;
  return !parse_count(text, &count) && (*size = count);
}

static bool parse_widths(const char *text, new_settings *settings) {
  int count = 0;
  for (char *rest = format("%s", text), *item; (item = strsep(&rest, ",")); count++) {
    settings->widths = reserve(settings->widths, count + 1, sizeof *settings->widths);
    settings->widths[count] = 0;
    if ((count || strcmp(item, "auto") != 0) && !parse_size(item, &settings->widths[count]))
      return false;
  }
  settings->options.widths = settings->widths;
  settings->options.width_count = count;
  return count > 1;
}

static const char *parse_activation(const char *text, void *field) {
  comma_list names = {0};
  for (inlay_activation a = INLAY_ACTIVATION_NONE; inlay_activation_name(a); a++) {
    if (strcmp(text, inlay_activation_name(a)) == 0) return *(inlay_activation *)field = a, NULL;
    comma_list_add(&names, inlay_activation_name(a));
  }
  return format("one of %s", names.text);
}

static inlay_type type_named(const char *name) {
  for (inlay_type type = INLAY_FLOAT32; type <= INLAY_BOOL; type++)
    if (strcmp(name, inlay_type_name(type)) == 0) return type;
  return INLAY_TYPE_UNKNOWN;
}

static const char *parse_input(const char *text, void *field) {
  const char *expected = "a name, perhaps with a type and sizes, as in mask=int64,33";
  char *name = format("%s", text), *rest = strrchr(name, '=');
  inlay_network_input input = {name, INLAY_TYPE_UNKNOWN, -1, {0}};
  if (rest) {
    *rest++ = '\0';
    input.type = type_named(strsep(&rest, ","));
    if (input.type == INLAY_TYPE_UNKNOWN) return expected;
  }
  if (rest) input.rank = 0;
  for (char *size; (size = strsep(&rest, ","));)
    if (input.rank == INLAY_MAX_RANK || !parse_size(size, &input.shape[input.rank++]))
      return expected;
  input_list *list = field;
  list->items = reserve(list->items, list->count + 1, sizeof *list->items);
  list->items[list->count++] = input;
  return NULL;
}

#define FIELD(name) offsetof(new_settings, name)

static const option new_options[] = {
    {"output", "FILE", parse_text, FIELD(output), "The .tflite or .circle to write (required)"},
    {"activation", "NAME", parse_activation, FIELD(options.activation),
     "After each hidden layer: relu (default), tanh, sigmoid, gelu, elu or none"},
    {"last", "NAME", parse_activation, FIELD(options.last_activation),
     "After the last layer: softmax, or one of those (default: none)"},
    {"seed", "N", parse_uint64, FIELD(options.seed), "The seed for the weights (default: 0)"},
    {"data", "FILE", parse_text, FIELD(data),
     "Take the inputs from .npz, .npy or CSV, and standardise them as it suggests"},
    {"input", "NAME[=TYPE[,SIZE...]]", parse_input, FIELD(inputs),
     "An input; may be repeated (default: all in the data, or else one)"},
    {"except", "NAME", parse_repeated, FIELD(excepted),
     "An array or column of the data that is no input; may be repeated"},
    {"log-scale", NULL, parse_flag, FIELD(options.log_scale),
     "First take sign(x) * log(1 + |x|) of each input, as suits counts and costs"},
    {"result", "NAME", parse_text, FIELD(options.output),
     "What the last layer's output is called (default: output)"},
    {"decision", "NAME", parse_text, FIELD(options.decision),
     "Add an int64 output: the position of the largest result"},
    {"signature", "NAME", parse_text, FIELD(options.signature),
     "What the entry point is called (default: serving_default; LLVM wants action)"},
    {"spec", "FILE", parse_text, FIELD(spec), "Also write LLVM's output_spec.json there"},
    {0},
};

static array_shape shape_of_input(const inlay_network_input *input) {
  return shape_of_sizes(input->rank, input->shape);
}

/* Fills in what the options left open. A float of any precision makes a float32 input. */
static bool fit_input(const char *path, const named_array *feature, inlay_network_input *input) {
  array_shape sample = shape_of_sample(feature->values.shape);
  inlay_type type = feature->values.type;
  input->name = feature->name;
  if (!input->type) input->type = kind_of(type) == KIND_FLOAT ? INLAY_FLOAT32 : type;
  if (input->rank < 0) {
    input->rank = sample.rank;
    memcpy(input->shape, sample.sizes, sample.rank * sizeof *input->shape);
  }
  return shape_count(shape_of_input(input)) == shape_count(sample) ||
         FAIL("%s: an example of \"%s\" is %s, which does not fit the input's %s", path,
              feature->name, shape_text(sample), shape_text(shape_of_input(input)));
}

static bool take_from_data(new_settings *s) {
  feature_choice choice = {.excepted = s->excepted, .width = s->widths[0]};
  for (size_t i = 0; i < s->inputs.count; i++)
    text_list_add(&choice.wanted, s->inputs.items[i].name);
  text_list_add(&choice.labels, s->options.output);
  if (s->options.decision) text_list_add(&choice.labels, s->options.decision);
  named_array *features;
  size_t count, width = 0;
  if (!read_features(s->data, &choice, &features, &count)) return false;
  s->inputs.items = reserve(s->inputs.items, count, sizeof *s->inputs.items);
  while (s->inputs.count < count)
    s->inputs.items[s->inputs.count++] = (inlay_network_input){.rank = -1};
  float *means = NULL, *scales = NULL;
  for (size_t i = 0; i < count; i++) {
    if (!fit_input(s->data, &features[i], &s->inputs.items[i])) return false;
    size_t end = width + shape_count(shape_of_sample(features[i].values.shape));
    s->options.means = means = reserve(means, end, sizeof *means);
    s->options.scales = scales = reserve(scales, end, sizeof *scales);
    measure_feature(&features[i].values, s->options.log_scale, means + width, scales + width);
    width = end;
  }
  return true;
}

/* Without data, a lone input is as wide as the first size says, and one of several is a number. */
static void take_defaults(new_settings *s) {
  for (inlay_network_input *in = s->inputs.items; in < s->inputs.items + s->inputs.count; in++) {
    if (!in->type) in->type = INLAY_FLOAT32;
    if (in->rank >= 0) continue;
    in->rank = 1;
    in->shape[0] = s->inputs.count == 1 && s->widths[0] ? s->widths[0] : 1;
  }
}

static const char *input_names(const input_list *inputs) {
  comma_list names = {0};
  for (size_t i = 0; i < inputs->count; i++)
    comma_list_add(
        &names, format("%s (%s)", inputs->items[i].name, inlay_type_name(inputs->items[i].type)));
  return names.text;
}

static bool settle_inputs(new_settings *s) {
  if (s->data && !take_from_data(s)) return false;
  if (!s->inputs.count) return true;
  take_defaults(s);
  s->options.inputs = s->inputs.items;
  s->options.input_count = (int)s->inputs.count;
  uint64_t width = 0;
  for (size_t i = 0; i < s->inputs.count; i++)
    width += shape_count(shape_of_input(&s->inputs.items[i]));
  if (!s->widths[0]) s->widths[0] = (int64_t)width;
  return (uint64_t)s->widths[0] == width ||
         FAIL("the first size is %" PRId64 ", but the inputs have %" PRIu64
              " elements; write auto in its place, or leave labels out with --except (the inputs "
              "are %s)",
              s->widths[0], width, input_names(&s->inputs));
}

static bool make_network(new_settings *s) {
  inlay_error error;
  if (!settle_inputs(s)) return false;
  if (inlay_network_write(&s->options, s->output, &error) != INLAY_OK)
    return FAIL("%s", error.message);
  if (s->data) printf("Inputs: %s\n", printable(input_names(&s->inputs)));
  return !s->spec || write_output_spec(s->spec, &s->options);
}

static int new_main(char **arguments) {
  new_settings settings = {.options = INLAY_NETWORK_OPTIONS_INIT};
  settings.options.output = "output";
  const option_group groups[] = {{new_options, &settings}, {0}};
  int status;
  const char *sizes = parse_arguments(&new_command, groups, arguments, &status);
  if (!sizes) return status;
  if (!parse_widths(sizes, &settings))
    return usage_error(&new_command,
                       "\"%s\" is not two or more sizes, as in 784,128,10 or auto,32,2", sizes);
  if (!settings.output || !*settings.output)
    return usage_error(&new_command, "--output is missing");
  if (!settings.widths[0] && !settings.data && !settings.inputs.count)
    return usage_error(&new_command, "a first size of auto needs --data or --input");
  if (settings.excepted.count && (!settings.data || settings.inputs.count))
    return usage_error(&new_command, "--except needs --data, and no --input");
  return make_network(&settings) ? EXIT_SUCCESS : EXIT_FAILURE;
}

const command new_command = {
    .name = "new",
    .operand = "SIZES",
    .summary = "Write an untrained network of dense layers",
    .examples =
        "  inlay new 784,128,10 --last softmax --output digits.tflite\n"
        "  inlay new auto,32,2 --data log.npz --except reward --decision evict --output "
        "policy.tflite\n",
    .main = new_main,
};
