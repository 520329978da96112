/* Chooses partitions. Ops are put in stages that alternate between inlay and a delegate, each in
 * the earliest that its inputs allow. Some path then passes through every stage of the delegate,
 * leaving it in between, so no fewer partitions could do without a cycle. Delegates take their
 * turns in the host's order, and to each the partitions of the earlier ones are single ops. */
#include <stdlib.h>
#include <string.h>

#include "partition/partition.h"

typedef struct op_facts {
  uint8_t *answers; /* An inlay_support for each delegate. */
  bool in_order;    /* It keeps its place among the others that are. */
} op_facts;

typedef struct function_facts {
  op_facts *ops;
  int callers;
  bool surveyed, in_order;
} function_facts;

/* Positions [first, first + count) in a function's order. */
typedef struct group {
  int function, first, count;
  bool needed; /* Inlay lacks one of its ops. */
} group;

typedef struct partitioner {
  inlay_model *model;
  const inlay_delegate *const *delegates;
  int delegate_count;
  inlay_pool scratch;
  function_facts *functions;
  INLAY_LIST(group) groups;
} partitioner;

static inlay_function *function_at(const partitioner *p, int index) {
  return &p->model->program.functions[index];
}

/* Marks each tensor that does not have just one value in a call. */
static bool *find_changing(partitioner *p, const inlay_function *function) {
  bool *seen = INLAY_NEW(&p->scratch, bool, function->info.tensor_count),
       *changes = INLAY_NEW(&p->scratch, bool, function->info.tensor_count);
  if (!seen || !changes) return NULL;
  for (int i = 0; i < function->info.input_count; i++) seen[function->info.inputs[i]] = true;
  for (int i = 0; i < function->info.op_count; i++) {
    const inlay_op_info *op = &function->instructions[i].info;
    for (int j = 0; j < op->input_count + op->output_count; j++) {
      int tensor = inlay_operand_at(op, j);
      if (tensor < 0) continue;
      changes[tensor] |=
          function->tensors[tensor].is_variable || (j >= op->input_count && seen[tensor]);
      seen[tensor] = true;
    }
  }
  return changes;
}

static bool ask(partitioner *p, inlay_origin origin, op_facts *facts) {
  inlay_op_info *op = &function_at(p, origin.function)->instructions[origin.index].info;
  const inlay_offer *offer = inlay_offer_op(&p->scratch, p->model, origin);
  for (int i = 0; offer && i < p->delegate_count; i++) {
    const inlay_delegate *delegate = p->delegates[i];
    inlay_error why_not = {0};
    inlay_support answer = delegate->supports
                               ? delegate->supports(delegate->context, &offer->info, &why_not)
                               : (inlay_support)(strcmp(op->name, delegate->name) == 0);
    facts->answers[i] = (uint8_t)answer;
    facts->in_order |= answer == INLAY_SUPPORTED_IN_ORDER;
    const char *reason =
        answer ? "its partition is outside the delegate's limits" : why_not.message;
    if (!op->unsupported || !*reason) continue;
    if (!answer) reason = inlay_pool_string(&p->model->pool, reason, strlen(reason));
    if (!reason) return false;
    op->unsupported = reason;
  }
  return offer != NULL;
}

