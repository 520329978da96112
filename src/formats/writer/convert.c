/* inlay_model_convert(): chooses the sizes to draft a model at, and the draft to save. */
#include "formats/writer/convert.h"

#include <inlay/convert.h>

#include "formats/writer/samples.h"

typedef struct conversion {
  const inlay_model *model;
  draft_source source;
  inlay_port_names input_names;
  int input_count;
  inlay_tensor *inputs; /* With the shapes and the free axes that the file is to have. */
  inlay_shape *shapes;  /* Room for each input's. */
  int (*symbols)[INLAY_MAX_RANK];
  int symbol_count;
  bool has_batch; /* Then that is symbol 0. */
} conversion;

static bool is_free(const inlay_tensor *tensor, int axis) { return tensor->free_axes >> axis & 1; }

static inlay_status list_ports(conversion *c, inlay_error *error) {
  inlay_entry entry = c->source.entry;
  inlay_pool *pool = c->source.pool;
  c->input_count = c->source.program->functions[entry.function].info.input_count;
  size_t count = (size_t)c->input_count + entry.result_count;
  c->source.ports = c->inputs = INLAY_NEW(pool, inlay_tensor, count + 1);
  c->shapes = INLAY_NEW(pool, inlay_shape, count + 1);
  c->symbols = inlay_pool_array(pool, count + 1, sizeof *c->symbols);
  if (!c->inputs || !c->shapes || !c->symbols) return inlay_fail_memory(error);
  for (size_t i = 0; i < count; i++) {
    const inlay_tensor port = c->inputs[i] = inlay_entry_tensor(c->model, entry, (int)i);
    if (port.quantization || port.is_int4 || !inlay_type_size(port.form.type))
      return inlay_fail(
          error, INLAY_UNSUPPORTED,
          "tensor '%.200s' is %s, but converting takes only floats, plain integers "
          "and bools; use the model unconverted",
          port.name,
          inlay_type_size(port.form.type) ? "quantized" : inlay_type_name(port.form.type));
  }
  return inlay_index_ports(pool, c->inputs, c->input_count, &c->input_names, error);
}

static inlay_status apply_shape(conversion *c, const inlay_named_shape *given, inlay_error *error) {
  int index = inlay_find_port(&c->input_names, given->input);
  if (index < 0) {
    inlay_fail(error, INLAY_BAD_ARGUMENT, "there is no input '%.200s'; the inputs are",
               given->input ? given->input : "");
    for (int i = 0; i < c->input_count; i++)
      inlay_error_append(error, "%s '%s'", i ? "," : "", c->inputs[i].name);
    return INLAY_BAD_ARGUMENT;
  }
  inlay_tensor *input = &c->inputs[index], declared = *input;
  if (given->rank < 0 || given->rank > INLAY_MAX_RANK)
    return inlay_fail(error, INLAY_BAD_ARGUMENT, "input '%.200s' cannot have %d axes", input->name,
                      given->rank);
  input->form.shape.rank = given->rank;
  input->free_axes = 0;
  input->free_rank = false;
  for (int axis = 0; axis < given->rank; axis++) {
    bool stays_free = given->shape[axis] == -1;
    input->form.shape.dim[axis] = stays_free ? 1 : given->shape[axis];
    input->free_axes |= stays_free << axis;
    if (stays_free && !is_free(&declared, axis))
      return inlay_fail(error, INLAY_BAD_ARGUMENT,
                        "axis %d of input '%.200s' is not free in the model; give it a size", axis,
                        input->name);
  }
  inlay_status status = inlay_form_check(&input->form, error);
  if (status != INLAY_OK) inlay_error_prefix(error, "input '%.200s'", input->name);
  return status;
}

/* All first axes are the batch. Each later one has a size of its own, unless `ties` gives one to
 * all those at the same position. Returns whether there is any such later one. */
