/* The logger, the reader and `inlay log`, against one log that is spelled out here. */
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "arrays/npz.h"
#include "host.h"

/* clang-format off */
#define HEADER FEATURES_JSON \
  ",{\"name\":\"logits\",\"type\":\"float\",\"port\":0,\"shape\":[1,3]}" \
  ",{\"name\":\"hot\",\"type\":\"uint8_t\",\"port\":0,\"shape\":[]}," PICK_JSON \
  "],\"score\":{\"name\":\"reward\",\"type\":\"float\",\"port\":0,\"shape\":[1]}}\n"
#define RECORD(number, slot, hot, pick, reward) \
  "{\"observation\":" number "}\n" FEATURE_BYTES(slot) ONE TWO THREE hot pick "\n" \
  "{\"outcome\":" number "}\n" reward "\n"
#define FIRST "{\"context\":\"default\"}\n" RECORD("0", "\0", "\0", ONE, "\0\0\0\0")
#define SECOND RECORD("1", "\1", "\1", TWO, THREE)
#define THIRD "{\"context\":\"f\xC3\xA9\"}\n" RECORD("0", "\1", "\1", THREE, "\0\0\0\0")
/* clang-format on */
static const char fixture[] = HEADER FIRST SECOND THIRD;
enum { FIXTURE_BYTES = sizeof fixture - 1 };

static inlay_runner *runner_with_extras(void) {
  save_policy(1, "model.tflite");
  write_text("output_spec.json", OUTPUT_SPEC);
  return load(path_in_folder("."), NULL);
}

TEST(the_logger_writes_the_fixture) {
  inlay_runner *runner = runner_with_extras();
  inlay_logger_options options = INLAY_LOGGER_OPTIONS_INIT;
  options.notes = &(inlay_spec){"hot", INLAY_BOOL, 0, {0}, 0};
  options.note_count = 1;
  options.reward = (inlay_spec){"reward", INLAY_FLOAT32, 1, {1}, 0};
  inlay_error error;
  inlay_logger *logger = inlay_logger_create(path_in_folder("log"), runner, &options, &error);
  inlay_logger_observe(logger, ONE, &error);
  expect_error(&error, INLAY_BAD_ARGUMENT, "evaluate first");
  for (int slot = 0; slot < 2; slot++) {
    set_features(runner, slot);
    decide(runner);
    *(bool *)inlay_logger_note(logger, 0) = slot;
    assert_int_equal(inlay_logger_observe(logger, NULL, NULL), INLAY_OK);
  }
  inlay_logger_set_context(logger, "never used", NULL);
  assert_int_equal(inlay_logger_reward(logger, THREE, NULL), INLAY_OK);
  assert_int_equal(inlay_logger_reward(logger, THREE, NULL), INLAY_BAD_ARGUMENT);
  inlay_logger_flush(logger, NULL);
  expect_file("log", fixture, sizeof(HEADER FIRST SECOND) - 1);
  inlay_logger_set_context(logger, "f\xC3\xA9", NULL);
  inlay_logger_set_context(logger, "f\xE9", &error);
  expect_error(&error, INLAY_BAD_ARGUMENT, "not UTF-8");
  inlay_logger_observe(logger, THREE, NULL);
  assert_int_equal(inlay_logger_close(logger, NULL), INLAY_OK);
  expect_file("log", fixture, FIXTURE_BYTES);
}

TEST(a_refused_logger_leaves_the_file_alone) {
  inlay_runner *runner = runner_with_extras();
  write_text("log", "precious");
  inlay_logger_options options = INLAY_LOGGER_OPTIONS_INIT;
  inlay_spec note = {"logits", INLAY_FLOAT16, 0, {0}, 0};
  options.notes = &note;
  options.note_count = 1;
  inlay_error error;
  assert_null(inlay_logger_create(path_in_folder("log"), runner, &options, &error));
  expect_error(&error, INLAY_BAD_ARGUMENT, "two logged values are called 'logits'");
  note.name = "half";
  assert_null(inlay_logger_create(path_in_folder("log"), runner, &options, &error));
  expect_error(&error, INLAY_UNSUPPORTED, "'half' is of type float16");
  assert_string_equal(text_of("log"), "precious");
  assert_null(inlay_logger_create("/dev/full", runner, NULL, &error));
  expect_error(&error, INLAY_IO_ERROR, "/dev/full: cannot write");
}

