/* Products of 8-bit images and 8-bit weights, summed exactly in int32. A matmul is a convolution
 * of an image one pixel wide.
 *
 * A kernel first stages a band of the image in scratch, where it gains its padding and the sign and
 * width that the CPU's dot product wants. Packed weights are panels of whole vectors of columns. A
 * panel holds a row for each term below, and then rows of words, each word a few taps of one
 * column. */
#ifndef INLAY_KERNELS_INTEGER_PRODUCT_H
#define INLAY_KERNELS_INTEGER_PRODUCT_H

#include "kernels/window.h"

/* What a sum starts from, its float scale, the total of the weights, and a float bias. */
enum { TERM_START, TERM_SCALE, TERM_TOTAL, TERM_BIAS, TERM_COUNT };

enum {
  GIVES_BYTES, /* clamp(round(sum * scale) + zero) */
  GIVES_SUMS,
  GIVES_FLOATS /* clamp((sum - its row's zero * total) * (its row's scale * scale) + bias) */
};

/* The buffers. TAPS has the offset in the staged band of each word, or for a depthwise kernel of
 * each tap. PIXELS has that of each window in a band, and INTEGER_MOST_ROWS more. RANGES, from
 * `quantize_rows`, goes with GIVES_FLOATS. */
enum { INTEGER_X, INTEGER_PACKED, INTEGER_TAPS, INTEGER_PIXELS, INTEGER_RANGES, INTEGER_RESULT };
enum { INTEGER_MOST_ROWS = 8, INTEGER_SLACK = 256, INTEGER_ROW_VECTORS = 4 };

/* An item is one of the `band_items` of a band of output rows: a panel of a group, or for a
 * depthwise kernel the whole. Scratch holds the staged band and INTEGER_SLACK bytes more. */
typedef struct {
  window_axis y, x;
  int32_t channels, band_rows, bands, band_items;
  int32_t phases, width; /* A staged line is `phases` runs of `width` pixels, `phases` apart. */
  int32_t flip, padding; /* A byte of the image is staged XORed with `flip`, as is its padding. */
  int32_t word_taps;     /* 4 for bytes, or 2 for int16. */
  int32_t words, groups, columns;       /* A depthwise kernel's columns are a row's period. */
  int32_t image_bytes;                  /* Of packed weights, if each image has its own. */
  int32_t gives, range_per_pixel;       /* Otherwise there is a range for each image. */
  int32_t zero, low, high, result_flip; /* For bytes, as int8 until they are flipped. */
  float float_low, float_high;
  /* For byte dots with weights whose zero point is not 0. Each pixel's sums lose that times the
   * total of its window, which is in runs of `run` bytes. These go in scratch at `excess_at`. */
  int32_t weights_zero, run, excess_at;
} integer_params;

DECLARE_KERNEL(integer_conv);

enum { INTEGER_MOST_TOTALLED = 1 << 16 }; /* The bytes in a window whose total a float holds. */

/* For one pixel in each image. Its panels are INTEGER_ROW_VECTORS wide, and always hold bytes. */
DECLARE_KERNEL(integer_matvec);

/* For 3x3 taps with no stride, dilation or groups, in int16 and in even bands. Winograd's method
 * makes a square of 2x2 results from 16 products, and on integers it is exact. Panels are 2 vectors
 * wide, with a run for each point. Scratch holds the points of INTEGER_SQUARES squares, and then a
 * staged band with one more line. */
DECLARE_KERNEL(integer_winograd);
enum { INTEGER_POINTS = 16, INTEGER_SQUARES = 24 };
/* It finds four times each sum, which must fit an int32. */
enum { INTEGER_WINOGRAD_CHANNELS = (1 << 29) / (9 * 128 * 255) };

/* The bytes of one point of one square, in whole vectors. */
KERNEL_INLINE ptrdiff_t integer_point_bytes(const integer_params *p, int lanes) {
  return ((ptrdiff_t)p->channels + 2 * lanes - 1) / (2 * lanes) * 4 * lanes;
}

/* These take an output row as one array, a vector of bytes at a time, so any number of channels
 * fills the lanes. `integer_depthwise3` needs byte dots and 3x3 taps, undilated in y, with a y
 * stride of 1 or 2, and gives only bytes. */
DECLARE_KERNEL(integer_depthwise);
DECLARE_KERNEL(integer_depthwise3);

/* Buffers: weights, bias or NULL, scales or NULL; packed. An item is a matrix. A column's taps are
 * `runs` runs, each padded to whole words. A tap of two bytes has its zero point taken off. */
typedef struct {
  int32_t lanes, panel_vectors, vectors; /* Of the kernel that will read them. */
  int32_t columns, runs, run, word_taps, tap_bytes;
  int32_t depthwise;    /* The weights are [tap][column], and columns repeat in vw_zip's order. */
  int32_t winograd;     /* The weights are 9 runs, which become INTEGER_POINTS. */
  int32_t terms_stride; /* From one matrix to the next. */
  int32_t weights_unsigned, weights_zero, staged_zero, gives;
} integer_pack_params;
DECLARE_KERNEL(integer_pack);

KERNEL_INLINE ptrdiff_t packed_column_words(const integer_pack_params *p) {
  return p->runs * (((ptrdiff_t)p->run + p->word_taps - 1) / p->word_taps);
}

KERNEL_INLINE ptrdiff_t packed_column_bytes(const integer_pack_params *p) {
  return (ptrdiff_t)4 * TERM_COUNT + packed_column_words(p) * p->word_taps * p->tap_bytes;
}

/* Buffers: floats; int8, and for each row its scale and zero as floats. An item is a row. */
typedef struct {
  int32_t length, asymmetric;
} quantize_rows_params;
DECLARE_KERNEL(quantize_rows);

/* Takes one byte of each int16. An item is an element. */
typedef struct {
  int32_t shift;
} pick_byte_params;
DECLARE_KERNEL(pick_byte);

/* Joins sums of bytes, adds a bias, and scales that in fixed point. Buffers: the sums low x low,
 * high x low, low x high and high x high, and an int64 bias, all but the first of which may be
 * NULL; a fixed_factor for each column; the result. An item is a row. With `rounds_once` the
 * mantissa is cut to 16 bits. */
typedef struct {
  int32_t columns, rounds_once, result_bytes, zero, low, high;
} rescale_sums_params;
DECLARE_KERNEL(rescale_sums);

#endif
