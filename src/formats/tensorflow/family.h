/* How each TensorFlow op becomes graph nodes: a row, and a builder that rows may share. */
#ifndef INLAY_FORMATS_TENSORFLOW_FAMILY_H
#define INLAY_FORMATS_TENSORFLOW_FAMILY_H

#include "formats/tensorflow/node.h"
#include "formats/tensorflow/rows.h"
#include "ops/map.h"
#include "ops/shaping.h"

typedef struct tf_op {
  inlay_builder *b;
  inlay_site *site;
  inlay_value **in, **out; /* A builder may overwrite its inputs. */
  const tf_node *node;
  int variant;
} tf_op;

/* These go on from the flags in rows.h. */
enum {
  TF_MORE_INPUTS = 1 << 8, /* It takes any number beyond `inputs`. */
  TF_STRINGS = 1 << 9,     /* Its operands may be strings. */
  TF_COMPLEX = 1 << 10,    /* They may be complex. */
  TF_LISTS = 1 << 11,      /* They may be lists. */
  TF_NO_HALVES = 1 << 12,  /* The builder is given 16-bit floats as float32. */
  TF_NO_DOUBLES = 1 << 13, /* The same for float64. */
  TF_MOVES = TF_STRINGS | TF_COMPLEX,
  TF_IN_FLOAT32 = TF_NO_HALVES | TF_NO_DOUBLES
};

struct tf_row {
  const char *name;
  int inputs;
  /* Each output as `NAME:COUNT*TYPE`, with spaces between. A lone one needs no name. COUNT is the
   * attribute that gives a list's length. TYPE is the number of an input that has the same; a name
   * as inlay_type_name() gives it; or `ATTRIBUTE=DEFAULT`, with nothing after `=` for no default.
   */
  const char *outputs;
  /* Returns the first output, and stores any others in op->out. */
  inlay_value *(*build)(const tf_op *op);
  const char *builtin; /* Without a builder, the TensorFlow Lite builtin that does the same. */
  int variant;
  unsigned flags;
  /* If set, it gives the reason that a node is unsupported, or NULL. */
  const char *(*lacks)(const tf_node *node);
};

/* Each list ends in a zeroed row. */
extern const tf_row inlay_tf_check_rows[];
extern const tf_row inlay_tf_elementwise_rows[];
extern const tf_row inlay_tf_image_rows[];
extern const tf_row inlay_tf_index_rows[];
extern const tf_row inlay_tf_list_rows[];
extern const tf_row inlay_tf_matrix_rows[];
extern const tf_row inlay_tf_normalization_rows[];
extern const tf_row inlay_tf_product_rows[];
extern const tf_row inlay_tf_random_rows[];
extern const tf_row inlay_tf_reduction_rows[];
extern const tf_row inlay_tf_search_rows[];
extern const tf_row inlay_tf_segment_rows[];
extern const tf_row inlay_tf_shape_rows[];
extern const tf_row inlay_tf_special_rows[];
extern const tf_row inlay_tf_spectrum_rows[];
extern const tf_row inlay_tf_string_rows[];
extern const tf_row inlay_tf_table_rows[];
extern const tf_row inlay_tf_variable_rows[];
extern const tf_row inlay_tf_window_rows[];

/* Each of those lists in turn, and then NULL. */
const tf_row *inlay_tf_family(size_t index);

static inline inlay_type tf_result_type(const tf_op *op, int output) {
  return inlay_declared_output(op->site, output)->form.type;
}

/* Many of TensorFlow Lite's builtins are TensorFlow's ops under other names. This is what one makes
 * of the operands, which must be as many as it takes, when it has no options. */
inlay_value *inlay_tf_as_builtin(const tf_op *op, const char *name);

/* A scalar of the type of `x`. */
inlay_value *inlay_tf_like(inlay_builder *b, const inlay_value *x, double number);

/* Whether data_format puts the channels second, as NCHW does. */
bool inlay_tf_channels_first(const tf_node *node);

/* Between that layout, if the node has it, and the one with the channels last. */
inlay_value *inlay_tf_to_channels_last(const tf_op *op, inlay_value *x);
inlay_value *inlay_tf_from_channels_last(const tf_op *op, inlay_value *x);

/* The variable of input 0. For one that never changes, a reader may give the value instead. */
inlay_value *inlay_tf_read_value(const tf_op *op);

/* The five masks of a strided slice. */
struct inlay_slicing inlay_tf_slicing(const tf_node *node);

/* For input 0 as it would be with the strided slice of inputs 1 to 3 replaced by input 4. */
inlay_value *inlay_tf_replace_slice(const tf_op *op);

/* For input 0 as it would be once input 2 is combined with it at the coordinates of input 1. The
 * variant is a scatter_function, or one of these. */
enum { TF_SCATTER_SUBTRACT = -1, TF_SCATTER_DIVIDE = -2 };
inlay_value *inlay_tf_scatter_nd(const tf_op *op);

#endif
