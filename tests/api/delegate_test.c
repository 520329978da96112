/* Delegates, through one that does float arithmetic in every way that the header allows. */
#include <inlay/delegate.h>
#include <inlay/train.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "harness/harness.h"
#include "support/random_control.h"

typedef struct calculator {
  const char *ops; /* Each name lies between spaces. */
  inlay_support answer;
  _Atomic int prepared, handles, copies, handles_passed, runs;
  char log[8];
} calculator;

typedef struct held {
  const inlay_tensor *like;
  float *data;
} held;

static inlay_support supports(void *context, const inlay_node_info *node, inlay_error *why_not) {
  const calculator *c = context;
  const char *found = strstr(c->ops, node->name);
  if (!found || found[-1] != ' ' || found[strlen(node->name)] != ' ') {
    strcpy(why_not->message, "not in my list");
    return INLAY_NOT_SUPPORTED;
  }
  bool plain = inlay_tensor_type(node->outputs[0]) == INLAY_FLOAT32 &&
               inlay_node_option(node, 0, INLAY_INT8, 0) == 0;
  return !plain ? INLAY_NOT_SUPPORTED : c->answer ? c->answer : INLAY_SUPPORTED;
}

/* A second operand is like the first, or is one number. */
static held *shape_outputs(inlay_job *job) {
  const inlay_partition *p = inlay_job_partition(job);
  held *all = calloc(p->tensor_count, sizeof *all);
  for (int i = 0; i < p->input_count; i++) all[i].like = inlay_job_input(job, i);
  for (int i = 0; i < p->node_count; i++)
    all[p->nodes[i]->output_numbers[0]].like = all[p->nodes[i]->input_numbers[0]].like;
  for (int i = 0; i < p->output_count; i++) {
    const inlay_tensor *like = all[p->input_count + i].like;
    inlay_job_shape_output(job, i, inlay_tensor_rank(like), inlay_tensor_shape(like), 0);
  }
  return all;
}

static inlay_status shapes(void *context, inlay_job *job) {
  (void)context;
  free(shape_outputs(job));
  return INLAY_OK;
}

static inlay_status prepare(void *context, inlay_job *job) {
  ((calculator *)context)->prepared++;
  inlay_job_set_state(job, context);
  return INLAY_OK;
}

static void release(void *context, void *state) {
  ((calculator *)context)->prepared -= state == context;
}

static float apply(const char *op, float x, float y) {
  if (op[0] == 'C' || op[0] == 'N') return op[0] == 'C' ? cosf(x) : -x;
  return op[0] == 'A' ? x + y : op[0] == 'S' ? x - y : x * y;
}

static inlay_status calculate(void *context, inlay_job *job) {
  calculator *c = context;
  const inlay_partition *p = inlay_job_partition(job);
  held *all = shape_outputs(job);
  c->runs++;
  for (int i = 0; i < p->input_count; i++) {
    void *handle = inlay_job_input_handle(job, i);
    c->handles_passed += handle != NULL;
    all[i].data = handle ? handle : inlay_tensor_data(all[i].like);
  }
  for (int i = 0; i < p->node_count; i++) {
    const inlay_node_info *node = p->nodes[i];
    held x = all[node->input_numbers[0]], y = all[node->input_numbers[node->input_count - 1]];
    float *z = all[node->output_numbers[0]].data = malloc(inlay_tensor_bytes(x.like));
    for (size_t j = 0; j < inlay_tensor_count(x.like); j++)
      z[j] = apply(node->name, x.data[j], y.data[j % inlay_tensor_count(y.like)]);
    if (c->answer && strlen(c->log) + 1 < sizeof c->log) c->log[strlen(c->log)] = node->name[0];
  }
  for (int i = p->input_count; i < p->tensor_count; i++) {
    const inlay_tensor *output = inlay_job_output(job, i - p->input_count);
    if (output && !inlay_tensor_data(output)) {
      c->handles++;
      inlay_job_keep_output(job, i - p->input_count, all[i].data);
      continue;
    }
    if (output) memcpy(inlay_tensor_data(output), all[i].data, inlay_tensor_bytes(output));
    free(all[i].data);
  }
  free(all);
  return INLAY_OK;
}

static inlay_status copy_out(void *context, void *handle, const inlay_tensor *to,
                             inlay_error *error) {
  (void)error;
  ((calculator *)context)->copies++;
  memcpy(inlay_tensor_data(to), handle, inlay_tensor_bytes(to));
  return INLAY_OK;
}

static void release_handle(void *context, void *handle) {
  ((calculator *)context)->handles--;
  free(handle);
}

static void expect_all_released(void *context) {
  int left = ((calculator *)context)->prepared | ((calculator *)context)->handles;
  free(context);
  assert_int_equal(left, 0);
}

