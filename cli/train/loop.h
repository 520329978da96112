/* The training loop. Under mpirun each rank takes its slice of a batch that is as many times
 * larger, and all make the same updates. */
#ifndef CLI_TRAIN_LOOP_H
#define CLI_TRAIN_LOOP_H

#include "train/progress.h"
#include "train/settings.h"

typedef enum ending {
  GOES_ON,     /* Only within the loop. */
  FINISHED,    /* The trainer has the weights to export. */
  INTERRUPTED, /* By a signal or by --timeout. `past` is ready for a checkpoint. */
  DIVERGED,    /* On every rank. It has been reported. */
  FAILED       /* Perhaps on this rank alone. It has been reported. */
} ending;

typedef struct loop {
  inlay_trainer *trainer;
  const train_settings *settings;
  const dataset *data;
  const dataset *validation; /* `data` itself for a split, or NULL. */
  history past;
  progress shown;
  const char *checkpoint_path; /* NULL saves none on the way. */
  bool wants_gradients;
  float *first_gradients; /* If they are wanted, and a step was made. */
  bool had_signal;

  /* The rest is the loop's own. */
  double *batch_tally; /* And after it, how many ranks were stopped and how many had signals. */
  char *unproven_path; /* A checkpoint whose weights have yet to give a finite loss. */
  double checkpoint_time;
} loop;

/* The step at which the settings end the run, where `past` has got to. */
int64_t last_step(const train_settings *settings, const history *past);

/* Once interrupt_count() is above 0, it ends after the step under way. */
ending run_loop(loop *l);

#endif
