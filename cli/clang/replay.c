#include "clang/replay.h"

#include <sha2.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "base/json.h"
#include "base/memory.h"
#include "base/report.h"
#include "base/scratch.h"
#include "clang/words.h"

enum { DECISIONS_VERSION = 1 };

const char *digest_source(const child_command *command, double most_seconds) {
  const char *folder = make_scratch_folder();
  if (!folder) return NULL;
  const char *text = format("%s/source", folder);
  conversation talk = {
      .command = {WITH_FLAGS(without_outputs(command->words), "-E", "-P", "-w", "-o", text),
                  command->directory, "/dev/null", "/dev/null"},
      .most_seconds = most_seconds};
  const char *digest = converse(&talk) && talk.status == 0
                           ? SHA256File(text, allocate(SHA256_DIGEST_STRING_LENGTH, 1))
                           : NULL;
  remove_scratch_folder(folder);
  return digest;
}

bool expect_saved_folder(const char *folder) {
  struct stat status;
  return (stat(folder, &status) == 0 && S_ISDIR(status.st_mode)) ||
         FAIL("%s is not a folder; give the whole path of what inlay tune search wrote", folder);
}

static const char *path_of(const char *folder, const char *source) {
  return format("%s/%s.json", folder, source);
}

bool load_decisions(const char *folder, const char *source, decisions *loaded) {
  *loaded = (decisions){.source = source};
  const char *path = path_of(folder, source);
  if (access(path, F_OK) != 0) return true;
  json_t *document = read_json_file(path);
  if (!document) return false;
  int version = 0;
  const char *file, *questions, *answers;
  bool whole = json_unpack(document, "{si ss ss ss}", "version", &version, "file", &file,
                           "questions", &questions, "answers", &answers) == 0 &&
               version == DECISIONS_VERSION && !answers[strspn(answers, "01")];
  if (whole)
    *loaded =
        (decisions){format("%s", file), source, format("%s", questions), format("%s", answers)};
  json_decref(document);
  if (version > DECISIONS_VERSION)
    return FAIL("%s: its format, %d, is from a later release; upgrade inlay", path, version);
  return whole || FAIL("%s: these are not saved decisions; delete the file and search again", path);
}

bool find_decisions(const char *folder, const child_command *command, double most_seconds,
                    decisions *found) {
  const char *source = digest_source(command, most_seconds);
  *found = (decisions){0};
  return !source || load_decisions(folder, source, found);
}

bool save_decisions(const char *folder, const decisions *self) {
  return write_json_file(
      path_of(folder, self->source),
      json_pack("{si so ss ss}", "version", DECISIONS_VERSION, "file", json_text(self->file),
                "questions", self->questions, "answers", self->answers));
}

typedef struct replayer {
  advisor advisor;
  const char *answers;
  size_t question_bytes;
  SHA2_CTX asked;
} replayer;

static bool begin(advisor *self, const inlay_log_header *header) {
  ((replayer *)self)->question_bytes = header->payload_bytes;
  return true;
}

static bool answer(advisor *base, const inlay_log_record *question, advice *reply) {
  replayer *self = (replayer *)base;
  SHA256Update(&self->asked, question->payload, self->question_bytes);
  reply->choice = *self->answers && *self->answers++ == '1';
  return true;
}

bool replay(conversation *talk, const char *answers, const char **asked) {
  replayer self = {.advisor = {begin, answer, .hears_heuristic = false}, .answers = answers};
  SHA256Init(&self.asked);
  talk->advisors[ABOUT_INLINING] = &self.advisor;
  bool ok = converse(talk);
  talk->advisors[ABOUT_INLINING] = NULL;
  *asked =
      self.question_bytes ? SHA256End(&self.asked, allocate(SHA256_DIGEST_STRING_LENGTH, 1)) : NULL;
  return ok;
}
