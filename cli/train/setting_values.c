#include "train/setting_values.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"

const char *parse_switch(const char *text, void *field) {
  bool is_on = !text || strcasecmp(text, "true") == 0;
  *(bool *)field = is_on;
  return is_on || strcasecmp(text, "false") == 0 ? NULL : "true or false";
}

const char *parse_negated_switch(const char *text, void *field) {
  const char *expected = parse_switch(text, field);
  *(bool *)field ^= true;
  return expected;
}

static bool read_real(const char *text, double *value) {
  char *end;
  *value = strtod(text, &end);
  return end != text && !*end && isfinite(*value);
}

const char *parse_amount(const char *text, void *field) {
  return read_real(text, field) && *(double *)field >= 0 ? NULL : "a number of at least 0";
}

const char *parse_share(const char *text, void *field) {
  return parse_amount(text, field) || *(double *)field >= 1 ? "a number from 0 to below 1" : NULL;
}

const char *parse_length(const char *text, void *field) {
  uint64_t length;
  if (parse_uint64(text, &length) || length > INT32_MAX) return "a whole number from 0 to 2^31 - 1";
  *(int64_t *)field = (int64_t)length;
  return NULL;
}

const char *parse_indices(const char *text, void *field) {
  index_list *list = field;
  char *rest = *text ? format("%s", text) : NULL;
  for (const char *part; (part = strsep(&rest, ","));) {
    int64_t index;
    if (parse_length(part + strspn(part, " "), &index)) return "indices, such as 0,1,4";
    list->items = reserve(list->items, list->count + 1, sizeof *list->items);
    list->items[list->count++] = (int32_t)index;
  }
  return NULL;
}

typedef struct choice {
  const char *name;
  int value;
} choice;

/* Each of the library's enums is the size of an int. */
static const char *choose(const choice *choices, const char *text, void *field) {
  comma_list names = {0};
  for (; choices->name; choices++) {
    if (strcasecmp(text, choices->name) == 0) {
      memcpy(field, &choices->value, sizeof choices->value);
      return NULL;
    }
    comma_list_add(&names, choices->name);
  }
  return format("one of %s", names.text);
}

const char *parse_reduction(const char *text, void *field) {
  static const choice choices[] = {{"mean", INLAY_REDUCTION_MEAN},
                                   {"sum_over_batch_size", INLAY_REDUCTION_MEAN},
                                   {"sum", INLAY_REDUCTION_SUM},
                                   {0}};
  return choose(choices, text, field);
}

const char *parse_optimizer(const char *text, void *field) {
  static const choice choices[] = {{"sgd", INLAY_OPTIMIZER_SGD},
                                   {"adam", INLAY_OPTIMIZER_ADAM},
                                   {"adamw", INLAY_OPTIMIZER_ADAMW},
                                   {0}};
  return choose(choices, text, field);
}

const char *parse_schedule(const char *text, void *field) {
  static const choice choices[] = {{"constant", INLAY_SCHEDULE_CONSTANT},
                                   {"step", INLAY_SCHEDULE_STEP},
                                   {"cosine", INLAY_SCHEDULE_COSINE},
                                   {0}};
  return choose(choices, text, field);
}

/* Leaves `*text` at the value. An output's name may have a '=' too. */
static inlay_objective *add_objective(objective_list *list, const char **text) {
  const char *equals = *text ? strrchr(*text, '=') : NULL;
  list->items = reserve(list->items, list->count + 1, sizeof *list->items);
  inlay_objective *added = &list->items[list->count++];
  *added =
      (inlay_objective){.output = equals ? format("%.*s", (int)(equals - *text), *text) : NULL};
  if (equals) *text = equals + 1;
  return added;
}

const char *parse_loss(const char *text, void *field) {
  static const choice choices[] = {
      {"mean_squared_error", INLAY_LOSS_MEAN_SQUARED_ERROR},
      {"mse", INLAY_LOSS_MEAN_SQUARED_ERROR},
      {"categorical_crossentropy", INLAY_LOSS_CATEGORICAL_CROSSENTROPY},
      {"categorical", INLAY_LOSS_CATEGORICAL_CROSSENTROPY},
      {"sparse_categorical_crossentropy", INLAY_LOSS_SPARSE_CROSSENTROPY},
      {"sparse", INLAY_LOSS_SPARSE_CROSSENTROPY},
      {"binary_crossentropy", INLAY_LOSS_BINARY_CROSSENTROPY},
      {"binary", INLAY_LOSS_BINARY_CROSSENTROPY},
      {0}};
  inlay_objective *added = add_objective(field, &text);
  return choose(choices, text, &added->loss);
}

const char *parse_from_logits(const char *text, void *field) {
  inlay_objective *added = add_objective(field, &text);
  return parse_switch(text, &added->from_logits);
}

const char *parse_loss_weight(const char *text, void *field) {
  inlay_objective *added = add_objective(field, &text);
  return added->output && read_real(text, &added->weight) ? NULL : "OUTPUT=NUMBER";
}
