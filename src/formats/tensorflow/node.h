/* One op of a TensorFlow graph with its attributes, as a SavedModel or a Flex op holds it. */
#ifndef INLAY_FORMATS_TENSORFLOW_NODE_H
#define INLAY_FORMATS_TENSORFLOW_NODE_H

#include "graph/program.h"

/* A NUL follows the bytes, which may also hold some. */
typedef struct tf_bytes {
  const char *data;
  size_t bytes;
} tf_bytes;

/* -1 stands for an unknown rank or size. The rank may be past INLAY_MAX_RANK. */
typedef struct tf_shape {
  int rank;
  const int64_t *dim;
} tf_shape;

/* Each is followed by the C type of its items. */
typedef enum tf_kind {
  TF_EMPTY,    /* An empty list, or a kind that no row reads, such as a tensor. */
  TF_STRING,   /* tf_bytes */
  TF_INT,      /* int64_t */
  TF_FLOAT,    /* float */
  TF_BOOL,     /* bool */
  TF_TYPE,     /* inlay_type */
  TF_SHAPE,    /* tf_shape */
  TF_FUNCTION, /* const char *, its name */
} tf_kind;

/* A lone value is a list of one. */
typedef struct tf_attribute {
  const char *name;
  tf_kind kind;
  int count;
  const void *items;
  tf_bytes raw; /* The AttrValue, as TFE_OpSetAttrValueProto() takes it. */
} tf_attribute;

/* Attributes whose names start with '_' are left out. */
typedef struct tf_node {
  const char *name, *op;
  int attribute_count;
  const tf_attribute *attributes;
} tf_node;

/* Reads a serialized NodeDef. The node depends only on `pool`. */
inlay_status inlay_tf_read_node(inlay_pool *pool, const void *data, size_t bytes, tf_node *node,
                                inlay_error *error);

/* Files leave out attributes that have their default values. So these give `fallback`, or NULL, or
 * no items, for one that is absent or of another kind. */
int64_t inlay_tf_int(const tf_node *node, const char *name, int64_t fallback);
float inlay_tf_float(const tf_node *node, const char *name, float fallback);
bool inlay_tf_bool(const tf_node *node, const char *name, bool fallback);
inlay_type inlay_tf_type(const tf_node *node, const char *name, inlay_type fallback);
const char *inlay_tf_string(const tf_node *node, const char *name, const char *fallback);
tf_shape inlay_tf_shape(const tf_node *node, const char *name); /* Or an unknown rank. */

/* The items, whose number goes in `*count` unless that is NULL. */
const void *inlay_tf_list(const tf_node *node, const char *name, tf_kind kind, int *count);

/* Between inlay's types and TensorFlow's DataType. What one lacks is INLAY_TYPE_UNKNOWN, or 0. A
 * reference type counts as its plain one. */
inlay_type inlay_tf_type_of_code(int code);
int inlay_tf_code_of_type(inlay_type type);

#endif
