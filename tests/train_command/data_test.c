/* Data in each form, and how it is matched to a model. */
#include <math.h>
#include <stb_image_write.h>
#include <unistd.h>

#include "arrays/npy.h"
#include "lessons.h"

static array line_inputs(inlay_type type) {
  return array_of(type, SHAPE(LINE_COUNT, 2), (const double *)line_x);
}

static array line_labels(void) { return array_of(INLAY_FLOAT64, SHAPE(LINE_COUNT), line_y); }

TEST(arrays_of_any_type_and_name) {
  save_line();
  expect_line_losses(history_of(BY_HAND "--data d.npz"), NULL);
  static const struct {
    const char *input, *label;
    inlay_type type;
  } cases[] = {{"0", "out", INLAY_FLOAT64},
               {"arr_0", "arr_1", INLAY_UINT8},
               {"images", "Labels", INLAY_INT64},
               {"X", "answers", INLAY_FLOAT16}};
  for (int i = 0; i < COUNT(cases); i++) {
    SAVE_NPZ("e.npz", {cases[i].input, line_inputs(cases[i].type)},
             {cases[i].label, line_labels()});
    expect_line_losses(history_of(BY_HAND "--data e.npz"), NULL);
  }
  save_npy("a.npy", line_inputs(INLAY_FLOAT64));
  save_npy("y.npy", line_labels());
  write_text("y.csv", "1.5\n-2\n0.25\n3\n1\n");
  expect_line_losses(history_of(BY_HAND "--data y.npy --data a.npy"), NULL);
  expect_line_losses(history_of(BY_HAND "--data out=y.csv --data x=a.npy"), NULL);
}

TEST(weights_and_spare_arrays) {
  save_line();
  const double weights[] = {2, 0, 1, 0.5, 0.25};
  array given = array_of(INLAY_FLOAT32, SHAPE(LINE_COUNT), weights);
  SAVE_NPZ("e.npz", {"reward", given}, {"wait", line_labels()}, {"x", line_inputs(INLAY_INT32)});
  expect_failure(TRAIN "--data e.npz", 1, "choose with --label out=NAME among: reward, wait, x");
  expect_line_losses(history_of(BY_HAND "--data e.npz --label wait"), NULL);
  expect_line_losses(history_of(BY_HAND "--data e.npz --example-weights reward"), weights);
  SAVE_NPZ("e.npz", {"sample_weight", given}, {"y", line_labels()}, {"x", line_inputs(INLAY_INT8)});
  json_t *history = history_of(BY_HAND "--data e.npz --validation-data d.npz");
  expect_line_losses(history, weights);
  /* The weights do not linger for data that has none. */
  double validation = score_at(history, 2, "validation_loss");
  history = expect_json(
      "inlay train t.tflite --data d.npz --quiet --output u.tflite --history h.json && cat h.json");
  expect_near(validation, loss_at(history, 0));
}

TEST(columns) {
  save_line();
  static const struct {
    const char *why, *text, *flags;
  } cases[] = {
      {"no header", "1,2,1.5\n3,0,-2\n2,2,.25\n0,1,3\n4,1,1\n", ""},
      {"label first", "1.5,1,2\n-2,3,0\n.25,2,2\n3,0,1\n1,4,1\n", "--label column1"},
      {"named", "id,x[1],y,x[0]\na,2,1.5,1\nb,0,-2,3\nc,2,.25,2\nd,1,3,0\ne,1,1,4\n", ""},
      {"coordinates", "label,x,y\n1.5,1,2\n-2,3,0\n.25,2,2\n3,0,1\n1,4,1\n", ""},
      {"pandas", ",0,1,cost\n0,1,2,1.5\n1,3,0,-2\n2,2,2,.25\n3,0,1,3\n4,4,1,1\n", ""},
      {"chosen", "b,id,a,y\n2,,1,1.5\n0,,3,-2\n2,,2,.25\n1,,0,3\n1,,4,1\n", "--input a,b"},
      {"a title with commas",
       "Costs, by week, in euros, net\na,b,y\n1,2,1.5\n3,0,-2\n2,2,.25\n0,1,3\n4,1,1\n", ""},
      {"from a spreadsheet",
       "\xef\xbb\xbfMy "
       "data\r\nRows;5\r\n\r\na;b;c\r\n1;2;1,5\r\n3;0;-2\r\n2;2;0,25\r\n0;1;3\r\n4;1;1",
       ""}};
  for (int i = 0; i < COUNT(cases); i++) {
    write_text("d.csv", cases[i].text);
    expect_line_losses(history_of(BY_HAND "--data d.csv %s && : %s", cases[i].flags, cases[i].why),
                       NULL);
  }
}

