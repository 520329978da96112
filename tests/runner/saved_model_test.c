/* The loaded kind over a SavedModel. */
#include "host.h"
#include "savedmodel/models.h"

/* pick = sum(weights * v), with scaled = weights * v. `shape` is that of the weights. */
static void write_policy(const char *shape, float factor) {
  CHECKPOINT(1, {"v", SAVED_FLOAT, SHAPE(3), (float[]){factor, factor, factor}, 0, NULL});
  write_model(
      format("%s; restore restore_v; weights = float %s; r = ReadVariableOp v dtype=float;"
             "scaled = Mul weights r; last = int32 () : -1; pick = Sum scaled last;"
             "sign action weights=weights > pick=pick scaled=scaled",
             restored("v", "VarHandleOp", "float", "v", ""), shape));
}

static inlay_runner *load_and_fill(const char *name) {
  inlay_runner *runner = load(path_in_folder(name), NULL);
  set_features(runner, 0);
  return runner;
}

TEST(its_files_may_be_written_over) {
  write_policy("?,3", 10);
  inlay_runner *runner = load_and_fill("m");
  shell("for f in m/variables/* m/saved_model.pbtxt; do : > $f; done");
  assert_true(decide(runner) == 60);
  assert_int_not_equal(inlay_runner_reload(runner, NULL, NULL), INLAY_OK);
  assert_true(decide(runner) == 60);
  write_policy("?,3", 100);
  assert_true(decide(runner) == 60);
  assert_int_equal(inlay_runner_reload(runner, NULL, NULL), INLAY_OK);
  assert_true(decide(runner) == 600);
}

TEST(a_main_file_stands_for_its_folder) {
  write_policy("?,3", 10);
  write_text("m/output_spec.json",
             "[{\"logging_name\": \"pick\", \"tensor_spec\":"
             "  {\"name\": \"pick\", \"type\": \"float\", \"shape\": [1]}},"
             " {\"logging_name\": \"logits\", \"tensor_spec\":"
             "  {\"name\": \"scaled\", \"type\": \"float\", \"shape\": [3]}}]");
  shell("inlay convert m --output converted.tflite && cp converted.tflite m/model.tflite");
  const char *const paths[] = {"m", "m/", "m/saved_model.pbtxt", "m/model.tflite"};
  for (size_t i = 0; i < COUNT(paths); i++) {
    inlay_runner *runner = load_and_fill(paths[i]);
    assert_true(decide(runner) == 60);
    assert_int_equal(inlay_runner_extra_count(runner), 1);
    assert_memory_equal(inlay_runner_extra(runner, 0), ((float[]){10, 20, 30}), 12);
  }
  assert_int_equal(inlay_runner_extra_count(load_and_fill("converted.tflite")), 0);
}

TEST(a_feature_fills_the_last_free_axes) {
  const char *const shapes[] = {"", "?", "?,?", "?,?,?"};
  for (size_t i = 0; i < COUNT(shapes); i++) {
    write_policy(shapes[i], 10);
    assert_true(decide(load_and_fill("m")) == 60);
  }
}

TEST_MAIN(CASE(its_files_may_be_written_over), CASE(a_main_file_stands_for_its_folder),
          CASE(a_feature_fills_the_last_free_axes))
