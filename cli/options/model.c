#include "options/model.h"

#include <string.h>

#include "base/report.h"
#include "options/tensorflow.h"

const char *parse_isa(const char *text, void *field) {
  comma_list names = {0};
  for (inlay_isa isa = INLAY_ISA_BEST; inlay_isa_name(isa); isa++) {
    if (strcmp(text, inlay_isa_name(isa)) == 0) {
      *(inlay_isa *)field = isa;
      return NULL;
    }
    comma_list_add(&names, inlay_isa_name(isa));
  }
  return format("one of %s", names.text);
}

/* Each use adds to a list that commas part. */
static const char *parse_names(const char *text, void *field) {
  const char **list = field;
  *list = *list ? format("%s,%s", *list, text) : text;
  return text[strspn(text, ", ")] ? NULL : "a name";
}

/* clang-format off */
#define SELECTION_OPTIONS(type) \
  {"tags", "TAG,...", parse_names, offsetof(type, tags), \
   "Which of a SavedModel's meta graphs (default: serve)"}, \
  {"feed", "NAME:PORT", parse_names, offsetof(type, feeds), \
   "Make this tensor of a TensorFlow graph an input; may be repeated"}, \
  {"fetch", "NAME:PORT", parse_names, offsetof(type, fetches), \
   "Make this one an output, in place of a signature; may be repeated"}
/* clang-format on */

const option opening_options[] = {SELECTION_OPTIONS(inlay_model_options), {0}};

#define FIELD(name) offsetof(inlay_session_options, name)

const option plan_options[] = {
    SIGNATURE_OPTION(FIELD(signature)),
    SELECTION_OPTIONS(inlay_session_options),
    {"isa", "NAME", parse_isa, FIELD(isa),
     "portable, avx2, avx512, avx512vnni, neon or neondot (default: the CPU's best)"},
    {0},
};

const option running_options[] = {
    {"seed", "N", parse_uint64, FIELD(seed), "The seed for random numbers (default: 0)"},
    {0},
};

inlay_model *open_signature(const char *path, inlay_model_options opening, const char *signature,
                            inlay_error *error) {
  if (signature && opening.fetches) {
    *error = (inlay_error){INLAY_BAD_ARGUMENT,
                           "--fetch takes the place of --signature; give one or the other"};
    return NULL;
  }
  opening.signature = signature ? signature : "";
  if (!add_tensorflow(&opening, error)) return NULL;
  return inlay_model_open_with(path, &opening, error);
}

inlay_model_options opening_for(const inlay_session_options *options) {
  inlay_model_options opening = INLAY_MODEL_OPTIONS_INIT;
  opening.tags = options->tags;
  opening.feeds = options->feeds;
  opening.fetches = options->fetches;
  return opening;
}

inlay_model *open_model(const char *path, const inlay_allocator *allocator,
                        const inlay_session_options *options, inlay_error *error) {
  inlay_model_options opening = opening_for(options);
  opening.allocator = allocator;
  return open_signature(path, opening, options->signature, error);
}

bool load_model(loaded_model *loaded, const char *path, const inlay_allocator *allocator,
                const inlay_session_options *options) {
  inlay_error error;
  expect_tensorflow();
  *loaded = (loaded_model){open_model(path, allocator, options, &error), NULL};
  if (loaded->model) loaded->session = inlay_session_create(loaded->model, options, &error);
  /* The file's shapes may be placeholders, which the inputs will put right. */
  if (!loaded->session && error.status == INLAY_BAD_SHAPE && loaded->model) {
    inlay_session_options later = *options;
    later.plan_later = true;
    loaded->session = inlay_session_create(loaded->model, &later, &error);
  }
  if (loaded->session) return true;
  inlay_model_free(loaded->model);
  return FAIL("%s", error.message);
}

void unload_model(loaded_model *loaded) {
  inlay_session_free(loaded->session);
  inlay_model_free(loaded->model);
}
