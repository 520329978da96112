/* Variables and tables. The restore op and the init op are translated like any other, and a
 * variable that they only give a constant to is that constant from then on. */
#include <string.h>

#include "formats/savedmodel/scope.h"

const tf_node inlay_sm_assignment = {.name = "", .op = "AssignVariableOp"};
static const tf_node reading = {.name = "", .op = "ReadVariableOp"};

/* TensorFlow gives this name to each resource that was made without one. */
static const char anonymous[] = "cd2c89b7-88b7-44c8-ad83-06c2a9158347";

static inlay_status find_resource(const sm_site *s, sm_value **handle) {
  sm_reader *r = s->r;
  const tf_node *node;
  INLAY_TRY(inlay_sm_convert(r, s->node, &node));
  const char *name = inlay_tf_string(node, "shared_name", ""), *key;
  bool is_shared = *name && strcmp(name, anonymous) != 0;
  if (!is_shared) name = node->name;
  /* Outside the graph, whose depth is 0, a node's name need not be unique. */
  INLAY_TRY(inlay_sm_print(r, &key, "%d %p %s %s", s->node->kind,
                           is_shared || !s->depth ? NULL : (void *)s->node,
                           inlay_tf_string(node, "container", ""), name));
  sm_resource *resource = inlay_index_get(&r->resources_by_key, key, strlen(key));
  if (!resource) {
    SM_NEW(r, resource, 1);
    *resource = (sm_resource){.node = node, .name = name, .kind = s->node->kind};
    resource->is_state = resource->kind == SM_TABLE || resource->kind == SM_MUTABLE_TABLE;
    SM_NEW(r, resource->handle, 1);
    *resource->handle = (sm_value){.type = INLAY_RESOURCE, .resource = resource};
    INLAY_TRY(inlay_sm_add_name(r, &r->resources_by_key, key, strlen(key), resource));
    SM_PUSH(r, r->resources, resource);
  }
  *handle = resource->handle;
  return INLAY_OK;
}

static sm_resource *resource_of(const sm_value *handle) {
  return handle->constant ? NULL : handle->resource;
}

static inlay_status read_variable(const sm_site *s, sm_value *handle, sm_value **value) {
  const sm_resource *variable = resource_of(handle);
  if (variable && variable->constant) return *value = variable->constant, INLAY_OK;
  const tf_node *node = variable ? variable->node : NULL;
  if (!node) INLAY_TRY(inlay_sm_convert(s->r, s->node, &node));
  return inlay_sm_apply(s, &reading, &handle, 1, inlay_tf_type(node, "dtype", INLAY_TYPE_UNKNOWN),
                        value);
}

inlay_status inlay_sm_dereference(const sm_site *s, sm_value **value) {
  const sm_resource *variable = resource_of(*value);
  return variable && variable->kind == SM_REFERENCE ? read_variable(s, *value, value) : INLAY_OK;
}

static inlay_status become(sm_reader *r, sm_resource *variable, const sm_value *constant) {
  SM_NEW(r, variable->constant, 1);
  *variable->constant = (sm_value){.type = constant->type,
                                   .constant = constant->constant,
                                   .resource = variable,
                                   .asset = constant->asset};
  return INLAY_OK;
}

static inlay_status assign(const sm_site *s, const sm_values *inputs, sm_step *step) {
  sm_resource *variable = resource_of(inputs->items[0]);
  INLAY_TRY(inlay_sm_dereference(s, &inputs->items[1]));
  if (variable) variable->is_assigned = true;
  if (!s->function->sets_up || !variable || variable->is_state || !inputs->items[1]->constant)
    return inlay_sm_add_ordinary(s, inputs, step);
  SM_PUSH(s->r, step->outputs, inputs->items[0]);
  return become(s->r, variable, inputs->items[1]);
}

/* Moves the site to the node that gives an input of its own. */
static inlay_status go_to_input(sm_site *s, int input) {
  s->node = &s->r->graph->nodes[s->node->edges[input].node];
  return inlay_sm_prepare(s->r, s->r->graph, s->node);
}

static inlay_status restore_original(const sm_site *assignment) {
  sm_site copy = *assignment, original = *assignment;
  INLAY_TRY(go_to_input(&copy, 0));
  INLAY_TRY(go_to_input(&original, 1));
  if (original.node->kind != SM_READ) return INLAY_OK;
  INLAY_TRY(go_to_input(&original, 0));
  if (copy.node->kind != SM_VARIABLE || original.node->kind != SM_VARIABLE) return INLAY_OK;
  sm_value *from, *to;
  INLAY_TRY(find_resource(&copy, &from));
  INLAY_TRY(find_resource(&original, &to));
  sm_value *saved = from->resource->constant;
  if (!saved || to->resource->is_assigned) return INLAY_OK;
  if (!to->resource->is_state) return become(copy.r, to->resource, saved);
  return inlay_sm_apply(&original, &inlay_sm_assignment, (sm_value *[]){to, saved}, 2,
                        INLAY_TYPE_UNKNOWN, NULL);
}

