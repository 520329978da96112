#ifndef CLI_TUNE_STEPS_H
#define CLI_TUNE_STEPS_H

#include "options/command.h"

extern const command tune_search_command, tune_train_command, tune_evaluate_command;

#endif
