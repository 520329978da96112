/* A subcommand. To add one, define it in a file of its own, declare it here and list it in main.c.
 */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

enum { EXIT_USAGE = 2 };

typedef struct command {
  const char *name;
  const char *operand; /* What the one argument that is not an option is called. */
  const char *summary;
  const char *examples;
  /* Takes the arguments after the command's name, which end in NULL. Returns the exit status. */
  int (*main)(char **arguments);
} command;

extern const command run_command, inspect_command, bench_command, compile_command, convert_command,
    log_command, new_command, train_command, plugin_command, aot_compile_cpu_command, cc_command,
    tune_command;

#endif