static bool assign_symbols(conversion *c, bool ties) {
  bool later = false;
  c->symbol_count = 0;
  for (int axis = 0; axis < INLAY_MAX_RANK; axis++) {
    int before = c->symbol_count;
    for (int i = 0; i < c->input_count; i++) {
      if (!is_free(&c->inputs[i], axis)) continue;
      c->symbol_count += c->symbol_count == before || (axis && !ties);
      c->symbols[i][axis] = c->symbol_count - 1;
      later |= axis > 0;
    }
    if (!axis) c->has_batch = c->symbol_count;
  }
  return later;
}

/* NULL `sizes` takes the declared ones. */
static bool draft_at(conversion *c, draft_sample *sample, const int64_t *sizes) {
  for (int i = 0; i < c->input_count; i++) {
    c->shapes[i] = c->inputs[i].form.shape;
    for (int axis = 0; sizes && axis < c->shapes[i].rank; axis++)
      if (is_free(&c->inputs[i], axis)) c->shapes[i].dim[axis] = sizes[c->symbols[i][axis]];
  }
  inlay_draft_sample(sample, &c->source, c->shapes, sizes != NULL);
  return inlay_ok(&sample->b);
}

static double largest_result(const draft *d) {
  size_t largest = 0;
  for (int i = 0; i < d->graphs.count; i++)
    for (int j = 0; j < d->graphs.items[i]->ops.count; j++) {
      const draft_op *op = d->graphs.items[i]->ops.items[j];
      if (op->output_count && inlay_form_bytes(&op->outputs[0]->form) > largest)
        largest = inlay_form_bytes(&op->outputs[0]->form);
    }
  return (double)largest;
}

static int64_t prime_after(int64_t number) {
  for (;;) {
    int64_t divisor = 2;
    for (number++; divisor * divisor <= number && number % divisor;) divisor++;
    if (divisor * divisor > number) return number;
  }
}

/* Sizes are primes that differ, so that none is mistaken for another or for one of the model's.
 * One sample's are as large as memory allows, to show up any bound that the model has. The nearby
 * ones step on from the first's primes, to show up what depends on a remainder. */
static void choose_sizes(const conversion *c, draft_sample *samples, int index) {
  enum { FIRST_BATCH = 18, FIRST_LATER = 66, MOST_GROWTH = 256, MOST_BYTES = 64 << 20 };
  int64_t *sizes = samples[index].sizes, growth = 2;
  int exponent = 2 * c->symbol_count - c->has_batch; /* Attention is square in its length. */
  int nearby = index - c->symbol_count - 2;
  bool is_large = nearby == -1;
  while (is_large && growth < MOST_GROWTH &&
         largest_result(&samples[0].d) * pow(2.0 * (double)growth, exponent) <= MOST_BYTES)
    growth *= 2;
  for (int64_t s = 0, prime = FIRST_LATER; s < c->symbol_count; s++) {
    bool is_batch = !s && c->has_batch;
    int64_t base = is_batch ? prime_after(FIRST_BATCH) : (prime = prime_after(prime));
    sizes[s] = nearby >= 0      ? base + 1 + (nearby + 2 * s) % NEARBY_SAMPLES
               : is_large       ? prime_after(base * growth)
               : index == s + 1 ? prime_after(base + base / 2)
                                : base;
  }
}

/* Returns the sample that has the draft, or else the failure. NULL if memory runs out. */
static draft_sample *draft_free(conversion *c) {
  draft_sample *samples = INLAY_NEW(c->source.pool, draft_sample, sample_count(c->symbol_count));
  for (int i = 0; samples && i < sample_count(c->symbol_count); i++) {
    choose_sizes(c, samples, i);
    if (!draft_at(c, &samples[i], samples[i].sizes)) return &samples[i];
  }
  if (samples) inlay_free_sizes(samples, c->symbol_count);
  return samples;
}

static void declare_sizes(draft_tensor *tensor, const inlay_shape *declared) {
  for (int axis = 0; axis < tensor->form.shape.rank; axis++)
    if (tensor->free_axes >> axis & 1)
      tensor->form.shape.dim[axis] = declared ? declared->dim[axis] : 1;
}

