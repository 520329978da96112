/* Translating nodes into a draft's ops. A scope is one call of a function, or one use of the graph.
 */
#ifndef INLAY_FORMATS_SAVEDMODEL_SCOPE_H
#define INLAY_FORMATS_SAVEDMODEL_SCOPE_H

#include "formats/savedmodel/draft.h"

/* A value that stands in for one of the graph's tensors. */
typedef struct sm_feed {
  sm_edge tensor;
  sm_value *value;
  struct sm_feed *next; /* Of the same node. */
} sm_feed;

/* A node, as one scope sees it. */
typedef struct sm_step {
  enum { SM_UNSEEN, SM_OPEN, SM_ORDERED } state;
  sm_feed *feeds;
  sm_edges awaited; /* What must come first, besides the node's own edges. */
  sm_values outputs;
  sm_op *unknown; /* Its op, if nothing says what outputs that has. */
  sm_function *unknown_in;
  struct sm_place *place; /* If the scope has Switch or Merge nodes. */
} sm_step;

typedef struct sm_scope {
  sm_site site;
  sm_body *body;
  sm_step *steps;
} sm_scope;

typedef INLAY_LIST(int) sm_order;

/* translate.c */

/* The graph's scope has the assets fed. */
inlay_status inlay_sm_begin_scope(sm_scope *scope, const sm_site *site, sm_body *body);
inlay_status inlay_sm_feed(sm_scope *scope, sm_edge tensor, sm_value *value);

/* Adds the ops that `roots` depend on. */
inlay_status inlay_sm_translate(sm_scope *scope, const sm_edges *roots);

/* Appends the values that they carry to `results`. */
inlay_status inlay_sm_collect(const sm_scope *scope, const sm_edges *roots, sm_values *results);

inlay_status inlay_sm_value_of(const sm_scope *scope, sm_edge edge, sm_value **value);

/* order.c */

sm_value *inlay_sm_fed(const sm_scope *scope, sm_edge edge);

/* Whether an edge of `node` closes a loop. */
bool inlay_sm_loops_back(const sm_scope *scope, const sm_node *node, sm_edge edge);

/* Lists the nodes that `roots` depend on, each after those that it depends on. */
inlay_status inlay_sm_order(const sm_scope *scope, const sm_edges *roots, sm_order *order);

/* Puts a node's name before the message of a failure, and returns `status`. */
inlay_status inlay_sm_blame(const sm_reader *r, const sm_node *node, inlay_status status);

/* Each of the following appends the node's outputs to a list. */

/* ordinary.c: an op of the table of rows, or one that inlay lacks. */
inlay_status inlay_sm_add_ordinary(const sm_site *s, const sm_values *inputs, sm_step *step);

/* ordinary.c: the number of the output that an edge from such an op names, or -1. */
inlay_status inlay_sm_output_number(const sm_site *s, sm_step *step, sm_edge edge, int *number);

/* calls.c: a call, If, Case or While. */
inlay_status inlay_sm_add_call(const sm_site *s, const sm_values *inputs, sm_values *outputs);

/* calls.c: calls the first arm if the flag is true, and otherwise the second. */
inlay_status inlay_sm_add_branch(const sm_site *s, sm_value *flag, sm_function *const arms[2],
                                 sm_values *outputs);

/* variables.c: a node that names, reads, assigns or restores variables and tables. */
inlay_status inlay_sm_add_resource_op(const sm_site *s, const sm_values *inputs, sm_step *step);

/* variables.c: replaces a reference variable, which ops read directly, with its present value. */
inlay_status inlay_sm_dereference(const sm_site *s, sm_value **value);

/* variables.c: tf.saved_model.save() stores a copy of each Keras 3 variable, and restores only
 * that. This gives the original, which the signatures read, the same value. */
inlay_status inlay_sm_restore_originals(sm_site s);

/* variables.c: gives a first value to each resource that is needed and that nothing sets up. */
inlay_status inlay_sm_add_defaults(sm_reader *r, sm_function *function);

/* variables.c: the op that ends a write to a mutable table. */
extern const tf_node inlay_sm_assignment;

#endif
