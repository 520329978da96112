/* Prints one variant: the kernels' text, a function for each routine, and the steps.
 *
 * Macros give every name in the kernels a prefix, and are undefined again afterwards. So the text
 * stays as the library has it, yet can appear several times and never meets a name of the host's.
 */
#include <string.h>

#include "codegen/unit.h"
#include "kernels/random.h"

static const char *isa_of(const inlay_variant *variant) {
  return inlay_isa_name(variant->target->isa);
}

static void open_source(inlay_printer *out, const inlay_source *source, const char *isa,
                        const char *copy) {
  inlay_print(out, "/* ---- %s ---- */\n\n", source->path);
  for (int i = 0; i < source->names.count; i++)
    inlay_print(out, "#define %s @_%s_%s%s\n", source->names.items[i], isa, copy,
                source->names.items[i]);
  inlay_print(out, "\n");
  inlay_print_raw(out, source->text, strlen(source->text));
}

static void close_source(inlay_printer *out, const inlay_source *source) {
  for (int i = 0; i < source->names.count; i++)
    inlay_print(out, "#undef %s\n", source->names.items[i]);
  for (int i = 0; i < source->macros.count; i++)
    inlay_print(out, "#undef %s\n", source->macros.items[i]);
}

/* The printer knows only the size of a kernel's parameters. C compilers see through the union. */
static void print_params(inlay_printer *out, const inlay_step *step) {
  size_t count = step->kernel->params_bytes / sizeof(int32_t);
  const int32_t *words = step->params;
  inlay_print(out, "  static const union { int32_t words[%zu]; %s p; } params = {{", count,
              step->kernel->params_type);
  while (count > 1 && memcmp(words + count - 1, &(int32_t){0}, sizeof *words) == 0) count--;
  for (size_t i = 0; i < count; i++) {
    int32_t word;
    memcpy(&word, words + i, sizeof word);
    inlay_print(out, "%s%" PRId32, i % 16 ? ", " : i ? ",\n      " : "\n      ", word);
  }
  inlay_print(out, "}};\n");
}

/* Inlining these gains nothing, and makes a long list of steps very slow to compile. */
static void print_routine(inlay_printer *out, const inlay_variant *variant, int index) {
  const inlay_routine *routine = &variant->routines.items[index];
  const inlay_step *step = routine->step;
  inlay_print(out, "KERNEL_OUTLINE int @_%s_routine%d(", isa_of(variant), index);
  for (int i = 0; i < step->operand_count; i++)
    if (step->operands[i].region != INLAY_ABSENT) inlay_print(out, "void *b%d, ", i);
  inlay_print(out, "void *scratch) {\n");
  print_params(out, step);
  inlay_print(out, "  void *const buffers[] = {");
  for (int i = 0; i < step->operand_count; i++) {
    if (i) inlay_print(out, ", ");
    if (step->operands[i].region == INLAY_ABSENT)
      inlay_print(out, "NULL");
    else
      inlay_print(out, "b%d", i);
  }
  if (routine->specialized)
    inlay_print(out, "};\n  return %s_kernel", step->kernel->name);
  else
    inlay_print(out, "};\n  return @_%s_shared_%s", isa_of(variant), step->kernel->name);
  inlay_print(out, "(&params.p, buffers, scratch, 0, %td);\n}\n\n", step->items);
}

/* A loop may be unrolled only where its count is known, so each use has its own copy of the file.
 */
static void print_kernel(inlay_printer *out, const inlay_variant *variant, int index,
                         bool specialized) {
  const inlay_used_kernel *used = &variant->kernels.items[index];
  const inlay_kernel *kernel = used->kernel;
  inlay_print(out, "#undef UNROLL_IF_KNOWN\n#define UNROLL_IF_KNOWN%s\n\n",
              specialized ? " UNROLL" : "");
  open_source(out, &used->source, isa_of(variant), specialized ? "" : "general_");
  if (!specialized)
    inlay_print(out,
                "KERNEL_OUTLINE int @_%s_shared_%s(\n"
                "    const %s *p, void *const *buffers, void *scratch, ptrdiff_t begin, "
                "ptrdiff_t end) {\n"
                "  return %s_kernel(p, buffers, scratch, begin, end);\n}\n\n",
                isa_of(variant), kernel->name, kernel->params_type, kernel->name);
  for (int i = 0; i < variant->routines.count; i++) {
    const inlay_routine *routine = &variant->routines.items[i];
    if (routine->kernel == index && routine->specialized == specialized)
      print_routine(out, variant, i);
  }
  close_source(out, &used->source);
}

static void print_operand(inlay_printer *out, const inlay_variant *variant, inlay_operand operand) {
  if (operand.region == INLAY_IN_CONSTANT) {
    inlay_print(out, "@_opaque(@_constant%d", variant->constants[operand.index]);
    if (operand.offset) inlay_print(out, " + %zu", operand.offset);
    inlay_print(out, "), ");
  } else if (operand.region != INLAY_ABSENT) {
    size_t start = operand.region == INLAY_IN_STATE ? variant->state_offsets[operand.index] : 0;
    inlay_print(out, "memory + %zu, ", start + operand.offset);
  }
}

