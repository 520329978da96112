/* The numbers of the format that reading and writing share. Each list of slots ends in its length.
 */
#ifndef INLAY_FORMATS_TFLITE_SCHEMA_H
#define INLAY_FORMATS_TFLITE_SCHEMA_H

#include <inlay/inlay.h>
#include <string.h>

#include "base/limits.h"

#define TFLITE_MARK "TFL3"
#define CIRCLE_MARK "CIR0"
enum { TFLITE_VERSION = 3, CIRCLE_VERSION = 0, TFLITE_DATA_ALIGNMENT = 16 };

enum {
  MODEL_VERSION,
  MODEL_CODES,
  MODEL_SUBGRAPHS,
  MODEL_DESCRIPTION,
  MODEL_BUFFERS,
  MODEL_METADATA = 6,
  MODEL_SIGNATURES,
  MODEL_SLOTS = 10
};
enum {
  SUBGRAPH_TENSORS,
  SUBGRAPH_INPUTS,
  SUBGRAPH_OUTPUTS,
  SUBGRAPH_OPERATORS,
  SUBGRAPH_NAME,
  SUBGRAPH_EXTRA, /* In a .tflite, an int for debuggers. In a .circle, a byte: channels first. */
  SUBGRAPH_SLOTS
};
enum { SIGNATURE_INPUTS, SIGNATURE_OUTPUTS, SIGNATURE_KEY, SIGNATURE_SUBGRAPH = 4 };
enum { MAPPING_NAME, MAPPING_TENSOR };
enum { METADATA_NAME, METADATA_BUFFER };
enum { BUFFER_DATA, BUFFER_OFFSET, BUFFER_SIZE };
enum {
  TENSOR_SHAPE,
  TENSOR_TYPE,
  TENSOR_BUFFER,
  TENSOR_NAME,
  TENSOR_QUANTIZATION,
  TENSOR_IS_VARIABLE,
  TENSOR_SPARSITY,
  TENSOR_SIGNATURE,
  TENSOR_HAS_RANK
};
enum { CODE_OLD_BUILTIN, CODE_CUSTOM, CODE_VERSION, CODE_BUILTIN };
enum {
  OPERATOR_CODE,
  OPERATOR_INPUTS,
  OPERATOR_OUTPUTS,
  OPERATOR_OPTIONS_TYPE,
  OPERATOR_OPTIONS,
  OPERATOR_CUSTOM_OPTIONS,
  OPERATOR_INTERMEDIATES = 8,
  OPERATOR_LARGE_OFFSET,
  OPERATOR_OPTIONS_2 = 12,
  OPERATOR_SLOTS = 14
};

enum { PADDING_SAME, PADDING_VALID };
enum { NO_ACTIVATION, RELU, RELU_N1_TO_1, RELU6 };
enum { DENSE_ACTIVATION, DENSE_WEIGHTS_FORMAT, DENSE_KEEPS_AXES, DENSE_ASYMMETRIC };
enum { WEIGHTS_PLAIN, WEIGHTS_SHUFFLED };

static inline inlay_type tflite_type_of(int code) {
  static const inlay_type types[] = {
      INLAY_FLOAT32, INLAY_FLOAT16,    INLAY_INT32,  INLAY_UINT8,     INLAY_INT64,
      INLAY_STRING,  INLAY_BOOL,       INLAY_INT16,  INLAY_COMPLEX64, INLAY_INT8,
      INLAY_FLOAT64, INLAY_COMPLEX128, INLAY_UINT64, INLAY_RESOURCE,  INLAY_VARIANT,
      INLAY_UINT32,  INLAY_UINT16,     INLAY_INT4,   INLAY_BFLOAT16};
  return (size_t)code < INLAY_COUNT(types) ? types[code] : INLAY_TYPE_UNKNOWN;
}

static inline int tflite_code_of(inlay_type type) {
  int code = 0;
  while (tflite_type_of(code) != type && tflite_type_of(code) != INLAY_TYPE_UNKNOWN) code++;
  return code;
}

/* The suffix of a path chooses between the two formats. */
static inline bool tflite_names_circle(const char *path) {
  const char *suffix = strrchr(path, '.');
  return suffix && strcmp(suffix, ".circle") == 0;
}

#endif
