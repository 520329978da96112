/* What TensorFlow Lite's kernels take, of tensors that are not quantized. */
#include <string.h>

#include "formats/writer/draft.h"

static const inlay_type columns[] = {INLAY_FLOAT32, INLAY_INT32,   INLAY_INT64,    INLAY_BOOL,
                                     INLAY_UINT8,   INLAY_INT8,    INLAY_INT16,    INLAY_UINT16,
                                     INLAY_UINT32,  INLAY_FLOAT16, INLAY_BFLOAT16, INLAY_FLOAT64};

/* clang-format off */
static const draft_builtin builtins[] = {
    /* name, versions, options, most axes, version past 4 axes, activation, subject */
    {"ABS",                     "15----------",   0, 0, 0, 0, 0},
    {"ADD",                     "114---------",  11, 6, 0, 1, 0},
    {"ARG_MAX",                 "11-312------",  40, 0, 0, 0, 0},
    {"ARG_MIN",                 "11-312------",  57, 0, 0, 0, 0},
    {"ASSIGN_VARIABLE",         NULL,             0, 0, 0, 0, 0},
    {"ATAN2",                   "1----------1",   0, 0, 0, 0, 0},
    {"AVERAGE_POOL_2D",         "1-----------",   5, 0, 0, 6, 0},
    {"BATCH_MATMUL",            "1-----------", 101, 5, 0, 0, 0},
    {"BITCAST",                 NULL,             0, 0, 0, 0, 0},
    {"BITWISE_XOR",             "-1--11111---",   0, 4, 0, 0, 0},
    {"BROADCAST_TO",            "222223322222",   0, 0, 0, 0, 0},
    {"BUCKETIZE",               "111--------1", 115, 0, 0, 0, 0},
    {"CALL_ONCE",               NULL,           103, 0, 0, 0, 0},
    {"CAST",                    "111113142575",   0, 0, 0, 0, 0},
    {"CEIL",                    "1-----------",   0, 0, 0, 0, 0},
    {"CONCATENATION",           "1111----4---",  10, 0, 0, 0, 0},
    {"CONV_2D",                 "1-----------",   1, 0, 0, 4, 0},
    {"CONV_3D_TRANSPOSE",       NULL,           106, 0, 0, 5, 0},
    {"COS",                     "1-----------",   0, 0, 0, 0, 0},
    {"CUMSUM",                  "111---------", 102, 0, 0, 0, 0},
    {"DEPTHWISE_CONV_2D",       "1-----------",   2, 0, 0, 5, 0},
    {"DIV",                     "11----------",  29, 5, 2, 1, 0},
    {"DYNAMIC_UPDATE_SLICE",    "1111-1------",   0, 0, 0, 0, 0},
    {"ELU",                     "1-----------",   0, 0, 0, 0, 0},
    {"EQUAL",                   "1111--------",   0, 4, 0, 0, 0},
    {"EXP",                     "1-----------",   0, 0, 0, 0, 0},
    {"FLOOR",                   "1-----------",   0, 0, 0, 0, 0},
    {"FLOOR_DIV",               "21----------",   0, 4, 0, 0, 0},
    {"FLOOR_MOD",               "111---------",   0, 4, 0, 0, 0},
    {"FULLY_CONNECTED",         "1-----------",   8, 0, 0, 1, 0},
    {"GATHER",                  "1113124-----",  23, 0, 0, 0, 0},
    {"GATHER_ND",               "1115113-----",   0, 0, 0, 0, 0},
    {"GELU",                    "1-----------", 116, 0, 0, 0, 0},
    {"HARD_SWISH",              "1-----------",   0, 0, 0, 0, 0},
    {"IF",                      NULL,            92, 0, 0, 0, 0},
    {"LEAKY_RELU",              "1-----------",  75, 0, 0, 0, 0},
    {"LESS",                    "111---------",   0, 4, 0, 0, 0},
    {"LESS_EQUAL",              "111---------",   0, 4, 0, 0, 0},
    {"LOG",                     "1-----------",   0, 0, 0, 0, 0},
    {"LOGICAL_AND",             "---1--------",   0, 4, 0, 0, 0},
    {"LOGICAL_NOT",             "---1--------",   0, 0, 0, 0, 0},
    {"LOGICAL_OR",              "---1--------",   0, 4, 0, 0, 0},
    {"LOGISTIC",                "1-----------",   0, 0, 0, 0, 0},
    {"LOG_SOFTMAX",             "1-----------",   0, 0, 0, 0, 0},
    {"MAXIMUM",                 "111---------",   0, 5, 3, 0, 0},
    {"MAX_POOL_2D",             "1-----------",   5, 0, 0, 6, 0},
    {"MEAN",                    "1-----------",  27, 0, 0, 0, 0},
    {"MINIMUM",                 "111---------",   0, 5, 3, 0, 0},
    {"MUL",                     "115---------",  21, 6, 0, 1, 0},
    {"MULTINOMIAL",             NULL,           114, 0, 0, 0, 0},
    {"NEG",                     "111---------",   0, 0, 0, 0, 0},
    {"NOT_EQUAL",               "1111--------",   0, 4, 0, 0, 0},
    {"PAD",                     "111---------",   0, 5, 4, 0, 0},
    {"PADV2",                   "111---------",   0, 5, 4, 0, 0},
    {"POW",                     "11----------",   0, 4, 0, 0, 0},
    {"PRELU",                   "1-----------",   0, 4, 0, 0, 0},
    {"RANDOM_STANDARD_NORMAL",  NULL,           114, 0, 0, 0, 0},
    {"RANDOM_UNIFORM",          NULL,           114, 0, 0, 0, 0},
    {"RANGE",                   NULL,             0, 0, 0, 0, 0},
    {"READ_VARIABLE",           NULL,             0, 0, 0, 0, 0},
    {"REDUCE_ALL",              "---1--------",  27, 0, 0, 0, 0},
    {"REDUCE_ANY",              "---1--------",  27, 0, 0, 0, 0},
    {"REDUCE_MAX",              "111---------",  27, 0, 0, 0, 0},
    {"REDUCE_MIN",              "111---------",  27, 0, 0, 0, 0},
    {"REDUCE_PROD",             "111---------",  27, 0, 0, 0, 0},
    {"RELU",                    "1-----------",   0, 0, 0, 0, 0},
    {"RELU6",                   "1-----------",   0, 0, 0, 0, 0},
    {"RELU_0_TO_1",             "1-----------",   0, 0, 0, 0, 0},
    {"RELU_N1_TO_1",            "1-----------",   0, 0, 0, 0, 0},
    {"RESHAPE",                 NULL,             0, 0, 0, 0, 0},
    {"RESIZE_BILINEAR",         "1-----------",  15, 0, 0, 0, 0},
    {"RESIZE_NEAREST_NEIGHBOR", "1-----------",  74, 0, 0, 0, 0},
    {"REVERSE_V2",              "1112131-----",   0, 0, 0, 0, 0},
    {"RIGHT_SHIFT",             "-1--11111---",   0, 4, 0, 0, 0},
    {"ROUND",                   "1-----------",   0, 0, 0, 0, 0},
    {"RSQRT",                   "1-----------",   0, 0, 0, 0, 0},
    {"SELECT_V2",               "1111--------",   0, 4, 0, 0, 1},
    {"SHAPE",                   NULL,            55, 0, 0, 0, 0},
    {"SIGN",                    "12---------1",   0, 0, 0, 0, 0},
    {"SIN",                     "1-----------",   0, 0, 0, 0, 0},
    {"SOFTMAX",                 "1-----------",   9, 0, 0, 0, 0},
    {"SQRT",                    "1-----------",   0, 0, 0, 0, 0},
    {"SQUARE",                  "1-----------",   0, 0, 0, 0, 0},
    {"SQUARED_DIFFERENCE",      "11----------",   0, 4, 0, 0, 0},
    {"STRIDED_SLICE",           "111312--7---",  32, 5, 4, 0, 0},
    {"SUB",                     "114---------",  28, 5, 3, 1, 0},
    {"SUM",                     "111---------",  27, 0, 0, 0, 0},
    {"TANH",                    "1-----------",   0, 0, 0, 0, 0},
    {"TILE",                    "11111-------",   0, 0, 0, 0, 0},
    {"TOPK_V2",                 "111---------",   0, 0, 0, 0, 0},
    {"TRANSPOSE",               "1113125-----",   0, 6, 4, 0, 0},
    {"TRANSPOSE_CONV",          NULL,            49, 0, 0, 0, 0},
    {"UNSORTED_SEGMENT_MAX",    "11----------",   0, 0, 0, 0, 0},
    {"UNSORTED_SEGMENT_MIN",    "11----------",   0, 0, 0, 0, 0},
    {"UNSORTED_SEGMENT_PROD",   "11----------",   0, 0, 0, 0, 0},
    {"UNSORTED_SEGMENT_SUM",    "11----------",   0, 0, 0, 0, 0},
    {"VAR_HANDLE",              NULL,           111, 0, 0, 0, 0},
    {"WHILE",                   NULL,            93, 0, 0, 0, 0},
};
/* clang-format on */

const draft_builtin *inlay_draft_builtin(const char *name) {
  const draft_builtin *builtin = builtins;
  while (builtin + 1 < builtins + INLAY_COUNT(builtins) && strcmp(builtin->name, name) != 0)
    builtin++;
  return builtin;
}

int inlay_draft_version(const draft_builtin *builtin, inlay_type type) {
  for (size_t i = 0; i < INLAY_COUNT(columns); i++)
    if (columns[i] == type && builtin->versions[i] != '-') return builtin->versions[i] - '0';
  return 0;
}
