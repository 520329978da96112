/* For an op whose result is plainer as a worked example than as a definition. */
#ifndef SUPPORT_EXAMPLES_H
#define SUPPORT_EXAMPLES_H

#include "support/builder.h"

/* An input that holds 1, 2, 3... */
tensor *counting(subgraph *g, inlay_type type, ints shape);

/* An output of the graph, for an op to write, that is expected to hold `values`. */
tensor *expected(subgraph *g, inlay_type type, ints shape, const double *values);

/* A constant of int32. */
tensor *add_int_array(subgraph *g, ints shape, const double *values);

#endif
