/* The nodes of the graph, or of one function, as the file has them. */
#ifndef INLAY_FORMATS_SAVEDMODEL_BODY_H
#define INLAY_FORMATS_SAVEDMODEL_BODY_H

#include "formats/savedmodel/reading.h"

/* The ops that the reader deals with itself. */
typedef enum sm_kind {
  SM_ORDINARY,
  SM_READ,
  SM_ASSIGN,
  SM_PLACEHOLDER,
  SM_CALL,
  SM_IF,
  SM_CASE,
  SM_WHILE,
  SM_MERGE,
  SM_ENTER,
  SM_EXIT,
  SM_LOOP_COND,
  SM_NEXT_ITERATION,
  /* From here on they add no instruction, so it does not matter in which branch they are. */
  SM_SWITCH,
  SM_ALIAS,
  SM_ARGUMENT,
  SM_CONST,
  SM_NO_OP,
  SM_IS_INITIALIZED,
  SM_RESTORE,
  SM_VARIABLE,
  SM_REFERENCE,
  SM_TABLE,
  SM_MUTABLE_TABLE
} sm_kind;

enum { SM_ORDER = -1 };

typedef struct sm_edge {
  int node;
  int index;          /* Of an output, or SM_ORDER for an edge that carries no value. */
  const char *output; /* In a function, `index` counts within the output of this name. */
} sm_edge;
typedef INLAY_LIST(sm_edge) sm_edges;

typedef struct sm_node {
  const InlayTf__Node *message;
  /* inlay_sm_prepare() sets these. */
  sm_kind kind;
  sm_edge *edges; /* The inputs, and then those that only order. */
  int input_count, edge_count;
  /* These serve every call of the function. */
  const tf_node *converted;
  struct sm_value *constant;
} sm_node;

typedef struct sm_body {
  const char *name;
  const InlayTf__Function *function; /* NULL for the graph. */
  sm_node *nodes;                    /* A function's arguments come first. */
  int node_count, argument_count;
  inlay_index names;
  sm_edges roots; /* A function's results, and then the nodes that it runs for their effects. */
  int result_count;
  bool is_running;
} sm_body;

/* Sets the reader's graph and its functions. */
inlay_status inlay_sm_index_graph(sm_reader *r, const InlayTf__Graph *graph);

inlay_status inlay_sm_find_function(sm_reader *r, const char *name, sm_body **body);

/* Reads `node`, `node:1` or `^node`, or in a function `node:output:1`. An unknown node is -1. */
inlay_status inlay_sm_parse_edge(sm_reader *r, const sm_body *body, const char *text,
                                 sm_edge *edge);

/* The same, but an unknown node is damage. */
inlay_status inlay_sm_require_edge(sm_reader *r, const sm_body *body, const char *text,
                                   sm_edge *edge);

inlay_status inlay_sm_prepare(sm_reader *r, const sm_body *body, sm_node *node);

/* Gives a node's attributes. Only an ordinary op's last as long as the model. */
inlay_status inlay_sm_convert(sm_reader *r, sm_node *node, const tf_node **converted);

/* One attribute, without the cost of the others. An absent one has no case. */
inlay_status inlay_sm_attribute(sm_reader *r, inlay_pool *pool, const InlayTf__Node *node,
                                const char *name, InlayTf__Value **value);

/* The shape that the file notes for an output, or NULL. */
inlay_status inlay_sm_noted_shape(sm_reader *r, const InlayTf__Node *node, int output,
                                  const InlayTf__Shape **shape);

/* near_names.c: adds to the error the names of the graph's nodes that are most like `name`. */
void inlay_sm_suggest_nodes(const sm_reader *r, const char *name);

#endif
