#include "train/tally.h"

#include "base/report.h"

bool has_accuracy(const part *p) {
  return p->role == PART_LABEL && p->objective.loss != INLAY_LOSS_MEAN_SQUARED_ERROR;
}

static size_t largest(const float *row, size_t width) {
  size_t best = 0;
  for (size_t i = 1; i < width; i++)
    if (row[i] > row[best]) best = i;
  return best;
}

static size_t example_size(const inlay_tensor *tensor, const inlay_trainer *trainer) {
  return inlay_tensor_count(tensor) / inlay_trainer_describe(trainer)->batch_size;
}

/* An example of several rows counts by the share of them that are right. */
static double count_right(const part *label, const inlay_trainer *trainer, int count) {
  const inlay_tensor *output = inlay_trainer_output(trainer, label->port);
  const float *scores = inlay_tensor_data(output);
  const void *wanted = inlay_tensor_data(label->tensor);
  inlay_loss loss = label->objective.loss;
  int rank = inlay_tensor_rank(output);
  size_t width = loss == INLAY_LOSS_BINARY_CROSSENTROPY || rank < 2
                     ? 1
                     : (size_t)inlay_tensor_shape(output)[rank - 1];
  size_t rows = width ? example_size(output, trainer) / width : 0, right = 0;
  float threshold = label->objective.from_logits ? 0 : 0.5f;
  for (size_t row = 0; row < rows * count; row++, scores += width) {
    if (loss == INLAY_LOSS_BINARY_CROSSENTROPY)
      right += (*scores > threshold) == (((const float *)wanted)[row] > 0.5f);
    else if (loss == INLAY_LOSS_SPARSE_CROSSENTROPY)
      right += largest(scores, width) == (size_t)((const int32_t *)wanted)[row];
    else
      right += largest(scores, width) == largest((const float *)wanted + row * width, width);
  }
  return rows ? (double)right / (double)rows : 0;
}

void tally_batch(double *tally, const dataset *data, const inlay_trainer *trainer, int count,
                 double loss_weight) {
  tally[TALLY_EXAMPLES] += count;
  tally[TALLY_LOSS] += loss_weight * inlay_trainer_loss(trainer);
  for (const part *p = data->parts; p < data->parts + data->part_count; p++) {
    if (p->role != PART_LABEL) continue;
    tally[tally_loss_of(p->port)] += loss_weight * inlay_trainer_output_loss(trainer, p->port);
    if (has_accuracy(p)) tally[tally_accuracy_of(p->port)] += count_right(p, trainer, count);
  }
}

double overall_accuracy(const double *tally, const dataset *data) {
  double sum = 0;
  int count = 0;
  for (const part *p = data->parts; p < data->parts + data->part_count; p++)
    if (has_accuracy(p)) sum += tally_mean(tally, tally_accuracy_of(p->port)), count++;
  return count ? sum / count : NAN;
}

void check_probabilities(const dataset *data, const inlay_trainer *trainer, int count) {
  const float rounding = 1e-3f;
  for (const part *p = data->parts; p < data->parts + data->part_count; p++) {
    if (!has_accuracy(p) || p->objective.from_logits) continue;
    const inlay_tensor *output = inlay_trainer_output(trainer, p->port);
    const float *scores = inlay_tensor_data(output);
    for (size_t i = 0; i < example_size(output, trainer) * count; i++) {
      if (!(scores[i] < -rounding || scores[i] > 1 + rounding)) continue;
      WARN("output \"%s\" gave %g, which is no probability; its loss needs --from-logits",
           inlay_tensor_name(output), scores[i]);
      break;
    }
  }
}
