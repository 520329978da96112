/* Builtins that call subgraphs, and those that name, read and write variables. */
#include <stdio.h>
#include <string.h>

#include "formats/tflite/reading.h"
#include "formats/tflite/rows.h"
#include "ops/control.h"

enum { TABLE_NAME_BYTES = 24 };

/* A row's variant is its inlay_control, or one of these. */
enum { NAMES_VARIABLE = -1, NAMES_TABLE = -2 };

static inlay_value *control(const tflite_op *op) {
  inlay_trace_control(op->site);
  return op->site->output_count ? op->site->outputs[0] : NULL;
}

static inlay_value *handle(const tflite_op *op) { return inlay_handle(op->site); }

static inlay_value *read_variable(const tflite_op *op) {
  return inlay_read_variable(op->site, op->in[0]);
}

static inlay_value *assign_variable(const tflite_op *op) {
  if (op->in[1]->form.type == INLAY_RESOURCE)
    return inlay_refuse(op->b, INLAY_UNSUPPORTED, "a variable cannot hold a handle");
  inlay_assign_variable(op->site, op->in[0], op->in[1]);
  return NULL;
}

enum { HANDLES = TFLITE_MOVES | TFLITE_HANDLES, LINKS = HANDLES | TFLITE_LINKS | TFLITE_STRINGS };

const tflite_row inlay_tflite_control_rows[] = {
    {"ASSIGN_VARIABLE", assign_variable, 0, 0, 2, 0, 0, HANDLES},
    {"CALL_ONCE", control, INLAY_SET_UP, 103, 0, 0, 0, LINKS},
    {"HASHTABLE", handle, NAMES_TABLE, 107, 0, 0, 1, LINKS},
    {"IF", control, INLAY_BRANCH, 92, 1, TFLITE_MANY, TFLITE_ANY, LINKS},
    {"READ_VARIABLE", read_variable, 0, 0, 1, 0, 1, HANDLES},
    {"STABLEHLO_COMPOSITE", control, INLAY_CALL, 0, 0, TFLITE_MANY, TFLITE_ANY, LINKS},
    {"STABLEHLO_WHILE", control, INLAY_LOOP, 0, 0, TFLITE_MANY, TFLITE_ANY, LINKS},
    {"VAR_HANDLE", handle, NAMES_VARIABLE, 111, 0, 0, 1, LINKS},
    {"WHILE", control, INLAY_LOOP, 93, 0, TFLITE_MANY, TFLITE_ANY, LINKS},
    {0},
};

static inlay_status find_resource(tflite_reader *r, inlay_resource wanted, int *index) {
  /* The key's memory is limited, and so is the time to hash long names that ops share. */
  size_t first = strlen(wanted.container) + 1, bytes = first + strlen(wanted.name) + 1;
  char *key;
  INLAY_TRY(inlay_tflite_allocate(r, (void *)&key, bytes, 1));
  memcpy(key, wanted.container, first);
  memcpy(key + first, wanted.name, bytes - first);
  key[bytes - 1] = (char)wanted.is_table;
  const int *earlier = inlay_index_get(&r->resource_numbers, key, bytes);
  *index = earlier ? *earlier : r->program->resources.count;
  bool found = earlier || (INLAY_PUSH(r->pool, r->program->resources, wanted) &&
                           inlay_index_put(r->pool, &r->resource_numbers, key, bytes, index));
  return found ? INLAY_OK : inlay_fail_memory(r->error);
}

static inlay_status link_table(tflite_reader *r, fb_table options, int *index) {
  char *name;
  INLAY_TRY(inlay_tflite_allocate(r, (void *)&name, TABLE_NAME_BYTES, 1));
  (void)snprintf(name, TABLE_NAME_BYTES, "%" PRId32, fb_int(options, 0));
  return find_resource(r, (inlay_resource){"", name, true}, index);
}

inlay_status inlay_tflite_link(tflite_reader *r, fb_table table, int variant, fb_table options,
                               inlay_instruction *instruction) {
  if (variant == NAMES_TABLE) return link_table(r, options, &instruction->resource);
  if (variant == NAMES_VARIABLE)
    return find_resource(
        r, (inlay_resource){inlay_fb_string(options, 0), inlay_fb_string(options, 1), false},
        &instruction->resource);

  /* StableHLO's ops keep their options in a second union. */
  if (!options.at) options = inlay_fb_table(table, OPERATOR_OPTIONS_2);
  instruction->control = variant;
  for (int i = 0; i < 2; i++) {
    int slot = variant == INLAY_CALL ? 1 : variant == INLAY_SET_UP ? 0 : i;
    int callee = instruction->callees[i] = fb_int(options, slot);
    if (callee < 0 || callee >= r->program->info.subgraph_count)
      return inlay_tflite_damaged(r, "it calls subgraph %d, which is missing", callee);
  }
  if (variant == INLAY_SET_UP) r->program->functions[instruction->callees[0]].sets_up = true;
  return INLAY_OK;
}

inlay_status inlay_tflite_check_calls(tflite_reader *r) {
  inlay_program *program = r->program;
  for (int i = 0; i < program->info.subgraph_count; i++) {
    const inlay_function *function = &program->functions[i];
    for (int j = 0; j < function->info.op_count; j++) {
      const inlay_instruction *call = &function->instructions[j];
      if (call->control && !inlay_call_fits(program, function, call))
        return inlay_tflite_damaged(
            r, "subgraph %d: op %d (%s): its operands do not fit the subgraphs that it calls", i, j,
            call->info.name);
    }
  }
  if (r->extension) r->extension->finish(program);
  int *scratch;
  INLAY_TRY(inlay_tflite_allocate(r, (void *)&scratch, program->info.subgraph_count, sizeof(int)));
  inlay_limit_nesting(program, scratch);
  return INLAY_OK;
}
