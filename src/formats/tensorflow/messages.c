/* Unpacking messages, and converting types, shapes and tensors. */
#include "formats/tensorflow/messages.h"

#include <string.h>

#include "kernels/text.h"

enum { FIRST_REFERENCE_CODE = 100 };

static const inlay_type types[] = {
    [1] = INLAY_FLOAT32,     [2] = INLAY_FLOAT64,  [3] = INLAY_INT32,     [4] = INLAY_UINT8,
    [5] = INLAY_INT16,       [6] = INLAY_INT8,     [7] = INLAY_STRING,    [8] = INLAY_COMPLEX64,
    [9] = INLAY_INT64,       [10] = INLAY_BOOL,    [14] = INLAY_BFLOAT16, [17] = INLAY_UINT16,
    [18] = INLAY_COMPLEX128, [19] = INLAY_FLOAT16, [20] = INLAY_RESOURCE, [21] = INLAY_VARIANT,
    [22] = INLAY_UINT32,     [23] = INLAY_UINT64,
};

inlay_type inlay_tf_type_of_code(int code) {
  if (code > FIRST_REFERENCE_CODE) code -= FIRST_REFERENCE_CODE;
  return (size_t)code < INLAY_COUNT(types) ? types[code] : INLAY_TYPE_UNKNOWN;
}

int inlay_tf_code_of_type(inlay_type type) {
  for (size_t code = 0; code < INLAY_COUNT(types); code++)
    if (types[code] == type) return (int)code;
  return 0;
}

inlay_status inlay_tf_damaged(inlay_error *error, const char *format, ...) {
  va_list list;
  va_start(list, format);
  inlay_failv(error, INLAY_BAD_MODEL, format, list);
  va_end(list);
  inlay_error_append(error, "; the model is damaged, so copy or export it again");
  return INLAY_BAD_MODEL;
}

typedef struct unpacking {
  inlay_pool *pool;
  bool ran_out;
} unpacking;

static void *allocate(void *context, size_t bytes) {
  unpacking *u = context;
  void *memory = inlay_pool_array(u->pool, bytes, 1);
  u->ran_out |= !memory;
  return memory;
}

static void leave_to_pool(void *context, void *memory) { (void)context, (void)memory; }

inlay_status inlay_tf_unpack(inlay_pool *pool, const ProtobufCMessageDescriptor *kind,
                             const void *data, size_t bytes, void *message, inlay_error *error) {
  unpacking u = {pool, false};
  ProtobufCAllocator allocator = {allocate, leave_to_pool, &u};
  /* Protocol buffers end at 2 GiB, and so do the parser's counters. */
  void *unpacked =
      bytes <= INT32_MAX ? protobuf_c_message_unpack(kind, &allocator, bytes, data) : NULL;
  memcpy(message, (void *)&unpacked, sizeof unpacked);
  if (unpacked) return INLAY_OK;
  if (u.ran_out) return inlay_fail_memory(error), INLAY_NO_MEMORY;
  inlay_tf_damaged(error, "a %s message is cut short or garbled", kind->short_name);
  return INLAY_BAD_MODEL;
}

bool inlay_tf_take_varint(ProtobufCBinaryData *bytes, uint64_t *number) {
  *number = 0;
  for (int shift = 0; shift < 64 && bytes->len; shift += 7) {
    uint8_t byte = *bytes->data++;
    bytes->len--;
    *number |= (uint64_t)(byte & 127) << shift;
    if (byte < 128) return true;
  }
  return false;
}

inlay_status inlay_tf_convert_shape(inlay_pool *pool, const InlayTf__Shape *from, tf_shape *shape,
                                    inlay_error *error) {
  *shape = (tf_shape){.rank = -1};
  if (!from || from->unknown_rank) return INLAY_OK;
  int64_t *dim = INLAY_NEW(pool, int64_t, from->n_dim);
  if (!dim) return inlay_fail_memory(error);
  for (size_t i = 0; i < from->n_dim; i++) dim[i] = inlay_max(from->dim[i]->size, -1);
  *shape = (tf_shape){(int)from->n_dim, dim};
  return INLAY_OK;
}

inlay_status inlay_tf_convert_form(int type_code, const InlayTf__Shape *shape, inlay_form *form,
                                   inlay_error *error) {
  size_t rank = shape ? shape->n_dim : 0;
  *form = (inlay_form){.type = inlay_tf_type_of_code(type_code)};
  if (rank > INLAY_MAX_RANK)
    return inlay_fail(error, INLAY_LIMIT, "a tensor has %zu axes, and the limit is %d; reshape it",
                      rank, INLAY_MAX_RANK);
  form->shape.rank = (int)rank;
  for (size_t i = 0; i < rank; i++) form->shape.dim[i] = shape->dim[i]->size;
  return inlay_form_check(form, error);
}

/* A short list stands for one whose last element repeats, and an empty one for zeros. */
static void pad(char *data, size_t given, size_t count, size_t size) {
  if (!given) memset(data, 0, count * size);
  for (size_t i = given; given && i < count; i++)
    memcpy(data + i * size, data + (i - 1) * size, size);
}

