/* From a draft to the bytes of a file. */
#include <stdlib.h>
#include <string.h>

#include "base/index.h"
#include "formats/tflite/rows.h"
#include "formats/writer/draft.h"

typedef INLAY_LIST(fb_reference) references;

/* What equal constants share. The key has no padding, and equal bytes have one pointer in it. */
typedef struct draft_contents {
  struct {
    const void *data, *name;
    int32_t type, rank;
    int64_t dim[INLAY_MAX_RANK];
  } key;
  const draft_graph *graph; /* The last in which they are a tensor. */
  int index, buffer;
} draft_contents;

typedef struct saver {
  draft *d;
  fb_writer w;
  references buffers;
  INLAY_LIST(const draft_op *) codes; /* An op for each builtin and version. */
  inlay_index bytes, constants;
  draft_tensors tensors; /* Of the subgraph being written. */
} saver;

static void append(saver *s, references *list, fb_reference object) {
  (void)INLAY_APPEND(s->d->b, *list, object);
}

static fb_field list_of(saver *s, references list) {
  return FB_OBJECT(inlay_fb_add_objects(&s->w, list.items, list.count));
}

static fb_field text_of(saver *s, const char *text) {
  return FB_OBJECT(text ? inlay_fb_add_string(&s->w, text) : 0);
}

/* The first of the items that were given with these bytes, which must last. */
static void *first_with(saver *s, inlay_index *firsts, const void *key, size_t bytes,
                        const void *item) {
  void *first = inlay_index_get(firsts, key, bytes);
  if (first) return first;
  if (!inlay_index_put(s->d->b->graph->pool, firsts, key, bytes, item))
    inlay_refuse_memory(s->d->b);
  return (void *)item;
}

/* Floats that merely start out equal stay apart, so that they can be trained apart. */
static draft_contents *contents_of(saver *s, draft_tensor *tensor) {
  if (tensor->contents) return tensor->contents;
  const inlay_form *form = &tensor->form;
  bool trainable = form->type == INLAY_FLOAT32 && form->shape.rank;
  draft_contents *contents = inlay_scratch(s->d->b, 1, sizeof *contents);
  if (!contents || (trainable && !tensor->is_weight)) return tensor->contents = contents;
  contents->key.data = first_with(s, &s->bytes, tensor->data, inlay_form_bytes(form), tensor->data);
  if (trainable)
    contents->key.name = first_with(s, &s->bytes, tensor->name, strlen(tensor->name), tensor->name);
  contents->key.type = form->type;
  contents->key.rank = form->shape.rank;
  memcpy(contents->key.dim, form->shape.dim, form->shape.rank * sizeof *form->shape.dim);
  return tensor->contents =
             first_with(s, &s->constants, &contents->key, sizeof contents->key, contents);
}

static void number_tensor(saver *s, const draft_graph *graph, draft_tensor *tensor) {
  draft_contents *contents = tensor->data ? contents_of(s, tensor) : NULL;
  bool is_new = !contents || contents->graph != graph;
  tensor->index = is_new ? s->tensors.count : contents->index;
  if (is_new) (void)INLAY_APPEND(s->d->b, s->tensors, tensor);
  if (contents) contents->graph = graph, contents->index = tensor->index;
}

/* LLVM takes input i to be tensor i. */
static void number_tensors(saver *s, const draft_graph *graph) {
  s->tensors.count = 0;
  for (int i = 0; i < graph->inputs.count; i++) number_tensor(s, graph, graph->inputs.items[i]);
  for (int i = 0; i < graph->ops.count; i++) {
    const draft_op *op = graph->ops.items[i];
    for (int j = 0; j < op->input_count; j++)
      if (op->inputs[j] && op->inputs[j]->data) number_tensor(s, graph, op->inputs[j]);
    for (int j = 0; j < op->output_count; j++) number_tensor(s, graph, op->outputs[j]);
  }
  for (int i = 0; i < graph->outputs.count; i++) {
    draft_tensor *output = graph->outputs.items[i];
    if (output->data && INLAY_APPEND(s->d->b, s->tensors, output))
      output->index = s->tensors.count - 1;
  }
}

typedef struct naming {
  const char *name;
  int index;
  bool is_port;
} naming;

static int by_name(const void *left, const void *right) {
  const naming *a = left, *b = right;
  int order = strcmp(a->name, b->name);
  return order ? order : a->is_port != b->is_port ? b->is_port - a->is_port : a->index - b->index;
}

