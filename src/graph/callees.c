/* Checks on the calls between a program's functions. */
#include <string.h>

#include "graph/program.h"

#define TEXT_OF(number) #number
#define TEXT(number) TEXT_OF(number)

/* The list ends early enough to leave room for a remedy. */
enum { MOST_LISTED_OPS = 32, LONGEST_LIST = 540 };

inlay_status inlay_check_condition(const inlay_form *form, inlay_error *error) {
  if (inlay_shape_count(&form->shape) == 1) return INLAY_OK;
  return inlay_fail(error, INLAY_BAD_SHAPE, "the condition is %s, but must be one bool",
                    inlay_form_text(form).text);
}

bool inlay_loop_changes(const inlay_program *program, const inlay_instruction *loop, int index) {
  const inlay_function *body = &program->functions[loop->callees[1]];
  return body->info.inputs[index] != body->info.outputs[index] &&
         body->tensors[body->info.inputs[index]].form.type != INLAY_RESOURCE;
}

typedef struct operands {
  const inlay_tensor *tensors;
  const int32_t *indices;
  int count;
} operands;

static bool same_types(operands a, operands b) {
  bool same = a.count == b.count;
  for (int i = 0; same && i < a.count; i++)
    same = a.tensors[a.indices[i]].form.type == b.tensors[b.indices[i]].form.type;
  return same;
}

static bool fits(const inlay_function *callee, operands arguments, operands results) {
  const inlay_subgraph_info *info = &callee->info;
  return same_types(arguments, (operands){callee->tensors, info->inputs, info->input_count}) &&
         same_types(results, (operands){callee->tensors, info->outputs, info->output_count});
}

bool inlay_call_fits(const inlay_program *program, const inlay_function *caller,
                     const inlay_instruction *call) {
  const inlay_function *first = &program->functions[call->callees[0]],
                       *second = &program->functions[call->callees[1]];
  operands in = {caller->tensors, call->info.inputs, call->info.input_count},
           out = {caller->tensors, call->info.outputs, call->info.output_count},
           flag = {&(inlay_tensor){.form.type = INLAY_BOOL}, &(int32_t){0}, 1};
  if (call->control == INLAY_LOOP)
    return same_types(in, out) && fits(first, in, flag) && fits(second, in, out);
  if (call->control == INLAY_BRANCH) {
    if (!same_types((operands){in.tensors, in.indices, 1}, flag)) return false;
    in.indices++, in.count--;
  }
  return fits(first, in, out) && fits(second, in, out);
}

/* `levels` is 0 for a function not yet seen, and -1 for one on the path here. For the others it is
 * how deep their calls go, counting themselves. */
static void limit_calls(inlay_program *program, int function, int depth, int *levels) {
  int deepest = 0;
  int64_t ops = inlay_own_ops(&program->functions[function]);
  levels[function] = -1;
  for (int i = 0; i < program->functions[function].info.op_count; i++) {
    inlay_instruction *call = &program->functions[function].instructions[i];
    for (int j = 0; call->control && !call->info.unsupported && j < 2; j++) {
      int callee = call->callees[j];
      if (!levels[callee] && depth < INLAY_MAX_NESTING)
        limit_calls(program, callee, depth + 1, levels);
      if (levels[callee] < 0)
        call->info.unsupported = "its subgraph is recursive";
      else if (!levels[callee] || depth + levels[callee] > INLAY_MAX_NESTING)
        call->info.unsupported = "subgraphs nest past the limit of " TEXT(INLAY_MAX_NESTING);
      if (call->info.unsupported || (j && callee == call->callees[0])) continue;
      deepest = inlay_max(deepest, levels[callee]);
      ops += program->functions[callee].unfolded_ops;
    }
  }
  levels[function] = deepest + 1;
  program->functions[function].unfolded_ops = inlay_min(ops, INLAY_MAX_OPS + 1);
}

inlay_status inlay_check_unfolding(int64_t ops, inlay_error *error) {
  if (ops <= INLAY_MAX_OPS) return INLAY_OK;
  return inlay_fail(error, INLAY_LIMIT,
                    "its graph and subgraphs unfold to past the limit of %d ops; split the model",
                    INLAY_MAX_OPS);
}

void inlay_limit_nesting(inlay_program *program, int *scratch) {
  for (int i = 0; i < program->info.subgraph_count; i++)
    if (!scratch[i]) limit_calls(program, i, 0, scratch);
}

typedef struct census {
  const inlay_program *program;
  bool *visited;
  const char *listed[MOST_LISTED_OPS];
  int count;
  inlay_error *error;
  const char *remedy;
} census;

static void list_op(census *c, const inlay_op_info *op, inlay_origin where, bool called) {
  for (int i = 0; i < c->count; i++)
    if (strcmp(c->listed[i], op->name) == 0) return;
  if (c->count == MOST_LISTED_OPS ||
      (c->remedy && c->count && strlen(c->error->message) > LONGEST_LIST))
    return;
  if (!c->count)
    inlay_fail(c->error, INLAY_UNSUPPORTED, "unsupported ops, to replace or leave out:");
  inlay_error_append(c->error, "%s %.80s (op %d", c->count ? "," : "", op->name, where.index);
  if (called) inlay_error_append(c->error, " of subgraph %d", where.function);
  inlay_error_append(c->error, ": %s)", op->unsupported);
  c->listed[c->count++] = op->name;
}

static void list_function(census *c, int function, bool called) {
  if (c->visited[function]) return;
  c->visited[function] = true;
  for (int i = 0; i < c->program->functions[function].info.op_count; i++) {
    const inlay_instruction *instruction = &c->program->functions[function].instructions[i];
    if (instruction->info.unsupported && instruction->tf_node)
      c->remedy = c->program->tensorflow_remedy;
    if (instruction->info.unsupported)
      list_op(c, &instruction->info, (inlay_origin){function, i}, called);
    else
      for (int j = 0; instruction->control && j < 2; j++)
        list_function(c, instruction->callees[j], true);
  }
}

void inlay_expect_support(inlay_builder *b, const inlay_program *program, int function) {
  census c = {.program = program,
              .visited = inlay_scratch(b, program->info.subgraph_count, sizeof(bool)),
              .error = b->error};
  if (c.visited) list_function(&c, function, false);
  if (c.remedy) inlay_error_append(c.error, "; %s", c.remedy);
  if (c.count) b->status = INLAY_UNSUPPORTED;
  if (inlay_ok(b))
    b->status = inlay_check_unfolding(program->functions[function].unfolded_ops, b->error);
}
