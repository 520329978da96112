#include "train/settings.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "arrays/number.h"
#include "base/json.h"
#include "base/memory.h"
#include "base/report.h"
#include "train/setting_values.h"

enum { DEFAULT_BATCH_SIZE = 32 };

#define FIELD(name) offsetof(train_settings, name)

/* Those of the loop come last, from "epochs" on. */
static const option table[] = {
    {"loss", "[OUTPUT=]NAME", parse_loss, FIELD(losses),
     "mse (default), or a cross-entropy: categorical, sparse or binary"},
    {"from-logits", NULL, parse_from_logits, FIELD(logits),
     "The model lacks the last softmax or sigmoid"},
    {"loss-weights", "OUTPUT=X", parse_loss_weight, FIELD(loss_weights),
     "How much an output's loss counts (default: 1); may be repeated"},
    {"reduction", "NAME", parse_reduction, FIELD(options.reduction),
     "mean (default) or sum, of a batch's losses"},
    {"batch-size", "N", parse_count, FIELD(options.batch_size), "Examples in a step (default: 32)"},
    {"optimizer", "NAME", parse_optimizer, FIELD(options.optimizer),
     "sgd, adam (default) or adamw"},
    {"learning-rate", "X", parse_amount, FIELD(options.learning_rate),
     "The rate before any schedule (default: 0.001)"},
    {"momentum", "X", parse_share, FIELD(options.momentum), "For sgd (default: 0)"},
    {"beta1", "X", parse_share, FIELD(options.beta1), "For adam and adamw (default: 0.9)"},
    {"beta2", "X", parse_share, FIELD(options.beta2), "For adam and adamw (default: 0.999)"},
    {"epsilon", "X", parse_amount, FIELD(options.epsilon), "For adam and adamw (default: 1e-7)"},
    {"weight-decay", "X", parse_amount, FIELD(options.weight_decay), "For adamw (default: 0.004)"},
    {"clip-norm", "X", parse_amount, FIELD(options.clip_norm),
     "Scale all the gradients together to at most this length"},
    {"clip-value", "X", parse_amount, FIELD(options.clip_value), "Clip each gradient to -X..X"},
    {"schedule", "NAME", parse_schedule, FIELD(options.schedule),
     "Of the rate: constant (default), step or cosine"},
    {"decay-steps", "N", parse_length, FIELD(options.decay_steps),
     "Steps between the rate's drops, or in its cosine"},
    {"decay-factor", "X", parse_amount, FIELD(options.decay_factor),
     "What each drop multiplies the rate by (default: 0.1)"},
    {"final-factor", "X", parse_amount, FIELD(options.final_factor),
     "The share of the rate at which the cosine ends (default: 0)"},
    {"warmup-steps", "N", parse_length, FIELD(options.warmup_steps),
     "Steps in which the rate first rises from 0"},
    {"freeze", "PATTERN", parse_repeated, FIELD(frozen_names),
     "Freeze the weights or ops of this name or kind; may be repeated"},
    {"frozen-ops", "I,...", parse_indices, FIELD(frozen_ops), "Freeze the ops with these indices"},
    {"trainable-tensors", "I,...", parse_indices, FIELD(trainable_tensors),
     "Train only the tensors with these indices"},
    {"last-layers", "N", parse_count, FIELD(options.last_layers), "Train only the last N layers"},
    {"frozen-as-in-file", NULL, parse_switch, FIELD(options.frozen_as_in_file),
     "With =false, also train the ops that a circle+ file freezes"},
    {"restore-weights", NULL, parse_switch, FIELD(options.restore_weights),
     "Give layers back the biases that the converter dropped or merged"},

    {"epochs", "N", parse_length, FIELD(epochs), "Passes over the data (default: 1)"},
    {"steps", "N", parse_length, FIELD(steps), "Updates to make, in as many passes as they take"},
    {"shuffle", NULL, parse_switch, FIELD(shuffles), "Take each pass in a new order (default)"},
    {"no-shuffle", NULL, parse_negated_switch, FIELD(shuffles), "Keep the order of the data"},
    {"seed", "N", parse_uint64, FIELD(seed),
     "For the order, the split and the model's random numbers (default: 0)"},
    {"validation-split", "X", parse_share, FIELD(validation_split),
     "Hold out this share of the examples"},
    {"early-stopping", "N", parse_count, FIELD(patience),
     "Stop after N epochs with no better validation loss, and keep the best"},
    {"min-delta", "X", parse_amount, FIELD(min_delta),
     "How much lower a better loss must be (default: 0)"},
    {"checkpoint-every", "N", parse_count, FIELD(checkpoint_every),
     "Steps between checkpoints (default: an epoch, and at least a second)"},
};
enum { SETTING_COUNT = sizeof table / sizeof *table };
_Static_assert(SETTING_COUNT <= (int)MAX_TRAIN_SETTINGS, "train_settings needs more room");

