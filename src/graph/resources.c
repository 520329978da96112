/* Variables and tables. A handle is a constant that points at one of the program's resources. */
#include "graph/tracer.h"

/* Constants, of any graph. A variable has only `values`: those that it starts with. */
typedef struct inlay_contents {
  inlay_value *keys, *values;
  const inlay_form *declared; /* Of a variable without them, where it was first used. */
} inlay_contents;

inlay_value *inlay_handle(inlay_site *site) {
  inlay_value *handle =
      inlay_constant_at(site->b, (inlay_form){.type = INLAY_RESOURCE},
                        &site->tracer->all->program->resources.items[site->instruction->resource]);
  handle->borrowed = true;
  return handle;
}

/* Runs the functions that set the model up. They have no inputs, so all that they do folds. */
static void set_up(inlay_tracing *all) {
  inlay_builder *b = all->b;
  const inlay_program *program = all->program;
  all->contents = inlay_scratch(b, program->resources.count, sizeof *all->contents);
  inlay_cells cells = {0}, *outer = all->cells;
  all->cells = &cells;
  b->folds_all = true;
  for (int i = 0; i < program->info.subgraph_count; i++)
    if (program->functions[i].sets_up) inlay_trace_function(all, i, NULL, NULL);
  b->folds_all = false;
  all->cells = outer;
  all->stopped = false; /* No run could settle what stopped it. */
}

/* These two return the resource's number, or -1. */
static int number_of(const inlay_program *program, const inlay_value *handle) {
  size_t index =
      ((uintptr_t)handle->data - (uintptr_t)program->resources.items) / sizeof(inlay_resource);
  return handle->form.type == INLAY_RESOURCE && index < (size_t)program->resources.count
             ? (int)index
             : -1;
}

static int resource_of(inlay_site *site, const inlay_value *handle, bool is_table) {
  inlay_tracing *all = site->tracer->all;
  int index = number_of(all->program, handle);
  if (index < 0 || all->program->resources.items[index].is_table != is_table)
    inlay_refuse(site->b, INLAY_BAD_MODEL,
                 "its first input is not the handle of a %s; convert the model again",
                 is_table ? "table" : "variable");
  if (inlay_ok(site->b) && !all->contents) set_up(all);
  return inlay_ok(site->b) ? index : -1;
}

/* A variable that nothing sets up starts as zeros of the form that its first use declares. */
static inlay_cell *find_variable(inlay_site *site, int index, const inlay_form *declared) {
  inlay_tracing *all = site->tracer->all;
  const inlay_trace_request *request = all->request;
  inlay_contents *contents = &all->contents[index];
  if (!contents->declared) contents->declared = declared;
  inlay_state state = {.key = {INLAY_VARIABLE_KEY, index},
                       .name = all->program->resources.items[index].name,
                       .form = *contents->declared};
  const inlay_form *present = request->states && !site->b->folds_all
                                  ? request->variable_form(request->states, index)
                                  : NULL;
  if (present) {
    state.form = *present;
  } else if (contents->values) {
    state.form = contents->values->form;
    state.initial = contents->values->data;
  }
  return inlay_find_cell(all, state);
}

inlay_value *inlay_read_variable(inlay_site *site, const inlay_value *handle) {
  int index = resource_of(site, handle, false);
  static const inlay_form nothing = {.type = INLAY_UINT8, .shape = {1, {0}}};
  /* An op with further inputs does more than read, so its output tells nothing. */
  const inlay_form *declared =
      site->input_count == 1 ? &inlay_declared_output(site, 0)->form : &nothing;
  const inlay_cell *cell = index < 0 ? NULL : find_variable(site, index, declared);
  return cell ? cell->now : &site->b->failed;
}

void inlay_assign_variable(inlay_site *site, const inlay_value *handle, inlay_value *value) {
  inlay_builder *b = site->b;
  int index = resource_of(site, handle, false);
  inlay_cell *cell =
      index < 0 ? NULL : find_variable(site, index, &inlay_declared_input(site, 1)->form);
  if (!cell) return;
  const inlay_form *form = &cell->state.form;
  if (b->folds_all)
    site->tracer->all->contents[index].values = value;
  else if (inlay_expect_type(b, value, form->type, "variable's new value") &&
           !inlay_form_equal(&value->form, form))
    inlay_stop_segment(site->tracer->all, "variable '%.200s' changes from %s to %s",
                       cell->state.name, inlay_form_text(form).text,
                       inlay_form_text(&value->form).text);
  cell->now = value;
}

bool inlay_is_table(const inlay_site *site, const inlay_value *handle) {
  const inlay_program *program = site->tracer->all->program;
  int index = number_of(program, handle);
  return index >= 0 && program->resources.items[index].is_table;
}

void inlay_fill_table(inlay_site *site, const inlay_value *handle, inlay_value *keys,
                      inlay_value *values) {
  int index = resource_of(site, handle, true);
  if (index < 0) return;
  inlay_contents *table = &site->tracer->all->contents[index];
  if (table->keys) return;
  if (keys->data && values->data)
    *table = (inlay_contents){.keys = keys, .values = values};
  else
    inlay_refuse(site->b, INLAY_UNSUPPORTED, "a table can be filled only with constants");
}

bool inlay_read_table(inlay_site *site, const inlay_value *handle, inlay_value **keys,
                      inlay_value **values) {
  int index = resource_of(site, handle, true);
  const inlay_contents *table = index < 0 ? NULL : &site->tracer->all->contents[index];
  if (!table || !table->keys) return false;
  *keys = inlay_import_constant(site->b, table->keys);
  *values = inlay_import_constant(site->b, table->values);
  return inlay_ok(site->b);
}
