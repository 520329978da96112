#include "workload.h"

enum { POPULAR_KEYS = 320, SCAN_LENGTH = 300, REQUESTS_BETWEEN_SCANS = 400 };

static double next_fraction(uint64_t *state) {
  *state = *state * 6364136223846793005U + 1442695040888963407U;
  return (double)(*state >> 11) / 0x1p53;
}

void make_requests(uint64_t seed, request requests[REQUEST_COUNT]) {
  int scanned = POPULAR_KEYS, scan_left = 0;
  for (int now = 0; now < REQUEST_COUNT; now++) {
    if (!scan_left && next_fraction(&seed) * REQUESTS_BETWEEN_SCANS < 1) scan_left = SCAN_LENGTH;
    double fraction = next_fraction(&seed); /* Its square favours the low keys. */
    requests[now].key = scan_left ? ++scanned : 1 + (int)(POPULAR_KEYS * fraction * fraction);
    if (scan_left) scan_left--;
  }
  int next_use[POPULAR_KEYS + 1] = {0};
  for (int now = REQUEST_COUNT - 1; now >= 0; now--) {
    int key = requests[now].key, next = key <= POPULAR_KEYS ? next_use[key] : 0;
    requests[now].next_use = next ? next : now + REQUEST_COUNT;
    if (key <= POPULAR_KEYS) next_use[key] = now;
  }
}
