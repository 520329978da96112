/* Checkpoints: resuming, refusing, and surviving crashes and full disks. */
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/shell.h"
#include "harness/training.h"

enum { MOST_BYTES = 4096 };

static inlay_model *open_net(uint64_t seed) {
  tensor *y = small_net(new_seeded_graph(seed), 4);
  add_output(y, "y");
  return open_graph(add_output(multinomial(y, 8, INLAY_INT32, 1, 2), "draws")->graph, NULL);
}

static size_t read_bytes(const char *path, uint8_t *bytes) {
  FILE *stream = fopen(path, "rb");
  EXPECT(stream, "cannot open %s", path);
  size_t count = fread(bytes, 1, MOST_BYTES, stream);
  fclose(stream);
  assert_in_range(count, 1, MOST_BYTES - 1);
  return count;
}

TEST(resuming_gives_the_same_bits) {
  inlay_model *model = open_net(1);
  const char *path = path_in_folder("c");
  inlay_error error;
  for (int kind = 0; kind < 3; kind++) {
    inlay_train_options options = INLAY_TRAIN_OPTIONS_INIT;
    options.optimizer = kind < 2 ? INLAY_OPTIMIZER_SGD : INLAY_OPTIMIZER_ADAMW;
    options.momentum = kind == 1 ? 0.9 : 0;
    options.schedule = INLAY_SCHEDULE_COSINE;
    options.decay_steps = 12;
    inlay_trainer *steady = start_trainer(model, NULL, &options),
                  *resumed = start_trainer(model, NULL, &options);
    train_on(steady, 0, 5);
    inlay_train_position saved = {sizeof saved, 2, 300, UINT64_MAX, "patience", 9},
                         loaded = INLAY_TRAIN_POSITION_INIT;
    SUCCEEDS(inlay_trainer_save(steady, path, &saved, &error));
    SUCCEEDS(inlay_trainer_load(resumed, path, &loaded, &error));
    assert_true(loaded.epoch == 2 && loaded.example == 300 && loaded.shuffle_seed == UINT64_MAX &&
                loaded.extra_bytes == 9);
    assert_string_equal(loaded.extra, "patience");
    train_on(steady, 5, 10);
    train_on(resumed, 5, 10);
    assert_int_equal(inlay_trainer_steps(resumed), 10);
    assert_true(has_parameters(resumed, inlay_trainer_parameters(steady)));
    assert_memory_equal(inlay_tensor_data(inlay_trainer_output(resumed, 1)),
                        inlay_tensor_data(inlay_trainer_output(steady, 1)),
                        inlay_tensor_bytes(inlay_trainer_output(steady, 1)));
  }
}

static void expect_not_loaded(inlay_trainer *trainer, const char *name, inlay_status status,
                              const char *mention) {
  int mark = cleanup_mark();
  const float *before = copy_parameters(trainer);
  inlay_error error;
  assert_int_equal(inlay_trainer_load(trainer, path_in_folder(name), NULL, &error), status);
  expect_error(&error, status, mention);
  assert_true(has_parameters(trainer, before) && inlay_trainer_steps(trainer) == 0);
  clean_up_to(mark);
}

static inlay_trainer *save_after_a_step(const inlay_model *model) {
  inlay_trainer *trainer = start_trainer(model, NULL, NULL);
  train_on(trainer, 0, 1);
  inlay_error error;
  SUCCEEDS(inlay_trainer_save(trainer, path_in_folder("c"), NULL, &error));
  return trainer;
}

TEST(one_that_does_not_fit_is_refused) {
  inlay_model *model = open_net(1);
  save_after_a_step(model);
  expect_not_loaded(start_trainer(open_net(2), NULL, NULL), "c", INLAY_BAD_ARGUMENT,
                    "from another model");
  inlay_train_options frozen = INLAY_TRAIN_OPTIONS_INIT, sgd = frozen;
  frozen.last_layers = 1;
  sgd.optimizer = INLAY_OPTIMIZER_SGD;
  expect_not_loaded(start_trainer(model, NULL, &frozen), "c", INLAY_BAD_ARGUMENT, "other tensors");
  expect_not_loaded(start_trainer(model, NULL, &sgd), "c", INLAY_BAD_ARGUMENT,
                    "for Adam or AdamW, not plain SGD");
  expect_not_loaded(start_trainer(model, NULL, NULL), "absent", INLAY_IO_ERROR, "absent");
}

TEST(any_damage_is_found) {
  inlay_model *model = open_net(1);
  save_after_a_step(model);
  inlay_trainer *trainer = start_trainer(model, NULL, NULL);
  uint8_t bytes[MOST_BYTES];
  size_t count = read_bytes(path_in_folder("c"), bytes);
  for (size_t at = 0; at < count; at += at < 80 ? 1 : 7) {
    const char *mention = at < 8 ? "not one of inlay's checkpoints" : "damaged";
    write_bytes("d", bytes, at);
    expect_not_loaded(trainer, "d", INLAY_BAD_MODEL, mention);
    bytes[at] ^= 16;
    write_bytes("d", bytes, count);
    expect_not_loaded(trainer, "d", INLAY_BAD_MODEL, mention);
    bytes[at] ^= 16;
  }
}