option_group start_train_settings(train_settings *settings, bool with_loop) {
  *settings = (train_settings){.options = INLAY_TRAIN_OPTIONS_INIT, .shuffles = true};
  settings->options.batch_size = DEFAULT_BATCH_SIZE;
  settings->options.epochs = 1;
  option *flags = allocate(SETTING_COUNT + 2, sizeof *flags);
  flags[0] = (option){"config", "FILE", parse_text, FIELD(config_path),
                      "JSON with any of the settings below, as in {\"batch_size\": 8}"};
  for (size_t i = 0; i < SETTING_COUNT && (with_loop || table[i].offset != FIELD(epochs)); i++) {
    flags[i + 1] = table[i];
    flags[i + 1].parse = parse_repeated;
    flags[i + 1].offset = FIELD(typed) + i * sizeof *settings->typed;
  }
  return (option_group){flags, settings};
}

const char *some_train_flag(const train_settings *settings) {
  for (size_t i = 0; i < SETTING_COUNT; i++)
    if (settings->typed[i].count) return table[i].name;
  return settings->config_path ? "config" : NULL;
}

/* ---- The configuration file ------------------------------------------------------------------ */

static int find_setting(const char *key) {
  char *flag = format("%s", key);
  for (char *mark; (mark = strchr(flag, '_'));) *mark = '-';
  for (int i = 0; i < SETTING_COUNT; i++)
    if (strcasecmp(flag, table[i].name) == 0) return i;
  return -1;
}

static bool is_per_output(const option *setting) {
  return setting->offset >= FIELD(losses) && setting->offset <= FIELD(loss_weights);
}

static bool takes_several(const option *setting) {
  return setting->offset >= FIELD(losses) && setting->offset <= FIELD(trainable_tensors);
}

/* As it would be typed after its flag. A whole number may be written 20.0 or 1e3. */
static const char *value_text(const json_t *value) {
  if (json_is_string(value)) return json_string_value(value);
  double real = json_real_value(value);
  if (json_is_real(value) && real == floor(real)) return format("%.0f", real);
  if (json_is_real(value))
    return format("%s", number_format(INLAY_FLOAT64, number_of_real(real)).text);
  char *dumped = json_dumps(value, JSON_ENCODE_ANY);
  if (!dumped) exit_out_of_memory();
  const char *text = format("%s", dumped);
  free(dumped);
  return text;
}

static void add_values(const option *setting, json_t *value, text_list *texts) {
  const char *output;
  size_t index;
  json_t *item;
  if (json_is_object(value) && is_per_output(setting)) {
    json_object_foreach(value, output, item)
        text_list_add(texts, format("%s=%s", output, value_text(item)));
  } else if (json_is_array(value) && is_per_output(setting)) {
    json_array_foreach(value, index, item)
        text_list_add(texts, format("%zu=%s", index, value_text(item)));
  } else if (json_is_array(value) && takes_several(setting)) {
    json_array_foreach(value, index, item) text_list_add(texts, format("%s", value_text(item)));
  } else if (!json_is_null(value)) {
    text_list_add(texts, format("%s", value_text(value)));
  }
}

/* "optimizer" and "schedule" may be objects of further settings, with their own as "name". */
static bool gather(const char *path, json_t *object, const char *group, text_list *texts) {
  const char *key;
  json_t *value;
  json_object_foreach(object, key, value) {
    int found = find_setting(group && strcasecmp(key, "name") == 0 ? group : key);
    if (found < 0)
      return FAIL("%s: \"%s\" is not a setting; inlay train --help lists them", path, key);
    const option *setting = &table[found];
    if (texts[found].count) return FAIL("%s: \"%s\" is set twice; remove one", path, key);
    bool is_group = setting->parse == parse_optimizer || setting->parse == parse_schedule;
    if (!is_group || group || !json_is_object(value))
      add_values(setting, value, &texts[found]);
    else if (!gather(path, value, key, texts))
      return false;
  }
  return true;
}

static bool read_config(const char *path, text_list *texts) {
  json_t *json = read_json_file(path);
  if (!json) return false;
  bool ok = json_is_object(json)
                ? gather(path, json, NULL, texts)
                : FAIL("%s: the settings must be one object, as in {\"epochs\": 10}", path);
  json_decref(json);
  return ok;
}

/* ---- Putting the sources together ------------------------------------------------------------ */

