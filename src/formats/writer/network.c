/* inlay_network_write(): a multilayer perceptron, drafted from nothing. */
#include <inlay/convert.h>
#include <string.h>

#include "base/options.h"
#include "formats/writer/emit.h"
#include "kernels/random.h"

static const struct {
  const char *name, *builtin;
  bool rectifies;
} activations[] = {
    [INLAY_ACTIVATION_NONE] = {"none", NULL, false},
    [INLAY_ACTIVATION_RELU] = {"relu", "RELU", true},
    [INLAY_ACTIVATION_TANH] = {"tanh", "TANH", false},
    [INLAY_ACTIVATION_SIGMOID] = {"sigmoid", "LOGISTIC", false},
    [INLAY_ACTIVATION_GELU] = {"gelu", "GELU", true},
    [INLAY_ACTIVATION_ELU] = {"elu", "ELU", true},
    [INLAY_ACTIVATION_SOFTMAX] = {"softmax", "SOFTMAX", false},
};

const char *inlay_activation_name(inlay_activation activation) {
  return (size_t)activation < INLAY_COUNT(activations) ? activations[activation].name : NULL;
}

static inlay_form form_of(const inlay_network_input *input) {
  inlay_form form = {input->type, {input->rank + 1, {1}}, 0};
  memcpy(form.shape.dim + 1, input->shape, input->rank * sizeof *input->shape);
  return form;
}

static inlay_status check_widths(const inlay_network_options *o, inlay_error *error) {
  if (!o->widths || o->width_count < 2)
    return inlay_fail(error, INLAY_BAD_ARGUMENT,
                      "a network needs at least two sizes: its input's and its output's");
  double weights = 0;
  for (int i = 0; i < o->width_count; i++) {
    if (o->widths[i] < 1)
      return inlay_fail(error, INLAY_BAD_ARGUMENT, "size %d is %" PRId64 "; make it at least 1",
                        i + 1, o->widths[i]);
    if (i) weights += ((double)o->widths[i - 1] + 1) * (double)o->widths[i];
  }
  if (weights * sizeof(float) > INLAY_MAX_TENSOR_BYTES)
    return inlay_fail(error, INLAY_LIMIT,
                      "the weights would be past the limit of 2 GiB; make the layers smaller");
  return INLAY_OK;
}

static inlay_status check_input(const inlay_network_options *o, int index, inlay_pool *pool,
                                inlay_index *names, inlay_error *error) {
  const inlay_network_input *input = &o->inputs[index];
  if (!input->name || !*input->name)
    return inlay_fail(error, INLAY_BAD_ARGUMENT, "input %d has no name; give it one", index);
  size_t length = strlen(input->name);
  if (inlay_index_get(names, input->name, length))
    return inlay_fail(error, INLAY_BAD_ARGUMENT, "two inputs are called '%.200s'; rename one",
                      input->name);
  if (!inlay_index_put(pool, names, input->name, length, input)) return inlay_fail_memory(error);
  if (!inlay_draft_version(inlay_draft_builtin("CAST"), input->type))
    return inlay_fail(error, INLAY_BAD_ARGUMENT,
                      "input '%.200s' cannot be of type %s; use float32 or int64, for example",
                      input->name, inlay_type_name(input->type));
  bool is_sound = input->rank >= 0 && input->rank < INLAY_MAX_RANK;
  inlay_form form = is_sound ? form_of(input) : (inlay_form){0};
  if (!is_sound || inlay_form_check(&form, NULL) != INLAY_OK || !inlay_shape_count(&form.shape))
    return inlay_fail(error, INLAY_BAD_ARGUMENT,
                      "input '%.200s' needs at most %d axes, none of them empty, within 2 GiB",
                      input->name, INLAY_MAX_RANK - 1);
  return INLAY_OK;
}

