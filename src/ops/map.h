/* Elementwise functions, with NumPy's broadcasting. A node holds a short program of them: one step
 * as it is built, and more once neighbours have been fused. */
#ifndef INLAY_OPS_MAP_H
#define INLAY_OPS_MAP_H

#include "graph/builder.h"
#include "kernels/map.h"

/* A node stores only the steps that it has. Slots are numbered as in map_step. */
typedef struct inlay_map {
  int32_t exact; /* It needs the map_exact kernel. */
  int32_t count;
  map_step steps[MAP_STEPS];
} inlay_map;

extern const inlay_op inlay_op_map;

inlay_value *inlay_add_map(inlay_builder *b, const inlay_map *map, inlay_value *const *inputs,
                           int input_count);

const char *inlay_function_name(map_function function);

/* Whether the node, which may be NULL, is `function` alone. */
bool inlay_is_function(const inlay_node *node, map_function function);

inlay_value *inlay_unary(inlay_builder *b, map_function function, inlay_value *x);
inlay_value *inlay_binary(inlay_builder *b, map_function function, inlay_value *x, inlay_value *y);
inlay_value *inlay_select(inlay_builder *b, inlay_value *test, inlay_value *x, inlay_value *y);
inlay_value *inlay_clamp(inlay_builder *b, inlay_value *x, inlay_range range);

/* Floats become integers by truncating and saturating, and a NaN becomes 0. Integers wrap. */
inlay_value *inlay_cast(inlay_builder *b, inlay_value *x, inlay_type type);

/* A scalar constant of any real type. */
inlay_value *inlay_number(inlay_builder *b, inlay_type type, float number);

#endif
