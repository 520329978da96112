/* The inlay command: picks a subcommand. */
#include <errno.h>
#include <inlay/inlay.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/report.h"
#include "base/watchdog.h"
#include "commands.h"
#include "options/tensorflow.h"

static const command *const commands[] = {&run_command,
                                          &inspect_command,
                                          &bench_command,
                                          &compile_command,
                                          &convert_command,
                                          &new_command,
                                          &train_command,
                                          &log_command,
                                          &plugin_command,
                                          &aot_compile_cpu_command,
                                          &cc_command,
                                          &tune_command,
                                          NULL};

static void print_help(FILE *stream) {
  fputs(
      "Usage: inlay COMMAND [MODEL] [OPTIONS]\n\n"
      "Runs and trains .tflite, .circle and SavedModel models, and compiles them to C.\n\n"
      "Commands:\n",
      stream);
  for (const command *const *entry = commands; *entry; entry++)
    fprintf(stream, "  %-16s %s\n", (*entry)->name, (*entry)->summary);
  fputs(
      "\nOptions:\n"
      "  --help     Show this help, or after a command its options\n"
      "  --version  Show the version\n"
      "\nExample:\n"
      "  inlay run model.tflite --input x=0.5\n",
      stream);
}

static int run_named(const char *name, char **arguments) {
  comma_list names = {0};
  for (const command *const *entry = commands; *entry; entry++) {
    if (strcmp((*entry)->name, name) == 0) return (*entry)->main(arguments);
    comma_list_add(&names, (*entry)->name);
  }
  report("unknown command \"%s\"; the commands are: %s", name, names.text);
  return EXIT_USAGE;
}

static int dispatch(int argc, char **argv) {
  if (argc < 2) {
    print_help(stderr);
    return EXIT_USAGE;
  }
  if (strcmp(argv[1], "--version") == 0) {
    printf("inlay %s\n", inlay_version());
    return EXIT_SUCCESS;
  }
  if (strcmp(argv[1], "help") == 0 && argc > 2) return run_named(argv[2], (char *[]){"-h", NULL});
  if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0 ||
      strcmp(argv[1], "help") == 0) {
    print_help(stdout);
    return EXIT_SUCCESS;
  }
  return run_named(argv[1], argv + 2);
}

int main(int argc, char **argv) {
  remember_command_line(argv);
  /* A write past the limit on file size then fails like any other, and its draft is removed. */
  signal(SIGXFSZ, SIG_IGN);
  int status = dispatch(argc, argv);
  if (fflush(stdout) != 0 || ferror(stdout)) {
    report("cannot write to standard output: %s", strerror(errno));
    status = EXIT_FAILURE;
  }
  stop_watchdog();
  release_all();
  return status;
}
