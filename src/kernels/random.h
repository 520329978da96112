/* Sampling with Philox 4x32-10 (Salmon et al., 2011), used as TensorFlow Lite uses it. */
#ifndef INLAY_KERNELS_RANDOM_H
#define INLAY_KERNELS_RANDOM_H

#include "kernels/kernel.h"

/* A generator's whole state. The counter starts from its lowest word. */
typedef struct {
  uint32_t key[2], counter[4];
} random_state;

/* Buffers: logits as [rows][classes], a state; `draws` classes for each row, the next state.
 * An item is a row. Scratch holds a double for each class. */
typedef struct {
  int32_t rows, classes, draws, wide_indices;
} sample_params;
DECLARE_KERNEL(sample);

/* Buffers: a state; `count` floats, uniform in [0, 1) or standard normal, and the next state.
 * An item is four of the floats. */
typedef struct {
  int32_t count, normal;
} noise_params;
DECLARE_KERNEL(noise);

/* The same, for whole random words. */
DECLARE_KERNEL(random_bits);

KERNEL_INLINE void random_skip(random_state *state, uint64_t blocks) {
  for (int i = 0; i < 4; i++) {
    uint64_t sum = state->counter[i] + (blocks & UINT32_MAX);
    state->counter[i] = (uint32_t)sum;
    blocks = (blocks >> 32) + (sum >> 32);
  }
}

/* The next four random words. */
KERNEL_INLINE void random_block(random_state *state, uint32_t *words) {
  memcpy(words, state->counter, sizeof state->counter);
  for (uint32_t round = 0; round < 10; round++) {
    uint64_t first = (uint64_t)words[0] * 0xd2511f53u, second = (uint64_t)words[2] * 0xcd9e8d57u;
    words[0] = (uint32_t)(second >> 32) ^ words[1] ^ (state->key[0] + round * 0x9e3779b9u);
    words[1] = (uint32_t)second;
    words[2] = (uint32_t)(first >> 32) ^ words[3] ^ (state->key[1] + round * 0xbb67ae85u);
    words[3] = (uint32_t)first;
  }
  random_skip(state, 1);
}

#endif
