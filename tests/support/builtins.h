/* The numbers that the .tflite format gives its ops. add_op() also takes a number not listed. */
#ifndef SUPPORT_BUILTINS_H
#define SUPPORT_BUILTINS_H

/* Name, number, and the type tag of the options table if that has any fields. */
#define BUILTINS(X)                       \
  X(ABS, 101, 0)                          \
  X(ADD, 0, 11)                           \
  X(ARG_MAX, 56, 40)                      \
  X(ARG_MIN, 79, 57)                      \
  X(ASSIGN_VARIABLE, 144, 0)              \
  X(AVERAGE_POOL_2D, 1, 5)                \
  X(BATCH_MATMUL, 126, 101)               \
  X(BATCH_TO_SPACE_ND, 37, 0)             \
  X(BIDIRECTIONAL_SEQUENCE_LSTM, 52, 69)  \
  X(BIDIRECTIONAL_SEQUENCE_RNN, 46, 70)   \
  X(BITCAST, 159, 0)                      \
  X(BROADCAST_ARGS, 145, 0)               \
  X(BROADCAST_TO, 130, 0)                 \
  X(BUCKETIZE, 147, 115)                  \
  X(CALL_ONCE, 129, 103)                  \
  X(CAST, 53, 37)                         \
  X(CEIL, 104, 0)                         \
  X(COMPLEX_ABS, 135, 0)                  \
  X(CONCATENATION, 2, 10)                 \
  X(CONV_2D, 3, 1)                        \
  X(CONV_3D, 132, 106)                    \
  X(CONV_3D_TRANSPOSE, 141, 106)          \
  X(COS, 108, 0)                          \
  X(CUMSUM, 128, 102)                     \
  X(CUSTOM, 32, 0)                        \
  X(DENSIFY, 124, 0)                      \
  X(DEPTHWISE_CONV_2D, 4, 2)              \
  X(DEPTH_TO_SPACE, 5, 94)                \
  X(DEQUANTIZE, 6, 0)                     \
  X(DILATE, 203, 0)                       \
  X(DIV, 42, 29)                          \
  X(ELU, 111, 0)                          \
  X(EMBEDDING_LOOKUP, 7, 0)               \
  X(EMBEDDING_LOOKUP_SPARSE, 33, 20)      \
  X(EQUAL, 71, 0)                         \
  X(EXP, 47, 0)                           \
  X(EXPAND_DIMS, 70, 0)                   \
  X(FILL, 94, 0)                          \
  X(FLOOR, 8, 0)                          \
  X(FLOOR_DIV, 90, 0)                     \
  X(FLOOR_MOD, 95, 0)                     \
  X(FULLY_CONNECTED, 9, 8)                \
  X(GATHER, 36, 23)                       \
  X(GATHER_ND, 107, 0)                    \
  X(GELU, 150, 116)                       \
  X(GREATER, 61, 0)                       \
  X(GREATER_EQUAL, 62, 0)                 \
  X(HARD_SWISH, 117, 0)                   \
  X(HASHTABLE, 136, 107)                  \
  X(HASHTABLE_FIND, 137, 0)               \
  X(HASHTABLE_IMPORT, 138, 0)             \
  X(HASHTABLE_LOOKUP, 10, 0)              \
  X(HASHTABLE_SIZE, 139, 0)               \
  X(IF, 118, 92)                          \
  X(IMAG, 133, 0)                         \
  X(L2_NORMALIZATION, 11, 12)             \
  X(L2_POOL_2D, 12, 5)                    \
  X(LEAKY_RELU, 98, 75)                   \
  X(LESS, 58, 0)                          \
  X(LESS_EQUAL, 63, 0)                    \
  X(LOCAL_RESPONSE_NORMALIZATION, 13, 13) \
  X(LOG, 73, 0)                           \
  X(LOGICAL_AND, 86, 0)                   \
  X(LOGICAL_NOT, 87, 0)                   \
  X(LOGICAL_OR, 84, 0)                    \
  X(LOGISTIC, 14, 0)                      \
  X(LOG_SOFTMAX, 50, 0)                   \
  X(LSH_PROJECTION, 15, 4)                \
  X(LSTM, 16, 14)                         \
  X(MATRIX_DIAG, 113, 0)                  \
  X(MATRIX_SET_DIAG, 115, 0)              \
  X(MAXIMUM, 55, 0)                       \
  X(MAX_POOL_2D, 17, 5)                   \
  X(MEAN, 40, 27)                         \
  X(MINIMUM, 57, 0)                       \
  X(MIRROR_PAD, 100, 77)                  \
  X(MUL, 18, 21)                          \
  X(MULTINOMIAL, 149, 114)                \
  X(NEG, 59, 0)                           \
  X(NON_MAX_SUPPRESSION_V4, 120, 0)       \
  X(NON_MAX_SUPPRESSION_V5, 121, 0)       \
  X(NOT_EQUAL, 72, 0)                     \
  X(ONE_HOT, 85, 61)                      \
  X(PACK, 83, 59)                         \
  X(PAD, 34, 0)                           \
  X(PADV2, 60, 0)                         \
  X(POW, 78, 0)                           \
  X(PRELU, 54, 0)                         \
  X(QUANTIZE, 114, 0)                     \
  X(RANDOM_STANDARD_NORMAL, 146, 114)     \
  X(RANDOM_UNIFORM, 148, 114)             \
  X(RANGE, 96, 0)                         \
  X(READ_VARIABLE, 143, 0)                \
  X(REAL, 134, 0)                         \
  X(REDUCE_ALL, 140, 27)                  \
  X(REDUCE_ANY, 91, 27)                   \
  X(REDUCE_MAX, 82, 27)                   \
  X(REDUCE_MIN, 89, 27)                   \
  X(REDUCE_PROD, 81, 27)                  \
  X(RELU, 19, 0)                          \
  X(RELU6, 21, 0)                         \
  X(RELU_0_TO_1, 152, 0)                  \
  X(RELU_N1_TO_1, 20, 0)                  \
  X(RESHAPE, 22, 17)                      \
  X(RESIZE_BILINEAR, 23, 15)              \
  X(RESIZE_NEAREST_NEIGHBOR, 97, 74)      \
  X(REVERSE_SEQUENCE, 112, 87)            \
  X(REVERSE_V2, 105, 0)                   \
  X(RFFT2D, 131, 0)                       \
  X(RNN, 24, 7)                           \
  X(ROUND, 116, 0)                        \
  X(RSQRT, 76, 0)                         \
  X(SCATTER_ND, 122, 0)                   \
  X(SEGMENT_SUM, 125, 0)                  \
  X(SELECT, 64, 0)                        \
  X(SELECT_V2, 123, 0)                    \
  X(SHAPE, 77, 55)                        \
  X(SIGN, 158, 0)                         \
  X(SIN, 66, 0)                           \
  X(SKIP_GRAM, 30, 18)                    \
  X(SLICE, 65, 0)                         \
  X(SOFTMAX, 25, 9)                       \
  X(SPACE_TO_BATCH_ND, 38, 0)             \
  X(SPACE_TO_DEPTH, 26, 19)               \
  X(SPARSE_TO_DENSE, 68, 0)               \
  X(SPLIT, 49, 35)                        \
  X(SPLIT_V, 102, 79)                     \
  X(SQRT, 75, 0)                          \
  X(SQUARE, 92, 0)                        \
  X(SQUARED_DIFFERENCE, 99, 0)            \
  X(SQUEEZE, 43, 30)                      \
  X(STABLEHLO_SCATTER, 190, 0)            \
  X(STABLEHLO_SORT, 199, 0)               \
  X(STRIDED_SLICE, 45, 32)                \
  X(SUB, 41, 28)                          \
  X(SUM, 74, 27)                          \
  X(SVDF, 27, 6)                          \
  X(TANH, 28, 0)                          \
  X(TILE, 69, 0)                          \
  X(TOPK_V2, 48, 0)                       \
  X(TRANSPOSE, 39, 0)                     \
  X(TRANSPOSE_CONV, 67, 49)               \
  X(UNIDIRECTIONAL_SEQUENCE_LSTM, 44, 71) \
  X(UNIDIRECTIONAL_SEQUENCE_RNN, 35, 31)  \
  X(UNIQUE, 103, 0)                       \
  X(UNPACK, 88, 64)                       \
  X(UNSORTED_SEGMENT_MAX, 154, 0)         \
  X(UNSORTED_SEGMENT_MIN, 157, 0)         \
  X(UNSORTED_SEGMENT_PROD, 153, 0)        \
  X(UNSORTED_SEGMENT_SUM, 155, 0)         \
  X(VAR_HANDLE, 142, 111)                 \
  X(WHERE, 109, 0)                        \
  X(WHILE, 119, 93)

#define BUILTIN_NUMBER(name, number, options_type) OP_##name = (number),
typedef enum builtin { BUILTINS(BUILTIN_NUMBER) } builtin;
#undef BUILTIN_NUMBER

typedef enum activation { ACT_NONE, ACT_RELU, ACT_RELU_N1_TO_1, ACT_RELU6 } activation;
typedef enum padding { PAD_SAME, PAD_VALID } padding;

#endif
