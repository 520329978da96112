/* inlay: load a model and run it inside your program. This header is the reference manual.
 *
 *   inlay_error error;
 *   inlay_model *model = inlay_model_open("policy.tflite", &error);
 *   inlay_session *session = model ? inlay_session_create(model, NULL, &error) : NULL;
 *   if (!session) return puts(error.message), 1;
 *
 *   int index = inlay_session_input_index(session, "callee_users");
 *   int64_t *users = inlay_tensor_data(inlay_session_input(session, index));
 *   *users = 3;
 *   if (inlay_session_run(session, &error) != INLAY_OK) puts(error.message);
 *   const int64_t *decision = inlay_tensor_data(inlay_session_output(session, 0));
 *
 *   inlay_session_free(session);
 *   inlay_model_free(model);
 *
 * Rules that hold for every function:
 * - The library never aborts, exits or prints, and has no mutable global state.
 * - `error` may be NULL. It is written only on failure.
 * - A function that only asks a question accepts a NULL handle or an index out of range, and
 *   answers NULL, 0 or -1. Freeing NULL does nothing.
 * - A returned string or array belongs to the handle that it came from, and lives as long.
 * - Start an options struct from its _INIT macro. It records the struct's size, so that a program
 *   keeps working when a later release adds fields. */
#ifndef INLAY_INLAY_H
#define INLAY_INLAY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#if defined(__GNUC__)
#define INLAY_API __attribute__((visibility("default")))
#else
#define INLAY_API
#endif

#define INLAY_VERSION "0.1.0"

/* The version of the library that is linked, which may be newer than INLAY_VERSION. */
INLAY_API const char *inlay_version(void);

/* ---- Errors ---------------------------------------------------------------------------------- */

typedef enum inlay_status {
  INLAY_OK = 0,
  INLAY_NO_MEMORY = 1,    /* The allocator refused, or the host's arena is too small. */
  INLAY_IO_ERROR = 2,     /* A file could not be opened, read or written. */
  INLAY_BAD_MODEL = 3,    /* The file is damaged, or is not a model. */
  INLAY_UNSUPPORTED = 4,  /* The model is valid, but needs an op or a type that inlay lacks. */
  INLAY_BAD_ARGUMENT = 5, /* The call was wrong: an unknown name, a bad index, a NULL handle. */
  INLAY_BAD_SHAPE = 6,    /* An op's operands do not fit together. */
  INLAY_BAD_DATA = 7,     /* A run met a fault in the values, such as an index out of range. */
  INLAY_LIMIT = 8,        /* The model is past a stated limit, which the message names. */
  INLAY_CANCELLED = 9,    /* The host stopped the run; see execution.h. */
  INLAY_TIMED_OUT = 10    /* The run passed the host's deadline. */
} inlay_status;

typedef struct inlay_error {
  inlay_status status;
  char message[1020]; /* One line: the file, the tensor or op, the cause, and what to do. */
} inlay_error;

/* ---- Memory ---------------------------------------------------------------------------------- */

/* A host's allocator. A model and its sessions take all their memory from it, on whichever thread
 * calls them. `allocate` returns `bytes` (never 0) aligned to `alignment` (a power of two, at most
 * INLAY_ALIGNMENT), or NULL. `release` is given the size that was asked for. */
typedef struct inlay_allocator {
  void *(*allocate)(void *context, size_t bytes, size_t alignment);
  void (*release)(void *context, void *memory, size_t bytes);
  void *context;
} inlay_allocator;

#define INLAY_ALIGNMENT 64

/* ---- Tensors --------------------------------------------------------------------------------- */

/* Elements are stored row-major, unpadded, in the host's byte order. A bool is one byte. */
typedef enum inlay_type {
  INLAY_TYPE_UNKNOWN = 0,
  INLAY_FLOAT32 = 1,
  INLAY_FLOAT16 = 2,
  INLAY_BFLOAT16 = 3,
  INLAY_FLOAT64 = 4,
  INLAY_INT8 = 5,
  INLAY_INT16 = 6,
  INLAY_INT32 = 7,
  INLAY_INT64 = 8,
  INLAY_UINT8 = 9,
  INLAY_UINT16 = 10,
  INLAY_UINT32 = 11,
  INLAY_UINT64 = 12,
  INLAY_BOOL = 13,
  INLAY_COMPLEX64 = 14,
  INLAY_COMPLEX128 = 15,
  INLAY_STRING = 16,
  INLAY_INT4 = 17, /* Such a tensor is held, and reported, as int8. */
  INLAY_RESOURCE = 18,
  INLAY_VARIANT = 19
} inlay_type;

