/* A subcommand, or a step of one. */
#ifndef CLI_OPTIONS_COMMAND_H
#define CLI_OPTIONS_COMMAND_H

enum { EXIT_USAGE = 2 };

typedef struct command {
  const char *name;
  const char *operand; /* What the one argument that is not an option is called. */
  const char *summary;
  const char *examples;
  /* Takes the arguments after the command's name, which end in NULL. Returns the exit status. */
  int (*main)(char **arguments);
} command;

#endif
