/* Writes Flex ops, which are the shortest way to any one of TensorFlow's. */
#ifndef TESTS_TENSORFLOW_FLEX_H
#define TESTS_TENSORFLOW_FLEX_H

#include "savedmodel/models.h"

/* Each of these adds an attribute to a NodeDef. */
void set_int(wire *node, const char *name, int64_t number);
void set_bool(wire *node, const char *name, bool flag);
void set_type(wire *node, const char *name, inlay_type type);
void set_text(wire *node, const char *name, const char *text);
void set_ints(wire *node, const char *name, ints list);

operation *add_flex_op(subgraph *g, const char *op, wire node, tensors inputs, tensors outputs);

/* Adds an op whose result should be the same as `like`. */
tensor *flex(const char *op, wire node, tensors inputs, const tensor *like);

#define NO_ATTRIBUTES ((wire){0})

#endif
