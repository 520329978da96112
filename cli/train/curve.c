/* A history's losses as an SVG chart. */
#include "base/files.h"
#include "train/history.h"

enum { WIDTH = 720, HEIGHT = 400, LEFT = 72, RIGHT = WIDTH - 28, TOP = 44, BOTTOM = HEIGHT - 52 };
enum { MAX_POINTS = RIGHT - LEFT, MAX_DOTS = 60, LEAST_RANGE_FOR_LOG = 20, TICKS = 6 };

#define BATCH_COLOR "#a9c7e8"
#define TRAINING_COLOR "#1f66ad"
#define VALIDATION_COLOR "#d9730d"

typedef struct chart {
  FILE *svg;
  const history *past;
  double steps;
  double low, high; /* Of the losses, or with `is_log` of their logarithms. */
  bool is_log;
} chart;

static double x_of(const chart *c, double step) { return LEFT + (RIGHT - LEFT) * step / c->steps; }

static double y_of(const chart *c, double loss) {
  double height = (c->is_log ? log10(loss) : loss) - c->low;
  return BOTTOM - (BOTTOM - TOP) * height / (c->high - c->low);
}

static size_t point_count(const history *past) {
  return past->loss_count < MAX_POINTS ? past->loss_count : MAX_POINTS;
}

/* Where there are more steps than pixels, a point is the mean of several. */
static double batch_point(const history *past, size_t point, double *step) {
  size_t first = point * past->loss_count / point_count(past),
         end = (point + 1) * past->loss_count / point_count(past);
  double sum = 0;
  for (size_t i = first; i < end; i++) sum += past->losses[i];
  *step = (double)past->first_step + (double)(first + end - 1) / 2;
  return sum / (double)(end - first);
}

/* NaN where there is none. It is rounded as a batch's is, so that no range of losses overflows. */
static double epoch_loss(const history *past, size_t index, bool of_validation) {
  epoch_record record = get_epoch(past, index);
  const double *tally = of_validation ? record.validation : record.training;
  return tally ? (float)tally_mean(tally, TALLY_LOSS) : NAN;
}

static void choose_scale(chart *c) {
  double low = INFINITY, high = -INFINITY, step;
  for (size_t i = 0; i < point_count(c->past); i++) {
    double loss = batch_point(c->past, i, &step);
    if (isfinite(loss)) low = fmin(low, loss), high = fmax(high, loss);
  }
  for (size_t i = 0; i < 2 * c->past->epoch_count; i++) {
    double loss = epoch_loss(c->past, i / 2, i % 2);
    if (isfinite(loss)) low = fmin(low, loss), high = fmax(high, loss);
  }
  c->is_log = low > 0 && high > LEAST_RANGE_FOR_LOG * low;
  c->low = c->is_log ? log10(low) : fmin(low, 0);
  c->high = c->is_log ? log10(high) : fmax(high, 0);
  if (c->high <= c->low) c->high = c->low + 1;
  double margin = (c->high - c->low) / 25;
  c->high += margin;
  if (c->is_log) c->low -= margin;
}

/* 1, 2 or 5 times a power of ten. */
static double tick_spacing(double range) {
  double rough = range / TICKS, power = pow(10, floor(log10(rough)));
  return power * (rough > 5 * power ? 10 : rough > 2 * power ? 5 : rough > power ? 2 : 1);
}

static void draw_level(const chart *c, double loss) {
  double y = y_of(c, loss);
  if (y < TOP - 0.5 || y > BOTTOM + 0.5) return;
  fprintf(c->svg,
          "<path d='M%d %.1fH%d' stroke='#e4e4e4'/>"
          "<text x='%d' y='%.1f' text-anchor='end'>%.4g</text>\n",
          LEFT, y, RIGHT, LEFT - 8, y + 4, loss);
}