/* A function has steps [first, end), and its jumps stay within it. */
static void print_run(inlay_printer *out, const inlay_variant *variant, const char *name, int first,
                      int end) {
  const inlay_plan *plan = variant->plan;
  inlay_print(out, "static int @_%s_%s(unsigned char *memory) {\n", isa_of(variant), name);
  if (first == end) inlay_print(out, "  (void)memory;\n");
  for (int i = first; i < end; i++) {
    const inlay_step *step = &plan->steps[i];
    inlay_print(out, "  /* %s */\n", inlay_comment_text(step->info.detail).text);
    inlay_print(out, "  %s(@_%s_routine%d(", step->target ? "if " : "@_STEP", isa_of(variant),
                variant->step_routines[i]);
    for (int j = 0; j < step->operand_count; j++) print_operand(out, variant, step->operands[j]);
    inlay_print(out, "memory + %zu))", plan->info.tensor_bytes);
    if (step->target) inlay_print(out, " goto step%d", step->target);
    inlay_print(out, ";\n");
    if (variant->is_target[i + 1]) inlay_print(out, "step%d:\n", i + 1);
  }
  inlay_print(out, "  return 0;\n}\n\n");
}

/* In the order that templates/training.c.in numbers them. */
static void print_parts(inlay_printer *out, const inlay_variant *variant) {
  static const char *const names[] = {"run_forward", "run_backward", "run_update", "run_stores"};
  const int *phases = variant->training.ends;
  const int edges[] = {0, phases[PHASE_FORWARD], phases[PHASE_BACKWARD], variant->plan->first_store,
                       phases[PHASE_APPLY]};
  for (size_t i = 0; i < INLAY_COUNT(names); i++)
    print_run(out, variant, names[i], edges[i], edges[i + 1]);
  inlay_print(out, "static int @_%s_part(unsigned char *memory, int part) {\n", isa_of(variant));
  for (size_t i = 0; i < INLAY_COUNT(names); i++)
    inlay_print(out, "  if (part == %zu) return @_%s_%s(memory);\n", i, isa_of(variant), names[i]);
  inlay_print(out, "  return 0;\n}\n\n");
}

static void print_reset(inlay_printer *out, const inlay_variant *variant) {
  inlay_print(out, "static void @_%s_reset(unsigned char *memory, uint64_t seed) {\n",
              isa_of(variant));
  inlay_print(out, "  (void)memory, (void)seed;\n");
  for (int i = 0; i < variant->plan->state_count; i++) {
    const inlay_state *state = &variant->plan->states[i];
    size_t offset = variant->state_offsets[i];
    if (!state->bytes) continue;
    if (state->initial)
      inlay_print(out, "  memcpy(memory + %zu, @_constant%d, %zu);\n", offset,
                  variant->initial_states[i], state->bytes);
    else
      inlay_print(out, "  memset(memory + %zu, 0, %zu);\n", offset, state->bytes);
    if (state->is_generator)
      inlay_print(out, "  @_mix_seed(memory + %zu, seed);\n", offset + offsetof(random_state, key));
  }
  inlay_print(out, "}\n\n");
}

static void print_kernels_and_steps(inlay_printer *out, const inlay_variant *variant) {
  const inlay_sources *sources = &variant->sources;
  inlay_print(out, "#define %s\n\n", variant->target->macro);
  for (int i = 0; i < sources->headers.count; i++)
    open_source(out, &sources->headers.items[i], isa_of(variant), "");
  for (int i = 0; i < variant->kernels.count; i++) {
    const inlay_used_kernel *used = &variant->kernels.items[i];
    if (used->specialized_count) print_kernel(out, variant, i, true);
    if (used->specialized_count < used->routine_count) print_kernel(out, variant, i, false);
  }
  for (int i = 0; i < sources->headers.count; i++) close_source(out, &sources->headers.items[i]);
  inlay_print(out, "#undef %s\n\n/* ---- The steps ---- */\n\n", variant->target->macro);
  if (variant->training.plan)
    print_parts(out, variant);
  else
    print_run(out, variant, "run", 0, variant->plan->info.step_count);
}

void inlay_print_variant(inlay_printer *out, const inlay_variant *variant, bool picked) {
  const char *features = picked ? variant->target->features : NULL;
  const inlay_words *includes = &variant->sources.system_headers;
  for (int i = 0; i < includes->count; i++) inlay_print(out, "#include <%s>\n", includes->items[i]);
  if (features)
    inlay_print(
        out,
        "\n#ifdef __clang__\n"
        "#pragma clang attribute push(__attribute__((target(\"%s\"))), apply_to = function)\n"
        "#else\n#pragma GCC push_options\n#pragma GCC target(\"%s\")\n#endif\n",
        features, features);
  print_kernels_and_steps(out, variant);
  if (features)
    inlay_print(out,
                "#ifdef __clang__\n#pragma clang attribute pop\n"
                "#else\n#pragma GCC pop_options\n#endif\n\n");
  print_reset(out, variant);
}
