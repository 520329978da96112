#include "formats/savedmodel/body.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_INDEX = 5 };

static const struct {
  const char *op;
  sm_kind kind;
  int least_inputs;
} kinds[] = {
    {"Const", SM_CONST, 0},
    {"HostConst", SM_CONST, 0},
    {"Identity", SM_ALIAS, 1},
    {"IdentityN", SM_ALIAS, 0},
    {"RefIdentity", SM_ALIAS, 1},
    {"Print", SM_ALIAS, 1},
    {"PlaceholderWithDefault", SM_ALIAS, 1},
    {"Placeholder", SM_PLACEHOLDER, 0},
    {"PlaceholderV2", SM_PLACEHOLDER, 0},
    {"NoOp", SM_NO_OP, 0},
    {"PrintV2", SM_NO_OP, 0},
    {"DisableCopyOnRead", SM_NO_OP, 0},

    {"ReadVariableOp", SM_READ, 1},
    {"AssignVariableOp", SM_ASSIGN, 2},
    {"Assign", SM_ASSIGN, 2},
    {"VarIsInitializedOp", SM_IS_INITIALIZED, 0},
    {"IsVariableInitialized", SM_IS_INITIALIZED, 0},
    {"RestoreV2", SM_RESTORE, 3},
    {"VarHandleOp", SM_VARIABLE, 0},
    {"Variable", SM_REFERENCE, 0},
    {"VariableV2", SM_REFERENCE, 0},
    {"AnonymousHashTable", SM_TABLE, 0},
    {"HashTable", SM_TABLE, 0},
    {"HashTableV2", SM_TABLE, 0},
    {"AnonymousMutableHashTable", SM_MUTABLE_TABLE, 0},
    {"AnonymousMutableHashTableOfTensors", SM_MUTABLE_TABLE, 0},
    {"MutableHashTable", SM_MUTABLE_TABLE, 0},
    {"MutableHashTableV2", SM_MUTABLE_TABLE, 0},
    {"MutableHashTableOfTensors", SM_MUTABLE_TABLE, 0},
    {"MutableHashTableOfTensorsV2", SM_MUTABLE_TABLE, 0},

    {"PartitionedCall", SM_CALL, 0},
    {"StatefulPartitionedCall", SM_CALL, 0},
    {"If", SM_IF, 1},
    {"StatelessIf", SM_IF, 1},
    {"Case", SM_CASE, 1},
    {"StatelessCase", SM_CASE, 1},
    {"While", SM_WHILE, 0},
    {"StatelessWhile", SM_WHILE, 0},

    {"Switch", SM_SWITCH, 2},
    {"RefSwitch", SM_SWITCH, 2},
    {"Merge", SM_MERGE, 1},
    {"RefMerge", SM_MERGE, 1},
    {"Enter", SM_ENTER, 1},
    {"RefEnter", SM_ENTER, 1},
    {"Exit", SM_EXIT, 1},
    {"RefExit", SM_EXIT, 1},
    {"NextIteration", SM_NEXT_ITERATION, 1},
    {"RefNextIteration", SM_NEXT_ITERATION, 1},
    {"LoopCond", SM_LOOP_COND, 1},
};

static inlay_status index_nodes(sm_reader *r, sm_body *body, InlayTf__Node *const *nodes,
                                size_t count) {
  SM_NEW(r, body->nodes, body->argument_count + count);
  body->node_count = body->argument_count + (int)count;
  for (int i = 0; i < body->node_count; i++) {
    sm_node *node = &body->nodes[i];
    if (i < body->argument_count) {
      InlayTf__Node *argument;
      SM_NEW(r, argument, 1);
      *argument = (InlayTf__Node){.name = body->function->signature->input_arg[i]->name, .op = ""};
      *node = (sm_node){.message = argument, .kind = SM_ARGUMENT};
    } else {
      node->message = nodes[i - body->argument_count];
    }
    const char *name = node->message->name;
    size_t known = body->names.count;
    INLAY_TRY(inlay_sm_add_name(r, &body->names, name, strlen(name), node));
    if (body->names.count == known)
      return inlay_tf_damaged(r->error, "two nodes have the name '%.200s'", name);
  }
  return INLAY_OK;
}

