/* An op of the file, as a delegate sees it. */
#include <string.h>

#include "formats/tensorflow/node.h"
#include "formats/tflite/flexbuffer.h"
#include "formats/tflite/schema.h"
#include "partition/partition.h"

static fb_table item_of(fb_table table, int slot, int index) {
  return inlay_fb_table_at(inlay_fb_vector(table, slot, 4), index);
}

static void find_options(inlay_offer *offer, inlay_mapping source) {
  offer->file = (fb_file){source.data, .bytes = source.bytes};
  fb_table subgraph = item_of(inlay_fb_root(&offer->file), MODEL_SUBGRAPHS, offer->info.subgraph),
           op = item_of(subgraph, SUBGRAPH_OPERATORS, offer->info.op);
  offer->options = inlay_fb_table(op, OPERATOR_OPTIONS);
  if (!offer->options.at) offer->options = inlay_fb_table(op, OPERATOR_OPTIONS_2);
  offer->options.file = NULL;
  fb_vector custom = inlay_fb_vector(op, OPERATOR_CUSTOM_OPTIONS, 1);
  offer->info.custom_options = custom.data;
  offer->info.custom_option_bytes = custom.count;
}

inlay_offer *inlay_offer_op(inlay_pool *pool, const inlay_model *model, inlay_origin op) {
  const inlay_instruction *instruction =
      &model->program.functions[op.function].instructions[op.index];
  const inlay_op_info *info = &instruction->info;
  int count = info->input_count + info->output_count;
  inlay_offer *offer = INLAY_NEW(pool, inlay_offer, 1);
  const inlay_tensor **tensors = INLAY_NEW(pool, const inlay_tensor *, count);
  if (!offer || !tensors) return NULL;
  for (int i = 0; i < count; i++)
    tensors[i] = inlay_model_tensor(model, op.function, inlay_operand_at(info, i));
  offer->info = (inlay_node_info){.name = info->name,
                                  .subgraph = op.function,
                                  .op = op.index,
                                  .unsupported = info->unsupported,
                                  .input_count = info->input_count,
                                  .output_count = info->output_count,
                                  .inputs = tensors,
                                  .outputs = tensors + info->input_count};
  offer->tf_node = instruction->tf_node;
  if (model->source.data) find_options(offer, model->source);
  return offer;
}

double inlay_node_option(const inlay_node_info *node, int position, inlay_type type,
                         double absent) {
  size_t bytes = inlay_type_size(type);
  if (!node || position < 0 || !(type == INLAY_FLOAT32 || inlay_type_is_integer(type)))
    return absent;
  const inlay_offer *offer = (const inlay_offer *)node;
  fb_file file = offer->file; /* The mark of damage is a copy's. */
  fb_table options = offer->options;
  options.file = &file;
  if (!inlay_fb_field(options, position, bytes)) return absent;
  return type == INLAY_FLOAT32 ? inlay_fb_float(options, position)
                               : (double)inlay_fb_integer(options, position, bytes, 0);
}

double inlay_node_custom_option(const inlay_node_info *node, const char *key, double absent) {
  if (!node || !key) return absent;
  fb_file file = ((const inlay_offer *)node)->file;
  return inlay_flex_number((fb_vector){&file, node->custom_options, (int)node->custom_option_bytes},
                           key, absent);
}

const void *inlay_node_attribute(const inlay_node_info *node, const char *name, size_t *bytes) {
  const tf_node *tf = node && name ? ((const inlay_offer *)node)->tf_node : NULL;
  tf_bytes found = {0};
  for (int i = 0; tf && i < tf->attribute_count; i++)
    if (strcmp(tf->attributes[i].name, name) == 0) found = tf->attributes[i].raw;
  if (bytes) *bytes = found.bytes;
  return found.data;
}
