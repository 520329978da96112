#include "train/progress.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"

enum { BAR_CELLS = 20, USUAL_COLUMNS = 80 };

progress start_progress(bool is_silent, int64_t first_step, int64_t last_step) {
  const char *terminal = getenv("TERM");
  bool has_bar = !is_silent && isatty(STDERR_FILENO) && !(terminal && !strcmp(terminal, "dumb"));
  return (progress){is_silent, has_bar, false, first_step, last_step, clock_seconds(), -INFINITY};
}

/* A line that wrapped could not be erased. */
static int usable_columns(void) {
  struct winsize size;
  bool is_known = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col;
  return (is_known ? size.ws_col : USUAL_COLUMNS) - 1;
}

void show_step(progress *shown, const history *past) {
  if (!shown->has_bar) return;
  double now = clock_seconds();
  if (shown->is_bar_drawn && now - shown->bar_time < 0.1) return;
  int64_t step = (int64_t)(past->first_step + past->loss_count), last = shown->last_step;
  if (last < step) last = step;
  char cells[BAR_CELLS + 1] = {0};
  memset(cells, '=', (size_t)(BAR_CELLS * ((double)step / (double)last)));
  double pace = (now - shown->start_time) / (double)(step - shown->first_step);
  double left = ceil(pace * (double)(last - step));
  char *line =
      format("[%-*s] step %" PRId64 "/%" PRId64 ", loss %.4g, %.0f:%02.0f left", BAR_CELLS, cells,
             step, last, tally_mean(past->tally, TALLY_LOSS), floor(left / 60), fmod(left, 60));
  fprintf(stderr, "\r%.*s\033[K", usable_columns(), line);
  release(line);
  shown->bar_time = now;
  shown->is_bar_drawn = true;
}

void erase_bar(progress *shown) {
  if (shown->is_bar_drawn) fputs("\r\033[K", stderr);
  shown->is_bar_drawn = false;
}

static void add_scores(comma_list *scores, const char *prefix, const double *tally,
                       const dataset *data) {
  char text[64];
  snprintf(text, sizeof text, "%sloss %.4g", prefix, tally_mean(tally, TALLY_LOSS));
  comma_list_add(scores, text);
  double accuracy = overall_accuracy(tally, data);
  snprintf(text, sizeof text, "%saccuracy %.2f%%", prefix, 100 * accuracy);
  if (!isnan(accuracy)) comma_list_add(scores, text);
}

char *scores_text(epoch_record record, const dataset *data) {
  comma_list scores = {0};
  add_scores(&scores, "", record.training, data);
  if (record.validation) add_scores(&scores, "validation ", record.validation, data);
  return scores.text;
}

void show_epoch(progress *shown, epoch_record record, const dataset *data) {
  if (shown->is_silent) return;
  erase_bar(shown);
  char *scores = scores_text(record, data);
  fprintf(stderr, "epoch %" PRId64 ": %s\n", record.number, scores);
  release(scores);
}