static inlay_status check_network(const inlay_network_options *o, inlay_pool *pool,
                                  inlay_error *error) {
  if (!inlay_activation_name(o->activation) || !inlay_activation_name(o->last_activation) ||
      !o->means != !o->scales || o->input_count < 0 || !o->inputs)
    return inlay_fail(error, INLAY_BAD_ARGUMENT,
                      "the options have an unknown activation, a count but no items, or only one "
                      "of the means and the scales");
  int64_t elements = 0;
  inlay_index names = {0};
  for (int i = 0; i < o->input_count; i++) {
    INLAY_TRY(check_input(o, i, pool, &names, error));
    inlay_form form = form_of(&o->inputs[i]);
    elements += inlay_shape_count(&form.shape);
  }
  if (elements != o->widths[0])
    return inlay_fail(error, INLAY_BAD_ARGUMENT,
                      "the first size is %" PRId64 ", but the inputs have %" PRId64
                      " elements; make the two agree",
                      o->widths[0], elements);
  if (!*o->signature || !*o->output || (o->decision && !*o->decision))
    return inlay_fail(error, INLAY_BAD_ARGUMENT, "a signature or an output has an empty name");
  if (o->decision && strcmp(o->decision, o->output) == 0)
    return inlay_fail(error, INLAY_BAD_ARGUMENT, "both outputs are called '%.200s'; rename one",
                      o->output);
  if (o->decision && o->widths[o->width_count - 1] < 2)
    return inlay_fail(error, INLAY_BAD_ARGUMENT,
                      "a decision needs a unit for each choice; make the last size at least 2");
  return INLAY_OK;
}

static draft_tensor *add_input(draft *d, const char *signature, const inlay_network_input *input) {
  d->label = inlay_draft_text(d, "%s_%s:0", signature, input->name);
  draft_tensor *x = inlay_draft_tensor(d, form_of(input));
  (void)INLAY_APPEND(d->b, d->graph->inputs, x);
  d->label = inlay_draft_text(d, "inputs/%s", input->name);
  int64_t width = inlay_shape_count(&x->form.shape);
  if (input->rank != 1)
    x = inlay_draft_op(
        d, (draft_op){"RESHAPE", DRAFT_INPUTS(x, inlay_draft_ints(d, (int64_t[]){-1, width}, 2))},
        draft_form(input->type, INLAY_SHAPE(1, width)));
  return inlay_draft_cast(d, x, INLAY_FLOAT32);
}

static draft_tensor *named(draft *d, const char *name, inlay_shape shape, const float *data) {
  draft_tensor *tensor = inlay_draft_constant(d, draft_form(INLAY_FLOAT32, shape), data);
  tensor->name = name;
  return tensor;
}

static draft_tensor *signed_logarithm(draft *d, draft_tensor *x) {
  static const float one = 1;
  d->label = "inputs/logarithm";
  draft_tensor *size = inlay_emit_unary(d, "ABS", x);
  size = inlay_emit_binary(d, "ADD", size, named(d, "one", INLAY_SCALAR, &one));
  size = inlay_emit_unary(d, "LOG", size);
  return inlay_emit_binary(d, "MUL", size, inlay_emit_unary(d, "SIGN", x));
}

static draft_tensor *add_inputs(draft *d, const inlay_network_options *o) {
  draft_tensor **pieces = inlay_scratch(d->b, o->input_count, sizeof(void *));
  if (!pieces) return &d->failed;
  for (int i = 0; i < o->input_count; i++) pieces[i] = add_input(d, o->signature, &o->inputs[i]);
  draft_tensor *x = pieces[0];
  d->label = "inputs";
  if (o->input_count > 1)
    x = inlay_draft_op(d,
                       (draft_op){"CONCATENATION", pieces, o->input_count, .options = {FB_INT(1)}},
                       draft_form(INLAY_FLOAT32, INLAY_SHAPE(1, o->widths[0])));
  if (o->log_scale) x = signed_logarithm(d, x);
  if (!o->means) return x;
  d->label = "inputs/centred";
  x = inlay_emit_binary(d, "SUB", x, named(d, "frozen/mean", INLAY_SHAPE(o->widths[0]), o->means));
  d->label = "inputs/scaled";
  return inlay_emit_binary(d, "MUL", x,
                           named(d, "frozen/scale", INLAY_SHAPE(o->widths[0]), o->scales));
}

static const float *draw_weights(draft *d, random_state *random, int64_t count, float limit) {
  float *weights = inlay_scratch(d->b, count, sizeof *weights);
  uint32_t words[4] = {0};
  for (int64_t i = 0; weights && i < count; i++) {
    if (i % 4 == 0) random_block(random, words);
    weights[i] = ((float)(words[i % 4] >> 8) * 0x1p-23f - 1) * limit;
  }
  return weights;
}

