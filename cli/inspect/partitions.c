#include "inspect/partitions.h"

#include <stdio.h>

#include "base/memory.h"
#include "base/text.h"

typedef struct partition {
  const char *delegate;
  int subgraph, *ops;
  size_t count;
} partition;

static partition *find_partitions(const inlay_model *model) {
  const inlay_model_info *info = inlay_model_describe(model);
  partition *all = allocate((size_t)info->partition_count, sizeof *all);
  for (int subgraph = 0; subgraph < info->subgraph_count; subgraph++)
    for (int index = 0; index < inlay_model_subgraph(model, subgraph)->op_count; index++) {
      const inlay_op_info *op = inlay_model_op(model, subgraph, index);
      if (!op->delegate) continue;
      partition *p = &all[op->partition];
      if (!p->count) *p = (partition){op->delegate, subgraph, .ops = allocate(0, sizeof(int))};
      p->ops = reserve(p->ops, p->count + 1, sizeof(int));
      p->ops[p->count++] = index;
    }
  return all;
}

void print_partitions(const inlay_model *model) {
  int count = inlay_model_describe(model)->partition_count;
  const partition *all = find_partitions(model);
  if (count) printf("\nDelegated partitions: %d; inlay runs the other ops\n", count);
  for (const partition *p = all; p < all + count; p++) {
    printf("  %5d  %s, in subgraph %d:", (int)(p - all), printable(p->delegate), p->subgraph);
    for (size_t i = 0; i < p->count; i++)
      printf("%s %s (op %d)", i ? "," : "",
             printable(inlay_model_op(model, p->subgraph, p->ops[i])->name), p->ops[i]);
    printf("\n");
  }
}

json_t *partitions_json(const inlay_model *model) {
  const partition *all = find_partitions(model);
  json_t *list = json_array();
  for (const partition *p = all; p < all + inlay_model_describe(model)->partition_count; p++) {
    json_t *ops = json_array();
    for (size_t i = 0; i < p->count; i++)
      json_array_append_new(
          ops, json_pack("{s:i, s:o}", "op", p->ops[i], "name",
                         json_text(inlay_model_op(model, p->subgraph, p->ops[i])->name)));
    json_array_append_new(list, json_pack("{s:o, s:i, s:o}", "delegate", json_text(p->delegate),
                                          "subgraph", p->subgraph, "ops", ops));
  }
  return list;
}
