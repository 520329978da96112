#include "train/loop.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/ranks.h"
#include "base/report.h"
#include "execution/interrupts.h"
#include "train/order.h"

/* ---- Batches --------------------------------------------------------------------------------- */

/* Places in the order of the epoch, or of the validation data. */
typedef struct batch {
  bool validates;
  size_t first, count; /* Of all the ranks together. */
} batch;

static size_t full_batch(const train_settings *settings) {
  return (size_t)settings->options.batch_size * rank_count();
}

static batch batch_at(const loop *l, bool validates, size_t first) {
  size_t left = (validates ? l->past.validation_count : l->past.training_count) - first;
  return (batch){validates, first, left < full_batch(l->settings) ? left : full_batch(l->settings)};
}

static const dataset *data_of(const loop *l, batch b) {
  return b.validates ? l->validation : l->data;
}

/* A split holds out the end of one fixed order, whose start each epoch shuffles again. */
static size_t example_at(const loop *l, batch b, size_t index) {
  const history *past = &l->past;
  size_t place = b.first + index;
  uint64_t key = mix_bits(past->position.shuffle_seed);
  bool shuffles = l->settings->shuffles, is_split = l->validation == l->data;
  if (b.validates && is_split) place += past->training_count;
  if (!b.validates && shuffles)
    place = shuffled(place, past->training_count, mix_bits(key + (uint64_t)past->position.epoch));
  return is_split && shuffles ? shuffled(place, l->data->count, key) : place;
}

static const char *divergence_hint(const loop *l, batch b) {
  for (size_t i = 0; i < b.count; i++) {
    size_t example = example_at(l, b, i);
    const part *unsound = find_unsound_part(data_of(l, b), example);
    if (unsound)
      return format("%s has a NaN or an infinity for %s; fill or remove it",
                    example_text(unsound, example), unsound->purpose);
  }
  return inlay_trainer_steps(l->trainer)
             ? "lower --learning-rate, add --clip-norm 1, or standardise the inputs"
             : "check that the inputs and labels have the scale that the model expects";
}

static ending diverge(loop *l, batch b, double loss, bool trains) {
  erase_bar(&l->shown);
  if (is_first_rank())
    report("the %sloss is %s %s step %" PRId64 ", so nothing more was written; %s",
           b.validates ? "validation " : "", isnan(loss) ? "NaN" : "infinite",
           trains ? "at" : "after", inlay_trainer_steps(l->trainer) + trains,
           divergence_hint(l, b));
  return DIVERGED;
}

static ending fail(loop *l, const inlay_error *error) {
  erase_bar(&l->shown);
  report("%s", error->message);
  return FAILED;
}

/* Runs this rank's slice, and leaves the tally of the whole batch in `batch_tally`. Losses are
 * tallied as those of full batches. `*share` is what this rank's gradients count for. */
static ending run_batch(loop *l, batch b, bool trains, float *share) {
  size_t size = (size_t)l->settings->options.batch_size, skipped = size * this_rank();
  size_t left = b.count > skipped ? b.count - skipped : 0;
  int count = (int)(left < size ? left : size);
  /* A rank that a short batch leaves idle still needs a backward pass before it can apply. */
  int held = count ? count : 1;
  for (int i = 0; i < held; i++)
    if (!copy_example(data_of(l, b), example_at(l, b, count ? skipped + i : 0), l->trainer, i))
      return FAILED;
  inlay_error error;
  inlay_status status = inlay_trainer_forward(l->trainer, held, trains, &error);
  bool sums = l->settings->options.reduction == INLAY_REDUCTION_SUM;
  double *tally = l->batch_tally, *stops = tally + l->past.tally_size;
  memset(tally, 0, l->past.tally_size * sizeof *tally);
  if (status == INLAY_OK && count) {
    tally_batch(tally, data_of(l, b), l->trainer, count,
                sums ? (double)full_batch(l->settings) : count);
    if (trains && !l->past.loss_count && is_first_rank())
      check_probabilities(l->data, l->trainer, count);
  }
  if (status == INLAY_OK && trains) status = inlay_trainer_backward(l->trainer, &error);
  bool was_stopped = status == INLAY_CANCELLED || status == INLAY_TIMED_OUT;
  if (status != INLAY_OK && !was_stopped) return fail(l, &error);

  stops[0] = was_stopped;
  stops[1] = interrupt_count();
  sum_doubles(tally, l->past.tally_size + 2);
  if (stops[0] > 0) return INTERRUPTED;
  *share = sums ? (float)(count > 0) : (float)count / (float)b.count;
  return isfinite(tally[TALLY_LOSS]) ? GOES_ON : diverge(l, b, tally[TALLY_LOSS], trains);
}

