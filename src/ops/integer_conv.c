#include "ops/integer_conv.h"

#include <string.h>

#include "plan/planner.h"

/* A band should stay in the first cache, unless that means fetching large weights many times. */
enum { SMALL_BAND = 16 << 10, LARGE_BAND = 128 << 10, LARGE_FILTER = 128 << 10 };
enum { FEWEST_PIXELS = 24, MOST_PIXELS = 480, FEWEST_DEPTHWISE_ROWS = 8 };

/* For Winograd's method: the squares in a band, how many a last tile wastes, and the channels that
 * its transforms take as long as. */
enum { BAND_SQUARES = 96, IDLE_SQUARES = 4, TRANSFORM_CHANNELS = 8 };

static void integer_conv_infer(inlay_builder *b, const inlay_node *node, inlay_form *output) {
  const inlay_integer_conv_attrs *attrs = node->attrs;
  const inlay_value *x = node->inputs[CONV_X], *filter = node->inputs[CONV_FILTER];
  if (!inlay_infer_window(b, node, output)) return;
  int64_t channels = inlay_dim(x, 3), inputs = inlay_dim(filter, -1),
          outputs = inlay_dim(filter, -4);
  bool fits = channels && inputs &&
              (attrs->depthwise ? outputs == 1 && inputs == channels
                                : channels % inputs == 0 && outputs % (channels / inputs) == 0);
  inlay_expect_shape(b, fits, "the filter %s does not fit the input's %" PRId64 " channels",
                     inlay_shape_text(&filter->form.shape).text, channels);
  if (!attrs->depthwise) output->shape.dim[3] = outputs;
  output->type = attrs->gives == GIVES_BYTES  ? attrs->to.type
                 : attrs->gives == GIVES_SUMS ? INLAY_INT32
                                              : INLAY_FLOAT32;
}

/* One lowering, as it is worked out. */
typedef struct {
  inlay_planner *planner;
  const inlay_node *node;
  const inlay_integer_conv_attrs *attrs;
  inlay_target target;
  const inlay_kernel *kernel;
  integer_params p;
  integer_pack_params pack;
  int64_t staged_bytes;  /* Of one element. */
  int64_t scratch_bytes; /* 0 until the bands are chosen. */
  inlay_place taps, pixels;
  inlay_place terms[3]; /* The filter, the bias and the scales. */
} lowering;

static int64_t line_bytes(const lowering *l) {
  return l->staged_bytes * l->p.phases * l->p.width * l->p.channels;
}

static int64_t signed_filter_zero(const inlay_integer_conv_attrs *attrs) {
  return attrs->filter_zero - (attrs->filter_type == INLAY_UINT8 ? 128 : 0);
}

/* The products that make one number of the result. */
static int64_t depth_of(const lowering *l) {
  return (int64_t)l->p.y.taps * l->p.x.taps *
         (l->attrs->depthwise ? 1 : inlay_dim(l->node->inputs[CONV_FILTER], -1));
}

/* A byte has no room to take a zero point off a weight, so the sums must be put right afterwards.
 */
static void choose_signs(lowering *l) {
  const inlay_integer_conv_attrs *attrs = l->attrs;
  bool of_bytes =
      l->target.byte_dots != INLAY_NO_BYTE_DOTS &&
      (!signed_filter_zero(attrs) || (!attrs->depthwise && depth_of(l) <= INTEGER_MOST_TOTALLED));
  l->p.weights_zero = of_bytes ? signed_filter_zero(attrs) : 0;
  bool staged_unsigned =
      of_bytes ? l->target.byte_dots == INLAY_UNSIGNED_BYTE_DOTS : attrs->depthwise;
  bool flips = staged_unsigned != (l->node->inputs[CONV_X]->form.type == INLAY_UINT8);
  l->p.word_taps = l->pack.word_taps = of_bytes ? 4 : 2;
  l->pack.tap_bytes = of_bytes ? 1 : 2;
  l->staged_bytes = of_bytes || attrs->depthwise ? 1 : 2;
  l->p.flip = flips ? 128 : 0;
  l->p.padding = attrs->x_zero;
  l->pack.staged_zero = attrs->x_zero + (staged_unsigned ? l->p.flip : -l->p.flip);
  l->pack.weights_unsigned = attrs->filter_type == INLAY_UINT8;
  l->pack.weights_zero = attrs->filter_zero;
}

static void choose_result(lowering *l) {
  const inlay_integer_conv_attrs *attrs = l->attrs;
  integer_params *p = &l->p;
  p->gives = l->pack.gives = attrs->gives;
  p->range_per_pixel = attrs->range_per_pixel;
  p->result_flip = attrs->to.type == INLAY_UINT8 ? 128 : 0;
  p->zero = attrs->to.zero_point - p->result_flip;
  p->low = attrs->to.low - p->result_flip;
  p->high = attrs->to.high - p->result_flip;
  p->float_low = attrs->window.range.low;
  p->float_high = attrs->window.range.high;
}

