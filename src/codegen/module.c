/* Prints NAME.c. */
#include <stdio.h>
#include <string.h>

#include "codegen/unit.h"

static bool picks_at_run_time(const inlay_unit *unit) { return unit->variant_count > 1; }

static void fill_target_check(inlay_printer *out, const void *context) {
  const inlay_unit *unit = context;
  const inlay_code_target *first = unit->variants[0].target;
  const inlay_code_target *last = unit->variants[unit->variant_count - 1].target;
  if (!last->architecture) return;
  bool mixed = strcmp(first->architecture, last->architecture) != 0;
  inlay_print(out, "#if !(%s)", first->architecture);
  if (mixed) inlay_print(out, " && !(%s)", last->architecture);
  inlay_print(out,
              "\n#error \"@.c is for %s%s%s; for this target, run inlay compile with another "
              "--isa, such as portable\"\n",
              first->architecture_name, mixed ? " or " : "", mixed ? last->architecture_name : "");
  if (!picks_at_run_time(unit) && first->enabled)
    inlay_print(out,
                "#elif !(%s)\n#error \"@.c is for %s; build it with %s, or run inlay compile with "
                "--isa %s,portable to choose at run time\"\n",
                first->enabled, inlay_isa_name(first->isa), first->flags,
                inlay_isa_name(first->isa));
  inlay_print(out, "#endif\n");
}

static void fill_constants(inlay_printer *out, const void *context) {
  const inlay_unit *unit = context;
  for (int i = 0; i < unit->constants.count; i++) {
    inlay_constant_data content = unit->constants.items[i];
    inlay_print(out, "@_ALIGNED(%d) static const unsigned char @_constant%d[%zu + 1] =",
                content.bytes < INLAY_ALIGNMENT ? 8 : INLAY_ALIGNMENT, i, content.bytes);
    inlay_print_literal(out, content.data, content.bytes);
    inlay_print(out, ";\n");
  }
}

/* The #if that leaves a variant out of a build for another architecture. */
static void open_variant(inlay_printer *out, const inlay_unit *unit, int index) {
  const char *architecture = unit->variants[index].target->architecture;
  if (picks_at_run_time(unit) && architecture) inlay_print(out, "#if %s\n", architecture);
}

static void close_variant(inlay_printer *out, const inlay_unit *unit, int index) {
  if (picks_at_run_time(unit) && unit->variants[index].target->architecture)
    inlay_print(out, "#endif\n");
}

static const char *isa_of(const inlay_unit *unit, int index) {
  return inlay_isa_name(unit->variants[index].target->isa);
}

static bool needs_cpu_check(const inlay_unit *unit, int index) {
  return picks_at_run_time(unit) && unit->variants[index].target->is_optional;
}

static void fill_variants(inlay_printer *out, const void *context) {
  const inlay_unit *unit = context;
  if (needs_cpu_check(unit, 0)) inlay_print_template(out, "cpu.c.in", NULL, NULL);
  for (int i = 0; i < unit->variant_count; i++) {
    inlay_print(out, "/* ==== For %s ==== */\n\n", isa_of(unit, i));
    open_variant(out, unit, i);
    inlay_print_variant(out, &unit->variants[i], picks_at_run_time(unit));
    close_variant(out, unit, i);
  }
}

static const char *gap_before(int item) { return item % 10 ? " " : "\n  "; }

typedef struct {
  char text[16];
} position_text;

static const char *name_at(const inlay_side *side, int index, position_text *position) {
  const inlay_tensor *tensor = &side->tensors[index % side->count];
  if (index < 2 * side->count) return index < side->count ? tensor->name : tensor->source_name;
  snprintf(position->text, sizeof position->text, "%d", index % side->count);
  return position->text;
}

/* The names, then those in the file, then the positions; and the index that each of them finds. */
static void print_names(inlay_printer *out, const inlay_side *side) {
  inlay_print(out, "static const char @_%s_names[] =%s", side->word, side->count ? "" : " \"\"");
  for (int i = 0; i < 3 * side->count; i++) {
    position_text position;
    const char *name = name_at(side, i, &position);
    inlay_print_literal(out, name, strlen(name) + 1);
  }
  inlay_print(out, ";\nstatic const int @_%s_found[] = {-1,", side->word);
  for (int i = 0; i < 3 * side->count; i++) {
    position_text position;
    inlay_print(out, "%s%d,", gap_before(i),
                inlay_find_port(&side->names, name_at(side, i, &position)));
  }
  inlay_print(out, "};\n");
}

