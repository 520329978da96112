#include "options/options.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/report.h"

const char *parse_flag(const char *text, void *field) {
  *(bool *)field = true;
  return text ? "no value" : NULL;
}

const char *parse_text(const char *text, void *field) {
  *(const char **)field = text;
  return NULL;
}

const char *parse_repeated(const char *text, void *field) {
  text_list_add(field, text);
  return NULL;
}

const char *parse_uint64(const char *text, void *field) {
  char *end;
  errno = 0;
  *(uint64_t *)field = strtoull(text, &end, 10);
  bool ok = isdigit((unsigned char)*text) && !*end && !errno;
  return ok ? NULL : "a whole number from 0 to 2^64 - 1";
}

const char *parse_count(const char *text, void *field) {
  uint64_t count;
  if (parse_uint64(text, &count) || count < 1 || count > INT_MAX)
    return "a whole number from 1 to 2^31 - 1";
  *(int *)field = (int)count;
  return NULL;
}

const char *parse_seconds(const char *text, void *field) {
  char *end;
  double seconds = strtod(text, &end);
  if (*end || !isfinite(seconds) || seconds <= 0) return "a number of seconds above 0";
  *(double *)field = seconds;
  return NULL;
}

int usage_error(const command *self, const char *pattern, ...) {
  va_list arguments;
  va_start(arguments, pattern);
  report("%s; see inlay %s --help", format_list(pattern, arguments), self->name);
  va_end(arguments);
  return EXIT_USAGE;
}

static void print_option(const char *name, const char *value, const char *help) {
  printf("  %-20s %s\n", format("--%s %s", name, value ? value : ""), help);
}

static void print_help(const command *self, const option_group *groups) {
  printf("Usage: inlay %s%s [OPTIONS]\n\n%s.\n\nOptions:\n", self->name,
         self->operand ? format(" %s", self->operand) : "", self->summary);
  for (const option_group *group = groups; group->options; group++)
    for (const option *entry = group->options; entry->name; entry++)
      print_option(entry->name, entry->value, entry->help);
  print_option("help", NULL, "Show this help");
  printf("\nExamples:\n%s", self->examples);
}

static const option *find_option(const option_group *groups, const char *flag, void **field) {
  if (strncmp(flag, "--", 2) != 0) return NULL;
  for (const option_group *group = groups; group->options; group++) {
    for (const option *entry = group->options; entry->name; entry++) {
      if (strcmp(entry->name, flag + 2) != 0) continue;
      *field = (char *)group->settings + entry->offset;
      return entry;
    }
  }
  return NULL;
}

/* Parses the option at `**cursor`, and leaves the cursor on the last argument that it used. */
static int parse_option(const command *self, const option_group *groups, char ***cursor) {
  const char *argument = **cursor, *equals = strchr(argument, '=');
  const char *flag = equals ? format("%.*s", (int)(equals - argument), argument) : argument;
  void *field;
  const option *entry = find_option(groups, flag, &field);
  if (!entry) return usage_error(self, "unknown option %s", flag);

  const char *value = equals ? equals + 1 : NULL;
  if (entry->value && !value) {
    value = *++*cursor;
    if (!value || strncmp(value, "--", 2) == 0)
      return usage_error(self, "%s needs a value, as in %s %s", flag, flag, entry->value);
  }
  const char *expected = entry->parse(value, field);
  return expected ? usage_error(self, "%s takes %s, not \"%s\"", flag, expected, value) : 0;
}

const char *parse_arguments(const command *self, const option_group *groups, char **arguments,
                            int *status) {
  const char *operand = self->operand ? NULL : self->name;
  bool options_ended = false;
  *status = EXIT_SUCCESS;
  for (char **cursor = arguments; *cursor; cursor++) {
    if (options_ended || **cursor != '-') {
      if (operand)
        *status = usage_error(self, "unexpected argument \"%s\" after %s", *cursor, operand);
      operand = *cursor;
    } else if (strcmp(*cursor, "--") == 0) {
      options_ended = true;
    } else if (strcmp(*cursor, "--help") == 0 || strcmp(*cursor, "-h") == 0) {
      print_help(self, groups);
      return NULL;
    } else {
      *status = parse_option(self, groups, &cursor);
    }
    if (*status != EXIT_SUCCESS) return NULL;
  }
  if (!operand) *status = usage_error(self, "%s is missing", self->operand);
  return operand;
}
