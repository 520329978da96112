#include "clang/words.h"

#include <string.h>

#include "base/files.h"
#include "base/memory.h"

#define BLANKS " \t\r\n"

text_list split_command(const char *line) {
  text_list words = {0};
  char *end = allocate(strlen(line) + 1, 1), quote = '\0';
  for (; *(line += strspn(line, BLANKS)); *end++ = '\0') {
    text_list_add(&words, end);
    for (; *line && (quote || !strchr(BLANKS, *line)); line++) {
      if (*line == '\\' && line[1] && (!quote || (quote == '"' && strchr("\"\\$`", line[1]))))
        *end++ = *++line;
      else if (quote ? *line == quote : *line == '"' || *line == '\'')
        quote ^= *line;
      else
        *end++ = *line;
    }
  }
  return quote ? (text_list){0} : words;
}

static void add_part(text_list *list, text_list words, size_t first, size_t end) {
  while (first < end) text_list_add(list, words.items[first++]);
}

static size_t end_of_flags(text_list words) {
  size_t end = 0;
  while (end < words.count && strcmp(words.items[end], "--") != 0) end++;
  return end;
}

text_list with_flags(text_list words, text_list flags) {
  text_list result = {0};
  size_t end = end_of_flags(words);
  add_part(&result, words, 0, end);
  add_part(&result, flags, 0, flags.count);
  add_part(&result, words, end, words.count);
  return result;
}

text_list with_unobtrusive_flags(text_list words, text_list flags) {
  if (!flags.count) return with_flags(words, flags);
  words = with_flags(WITH_FLAGS(words, "--start-no-unused-arguments"), flags);
  return WITH_FLAGS(words, "--end-no-unused-arguments");
}

static bool starts_with(const char *word, const char *start) {
  return strncmp(word, start, strlen(start)) == 0;
}

/* How many words, from this one on, are about an output. */
static size_t output_words(const char *word) {
  static const char *const with_value[] = {
      "-o", "-MF", "-MT", "-MQ", "-MJ", "--serialize-diagnostics", NULL};
  static const char *const alone[] = {"-MD",         "-MMD",         "-MP", "-Wp,-M",
                                      "-save-temps", "-ftime-trace", NULL};
  for (const char *const *flag = with_value; *flag; flag++)
    if (starts_with(word, *flag)) return strcmp(word, *flag) == 0 ? 2 : 1;
  for (const char *const *flag = alone; *flag; flag++)
    if (starts_with(word, *flag)) return 1;
  return 0;
}

/* The word after one of these belongs to another program, whatever it looks like. */
static bool passes_next_on(const char *word) {
  return strcmp(word, "-mllvm") == 0 || starts_with(word, "-X");
}

text_list without_outputs(text_list words) {
  text_list result = {0};
  size_t end = end_of_flags(words);
  for (size_t i = 0; i < end; i++) {
    size_t skipped = i && !passes_next_on(words.items[i - 1]) ? output_words(words.items[i]) : 0;
    if (skipped)
      i += skipped - 1;
    else
      text_list_add(&result, words.items[i]);
  }
  add_part(&result, words, end, words.count);
  return result;
}

text_list compiler_of(text_list words) {
  size_t end = 1;
  for (size_t i = 0; i < words.count && *words.items[i] != '-'; i++) {
    if (!strstr(file_name_of(words.items[i]), "clang")) continue;
    end = i + 1;
    break;
  }
  text_list result = {0};
  add_part(&result, words, 0, end);
  return result;
}

const char *output_of(text_list words) {
  for (size_t i = end_of_flags(words); i-- > 1;)
    if (strcmp(words.items[i - 1], "-o") == 0) return words.items[i];
  return NULL;
}

bool is_at_oz(text_list words) {
  while (words.count && strncmp(words.items[words.count - 1], "-O", 2) != 0) words.count--;
  return words.count && strcmp(words.items[words.count - 1], "-Oz") == 0;
}
