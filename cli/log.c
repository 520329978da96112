/* inlay log: summarises a training log, and converts it to arrays. */
#include <inlay/log.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/json.h"
#include "base/memory.h"
#include "base/report.h"
#include "commands.h"
#include "options/options.h"
#include "outputs/save.h"

typedef struct log_settings {
  const char *output;
  bool json, with_contexts;
} log_settings;

/* A logged value, over all the observations. */
typedef struct column {
  const inlay_spec *spec;
  size_t bytes, count; /* In one observation. */
  number least, most;
  double mean;
  size_t finite_count, other_count;
  char *kept; /* Every observation's elements, when converting. */
} column;

typedef struct survey {
  const log_settings *settings;
  const inlay_log_header *header;
  column *columns; /* The features, and then any reward. */
  size_t column_count;
  size_t observation_count;
  int64_t *contexts; /* For each observation, its context's place in `context_names`. */
  json_t *context_names;
  bool has_context; /* Since the latest header. */
  const char *warning;
} survey;

/* ---- Reading --------------------------------------------------------------------------------- */

static array_shape shape_of_spec(const inlay_spec *spec) {
  return shape_of_sizes(spec->rank, spec->shape);
}

static void add_header(survey *found, const inlay_log_header *header) {
  found->has_context = false;
  if (found->header) return;
  found->header = header;
  found->column_count = header->feature_count + (header->reward != NULL);
  found->columns = allocate(found->column_count, sizeof *found->columns);
  for (int i = 0; (size_t)i < found->column_count; i++) {
    const inlay_spec *spec = i < header->feature_count ? &header->features[i] : header->reward;
    found->columns[i] = (column){
        .spec = spec, .bytes = inlay_spec_bytes(spec), .count = shape_count(shape_of_spec(spec))};
  }
}

/* Large integers that round to one double differ in their magnitudes. */
static bool is_less(number a, number b) {
  if (a.real != b.real || !a.is_integer) return a.real < b.real;
  return a.real < 0 ? a.magnitude > b.magnitude : a.magnitude < b.magnitude;
}

static void tally(column *c, const void *values) {
  for (size_t i = 0; i < c->count; i++) {
    number value = number_load(c->spec->type, values, i);
    if (!isfinite(value.real)) {
      c->other_count++;
      continue;
    }
    if (!c->finite_count || is_less(value, c->least)) c->least = value;
    if (!c->finite_count || is_less(c->most, value)) c->most = value;
    c->finite_count++;
    c->mean += value.real / (double)c->finite_count - c->mean / (double)c->finite_count;
  }
}

static void add_context(survey *found, const char *name) {
  if (json_array_append_new(found->context_names, json_text(name)) != 0) exit_out_of_memory();
  found->has_context = true;
}

static void add_observation(survey *found, const inlay_log_record *record) {
  if (!found->has_context) add_context(found, record->context);
  size_t row = found->observation_count++;
  for (int i = 0; (size_t)i < found->column_count; i++) {
    column *c = &found->columns[i];
    const void *values = i < found->header->feature_count ? record->values[i] : record->reward;
    tally(c, values);
    if (!found->settings->output) continue;
    c->kept = reserve(c->kept, (row + 1) * c->bytes + 1, 1);
    memcpy(c->kept + row * c->bytes, values, c->bytes);
  }
  if (!found->settings->with_contexts) return;
  found->contexts = reserve(found->contexts, row + 1, sizeof *found->contexts);
  found->contexts[row] = (int64_t)json_array_size(found->context_names) - 1;
}

static bool read_all(survey *found, inlay_log *log, const char *path) {
  inlay_error error;
  for (inlay_log_event event; (event = inlay_log_next(log, &error)) != INLAY_LOG_END;) {
    if (event == INLAY_LOG_FAILED) return FAIL("%s", error.message);
    if (event == INLAY_LOG_HEADER) add_header(found, inlay_log_get_header(log));
    if (event == INLAY_LOG_CONTEXT) add_context(found, inlay_log_get_record(log)->context);
    if (event == INLAY_LOG_OBSERVATION) add_observation(found, inlay_log_get_record(log));
  }
  if (!found->header)
    return FAIL("%s: the log ends before its header does; run the program that writes it again",
                path);
  found->warning = inlay_log_warning(log);
  if (found->warning) WARN("%s", found->warning);
  return true;
}

/* ---- The summary ----------------------------------------------------------------------------- */

static const char *type_text(const inlay_spec *spec) {
  return format("%s %s", inlay_type_name(spec->type), shape_text(shape_of_spec(spec)));
}

static const char *bound_text(const column *c, number value) {
  return c->finite_count ? format("%s", number_format(c->spec->type, value).text) : "-";
}

static void print_text(const survey *found) {
  enum { NAME, TYPE, LEAST, MEAN, MOST, OTHERS, FIELDS };
  typedef const char *row[FIELDS];
  row *rows = allocate(found->column_count + 1, sizeof *rows);
  memcpy(rows[0], (row){"Name", "Type", "Least", "Mean", "Most", "NaN or inf"}, sizeof(row));
  for (size_t i = 0; i < found->column_count; i++) {
    const column *c = &found->columns[i];
    const char *role = c->spec == found->header->reward ? " (score)" : "";
    row texts = {format("%s%s", printable(c->spec->name), role),
                 type_text(c->spec),
                 bound_text(c, c->least),
                 c->finite_count ? format("%.6g", c->mean) : "-",
                 bound_text(c, c->most),
                 format("%zu", c->other_count)};
    memcpy(rows[i + 1], texts, sizeof texts);
  }
  int widths[FIELDS] = {0};
  for (size_t i = 0; i <= found->column_count; i++)
    for (int field = 0; field < FIELDS; field++)
      if ((int)strlen(rows[i][field]) > widths[field]) widths[field] = (int)strlen(rows[i][field]);

  size_t contexts = json_array_size(found->context_names);
  printf("%zu observation%s in %zu context%s\n", found->observation_count,
         plural(found->observation_count), contexts, plural(contexts));
  const inlay_spec *advice = found->header->advice;
  if (advice) printf("Each asks for %s, %s\n", printable(advice->name), type_text(advice));
  putchar('\n');
  for (size_t i = 0; i <= found->column_count; i++)
    for (int field = 0; field < FIELDS; field++)
      printf("%*s%s", field <= TYPE ? -widths[field] : widths[field], rows[i][field],
             field == OTHERS ? "\n" : "  ");
}

