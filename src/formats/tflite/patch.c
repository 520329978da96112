/* A weight with bytes of its own is overwritten in a copy of the file. For any other change, new
 * tables go ahead of that copy, and refer into it for all that stays. So nothing is lost, not even
 * what this reader does not know of. */
#include "formats/tflite/patch.h"

#include <stdlib.h>
#include <string.h>

#include "formats/tflite/reading.h"

typedef INLAY_LIST(fb_reference) references;

typedef struct subgraph_changes {
  references tensors;
  fb_vector operators;
  fb_reference *ops; /* 0 for one that is dropped. */
  int32_t **inputs;  /* Of each op, once they differ. */
  int *input_counts;
  bool *shares_bytes; /* Of each old tensor, as is the next. */
  int *new_buffers;   /* 0 unless it has been replaced. */
} subgraph_changes;

typedef struct patcher {
  const inlay_program *program;
  inlay_pool *pool;
  fb_file file;
  uint8_t *copy;
  fb_writer *head;
  fb_vector old_buffers, old_subgraphs;
  references buffers;
  subgraph_changes *subgraphs;
  bool has_unknown_field;
} patcher;

/* The width of each slot of the tables that are copied. */
#define O FB_OFFSET
static const int8_t model_slots[MODEL_SLOTS] = {4, O, O, O, O, O, O, O, O, O};
static const int8_t subgraph_slots[SUBGRAPH_SLOTS] = {O, O, O, O, O, 4};
static const int8_t operator_slots[OPERATOR_SLOTS] = {4, O, O, 1, O, O, 1, O, O, 8, 8, 1, O, 4};
#undef O

static void read_fields(patcher *p, fb_table table, const int8_t *widths, int count,
                        fb_field *fields) {
  for (int slot = 0; slot < count; slot++) {
    int bytes = widths[slot] == FB_OFFSET ? 4 : widths[slot];
    size_t at = inlay_fb_field(table, slot, bytes);
    int64_t value = inlay_fb_integer(table, slot, bytes, 0);
    if (widths[slot] == FB_OFFSET) value = fb_following(at + (uint32_t)value);
    fields[slot] = at ? (fb_field){widths[slot], value} : (fb_field){0};
  }
  for (int slot = count; (size_t)slot < table.slots; slot++)
    p->has_unknown_field |= inlay_fb_field(table, slot, 1) != 0;
}

static void *allocate(patcher *p, size_t count, size_t size) {
  void *memory = inlay_pool_array(p->pool, count + 1, size);
  if (!memory) p->head->status = INLAY_NO_MEMORY;
  return memory;
}

static void append(patcher *p, references *list, fb_reference object) {
  if (!INLAY_PUSH(p->pool, *list, object)) p->head->status = INLAY_NO_MEMORY;
}

static references list_tables(patcher *p, fb_vector tables) {
  references list = {0};
  for (int i = 0; i < tables.count; i++)
    append(p, &list, fb_following(inlay_fb_table_at(tables, i).at));
  return list;
}

static fb_vector tensors_of(const patcher *p, int function) {
  return inlay_fb_vector(inlay_fb_table_at(p->old_subgraphs, function), SUBGRAPH_TENSORS, 4);
}

static void list_everything(patcher *p) {
  p->buffers = list_tables(p, p->old_buffers);
  if (!p->buffers.count) append(p, &p->buffers, inlay_fb_add_table(p->head, NULL, 0));
  p->subgraphs = allocate(p, p->old_subgraphs.count, sizeof *p->subgraphs);
  for (int i = 0; p->subgraphs && i < p->old_subgraphs.count; i++) {
    fb_vector ops = inlay_fb_vector(inlay_fb_table_at(p->old_subgraphs, i), SUBGRAPH_OPERATORS, 4);
    fb_vector tensors = tensors_of(p, i);
    p->subgraphs[i] = (subgraph_changes){.tensors = list_tables(p, tensors),
                                         .operators = ops,
                                         .ops = list_tables(p, ops).items,
                                         .inputs = allocate(p, ops.count, sizeof(int32_t *)),
                                         .input_counts = allocate(p, ops.count, sizeof(int)),
                                         .shares_bytes = allocate(p, tensors.count, sizeof(bool)),
                                         .new_buffers = allocate(p, tensors.count, sizeof(int))};
  }
}

static const uint8_t *stored_bytes(const patcher *p, fb_table tensor, size_t *bytes) {
  int buffer = fb_int(tensor, TENSOR_BUFFER);
  *bytes = 0;
  return buffer ? inlay_tflite_buffer_bytes(inlay_fb_table_at(p->old_buffers, buffer), bytes)
                : NULL;
}