/* Sets the staged line, and refuses windows too wide to stage. */
static bool choose_line(lowering *l, int64_t phases) {
  int64_t width = inlay_divide_up(window_span(&l->p.x, l->p.x.out), phases);
  if (!inlay_plan_fits(l->planner, (double)width * (double)phases * l->p.channels *
                                       (double)l->staged_bytes * (double)window_span(&l->p.y, 1)))
    return false;
  l->p.phases = phases;
  l->p.width = width;
  return true;
}

/* Bands of about `bytes`, in a multiple of `fewest` rows. False if they cannot be staged. */
static bool choose_bands(lowering *l, int64_t bytes, int64_t fewest, int64_t most) {
  integer_params *p = &l->p;
  int64_t rows = inlay_max(inlay_min(bytes / (line_bytes(l) * p->y.stride), most), fewest);
  rows = inlay_round_up(inlay_divide_up(p->y.out, inlay_divide_up(p->y.out, rows)), fewest);
  p->band_rows = inlay_min(rows, p->y.out);
  p->bands = inlay_divide_up(p->y.out, p->band_rows);
  int64_t lines = window_span(&p->y, p->band_rows);
  if (!inlay_plan_fits(l->planner, (double)lines * (double)line_bytes(l))) return false;
  l->scratch_bytes = lines * line_bytes(l) + INTEGER_SLACK;
  return true;
}

static int32_t *new_offsets(const lowering *l, int64_t count, inlay_place *place) {
  return inlay_plan_constant(l->planner, count * sizeof(int32_t), place);
}

/* Offsets for each word of a window, and for each window of a band. */
static void list_windows(lowering *l) {
  const integer_params *p = &l->p;
  int64_t pixel = p->channels * l->staged_bytes, count = (int64_t)p->band_rows * p->x.out;
  int64_t run_words = p->words / l->pack.runs, line_runs = l->pack.runs / p->y.taps;
  int32_t *taps = new_offsets(l, p->words, &l->taps);
  int32_t *pixels = new_offsets(l, count + INTEGER_MOST_ROWS, &l->pixels);
  if (!taps || !pixels) return;
  for (int64_t i = 0; i < p->words; i++) {
    int64_t run = i / run_words;
    taps[i] = run / line_runs * p->y.dilation * line_bytes(l) +
              run % line_runs * p->x.dilation * pixel + i % run_words * 4;
  }
  for (int64_t i = 0; i < count + INTEGER_MOST_ROWS; i++)
    pixels[i] =
        i < count ? i / p->x.out * p->y.stride * line_bytes(l) + i % p->x.out * p->x.stride * pixel
                  : 0;
}

/* How many pixels of a row to take as one, so that a few columns fill a vector. */
static int64_t pixels_abreast(const lowering *l) {
  const integer_params *p = &l->p;
  inlay_value *const *inputs = l->node->inputs;
  if (!inputs[CONV_FILTER]->data || inlay_rank(inputs[CONV_FILTER]) != 4 ||
      (inputs[CONV_BIAS] && !inputs[CONV_BIAS]->data) || p->x.stride > p->x.taps ||
      depth_of(l) > INTEGER_MOST_TOTALLED / l->target.lanes)
    return 1;
  int64_t count = inlay_max(l->target.lanes / p->columns, 1);
  while (p->x.out % count) count--;
  return count;
}

/* Makes the columns those of `count` pixels. Each has the filter at its own place in a wider one.
 */
static void put_abreast(lowering *l, int64_t count) {
  integer_params *p = &l->p;
  inlay_value *const *inputs = l->node->inputs;
  int64_t run = (int64_t)p->x.taps * p->channels, shift = (int64_t)p->x.stride * p->channels;
  int64_t wider = run + (count - 1) * shift, runs = (int64_t)p->columns * p->y.taps;
  uint8_t *filter = inlay_plan_constant(l->planner, count * runs * wider, &l->terms[0]);
  for (int64_t i = 0; filter && i < count * runs; i++, filter += wider) {
    memset(filter, l->attrs->filter_zero, wider);
    memcpy(filter + i / runs * shift, (const uint8_t *)inputs[CONV_FILTER]->data + i % runs * run,
           run);
  }
  for (int term = 1; term < 3; term++) {
    const inlay_value *row = inputs[CONV_FILTER + term];
    size_t bytes = p->columns * sizeof(int32_t);
    char *rows = row ? inlay_plan_constant(l->planner, count * bytes, &l->terms[term]) : NULL;
    for (int64_t i = 0; rows && i < count; i++) memcpy(rows + i * bytes, row->data, bytes);
  }
  p->columns *= count;
  p->x.taps += (count - 1) * p->x.stride;
  p->x.stride *= count;
  p->x.out /= count;
}

