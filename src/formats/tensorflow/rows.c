/* Finding an op's row, checking a node against it, and what builders share. */
#include <string.h>

#include "formats/tensorflow/family.h"
#include "formats/tflite/rows.h"
#include "ops/complex.h"

enum { MOST_NAME_BYTES = 32 };

static const tf_row *const families[] = {
    inlay_tf_shape_rows,     inlay_tf_elementwise_rows, inlay_tf_product_rows,
    inlay_tf_variable_rows,  inlay_tf_window_rows,      inlay_tf_normalization_rows,
    inlay_tf_reduction_rows, inlay_tf_search_rows,      inlay_tf_index_rows,
    inlay_tf_list_rows,      inlay_tf_special_rows,     inlay_tf_table_rows,
    inlay_tf_check_rows,     inlay_tf_image_rows,       inlay_tf_matrix_rows,
    inlay_tf_random_rows,    inlay_tf_segment_rows,     inlay_tf_spectrum_rows,
    inlay_tf_string_rows,
};

const tf_row *inlay_tf_family(size_t index) {
  return index < INLAY_COUNT(families) ? families[index] : NULL;
}

const tf_row *inlay_tf_find_row(const char *op) {
  for (size_t i = 0; i < INLAY_COUNT(families); i++)
    for (const tf_row *row = families[i]; row->name; row++)
      if (row->name[0] == op[0] && strcmp(row->name, op) == 0) return row;
  return NULL;
}

unsigned inlay_tf_row_flags(const tf_row *row) { return row->flags; }

/* One item of a row's `outputs`. */
typedef struct {
  char name[MOST_NAME_BYTES], type_attribute[MOST_NAME_BYTES], type[MOST_NAME_BYTES];
  int count;
} output_group;

/* Takes the word at `*text` if `mark` ends it, or with a space for `mark` whatever does. */
static bool take_word(const char **text, char mark, char *word) {
  size_t length = strcspn(*text, ":*= ");
  if (mark != ' ' && (*text)[length] != mark) return false;
  memcpy(word, *text, length);
  *text += length + ((*text)[length] != 0);
  return true;
}

static bool next_group(const char **text, const tf_node *node, output_group *group) {
  char counter[MOST_NAME_BYTES] = "";
  if (!**text) return false;
  *group = (output_group){.count = 1};
  take_word(text, ':', group->name);
  if (take_word(text, '*', counter))
    group->count = inlay_clip(inlay_tf_int(node, counter, -1), -1, INLAY_MAX_OP_OUTPUTS + 1);
  take_word(text, '=', group->type_attribute);
  take_word(text, ' ', group->type);
  return true;
}

int inlay_tf_output_count(const tf_row *row, const tf_node *node) {
  int count = 0;
  output_group group;
  for (const char *text = row->outputs; next_group(&text, node, &group); count += group.count)
    if (group.count < 0 || group.count > INLAY_MAX_OP_OUTPUTS) return -1;
  return count;
}

int inlay_tf_output_number(const tf_row *row, const tf_node *node, const char *name, int index) {
  int first = 0;
  output_group group;
  for (const char *text = row->outputs; next_group(&text, node, &group); first += group.count)
    if (!group.name[0] || strcmp(group.name, name) == 0)
      return index >= 0 && index < group.count ? first + index : -1;
  return -1;
}

static inlay_type type_named(const char *name, const inlay_type *input_types, int input_count) {
  int input = name[0] - '0';
  if (input >= 0 && input <= 9)
    return input < input_count ? input_types[input] : INLAY_TYPE_UNKNOWN;
  inlay_type type = INLAY_VARIANT;
  while (type && strcmp(inlay_type_name(type), name) != 0) type--;
  return type;
}

inlay_type inlay_tf_output_type(const tf_row *row, const tf_node *node,
                                const inlay_type *input_types, int input_count, int output) {
  output_group group;
  for (const char *text = row->outputs; next_group(&text, node, &group); output -= group.count) {
    if (output >= group.count) continue;
    inlay_type type = type_named(group.type, input_types, input_count);
    return group.type_attribute[0] ? inlay_tf_type(node, group.type_attribute, type) : type;
  }
  return INLAY_TYPE_UNKNOWN;
}

inlay_value *inlay_tf_as_builtin(const tf_op *op, const char *name) {
  for (size_t i = 0;; i++)
    for (const tflite_row *row = inlay_tflite_family(i); row->name; row++)
      if (row->name[0] == name[0] && !(row->flags & TFLITE_QUANTIZED) &&
          strcmp(row->name, name) == 0)
        return row->build(&(tflite_op){op->b, op->site, op->in, .variant = row->variant});
}

