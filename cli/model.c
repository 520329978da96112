#include "model.h"

#include <string.h>

#include "base/report.h"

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

#define FIELD(name) offsetof(inlay_session_options, name)

const option plan_options[] = {
    {"signature", "NAME", parse_text, FIELD(signature),
     "The entry point (default: the first subgraph)"},
    {"isa", "NAME", parse_isa, FIELD(isa),
     "portable, avx2, avx512, avx512vnni, neon or neondot (default: the CPU's best)"},
    {0},
};

const option running_options[] = {
    {"threads", "N", parse_count, FIELD(threads),
     "The most threads that a run may use (default: 1)"},
    {"seed", "N", parse_uint64, FIELD(seed), "The seed for random numbers (default: 0)"},
    {0},
};

bool load_model(loaded_model *loaded, const char *path, const inlay_allocator *allocator,
                const inlay_session_options *options) {
  inlay_model_options model_options = INLAY_MODEL_OPTIONS_INIT;
  model_options.allocator = allocator;
  inlay_error error;
  *loaded = (loaded_model){inlay_model_open_with(path, &model_options, &error), NULL};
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
