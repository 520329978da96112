/* Reading tensors, and slices of them, from a checkpoint's shards. */
#include <stdlib.h>
#include <string.h>

#include "base/crc32c.h"
#include "formats/savedmodel/reading.h"

enum { MOST_SHARDS = 99999, LONGEST_NUMBER = 10 };

typedef struct sm_checkpoint {
  inlay_index entries;
  int shard_count;
  struct shard {
    const char *name; /* NULL until it is mapped. */
    inlay_mapping file;
  } *shards;
} sm_checkpoint;

/* A part of a tensor. */
typedef struct box {
  inlay_shape shape;
  int64_t start[INLAY_MAX_RANK];
} box;

static inlay_status find_entry(sm_reader *r, const char *key, size_t bytes,
                               InlayTf__BundleEntry **entry) {
  const ProtobufCBinaryData *value = inlay_index_get(&r->checkpoint->entries, key, bytes);
  *entry = NULL;
  if (value) SM_UNPACK(r, bundle_entry, *value, *entry);
  return INLAY_OK;
}

static inlay_status open_checkpoint(sm_reader *r) {
  if (r->checkpoint) return INLAY_OK;
  sm_checkpoint *c;
  inlay_mapping index;
  SM_NEW(r, c, 1);
  INLAY_TRY(inlay_sm_map(r, "variables/variables.index", &index));
  INLAY_TRY(inlay_sm_read_table(r, index, &c->entries));
  const ProtobufCBinaryData *value = inlay_index_get(&c->entries, "", 0);
  InlayTf__BundleHeader *header = NULL;
  if (value) SM_UNPACK(r, bundle_header, *value, header);
  if (!header || header->num_shards < 1 || header->num_shards > MOST_SHARDS)
    return inlay_tf_damaged(r->error, "the checkpoint's index has no sound header");
  if (header->endianness)
    return inlay_fail(r->error, INLAY_UNSUPPORTED,
                      "the checkpoint is big-endian; save it on a little-endian machine");
  c->shard_count = header->num_shards;
  SM_NEW(r, c->shards, c->shard_count);
  r->checkpoint = c;
  return INLAY_OK;
}

static inlay_status find_bytes(sm_reader *r, const InlayTf__BundleEntry *entry,
                               ProtobufCBinaryData *bytes) {
  const sm_checkpoint *c = r->checkpoint;
  if (entry->shard_id < 0 || entry->shard_id >= c->shard_count)
    return inlay_tf_damaged(r->error, "it is in shard %d, but the checkpoint has %d",
                            entry->shard_id, c->shard_count);
  struct shard *shard = &c->shards[entry->shard_id];
  if (!shard->name) {
    INLAY_TRY(inlay_sm_print(r, &shard->name, "variables/variables.data-%05d-of-%05d",
                             entry->shard_id, c->shard_count));
    inlay_status status = inlay_sm_map(r, shard->name, &shard->file);
    if (status != INLAY_OK) return inlay_error_prefix(r->error, "checkpoint shard"), status;
  }
  uint64_t offset = entry->offset, size = entry->size;
  if (offset > shard->file.bytes || size > shard->file.bytes - offset)
    return inlay_tf_damaged(r->error, "the checkpoint's shard %s is truncated, at %zu bytes",
                            shard->name, shard->file.bytes);
  *bytes = (ProtobufCBinaryData){size, size ? (uint8_t *)shard->file.data + offset : NULL};
  return INLAY_OK;
}

static inlay_status check_sum(sm_reader *r, const InlayTf__BundleEntry *entry, uint32_t crc) {
  if (inlay_sm_mask(crc) == entry->crc32c) return INLAY_OK;
  return inlay_tf_damaged(r->error, "its bytes in the checkpoint's shard %s fail their checksum",
                          r->checkpoint->shards[entry->shard_id].name);
}

static inlay_status refuse_size(sm_reader *r) {
  inlay_tf_damaged(r->error, "its size in the checkpoint does not fit its shape");
  return INLAY_BAD_MODEL;
}

/* The lengths come first, then a checksum of those, then the bytes. */
static inlay_status read_strings(sm_reader *r, const InlayTf__BundleEntry *entry, size_t count,
                                 ProtobufCBinaryData **strings) {
  ProtobufCBinaryData rest = {0};
  uint32_t *lengths;
  INLAY_TRY(find_bytes(r, entry, &rest));
  if (count > rest.len) return refuse_size(r);
  SM_NEW(r, *strings, count);
  SM_NEW(r, lengths, count);
  uint64_t total = sizeof(uint32_t), length;
  for (size_t i = 0; i < count; i++, total += length) {
    if (!inlay_tf_take_varint(&rest, &length) || length > UINT32_MAX) return refuse_size(r);
    lengths[i] = (uint32_t)length;
  }
  if (total != rest.len) return refuse_size(r);
  uint8_t *next = rest.data + sizeof(uint32_t);
  for (size_t i = 0; i < count; next += lengths[i++])
    (*strings)[i] = (ProtobufCBinaryData){lengths[i], next};
  uint32_t crc = inlay_crc32c(0, lengths, count * sizeof *lengths);
  return check_sum(r, entry, inlay_crc32c(crc, rest.data, rest.len));
}

