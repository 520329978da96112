/* A SavedModel's graph, through planning and running. The seeds are in text form, which the reader
 * turns into the binary one before it looks at it. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "formats/tensorflow/family.h"
#include "fuzz/bundle.h"

typedef struct token {
  size_t at, bytes;
} token;

/* What follows a `label` that is chosen at random, up to one of `enders`. */
static token any_token(specimen *s, const char *label, const char *enders) {
  token chosen = {0};
  size_t length = strlen(label), seen = 0;
  for (size_t at = length; at < s->bytes; at++)
    if (s->data[at - 1] == (uint8_t)label[length - 1] &&
        memcmp(s->data + at - length, label, length) == 0 && pick(&s->random, ++seen) == 0)
      chosen.at = at;
  while (seen && chosen.at + chosen.bytes < s->bytes &&
         !strchr(enders, s->data[chosen.at + chosen.bytes]))
    chosen.bytes++;
  return chosen;
}

static bool replace(specimen *s, token old, const char *text) {
  if (old.at) splice(s, old.at, old.bytes, text, strlen(text));
  return old.at;
}

static bool replace_with_its_like(specimen *s, const char *label, const char *enders) {
  token old = any_token(s, label, enders), other = any_token(s, label, enders);
  if (old.at) splice(s, old.at, old.bytes, s->data + other.at, other.bytes);
  return old.at;
}

static const char *any_op(uint64_t *random) {
  static const char *const readers_own[] = {"Const",
                                            "Placeholder",
                                            "PlaceholderWithDefault",
                                            "Identity",
                                            "IdentityN",
                                            "NoOp",
                                            "Switch",
                                            "Merge",
                                            "Enter",
                                            "Exit",
                                            "NextIteration",
                                            "LoopCond",
                                            "If",
                                            "While",
                                            "Case",
                                            "PartitionedCall",
                                            "VarHandleOp",
                                            "VariableV2",
                                            "RestoreV2",
                                            "HashTableV2"};
  const char *chosen = PICK(random, readers_own);
  if (pick(random, 4) == 0) return chosen;
  for (size_t i = 0, seen = 0; inlay_tf_family(i); i++)
    for (const tf_row *row = inlay_tf_family(i); row->name; row++)
      if (pick(random, ++seen) == 0) chosen = row->name;
  return chosen;
}

static bool change_number(specimen *s) {
  static const char *const labels[] = {"size: ", "_val: ", " i: ", "type:"};
  char text[24];
  snprintf(text, sizeof text, "%" PRId64, awkward_number(&s->random));
  return replace(s, any_token(s, PICK(&s->random, labels), " }"), text);
}

/* The seeds have a line for each node, signature and function's heading. */
static bool drop_or_repeat(specimen *s) {
  static const char *const starts[][2] = {{"\n", "\n"}, {" input: '", "'"}, {"dim {", "}"}};
  const char *const *start = PICK(&s->random, starts);
  token part = any_token(s, start[0], start[1]);
  if (!part.at || part.at + part.bytes == s->bytes) return false;
  size_t at = part.at - strlen(start[0]),
         bytes = part.bytes + strlen(start[0]) + (*start[1] != '\n');
  if (pick(&s->random, 2))
    splice(s, at, bytes, "", 0);
  else
    splice(s, at, 0, s->data + at, bytes);
  return true;
}

static bool change_text(specimen *s) {
  static const char *const types[] = {"FLOAT",  "DOUBLE",    "HALF",     "BFLOAT16", "INT8",
                                      "UINT8",  "INT32",     "INT64",    "UINT64",   "BOOL",
                                      "STRING", "COMPLEX64", "RESOURCE", "VARIANT"};
  static const char *const names[] = {"input: '", "input: '", "input: '", "name: '",
                                      "key: '",   "value: '", "op: '"};
  switch (pick(&s->random, 10)) {
    case 0: return replace(s, any_token(s, "DT_", " }"), PICK(&s->random, types));
    case 1:
    case 2: return replace(s, any_token(s, "op: '", "'"), any_op(&s->random));
    case 3:
    case 4: return change_number(s);
    case 5:
    case 6: return replace_with_its_like(s, PICK(&s->random, names), "'");
    case 7:
    case 8: return drop_or_repeat(s);
    default: return false;
  }
}

static void change_graph(specimen *s, blind_change *blind) {
  if (!change_text(s)) s->bytes = blind(s->data, s->bytes, s->room);
}

static void change(specimen *s, blind_change *blind) {
  if (pick(&s->random, 32) == 0 || !change_in_bundle(s, "saved_model.pb", change_graph, blind))
    s->bytes = blind(s->data, s->bytes, s->room);
}

const fuzz_target target = {exercise_bundle, change};
