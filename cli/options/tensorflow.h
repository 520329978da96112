/* The TensorFlow delegate, as the command line asks for it. A process has at most one. */
#ifndef CLI_OPTIONS_TENSORFLOW_H
#define CLI_OPTIONS_TENSORFLOW_H

#include <inlay/inlay.h>

#include "options/options.h"

/* --tensorflow and its like. They have no settings for the caller to keep. */
extern const option tensorflow_options[];

void remember_command_line(char **line);

/* For a command that runs sessions, before it reads or prints anything. It may start the command
 * again, so that the library can be loaded. Other commands never load it. */
void expect_tensorflow(void);

/* Adds the delegate to `opening` if it is asked for. False if it cannot be loaded. */
bool add_tensorflow(inlay_model_options *opening, inlay_error *error);

#endif