inlay_status inlay_sm_restore_originals(sm_site s) {
  const sm_body *graph = s.r->graph;
  for (s.node = graph->nodes; s.node < graph->nodes + graph->node_count; s.node++) {
    if (strcmp(s.node->message->op, inlay_sm_assignment.op) != 0) continue;
    INLAY_TRY(inlay_sm_prepare(s.r, graph, s.node));
    if (s.node->kind == SM_ASSIGN) INLAY_TRY(restore_original(&s));
  }
  return INLAY_OK;
}

static inlay_status string_at(sm_reader *r, const sm_value *strings, int index, const char **text) {
  if (strings->constant) INLAY_TRY(inlay_sm_load(r, strings->constant));
  const inlay_tensor *tensor = strings->constant ? &strings->constant->tensor : NULL;
  size_t bytes;
  const char *data = inlay_tensor_string(tensor, index, &bytes);
  if (!data) return inlay_tf_damaged(r->error, "it has no constant key for each of its outputs");
  return inlay_sm_print(r, text, "%.*s", (int)bytes, data);
}

static inlay_status restore(const sm_site *s, const sm_values *inputs, sm_values *outputs) {
  if (!s->r->sets_up)
    return inlay_fail(s->r->error, INLAY_UNSUPPORTED, "inlay restores variables only as it loads");
  const tf_node *node;
  INLAY_TRY(inlay_sm_convert(s->r, s->node, &node));
  int count;
  const inlay_type *types = inlay_tf_list(node, "dtypes", TF_TYPE, &count);
  for (int i = 0; i < count; i++) {
    sm_constant constant = {.tensor.form.type = types[i]};
    sm_value *value;
    INLAY_TRY(string_at(s->r, inputs->items[1], i, &constant.key));
    INLAY_TRY(string_at(s->r, inputs->items[2], i, &constant.slice));
    INLAY_TRY(inlay_sm_new_constant(s, constant, &value));
    value->output = i;
    SM_PUSH(s->r, *outputs, value);
  }
  return INLAY_OK;
}

inlay_status inlay_sm_add_resource_op(const sm_site *s, const sm_values *inputs, sm_step *step) {
  sm_value *value;
  switch (s->node->kind) {
    case SM_ASSIGN: return assign(s, inputs, step);
    case SM_RESTORE: return restore(s, inputs, &step->outputs);
    case SM_READ: INLAY_TRY(read_variable(s, inputs->items[0], &value)); break;
    case SM_IS_INITIALIZED: INLAY_TRY(inlay_sm_new_scalar(s, INLAY_BOOL, true, &value)); break;
    default: INLAY_TRY(find_resource(s, &value));
  }
  SM_PUSH(s->r, step->outputs, value);
  return INLAY_OK;
}

/* Zeros of the shape that a variable declares. An empty mutable table is uint8[0,0]. */
static inlay_status first_value(sm_reader *r, const sm_resource *resource, inlay_tensor *tensor) {
  inlay_form *form = &tensor->form;
  *form = (inlay_form){.type = INLAY_UINT8, .shape.rank = 2};
  if (resource->kind != SM_MUTABLE_TABLE) {
    tf_shape shape = inlay_tf_shape(resource->node, "shape");
    form->type = inlay_tf_type(resource->node, "dtype", INLAY_FLOAT32);
    form->shape.rank = (int)inlay_clip(shape.rank, 0, INLAY_MAX_RANK);
    for (int i = 0; i < form->shape.rank; i++) form->shape.dim[i] = inlay_max(shape.dim[i], 0);
    INLAY_TRY(inlay_form_check(form, r->error));
  }
  INLAY_TRY(inlay_sm_check_unfolding(r, inlay_form_bytes(form)));
  return inlay_sm_allocate_kept(r, (void *)&tensor->data, inlay_form_bytes(form), 1);
}

inlay_status inlay_sm_add_defaults(sm_reader *r, sm_function *function) {
  const sm_site s = {.r = r, .function = function};
  for (int i = 0; i < r->resources.count; i++) {
    const sm_resource *resource = r->resources.items[i];
    bool lacks_one = resource->kind != SM_TABLE && resource->is_written && !resource->is_set_up;
    if (!resource->is_needed || !(lacks_one || resource->kind == SM_MUTABLE_TABLE)) continue;
    sm_constant zeros = {0};
    sm_value *operands[2] = {resource->handle};
    INLAY_TRY(first_value(r, resource, &zeros.tensor));
    INLAY_TRY(inlay_sm_new_constant(&s, zeros, &operands[1]));
    INLAY_TRY(inlay_sm_apply(&s, &inlay_sm_assignment, operands, 2, INLAY_TYPE_UNKNOWN, NULL));
  }
  return INLAY_OK;
}
