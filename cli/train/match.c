/* Deciding which arrays or columns are the inputs, the labels and the examples' weights. */
#include <string.h>

#include "base/memory.h"
#include "base/names.h"
#include "base/report.h"
#include "train/dataset.h"

enum { MAX_LISTED_NAMES = 12 };

typedef struct matcher {
  dataset *data;
  field_list fields;
  name_list names; /* Of the fields. */
  const inlay_session *ports;
  int input_count, label_count;
} matcher;

const char *abridged(text_list names) {
  comma_list shown = {0};
  for (size_t i = 0; i < names.count; i++)
    if (i < MAX_LISTED_NAMES || i + 1 == names.count)
      comma_list_add(&shown, names.items[i]);
    else if (i == MAX_LISTED_NAMES)
      comma_list_add(&shown, "...");
  return shown.text;
}

static const char *all_names(const matcher *m) {
  text_list names = {0};
  for (size_t i = 0; i < m->fields.count; i++) text_list_add(&names, m->fields.items[i].name);
  return abridged(names);
}

static const inlay_tensor *port_of(const matcher *m, const part *p) {
  return (p->role == PART_INPUT ? inlay_session_input : inlay_session_output)(m->ports, p->port);
}

static int64_t example_width(const inlay_tensor *tensor) {
  int64_t width = 1;
  for (int axis = 1; axis < inlay_tensor_rank(tensor); axis++)
    width *= inlay_tensor_shape(tensor)[axis];
  return width;
}

static const char *port_name(const matcher *m, const part *p) {
  const char *name = inlay_tensor_name(port_of(m, p));
  return *name ? name : format("%d", p->port);
}

static part *add_part(matcher *m, part_role role, int port) {
  part *added = &m->data->parts[m->data->part_count++];
  *added = (part){role, port, .purpose = "the examples' weights"};
  if (role != PART_WEIGHT)
    added->purpose = format("%s \"%s\"", role == PART_INPUT ? "input" : "the label of output",
                            port_name(m, added));
  return added;
}

/* The trainer is what refuses objectives that make no sense. */
static void list_parts(matcher *m, const inlay_train_options *options) {
  int output_count = inlay_session_output_count(m->ports);
  m->data->parts = allocate(m->input_count + output_count + 1, sizeof *m->data->parts);
  for (int i = 0; i < m->input_count; i++) add_part(m, PART_INPUT, i);
  for (int i = 0; i < output_count; i++) {
    inlay_objective objective = {NULL, options->loss, options->from_logits, 1};
    if (options->objective_count) objective.loss = INLAY_LOSS_NONE;
    for (int k = 0; k < options->objective_count; k++)
      if (inlay_session_output_index(m->ports, options->objectives[k].output) == i)
        objective = options->objectives[k];
    if (objective.loss && inlay_tensor_type(inlay_session_output(m->ports, i)) == INLAY_FLOAT32)
      add_part(m, PART_LABEL, i)->objective = objective;
  }
  m->label_count = m->data->part_count - m->input_count;
}

/* ---- By name --------------------------------------------------------------------------------- */

static field *find_field(const matcher *m, const char *name, bool even_used) {
  field *found = NULL;
  name_list alike = name_list_find(m->names, name);
  for (size_t i = 0; i < alike.count; i++) {
    field *f = &m->fields.items[alike.entries[i].item];
    if (f->is_used && !even_used) continue;
    if (strcmp(f->name, name) == 0) return f;
    if (!found) found = f;
  }
  return found;
}

static void take_one(part *p, field *source) {
  source->is_used = true;
  p->source = *source;
  p->origin = source->name;
}

/* Adds to what the part has. `names` gathers where that came from. */
static bool take_more(part *p, field *source, text_list *names) {
  source->is_used = true;
  text_list_add(names, source->name);
  return join_columns(&p->source, source);
}

