#include "llvm/toolchain.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "base/process.h"
#include "base/report.h"
#include "base/scratch.h"
#include "llvm/triple.h"

text_list command_line(const compiler *self) {
  text_list words = {0};
  for (size_t i = 0; i < self->words.count; i++) text_list_add(&words, self->words.items[i]);
  return words;
}

/* Asks the compiler what it builds for, so that no object is ever for the wrong machine. */
static bool builds_for(compiler *self, const char *triple) {
  text_list question = command_line(self);
  ADD_WORDS(&question, "-dumpmachine");
  self->triple = ask_program(question);
  return self->triple && (!triple || strcmp(plain_triple(self->triple), plain_triple(triple)) == 0);
}

static bool try_compiler(compiler *self, const char *line, const char *triple) {
  *self = (compiler){0};
  if (!line) return false;
  const char *separators = strchr(line, '/') && access(line, X_OK) == 0 ? "" : " \t";
  for (char *rest = format("%s", line), *word; (word = strsep(&rest, separators));)
    if (*word) text_list_add(&self->words, word);
  if (!self->words.count) return false;
  if (builds_for(self, triple)) return true;
  if (!self->triple) return false;
  ADD_WORDS(&self->words, format("--target=%s", triple));
  return builds_for(self, triple);
}

bool find_compiler(compiler *found, const char *named, const char *triple) {
  const char *purpose = triple ? format(" for %s", triple) : "";
  if (named)
    return try_compiler(found, named, triple) ||
           FAIL("cannot run \"%s\" as a C compiler%s; install it, or name another", named, purpose);
  const char *cross = triple ? format("%s-gcc", plain_triple(triple)) : "gcc";
  const char *const lines[] = {getenv("CC"), "cc", cross, "clang", "clang-22", "clang-19"};
  for (size_t i = 0; i < sizeof lines / sizeof *lines; i++)
    if (try_compiler(found, lines[i], triple)) return true;
  return FAIL("found no C compiler%s; install clang or %s, or name one in CC", purpose, cross);
}

bool build_aside(text_list words, generated_files sources, generated_file *product) {
  const char *folder = make_scratch_folder();
  if (!folder) return false;
  for (size_t i = 0; i < sources.count; i++)
    if (!has_extension(sources.items[i].name, ".h"))
      ADD_WORDS(&words, format("%s/%s", folder, sources.items[i].name));
  const char *output = format("%s/product", folder);
  ADD_WORDS(&words, "-o", output);
  size_t bytes;
  const char *made =
      generated_save(sources, folder) && run_program(words) ? read_file(output, &bytes) : NULL;
  if (made) generated_append(product, made, bytes);
  remove_scratch_folder(folder);
  return made;
}

bool build_object(const compiler *self, generated_files sources, generated_file *object) {
  size_t modules = 0;
  for (size_t i = 0; i < sources.count; i++) modules += has_extension(sources.items[i].name, ".c");
  text_list words = command_line(self);
  /* These come last, so they prevail over any flags in $CC. */
  ADD_WORDS(&words, "-O2", "-fPIC", "-fno-lto", "-fno-fast-math", "-ffp-contract=off",
            baseline_flag(self->triple));
  if (modules == 1)
    ADD_WORDS(&words, "-c");
  else
    ADD_WORDS(&words, "-r", "-nostdlib");
  return build_aside(words, sources, object);
}

bool save_beside(generated_files files, const char *path) {
  int length = (int)(file_name_of(path) - path);
  /* The last slash goes, unless it is the root. */
  return generated_save(files, length ? format("%.*s", length - (length > 1), path) : ".");
}
