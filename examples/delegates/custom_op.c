/* Runs a model that has the custom op "Cube": custom_op cube.tflite */
#include <inlay/delegate.h>
#include <stdio.h>

static inlay_status cube(void *context, inlay_job *job) {
  (void)context;
  const float *x = inlay_tensor_data(inlay_job_input(job, 0));
  const inlay_tensor *output = inlay_job_output(job, 0);
  float *y = inlay_tensor_data(output);
  for (size_t i = 0; i < inlay_tensor_count(output); i++) y[i] = x[i] * x[i] * x[i];
  return INLAY_OK;
}

int main(int argc, char **argv) {
  if (argc != 2) return fputs("usage: custom_op MODEL\n", stderr), 2;
  const inlay_delegate op = INLAY_CUSTOM_OP("Cube", inlay_shapes_of_float_map, cube);
  inlay_model_options options = INLAY_MODEL_OPTIONS_INIT;
  options.delegates = (const inlay_delegate *[]){&op};
  options.delegate_count = 1;

  inlay_error error;
  inlay_model *model = inlay_model_open_with(argv[1], &options, &error);
  inlay_session *session = model ? inlay_session_create(model, NULL, &error) : NULL;
  const inlay_tensor *x = inlay_session_input(session, 0), *y = inlay_session_output(session, 0);
  for (size_t i = 0; inlay_tensor_type(x) == INLAY_FLOAT32 && i < inlay_tensor_count(x); i++)
    ((float *)inlay_tensor_data(x))[i] = (float)i;
  bool ran = session && inlay_session_run(session, &error) == INLAY_OK;
  if (!ran) fprintf(stderr, "%s\n", error.message);
  for (size_t i = 0; ran && inlay_tensor_type(y) == INLAY_FLOAT32 && i < inlay_tensor_count(y); i++)
    printf("%g\n", ((const float *)inlay_tensor_data(y))[i]);
  inlay_session_free(session);
  inlay_model_free(model);
  return !ran;
}
