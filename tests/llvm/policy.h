/* A tiny inlining policy, and a C++ program that uses its class. */
#ifndef TESTS_LLVM_POLICY_H
#define TESTS_LLVM_POLICY_H

#include "tools.h"

#define CLASS " llvm::InlinerSizeModel "

/* inlining_decision = feature * factor. It has an input that it does not use. */
static inline subgraph *scaling_policy(const char *feature, inlay_type type, int factor) {
  subgraph *g = new_graph();
  add_input(g, "step_type", INLAY_INT32, SHAPE(1));
  tensor *x = add_input(g, feature, type, SHAPE(1));
  add_output(with_scalar(OP_MUL, x, factor), "inlining_decision");
  add_signature(g, "action");
  return g;
}

/* Writes main.cpp, in which `body` has an instance `m`, arg(name) and result(name). */
static inline void write_host(const char *header, const char *class, const char *body) {
  write_text("main.cpp", format("#include \"%s\"\n#include \"%s\"\n"
                                "#define arg(x) static_cast<int64_t *>"
                                "(m.arg_data(m.LookupArgIndex(\"feed_\" x)))\n"
                                "#define result(x) int(*static_cast<int64_t *>"
                                "(m.result_data(m.LookupResultIndex(\"fetch_\" x))))\n"
                                "int main() { %s m; %s }\n",
                                header, header, class, body));
}

/* Builds a.out from that and `rest`. */
static inline void build_host(const char *rest) {
  succeed("%s main.cpp -x none %s -lstdc++ -lm", cxx_compiler(), rest);
}

#endif