static void print_forms(inlay_printer *out, const inlay_side *side) {
  inlay_print(out, "static const char @_%s_types[] = \"\"", side->word);
  for (int i = 0; i < side->count; i++)
    inlay_print(out, "%s\"%s\\0\"", gap_before(i), inlay_type_name(side->tensors[i].form.type));
  inlay_print(out, ";\nstatic const int64_t @_%s_shapes[] = {", side->word);
  for (int i = 0; i < side->count; i++) {
    const inlay_shape *shape = &side->tensors[i].form.shape;
    inlay_print(out, "%s", gap_before(i));
    for (int axis = 0; axis < shape->rank; axis++)
      inlay_print(out, "%" PRId64 ",", shape->dim[axis]);
    inlay_print(out, "-1,");
  }
  inlay_print(out, " 0};\n");
}

/* Each list ends in a zero, since C has no empty arrays. */
static void print_side(inlay_printer *out, const inlay_unit *unit, const inlay_side *side) {
  print_names(out, side);
  print_forms(out, side);
  inlay_print(out, "static const size_t @_%s_sizes[] = {", side->word);
  for (int i = 0; i < side->count; i++)
    inlay_print(out, "%s%zu,", gap_before(i), inlay_form_bytes(&side->tensors[i].form));
  inlay_print(out, " 0};\nstatic const size_t @_%s_offsets[@_VARIANTS][%d + 1] = {", side->word,
              side->count);
  for (int v = 0; v < unit->variant_count; v++) {
    const inlay_port *ports = unit->variants[v].plan->ports + side->first;
    inlay_print(out, "%s{", v ? ", " : "");
    for (int i = 0; i < side->count; i++)
      inlay_print(out, "%s%zu,", gap_before(i), ports[i].offset);
    inlay_print(out, " 0}");
  }
  inlay_print(out, "};\n");
}

static void fill_tables(inlay_printer *out, const void *context) {
  const inlay_unit *unit = context;
  inlay_print(out,
              "enum { @_VARIANTS = %d };\nstatic const char @_isa_names[] =", unit->variant_count);
  for (int i = 0; i < unit->variant_count; i++) inlay_print(out, " \"%s\\0\"", isa_of(unit, i));
  inlay_print(out, ";\n");
  print_side(out, unit, &unit->inputs);
  print_side(out, unit, &unit->outputs);
}

static void fill_can_run_cases(inlay_printer *out, const void *context) {
  const inlay_unit *unit = context;
  for (int i = 0; i < unit->variant_count; i++) {
    open_variant(out, unit, i);
    if (needs_cpu_check(unit, i))
      inlay_print(out, "    case %d: return @_cpu_has_%s();\n", i, isa_of(unit, i));
    else
      inlay_print(out, "    case %d: return true;\n", i);
    close_variant(out, unit, i);
  }
}

void inlay_print_cases(inlay_printer *out, const inlay_unit *unit, const char *before,
                       const char *after) {
  for (int i = 0; i < unit->variant_count; i++) {
    open_variant(out, unit, i);
    inlay_print(out, "    case %d: %s@_%s_%s\n", i, before, isa_of(unit, i), after);
    close_variant(out, unit, i);
  }
}

static void fill_reset_cases(inlay_printer *out, const void *context) {
  inlay_print_cases(out, context, "", "reset(@_memory(state), state->seed); break;");
}

static void fill_run_cases(inlay_printer *out, const void *context) {
  inlay_print_cases(out, context, "return ", "run(@_memory(state));");
}

static void fill_run(inlay_printer *out, const void *context) {
  static const inlay_blank blanks[] = {{"run_cases", fill_run_cases}, {NULL, NULL}};
  const inlay_unit *unit = context;
  if (unit->recipe)
    inlay_print_training(out, unit, "training.c.in");
  else
    inlay_print_template(out, "running.c.in", blanks, unit);
}

static void fill_fault_cases(inlay_printer *out, const void *context) {
  if (((const inlay_unit *)context)->recipe)
    inlay_print(out,
                "    case -2: return \"the count is out of range, or a part is out of turn\";\n");
  for (int fault = FAULT_NONE + 1; fault < FAULT_COUNT; fault++) {
    const char *message = inlay_fault_message(fault);
    inlay_print(out, "    case %d: return", fault);
    inlay_print_literal(out, message, strlen(message));
    inlay_print(out, ";\n");
  }
}

void inlay_print_module(inlay_printer *out, const inlay_unit *unit) {
  static const inlay_blank blanks[] = {{"target_check", fill_target_check},
                                       {"constants", fill_constants},
                                       {"variants", fill_variants},
                                       {"tables", fill_tables},
                                       {"can_run_cases", fill_can_run_cases},
                                       {"reset_cases", fill_reset_cases},
                                       {"run", fill_run},
                                       {"fault_cases", fill_fault_cases},
                                       {NULL, NULL}};
  inlay_print_begin(out, ".c");
  inlay_print_template(out, "module.c.in", blanks, unit);
  inlay_print_end(out);
}
