/* From entries to a program. */
#include "formats/savedmodel/entries.h"

#include <string.h>

typedef INLAY_LIST(sm_function *) function_list;

/* Gives a value of the function the name and the shape of a port. */
static inlay_status declare(const sm_site *s, const sm_port *port, inlay_type type,
                            sm_value **value) {
  sm_reader *r = s->r;
  const InlayTf__Node *node = r->graph->nodes[port->tensor.node].message;
  const InlayTf__Shape *shape = port->shape;
  if (!shape || shape->unknown_rank)
    INLAY_TRY(inlay_sm_noted_shape(r, node, port->tensor.index, &shape));
  inlay_tensor *tensor;
  SM_NEW(r, tensor, 1);
  INLAY_TRY(inlay_sm_print(r, &tensor->name, "%s:%d", node->name, port->tensor.index));
  INLAY_TRY(inlay_sm_keep(r, tensor->name, &tensor->name));
  tensor->source_name = tensor->name;
  tensor->form.type = type;
  inlay_status status = inlay_sm_declare_shape(shape, tensor, r->error);
  if (status != INLAY_OK) return inlay_error_prefix(r->error, "'%.200s'", port->name), status;
  INLAY_TRY(inlay_sm_new_value(s, type, 0, value));
  (*value)->declared = tensor;
  return INLAY_OK;
}

static inlay_status blame_choice(sm_reader *r, const sm_scope *scope, const sm_port *port) {
  const sm_step *step = &scope->steps[port->tensor.node];
  if (step->unknown || inlay_sm_fed(scope, port->tensor) ||
      port->tensor.index < step->outputs.count)
    return INLAY_OK;
  const InlayTf__Node *node = r->graph->nodes[port->tensor.node].message;
  return inlay_fail(r->error, INLAY_BAD_ARGUMENT,
                    "there is no tensor '%.200s': that node is a %.80s with %d output%s, counted "
                    "from 0",
                    port->name, node->op, step->outputs.count, step->outputs.count == 1 ? "" : "s");
}

/* Gives the value of each port. */
static inlay_status translate_ports(sm_scope *scope, const sm_entry *entry, const sm_ports *ports,
                                    sm_values *values) {
  sm_reader *r = scope->site.r;
  sm_edges roots = {0};
  for (int i = 0; i < ports->count; i++) SM_PUSH(r, roots, ports->items[i].tensor);
  INLAY_TRY(inlay_sm_translate(scope, &roots));
  for (int i = 0; entry->is_selected && i < ports->count; i++)
    INLAY_TRY(blame_choice(r, scope, &ports->items[i]));
  return inlay_sm_collect(scope, &roots, values);
}

/* Where a fed tensor's type is not stated, it is that of the value which the feed replaces. */
static inlay_status find_input_types(sm_reader *r, const sm_entry *entry) {
  bool all_known = true;
  for (int i = 0; i < entry->inputs.count; i++) all_known &= entry->inputs.items[i].type != 0;
  if (all_known) return INLAY_OK;
  sm_site s = {.r = r, .prefix = ""};
  sm_scope scope;
  sm_values values = {0};
  INLAY_TRY(inlay_sm_new_function(r, "", &s.function));
  INLAY_TRY(inlay_sm_begin_scope(&scope, &s, r->graph));
  INLAY_TRY(translate_ports(&scope, entry, &entry->inputs, &values));
  for (int i = 0; i < values.count; i++) entry->inputs.items[i].type = values.items[i]->type;
  return INLAY_OK;
}

static inlay_status add_inputs(const sm_site *s, const sm_entry *entry) {
  for (int i = 0; i < entry->inputs.count; i++) {
    sm_value *value;
    INLAY_TRY(declare(s, &entry->inputs.items[i], entry->inputs.items[i].type, &value));
    SM_PUSH(s->r, s->function->inputs, value);
  }
  return INLAY_OK;
}

static inlay_status translate_entry(const sm_site *s, const sm_entry *entry) {
  sm_reader *r = s->r;
  sm_scope scope;
  sm_values results = {0};
  INLAY_TRY(find_input_types(r, entry));
  INLAY_TRY(add_inputs(s, entry));
  INLAY_TRY(inlay_sm_begin_scope(&scope, s, r->graph));
  for (int i = 0; i < entry->inputs.count; i++)
    INLAY_TRY(inlay_sm_feed(&scope, entry->inputs.items[i].tensor, s->function->inputs.items[i]));
  INLAY_TRY(translate_ports(&scope, entry, &entry->outputs, &results));
  /* Two outputs may be one value, or an input, and each needs its own name. */
  for (int i = 0; i < results.count; i++) {
    sm_op copy = {.name = "Identity"};
    sm_value *output;
    INLAY_TRY(declare(s, &entry->outputs.items[i], results.items[i]->type, &output));
    SM_PUSH(r, copy.inputs, results.items[i]);
    SM_PUSH(r, copy.outputs, output);
    INLAY_TRY(inlay_sm_add_op(s, copy, NULL));
    SM_PUSH(r, s->function->outputs, output);
  }
  return INLAY_OK;
}