TEST(faulty_data_is_named) {
  save_line();
  static const struct {
    const char *text, *mention;
  } cases[] = {{"a,b,y\n1,2,3\n4,N/A,6\n", "d.csv: line 3, column 2, for input \"x\""},
               {"1,N/A,3\n4,5,6\n", "d.csv: line 1, column 2"},
               {"1,2\n4,5,6\n7,8,9\n", "line 2 has 3 cells, but line 1 has 2"},
               {"a,b,y\n1,2,3\n4,5,6,7\n", "line 3 has 4 cells, but line 1 has 3"},
               {"a,b\n1,2,3\n4,5,6\n", "line 2 has 3 cells, but line 1 has 2"},
               {"a,b,y\n1,2,3\n4,5\n", "line 3, column 3"},
               {"id,a,b,y\n1,2,3,4\n", "takes [2] for each example, but id, a, b has [3]"},
               {"a,a,y\n1,2,3\n", "two columns are called \"a\""},
               {"x[0],x[2],y\n1,2,3\n", "x[1] is missing"},
               {"a,b\n1,2\n", "cannot tell what in the data is the label"},
               {"a,b,y\n", "no rows of examples"}};
  for (int i = 0; i < COUNT(cases); i++) {
    write_text("d.csv", cases[i].text);
    expect_failure(TRAIN "--data d.csv", 1, cases[i].mention);
  }
  SAVE_NPZ("e.npz", {"x", line_inputs(INLAY_INT8)},
           {"y", array_of(INLAY_INT8, SHAPE(1), VALUES(1))});
  expect_failure(TRAIN "--data e.npz", 1, "x has shape [5, 2], but y has [1]");
  expect_failure(TRAIN "--data d.npz --data e.npz", 1, "both d.npz and e.npz have \"x\"");
  write_text("d.csv", "a,b,y\n1,2,3\n");
  write_text("v.csv", "b,a,y\n2,1,3\n");
  expect_failure(TRAIN "--data d.csv --validation-data v.csv", 1, "v.csv has the columns b, a for");
  expect_failure(TRAIN "--data d.npz --label z", 1, "the data has no \"z\"");
  expect_failure(": >e.npy; " TRAIN "--data e.npy", 1, "not in NumPy's .npy format");
  expect_failure(TRAIN "--data .", 1, "is not [batch, height, width");
}

TEST(a_wide_table_keeps_its_order_in_validation) {
  subgraph *g = new_graph();
  add_output(dense_layer(add_input(g, "x", INLAY_FLOAT32, SHAPE(1, 16)), 1), "out");
  save_model(g);
  const char *row = "1,2,3,4,5,6,7,8,9,1,2,3,4,5,6,7";
  write_text("d.csv", format("a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p\n%s\n", row));
  write_text("v.csv", format("A,b,c,d,e,f,g,h,i,j,k,l,n,m,o,p\n%s\n", row));
  write_text("y.csv", "y\n1\n");
  for (int named = 0; named <= 1; named++) {
    const char *x = named ? "x=" : "";
    expect_failure(
        format(TRAIN
               "--data %sd.csv --data y.csv --validation-data %sv.csv --validation-data y.csv",
               x, x),
        1, "\"n\" would stand for \"m\"");
  }
}

TEST(settings_in_any_letter_case) {
  save_line();
  write_text("c.json", "{\"Optimizer\": {\"Name\": \"SGD\", \"LEARNING_RATE\": 0.0625}}");
  expect_line_losses(
      history_of("--data d.npz --config c.json --batch-size 2 --no-shuffle --epochs 2"), NULL);
}

