#include "base/crc32c.h"

#include <inlay/inlay.h>
#include <string.h>

static uint32_t add_bytes(uint32_t crc, const uint8_t *data, size_t bytes) {
  uint32_t table[256] = {0}, of_bit = 1;
  for (int bit = 128; bit; bit /= 2) {
    of_bit = (of_bit >> 1) ^ (of_bit & 1 ? 0x82f63b78 : 0);
    for (int high = 0; high < 256; high += 2 * bit) table[high + bit] = table[high] ^ of_bit;
  }
  for (size_t i = 0; i < bytes; i++) crc = (crc >> 8) ^ table[(crc ^ data[i]) & 255];
  return crc;
}

#ifdef __x86_64__
__attribute__((target("sse4.2"))) static uint32_t add_words(uint64_t crc, const uint8_t *data,
                                                            size_t count) {
  for (size_t i = 0; i < count; i++) {
    uint64_t word;
    memcpy(&word, data + i * sizeof word, sizeof word);
    crc = __builtin_ia32_crc32di(crc, word);
  }
  return (uint32_t)crc;
}
#endif

uint32_t inlay_crc32c(uint32_t crc, const void *data, size_t bytes) {
  const uint8_t *rest = data;
  crc = ~crc;
#ifdef __x86_64__
  if (bytes >= 8 && inlay_isa_available(INLAY_ISA_AVX2)) {
    crc = add_words(crc, rest, bytes / 8);
    rest += bytes / 8 * 8;
    bytes %= 8;
  }
#endif
  return ~(bytes ? add_bytes(crc, rest, bytes) : crc);
}