/* Calls nest no deeper than the readers allow. */
static bool survey(partitioner *p, int index) {
  function_facts *facts = &p->functions[index];
  const inlay_function *function = function_at(p, index);
  if (facts->surveyed) return true;
  facts->surveyed = true;
  facts->in_order = facts->callers > 1; /* They would share its random generators. */
  facts->ops = INLAY_NEW(&p->scratch, op_facts, function->info.op_count);
  const bool *changes = find_changing(p, function);
  if (!facts->ops || !changes) return false;
  for (int i = 0; i < function->info.op_count; i++) {
    const inlay_instruction *instruction = &function->instructions[i];
    const inlay_op_info *op = &instruction->info;
    op_facts *own = &facts->ops[i];
    bool offered = !instruction->control && !instruction->instead && !function->sets_up;
    for (int j = 0; j < op->input_count + op->output_count; j++) {
      int tensor = inlay_operand_at(op, j);
      if (tensor < 0) continue;
      inlay_type type = function->tensors[tensor].form.type;
      own->in_order |= changes[tensor] || type == INLAY_RESOURCE;
      offered &= !changes[tensor] && (op->unsupported || !inlay_is_opaque(type));
    }
    for (int j = 0; instruction->control && !op->unsupported && j < 2; j++) {
      if (!survey(p, instruction->callees[j])) return false;
      own->in_order |= p->functions[instruction->callees[j]].in_order;
    }
    own->answers = INLAY_NEW(&p->scratch, uint8_t, p->delegate_count);
    if (!own->answers || (offered && !ask(p, (inlay_origin){index, i}, own))) return false;
    facts->in_order |= own->in_order;
  }
  return true;
}

static void count_callers(const partitioner *p, const inlay_function *function) {
  for (int i = 0; i < function->info.op_count; i++) {
    const inlay_instruction *call = &function->instructions[i];
    if (!call->control || call->info.unsupported) continue;
    p->functions[call->callees[0]].callers++;
    p->functions[call->callees[1]].callers += call->callees[1] != call->callees[0];
  }
}

static bool wants(const partitioner *p, int delegate, int function, int op) {
  return p->functions[function].ops[op].answers[delegate] &&
         !function_at(p, function)->instructions[op].instead;
}

typedef struct staged_op {
  int stage, position, op;
} staged_op;

static int by_stage(const void *left, const void *right) {
  const staged_op *a = left, *b = right;
  return a->stage != b->stage ? a->stage - b->stage : a->position - b->position;
}

/* The delegate's stages are the odd ones. */
static staged_op *find_stages(partitioner *p, int delegate, int index) {
  const inlay_function *function = function_at(p, index);
  staged_op *ops = INLAY_NEW(&p->scratch, staged_op, function->info.op_count);
  int *written_in = INLAY_NEW(&p->scratch, int, function->info.tensor_count), last_in_order = 0;
  if (!ops || !written_in) return NULL;
  for (int i = 0; i < function->info.op_count; i++) {
    int op = inlay_op_at(function, i);
    const inlay_op_info *info = &inlay_traced_instruction(function, op)->info;
    bool in_order = p->functions[index].ops[op].in_order;
    int stage = in_order ? last_in_order : 0;
    for (int j = 0; j < info->input_count; j++)
      if (info->inputs[j] >= 0) stage = inlay_max(stage, written_in[info->inputs[j]]);
    stage += stage % 2 != wants(p, delegate, index, op);
    for (int j = 0; j < info->output_count; j++) written_in[info->outputs[j]] = stage;
    if (in_order) last_in_order = stage;
    ops[i] = (staged_op){stage, i, op};
  }
  return ops;
}

/* Orders a function's ops so that each group's lie together. */
static bool find_groups(partitioner *p, int delegate, int index) {
  inlay_function *function = function_at(p, index);
  int count = function->info.op_count;
  bool separate = p->delegates[delegate]->separate_nodes, any = false;
  for (int i = 0; i < count; i++) any |= wants(p, delegate, index, i);
  if (!any) return true;
  staged_op *ops = find_stages(p, delegate, index);
  int32_t *order = INLAY_NEW(&p->model->pool, int32_t, count);
  if (!ops || !order) return false;
  if (!separate) qsort(ops, count, sizeof *ops, by_stage);
  for (int i = 0; i < count; i++) {
    order[i] = ops[i].op;
    if (ops[i].stage % 2 == 0) continue;
    if ((separate || !i || ops[i].stage != ops[i - 1].stage) &&
        !INLAY_PUSH(&p->scratch, p->groups, ((group){index, .first = i})))
      return false;
    group *last = &p->groups.items[p->groups.count - 1];
    last->count++;
    last->needed |= function->instructions[order[i]].info.unsupported != NULL;
  }
  function->order = order;
  return true;
}

