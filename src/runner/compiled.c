/* The runner over generated C. Features are the module's own inputs, so nothing is copied. */
#include <string.h>

#include "base/options.h"
#include "runner/match.h"

typedef struct compiled {
  inlay_compiled_model model;
  void *state;
} compiled;

static int find_port(const void *owner, const char *name) {
  return ((const inlay_compiled_ports *)owner)->index(name);
}

static const char *port_name(const void *owner, int index) {
  return ((const inlay_compiled_ports *)owner)->name(index);
}

static inlay_form port_form(const void *owner, int index) {
  const inlay_compiled_ports *ports = owner;
  inlay_form form = {0};
  for (inlay_type type = INLAY_FLOAT32; type <= INLAY_VARIANT; type++)
    if (strcmp(inlay_type_name(type), ports->type(index)) == 0) form.type = type;
  for (const int64_t *size = ports->shape(index); *size >= 0; size++)
    inlay_shape_insert(&form.shape, form.shape.rank, *size);
  return form;
}

static inlay_ports ports_of(const inlay_compiled_ports *ports) {
  int count = 0;
  while (ports->name(count)) count++;
  return (inlay_ports){ports, count, find_port, port_name, port_form};
}

static const void *evaluate(inlay_runner *runner, inlay_error *error) {
  const compiled *self = runner->own;
  int status = self->model.run(self->state);
  if (status == 0) return runner->decision.data;
  inlay_fail(error, INLAY_BAD_DATA, "%s: %s; check the features", self->model.name,
             self->model.status_message(status));
  return NULL;
}

static inlay_status start(inlay_runner *runner, const inlay_compiled_model *given,
                          inlay_error *error) {
  compiled *self = runner->own;
  const inlay_compiled_model *model = &self->model;
  INLAY_TRY(inlay_read_options(&self->model, sizeof self->model, given, error));
  if (!model->status_message)
    return inlay_fail(error, INLAY_BAD_ARGUMENT,
                      "there is no compiled model; pass &m_model, after INLAY_COMPILED_MODEL(m)");
  inlay_match match = {.runner = runner,
                       .pool = &runner->pool,
                       .model_name = model->name,
                       .inputs = ports_of(&model->inputs),
                       .outputs = ports_of(&model->outputs)};
  INLAY_TRY(inlay_match_features(&match, error));
  for (int i = 0; i < runner->feature_count; i++) {
    if (match.feature_inputs[i] < 0) continue;
    inlay_form form = port_form(&model->inputs, match.feature_inputs[i]);
    inlay_match_feature_form(&match, i, &form);
  }
  int output = inlay_find_output(&match, runner->decision.spec.name);
  inlay_match_output(&match, &runner->decision.spec, output);
  INLAY_TRY(inlay_match_verdict(&match, error));

  self->state = inlay_pool_data(&runner->pool, model->state_bytes);
  if (!self->state) return inlay_fail_memory(error);
  if (!model->start(self->state, runner->options.seed))
    return inlay_fail(error, INLAY_UNSUPPORTED,
                      "%s: this CPU has none of the instruction sets that the model was compiled "
                      "for; add portable to --isa",
                      model->name);
  for (int i = 0; i < runner->feature_count; i++)
    runner->features[i].data = model->input(self->state, match.feature_inputs[i]);
  runner->decision.data = model->output(self->state, output);
  inlay_adopt_match(runner, &match);
  return INLAY_OK;
}

inlay_runner *inlay_runner_create_compiled(const inlay_compiled_model *model,
                                           const inlay_runner_options *options,
                                           inlay_error *error) {
  static const inlay_runner_calls calls = {INLAY_RUNNER_COMPILED, evaluate, NULL, NULL};
  inlay_runner *runner = inlay_runner_begin(&calls, sizeof(compiled), options, error);
  return runner ? inlay_runner_finish(runner, start(runner, model, error), error) : NULL;
}