/* NumPy's name for the type, such as "float32". */
INLAY_API const char *inlay_type_name(inlay_type type);

/* Bytes in one element, or 0 for a type whose elements have no whole, fixed size. */
INLAY_API size_t inlay_type_size(inlay_type type);

#define INLAY_MAX_RANK 8

/* real = scales[i] * (stored - zero_points[i]), where i is the index along `axis`, or 0 when
 * `count` is 1. */
typedef struct inlay_quantization {
  int count;
  int axis;
  const float *scales;
  const int32_t *zero_points;
} inlay_quantization;

/* A named array. It belongs to its session or model, and is never freed by the host. */
typedef struct inlay_tensor inlay_tensor;

/* The name in the signature if there is one, otherwise the name in the file, which may be "". */
INLAY_API const char *inlay_tensor_name(const inlay_tensor *tensor);

/* The tensor's own name in the file, such as "serving_default_x:0". */
INLAY_API const char *inlay_tensor_source_name(const inlay_tensor *tensor);

INLAY_API inlay_type inlay_tensor_type(const inlay_tensor *tensor);
INLAY_API int inlay_tensor_rank(const inlay_tensor *tensor);

/* The size of each axis; there are inlay_tensor_rank() of them. */
INLAY_API const int64_t *inlay_tensor_shape(const inlay_tensor *tensor);

/* Whether the model was exported with this axis unset, to be chosen by resizing. */
INLAY_API bool inlay_tensor_axis_is_free(const inlay_tensor *tensor, int axis);

/* Whether it was exported with no shape at all. Until it is resized, it is then a scalar. */
INLAY_API bool inlay_tensor_rank_is_free(const inlay_tensor *tensor);

/* Elements, and bytes, in the whole tensor. */
INLAY_API size_t inlay_tensor_count(const inlay_tensor *tensor);
INLAY_API size_t inlay_tensor_bytes(const inlay_tensor *tensor);

/* NULL unless the tensor is quantized. */
INLAY_API const inlay_quantization *inlay_tensor_quantization(const inlay_tensor *tensor);

/* The elements of a session's input or output. The pointer stays the same from run to run, until
 * an input is resized or this tensor is bound. An output holds a result only after a run that
 * succeeded, and until the next run starts.
 *
 * In some models a shape depends on data, as after WHERE; inlay_plan_info.is_partial tells. There
 * each run gives the outputs new shapes and new pointers, so fetch both after it. Until a run has
 * succeeded they have the shape [0], and they cannot be bound. */
INLAY_API void *inlay_tensor_data(const inlay_tensor *tensor);

/* ---- Instruction sets ------------------------------------------------------------------------ */

/* On one instruction set a model gives the same bits on every run. Between them, float results
 * differ by rounding. */
typedef enum inlay_isa {
  INLAY_ISA_BEST = 0, /* The fastest that this CPU has. */
  INLAY_ISA_PORTABLE = 1,
  INLAY_ISA_AVX2 = 2,
  INLAY_ISA_AVX512 = 3,
  INLAY_ISA_NEON = 4,
  /* These add a dot product of bytes, which speeds up quantized models and changes no result. */
  INLAY_ISA_AVX512_VNNI = 5,
  INLAY_ISA_NEON_DOT = 6
} inlay_isa;

/* "best", "portable", "avx2", "avx512", "neon", "avx512vnni" or "neondot"; NULL for any other
 * value. */
INLAY_API const char *inlay_isa_name(inlay_isa isa);

/* Whether this build has the kernels and this CPU can run them. */
INLAY_API bool inlay_isa_available(inlay_isa isa);

/* What INLAY_ISA_BEST stands for here. */
INLAY_API inlay_isa inlay_isa_best(void);

/* ---- Models ---------------------------------------------------------------------------------- */

/* A loaded file. Any number of threads may use one model at the same time. */
typedef struct inlay_model inlay_model;

