/* What a unit that trains has besides: its plans, and the functions of templates/training.*.in. */
#include <string.h>

#include "codegen/unit.h"

inlay_status inlay_prepare_training(inlay_unit *unit, inlay_error *error) {
  unit->recipe = INLAY_NEW(&unit->pool, inlay_recipe, 1);
  if (!unit->recipe) return inlay_fail_memory(error);
  *unit->recipe = (inlay_recipe){.pool = &unit->pool, .model = unit->model};
  return inlay_prepare_recipe(unit->recipe, &unit->session, unit->options.train, error);
}

inlay_status inlay_plan_training(inlay_unit *unit, inlay_variant *variant, inlay_error *error) {
  const inlay_step_request request = {variant->target->isa, inlay_host_isa(variant), .trains = true,
                                      .holds_weights = true};
  INLAY_TRY(inlay_plan_step(unit->recipe, &request, &variant->training, error));
  variant->plan = variant->training.plan;
  return INLAY_OK;
}

static const char *label_name(inlay_unit *unit, const char *output) {
  static const char word[] = "label_";
  if (unit->variants[0].plan->input_count == unit->recipe->input_count + 1) return "label";
  size_t length = strlen(output);
  char *name = INLAY_NEW(&unit->pool, char, sizeof word + length);
  if (name) memcpy((char *)memcpy(name, word, sizeof word) + strlen(word), output, length + 1);
  return name;
}

inlay_status inlay_add_training_ports(inlay_unit *unit, inlay_error *error) {
  const inlay_recipe *r = unit->recipe;
  const inlay_plan *plan = unit->variants[0].plan;
  for (int i = 0; i < r->output_count; i++) {
    if (!r->objectives[i].loss) continue;
    const char *name = label_name(unit, unit->outputs.tensors[i].name);
    if (!name) return inlay_fail_memory(error);
    INLAY_TRY(
        inlay_add_port(unit, &unit->inputs, name, plan->ports[unit->inputs.count].form, error));
  }
  unit->outputs.first = plan->input_count;
  INLAY_TRY(inlay_add_port(unit, &unit->outputs, "losses",
                           plan->ports[plan->input_count + r->output_count + STEP_LOSSES].form,
                           error));
  INLAY_TRY(inlay_name_ports(&unit->pool, &unit->inputs, error));
  return inlay_name_ports(&unit->pool, &unit->outputs, error);
}

static void fill_sizes(inlay_printer *out, const void *context) {
  const inlay_recipe *r = ((const inlay_unit *)context)->recipe;
  inlay_print(out, "#define @_BATCH_SIZE %d\n#define @_PARAMETER_COUNT %zu\n",
              r->options.batch_size, r->parameter_count);
}

static void fill_weights(inlay_printer *out, const void *context) {
  const inlay_recipe *r = ((const inlay_unit *)context)->recipe;
  for (int i = 0; i < r->weights.count; i++) {
    const inlay_tensor *tensor = inlay_trained_tensor(r, i);
    inlay_print(out, " *   %10zu  %-20s  %s\n", r->weights.items[i].offset,
                inlay_shape_text(&tensor->form.shape).text, inlay_comment_text(tensor->name).text);
  }
}

static void fill_offsets(inlay_printer *out, const void *context) {
  const inlay_unit *unit = context;
  for (const inlay_variant *v = unit->variants; v < unit->variants + unit->variant_count; v++) {
    const size_t *states = v->state_offsets;
    int gradients = v->plan->input_count + unit->recipe->output_count + STEP_GRADIENTS;
    inlay_print(out, "    {%zu, %zu, %zu, %zu, %zu, %zu},\n", states[STEP_COUNT],
                states[STEP_EXAMPLE_WEIGHTS], states[STEP_RATE], states[STEP_STEPS],
                states[STEP_PARAMETERS], v->plan->ports[gradients].offset);
  }
}

static void fill_part_cases(inlay_printer *out, const void *context) {
  inlay_print_cases(out, context, "return ", "part(@_memory(state), part);");
}

void inlay_print_training(inlay_printer *out, const inlay_unit *unit, const char *file) {
  static const inlay_blank blanks[] = {{"sizes", fill_sizes},
                                       {"weights", fill_weights},
                                       {"offsets", fill_offsets},
                                       {"part_cases", fill_part_cases},
                                       {NULL, NULL}};
  if (unit->recipe) inlay_print_template(out, file, blanks, unit);
}