/* Reads an entry that is not in slices, into a tensor that has its form. */
static inlay_status read_whole(sm_reader *r, const InlayTf__BundleEntry *entry,
                               inlay_tensor *tensor) {
  if (tensor->form.type == INLAY_STRING) {
    ProtobufCBinaryData *strings;
    INLAY_TRY(read_strings(r, entry, inlay_tensor_count(tensor), &strings));
    return inlay_tf_fill_strings(r->pool, strings, inlay_tensor_count(tensor), tensor, r->error);
  }
  ProtobufCBinaryData bytes = {0};
  INLAY_TRY(find_bytes(r, entry, &bytes));
  if (bytes.len != inlay_form_bytes(&tensor->form)) return refuse_size(r);
  tensor->data = bytes.data;
  return check_sum(r, entry, inlay_crc32c(0, bytes.data, bytes.len));
}

static bool lies_within(const box *part, const inlay_shape *whole) {
  for (int axis = 0; axis < whole->rank; axis++)
    if (part->start[axis] < 0 || part->shape.dim[axis] < 0 ||
        part->start[axis] > whole->dim[axis] - part->shape.dim[axis])
      return false;
  return true;
}

/* Such as "22 4 0,8:-": the whole shape, and then for each axis a start and a length, or all. */
static bool parse_slice(const char *text, const inlay_shape *whole, box *part) {
  char *next = (char *)text;
  *part = (box){.shape = *whole};
  if (!*text) return true;
  for (int axis = 0; axis < whole->rank; axis++)
    if (strtoll(next, &next, 10) != whole->dim[axis] || *next++ != ' ') return false;
  for (int axis = 0; axis < whole->rank; axis++) {
    if (axis && *next++ != ':') return false;
    if (*next == '-') {
      next++;
      continue;
    }
    part->start[axis] = strtoll(next, &next, 10);
    if (*next++ != ',') return false;
    part->shape.dim[axis] = strtoll(next, &next, 10);
  }
  return !*next && lies_within(part, whole);
}

/* Spells -1, or a size, so that keys sort as the numbers do. */
static char *put_ordered(char *at, int64_t number) {
  if (number < 0) return *at = 0x7f, at + 1;
  int bytes = 1;
  while (number >> (7 * bytes - 1)) bytes++;
  uint64_t marked = (uint64_t)number | ((UINT64_C(1) << bytes) - 1) << 7 * bytes;
  while (bytes--) *at++ = (char)(marked >> 8 * bytes);
  return at;
}

static inlay_status find_slice(sm_reader *r, const char *key, const inlay_shape *whole,
                               const InlayTf__BundleEntry__Slice *slice, box *part,
                               InlayTf__BundleEntry **entry) {
  bool sound = slice->n_extent == (size_t)whole->rank;
  *part = (box){.shape = *whole};
  for (int axis = 0; sound && axis < whole->rank; axis++) {
    part->start[axis] = slice->extent[axis]->start;
    if (slice->extent[axis]->has_length_case) part->shape.dim[axis] = slice->extent[axis]->length;
  }
  *entry = NULL;
  if (sound && lies_within(part, whole)) {
    char *name;
    SM_NEW(r, name, strlen(key) + (size_t)2 * LONGEST_NUMBER * (INLAY_MAX_RANK + 1));
    char *end = stpcpy(name + 1, key) + 1;
    *end++ = 1;
    if (whole->rank) *end++ = 1;
    *end++ = (char)whole->rank;
    for (int axis = 0; axis < whole->rank; axis++) {
      end = put_ordered(end, part->start[axis]);
      end = put_ordered(end, slice->extent[axis]->has_length_case ? part->shape.dim[axis] : -1);
    }
    INLAY_TRY(find_entry(r, name, end - name, entry));
  }
  if (*entry) return INLAY_OK;
  return inlay_tf_damaged(r->error, "the checkpoint lacks one of its slices"), INLAY_BAD_MODEL;
}

static box overlap_of(const box *a, const box *b) {
  box both = *a;
  for (int axis = 0; axis < a->shape.rank; axis++) {
    both.start[axis] = inlay_max(a->start[axis], b->start[axis]);
    int64_t end =
        inlay_min(a->start[axis] + a->shape.dim[axis], b->start[axis] + b->shape.dim[axis]);
    both.shape.dim[axis] = inlay_max(end - both.start[axis], 0);
  }
  return both;
}

