/* Ops on TensorLists, and on TF1's TensorArrays, whose "flow" is here the list itself. */
#include "ops/lists.h"

#include "formats/tensorflow/family.h"
#include "ops/indexing.h"
#include "ops/reduce.h"
#include "ops/text.h"
#include "ops/update.h"

/* The form of an empty list, by the node's type and the element shape in input `index`. It is blank
 * unless that shape is wholly known. */
static inlay_form declared_form(const tf_op *op, int index) {
  inlay_value *given = inlay_optional_input(op->site, index);
  inlay_form blank = {.type = INLAY_VARIANT, .shape = INLAY_SHAPE(0)};
  if (!given || !given->data || inlay_rank(given) != 1) return blank;
  inlay_form form = {.type = inlay_tf_type(op->node, "element_dtype", INLAY_FLOAT32),
                     .shape = inlay_known_shape(op->site, index)};
  for (int axis = 0; axis < form.shape.rank; axis++)
    if (form.shape.dim[axis] < 0) return blank;
  inlay_add_axis(op->b, &form.shape, 0, 0);
  return inlay_type_size(form.type) ? form : blank;
}

static inlay_value *new_list(const tf_op *op, int64_t length, int shape_index) {
  inlay_form form = declared_form(op, shape_index);
  return inlay_list_like(op->b, inlay_blank_list(op->b, length), &form);
}

static inlay_value *reserve(const tf_op *op) {
  return new_list(op, op->variant ? 0 : inlay_known_integer(op->site, 1), 0);
}

static int64_t length_of(inlay_builder *b, const inlay_value *list) {
  return inlay_dim(list, inlay_axis(b, 0, inlay_rank(list)));
}

/* Input 0, for an op that reads its elements. */
static inlay_value *readable(const tf_op *op) {
  inlay_form form = declared_form(op, op->variant ? op->variant : op->site->input_count);
  inlay_value *list = inlay_list_like(op->b, op->in[0], &form);
  if (inlay_is_blank(list))
    return inlay_refuse(op->b, INLAY_BAD_DATA,
                        "it reads a list that has no elements yet; give the list an element_shape");
  length_of(op->b, list);
  return list;
}

/* Makes a list and some new elements, which are stacked, agree in form. */
static bool agree(inlay_builder *b, inlay_value **list, inlay_value **elements) {
  length_of(b, *elements);
  inlay_value *pair[] = {length_of(b, *list) ? inlay_list_like(b, *list, &(*elements)->form)
                                             : inlay_slice(b, *elements, 0, 0, 0),
                         *elements};
  inlay_match_strings(b, pair, 2);
  *list = pair[0], *elements = pair[1];
  inlay_form form = pair[1]->form;
  form.shape.dim[0] = inlay_dim(*list, 0);
  if (!inlay_form_equal(&form, &(*list)->form))
    inlay_refuse(b, INLAY_UNSUPPORTED,
                 "the elements %s differ from those of the list %s; pad them to one shape",
                 inlay_form_text(&pair[1]->form).text, inlay_form_text(&pair[0]->form).text);
  return inlay_ok(b);
}

static inlay_value *resized(inlay_builder *b, inlay_value *list, int64_t length) {
  int64_t more = length - length_of(b, list);
  if (inlay_is_blank(list)) return inlay_blank_list(b, length);
  if (more <= 0) return inlay_slice(b, list, 0, 0, length);
  inlay_value *pieces[] = {list, inlay_list_like(b, inlay_blank_list(b, more), &list->form)};
  return inlay_concat(b, pieces, 2, 0);
}

static inlay_value *at_least(inlay_builder *b, inlay_value *list, int64_t length) {
  return resized(b, list, inlay_max(length_of(b, list), length));
}

static inlay_value *resize(const tf_op *op) {
  return resized(op->b, op->in[0], inlay_known_integer(op->site, 1));
}

static inlay_value *from_tensor(const tf_op *op) {
  length_of(op->b, op->in[0]);
  return op->in[0];
}

static inlay_value *get(const tf_op *op) {
  return inlay_gather(op->b, readable(op), op->in[1], 0, 0);
}

