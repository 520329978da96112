/* What a fragment in the docs may take for granted. */
#include <inlay/compile.h>
#include <inlay/convert.h>
#include <inlay/delegate.h>
#include <inlay/log.h>
#include <inlay/tensorflow.h>
#include <inlay/train.h>
#include <stdio.h>
#include <string.h>

static inlay_error error;
static inlay_model *model;
static inlay_session *session;
static inlay_runner *runner;
static inlay_trainer *trainer;
