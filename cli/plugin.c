/* inlay plugin: builds an inlining policy into a pass plugin for a stock clang. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "base/process.h"
#include "base/report.h"
#include "commands.h"
#include "llvm/class.h"
#include "llvm/texts.h"
#include "llvm/toolchain.h"
#include "llvm/triple.h"
#include "options/isa_list.h"

enum { OLDEST_CLANG = 19, NEWEST_CLANG = 22 };

typedef struct plugin_settings {
  class_request class;
  const char *output, *clang;
} plugin_settings;

#define FIELD(name) offsetof(plugin_settings, name)

static const option plugin_options[] = {
    {"output", "FILE", parse_text, FIELD(output), "The plugin (default: inliner.so)"},
    {"clang", "PROGRAM", parse_text, FIELD(clang),
     "The clang that will load it (default: clang, clang-22 or clang-19, whichever can)"},
    {"signature", "NAME", parse_text, FIELD(class.options.signature),
     "The entry point (default: action, if the model has it)"},
    {"isa", "NAME,...", parse_isas, FIELD(class.options),
     "The instruction sets to choose among (default: enough for every CPU)"},
    SELECTOR_OPTION(FIELD(class)),
    {0},
};

static const char *ask(const char *clang, const char *flag) {
  text_list words = {0};
  ADD_WORDS(&words, clang, flag);
  return ask_program(words);
}

/* Returns NULL and sets `*include` to LLVM's headers, or returns why this clang will not do. */
static const char *examine(const char *clang, const char **include) {
  const char *resources = ask(clang, "-print-resource-dir");
  const char *version = resources ? ask(clang, "-dumpversion") : NULL;
  if (!version) return format("cannot run \"%s\" as clang", clang);
  long major = strtol(version, NULL, 10);
  if (major < OLDEST_CLANG || major > NEWEST_CLANG)
    return format("%s is version %s, not %d to %d", clang, version, OLDEST_CLANG, NEWEST_CLANG);
  *include = format("%s/../../../include", resources); /* From PREFIX/lib/clang/VERSION. */
  if (access(format("%s/llvm/Analysis/MLInlineAdvisor.h", *include), R_OK) == 0) return NULL;
  return format("%s lacks LLVM's headers, which Debian has in llvm-%ld-dev", clang, major);
}

static bool find_clang(const char *named, compiler *found, const char **include) {
  text_list candidates = {0};
  if (named)
    ADD_WORDS(&candidates, named);
  else
    ADD_WORDS(&candidates, "clang", "clang-22", "clang-19");
  comma_list reasons = {0};
  for (size_t i = 0; i < candidates.count; i++) {
    const char *reason = examine(candidates.items[i], include);
    if (!reason) return find_compiler(found, candidates.items[i], NULL);
    comma_list_add(&reasons, reason);
  }
  return FAIL("%s; install what is missing, or name another with --clang", reasons.text);
}

static bool build_plugin(plugin_settings *settings) {
  compiler clang;
  const char *include = NULL;
  if (!find_clang(settings->clang, &clang, &include)) return false;
  default_isas(&settings->class.options, clang.triple);
  generated_files modules = {0}, sources = {0}, products = {0};
  const char *header = compile_class(&settings->class, &modules);
  if (!header || !build_object(&clang, modules, generated_named(&sources, "policy.o")))
    return false;
  const llvm_text *plugin = &llvm_texts[PLUGIN_SOURCE];
  generated_append(generated_named(&sources, plugin->path), plugin->text, strlen(plugin->text));
  generated_append(generated_named(&sources, "policy.h"), header, strlen(header));
  /* The C++ only hands over to the policy, so optimizing it would be time wasted. */
  text_list words = command_line(&clang);
  ADD_WORDS(&words, "--driver-mode=g++", "-std=c++17", "-shared", "-fPIC", "-fno-rtti",
            "-fno-exceptions", "-fvisibility-inlines-hidden", "-DNDEBUG", "-isystem", include);
  if (!build_aside(words, sources, generated_named(&products, file_name_of(settings->output))) ||
      !save_beside(products, settings->output))
    return false;
  /* Without a slash, clang would search the library path. */
  printf("Use it with: %s -Oz -fpass-plugin=%s%s\n", printable(clang.words.items[0]),
         strchr(settings->output, '/') ? "" : "./", printable(settings->output));
  return true;
}

static int plugin_main(char **arguments) {
  const command *self = &plugin_command;
  plugin_settings settings = {.class = CLASS_REQUEST_INIT, .output = "inliner.so"};
  settings.class.name = "inlay::InlinerSizeModel";
  settings.class.options.name = "inlay_policy";
  const option_group groups[] = {{plugin_options, &settings}, {0}};
  int status;
  settings.class.path = parse_arguments(self, groups, arguments, &status);
  if (!settings.class.path || (status = check_selectors(self, settings.class.selectors)))
    return status;
  if (!*file_name_of(settings.output))
    return usage_error(self, "--output must end in a name, as in out/inliner.so");
  return build_plugin(&settings) ? EXIT_SUCCESS : EXIT_FAILURE;
}

const command plugin_command = {
    .name = "plugin",
    .operand = "MODEL",
    .summary = "Build an inlining policy into a plugin for clang",
    .examples =
        "  inlay plugin policy.tflite --clang clang-22 --output inliner.so\n"
        "  clang-22 -Oz -fpass-plugin=./inliner.so -c x.c\n",
    .main = plugin_main,
};
