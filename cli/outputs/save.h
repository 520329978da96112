/* Results in the formats that programs read. */
#ifndef CLI_OUTPUTS_SAVE_H
#define CLI_OUTPUTS_SAVE_H

#include <stdio.h>

#include "outputs/results.h"

void write_results_csv(FILE *stream, const results *all);
void write_results_json(FILE *stream, const results *all);

/* Stores a `const char *` whose extension save_results() knows. */
option_parser parse_results_path;

/* The file appears only when it is complete. */
bool save_results(const char *path, const results *all);

#endif