static void lay_out_conv(lowering *l) {
  const inlay_value *filter = l->node->inputs[CONV_FILTER];
  integer_params *p = &l->p;
  int64_t inputs = inlay_dim(filter, -1);
  p->groups = p->channels / inputs;
  p->columns = inlay_dim(filter, -4) / p->groups;
  /* Where they can, the taps along x make one run. */
  bool joined = p->groups == 1 && p->x.dilation == 1;
  int64_t abreast = joined ? pixels_abreast(l) : 1;
  if (abreast > 1) put_abreast(l, abreast);
  l->pack.columns = p->columns;
  p->run = l->pack.run = joined ? p->x.taps * inputs : inputs;
  l->pack.runs = joined ? p->y.taps : p->y.taps * p->x.taps;
  l->pack.terms_stride = p->groups > 1 ? p->columns : 0;
  l->pack.vectors = inlay_divide_up(p->columns, l->target.lanes);
  p->words = packed_column_words(&l->pack);

  bool one_row = p->y.out == 1 && p->x.out == 1 && p->groups == 1 && !signed_filter_zero(l->attrs);
  l->kernel = one_row ? &inlay_kernel_integer_matvec : &inlay_kernel_integer_conv;
  l->pack.panel_vectors = one_row ? INTEGER_ROW_VECTORS : l->target.word_tile_vectors;
  if (one_row) l->pack.tap_bytes = 1;
  p->band_items = p->groups * inlay_divide_up(l->pack.vectors, l->pack.panel_vectors);

  int64_t bytes = inlay_count(filter) > LARGE_FILTER ? LARGE_BAND : SMALL_BAND;
  int64_t fewest = inlay_divide_up(FEWEST_PIXELS, p->x.out);
  if (p->y.taps > p->y.stride) fewest = inlay_max(fewest, 4); /* Bands stage shared rows again. */
  if (!choose_line(l, 1) || !choose_bands(l, bytes, fewest, MOST_PIXELS / p->x.out)) return;
  list_windows(l);
  if (!p->weights_zero) return;
  l->scratch_bytes = inlay_round_up(l->scratch_bytes, sizeof(int32_t));
  p->excess_at = l->scratch_bytes;
  l->scratch_bytes += ((int64_t)p->band_rows * p->x.out + INTEGER_MOST_ROWS) * sizeof(int32_t);
}

/* Whether Winograd's method can serve, and saves more than its transforms and padding cost. */
static bool suits_winograd(const lowering *l) {
  const integer_params *p = &l->p;
  const inlay_value *filter = l->node->inputs[CONV_FILTER];
  for (int i = 0; i < 2; i++) {
    const window_axis *axis = i ? &p->x : &p->y;
    if (axis->taps != 3 || axis->stride != 1 || axis->dilation != 1) return false;
  }
  if (p->word_taps != 2 || !filter->data || inlay_dim(filter, -1) != p->channels ||
      p->channels > INTEGER_WINOGRAD_CHANNELS)
    return false;
  int64_t vectors = inlay_divide_up(inlay_dim(filter, -4), l->target.lanes);
  int64_t squares = inlay_divide_up(p->y.out, 2) * inlay_divide_up(p->x.out, 2) + IDLE_SQUARES;
  return (double)squares * INTEGER_POINTS * (p->channels + TRANSFORM_CHANNELS) *
             (double)inlay_round_up(vectors, 2) <
         (double)p->y.out * p->x.out * 9 * p->channels * (double)vectors;
}

static void lay_out_winograd(lowering *l) {
  integer_params *p = &l->p;
  l->kernel = &inlay_kernel_integer_winograd;
  p->groups = 1;
  p->columns = l->pack.columns = inlay_dim(l->node->inputs[CONV_FILTER], -4);
  p->band_items = inlay_divide_up(p->columns, (int64_t)2 * l->target.lanes);
  l->pack.winograd = true;
  l->pack.runs = INTEGER_POINTS;
  l->pack.run = p->channels;
  l->pack.panel_vectors = 2;
  l->pack.vectors = 2 * p->band_items;
  p->words = packed_column_words(&l->pack);
  int64_t rows = 2 * inlay_divide_up(BAND_SQUARES, inlay_divide_up(p->x.out, 2));
  if (!choose_line(l, 1) || !choose_bands(l, 0, inlay_max(rows, 4), 0)) return;
  l->scratch_bytes += line_bytes(l) + (INTEGER_POINTS * INTEGER_SQUARES + 1) *
                                          integer_point_bytes(p, l->target.lanes);
}

