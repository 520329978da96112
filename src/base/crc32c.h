/* The CRC-32C checksum. */
#ifndef INLAY_BASE_CRC32C_H
#define INLAY_BASE_CRC32C_H

#include <stddef.h>
#include <stdint.h>

/* `crc` is 0, or the result for the bytes that come before these. */
uint32_t inlay_crc32c(uint32_t crc, const void *data, size_t bytes);

#endif
