/* Comparing what tuning made of each module with plain -Oz. */
#ifndef CLI_TUNE_SIZES_H
#define CLI_TUNE_SIZES_H

#include "tune/project.h"

typedef struct totals {
  json_int_t summed, merged, loaded;
  double seconds;
} totals;

typedef struct size_row {
  const char *name;
  json_int_t plain, tuned;
  double plain_seconds, seconds;
} size_row;

typedef struct comparison {
  size_row *rows; /* The most shrunken first. */
  int count, shrank, grew, skipped;
  totals plain, tuned;
} comparison;

static inline double percent_change(double before, double after) {
  return before > 0 ? 100 * (after - before) / before : 0;
}

/* Prints the comparison as text or JSON, and writes it as a page unless `html` is NULL. `results`
 * has for each module its outcome, or null. */
bool report_sizes(const project *p, const json_t *results, const char *html);

bool write_size_page(const comparison *c, const char *path);

#endif
