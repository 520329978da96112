/* Prints docs/ops.md from the reader's rows. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "formats/tflite/rows.h"

enum { MAX_OPS = 512, LINE_WIDTH = 100 };
enum { PLAIN = 1, QUANTIZED = 2, STRINGS = 4 };

typedef struct entry {
  const char *name;
  unsigned forms; /* None, if it does not run. */
  const char *remark;
} entry;

typedef struct listing {
  entry entries[MAX_OPS];
  int count;
} listing;

static const char introduction[] =
    "# Ops\n"
    "\n"
    "`make ops-page` writes this page from the reader's tables. `inlay inspect MODEL` lists the\n"
    "ops of a model that do not run.\n"
    "\n"
    "| Column | Meaning |\n"
    "| --- | --- |\n"
    "| Forms | *plain*: on floats, integers or bools, as far as the op has a meaning for them. "
    "*quantized*: with [quantized](quantization.md) operands. *strings*: on strings. |\n"
    "| Compiles | Whether [generated C](compile.md) can hold it. That needs every shape, so an "
    "operand that gives a size or an axis must follow from constants and input shapes, and the "
    "model's inputs and outputs cannot be strings. The ops marked \"no\" size their results by "
    "their data. |\n"
    "| Gradient | Whether a [gradient](gradients.md) passes through its plain form. *zero*: its "
    "results change only in jumps, or do not follow from floats. *no*: training refuses to pass "
    "through it. |\n"
    "\n"
    "## Ops that run\n"
    "\n"
    "| Op | Forms | Compiles | Gradient |\n"
    "| --- | --- | --- | --- |\n";

static bool is_among(const char *name, const char *const *names) {
  while (*names && strcmp(*names, name) != 0) names++;
  return *names;
}

static bool compiles(const char *name) {
  return !is_among(name, (const char *[]){"SKIP_GRAM", "UNIQUE", "WHERE", NULL});
}

static const char *gradient(const char *name) {
  static const char *const refused[] = {"BITCAST",
                                        "COMPLEX_ABS",
                                        "DEQUANTIZE",
                                        "IMAG",
                                        "NON_MAX_SUPPRESSION_V5",
                                        "QUANTIZE",
                                        "REAL",
                                        "RFFT2D",
                                        "TFLite_Detection_PostProcess",
                                        NULL};
  static const char *const flat[] = {"ARG_MAX",
                                     "ARG_MIN",
                                     "BITWISE_XOR",
                                     "BROADCAST_ARGS",
                                     "BUCKETIZE",
                                     "CALL_ONCE",
                                     "CEIL",
                                     "DENSIFY",
                                     "EQUAL",
                                     "FLOOR",
                                     "FLOOR_DIV",
                                     "GREATER",
                                     "GREATER_EQUAL",
                                     "HASHTABLE",
                                     "HASHTABLE_FIND",
                                     "HASHTABLE_IMPORT",
                                     "HASHTABLE_SIZE",
                                     "LESS",
                                     "LESS_EQUAL",
                                     "LOGICAL_AND",
                                     "LOGICAL_NOT",
                                     "LOGICAL_OR",
                                     "LSH_PROJECTION",
                                     "MULTINOMIAL",
                                     "NON_MAX_SUPPRESSION_V4",
                                     "NOT_EQUAL",
                                     "RANDOM_STANDARD_NORMAL",
                                     "RANDOM_UNIFORM",
                                     "RANGE",
                                     "RANK",
                                     "REDUCE_ALL",
                                     "REDUCE_ANY",
                                     "RIGHT_SHIFT",
                                     "ROUND",
                                     "SHAPE",
                                     "SIGN",
                                     "VAR_HANDLE",
                                     "ZEROS_LIKE",
                                     NULL};
  if (is_among(name, flat)) return "zero";
  /* Training needs every shape, as compiling does. */
  return is_among(name, refused) || !compiles(name) ? "no" : "yes";
}

static bool names_no_op(const char *name) {
  return is_among(name,
                  (const char *[]){"CUSTOM", "DELEGATE", "PLACEHOLDER_FOR_GREATER_OP_CODES", NULL});
}

static entry *entry_for(listing *ops, const char *name) {
  for (int i = 0; i < ops->count; i++)
    if (strcmp(ops->entries[i].name, name) == 0) return &ops->entries[i];
  if (ops->count == MAX_OPS) abort();
  ops->entries[ops->count] = (entry){name, 0, ""};
  return &ops->entries[ops->count++];
}

static int by_name(const void *a, const void *b) {
  return strcmp(((const entry *)a)->name, ((const entry *)b)->name);
}

static void list_ops(listing *ops) {
  for (int code = INT8_MIN; code < MAX_OPS; code++) {
    const char *name = inlay_tflite_builtin_name(code);
    if (name && !names_no_op(name)) entry_for(ops, name)->remark = code < 0 ? " (.circle)" : "";
  }
  for (size_t i = 0; inlay_tflite_family(i); i++) {
    for (const tflite_row *row = inlay_tflite_family(i); row->name; row++) {
      entry *op = entry_for(ops, row->name);
      if (!(row->flags & TFLITE_QUANTIZED)) op->forms |= PLAIN;
      if (row->flags & (TFLITE_QUANTIZED | TFLITE_MOVES)) op->forms |= QUANTIZED;
      if (row->flags & TFLITE_STRINGS) op->forms |= STRINGS;
      if (row->flags & TFLITE_CUSTOM) op->remark = " (custom)";
    }
  }
  qsort(ops->entries, ops->count, sizeof *ops->entries, by_name);
}

static void print_row(const entry *op) {
  static const char *const forms[] = {"plain", "quantized", "strings"};
  printf("| `%s`%s |", op->name, op->remark);
  for (unsigned i = 0; i < INLAY_COUNT(forms); i++)
    if (op->forms >> i & 1) printf(" %s%s", forms[i], op->forms >> (i + 1) ? "," : "");
  printf(" | %s | %s |\n", compiles(op->name) ? "yes" : "no", gradient(op->name));
}

int main(void) {
  static listing ops;
  list_ops(&ops);
  printf("%s", introduction);
  for (int i = 0; i < ops.count; i++)
    if (ops.entries[i].forms) print_row(&ops.entries[i]);

  printf("\n## Ops that do not run\n\n");
  int column = 0;
  for (const entry *op = ops.entries; op < ops.entries + ops.count; op++) {
    if (op->forms) continue;
    if (column + strlen(op->name) + strlen(op->remark) + strlen(" ``,") > LINE_WIDTH) {
      putchar('\n');
      column = 0;
    }
    column += printf("%s`%s`%s,", column ? " " : "", op->name, op->remark);
  }
  printf(
      "\nand custom ops other than [Flex ops](tensorflow-ops.md), which need a "
      "[delegate](delegates.md).\n");
  return fflush(stdout) != 0;
}