static json_t *spec_json(const inlay_spec *spec) {
  if (!spec) return json_null();
  json_t *shape = json_array();
  for (int axis = 0; axis < spec->rank; axis++)
    json_array_append_new(shape, json_integer(spec->shape[axis]));
  return json_pack("{s:o,s:s,s:o}", "name", json_text(spec->name), "type",
                   inlay_type_name(spec->type), "shape", shape);
}

static json_t *bound_json(const column *c, number value) {
  if (!c->finite_count) return json_null();
  if (kind_of(c->spec->type) == KIND_FLOAT || (value.real > 0 && value.magnitude > INT64_MAX))
    return json_real(value.real);
  return json_integer((json_int_t)(value.real < 0 ? 0 - value.magnitude : value.magnitude));
}

static json_t *column_json(const column *c) {
  json_t *object = spec_json(c->spec);
  json_object_update_new(
      object, json_pack("{s:o,s:o,s:o,s:o}", "min", bound_json(c, c->least), "mean",
                        c->finite_count ? json_real(c->mean) : json_null(), "max",
                        bound_json(c, c->most), "not_finite", json_count(c->other_count)));
  return object;
}

static void print_json(const survey *found) {
  const inlay_log_header *header = found->header;
  json_t *features = json_array();
  for (int i = 0; i < header->feature_count; i++)
    json_array_append_new(features, column_json(&found->columns[i]));
  json_t *score =
      header->reward ? column_json(&found->columns[header->feature_count]) : json_null();
  print_json_document(json_pack("{s:o,s:O,s:b,s:o,s:o,s:o}", "observations",
                                json_count(found->observation_count), "contexts",
                                found->context_names, "cut_off", found->warning != NULL, "features",
                                features, "score", score, "advice", spec_json(header->advice)));
}

/* ---- Converting ------------------------------------------------------------------------------ */

/* A log may give a feature and its score the same name, "reward". */
static const char *unused_name(json_t *taken, const char *name) {
  json_t *uses = json_object_get(taken, name);
  const char *unique = name;
  while (json_object_get(taken, unique)) {
    json_integer_set(uses, json_integer_value(uses) + 1);
    unique = format("%s_%" JSON_INTEGER_FORMAT, name, json_integer_value(uses));
  }
  if (uses) WARN("two values are called \"%s\", so one is saved as \"%s\"", name, unique);
  if (json_object_set_new(taken, unique, json_integer(1)) != 0) exit_out_of_memory();
  return unique;
}

static bool convert(const survey *found, const char *path) {
  size_t rows = found->observation_count;
  if (!rows || !found->column_count)
    return FAIL("cannot write %s: the log has no %s", path, rows ? "values" : "observations");
  results all = {.outputs = allocate(found->column_count + 1, sizeof *all.outputs),
                 .sample_count = rows,
                 .is_series = true};
  json_t *taken = json_object();
  for (const column *c = found->columns; c < found->columns + found->column_count; c++)
    all.outputs[all.output_count++] =
        (named_array){unused_name(taken, c->spec->name),
                      {c->spec->type, shape_of_series(rows, shape_of_spec(c->spec)), c->kept, 0}};
  if (found->contexts)
    all.outputs[all.output_count++] =
        (named_array){unused_name(taken, "context"),
                      {INLAY_INT64, {1, {(int64_t)rows}}, (char *)found->contexts, 0}};
  json_decref(taken);
  return save_results(path, &all);
}

/* ---- The command ----------------------------------------------------------------------------- */

static const option log_options[] = {
    {"output", "FILE", parse_results_path, offsetof(log_settings, output),
     "Also save every observation, as .npz, .csv or .json"},
    {"contexts", NULL, parse_flag, offsetof(log_settings, with_contexts),
     "Add \"context\" to that file: each observation's place in the list of contexts"},
    {"json", NULL, parse_flag, offsetof(log_settings, json), "Print the summary as JSON"},
    {0},
};

static int log_main(char **arguments) {
  log_settings settings = {0};
  const option_group groups[] = {{log_options, &settings}, {0}};
  int status;
  const char *path = parse_arguments(&log_command, groups, arguments, &status);
  if (!path) return status;
  if (settings.with_contexts && !settings.output)
    return usage_error(&log_command, "--contexts needs --output");
  inlay_error error;
  inlay_log *log = inlay_log_open(path, NULL, &error);
  if (!log) return report("%s", error.message), EXIT_FAILURE;
  survey found = {.settings = &settings, .context_names = json_array()};
  bool ok = read_all(&found, log, path) && (!settings.output || convert(&found, settings.output));
  if (ok) (settings.json ? print_json : print_text)(&found);
  json_decref(found.context_names);
  inlay_log_free(log);
  return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

const command log_command = {
    .name = "log",
    .operand = "LOG",
    .summary = "Summarise a training log, or convert it to .npz or CSV",
    .examples =
        "  inlay log decisions.log\n"
        "  inlay log decisions.log --output data.npz\n",
    .main = log_main,
};
