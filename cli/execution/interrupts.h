/* What Ctrl-C does while a model runs. */
#ifndef CLI_EXECUTION_INTERRUPTS_H
#define CLI_EXECUTION_INTERRUPTS_H

#include <inlay/execution.h>

/* Ctrl-C cancels the run, and a second one ends the process, in case the run is somewhere that it
 * cannot stop. Or, if `is_patient`, the first SIGINT or SIGTERM is only counted, and later ones
 * cancel. */
void catch_interrupts(inlay_execution *execution, bool is_patient);

int interrupt_count(void);

/* Call it before the execution is freed. SIGTERM stays caught, since mpirun ends all the ranks once
 * one has died, and the first may still be writing. */
void release_interrupts(void);

#endif
