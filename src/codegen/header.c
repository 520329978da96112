/* Prints NAME.h. */
#include <string.h>

#include "base/limits.h"
#include "codegen/unit.h"

/* The fields that come before `memory` in header.h.in, and what aligning it may skip. */
enum { FIELD_BYTES = 16, ALIGNING_BYTES = INLAY_ALIGNMENT };

static size_t state_bytes(const inlay_unit *unit) {
  int64_t most = 0;
  for (int i = 0; i < unit->variant_count; i++)
    most = inlay_max(most, unit->variants[i].memory_bytes);
  return FIELD_BYTES + ALIGNING_BYTES + inlay_round_up(most, sizeof(uint64_t));
}

typedef struct {
  int name, form;
} column_widths;

static void widen_for(column_widths *widths, const inlay_side *side) {
  for (int i = 0; i < side->count; i++) {
    const inlay_tensor *tensor = &side->tensors[i];
    widths->name = inlay_max(widths->name, strlen(inlay_comment_text(tensor->name).text));
    widths->form = inlay_max(widths->form, strlen(inlay_form_text(&tensor->form).text));
  }
}

static void print_rows(inlay_printer *out, const inlay_side *side, column_widths widths) {
  for (int i = 0; i < side->count; i++) {
    const inlay_tensor *tensor = &side->tensors[i];
    inlay_print(out, " *   %-6s %3d  %-*s  %-*s  @_%s_%s()", side->word, i, widths.name,
                inlay_comment_text(tensor->name).text, widths.form,
                inlay_form_text(&tensor->form).text, side->accessor, side->identifiers[i]);
    const inlay_quantization *q = inlay_tensor_quantization(tensor);
    if (q && q->count == 1)
      inlay_print(out, "  scale %.9g, zero point %" PRId32, q->scales[0], q->zero_points[0]);
    else if (q)
      inlay_print(out, "  %d scales along axis %d", q->count, q->axis);
    inlay_print(out, "\n");
  }
}

static void fill_ports(inlay_printer *out, const void *context) {
  const inlay_unit *unit = context;
  column_widths widths = {strlen("Name"), strlen("Type")};
  widen_for(&widths, &unit->inputs);
  widen_for(&widths, &unit->outputs);
  inlay_print(out, " *   %10s  %-*s  %-*s  Accessor\n", "", widths.name, "Name", widths.form,
              "Type");
  print_rows(out, &unit->inputs, widths);
  print_rows(out, &unit->outputs, widths);
}

static void fill_facts(inlay_printer *out, const void *context) {
  const inlay_unit *unit = context;
  if (unit->entry.signature)
    inlay_print(out, " * Signature: %s\n", inlay_comment_text(unit->entry.signature->name).text);
  inlay_print(out,
              " * State:     %zu bytes\n * Weights:   %zu bytes\n * For:      ", state_bytes(unit),
              unit->constant_bytes);
  for (int i = 0; i < unit->variant_count; i++)
    inlay_print(out, "%s %s", i ? "," : "", inlay_isa_name(unit->variants[i].target->isa));
  const char *flags = unit->variant_count == 1 ? unit->variants[0].target->flags : NULL;
  inlay_print(out, "\n * Build:     cc -O2 %s%syour_program.c @.c -lm\n", flags ? flags : "",
              flags ? " " : "");
}

static void fill_usage(inlay_printer *out, const void *context) {
  const inlay_unit *unit = context;
  if (unit->inputs.count)
    inlay_print(out, " *   @_in_%s(&state)[0] = 1;\n", unit->inputs.identifiers[0]);
  inlay_print(out, " *   int status = %s;\n", inlay_main_call(unit));
  inlay_print(out, " *   if (status != 0) puts(@_status_message(status));\n");
  if (!unit->outputs.count) return;
  inlay_print(out, " *   %s result = @_out_%s(&state)[0];\n",
              inlay_c_type(unit->outputs.tensors[0].form.type), unit->outputs.identifiers[0]);
}

static void fill_sizes(inlay_printer *out, const void *context) {
  const inlay_unit *unit = context;
  inlay_print(out, "#define @_INPUT_COUNT %d\n#define @_OUTPUT_COUNT %d\n", unit->inputs.count,
              unit->outputs.count);
  inlay_print(out, "#define @_STATE_BYTES %zu\n", state_bytes(unit));
}

static void print_accessors(inlay_printer *out, const inlay_side *side, const char *qualifier) {
  for (int i = 0; i < side->count; i++) {
    const char *type = inlay_c_type(side->tensors[i].form.type);
    inlay_print(out,
                "static inline %s%s *@_%s_%s(@_state *state) {\n"
                "  return (%s%s *)@_%s(state, %d);\n}\n\n",
                qualifier, type, side->accessor, side->identifiers[i], qualifier, type, side->word,
                i);
  }
}

static void fill_accessors(inlay_printer *out, const void *context) {
  const inlay_unit *unit = context;
  print_accessors(out, &unit->inputs, "");
  print_accessors(out, &unit->outputs, "const ");
}

static void fill_training(inlay_printer *out, const void *context) {
  inlay_print_training(out, context, "training.h.in");
}

void inlay_print_header(inlay_printer *out, const inlay_unit *unit) {
  static const inlay_blank blanks[] = {
      {"ports", fill_ports}, {"facts", fill_facts},         {"usage", fill_usage},
      {"sizes", fill_sizes}, {"accessors", fill_accessors}, {"training", fill_training},
      {NULL, NULL}};
  inlay_print_begin(out, ".h");
  inlay_print_template(out, "header.h.in", blanks, unit);
  inlay_print_end(out);
}
