#include "ops/dilation.h"

#include <string.h>

#include "ops/product.h"
#include "ops/rearrange.h"
#include "ops/shaping.h"
#include "ops/window.h"

/* A sequence is an image that is one high. */
static bool is_image_of(const inlay_value *image, const inlay_value *x) {
  inlay_shape shape = x->form.shape;
  if (shape.rank == 3) inlay_shape_insert(&shape, 1, 1);
  return inlay_shape_equal(&shape, &image->form.shape);
}

static const inlay_node *view_behind(inlay_value *x) {
  return inlay_producer_if(inlay_before_reshapes(x), &inlay_op_view);
}

/* The node that padded an image with zeros, if `blocks` is what inlay_space_to_batch() made of it.
 */
static const inlay_node *find_padding(inlay_builder *b, inlay_value *blocks,
                                      const inlay_shape *block) {
  const inlay_node *view = view_behind(blocks);
  const inlay_node *pad = view ? inlay_producer_if(view->inputs[0], &inlay_op_pad) : NULL;
  if (!pad || inlay_rank(pad->outputs[0]) != block->rank + 2 || !pad->inputs[1]->data ||
      *(const float *)pad->inputs[1]->data != 0)
    return NULL;
  const inlay_padding *padding = pad->attrs;
  for (int axis = 0; axis < block->rank + 2; axis++) {
    bool spatial = axis && axis <= block->rank;
    if (spatial ? inlay_dim(pad->outputs[0], axis) % block->dim[axis - 1]
                : padding->before[axis] || padding->after[axis])
      return NULL;
  }
  inlay_value *again = inlay_space_to_batch(b, pad->inputs[0], *block, *padding, pad->inputs[1]);
  const inlay_view *found = view->attrs,
                   *wanted = view_behind(again) ? view_behind(again)->attrs : NULL;
  return wanted && is_image_of(blocks, again) && inlay_shape_equal(&found->shape, &wanted->shape) &&
                 memcmp(found->stride, wanted->stride, found->shape.rank * sizeof(int64_t)) == 0
             ? pad
             : NULL;
}

inlay_value *inlay_undo_blocks(inlay_builder *b, inlay_value *x, inlay_shape block,
                               inlay_padding margins) {
  inlay_value *plain = inlay_batch_to_space(b, x, block, margins);
  const inlay_node *conv = inlay_before_reshapes(x)->producer;
  if (!inlay_ok(b) || !inlay_count(plain) || !conv ||
      (conv->op != &inlay_op_conv && conv->op != &inlay_op_depthwise) ||
      !is_image_of(conv->outputs[0], x) || inlay_rank(x) != block.rank + 2)
    return plain;
  const inlay_node *pad = find_padding(b, conv->inputs[PRODUCT_X], &block);
  if (!pad) return plain;
  const inlay_padding *padding = pad->attrs;
  inlay_window_attrs attrs = *(const inlay_window_attrs *)conv->attrs;
  for (int i = 0; i < block.rank; i++) {
    inlay_window *w = &attrs.axes[2 - block.rank + i];
    if (w->stride != 1 || w->dilation != 1 || w->before || w->after) return plain;
    *w = (inlay_window){w->taps,
                        1,
                        block.dim[i],
                        padding->before[i + 1] - margins.before[i + 1],
                        padding->after[i + 1] - margins.after[i + 1],
                        false};
    if (w->before < 0 || w->after < 0) return plain;
  }
  inlay_value *inputs[PRODUCT_INPUTS];
  memcpy((void *)inputs, (void *)conv->inputs, conv->input_count * sizeof(void *));
  inputs[PRODUCT_X] = block.rank == 1 ? inlay_expand(b, pad->inputs[0], 1) : pad->inputs[0];
  return inlay_reshape(b, inlay_apply(b, conv->op, inputs, conv->input_count, &attrs, sizeof attrs),
                       plain->form.shape);
}
