#include "base/text.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"

char *format_list(const char *pattern, va_list arguments) {
  va_list again;
  va_copy(again, arguments);
  int length = vsnprintf(NULL, 0, pattern, again);
  va_end(again);
  if (length < 0) exit_out_of_memory();
  char *text = allocate((size_t)length + 1, 1);
  vsnprintf(text, (size_t)length + 1, pattern, arguments);
  return text;
}

char *format(const char *pattern, ...) {
  va_list arguments;
  va_start(arguments, pattern);
  char *text = format_list(pattern, arguments);
  va_end(arguments);
  return text;
}

void text_list_add(text_list *list, const char *item) {
  list->items = reserve(list->items, list->count + 1, sizeof *list->items);
  list->items[list->count++] = item;
}

void comma_list_add(comma_list *list, const char *item) {
  size_t room = strlen(item) + sizeof ", ";
  list->text = reserve(list->text, list->length + room, 1);
  list->length +=
      (size_t)snprintf(list->text + list->length, room, "%s%s", list->count++ ? ", " : "", item);
}

/* Returns the length of the character at `bytes`, or 0 if it is not valid UTF-8. */
static int decode_utf8(const unsigned char *bytes, uint32_t *code) {
  static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
  *code = bytes[0];
  if (bytes[0] < 0x80) return 1;
  if (bytes[0] < 0xc0 || bytes[0] >= 0xf8) return 0;
  int length = bytes[0] < 0xe0 ? 2 : bytes[0] < 0xf0 ? 3 : 4;
  *code &= 0x7fu >> length;
  for (int i = 1; i < length; i++) {
    if ((bytes[i] & 0xc0) != 0x80) return 0;
    *code = *code << 6 | (bytes[i] & 0x3f);
  }
  bool is_surrogate = *code >= 0xd800 && *code <= 0xdfff;
  return *code < smallest[length] || *code > 0x10ffff || is_surrogate ? 0 : length;
}

static bool is_control(uint32_t code) {
  bool changes_direction = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
  return code < 0x20 || (code >= 0x7f && code < 0xa0) || changes_direction;
}

static char *escape(const char *text, bool escape_controls) {
  char *escaped = allocate(strlen(text) + 1, 4), *end = escaped;
  for (const unsigned char *at = (const unsigned char *)text; *at;) {
    uint32_t code;
    int length = decode_utf8(at, &code);
    if (length == 0 || (escape_controls && is_control(code))) {
      end += snprintf(end, 5, "\\x%02x", *at++);
    } else {
      while (length--) *end++ = (char)*at++;
    }
  }
  return escaped;
}

char *valid_utf8(const char *text) { return escape(text, false); }

char *printable(const char *text) { return escape(text, true); }

const char *plural(size_t count) { return count == 1 ? "" : "s"; }

static char *with_unit(double value, const char *const units[4]) {
  int unit = 0;
  for (; value >= 999.5 && unit < 3; unit++) value /= 1000;
  int decimals = unit == 0 || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
  return format("%.*f%s", decimals, value, units[unit]);
}

char *bytes_text(double bytes) {
  return with_unit(bytes, (const char *const[]){" B", " kB", " MB", " GB"});
}

char *seconds_text(double seconds) {
  return with_unit(seconds * 1e9, (const char *const[]){" ns", " us", " ms", " s"});
}

char *count_text(double count) {
  return with_unit(count, (const char *const[]){"", " k", " M", " G"});
}
