/* A survey as JSON. Scripts rely on these keys: add to them, but change none. */
#include <math.h>

#include "base/json.h"
#include "inspect/partitions.h"
#include "inspect/steps.h"
#include "inspect/survey.h"

static json_t *quantization_json(const inlay_quantization *quantization) {
  if (!quantization) return json_null();
  json_t *scales = json_array(), *zero_points = json_array();
  for (int i = 0; i < quantization->count; i++) {
    float scale = quantization->scales[i];
    json_array_append_new(scales, isfinite(scale) ? json_real(scale) : json_null());
    json_array_append_new(zero_points, json_integer(quantization->zero_points[i]));
  }
  return json_pack("{s:o, s:o, s:i}", "scales", scales, "zero_points", zero_points, "axis",
                   quantization->axis);
}

static json_t *shape_json(const inlay_tensor *tensor) {
  json_t *shape = json_array();
  for (int axis = 0; axis < inlay_tensor_rank(tensor); axis++)
    json_array_append_new(shape, json_integer(inlay_tensor_shape(tensor)[axis]));
  return shape;
}

static json_t *tensor_json(const inlay_model *model, int subgraph, int index, const char *name) {
  const inlay_tensor *tensor = inlay_model_tensor(model, subgraph, index);
  json_t *free_axes = json_array();
  for (int axis = 0; axis < inlay_tensor_rank(tensor); axis++)
    if (inlay_tensor_axis_is_free(tensor, axis))
      json_array_append_new(free_axes, json_integer(axis));
  const char *source_name = inlay_tensor_source_name(tensor);
  json_t *json = json_object();
  json_object_set_new(json, "name", json_text(name ? name : source_name));
  json_object_set_new(json, "tensor_name", json_text(source_name));
  json_object_set_new(json, "subgraph", json_integer(subgraph));
  json_object_set_new(json, "tensor", json_integer(index));
  json_object_set_new(json, "type", json_text(inlay_type_name(inlay_tensor_type(tensor))));
  json_object_set_new(json, "shape", shape_json(tensor));
  json_object_set_new(json, "free_axes", free_axes);
  json_object_set_new(json, "free_rank", json_boolean(inlay_tensor_rank_is_free(tensor)));
  json_object_set_new(json, "constant", json_boolean(inlay_tensor_data(tensor)));
  json_object_set_new(json, "quantization", quantization_json(inlay_tensor_quantization(tensor)));
  return json;
}

static json_t *ports_json(const inlay_model *model, port_list ports) {
  json_t *list = json_array();
  for (int i = 0; i < ports.count; i++)
    json_array_append_new(
        list, tensor_json(model, ports.subgraph, ports.tensors[i], port_name(model, ports, i)));
  return list;
}

static json_t *signatures_json(const inlay_model *model) {
  json_t *list = json_array();
  for (int i = 0; i < inlay_model_signature_count(model); i++) {
    const inlay_signature_info *signature = inlay_model_signature(model, i);
    json_array_append_new(list, json_pack("{s:o, s:i}", "name", json_text(signature->name),
                                          "subgraph", signature->subgraph));
  }
  return list;
}

static json_t *tensors_json(const inlay_model *model) {
  json_t *list = json_array();
  for (int subgraph = 0; subgraph < inlay_model_describe(model)->subgraph_count; subgraph++)
    for (int i = 0; i < inlay_model_subgraph(model, subgraph)->tensor_count; i++)
      json_array_append_new(list, tensor_json(model, subgraph, i, NULL));
  return list;
}

static json_t *op_groups_json(op_groups ops, bool with_reasons) {
  json_t *list = json_array();
  for (const op_group *group = ops.groups; group < ops.groups + ops.count; group++) {
    json_t *json =
        json_pack("{s:o, s:o}", "name", json_text(group->name), "count", json_count(group->count));
    if (with_reasons) {
      json_object_set_new(json, "reason", json_text(group->reason));
      json_object_set_new(json, "first",
                          json_pack("{s:i, s:i}", "subgraph", group->subgraph, "op", group->op));
    }
    json_array_append_new(list, json);
  }
  return list;
}

static json_t *state_json(const inlay_session *session) {
  json_t *list = json_array();
  for (int i = 0; i < inlay_session_state_count(session); i++) {
    const inlay_tensor *state = inlay_session_state(session, i);
    json_array_append_new(
        list, json_pack("{s:o, s:s, s:o}", "name", json_text(inlay_tensor_name(state)), "type",
                        inlay_type_name(inlay_tensor_type(state)), "shape", shape_json(state)));
  }
  return list;
}

static json_t *plan_json(const survey *facts) {
  if (!facts->session) return json_null();
  const inlay_plan_info *plan = inlay_session_describe(facts->session);
  json_t *json = json_object();
  json_object_set_new(json, "isa", json_text(inlay_isa_name(plan->isa)));
  json_object_set_new(json, "step_count", json_integer(plan->step_count));
  json_object_set_new(json, "multiply_adds", json_count(plan->multiply_adds));
  json_object_set_new(json, "weight_bytes", json_count(plan->weight_bytes));
  json_object_set_new(json, "arena_bytes", json_count(plan->tensor_bytes + plan->scratch_bytes));
  json_object_set_new(json, "tensor_bytes", json_count(plan->tensor_bytes));
  json_object_set_new(json, "scratch_bytes", json_count(plan->scratch_bytes));
  json_object_set_new(json, "live_bytes", json_count(plan->live_bytes));
  json_object_set_new(json, "state_bytes", json_count(plan->state_bytes));
  json_object_set_new(json, "partial", json_boolean(plan->is_partial));
  if (facts->with_steps)
    json_object_set_new(json, "steps", steps_json(facts->model, facts->session));
  return json;
}

void print_survey_json(const survey *facts) {
  const inlay_model *model = facts->model;
  const inlay_model_info *info = inlay_model_describe(model);
  const inlay_signature_info *signature = facts->signature;
  json_t *json = json_object();
  json_object_set_new(json, "model", json_text(facts->path));
  json_object_set_new(json, "format", json_text(info->format));
  json_object_set_new(json, "file_bytes", json_count(info->file_bytes));
  json_object_set_new(json, "weight_bytes", json_count(info->weight_bytes));
  json_object_set_new(json, "subgraph_count", json_integer(info->subgraph_count));
  json_object_set_new(json, "signatures", signatures_json(model));
  json_object_set_new(json, "signature", json_text(signature ? signature->name : NULL));
  json_object_set_new(json, "inputs",
                      ports_json(model, input_ports(model, facts->subgraph, signature)));
  json_object_set_new(json, "outputs",
                      ports_json(model, output_ports(model, facts->subgraph, signature)));
  json_object_set_new(json, "state", state_json(facts->session));
  if (facts->with_tensors) json_object_set_new(json, "tensors", tensors_json(model));
  json_object_set_new(json, "op_counts", op_groups_json(facts->ops, false));
  json_object_set_new(json, "unsupported_ops", op_groups_json(facts->unsupported, true));
  json_object_set_new(json, "partitions", partitions_json(model));
  json_object_set_new(json, "plan", plan_json(facts));
  json_object_set_new(json, "error", json_text(facts->problem));
  print_json_document(json);
}