/* Of tensors with one name, a port or else the first keeps it. */
static const char **distinct_names(saver *s, const draft_graph *graph) {
  int count = s->tensors.count;
  naming *order = inlay_scratch(s->d->b, count + (size_t)1, sizeof *order);
  const char **names = inlay_scratch(s->d->b, count + (size_t)1, sizeof *names);
  if (!order || !names) return NULL;
  for (int i = 0; i < count; i++)
    order[i] = (naming){s->tensors.items[i]->name, i, i < graph->inputs.count};
  for (int i = 0; i < graph->outputs.count; i++)
    order[graph->outputs.items[i]->index].is_port = true;
  qsort(order, count, sizeof *order, by_name);
  for (int i = 0; i < count; i++) {
    bool repeats = i && !order[i].is_port && strcmp(order[i].name, order[i - 1].name) == 0;
    names[order[i].index] =
        repeats ? inlay_draft_text(s->d, "%s;%d", order[i].name, order[i].index) : order[i].name;
  }
  return names;
}

static int buffer_of(saver *s, draft_tensor *tensor) {
  size_t bytes = inlay_form_bytes(&tensor->form);
  draft_contents *contents = tensor->data && bytes ? contents_of(s, tensor) : NULL;
  if (!contents) return 0;
  if (!contents->buffer) {
    contents->buffer = s->buffers.count;
    fb_reference data = inlay_fb_add_vector(&s->w, tensor->data, bytes, 1, TFLITE_DATA_ALIGNMENT);
    append(s, &s->buffers, FB_TABLE(&s->w, [BUFFER_DATA] = FB_OBJECT(data)));
  }
  return contents->buffer;
}

static fb_reference add_tensor(saver *s, draft_tensor *tensor, const char *name) {
  const inlay_shape *shape = &tensor->form.shape;
  int32_t sizes[INLAY_MAX_RANK], signature[INLAY_MAX_RANK];
  for (int axis = 0; axis < shape->rank; axis++) {
    sizes[axis] = (int32_t)shape->dim[axis];
    signature[axis] = tensor->free_axes >> axis & 1 ? -1 : sizes[axis];
  }
  fb_field fields[FB_MOST_SLOTS] = {[TENSOR_TYPE] = FB_BYTE(tflite_code_of(tensor->form.type)),
                                    [TENSOR_BUFFER] = FB_INT(buffer_of(s, tensor)),
                                    [TENSOR_HAS_RANK] = FB_BYTE(true)};
  fields[TENSOR_NAME] = text_of(s, name);
  fields[TENSOR_SHAPE] = FB_OBJECT(inlay_fb_add_ints(&s->w, sizes, shape->rank));
  if (tensor->free_axes)
    fields[TENSOR_SIGNATURE] = FB_OBJECT(inlay_fb_add_ints(&s->w, signature, shape->rank));
  return inlay_fb_add_table(&s->w, fields, FB_MOST_SLOTS);
}

static fb_field indices_of(saver *s, draft_tensor *const *tensors, int count) {
  int32_t *indices = inlay_scratch(s->d->b, count + (size_t)1, sizeof *indices);
  for (int i = 0; indices && i < count; i++) indices[i] = tensors[i] ? tensors[i]->index : -1;
  return FB_OBJECT(indices ? inlay_fb_add_ints(&s->w, indices, count) : 0);
}

static int code_of(saver *s, const draft_op *op) {
  for (int i = 0; i < s->codes.count; i++)
    if (s->codes.items[i]->builtin == op->builtin && s->codes.items[i]->version == op->version)
      return i;
  (void)INLAY_APPEND(s->d->b, s->codes, op);
  return s->codes.count - 1;
}

static fb_reference add_options(saver *s, draft_op op) {
  if (op.floats)
    op.options[0] = FB_OBJECT(inlay_fb_add_vector(&s->w, op.floats->data,
                                                  op.floats->form.shape.dim[0], 4, sizeof(float)));
  for (int slot = 0; slot < 2; slot++)
    if (op.strings[slot]) op.options[slot] = text_of(s, op.strings[slot]);
  return inlay_fb_add_table(&s->w, op.options, DRAFT_OPTIONS);
}

static fb_reference add_operator(saver *s, const draft_op *op) {
  fb_field fields[OPERATOR_SLOTS] = {[OPERATOR_CODE] = FB_INT(code_of(s, op))};
  fields[OPERATOR_INPUTS] = indices_of(s, op->inputs, op->input_count);
  fields[OPERATOR_OUTPUTS] = indices_of(s, op->outputs, op->output_count);
  if (op->builtin->options) {
    fields[OPERATOR_OPTIONS_TYPE] = FB_BYTE(op->builtin->options);
    fields[OPERATOR_OPTIONS] = FB_OBJECT(add_options(s, *op));
  }
  return inlay_fb_add_table(&s->w, fields, OPERATOR_SLOTS);
}

