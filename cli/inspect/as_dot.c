/* The file's ops as a Graphviz graph. Constants are left out, and unsupported ops are red. */
#include <stdio.h>

#include "arrays/tensor_text.h"
#include "base/memory.h"
#include "base/text.h"
#include "inspect/survey.h"

static void print_label(const char *text) {
  fputs("label=\"", stdout);
  for (const char *at = printable(text); *at; at++) {
    if (*at == '"' || *at == '\\') putchar('\\');
    if (*at == '&') {
      fputs("&amp;", stdout);
    } else {
      putchar(*at);
    }
  }
  putchar('"');
}

static void print_node(const char *node, const char *label, const char *style) {
  printf("    %s [", node);
  print_label(label);
  printf("%s];\n", style);
}

typedef struct drawing {
  const inlay_model *model;
  int subgraph;
  const char **producers; /* The node that makes each tensor; NULL for a constant. */
} drawing;

static void print_edge(const drawing *graph, int32_t tensor, const char *node) {
  if (tensor < 0 || !graph->producers[tensor]) return;
  printf("    %s -> %s [", graph->producers[tensor], node);
  print_label(type_and_shape_text(inlay_model_tensor(graph->model, graph->subgraph, tensor)));
  puts("];");
}

static void print_op(drawing *graph, int index) {
  const inlay_op_info *op = inlay_model_op(graph->model, graph->subgraph, index);
  const char *node = format("op_%d_%d", graph->subgraph, index);
  print_node(node, format("%d %s", index, op->name),
             op->unsupported ? ", color=red, fontcolor=red" : "");
  for (int i = 0; i < op->input_count; i++) print_edge(graph, op->inputs[i], node);
  for (int i = 0; i < op->output_count; i++)
    if (op->outputs[i] >= 0) graph->producers[op->outputs[i]] = node;
}

static void print_subgraph(const survey *facts, int subgraph) {
  const inlay_model *model = facts->model;
  const inlay_subgraph_info *info = inlay_model_subgraph(model, subgraph);
  const inlay_signature_info *signature = subgraph == facts->subgraph ? facts->signature : NULL;
  drawing graph = {model, subgraph, allocate((size_t)info->tensor_count, sizeof(char *))};
  printf("  subgraph cluster_%d {\n    ", subgraph);
  print_label(format("subgraph %d %s", subgraph, info->name));
  puts(";");

  port_list inputs = input_ports(model, subgraph, signature);
  for (int i = 0; i < inputs.count; i++) {
    const char *node = format("input_%d_%d", subgraph, i);
    print_node(node, port_name(model, inputs, i), ", shape=ellipse");
    graph.producers[inputs.tensors[i]] = node;
  }
  for (int i = 0; i < info->op_count; i++) print_op(&graph, i);
  port_list outputs = output_ports(model, subgraph, signature);
  for (int i = 0; i < outputs.count; i++) {
    const char *node = format("output_%d_%d", subgraph, i);
    print_node(node, port_name(model, outputs, i), ", shape=ellipse");
    print_edge(&graph, outputs.tensors[i], node);
  }
  puts("  }");
}

void print_survey_dot(const survey *facts) {
  puts("digraph model {\n  node [shape=box];\n  edge [fontsize=10];");
  for (int i = 0; i < inlay_model_describe(facts->model)->subgraph_count; i++)
    print_subgraph(facts, i);
  puts("}");
}