/* The file states a size of 1 for a free axis, except at the ports, where `fixed` may know it. */
static void settle_sizes(const conversion *c, draft *d, const draft_sample *fixed) {
  for (int i = 0; i < d->graphs.count; i++) {
    const draft_graph *graph = d->graphs.items[i];
    for (int j = 0; j < graph->inputs.count; j++)
      declare_sizes(graph->inputs.items[j], i ? NULL : &c->inputs[j].form.shape);
    for (int j = 0; j < graph->ops.count; j++)
      for (int k = 0; k < graph->ops.items[j]->output_count; k++)
        declare_sizes(graph->ops.items[j]->outputs[k], NULL);
  }
  const draft_tensors *outputs = &d->graphs.items[0]->outputs;
  for (int i = 0; inlay_ok(&fixed->b) && i < outputs->count; i++) {
    const inlay_shape *shape = &fixed->d.graphs.items[0]->outputs.items[i]->form.shape;
    declare_sizes(outputs->items[i], shape);
    inlay_expect_shape(d->b, inlay_shape_equal(&outputs->items[i]->form.shape, shape),
                       "output '%.200s' has another kind of shape for small inputs",
                       outputs->items[i]->name);
  }
}

static inlay_status take_failure(const conversion *c, const draft_sample *sample,
                                 inlay_error *error) {
  *error = sample->error;
  inlay_model_blame(c->model, sample->b.origin, error);
  return sample->b.status;
}

static inlay_status refuse_free_axes(const conversion *c, bool has_later, const char *reason,
                                     inlay_error *error) {
  const inlay_tensor *input = c->inputs;
  while (input->free_axes <= has_later) input++;
  inlay_fail(error, INLAY_BAD_SHAPE,
             "the free axes of input '%.200s' cannot all stay free (%.500s); give their sizes with "
             "--shape, and -1 for one that is to stay",
             input->name, reason);
  inlay_model_blame(c->model, INLAY_NO_ORIGIN, error);
  return INLAY_BAD_SHAPE;
}

/* Tries sizes that are independent, and then ones that are tied. */
static draft_sample *draft_general(conversion *c, const draft_sample *fixed) {
  draft_sample *general = NULL;
  for (int ties = 0, tried = 0; ties < 2; ties++) {
    assign_symbols(c, ties);
    if (c->symbol_count == tried || c->symbol_count > MOST_SYMBOLS) continue;
    tried = c->symbol_count;
    general = draft_free(c);
    if (general && inlay_ok(&general->b)) settle_sizes(c, &general->d, fixed);
    if (!general || general->b.status == INLAY_NO_MEMORY) return NULL;
    if (inlay_ok(&general->b)) break;
  }
  return general;
}

static inlay_status make_draft(conversion *c, draft **made, inlay_error *warning,
                               inlay_error *error) {
  draft_sample *fixed = INLAY_NEW(c->source.pool, draft_sample, 1);
  if (!fixed) return inlay_model_fail_memory(c->model, error), INLAY_NO_MEMORY;
  bool has_later = assign_symbols(c, false);
  /* A free axis is declared with a size that may be too small. */
  if (!draft_at(c, fixed, NULL) && (!c->symbol_count || fixed->b.status != INLAY_BAD_SHAPE))
    return take_failure(c, fixed, error);
  draft_sample *general = c->symbol_count ? draft_general(c, fixed) : fixed;
  if (!general) return inlay_model_fail_memory(c->model, error), INLAY_NO_MEMORY;
  *made = inlay_ok(&general->b) ? &general->d : &fixed->d;
  if (inlay_ok(&general->b)) return INLAY_OK;
  if (!inlay_ok(&fixed->b) && general->b.status == INLAY_UNSUPPORTED)
    return take_failure(c, general, error);
  if (has_later || !inlay_ok(&fixed->b))
    return refuse_free_axes(c, has_later, general->error.message, error);
  inlay_fail(warning, INLAY_BAD_SHAPE,
             "the batch size is fixed in the new file, since %s; choose the size with --shape",
             general->error.message);
  inlay_model_blame(c->model, general->b.origin, warning);
  return INLAY_OK;
}