static bool take_listed(const matcher *m, part *p, const char *list) {
  if (p->origin) return FAIL("%s is chosen twice; choose it once", p->purpose);
  text_list names = {0};
  const char *separators = find_field(m, list, true) ? "" : ",";
  char *rest = format("%s", list);
  for (const char *name; (name = strsep(&rest, separators));) {
    field *source = find_field(m, name, true);
    if (!source)
      return FAIL("the data has no \"%s\" for %s; it has: %s", name, p->purpose, all_names(m));
    if (!take_more(p, source, &names)) return false;
  }
  p->origin = abridged(names);
  return true;
}

static bool take_choice(const matcher *m, part_role role, const char *choice) {
  bool is_input = role == PART_INPUT;
  part *first = m->data->parts + (is_input ? 0 : m->input_count);
  int count = is_input ? m->input_count : m->label_count;
  const char *equals = find_field(m, choice, true) ? NULL : strchr(choice, '=');
  if (!equals && count == 1) return take_listed(m, first, choice);
  const char *name = format("%.*s", equals ? (int)(equals - choice) : 0, choice);
  int port = (is_input ? inlay_session_input_index : inlay_session_output_index)(m->ports, name);
  text_list names = {0};
  for (part *p = first; p < first + count; p++) {
    if (equals && p->port == port) return take_listed(m, p, equals + 1);
    text_list_add(&names, port_name(m, p));
  }
  return FAIL("--%s %s: begin with one of these %s, and '=': %s", is_input ? "input" : "label",
              choice, is_input ? "inputs" : "outputs", count ? abridged(names) : "none");
}

static bool take_choices(const matcher *m, part_role role, text_list choices) {
  for (size_t i = 0; i < choices.count; i++)
    if (!take_choice(m, role, choices.items[i])) return false;
  return true;
}

/* In a table with the columns x, y and label, "x" is only a part of an input of that name. */
static void take_named(const matcher *m, part *p, const char *name) {
  field *source = p->origin || !*name ? NULL : find_field(m, name, false);
  if (!source) return;
  bool is_a_part = m->input_count == 1 && p->role == PART_INPUT && source->cells &&
                   source->values.shape.sizes[1] == 1 && example_width(port_of(m, p)) > 1;
  if (!is_a_part) take_one(p, source);
}

static void take_by_convention(const matcher *m, part *p) {
  static const char *const label_names[] = {"y", "label", "labels", "target", "targets", "class"};
  bool has_columns = m->fields.items[0].cells;
  if (p->role == PART_INPUT) {
    take_named(m, p, format("%d", p->port));
    if (m->input_count == 1) take_named(m, p, "x");
    return;
  }
  take_named(m, p, format("y%d", p->port));
  take_named(m, p, format("y_%d", p->port));
  /* Where a table has a "label", its "y" is a coordinate. */
  size_t count = m->label_count == 1 ? sizeof label_names / sizeof *label_names : 0;
  for (size_t i = 0; i < count; i++) take_named(m, p, label_names[(i + has_columns) % count]);
}

static void take_by_names(const matcher *m, part *first, const part *end) {
  for (part *p = first; p < end; p++) {
    take_named(m, p, inlay_tensor_name(port_of(m, p)));
    take_named(m, p, inlay_tensor_source_name(port_of(m, p)));
    p->is_named = p->origin != NULL;
  }
  for (part *p = first; p < end; p++) take_by_convention(m, p);
}

/* ---- By order -------------------------------------------------------------------------------- */

static bool report_missing(const matcher *m, const part *p) {
  bool is_input = p->role == PART_INPUT;
  return FAIL("cannot tell what in the data is %s; choose with --%s %s=NAME among: %s%s",
              p->purpose, is_input ? "input" : "label", port_name(m, p), all_names(m),
              is_input || m->label_count == 1
                  ? ""
                  : "; or name the outputs to train with --loss OUTPUT=LOSS");
}

/* Columns are dealt out by the widths of the ports, and the last port takes all that are left.
 * Every field before `*next` is used. */