static inlay_value *set(const tf_op *op) {
  inlay_builder *b = op->b;
  inlay_value *list = op->in[0], *row = inlay_expand(b, op->in[2], 0);
  if (inlay_tf_bool(op->node, "resize_if_index_out_of_bounds", false))
    list = at_least(b, list, inlay_known_integer(op->site, 1) + 1);
  return agree(b, &list, &row) ? inlay_update_row(b, list, row, op->in[1]) : &b->failed;
}

static inlay_value *push(const tf_op *op) {
  inlay_value *pieces[] = {op->in[0], inlay_expand(op->b, op->in[1], 0)};
  return agree(op->b, &pieces[0], &pieces[1]) ? inlay_concat(op->b, pieces, 2, 0) : &op->b->failed;
}

static inlay_value *pop(const tf_op *op) {
  inlay_value *list = readable(op);
  int64_t rest = inlay_dim(list, 0) - 1;
  op->out[1] = inlay_drop_axes(op->b, inlay_slice(op->b, list, 0, rest, 1), 1);
  return inlay_slice(op->b, list, 0, 0, rest);
}

static inlay_value *length(const tf_op *op) {
  return inlay_cast(op->b, inlay_int64(op->b, length_of(op->b, op->in[0])), INLAY_INT32);
}

static inlay_value *element_shape(const tf_op *op) {
  inlay_builder *b = op->b;
  const inlay_shape *shape = &op->in[0]->form.shape;
  inlay_value *sizes =
      inlay_is_blank(op->in[0])
          ? inlay_int64(b, -1)
          : inlay_constant(b, INLAY_INT64, INLAY_SHAPE(shape->rank - 1), shape->dim + 1);
  return inlay_cast(b, sizes, tf_result_type(op, 0));
}

static inlay_value *concatenate(const tf_op *op) {
  inlay_builder *b = op->b;
  inlay_value *list = readable(op);
  int64_t each = inlay_dim(list, inlay_axis(b, 1, inlay_rank(list)));
  op->out[1] = inlay_broadcast(b, inlay_int64(b, each), INLAY_SHAPE(inlay_dim(list, 0)));
  return inlay_merge(b, list, 0, 2);
}

static inlay_value *split(const tf_op *op) {
  inlay_shape shape = op->in[0]->form.shape;
  int64_t count = inlay_count(op->in[2]), each = count ? length_of(op->b, op->in[0]) / count : 0;
  int64_t *lengths = inlay_scratch(op->b, count, sizeof *lengths);
  for (int i = inlay_known_integers(op->site, 2, lengths, count) - 1; i >= 0; i--)
    if (lengths[i] != each)
      return inlay_refuse(op->b, INLAY_UNSUPPORTED, "the parts differ in length; pad them to one");
  shape.dim[0] = each;
  inlay_add_axis(op->b, &shape, 0, count);
  return inlay_reshape(op->b, op->in[0], shape);
}

static bool counts_up(const inlay_value *indices) {
  bool counts = indices->data && indices->form.type == INLAY_INT32;
  for (int64_t i = 0; counts && i < inlay_count(indices); i++)
    counts = ((const int32_t *)indices->data)[i] == i;
  return counts;
}

/* The list grows to fit indices that are constants, and any if it is empty. */
static inlay_value *scatter(const tf_op *op, inlay_value *list, inlay_value *rows,
                            inlay_value *indices) {
  inlay_builder *b = op->b;
  if (inlay_expect_rank(b, indices, 1, "list of indices") && (indices->data || !length_of(b, list)))
    list =
        at_least(b, list, inlay_known_count(op->site, inlay_reduce(b, REDUCE_MAX, indices, 1)) + 1);
  if (!agree(b, &list, &rows)) return &b->failed;
  if (inlay_form_equal(&list->form, &rows->form) && inlay_count(indices) == inlay_dim(rows, 0) &&
      counts_up(indices))
    return rows;
  return inlay_scatter_nd(b, SCATTER_REPLACE, list, inlay_expand(b, indices, 1), rows);
}

static inlay_value *scatter_into(const tf_op *op) {
  return scatter(op, op->in[0], op->in[1], op->in[2]);
}

static inlay_value *scatter_new(const tf_op *op) {
  int64_t count = op->variant ? inlay_max(inlay_known_integer(op->site, 3), 0) : 0;
  return scatter(op, inlay_blank_list(op->b, count), op->in[0], op->in[1]);
}

