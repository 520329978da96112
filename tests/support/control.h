/* Branches, loops and variables. Like the functions of ops.h, these work out what they should give:
 * a body is called once to make its subgraph, and again on a spare one for each time that it runs.
 * So it must add the same ops on every call. */
#ifndef SUPPORT_CONTROL_H
#define SUPPORT_CONTROL_H

#include "support/ops.h"

/* Takes at least one argument. Return its results through kept(). */
typedef tensors body(tensors arguments, const void *context);

/* A copy that lasts as long as the builder. */
tensors kept(tensors list);

tensors branch(tensor *flag, body *then, body *otherwise, tensors arguments, const void *context);
tensors loop(body *condition, body *turn, tensors first, const void *context);

/* A new float variable, which a CALL_ONCE subgraph sets to `first`. The handle holds its values. */
tensor *add_variable(subgraph *g, const char *name, ints shape, const double *first);
tensor *variable_handle(subgraph *g, const char *name, ints shape);
tensor *read_variable(tensor *handle);
void assign_variable(tensor *handle, tensor *value);

tensor *update_slice(tensor *x, tensor *block, tensor *starts);

/* x[index] = row, as TensorFlow's converter writes it. `x` has two axes or more. */
tensor *set_row(tensor *x, tensor *row, tensor *index);

#endif
