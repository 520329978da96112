/* Turns a group of ops into a partition: numbers its tensors, and gives it an instruction. */
#include "partition/partition.h"

typedef struct numbering {
  inlay_pool *pool;
  const inlay_function *function;
  const int32_t *ops;
  int op_count;
  int *numbers;                /* By the function's tensor. */
  INLAY_LIST(int32_t) tensors; /* By number. */
} numbering;

enum { UNNUMBERED = -1, WRITTEN_HERE = -2 };

static const inlay_op_info *op_of(const numbering *n, int index) {
  return &n->function->instructions[n->ops[index]].info;
}

static bool give_number(numbering *n, int tensor) {
  if (tensor >= 0) n->numbers[tensor] = n->tensors.count;
  return INLAY_PUSH(n->pool, n->tensors, tensor);
}

/* With `all`, each operand is an input, even one that is repeated or left out. */
static bool number_inputs(numbering *n, bool all) {
  for (int i = 0; i < n->op_count; i++) {
    const inlay_op_info *op = op_of(n, i);
    for (int j = 0; j < op->input_count; j++) {
      int tensor = op->inputs[j];
      if ((all || (tensor >= 0 && n->numbers[tensor] == UNNUMBERED)) && !give_number(n, tensor))
        return false;
    }
    for (int j = 0; j < op->output_count; j++) n->numbers[op->outputs[j]] = WRITTEN_HERE;
  }
  return true;
}

/* Those that have `readers`, or all that are left if that is NULL. */
static bool number_written(numbering *n, const int *readers) {
  for (int i = 0; i < n->op_count; i++)
    for (int j = 0; j < op_of(n, i)->output_count; j++) {
      int tensor = op_of(n, i)->outputs[j];
      if (n->numbers[tensor] == WRITTEN_HERE && (!readers || readers[tensor]) &&
          !give_number(n, tensor))
        return false;
    }
  return true;
}

static void add_readers(const numbering *n, int *readers, int change) {
  for (int i = 0; i < n->op_count; i++)
    for (int j = 0; j < op_of(n, i)->input_count; j++)
      if (op_of(n, i)->inputs[j] >= 0) readers[op_of(n, i)->inputs[j]] += change;
}

static bool number_tensors(numbering *n, bool separate, int *readers, inlay_partition *info) {
  bool ok = number_inputs(n, separate);
  info->input_count = n->tensors.count;
  add_readers(n, readers, -1);
  ok = ok && number_written(n, separate ? NULL : readers);
  add_readers(n, readers, 1);
  info->output_count = n->tensors.count - info->input_count;
  ok = ok && number_written(n, NULL);
  info->tensor_count = n->tensors.count;
  return ok;
}

static const inlay_node_info *make_node(const inlay_model *model, const numbering *n, int function,
                                        int index) {
  const inlay_op_info *op = op_of(n, index);
  inlay_offer *offer = inlay_offer_op(n->pool, model, (inlay_origin){function, n->ops[index]});
  int *numbers = INLAY_NEW(n->pool, int, op->input_count + op->output_count);
  if (!offer || !numbers) return NULL;
  for (int i = 0; i < op->input_count + op->output_count; i++)
    numbers[i] = inlay_operand_at(op, i) < 0 ? -1 : n->numbers[inlay_operand_at(op, i)];
  offer->info.input_numbers = numbers;
  offer->info.output_numbers = numbers + op->input_count;
  return &offer->info;
}

bool inlay_make_part(inlay_model *model, const inlay_delegate *delegate, int function,
                     const int32_t *ops, int count, bool in_order, int *readers, int *numbers) {
  static const inlay_instruction nothing = {.build = inlay_build_nothing};
  inlay_function *owner = &model->program.functions[function];
  numbering n = {&model->pool, owner, ops, count, .numbers = numbers};
  inlay_part *part = INLAY_NEW(n.pool, inlay_part, 1);
  const inlay_node_info **nodes = INLAY_NEW(n.pool, const inlay_node_info *, count);
  inlay_partition info = {count, .nodes = nodes};
  if (!part || !nodes || !number_tensors(&n, delegate->separate_nodes, readers, &info))
    return false;
  for (int i = 0; i < count; i++) {
    nodes[i] = make_node(model, &n, function, i);
    if (!nodes[i]) return false;
    inlay_instruction *instruction = &owner->instructions[ops[i]];
    instruction->instead = i ? &nothing : &part->instruction;
    instruction->info.unsupported = NULL;
    instruction->info.delegate = delegate->name;
    instruction->info.partition = model->program.info.partition_count;
  }
  model->program.info.partition_count++;
  const int32_t *tensors = n.tensors.items;
  for (int i = 0; i < info.tensor_count; i++)
    if (tensors[i] >= 0) numbers[tensors[i]] = UNNUMBERED;
  inlay_op_info whole = *op_of(&n, 0);
  whole.input_count = info.input_count;
  whole.output_count = info.output_count;
  whole.inputs = tensors;
  whole.outputs = tensors ? tensors + info.input_count : NULL;
  *part = (inlay_part){
      info,    delegate, owner, {whole, inlay_build_part, .options = part}, {function, ops[0]},
      in_order};
  return true;
}