/* A signature that inlay cannot translate does not keep the others from running. */
static inlay_status add_entry(sm_reader *r, const sm_entry *entry, function_list *functions) {
  sm_site s = {.r = r, .prefix = ""};
  INLAY_TRY(inlay_sm_new_function(r, entry->name, &s.function));
  SM_PUSH(r, *functions, s.function);
  inlay_status status = translate_entry(&s, entry);
  if (status != INLAY_UNSUPPORTED || entry->is_selected) return status;
  *s.function = (sm_function){.name = entry->name};
  sm_op refusal = {.name = "Signature", .has_effects = true};
  INLAY_TRY(inlay_sm_print(r, &refusal.unsupported, "%s", r->error->message));
  return inlay_sm_add_op(&s, refusal, NULL);
}

static inlay_status add_set_up(sm_reader *r, const char *name, sm_function **function) {
  INLAY_TRY(inlay_sm_new_function(r, name, function));
  (*function)->sets_up = true;
  return INLAY_OK;
}

static inlay_status translate_set_up(sm_reader *r, const sm_edges *roots, sm_function **function) {
  INLAY_TRY(add_set_up(r, "set-up", function));
  const sm_site s = {.r = r, .function = *function, .prefix = ""};
  r->sets_up = true;
  for (int i = 0; i < roots->count; i++) {
    sm_scope scope;
    INLAY_TRY(inlay_sm_begin_scope(&scope, &s, r->graph));
    INLAY_TRY(inlay_sm_translate(&scope, &(sm_edges){&roots->items[i], 1, 1}));
  }
  r->sets_up = false;
  return r->meta && r->meta->object_graph_def && r->graph->node_count
             ? inlay_sm_restore_originals(s)
             : INLAY_OK;
}

static int place_of(int entry, int first) { return entry == first ? 0 : entry + (entry < first); }

static inlay_status draft(sm_reader *r, const sm_entries *entries, int first, const sm_edges *roots,
                          function_list *functions) {
  for (int i = 0; i < r->resources.count; i++) {
    sm_resource *resource = r->resources.items[i];
    resource->constant = NULL;
    resource->is_assigned = resource->is_needed = resource->is_set_up = resource->is_written =
        false;
  }
  sm_function *set_up, *defaults;
  INLAY_TRY(translate_set_up(r, roots, &set_up));
  for (int i = 0; i < entries->count; i++) {
    INLAY_TRY(add_entry(r, &entries->items[i ? i - (i <= first) : first], functions));
    INLAY_TRY(inlay_sm_prune(r, functions->items[i]));
  }
  INLAY_TRY(inlay_sm_prune(r, set_up));
  INLAY_TRY(add_set_up(r, "first values", &defaults));
  if (r->is_stale) return INLAY_OK;
  INLAY_TRY(inlay_sm_add_defaults(r, defaults));
  INLAY_TRY(inlay_sm_prune(r, defaults));
  if (defaults->ops.count) SM_PUSH(r, *functions, defaults);
  if (set_up->ops.count) SM_PUSH(r, *functions, set_up);
  return INLAY_OK;
}

static inlay_status keep_names(sm_reader *r, const sm_ports *ports, const char *const **result) {
  const char **names;
  SM_NEW_KEPT(r, names, ports->count);
  for (int i = 0; i < ports->count; i++)
    INLAY_TRY(inlay_sm_keep(r, ports->items[i].name, &names[i]));
  *result = names;
  return INLAY_OK;
}

inlay_status inlay_sm_make_program(sm_reader *r, const sm_entries *entries, int first,
                                   const sm_edges *set_up) {
  function_list functions = {0};
  /* Variables are taken for constants until an op that is needed turns out to write them. */
  do {
    r->is_stale = false;
    functions.count = 0;
    INLAY_TRY(draft(r, entries, first, set_up, &functions));
  } while (r->is_stale);
  sm_function empty = {.name = ""};
  if (!entries->count) SM_PUSH(r, functions, &empty);
  INLAY_TRY(inlay_sm_assemble(r, functions.items, functions.count));

  inlay_program *program = r->program;
  SM_NEW_KEPT(r, program->signatures, entries->count);
  program->signature_count = entries->count;
  for (int i = 0; i < entries->count; i++) {
    inlay_signature_info *signature = &program->signatures[i];
    signature->subgraph = place_of(i, first);
    INLAY_TRY(inlay_sm_keep(r, entries->items[i].name, &signature->name));
    INLAY_TRY(keep_names(r, &entries->items[i].inputs, &signature->input_names));
    INLAY_TRY(keep_names(r, &entries->items[i].outputs, &signature->output_names));
  }
  return INLAY_OK;
}
