/* What observers are told, and extremes. tests/cli checks the trace's format. */
#include <stdio.h>
#include <string.h>

#include "harness/executors.h"
#include "harness/training.h"
#include "support/control.h"

/* Spans as "run(loop())", and a count of the steps. */
typedef struct diary {
  char text[200];
  int steps_begun, steps_ended, steps_in_phase[INLAY_SPAN_APPLY + 1];
  inlay_status last_status;
} diary;

static void write_diary(void *context, const inlay_event *event) {
  diary *d = context;
  size_t used = strlen(d->text);
  if (event->ends) d->last_status = event->status;
  if (event->span != INLAY_SPAN_STEP) {
    snprintf(d->text + used, sizeof d->text - used, "%s%s",
             event->ends ? "" : inlay_span_name(event->span), event->ends ? ")" : "(");
  } else {
    *(event->ends ? &d->steps_ended : &d->steps_begun) += 1;
    d->steps_in_phase[event->phase]++;
  }
}

static void observe(inlay_execution *execution, inlay_observer *observer, void *context) {
  assert_int_equal(inlay_execution_add_observer(execution, observer, context, NULL), INLAY_OK);
}

static tensors negated(tensors x, const void *context) {
  (void)context;
  return kept(TENSORS(unary(OP_NEG, x.at[0])));
}

static tensors is_positive(tensors x, const void *context) {
  (void)context;
  return kept(TENSORS(with_scalar(OP_GREATER, x.at[0], 0)));
}

static tensors branching_turn(tensors x, const void *context) {
  tensors y =
      branch(with_scalar(OP_EQUAL, x.at[0], 1), negated, negated, TENSORS(x.at[1]), context);
  return kept(TENSORS(with_scalar(OP_SUB, x.at[0], 1), y.at[0]));
}

TEST(spans_nest) {
  subgraph *nested = new_graph();
  tensor *count = input_of(nested, INLAY_INT32, SCALAR, VALUES(2));
  add_output(
      loop(is_positive, branching_turn, TENSORS(count, floats(nested, SHAPE(3))), NULL).at[1],
      NULL);
  const struct {
    const subgraph *g;
    const char *spans;
  } cases[] = {{forked_model(), "run()"},
               {nested, "run(loop(branch()branch()))"},
               {countdown_model(0, false), "run(loop())"},
               {countdown_model(2, true), "run(loop())"}};
  for (int i = 0; i < COUNT(cases); i++) {
    const inlay_model *model = open_graph(cases[i].g, NULL);
    FOR_EACH_WAY (executor, threads) {
      inlay_session *session = start_split(model, 0, executor, threads, NULL);
      diary d = {0};
      observe(inlay_session_execution(session), write_diary, &d);
      expect_run(session, cases[i].g);
      assert_string_equal(d.text, cases[i].spans);
      assert_true(d.steps_begun > 0 && d.steps_begun == d.steps_ended);
    }
  }
}

static void cancel_in_loop(void *execution, const inlay_event *event) {
  if (event->span == INLAY_SPAN_LOOP && !event->ends && strcmp(event->op_name, "WHILE") == 0)
    inlay_execution_cancel(execution);
}

TEST(spans_end_when_a_run_fails) {
  for (int grows = 0; grows < 2; grows++) {
    inlay_session *session = start_session(open_graph(countdown_model(2, grows), NULL), NULL);
    inlay_execution *execution = inlay_session_execution(session);
    diary d = {0};
    observe(execution, write_diary, &d);
    observe(execution, cancel_in_loop, execution);
    assert_int_equal(inlay_session_run(session, NULL), INLAY_CANCELLED);
    assert_string_equal(d.text, "run(loop())");
    assert_int_equal(d.steps_begun, d.steps_ended);
    assert_int_equal(d.last_status, INLAY_CANCELLED);
  }
}

TEST(a_training_step_has_three_phases) {
  const inlay_model *model = open_graph(add_output(small_net(new_graph(), 4), NULL)->graph, NULL);
  inlay_trainer *trainer = start_trainer(model, NULL, NULL);
  diary d = {0};
  observe(inlay_trainer_execution(trainer), write_diary, &d);
  train_on(trainer, 0, 1);
  assert_string_equal(d.text, "run(forward()backward()apply())");
  for (int phase = INLAY_SPAN_RUN; phase <= INLAY_SPAN_APPLY; phase++)
    assert_int_equal(d.steps_in_phase[phase] > 0, phase != INLAY_SPAN_RUN);
}

