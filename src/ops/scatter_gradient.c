/* The gradient of a scatter. */
#include "ops/backward.h"
#include "ops/indexing.h"
#include "ops/map.h"
#include "ops/movement.h"

typedef struct {
  inlay_builder *b;
  inlay_value *rows, *table, *updates;
} scattering;

/* Something for each element of the table, and for each of the updates. */
typedef struct {
  inlay_value *table, *updates;
} shares;

/* The row that each update goes to, or the first if it is dropped. */
static inlay_value *rows_of(const scattering *s, inlay_value *table) {
  inlay_value *rows = inlay_binary(s->b, FN_MAX, s->rows, inlay_number(s->b, INLAY_INT32, 0));
  return inlay_gather(s->b, table, rows, 0, 0);
}

/* Zeroes x where `test`, which goes with its first axes, is false. */
static inlay_value *only_where(inlay_builder *b, inlay_value *test, inlay_value *x) {
  inlay_shape shape = test->form.shape;
  while (shape.rank < inlay_rank(x)) shape.dim[shape.rank++] = 1;
  return inlay_select(b, inlay_reshape(b, test, shape), x, inlay_float(b, 0));
}

/* The last update to a row takes it all. */
static shares replacing(const scattering *s, inlay_value *dy) {
  inlay_builder *b = s->b;
  inlay_value *none = inlay_number(b, INLAY_INT32, -1);
  inlay_value *turns =
      inlay_reshape(b, inlay_positions(b, inlay_count(s->rows)), s->rows->form.shape);
  inlay_value *last =
      inlay_scatter(b, SCATTER_REPLACE,
                    inlay_broadcast(b, none, INLAY_SHAPE(inlay_dim(s->table, 0))), s->rows, turns);
  inlay_value *stays = inlay_binary(b, FN_EQUAL, rows_of(s, last), turns);
  shares d = {only_where(b, inlay_binary(b, FN_EQUAL, last, none), dy), NULL};
  d.updates = only_where(b, stays, rows_of(s, dy));
  return d;
}

static shares multiplying(const scattering *s, inlay_value *dy) {
  inlay_builder *b = s->b;
  inlay_factors table = inlay_split_factors(b, s->table),
                updates = inlay_split_factors(b, s->updates), all, each;
  all.nonzero = inlay_scatter(b, SCATTER_PRODUCT, table.nonzero, s->rows, updates.nonzero);
  all.zeros = inlay_scatter(b, SCATTER_SUM, table.zeros, s->rows, updates.zeros);
  each.nonzero = rows_of(s, all.nonzero);
  each.zeros = rows_of(s, all.zeros);
  inlay_value *others = inlay_other_factors(b, each, updates);
  shares d = {inlay_binary(b, FN_MUL, dy, inlay_other_factors(b, all, table)), NULL};
  d.updates = inlay_binary(b, FN_MUL, rows_of(s, dy), others);
  return d;
}

/* Equal extremes share it. */
static shares choosing(const scattering *s, inlay_value *y, inlay_value *dy) {
  inlay_builder *b = s->b;
  inlay_value *kept = inlay_cast(b, inlay_binary(b, FN_EQUAL, s->table, y), INLAY_FLOAT32);
  inlay_value *taken =
      inlay_cast(b, inlay_binary(b, FN_EQUAL, s->updates, rows_of(s, y)), INLAY_FLOAT32);
  dy = inlay_binary(b, FN_DIV, dy, inlay_scatter(b, SCATTER_SUM, kept, s->rows, taken));
  shares d = {inlay_binary(b, FN_MUL, kept, dy), NULL};
  d.updates = inlay_binary(b, FN_MUL, taken, rows_of(s, dy));
  return d;
}

void inlay_scatter_gradient(inlay_builder *b, const inlay_node *node, inlay_gradients *g) {
  const scatter_function function = *(const scatter_function *)node->attrs;
  const scattering s = {b, node->inputs[1], node->inputs[0], node->inputs[2]};
  inlay_value *y = node->outputs[0], *dy = inlay_gradient_of(g, y);
  shares d = function == SCATTER_SUM       ? (shares){dy, rows_of(&s, dy)}
             : function == SCATTER_REPLACE ? replacing(&s, dy)
             : function == SCATTER_PRODUCT ? multiplying(&s, dy)
                                           : choosing(&s, y, dy);
  inlay_value *lands = inlay_binary(b, FN_AT_MOST, inlay_number(b, INLAY_INT32, 0), s.rows);
  inlay_add_gradient(g, s.updates, only_where(b, lands, d.updates));
  inlay_add_gradient(g, s.table, d.table);
}
