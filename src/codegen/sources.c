#include "codegen/sources.h"

#include <string.h>

#include "codegen/embedded.h"

static bool words_have(const inlay_words *words, const char *word, size_t length) {
  for (int i = 0; i < words->count; i++)
    if (strncmp(words->items[i], word, length) == 0 && !words->items[i][length]) return true;
  return false;
}

bool inlay_words_add(inlay_pool *pool, inlay_words *words, const char *word, size_t length) {
  if (words_have(words, word, length)) return true;
  const char *copy = inlay_pool_string(pool, word, length);
  if (!copy) return false;
  return INLAY_PUSH(pool, *words, copy);
}

/* What follows `prefix`, or NULL if `text` does not start with it. */
static const char *after(const char *text, const char *prefix) {
  return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

/* ---- Conditionals ---------------------------------------------------------------------------- */

/* One #if ... #endif. */
typedef enum {
  BRANCH_SEEKING, /* Every condition so far was false. */
  BRANCH_TAKEN,
  BRANCH_PASSED,
  BRANCH_KEPT /* It is left for the C compiler to decide. */
} branch_state;

enum { MAX_NESTING = 16 };

typedef struct {
  inlay_sources *sources;
  branch_state branches[MAX_NESTING];
  int depth;
  char *end; /* Of the text so far. */
} source_reader;

static bool is_this_isa(const source_reader *r, const char *macro) {
  const char *rest = after(macro, r->sources->isa_macro);
  return rest && (*rest == ')' || *rest == '\n');
}

/* Decides "defined(KERNEL_FOR_A) || defined(KERNEL_FOR_B) ...", and keeps any other condition. */
static branch_state decide(const source_reader *r, const char *condition) {
  bool holds = false;
  while (condition && after(condition, "defined(KERNEL_FOR_")) {
    holds |= is_this_isa(r, after(condition, "defined("));
    condition += strcspn(condition, ")\n");
    if (after(condition, ")\n")) return holds ? BRANCH_TAKEN : BRANCH_SEEKING;
    condition = after(condition, ") || ");
  }
  return BRANCH_KEPT;
}

static bool is_skipping(const source_reader *r) {
  return r->branches[r->depth] == BRANCH_SEEKING || r->branches[r->depth] == BRANCH_PASSED;
}

static branch_state open_branch(const source_reader *r, const char *line) {
  if (is_skipping(r)) return BRANCH_PASSED;
  if (after(line, "#ifndef INLAY_KERNELS_")) return BRANCH_TAKEN;
  if (after(line, "#ifdef KERNEL_FOR_"))
    return is_this_isa(r, after(line, "#ifdef ")) ? BRANCH_TAKEN : BRANCH_SEEKING;
  return decide(r, after(line, "#if "));
}

static void keep(source_reader *r, const char *text) {
  size_t length = strcspn(text, "\n");
  if (!length && r->end[-2] == '\n') return; /* A second blank line. */
  memcpy(r->end, text, length);
  r->end += length;
  *r->end++ = '\n';
}

/* False if the line is not part of a conditional. */
static bool read_conditional(source_reader *r, const char *line) {
  branch_state *state = &r->branches[r->depth];
  if (after(line, "#if") && r->depth + 1 < MAX_NESTING) {
    state[1] = open_branch(r, line);
    if (r->branches[++r->depth] == BRANCH_KEPT) keep(r, line);
  } else if (after(line, "#endif") && r->depth > 0) {
    if (r->branches[r->depth--] == BRANCH_KEPT) keep(r, line);
  } else if (!after(line, "#el")) {
    return false;
  } else if (*state == BRANCH_KEPT) {
    keep(r, line);
  } else if (*state != BRANCH_SEEKING) {
    *state = BRANCH_PASSED;
  } else {
    *state = after(line, "#else") ? BRANCH_TAKEN : decide(r, after(line, "#elif "));
    if (*state != BRANCH_KEPT) return true;
    *r->end++ = '#'; /* The branches before it are gone, so it becomes the #if. */
    keep(r, after(line, "#el"));
  }
  return true;
}

/* ---- Files ----------------------------------------------------------------------------------- */

static inlay_status read_file(inlay_sources *sources, const char *path, size_t length,
                              inlay_source *source, inlay_error *error);

static inlay_status add_header(inlay_sources *sources, const char *path, inlay_error *error) {
  size_t length = strcspn(path, "\"");
  if (after(path, "kernels/export.h") || words_have(&sources->seen, path, length)) return INLAY_OK;
  if (!inlay_words_add(sources->pool, &sources->seen, path, length))
    return inlay_fail_memory(error);
  inlay_source header;
  INLAY_TRY(read_file(sources, path, length, &header, error));
  return INLAY_PUSH(sources->pool, sources->headers, header) ? INLAY_OK : inlay_fail_memory(error);
}

static inlay_status read_line(source_reader *r, const char *line, inlay_error *error) {
  if (read_conditional(r, line) || is_skipping(r)) return INLAY_OK;
  const char *own = after(line, "#include \""), *system = after(line, "#include <");
  if (own) return add_header(r->sources, own, error);
  if (system) {
    bool added = inlay_words_add(r->sources->pool, &r->sources->system_headers, system,
                                 strcspn(system, ">"));
    return added ? INLAY_OK : inlay_fail_memory(error);
  }
  if (!after(line, "#define INLAY_KERNELS_") && !after(line, "DECLARE_KERNEL(") &&
      !after(line, "EXPORT_KERNEL("))
    keep(r, line);
  return INLAY_OK;
}

static inlay_status read_file(inlay_sources *sources, const char *path, size_t length,
                              inlay_source *source, inlay_error *error) {
  const inlay_embedded_file *file = inlay_find_embedded(path, length);
  if (!file)
    return inlay_fail(error, INLAY_UNSUPPORTED,
                      "this build of inlay lacks the text of src/%.*s; please report this",
                      (int)length, path);
  /* Two newlines come first, for keep() to look back at. */
  char *text = INLAY_NEW(sources->pool, char, strlen(file->text) + 4);
  if (!text) return inlay_fail_memory(error);
  text[0] = text[1] = '\n';
  source_reader r = {sources, {BRANCH_TAKEN}, 0, text + 2};
  for (const char *line = file->text; *line; line += *line == '\n') {
    INLAY_TRY(read_line(&r, line, error));
    line += strcspn(line, "\n");
  }
  keep(&r, "");
  *source = (inlay_source){.path = file->path, .text = text + 2};
  return inlay_find_definitions(sources->pool, source) ? INLAY_OK : inlay_fail_memory(error);
}

inlay_status inlay_read_kernel(inlay_sources *sources, const char *path, inlay_source *source,
                               inlay_error *error) {
  return read_file(sources, path, strlen(path), source, error);
}
