/* Finds the names that a kernel's file defines, so that each copy of it can be given its own. This
 * reads only as much of C as the kernels use; a test compiles every one of them twice over. */
#include <string.h>

#include "codegen/sources.h"

typedef struct {
  const char *at;
  size_t length;
} token;

static size_t word_length(const char *at) {
  return strspn(at, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
}

/* A directive, with any lines that continue it, is one token. At the end the length is 0. */
static token token_after(token previous) {
  const char *at = previous.at + previous.length;
  at += strspn(at, " \n");
  while (at[0] == '/' && at[1] == '*') {
    at = strstr(at + 2, "*/") + 2;
    at += strspn(at, " \n");
  }
  const char *end = at + word_length(at);
  if (*at == '#') {
    while (*end != '\n' || end[-1] == '\\') end++;
  } else if (*at && end == at) {
    end++;
  }
  return (token){at, (size_t)(end - at)};
}

static bool is(token t, const char *text) {
  return t.length == strlen(text) && memcmp(t.at, text, t.length) == 0;
}

static bool is_one_of(token t, const char *marks) { return t.length == 1 && strchr(marks, *t.at); }

/* A name that starts with an underscore is the compiler's. */
static bool is_name(token t) { return word_length(t.at) && !strchr("0123456789_", *t.at); }

typedef struct {
  token previous;
  int depth; /* Of brackets of every kind. */
  bool in_enum, in_initializer;
} scope;

static bool is_defined_here(const scope *s, token t) {
  token next = token_after(t);
  if (!is_name(t) || s->in_initializer) return false;
  if (s->depth == 1 && s->in_enum) return is_one_of(s->previous, "{,");
  /* A pointer to a function: void (*name)(void). */
  if (s->depth == 1) return is(s->previous, "*") && is(next, ")") && is(token_after(next), "(");
  if (s->depth > 0 || (is(next, "(") && is(token_after(next), "*"))) return false;
  if (is(next, "{"))
    return is(s->previous, "struct") || is(s->previous, "union") || is(s->previous, "enum");
  return is_one_of(next, "([=,;");
}

static void pass(scope *s, token t) {
  s->depth += is_one_of(t, "([{") - is_one_of(t, ")]}");
  if (s->depth == 0 && is(t, "enum")) s->in_enum = true;
  if (s->depth == 0 && is_one_of(t, "};")) s->in_enum = false;
  if (s->depth == 0 && is_one_of(t, "=,;")) s->in_initializer = is(t, "=");
  s->previous = t;
}

bool inlay_find_definitions(inlay_pool *pool, inlay_source *source) {
  static const char define[] = "#define ";
  scope s = {.previous = {source->text, 0}};
  for (token t = token_after(s.previous); t.length; t = token_after(t)) {
    if (strncmp(t.at, define, strlen(define)) == 0) {
      const char *macro = t.at + strlen(define);
      if (!inlay_words_add(pool, &source->macros, macro, word_length(macro))) return false;
    } else if (*t.at != '#') {
      if (is_defined_here(&s, t) && !inlay_words_add(pool, &source->names, t.at, t.length))
        return false;
      pass(&s, t);
    }
  }
  return true;
}