enum { PLANS = 1, KEEPS = 2, SEPARATES = 4, MODES = 8 };

static inlay_delegate new_calculator(const char *ops, int mode) {
  calculator *c = defer(expect_all_released, calloc(1, sizeof *c));
  c->ops = ops;
  return (inlay_delegate){.size = sizeof(inlay_delegate),
                          .name = "calculator",
                          .shapes = mode & PLANS ? shapes : NULL,
                          .run = calculate,
                          .supports = supports,
                          .prepare = prepare,
                          .release = release,
                          .copy_out = mode & KEEPS ? copy_out : NULL,
                          .release_handle = mode & KEEPS ? release_handle : NULL,
                          .context = c,
                          .separate_nodes = mode & SEPARATES};
}

static inlay_model *try_opening(const subgraph *g, const inlay_delegate *first,
                                const inlay_delegate *second, counting_allocator *allocator,
                                inlay_error *error) {
  inlay_model_options options = INLAY_MODEL_OPTIONS_INIT;
  options.allocator = &(allocator ? allocator : new_counting_allocator())->allocator;
  options.delegates = (const inlay_delegate *[]){first, second};
  options.delegate_count = second ? 2 : 1;
  size_t bytes;
  const uint8_t *file = builder_bytes(g->builder, &bytes);
  return own_model(inlay_model_from_memory(file, bytes, &options, error));
}

static inlay_model *open_with(const subgraph *g, const inlay_delegate *first,
                              const inlay_delegate *second) {
  inlay_error error;
  inlay_model *model = try_opening(g, first, second, NULL, &error);
  EXPECT(model, "%s", error.message);
  return model;
}

/* A character for each op: its partition, or '-'. */
static void expect_partitions(const subgraph *g, const inlay_delegate *delegate, const char *want) {
  inlay_model *model = open_with(g, delegate, NULL);
  char got[16] = "";
  for (int i = 0; i < g->op_count; i++) {
    const inlay_op_info *op = inlay_model_op(model, 0, i);
    got[i] = (char)(op->delegate ? '0' + op->partition : '-');
  }
  assert_string_equal(got, want);
  expect_run(start_session(model, NULL), g);
}

static tensor *custom(const char *name, tensors inputs, inlay_type type, const tensor *like) {
  tensor *y = add_tensor(inputs.at[0]->graph, type, like ? like->shape : SCALAR);
  add_op(OP_CUSTOM, inputs, TENSORS(y))->custom_name = name;
  return like ? set_values(y, like->values) : y;
}

TEST(random_programs_with_two_delegates) {
  int runs = 0;
  for (uint32_t seed = 0; seed < 6 * MODES; seed++) {
    int mark = cleanup_mark(), mode = (int)seed % MODES;
    subgraph *g = new_seeded_graph(seed + 1);
    add_random_control(g, seed + 1, seed % 3 == 0);
    inlay_delegate first = new_calculator(" MUL COS ", mode),
                   second = new_calculator(" ADD SUB MUL ", mode ^ KEEPS);
    inlay_model *model = open_with(g, &first, &second);
    inlay_session *session = start_split(model, INLAY_ISA_BEST, seed % 5 % 3, 2, NULL);
    for (int i = 0; i < 2; i++, inlay_session_reset(session)) expect_run(session, g);
    if (mode & PLANS && seed % 3) assert_false(inlay_session_describe(session)->is_partial);
    runs += ((calculator *)first.context)->runs;
    clean_up_to(mark);
  }
  assert_true(runs > 100);
}

/* NEG COS | TANH | ADD, beside TANH | NEG, and a NEG of the input that the file has last. */
static subgraph *interleaved(void) {
  subgraph *g = new_graph();
  tensor *x = floats(g, SHAPE(2, 3)), *early = unary(OP_COS, unary(OP_NEG, x));
  add_output(binary(OP_ADD, unary(OP_TANH, early), early), NULL);
  add_output(unary(OP_NEG, unary(OP_TANH, x)), NULL);
  add_output(unary(OP_NEG, x), NULL);
  return g;
}

TEST(partitions_are_the_fewest_within_the_limits) {
  inlay_delegate delegate = new_calculator(" NEG COS ADD ", PLANS);
  expect_partitions(interleaved(), &delegate, "00-1-00");
  delegate.most_partitions = 1;
  expect_partitions(interleaved(), &delegate, "00---00");
  delegate.most_partitions = 0;
  delegate.fewest_nodes = 2;
  expect_partitions(interleaved(), &delegate, "00---00");
  delegate.fewest_nodes = 5;
  expect_partitions(interleaved(), &delegate, "-------");
}

