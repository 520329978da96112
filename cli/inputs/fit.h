/* Deciding whether given values fill an input as it is, or resize it. */
#ifndef CLI_INPUTS_FIT_H
#define CLI_INPUTS_FIT_H

#include "inputs/feed.h"

/* Afterwards every given input has as many elements as one sample of its values. */
bool fit_session(const feed *inputs);

#endif
