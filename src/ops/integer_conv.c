#include "ops/integer_conv.h"

#include "plan/planner.h"

/* A band should stay in the first cache, unless that means fetching large weights many times. */
enum { SMALL_BAND = 16 << 10, LARGE_BAND = 128 << 10, LARGE_FILTER = 128 << 10 };
enum { FEWEST_PIXELS = 24, MOST_PIXELS = 480, FEWEST_DEPTHWISE_ROWS = 8 };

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
  int64_t staged_bytes; /* Of one element. */
  inlay_place taps, pixels;
} lowering;

static int64_t line_bytes(const lowering *l) {
  return l->staged_bytes * l->p.phases * l->p.width * l->p.channels;
}

static int64_t signed_filter_zero(const inlay_integer_conv_attrs *attrs) {
  return attrs->filter_zero - (attrs->filter_type == INLAY_UINT8 ? 128 : 0);
}

/* Byte dots need weights that still fit a byte once their zero point is taken off. */
static void choose_signs(lowering *l) {
  const inlay_integer_conv_attrs *attrs = l->attrs;
  bool of_bytes = l->target.byte_dots != INLAY_NO_BYTE_DOTS && !signed_filter_zero(attrs);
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
  return inlay_plan_fits(l->planner,
                         (double)window_span(&p->y, p->band_rows) * (double)line_bytes(l));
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

static void lay_out_conv(lowering *l) {
  const inlay_value *filter = l->node->inputs[CONV_FILTER];
  integer_params *p = &l->p;
  int64_t inputs = inlay_dim(filter, -1);
  p->groups = p->channels / inputs;
  p->columns = l->pack.columns = inlay_dim(filter, -4) / p->groups;
  /* Where they can, the taps along x make one run. */
  bool joined = p->groups == 1 && p->x.dilation == 1;
  l->pack.run = joined ? p->x.taps * inputs : inputs;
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
  if (choose_line(l, 1) && choose_bands(l, bytes, fewest, MOST_PIXELS / p->x.out)) list_windows(l);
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
  inlay_place places[] = {inlay_place_of(l->planner, inputs[CONV_FILTER]),
                          inlay_place_of(l->planner, inputs[CONV_BIAS]),
                          inlay_place_of(l->planner, inputs[CONV_SCALES])};
  inlay_call call = {&inlay_kernel_integer_pack, &l->pack, matrices, places, .input_count = 3};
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
  choose_signs(&l);
  choose_result(&l);
  (l.attrs->depthwise ? lay_out_depthwise : lay_out_conv)(&l);
  if (!l.taps.buffer) return;
  inlay_place packed = pack_filter(&l);
  inlay_plan_call(
      planner,
      &(inlay_call){
          l.kernel, &l.p, inlay_dim(x, 0) * l.p.bands * l.p.band_items,
          INLAY_PLACES(inlay_place_of(planner, x), packed, l.taps, l.pixels,
                       inlay_place_of(planner, node->inputs[CONV_RANGES]),
                       inlay_place_of(planner, result)),
          .scratch_bytes = window_span(&l.p.y, l.p.band_rows) * line_bytes(&l) + INTEGER_SLACK,
          .multiply_adds = (uint64_t)inlay_count(result) * l.pack.runs * l.pack.run});
}

const inlay_op inlay_op_integer_conv = {
    .name = "integer_conv", .infer = integer_conv_infer, .lower = integer_conv_lower};
