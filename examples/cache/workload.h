/* Made-up traffic for the cache: popular keys, and scans of keys that are never asked for again. */
#ifndef CACHE_WORKLOAD_H
#define CACHE_WORKLOAD_H

#include <stdint.h>

enum { REQUEST_COUNT = 20000 };

typedef struct request {
  int key;      /* Above 0. */
  int next_use; /* The next request for this key. If there is none, one that is far off. */
} request;

void make_requests(uint64_t seed, request requests[REQUEST_COUNT]);

#endif
