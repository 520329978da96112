/* Examples for a trainer. docs/train-command.md has the rules that match data to a model. */
#ifndef CLI_TRAIN_DATASET_H
#define CLI_TRAIN_DATASET_H

#include <inlay/train.h>

#include "train/fields.h"

typedef struct data_settings {
  text_list input_choices, label_choices; /* [PORT=]NAME,... */
  const char *weights_name;
  const pixel_scale *scale;
  bool quantize;
} data_settings;

typedef enum part_role { PART_INPUT, PART_LABEL, PART_WEIGHT } part_role;

/* What fills one of the trainer's tensors. */
typedef struct part {
  part_role role;
  int port;                  /* The input or the output. */
  const char *purpose;       /* For messages: `input "x"`, `the labels of output "y"`. */
  inlay_objective objective; /* Of a label. */
  field source;
  const char *origin; /* For messages: the names that `source` was made from. */
  bool is_named;      /* After its port, so that the match needs no mention. */

  /* The rest is set by dataset_bind(). */
  inlay_tensor *tensor;
  size_t width;        /* The tensor's elements for one example. */
  bool is_shared;      /* By all the examples: the values fill the whole tensor. */
  int64_t class_count; /* Unless 0, the values are numbers of classes, and below this. */
  bool is_one_hot;     /* Each of them stands for a row of the tensor. */
  text_list classes;   /* Their names, if the data had names. */
} part;

typedef struct dataset {
  part *parts; /* The inputs in order, then the labels, then any weights. */
  int part_count;
  size_t count;
  const part *counted; /* The one whose first axis gave `count`. */
} dataset;

/* Reads the sources, and finds what each input and each output with a loss takes. `ports` is a
 * session that need not have a plan. */
bool dataset_match(dataset *data, text_list sources, const data_settings *settings,
                   const inlay_session *ports, const inlay_train_options *options);

/* "a, b, c", or for many names the first few and the last. */
const char *abridged(text_list names);

/* Gives `session` the shapes of the inputs that the data resizes. */
void dataset_choose_shapes(const dataset *data, const inlay_session *ports,
                           inlay_session_options *session);

/* Checks the shapes, and reads what is still text. `training` is NULL, or for validation data has
 * the classes that it must keep to. */
bool dataset_bind(dataset *data, inlay_trainer *trainer, const data_settings *settings,
                  const dataset *training);

/* ---- batch.c --------------------------------------------------------------------------------- */

/* Converts one example's values into a place in the batch, or reports one that does not fit. */
bool copy_part(const part *from, size_t example, inlay_trainer *trainer, int place);
bool copy_example(const dataset *data, size_t example, inlay_trainer *trainer, int place);

/* "data.csv: line 7", or "data.npz: example 5 (counting from 0)". */
const char *example_text(const part *of, size_t example);

/* The first part in which the example has a NaN or an infinity, or NULL. */
const part *find_unsound_part(const dataset *data, size_t example);

#endif
