#include "formats/tensorflow/flex.h"

#include <string.h>

#include "formats/tensorflow/node.h"
#include "formats/tensorflow/rows.h"
#include "formats/tflite/flexbuffer.h"

static const char prefix[] = "Flex";

static bool has_operand(const inlay_function *function, const inlay_op_info *op, inlay_type type) {
  for (int i = 0; i < op->input_count + op->output_count; i++) {
    int index = inlay_operand_at(op, i);
    if (index >= 0 && function->tensors[index].form.type == type) return true;
  }
  return false;
}

/* Builders trust that the outputs have the types that their row tells. */
static inlay_status check_types(tflite_reader *r, const tf_row *row, const inlay_function *function,
                                inlay_instruction *instruction) {
  const inlay_op_info *op = &instruction->info;
  inlay_type *types;
  INLAY_TRY(inlay_tflite_allocate(r, (void *)&types, op->input_count, sizeof *types));
  for (int i = 0; i < op->input_count; i++) types[i] = function->tensors[op->inputs[i]].form.type;
  for (int i = 0; i < op->output_count; i++)
    if (function->tensors[op->outputs[i]].form.type !=
        inlay_tf_output_type(row, instruction->tf_node, types, op->input_count, i))
      instruction->info.unsupported = "not for these types";
  return INLAY_OK;
}

static inlay_status read_flex(tflite_reader *r, fb_vector options, const inlay_function *function,
                              inlay_instruction *instruction) {
  enum { OPTION_NODE = 1 };
  inlay_op_info *op = &instruction->info;
  if (strncmp(op->name, prefix, strlen(prefix)) != 0) return INLAY_OK;
  fb_vector bytes = inlay_flex_string_at(options, OPTION_NODE);
  if (!bytes.data) return INLAY_OK;
  tf_node *node;
  /* Many ops could share their options, so this keeps within the reader's limit on memory. */
  INLAY_TRY(inlay_tflite_allocate(r, (void *)&node, 1, sizeof *node));
  INLAY_TRY(inlay_tf_read_node(r->pool, bytes.data, bytes.count, node, r->error));
  node->op = op->name + strlen(prefix);
  const tf_row *row = inlay_tf_find_row(node->op);
  /* The handles of a Flex op are TensorFlow's. */
  if (row && inlay_tf_row_flags(row) & TF_TAKES_HANDLE) row = NULL;
  INLAY_TRY(inlay_tf_bind(row, node, function->tensors, instruction, r->error));
  return op->unsupported ? INLAY_OK : check_types(r, row, function, instruction);
}

void inlay_tf_settle_flex_lists(inlay_program *program) {
  bool foreign = false;
  for (int pass = 0; pass < 2; pass++)
    for (int i = 0; i < program->info.subgraph_count; i++)
      for (int j = 0; j < program->functions[i].info.op_count; j++) {
        inlay_instruction *instruction = &program->functions[i].instructions[j];
        if (!instruction->tf_node ||
            !has_operand(&program->functions[i], &instruction->info, INLAY_VARIANT))
          continue;
        if (instruction->info.unsupported)
          foreign = true;
        else if (foreign)
          instruction->info.unsupported = "it shares lists with an op that inlay lacks";
      }
}

const tflite_extension inlay_tf_flex_ops = {read_flex, inlay_tf_settle_flex_lists};
