/* Seeded orders of examples. They take no memory, and any place can be asked for, so the data may
 * be of any size and a checkpoint needs only the seed. */
#ifndef CLI_TRAIN_ORDER_H
#define CLI_TRAIN_ORDER_H

#include <stddef.h>

#include "base/random.h"

/* For each `key`, a permutation of the numbers below `count`: a Feistel network on the next power
 * of four, applied again until the result is in range. */
static inline size_t shuffled(size_t place, size_t count, uint64_t key) {
  enum { ROUNDS = 6, LEAST_BITS = 3 };
  int bits = LEAST_BITS; /* In each half. Narrower halves favour some orders. */
  while ((count - 1) >> bits >> bits) bits++;
  uint64_t mask = ((uint64_t)1 << bits) - 1;
  do {
    uint64_t high = place >> bits, low = place & mask, state = key;
    for (int round = 0; round < ROUNDS; round++) {
      uint64_t mixed = high ^ (mix_bits(low ^ random_bits(&state)) & mask);
      high = low;
      low = mixed;
    }
    place = high << bits | low;
  } while (place >= count);
  return place;
}

#endif
