#include <string.h>

#include "base/memory.h"
#include "models.h"

enum { MOST_SHARDS = 4 };

static void put(wire *w, const void *data, size_t bytes) {
  w->data = reserve(w->data, w->bytes + bytes + 1, 1);
  if (bytes) memcpy(w->data + w->bytes, data, bytes);
  w->bytes += bytes;
}

static void put_varint(wire *w, uint64_t number) {
  for (; number > 127; number /= 128) put(w, &(uint8_t){number % 128 + 128}, 1);
  put(w, &(uint8_t){number}, 1);
}

void put_number_field(wire *w, int field, uint64_t number) {
  put_varint(w, field * 8);
  put_varint(w, number);
}

void put_bytes_field(wire *w, int field, const void *data, size_t bytes) {
  put_varint(w, field * 8 + 2);
  put_varint(w, bytes);
  put(w, data, bytes);
}

static void put_checksum(wire *w, wire of) {
  uint32_t crc = UINT32_MAX;
  for (size_t i = 0; i < 8 * of.bytes; i++)
    crc = crc / 2 ^ ((crc ^ (uint8_t)of.data[i / 8] >> i % 8) & 1 ? 0x82f63b78 : 0);
  put(w, &(uint32_t){(~crc >> 15 | ~crc << 17) + 0xa282ead8}, 4);
}

typedef struct table {
  wire file, block, blocks, key;
  int entries;
} table;

static void put_entry(wire *block, size_t shared, wire key, wire value) {
  put_varint(block, shared);
  put_varint(block, key.bytes - shared);
  put_varint(block, value.bytes);
  if (key.bytes) put(block, key.data + shared, key.bytes - shared);
  put(block, value.data, value.bytes);
}

/* Snappy, with a copy of each kind in turn wherever four bytes have come before. */
static wire compress(wire plain) {
  wire packed = {0};
  put_varint(&packed, plain.bytes);
  for (size_t at = 0, copies = 0; at < plain.bytes;) {
    uint32_t back = at + 4 <= plain.bytes ? at % 256 : 0;
    while (back && memcmp(plain.data + at - back, plain.data + at, 4) != 0) back--;
    if (back) {
      static const uint8_t tags[] = {1, 14, 15}, widths[] = {1, 2, 4};
      put(&packed, &tags[copies % 3], 1);
      put(&packed, &back, widths[copies++ % 3]);
    } else {
      put(&packed, at % 2 ? "\0" : "\xf0\0", 2 - at % 2);
      put(&packed, plain.data + at, 1);
    }
    at += back ? 4 : 1;
  }
  return packed;
}

/* Returns its handle. Only the first block is compressed. */
static wire put_block(wire *file, wire block) {
  wire handle = {0};
  put(&block, (uint32_t[]){0, 1}, 8);
  if (!file->bytes) block = compress(block);
  put_varint(&handle, file->bytes);
  put_varint(&handle, block.bytes);
  put(&block, &(uint8_t){!file->bytes}, 1);
  put(file, block.data, block.bytes);
  put_checksum(file, block);
  return handle;
}

static void end_block(table *t) {
  if (t->block.bytes) put_entry(&t->blocks, 0, t->key, put_block(&t->file, t->block));
  t->block = t->key = (wire){0};
}

static void add_entry(table *t, wire key, wire value) {
  size_t shared = 0;
  while (shared < key.bytes && shared < t->key.bytes && key.data[shared] == t->key.data[shared])
    shared++;
  put_entry(&t->block, shared, key, value);
  t->key = key;
  if (++t->entries % 2 == 0) end_block(t);
}

static wire describe(const saved_tensor *saved) {
  wire entry = {0}, shape = {0};
  for (int axis = 0; axis < saved->shape.count; axis++) {
    wire size = {0};
    put_number_field(&size, 1, saved->shape.at[axis]);
    put_bytes_field(&shape, 2, size.data, size.bytes);
  }
  put_number_field(&entry, 1, saved->type);
  put_bytes_field(&entry, 2, shape.data, shape.bytes);
  return entry;
}

/* Returns the bytes that the checksum covers. */
static wire put_strings(wire *shard, const char *const *strings, size_t count) {
  wire summed = {0};
  for (size_t i = 0; i < count; i++) {
    put_varint(shard, strlen(strings[i]));
    put(&summed, &(uint32_t){strlen(strings[i])}, 4);
  }
  put_checksum(&summed, summed);
  for (size_t i = 0; i < count; i++) put(&summed, strings[i], strlen(strings[i]));
  put(shard, summed.data + 4 * count, summed.bytes - 4 * count);
  return summed;
}

