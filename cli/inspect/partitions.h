/* Which ops run in which delegate. */
#ifndef CLI_INSPECT_PARTITIONS_H
#define CLI_INSPECT_PARTITIONS_H

#include <inlay/inspect.h>

#include "base/json.h"

void print_partitions(const inlay_model *model);
json_t *partitions_json(const inlay_model *model);

#endif
