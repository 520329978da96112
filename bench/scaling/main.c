/* Prints a table of CPU times at two sizes. scaling.sh builds and describes it. */
#include <fnmatch.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "scaling.h"

enum { MOST_SECONDS = 20 };

typedef struct job {
  const char *inlay, *folder, *families, *columns;
  int counts[2];
} job;

static const stage commands[] = {{"inspect", NULL}, {"run", NULL}, {0}};

static int do_in_child(const job *j, const stage *column, const char *path) {
  char output[PATH_MAX];
  snprintf(output, sizeof output, "%s/output.%s", j->folder, column->run ? "tflite" : "npz");
  setrlimit(RLIMIT_CPU, &(struct rlimit){MOST_SECONDS, MOST_SECONDS});
  inlay_error error;
  if (column->run)
    return run_stage(column, path, output, &error) && fprintf(stderr, "%s\n", error.message);
  if (!freopen("/dev/null", "w", stdout)) return 1;
  if (column == commands) return execl(j->inlay, j->inlay, "inspect", path, NULL);
  return execl(j->inlay, j->inlay, "run", path, "--zeros", "--outputs", output, NULL);
}

/* In a process of its own, so that it starts with an empty heap. Negative if it fails. */
static double seconds_of(const job *j, const stage *column, const char *path) {
  fflush(stdout);
  pid_t child = fork();
  if (!child) _exit(do_in_child(j, column, path));
  int status;
  struct rusage used;
  if (wait4(child, &status, 0, &used) != child || status) return -1;
  return (double)(used.ru_utime.tv_sec + used.ru_stime.tv_sec) +
         (double)(used.ru_utime.tv_usec + used.ru_stime.tv_usec) * 1e-6;
}

static void print_cell(const job *j, const family *kind, const stage *column,
                       char paths[2][PATH_MAX]) {
  double small = stage_applies(column, kind) ? seconds_of(j, column, paths[0]) : 0;
  double large = small > 0 ? seconds_of(j, column, paths[1]) : small;
  if (large > 0)
    printf(" %.2f (%.0f) |", large, large / small);
  else
    printf(" %s |", large < 0 ? "fails" : "");
}

/* With no `kind`, the headings. Returns the number of columns. */
static int print_row(const job *j, const family *kind, char paths[2][PATH_MAX]) {
  int count = 1;
  printf("| %s |", kind ? kind->name : "Graph");
  for (int i = 0; i < 2; i++)
    for (const stage *column = i ? commands : stages; column->name; column++) {
      if (fnmatch(j->columns, column->name, 0) != 0) continue;
      count++;
      if (kind)
        print_cell(j, kind, column, paths);
      else
        printf(" %s |", column->name);
    }
  puts("");
  return count;
}

static bool print_rows(const job *j, const family *kind) {
  for (; kind->name; kind++) {
    if (fnmatch(j->families, kind->name, 0) != 0) continue;
    char folder[PATH_MAX], paths[2][PATH_MAX];
    for (int i = 0; i < 2; i++) {
      snprintf(folder, sizeof folder, "%s/%s", j->folder, i ? "large" : "small");
      if (!write_family(kind, j->counts[i], folder, paths[i])) return perror(folder), false;
    }
    print_row(j, kind, paths);
  }
  return true;
}

int main(int argc, char **argv) {
  if (argc != 7) return fputs("run it through scaling.sh\n", stderr), 2;
  job j = {argv[1],
           argv[2],
           argv[3],
           argv[4],
           {(int)strtol(argv[5], NULL, 10), (int)strtol(argv[6], NULL, 10)}};
  for (int count = print_row(&j, NULL, NULL); count; count--) printf("| --- ");
  puts("|");
  return !(print_rows(&j, tflite_families) && print_rows(&j, saved_families));
}