typedef struct extent {
  const uint8_t *start, *end;
  bool *is_shared;
} extent;

static int by_start(const void *left, const void *right) {
  const extent *a = left, *b = right;
  return (a->start > b->start) - (a->start < b->start);
}

/* Tensors may share a buffer, and buffers their bytes. */
static void find_shared_bytes(patcher *p) {
  size_t count = 0;
  for (int i = 0; i < p->old_subgraphs.count; i++) count += p->subgraphs[i].tensors.count;
  extent *all = allocate(p, count, sizeof *all), *end = all;
  if (!all) return;
  for (int i = 0; i < p->old_subgraphs.count; i++) {
    fb_vector tensors = tensors_of(p, i);
    for (int j = 0; j < tensors.count; j++) {
      size_t bytes;
      const uint8_t *start = stored_bytes(p, inlay_fb_table_at(tensors, j), &bytes);
      if (bytes) *end++ = (extent){start, start + bytes, &p->subgraphs[i].shares_bytes[j]};
    }
  }
  qsort(all, end - all, sizeof *all, by_start);
  const uint8_t *reached = p->file.data;
  for (const extent *e = all; e < end; e++) {
    *e->is_shared = e->start < reached || (e + 1 < end && e[1].start < e->end);
    if (e->end > reached) reached = e->end;
  }
}

static bool overwrite(patcher *p, const inlay_new_weight *weight, size_t needed) {
  fb_table tensor = inlay_fb_table_at(tensors_of(p, weight->function), weight->tensor);
  size_t bytes;
  const uint8_t *stored = stored_bytes(p, tensor, &bytes);
  if (!needed) return true;
  if (bytes < needed || inlay_fb_table(tensor, TENSOR_SPARSITY).at ||
      p->subgraphs[weight->function].shares_bytes[weight->tensor])
    return false;
  memcpy(p->copy + (stored - p->file.data), weight->data, needed);
  return true;
}

static int add_buffer(patcher *p, const float *data, const inlay_shape *shape) {
  size_t bytes = inlay_shape_count(shape) * sizeof *data;
  fb_reference vector = inlay_fb_add_vector(p->head, data, bytes, 1, TFLITE_DATA_ALIGNMENT);
  append(p, &p->buffers, FB_TABLE(p->head, [BUFFER_DATA] = FB_OBJECT(vector)));
  return p->buffers.count - 1;
}

static fb_reference add_tensor(patcher *p, const char *name, const inlay_shape *shape, int buffer) {
  int32_t sizes[INLAY_MAX_RANK];
  for (int axis = 0; axis < shape->rank; axis++) sizes[axis] = (int32_t)shape->dim[axis];
  fb_reference size_list = inlay_fb_add_ints(p->head, sizes, shape->rank);
  fb_reference text = inlay_fb_add_string(p->head, name ? name : "");
  return FB_TABLE(p->head, [TENSOR_SHAPE] = FB_OBJECT(size_list), [TENSOR_BUFFER] = FB_INT(buffer),
                  [TENSOR_NAME] = FB_OBJECT(text), [TENSOR_HAS_RANK] = FB_BYTE(true));
}

static void make_constant(patcher *p, int function, int index, int buffer) {
  const inlay_tensor *tensor = &p->program->functions[function].tensors[index];
  subgraph_changes *changes = &p->subgraphs[function];
  changes->tensors.items[index] = add_tensor(p, tensor->name, &tensor->form.shape, buffer);
  changes->new_buffers[index] = buffer;
}

/* No op need expand a tensor that has been made a plain constant. */
static void drop_expansions(patcher *p, int index) {
  const inlay_function *function = &p->program->functions[index];
  subgraph_changes *changes = &p->subgraphs[index];
  for (int i = 0; i < function->info.op_count; i++) {
    const inlay_op_info *op = &function->instructions[i].info;
    if (op->output_count != 1) continue;
    bool densifies = strcmp(op->name, "DENSIFY") == 0 && op->input_count == 1 && op->inputs[0] >= 0;
    if (densifies && changes->new_buffers[op->inputs[0]])
      make_constant(p, index, op->outputs[0], changes->new_buffers[op->inputs[0]]);
    if (changes->new_buffers[op->outputs[0]]) changes->ops[i] = 0;
  }
}

