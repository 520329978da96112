/* inlay inspect: shows what a model holds, and what inlay would do with it. */
#include <stdlib.h>

#include "base/report.h"
#include "commands.h"
#include "inspect/survey.h"
#include "options/model.h"
#include "options/shapes.h"
#include "options/tensorflow.h"

typedef struct inspect_settings {
  bool tensors, plan, json, dot;
  shape_list shapes;
} inspect_settings;

#define FIELD(name) offsetof(inspect_settings, name)

static const option inspect_options[] = {
    {"tensors", NULL, parse_flag, FIELD(tensors), "List every tensor"},
    {"plan", NULL, parse_flag, FIELD(plan), "List the steps that a run takes"},
    {"json", NULL, parse_flag, FIELD(json), "Print JSON"},
    {"dot", NULL, parse_flag, FIELD(dot), "Print the file's ops as a Graphviz graph"},
    SHAPE_OPTION(FIELD(shapes)),
    {0},
};

static bool inspect_model(const char *path, const inlay_model *model,
                          const inlay_session_options *options, const inspect_settings *settings) {
  survey facts = {.path = path,
                  .model = model,
                  .with_tensors = settings->tensors,
                  .with_steps = settings->plan};
  if (!survey_model(&facts, options->signature)) return false;
  if (settings->dot) {
    print_survey_dot(&facts);
    return true;
  }
  /* That a model cannot run is a finding, not a failure. */
  inlay_error error;
  inlay_session_options later = *options;
  later.plan_later = true;
  if (facts.signature) later.signature = facts.signature->name;
  inlay_session *session = inlay_session_create(model, &later, &error);
  bool runs = session && apply_shapes(session, &settings->shapes, &error) == INLAY_OK;
  facts.session = runs ? session : NULL;
  facts.problem = runs ? NULL : error.message;
  (settings->json ? print_survey_json : print_survey_text)(&facts);
  inlay_session_free(session);
  return true;
}

static int inspect_main(char **arguments) {
  inspect_settings settings = {0};
  inlay_session_options options = INLAY_SESSION_OPTIONS_INIT;
  const option_group groups[] = {
      {inspect_options, &settings}, {plan_options, &options}, {tensorflow_options, &options}, {0}};
  int status;
  const char *path = parse_arguments(&inspect_command, groups, arguments, &status);
  if (!path) return status;
  if (settings.dot && (settings.json || settings.plan || settings.tensors))
    return usage_error(&inspect_command, "--dot does not go with --json, --plan or --tensors");

  inlay_error error;
  inlay_model_options opening = opening_for(&options);
  expect_tensorflow();
  inlay_model *model =
      add_tensorflow(&opening, &error) ? inlay_model_open_with(path, &opening, &error) : NULL;
  bool ok = model ? inspect_model(path, model, &options, &settings) : FAIL("%s", error.message);
  inlay_model_free(model);
  return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

const command inspect_command = {
    .name = "inspect",
    .operand = "MODEL",
    .summary = "Show a model's inputs, outputs, ops and memory",
    .examples =
        "  inlay inspect model.tflite --plan\n"
        "  inlay inspect model.tflite --dot | dot -Tsvg > model.svg\n",
    .main = inspect_main,
};
