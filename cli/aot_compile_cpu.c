/* inlay aot_compile_cpu: stands in for TensorFlow's saved_model_cli in LLVM's build. */
#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "commands.h"
#include "llvm/class.h"
#include "llvm/toolchain.h"
#include "llvm/triple.h"
#include "options/isa_list.h"

typedef struct aot_settings {
  class_request class;
  const char *prefix, *triple, *compiler, *ignored;
} aot_settings;

/* LLVM names the default even for a .tflite, which has no tags. */
static const char *parse_tag_set(const char *text, void *field) {
  return parse_text(strcmp(text, "serve") == 0 ? NULL : text, field);
}

#define FIELD(name) offsetof(aot_settings, name)

static const option aot_options[] = {
    {"dir", "MODEL", parse_text, FIELD(class.path),
     "A SavedModel, a folder that holds model.tflite, or a model file (required)"},
    {"output_prefix", "P", parse_text, FIELD(prefix), "Writes P.h and P.o (required)"},
    {"cpp_class", "NAME", parse_class_name, FIELD(class.name),
     "The class in P.h, such as llvm::InlinerSizeModel (required)"},
    {"tag_set", "TAG,...", parse_tag_set, FIELD(class.opening.tags),
     "Which of a SavedModel's meta graphs (default: serve)"},
    {"signature_def_key", "NAME", parse_text, FIELD(class.options.signature),
     "The entry point (default: action, if the model has it)"},
    {"target_triple", "TRIPLE", parse_text, FIELD(triple),
     "What P.o is for (default: the C compiler's target)"},
    {"target_cpu", "NAME", parse_text, FIELD(ignored), "Ignored: P.o suits itself to its CPU"},
    {"multithreading", "BOOL", parse_text, FIELD(ignored), "Ignored: P.o starts no thread"},
    {"cc", "PROGRAM", parse_text, FIELD(compiler),
     "The C compiler (default: $CC, cc, TRIPLE-gcc or clang, whichever serves the triple)"},
    {"isa", "NAME,...", parse_isas, FIELD(class.options),
     "The instruction sets to choose among (default: enough for every CPU of the triple)"},
    SELECTOR_OPTION(FIELD(class)),
    {0},
};

static bool write_header_and_object(aot_settings *settings) {
  compiler cc;
  if (!find_compiler(&cc, settings->compiler, settings->triple)) return false;
  class_request *class = &settings->class;
  class->options.name = flattened_name(class->name);
  default_isas(&class->options, cc.triple);
  generated_files sources = {0}, products = {0};
  const char *header = compile_class(class, &sources), *name = file_name_of(settings->prefix);
  if (!header) return false;
  generated_append(generated_named(&products, format("%s.h", name)), header, strlen(header));
  return build_object(&cc, sources, generated_named(&products, format("%s.o", name))) &&
         save_beside(products, settings->prefix);
}

static int aot_main(char **arguments) {
  const command *self = &aot_compile_cpu_command;
  aot_settings settings = {.class = CLASS_REQUEST_INIT};
  const option_group groups[] = {{aot_options, &settings}, {0}};
  int status;
  if (!parse_arguments(self, groups, arguments, &status)) return status;
  if (!settings.class.path) return usage_error(self, "--dir is missing");
  if (!settings.class.name) return usage_error(self, "--cpp_class is missing");
  if (!settings.prefix) return usage_error(self, "--output_prefix is missing");
  if (!*file_name_of(settings.prefix))
    return usage_error(self, "--output_prefix must end in a name, as in out/InlinerSizeModel");
  if ((status = check_selectors(self, settings.class.selectors))) return status;
  return write_header_and_object(&settings) ? EXIT_SUCCESS : EXIT_FAILURE;
}

const command aot_compile_cpu_command = {
    .name = "aot_compile_cpu",
    .summary = "Write the header and object that LLVM's build embeds",
    .examples =
        "  inlay aot_compile_cpu --dir policy --cpp_class llvm::InlinerSizeModel \\\n"
        "    --output_prefix out/InlinerSizeModel --target_triple aarch64-unknown-linux-gnu\n",
    .main = aot_main,
};
