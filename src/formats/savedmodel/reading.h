/* What the files of this folder share while a model is being read. */
#ifndef INLAY_FORMATS_SAVEDMODEL_READING_H
#define INLAY_FORMATS_SAVEDMODEL_READING_H

#include "base/index.h"
#include "formats/savedmodel/reader.h"
#include "formats/tensorflow/messages.h"

typedef struct sm_reader {
  inlay_pool *pool;   /* The model's. */
  inlay_pool scratch; /* Freed when the program is whole. */
  inlay_error *error;
  const inlay_graph_file *file;
  inlay_program *program;
  inlay_saved_model *saved;
  struct sm_checkpoint *checkpoint; /* Once a tensor has been read from it. */

  const InlayTf__MetaGraph *meta;
  struct sm_body *graph;
  inlay_index functions, ops; /* Of sm_body, and of InlayTf__Op. */
  INLAY_LIST(struct sm_feed) assets;
  inlay_index resources_by_key;
  INLAY_LIST(struct sm_resource *) resources;
  inlay_index *trainable; /* Keys and names of variables, once they have been looked for. */
  bool sets_up;           /* The restore op and the init op are being translated. */
  bool is_stale; /* A variable that was taken for a constant has turned out to be written. */
} sm_reader;

/* Zeroed scratch memory, for the pointer at `items`. It is limited, and so limits the work too. */
inlay_status inlay_sm_allocate(sm_reader *r, void *items, size_t count, size_t size);
#define SM_NEW(r, pointer, count) \
  INLAY_TRY(inlay_sm_allocate(r, (void *)&(pointer), count, sizeof *(pointer)))

/* The same in the model's pool. */
inlay_status inlay_sm_allocate_kept(sm_reader *r, void *items, size_t count, size_t size);
#define SM_NEW_KEPT(r, pointer, count) \
  INLAY_TRY(inlay_sm_allocate_kept(r, (void *)&(pointer), count, sizeof *(pointer)))

#define SM_PUSH(r, list, item)                                                        \
  do {                                                                                \
    if (!INLAY_PUSH(&(r)->scratch, list, item)) return inlay_fail_memory((r)->error); \
  } while (0)

/* Text in scratch memory, and a copy in the model's pool. */
INLAY_PRINTF(3, 4) inlay_status inlay_sm_print(sm_reader *r, const char **text, const char *format,
                                               ...);
inlay_status inlay_sm_keep(sm_reader *r, const char *text, const char **kept);

#define SM_UNPACK(r, kind, binary, message)                                                \
  INLAY_TRY(inlay_tf_unpack(&(r)->scratch, &inlay_tf__##kind##__descriptor, (binary).data, \
                            (binary).len, (void *)&(message), (r)->error))

/* inlay_index_put(), in scratch memory. */
inlay_status inlay_sm_add_name(sm_reader *r, inlay_index *names, const char *name, size_t bytes,
                               const void *item);

/* text.c: turns a message's text form into its binary one. Fields that `kind` lacks are dropped. */
inlay_status inlay_sm_parse_text(sm_reader *r, const ProtobufCMessageDescriptor *kind,
                                 ProtobufCBinaryData *binary);

/* files.c: maps a file of the model's folder for as long as the model lives. */
inlay_status inlay_sm_map(sm_reader *r, const char *name, inlay_mapping *mapping);

/* files.c: makes a string of an asset's contents. */
inlay_status inlay_sm_read_asset(sm_reader *r, const char *name, inlay_tensor *tensor);

/* checkpoint.c: reads what RestoreV2 would for a key and a slice, into a tensor that has a type. */
inlay_status inlay_sm_restore(sm_reader *r, const char *key, const char *slice,
                              inlay_tensor *tensor);

/* checkpoint.c: the one string under a key, or no bytes if the key is absent. */
inlay_status inlay_sm_restore_text(sm_reader *r, const char *key, ProtobufCBinaryData *text);

/* table.c: adds each value of a checkpoint's index to `entries`, as a ProtobufCBinaryData. */
inlay_status inlay_sm_read_table(sm_reader *r, inlay_mapping file, inlay_index *entries);

/* table.c: a CRC-32C as checkpoints store it. */
uint32_t inlay_sm_mask(uint32_t crc);

#endif