/* As all the ranks agreed in the last batch. */
static bool is_interrupted(const loop *l) { return l->batch_tally[l->past.tally_size + 1] > 0; }

static void add_batch_tally(const loop *l, double *tally) {
  for (size_t i = 0; i < l->past.tally_size; i++) tally[i] += l->batch_tally[i];
}

/* ---- Checkpoints ----------------------------------------------------------------------------- */

/* An update can ruin the weights and leave them finite. So a checkpoint replaces the last one only
 * when its weights have given a finite loss. */
static bool draft_checkpoint(loop *l) {
  if (!l->checkpoint_path || !is_first_rank()) return true;
  erase_bar(&l->shown);
  if (!l->unproven_path) l->unproven_path = format("%s.next", l->checkpoint_path);
  bool saved = save_checkpoint(l->trainer, &l->past, l->unproven_path);
  l->checkpoint_time = clock_seconds();
  return saved;
}

static bool keep_checkpoint(loop *l) {
  if (!l->unproven_path) return true;
  if (rename(l->unproven_path, l->checkpoint_path) != 0)
    return FAIL("cannot write %s: %s", l->checkpoint_path, strerror(errno));
  release(l->unproven_path);
  l->unproven_path = NULL;
  return true;
}

static bool is_checkpoint_due(const loop *l) {
  int every = l->settings->checkpoint_every;
  if (every) return inlay_trainer_steps(l->trainer) % every == 0;
  return l->past.position.example == 0 && clock_seconds() - l->checkpoint_time >= 1;
}

/* ---- Steps and epochs ------------------------------------------------------------------------ */

static size_t parameter_bytes(const loop *l) {
  return inlay_trainer_describe(l->trainer)->parameter_count * sizeof(float);
}

static void average_gradients(const loop *l, float share) {
  float *gradients = inlay_trainer_gradients(l->trainer);
  size_t count = inlay_trainer_describe(l->trainer)->parameter_count;
  for (size_t i = 0; i < count; i++) gradients[i] *= share;
  sum_floats(gradients, count);
}

static ending take_step(loop *l) {
  history *past = &l->past;
  batch b = batch_at(l, false, (size_t)past->position.example);
  float share;
  ending end = run_batch(l, b, true, &share);
  if (end) return end;
  if (rank_count() > 1) average_gradients(l, share);
  if (l->wants_gradients && !l->first_gradients)
    l->first_gradients = memcpy(allocate(parameter_bytes(l), 1),
                                inlay_trainer_gradients(l->trainer), parameter_bytes(l));
  inlay_error error;
  if (inlay_trainer_apply(l->trainer, &error) != INLAY_OK) return fail(l, &error);
  if (!keep_checkpoint(l)) return FAILED;

  bool sums = l->settings->options.reduction == INLAY_REDUCTION_SUM;
  size_t weight = sums ? full_batch(l->settings) : b.count;
  add_loss(past, (float)(l->batch_tally[TALLY_LOSS] / (double)weight));
  add_batch_tally(l, past->tally);
  past->position.example += (int64_t)b.count;
  show_step(&l->shown, past);
  return GOES_ON;
}