static inlay_status read_request(conversion *c, const inlay_convert_options *options,
                                 inlay_error *error) {
  if (options->shape_count < 0 || (options->shape_count && !options->shapes))
    return inlay_fail(error, INLAY_BAD_ARGUMENT,
                      "a list in the options has a negative count, or a count but no items");
  INLAY_TRY(list_ports(c, error));
  for (int i = 0; i < options->shape_count; i++)
    INLAY_TRY(apply_shape(c, &options->shapes[i], error));
  for (const inlay_tensor *input = c->inputs; input < c->inputs + c->input_count; input++)
    if (input->free_rank)
      return inlay_fail(error, INLAY_BAD_SHAPE,
                        "input '%.200s' was exported with no shape; give it one with --shape",
                        input->name);
  return INLAY_OK;
}

static inlay_status convert(conversion *c, const inlay_convert_options *options, const char *path,
                            inlay_error *error) {
  INLAY_TRY(inlay_model_entry(c->model, options->signature, &c->source.entry, error));
  INLAY_TRY(inlay_require_native(c->model, c->source.entry.function, "converted", error));
  inlay_status status = read_request(c, options, error);
  if (status != INLAY_OK) return inlay_model_blame(c->model, INLAY_NO_ORIGIN, error), status;
  draft *d = NULL;
  INLAY_TRY(make_draft(c, &d, options->warning, error));
  return path ? inlay_draft_save(d, path, error) : INLAY_OK;
}

/* A copy that shares all but the functions' lists of tensors. NULL if memory runs out. */
static const inlay_program *with_weights(inlay_pool *pool, const inlay_program *original,
                                         const inlay_new_weight *weights, int count) {
  inlay_program *program = inlay_pool_copy(pool, original, sizeof *original);
  if (!program) return NULL;
  program->functions = inlay_pool_copy(pool, original->functions,
                                       original->info.subgraph_count * sizeof(inlay_function));
  for (int i = 0; program->functions && i < count; i++) {
    inlay_function *function = &program->functions[weights[i].function];
    if (function->tensors == original->functions[weights[i].function].tensors)
      function->tensors = inlay_pool_copy(pool, function->tensors,
                                          function->info.tensor_count * sizeof(inlay_tensor));
    if (!function->tensors) return NULL;
    function->tensors[weights[i].tensor].data = (void *)weights[i].data;
  }
  return program->functions ? program : NULL;
}

static inlay_status convert_with(const inlay_model *model, const inlay_convert_options *options,
                                 const inlay_new_weight *weights, int count, const char *path,
                                 inlay_error *error) {
  inlay_pool pool = {.allocator = model->pool.allocator};
  conversion c = {model,
                  {&pool, with_weights(&pool, &model->program, weights, count), .ports = NULL},
                  .inputs = NULL};
  inlay_error failure;
  inlay_model_fail_memory(model, &failure);
  inlay_status status = c.source.program ? convert(&c, options, path, &failure) : INLAY_NO_MEMORY;
  inlay_pool_free(&pool);
  if (status != INLAY_OK && error) *error = failure;
  return status;
}

inlay_status inlay_convert_trained(const inlay_model *model, const char *signature,
                                   const inlay_new_weight *weights, int count, const char *path,
                                   inlay_error *error) {
  inlay_convert_options options = INLAY_CONVERT_OPTIONS_INIT;
  options.signature = signature;
  return convert_with(model, &options, weights, count, path, error);
}

inlay_status inlay_model_convert(const inlay_model *model, const inlay_convert_options *given,
                                 const char *path, inlay_error *error) {
  if (!model || !path)
    return inlay_fail(error, INLAY_BAD_ARGUMENT, "converting needs a model and a path");
  inlay_convert_options options = INLAY_CONVERT_OPTIONS_INIT;
  INLAY_TRY(inlay_read_options(&options, sizeof options, given, error));
  if (options.warning) *options.warning = (inlay_error){INLAY_OK, ""};
  return convert_with(model, &options, NULL, 0, path, error);
}
