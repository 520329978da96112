/* Everything that generated C says about one model. It is worked out in full, and only then
 * printed, so that a refusal writes nothing. */
#ifndef INLAY_CODEGEN_UNIT_H
#define INLAY_CODEGEN_UNIT_H

#include "base/index.h"
#include "codegen/printer.h"
#include "codegen/sources.h"
#include "train/step.h"

/* How a C compiler is told of an instruction set. NULL stands for "anywhere" or "nothing". */
typedef struct inlay_code_target {
  inlay_isa isa;
  const char *macro;        /* Selects it in the kernels. */
  const char *architecture; /* A preprocessor condition, and the same in words. */
  const char *architecture_name;
  const char *enabled; /* The condition that `flags` makes true. */
  const char *flags;
  const char *features; /* For a target attribute. */
  bool is_optional;     /* Some CPUs of the architecture lack it. */
} inlay_code_target;

/* Fastest first. */
enum { INLAY_CODE_TARGETS = 6 };
extern const inlay_code_target inlay_code_targets[INLAY_CODE_TARGETS];

/* A C function for the steps that differ from `step` only in their addresses. */
typedef struct inlay_routine {
  const inlay_step *step;
  int kernel; /* In the variant's list. */
  /* It has a copy of the kernel to itself, with the parameters folded in. Otherwise it calls one
   * that it shares. */
  bool specialized;
} inlay_routine;

typedef struct inlay_used_kernel {
  const inlay_kernel *kernel;
  inlay_source source;
  int routine_count, specialized_count;
} inlay_used_kernel;

/* The model as planned for one instruction set. */
typedef struct inlay_variant {
  const inlay_code_target *target;
  const inlay_plan *plan;
  inlay_training_plan training; /* In a unit that trains, this owns the plan. */
  inlay_sources sources;
  INLAY_LIST(inlay_used_kernel) kernels;
  INLAY_LIST(inlay_routine) routines;
  inlay_index routine_numbers; /* By all that their steps have in common. */
  int *step_routines;
  bool *is_target;     /* Of a jump: for each step, and for the end. */
  int *constants;      /* For each of the plan's, its index in the unit's. */
  int *initial_states; /* Likewise for the first value of each state that has one. */
  size_t *state_offsets;
  size_t memory_bytes; /* The arena, and then the states. */
  const char *answers; /* With a main program: the outputs of each sample in turn. */
} inlay_variant;

/* The inputs, or the outputs. */
typedef struct inlay_side {
  const char *word, *accessor; /* "input" and "in". */
  inlay_tensor *tensors;       /* At the compiled shapes. */
  const char **identifiers;
  inlay_port_names names;
  int first, count; /* Among a plan's ports. */
  int capacity;     /* Of `tensors`, once they have grown. */
  int added;        /* How many, at the end, the model lacks. */
  size_t bytes;
} inlay_side;

typedef struct inlay_unit {
  inlay_pool pool;
  const inlay_model *model;
  inlay_compile_options options;
  inlay_entry entry;
  inlay_session_options session; /* The signature and the shapes, as the library takes them. */
  inlay_recipe *recipe;          /* NULL unless it trains. */
  inlay_side inputs, outputs;
  inlay_variant variants[INLAY_CODE_TARGETS];
  int variant_count;
  INLAY_LIST(inlay_constant_data) constants;
  inlay_index constant_numbers; /* By contents. */
  size_t constant_bytes;
  int sample_count;
  const char *samples; /* With a main program: the inputs of each sample in turn. */
} inlay_unit;

/* The instruction set that does a variant's arithmetic while compiling. */
static inline inlay_isa inlay_host_isa(const inlay_variant *variant) {
  return inlay_isa_available(variant->target->isa) ? variant->target->isa : INLAY_ISA_PORTABLE;
}

/* Working it out, in this order. */
inlay_status inlay_list_ports(inlay_unit *unit, inlay_error *error);
inlay_status inlay_choose_shapes(inlay_unit *unit, inlay_shape *shapes, inlay_error *error);
inlay_status inlay_prepare_training(inlay_unit *unit, inlay_error *error);
inlay_status inlay_plan_training(inlay_unit *unit, inlay_variant *variant, inlay_error *error);
inlay_status inlay_add_training_ports(inlay_unit *unit, inlay_error *error);
void inlay_settle_ports(inlay_unit *unit); /* Once there are plans. */
inlay_status inlay_lay_out_memory(inlay_unit *unit, inlay_variant *variant, inlay_error *error);
inlay_status inlay_choose_routines(inlay_unit *unit, inlay_variant *variant, inlay_error *error);
inlay_status inlay_record_answers(inlay_unit *unit, inlay_error *error);

/* Adds a tensor that the model lacks to the end of a side. */
inlay_status inlay_add_port(inlay_unit *unit, inlay_side *side, const char *name, inlay_form form,
                            inlay_error *error);

/* Sets the identifiers and the names. Call it again after adding ports. */
inlay_status inlay_name_ports(inlay_pool *pool, inlay_side *side, inlay_error *error);

/* The C type of one element, or of its parts; NULL if there is none. */
const char *inlay_c_type(inlay_type type);

/* Printing. */
void inlay_print_header(inlay_printer *out, const inlay_unit *unit);
void inlay_print_module(inlay_printer *out, const inlay_unit *unit);
void inlay_print_main(inlay_printer *out, const inlay_unit *unit);

/* One of the templates of training, if the unit trains. */
void inlay_print_training(inlay_printer *out, const inlay_unit *unit, const char *file);

/* A case of a switch for each variant, with a call of @_ISA_`after`. */
void inlay_print_cases(inlay_printer *out, const inlay_unit *unit, const char *before,
                       const char *after);

static inline const char *inlay_main_call(const inlay_unit *unit) {
  return unit->recipe ? "@_train(&state, @_BATCH_SIZE)" : "@_run(&state)";
}

/* Defines @_ISA_reset(), and @_ISA_run() or for training @_ISA_part(). With `picked`, the
 * compiler's flags need not allow ISA. */
void inlay_print_variant(inlay_printer *out, const inlay_variant *variant, bool picked);

#endif