/* A word that is short of taps repeats its last, with a weight of zero. */
static void list_taps(lowering *l) {
  const integer_params *p = &l->p;
  int64_t count = (int64_t)p->words * p->word_taps, padded_run = count / l->pack.runs;
  int32_t *taps = new_offsets(l, count, &l->taps);
  for (int64_t i = 0; taps && i < count; i++) {
    int64_t tap = i / padded_run * l->pack.run + inlay_min(i % padded_run, l->pack.run - 1);
    int64_t y = tap / p->x.taps * p->y.dilation, x = tap % p->x.taps * p->x.dilation;
    taps[i] = y * line_bytes(l) + (x % p->phases * p->width + x / p->phases) * p->channels;
  }
}

static void lay_out_depthwise(lowering *l) {
  integer_params *p = &l->p;
  bool common = p->y.taps == 3 && p->x.taps == 3 && p->y.dilation == 1 && p->y.stride <= 2 &&
                p->word_taps == 4 && p->gives == GIVES_BYTES;
  l->kernel = common ? &inlay_kernel_integer_depthwise3 : &inlay_kernel_integer_depthwise;
  l->pack.depthwise = true;
  l->pack.columns = p->channels;
  l->pack.runs = common ? 3 : 1;
  l->pack.run = p->y.taps * p->x.taps / l->pack.runs;
  p->words = packed_column_words(&l->pack);
  p->groups = p->band_items = 1;

  /* The weights come round again where a strip starts with a pixel. */
  int64_t strip = (int64_t)4 * l->target.lanes, period = strip;
  while (period % p->channels && period < (int64_t)p->x.out * p->channels) period += strip;
  if (!inlay_plan_fits(l->planner, (double)period)) return;
  p->columns = period;
  l->pack.panel_vectors = 4;
  l->pack.vectors = period / l->target.lanes;
  if (choose_line(l, p->x.stride) && choose_bands(l, SMALL_BAND, FEWEST_DEPTHWISE_ROWS, p->y.out))
    list_taps(l);
}

static inlay_place pack_filter(lowering *l) {
  inlay_value *const *inputs = l->node->inputs;
  bool per_image = inlay_rank(inputs[CONV_FILTER]) == 5;
  int64_t matrices = per_image ? inlay_dim(inputs[CONV_FILTER], 0) : l->p.groups;
  double bytes = (double)l->pack.vectors * l->pack.lanes * (double)packed_column_bytes(&l->pack);
  if (!inlay_plan_fits(l->planner, bytes * (double)matrices)) return INLAY_NO_PLACE;
  l->p.image_bytes = per_image ? (int32_t)bytes : 0;
  inlay_call call = {&inlay_kernel_integer_pack, &l->pack, matrices, l->terms, .input_count = 3};
  return inlay_plan_derive(l->planner, &call, (size_t)bytes * matrices);
}

static void integer_conv_lower(inlay_planner *planner, const inlay_node *node) {
  inlay_value *x = node->inputs[CONV_X], *result = node->outputs[0];
  if (!inlay_count(result)) return;
  lowering l = {planner, node, node->attrs, inlay_plan_target(planner),
                .p = {.y = inlay_window_axis(node, 0),
                      .x = inlay_window_axis(node, 1),
                      .channels = inlay_dim(x, 3)}};
  l.pack.lanes = l.target.lanes;
  for (int term = 0; term < 3; term++)
    l.terms[term] = inlay_place_of(planner, node->inputs[CONV_FILTER + term]);
  uint64_t multiply_adds = (uint64_t)inlay_count(result) * depth_of(&l);
  choose_signs(&l);
  choose_result(&l);
  if (l.attrs->depthwise)
    lay_out_depthwise(&l);
  else
    (suits_winograd(&l) ? lay_out_winograd : lay_out_conv)(&l);
  if (!l.scratch_bytes || !inlay_plan_fits(planner, (double)l.scratch_bytes)) return;
  inlay_place packed = pack_filter(&l);
  inlay_plan_call(planner,
                  &(inlay_call){l.kernel, &l.p, inlay_dim(x, 0) * l.p.bands * l.p.band_items,
                                INLAY_PLACES(inlay_place_of(planner, x), packed, l.taps, l.pixels,
                                             inlay_place_of(planner, node->inputs[CONV_RANGES]),
                                             inlay_place_of(planner, result)),
                                .scratch_bytes = l.scratch_bytes, .multiply_adds = multiply_adds});
}

const inlay_op inlay_op_integer_conv = {
    .name = "integer_conv", .infer = integer_conv_infer, .lower = integer_conv_lower};
