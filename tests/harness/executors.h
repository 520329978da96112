/* What the tests of executors share. */
#ifndef HARNESS_EXECUTORS_H
#define HARNESS_EXECUTORS_H

#include "harness/harness.h"

/* Each executor on one thread and on three. */
#define FOR_EACH_WAY(executor, threads)                                          \
  for (inlay_executor executor = 0; inlay_executor_name(executor); (executor)++) \
    for (int(threads) = 1; (threads) <= 3; (threads) += 2)

/* Counts down by its second input from its first, which is `turns`, and negates its third on each
 * turn. A step of 0 makes it endless. If it `grows`, a shape in the loop depends on data. */
subgraph *countdown_model(int turns, bool grows);

/* Three chains of dense layers from one input, of one, two and three layers, each an output. */
subgraph *forked_model(void);

#endif
