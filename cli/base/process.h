/* Running other programs, never through a shell. */
#ifndef CLI_BASE_PROCESS_H
#define CLI_BASE_PROCESS_H

#include <stdbool.h>

#include "base/text.h"

/* Adds several words to a command line: ADD_WORDS(&words, "-o", path). */
#define ADD_WORDS(list, ...) add_words(list, (const char *const[]){__VA_ARGS__, NULL})
void add_words(text_list *list, const char *const *words);

/* The program is found on the PATH, and what it prints goes to standard error. Reports unless it
 * exits with 0. */
bool run_program(text_list words);

/* The first line that the program prints. NULL, with no report, if it cannot run or fails. */
char *ask_program(text_list words);

#endif