typedef struct inlay_model_options {
  size_t size;
  const inlay_allocator *allocator; /* Copied. NULL selects the C library's. */
  const char *name;                 /* Copied. What errors call the model; NULL is its path. */
  /* For a SavedModel or a frozen graph. Each is a list of names with commas between, and is copied.
   * `tags` picks the meta graph; NULL is "serve". `fetches` and `feeds` name any tensors, as "node"
   * or "node:1", to be the outputs and the inputs of the model's one signature, in that order. Only
   * what the fetches need is loaded. With NULL `feeds`, the placeholders that they need are the
   * inputs. With NULL `fetches`, a SavedModel has its own signatures, and a frozen graph's outputs
   * are the nodes that nothing reads. */
  const char *tags, *feeds, *fetches;
  /* Copied. If a SavedModel has this signature, no other is loaded, and each variable that it does
   * not write is a constant. "" is the default one. With NULL, a variable that any signature writes
   * is state for them all. */
  const char *signature;
  /* Copied; see delegate.h. An op goes to the first that supports it. */
  const struct inlay_delegate *const *delegates;
  int delegate_count;
  /* Otherwise a model with TensorFlow ops that inlay lacks loads the library that the variable
   * INLAY_TENSORFLOW names; see tensorflow.h. */
  bool ignore_environment;
} inlay_model_options;

#define INLAY_MODEL_OPTIONS_INIT \
  {sizeof(inlay_model_options), NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0, false}

/* Maps a .tflite or .circle file, a SavedModel's folder or a frozen graph (.pb or .pbtxt), and
 * checks its structure. An INLAY_MINIMAL build reads only the first two. No file may be changed in
 * place while the model is open; renaming another over it is safe. An op that inlay lacks is no
 * error here, so that the model can be inspected: inlay_session_create() reports it. On failure
 * returns NULL. Release with inlay_model_free(). */
INLAY_API inlay_model *inlay_model_open(const char *path, inlay_error *error);

/* The same, with options. NULL `options` selects the defaults. */
INLAY_API inlay_model *inlay_model_open_with(const char *path, const inlay_model_options *options,
                                             inlay_error *error);

/* The same, for a binary file's bytes. They need no alignment, and are borrowed: they must stay
 * unchanged until the model is freed. */
INLAY_API inlay_model *inlay_model_from_memory(const void *data, size_t bytes,
                                               const inlay_model_options *options,
                                               inlay_error *error);

/* Free the model's sessions first. */
INLAY_API void inlay_model_free(inlay_model *model);

/* The model's named entry points. An older file may have none. */
INLAY_API int inlay_model_signature_count(const inlay_model *model);
INLAY_API const char *inlay_model_signature_name(const inlay_model *model, int index);

/* ---- Sessions -------------------------------------------------------------------------------- */

/* One signature of a model, planned, with the memory to run it. */
typedef struct inlay_session inlay_session;

typedef struct inlay_input_shape {
  int index;
  int rank;
  int64_t shape[INLAY_MAX_RANK];
} inlay_input_shape;

typedef struct inlay_session_options {
  size_t size;
  /* NULL selects a .tflite's first subgraph, or a SavedModel's "serving_default" or its only one.
   */
  const char *signature;
  int threads; /* The most that a run may use, the caller's included; see execution.h. */
  inlay_isa isa;
  /* Sampling repeats exactly for a given seed. With 0, an op that has a seed in the file draws
   * TensorFlow Lite's numbers. Give each session its own seed for independent draws. */
  uint64_t seed;
  /* Memory for inputs, outputs and intermediate results, aligned to INLAY_ALIGNMENT and borrowed
   * until the session is freed. inlay_model_arena_bytes() gives the size. NULL allocates it. */
  void *arena;
  size_t arena_bytes;
  /* Inputs that start with another shape than the file's, as for inlay_session_resize(). */
  const inlay_input_shape *shapes;
  int shape_count;
  /* A session of the same model, usually for another signature, whose variables and seed this one
   * uses too. All that share are for one thread at a time, and may be freed in any order. */
  inlay_session *share_state;
  /* Adds each tensor that the subgraph's ops compute to the outputs, after the usual ones. */
  bool all_tensors;
  /* Leaves planning to inlay_session_resize(), so that a host can look at the inputs before it
   * chooses their shapes. Until that succeeds, tensors have no data and the session cannot run. */
  bool plan_later;
  const struct inlay_execution_options *execution; /* Copied. NULL selects the defaults. */
  /* As in inlay_model_options, where NULL keeps what the model was opened with. The model reads its
   * files again for each new choice, and keeps the result until it is freed. Only sessions with the
   * same choice can share state. */
  const char *tags, *feeds, *fetches;
} inlay_session_options;

#define INLAY_SESSION_OPTIONS_INIT \
  {sizeof(inlay_session_options),  \
   NULL,                           \
   1,                              \
   INLAY_ISA_BEST,                 \
   0,                              \
   NULL,                           \
   0,                              \
   NULL,                           \
   0,                              \
   NULL,                           \
   false,                          \
   false,                          \
   NULL,                           \
   NULL,                           \
   NULL,                           \
   NULL}

