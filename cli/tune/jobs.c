#include "tune/jobs.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/report.h"
#include "base/scratch.h"

static double deadline = INFINITY;
static volatile sig_atomic_t stopped_by;

double job_deadline(void) { return deadline; }

typedef struct worker {
  pid_t id;
  int index;
  const char *folder;
  double ends;
} worker;

typedef struct crew {
  const job_list *jobs;
  worker *workers;
  int size, busy;
  double ends, weight_left;
  json_t *results; /* By index, as text. */
} crew;

static const int stop_signals[] = {SIGINT, SIGTERM, SIGHUP};
enum { STOP_SIGNAL_COUNT = sizeof stop_signals / sizeof *stop_signals };

static void note_stop(int signal_number) { stopped_by = signal_number; }

static const char *result_path(const worker *w) { return format("%s/result.json", w->folder); }

_Noreturn static void work(const job_list *jobs, const worker *w) {
  for (int i = 0; i < STOP_SIGNAL_COUNT; i++)
    if (signal(stop_signals[i], SIG_DFL) == SIG_IGN && stop_signals[i] != SIGTERM)
      signal(stop_signals[i], SIG_IGN);
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  setenv("TMPDIR", w->folder, 1);
  deadline = w->ends;
  json_t *result = jobs->work(jobs->context, w->index);
  _exit(!result || json_dump_file(result, result_path(w), JSON_COMPACT | JSON_ENCODE_ANY) != 0);
}

/* Time that an earlier job left unused goes to those that remain. */
static double end_of_share(crew *c, double weight) {
  double now = clock_seconds(), left = (c->ends - now) * c->size;
  for (int i = 0; i < c->busy; i++) left -= fmax(c->workers[i].ends - now, 0);
  double share = left * weight / c->weight_left;
  c->weight_left -= weight;
  return fmin(now + share, c->ends);
}

static bool start(crew *c, int index) {
  worker w = {.index = index, .folder = make_scratch_folder(), .ends = INFINITY};
  if (!w.folder) return false;
  if (c->jobs->seconds > 0) w.ends = end_of_share(c, c->jobs->weights[index]);
  fflush(NULL);
  w.id = fork();
  if (w.id == 0) work(c->jobs, &w);
  if (w.id > 0) return c->workers[c->busy++] = w, true;
  report("cannot start a process: %s; lower --jobs", strerror(errno));
  remove_scratch_folder(w.folder);
  return false;
}

static void finish_one(crew *c) {
  for (int i = 0; stopped_by && i < c->busy; i++) kill(c->workers[i].id, SIGTERM);
  int status;
  pid_t id = wait(&status);
  for (int i = 0; i < c->busy; i++) {
    worker *w = &c->workers[i];
    if (w->id != id) continue;
    if (WIFSIGNALED(status) && !stopped_by)
      report("%s: a job was stopped: %s", c->jobs->title, strsignal(WTERMSIG(status)));
    json_t *result = status ? NULL : json_load_file(result_path(w), JSON_DECODE_ANY, NULL);
    json_object_set_new(c->results, format("%d", w->index), result ? result : json_null());
    remove_scratch_folder(w->folder);
    *w = c->workers[--c->busy];
  }
}

typedef struct weighed {
  double weight;
  int index;
} weighed;

static int heaviest_first(const void *first, const void *second) {
  const weighed *a = first, *b = second;
  return a->weight != b->weight ? (a->weight < b->weight) - (a->weight > b->weight)
                                : a->index - b->index;
}

/* Each job in turn goes to the rank that has least so far. Returns how many are this rank's. */
static int take_share(const job_list *jobs, weighed *share) {
  for (int i = 0; i < jobs->count; i++)
    share[i] = (weighed){jobs->weights ? jobs->weights[i] : 1, i};
  qsort(share, jobs->count, sizeof *share, heaviest_first);
  double *loads = allocate(rank_count(), sizeof *loads);
  int count = 0;
  for (int i = 0; i < jobs->count; i++) {
    int lightest = 0;
    for (int rank = 1; rank < rank_count(); rank++)
      if (loads[rank] < loads[lightest]) lightest = rank;
    loads[lightest] += share[i].weight;
    if (lightest == this_rank()) share[count++] = share[i];
  }
  return count;
}

static bool run_share(crew *c) {
  weighed *share = allocate(c->jobs->count, sizeof *share);
  int count = take_share(c->jobs, share), started = 0;
  for (int i = 0; i < count; i++) c->weight_left += share[i].weight;
  bool ok = true, shows_progress = is_first_rank() && isatty(STDERR_FILENO);
  for (;;) {
    while (ok && !stopped_by && started < count && c->busy < c->size)
      ok = start(c, share[started++].index);
    if (!c->busy) break;
    if (shows_progress) fprintf(stderr, "%s: %d of %d\r", c->jobs->title, started, count);
    finish_one(c);
    if (shows_progress) fputs("\033[K", stderr);
  }
  return ok;
}

static json_t *gather(const json_t *ours, int count) {
  char *text = json_dumps(ours, JSON_COMPACT);
  if (!text) exit_out_of_memory();
  json_t *all = json_object(), *results = json_array();
  for (int rank = 0; rank < rank_count(); rank++) {
    char *theirs = share_text(text, rank);
    json_object_update_new(all, json_loads(theirs, 0, NULL));
    release(theirs);
  }
  for (int i = 0; i < count; i++) {
    json_t *result = json_object_get(all, format("%d", i));
    json_array_append(results, result ? result : json_null());
  }
  free(text);
  json_decref(all);
  return results;
}

json_t *run_jobs(const job_list *jobs) {
  crew c = {.jobs = jobs, .size = jobs->at_once, .ends = clock_seconds() + jobs->seconds};
  if (!c.size) c.size = rank_count() > 1 ? 1 : (int)sysconf(_SC_NPROCESSORS_ONLN);
  if (c.size > jobs->count) c.size = jobs->count;
  c.workers = allocate(c.size, sizeof *c.workers);
  c.results = json_object();
  /* The workers' folders are removed before a signal takes effect. */
  struct sigaction noting = {.sa_handler = note_stop}, old[STOP_SIGNAL_COUNT];
  for (int i = 0; i < STOP_SIGNAL_COUNT; i++)
    if (sigaction(stop_signals[i], NULL, &old[i]) == 0 && old[i].sa_handler != SIG_IGN)
      sigaction(stop_signals[i], &noting, NULL);
  signal(SIGCHLD, SIG_DFL);
  bool ok = run_share(&c);
  for (int i = 0; i < STOP_SIGNAL_COUNT; i++) sigaction(stop_signals[i], &old[i], NULL);
  if (stopped_by) raise(stopped_by);
  json_t *results = ok ? gather(c.results, jobs->count) : NULL;
  json_decref(c.results);
  return results;
}
