/* inlay compile: writes a model as plain C. */
#include <inlay/compile.h>
#include <stdlib.h>
#include <string.h>

#include "base/folder.h"
#include "base/report.h"
#include "commands.h"
#include "llvm/class.h"
#include "llvm/triple.h"
#include "options/isa_list.h"
#include "options/model.h"
#include "options/shapes.h"
#include "train/settings.h"

typedef struct compile_settings {
  inlay_compile_options options;
  const char *folder;
  shape_list shapes;
  class_request class;
  bool trains;
} compile_settings;

#define FIELD(name) offsetof(compile_settings, name)

static const option compile_options[] = {
    {"name", "NAME", parse_text, FIELD(options.name),
     "Names the files, and starts every name in them (required without --class)"},
    {"output", "DIR", parse_text, FIELD(folder),
     "The folder for NAME.h and NAME.c, made if need be (default: .)"},
    SIGNATURE_OPTION(FIELD(options.signature)),
    SHAPE_OPTION(FIELD(shapes)),
    {"isa", "NAME,...", parse_isas, FIELD(options),
     "as for inlay run; several choose at run time (default: this CPU's best)"},
    {"main", NULL, parse_flag, FIELD(options.with_main),
     "Also write NAME_main.c, which checks a build against recorded answers"},
    {"class", "NAME", parse_class_name, FIELD(class.name),
     "Also write a header with this C++ class for LLVM, such as llvm::InlinerSizeModel"},
    SELECTOR_OPTION(FIELD(class)),
    {"train", NULL, parse_flag, FIELD(trains),
     "Also write a training step, with the settings from --config down"},
    {0},
};

static bool write_piece(void *folder, const char *file, const void *data, size_t bytes) {
  return new_files_append(folder, file, data, bytes);
}

static bool write_code(const inlay_model *model, const inlay_compile_options *options,
                       const char *folder) {
  new_files files = {.folder = folder};
  const inlay_writer writer = {write_piece, &files};
  inlay_error error;
  if (inlay_model_compile(model, options, &writer, &error) == INLAY_OK)
    return new_files_commit(&files);
  return !files.failed && FAIL("%s", error.message);
}

/* `training` may be NULL. Returns the exit status. */
static int compile(const char *path, const inlay_model_options *opening,
                   inlay_compile_options options, train_settings *training, const char *folder) {
  inlay_error error;
  inlay_model *model = open_signature(path, *opening, options.signature, &error);
  if (!model) return report("%s", error.message), EXIT_FAILURE;
  int status = training ? resolve_train_settings(training, &compile_command, model) : EXIT_SUCCESS;
  options.train = training ? &training->options : NULL;
  if (!status && !write_code(model, &options, folder)) status = EXIT_FAILURE;
  inlay_model_free(model);
  return status;
}

static bool compile_with_class(class_request *class, const char *folder) {
  const char *name = unqualified_name(class->name);
  if (!class->options.name) class->options.name = name;
  default_isas(&class->options, NULL);
  generated_files files = {0};
  const char *text = compile_class(class, &files);
  if (!text) return false;
  generated_file *header = generated_named(&files, format("%s.h", name));
  header->bytes = 0; /* It takes the place of a C header of the same name. */
  generated_append(header, text, strlen(text));
  return generated_save(files, folder);
}

static int compile_main(char **arguments) {
  compile_settings settings = {.options = INLAY_COMPILE_OPTIONS_INIT, .folder = "."};
  inlay_model_options opening = INLAY_MODEL_OPTIONS_INIT;
  train_settings training;
  const option_group groups[] = {{compile_options, &settings},
                                 {opening_options, &opening},
                                 start_train_settings(&training, false),
                                 {0}};
  int status;
  const char *path = parse_arguments(&compile_command, groups, arguments, &status);
  if (!path) return status;
  inlay_compile_options options = settings.options;
  class_request class = settings.class;
  if (!options.name && !class.name) return usage_error(&compile_command, "--name is missing");
  if (class.selectors.count && !class.name)
    return usage_error(&compile_command, "--selector needs --class");
  if ((status = check_selectors(&compile_command, class.selectors))) return status;
  if (settings.trains && class.name)
    return usage_error(&compile_command, "choose one of --train and --class");
  if (!settings.trains && some_train_flag(&training))
    return usage_error(&compile_command, "--%s needs --train", some_train_flag(&training));
  if (!*settings.folder) return usage_error(&compile_command, "--output is empty");
  options.shapes = settings.shapes.items;
  options.shape_count = settings.shapes.count;
  if (!class.name)
    return compile(path, &opening, options, settings.trains ? &training : NULL, settings.folder);
  class.path = path;
  class.opening = opening;
  class.options = options;
  return compile_with_class(&class, settings.folder) ? EXIT_SUCCESS : EXIT_FAILURE;
}

const command compile_command = {
    .name = "compile",
    .operand = "MODEL",
    .summary = "Write a model as plain C that needs no runtime",
    .examples =
        "  inlay compile policy.tflite --name policy --output generated\n"
        "  inlay compile model.tflite --name m --shape x=8,4 --isa avx512,avx2,portable --main\n"
        "  inlay compile model.tflite --name m --train --loss sparse --batch-size 8\n"
        "  inlay compile policy.tflite --class llvm::InlinerSizeModel --output generated\n",
    .main = compile_main,
};
