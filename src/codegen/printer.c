#include "codegen/printer.h"

#include <stdio.h>
#include <string.h>

#include "codegen/embedded.h"

static void flush(inlay_printer *out) {
  if (out->used && !out->failed)
    out->failed = !out->writer->write(out->writer->context, out->file, out->buffer, out->used);
  out->used = 0;
}

void inlay_print_begin(inlay_printer *out, const char *suffix) {
  if (!out->failed) snprintf(out->file, sizeof out->file, "%s%s", out->name, suffix);
  inlay_print(out, "/* @%s: written by inlay %s. To change it, compile the model again. */\n\n",
              suffix, INLAY_VERSION);
}

void inlay_print_end(inlay_printer *out) { flush(out); }

static void put(inlay_printer *out, char c) {
  if (out->used == sizeof out->buffer) flush(out);
  out->buffer[out->used++] = c;
}

void inlay_print_raw(inlay_printer *out, const char *text, size_t length) {
  for (size_t i = 0; i < length; i++) put(out, text[i]);
}

static void put_or_name(inlay_printer *out, char c) {
  if (c == '@')
    inlay_print_raw(out, out->name, strlen(out->name));
  else
    put(out, c);
}

void inlay_print(inlay_printer *out, const char *format, ...) {
  char text[1024];
  va_list list;
  va_start(list, format);
  vsnprintf(text, sizeof text, format, list);
  va_end(list);
  for (const char *c = text; *c; c++) put_or_name(out, *c);
}

static bool is_printable(unsigned char c) { return c >= ' ' && c <= '~'; }

/* Returns the width. Two question marks could start a trigraph. */
static int put_in_literal(inlay_printer *out, unsigned char c, bool before_digit) {
  if (is_printable(c)) {
    bool escaped = c == '"' || c == '\\' || c == '?';
    if (escaped) put(out, '\\');
    put(out, (char)c);
    return 1 + escaped;
  }
  int digits = before_digit || c >= 64 ? 3 : c >= 8 ? 2 : 1;
  put(out, '\\');
  for (int i = digits - 1; i >= 0; i--) put(out, (char)('0' + (c >> 3 * i & 7)));
  return 1 + digits;
}

/* Compilers read strings many times faster than lists of numbers, and in far less memory. */
void inlay_print_literal(inlay_printer *out, const void *data, size_t bytes) {
  enum { LINE_WIDTH = 240 };
  const unsigned char *at = data;
  size_t i = 0;
  do {
    inlay_print_raw(out, "\n  \"", 4);
    for (int width = 0; i < bytes && width < LINE_WIDTH; i++)
      width += put_in_literal(out, at[i], i + 1 < bytes && at[i + 1] >= '0' && at[i + 1] <= '9');
    put(out, '"');
  } while (i < bytes && !out->failed);
}

inlay_comment inlay_comment_text(const char *text) {
  inlay_comment comment = {{0}};
  size_t used = 0;
  for (const char *c = text; *c; c++) {
    if (used + sizeof "\\xff..." > sizeof comment.text) {
      memcpy(comment.text + used, "...", 3);
      break;
    }
    /* These could end or start a comment, splice lines, or become NAME. */
    if (is_printable((unsigned char)*c) && !strchr("*?\\@", *c))
      comment.text[used++] = *c;
    else
      used += (size_t)snprintf(comment.text + used, 5, "\\x%02x", (unsigned char)*c);
  }
  return comment;
}

static void fill_blank(inlay_printer *out, const char *key, size_t length,
                       const inlay_blank *blanks, const void *context) {
  for (const inlay_blank *blank = blanks; blank && blank->key; blank++)
    if (strlen(blank->key) == length && memcmp(blank->key, key, length) == 0)
      blank->fill(out, context);
}

void inlay_print_template(inlay_printer *out, const char *file, const inlay_blank *blanks,
                          const void *context) {
  char path[64];
  snprintf(path, sizeof path, "codegen/templates/%s", file);
  const char *text = inlay_find_embedded(path, strlen(path))->text;
  for (const char *c = text; *c; c++) {
    if (c[0] != '$' || c[1] != '{') {
      put_or_name(out, *c);
      continue;
    }
    bool starts_line = c == text || c[-1] == '\n';
    size_t length = strcspn(c + 2, "}");
    fill_blank(out, c + 2, length, blanks, context);
    c += 2 + length + starts_line;
  }
}
