#include "formats/tensorflow/vocabulary.h"

#include <errno.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

#include "ops/editing.h"
#include "ops/indexing.h"

enum { WHOLE_LINE = -2, LINE_NUMBER = -1, MOST_NUMBER_BYTES = 64 };

typedef struct {
  const char *next, *end;
} span;

/* Takes the text up to the next `mark`, and drops that. */
static span cut(span *text, char mark) {
  const char *found = memchr(text->next, mark, text->end - text->next);
  span piece = {text->next, found ? found : text->end};
  text->next = found ? found + 1 : text->end;
  return piece;
}

static span take_field(const tf_op *op, span *text, int64_t column, int64_t line_index) {
  span line = cut(text, '\n');
  while (line.end > line.next && line.end[-1] == '\r') line.end--;
  if (line.end == line.next)
    inlay_refuse(op->b, INLAY_BAD_MODEL, "line %" PRId64 " of its asset is blank; restore the file",
                 line_index + 1);
  char delimiter = inlay_tf_string(op->node, "delimiter", "\t")[0];
  for (int64_t i = 0; i < column && inlay_ok(op->b); i++)
    if (cut(&line, delimiter).end == line.end)
      inlay_refuse(op->b, INLAY_BAD_MODEL,
                   "line %" PRId64 " of its asset has no column %" PRId64 "; restore the file",
                   line_index + 1, column);
  return column < 0 ? line : cut(&line, delimiter);
}

inlay_value *inlay_tf_read_column(const tf_op *op, const char *attribute) {
  inlay_builder *b = op->b;
  const inlay_value *file = op->in[1];
  if (file->form.type != INLAY_STRING || !file->data || inlay_count(file) != 1)
    return inlay_refuse(b, INLAY_UNSUPPORTED,
                        "its file is not an asset of the model; export it as one");
  size_t bytes;
  const char *start = inlay_string_at(file, 0, &bytes);
  if (!bytes) return inlay_refuse(b, INLAY_BAD_MODEL, "its asset is empty; restore the file");
  int64_t column = inlay_tf_int(op->node, attribute, WHOLE_LINE);
  int64_t wanted = inlay_tf_int(op->node, "vocab_size", -1), count = 0, longest = 0;
  for (span text = {start, start + bytes}; text.next < text.end && count != wanted; count++) {
    span field = take_field(op, &text, column, count);
    longest = inlay_max(longest, field.end - field.next);
  }
  if (count < wanted)
    return inlay_refuse(b, INLAY_BAD_MODEL,
                        "its asset has %" PRId64 " lines, but needs %" PRId64 "; restore the file",
                        count, wanted);
  if (column == LINE_NUMBER)
    return inlay_binary(b, FN_ADD, inlay_cast(b, inlay_positions(b, count), INLAY_INT64),
                        inlay_int64(b, inlay_tf_int(op->node, "offset", 0)));
  inlay_value *strings = inlay_new_strings(b, INLAY_SHAPE(count), longest);
  span text = {start, start + bytes};
  for (int64_t i = 0; i < count && inlay_ok(b); i++) {
    span field = take_field(op, &text, column, i);
    inlay_put_string(strings, i, field.next, field.end - field.next);
  }
  return strings;
}

typedef union {
  int64_t whole;
  double real;
} number;

static void parse_number(inlay_builder *b, const char *text, size_t length, bool real, number *n) {
  char copy[MOST_NUMBER_BYTES] = "", *rest = copy;
  memcpy(copy, text, inlay_min((int64_t)length, MOST_NUMBER_BYTES - 1));
  errno = 0;
  if (real)
    n->real = strtod(copy, &rest);
  else
    n->whole = strtoll(copy, &rest, 10);
  if (rest == copy || (errno && !real) || rest + strspn(rest, " \t") - copy != (ptrdiff_t)length)
    inlay_refuse(b, INLAY_BAD_MODEL, "'%s' in its table is not a number; restore the table's asset",
                 copy);
}

inlay_value *inlay_tf_parse_column(inlay_builder *b, inlay_value *column, inlay_type type) {
  if (column->form.type != INLAY_STRING || type == INLAY_STRING) return column;
  bool real = inlay_type_is_float(type);
  number *numbers = inlay_scratch(b, inlay_count(column), sizeof *numbers);
  /* The host's locale may have a decimal comma. */
  locale_t plain = numbers ? newlocale(LC_ALL_MASK, "C", (locale_t)0) : (locale_t)0;
  if (!plain) return inlay_refuse_memory(b);
  locale_t hosts = uselocale(plain);
  for (int64_t i = 0; i < inlay_count(column) && inlay_ok(b); i++) {
    size_t length;
    const char *text = inlay_string_at(column, i, &length);
    parse_number(b, text, length, real, &numbers[i]);
  }
  uselocale(hosts);
  freelocale(plain);
  inlay_form form = {.type = real ? INLAY_FLOAT64 : INLAY_INT64, .shape = column->form.shape};
  return inlay_cast(b, inlay_constant_at(b, form, numbers), type);
}