TEST(a_limit_spares_ops_that_inlay_lacks) {
  subgraph *g = new_graph();
  tensor *x = unary(OP_TANH, unary(OP_NEG, unary(OP_NEG, floats(g, SHAPE(3)))));
  add_output(custom("Negate", TENSORS(x), INLAY_FLOAT32, unary(OP_NEG, x)), NULL);
  inlay_delegate delegate = new_calculator(" NEG Negate ", PLANS);
  delegate.most_partitions = 1;
  expect_partitions(g, &delegate, "---00");
  delegate = new_calculator(" NEG ", PLANS);
  inlay_error error;
  assert_null(inlay_session_create(open_with(g, &delegate, NULL), NULL, &error));
  expect_error(&error, INLAY_UNSUPPORTED, "Negate (op 4: not in my list)");
}

TEST(options_reach_the_delegate) {
  subgraph *g = new_graph();
  tensor *x = floats(g, SHAPE(8));
  add_output(binary(OP_ADD, activate(binary(OP_SUB, x, x), ACT_RELU), x), NULL);
  inlay_delegate delegate = new_calculator(" ADD SUB ", PLANS);
  expect_partitions(g, &delegate, "-0");
}

TEST(ops_with_effects_keep_their_order_and_always_run) {
  for (int mode = 0; mode < MODES; mode++) {
    subgraph *g = new_graph();
    tensor *x = floats(g, SHAPE(3));
    unary(OP_TANH, unary(OP_COS, unary(OP_TANH, unary(OP_NEG, x))));
    add_output(binary(OP_ADD, x, x), NULL);
    unary(OP_NEG, add_scalar(g, INLAY_FLOAT32, 1));
    inlay_delegate delegate = new_calculator(" NEG COS ADD ", mode);
    calculator *c = delegate.context;
    c->answer = INLAY_SUPPORTED_IN_ORDER;
    inlay_model *model = open_with(g, &delegate, NULL);
    expect_run(start_split(model, INLAY_ISA_BEST, INLAY_EXECUTOR_PARALLEL, 2, NULL), g);
    assert_string_equal(c->log, "NCAN");
  }
}

TEST(kept_tensors_are_copied_only_when_read) {
  subgraph *g = new_graph();
  tensor *x = unary(OP_NEG, floats(g, SHAPE(5))), *y = unary(OP_COS, x);
  add_output(binary(OP_ADD, x, unary(OP_TANH, y)), NULL);
  inlay_delegate delegate = new_calculator(" NEG COS ADD ", PLANS | KEEPS);
  calculator *c = delegate.context;
  inlay_session *session = start_session(open_with(g, &delegate, NULL), NULL);
  expect_run(session, g);
  assert_int_equal(c->handles_passed, 1);
  assert_int_equal(c->copies, 2);
  assert_null(inlay_session_output_handle(session, 0));

  inlay_session_keep_outputs(session, true);
  memset(output_data(session, 0), 0, 5 * sizeof(float));
  run(session);
  assert_int_equal(c->copies, 3);
  const float *kept = inlay_session_output_handle(session, 0);
  assert_true(is_close(kept[4], g->outputs[0].tensor->values[4], LONG_SUMS));
  for (int i = 0; i < 2; i++) assert_int_equal(inlay_session_fetch_output(session, 0, NULL), 0);
  assert_int_equal(c->copies, 4);
  expect_outputs(session, g, LONG_SUMS, "fetched");
}

static void *run_often(void *session) {
  for (int i = 0; i < 50; i++)
    if (inlay_session_run(session, NULL) != INLAY_OK) return session;
  return NULL;
}

TEST(one_delegate_serves_sessions_at_once) {
  subgraph *g = interleaved();
  inlay_delegate delegate = new_calculator(" NEG COS ADD ", PLANS | KEEPS);
  inlay_session *sessions[3];
  pthread_t threads[3];
  for (int i = 0; i < 3; i++) {
    feed_samples(sessions[i] = start_session(open_with(g, &delegate, NULL), NULL), g);
    assert_int_equal(pthread_create(&threads[i], NULL, run_often, sessions[i]), 0);
  }
  for (int i = 0; i < 3; i++) {
    void *failed;
    pthread_join(threads[i], &failed);
    assert_null(failed);
    expect_outputs(sessions[i], g, LONG_SUMS, "shared");
  }
  assert_int_equal(((calculator *)delegate.context)->prepared, 6);
}

/* It can end only while another is running too. */
static inlay_status meet(void *arrivals, inlay_job *job) {
  for (++*(_Atomic int *)arrivals; *(_Atomic int *)arrivals < 2;)
    if (inlay_job_should_stop(job)) return INLAY_CANCELLED;
  return INLAY_OK;
}

