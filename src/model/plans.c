/* The pipeline from a program to a plan, and the model's cache of its results. */
#include <pthread.h>

#include "base/limits.h"
#include "model/model.h"
#include "passes/passes.h"

/* Plans that no session is using, kept in case their shapes come back. */
enum { MOST_IDLE_PLANS = 8 };

typedef struct cached_plan {
  inlay_plan *plan; /* Its pool holds this too. */
  int function, result_count, users;
  struct cached_plan *next;
} cached_plan;

typedef struct inlay_plan_cache {
  pthread_mutex_t lock;
  cached_plan *newest;
} inlay_plan_cache;

inlay_status inlay_plan_cache_create(inlay_model *model, inlay_error *error) {
  inlay_plan_cache *cache = INLAY_NEW(&model->pool, inlay_plan_cache, 1);
  if (!cache || pthread_mutex_init(&cache->lock, NULL) != 0) return inlay_fail_memory(error);
  model->cache = cache;
  return INLAY_OK;
}

static void drop_idle_plans(inlay_plan_cache *cache, int kept) {
  for (cached_plan **link = &cache->newest; *link;) {
    cached_plan *entry = *link;
    if (entry->users || kept-- > 0) {
      link = &entry->next;
    } else {
      *link = entry->next;
      inlay_plan_free(entry->plan);
    }
  }
}

void inlay_plan_cache_free(inlay_model *model) {
  if (!model->cache) return;
  drop_idle_plans(model->cache, 0);
  pthread_mutex_destroy(&model->cache->lock);
}

static inlay_status check_ports(const inlay_function *function, inlay_error *error) {
  for (int i = 0; i < function->info.input_count + function->info.output_count; i++) {
    int output = i - function->info.input_count;
    const inlay_tensor *port =
        &function->tensors[output < 0 ? function->info.inputs[i] : function->info.outputs[output]];
    if (!inlay_form_element_bytes(&port->form))
      return inlay_fail(error, INLAY_UNSUPPORTED,
                        "tensor '%s' is of type %s, which cannot be an input or an output; convert "
                        "it in the model",
                        port->name, inlay_type_name(port->form.type));
  }
  return INLAY_OK;
}

inlay_status inlay_plan_segment(const inlay_model *model, const inlay_trace_request *request,
                                const inlay_plan_request *how, inlay_plan **made,
                                inlay_error *error) {
  const inlay_program *program = &model->program;
  inlay_pool pool = {.allocator = model->pool.allocator};
  inlay_graph graph = {.pool = &pool};
  inlay_error failure; /* A segment ends in one, which is then taken back. */
  inlay_builder b = {.graph = &graph,
                     .origin = INLAY_NO_ORIGIN,
                     .fold = inlay_fold_node,
                     .fold_isa = how->fold_isa,
                     .file_bytes = (int64_t)program->info.file_bytes,
                     .error = &failure};
  if (request->input_shapes) {
    inlay_expect_support(&b, program, request->function);
    if (inlay_ok(&b)) b.status = check_ports(&program->functions[request->function], &failure);
  }
  inlay_segment segment;
  inlay_trace(&b, program, request, &segment);
  inlay_optimize(&b);
  inlay_plan *plan = inlay_plan_graph(&b, how->isa, how->executor, how->threads);
  if (plan && (!request->input_shapes || segment.ending != INLAY_RETURNS)) {
    plan->segment = inlay_copy_segment(&plan->pool, &segment);
    plan->info.is_partial = true;
    if (!plan->segment) inlay_refuse_memory(&b);
  }
  inlay_pool_free(&pool);
  *made = inlay_ok(&b) ? plan : NULL;
  if (*made) return INLAY_OK;
  inlay_plan_free(plan);
  inlay_model_blame(model, b.origin, &failure);
  if (error) *error = failure;
  return b.status;
}

inlay_status inlay_require_whole(const inlay_model *model, const inlay_plan *plan,
                                 inlay_error *error) {
  if (!plan->segment) return INLAY_OK;
  inlay_fail(error, INLAY_UNSUPPORTED,
             "%s, and compiled code needs every shape; fix the shape in the model, or run it in a "
             "session",
             plan->segment->reason);
  inlay_model_blame(model, plan->segment->cause, error);
  return INLAY_UNSUPPORTED;
}

static inlay_status make_plan(const inlay_model *model, const inlay_plan_request *request,
                              cached_plan **made, inlay_error *error) {
  const inlay_trace_request start = {.function = request->entry.function,
                                     .results = request->entry.results,
                                     .result_count = request->entry.result_count,
                                     .input_shapes = request->input_shapes,
                                     .string_rooms = request->string_rooms};
  inlay_plan *plan;
  INLAY_TRY(inlay_plan_segment(model, &start, request, &plan, error));
  *made = INLAY_NEW(&plan->pool, cached_plan, 1);
  if (*made) {
    **made =
        (cached_plan){.plan = plan, .function = start.function, .result_count = start.result_count};
    return INLAY_OK;
  }
  inlay_plan_free(plan);
  inlay_model_fail_memory(model, error);
  return INLAY_NO_MEMORY;
}

static bool answers(const cached_plan *entry, const inlay_plan_request *request) {
  const inlay_plan *plan = entry->plan;
  bool same = entry->function == request->entry.function &&
              entry->result_count == request->entry.result_count &&
              plan->info.isa == request->isa && plan->threads == inlay_max(request->threads, 1) &&
              !plan->links == (request->executor == INLAY_EXECUTOR_LINEAR);
  for (int i = 0; same && i < plan->input_count; i++)
    same = inlay_shape_equal(&plan->ports[i].form.shape, &request->input_shapes[i]) &&
           (!request->string_rooms || plan->ports[i].form.string_room == request->string_rooms[i]);
  return same;
}

inlay_status inlay_model_plan(const inlay_model *model, const inlay_plan_request *request,
                              const inlay_plan **plan, inlay_error *error) {
  inlay_plan_cache *cache = model->cache;
  pthread_mutex_lock(&cache->lock);
  cached_plan **link = &cache->newest;
  while (*link && !answers(*link, request)) link = &(*link)->next;
  cached_plan *entry = *link;
  if (entry) *link = entry->next;
  inlay_status status = entry ? INLAY_OK : make_plan(model, request, &entry, error);
  if (entry) {
    entry->next = cache->newest;
    entry->users++;
    cache->newest = entry;
    *plan = entry->plan;
  }
  pthread_mutex_unlock(&cache->lock);
  return status;
}

void inlay_model_release_plan(const inlay_model *model, const inlay_plan *plan) {
  inlay_plan_cache *cache = model->cache;
  pthread_mutex_lock(&cache->lock);
  for (cached_plan *entry = cache->newest; entry; entry = entry->next)
    if (entry->plan == plan) entry->users--;
  drop_idle_plans(cache, MOST_IDLE_PLANS);
  pthread_mutex_unlock(&cache->lock);
}
