/* Inputs as CSV and as JSON, through `inlay run`. */
#include <unistd.h>

#include "commands.h"
#include "fuzz/fuzz.h"
#include "support/builder.h"

/* Each model's outputs are its inputs. A file need not name the input of a model with only one. */
static char *echo_model(bool has_one_input) {
  char *path = scratch_path(has_one_input ? "one.tflite" : "several.tflite");
  if (access(path, F_OK) == 0) return path;
  subgraph *g = add_subgraph(builder_create(1), "main");
  add_output(set_axis_free(add_input(g, "x", INLAY_FLOAT32, SHAPE(1, 2)), 0), "x");
  if (!has_one_input) {
    add_output(add_input(g, "n", INLAY_INT64, SHAPE(1)), "n");
    add_output(add_input(g, "b", INLAY_BOOL, SCALAR), "b");
    add_output(add_input(g, "h", INLAY_FLOAT16, SHAPE(1)), "h");
    add_output(add_input(g, "c", INLAY_COMPLEX64, SHAPE(1)), "c");
    add_output(add_input(g, "s", INLAY_STRING, SHAPE(1)), "s");
  }
  REQUIRE(builder_save(g->builder, path), "cannot write %s", path);
  builder_free(g->builder);
  return path;
}

static bool try_input(const uint8_t *data, size_t bytes) {
  bool is_json = bytes && (*data == '{' || *data == '['), accepted = false;
  char *path = write_scratch(is_json ? "inputs.json" : "inputs.csv", data, bytes);
  for (int one = 0; one < 2; one++)
    accepted |= run_command.main((char *[]){echo_model(one), "--inputs", path, "--zeros",
                                            is_json ? "--json" : "--csv", NULL}) == 0;
  return accepted;
}

const fuzz_target target = {try_input, NULL};