static bool take_next(const matcher *m, part *p, bool is_last, size_t *next) {
  bool is_class = p->objective.loss == INLAY_LOSS_SPARSE_CROSSENTROPY;
  int64_t wanted = is_class ? 1 : example_width(port_of(m, p));
  text_list names = {0};
  for (; *next < m->fields.count; ++*next) {
    field *f = &m->fields.items[*next];
    if (f->is_used) continue;
    if (names.count && (!f->cells || f->cells != p->source.cells) && is_last)
      return report_missing(m, p);
    if (names.count && !is_last && (!p->source.cells || p->source.values.shape.sizes[1] >= wanted))
      break;
    if (!take_more(p, f, &names)) return false;
  }
  p->origin = abridged(names);
  return names.count || report_missing(m, p);
}

/* Two inputs that both lack their names may have been swapped, unless nothing has a name. */
static bool take_leftovers(const matcher *m) {
  part *parts = m->data->parts, *last = NULL;
  int open[PART_WEIGHT] = {0};
  bool has_names = false;
  for (size_t i = 0; i < m->fields.count; i++)
    has_names |= !m->fields.items[i].is_used && !m->fields.items[i].is_nameless;
  for (part *p = parts; p < parts + m->input_count + m->label_count; p++)
    if (!p->origin) open[p->role]++, last = p;
  size_t next = 0;
  for (part *p = parts; last && p <= last; p++) {
    if (p->origin) continue;
    if (has_names && open[p->role] > 1) return report_missing(m, p);
    if (!take_next(m, p, p == last, &next)) return false;
  }
  return true;
}

/* Adds the names of the latest source's fields, which must differ from those of earlier ones. */
static bool add_names(matcher *m, size_t first_new) {
  const field *fields = m->fields.items;
  for (size_t i = first_new; i < m->fields.count; i++) {
    const field *old = find_field(m, fields[i].name, true);
    if (old && strcmp(fields[i].name, old->name) == 0)
      return FAIL("both %s and %s have \"%s\"; join their examples, or give each as NAME=FILE",
                  old->path, fields[i].path, old->name);
  }
  for (size_t i = first_new; i < m->fields.count; i++) name_list_add(&m->names, fields[i].name, i);
  name_list_sort(&m->names);
  return true;
}

bool dataset_match(dataset *data, text_list sources, const data_settings *settings,
                   const inlay_session *ports, const inlay_train_options *options) {
  *data = (dataset){0};
  matcher m = {data, .ports = ports, .input_count = inlay_session_input_count(ports)};
  const image_request images = {inlay_session_input(ports, 0), settings->scale, settings->quantize};
  for (size_t i = 0; i < sources.count; i++) {
    size_t before = m.fields.count;
    if (!read_fields(sources.items[i], &images, &m.fields) || !add_names(&m, before)) return false;
  }
  list_parts(&m, options);
  part *labels = data->parts + m.input_count, *end = labels + m.label_count;
  /* Inputs come first, so that --label can make one of them a label too. */
  if (!take_choices(&m, PART_INPUT, settings->input_choices)) return false;
  take_by_names(&m, data->parts, labels);
  const char *weights = settings->weights_name ? settings->weights_name : "sample_weight";
  if ((settings->weights_name || find_field(&m, weights, false)) &&
      !take_listed(&m, add_part(&m, PART_WEIGHT, 0), weights))
    return false;
  if (!take_choices(&m, PART_LABEL, settings->label_choices)) return false;
  take_by_names(&m, labels, end);
  if (!take_leftovers(&m)) return false;
  for (const part *p = data->parts; p < end; p++)
    if (p->source.values.shape.rank && (!data->counted || p->role == PART_LABEL)) data->counted = p;
  data->count = data->counted ? (size_t)data->counted->source.values.shape.sizes[0] : 0;
  return data->count || FAIL("%s: there are no examples", m.fields.items[0].path);
}
