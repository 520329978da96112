/* A model is a program, and a cache of the plans made from it. */
#ifndef INLAY_MODEL_MODEL_H
#define INLAY_MODEL_MODEL_H

#include "base/file.h"
#include "base/index.h"
#include "base/options.h"
#include "graph/segment.h"
#include "plan/plan.h"

struct inlay_model {
  inlay_pool pool; /* Holds the model itself. */
  const char *name;
  inlay_mapping mapping;
  inlay_mapping source;            /* The bytes of a .tflite or .circle file, mapped or borrowed. */
  struct inlay_graph_model *graph; /* Of a SavedModel or a frozen graph. */
  const char *no_default;          /* If set, why a session must name what it runs. */
  inlay_program program;
  struct inlay_plan_cache *cache;
  const struct inlay_delegate **delegates; /* Copies of the host's, and room for one more. */
  int delegate_count;
  bool ignore_environment;
  struct inlay_tensorflow *tensorflow; /* Its own, by the environment. */
};

/* What a session runs: a function, under the names of a signature if it has one. */
typedef struct inlay_entry {
  int function;
  const inlay_signature_info *signature;
  const int32_t *results; /* The function's outputs, and perhaps more tensors after them. */
  int result_count;
} inlay_entry;

/* NULL `signature` selects the first function. */
inlay_status inlay_model_entry(const inlay_model *model, const char *signature, inlay_entry *entry,
                               inlay_error *error);

/* Adds every tensor that the function's ops compute to the results. False if memory runs out. */
bool inlay_entry_add_all(const inlay_model *model, inlay_entry *entry, inlay_pool *pool);

/* Input `index` of an entry, or for an index past the inputs an output, as the file declares it. */
inlay_tensor inlay_entry_tensor(const inlay_model *model, inlay_entry entry, int index);

/* The inputs or the outputs that inlay_entry_tensor() gave, which it borrows. */
typedef struct inlay_port_names {
  const inlay_tensor *ports;
  int count;
  inlay_index by_name;
} inlay_port_names;

inlay_status inlay_index_ports(inlay_pool *pool, const inlay_tensor *ports, int count,
                               inlay_port_names *names, inlay_error *error);

/* The rule of inlay_session_input_index(). */
int inlay_find_port(const inlay_port_names *names, const char *name);

/* Puts the model's name before the message, and the op too unless that is INLAY_NO_ORIGIN. */
void inlay_model_blame(const inlay_model *model, inlay_origin op, inlay_error *error);

void inlay_model_fail_memory(const inlay_model *model, inlay_error *error);

/* Fails, naming the op, if `function` can reach one that a delegate runs. `purpose` is a word such
 * as "compiled". */
inlay_status inlay_require_native(const inlay_model *model, int function, const char *purpose,
                                  inlay_error *error);

typedef struct inlay_plan_request {
  inlay_entry entry;
  const inlay_shape *input_shapes;
  inlay_isa isa;               /* Not INLAY_ISA_BEST. It need not be able to run here. */
  inlay_isa fold_isa;          /* Computes the constants, so it must. */
  const int32_t *string_rooms; /* Of the inputs. It may be NULL if none is a string. */
  inlay_executor executor;
  int threads; /* 0 counts as 1. */
} inlay_plan_request;

/* Finds or makes a plan, under the model's lock. Give it back with inlay_model_release_plan(). */
inlay_status inlay_model_plan(const inlay_model *model, const inlay_plan_request *request,
                              const inlay_plan **plan, inlay_error *error);
void inlay_model_release_plan(const inlay_model *model, const inlay_plan *plan);

/* Fails, naming the tensor that cannot be sized, if the plan is only the start of a run. */
inlay_status inlay_require_whole(const inlay_model *model, const inlay_plan *plan,
                                 inlay_error *error);

/* The pipeline itself, with no cache and no lock. Of `how` it reads the instruction sets, the
 * executor and the threads. The caller frees the plan. */
inlay_status inlay_plan_segment(const inlay_model *model, const inlay_trace_request *request,
                                const inlay_plan_request *how, inlay_plan **made,
                                inlay_error *error);

inlay_status inlay_plan_cache_create(inlay_model *model, inlay_error *error);
void inlay_plan_cache_free(inlay_model *model);

#endif
