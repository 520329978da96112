/* What the parts of the reader share. */
#ifndef INLAY_FORMATS_TFLITE_READING_H
#define INLAY_FORMATS_TFLITE_READING_H

#include "base/index.h"
#include "formats/tflite/flatbuffer.h"
#include "formats/tflite/schema.h"
#include "graph/program.h"

typedef struct tflite_reader tflite_reader;

/* Reads the custom ops that have no row. */
typedef struct tflite_extension {
  /* The instruction is unsupported, and stays so unless this can run it. */
  inlay_status (*read)(tflite_reader *r, fb_vector options, const inlay_function *function,
                       inlay_instruction *instruction);
  void (*finish)(inlay_program *program); /* Once every subgraph has been read. */
} tflite_extension;

struct tflite_reader {
  const tflite_extension *extension; /* Or NULL. */
  fb_file file;
  bool circle;
  inlay_pool *pool;
  inlay_program *program;
  inlay_error *error;
  fb_vector buffers;
  const void **buffer_data; /* Each buffer, once a tensor has used it. */
  struct tflite_code *codes;
  int code_count;
  inlay_index resource_numbers;
};

/* Fails with INLAY_BAD_MODEL, and adds the remedy. */
INLAY_PRINTF(2, 3) inlay_status inlay_tflite_damaged(tflite_reader *r, const char *format, ...);

/* Sets `*items` to zeroed room. Tables can share their contents, so a small file could ask for a
 * vast amount; past a multiple of the file's size this fails. */
inlay_status inlay_tflite_allocate(tflite_reader *r, void *items, size_t count, size_t size);

/* Reads a list of tensor indices, each in [least, tensor_count). */
inlay_status inlay_tflite_read_indices(tflite_reader *r, fb_vector list, int least,
                                       int tensor_count, const int32_t **indices, int *count);

/* Sets the tensor's data from the elements that a sparse buffer stores. */
inlay_status inlay_tflite_densify(tflite_reader *r, fb_table sparsity, const uint8_t *stored,
                                  size_t bytes, inlay_tensor *tensor);

/* Sets the data and the room of a tensor of strings. */
inlay_status inlay_tflite_read_strings(tflite_reader *r, const uint8_t *stored, size_t bytes,
                                       inlay_tensor *tensor);

/* The bytes of a buffer, wherever in the file they are. */
const uint8_t *inlay_tflite_buffer_bytes(fb_table buffer, size_t *bytes);

inlay_status inlay_tflite_read_tensor(tflite_reader *r, fb_table table, inlay_tensor *tensor);

/* The scales of blocks are another tensor, so this waits until all of them have been read. */
inlay_status inlay_tflite_read_blocks(tflite_reader *r, fb_table table,
                                      const inlay_function *function, inlay_tensor *tensor);

inlay_status inlay_tflite_read_codes(tflite_reader *r, fb_vector codes);
inlay_status inlay_tflite_read_operator(tflite_reader *r, fb_table table,
                                        const inlay_function *function,
                                        inlay_instruction *instruction);

/* The options of an instruction that has a row. They serve only while the file is being read. */
fb_table inlay_tflite_options(const inlay_instruction *instruction);

inlay_status inlay_tflite_find_set_rows(tflite_reader *r, const inlay_function *function);

/* Finds the subgraphs or the resource that an operator names. `variant` is its row's. */
inlay_status inlay_tflite_link(tflite_reader *r, fb_table table, int variant, fb_table options,
                               inlay_instruction *instruction);
inlay_status inlay_tflite_check_calls(tflite_reader *r); /* Once every subgraph has been read. */

#endif
