/* Files that are not models, or no longer are: one clear error, and no crash or leak. */
#include <stdio.h>
#include <string.h>

#include "harness/samples.h"

static void expect_unopened(const char *path, inlay_status status) {
  inlay_error error;
  assert_null(inlay_model_open(path, &error));
  expect_error(&error, status, path);
}

TEST(paths_that_hold_no_model) {
  const char *file = temporary_file("", 0);
  expect_unopened(builder_format(new_graph()->builder, "%s.absent", file), INLAY_IO_ERROR);
  expect_unopened(P_tmpdir, INLAY_IO_ERROR);
  expect_unopened(file, INLAY_BAD_MODEL);
  static const char png[64] = "\x89PNG\r\n\x1a\n", text[] = "feature,value\ncallee_users,3\n";
  expect_unopened(temporary_file(png, sizeof png), INLAY_BAD_MODEL);
  expect_unopened(temporary_file(text, sizeof text), INLAY_BAD_MODEL);
}

/* Goes as far as the bytes allow, reading them from just before a guard page. */
static inlay_status try_bytes(const uint8_t *data, size_t bytes) {
  int mark = cleanup_mark();
  inlay_model_options options = INLAY_MODEL_OPTIONS_INIT;
  options.allocator = &new_counting_allocator()->allocator;
  inlay_error error = {0};
  const void *guarded = guarded_buffer(bytes, GUARD_AFTER, data);
  inlay_model *model = inlay_model_from_memory(guarded, bytes, &options, &error);
  inlay_session *session = model ? inlay_session_create(model, NULL, &error) : NULL;
  /* A changed size can make a valid model that is merely slow. */
  if (session && inlay_session_describe(session)->tensor_bytes < 1 << 20)
    inlay_session_run(session, &error);
  if (!session) assert_int_not_equal(error.status, INLAY_OK);
  inlay_session_free(session);
  inlay_model_free(model);
  if (error.status) expect_error(&error, error.status, "");
  clean_up_to(mark);
  return error.status;
}

TEST(every_truncation) {
  size_t bytes;
  const uint8_t *file = builder_bytes(mixed_model()->builder, &bytes);
  assert_int_equal(try_bytes(file, bytes), INLAY_OK);
  /* The file ends with the table of an empty buffer, which a reader has no need to visit. */
  for (size_t kept = 0; kept + 8 < bytes; kept++)
    EXPECT(try_bytes(file, kept) == INLAY_BAD_MODEL, "%zu of %zu bytes were accepted", kept, bytes);
}

TEST(changed_bytes) {
  enum { TRIALS = 6000 };
  static const int32_t awkward[] = {0, 1, -1, 2, 8, 9, 255, 65536, 1 << 30, INT32_MAX, INT32_MIN};
  model_builder *builder = mixed_model()->builder;
  size_t bytes;
  const uint8_t *file = builder_bytes(builder, &bytes);
  uint8_t *changed = builder_allocate(builder, bytes, 1);
  int refused = 0;
  for (int trial = 0; trial < TRIALS; trial++) {
    memcpy(changed, file, bytes);
    for (int changes = 1 + trial % 3; changes > 0; changes--) {
      int at = random_int(builder, 0, (int)bytes - 1), choice = random_int(builder, 0, 255);
      if (trial % 2)
        changed[at] = (uint8_t)choice;
      else
        memcpy(changed + (at & ~3), &awkward[choice % COUNT(awkward)], sizeof *awkward);
    }
    refused += try_bytes(changed, bytes) != INLAY_OK;
  }
  /* A change to a weight or a name leaves a valid model. */
  assert_in_range(refused, TRIALS / 4, TRIALS - 1);
}

TEST_MAIN(CASE(paths_that_hold_no_model), CASE(every_truncation), CASE(changed_bytes))
