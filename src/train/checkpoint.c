/* Checkpoints. docs/training.md gives the format, which must stay readable. */
#include <stdlib.h>
#include <string.h>

#include "base/crc32c.h"
#include "base/replace.h"
#include "open/open.h"
#include "train/trainer.h"

enum { VERSION = 1 };
static const char MAGIC[8] = {'I', 'N', 'L', 'A', 'Y', 'C', 'K', 'P'};

typedef struct header {
  char magic[8];
  uint32_t version, model, weight_count, moment_count;
  int64_t steps, epoch, example;
  uint64_t shuffle_seed, generator_bytes, extra_bytes;
} header;

typedef struct table_entry {
  int32_t subgraph, tensor;
  uint64_t count;
} table_entry;

_Static_assert(sizeof(header) == 72 && sizeof(table_entry) == 16, "the format has no padding");

/* A file's contents as they lie in memory. The extra bytes and the checksum follow the rest. */
enum { HEADER_PIECE, TABLE_PIECE, FIRST_STATE_PIECE };
typedef struct contents {
  inlay_pool pool;
  header header;
  inlay_piece *pieces;
  int count;
} contents;

typedef struct listed_weight {
  table_entry entry;
  int index;
} listed_weight;

static int by_tensor(const void *a, const void *b) {
  const listed_weight *x = a, *y = b;
  if (x->entry.tensor != y->entry.tensor) return x->entry.tensor < y->entry.tensor ? -1 : 1;
  return x->index - y->index;
}

/* A TensorFlow graph's file does not number its tensors, and a later reader may do so otherwise.
 * So its weights are known, and ordered, by a checksum of their names and first values. */
static void list_weights(const inlay_trainer *t, listed_weight *list) {
  const bool is_graph = t->recipe.model->graph;
  for (int i = 0; i < t->info.weight_count; i++) {
    const inlay_tensor *first = inlay_trained_tensor(&t->recipe, i);
    list[i] = (listed_weight){
        {t->weights[i].subgraph, t->weights[i].tensor, inlay_tensor_count(first)}, i};
    if (!is_graph) continue;
    uint32_t crc = inlay_crc32c(0, first->name, strlen(first->name));
    list[i].entry.subgraph = -1;
    list[i].entry.tensor = (int32_t)inlay_crc32c(crc, first->data, inlay_form_bytes(&first->form));
  }
  if (is_graph) qsort(list, t->info.weight_count, sizeof *list, by_tensor);
}

static bool list_contents(const inlay_trainer *t, contents *c) {
  const inlay_plan *plan = t->training.plan;
  int weights = t->info.weight_count, moments = inlay_moment_count(&t->recipe.options);
  listed_weight *list = INLAY_NEW(&c->pool, listed_weight, weights);
  table_entry *table = INLAY_NEW(&c->pool, table_entry, weights);
  c->pieces =
      INLAY_NEW(&c->pool, inlay_piece,
                FIRST_STATE_PIECE + (1 + moments) * (size_t)weights + plan->state_count + 2);
  if (!list || !table || !c->pieces) return false;
  c->header = (header){.version = VERSION,
                       .model = inlay_model_checksum(t->recipe.model),
                       .weight_count = weights,
                       .moment_count = moments,
                       .steps = inlay_trainer_steps(t)};
  memcpy(c->header.magic, MAGIC, sizeof MAGIC);
  list_weights(t, list);
  for (int i = 0; i < weights; i++) table[i] = list[i].entry;
  c->pieces[c->count++] = (inlay_piece){&c->header, sizeof c->header};
  c->pieces[c->count++] = (inlay_piece){table, weights * sizeof *table};
  for (int state = STEP_PARAMETERS; state <= STEP_PARAMETERS + moments; state++)
    for (int i = 0; i < weights; i++)
      c->pieces[c->count++] = (inlay_piece){
          (const float *)t->memory[state] + t->recipe.weights.items[list[i].index].offset,
          table[i].count * sizeof(float)};
  for (const inlay_state *state = plan->states + STEP_STATES;
       state < plan->states + plan->state_count; state++) {
    c->pieces[c->count++] = (inlay_piece){inlay_state_memory(t->states, state), state->bytes};
    c->header.generator_bytes += state->bytes;
  }
  return true;
}