static void free_log(void *log) { inlay_log_free(log); }

static inlay_log *open_bytes(const void *data, size_t bytes) {
  write_bytes("log", data, bytes);
  return defer(free_log, inlay_log_open(path_in_folder("log"), NULL, NULL));
}

static inlay_log_event read_on(inlay_log *log, int *observations, inlay_error *error) {
  for (;;) {
    inlay_log_event event = inlay_log_next(log, error);
    if (event == INLAY_LOG_END || event == INLAY_LOG_FAILED || event == INLAY_LOG_WAITING)
      return event;
    *observations += event == INLAY_LOG_OBSERVATION;
  }
}

TEST(the_reader_gives_each_record) {
  inlay_log *log = open_bytes(fixture, FIXTURE_BYTES);
  assert_null(inlay_log_get_header(log));
  assert_int_equal(inlay_log_next(log, NULL), INLAY_LOG_HEADER);
  const inlay_log_header *header = inlay_log_get_header(log);
  assert_true(header->feature_count == 6 && header->payload_bytes == 45 && !header->advice);
  assert_string_equal(header->reward->name, "reward");
  assert_int_equal(inlay_log_next(log, NULL), INLAY_LOG_CONTEXT);
  for (int i = 0; i < 2; i++) assert_int_equal(inlay_log_next(log, NULL), INLAY_LOG_OBSERVATION);
  const inlay_log_record *record = inlay_log_get_record(log);
  assert_string_equal(record->context, "default");
  assert_true(record->number == 1 && *(const float *)record->reward == 3);
  assert_true(*(const float *)record->values[5] == 2 && (uintptr_t)record->values[5] % 4 == 0);
  assert_memory_equal(record->payload, FEATURE_BYTES("\1"), 28);
}

TEST(a_log_may_be_cut_anywhere) {
  enum { ZEROS = 200 };
  const size_t ends[] = {sizeof(HEADER FIRST), sizeof(HEADER FIRST SECOND), sizeof fixture};
  for (size_t cut = 1; cut <= FIXTURE_BYTES; cut++) {
    for (size_t zeros = 0; zeros <= ZEROS; zeros += ZEROS) {
      int mark = cleanup_mark(), found = 0;
      char bytes[FIXTURE_BYTES + ZEROS] = {0};
      inlay_log *log = open_bytes(memcpy(bytes, fixture, cut), cut + zeros);
      EXPECT(read_on(log, &found, NULL) == INLAY_LOG_END, "cut at %zu", cut);
      assert_int_equal(found, (cut + 1 >= ends[0]) + (cut + 1 >= ends[1]) + (cut + 1 >= ends[2]));
      if (zeros || fixture[cut - 1] != '\n') expect_contains(inlay_log_warning(log), "cut off");
      if (!zeros && cut + 1 == ends[1]) assert_null(inlay_log_warning(log));
      clean_up_to(mark);
    }
  }
}

TEST(bytes_may_come_one_at_a_time) {
  int ends[2], found = 0;
  assert_true(pipe(ends) == 0 && fcntl(ends[0], F_SETFL, O_NONBLOCK) == 0);
  inlay_log *log = defer(free_log, inlay_log_from_descriptor(ends[0], "pipe", NULL, NULL));
  for (int i = 0; i < FIXTURE_BYTES; i++) {
    assert_int_equal(write(ends[1], &fixture[i], 1), 1);
    assert_int_equal(read_on(log, &found, NULL), INLAY_LOG_WAITING);
  }
  assert_int_equal(found, 3);
  close(ends[1]);
  assert_int_equal(inlay_log_next(log, NULL), INLAY_LOG_END);
  assert_null(inlay_log_warning(log));
  close(ends[0]);
}

