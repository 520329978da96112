/* Suggestions for a misspelt name. */
#include <ctype.h>
#include <string.h>

#include "formats/savedmodel/body.h"

enum { MOST_SUGGESTIONS = 5, LONGEST_COMPARED = 100 };

static const char *tail_of(const char *name, int *length) {
  size_t whole = strcspn(name, ":");
  *length = (int)inlay_min((int64_t)whole, LONGEST_COMPARED);
  return name + whole - *length;
}

/* Edits that turn `typed` into `name`. Scopes and suffixes are often left out, so letters at the
 * name's ends count for little. */
static int distance(const char *typed, const char *name) {
  enum { EDIT = 8 };
  int typed_length, length, row[LONGEST_COMPARED + 1] = {0};
  typed = tail_of(typed, &typed_length);
  name = tail_of(name, &length);
  for (int j = 0; j <= length; j++) row[j] = j;
  for (int i = 1; i <= typed_length; i++) {
    int diagonal = row[0];
    row[0] = i * EDIT;
    for (int j = 1; j <= length; j++) {
      bool same = tolower((unsigned char)typed[i - 1]) == tolower((unsigned char)name[j - 1]);
      int replaced = diagonal + (same ? 0 : EDIT);
      diagonal = row[j];
      row[j] = inlay_min(replaced,
                         inlay_min(row[j] + EDIT, row[j - 1] + (i == typed_length ? 1 : EDIT)));
    }
  }
  return row[length];
}

void inlay_sm_suggest_nodes(const sm_reader *r, const char *name) {
  struct {
    const char *name;
    int distance;
  } nearest[MOST_SUGGESTIONS + 1];
  int count = 0;
  for (int i = 0; i < r->graph->node_count; i++) {
    const char *other = r->graph->nodes[i].message->name;
    int place = count, far = distance(name, other);
    for (; place && nearest[place - 1].distance > far; place--) nearest[place] = nearest[place - 1];
    nearest[place].name = other;
    nearest[place].distance = far;
    count += count < MOST_SUGGESTIONS;
  }
  for (int i = 0; i < count; i++)
    inlay_error_append(r->error, "%s '%.120s'", i ? "," : "; the nearest names are",
                       nearest[i].name);
}
