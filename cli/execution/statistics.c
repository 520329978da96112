#include "execution/statistics.h"

#include "base/json.h"
#include "base/memory.h"
#include "base/text.h"

typedef struct tensor_record {
  const char *name, *type; /* Both are NULL until it has been seen with numbers. */
  inlay_extremes extremes;
  bool is_repeat;
} tensor_record;

typedef struct tensor_records {
  tensor_record *items;
  int count;
} tensor_records;

typedef struct step_record {
  const char *kernel, *detail, *op_name; /* NULL if it has not run. */
  int subgraph, op;
  size_t runs;
  double seconds;
  tensor_records results;
} step_record;

struct statistics {
  bool with_extremes;
  step_record *steps[PHASE_COUNT];
  int step_counts[PHASE_COUNT];
  tensor_records tensors;
};

statistics *new_statistics(bool with_extremes) {
  statistics *gathered = allocate(1, sizeof *gathered);
  gathered->with_extremes = with_extremes;
  return gathered;
}

/* With `all_tensors`, a session lists each output a second time. */
static bool is_repeat(const inlay_tensor *const *tensors, int index) {
  for (int i = 0; i < index; i++)
    if (inlay_tensor_data(tensors[i]) == inlay_tensor_data(tensors[index]) &&
        inlay_tensor_source_name(tensors[i]) == inlay_tensor_source_name(tensors[index]))
      return true;
  return false;
}

static void add_tensors(tensor_records *records, const inlay_event *event) {
  while (records->count < event->tensor_count) {
    records->items = reserve(records->items, (size_t)records->count + 1, sizeof *records->items);
    records->items[records->count] = (tensor_record){
        .extremes = INLAY_EXTREMES_INIT, .is_repeat = is_repeat(event->tensors, records->count)};
    records->count++;
  }
  for (int i = 0; i < event->tensor_count; i++) {
    tensor_record *record = &records->items[i];
    if (record->is_repeat || !inlay_extremes_add(&record->extremes, event->tensors[i]) ||
        record->type)
      continue;
    record->name = format("%s", inlay_tensor_name(event->tensors[i]));
    record->type = inlay_type_name(inlay_tensor_type(event->tensors[i]));
  }
}

static step_record *record_of(statistics *gathered, const inlay_event *event) {
  step_record **steps = &gathered->steps[event->phase];
  for (int *count = &gathered->step_counts[event->phase]; *count <= event->step_index;) {
    *steps = reserve(*steps, (size_t)*count + 1, sizeof **steps);
    (*steps)[(*count)++] = (step_record){0};
  }
  step_record *record = &(*steps)[event->step_index];
  if (!record->kernel)
    *record = (step_record){format("%s", event->step->kernel), format("%s", event->step->detail),
                            event->op_name, event->subgraph, .op = event->op};
  return record;
}

void gather_statistics(void *context, const inlay_event *event) {
  statistics *gathered = context;
  if (!event->ends) return;
  if (event->span == INLAY_SPAN_RUN && gathered->with_extremes)
    add_tensors(&gathered->tensors, event);
  if (event->step_index < 0) return;
  step_record *record = record_of(gathered, event);
  record->runs++;
  record->seconds += event->seconds;
  if (gathered->with_extremes) add_tensors(&record->results, event);
}

static json_t *bound_json(const inlay_extremes *extremes, double bound) {
  if (extremes->min > extremes->max) return json_null();
  return isinf(bound) ? json_string(bound < 0 ? "-Infinity" : "Infinity") : json_real(bound);
}

static json_t *tensors_json(const tensor_records *records, bool named) {
  json_t *list = json_array();
  for (int i = 0; i < records->count; i++) {
    const tensor_record *record = &records->items[i];
    const inlay_extremes *extremes = &record->extremes;
    if (!record->type) continue;
    json_array_append_new(list, json_pack("{s:o*, s:s, s:o, s:o, s:o}", "name",
                                          named ? json_text(record->name) : NULL, "type",
                                          record->type, "min", bound_json(extremes, extremes->min),
                                          "max", bound_json(extremes, extremes->max), "nan_count",
                                          json_count(extremes->nan_count)));
  }
  return list;
}

static json_t *step_json(const step_record *record, inlay_span phase, int index) {
  json_t *origin = record->op < 0 ? json_null()
                                  : json_pack("{s:i, s:i, s:o}", "subgraph", record->subgraph, "op",
                                              record->op, "name", json_text(record->op_name));
  return json_pack("{s:s, s:i, s:o, s:o, s:o}", "phase", inlay_span_name(phase), "index", index,
                   "kernel", json_text(record->kernel), "detail", json_text(record->detail),
                   "origin", origin);
}

static bool save(const statistics *gathered, bool ranges, const char *path) {
  json_t *steps = json_array();
  for (int phase = 0; phase < PHASE_COUNT; phase++) {
    for (int i = 0; i < gathered->step_counts[phase]; i++) {
      const step_record *record = &gathered->steps[phase][i];
      if (!record->runs || (ranges && !record->results.count)) continue;
      json_t *step = step_json(record, phase, i);
      if (ranges) {
        json_object_set_new(step, "results", tensors_json(&record->results, false));
      } else {
        json_object_set_new(step, "run_count", json_count(record->runs));
        json_object_set_new(step, "mean_seconds",
                            json_real(record->seconds / (double)record->runs));
      }
      json_array_append_new(steps, step);
    }
  }
  json_t *document =
      json_pack("{s:i, s:o*, s:o}", "format_version", STATISTICS_VERSION, "tensors",
                ranges ? tensors_json(&gathered->tensors, true) : NULL, "steps", steps);
  return write_json_file(path, document);
}

bool save_profile(const statistics *gathered, const char *path) {
  return save(gathered, false, path);
}

bool save_ranges(const statistics *gathered, const char *path) {
  return save(gathered, true, path);
}
