/* Prints NAME_main.c. */
#include "codegen/unit.h"

static const char *kind_of(inlay_type type) {
  switch (type) {
    case INLAY_FLOAT16: return "FLOAT16";
    case INLAY_BFLOAT16: return "BFLOAT16";
    case INLAY_FLOAT32:
    case INLAY_COMPLEX64: return "FLOAT32";
    case INLAY_FLOAT64:
    case INLAY_COMPLEX128: return "FLOAT64";
    default: return "WHOLE";
  }
}

static void fill_flags(inlay_printer *out, const void *context) {
  const inlay_unit *unit = context;
  const char *flags = unit->variants[0].target->flags;
  if (flags && unit->variant_count == 1) inlay_print(out, "%s ", flags);
}

static void fill_records(inlay_printer *out, const void *context) {
  const inlay_unit *unit = context;
  inlay_print(out,
              "enum { SAMPLES = %d };\nstatic const unsigned char samples[] =", unit->sample_count);
  inlay_print_literal(out, unit->samples, unit->sample_count * unit->inputs.bytes);
  for (int i = 0; i < unit->variant_count; i++) {
    inlay_print(out, ";\nstatic const unsigned char answers%d[] =", i);
    inlay_print_literal(out, unit->variants[i].answers, unit->sample_count * unit->outputs.bytes);
  }
  inlay_print(out, ";\nstatic const struct {\n  const char *isa;\n");
  inlay_print(out, "  const unsigned char *answers;\n} records[] = {");
  for (int i = 0; i < unit->variant_count; i++)
    inlay_print(out, "%s{\"%s\", answers%d}", i ? ", " : "",
                inlay_isa_name(unit->variants[i].target->isa), i);
  inlay_print(out, "};\nstatic const kind kinds[@_OUTPUT_COUNT + 1] = {");
  for (int i = 0; i < unit->outputs.count; i++)
    inlay_print(out, "%s, ", kind_of(unit->outputs.tensors[i].form.type));
  inlay_print(out, "WHOLE};\n");
}

static void fill_run(inlay_printer *out, const void *context) {
  inlay_print(out, "%s", inlay_main_call(context));
}

void inlay_print_main(inlay_printer *out, const inlay_unit *unit) {
  static const inlay_blank blanks[] = {
      {"flags", fill_flags}, {"records", fill_records}, {"run", fill_run}, {NULL, NULL}};
  inlay_print_begin(out, "_main.c");
  inlay_print_template(out, "main.c.in", blanks, unit);
  inlay_print_end(out);
}
