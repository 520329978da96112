#include "flex.h"

#include <string.h>

#include "formats/tensorflow/node.h"

enum { NODE_OP = 2, NODE_ATTRIBUTE = 5, ENTRY_KEY = 1, ENTRY_VALUE };
enum { VALUE_LIST = 1, VALUE_TEXT, VALUE_INT, VALUE_BOOL = 5, VALUE_TYPE };

static void set(wire *node, const char *name, wire value) {
  wire entry = {0};
  put_bytes_field(&entry, ENTRY_KEY, name, strlen(name));
  put_bytes_field(&entry, ENTRY_VALUE, value.data, value.bytes);
  put_bytes_field(node, NODE_ATTRIBUTE, entry.data, entry.bytes);
}

static wire number_in(int field, int64_t number) {
  wire value = {0};
  put_number_field(&value, field, number);
  return value;
}

void set_int(wire *node, const char *name, int64_t number) {
  set(node, name, number_in(VALUE_INT, number));
}
void set_bool(wire *node, const char *name, bool flag) {
  set(node, name, number_in(VALUE_BOOL, flag));
}

void set_type(wire *node, const char *name, inlay_type type) {
  set(node, name, number_in(VALUE_TYPE, inlay_tf_code_of_type(type)));
}

void set_text(wire *node, const char *name, const char *text) {
  wire value = {0};
  put_bytes_field(&value, VALUE_TEXT, text, strlen(text));
  set(node, name, value);
}

void set_ints(wire *node, const char *name, ints list) {
  wire items = {0}, value = {0};
  for (int i = 0; i < list.count; i++) put_number_field(&items, VALUE_INT, list.at[i]);
  put_bytes_field(&value, VALUE_LIST, items.data, items.bytes);
  set(node, name, value);
}

static size_t put_word(char *bytes, size_t at, size_t word) {
  memcpy(bytes + at, &(uint32_t){word}, sizeof(uint32_t));
  return at + sizeof(uint32_t);
}

/* The options are a FlexBuffer with words of 4 bytes: a vector of the op's name and its node. */
operation *add_flex_op(subgraph *g, const char *op, wire node, tensors inputs, tensors outputs) {
  enum { WIDE = 2, STRING_TAG = 5 << 2 | WIDE, VECTOR_TAG = 10 << 2 | WIDE };
  put_bytes_field(&node, NODE_OP, op, strlen(op));
  const wire strings[] = {{(char *)op, strlen(op)}, node};
  char *bytes = builder_allocate(g->builder, strlen(op) + node.bytes + 64, 1);
  size_t at = 0, starts[2];
  for (int i = 0; i < 2; i++) {
    starts[i] = put_word(bytes, at, strings[i].bytes);
    memcpy(bytes + starts[i], strings[i].data, strings[i].bytes);
    at = starts[i] + strings[i].bytes + 1;
  }
  size_t vector = at = put_word(bytes, at, 2);
  for (int i = 0; i < 2; i++) at = put_word(bytes, at, at - starts[i]);
  for (int i = 0; i < 2; i++) bytes[at++] = STRING_TAG;
  at = put_word(bytes, at, at - vector);
  bytes[at++] = VECTOR_TAG;
  bytes[at++] = sizeof(uint32_t);
  operation *added = add_op_to(g, OP_CUSTOM, inputs, outputs);
  added->custom_name = builder_format(g->builder, "Flex%s", op);
  added->custom_options = bytes;
  added->custom_option_bytes = at;
  return added;
}

tensor *flex(const char *op, wire node, tensors inputs, const tensor *like) {
  subgraph *g = inputs.at[0]->graph;
  tensor *y = set_values(add_tensor(g, like->type, like->shape), like->values);
  add_flex_op(g, op, node, inputs, TENSORS(y));
  return y;
}