static inlay_value *new_array(const tf_op *op) {
  op->out[1] = inlay_blank_list(op->b, inlay_known_integer(op->site, 0));
  return inlay_number(op->b, INLAY_INT32, 0);
}

static const char *lacks_growth(const tf_node *node) {
  return inlay_tf_bool(node, "dynamic_size", false) ? "not with dynamic_size" : NULL;
}

/* An array's op is a list's, once its flow, which is last, takes the place of its handle. */
static const tf_op *on_flow(const tf_op *op) {
  op->in[0] = op->in[op->site->input_count - 1];
  return op;
}

static inlay_value *array_get(const tf_op *op) { return get(on_flow(op)); }
static inlay_value *array_set(const tf_op *op) { return set(on_flow(op)); }
static inlay_value *array_length(const tf_op *op) { return length(on_flow(op)); }
static inlay_value *array_concatenate(const tf_op *op) { return concatenate(on_flow(op)); }
static inlay_value *array_scatter(const tf_op *op) {
  return scatter(op, op->in[3], op->in[2], op->in[1]);
}

static const char *lacks_nesting(const tf_node *node) {
  inlay_type type = inlay_tf_type(node, "element_dtype", INLAY_FLOAT32);
  return type == INLAY_VARIANT || type == INLAY_RESOURCE ? "not for lists of lists or handles"
                                                         : NULL;
}

enum { LISTS = TF_LISTS | TF_MOVES };

/* For an op that reads elements, the variant is the input that has their shape. */
const tf_row inlay_tf_list_rows[] = {
    {"EmptyTensorList", 2, "variant", reserve, .variant = true, .flags = LISTS,
     .lacks = lacks_nesting},
    {"TensorArrayConcatV3", 2, "value:dtype= lengths:int64", array_concatenate, .flags = LISTS},
    {"TensorArrayGatherV3", 3, "dtype=", array_get, .flags = LISTS},
    {"TensorArrayReadV3", 3, "dtype=", array_get, .flags = LISTS},
    {"TensorArrayScatterV3", 4, "variant", array_scatter, .flags = LISTS},
    {"TensorArraySizeV3", 2, "int32", array_length, .flags = LISTS},
    {"TensorArrayV3", 1, "handle:int32 flow:variant", new_array, .flags = LISTS,
     .lacks = lacks_growth},
    {"TensorArrayWriteV3", 4, "variant", array_set, .flags = LISTS},
    {"TensorListConcat", 1, "tensor:element_dtype= lengths:int64", concatenate, .flags = LISTS},
    {"TensorListConcatV2", 3, "tensor:element_dtype= lengths:int64", concatenate, .variant = 1,
     .flags = LISTS},
    {"TensorListElementShape", 1, "shape_type=", element_shape, .flags = LISTS},
    {"TensorListFromTensor", 2, "variant", from_tensor, .flags = LISTS, .lacks = lacks_nesting},
    {"TensorListGather", 3, "element_dtype=", get, .variant = 2, .flags = LISTS},
    {"TensorListGetItem", 3, "element_dtype=", get, .variant = 2, .flags = LISTS},
    {"TensorListLength", 1, "int32", length, .flags = LISTS},
    {"TensorListPopBack", 2, "output_handle:variant tensor:element_dtype=", pop, .variant = 1,
     .flags = LISTS},
    {"TensorListPushBack", 2, "variant", push, .flags = LISTS, .lacks = lacks_nesting},
    {"TensorListReserve", 2, "variant", reserve, .flags = LISTS, .lacks = lacks_nesting},
    {"TensorListResize", 2, "variant", resize, .flags = LISTS},
    {"TensorListScatter", 3, "variant", scatter_new, .flags = LISTS, .lacks = lacks_nesting},
    {"TensorListScatterIntoExistingList", 3, "variant", scatter_into, .flags = LISTS},
    {"TensorListScatterV2", 4, "variant", scatter_new, .variant = true, .flags = LISTS,
     .lacks = lacks_nesting},
    {"TensorListSetItem", 3, "variant", set, .flags = LISTS, .lacks = lacks_nesting},
    {"TensorListSplit", 3, "variant", split, .flags = LISTS},
    {"TensorListStack", 2, "element_dtype=", readable, .variant = 1, .flags = LISTS},
    {0},
};