inlay_status inlay_sm_index_graph(sm_reader *r, const InlayTf__Graph *graph) {
  SM_NEW(r, r->graph, 1);
  r->graph->name = "";
  if (!graph) return INLAY_OK;
  for (size_t i = 0; graph->library && i < graph->library->n_function; i++) {
    const InlayTf__Function *function = graph->library->function[i];
    if (!function->signature) continue;
    sm_body *body;
    SM_NEW(r, body, 1);
    *body = (sm_body){.name = function->signature->name,
                      .function = function,
                      .argument_count = (int)function->signature->n_input_arg,
                      .result_count = (int)function->signature->n_output_arg};
    INLAY_TRY(inlay_sm_add_name(r, &r->functions, body->name, strlen(body->name), body));
  }
  return index_nodes(r, r->graph, graph->node, graph->n_node);
}

static inlay_status index_function(sm_reader *r, sm_body *body) {
  const InlayTf__Function *function = body->function;
  INLAY_TRY(index_nodes(r, body, function->node_def, function->n_node_def));
  inlay_index results = {0};
  for (size_t i = 0; i < function->n_ret; i++) {
    const InlayTf__Binding *result = function->ret[i];
    INLAY_TRY(inlay_sm_add_name(r, &results, result->key, strlen(result->key), result->value));
  }
  sm_edge edge;
  for (int i = 0; i < body->result_count; i++) {
    const char *name = function->signature->output_arg[i]->name;
    const char *source = inlay_index_get(&results, name, strlen(name));
    if (!source || *source == '^')
      return inlay_tf_damaged(r->error, "nothing gives its result '%.200s'", name);
    INLAY_TRY(inlay_sm_require_edge(r, body, source, &edge));
    SM_PUSH(r, body->roots, edge);
  }
  for (size_t i = 0; i < function->n_control_ret; i++) {
    INLAY_TRY(inlay_sm_require_edge(r, body, function->control_ret[i]->value, &edge));
    edge.index = SM_ORDER;
    SM_PUSH(r, body->roots, edge);
  }
  return INLAY_OK;
}

inlay_status inlay_sm_find_function(sm_reader *r, const char *name, sm_body **body) {
  *body = inlay_index_get(&r->functions, name, strlen(name));
  if (!*body)
    return inlay_tf_damaged(r->error, "the function '%.200s' is missing", name), INLAY_BAD_MODEL;
  if ((*body)->nodes) return INLAY_OK;
  inlay_status status = index_function(r, *body);
  if (status != INLAY_OK) inlay_error_prefix(r->error, "function '%.200s'", name);
  return status;
}

inlay_status inlay_sm_parse_edge(sm_reader *r, const sm_body *body, const char *text,
                                 sm_edge *edge) {
  bool orders = *text == '^';
  text += orders;
  const char *first = text + strcspn(text, ":"), *last = strrchr(text, ':');
  const sm_node *node = inlay_index_get(&body->names, text, first - text);
  size_t digits = last ? strspn(last + 1, "0123456789") : 0;
  *edge = (sm_edge){.node = -1};
  if (!node || (last && (!digits || digits > LONGEST_INDEX || last[1 + digits]))) return INLAY_OK;
  edge->node = (int)(node - body->nodes);
  edge->index = orders ? SM_ORDER : last ? (int)strtol(last + 1, NULL, 10) : 0;
  if (orders || !last || last == first) return INLAY_OK;
  char *output;
  SM_NEW(r, output, last - first);
  edge->output = memcpy(output, first + 1, last - first - 1);
  /* The only ops of the reader's own that have two named outputs. */
  const char *op = node->message->op;
  if ((strcmp(output, "output_true") == 0 && strstr(op, "Switch")) ||
      (strcmp(output, "value_index") == 0 && strstr(op, "Merge")))
    *edge = (sm_edge){.node = edge->node, .index = 1};
  return INLAY_OK;
}

