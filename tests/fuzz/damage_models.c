/* damage_models INLAY SEED COUNT MODEL...
 *
 * Gives COUNT damaged copies of each .tflite or .circle file to `INLAY run --timeout 2`, with 2 GB
 * of address space. Each must end in time, with results or a message. A copy that does not is kept
 * in the current folder. A copy depends only on the seed, the model and its own number. */
#include <inttypes.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/crc32c.h"
#include "base/files.h"
#include "base/process.h"
#include "base/text.h"
#include "cli/base/memory.h"
#include "fuzz/tflite_changes.h"

/* Loading, running and writing may each take the timeout, and a run a second more. */
enum { ADDRESS_SPACE = 2000000000, PATIENCE_SECONDS = 10, TABLES_BYTES = 4096 };

typedef struct tally {
  size_t ran, refused, timed_out, failed;
  double longest;
} tally;

/* Converters put the tables at one end of the file or the other. */
static size_t any_place(specimen *s) {
  size_t near = pick(&s->random, s->bytes < TABLES_BYTES ? s->bytes : TABLES_BYTES);
  size_t places[] = {near, s->bytes - 1 - near, pick(&s->random, s->bytes)};
  return PICK(&s->random, places);
}

static void damage(specimen *s) {
  size_t way = pick(&s->random, 8);
  if (way == 0) s->bytes = any_place(s);
  for (size_t changes = way ? 1 + pick(&s->random, 3) : 0; changes; changes--) {
    if (way > 2 && change_tflite_field(s)) continue;
    size_t at = any_place(s);
    s->data[at] ^= way == 1 ? (size_t)1 << pick(&s->random, 8) : 1 + pick(&s->random, 255);
  }
}

/* Returns the status that waitpid() gives. main() has blocked SIGCHLD. */
static int run_capped(char **words, const char *errors, const sigset_t *child_ended) {
  pid_t child = fork();
  REQUIRE(child >= 0, "cannot start a process");
  if (child == 0) {
    if (freopen("/dev/null", "w", stdout) && freopen(errors, "w", stderr) &&
        setrlimit(RLIMIT_AS, &(struct rlimit){ADDRESS_SPACE, ADDRESS_SPACE}) == 0)
      execv(words[0], words);
    _exit(127);
  }
  if (sigtimedwait(child_ended, NULL, &(struct timespec){PATIENCE_SECONDS, 0}) < 0) {
    kill(child, SIGKILL);
    sigwaitinfo(child_ended, NULL);
  }
  int status;
  REQUIRE(waitpid(child, &status, 0) == child, "cannot wait for a process");
  return status;
}

/* The inputs are zeros, or those of an inputs.npz beside the model. */
static text_list choose_words(const char *inlay, const char *model, const char *copy,
                              uint64_t *random) {
  const char *const outputs[] = {NULL, "--json", "--csv",
                                 format("--outputs=%s", scratch_path("out.npz")),
                                 format("--outputs=%s", scratch_path("out.csv"))};
  const char *inputs = format("%.*sinputs.npz", (int)(file_name_of(model) - model), model);
  text_list words = {0};
  ADD_WORDS(&words, inlay, "run", copy, "--timeout", "2", "--zeros");
  if (pick(random, 2) && access(inputs, R_OK) == 0)
    ADD_WORDS(&words, "--inputs", inputs, "--series");
  ADD_WORDS(&words, PICK(random, outputs));
  text_list_add(&words, NULL);
  return words;
}

static void try_copy(const char *inlay, const char *model, specimen *s, const sigset_t *child_ended,
                     tally *all) {
  const char *name = format("damaged-%016" PRIx64 ".tflite", s->random);
  damage(s);
  const char *copy = write_scratch("model", s->data, s->bytes), *errors = scratch_path("errors");
  text_list words = choose_words(inlay, model, copy, &s->random);
  double start = clock_seconds();
  int status = run_capped((char **)words.items, errors, child_ended);
  all->longest = fmax(all->longest, clock_seconds() - start);
  size_t bytes;
  const char *message = read_file(errors, &bytes);
  REQUIRE(message, "%s did not start", inlay);
  if (status == 0) {
    all->ran++;
  } else if (WIFEXITED(status) && WEXITSTATUS(status) == 1 && strstr(message, "inlay: ") &&
             !strstr(message, "fault in inlay")) {
    ++*(strstr(message, "deadline") ? &all->timed_out : &all->refused);
  } else {
    all->failed++;
    write_file(name, s->data, s->bytes);
    printf("%s: %s with %s", model,
           WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "an unsound ending", name);
    for (const char **word = words.items + 3; *word; word++) printf(" %s", *word);
    printf("\n%s", message);
    fflush(stdout);
  }
}

int main(int argc, char **argv) {
  REQUIRE(argc > 4, "usage: %s INLAY SEED COUNT MODEL...", argv[0]);
  uint64_t seed = strtoull(argv[2], NULL, 10), count = strtoull(argv[3], NULL, 10);
  sigset_t child_ended;
  sigemptyset(&child_ended);
  sigaddset(&child_ended, SIGCHLD);
  sigprocmask(SIG_BLOCK, &child_ended, NULL);
  tally all = {0};
  for (char **model = argv + 4; *model; model++) {
    size_t bytes;
    uint8_t *sound = read_exactly(*model, &bytes);
    REQUIRE(sound && bytes, "cannot read %s", *model);
    uint64_t random = mix_bits(seed) ^ inlay_crc32c(0, sound, bytes);
    for (uint64_t i = 0; i < count; i++) {
      specimen s = {exact_copy(sound, bytes), bytes, bytes, random_bits(&random)};
      try_copy(argv[1], *model, &s, &child_ended, &all);
      free(s.data);
      release_all();
    }
    free(sound);
  }
  printf(
      "%d models: %zu copies ran, %zu were refused, %zu timed out and %zu failed; the longest "
      "took %.1f s\n",
      argc - 4, all.ran, all.refused, all.timed_out, all.failed, all.longest);
  return all.failed || !all.ran || !all.refused;
}
