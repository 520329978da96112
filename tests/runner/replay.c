/* Reads a stream and writes it again through a runner, for check_with_llvm.py.
 *
 *   replay ask TRACE ANSWERS OUTPUT   asks the trace's questions, of a file of answers
 *   replay log TRACE MODEL OUTPUT     logs the model's decisions, with each one's number as reward
 */
#include <inlay/log.h>
#include <stdio.h>
#include <string.h>

typedef struct replay {
  bool logs;
  const char *source, *output;
  inlay_runner *runner;
  inlay_logger *logger;
  inlay_error error;
} replay;

static bool start(replay *r, const inlay_log_header *header) {
  if (r->runner) return true;
  inlay_runner_options options = INLAY_RUNNER_OPTIONS_INIT;
  options.features = header->features;
  options.feature_count = header->feature_count;
  if (header->advice) options.decision = *header->advice;
  r->runner = r->logs ? inlay_runner_create_loaded(r->source, &options, &r->error)
                      : inlay_runner_create_interactive(r->output, r->source, &options, &r->error);
  if (!r->runner || !r->logs) return r->runner;
  inlay_logger_options logging = INLAY_LOGGER_OPTIONS_INIT;
  logging.reward = (inlay_spec){"reward", INLAY_INT64, 1, {1}, 0};
  r->logger = inlay_logger_create(r->output, r->runner, &logging, &r->error);
  return r->logger;
}

static bool set_context(replay *r, const char *name) {
  return inlay_runner_set_context(r->runner, name, &r->error) == INLAY_OK &&
         (!r->logs || inlay_logger_set_context(r->logger, name, &r->error) == INLAY_OK);
}

static bool decide(replay *r, const inlay_log_record *record) {
  for (int i = 0; i < inlay_runner_feature_count(r->runner); i++)
    memcpy(inlay_runner_feature(r->runner, i), record->values[i],
           inlay_spec_bytes(inlay_runner_feature_spec(r->runner, i)));
  if (!inlay_runner_evaluate(r->runner, &r->error)) return false;
  return !r->logs || (inlay_logger_observe(r->logger, NULL, &r->error) == INLAY_OK &&
                      inlay_logger_reward(r->logger, &record->number, &r->error) == INLAY_OK);
}

int main(int argc, char **argv) {
  if (argc != 5) return fputs("usage: replay ask|log TRACE ANSWERS|MODEL OUTPUT\n", stderr), 2;
  replay r = {.logs = strcmp(argv[1], "log") == 0, .source = argv[3], .output = argv[4]};
  inlay_log *log = inlay_log_open(argv[2], NULL, &r.error);
  bool ok = log;
  for (inlay_log_event event; ok && (event = inlay_log_next(log, &r.error)) != INLAY_LOG_END;) {
    const inlay_log_record *record = inlay_log_get_record(log);
    ok = event == INLAY_LOG_HEADER    ? start(&r, inlay_log_get_header(log))
         : event == INLAY_LOG_CONTEXT ? set_context(&r, record->context)
                                      : event == INLAY_LOG_OBSERVATION && decide(&r, record);
  }
  ok = inlay_logger_close(r.logger, &r.error) == INLAY_OK && ok;
  if (!ok) fprintf(stderr, "%s\n", r.error.message);
  inlay_runner_free(r.runner);
  inlay_log_free(log);
  return ok ? 0 : 1;
}
