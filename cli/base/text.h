/* Making strings. Each result is a block of base/memory.h. */
#ifndef CLI_BASE_TEXT_H
#define CLI_BASE_TEXT_H

#include <stdarg.h>
#include <stddef.h>

#define PRINTF_LIKE(position) __attribute__((format(printf, position, (position) + 1)))

PRINTF_LIKE(1) char *format(const char *pattern, ...);
__attribute__((format(printf, 1, 0))) char *format_list(const char *pattern, va_list arguments);

/* Start from {0}. The items are borrowed. */
typedef struct text_list {
  const char **items;
  size_t count;
} text_list;

void text_list_add(text_list *list, const char *item);

/* Items joined by commas. Start from {0}; `text` is NULL until there is an item. */
typedef struct comma_list {
  char *text;
  size_t length;
  int count;
} comma_list;

void comma_list_add(comma_list *list, const char *item);

/* A copy in which each byte that is not part of valid UTF-8 is spelled \xNN. */
char *valid_utf8(const char *text);

/* The same, and so are characters that would steer a terminal or reorder a line. */
char *printable(const char *text);

/* "" for one, else "s". */
const char *plural(size_t count);

/* Three digits and a unit: "1.25 MB", "480 ns", "12.5 M". */
char *bytes_text(double bytes);
char *seconds_text(double seconds);
char *count_text(double count);

#endif
