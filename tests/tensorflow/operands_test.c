/* Every row, given operands and attributes at random: it runs, or is refused in words. */
#include <stdlib.h>
#include <string.h>

#include "flex.h"
#include "formats/tensorflow/family.h"

#define ANY_OF(g, list) ((list)[random_int((g)->builder, 0, COUNT(list) - 1)])

static int any_number(subgraph *g) {
  static const int numbers[] = {0, 0, 1, 1, 1, 1, 2, 2, 2, 3, -1, -1, -2, 9, INT32_MAX, INT32_MIN};
  return ANY_OF(g, numbers);
}

static wire any_node(subgraph *g, inlay_type type) {
  static const char *const numbers[] = {
      "axis", "batch_dims", "block_size", "seq_dim", "shrink_axis_mask", "num_buckets", "width"};
  static const char *const counts[] = {"N", "num", "num_split", "num_partitions"};
  static const char *const lists[] = {"strides",           "ksize",        "dilations",
                                      "explicit_paddings", "squeeze_dims", "key"};
  static const char *const types[] = {"T",     "DstT",          "Tout",      "type",
                                      "dtype", "element_dtype", "shape_type"};
  static const char *const flags[] = {"is_training", "exclusive", "transpose_b",
                                      "half_pixel_centers"};
  static const char *const texts[][2] = {{"padding", "SAME"},      {"padding", "EXPLICIT"},
                                         {"data_format", "NCHW"},  {"equation", "...a,ab->...b"},
                                         {"equation", "aa...->a"}, {"fill_mode", "WRAP"}};
  wire node = {0};
  for (int i = 0; i < COUNT(counts); i++) set_int(&node, counts[i], random_int(g->builder, 0, 3));
  for (int i = 0; i < COUNT(types); i++) set_type(&node, types[i], type);
  for (int i = 0; i < 2; i++) {
    ints list = {.count = random_int(g->builder, 0, 1) ? 4 : random_int(g->builder, 0, 8)};
    for (int j = 0; j < list.count; j++) list.at[j] = j ? any_number(g) : 1;
    set_ints(&node, ANY_OF(g, lists), list);
    const char *name = ANY_OF(g, numbers);
    set_int(&node, name, any_number(g));
    name = ANY_OF(g, flags);
    set_bool(&node, name, random_int(g->builder, 0, 1));
    const char *const *text = ANY_OF(g, texts);
    set_text(&node, text[0], text[1]);
  }
  return node;
}

/* Later operands are often small constants, as sizes and axes are. */
static tensor *any_operand(subgraph *g, inlay_type type, int rank, bool first) {
  static const int sizes[] = {0, 1, 1, 2, 2, 2, 2, 2, 2, 3, 4};
  bool small = random_int(g->builder, 0, first ? 5 : 1) == 0;
  ints shape = {.count = small                          ? random_int(g->builder, 0, 1)
                         : random_int(g->builder, 0, 2) ? rank
                                                        : random_int(g->builder, 0, 3)};
  for (int i = 0; i < shape.count; i++) shape.at[i] = ANY_OF(g, sizes);
  if (!small && type == INLAY_STRING) return add_input(g, NULL, type, shape);
  tensor *x = small ? add_constant(g, INLAY_INT32, shape, NULL) : add_input(g, NULL, type, shape);
  FOR_EACH_ELEMENT (i, x) x->values[i] = as_stored(x->type, any_number(g) % 10);
  return x;
}

static tensor *any_list(subgraph *g, inlay_type type, int rank) {
  tensor *list = add_tensor(g, INLAY_VARIANT, SCALAR), *unknown = add_scalar(g, INLAY_INT32, -1);
  if (random_int(g->builder, 0, 1))
    add_flex_op(g, "TensorListReserve", NO_ATTRIBUTES,
                TENSORS(unknown, any_operand(g, type, 0, false)), TENSORS(list));
  else
    add_flex_op(g, "TensorListFromTensor", NO_ATTRIBUTES,
                TENSORS(any_operand(g, type, rank, true), unknown), TENSORS(list));
  return list;
}

static subgraph *any_graph(const tf_row *row, uint64_t seed) {
  static const inlay_type types[] = {INLAY_FLOAT32, INLAY_FLOAT32, INLAY_FLOAT32, INLAY_INT32,
                                     INLAY_INT64,   INLAY_FLOAT64, INLAY_BOOL,    INLAY_STRING};
  static const int ranks[] = {0, 1, 1, 2, 2, 3, 4, 4, 5, 8};
  subgraph *g = new_seeded_graph(seed);
  inlay_type type = ANY_OF(g, types), input_types[8];
  int rank = ANY_OF(g, ranks);
  tensor *inputs[8], *outputs[8];
  int count = row->inputs + (row->flags & TF_MORE_INPUTS ? random_int(g->builder, 0, 2) : 0);
  for (int i = 0; i < count; i++) {
    bool is_list = row->flags & TF_LISTS && random_int(g->builder, 0, i ? 4 : 1) == 0;
    inputs[i] = is_list ? any_list(g, type, rank) : any_operand(g, type, rank, !i);
    input_types[i] = inputs[i]->type;
  }
  wire bytes = any_node(g, type);
  inlay_pool pool = {.allocator = inlay_default_allocator()};
  tf_node node;
  assert_int_equal(inlay_tf_read_node(&pool, bytes.data, bytes.bytes, &node, NULL), INLAY_OK);
  int results = inlay_tf_output_count(row, &node);
  for (int i = 0; i < results; i++) {
    outputs[i] = add_tensor(g, inlay_tf_output_type(row, &node, input_types, count, i), SCALAR);
    if (outputs[i]->type != INLAY_VARIANT) add_output(outputs[i], NULL);
  }
  inlay_pool_free(&pool);
  add_flex_op(g, row->name, bytes, (tensors){count, inputs}, (tensors){results, outputs});
  return g;
}

static bool runs(const tf_row *row, uint64_t seed) {
  const subgraph *g = any_graph(row, seed);
  size_t size;
  const uint8_t *bytes = builder_bytes(g->builder, &size);
  inlay_error error = {0};
  inlay_model *model = inlay_model_from_memory(bytes, size, NULL, &error);
  inlay_session *session = model ? inlay_session_create(model, NULL, &error) : NULL;
  for (int i = 0; session && i < g->input_count; i++) {
    const tensor *x = g->inputs[i].tensor;
    if (x->type != INLAY_STRING)
      store_elements(x->type, input_data(session, i), x->values, element_count(x->shape));
  }
  bool ran = session && inlay_session_run(session, &error) == INLAY_OK;
  inlay_session_free(session);
  inlay_model_free(model);
  EXPECT(ran || (error.message[0] && !strstr(error.message, "fault in inlay")), "%s, seed %d: %s",
         row->name, (int)seed, error.message);
  return ran;
}

TEST(no_operands_do_harm) {
  const char *asked = getenv("INLAY_TEST_TRIES");
  int tries = asked ? (int)strtol(asked, NULL, 10) : 8, ran = 0, seed = 0;
  for (size_t i = 0; inlay_tf_family(i); i++)
    for (const tf_row *row = inlay_tf_family(i); row->name; row++) {
      EXPECT(inlay_tf_find_row(row->name) == row, "%s stands twice", row->name);
      for (int attempt = 0; attempt < tries && !(row->flags & TF_TAKES_HANDLE); attempt++) {
        int mark = cleanup_mark();
        ran += runs(row, ++seed);
        clean_up_to(mark);
      }
    }
  EXPECT(ran > seed / 8, "only %d of %d ran", ran, seed);
}

TEST_MAIN(CASE(no_operands_do_harm))
