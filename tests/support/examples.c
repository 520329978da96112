#include "support/examples.h"

tensor *counting(subgraph *g, inlay_type type, ints shape) {
  tensor *x = add_input(g, NULL, type, shape);
  for (int i = 0; i < element_count(shape); i++) x->values[i] = i + 1;
  return x;
}

tensor *expected(subgraph *g, inlay_type type, ints shape, const double *values) {
  tensor *y = add_output(add_tensor(g, type, shape), NULL);
  return values ? set_values(y, values) : y;
}

tensor *add_int_array(subgraph *g, ints shape, const double *values) {
  return add_constant(g, INLAY_INT32, shape, values);
}
