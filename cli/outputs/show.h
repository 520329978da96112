/* Results for a person to read. */
#ifndef CLI_OUTPUTS_SHOW_H
#define CLI_OUTPUTS_SHOW_H

#include "outputs/classes.h"

void show_results(const results *all, const class_ranking *ranking);

#endif
