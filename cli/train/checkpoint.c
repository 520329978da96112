/* A history as the `extra` bytes of the library's checkpoint: a header, and then the tally, the
 * epochs, the losses and any best weights. */
#include <string.h>

#include "base/memory.h"
#include "base/report.h"
#include "train/history.h"

#define MAGIC "inlay train"
enum { VERSION = 1, RUN_COUNT = 4 };

typedef struct header {
  char magic[sizeof MAGIC];
  uint32_t version;
  uint64_t training_count, validation_count, tally_size, loss_count, epoch_count, best_epoch;
} header;

typedef struct byte_run {
  void *data;
  size_t bytes;
} byte_run;

/* Returns the bytes of them all, and of the header. */
static size_t list_runs(const history *past, const inlay_trainer *trainer, byte_run *runs) {
  size_t weights = past->best_epoch ? inlay_trainer_describe(trainer)->parameter_count : 0;
  runs[0] = (byte_run){past->tally, past->tally_size * sizeof(double)};
  runs[1] = (byte_run){past->epochs, past->epoch_count * epoch_size(past) * sizeof(double)};
  runs[2] = (byte_run){past->losses, past->loss_count * sizeof(float)};
  runs[3] = (byte_run){past->best_weights, weights * sizeof(float)};
  size_t bytes = sizeof(header);
  for (int i = 0; i < RUN_COUNT; i++) bytes += runs[i].bytes;
  return bytes;
}

bool save_checkpoint(inlay_trainer *trainer, const history *past, const char *path) {
  const header head = {MAGIC,
                       VERSION,
                       past->training_count,
                       past->validation_count,
                       past->tally_size,
                       past->loss_count,
                       past->epoch_count,
                       past->best_epoch};
  byte_run runs[RUN_COUNT];
  inlay_train_position position = past->position;
  position.extra_bytes = list_runs(past, trainer, runs);
  char *extra = allocate(position.extra_bytes, 1), *next = extra + sizeof head;
  position.extra = memcpy(extra, &head, sizeof head);
  for (int i = 0; i < RUN_COUNT; next += runs[i++].bytes)
    if (runs[i].bytes) memcpy(next, runs[i].data, runs[i].bytes);
  inlay_error error;
  inlay_status status = inlay_trainer_save(trainer, path, &position, &error);
  release(extra);
  return status == INLAY_OK || FAIL("%s", error.message);
}

/* They are stored as doubles, and used as integers. */
static bool has_sound_steps(const history *past) {
  for (size_t i = 0; i < past->epoch_count; i++) {
    double steps = past->epochs[i * epoch_size(past)];
    if (!(steps >= 0 && steps <= (double)(past->first_step + past->loss_count))) return false;
  }
  return true;
}

static bool unpack(const header *head, const inlay_trainer *trainer, history *past) {
  size_t bytes = past->position.extra_bytes;
  if (head->version != VERSION || head->tally_size != past->tally_size ||
      head->loss_count > past->first_step || head->loss_count > bytes ||
      head->epoch_count > bytes || head->best_epoch > head->epoch_count)
    return false;
  past->first_step -= head->loss_count;
  past->loss_count = head->loss_count;
  past->epoch_count = head->epoch_count;
  past->best_epoch = head->best_epoch;
  byte_run runs[RUN_COUNT];
  if (list_runs(past, trainer, runs) != bytes) return false;
  const char *next = (const char *)(head + 1);
  for (int i = 0; i < RUN_COUNT; next += runs[i++].bytes)
    runs[i].data = memcpy(allocate(runs[i].bytes, 1), next, runs[i].bytes);
  past->tally = runs[0].data;
  past->epochs = runs[1].data;
  past->losses = runs[2].data;
  past->best_weights = runs[3].data;
  return has_sound_steps(past) &&
         (!past->best_epoch || get_epoch(past, past->best_epoch - 1).validation);
}

bool load_checkpoint(inlay_trainer *trainer, history *past, const char *path) {
  inlay_train_position *position = &past->position;
  inlay_error error;
  if (inlay_trainer_load(trainer, path, position, &error) != INLAY_OK)
    return FAIL("%s", error.message);
  past->first_step = (uint64_t)inlay_trainer_steps(trainer);
  const header *head = position->extra;
  if (position->extra_bytes < sizeof *head || memcmp(head->magic, MAGIC, sizeof MAGIC) != 0) {
    /* Another host wrote it, whose order of examples was not ours. */
    position->example = 0;
    if (position->epoch < 0 || position->epoch > INT32_MAX) position->epoch = 0;
    return true;
  }
  if (position->epoch < 0 || position->epoch > INT32_MAX ||
      (uint64_t)position->example > head->training_count || !unpack(head, trainer, past))
    return FAIL("%s: its history is damaged, or from a later release of inlay", path);
  if (head->training_count != past->training_count ||
      head->validation_count != past->validation_count) {
    WARN("%s was made with other data, of %zu + %zu examples, so its epoch starts again", path,
         (size_t)head->training_count, (size_t)head->validation_count);
    position->example = 0;
    past->best_epoch = 0;
    memset(past->tally, 0, past->tally_size * sizeof *past->tally);
  }
  return true;
}