inlay_status inlay_check_sound(const inlay_trainer *t, const char *path, inlay_error *error) {
  const inlay_weight *weight = inlay_find_unsound_weight(t, false);
  if (!weight) return INLAY_OK;
  return inlay_trainer_refuse(t, error, INLAY_BAD_DATA,
                              "tensor %d '%.200s' is no longer finite, so %.300s was not written; "
                              "go back to a checkpoint, with a lower learning rate",
                              weight->tensor, weight->value->name, path);
}

static inlay_status save(const inlay_trainer *t, const char *path,
                         const inlay_train_position *position, contents *c, inlay_error *error) {
  INLAY_TRY(inlay_check_sound(t, path, error));
  if (!list_contents(t, c)) return inlay_fail_memory(error);
  c->header.epoch = position->epoch;
  c->header.example = position->example;
  c->header.shuffle_seed = position->shuffle_seed;
  c->header.extra_bytes = position->extra_bytes;
  if (position->extra_bytes)
    c->pieces[c->count++] = (inlay_piece){position->extra, position->extra_bytes};
  uint32_t crc = 0;
  for (int i = 0; i < c->count; i++) crc = inlay_crc32c(crc, c->pieces[i].data, c->pieces[i].bytes);
  c->pieces[c->count++] = (inlay_piece){&crc, sizeof crc};
  return inlay_replace_file(path, c->pieces, c->count, error);
}

inlay_status inlay_trainer_save(inlay_trainer *t, const char *path,
                                const inlay_train_position *given, inlay_error *error) {
  inlay_train_position position = INLAY_TRAIN_POSITION_INIT;
  INLAY_TRY(inlay_read_options(&position, sizeof position, given, error));
  if (!t || !path || (position.extra_bytes && !position.extra))
    return inlay_fail(error, INLAY_BAD_ARGUMENT, "the trainer, the path or the extra data is NULL");
  contents c = {.pool = {.allocator = t->pool.allocator}};
  inlay_lock_trainer(t);
  inlay_status status = save(t, path, &position, &c, error);
  inlay_unlock_trainer(t);
  inlay_pool_free(&c.pool);
  return status;
}

static inlay_status fail_damaged(inlay_error *error) {
  return inlay_fail(error, INLAY_BAD_MODEL,
                    "the checkpoint is damaged or cut short; use an earlier one, or start again");
}

static inlay_status read_header(inlay_mapping file, header *h, inlay_error *error) {
  if (file.bytes < sizeof MAGIC || memcmp(file.data, MAGIC, sizeof MAGIC) != 0)
    return inlay_fail(error, INLAY_BAD_MODEL,
                      "this is not one of inlay's checkpoints; check the path");
  uint32_t crc;
  if (file.bytes < sizeof *h + sizeof crc) return fail_damaged(error);
  memcpy(h, file.data, sizeof *h);
  memcpy(&crc, file.data + file.bytes - sizeof crc, sizeof crc);
  if (crc != inlay_crc32c(0, file.data, file.bytes - sizeof crc)) return fail_damaged(error);
  if (h->version != VERSION)
    return inlay_fail(error, INLAY_UNSUPPORTED,
                      "the checkpoint has format %" PRIu32
                      ", and this release reads format %d; use a later one",
                      h->version, VERSION);
  return h->steps >= 0 && h->steps < INT64_MAX / 2 ? INLAY_OK : fail_damaged(error);
}

