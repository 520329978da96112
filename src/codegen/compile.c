/* inlay_model_compile(): checks the request, works out the unit, and prints it. */
#include <string.h>

#include "base/limits.h"
#include "codegen/unit.h"
#include "open/open.h"

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

static inlay_status check_name(const char *name, inlay_error *error) {
  /* NAME.h would hide these from generated C, once its folder is on the include path. */
  static const char *const system_headers[] = {
      "alloca",    "arm_neon", "cpuid",  "endian", "features", "float",
      "immintrin", "limits",   "math",   "stdarg", "stdbool",  "stddef",
      "stdint",    "stdio",    "stdlib", "string", "strings",  "time"};
  if (!name) name = "";
  if (!strspn(name, LETTERS) || name[strspn(name, LETTERS "0123456789_")] ||
      strlen(name) > INLAY_MAX_CODE_NAME)
    return inlay_fail(error, INLAY_BAD_ARGUMENT,
                      "'%.200s' cannot name C code; use a letter and then letters, digits or "
                      "underscores, %d in all at most",
                      name, INLAY_MAX_CODE_NAME);
  for (size_t i = 0; i < INLAY_COUNT(system_headers); i++)
    if (strcmp(name, system_headers[i]) == 0)
      return inlay_fail(error, INLAY_BAD_ARGUMENT,
                        "the name '%.200s' would hide C's own <%s.h>; choose another", name, name);
  return INLAY_OK;
}

static inlay_status choose_variants(inlay_unit *unit, inlay_error *error) {
  const inlay_compile_options *options = &unit->options;
  unsigned wanted = options->isa_count ? 0 : 1u << inlay_isa_best();
  for (int i = 0; i < options->isa_count; i++) {
    inlay_isa isa = options->isas[i];
    if (!inlay_isa_name(isa))
      return inlay_fail(error, INLAY_BAD_ARGUMENT, "there is no instruction set %d", (int)isa);
    wanted |= 1u << (isa == INLAY_ISA_BEST ? inlay_isa_best() : isa);
  }
  for (int i = 0; i < INLAY_CODE_TARGETS; i++)
    if (wanted >> inlay_code_targets[i].isa & 1)
      unit->variants[unit->variant_count++].target = &inlay_code_targets[i];
  return INLAY_OK;
}

static inlay_status read_request(inlay_unit *unit, const inlay_compile_options *given,
                                 inlay_error *error) {
  inlay_compile_options *options = &unit->options;
  INLAY_TRY(inlay_read_options(options, sizeof *options, given, error));
  INLAY_TRY(check_name(options->name, error));
  if (options->isa_count < 0 || (options->isa_count && !options->isas) ||
      options->shape_count < 0 || (options->shape_count && !options->shapes))
    return inlay_fail(error, INLAY_BAD_ARGUMENT,
                      "a list in the options has a negative count, or a count but no items");
  INLAY_TRY(choose_variants(unit, error));
  INLAY_TRY(
      inlay_model_select(&unit->model, options->tags, options->feeds, options->fetches, error));
  INLAY_TRY(inlay_model_entry(unit->model, options->signature, &unit->entry, error));
  return inlay_require_native(unit->model, unit->entry.function, "compiled", error);
}

/* The library's other stages name the model in their errors themselves. */
static inlay_status blamed(const inlay_unit *unit, inlay_status status, inlay_error *error) {
  if (status != INLAY_OK) inlay_model_blame(unit->model, INLAY_NO_ORIGIN, error);
  return status;
}

static inlay_status plan_running(const inlay_unit *unit, inlay_variant *variant,
                                 const inlay_shape *shapes, inlay_error *error) {
  const inlay_plan_request request = {.entry = unit->entry,
                                      .input_shapes = shapes,
                                      .isa = variant->target->isa,
                                      .fold_isa = inlay_host_isa(variant)};
  INLAY_TRY(inlay_model_plan(unit->model, &request, &variant->plan, error));
  return inlay_require_whole(unit->model, variant->plan, error);
}

static inlay_status work_out(inlay_unit *unit, inlay_error *error) {
  INLAY_TRY(blamed(unit, inlay_list_ports(unit, error), error));
  inlay_shape *shapes = INLAY_NEW(&unit->pool, inlay_shape, unit->inputs.count);
  if (!shapes) return inlay_fail_memory(error);
  INLAY_TRY(blamed(unit, inlay_choose_shapes(unit, shapes, error), error));
  if (unit->options.train) INLAY_TRY(inlay_prepare_training(unit, error));
  for (int i = 0; i < unit->variant_count; i++) {
    inlay_variant *variant = &unit->variants[i];
    INLAY_TRY(unit->recipe ? inlay_plan_training(unit, variant, error)
                           : plan_running(unit, variant, shapes, error));
    INLAY_TRY(blamed(unit, inlay_lay_out_memory(unit, variant, error), error));
    INLAY_TRY(blamed(unit, inlay_choose_routines(unit, variant, error), error));
  }
  if (unit->recipe) INLAY_TRY(inlay_add_training_ports(unit, error));
  inlay_settle_ports(unit);
  return unit->options.with_main ? inlay_record_answers(unit, error) : INLAY_OK;
}

static inlay_status print_files(const inlay_unit *unit, const inlay_writer *writer,
                                inlay_error *error) {
  inlay_printer out = {.writer = writer, .name = unit->options.name};
  inlay_print_header(&out, unit);
  inlay_print_module(&out, unit);
  if (unit->options.with_main) inlay_print_main(&out, unit);
  return out.failed ? inlay_fail(error, INLAY_IO_ERROR, "cannot write %s", out.file) : INLAY_OK;
}

inlay_status inlay_model_compile(const inlay_model *model, const inlay_compile_options *options,
                                 const inlay_writer *writer, inlay_error *error) {
  if (!model || !options || !writer || !writer->write)
    return inlay_fail(error, INLAY_BAD_ARGUMENT, "compiling needs a model, options and a writer");
  inlay_unit unit = {.pool = {.allocator = model->pool.allocator},
                     .model = model,
                     .options = INLAY_COMPILE_OPTIONS_INIT};
  inlay_error failure; /* Some attempts fail on the way to success. */
  inlay_status status = read_request(&unit, options, &failure);
  if (status == INLAY_OK) status = work_out(&unit, &failure);
  if (status == INLAY_OK) status = print_files(&unit, writer, &failure);
  for (int i = 0; i < unit.variant_count; i++) {
    if (unit.recipe)
      inlay_plan_free(unit.variants[i].training.plan);
    else if (unit.variants[i].plan)
      inlay_model_release_plan(unit.model, unit.variants[i].plan);
  }
  inlay_pool_free(&unit.pool);
  if (status != INLAY_OK && error) *error = failure;
  return status;
}