inlay_status inlay_sm_require_edge(sm_reader *r, const sm_body *body, const char *text,
                                   sm_edge *edge) {
  INLAY_TRY(inlay_sm_parse_edge(r, body, text, edge));
  if (edge->node >= 0) return INLAY_OK;
  return inlay_tf_damaged(r->error, "'%.200s' is read, but no node gives it", text);
}

static inlay_status find_kind(sm_reader *r, sm_node *node) {
  const char *op = node->message->op;
  if (inlay_index_get(&r->functions, op, strlen(op))) node->kind = SM_CALL;
  for (size_t i = 0; !node->kind && i < INLAY_COUNT(kinds); i++) {
    if (strcmp(kinds[i].op, op) != 0) continue;
    if (node->input_count < kinds[i].least_inputs)
      return inlay_tf_damaged(r->error, "it has too few inputs");
    node->kind = kinds[i].kind;
  }
  if (node->kind == SM_MERGE && node->input_count == 1) node->kind = SM_ALIAS;
  if (node->kind != SM_ENTER) return INLAY_OK;
  /* A loop's body reads what does not change straight from outside. */
  InlayTf__Value *stays;
  INLAY_TRY(inlay_sm_attribute(r, &r->scratch, node->message, "is_constant", &stays));
  if (stays->value_case == INLAY_TF__VALUE__VALUE_B && stays->b) node->kind = SM_ALIAS;
  return INLAY_OK;
}

inlay_status inlay_sm_prepare(sm_reader *r, const sm_body *body, sm_node *node) {
  if (node->edges) return INLAY_OK;
  const InlayTf__Node *message = node->message;
  SM_NEW(r, node->edges, message->n_input);
  for (int orders = 0; orders < 2; orders++) {
    node->input_count = node->edge_count;
    for (size_t i = 0; i < message->n_input; i++)
      if ((message->input[i][0] == '^') == orders)
        INLAY_TRY(
            inlay_sm_require_edge(r, body, message->input[i], &node->edges[node->edge_count++]));
  }
  return find_kind(r, node);
}

inlay_status inlay_sm_convert(sm_reader *r, sm_node *node, const tf_node **converted) {
  if (!node->converted) {
    inlay_pool *pool = node->kind <= SM_ASSIGN ? r->pool : &r->scratch;
    tf_node *made = INLAY_NEW(pool, tf_node, 1);
    if (!made) return inlay_fail_memory(r->error), INLAY_NO_MEMORY;
    INLAY_TRY(inlay_tf_convert_node(pool, node->message, made, r->error));
    node->converted = made;
  }
  *converted = node->converted;
  return INLAY_OK;
}

inlay_status inlay_sm_attribute(sm_reader *r, inlay_pool *pool, const InlayTf__Node *node,
                                const char *name, InlayTf__Value **value) {
  ProtobufCBinaryData bytes = {0};
  for (size_t i = 0; i < node->n_attr; i++)
    if (strcmp(node->attr[i]->key, name) == 0) bytes = node->attr[i]->value;
  return inlay_tf_unpack(pool, &inlay_tf__value__descriptor, bytes.data, bytes.len, (void *)value,
                         r->error);
}

inlay_status inlay_sm_noted_shape(sm_reader *r, const InlayTf__Node *node, int output,
                                  const InlayTf__Shape **shape) {
  InlayTf__Value *value;
  bool is_placeholder = strstr(node->op, "Placeholder") != NULL;
  INLAY_TRY(inlay_sm_attribute(r, &r->scratch, node, is_placeholder ? "shape" : "_output_shapes",
                               &value));
  *shape = NULL;
  if (value->value_case == INLAY_TF__VALUE__VALUE_SHAPE) *shape = value->shape;
  if (value->value_case == INLAY_TF__VALUE__VALUE_LIST && (size_t)output < value->list->n_shape)
    *shape = value->list->shape[output];
  return INLAY_OK;
}
