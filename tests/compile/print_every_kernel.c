/* Writes m.h and m.c for a made-up plan that calls every kernel, on every instruction set. The
 * result cannot run, but it shows that a kernel fits generated C before any model needs it. */
#include <stdio.h>

#include "codegen/embedded.h"
#include "codegen/unit.h"

enum { MAX_KERNELS = 512, OPERANDS = 16 };

static bool append(void *context, const char *file, const void *data, size_t bytes) {
  (void)context;
  FILE *stream = fopen(file, "ab");
  if (!stream) return false;
  size_t written = fwrite(data, 1, bytes, stream);
  return fclose(stream) == 0 && written == bytes;
}

/* Two large steps each, so that the kernel is compiled in its general form. */
static int list_steps(inlay_step *steps) {
  static struct {
    inlay_kernel kernel;
    char name[64], params[64];
  } found[MAX_KERNELS];
  static const int32_t params;
  static inlay_operand operands[OPERANDS];
  for (int i = 0; i < OPERANDS; i++) operands[i].region = INLAY_IN_ARENA;
  int count = 0;
  for (const inlay_embedded_file *file = inlay_embedded_files; file->path; file++) {
    const char *line = strstr(file->text, "\nEXPORT_KERNEL(");
    if (!line || count == MAX_KERNELS ||
        sscanf(line, "\nEXPORT_KERNEL(%63[^,], %63[^)]", found[count].name, found[count].params) <
            2)
      continue;
    found[count].kernel = (inlay_kernel){.name = found[count].name,
                                         .source = file->path,
                                         .params_type = found[count].params,
                                         .params_bytes = sizeof params};
    for (int i = 0; i < 2; i++)
      steps[2 * count + i] = (inlay_step){.kernel = &found[count].kernel,
                                          .params = &params,
                                          .items = 1 + i,
                                          .operands = operands,
                                          .operand_count = OPERANDS,
                                          .info = {.detail = "", .bytes = INT32_MAX}};
    count++;
  }
  return 2 * count;
}

int main(void) {
  static inlay_step steps[2 * MAX_KERNELS];
  inlay_port no_port;
  const inlay_plan plan = {.info.step_count = list_steps(steps), .steps = steps, .ports = &no_port};
  inlay_unit unit = {.pool.allocator = inlay_default_allocator(),
                     .inputs.word = "input",
                     .outputs.word = "output",
                     .variant_count = INLAY_CODE_TARGETS};
  inlay_error error = {0};
  for (int i = 0; i < INLAY_CODE_TARGETS && !error.status; i++) {
    unit.variants[i] = (inlay_variant){.target = &inlay_code_targets[i], .plan = &plan};
    inlay_choose_routines(&unit, &unit.variants[i], &error);
  }
  const inlay_writer writer = {append, NULL};
  inlay_printer out = {.writer = &writer, .name = "m"};
  if (error.status) {
    fprintf(stderr, "%s\n", error.message);
  } else {
    inlay_print_header(&out, &unit);
    inlay_print_module(&out, &unit);
  }
  inlay_pool_free(&unit.pool);
  return error.status || out.failed;
}
