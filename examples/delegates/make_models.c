/* Writes cube.tflite and chain.tflite, the examples' models, in the current folder. */
#include "support/ops.h"

static tensor *cube_plus_one(tensor *x) {
  tensor *y = add_tensor(x->graph, x->type, x->shape);
  add_op(OP_CUSTOM, TENSORS(x), TENSORS(y))->custom_name = "Cube";
  return with_scalar(OP_ADD, y, 1);
}

static tensor *chain(tensor *x) {
  return unary(OP_SQRT, with_scalar(OP_MUL, unary(OP_ABS, unary(OP_NEG, unary(OP_SQUARE, x))), 4));
}

static bool save(const char *path, tensor *(*compute)(tensor *x)) {
  model_builder *builder = builder_create(1);
  add_output(compute(add_input(add_subgraph(builder, "main"), "x", INLAY_FLOAT32, SHAPE(3))), "y");
  bool saved = builder_save(builder, path);
  builder_free(builder);
  return saved;
}

int main(void) { return !(save("cube.tflite", cube_plus_one) && save("chain.tflite", chain)); }
