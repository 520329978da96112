/* Writes SavedModels, as the folder `m` in the test's own. */
#ifndef TESTS_SAVEDMODEL_MODELS_H
#define TESTS_SAVEDMODEL_MODELS_H

#include "base/text.h"
#include "cli/shell.h"

/* ---- Graphs: models.c ------------------------------------------------------------------------ */

/* A meta graph in text form. It is described in statements that ';' ends, made of words:
 *
 *   x = float ?,2                        a placeholder; the shape may be left out, or be ()
 *   c = float 2 : 1 2                    a constant, whose shape may be ()
 *   y = Op x c:1 ^n key=VALUE            any other node
 *   def f a b > y:z:0 ^n ... end         a function's arguments, its results and its effects
 *   sign name x=x > y=y:0                a signature
 *   restore node                         the saver's restore op; likewise `init node`
 *   asset node file
 *   tags a b                             "serve" if there are none
 *
 * A VALUE is a type such as float or int32, true or false, an integer, 'text', @function, a
 * shape [2,?], or {the text form of any other, with ~ for spaces}. */
const char *meta_graph(const char *statements);

/* The nodes and the functions alone, as in a frozen graph. */
const char *graph_def(const char *statements);

/* Writes a file of `m`, such as "assets/words". */
void write_in_model(const char *name, const void *data, size_t bytes);

/* Writes m/saved_model.pbtxt, with one meta graph. */
void write_model(const char *statements);

/* It fails the test if the library refuses. */
inlay_model *open_model_folder(void);

/* `inlay run m ARGUMENTS --csv` prints a header, and then these rows. */
void expect_rows(const char *arguments, const char *rows);

/* ---- Messages and checkpoints: checkpoints.c ------------------------------------------------- */

/* Start one as {0}. */
typedef struct wire {
  char *data;
  size_t bytes;
} wire;

void put_number_field(wire *w, int field, uint64_t number);
void put_bytes_field(wire *w, int field, const void *data, size_t bytes);

enum { SAVED_FLOAT = 1, SAVED_INT32 = 3, SAVED_STRING = 7, SAVED_BOOL = 10 };

typedef struct saved_tensor {
  const char *key;
  int type;
  ints shape;
  const void *data; /* For strings, an array of `const char *`. */
  int shard;
  /* If set, `data` is one slice of the tensor: a start and a length, or -1, for each axis. The
   * slices of a tensor follow one another. */
  const int *slice;
} saved_tensor;

/* Writes m/variables. Keys must be in order. Each block of the index has two entries. */
void write_checkpoint(const saved_tensor *all, int count, int shard_count);
#define CHECKPOINT(shard_count, ...)              \
  write_checkpoint((saved_tensor[]){__VA_ARGS__}, \
                   sizeof((saved_tensor[]){__VA_ARGS__}) / sizeof(saved_tensor), shard_count)

/* Statements for a variable that the node `restore_NAME` gives its value. `op` is VarHandleOp or
 * VariableV2. `slice` has ~ for spaces. */
const char *restored(const char *name, const char *op, const char *type, const char *key,
                     const char *slice);

#endif
