/* Failing a run on purpose. */
#ifndef INLAY_OPS_CHECK_H
#define INLAY_OPS_CHECK_H

#include "graph/builder.h"
#include "kernels/check.h"

/* Nothing reads its result, yet it stays in the graph. */
extern const inlay_op inlay_op_check;

/* A run fails with `fault` unless all the bools in `holds` are true. */
void inlay_check(inlay_builder *b, inlay_value *holds, int fault);

#endif
