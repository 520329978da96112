/* The steps and directions of a recurrent builtin, whatever its cell. */
#include "formats/tflite/recurrent.h"

#include "ops/movement.h"
#include "ops/product.h"

inlay_value *inlay_tflite_operand(const tflite_op *op, int index, int rank) {
  inlay_value *value = inlay_optional_input(op->site, index);
  if (!value)
    return inlay_refuse(op->b, INLAY_BAD_MODEL, "its input %d is missing; convert the model again",
                        index);
  return inlay_expect_shape(op->b, inlay_rank(value) == rank,
                            "its input %d is %s, but must have %d axes", index,
                            inlay_form_text(&value->form).text, rank)
             ? value
             : &op->b->failed;
}

inlay_value *inlay_tflite_join(const tflite_op *op, const int *indices, int count, int rank) {
  inlay_value *pieces[LSTM_GATES];
  for (int i = 0; i < count; i++) {
    pieces[i] = inlay_tflite_operand(op, indices[i], rank);
    inlay_expect_shape(op->b, inlay_shape_equal(&pieces[i]->form.shape, &pieces[0]->form.shape),
                       "its inputs %d and %d differ in shape", indices[0], indices[i]);
  }
  return inlay_concat(op->b, pieces, count, 0);
}

inlay_value *inlay_tflite_drive(const tflite_pass *pass, inlay_value *x, const int *indices,
                                int count, inlay_value *bias) {
  const tflite_op *op = pass->op;
  return inlay_matmul(op->b, x, inlay_tflite_join(op, indices, count, 2), bias, false, true);
}

static inlay_value *swap_steps_and_batch(inlay_builder *b, inlay_value *x, bool swap) {
  if (!inlay_expect_rank(b, x, 3, "sequence")) return &b->failed;
  return swap ? inlay_transpose(b, x, (int64_t[]){1, 0, 2}) : x;
}

static inlay_value *one_step(tflite_pass pass, const tflite_recurrent *layout) {
  inlay_builder *b = pass.op->b;
  inlay_value *x = pass.op->in[0];
  if (!inlay_expect_rank(b, x, 2, "input")) return &b->failed;
  pass.x = inlay_reshape(b, x, INLAY_SHAPE(1, inlay_dim(x, 0), inlay_dim(x, 1)));
  inlay_value *y = layout->run(&pass);
  return inlay_reshape(b, y, INLAY_SHAPE(inlay_dim(y, 1), inlay_dim(y, 2)));
}

static inlay_value *both_ways(tflite_pass forward, const tflite_recurrent *layout, bool swap) {
  const tflite_op *op = forward.op;
  inlay_builder *b = op->b;
  tflite_pass backward = forward;
  backward.at = layout->directions[1];
  backward.cell.backward = true;
  inlay_value *aux = inlay_optional_input(op->site, layout->aux_input);
  if (aux) {
    aux = swap_steps_and_batch(b, aux, swap);
    inlay_expect_shape(b,
                       inlay_dim(aux, 0) == inlay_dim(forward.x, 0) &&
                           inlay_dim(aux, 1) == inlay_dim(forward.x, 1),
                       "its two inputs differ in their steps or batch");
    /* With no weights of its own, it is the last layer's backward output. */
    if (inlay_optional_input(op->site, forward.at.aux_weights + layout->aux_marker))
      forward.aux = backward.aux = aux;
    else
      backward.x = aux;
  }
  inlay_value *results[2];
  for (int i = 0; i < 2; i++)
    results[i] = swap_steps_and_batch(b, layout->run(i ? &backward : &forward), swap);
  if (fb_bool(op->options, layout->merges)) return inlay_concat(b, results, 2, 2);
  if (op->site->output_count < 2)
    return inlay_refuse(b, INLAY_BAD_MODEL, "it lacks a backward output; convert the model again");
  op->site->outputs[1] = results[1];
  return results[0];
}

inlay_value *inlay_tflite_recur(const tflite_op *op, const tflite_recurrent *layout) {
  tflite_pass pass = {.op = op, .at = layout->directions[0]};
  inlay_range range = INLAY_UNBOUNDED;
  pass.cell.tanh = fb_byte(op->options, layout->activation) == TFLITE_TANH;
  if (!pass.cell.tanh) range = inlay_tflite_activation_range(op, layout->activation);
  pass.cell.low = range.low;
  pass.cell.high = range.high;
  if (layout->time_major == NO_SLOT) return one_step(pass, layout);
  bool swap = !inlay_fb_integer(op->options, layout->time_major, 1, layout->time_major_by_default);
  pass.x = swap_steps_and_batch(op->b, op->in[0], swap);
  if (layout->merges != NO_SLOT) return both_ways(pass, layout, swap);
  return swap_steps_and_batch(op->b, layout->run(&pass), swap);
}