static fb_reference add_subgraph(saver *s, const draft_graph *graph) {
  number_tensors(s, graph);
  const char **names = distinct_names(s, graph);
  if (!names) return 0;
  references tensors = {0}, ops = {0};
  for (int i = 0; i < s->tensors.count; i++)
    append(s, &tensors, add_tensor(s, s->tensors.items[i], names[i]));
  for (int i = 0; i < graph->ops.count; i++) append(s, &ops, add_operator(s, graph->ops.items[i]));
  fb_field fields[SUBGRAPH_SLOTS] = {[SUBGRAPH_NAME] = text_of(s, graph->name)};
  fields[SUBGRAPH_TENSORS] = list_of(s, tensors);
  fields[SUBGRAPH_OPERATORS] = list_of(s, ops);
  fields[SUBGRAPH_INPUTS] = indices_of(s, graph->inputs.items, graph->inputs.count);
  fields[SUBGRAPH_OUTPUTS] = indices_of(s, graph->outputs.items, graph->outputs.count);
  return inlay_fb_add_table(&s->w, fields, SUBGRAPH_SLOTS);
}

static fb_field mappings_of(saver *s, const draft_tensors *ports, const char *const *names) {
  references mappings = {0};
  for (int i = 0; i < ports->count; i++)
    if (names[i])
      append(s, &mappings,
             FB_TABLE(&s->w, [MAPPING_NAME] = text_of(s, names[i]),
                      [MAPPING_TENSOR] = FB_INT(ports->items[i]->index)));
  return list_of(s, mappings);
}

static fb_reference add_signature(saver *s, const inlay_signature_info *signature) {
  const draft_graph *graph = s->d->graphs.items[0];
  fb_field inputs = mappings_of(s, &graph->inputs, signature->input_names);
  fb_field outputs = mappings_of(s, &graph->outputs, signature->output_names);
  return FB_TABLE(&s->w, [SIGNATURE_INPUTS] = inputs, [SIGNATURE_OUTPUTS] = outputs,
                  [SIGNATURE_KEY] = text_of(s, signature->name));
}

static fb_reference add_code(saver *s, const draft_op *op) {
  int code = 0;
  while (strcmp(inlay_tflite_builtin_name(code), op->name) != 0) code++;
  return FB_TABLE(&s->w, [CODE_OLD_BUILTIN] = FB_BYTE(inlay_min(code, INT8_MAX)),
                  [CODE_VERSION] = FB_INT(op->version), [CODE_BUILTIN] = FB_INT(code));
}

static fb_reference add_model(saver *s, int version) {
  const draft *d = s->d;
  references subgraphs = {0}, signatures = {0}, codes = {0};
  append(s, &s->buffers, inlay_fb_add_table(&s->w, NULL, 0));
  for (int i = 0; i < d->graphs.count; i++)
    append(s, &subgraphs, add_subgraph(s, d->graphs.items[i]));
  if (d->signature) append(s, &signatures, add_signature(s, d->signature));
  for (int i = 0; i < s->codes.count; i++) append(s, &codes, add_code(s, s->codes.items[i]));
  fb_field fields[MODEL_SLOTS] = {
      [MODEL_VERSION] = FB_INT(version), [MODEL_DESCRIPTION] = text_of(s, "Written by inlay.")};
  fields[MODEL_CODES] = list_of(s, codes);
  fields[MODEL_SUBGRAPHS] = list_of(s, subgraphs);
  fields[MODEL_BUFFERS] = list_of(s, s->buffers);
  fields[MODEL_SIGNATURES] = list_of(s, signatures);
  return inlay_fb_add_table(&s->w, fields, MODEL_SLOTS);
}

inlay_status inlay_draft_save(draft *d, const char *path, inlay_error *error) {
  saver s = {.d = d, .w = {.allocator = d->b->graph->pool->allocator}};
  bool as_circle = tflite_names_circle(path);
  fb_reference root = add_model(&s, as_circle ? CIRCLE_VERSION : TFLITE_VERSION);
  if (!inlay_ok(d->b)) s.w.status = INLAY_NO_MEMORY;
  inlay_piece file;
  inlay_status status =
      inlay_fb_finish(&s.w, root, as_circle ? CIRCLE_MARK : TFLITE_MARK, &file, error);
  if (status == INLAY_OK)
    status = inlay_replace_file(path, &file, 1, error);
  else
    inlay_error_prefix(error, "%.400s", path);
  inlay_fb_free(&s.w);
  return status;
}
