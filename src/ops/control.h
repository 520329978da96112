/* Nodes that run graphs of their own. Their attributes are an inlay_nested. */
#ifndef INLAY_OPS_CONTROL_H
#define INLAY_OPS_CONTROL_H

#include "graph/program.h"

/* Inputs: a flag, then the inputs of both graphs. Runs the first graph if the flag is true, and
 * otherwise the second. */
extern const inlay_op inlay_op_branch;

/* Its inputs are those of its one graph, whose outputs replace as many of them for the next turn.
 * It goes on while the first of them is true. */
extern const inlay_op inlay_op_loop;

/* nesting.c. Builds an instruction that has a `control`. */
void inlay_trace_control(inlay_site *site);

#endif