TEST(partitions_run_side_by_side_and_can_be_stopped) {
  subgraph *g = new_graph();
  tensor *x = floats(g, SHAPE(3));
  for (int i = 0; i < 2; i++) add_output(custom("Meet", TENSORS(x), INLAY_FLOAT32, x), NULL);
  _Atomic int arrivals = 0;
  inlay_delegate op = INLAY_CUSTOM_OP("Meet", inlay_shapes_of_float_map, meet);
  op.context = (void *)&arrivals;
  inlay_execution_options how = INLAY_EXECUTION_OPTIONS_INIT;
  how.executor = INLAY_EXECUTOR_PARALLEL;
  inlay_session_options options = INLAY_SESSION_OPTIONS_INIT;
  options.threads = 2;
  options.execution = &how;
  inlay_session *session = start_session(open_with(g, &op, NULL), &options);
  inlay_execution_set_deadline(inlay_session_execution(session), 30);
  run(session);
  for (int i = 0; i < 2; i++, op.shapes = NULL) {
    arrivals = 0;
    session = start_session(open_with(g, &op, NULL), NULL);
    inlay_execution_set_deadline(inlay_session_execution(session), 0.005);
    assert_int_equal(inlay_session_run(session, NULL), INLAY_TIMED_OUT);
  }
}

static inlay_status misbehave(void *how, inlay_job *job) {
  if (*(int *)how == 0) return inlay_job_fail(job, NULL, INLAY_BAD_DATA, "too %s", "hot");
  if (*(int *)how == 1) inlay_job_shape_output(job, 0, 1, (int64_t[]){4}, 0);
  return INLAY_OK;
}

TEST(failures_name_the_op_and_the_delegate) {
  subgraph *g = new_graph();
  tensor *x = floats(g, SHAPE(3));
  add_output(custom("Odd", TENSORS(x), INLAY_FLOAT32, x), "y");
  int how = 0;
  inlay_delegate op = INLAY_CUSTOM_OP("Odd", inlay_shapes_of_float_map, misbehave);
  op.context = &how;
  inlay_error error;
  inlay_model *model = open_with(g, &op, NULL);
  inlay_session *session = start_session(model, NULL);
  inlay_session_run(session, &error);
  expect_error(&error, INLAY_BAD_DATA, "op 0 (Odd 'y'): delegate 'Odd': too hot");
  how = 1;
  inlay_session_run(session, &error);
  expect_error(&error, INLAY_BAD_SHAPE, "float32[4], but was planned as float32[3]");
  how = 2;
  run(session);
  assert_null(inlay_trainer_create(model, NULL, NULL, &error));
  expect_error(&error, INLAY_UNSUPPORTED, "(Odd 'y'): it runs in delegate 'Odd'");

  op.shapes = NULL;
  inlay_session_run(start_session(open_with(g, &op, NULL), NULL), &error);
  expect_error(&error, INLAY_BAD_ARGUMENT, "it gave tensor 'y' no shape");
  op.shapes = inlay_shapes_of_float_map;
  x->type = INLAY_INT32;
  assert_null(inlay_session_create(open_with(g, &op, NULL), NULL, &error));
  expect_error(&error, INLAY_UNSUPPORTED, "both float32");
  op.run = NULL;
  assert_null(try_opening(g, &op, NULL, NULL, &error));
  expect_error(&error, INLAY_BAD_ARGUMENT, "needs a name and a run function");
}

TEST(running_out_of_memory_leaks_nothing) {
  subgraph *g = interleaved();
  for (int mode = KEEPS; mode <= (KEEPS | PLANS); mode++)
    for (long call = 1;; call++) {
      int mark = cleanup_mark();
      inlay_delegate delegate = new_calculator(" NEG COS ADD ", mode);
      counting_allocator *allocator = new_counting_allocator();
      allocator->refuse_call = call;
      inlay_error error = {0};
      inlay_model *model = try_opening(g, &delegate, NULL, allocator, &error);
      inlay_session *session = model ? inlay_session_create(model, NULL, &error) : NULL;
      if (session) inlay_session_run(session, &error);
      inlay_session_free(session);
      bool refused = allocator->calls >= call;
      assert_true(error.status == INLAY_OK || (refused && error.status == INLAY_NO_MEMORY));
      clean_up_to(mark);
      if (!refused) break;
    }
}

TEST_MAIN(CASE(random_programs_with_two_delegates),
          CASE(partitions_are_the_fewest_within_the_limits),
          CASE(a_limit_spares_ops_that_inlay_lacks), CASE(options_reach_the_delegate),
          CASE(ops_with_effects_keep_their_order_and_always_run),
          CASE(kept_tensors_are_copied_only_when_read), CASE(one_delegate_serves_sessions_at_once),
          CASE(partitions_run_side_by_side_and_can_be_stopped),
          CASE(failures_name_the_op_and_the_delegate), CASE(running_out_of_memory_leaks_nothing))