static int by_place(const void *left, const void *right) {
  const group *a = left, *b = right;
  return a->function != b->function ? a->function - b->function : a->first - b->first;
}

static int by_worth(const void *left, const void *right) {
  const group *a = left, *b = right;
  if (a->needed != b->needed) return b->needed - a->needed;
  return a->count != b->count ? b->count - a->count : by_place(a, b);
}

static void apply_limits(partitioner *p, const inlay_delegate *delegate) {
  group *groups = p->groups.items;
  int kept = 0;
  for (int i = 0; i < p->groups.count; i++)
    if (groups[i].count >= delegate->fewest_nodes) groups[kept++] = groups[i];
  if (delegate->most_partitions && kept > delegate->most_partitions) {
    qsort(groups, kept, sizeof *groups, by_worth);
    kept = delegate->most_partitions;
    qsort(groups, kept, sizeof *groups, by_place);
  }
  p->groups.count = kept;
}

/* For the groups [first, end), which lie in one function. */
static bool make_parts(partitioner *p, const inlay_delegate *delegate, const group *first,
                       const group *end) {
  const inlay_function *function = function_at(p, first->function);
  op_facts *facts = p->functions[first->function].ops;
  int *readers = INLAY_NEW(&p->scratch, int, function->info.tensor_count),
      *numbers = INLAY_NEW(&p->scratch, int, function->info.tensor_count);
  if (!readers || !numbers) return false;
  for (int i = 0; i < function->info.tensor_count; i++) numbers[i] = -1;
  for (int i = 0; i < function->info.output_count; i++) readers[function->info.outputs[i]]++;
  for (int i = 0; i < function->info.op_count; i++) {
    const inlay_op_info *op = &inlay_traced_instruction(function, i)->info;
    for (int j = 0; j < op->input_count; j++)
      if (op->inputs[j] >= 0) readers[op->inputs[j]]++;
  }
  for (const group *g = first; g < end; g++) {
    const int32_t *ops = function->order + g->first;
    for (int i = 1; i < g->count; i++) {
      facts[ops[0]].in_order |= facts[ops[i]].in_order;
      facts[ops[i]].in_order = false;
    }
    if (!inlay_make_part(p->model, delegate, g->function, ops, g->count, facts[ops[0]].in_order,
                         readers, numbers))
      return false;
  }
  return true;
}

static bool take_turn(partitioner *p, int delegate) {
  p->groups.count = 0;
  for (int i = 0; i < p->model->program.info.subgraph_count; i++)
    if (!find_groups(p, delegate, i)) return false;
  apply_limits(p, p->delegates[delegate]);
  const group *groups = p->groups.items;
  for (int first = 0, end = 1; first < p->groups.count; end++) {
    if (end < p->groups.count && groups[end].function == groups[first].function) continue;
    if (!make_parts(p, p->delegates[delegate], groups + first, groups + end)) return false;
    first = end;
  }
  return true;
}

inlay_status inlay_partition_program(inlay_model *model, const inlay_delegate *const *delegates,
                                     int count, inlay_error *error) {
  int functions = model->program.info.subgraph_count;
  partitioner p = {model, delegates, count, .scratch = {.allocator = model->pool.allocator}};
  p.functions = INLAY_NEW(&p.scratch, function_facts, functions);
  bool ok = p.functions != NULL;
  for (int i = 0; ok && i < functions; i++) count_callers(&p, function_at(&p, i));
  for (int i = 0; ok && i < functions; i++) ok = survey(&p, i);
  for (int i = 0; ok && i < count; i++) ok = take_turn(&p, i);
  inlay_pool_free(&p.scratch);
  return ok ? INLAY_OK : inlay_fail_memory(error);
}
