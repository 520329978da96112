/* inlay convert: writes a model as a standard .tflite file. */
#include <inlay/convert.h>
#include <stdlib.h>

#include "base/report.h"
#include "commands.h"
#include "options/model.h"
#include "options/shapes.h"

typedef struct convert_settings {
  inlay_convert_options options;
  const char *output;
  shape_list shapes;
} convert_settings;

#define FIELD(name) offsetof(convert_settings, name)

static const option convert_options[] = {
    {"output", "FILE", parse_text, FIELD(output), "The .tflite or .circle to write (required)"},
    SIGNATURE_OPTION(FIELD(options.signature)),
    {"shape", "INPUT=1,8,3", parse_free_shape, FIELD(shapes),
     "Fixes an input's shape, except where a size is -1; may be repeated"},
    {0},
};

static bool convert(const char *path, const inlay_model_options *opening,
                    inlay_convert_options options, const char *output) {
  inlay_error error, warning;
  inlay_model *model = open_signature(path, *opening, options.signature, &error);
  if (!model) return FAIL("%s", error.message);
  options.warning = &warning;
  inlay_status status = inlay_model_convert(model, &options, output, &error);
  inlay_model_free(model);
  if (status != INLAY_OK) return FAIL("%s", error.message);
  if (warning.status != INLAY_OK) WARN("%s", warning.message);
  return true;
}

static int convert_main(char **arguments) {
  convert_settings settings = {.options = INLAY_CONVERT_OPTIONS_INIT};
  inlay_model_options opening = INLAY_MODEL_OPTIONS_INIT;
  const option_group groups[] = {{convert_options, &settings}, {opening_options, &opening}, {0}};
  int status;
  const char *path = parse_arguments(&convert_command, groups, arguments, &status);
  if (!path) return status;
  if (!settings.output || !*settings.output)
    return usage_error(&convert_command, "--output is missing");
  settings.options.shapes = settings.shapes.items;
  settings.options.shape_count = settings.shapes.count;
  return convert(path, &opening, settings.options, settings.output) ? EXIT_SUCCESS : EXIT_FAILURE;
}

const command convert_command = {
    .name = "convert",
    .operand = "MODEL",
    .summary = "Write a model as a standard .tflite file",
    .examples =
        "  inlay convert policy --signature action --output model.tflite\n"
        "  inlay convert saved_model --shape tokens=-1,128 --output model.tflite\n",
    .main = convert_main,
};
