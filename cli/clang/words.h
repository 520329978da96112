/* Changing a compiler's command line. Each result is a new list. */
#ifndef CLI_CLANG_WORDS_H
#define CLI_CLANG_WORDS_H

#include "base/process.h"

/* Splits a line at blanks, minding quotes and backslashes. Unlike a shell it expands nothing, as is
 * the rule in a compile_commands.json. An open quote gives no words. */
text_list split_command(const char *line);

/* The flags go last, but ahead of any "--", after which every word is a file. */
text_list with_flags(text_list words, text_list flags);
#define WITH_FLAGS(words, ...)                                 \
  with_flags(words, (text_list){(const char *[]){__VA_ARGS__}, \
                                sizeof((const char *[]){__VA_ARGS__}) / sizeof(char *)})

/* The same, such that a command that has no use for them, as in linking, does not warn. */
text_list with_unobtrusive_flags(text_list words, text_list flags);

/* Without the flags that name what it writes: the object, dependency files and reports. */
text_list without_outputs(text_list words);

/* Just the compiler, with any launcher ahead of it. */
text_list compiler_of(text_list words);

/* Whether the last level of optimization that it names is -Oz. */
bool is_at_oz(text_list words);

/* What follows -o, or NULL. */
const char *output_of(text_list words);

#endif
