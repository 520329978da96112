/* This process and the compiler take turns, and the kernel would wake each on an idle core of its
 * own. That costs up to five times what a question does on one core, so they share the compiler's.
 * They do so for a moment at a time, which lets the kernel still balance a parallel build. */
#ifndef CLI_CLANG_SHARED_CORE_H
#define CLI_CLANG_SHARED_CORE_H

#include <sys/types.h>

typedef struct shared_core shared_core;

shared_core *shared_core_create(pid_t compiler);

/* Call it after an answer. It does nothing where the system does not allow it. */
void share_core(shared_core *self);

/* Parts the two if their moment is over. Returns the seconds until it next needs calling. */
double review_shared_core(shared_core *self);

/* The compiler may have ended. */
void shared_core_free(shared_core *self);

#endif
