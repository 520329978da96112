/* The command's memory. A block lives until release() or release_all(), so an early return leaks
 * nothing. When memory runs out, the command says so and exits. */
#ifndef CLI_BASE_MEMORY_H
#define CLI_BASE_MEMORY_H

#include <stddef.h>

/* Zeroed, and never NULL, even for no items. */
void *allocate(size_t count, size_t item_bytes);

/* Returns `items` (at first NULL), perhaps moved, with room for `count`. New items are not set. */
void *reserve(void *items, size_t count, size_t item_bytes);

void release(void *memory);
void release_all(void);

_Noreturn void exit_out_of_memory(void);

#endif