static void draw_axes(const chart *c) {
  double range = c->high - c->low, spacing = tick_spacing(range);
  if (c->is_log) spacing = ceil(spacing);
  for (int i = (int)floor(c->low / spacing); i * spacing <= c->high; i++) {
    double level = c->is_log ? pow(10, i * spacing) : i * spacing;
    draw_level(c, level);
    if (c->is_log && range < 3) draw_level(c, 2 * level), draw_level(c, 5 * level);
  }
  spacing = ceil(tick_spacing(c->steps));
  for (int i = 0; i * spacing <= c->steps; i++)
    fprintf(c->svg,
            "<path d='M%.1f %dv5' stroke='#888'/>"
            "<text x='%.1f' y='%d' text-anchor='middle'>%.0f</text>\n",
            x_of(c, i * spacing), BOTTOM, x_of(c, i * spacing), BOTTOM + 20, i * spacing);
  fprintf(c->svg,
          "<path d='M%d %dH%d' stroke='#888'/>\n"
          "<text x='%d' y='%d' text-anchor='middle'>step</text>\n"
          "<text transform='translate(16 %d) rotate(-90)' text-anchor='middle'>loss%s</text>\n",
          LEFT, BOTTOM, RIGHT, (LEFT + RIGHT) / 2, HEIGHT - 12, (TOP + BOTTOM) / 2,
          c->is_log ? " (log scale)" : "");
}

static void draw_key(const chart *c, int place, const char *color, const char *name) {
  int x = LEFT + 130 * place;
  fprintf(c->svg,
          "<path d='M%d 20h20' stroke='%s' stroke-width='3'/><text x='%d' y='24'>%s</text>\n", x,
          color, x + 26, name);
}

static void draw_batches(const chart *c) {
  fputs("<polyline fill='none' stroke='" BATCH_COLOR "' points='", c->svg);
  for (size_t i = 0; i < point_count(c->past); i++) {
    double step, loss = batch_point(c->past, i, &step);
    if (isfinite(loss)) fprintf(c->svg, "%.1f,%.1f ", x_of(c, step), y_of(c, loss));
  }
  fputs("'/>\n", c->svg);
}

/* An epoch's training loss is a mean over its steps, so it lies in their middle. */
static void draw_epochs(const chart *c, bool of_validation, const char *color) {
  const history *past = c->past;
  fprintf(c->svg, "<g fill='%s'><polyline fill='none' stroke='%s' stroke-width='2' points='", color,
          color);
  for (int as_dots = 0; as_dots < 2; as_dots++) {
    double start = (double)past->first_step;
    for (size_t i = 0; i < past->epoch_count && (!as_dots || past->epoch_count <= MAX_DOTS); i++) {
      double loss = epoch_loss(past, i, of_validation), end = (double)get_epoch(past, i).steps;
      double x = x_of(c, of_validation ? end : (start + end - 1) / 2);
      start = end;
      if (isfinite(loss))
        fprintf(c->svg, as_dots ? "<circle cx='%.1f' cy='%.1f' r='2.5'/>" : "%.1f,%.1f ", x,
                y_of(c, loss));
    }
    fputs(as_dots ? "</g>\n" : "'/>\n", c->svg);
  }
}

static void draw_best(const chart *c) {
  size_t index = c->past->best_epoch - 1;
  epoch_record best = get_epoch(c->past, index);
  fprintf(c->svg,
          "<circle cx='%.1f' cy='%.1f' r='6' fill='none' stroke='#333'/>\n"
          "<circle cx='%d' cy='20' r='6' fill='none' stroke='#333'/>"
          "<text x='%d' y='24'>best: epoch %lld</text>\n",
          x_of(c, (double)best.steps), y_of(c, epoch_loss(c->past, index, true)), RIGHT - 210,
          RIGHT - 198, (long long)best.number);
}

bool write_curve(const char *path, const history *past) {
  new_file file;
  if (!new_file_open(&file, path)) return false;
  chart c = {file.stream, past, .steps = fmax((double)(past->first_step + past->loss_count), 1)};
  choose_scale(&c);
  fprintf(c.svg,
          "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' viewBox='0 0 %d %d' "
          "font-family='sans-serif' font-size='13' fill='#333' stroke-linejoin='round'>\n"
          "<title>Loss by step</title>\n<rect width='100%%' height='100%%' fill='#fff'/>\n",
          WIDTH, HEIGHT, WIDTH, HEIGHT);
  draw_axes(&c);
  draw_batches(&c);
  draw_key(&c, 0, BATCH_COLOR, "each batch");
  draw_epochs(&c, false, TRAINING_COLOR);
  draw_key(&c, 1, TRAINING_COLOR, "each epoch");
  if (past->validation_count) {
    draw_epochs(&c, true, VALIDATION_COLOR);
    draw_key(&c, 2, VALIDATION_COLOR, "validation");
  }
  if (past->best_epoch && isfinite(epoch_loss(past, past->best_epoch - 1, true))) draw_best(&c);
  fputs("</svg>\n", c.svg);
  return new_file_commit(&file);
}