/* `texts` has a list for each setting, from the file `path` or else from the flags. */
static int apply(train_settings *settings, const text_list *texts, const char *path,
                 const command *self) {
  int64_t epochs = settings->epochs, steps = settings->steps;
  settings->epochs = settings->steps = NO_LIMIT;
  for (size_t i = 0; i < SETTING_COUNT; i++) {
    /* A flag replaces a list of the file's, except that it may change one output of several. */
    if (path && settings->typed[i].count && !is_per_output(&table[i])) continue;
    for (size_t k = 0; k < texts[i].count; k++) {
      const char *text = texts[i].items[k];
      const char *expected = table[i].parse(text, (char *)settings + table[i].offset);
      if (!expected) continue;
      const char *problem = format("%s takes %s, not \"%s\"", table[i].name, expected, text);
      if (!path) return usage_error(self, "--%s", problem);
      return report("%s: %s", path, problem), EXIT_FAILURE;
    }
  }
  /* Either of them replaces both of an earlier source's. */
  if (settings->epochs == NO_LIMIT && settings->steps == NO_LIMIT)
    settings->epochs = epochs, settings->steps = steps;
  return EXIT_SUCCESS;
}

static bool is_for(const inlay_objective *item, const char *output) {
  return !item->output || (output && strcmp(item->output, output) == 0);
}

/* The later of two items wins. */
static inlay_objective objective_for(const train_settings *s, const char *output) {
  inlay_objective found = {output, s->options.loss, s->options.from_logits, 1};
  for (int i = 0; i < s->losses.count; i++)
    if (is_for(&s->losses.items[i], output)) found.loss = s->losses.items[i].loss;
  for (int i = 0; i < s->logits.count; i++)
    if (is_for(&s->logits.items[i], output)) found.from_logits = s->logits.items[i].from_logits;
  for (int i = 0; i < s->loss_weights.count; i++)
    if (is_for(&s->loss_weights.items[i], output)) found.weight = s->loss_weights.items[i].weight;
  return found;
}

static bool names_output(const inlay_objective *items, int count, const char *output) {
  for (int i = 0; i < count; i++)
    if (strcmp(items[i].output, output) == 0) return true;
  return false;
}

static bool check_outputs_have_losses(const inlay_train_options *options, objective_list list) {
  for (const inlay_objective *item = list.items; list.count--; item++)
    if (item->output && !names_output(options->objectives, options->objective_count, item->output))
      return FAIL(
          "output \"%s\" has a setting but no loss of its own; give each output that is trained "
          "one, as in --loss %s=mse",
          item->output, item->output);
  return true;
}

static bool fill_options(train_settings *s) {
  inlay_train_options *options = &s->options;
  inlay_objective *objectives = allocate(s->losses.count, sizeof *objectives);
  for (int i = 0; i < s->losses.count; i++) {
    const char *output = s->losses.items[i].output;
    if (output && !names_output(objectives, options->objective_count, output))
      objectives[options->objective_count++] = objective_for(s, output);
  }
  inlay_objective shared = objective_for(s, NULL);
  options->loss = shared.loss;
  options->from_logits = shared.from_logits;
  options->objectives = objectives;
  options->frozen_names = s->frozen_names.items;
  options->frozen_name_count = (int)s->frozen_names.count;
  options->frozen_ops = s->frozen_ops.items;
  options->frozen_op_count = s->frozen_ops.count;
  options->trainable_tensors = s->trainable_tensors.items;
  options->trainable_tensor_count = s->trainable_tensors.count;
  return check_outputs_have_losses(options, s->logits) &&
         check_outputs_have_losses(options, s->loss_weights);
}

/* A flag that would silently do nothing is likelier a slip than a wish. */
static void warn_of_idle_flags(const train_settings *s) {
  inlay_optimizer optimizer = s->options.optimizer;
  inlay_rate_schedule schedule = s->options.schedule;
  const struct {
    const char *flag, *need;
    bool is_met;
  } needs[] = {{"momentum", "optimizer sgd", optimizer == INLAY_OPTIMIZER_SGD},
               {"weight-decay", "optimizer adamw", optimizer == INLAY_OPTIMIZER_ADAMW},
               {"decay-steps", "schedule", schedule != INLAY_SCHEDULE_CONSTANT},
               {"decay-factor", "schedule step", schedule == INLAY_SCHEDULE_STEP},
               {"final-factor", "schedule cosine", schedule == INLAY_SCHEDULE_COSINE}};
  for (size_t i = 0; i < sizeof needs / sizeof *needs; i++)
    if (!needs[i].is_met && s->typed[find_setting(needs[i].flag)].count)
      WARN("--%s has no effect without --%s", needs[i].flag, needs[i].need);
}

int resolve_train_settings(train_settings *settings, const command *self,
                           const inlay_model *model) {
  inlay_error error;
  if (inlay_model_train_options(model, &settings->options, &error) != INLAY_OK)
    return report("%s", error.message), EXIT_FAILURE;
  settings->epochs = settings->options.epochs;
  settings->steps = NO_LIMIT;
  const char *path = settings->config_path;
  text_list configured[SETTING_COUNT] = {0};
  if (path && (!read_config(path, configured) || apply(settings, configured, path, self)))
    return EXIT_FAILURE;
  if (apply(settings, settings->typed, NULL, self)) return EXIT_USAGE;
  warn_of_idle_flags(settings);
  return fill_options(settings) ? EXIT_SUCCESS : EXIT_USAGE;
}
