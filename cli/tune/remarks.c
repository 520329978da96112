#include "tune/remarks.h"

#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "base/memory.h"
#include "base/report.h"

int function_number(json_t *functions, const char *name, size_t length) {
  const char *point = memchr(name, '.', length);
  if (point) length = point - name;
  const json_t *known = json_object_getn(functions, name, length);
  if (known) return (int)json_integer_value(known);
  int number = (int)json_object_size(functions);
  json_object_setn_new_nocheck(functions, name, length, json_integer(number));
  return number;
}

/* What follows a key in one remark, without blanks or an opening quote. */
static const char *value_of(const char *remark, const char *key) {
  const char *found = strstr(remark, key);
  if (!found) return "";
  found += strlen(key);
  return found + strspn(found, " '\"");
}

static int named_function(workbench *bench, const char *remark, const char *key) {
  const char *name = value_of(remark, key);
  return function_number(bench->functions, name, strcspn(name, "'\"\n"));
}

/* A call that must be inlined gets a remark too, though no question. It repeats old features. */
static bool describes(const workbench *bench, const char *remark, const site *s) {
  static const char *const checked[][2] = {{"edge_count", "- edge_count:"},
                                           {"cost_estimate", "- cost_estimate:"},
                                           {"callee_users", "- callee_users:"}};
  for (size_t i = 0; i < sizeof checked / sizeof *checked; i++)
    if (strtof(value_of(remark, checked[i][1]), NULL) !=
        s->features[feature_index(bench, checked[i][0])])
      return false;
  return *value_of(remark, "- ShouldInline:") == (s->inlined ? 't' : 'f');
}

bool read_remarks(workbench *bench, const char *path, trial *t) {
  size_t bytes;
  char *text = read_file(path, &bytes);
  if (!text) return false;
  int named = 0;
  for (char *remark = text, *end; named < t->count && (end = strstr(remark, "\n...\n"));
       remark = end + 1) {
    *end = '\0';
    site *s = &t->sites[named];
    if (!describes(bench, remark, s)) continue;
    s->caller = named_function(bench, remark, "\nFunction:");
    s->callee = named_function(bench, remark, "- Callee:");
    named++;
  }
  release(text);
  return named == t->count ||
         FAIL("%s: clang's remarks do not match its questions; use clang 19 or 22",
              bench->module->name);
}
