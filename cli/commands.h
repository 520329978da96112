/* The subcommands. To add one, define it in a file of its own, declare it here and list it in
 * main.c.
 */
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include "options/command.h"

extern const command run_command, inspect_command, bench_command, compile_command, convert_command,
    log_command, new_command, train_command, plugin_command, aot_compile_cpu_command, cc_command,
    tune_command;

#endif
