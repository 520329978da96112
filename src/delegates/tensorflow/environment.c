#include "delegates/tensorflow/environment.h"

#include <string.h>

#include "delegates/tensorflow/delegate.h"
#include "formats/tensorflow/flex.h"

static bool needs_tensorflow(const inlay_program *program) {
  for (int i = 0; i < program->info.subgraph_count; i++)
    for (int j = 0; j < program->functions[i].info.op_count; j++) {
      const inlay_instruction *instruction = &program->functions[i].instructions[j];
      if (instruction->tf_node && instruction->info.unsupported) return true;
    }
  return false;
}

/* The host's, or else the model's own, which is tried once. NULL leaves the program a remedy. */
static const inlay_tensorflow *find_tensorflow(inlay_model *model) {
  for (int i = 0; i < model->delegate_count; i++)
    if (model->delegates[i]->run == inlay_tf_run) return model->delegates[i]->context;
  const char **remedy = &model->program.tensorflow_remedy;
  if (model->tensorflow || *remedy) return model->tensorflow;
  if (model->ignore_environment || !inlay_tf_library_in_environment()) {
    *remedy =
        "TensorFlow can run its own ops in a session: `pip install tensorflow-cpu` and give the "
        "package's libtensorflow_cc.so.2, or conda-forge's libtensorflow.so.2, as --tensorflow or "
        "INLAY_TENSORFLOW";
    return NULL;
  }
  inlay_tensorflow_options options = INLAY_TENSORFLOW_OPTIONS_INIT;
  options.allocator = &model->pool.allocator;
  inlay_error failure;
  model->tensorflow = inlay_tensorflow_create(&options, &failure);
  if (model->tensorflow) return model->tensorflow;
  inlay_error_prefix(&failure, "INLAY_TENSORFLOW");
  *remedy = inlay_pool_string(&model->pool, failure.message, strlen(failure.message));
  return NULL;
}

inlay_status inlay_tensorflow_from_environment(inlay_model *model, inlay_error *error) {
  if (!needs_tensorflow(&model->program)) return INLAY_OK;
  if (!find_tensorflow(model))
    return model->program.tensorflow_remedy ? INLAY_OK : inlay_fail_memory(error);
  /* The reader of .tflite files has done this already. */
  if (model->graph) inlay_tf_settle_flex_lists(&model->program);
  return INLAY_OK;
}

const void *inlay_tensorflow_define_op(inlay_model *model, inlay_pool *pool, const char *name) {
  const inlay_tensorflow *tf = find_tensorflow(model);
  tf_definition definition;
  return tf && inlay_tf_fetch_definition(tf, pool, name, &definition, NULL) == INLAY_OK
             ? definition.op
             : NULL;
}
