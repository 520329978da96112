/* Families of SavedModels. Each prints the inside of a graph, from the input x to the output y. */
#include "scaling.h"

#define FLOAT(key) "attr{key:'" key "' value{type:DT_FLOAT}}"
#define WEIGHTS \
  "op:'Const' " FLOAT("dtype") "attr{key:'value' value{tensor{dtype:DT_FLOAT tensor_shape{dim{size:4}} " \
  "float_val:[%d,1,2,3]}}}"

static void end_with(FILE *file, const char *prefix, int number) {
  fprintf(file, "node{name:'w' " WEIGHTS "}\n", 0);
  fprintf(file, "node{name:'y' op:'Mul' input:'%s%d' input:'w'}\n", prefix, number);
}

#define FIRST_NODE "node{name:'n0' op:'Identity' input:'x'}\n"

static void nodes(FILE *file, int count) {
  fputs(FIRST_NODE, file);
  for (int i = 1; i <= count / 2; i++)
    fprintf(file,
            "node{name:'c%d' " WEIGHTS "} node{name:'n%d' op:'Mul' input:'n%d' input:'c%d'}\n", i,
            i, i, i - 1, i);
  end_with(file, "n", count / 2);
}

/* The node `restore` gives each its value, and the signature assigns every other one. */
static void variables(FILE *file, int count) {
  count /= 6;
  fputs(FIRST_NODE, file);
  for (int i = 1; i <= count; i++) {
    fprintf(file, "node{name:'v%d' op:'VarHandleOp' " FLOAT("dtype") "}\n", i);
    fprintf(file, "node{name:'c%d' " WEIGHTS "}\n", i, i);
    fprintf(file, "node{name:'set%d' op:'AssignVariableOp' input:'v%d' input:'c%d'}\n", i, i, i);
    fprintf(file, "node{name:'r%d' op:'ReadVariableOp' input:'v%d' " FLOAT("dtype") "}\n", i, i);
    fprintf(file, "node{name:'a%d' op:'AssignAddVariableOp' input:'v%d' input:'r%d'}\n", i, i, i);
    fprintf(file, "node{name:'n%d' op:'Mul' input:'n%d' input:'r%d' input:'^%s%d'}\n", i, i - 1, i,
            i % 2 ? "a" : "r", i);
  }
  fputs("node{name:'restore' op:'NoOp'", file);
  for (int i = 1; i <= count; i++) fprintf(file, " input:'^set%d'", i);
  fputs("}\n", file);
  end_with(file, "n", count);
}

static void functions(FILE *file, int count) {
  count /= 2;
  fputs(FIRST_NODE, file);
  for (int i = 1; i <= count; i++)
    fprintf(file, "node{name:'n%d' op:'f%d' input:'n%d'}\n", i, i, i - 1);
  end_with(file, "n", count);
  fputs("library{\n", file);
  for (int i = 1; i <= count; i++)
    fprintf(file,
            "function{signature{name:'f%d' input_arg{name:'a'} output_arg{name:'r'}} "
            "node_def{name:'t' op:'Tanh' input:'a'} ret{key:'r' value:'t:y:0'}}\n",
            i);
  fputs("}\n", file);
}

/* TensorFlow 1's form of a branch. */
static void switches(FILE *file, int count) {
  count /= 4;
  fputs(FIRST_NODE "node{name:'zero' op:'Const' " FLOAT("dtype")
        "attr{key:'value' value{tensor{dtype:DT_FLOAT}}}}\n"
        "node{name:'norm' op:'L2Loss' input:'x'}\n", file);
  for (int i = 1; i <= count; i++) {
    fprintf(file, "node{name:'p%d' op:'Less' input:'zero' input:'norm'}\n", i);
    fprintf(file, "node{name:'s%d' op:'Switch' input:'n%d' input:'p%d'}\n", i, i - 1, i);
    fprintf(file, "node{name:'t%d' op:'Tanh' input:'s%d:1'}\n", i, i);
    fprintf(file, "node{name:'n%d' op:'Merge' input:'s%d' input:'t%d'}\n", i, i, i);
  }
  end_with(file, "n", count);
}

const family saved_families[] = {
    {"saved-nodes", NULL, nodes},
    {"saved-variables", NULL, variables},
    {"saved-functions", NULL, functions},
    {"saved-switches", NULL, switches},
    {0},
};

void print_saved_model(const family *kind, int count, FILE *file) {
  fputs(
      "meta_graphs{meta_info_def{tags:'serve'} graph_def{\n"
      "node{name:'x' op:'Placeholder' " FLOAT(
          "dtype") "attr{key:'shape' value{shape{dim{size:-1} dim{size:4}}}}}\n",
      file);
  kind->print(file, count);
  fputs("}\n", file);
  if (kind->print == variables) fputs("saver_def{restore_op_name:'restore'}\n", file);
  fputs(
      "signature_def{key:'serving_default' value{inputs{key:'x' value{name:'x'}} "
      "outputs{key:'y' value{name:'y'}}}}}\n",
      file);
}
