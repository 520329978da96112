/* Both ends of the pipe protocol. Questions come through a pipe in pieces, and must read as they do
 * from a file. Then a runner asks with the features that they name, and the input is its answers.
 */
#include <fcntl.h>
#include <inlay/log.h>
#include <string.h>
#include <unistd.h>

#include "base/crc32c.h"
#include "fuzz/fuzz.h"

enum { LONGEST_PIECE = 200, LARGEST_VALUES = 1 << 16 };

typedef struct transcript {
  inlay_log_event end;
  size_t questions;
  uint32_t sum; /* Of their contexts and values. */
} transcript;

static bool is_small(const inlay_log_header *header) {
  return header && header->advice && header->payload_bytes <= LARGEST_VALUES &&
         inlay_spec_bytes(header->advice) <= LARGEST_VALUES;
}

/* Answers each question that has come. */
static void listen(inlay_log *log, int answers, transcript *heard) {
  static const char advice[LARGEST_VALUES];
  inlay_error error = {0};
  while ((heard->end = inlay_log_next(log, &error)) != INLAY_LOG_WAITING) {
    if (heard->end == INLAY_LOG_FAILED) require_sound_refusal(&error);
    if (heard->end == INLAY_LOG_FAILED || heard->end == INLAY_LOG_END) return;
    if (heard->end != INLAY_LOG_OBSERVATION) continue;
    const inlay_log_header *header = inlay_log_get_header(log);
    const inlay_log_record *record = inlay_log_get_record(log);
    heard->questions++;
    heard->sum = inlay_crc32c(heard->sum, record->context, strlen(record->context));
    for (int i = 0; i < header->feature_count; i++)
      heard->sum =
          inlay_crc32c(heard->sum, record->values[i], inlay_spec_bytes(&header->features[i]));
    if (is_small(header))
      REQUIRE(inlay_log_answer(log, answers, advice, &error) == INLAY_OK, "%s", error.message);
  }
}

static transcript listen_in_pieces(const uint8_t *data, size_t bytes, int answers) {
  int ends[2];
  REQUIRE(pipe(ends) == 0 && fcntl(ends[0], F_SETFL, O_NONBLOCK) == 0, "cannot make a pipe");
  inlay_log *log = inlay_log_from_descriptor(ends[0], "the pipe", NULL, NULL);
  transcript heard = {.end = INLAY_LOG_WAITING};
  uint64_t random = bytes;
  for (size_t at = 0, piece; at < bytes && heard.end == INLAY_LOG_WAITING; at += piece) {
    piece = 1 + pick(&random, bytes - at < LONGEST_PIECE ? bytes - at : LONGEST_PIECE);
    REQUIRE(write(ends[1], data + at, piece) == (ssize_t)piece, "cannot write to the pipe");
    listen(log, answers, &heard);
  }
  close(ends[1]);
  listen(log, answers, &heard);
  inlay_log_free(log);
  close(ends[0]);
  return heard;
}

/* It asks until the answers run out. Each question that it sent must be readable. */
static void ask(const inlay_log *like, const char *inbound, int answers) {
  const inlay_log_header *header = inlay_log_get_header(like);
  inlay_runner_options options = INLAY_RUNNER_OPTIONS_INIT;
  options.features = header->features;
  options.feature_count = header->feature_count;
  options.decision = *header->advice;
  const char *outbound = scratch_path("asked");
  inlay_error error = {0};
  inlay_runner *runner = inlay_runner_create_interactive(outbound, inbound, &options, &error);
  if (!runner) {
    require_sound_refusal(&error);
    return;
  }
  REQUIRE(inlay_runner_set_context(runner, inlay_log_get_record(like)->context, &error) == INLAY_OK,
          "%s", error.message);
  size_t asked = 1;
  while (inlay_runner_evaluate(runner, &error) && asked < 3) asked++;
  inlay_runner_free(runner);
  inlay_log *log = inlay_log_open(outbound, NULL, NULL);
  transcript heard = {0};
  listen(log, answers, &heard);
  inlay_log_free(log);
  REQUIRE(heard.end == INLAY_LOG_END && heard.questions == asked, "%zu of %zu questions were heard",
          heard.questions, asked);
}

static bool try_input(const uint8_t *data, size_t bytes) {
  const char *path = write_scratch("questions", data, bytes);
  int answers = open("/dev/null", O_WRONLY);
  inlay_log *log = inlay_log_open(path, NULL, NULL);
  transcript whole = {0}, pieces = listen_in_pieces(data, bytes, answers);
  listen(log, answers, &whole);
  REQUIRE(whole.end == pieces.end && whole.questions == pieces.questions && whole.sum == pieces.sum,
          "the stream reads otherwise in pieces");
  if (is_small(inlay_log_get_header(log))) ask(log, path, answers);
  inlay_log_free(log);
  close(answers);
  return whole.end == INLAY_LOG_END && whole.questions;
}

const fuzz_target target = {try_input, NULL};