static double validation_loss(const history *past, size_t epoch) {
  return tally_mean(get_epoch(past, epoch - 1).validation, TALLY_LOSS);
}

static void keep_if_best(loop *l) {
  history *past = &l->past;
  if (past->best_epoch && validation_loss(past, past->epoch_count) >=
                              validation_loss(past, past->best_epoch) - l->settings->min_delta)
    return;
  past->best_epoch = past->epoch_count;
  past->best_weights = reserve(past->best_weights, parameter_bytes(l), 1);
  memcpy(past->best_weights, inlay_trainer_parameters(l->trainer), parameter_bytes(l));
}

static ending finish_epoch(loop *l) {
  history *past = &l->past;
  double *tally = allocate(past->tally_size, sizeof *tally);
  for (size_t first = 0; first < past->validation_count; first += full_batch(l->settings)) {
    float share;
    ending end =
        is_interrupted(l) ? INTERRUPTED : run_batch(l, batch_at(l, true, first), false, &share);
    if (end) return end;
    add_batch_tally(l, tally);
  }
  add_epoch(past, tally);
  release(tally);
  if (l->settings->patience) keep_if_best(l);
  show_epoch(&l->shown, get_epoch(past, past->epoch_count - 1), l->data);
  return GOES_ON;
}

int64_t last_step(const train_settings *settings, const history *past) {
  if (settings->epochs == NO_LIMIT) return settings->steps;
  double size = (double)full_batch(settings), count = (double)past->training_count;
  double left = ceil((count - (double)past->position.example) / size) +
                ceil(count / size) * (double)(settings->epochs - past->position.epoch - 1);
  double last = (double)(past->first_step + past->loss_count) + fmax(left, 0);
  return (int64_t)fmin(last, settings->steps == NO_LIMIT ? 0x1p62 : (double)settings->steps);
}

static bool is_done(const loop *l) {
  const history *past = &l->past;
  uint64_t patience = (uint64_t)l->settings->patience;
  return (patience && past->best_epoch && past->epoch_count - past->best_epoch >= patience) ||
         inlay_trainer_steps(l->trainer) >= l->shown.last_step;
}

static bool is_epoch_over(const history *past) {
  return (uint64_t)past->position.example == past->training_count;
}

static ending train(loop *l) {
  ending end = is_epoch_over(&l->past) ? finish_epoch(l) : GOES_ON;
  while (!end && !is_done(l)) {
    end = is_interrupted(l) ? INTERRUPTED : take_step(l);
    if (!end && is_epoch_over(&l->past)) end = finish_epoch(l);
    if (!end && is_checkpoint_due(l) && !is_done(l) && !draft_checkpoint(l)) end = FAILED;
  }
  return end;
}

/* The last checkpoint comes before the scores of an epoch that was cut short, and before the best
 * weights return, so that a run with more steps can go on from it. */
static ending conclude(loop *l) {
  history *past = &l->past;
  if (!draft_checkpoint(l)) return FAILED;
  float share;
  ending end = run_batch(l, batch_at(l, false, 0), false, &share);
  if (!end && past->position.example) end = finish_epoch(l);
  if (end) return end;
  if (past->best_epoch)
    memcpy(inlay_trainer_parameters(l->trainer), past->best_weights, parameter_bytes(l));
  return keep_checkpoint(l) ? FINISHED : FAILED;
}

ending run_loop(loop *l) {
  l->batch_tally = allocate(l->past.tally_size + 2, sizeof *l->batch_tally);
  l->checkpoint_time = clock_seconds();
  if (!l->settings->patience) l->past.best_epoch = 0; /* A checkpoint may have had one. */
  ending end = train(l);
  if (!end) end = conclude(l);
  l->had_signal = is_interrupted(l);
  erase_bar(&l->shown);
  if (l->unproven_path) remove(l->unproven_path);
  return end;
}