static wire store(const saved_tensor *saved, wire *shard) {
  size_t count = 1, offset = shard->bytes;
  for (int axis = 0; axis < saved->shape.count; axis++)
    count *= saved->slice && saved->slice[2 * axis + 1] >= 0 ? saved->slice[2 * axis + 1]
                                                             : saved->shape.at[axis];
  wire entry = describe(saved),
       summed = {(char *)saved->data, count * (saved->type == SAVED_BOOL ? 1 : 4)};
  if (saved->type == SAVED_STRING)
    summed = put_strings(shard, (const char *const *)saved->data, count);
  else
    put(shard, summed.data, summed.bytes);
  put_number_field(&entry, 3, saved->shard);
  put_number_field(&entry, 4, offset);
  put_number_field(&entry, 5, shard->bytes - offset);
  put_varint(&entry, 6 * 8 + 5);
  put_checksum(&entry, summed);
  return entry;
}

static wire key_of_slice(const saved_tensor *saved) {
  wire key = {0};
  put(&key, "", 1);
  put(&key, saved->key, strlen(saved->key));
  put(&key, (uint8_t[]){0, 1, 1, saved->shape.count}, 4);
  for (int i = 0; i < 2 * saved->shape.count; i++) {
    int number = saved->slice[i];
    if (number >= 64) put(&key, &(uint8_t){0xc0 + number / 256}, 1);
    put(&key, &(uint8_t){number < 64 ? 0x80 + number : number}, 1);
  }
  return key;
}

static void list_slice(wire *entry, const saved_tensor *saved) {
  wire slice = {0};
  for (int axis = 0; axis < saved->shape.count; axis++) {
    wire extent = {0};
    put_number_field(&extent, 1, saved->slice[2 * axis]);
    if (saved->slice[2 * axis + 1] >= 0) put_number_field(&extent, 2, saved->slice[2 * axis + 1]);
    put_bytes_field(&slice, 1, extent.data, extent.bytes);
  }
  put_bytes_field(entry, 7, slice.data, slice.bytes);
}

void write_checkpoint(const saved_tensor *all, int count, int shard_count) {
  table t = {0};
  wire shards[MOST_SHARDS] = {0}, header = {0};
  put_number_field(&header, 1, shard_count);
  add_entry(&t, (wire){0}, header);
  for (const saved_tensor *saved = all; saved < all + count; saved++)
    if (saved->slice) add_entry(&t, key_of_slice(saved), store(saved, &shards[saved->shard]));
  for (int i = 0; i < count;) {
    const saved_tensor *saved = &all[i];
    wire entry = saved->slice ? describe(saved) : store(saved, &shards[saved->shard]);
    for (; i < count && strcmp(all[i].key, saved->key) == 0; i++)
      if (saved->slice) list_slice(&entry, &all[i]);
    add_entry(&t, (wire){(char *)saved->key, strlen(saved->key)}, entry);
  }
  end_block(&t);
  wire footer = put_block(&t.file, (wire){0}), handle = put_block(&t.file, t.blocks);
  put(&footer, handle.data, handle.bytes);
  put(&footer, (char[40]){0}, 40 - footer.bytes);
  put(&footer, &(uint64_t){0xdb4775248b80fb57}, 8);
  put(&t.file, footer.data, footer.bytes);
  write_in_model("variables/variables.index", t.file.data, t.file.bytes);
  for (int i = 0; i < shard_count; i++) {
    put(&shards[i], "", 0);
    write_in_model(format("variables/variables.data-%05d-of-%05d", i, shard_count), shards[i].data,
                   shards[i].bytes);
  }
}

const char *restored(const char *name, const char *op, const char *type, const char *key,
                     const char *slice) {
  const char *assign = strcmp(op, "VariableV2") == 0 ? "Assign" : "AssignVariableOp";
  const char *code = strcmp(type, "float") == 0   ? "1"
                     : strcmp(type, "int32") == 0 ? "3"
                     : strcmp(type, "bool") == 0  ? "10"
                                                  : "7";
  return format(
      "%s%s%s%s", format("%s = %s dtype=%s;", name, op, type),
      format("%s/key = string 1 : '%s'; %s/slice = string 1 : '%s';", name, key, name, slice),
      format("%s/saved = RestoreV2 %s/key %s/key %s/slice dtypes={list{type:%s}};", name, name,
             name, name, code),
      format("restore_%s = %s %s %s/saved;", name, assign, name, name));
}
