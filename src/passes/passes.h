/* Rewrites that make a graph faster. They change results by rounding at most. */
#ifndef INLAY_PASSES_PASSES_H
#define INLAY_PASSES_PASSES_H

#include "graph/builder.h"

/* Runs every pass over the builder's graph. Debug builds verify it after each. */
void inlay_optimize(inlay_builder *b);

/* Returns a value to stand for the node's one output, or NULL to leave the node alone. */
typedef struct inlay_rule {
  const inlay_op *op;
  inlay_value *(*rewrite)(inlay_builder *b, const inlay_node *node);
} inlay_rule;

/* Applies rules, from a list that ends in a zeroed one, to each node and to each that they add. */
void inlay_apply_rules(inlay_builder *b, const inlay_rule *rules);

/* A copy of a node with a few inputs, to change and then add with inlay_add_copy(). */
typedef struct inlay_node_copy {
  const inlay_node *original;
  inlay_value *inputs[8];
  void *attrs;
} inlay_node_copy;
bool inlay_copy_node(inlay_builder *b, const inlay_node *node, inlay_node_copy *copy);
inlay_value *inlay_add_copy(inlay_builder *b, const inlay_node_copy *copy);

/* For a map that is `function` of two different inputs: operand `which`. Otherwise NULL. */
inlay_value *inlay_operand_of(const inlay_node *node, int function, int which);

/* For a map that is `function` of a float32 scalar constant, which goes in `number`, and something
 * else: the latter. Otherwise NULL. */
inlay_value *inlay_beside_number(const inlay_node *node, int function, float *number);

/* Whether `row` has `size` elements, and broadcasts to `y` by repeating the whole of them. */
bool inlay_spans_rows(const inlay_value *row, const inlay_value *y, int64_t size);

/* Two of the epilogue rules, for maps. */
inlay_value *inlay_fold_scale(inlay_builder *b, const inlay_node *node);
inlay_value *inlay_pass_reshape(inlay_builder *b, const inlay_node *node);

extern const inlay_rule inlay_activation_rules[];
extern const inlay_rule inlay_norm_rules[];
extern const inlay_rule inlay_attention_rules[];
extern const inlay_rule inlay_epilogue_rules[];
extern const inlay_rule inlay_prologue_rules[];
extern const inlay_rule inlay_table_rules[];
extern const inlay_rule inlay_clip_rules[];
extern const inlay_rule inlay_mask_rules[];
extern const inlay_rule inlay_layer_rules[];
extern const inlay_rule inlay_map_rules[];
extern const inlay_rule inlay_short_row_rules[];
void inlay_hoist_projections(inlay_builder *b);
void inlay_hoist_slices(inlay_builder *b);
void inlay_batch_features(inlay_builder *b);
void inlay_absorb_producers(inlay_builder *b);

#endif
