/* Adds nodes to a graph. The builder keeps its first error, and from then on each call returns a
 * harmless empty value, so a formula can be written as a formula and checked once at its end. */
#ifndef INLAY_GRAPH_BUILDER_H
#define INLAY_GRAPH_BUILDER_H

#include "base/limits.h"
#include "graph/graph.h"

struct inlay_builder {
  inlay_graph *graph;
  inlay_node *before;      /* New nodes go ahead of this one, or at the end if it is NULL. */
  inlay_node *first_added; /* Set when it is NULL and a node is added. */
  inlay_origin origin;     /* Given to new nodes. */
  /* Turns the outputs of a node with constant inputs into constants. The planner supplies it. */
  void (*fold)(inlay_builder *b, inlay_node *node);
  inlay_isa fold_isa;
  bool folds_all;     /* However large the results are, and with states and loops too. */
  bool folds_large;   /* Only the first of those, so that no size changes the graph. */
  bool trains;        /* It is to be differentiated, so loops of known length are unrolled. */
  int64_t file_bytes; /* Of the model. The limits on memory and on folding grow with it. */
  double folded_work;
  inlay_status status;
  inlay_error *error;
  inlay_value failed;
};

static inline bool inlay_ok(const inlay_builder *b) { return b->status == INLAY_OK; }

/* Fails the builder, and returns the empty value. */
INLAY_PRINTF(3, 4) inlay_value *inlay_refuse(inlay_builder *b, inlay_status status,
                                             const char *format, ...);
inlay_value *inlay_refuse_memory(inlay_builder *b);

/* Each of these is true if the builder is still good, and otherwise fails it with the reason. */
INLAY_PRINTF(3, 4) bool inlay_expect_shape(inlay_builder *b, bool holds, const char *format, ...);
bool inlay_expect_rank(inlay_builder *b, const inlay_value *value, int rank, const char *role);
bool inlay_expect_type(inlay_builder *b, const inlay_value *value, inlay_type type,
                       const char *role);
bool inlay_expect_form(inlay_builder *b, const inlay_form *form);

/* Checks an axis that may count from the end, and returns it counted from the start, or 0. */
int inlay_axis(inlay_builder *b, int64_t axis, int rank);

/* inlay_shape_insert(), failing the builder past the limit on rank. */
void inlay_add_axis(inlay_builder *b, inlay_shape *shape, int axis, int64_t size);

/* Whether a pool that planning fills may grow by `bytes`. If not, it fails the builder. */
bool inlay_expect_room(inlay_builder *b, const inlay_pool *pool, size_t bytes);

/* Zeroed memory that lasts as long as the graph. NULL fails the builder. */
void *inlay_scratch(inlay_builder *b, size_t count, size_t size);
#define INLAY_APPEND(b, list, item) \
  (INLAY_PUSH((b)->graph->pool, list, item) ? true : (inlay_refuse_memory(b), false))

/* A value with no producer. */
inlay_value *inlay_new_value(inlay_builder *b, inlay_form form);

static inline void inlay_add_output(inlay_builder *b, inlay_value *value) {
  (void)INLAY_APPEND(b, b->graph->outputs, value);
  value->uses++;
}

/* A constant that keeps the pointer `data`; a constant that copies it; and scalars. */
inlay_value *inlay_constant_at(inlay_builder *b, inlay_form form, const void *data);
inlay_value *inlay_constant(inlay_builder *b, inlay_type type, inlay_shape shape, const void *data);
inlay_value *inlay_float(inlay_builder *b, float number);
inlay_value *inlay_int64(inlay_builder *b, int64_t number);

/* The `infer` of an op whose one output has the form of its first input. */
void inlay_infer_like_input(inlay_builder *b, const inlay_node *node, inlay_form *output);

/* Adds a node, copying the inputs' list and the attributes. If the inputs are constants, the
 * outputs are usually constants too. On failure the outputs are the empty value. */
void inlay_add_node(inlay_builder *b, const inlay_op *op, inlay_value *const *inputs,
                    int input_count, const void *attrs, size_t attrs_bytes, inlay_value **outputs,
                    int output_count);

/* The same for a node with one output, which is returned. */
inlay_value *inlay_apply(inlay_builder *b, const inlay_op *op, inlay_value *const *inputs,
                         int input_count, const void *attrs, size_t attrs_bytes);

/* INLAY_APPLY(b, op, attrs, x, y), where `attrs` is a struct variable. */
#define INLAY_APPLY(b, op, attrs, ...)                                                  \
  inlay_apply(b, &(op), (inlay_value *[]){__VA_ARGS__},                                 \
              sizeof((inlay_value *[]){__VA_ARGS__}) / sizeof(inlay_value *), &(attrs), \
              sizeof(attrs))

#endif
