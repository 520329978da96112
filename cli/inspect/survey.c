#include "inspect/survey.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/report.h"

static int compare_kinds(const op_group *a, const op_group *b) {
  int order = strcmp(a->name, b->name);
  return order ? order : strcmp(a->reason, b->reason);
}

static int by_kind_then_place(const void *left, const void *right) {
  const op_group *a = left, *b = right;
  int order = compare_kinds(a, b);
  return order ? order : a->subgraph != b->subgraph ? a->subgraph - b->subgraph : a->op - b->op;
}

static int by_count_then_kind(const void *left, const void *right) {
  const op_group *a = left, *b = right;
  return a->count == b->count ? compare_kinds(a, b) : a->count > b->count ? -1 : 1;
}

static op_groups group_ops(const inlay_model *model, bool only_unsupported) {
  op_groups all = {.groups = allocate(0, sizeof(op_group))};
  for (int subgraph = 0; subgraph < inlay_model_describe(model)->subgraph_count; subgraph++) {
    for (int index = 0; index < inlay_model_subgraph(model, subgraph)->op_count; index++) {
      const inlay_op_info *op = inlay_model_op(model, subgraph, index);
      const char *reason = only_unsupported ? op->unsupported : "";
      if (!reason) continue;
      all.groups = reserve(all.groups, all.op_count + 1, sizeof(op_group));
      all.groups[all.op_count++] = (op_group){op->name, reason, 1, subgraph, index};
    }
  }
  qsort(all.groups, all.op_count, sizeof(op_group), by_kind_then_place);
  for (size_t i = 0; i < all.op_count; i++) {
    if (all.count && compare_kinds(&all.groups[all.count - 1], &all.groups[i]) == 0) {
      all.groups[all.count - 1].count++;
    } else {
      all.groups[all.count++] = all.groups[i];
    }
  }
  qsort(all.groups, all.count, sizeof(op_group), by_count_then_kind);
  return all;
}

bool survey_model(survey *facts, const char *signature) {
  comma_list names = {0};
  for (int i = 0; i < inlay_model_signature_count(facts->model) && !facts->signature; i++) {
    const inlay_signature_info *info = inlay_model_signature(facts->model, i);
    if (signature ? strcmp(info->name, signature) == 0 : info->subgraph == 0)
      facts->signature = info;
    comma_list_add(&names, info->name);
  }
  if (signature && !facts->signature)
    return FAIL("%s has no signature \"%s\"; its signatures are: %s", facts->path, signature,
                names.count ? names.text : "none");
  facts->subgraph = facts->signature ? facts->signature->subgraph : 0;
  facts->ops = group_ops(facts->model, false);
  facts->unsupported = group_ops(facts->model, true);
  return true;
}

port_list input_ports(const inlay_model *model, int subgraph,
                      const inlay_signature_info *signature) {
  const inlay_subgraph_info *info = inlay_model_subgraph(model, subgraph);
  if (!info) return (port_list){0};
  return (port_list){subgraph, info->input_count, info->inputs,
                     signature ? signature->input_names : NULL};
}

port_list output_ports(const inlay_model *model, int subgraph,
                       const inlay_signature_info *signature) {
  const inlay_subgraph_info *info = inlay_model_subgraph(model, subgraph);
  if (!info) return (port_list){0};
  return (port_list){subgraph, info->output_count, info->outputs,
                     signature ? signature->output_names : NULL};
}

const char *port_name(const inlay_model *model, port_list ports, int position) {
  if (ports.names && ports.names[position]) return ports.names[position];
  return inlay_tensor_source_name(
      inlay_model_tensor(model, ports.subgraph, ports.tensors[position]));
}
