/* The pipe protocol names no function. Clang's optimization record does, afterwards. */
#ifndef CLI_TUNE_REMARKS_H
#define CLI_TUNE_REMARKS_H

#include "tune/trial.h"

/* Finds or adds a name. A copy that a later pass made, such as f.cold, counts as f. */
int function_number(json_t *functions, const char *name, size_t length);

/* Sets the caller and the callee of each site. */
bool read_remarks(workbench *bench, const char *path, trial *t);

#endif
