#include "train/names.h"

#include <string.h>

static bool divides(char c) { return c == '\0' || strchr("/;:", c); }

/* Whether the pattern matches from the start of `text` to the end of one of its parts. */
static bool matches_start(const char *pattern, const char *text) {
  const char *after_star = NULL, *starred_to = NULL;
  while (*pattern || !(divides(*text) || divides(pattern[-1]))) {
    if (*pattern == '*') {
      after_star = ++pattern;
      starred_to = text;
    } else if (*pattern && *pattern == *text) {
      pattern++, text++;
    } else if (after_star && *starred_to) {
      pattern = after_star;
      text = ++starred_to;
    } else {
      return false;
    }
  }
  return true;
}

bool inlay_name_matches(const char *pattern, const char *name) {
  for (const char *at = name; *pattern && *at; at++)
    if ((at == name || divides(at[-1])) && matches_start(pattern, at)) return true;
  return false;
}
