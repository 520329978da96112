/* A survey for a person to read. */
#include <stdio.h>
#include <string.h>

#include "arrays/tensor_text.h"
#include "base/text.h"
#include "inspect/partitions.h"
#include "inspect/steps.h"
#include "inspect/survey.h"

/* Names line up unless one is longer than this. */
enum { MAX_NAME_COLUMN = 48 };

static int widen(int width, const char *name) {
  size_t length = strlen(name);
  return length > (size_t)width && length <= MAX_NAME_COLUMN ? (int)length : width;
}

static void print_signatures(const survey *facts) {
  int count = inlay_model_signature_count(facts->model);
  printf("\nSignatures%s\n", count ? "" : ": none");
  for (int i = 0; i < count; i++) {
    const inlay_signature_info *signature = inlay_model_signature(facts->model, i);
    printf("  %s: subgraph %d%s\n", printable(signature->name), signature->subgraph,
           count > 1 && signature == facts->signature ? ", shown below" : "");
  }
}

static void print_ports(const char *title, const inlay_model *model, port_list ports) {
  printf("\n%s%s\n", title, ports.count ? "" : ": none");
  int width = 0;
  for (int i = 0; i < ports.count; i++) width = widen(width, printable(port_name(model, ports, i)));
  for (int i = 0; i < ports.count; i++) {
    const inlay_tensor *tensor = inlay_model_tensor(model, ports.subgraph, ports.tensors[i]);
    printf("  %3d  %-*s  %s%s\n", i, width, printable(port_name(model, ports, i)),
           type_and_shape_text(tensor), quantization_text(tensor));
  }
}

static void print_tensors(const inlay_model *model, int subgraph) {
  printf("\nTensors of subgraph %d\n", subgraph);
  for (int i = 0; i < inlay_model_subgraph(model, subgraph)->tensor_count; i++) {
    const inlay_tensor *tensor = inlay_model_tensor(model, subgraph, i);
    printf("  %4d  %-8s  %-26s  %s%s\n", i, inlay_tensor_data(tensor) ? "constant" : "",
           type_and_shape_text(tensor), printable(inlay_tensor_source_name(tensor)),
           quantization_text(tensor));
  }
}

static void print_ops(const survey *facts) {
  printf("\nOps: %zu\n", facts->ops.op_count);
  for (size_t i = 0; i < facts->ops.count; i++)
    printf("  %5zu  %s\n", facts->ops.groups[i].count, printable(facts->ops.groups[i].name));
  if (facts->unsupported.count) printf("\nUnsupported ops: %zu\n", facts->unsupported.op_count);
  for (size_t i = 0; i < facts->unsupported.count; i++) {
    const op_group *group = &facts->unsupported.groups[i];
    printf("  %5zu  %s (%sop %d of subgraph %d): %s\n", group->count, printable(group->name),
           group->count > 1 ? "first is " : "", group->op, group->subgraph,
           printable(group->reason));
  }
}

static void print_state(const inlay_session *session) {
  int count = inlay_session_state_count(session), width = 0;
  if (count) printf("\nState\n");
  for (int i = 0; i < count; i++)
    width = widen(width, printable(inlay_tensor_name(inlay_session_state(session, i))));
  for (int i = 0; i < count; i++) {
    const inlay_tensor *state = inlay_session_state(session, i);
    printf("  %3d  %-*s  %s\n", i, width, printable(inlay_tensor_name(state)),
           type_and_shape_text(state));
  }
}

static void print_plan(const survey *facts) {
  const inlay_plan_info *plan = inlay_session_describe(facts->session);
  printf("\nPlan for %s%s\n", inlay_isa_name(plan->isa),
         plan->is_partial ? ", as far as the first shape that depends on data" : "");
  printf("  steps          %d\n", plan->step_count);
  printf("  multiply-adds  %s\n", count_text((double)plan->multiply_adds));
  printf("  weights        %s, folded and packed\n", bytes_text((double)plan->weight_bytes));
  printf("  arena          %s: %s of tensors (at most %s alive), %s of scratch\n",
         bytes_text((double)(plan->tensor_bytes + plan->scratch_bytes)),
         bytes_text((double)plan->tensor_bytes), bytes_text((double)plan->live_bytes),
         bytes_text((double)plan->scratch_bytes));
  if (plan->state_bytes) printf("  state          %s\n", bytes_text((double)plan->state_bytes));
  if (!facts->with_steps) return;

  printf("\n  %4s  %13s  %8s  %s\n", "step", "multiply-adds", "bytes", "kernel");
  for (int i = 0; i < plan->step_count; i++) {
    const inlay_step_info *step = inlay_session_step(facts->session, i);
    printf("  %4d  %13s  %8s  %s\n", i,
           step->multiply_adds ? count_text((double)step->multiply_adds) : "",
           bytes_text((double)step->bytes), step_text(facts->model, step));
  }
}

void print_survey_text(const survey *facts) {
  const inlay_model *model = facts->model;
  const inlay_model_info *info = inlay_model_describe(model);
  printf("%s: %s, %s, of which %s are weights, %d subgraph%s\n", printable(facts->path),
         info->format, bytes_text((double)info->file_bytes), bytes_text((double)info->weight_bytes),
         info->subgraph_count, plural((size_t)info->subgraph_count));
  print_signatures(facts);
  print_ports("Inputs", model, input_ports(model, facts->subgraph, facts->signature));
  print_ports("Outputs", model, output_ports(model, facts->subgraph, facts->signature));
  print_state(facts->session);
  for (int i = 0; facts->with_tensors && i < info->subgraph_count; i++) print_tensors(model, i);
  print_ops(facts);
  print_partitions(model);
  if (facts->session) {
    print_plan(facts);
  } else {
    printf("\nCannot run: %s\n", printable(facts->problem));
  }
}
