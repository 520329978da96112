/* A checkpoint's index: blocks of sorted keys, each of which shares a prefix with the one before.
 */
#include <string.h>

#include "base/crc32c.h"
#include "formats/savedmodel/reading.h"

enum { FOOTER_BYTES = 48, TRAILER_BYTES = 5, SNAPPY = 1 };

typedef struct table {
  sm_reader *r;
  inlay_mapping file;
  inlay_index *entries;
  uint64_t used; /* Bytes of the file, in the blocks that have been read. */
} table;

uint32_t inlay_sm_mask(uint32_t crc) { return (crc >> 15 | crc << 17) + 0xa282ead8; }

static ProtobufCBinaryData take(ProtobufCBinaryData *bytes, size_t count) {
  bytes->data += count;
  bytes->len -= count;
  return (ProtobufCBinaryData){count, bytes->data - count};
}

static uint32_t number_at(const uint8_t *at, size_t bytes) {
  uint32_t number = 0;
  memcpy(&number, at, bytes);
  return number;
}

static inlay_status damaged(const table *t, const char *fault) {
  inlay_tf_damaged(t->r->error, "the checkpoint's index, variables/variables.index, %s", fault);
  return INLAY_BAD_MODEL;
}

/* Snappy, which older releases of TensorFlow used: runs of new bytes, and copies of earlier ones.
 */
static bool expand(ProtobufCBinaryData in, ProtobufCBinaryData out) {
  size_t done = 0;
  while (in.len) {
    size_t tag = *take(&in, 1).data, kind = tag & 3, length = (tag >> 2) + 1;
    size_t width = kind == 3 ? 4 : kind ? kind : length > 60 ? length - 60 : 0;
    if (width > in.len) return false;
    uint64_t number = number_at(take(&in, width).data, width);
    if (!kind && width) length = number + 1;
    if (kind == 1) length = (tag >> 2 & 7) + 4, number |= tag >> 5 << 8;
    if (length > out.len - done || (kind ? !number || number > done : length > in.len))
      return false;
    const uint8_t *from = kind ? out.data + done - number : take(&in, length).data;
    while (length--) out.data[done++] = *from++;
  }
  return done == out.len;
}

static inlay_status decompress(const table *t, int method, ProtobufCBinaryData *block) {
  if (!method) return INLAY_OK;
  ProtobufCBinaryData in = *block;
  uint64_t bytes;
  if (method != SNAPPY || !inlay_tf_take_varint(&in, &bytes))
    return damaged(t, "has a block that is compressed in an unknown way");
  if (bytes / INLAY_MAX_SNAPPY_RATIO > in.len)
    return damaged(t, "has a block that expands past the limit of what Snappy can compress");
  block->len = bytes;
  SM_NEW(t->r, block->data, bytes);
  return expand(in, *block) ? INLAY_OK : damaged(t, "has a garbled block");
}

/* Gives the entries of the block that `handle` points to. */
static inlay_status find_block(table *t, ProtobufCBinaryData handle, ProtobufCBinaryData *block) {
  uint64_t offset, bytes, room = t->file.bytes - TRAILER_BYTES;
  if (!inlay_tf_take_varint(&handle, &offset) || !inlay_tf_take_varint(&handle, &bytes) ||
      offset > room || bytes > room - offset)
    return damaged(t, "points past its end");
  if ((t->used += bytes) > room) return damaged(t, "has blocks that overlap");
  const uint8_t *start = t->file.data + offset;
  if (inlay_sm_mask(inlay_crc32c(0, start, bytes + 1)) != number_at(start + bytes + 1, 4))
    return damaged(t, "fails its checksum");
  *block = (ProtobufCBinaryData){bytes, (uint8_t *)start};
  INLAY_TRY(decompress(t, start[bytes], block));
  /* It ends in places to start a search from, and their number. */
  uint64_t ending = 4;
  if (block->len >= 4) ending += UINT64_C(4) * number_at(block->data + block->len - 4, 4);
  if (ending > block->len) return damaged(t, "has a garbled block");
  block->len -= ending;
  return INLAY_OK;
}

/* `key` is the previous one, and then this one. */
static inlay_status take_entry(const table *t, ProtobufCBinaryData *block, ProtobufCBinaryData *key,
                               ProtobufCBinaryData *value) {
  uint64_t shared, added, bytes;
  if (!inlay_tf_take_varint(block, &shared) || !inlay_tf_take_varint(block, &added) ||
      !inlay_tf_take_varint(block, &bytes) || shared > key->len || added > block->len ||
      bytes > block->len - added)
    return damaged(t, "has a garbled entry");
  uint8_t *whole;
  SM_NEW(t->r, whole, shared + added);
  if (shared) memcpy(whole, key->data, shared);
  memcpy(whole + shared, take(block, added).data, added);
  *key = (ProtobufCBinaryData){shared + added, whole};
  *value = take(block, bytes);
  return INLAY_OK;
}

static inlay_status add_entries(const table *t, ProtobufCBinaryData block) {
  for (ProtobufCBinaryData key = {0}, *value; block.len;) {
    SM_NEW(t->r, value, 1);
    INLAY_TRY(take_entry(t, &block, &key, value));
    INLAY_TRY(inlay_sm_add_name(t->r, t->entries, (const char *)key.data, key.len, value));
  }
  return INLAY_OK;
}

inlay_status inlay_sm_read_table(sm_reader *r, inlay_mapping file, inlay_index *entries) {
  table t = {r, file, entries, 0};
  static const uint8_t mark[] = {0x57, 0xfb, 0x80, 0x8b, 0x24, 0x75, 0x47, 0xdb};
  if (file.bytes < FOOTER_BYTES ||
      memcmp(file.data + file.bytes - sizeof mark, mark, sizeof mark) != 0)
    return damaged(&t, "lacks the mark at its end, as a truncated file does");
  ProtobufCBinaryData footer = {FOOTER_BYTES, (uint8_t *)file.data + file.bytes - FOOTER_BYTES};
  uint64_t unused; /* The first handle is that of a block with no use. */
  for (int i = 0; i < 2; i++) inlay_tf_take_varint(&footer, &unused);
  ProtobufCBinaryData blocks, key = {0}, handle, block;
  INLAY_TRY(find_block(&t, footer, &blocks));
  while (blocks.len) {
    INLAY_TRY(take_entry(&t, &blocks, &key, &handle));
    INLAY_TRY(find_block(&t, handle, &block));
    INLAY_TRY(add_entries(&t, block));
  }
  return INLAY_OK;
}
