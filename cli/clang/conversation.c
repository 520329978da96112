#include "clang/conversation.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/report.h"
#include "base/scratch.h"
#include "clang/shared_core.h"
#include "clang/words.h"

static const struct {
  const char *name, *switch_on, *channel;
  inlay_type advice;
} topics[TOPIC_COUNT] = {
    {"inliner", "-enable-ml-inliner=release", "-inliner-interactive-channel-base", INLAY_INT64},
    {"evict", "-regalloc-enable-advisor=release", "-regalloc-evict-interactive-channel-base",
     INLAY_INT64},
    {"priority", "-regalloc-enable-priority-advisor=release",
     "-regalloc-priority-interactive-channel-base", INLAY_FLOAT32},
};

const char *topic_name(topic about) { return topics[about].name; }

int find_feature(const inlay_log_header *header, const char *name, inlay_type type, size_t count) {
  for (int i = 0; i < header->feature_count; i++) {
    const inlay_spec *spec = &header->features[i];
    if (strcmp(spec->name, name) == 0)
      return spec->type == type && inlay_spec_bytes(spec) == count * inlay_type_size(type) ? i : -1;
  }
  return -1;
}

typedef struct channel {
  topic about;
  advisor *advisor;
  int questions, answers;
  inlay_log *log;
  bool begun;
} channel;

/* Opened for both reading and writing, a pipe never waits for a clang that does not open it, and
 * never ends, however many compilations one command makes. */
static int open_pipe(const char *base, const char *suffix, int mode) {
  const char *path = format("%s.%s", base, suffix);
  int descriptor = mkfifo(path, 0600) == 0 ? open(path, O_RDWR | mode) : -1;
  if (descriptor < 0) report("cannot make the pipe %s: %s; set TMPDIR", path, strerror(errno));
  return descriptor;
}

static bool open_channel(channel *c, const char *folder, text_list *flags) {
  const char *base = format("%s/%s", folder, topic_name(c->about));
  /* Clang inherits a writer of its own answers, since at the end of that file it would spin. */
  c->answers = open_pipe(base, "in", 0);
  c->questions = c->answers < 0 ? -1 : open_pipe(base, "out", O_NONBLOCK | O_CLOEXEC);
  if (c->questions < 0) return false;
  ADD_WORDS(flags, "-mllvm", topics[c->about].switch_on, "-mllvm",
            format("%s=%s", topics[c->about].channel, base));
  if (c->advisor->hears_heuristic)
    ADD_WORDS(flags, "-mllvm", "-inliner-interactive-include-default");
  if (c->advisor->only_echoes)
    ADD_WORDS(flags, "-mllvm", "-ml-advisor-size-increase-threshold=1e9");
  inlay_error error;
  c->log = inlay_log_from_descriptor(c->questions, "clang's questions", NULL, &error);
  return c->log || FAIL("%s", error.message);
}

static void close_channel(const channel *c) {
  inlay_log_free(c->log);
  close(c->questions);
  close(c->answers);
}

static bool begin(channel *c) {
  const inlay_log_header *header = inlay_log_get_header(c->log);
  inlay_type type = topics[c->about].advice;
  if (!header->advice || header->advice->type != type ||
      inlay_spec_bytes(header->advice) != inlay_type_size(type))
    return FAIL("this compiler wants %s advice of an unknown form; use clang 19 or 22",
                topic_name(c->about));
  c->begun = true;
  return c->advisor->begin(c->advisor, header);
}

static bool answer_what_has_come(channel *c) {
  for (inlay_error error;;) {
    inlay_log_event event = inlay_log_next(c->log, &error);
    if (event == INLAY_LOG_WAITING || event == INLAY_LOG_END) return true;
    if (event == INLAY_LOG_FAILED) return FAIL("%s", error.message);
    if (event == INLAY_LOG_HEADER && !c->begun && !begin(c)) return false;
    if (event != INLAY_LOG_OBSERVATION) continue;
    advice reply = {0};
    if (!c->advisor->answer(c->advisor, inlay_log_get_record(c->log), &reply)) return false;
    /* No more can have come, so return to poll(), which also minds the time and signals. */
    return inlay_log_answer(c->log, c->answers, &reply, &error) == INLAY_OK ||
           FAIL("%s", error.message);
  }
}

static bool serve(conversation *self, child *compiler, shared_core *core, channel *channels,
                  int count) {
  enum { ENDED, INTERRUPTED, FIRST_CHANNEL };
  struct pollfd waits[FIRST_CHANNEL + TOPIC_COUNT] = {{compiler->ended, POLLIN, 0},
                                                      {compiler->interrupted, POLLIN, 0}};
  for (int i = 0; i < count; i++)
    waits[FIRST_CHANNEL + i] = (struct pollfd){channels[i].questions, POLLIN, 0};
  double deadline = self->most_seconds > 0 ? clock_seconds() + self->most_seconds : INFINITY;
  for (;;) {
    double left = deadline - clock_seconds();
    if (left <= 0) return self->timed_out = true;
    left = fmin(fmin(left, 60), review_shared_core(core));
    if (poll(waits, FIRST_CHANNEL + count, (int)ceil(left * 1000)) <= 0) continue;
    if (waits[INTERRUPTED].revents) return false;
    for (int i = 0; i < count; i++)
      if (waits[FIRST_CHANNEL + i].revents && !answer_what_has_come(&channels[i])) return false;
    if (waits[ENDED].revents && child_has_ended(compiler, &self->status)) return true;
    share_core(core);
  }
}

bool converse(conversation *self) {
  self->status = -1;
  self->timed_out = false;
  child compiler;
  const char *folder = child_prepare(&compiler) ? make_scratch_folder() : NULL;
  bool ok = folder;
  channel channels[TOPIC_COUNT];
  int count = 0;
  text_list flags = {0};
  for (topic about = 0; ok && about < TOPIC_COUNT; about++) {
    if (!self->advisors[about]) continue;
    channels[count] = (channel){.about = about, .advisor = self->advisors[about]};
    ok = open_channel(&channels[count++], folder, &flags);
  }
  child_command command = self->command;
  command.words = with_unobtrusive_flags(command.words, flags);
  ok = ok && child_start(&compiler, &command);
  shared_core *core = shared_core_create(compiler.id);
  ok = ok && serve(self, &compiler, core, channels, count);
  shared_core_free(core);
  child_stop(&compiler);
  while (count) close_channel(&channels[--count]);
  if (folder) remove_scratch_folder(folder);
  child_release(&compiler);
  return ok;
}
