/* What `inlay inspect` finds out about a model, and the three ways to print it. */
#ifndef CLI_INSPECT_SURVEY_H
#define CLI_INSPECT_SURVEY_H

#include <inlay/inspect.h>

/* Ops that share a name, and in the list of unsupported ones a reason too. */
typedef struct op_group {
  const char *name, *reason;
  size_t count;
  int subgraph, op; /* The first of them. */
} op_group;

typedef struct op_groups {
  op_group *groups; /* The largest first. */
  size_t count;
  size_t op_count;
} op_groups;

typedef struct survey {
  const char *path;
  const inlay_model *model;
  const inlay_session *session; /* NULL if the model cannot run. */
  const char *problem;          /* Then, why not. */
  /* The one that was chosen, or the first subgraph's; NULL if that has none. */
  const inlay_signature_info *signature;
  int subgraph;
  op_groups ops, unsupported; /* In all subgraphs. */
  bool with_tensors, with_steps;
} survey;

/* Fills in the signature, the subgraph and the ops, given `model`. `signature` may be NULL. */
bool survey_model(survey *facts, const char *signature);

/* A subgraph's inputs or its outputs. */
typedef struct port_list {
  int subgraph, count;
  const int32_t *tensors;
  const char *const *names; /* NULL without a signature. */
} port_list;

port_list input_ports(const inlay_model *model, int subgraph,
                      const inlay_signature_info *signature);
port_list output_ports(const inlay_model *model, int subgraph,
                       const inlay_signature_info *signature);

/* The name that `inlay run` uses. */
const char *port_name(const inlay_model *model, port_list ports, int position);

void print_survey_text(const survey *facts);
void print_survey_json(const survey *facts);
void print_survey_dot(const survey *facts);

#endif
