/* inlay compile: writes a model as plain C. */
#include <inlay/compile.h>
#include <stdlib.h>
#include <string.h>

#include "base/folder.h"
#include "base/memory.h"
#include "base/report.h"
#include "isa_list.h"
#include "llvm/class.h"
#include "llvm/triple.h"

typedef struct shape_list {
  inlay_named_shape *items;
  int count;
} shape_list;

typedef struct compile_settings {
  inlay_compile_options options;
  const char *folder;
  shape_list shapes;
  class_request class;
} compile_settings;

static const char *parse_shape(const char *text, void *field) {
  const char *expected = format("an input and up to %d sizes, as in x=1,8,3", INLAY_MAX_RANK);
  const char *equals = strrchr(text, '='); /* A name may have one too. */
  if (!equals) return expected;
  inlay_named_shape shape = {.input = format("%.*s", (int)(equals - text), text)};
  char *rest = equals[1] ? format("%s", equals + 1) : NULL;
  for (char *number; (number = strsep(&rest, ","));) {
    uint64_t size;
    if (shape.rank == INLAY_MAX_RANK || parse_uint64(number, &size) || size > INT64_MAX)
      return expected;
    shape.shape[shape.rank++] = (int64_t)size;
  }
  shape_list *list = field;
  list->items = reserve(list->items, list->count + 1, sizeof *list->items);
  list->items[list->count++] = shape;
  return NULL;
}

#define FIELD(name) offsetof(compile_settings, name)

static const option compile_options[] = {
    {"name", "NAME", parse_text, FIELD(options.name),
     "Names the files, and starts every name in them (required without --class)"},
    {"output", "DIR", parse_text, FIELD(folder),
     "The folder for NAME.h and NAME.c, made if need be (default: .)"},
    {"signature", "NAME", parse_text, FIELD(options.signature),
     "The entry point (default: the first subgraph)"},
    {"shape", "INPUT=1,8,3", parse_shape, FIELD(shapes),
     "An input's shape, if not the file's; may be repeated"},
    {"isa", "NAME,...", parse_isas, FIELD(options),
     "as for inlay run; several choose at run time (default: this CPU's best)"},
    {"main", NULL, parse_flag, FIELD(options.with_main),
     "Also write NAME_main.c, which checks a build against recorded answers"},
    {"class", "NAME", parse_class_name, FIELD(class.name),
     "Also write a header with this C++ class for LLVM, such as llvm::InlinerSizeModel"},
    SELECTOR_OPTION(FIELD(class)),
    {0},
};

static bool write_piece(void *folder, const char *file, const void *data, size_t bytes) {
  return new_files_append(folder, file, data, bytes);
}

static bool compile(const char *path, const inlay_compile_options *options, const char *folder) {
  inlay_error error;
  inlay_model *model = inlay_model_open(path, &error);
  if (!model) return FAIL("%s", error.message);
  new_files files = {.folder = folder};
  const inlay_writer writer = {write_piece, &files};
  inlay_status status = inlay_model_compile(model, options, &writer, &error);
  inlay_model_free(model);
  if (status == INLAY_OK) return new_files_commit(&files);
  if (files.failed) return false;
  return FAIL("%s", error.message);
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
  const option_group groups[] = {{compile_options, &settings}, {0}};
  int status;
  const char *path = parse_arguments(&compile_command, groups, arguments, &status);
  if (!path) return status;
  inlay_compile_options options = settings.options;
  class_request class = settings.class;
  if (!options.name && !class.name) return usage_error(&compile_command, "--name is missing");
  if (class.selectors.count && !class.name)
    return usage_error(&compile_command, "--selector needs --class");
  if ((status = check_selectors(&compile_command, class.selectors))) return status;
  if (!*settings.folder) return usage_error(&compile_command, "--output is empty");
  options.shapes = settings.shapes.items;
  options.shape_count = settings.shapes.count;
  class.path = path;
  class.options = options;
  bool ok = class.name ? compile_with_class(&class, settings.folder)
                       : compile(path, &options, settings.folder);
  return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

const command compile_command = {
    .name = "compile",
    .operand = "MODEL",
    .summary = "Write a model as plain C that needs no runtime",
    .examples =
        "  inlay compile policy.tflite --name policy --output generated\n"
        "  inlay compile model.tflite --name m --shape x=8,4 --isa avx512,avx2,portable --main\n"
        "  inlay compile policy.tflite --class llvm::InlinerSizeModel --output generated\n",
    .main = compile_main,
};