TEST(observers_come_and_go) {
  inlay_session *session = start_session(open_graph(forked_model(), NULL), NULL);
  inlay_execution *execution = inlay_session_execution(session);
  diary diaries[INLAY_MAX_OBSERVERS] = {0};
  for (int i = 0; i < INLAY_MAX_OBSERVERS; i++) observe(execution, write_diary, &diaries[i]);
  inlay_error error;
  assert_null(inlay_timeline_create(execution, &error));
  expect_error(&error, INLAY_LIMIT, "observers");
  double seconds[6] = {0};
  assert_int_equal(inlay_session_profile(session, seconds, NULL), INLAY_OK);
  inlay_execution_remove_observer(execution, write_diary, &diaries[2]);
  run(session);
  for (int i = 0; i < INLAY_MAX_OBSERVERS; i++)
    assert_string_equal(diaries[i].text, i == 2 ? "run()" : "run()run()");
}

enum { STEPS = 3, PORTS = 2 };

static void find_extremes(void *context, const inlay_event *event) {
  inlay_extremes *found = context;
  for (int i = 0; i < event->tensor_count; i++)
    inlay_extremes_add(&found[event->step ? event->step_index : STEPS + i], event->tensors[i]);
}

static void expect_extremes(inlay_extremes found, double min, double max, uint64_t nan_count) {
  EXPECT(found.min == min && found.max == max && found.nan_count == nan_count,
         "%g to %g with %d NaNs", found.min, found.max, (int)found.nan_count);
}

TEST(each_result_can_be_seen) {
  subgraph *g = new_graph();
  tensor *x = input_of(g, INLAY_FLOAT32, SHAPE(2, 2), VALUES(1, -2, 4, 3));
  tensor *sums = reduce(OP_SUM, unary(OP_NEG, x), INTS(1), false);
  add_output(cast(sums, INLAY_INT64), NULL);
  inlay_session *session = start_session(open_graph(g, NULL), NULL);
  assert_int_equal(inlay_session_describe(session)->step_count, STEPS);
  inlay_extremes found[STEPS + PORTS];
  for (int i = 0; i < COUNT(found); i++) found[i] = (inlay_extremes)INLAY_EXTREMES_INIT;
  observe(inlay_session_execution(session), find_extremes, found);
  expect_run(session, g);
  ((float *)input_data(session, 0))[0] = NAN;
  run(session);
  expect_extremes(found[0], -4, 2, 1);
  expect_extremes(found[1], -7, 1, 1);
  expect_extremes(found[2], -7, 1, 0);
  expect_extremes(found[STEPS], -2, 4, 1);
  expect_extremes(found[STEPS + 1], -7, 1, 0);
}

TEST(extremes_are_real_numbers) {
  subgraph *g = new_graph();
  tensor *x = input_of(g, INLAY_INT8, SHAPE(2, 2), VALUES(1, -2, 4, 3));
  set_quantization(x, (inlay_quantization){2, 1, (float[]){0.5F, 10}, (int32_t[]){2, 0}});
  add_output(x, NULL);
  add_output(add_input(g, NULL, INLAY_COMPLEX64, SHAPE(0)), NULL);
  inlay_session *session = start_session(open_graph(g, NULL), NULL);
  memcpy(input_data(session, 0), (int8_t[]){1, -2, 4, 3}, 4);
  inlay_extremes found = INLAY_EXTREMES_INIT;
  assert_true(inlay_extremes_add(&found, inlay_session_input(session, 0)));
  assert_false(inlay_extremes_add(&found, inlay_session_input(session, 1)));
  expect_extremes(found, -20, 30, 0);
}

TEST_MAIN(CASE(spans_nest), CASE(spans_end_when_a_run_fails),
          CASE(a_training_step_has_three_phases), CASE(observers_come_and_go),
          CASE(each_result_can_be_seen), CASE(extremes_are_real_numbers))
