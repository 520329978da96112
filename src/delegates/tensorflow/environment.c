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

static inlay_status load_own(inlay_model *model, inlay_error *error) {
  inlay_tensorflow_options options = INLAY_TENSORFLOW_OPTIONS_INIT;
  options.allocator = &model->pool.allocator;
  const char **remedy = &model->program.tensorflow_remedy;
  if (model->ignore_environment || !inlay_tf_library_in_environment()) {
    *remedy =
        "TensorFlow can run its own ops in a session: `pip install tensorflow-cpu` and give the "
        "package's libtensorflow_cc.so.2, or conda-forge's libtensorflow.so.2, as --tensorflow or "
        "INLAY_TENSORFLOW";
    return INLAY_OK;
  }
  inlay_error failure;
  model->tensorflow = inlay_tensorflow_create(&options, &failure);
  if (model->tensorflow) return INLAY_OK;
  inlay_error_prefix(&failure, "INLAY_TENSORFLOW");
  *remedy = inlay_pool_string(&model->pool, failure.message, strlen(failure.message));
  return *remedy ? INLAY_OK : inlay_fail_memory(error);
}

inlay_status inlay_tensorflow_from_environment(inlay_model *model, inlay_error *error) {
  if (!needs_tensorflow(&model->program)) return INLAY_OK;
  bool given = false;
  for (int i = 0; i < model->delegate_count; i++) given |= model->delegates[i]->run == inlay_tf_run;
  if (!given) INLAY_TRY(load_own(model, error));
  /* The reader of .tflite files has done this already. */
  if (model->graph && (given || model->tensorflow)) inlay_tf_settle_flex_lists(&model->program);
  return INLAY_OK;
}
