#include "execution/interrupts.h"

#include <signal.h>
#include <stdatomic.h>

static _Atomic(inlay_execution *) running;
static atomic_int count, patience;
static struct sigaction earlier_action;

static void interrupt(int signal_number) {
  (void)signal_number;
  inlay_execution *execution = running;
  if (count++ >= patience && execution) inlay_execution_cancel(execution);
}

void catch_interrupts(inlay_execution *execution, bool is_patient) {
  running = execution;
  count = 0;
  patience = is_patient;
  struct sigaction action = {.sa_handler = interrupt,
                             .sa_flags = is_patient ? SA_RESTART : SA_RESTART | SA_RESETHAND};
  sigaction(SIGINT, &action, &earlier_action);
  if (is_patient) sigaction(SIGTERM, &action, NULL);
}

int interrupt_count(void) { return count; }

void release_interrupts(void) {
  sigaction(SIGINT, &earlier_action, NULL);
  running = NULL;
}