TEST(classes_as_numbers_names_or_rows) {
  save_classifier();
  write_text("n.csv", "a,b,y\n1,0,2\n0,1,0\n1,1,1\n");
  write_text("s.csv", "1,0,wolf\n0,1,Yak\n1,1,cat\n");
  write_text("r.csv", "1,0,0,0,1\n0,1,1,0,0\n1,1,0,1,0\n");
  json_t *want = history_of("--data n.csv --loss sparse --epochs 3");
  expect_same_losses(history_of("--data r.csv --loss categorical --epochs 3"), want);
  expect_same_losses(history_of("--data n.csv --loss categorical --epochs 3"), want);
  expect_same_losses(history_of("--data s.csv --loss sparse --epochs 3"), want);
  expect_prints("tr -d ' \\n' <h.json | grep -o '\"classes[^]]*'",
                "\"classes\":[\"Yak\",\"cat\",\"wolf\"\n");

  write_text("c.csv", "1,0,cat\n0,1,Cat\n1,1,dog\n");
  expect_contains(shell(TRAIN "--data c.csv --loss sparse").err,
                  "\"Cat\" and \"cat\" are two classes");
  expect_failure(TRAIN "--data n.csv", 1, "for classes use --loss sparse");
  expect_failure(TRAIN "--data r.csv --loss sparse", 1, "use --loss categorical");
  write_text("v.csv", "1,0,dog\n");
  expect_failure(TRAIN "--data s.csv --loss sparse --validation-data v.csv", 1, "\"dog\", which");
  expect_failure("cat v.csv >>s.csv; " TRAIN "--data s.csv --loss sparse", 1, "more classes than");
  expect_failure("echo 1,1,3 >>n.csv; " TRAIN "--data n.csv --loss sparse", 1,
                 "line 5, for the label of output \"out\": the value 3 is not a class from 0 to 2");
}

TEST(several_inputs_and_outputs) {
  subgraph *g = new_graph();
  tensor *a = add_input(g, "a", INLAY_FLOAT32, SHAPE(1, 1));
  tensor *b = cast(add_input(g, "b", INLAY_INT64, SHAPE(1, 1)), INLAY_FLOAT32);
  tensor *three = add_constant(g, INLAY_FLOAT32, SHAPE(1), VALUES(3));
  add_output(binary(OP_MUL, a, three), "size");
  add_output(binary(OP_SUB, b, three), "logit");
  save_model(g);
  write_text("d.csv", "b,logit,note,a,size\n3,1,hello,2,4\n5,1,,1,3\n");
  write_text("c.json",
             "{\"loss\": {\"size\": \"mse\", \"logit\": \"binary\"}, \"from_logits\": {\"logit\": "
             "true}, \"loss_weights\": {\"size\": 0.25}}");
  json_t *history = history_of("--data d.csv --config c.json");
  double entropy = (log(2) + log1p(exp(-2))) / 2;
  expect_near(loss_at(history, 0), 0.25 * 2 + entropy);
  const json_t *outputs =
      json_object_get(json_array_get(json_object_get(history, "epochs"), 0), "outputs");
  expect_near(json_number_value(json_object_get(json_array_get(outputs, 1), "loss")), entropy);
  expect_near(score_at(history, 1, "accuracy"), 0.5);
  expect_near(loss_at(history_of("--data d.csv --loss size=mse --label a"), 0), (16 + 4) / 2.0);
  write_text("d.csv", "p,q,size,logit\n1,2,3,4\n");
  expect_failure(TRAIN "--data d.csv", 1, "choose with --input a=NAME");
  expect_failure(TRAIN "--data d.csv --loss sise=mse", 1, "has no output \"sise\"");
}

TEST(a_free_axis_follows_the_data) {
  subgraph *g = new_graph();
  tensor *x = set_axis_free(set_axis_free(add_input(g, "x", INLAY_FLOAT32, SHAPE(1, 1)), 0), 1);
  save_model(add_output(binary(OP_MUL, x, add_constant(g, INLAY_FLOAT32, SHAPE(1), VALUES(2))), "y")
                 ->graph);
  SAVE_NPZ("d.npz", {"x", array_of(INLAY_FLOAT32, SHAPE(1, 3), VALUES(1, 2, 3))});
  expect_near(loss_at(history_of("--data d.npz --label x"), 0), (1 + 4 + 9) / 3.0);
}

