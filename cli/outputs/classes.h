/* The best classes of a classifier's output. */
#ifndef CLI_OUTPUTS_CLASSES_H
#define CLI_OUTPUTS_CLASSES_H

#include "outputs/results.h"

typedef struct class_ranking {
  int top; /* How many to show; 0 if outputs are not ranked. */
  const char *labels_path;
  text_list labels;
} class_ranking;

/* Reads one label to a line, and checks that they fit an output. */
bool read_labels(class_ranking *ranking, const inlay_session *session);

/* Whether the output's last axis is one of classes. */
bool is_ranked(const class_ranking *ranking, const inlay_tensor *output);

void print_top_classes(const class_ranking *ranking, const inlay_tensor *output,
                       const array *values);

#endif
