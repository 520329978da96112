/* Recognising, from its features alone, which call of an earlier trial clang is asking about. */
#ifndef CLI_TUNE_GUIDE_H
#define CLI_TUNE_GUIDE_H

#include "tune/trial.h"

typedef struct guide {
  const trial *trial; /* It may be NULL. */
  int cursor;         /* The site that is expected next. */
} guide;

/* LIKENESS_COUNT for a feature that changes with any decision in the module, and for the two that
 * may hold the heuristic. */
likeness likeness_of(const char *feature);

/* The site that is most like `s` and nearest the cursor, or NULL if the call is a new one. */
const site *follow_guide(guide *self, const site *s);

#endif
