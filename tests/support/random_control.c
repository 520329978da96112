#include "support/random_control.h"

/* Every body takes and gives these. */
enum { COUNTER, HANDLE, FIRST_MATRIX, ARGUMENTS = FIRST_MATRIX + 3 };
enum { MOST_OPS = 6, DEEPEST = 3 };

typedef struct recipe {
  uint32_t seed;
  int depth;
  bool opaque_shapes;
} recipe;

typedef struct program {
  recipe recipe;
  tensor *counter, *handle, *matrices[ARGUMENTS * (MOST_OPS + 1)];
  int count;
} program;

static int choose_below(program *p, int count) {
  p->recipe.seed = p->recipe.seed * 1664525u + 1013904223u;
  return (int)((p->recipe.seed >> 12) % (uint32_t)count);
}

static tensor *any_matrix(program *p) { return p->matrices[choose_below(p, p->count)]; }

static body first_body, second_body;

static tensors below_two(tensors arguments, const void *context) {
  (void)context;
  return kept(TENSORS(with_scalar(OP_LESS, arguments.at[COUNTER], 2)));
}

static void add_nested(program *p, bool is_loop) {
  tensor *shifted = with_scalar(OP_ADD, p->counter, choose_below(p, 3));
  tensor *arguments[ARGUMENTS] = {with_scalar(OP_FLOOR_MOD, shifted, 3), p->handle};
  for (int i = FIRST_MATRIX; i < ARGUMENTS; i++) arguments[i] = any_matrix(p);
  recipe inner = {choose_below(p, 1 << 20), p->recipe.depth + 1, p->recipe.opaque_shapes};
  tensors list = {ARGUMENTS, arguments};
  tensors results = is_loop ? loop(below_two, first_body, list, &inner)
                            : branch(with_scalar(OP_EQUAL, arguments[COUNTER], 1), first_body,
                                     second_body, list, &inner);
  for (int i = FIRST_MATRIX; i < ARGUMENTS; i++) p->matrices[p->count++] = results.at[i];
}

static tensor *computed(program *p) {
  subgraph *g = p->counter->graph;
  tensor *x = any_matrix(p), *y = any_matrix(p);
  switch (choose_below(p, 9)) {
    case 0: return with_scalar(OP_MUL, binary(OP_SUB, x, y), 0.5);
    case 1: return unary(OP_COS, x);
    case 2: return with_scalar(OP_MUL, batch_matmul(x, y, false, false), 0.25);
    case 3: return slice(concat(TENSORS(x, y), 0), INTS(choose_below(p, 5), 0), INTS(4, 4));
    case 4: return transpose(x, INTS(1, 0));
    case 5:
      y = slice(y, INTS(1, 0), INTS(2, 4));
      return update_slice(x, y, pack(TENSORS(p->counter, p->counter), 0));
    case 6: return fill(add_ints(g, INTS(4, 4)), add_scalar(g, INLAY_FLOAT32, 0.5));
    case 7: return read_variable(p->handle);
    default: assign_variable(p->handle, x); return y;
  }
}

static tensor *behind_opaque_shape(const program *p, tensor *x) {
  tensor *zero = with_scalar(OP_MUL, p->counter, 0);
  return reshape_by(x, binary(OP_ADD, add_ints(x->graph, x->shape), zero));
}

static tensors first_body(tensors arguments, const void *context) {
  program p = {.recipe = *(const recipe *)context,
               .counter = arguments.at[COUNTER],
               .handle = arguments.at[HANDLE]};
  for (int i = FIRST_MATRIX; i < ARGUMENTS; i++) p.matrices[p.count++] = arguments.at[i];
  for (int ops = p.recipe.depth ? choose_below(&p, MOST_OPS) : MOST_OPS; ops > 0; ops--) {
    if (choose_below(&p, DEEPEST + 2) < DEEPEST - p.recipe.depth) {
      add_nested(&p, choose_below(&p, 2));
      continue;
    }
    tensor *y = computed(&p);
    if (p.recipe.opaque_shapes && !choose_below(&p, 5)) y = behind_opaque_shape(&p, y);
    p.matrices[p.count++] = y;
  }
  tensor *results[ARGUMENTS] = {with_scalar(OP_ADD, p.counter, 1), p.handle};
  for (int i = FIRST_MATRIX; i < ARGUMENTS; i++)
    results[i] = choose_below(&p, 2) ? any_matrix(&p) : p.matrices[p.count - ARGUMENTS + i];
  return kept((tensors){ARGUMENTS, results});
}

static tensors second_body(tensors arguments, const void *context) {
  recipe other = *(const recipe *)context;
  other.seed = ~other.seed;
  return first_body(arguments, &other);
}

void add_random_control(subgraph *g, uint32_t seed, bool opaque_shapes) {
  const double first[16] = {0.5, -0.25, 1};
  tensor *arguments[ARGUMENTS] = {
      add_input(g, NULL, INLAY_INT32, SCALAR),
      add_variable(g, builder_format(g->builder, "v%u", seed), SHAPE(4, 4), first)};
  for (int i = FIRST_MATRIX; i < ARGUMENTS; i++)
    arguments[i] = add_input(g, NULL, INLAY_FLOAT32, SHAPE(4, 4));
  recipe outermost = {seed * 2654435761u, 0, opaque_shapes};
  tensors results = first_body((tensors){ARGUMENTS, arguments}, &outermost);
  for (int i = FIRST_MATRIX; i < ARGUMENTS; i++) add_output(results.at[i], NULL);
  add_output(read_variable(arguments[HANDLE]), NULL);
}
