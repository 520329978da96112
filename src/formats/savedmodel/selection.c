/* Feeding and fetching tensors by name. */
#include <string.h>

#include "formats/savedmodel/entries.h"

inlay_status inlay_sm_next_name(sm_reader *r, const char **list, const char **name) {
  *list += strspn(*list, ", ");
  size_t length = strcspn(*list, ", ");
  *name = NULL;
  *list += length;
  return length ? inlay_sm_print(r, name, "%.*s", (int)length, *list - length) : INLAY_OK;
}

static inlay_status list_named(sm_reader *r, const char *list, const char *verb, sm_ports *ports) {
  for (;;) {
    sm_port port = {0};
    INLAY_TRY(inlay_sm_next_name(r, &list, &port.name));
    if (!port.name) return INLAY_OK;
    INLAY_TRY(inlay_sm_parse_edge(r, r->graph, port.name, &port.tensor));
    if (port.tensor.node < 0 || port.tensor.index == SM_ORDER || port.tensor.output) {
      inlay_fail(r->error, INLAY_BAD_ARGUMENT, "there is no tensor '%.200s' to %s", port.name,
                 verb);
      inlay_sm_suggest_nodes(r, port.name);
      if (r->functions.count)
        inlay_error_append(r->error, "; tensors inside functions cannot be named");
      return INLAY_BAD_ARGUMENT;
    }
    SM_PUSH(r, *ports, port);
  }
}

static inlay_status add_node(sm_reader *r, int node, sm_ports *ports) {
  SM_PUSH(r, *ports, ((sm_port){.name = r->graph->nodes[node].message->name, .tensor.node = node}));
  return INLAY_OK;
}

static bool gives_result(const sm_node *node) {
  const tf_row *row = inlay_tf_find_row(node->message->op);
  if (node->kind == SM_ORDINARY)
    return !row || !(inlay_tf_row_flags(row) & (TF_WRITES | TF_CHECKS));
  return node->kind == SM_ALIAS || node->kind == SM_READ || node->kind == SM_EXIT ||
         (node->kind >= SM_CALL && node->kind <= SM_MERGE);
}

/* Branches and loops leave loose ends, such as the flag as one side sees it. */
static bool is_loose_end(const sm_body *graph, const sm_node *node) {
  if (node->kind != SM_ALIAS || !node->input_count) return false;
  sm_kind source = graph->nodes[node->edges[0].node].kind;
  return source == SM_SWITCH || source == SM_REFERENCE || source == SM_CONST;
}

static inlay_status list_ends(sm_reader *r, sm_ports *ports) {
  const sm_body *graph = r->graph;
  bool *is_read;
  SM_NEW(r, is_read, graph->node_count);
  for (int i = 0; i < graph->node_count; i++) {
    sm_node *node = &graph->nodes[i];
    INLAY_TRY(inlay_sm_blame(r, node, inlay_sm_prepare(r, graph, node)));
    for (int j = 0; j < node->edge_count; j++) is_read[node->edges[j].node] = true;
  }
  for (int i = 0; i < graph->node_count; i++)
    if (!is_read[i] && gives_result(&graph->nodes[i]) && !is_loose_end(graph, &graph->nodes[i]))
      INLAY_TRY(add_node(r, i, ports));
  return INLAY_OK;
}

static inlay_status list_placeholders(sm_reader *r, sm_entry *entry) {
  sm_scope scope;
  sm_edges roots = {0};
  sm_order order = {0};
  INLAY_TRY(inlay_sm_begin_scope(&scope, &(sm_site){.r = r}, r->graph));
  for (int i = 0; i < entry->outputs.count; i++) SM_PUSH(r, roots, entry->outputs.items[i].tensor);
  INLAY_TRY(inlay_sm_order(&scope, &roots, &order));
  for (int i = 0; i < r->graph->node_count; i++)
    if (scope.steps[i].state == SM_ORDERED && r->graph->nodes[i].kind == SM_PLACEHOLDER)
      INLAY_TRY(add_node(r, i, &entry->inputs));
  return INLAY_OK;
}

inlay_status inlay_sm_select(sm_reader *r, const char *feeds, const char *fetches,
                             sm_entry *entry) {
  *entry = (sm_entry){.name = "fetches"};
  INLAY_TRY(list_named(r, feeds, "feed", &entry->inputs));
  INLAY_TRY(list_named(r, fetches, "fetch", &entry->outputs));
  const sm_port *fed = entry->inputs.items;
  for (int i = 0; i < entry->inputs.count; i++)
    for (int j = 0; j < i; j++)
      if (fed[i].tensor.node == fed[j].tensor.node && fed[i].tensor.index == fed[j].tensor.index)
        return inlay_fail(r->error, INLAY_BAD_ARGUMENT, "'%.200s' is fed twice; name it once",
                          fed[i].name);
  if (!entry->outputs.count) INLAY_TRY(list_ends(r, &entry->outputs));
  return entry->inputs.count ? INLAY_OK : list_placeholders(r, entry);
}