static void add_input(patcher *p, const inlay_new_weight *weight) {
  const inlay_op_info *op = &p->program->functions[weight->function].instructions[weight->op].info;
  subgraph_changes *changes = &p->subgraphs[weight->function];
  int32_t **inputs = &changes->inputs[weight->op];
  int *count = &changes->input_counts[weight->op];
  if (!*inputs) {
    *inputs = allocate(p, op->input_count + (size_t)1, sizeof **inputs);
    if (!*inputs) return;
    for (*count = 0; *count < op->input_count; ++*count) (*inputs)[*count] = op->inputs[*count];
  }
  (*inputs)[weight->input] = changes->tensors.count;
  *count = (int)inlay_max(*count, weight->input + 1);
  int buffer = add_buffer(p, weight->data, &weight->shape);
  append(p, &changes->tensors, add_tensor(p, weight->name, &weight->shape, buffer));
}

static fb_reference add_operators(patcher *p, subgraph_changes *changes) {
  int kept = 0;
  for (int i = 0; i < changes->operators.count; i++) {
    fb_reference op = changes->ops[i];
    if (op && changes->inputs[i]) {
      fb_field fields[OPERATOR_SLOTS];
      read_fields(p, inlay_fb_table_at(changes->operators, i), operator_slots, OPERATOR_SLOTS,
                  fields);
      fields[OPERATOR_INPUTS] =
          FB_OBJECT(inlay_fb_add_ints(p->head, changes->inputs[i], changes->input_counts[i]));
      op = inlay_fb_add_table(p->head, fields, OPERATOR_SLOTS);
    }
    if (op) changes->ops[kept++] = op;
  }
  return inlay_fb_add_objects(p->head, changes->ops, kept);
}

static fb_reference add_objects(patcher *p, references list) {
  return inlay_fb_add_objects(p->head, list.items, list.count);
}

static fb_reference add_model(patcher *p, bool from_circle, bool as_circle) {
  references subgraphs = {0};
  for (int i = 0; i < p->old_subgraphs.count; i++) {
    fb_table old = inlay_fb_table_at(p->old_subgraphs, i);
    fb_field fields[SUBGRAPH_SLOTS];
    read_fields(p, old, subgraph_slots, SUBGRAPH_SLOTS, fields);
    fields[SUBGRAPH_TENSORS] = FB_OBJECT(add_objects(p, p->subgraphs[i].tensors));
    fields[SUBGRAPH_OPERATORS] = FB_OBJECT(add_operators(p, &p->subgraphs[i]));
    if (from_circle) fields[SUBGRAPH_EXTRA] = FB_BYTE(fb_byte(old, SUBGRAPH_EXTRA));
    if (from_circle != as_circle) fields[SUBGRAPH_EXTRA] = (fb_field){0};
    append(p, &subgraphs, inlay_fb_add_table(p->head, fields, SUBGRAPH_SLOTS));
  }
  fb_field fields[MODEL_SLOTS];
  read_fields(p, inlay_fb_root(&p->file), model_slots, MODEL_SLOTS, fields);
  if (from_circle != as_circle)
    fields[MODEL_VERSION] = FB_INT(as_circle ? CIRCLE_VERSION : TFLITE_VERSION);
  fields[MODEL_SUBGRAPHS] = FB_OBJECT(add_objects(p, subgraphs));
  fields[MODEL_BUFFERS] = FB_OBJECT(add_objects(p, p->buffers));
  return inlay_fb_add_table(p->head, fields, MODEL_SLOTS);
}

/* Bytes that lie outside the FlatBuffer are found by their distance from the start of the file. */
static void move_positions(patcher *p, fb_vector tables, int slot, size_t distance) {
  for (int i = 0; i < tables.count; i++) {
    fb_table table = inlay_fb_table_at(tables, i);
    uint64_t position = inlay_fb_integer(table, slot, 8, 0), moved = position + distance;
    if (position > 1) memcpy(p->copy + inlay_fb_field(table, slot, 8), &moved, sizeof moved);
  }
}

static bool is_circle(const inlay_model *model) {
  return memcmp(model->source.data + 4, CIRCLE_MARK, 4) == 0;
}