TEST(a_quantized_input_takes_stored_or_real_values) {
  subgraph *g = new_graph();
  inlay_quantization quantization = {1, 0, (float[]){0.5F}, (int32_t[]){10}};
  tensor *x = set_quantization(add_input(g, "x", INLAY_INT8, SHAPE(1, 1)), quantization);
  tensor *one = add_constant(g, INLAY_FLOAT32, SHAPE(1), VALUES(1));
  save_model(add_output(binary(OP_MUL, unary(OP_DEQUANTIZE, x), one), "y")->graph);
  write_text("d.csv", "x,y\n14,0\n");
  expect_near(loss_at(history_of("--data d.csv"), 0), 2 * 2);
  expect_near(loss_at(history_of("--data d.csv --quantize"), 0), 14 * 14);
}

TEST(a_folder_of_images_for_each_class) {
  subgraph *g = new_graph();
  tensor *x = reshape(add_input(g, "x", INLAY_FLOAT32, SHAPE(1, 1, 2, 1)), SHAPE(1, 2));
  save_model(add_output(softmax(dense_layer(x, 2), 1), "out")->graph);
  succeed("mkdir -p set/light/more set/dark set/.cache; : >set/dark/notes.txt");
  const unsigned char dark[] = {0, 51}, light[] = {255, 255, 255, 255, 255, 255, 255, 255};
  assert_true(stbi_write_png(path_in_folder("set/dark/1.png"), 2, 1, 1, dark, 2));
  assert_true(stbi_write_png(path_in_folder("set/light/more/1.PNG"), 4, 2, 1, light, 4));
  write_text("d.csv", "-1,-0.6,0\n1,1,1\n");
  expect_same_losses(history_of("--data set --scale -1..1 --epochs 3"),
                     history_of("--data d.csv --loss sparse --epochs 3"));
  const char *notes = shell("inlay train m.tflite --data set --output t.tflite").err;
  expect_contains(notes, "ignored 1 file");
  expect_contains(notes, "pixels as 0..1");
  expect_contains(notes, "the classes 0 dark, 1 light");
  expect_failure("rm set/dark/notes.txt; : >set/dark/2.jpg; " TRAIN "--data set", 1,
                 "2.jpg: damaged");
  expect_failure("rm set/dark/*; " TRAIN "--data set", 1, "set/dark has no PNG or JPEG");
  succeed("rm -r set");
}

/* Its zeros are a hole, so it takes no room on the disk. */
static void save_hollow_npy(const char *name, int64_t rows, int64_t columns) {
  npy_parts parts = npy_encode((array){INLAY_FLOAT32, {2, {rows, columns}}, NULL, 0});
  write_bytes(name, parts.header, parts.header_bytes);
  assert_int_equal(truncate(path_in_folder(name), (off_t)(parts.header_bytes + parts.data_bytes)),
                   0);
}

TEST(npy_files_larger_than_memory_are_mapped) {
  save_line();
  save_hollow_npy("x.npy", 20000000000, 2);
  save_hollow_npy("y.npy", 20000000000, 1);
  json_t *history = history_of("--data x.npy --data y.npy --steps 2 --batch-size 2");
  expect_near(loss_at(history, 0), 0.25 * 0.25);
}

TEST_MAIN(CASE(arrays_of_any_type_and_name), CASE(weights_and_spare_arrays), CASE(columns),
          CASE(faulty_data_is_named), CASE(a_wide_table_keeps_its_order_in_validation),
          CASE(settings_in_any_letter_case), CASE(classes_as_numbers_names_or_rows),
          CASE(several_inputs_and_outputs), CASE(a_free_axis_follows_the_data),
          CASE(a_quantized_input_takes_stored_or_real_values),
          CASE(a_folder_of_images_for_each_class), CASE(npy_files_larger_than_memory_are_mapped))