/* Plans one signature of `model`; NULL `options` selects the defaults. Inputs start as zeros.
 * The session borrows `model`, which must outlive it. Sessions share its plans and weights, and
 * may run at the same time, each on one thread at a time.
 * On failure returns NULL. Release with inlay_session_free(). */
INLAY_API inlay_session *inlay_session_create(const inlay_model *model,
                                              const inlay_session_options *options,
                                              inlay_error *error);

INLAY_API void inlay_session_free(inlay_session *session);

/* Sets `*bytes` to the arena that a session with these options needs. */
INLAY_API inlay_status inlay_model_arena_bytes(const inlay_model *model,
                                               const inlay_session_options *options, size_t *bytes,
                                               inlay_error *error);

/* Inputs and outputs, in the order of the subgraph's lists. A tensor handle stays valid for the
 * life of its session. */
INLAY_API int inlay_session_input_count(const inlay_session *session);
INLAY_API int inlay_session_output_count(const inlay_session *session);
INLAY_API inlay_tensor *inlay_session_input(const inlay_session *session, int index);
INLAY_API inlay_tensor *inlay_session_output(const inlay_session *session, int index);

/* Finds a tensor by its name in the signature, its name in the file, or its position ("0", "1",
 * ...), tried in that order. Returns -1 if there is none. */
INLAY_API int inlay_session_input_index(const inlay_session *session, const char *name);
INLAY_API int inlay_session_output_index(const inlay_session *session, const char *name);

/* Computes the outputs. It leaves the inputs as they were, allocates nothing and on one thread
 * takes no lock, except that a shape which depends on data is planned when it is first met.
 * After a failure the outputs hold no result, and the session can run again. */
INLAY_API inlay_status inlay_session_run(inlay_session *session, inlay_error *error);

/* Returns everything that runs carry forward, such as variables and random generators, to its first
 * state. */
INLAY_API void inlay_session_reset(inlay_session *session);

/* Makes the host's buffer the storage of an input or output, so that the host need not copy.
 * `data` is aligned for the element type, holds at least inlay_tensor_bytes(), and is borrowed
 * until it is replaced or the session is freed. Runs never write to a bound input. A bound output
 * may not overlap another bound buffer. NULL `data` returns to the session's own storage, where an
 * input is zeros. On failure nothing changes. */
INLAY_API inlay_status inlay_session_bind_input(inlay_session *session, int index, const void *data,
                                                size_t bytes, inlay_error *error);
INLAY_API inlay_status inlay_session_bind_output(inlay_session *session, int index, void *data,
                                                 size_t bytes, inlay_error *error);

/* Gives `count` inputs new shapes at once, and plans again; the model keeps recent plans. If any
 * shape differs from the present one, every binding ends, every input becomes zeros and every data
 * pointer must be fetched again. On failure the message names the op that cannot take the shape,
 * and the session is as it was. */
INLAY_API inlay_status inlay_session_resize(inlay_session *session, const inlay_input_shape *shapes,
                                            int count, inlay_error *error);

/* ---- Strings --------------------------------------------------------------------------------- */

/* A string is any bytes, and no NUL ends it. Reach strings through these functions, not through
 * inlay_tensor_data() or binding. An input's strings start empty. */

/* Element `index` of a tensor of strings, whose length goes in `*bytes`. It lasts as
 * inlay_tensor_data() does. */
INLAY_API const char *inlay_tensor_string(const inlay_tensor *tensor, size_t index, size_t *bytes);

/* The longest string that each element can hold. An input starts with INLAY_STRING_ROOM. */
INLAY_API size_t inlay_tensor_string_room(const inlay_tensor *tensor);
#define INLAY_STRING_ROOM 124

/* Copies `text` to element `index` of an input. It allocates nothing, and fails without room. */
INLAY_API inlay_status inlay_session_set_string(inlay_session *session, int input, size_t index,
                                                const char *text, size_t bytes, inlay_error *error);

/* Gives an input room for strings of `bytes`. If it had less, that is a resize, with all the
 * effects of inlay_session_resize(), so call it before filling any input. */
INLAY_API inlay_status inlay_session_reserve_strings(inlay_session *session, int input,
                                                     size_t bytes, inlay_error *error);

#ifdef __cplusplus
}
#endif
#endif
