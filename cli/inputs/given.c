/* Naming inputs, and keeping the values that each is given. */
#include "arrays/quantized.h"
#include "base/report.h"
#include "inputs/sources.h"

const inlay_tensor *input_tensor(const feed *inputs, int input) {
  return inlay_session_input(inputs->session, input);
}

static bool takes_reals(const feed *inputs, int input) {
  return inputs->settings->quantize && inlay_tensor_quantization(input_tensor(inputs, input));
}

inlay_type input_type(const feed *inputs, int input) {
  return takes_reals(inputs, input) ? INLAY_FLOAT32
                                    : inlay_tensor_type(input_tensor(inputs, input));
}

const char *input_name(const feed *inputs, int input) {
  const char *name = inlay_tensor_name(input_tensor(inputs, input));
  return *name ? name : format("%d", input);
}

const char *input_label(const feed *inputs, int input) {
  if (!inlay_tensor_quantization(input_tensor(inputs, input)))
    return format("input \"%s\"", input_name(inputs, input));
  return format("quantized input \"%s\"%s", input_name(inputs, input),
                inputs->settings->quantize ? "" : " (without --quantize)");
}

const char *input_summary(const feed *inputs, int input) {
  return format("%s (%s %s)", input_name(inputs, input), inlay_type_name(input_type(inputs, input)),
                shape_text(shape_of_tensor(input_tensor(inputs, input))));
}

const char *all_input_names(const feed *inputs) {
  comma_list names = {0};
  for (int i = 0; i < inputs->input_count; i++) comma_list_add(&names, input_name(inputs, i));
  return names.count ? names.text : "none";
}

int find_input(const feed *inputs, const char *name) {
  if (!*name) return NO_INPUT;
  int found = inlay_session_input_index(inputs->session, name);
  if (found >= 0) return found;
  name_list alike = name_list_find(inputs->names, name);
  bool is_one = alike.count && alike.entries[0].item == alike.entries[alike.count - 1].item;
  return is_one ? (int)alike.entries[0].item : NO_INPUT;
}

int require_input(const feed *inputs, const char *name, const char *source) {
  int input = find_input(inputs, name);
  if (input == NO_INPUT)
    report("%s: the model has no input \"%s\"; its inputs are: %s", source, name,
           all_input_names(inputs));
  return input;
}

int require_sole_input(const feed *inputs, const char *source) {
  if (inputs->input_count == 1) return 0;
  report("%s: the values have no name, but the model has %d inputs (%s); use --input NAME=VALUE",
         source, inputs->input_count, all_input_names(inputs));
  return NO_INPUT;
}

bool give_input(feed *inputs, int input, given_input given) {
  given_input *slot = &inputs->inputs[input];
  if (slot->is_assigned) return true;
  const char *where = format("%s: %s", given.source, input_label(inputs, input));
  if (slot->source) return FAIL("%s was already given by %s; give it once", where, slot->source);
  /* A lone number has no axis to be the sample, so every sample gets it. */
  if (given.values.shape.rank == 0) given.is_stacked = false;
  *slot = given;
  const inlay_tensor *tensor = input_tensor(inputs, input);
  if (given.is_real || takes_reals(inputs, input))
    return array_convert(&slot->values, INLAY_FLOAT32, where) &&
           array_quantize(tensor, &slot->values, where);
  return array_convert(&slot->values, input_type(inputs, input), where);
}