inlay_status inlay_tflite_patch(const inlay_model *model, const inlay_new_weight *weights,
                                int count, bool as_circle, fb_writer *head, inlay_pool *pool,
                                inlay_piece *pieces, inlay_error *error) {
  patcher p = {.program = &model->program,
               .pool = pool,
               .file = {model->source.data, model->source.bytes, false},
               .copy = inlay_pool_copy(pool, model->source.data, model->source.bytes),
               .head = head};
  p.old_buffers = inlay_fb_vector(inlay_fb_root(&p.file), MODEL_BUFFERS, 4);
  p.old_subgraphs = inlay_fb_vector(inlay_fb_root(&p.file), MODEL_SUBGRAPHS, 4);
  list_everything(&p);
  if (head->status == INLAY_OK) find_shared_bytes(&p);
  for (int i = 0; p.copy && i < count && head->status == INLAY_OK; i++) {
    const inlay_new_weight *weight = &weights[i];
    const inlay_tensor *tensor = inlay_model_tensor(model, weight->function, weight->tensor);
    if (!tensor)
      add_input(&p, weight);
    else if (!overwrite(&p, weight, inlay_form_bytes(&tensor->form)))
      make_constant(&p, weight->function, weight->tensor,
                    add_buffer(&p, weight->data, &tensor->form.shape));
  }
  for (int i = 0; i < p.old_subgraphs.count && head->status == INLAY_OK; i++)
    drop_expansions(&p, i);
  if (!p.copy || head->status == INLAY_NO_MEMORY) return inlay_fail_memory(error);
  pieces[0] = (inlay_piece){"", 0};
  pieces[1] = (inlay_piece){p.copy, p.file.bytes};
  if (head->status == INLAY_OK && !head->used && as_circle == is_circle(model)) return INLAY_OK;

  fb_reference root = add_model(&p, is_circle(model), as_circle);
  INLAY_TRY(inlay_fb_finish(head, root, as_circle ? CIRCLE_MARK : TFLITE_MARK, pieces, error));
  move_positions(&p, p.old_buffers, BUFFER_OFFSET, pieces[0].bytes);
  for (int i = 0; i < p.old_subgraphs.count; i++)
    move_positions(&p, p.subgraphs[i].operators, OPERATOR_LARGE_OFFSET, pieces[0].bytes);
  if (p.has_unknown_field)
    return inlay_fail(error, INLAY_UNSUPPORTED,
                      "its schema is newer than inlay's, so writing it again could lose a part of "
                      "it; update inlay");
  return INLAY_OK;
}

static inlay_status refuse_format(const char *format, const char *kind, const char *name,
                                  inlay_error *error) {
  return inlay_fail(error, INLAY_UNSUPPORTED,
                    "only a .%s file can hold %s '%.200s'; end the output's name in .%s", format,
                    kind, name, format);
}

static bool is_circle_code(fb_table code) {
  return fb_byte(code, CODE_OLD_BUILTIN) < 0 || fb_int(code, CODE_BUILTIN) < 0;
}

inlay_status inlay_tflite_check_other_format(const inlay_model *model, inlay_error *error) {
  const char *format = model->program.info.format;
  fb_file file = {model->source.data, model->source.bytes, false};
  fb_vector codes = inlay_fb_vector(inlay_fb_root(&file), MODEL_CODES, 4);
  fb_vector subgraphs = inlay_fb_vector(inlay_fb_root(&file), MODEL_SUBGRAPHS, 4);
  for (int i = 0; i < subgraphs.count; i++) {
    const inlay_function *function = &model->program.functions[i];
    fb_table subgraph = inlay_fb_table_at(subgraphs, i);
    fb_vector ops = inlay_fb_vector(subgraph, SUBGRAPH_OPERATORS, 4);
    if (is_circle(model) && fb_byte(subgraph, SUBGRAPH_EXTRA))
      return refuse_format(format, "the channels-first subgraph", function->info.name, error);
    for (int j = 0; j < ops.count; j++) {
      fb_table op = inlay_fb_table_at(ops, j);
      const char *name = function->instructions[j].info.name;
      bool shuffled =
          strcmp(name, "FULLY_CONNECTED") == 0 &&
          fb_byte(inlay_fb_table(op, OPERATOR_OPTIONS), DENSE_WEIGHTS_FORMAT) > WEIGHTS_SHUFFLED;
      if (shuffled || is_circle_code(inlay_fb_table_at(codes, fb_int(op, OPERATOR_CODE))))
        return refuse_format(format, shuffled ? "the shuffled weights of" : "the op", name, error);
    }
    for (int j = 0; j < function->info.tensor_count; j++) {
      const inlay_tensor *tensor = &function->tensors[j];
      if (tensor->form.type == INLAY_TYPE_UNKNOWN || tensor->block_scales)
        return refuse_format(format, "the elements of tensor", tensor->name, error);
    }
  }
  return INLAY_OK;
}