static bool is_widened(const tf_row *row, inlay_type type) {
  return inlay_type_is_float(type) &&
         row->flags & (type == INLAY_FLOAT64 ? TF_NO_DOUBLES : TF_NO_HALVES);
}

static void build_instruction(inlay_site *site) {
  const tf_row *row = site->instruction->options;
  inlay_builder *b = site->b;
  tf_op op = {b, site, site->inputs, site->outputs, site->instruction->tf_node, row->variant};
  for (int i = 0; i < site->input_count; i++)
    if (is_widened(row, op.in[i]->form.type)) op.in[i] = inlay_cast(b, op.in[i], INLAY_FLOAT32);
  inlay_value *first = row->build ? row->build(&op) : inlay_tf_as_builtin(&op, row->builtin);
  if (site->output_count) op.out[0] = first;
  for (int i = 0; i < site->output_count && inlay_ok(b); i++)
    if (is_widened(row, tf_result_type(&op, i)))
      op.out[i] = inlay_cast(b, op.out[i], tf_result_type(&op, i));
}

static const char *lacks_type(const tf_row *row, inlay_type type, bool may_be_handle) {
  if (type == INLAY_RESOURCE) return may_be_handle ? NULL : "not for resources";
  if (type == INLAY_VARIANT) return row->flags & TF_LISTS ? NULL : "not for lists";
  if (type == INLAY_STRING) return row->flags & TF_STRINGS ? NULL : "not for strings";
  if (inlay_type_is_complex(type))
    return row->flags & TF_COMPLEX ? NULL : "not for complex numbers";
  return inlay_type_size(type) ? NULL : "not for this type";
}

inlay_status inlay_tf_bind(const tf_row *row, const tf_node *node, const inlay_tensor *tensors,
                           inlay_instruction *instruction, inlay_error *error) {
  inlay_op_info *info = &instruction->info;
  if (!info->name) info->name = node->op;
  instruction->build = build_instruction;
  instruction->options = row;
  instruction->tf_node = node;
  if (!row) {
    info->unsupported = "a TensorFlow op that inlay lacks";
    return INLAY_OK;
  }
  bool fits = info->output_count == inlay_tf_output_count(row, node) &&
              (row->flags & TF_MORE_INPUTS ? info->input_count >= row->inputs
                                           : info->input_count == row->inputs);
  for (int i = 0; i < info->input_count; i++) fits &= info->inputs[i] >= 0;
  if (!fits)
    return inlay_fail(error, INLAY_BAD_MODEL,
                      "%s cannot have %d inputs and %d outputs; export the model again", row->name,
                      info->input_count, info->output_count);
  const char *reason = row->lacks ? row->lacks(node) : NULL;
  for (int i = 0; i < info->input_count && !reason; i++)
    reason =
        lacks_type(row, tensors[info->inputs[i]].form.type, !i && row->flags & TF_TAKES_HANDLE);
  for (int i = 0; i < info->output_count && !reason; i++)
    reason = lacks_type(row, tensors[info->outputs[i]].form.type, false);
  info->unsupported = reason;
  return INLAY_OK;
}

inlay_value *inlay_tf_like(inlay_builder *b, const inlay_value *x, double number) {
  if (x->form.type == INLAY_FLOAT32) return inlay_float(b, (float)number);
  return inlay_cast(b, inlay_constant(b, INLAY_FLOAT64, INLAY_SCALAR, &number), x->form.type);
}

bool inlay_tf_channels_first(const tf_node *node) {
  return strncmp(inlay_tf_string(node, "data_format", ""), "NC", 2) == 0;
}

/* Turns the axes after the first by `steps` places. */
static inlay_value *rotate_axes(const tf_op *op, inlay_value *x, int steps) {
  int64_t order[INLAY_MAX_RANK] = {0};
  if (!inlay_tf_channels_first(op->node)) return x;
  for (int axis = 1; axis < inlay_rank(x); axis++)
    order[axis] = 1 + (axis - 1 + steps) % (inlay_rank(x) - 1);
  return inlay_transpose(op->b, x, order);
}

inlay_value *inlay_tf_to_channels_last(const tf_op *op, inlay_value *x) {
  return rotate_axes(op, x, 1);
}

inlay_value *inlay_tf_from_channels_last(const tf_op *op, inlay_value *x) {
  return rotate_axes(op, x, inlay_rank(x) - 2);
}