/* Where element `index` of `part` is among the elements of `outer`. */
static size_t position_in(const box *outer, const box *part, int64_t index) {
  int64_t position = 0, stride = 1;
  for (int axis = part->shape.rank - 1; axis >= 0; axis--) {
    position += stride * (part->start[axis] - outer->start[axis] + index % part->shape.dim[axis]);
    index /= part->shape.dim[axis];
    stride *= outer->shape.dim[axis];
  }
  return (size_t)position;
}

/* The wanted part of a tensor, as stored parts fill it. */
typedef struct gathering {
  box wanted;
  inlay_tensor *tensor;
  int64_t missing; /* Elements. */
} gathering;

static inlay_status gather(sm_reader *r, gathering *g, const InlayTf__BundleEntry *entry,
                           const box *stored) {
  box both = overlap_of(&g->wanted, stored);
  int64_t count = inlay_shape_count(&both.shape);
  if (!count || (g->missing -= count) < 0) return INLAY_OK;
  inlay_tensor part = {.form = {g->tensor->form.type, stored->shape, 0}}, *tensor = g->tensor;
  INLAY_TRY(read_whole(r, entry, &part));
  size_t size = inlay_type_size(part.form.type);
  /* A shard packs its tensors with no padding, so only some can be used where they lie. */
  if (!tensor->data && !g->missing && inlay_shape_equal(&stored->shape, &both.shape) &&
      (!size || (uintptr_t)part.data % size == 0)) {
    tensor->form = part.form;
    tensor->data = part.data;
    return INLAY_OK;
  }
  if (!size)
    return inlay_fail(r->error, INLAY_UNSUPPORTED,
                      "its strings are stored in slices; save it without partitioning");
  if (!tensor->data) {
    tensor->data = inlay_pool_data(r->pool, inlay_form_bytes(&tensor->form));
    if (!tensor->data) return inlay_fail_memory(r->error);
    memset(tensor->data, 0, inlay_form_bytes(&tensor->form));
  }
  int64_t row = both.shape.rank ? both.shape.dim[both.shape.rank - 1] : 1;
  for (int64_t i = 0; i < count; i += row)
    memcpy((char *)tensor->data + size * position_in(&g->wanted, &both, i),
           (char *)part.data + size * position_in(stored, &both, i), size * row);
  return INLAY_OK;
}

static inlay_status restore(sm_reader *r, const char *key, const char *slice,
                            inlay_tensor *tensor) {
  InlayTf__BundleEntry *entry, *part;
  inlay_form whole;
  INLAY_TRY(find_entry(r, key, strlen(key), &entry));
  if (!entry) return inlay_tf_damaged(r->error, "the checkpoint lacks it");
  INLAY_TRY(inlay_tf_convert_form((int)entry->dtype, entry->shape, &whole, r->error));
  gathering g = {.tensor = tensor};
  if (whole.type != tensor->form.type || !parse_slice(slice, &whole.shape, &g.wanted))
    return inlay_tf_damaged(r->error, "it is %s in the checkpoint, which does not fit the graph",
                            inlay_form_text(&whole).text);
  tensor->form.shape = g.wanted.shape;
  g.missing = inlay_shape_count(&g.wanted.shape);
  if (!g.missing) return inlay_sm_allocate_kept(r, (void *)&tensor->data, 0, 1);
  box stored = {.shape = whole.shape};
  if (!entry->n_slices) INLAY_TRY(gather(r, &g, entry, &stored));
  for (size_t i = 0; i < entry->n_slices; i++) {
    INLAY_TRY(find_slice(r, key, &whole.shape, entry->slices[i], &stored, &part));
    INLAY_TRY(gather(r, &g, part, &stored));
  }
  return g.missing ? inlay_tf_damaged(r->error, "the checkpoint's slices do not add up to it")
                   : INLAY_OK;
}

inlay_status inlay_sm_restore(sm_reader *r, const char *key, const char *slice,
                              inlay_tensor *tensor) {
  INLAY_TRY(open_checkpoint(r));
  inlay_status status = restore(r, key, slice, tensor);
  if (status != INLAY_OK) inlay_error_prefix(r->error, "variable '%.200s'", key);
  return status;
}

inlay_status inlay_sm_restore_text(sm_reader *r, const char *key, ProtobufCBinaryData *text) {
  InlayTf__BundleEntry *entry;
  INLAY_TRY(open_checkpoint(r));
  INLAY_TRY(find_entry(r, key, strlen(key), &entry));
  ProtobufCBinaryData *strings = &(ProtobufCBinaryData){0};
  if (entry) INLAY_TRY(read_strings(r, entry, 1, &strings));
  *text = *strings;
  return INLAY_OK;
}