TEST(weights_that_are_not_finite_overwrite_nothing) {
  inlay_trainer *trainer = save_after_a_step(open_net(1));
  inlay_trainer_parameters(trainer)[3] = INFINITY;
  inlay_error error;
  inlay_trainer_save(trainer, path_in_folder("c"), NULL, &error);
  expect_error(&error, INLAY_BAD_DATA, "no longer finite");
  assert_int_equal(inlay_trainer_export(trainer, path_in_folder("c"), NULL), INLAY_BAD_DATA);
  SUCCEEDS(inlay_trainer_load(trainer, path_in_folder("c"), NULL, &error));
}

/* Saves in a child that can write only `room` bytes. Past those a write fails, as on a full disk,
 * or with `dies` it ends the child on the spot. Returns its status as waitpid() gives it. */
static int save_with_room(inlay_trainer *trainer, const char *path, size_t room, bool dies) {
  pid_t child = fork();
  if (child == 0) {
    signal(SIGXFSZ, dies ? SIG_DFL : SIG_IGN);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){room, room});
    _exit(inlay_trainer_save(trainer, path, NULL, NULL));
  }
  int status;
  assert_int_equal(waitpid(child, &status, 0), child);
  return status;
}

TEST(a_full_disk_or_a_death_in_mid_write_leaves_the_last_whole) {
  inlay_trainer *trainer = save_after_a_step(open_net(1));
  const char *path = path_in_folder("c");
  uint8_t before[MOST_BYTES], after[MOST_BYTES];
  size_t count = read_bytes(path, before);
  train_on(trainer, 1, 2);
  for (int dies = 0; dies < 2; dies++) {
    for (size_t part = 0; part <= 12; part++) {
      int status = save_with_room(trainer, path, (count - 1) * part / 12, dies);
      assert_true(dies ? WIFSIGNALED(status) : WEXITSTATUS(status) == INLAY_IO_ERROR);
      assert_int_equal(read_bytes(path, after), count);
      assert_memory_equal(before, after, count);
    }
    if (!dies) assert_int_equal(files_in_folder(), 1);
  }
  assert_int_equal(save_with_room(trainer, path, count, true), 0);
}

/* Tells the parent of each checkpoint that it has finished. */
static _Noreturn void train_and_save_for_ever(inlay_trainer *trainer, const char *path, int pipe) {
  for (;;) {
    fill_batch(trainer, inlay_trainer_steps(trainer));
    if (inlay_trainer_step(trainer, 4, NULL) || inlay_trainer_save(trainer, path, NULL, NULL) ||
        write(pipe, "", 1) != 1)
      _exit(1);
  }
}

TEST(a_kill_at_any_moment_leaves_the_last_whole) {
  inlay_model *model = open_net(1);
  inlay_trainer *resumed = save_after_a_step(model), *steady = start_trainer(model, NULL, NULL);
  const char *path = path_in_folder("c");
  inlay_error error;
  for (int round = 0; round < 20; round++) {
    int ends[2], status;
    assert_int_equal(pipe(ends), 0);
    pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0) close(ends[0]), train_and_save_for_ever(resumed, path, ends[1]);
    close(ends[1]);
    ssize_t finished = read(ends[0], &(char){0}, 1);
    usleep(round * round * 7);
    kill(child, SIGKILL);
    waitpid(child, &status, 0);
    close(ends[0]);
    assert_true(finished == 1 && WIFSIGNALED(status));
    int64_t before = inlay_trainer_steps(resumed);
    SUCCEEDS(inlay_trainer_load(resumed, path, NULL, &error));
    assert_true(inlay_trainer_steps(resumed) > before);
    train_on(steady, (int)inlay_trainer_steps(steady), (int)inlay_trainer_steps(resumed));
    assert_true(has_parameters(resumed, inlay_trainer_parameters(steady)));
  }
}

/* The fixture is small_net() after train_on(0, 3) with the default options. */
TEST(format_version_1_is_still_read) {
  inlay_model *model = own_model(inlay_model_open(FIXTURES "/version1/model.tflite", NULL));
  inlay_trainer *steady = start_trainer(model, NULL, NULL),
                *resumed = start_trainer(model, NULL, NULL);
  inlay_train_position position = INLAY_TRAIN_POSITION_INIT;
  inlay_error error;
  SUCCEEDS(inlay_trainer_load(resumed, FIXTURES "/version1/checkpoint", &position, &error));
  assert_true(position.epoch == 1 && position.example == 12 && position.shuffle_seed == 42);
  assert_string_equal(position.extra, "extra");
  train_on(steady, 0, 6);
  train_on(resumed, 3, 6);
  assert_int_equal(inlay_trainer_steps(resumed), 6);
  for (size_t i = 0; i < inlay_trainer_describe(steady)->parameter_count; i++)
    assert_true(is_close(inlay_trainer_parameters(resumed)[i], inlay_trainer_parameters(steady)[i],
                         (tolerance){1e-6, 0}));
}

TEST_MAIN(CASE(resuming_gives_the_same_bits), CASE(one_that_does_not_fit_is_refused),
          CASE(any_damage_is_found), CASE(weights_that_are_not_finite_overwrite_nothing),
          CASE(a_full_disk_or_a_death_in_mid_write_leaves_the_last_whole),
          CASE(a_kill_at_any_moment_leaves_the_last_whole), CASE(format_version_1_is_still_read))
