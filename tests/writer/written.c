#include "written.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

inlay_model *open_written(const char *name) {
  inlay_error error;
  inlay_model *model = inlay_model_open(path_in_folder(name), &error);
  EXPECT(model, "%s", error.message);
  return own_model(model);
}

inlay_model *converted(const subgraph *g, const inlay_convert_options *options) {
  inlay_error error;
  inlay_status status =
      inlay_model_convert(open_graph(g, NULL), options, path_in_folder("out.tflite"), &error);
  EXPECT(status == INLAY_OK, "%s", error.message);
  return open_written("out.tflite");
}

void expect_not_converted(const subgraph *g, const inlay_convert_options *options,
                          inlay_status status, const char *mention) {
  const char *path = path_in_folder("refused.tflite");
  inlay_error error;
  assert_int_equal(inlay_model_convert(open_graph(g, NULL), options, path, &error), status);
  expect_error(&error, status, mention);
  assert_int_not_equal(access(path, F_OK), 0);
}

void expect_ops(const inlay_model *model, const char *names) {
  char text[1000] = "";
  const inlay_op_info *op;
  for (int i = 0; (op = inlay_model_op(model, 0, i)); i++)
    (void)snprintf(text + strlen(text), sizeof text - strlen(text), "%s%s", i ? " " : "", op->name);
  assert_string_equal(text, names);
}

const inlay_tensor *tensor_named(const inlay_model *model, const char *name) {
  const inlay_tensor *found;
  for (int i = 0; (found = inlay_model_tensor(model, 0, i)); i++)
    if (strcmp(inlay_tensor_name(found), name) == 0) return found;
  fail_at(__FILE__, __LINE__, "no tensor is called %s", name);
}
