/* Options structs, which start with their size. */
#ifndef INLAY_BASE_OPTIONS_H
#define INLAY_BASE_OPTIONS_H

#include "base/memory.h"

/* Copies as much of a host's options struct as both it and this release know, over the defaults. */
inlay_status inlay_read_options(void *options, size_t bytes, const void *given, inlay_error *error);

/* An empty pool over the allocator that options name. NULL selects the C library's. */
inlay_status inlay_start_pool(inlay_pool *pool, const inlay_allocator *allocator,
                              inlay_error *error);

#endif
