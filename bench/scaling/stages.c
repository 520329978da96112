/* The stages whose cost is measured, and writing the models that they take. */
#include <inlay/compile.h>
#include <inlay/convert.h>
#include <inlay/train.h>

#include "scaling.h"

bool write_family(const family *kind, int count, const char *folder, char path[PATH_MAX]) {
  snprintf(path, PATH_MAX, "%s/%s", folder, kind->build ? "model.tflite" : "saved_model.pbtxt");
  if (!kind->build) {
    FILE *file = fopen(path, "w");
    if (file) print_saved_model(kind, count, file);
    return file && fclose(file) == 0;
  }
  model_builder *builder = builder_create(1);
  subgraph *g = add_subgraph(builder, "main");
  kind->build(g, count);
  add_signature(g, "serving_default");
  bool saved = builder_save(builder, path);
  builder_free(builder);
  return saved;
}

static inlay_status run_once(const inlay_model *model, inlay_executor executor, int threads,
                             inlay_error *error) {
  inlay_execution_options execution = INLAY_EXECUTION_OPTIONS_INIT;
  inlay_session_options options = INLAY_SESSION_OPTIONS_INIT;
  execution.executor = executor;
  options.execution = &execution;
  options.threads = threads;
  inlay_session *session = inlay_session_create(model, &options, error);
  inlay_status status = session ? inlay_session_run(session, error) : error->status;
  inlay_session_free(session);
  return status;
}

static inlay_status linear(const inlay_model *model, const char *output, inlay_error *error) {
  (void)output;
  return run_once(model, INLAY_EXECUTOR_LINEAR, 1, error);
}

static inlay_status dataflow(const inlay_model *model, const char *output, inlay_error *error) {
  (void)output;
  return run_once(model, INLAY_EXECUTOR_DATAFLOW, 1, error);
}

static inlay_status parallel(const inlay_model *model, const char *output, inlay_error *error) {
  (void)output;
  return run_once(model, INLAY_EXECUTOR_PARALLEL, 2, error);
}

static bool discard(void *context, const char *file, const void *data, size_t bytes) {
  (void)context, (void)file, (void)data, (void)bytes;
  return true;
}

static inlay_status compile(const inlay_model *model, const char *output, inlay_error *error) {
  (void)output;
  inlay_compile_options options = INLAY_COMPILE_OPTIONS_INIT;
  options.name = "m";
  return inlay_model_compile(model, &options, &(inlay_writer){discard, NULL}, error);
}

static inlay_status convert(const inlay_model *model, const char *output, inlay_error *error) {
  return inlay_model_convert(model, NULL, output, error);
}

static inlay_status train(const inlay_model *model, const char *output, inlay_error *error) {
  inlay_trainer *trainer = inlay_trainer_create(model, NULL, NULL, error);
  inlay_status status = trainer ? inlay_trainer_export(trainer, output, error) : error->status;
  inlay_trainer_free(trainer);
  return status;
}

const stage stages[] = {{"linear", linear},
                        {"dataflow", dataflow},
                        {"parallel", parallel},
                        {"compile", compile},
                        {"convert", convert},
                        {"trainer", train},
                        {0}};

bool stage_applies(const stage *self, const family *kind) {
  return kind->build || self->run != train;
}

inlay_status run_stage(const stage *self, const char *path, const char *output,
                       inlay_error *error) {
  inlay_model *model = inlay_model_open(path, error);
  inlay_status status = model ? self->run(model, output, error) : error->status;
  inlay_model_free(model);
  return status;
}