TEST(damage_is_named) {
#define BYTE "{\"name\":\"x\",\"type\":\"int8_t\",\"shape\":[1]}"
#define START "{\"features\":[" BYTE "],\"score\":" BYTE "}\n"
  static const char *const cases[][2] = {
      {"a,b\n1,2\n", "not a log"},
      {"{\"context\":\"f\"}\n", "lists no \"features\""},
      {"{\"features\":[{\"name\":\"x\",\"type\":\"bool\"}]}\n", "the header: 'x' has the type"},
      {"{\"features\":[{\"name\":\"x\",\"type\":\"double\",\"shape\":[200000000]}]}\n", "1 GiB"},
      {START "{\"context\":7}\n", "a context is not a string"},
      {START "{\"observation\":0}\nab\n", "at byte 105 is damaged: the values are not as long"},
      {START "{\"observation\":0}\na\n{\"outcome\":1}\nb\n", "not followed by its outcome"},
      {START "{\"outcome\":0}\n", "neither"},
      {START "{\"features\":[]}\n", "a second header differs"},
  };
  for (int i = 0; i < (int)COUNT(cases); i++) {
    inlay_error error;
    int found = 0;
    inlay_log *log = open_bytes(cases[i][0], strlen(cases[i][0]));
    assert_int_equal(read_on(log, &found, &error), INLAY_LOG_FAILED);
    expect_contains(error.message, cases[i][1]);
    assert_int_equal(inlay_log_next(log, NULL), INLAY_LOG_FAILED);
  }
}

TEST(the_command_summarises) {
  write_bytes("log", fixture, FIXTURE_BYTES);
  expect_prints("inlay log log | sed -n '1p;3,4p;$p'",
                "3 observations in 2 contexts\n"
                "Name            Type            Least      Mean  Most  NaN or inf\n"
                "slot            int64 [1]           0  0.666667     1           0\n"
                "reward (score)  float32 [1]       0.0         1   3.0           0\n");
  expect_prints("cat log log >both; inlay log both | sed -n 1p", "6 observations in 4 contexts\n");
  write_bytes("log", fixture, FIXTURE_BYTES - 1);
  expect_contains(shell("inlay log log").err, "warning: log: cut off");
  int observations, cut_off;
  double mean;
  assert_int_equal(
      json_unpack(expect_json("inlay log log --json"), "{s:i,s:b,s:{s:f}}", "observations",
                  &observations, "cut_off", &cut_off, "score", "mean", &mean),
      0);
  assert_true(observations == 2 && cut_off && mean == 1.5);
  write_text("log", "");
  expect_failure("inlay log log", 1, "before its header");
  expect_failure("inlay log absent", 1, "absent");
  expect_failure("inlay log log --output x.txt", 2, ".npz");
}

TEST(the_command_converts) {
  write_bytes("log", fixture, FIXTURE_BYTES);
  expect_prints("inlay log log --output d.csv --contexts >summary && cat d.csv",
                "slot,weights[0],weights[1],weights[2],spare[0],spare[1],logits[0],logits[1],"
                "logits[2],hot,pick,reward,context\n"
                "0,1.0,2.0,3.0,0,0,1.0,2.0,3.0,0,1.0,0.0,0\n"
                "1,1.0,2.0,3.0,0,0,1.0,2.0,3.0,1,2.0,3.0,0\n"
                "1,1.0,2.0,3.0,0,0,1.0,2.0,3.0,1,3.0,0.0,1\n");
  succeed("inlay log log --output d.npz");
  named_array *arrays;
  size_t count;
  assert_true(npz_read(path_in_folder("d.npz"), &arrays, &count) && count == 7);
  assert_string_equal(shape_text(arrays[WEIGHTS].values.shape), "[3, 1, 3]");
  assert_string_equal(arrays[5].name, "pick");
  assert_memory_equal(arrays[5].values.data, ONE TWO THREE, 12);

  write_text("log", START "{\"observation\":0}\na\n{\"outcome\":0}\nb\n");
  expect_contains(
      expect_prints("inlay log log --output d.csv >summary; cat d.csv", "x,x_2\n97,98\n"),
      "saved as \"x_2\"");
  write_text("log", START);
  expect_failure("inlay log log --output d.csv", 1, "no observations");
}

TEST_MAIN(CASE(the_logger_writes_the_fixture), CASE(a_refused_logger_leaves_the_file_alone),
          CASE(the_reader_gives_each_record), CASE(a_log_may_be_cut_anywhere),
          CASE(bytes_may_come_one_at_a_time), CASE(damage_is_named), CASE(the_command_summarises),
          CASE(the_command_converts))
