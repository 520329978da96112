/* Tracing a recipe's function for a whole batch. */
#ifndef INLAY_TRAIN_BATCHES_H
#define INLAY_TRAIN_BATCHES_H

#include "graph/tracer.h"
#include "train/recipe.h"

/* `weights` has a value for each of the recipe's. Every other state has its first value, except
 * for random generators, which are listed. Returns how many examples the outputs hold: the batch
 * size, or for a recipe that goes by groups the next multiple of the file's. */
int64_t inlay_trace_batch(inlay_builder *b, const inlay_recipe *recipe, inlay_value *const *inputs,
                          inlay_value *const *weights, inlay_value **outputs,
                          inlay_cells *generators);

#endif
