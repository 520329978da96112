/* An RNN, LSTM or GRU over a sequence, as one node however long that is. */
#ifndef INLAY_OPS_RECURRENCE_H
#define INLAY_OPS_RECURRENCE_H

#include "graph/builder.h"
#include "kernels/integer_lstm.h"

/* The inputs are the kernel's buffers, and then two that are packed with their matrices. The drive
 * is [steps, batch, gates * cells]. The weights are [gates * cells, outputs], or a vector if they
 * are diagonal, and the projection is [outputs, cells]. The rest may have any shape of the right
 * size. */
enum { RECURRENCE_BIAS = RECURRENCE_BUFFERS, RECURRENCE_PROJECTION_BIAS, RECURRENCE_INPUTS };

/* The sequence is [steps, batch, outputs]. The others have the shapes of the first ones. */
typedef struct inlay_recurrence {
  inlay_value *sequence, *last_output, *last_cells;
} inlay_recurrence;

inlay_recurrence inlay_recur(inlay_builder *b, cell_settings cell, inlay_value *const *inputs);

/* The same in integers, of the types that its kernel takes. It has no RECURRENCE_BIAS. */
inlay_recurrence inlay_integer_lstm(inlay_builder *b, int gates, const lstm_scaling *scaling,
                                    inlay_value *const *inputs);

/* What the byte_cell kernel makes of `gates` and `cells`: the output, and then the next cells. */
void inlay_byte_cell(inlay_builder *b, inlay_value *gates, inlay_value *cells,
                     inlay_value **results);

/* For the ops themselves, whose attributes start with their cell_settings. */

/* `types` has one for each input, or is NULL for floats. */
void inlay_infer_recurrence(inlay_builder *b, const inlay_node *node, const inlay_type *types,
                            inlay_form *outputs);
recurrence_params inlay_recurrence_sizes(const inlay_node *node);
uint64_t inlay_recurrence_products(const inlay_node *node);
inlay_recurrence inlay_add_recurrence(inlay_builder *b, const inlay_op *op,
                                      const cell_settings *attrs, size_t attrs_bytes,
                                      inlay_value *const *inputs);

#endif
