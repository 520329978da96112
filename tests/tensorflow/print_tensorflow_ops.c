/* Copies docs/tensorflow-ops.md from its input, and writes the last section anew from the rows. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "formats/tensorflow/family.h"

enum { MAX_OPS = 1024, LINE_WIDTH = 100 };

static int by_name(const void *a, const void *b) {
  return strcmp(*(const char *const *)a, *(const char *const *)b);
}

int main(void) {
  static const char heading[] = "## The table\n";
  char line[1024];
  while (fgets(line, sizeof line, stdin) && strcmp(line, heading) != 0) printf("%s", line);

  static const char *names[MAX_OPS];
  size_t count = 0, column = 0;
  for (size_t i = 0; inlay_tf_family(i); i++)
    for (const tf_row *row = inlay_tf_family(i); row->name && count < MAX_OPS; row++)
      names[count++] = row->name;
  qsort((void *)names, count, sizeof *names, by_name);
  printf("%s\n`make ops-page` writes this list of its %zu ops.\n", heading, count);
  for (size_t i = 0; i < count; i++) {
    bool new_letter = !i || names[i][0] != names[i - 1][0];
    if (new_letter || column + strlen(names[i]) + strlen(" ``") > LINE_WIDTH)
      column = printf("\n%s`%s`", new_letter ? "- " : "  ", names[i]) - 1;
    else
      column += printf(" `%s`", names[i]);
  }
  putchar('\n');
  return fflush(stdout) != 0;
}
