/* inlay compile: writes a model as plain C. */
#include <inlay/compile.h>
#include <stdlib.h>
#include <string.h>

#include "base/folder.h"
#include "base/memory.h"
#include "base/report.h"
#include "model.h"

typedef struct isa_list {
  inlay_isa *items;
  int count;
} isa_list;

typedef struct shape_list {
  inlay_named_shape *items;
  int count;
} shape_list;

typedef struct compile_settings {
  inlay_compile_options options;
  const char *folder;
  isa_list isas;
  shape_list shapes;
} compile_settings;

static const char *parse_isas(const char *text, void *field) {
  isa_list *list = field;
  for (char *rest = format("%s", text), *name; (name = strsep(&rest, ","));) {
    list->items = reserve(list->items, list->count + 1, sizeof *list->items);
    const char *expected = parse_isa(name, &list->items[list->count++]);
    if (expected) return format("%s, or several with commas", expected);
  }
  return NULL;
}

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
     "Names the files, and starts every name in them (required)"},
    {"output", "DIR", parse_text, FIELD(folder),
     "The folder for NAME.h and NAME.c, made if need be (default: .)"},
    {"signature", "NAME", parse_text, FIELD(options.signature),
     "The entry point (default: the first subgraph)"},
    {"shape", "INPUT=1,8,3", parse_shape, FIELD(shapes),
     "An input's shape, if not the file's; may be repeated"},
    {"isa", "NAME,...", parse_isas, FIELD(isas),
     "as for inlay run; several choose at run time (default: this CPU's best)"},
    {"main", NULL, parse_flag, FIELD(options.with_main),
     "Also write NAME_main.c, which checks a build against recorded answers"},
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

static int compile_main(char **arguments) {
  compile_settings settings = {.options = INLAY_COMPILE_OPTIONS_INIT, .folder = "."};
  const option_group groups[] = {{compile_options, &settings}, {0}};
  int status;
  const char *path = parse_arguments(&compile_command, groups, arguments, &status);
  if (!path) return status;
  inlay_compile_options options = settings.options;
  if (!options.name) return usage_error(&compile_command, "--name is missing");
  if (!*settings.folder) return usage_error(&compile_command, "--output is empty");
  options.isas = settings.isas.items;
  options.isa_count = settings.isas.count;
  options.shapes = settings.shapes.items;
  options.shape_count = settings.shapes.count;
  return compile(path, &options, settings.folder) ? EXIT_SUCCESS : EXIT_FAILURE;
}

const command compile_command = {
    .name = "compile",
    .operand = "MODEL",
    .summary = "Write a model as plain C that needs no runtime",
    .examples =
        "  inlay compile policy.tflite --name policy --output generated\n"
        "  inlay compile model.tflite --name m --shape x=8,4 --isa avx512,avx2,portable --main\n",
    .main = compile_main,
};
