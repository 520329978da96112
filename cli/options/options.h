/* Command-line options. One table both parses them and prints their help. */
#ifndef CLI_OPTIONS_OPTIONS_H
#define CLI_OPTIONS_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>

#include "base/text.h"
#include "options/command.h"

/* Stores `text` in `field` and returns NULL, or returns what it expected instead. */
typedef const char *option_parser(const char *text, void *field);

typedef struct option {
  const char *name;
  const char *value; /* What help calls the value; NULL for a flag. */
  option_parser *parse;
  size_t offset; /* Of the field, in the group's settings. */
  const char *help;
} option;

/* Commands share groups. A table of options, and a list of groups, ends in {0}. */
typedef struct option_group {
  const option *options;
  void *settings;
} option_group;

option_parser parse_flag;     /* bool */
option_parser parse_text;     /* const char * */
option_parser parse_repeated; /* text_list */
option_parser parse_count;    /* int, at least 1 */
option_parser parse_uint64;   /* uint64_t */
option_parser parse_seconds;  /* double, above 0 */

/* Fills the groups' settings and returns the operand. After help or wrong usage it returns NULL,
 * and `*status` is what to exit with. A command with no operand gets its own name instead. */
const char *parse_arguments(const command *self, const option_group *groups, char **arguments,
                            int *status);

/* Reports, with a pointer to the command's help, and returns EXIT_USAGE. */
PRINTF_LIKE(2) int usage_error(const command *self, const char *pattern, ...);

#endif
