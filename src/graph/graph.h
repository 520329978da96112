/* The graph: nodes without side effects, in an order that can run, over values of known form.
 * What a model carries from run to run is one more input and one more output. */
#ifndef INLAY_GRAPH_GRAPH_H
#define INLAY_GRAPH_GRAPH_H

#include <math.h>

#include "base/error.h"
#include "base/memory.h"
#include "graph/form.h"

typedef struct inlay_node inlay_node;
typedef struct inlay_builder inlay_builder;
typedef struct inlay_planner inlay_planner;
typedef struct inlay_gradients inlay_gradients;

/* The op of the file that a node came from, or the tensor that a constant did. */
typedef struct inlay_origin {
  int function, index;
} inlay_origin;
#define INLAY_NO_ORIGIN ((inlay_origin){-1, -1})

typedef struct inlay_value {
  inlay_form form;
  inlay_node *producer; /* NULL for a graph input or a constant. */
  const void *data;     /* Not NULL exactly for a constant. */
  bool borrowed;        /* `data` is the model's, so it outlives the graph. */
  inlay_origin source;
  int id;
  int uses; /* By nodes, and as a graph output. */
  struct inlay_value *replacement;
  void *note;                /* For the pass at work, which leaves it NULL. */
  struct inlay_place *place; /* For the planner. */
} inlay_value;

enum {
  INLAY_OP_CLAMPS = 1,    /* Its attributes start with an inlay_range, which bounds its results. */
  INLAY_OP_CHECKS = 128,  /* It may fail a run, so it stays though nothing reads its results. */
  INLAY_OP_NESTS = 64,    /* Its attributes are an inlay_nested. */
  INLAY_OP_IS_PRODUCT = 2 /* Its inputs are data, weights to pack, a bias and a residual. */
};

typedef struct inlay_range {
  float low, high;
} inlay_range;
#define INLAY_UNBOUNDED ((inlay_range){-INFINITY, INFINITY})

/* Everything about one kind of node. Nothing else switches over ops. */
typedef struct inlay_op {
  const char *name;
  unsigned flags;
  /* Sets the form of each output from the inputs and attributes, or fails the builder. */
  void (*infer)(inlay_builder *b, const inlay_node *node, inlay_form *outputs);
  /* Adds the kernel calls that compute the node. */
  void (*lower)(inlay_planner *planner, const inlay_node *node);
  /* Adds the nodes that carry gradients from its outputs to its inputs; see ops/gradient.h.
   * Training refuses to pass through an op that has none. */
  void (*gradient)(inlay_builder *b, const inlay_node *node, inlay_gradients *g);
} inlay_op;

struct inlay_node {
  const inlay_op *op;
  const void *attrs;
  size_t attrs_bytes;
  inlay_value **inputs; /* An optional one may be NULL. */
  inlay_value **outputs;
  int input_count, output_count;
  inlay_origin origin;
  inlay_node *previous, *next; /* A removed node keeps `next`, so a walk can go on from it. */
  bool removed;
  bool absorbed; /* Its one reader computes it along the way, so it is not lowered itself. */
};

typedef INLAY_LIST(inlay_value *) inlay_values;

/* Memory that lasts from run to run. `key` identifies it in every graph of a model. */
typedef struct inlay_state {
  inlay_origin key;
  size_t bytes;
  const void *initial; /* NULL for zeros. */
  bool is_generator;
  const char *name; /* The model's, or a literal. */
  inlay_form form;
} inlay_state;

/* The last `states.count` inputs and outputs are the states before and after a run. */
typedef struct inlay_graph {
  inlay_pool *pool;
  inlay_node *first, *last;
  inlay_values inputs, outputs;
  INLAY_LIST(inlay_state) states;
  int value_count;
} inlay_graph;

/* The graphs inside a node, which have no states of their own. The second may be NULL. */
typedef struct inlay_nested {
  inlay_graph *graphs[2];
} inlay_nested;

static inline int inlay_rank(const inlay_value *value) { return value->form.shape.rank; }

/* A negative axis counts from the end. */
static inline int64_t inlay_dim(const inlay_value *value, int axis) {
  return value->form.shape.dim[axis < 0 ? axis + inlay_rank(value) : axis];
}

static inline int64_t inlay_count(const inlay_value *value) {
  return inlay_shape_count(&value->form.shape);
}

static inline size_t inlay_bytes(const inlay_value *value) {
  return inlay_form_bytes(&value->form);
}

static inline const inlay_node *inlay_producer_if(const inlay_value *value, const inlay_op *op) {
  return value->producer && value->producer->op == op ? value->producer : NULL;
}

/* The same, but only if nothing else reads the value, so that the producer can be fused away. */
static inline const inlay_node *inlay_sole_producer_if(const inlay_value *value,
                                                       const inlay_op *op) {
  return value->uses == 1 ? inlay_producer_if(value, op) : NULL;
}

/* The value's producer, if that is absorbed. */
static inline const inlay_node *inlay_absorbed(const inlay_value *value) {
  return value->producer && value->producer->absorbed ? value->producer : NULL;
}

/* Links `node` in ahead of `before`, or at the end if that is NULL. */
void inlay_graph_insert(inlay_graph *graph, inlay_node *node, inlay_node *before);

/* Readers of `value` will read `with`, once inlay_node_resolve() has visited them. Removes what
 * this leaves unused. */
void inlay_graph_replace(inlay_graph *graph, inlay_value *value, inlay_value *with);
void inlay_node_resolve(inlay_node *node);

/* Resolves the graph's outputs, and removes each node that they do not depend on. */
void inlay_graph_prune(inlay_graph *graph);

/* Checks order, use counts and forms. A failure is a fault in inlay, never in the model. */
void inlay_graph_verify(inlay_builder *b, const char *after);

#endif
