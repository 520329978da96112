#include "base/options.h"

#include <string.h>

#include "base/error.h"

inlay_status inlay_read_options(void *options, size_t bytes, const void *given,
                                inlay_error *error) {
  if (!given) return INLAY_OK;
  size_t size = *(const size_t *)given;
  if (size < sizeof size || size > 4096)
    return inlay_fail(error, INLAY_BAD_ARGUMENT,
                      "the options have no valid size; start them from their _INIT macro");
  memcpy(options, given, size < bytes ? size : bytes);
  return INLAY_OK;
}

inlay_status inlay_start_pool(inlay_pool *pool, const inlay_allocator *allocator,
                              inlay_error *error) {
  *pool = (inlay_pool){.allocator = allocator ? *allocator : inlay_default_allocator()};
  if (pool->allocator.allocate && pool->allocator.release) return INLAY_OK;
  return inlay_fail(error, INLAY_BAD_ARGUMENT, "the allocator needs both of its functions");
}
