/* What needs no model: versions, names of types and instruction sets, and NULL handles. */
#include "harness/harness.h"

TEST(version) { assert_string_equal(inlay_version(), INLAY_VERSION); }

TEST(types) {
  static const struct {
    const char *name;
    inlay_type type;
    size_t size;
  } rows[] = {
      {"float32", INLAY_FLOAT32, 4},     {"float16", INLAY_FLOAT16, 2},
      {"bfloat16", INLAY_BFLOAT16, 2},   {"float64", INLAY_FLOAT64, 8},
      {"int8", INLAY_INT8, 1},           {"int16", INLAY_INT16, 2},
      {"int32", INLAY_INT32, 4},         {"int64", INLAY_INT64, 8},
      {"uint8", INLAY_UINT8, 1},         {"uint16", INLAY_UINT16, 2},
      {"uint32", INLAY_UINT32, 4},       {"uint64", INLAY_UINT64, 8},
      {"complex64", INLAY_COMPLEX64, 8}, {"complex128", INLAY_COMPLEX128, 16},
      {"bool", INLAY_BOOL, 1},           {"string", INLAY_STRING, 0},
      {"int4", INLAY_INT4, 0},
  };
  subgraph *g = new_graph();
  for (int i = 0; i < COUNT(rows); i++) add_tensor(g, rows[i].type, SHAPE(2));
  const inlay_model *model = open_graph(g, NULL);
  for (int i = 0; i < COUNT(rows); i++) {
    assert_string_equal(inlay_type_name(rows[i].type), rows[i].name);
    assert_int_equal(inlay_type_size(rows[i].type), rows[i].size);
    inlay_type held = rows[i].type == INLAY_INT4 ? INLAY_INT8 : rows[i].type;
    assert_int_equal(inlay_tensor_type(inlay_model_tensor(model, 0, i)), held);
  }
  assert_int_equal(inlay_type_size(INLAY_TYPE_UNKNOWN), 0);
  assert_int_equal(inlay_type_size((inlay_type)1000), 0);
}

TEST(instruction_sets) {
  static const char *const names[] = {"best", "portable",   "avx2",   "avx512",
                                      "neon", "avx512vnni", "neondot"};
  for (int isa = 0; isa < COUNT(names); isa++) assert_string_equal(inlay_isa_name(isa), names[isa]);
  assert_null(inlay_isa_name((inlay_isa)COUNT(names)));
  assert_null(inlay_isa_name((inlay_isa)-1));
  assert_false(inlay_isa_available((inlay_isa)COUNT(names)));
  assert_true(inlay_isa_available(INLAY_ISA_PORTABLE));
  assert_true(inlay_isa_available(inlay_isa_best()));
  for (int isa = (int)inlay_isa_best() + 1; isa < COUNT(names); isa++)
    assert_false(inlay_isa_available(isa));
#ifdef __aarch64__
  assert_true(inlay_isa_best() == INLAY_ISA_NEON || inlay_isa_best() == INLAY_ISA_NEON_DOT);
#endif
}

TEST(questions_about_a_null_tensor) {
  assert_null(inlay_tensor_name(NULL));
  assert_null(inlay_tensor_source_name(NULL));
  assert_int_equal(inlay_tensor_type(NULL), INLAY_TYPE_UNKNOWN);
  assert_int_equal(inlay_tensor_rank(NULL), 0);
  assert_null(inlay_tensor_shape(NULL));
  assert_false(inlay_tensor_axis_is_free(NULL, 0));
  assert_int_equal(inlay_tensor_count(NULL), 0);
  assert_int_equal(inlay_tensor_bytes(NULL), 0);
  assert_null(inlay_tensor_quantization(NULL));
  assert_null(inlay_tensor_data(NULL));
}

TEST(questions_about_a_null_model_or_session) {
  assert_int_equal(inlay_model_signature_count(NULL), 0);
  assert_null(inlay_model_describe(NULL));
  assert_int_equal(inlay_session_input_count(NULL), 0);
  assert_int_equal(inlay_session_output_count(NULL), 0);
  assert_int_equal(inlay_session_input_index(NULL, "0"), -1);
  assert_int_equal(inlay_session_output_index(NULL, "0"), -1);
  assert_null(inlay_session_describe(NULL));
  inlay_session_reset(NULL);
  inlay_session_free(NULL);
  inlay_model_free(NULL);
}

static void expect_nothing_at(const inlay_model *model, const inlay_session *session, int index) {
  assert_null(inlay_model_signature_name(model, index));
  assert_null(inlay_model_signature(model, index));
  assert_null(inlay_model_subgraph(model, index));
  assert_null(inlay_model_op(model, 0, index));
  assert_null(inlay_model_op(model, index, 0));
  assert_null(inlay_model_tensor(model, 0, index));
  assert_null(inlay_model_tensor(model, index, 0));
  assert_null(inlay_session_input(session, index));
  assert_null(inlay_session_output(session, index));
  assert_null(inlay_session_step(session, index));
  assert_false(inlay_tensor_axis_is_free(inlay_session_input(session, 0), index));
}

TEST(questions_about_an_index_out_of_range) {
  expect_nothing_at(NULL, NULL, 0);
  subgraph *g = new_graph();
  add_output(unary(OP_NEG, set_axis_free(floats(g, SHAPE(1)), 0)), "y");
  add_signature(g, "only");
  const inlay_model *model = open_graph(g, NULL);
  static const int indices[] = {-1, 2, 32, INT32_MAX, INT32_MIN};
  for (int i = 0; i < COUNT(indices); i++)
    expect_nothing_at(model, start_session(model, NULL), indices[i]);
}

TEST(commands_to_a_null_handle_fail) {
  inlay_error error;
  for (int i = 0; i < 2; i++) {
    inlay_error *place = i ? &error : NULL;
    size_t bytes;
    double seconds;
    assert_null(inlay_model_open(NULL, place));
    assert_null(inlay_model_from_memory(NULL, 100, NULL, place));
    assert_null(inlay_session_create(NULL, NULL, place));
    assert_int_equal(inlay_model_arena_bytes(NULL, NULL, &bytes, place), INLAY_BAD_ARGUMENT);
    assert_int_equal(inlay_session_run(NULL, place), INLAY_BAD_ARGUMENT);
    assert_int_equal(inlay_session_profile(NULL, &seconds, place), INLAY_BAD_ARGUMENT);
    assert_int_equal(inlay_session_bind_input(NULL, 0, NULL, 0, place), INLAY_BAD_ARGUMENT);
    assert_int_equal(inlay_session_bind_output(NULL, 0, NULL, 0, place), INLAY_BAD_ARGUMENT);
    assert_int_equal(inlay_session_resize(NULL, NULL, 0, place), INLAY_BAD_ARGUMENT);
  }
  expect_error(&error, INLAY_BAD_ARGUMENT, "");
}

TEST_MAIN(CASE(version), CASE(types), CASE(instruction_sets), CASE(questions_about_a_null_tensor),
          CASE(questions_about_a_null_model_or_session),
          CASE(questions_about_an_index_out_of_range), CASE(commands_to_a_null_handle_fail))