static inlay_status check_fit(const inlay_trainer *t, inlay_mapping file, const header *h,
                              const contents *c, inlay_error *error) {
  static const char *const optimizers[] = {"plain SGD", "SGD with momentum", "Adam or AdamW"};
  if (h->model != c->header.model)
    return inlay_fail(
        error, INLAY_BAD_ARGUMENT,
        "the checkpoint is from another model than %.400s; resume with the model that "
        "the training started from",
        t->recipe.model->name);
  inlay_piece table = c->pieces[TABLE_PIECE];
  if (h->weight_count != c->header.weight_count || file.bytes - sizeof *h < table.bytes ||
      memcmp(file.data + sizeof *h, table.data, table.bytes) != 0 ||
      h->generator_bytes != c->header.generator_bytes)
    return inlay_fail(error, INLAY_BAD_ARGUMENT,
                      "the checkpoint trains other tensors (%" PRIu32
                      ", against %d here); resume "
                      "with the same signature, losses and frozen layers",
                      h->weight_count, t->info.weight_count);
  if (h->moment_count >= INLAY_COUNT(optimizers)) return fail_damaged(error);
  if (h->moment_count != c->header.moment_count)
    return inlay_fail(error, INLAY_BAD_ARGUMENT,
                      "the checkpoint is for %s, not %s; resume with that optimizer",
                      optimizers[h->moment_count], optimizers[c->header.moment_count]);
  size_t known = sizeof(uint32_t);
  for (int i = 0; i < c->count; i++) known += c->pieces[i].bytes;
  return file.bytes >= known && file.bytes - known == h->extra_bytes ? INLAY_OK
                                                                     : fail_damaged(error);
}

static inlay_status load(inlay_trainer *t, inlay_mapping file, inlay_train_position *position,
                         contents *c, inlay_error *error) {
  header h = {0};
  INLAY_TRY(read_header(file, &h, error));
  if (!list_contents(t, c)) return inlay_fail_memory(error);
  INLAY_TRY(check_fit(t, file, &h, c, error));
  inlay_pool loaded = {.allocator = t->pool.allocator};
  void *extra = h.extra_bytes ? inlay_pool_array(&loaded, h.extra_bytes, 1) : NULL;
  if (h.extra_bytes && !extra) return inlay_fail_memory(error);

  const uint8_t *next = file.data + sizeof h + c->pieces[TABLE_PIECE].bytes;
  inlay_lock_weights(t);
  for (int i = FIRST_STATE_PIECE; i < c->count; next += c->pieces[i++].bytes)
    memcpy((void *)c->pieces[i].data, next, c->pieces[i].bytes);
  inlay_unlock_weights(t);
  *(int64_t *)t->memory[STEP_STEPS] = h.steps;
  t->stage = HOLDS_NOTHING;
  if (extra) memcpy(extra, next, h.extra_bytes);
  inlay_pool_free(&t->loaded);
  t->loaded = loaded;
  *position = (inlay_train_position){position->size, h.epoch, h.example,
                                     h.shuffle_seed, extra,   h.extra_bytes};
  return INLAY_OK;
}

inlay_status inlay_trainer_load(inlay_trainer *t, const char *path, inlay_train_position *given,
                                inlay_error *error) {
  if (!t || !path) return inlay_fail(error, INLAY_BAD_ARGUMENT, "the trainer or the path is NULL");
  inlay_train_position position = INLAY_TRAIN_POSITION_INIT;
  INLAY_TRY(inlay_read_options(&position, sizeof position, given, error));
  contents c = {.pool = {.allocator = t->pool.allocator}};
  inlay_mapping file;
  inlay_status status = inlay_map_file(path, &file, error);
  inlay_lock_trainer(t);
  if (status == INLAY_OK) status = load(t, file, &position, &c, error);
  inlay_unlock_trainer(t);
  inlay_unmap_file(&file);
  inlay_pool_free(&c.pool);
  if (status != INLAY_OK) return inlay_error_prefix(error, "%.400s", path), status;
  if (given) memcpy(given, &position, inlay_min((int64_t)position.size, sizeof position));
  return INLAY_OK;
}