inlay_status inlay_tf_fill_strings(inlay_pool *pool, const ProtobufCBinaryData *strings,
                                   size_t count, inlay_tensor *tensor, inlay_error *error) {
  size_t longest = 0;
  for (size_t i = 0; i < count; i++)
    if (strings[i].len > longest) longest = strings[i].len;
  INLAY_TRY(inlay_form_fit_strings(&tensor->form, longest, error));
  size_t width = inlay_form_element_bytes(&tensor->form);
  char *cells = tensor->data = inlay_pool_data(pool, inlay_form_bytes(&tensor->form));
  if (!cells) return inlay_fail_memory(error);
  for (size_t i = 0; i < count; i++) {
    if (strings[i].len) memcpy(cells + i * width + TEXT_HEADER, strings[i].data, strings[i].len);
    text_finish(cells + i * width, (ptrdiff_t)width, (ptrdiff_t)strings[i].len);
  }
  pad(cells, count, inlay_tensor_count(tensor), width);
  return INLAY_OK;
}

/* Graph optimizers pack strings: all the lengths, and then all the bytes. */
static inlay_status unpack_strings(inlay_pool *pool, ProtobufCBinaryData rest, inlay_tensor *tensor,
                                   inlay_error *error) {
  size_t count = inlay_tensor_count(tensor);
  bool fits = count <= rest.len;
  ProtobufCBinaryData *strings = INLAY_NEW(pool, ProtobufCBinaryData, fits ? count : 0);
  if (!strings) return inlay_fail_memory(error);
  for (size_t i = 0; fits && i < count; i++) {
    uint64_t length;
    fits = inlay_tf_take_varint(&rest, &length) && length <= rest.len;
    strings[i].len = length;
  }
  for (size_t i = 0; fits && i < count; i++) {
    if (!(fits = strings[i].len <= rest.len)) break;
    strings[i].data = rest.data;
    rest = (ProtobufCBinaryData){rest.len - strings[i].len, rest.data + strings[i].len};
  }
  return fits ? inlay_tf_fill_strings(pool, strings, count, tensor, error)
              : inlay_tf_damaged(error, "a constant's strings are cut short");
}

/* The items may be wider than the elements, whose bytes are then the first of each. */
typedef struct typed_list {
  const void *items;
  size_t count, size;
} typed_list;

static typed_list list_of(const InlayTf__Tensor *t, inlay_type type) {
  switch (type) {
    case INLAY_FLOAT32: return (typed_list){t->float_val, t->n_float_val, 4};
    case INLAY_FLOAT64: return (typed_list){t->double_val, t->n_double_val, 8};
    case INLAY_FLOAT16:
    case INLAY_BFLOAT16: return (typed_list){t->half_val, t->n_half_val, 4};
    case INLAY_INT64: return (typed_list){t->int64_val, t->n_int64_val, 8};
    case INLAY_UINT32: return (typed_list){t->uint32_val, t->n_uint32_val, 4};
    case INLAY_UINT64: return (typed_list){t->uint64_val, t->n_uint64_val, 8};
    case INLAY_BOOL: return (typed_list){t->bool_val, t->n_bool_val, sizeof *t->bool_val};
    case INLAY_COMPLEX64: return (typed_list){t->scomplex_val, t->n_scomplex_val / 2, 8};
    case INLAY_COMPLEX128: return (typed_list){t->dcomplex_val, t->n_dcomplex_val / 2, 16};
    default: return (typed_list){t->int_val, t->n_int_val, 4};
  }
}

inlay_status inlay_tf_convert_tensor(inlay_pool *pool, const InlayTf__Tensor *from,
                                     inlay_tensor *tensor, inlay_error *error) {
  INLAY_TRY(inlay_tf_convert_form((int)from->dtype, from->tensor_shape, &tensor->form, error));
  size_t count = inlay_tensor_count(tensor), size = inlay_type_size(tensor->form.type);
  const ProtobufCBinaryData *content = &from->tensor_content;
  if (tensor->form.type == INLAY_STRING && content->len)
    return unpack_strings(pool, *content, tensor, error);
  if (tensor->form.type == INLAY_STRING)
    return inlay_tf_fill_strings(pool, from->string_val,
                                 from->n_string_val < count ? from->n_string_val : count, tensor,
                                 error);
  if (!size) return INLAY_OK;
  if (content->len && content->len != count * size)
    return inlay_tf_damaged(error, "a constant of %s has %zu bytes",
                            inlay_form_text(&tensor->form).text, content->len);
  char *data = tensor->data = inlay_pool_data(pool, count * size);
  if (!data) return inlay_fail_memory(error);
  if (content->len) {
    memcpy(data, content->data, content->len);
    return INLAY_OK;
  }
  typed_list list = list_of(from, tensor->form.type);
  if (list.count > count) list.count = count;
  for (size_t i = 0; i < list.count; i++)
    memcpy(data + i * size, (const char *)list.items + i * list.size, size);
  pad(data, list.count, count, size);
  return INLAY_OK;
}
