/* How each TensorFlow Lite builtin becomes graph nodes: a row, and a builder that rows may share.
 */
#ifndef INLAY_FORMATS_TFLITE_ROWS_H
#define INLAY_FORMATS_TFLITE_ROWS_H

#include "formats/tflite/flatbuffer.h"
#include "formats/tflite/schema.h"
#include "graph/program.h"
#include "ops/quantized_product.h"
#include "ops/resize.h"
#include "ops/shaping.h"
#include "ops/window.h"

typedef struct tflite_op {
  inlay_builder *b;
  inlay_site *site;
  inlay_value **in; /* The required ones are not NULL. */
  fb_table options; /* Absent if the file has none, or another kind. */
  int variant;
  fb_vector custom_options;
} tflite_op;

enum { TFLITE_MANY = -1, TFLITE_ANY = -2 };

enum {
  TFLITE_MOVES = 1 << 0,     /* It works on stored elements, so it serves quantized ones too. */
  TFLITE_QUANTIZED = 1 << 1, /* It stands in for the plain row where an operand is quantized. */
  TFLITE_COMPLEX = 1 << 2,   /* Its operands may be complex. */
  TFLITE_STRINGS = 1 << 3,   /* Its operands may be strings. */
  TFLITE_HANDLES = 1 << 4,   /* Its operands may be the handles of variables and tables. */
  TFLITE_CUSTOM = 1 << 5,    /* Its name is that of a custom op. */
  TFLITE_LINKS = 1 << 6, /* Its options name subgraphs or a resource, for inlay_tflite_link(). */
  TFLITE_BLOCKS = 1 << 7 /* Its input 1 may be quantized in blocks. */
};

typedef struct tflite_row {
  const char *name;
  /* Returns the first output, and stores any others in op->site->outputs. */
  inlay_value *(*build)(const tflite_op *op);
  int16_t variant;
  uint8_t options;           /* The number of its options table in the schema's union, or 0. */
  int8_t required, optional; /* Inputs. With TFLITE_MANY, any number more, all of them present. */
  int8_t outputs;            /* Or TFLITE_MANY, for one or more, or TFLITE_ANY. */
  uint16_t flags;
} tflite_row;

/* Each list ends in a zeroed row. */
extern const tflite_row inlay_tflite_circle_rows[];
extern const tflite_row inlay_tflite_convolution_rows[];
extern const tflite_row inlay_tflite_detection_rows[];
extern const tflite_row inlay_tflite_control_rows[];
extern const tflite_row inlay_tflite_elementwise_rows[];
extern const tflite_row inlay_tflite_image_rows[];
extern const tflite_row inlay_tflite_index_rows[];
extern const tflite_row inlay_tflite_layer_rows[];
extern const tflite_row inlay_tflite_lstm_rows[];
extern const tflite_row inlay_tflite_pattern_rows[];
extern const tflite_row inlay_tflite_quantized_rows[];
extern const tflite_row inlay_tflite_random_rows[];
extern const tflite_row inlay_tflite_reduction_rows[];
extern const tflite_row inlay_tflite_rnn_rows[];
extern const tflite_row inlay_tflite_shape_rows[];
extern const tflite_row inlay_tflite_slice_rows[];
extern const tflite_row inlay_tflite_spectrum_rows[];
extern const tflite_row inlay_tflite_table_rows[];

/* Each of those lists in turn, and then NULL. */
const tflite_row *inlay_tflite_family(size_t index);

/* The name of a builtin code, or NULL if it is newer than this reader. */
const char *inlay_tflite_builtin_name(int code);

/* Sets the padding that the options name, for an axis of this size. */
void inlay_tflite_pad_window(const tflite_op *op, inlay_window *window, int64_t size);

/* For builtins whose weights are input 1. */
bool inlay_tflite_has_integer_weights(const tflite_op *op);
inlay_quantized_product inlay_tflite_quantized_product(const tflite_op *op, int x_index,
                                                       int bias_index, inlay_range range);

/* Makes a matrix of shuffled weights plain, and sets the op's second output. */
void inlay_tflite_unshuffle(const tflite_op *op, inlay_quantized_product *q);

/* The size in input 1, and the two flags that start at `slot` of the options. */
inlay_resizing inlay_tflite_resizing(const tflite_op *op, int slot);

/* A tensor that only declares the scale of a value inside the op, or NULL. */
const inlay_tensor *inlay_tflite_intermediate(const tflite_op *op, int index);

/* For a quantized row: what the plain row of its name makes of op->in. */
inlay_value *inlay_tflite_build_plain(const tflite_op *op);

/* The result of a reduction without its axes, unless it keeps them. */
inlay_value *inlay_tflite_drop_axes(const tflite_op *op, inlay_value *result, unsigned axes);

/* Applies the fused activation that `slot` of the options names. */
inlay_value *inlay_tflite_activate(const tflite_op *op, int slot, inlay_value *x);

/* The same as a clamp. Any activation that is not one, such as tanh, fails the builder. */
inlay_range inlay_tflite_activation_range(const tflite_op *op, int slot);
inlay_range inlay_tflite_range(inlay_builder *b, int activation);
enum { TFLITE_TANH = 4, RELU_0_TO_1 = -1 };

#endif
