/* What clang's own inliner would decide. Asked for that, clang 22 adds the feature
 * `inlining_default`. Clang 19 leaves that 0, and writes over `callee_basic_block_count`. */
#ifndef CLI_CLANG_HEURISTIC_H
#define CLI_CLANG_HEURISTIC_H

#include "clang/conversation.h"

#define HEURISTIC_FEATURE "inlining_default"
#define OVERWRITTEN_FEATURE "callee_basic_block_count"

/* Sets `*feature` to the one of those two that holds it, by compiling a small probe. Reports if the
 * compiler asks no questions. */
bool locate_heuristic(const child_command *command, const char **feature);

#endif
