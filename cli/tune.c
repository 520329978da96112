/* inlay tune: picks one of its steps. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/ranks.h"
#include "commands.h"
#include "options/options.h"
#include "tune/steps.h"

static const command *const steps[] = {&tune_search_command, &tune_train_command,
                                       &tune_evaluate_command, NULL};

static const char *step_name(const command *step) { return strchr(step->name, ' ') + 1; }

static int tune_main(char **arguments) {
  const char *name = *arguments ? *arguments : "";
  if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0) {
    printf(
        "Usage: inlay tune STEP PROJECT [OPTIONS]\n\n%s. PROJECT is a compile_commands.json, or "
        "its folder.\n\nSteps:\n",
        tune_command.summary);
    for (const command *const *step = steps; *step; step++)
      printf("  %-10s %s\n", step_name(*step), (*step)->summary);
    printf("\nExamples:\n%s", tune_command.examples);
    return EXIT_SUCCESS;
  }
  for (const command *const *step = steps; *step; step++) {
    if (strcmp(step_name(*step), name) != 0) continue;
    if (!join_ranks()) return EXIT_FAILURE;
    int status = (*step)->main(arguments + 1);
    leave_ranks(status == EXIT_SUCCESS);
    return status;
  }
  return usage_error(&tune_command, "the first word is search, train or evaluate");
}

const command tune_command = {
    .name = "tune",
    .operand = "STEP",
    .summary = "Find inlining decisions that make a project's code smaller",
    .examples =
        "  inlay tune search build --seconds 600 --output tuned\n  inlay tune train --help\n",
    .main = tune_main,
};
