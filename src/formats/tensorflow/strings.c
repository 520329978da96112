/* Ops on the bytes of strings, as far as Keras's hashing and text layers use them. */
#include <string.h>

#include "formats/tensorflow/family.h"
#include "ops/editing.h"
#include "ops/keys.h"
#include "ops/text.h"

static inlay_value *hash(const tf_op *op) {
  inlay_builder *b = op->b;
  int count;
  const int64_t *key = inlay_tf_list(op->node, "key", TF_INT, &count);
  int64_t buckets = inlay_tf_int(op->node, "num_buckets", 0);
  if (buckets < 1 || count != (op->variant ? 2 : 0))
    return inlay_refuse(b, INLAY_BAD_MODEL,
                        "its buckets or its key are wrong; export the model again");
  inlay_value *hashes = inlay_hash_strings(b, op->in[0], count ? key : NULL);
  inlay_value *divisor = inlay_constant(b, INLAY_UINT64, INLAY_SCALAR, &buckets);
  return inlay_cast(b, inlay_binary(b, FN_FLOOR_MOD, hashes, divisor), INLAY_INT64);
}

static inlay_value *as_string(const tf_op *op) {
  inlay_builder *b = op->b;
  if (op->in[0]->form.type == INLAY_STRING) return op->in[0];
  if (op->in[0]->form.type != INLAY_BOOL)
    return inlay_digits(b, op->in[0], inlay_tf_int(op->node, "width", -1),
                        inlay_tf_string(op->node, "fill", "")[0] == '0');
  return inlay_select_strings(b, op->in[0], inlay_string(b, "true", 4),
                              inlay_string(b, "false", 5));
}

static const char *lacks_format(const tf_node *node) {
  inlay_type type = inlay_tf_type(node, "T", INLAY_INT64);
  if (inlay_type_is_float(type)) return "not for floats";
  bool known = inlay_type_is_integer(type)
                   ? strchr(" 0", inlay_tf_string(node, "fill", "")[0]) != NULL
                   : inlay_tf_int(node, "width", -1) < 0;
  return known ? NULL : "not with this width or fill";
}

static inlay_value *join(const tf_op *op) {
  inlay_builder *b = op->b;
  const tf_bytes *separator = inlay_tf_list(op->node, "separator", TF_STRING, NULL);
  inlay_value *text = op->in[0];
  for (int i = 1; i < op->site->input_count; i++) {
    if (separator)
      text = inlay_join_strings(b, text, inlay_string(b, separator->data, separator->bytes));
    text = inlay_join_strings(b, text, op->in[i]);
  }
  return text;
}

static inlay_value *length(const tf_op *op) { return inlay_string_lengths(op->b, op->in[0]); }

static const char *lacks_unicode(const tf_node *node) {
  return inlay_tf_string(node, "encoding", "")[0] ||
                 strcmp(inlay_tf_string(node, "unit", "BYTE"), "BYTE") != 0
             ? "only for bytes, not for UTF-8 characters"
             : NULL;
}

enum { BYTE_COUNT = 256, DROPPED = -1 };

static void keep_all(int16_t *table) {
  for (int byte = 0; byte < BYTE_COUNT; byte++) table[byte] = (int16_t)byte;
}

/* The variant is the first letter of the case that it changes. */
static inlay_value *change_case(const tf_op *op) {
  int16_t table[BYTE_COUNT];
  keep_all(table);
  for (int letter = 0; letter < 26; letter++) table[op->variant + letter] ^= 'a' ^ 'A';
  return inlay_translate(op->b, op->in[0], table);
}

static bool is_punctuation(char c) { return c && strchr("!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~ ", c); }

/* The ASCII character that comes next in a class, or -1. */
static int take_member(const char **pattern) {
  char c = *(*pattern)++;
  if (c == '\\') return is_punctuation(**pattern) ? *(*pattern)++ : -1;
  return c == ']' || (c == '[' && **pattern == ':') || (signed char)c <= 0 ? -1 : c;
}

/* False unless the node replaces every character of one class, such as [a-z,.], by at most one. */
static bool read_replacement(const tf_node *node, int16_t *table) {
  const char *pattern = inlay_tf_string(node, "pattern", "");
  const tf_bytes *rewrite = inlay_tf_list(node, "rewrite", TF_STRING, NULL);
  if (!rewrite || rewrite->bytes > 1 || rewrite->data[0] == '\\' ||
      !inlay_tf_bool(node, "replace_global", true) || *pattern++ != '[' || *pattern == '^')
    return false;
  keep_all(table);
  do {
    int first = take_member(&pattern), last = first;
    if (first >= 0 && pattern[0] == '-' && pattern[1] != ']')
      pattern++, last = take_member(&pattern);
    if (first < 0 || last < first) return false;
    while (first <= last)
      table[first++] = (int16_t)(rewrite->bytes ? (uint8_t)rewrite->data[0] : DROPPED);
  } while (*pattern != ']');
  return !pattern[1];
}

static inlay_value *replace(const tf_op *op) {
  int16_t table[BYTE_COUNT];
  read_replacement(op->node, table);
  return inlay_translate(op->b, op->in[0], table);
}

static const char *lacks_pattern(const tf_node *node) {
  int16_t table[BYTE_COUNT];
  return read_replacement(node, table) ? NULL : "only to replace one class of ASCII characters";
}

static inlay_value *split(const tf_op *op) {
  int64_t most_cuts = inlay_tf_int(op->node, "maxsplit", -1);
  inlay_split_strings(op->site, op->in[0], op->in[1],
                      most_cuts > 0 ? inlay_min(most_cuts, INT32_MAX) : -1, op->out);
  return op->out[0];
}

const tf_row inlay_tf_string_rows[] = {
    {"AsString", 1, "string", as_string, .flags = TF_STRINGS, .lacks = lacks_format},
    {"StaticRegexReplace", 1, "string", replace, .flags = TF_STRINGS, .lacks = lacks_pattern},
    {"StringJoin", 1, "string", join, .flags = TF_STRINGS | TF_MORE_INPUTS},
    {"StringLength", 1, "int32", length, .flags = TF_STRINGS, .lacks = lacks_unicode},
    {"StringLower", 1, "string", change_case, .variant = 'A', .flags = TF_STRINGS,
     .lacks = lacks_unicode},
    {"StringSplitV2", 2, "indices:int64 values:string shape:int64", split, .flags = TF_STRINGS},
    {"StringToHashBucketFast", 1, "int64", hash, .flags = TF_STRINGS},
    {"StringToHashBucketStrong", 1, "int64", hash, .variant = true, .flags = TF_STRINGS},
    {"StringUpper", 1, "string", change_case, .variant = 'a', .flags = TF_STRINGS,
     .lacks = lacks_unicode},
    {0},
};
