/* Giving a model its delegates. */
#include <string.h>

#include "delegates/tensorflow/environment.h"
#include "open/open.h"
#include "partition/partition.h"

static inlay_status copy_delegate(inlay_model *model, const inlay_delegate *given,
                                  const inlay_delegate **copy, inlay_error *error) {
  inlay_delegate *delegate = INLAY_NEW(&model->pool, inlay_delegate, 1);
  if (!delegate) return inlay_fail_memory(error);
  INLAY_TRY(inlay_read_options(delegate, sizeof *delegate, given, error));
  if (!delegate->name || !delegate->run)
    return inlay_fail(error, INLAY_BAD_ARGUMENT, "a delegate needs a name and a run function");
  if (!delegate->copy_out != !delegate->release_handle)
    return inlay_fail(error, INLAY_BAD_ARGUMENT,
                      "delegate '%.80s' needs both copy_out and release_handle, or neither",
                      delegate->name);
  if (delegate->fewest_nodes < 0 || delegate->most_partitions < 0)
    return inlay_fail(error, INLAY_BAD_ARGUMENT, "a limit of delegate '%.80s' is negative",
                      delegate->name);
  delegate->size = sizeof *delegate;
  delegate->name = inlay_pool_string(&model->pool, delegate->name, strlen(delegate->name));
  *copy = delegate;
  return delegate->name ? INLAY_OK : inlay_fail_memory(error);
}

inlay_status inlay_copy_delegates(inlay_model *model, const inlay_model_options *options,
                                  inlay_error *error) {
  int count = options->delegate_count;
  if (count < 0 || (count && !options->delegates))
    return inlay_fail(error, INLAY_BAD_ARGUMENT, "the delegates are missing");
  const inlay_delegate **delegates = INLAY_NEW(&model->pool, const inlay_delegate *, count + 1LL);
  if (!delegates) return inlay_fail_memory(error);
  for (int i = 0; i < count; i++)
    INLAY_TRY(copy_delegate(model, options->delegates[i], &delegates[i], error));
  model->delegates = delegates;
  model->delegate_count = count;
  model->ignore_environment = options->ignore_environment;
  return INLAY_OK;
}

inlay_status inlay_attach_delegates(inlay_model *model, inlay_error *error) {
  int count = model->delegate_count;
#ifndef INLAY_MINIMAL
  INLAY_TRY(inlay_tensorflow_from_environment(model, error));
  if (model->tensorflow) model->delegates[count++] = inlay_tensorflow_delegate(model->tensorflow);
#endif
  return count ? inlay_partition_program(model, model->delegates, count, error) : INLAY_OK;
}

void inlay_detach_delegates(inlay_model *model) {
#ifndef INLAY_MINIMAL
  inlay_tensorflow_free(model->tensorflow);
#endif
  model->tensorflow = NULL;
}