static draft_tensor *add_layer(draft *d, const inlay_network_options *o, int layer, draft_tensor *x,
                               random_state *random) {
  inlay_activation activation = layer + 1 < o->width_count ? o->activation : o->last_activation;
  int64_t depth = o->widths[layer - 1], units = o->widths[layer];
  float limit = sqrtf(6 / (float)(depth + (activations[activation].rectifies ? 0 : units)));
  draft_tensor *kernel =
      named(d, inlay_draft_text(d, "dense_%d/kernel", layer), INLAY_SHAPE(units, depth),
            draw_weights(d, random, units * depth, limit));
  draft_tensor *bias = named(d, inlay_draft_text(d, "dense_%d/bias", layer), INLAY_SHAPE(units),
                             inlay_scratch(d->b, units, sizeof(float)));
  d->label = inlay_draft_text(d, "dense_%d", layer);
  x = inlay_draft_op(d, (draft_op){"FULLY_CONNECTED", DRAFT_INPUTS(x, kernel, bias)},
                     draft_form(INLAY_FLOAT32, INLAY_SHAPE(1, units)));
  if (activation == INLAY_ACTIVATION_NONE) return x;
  d->label = inlay_draft_text(d, "dense_%d/%s", layer, activations[activation].name);
  draft_op op = {activations[activation].builtin, DRAFT_INPUTS(x)};
  if (activation == INLAY_ACTIVATION_SOFTMAX) op.options[0] = inlay_fb_float_field(1);
  return inlay_draft_op(d, op, x->form);
}

static void draft_network(draft *d, const inlay_network_options *o) {
  draft_graph *graph = inlay_draft_graph(d, "main");
  if (!graph) return;
  random_state random = {{(uint32_t)o->seed, (uint32_t)(o->seed >> 32)}, {0}};
  draft_tensor *x = add_inputs(d, o);
  for (int layer = 1; layer < o->width_count; layer++) x = add_layer(d, o, layer, x, &random);
  inlay_draft_output(d, x)->name = INLAY_OUTPUT_TENSOR ":0";
  d->label = INLAY_OUTPUT_TENSOR ":1";
  if (o->decision)
    inlay_draft_output(d,
                       inlay_draft_op(d,
                                      (draft_op){"ARG_MAX", DRAFT_INPUTS(x, inlay_draft_int(d, 1)),
                                                 .options = {FB_BYTE(tflite_code_of(INLAY_INT64))}},
                                      draft_form(INLAY_INT64, INLAY_SHAPE(1))));
  inlay_draft_tidy(d);
  for (int i = 0; i < graph->inputs.count; i++) graph->inputs.items[i]->free_axes = 1;
  for (int i = 0; i < graph->ops.count; i++) graph->ops.items[i]->outputs[0]->free_axes = 1;
}

static inlay_status write_network(const inlay_network_options *o, inlay_pool *pool,
                                  const char *path, inlay_error *error) {
  INLAY_TRY(check_network(o, pool, error));
  inlay_graph graph = {.pool = pool};
  inlay_builder b = {.graph = &graph, .file_bytes = INLAY_MAX_TENSOR_BYTES, .error = error};
  const char **input_names = inlay_scratch(&b, o->input_count, sizeof *input_names);
  for (int i = 0; input_names && i < o->input_count; i++) input_names[i] = o->inputs[i].name;
  const inlay_signature_info signature = {o->signature, 0, input_names,
                                          (const char *[]){o->output, o->decision}};
  draft d = {.b = &b, .signature = &signature};
  draft_network(&d, o);
  return inlay_ok(&b) ? inlay_draft_save(&d, path, error) : b.status;
}

inlay_status inlay_network_write(const inlay_network_options *options, const char *path,
                                 inlay_error *error) {
  if (!options || !path)
    return inlay_fail(error, INLAY_BAD_ARGUMENT, "a new network needs options and a path");
  inlay_network_options o = INLAY_NETWORK_OPTIONS_INIT;
  INLAY_TRY(inlay_read_options(&o, sizeof o, options, error));
  INLAY_TRY(check_widths(&o, error));
  const inlay_network_input plain = {"input", INLAY_FLOAT32, 1, {o.widths[0]}};
  if (!o.input_count) o.inputs = &plain, o.input_count = 1;
  if (!o.signature) o.signature = "serving_default";
  if (!o.output) o.output = "output";
  inlay_pool pool;
  INLAY_TRY(inlay_start_pool(&pool, o.allocator, error));
  inlay_status status = write_network(&o, &pool, path, error);
  inlay_pool_free(&pool);
  return status;
}
