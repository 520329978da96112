#include "inspect/steps.h"

#include "base/json.h"
#include "base/text.h"

const char *step_text(const inlay_model *model, const inlay_step_info *step) {
  const inlay_op_info *op = inlay_model_op(model, step->subgraph, step->op);
  const char *origin = op ? format(" (op %d, %s)", step->op, op->name) : "";
  return printable(
      format("%s%s%s%s", step->kernel, *step->detail ? " " : "", step->detail, origin));
}

static json_t *origin_json(const inlay_model *model, const inlay_step_info *step) {
  const inlay_op_info *op = inlay_model_op(model, step->subgraph, step->op);
  if (!op) return json_null();
  return json_pack("{s:i, s:i, s:o}", "subgraph", step->subgraph, "op", step->op, "name",
                   json_text(op->name));
}

json_t *steps_json(const inlay_model *model, const inlay_session *session) {
  json_t *list = json_array();
  for (int i = 0; i < inlay_session_describe(session)->step_count; i++) {
    const inlay_step_info *step = inlay_session_step(session, i);
    json_t *json = json_object();
    json_object_set_new(json, "kernel", json_text(step->kernel));
    json_object_set_new(json, "detail", json_text(step->detail));
    json_object_set_new(json, "origin", origin_json(model, step));
    json_object_set_new(json, "multiply_adds", json_count(step->multiply_adds));
    json_object_set_new(json, "bytes", json_count(step->bytes));
    json_array_append_new(list, json);
  }
  return list;
}
