/* Models at and past each limit. Each is tried in a process with little memory and CPU time, on a
 * thread with a small stack. */
#include <inlay/compile.h>
#include <inlay/convert.h>
#include <inlay/train.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runner/host.h"
#include "savedmodel/models.h"
#include "support/control.h"

/* A sanitizer reserves terabytes, and pads each frame. */
#if SANITIZED
enum { STACK_KIB = 1024, MEMORY_MIB = 0, CPU_SECONDS = 60 };
#else
enum { STACK_KIB = 128, MEMORY_MIB = 768, CPU_SECONDS = 10 };
#endif

typedef enum { TO_RUN, TO_COMPILE, TO_CONVERT, TO_TRAIN, USES } use;

typedef struct trial {
  const char *path, *output;
  use use;
  inlay_error error;
} trial;

static bool discard(void *context, const char *file, const void *data, size_t bytes) {
  (void)context, (void)file, (void)data, (void)bytes;
  return true;
}

static void *use_model(void *context) {
  trial *t = context;
  inlay_model *model = inlay_model_open(t->path, &t->error);
  if (!model) return NULL;
  inlay_compile_options options = INLAY_COMPILE_OPTIONS_INIT;
  options.name = "m";
  inlay_session *session = t->use == TO_RUN ? inlay_session_create(model, NULL, &t->error) : NULL;
  if (session) inlay_session_run(session, &t->error);
  if (t->use == TO_COMPILE)
    inlay_model_compile(model, &options, &(inlay_writer){discard, NULL}, &t->error);
  if (t->use == TO_CONVERT) inlay_model_convert(model, NULL, t->output, &t->error);
  if (t->use == TO_TRAIN) inlay_trainer_create(model, NULL, NULL, &t->error);
  return NULL;
}

static bool use_under_caps(trial *t) {
  const rlim_t memory = (rlim_t)MEMORY_MIB << 20;
  pthread_attr_t small;
  pthread_t thread;
  signal(SIGSEGV, SIG_DFL); /* cmocka would go on testing. */
  return setrlimit(RLIMIT_CPU, &(struct rlimit){CPU_SECONDS, CPU_SECONDS}) == 0 &&
         (!memory || setrlimit(RLIMIT_AS, &(struct rlimit){memory, memory}) == 0) &&
         pthread_attr_init(&small) == 0 &&
         pthread_attr_setstacksize(&small, STACK_KIB << 10) == 0 &&
         pthread_create(&thread, &small, use_model, t) == 0 && pthread_join(thread, NULL) == 0;
}

static void expect_outcome(const char *path, use how, inlay_status status, const char *mention) {
  trial *t = mmap(NULL, sizeof *t, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  assert_true(t != MAP_FAILED);
  *t = (trial){path, path_in_folder("output.tflite"), how, {INLAY_OK, ""}};
  pid_t child = fork();
  if (!child) _exit(!use_under_caps(t));
  int ending;
  assert_int_equal(waitpid(child, &ending, 0), child);
  inlay_error error = t->error;
  munmap(t, sizeof *t);
  EXPECT(ending == 0, "use %d ends with status %#x", how, ending);
  EXPECT(status || !error.status, "use %d: %s", how, error.message);
  if (status) expect_error(&error, status, mention);
}

static const char *saved(const subgraph *g) { return save_graph(g, "m.tflite"); }

/* A tensor with no room for values. */
static tensor *vast(tensor *t, ints shape) { return t->shape = shape, t; }

static tensor *trainable_input(subgraph *g) { return dense_layer(floats(g, SHAPE(1, 2)), 2); }

TEST(the_size_of_a_file) {
  const char *path = temporary_file("", 0);
  if (truncate(path, ((off_t)64 << 30) + 1) != 0) skip();
  expect_outcome(path, TO_RUN, INLAY_LIMIT, "limit of 64 GiB");
}

TEST(the_rank_and_size_of_a_tensor) {
  subgraph *g = new_graph();
  tensor *x = floats(g, SHAPE(1, 1, 1, 1, 1, 1, 1, 1));
  add_op(OP_EXPAND_DIMS, TENSORS(x, add_scalar(g, INLAY_INT32, 0)),
         TENSORS(add_output(add_tensor(g, INLAY_FLOAT32, SCALAR), NULL)));
  expect_outcome(saved(g), TO_RUN, INLAY_LIMIT, "limit of 8 axes");
  vast(x, SHAPE(1 << 15, 1 << 14));
  expect_outcome(saved(g), TO_RUN, INLAY_LIMIT, "limit of 2 GiB for one tensor");
}

TEST(planned_memory) {
  subgraph *g = new_graph();
  for (int i = 0; i < 17; i++) add_output(unary(OP_NEG, floats(g, SCALAR)), NULL);
  for (int i = 0; i < g->input_count; i++) vast(g->inputs[i].tensor, SHAPE(1 << 28));
  expect_outcome(saved(g), TO_RUN, INLAY_LIMIT, "34 GiB, past the limit of 32 GiB");
  expect_outcome(saved(g), TO_COMPILE, INLAY_LIMIT, "limit of 32 GiB");
}

/* Each subgraph but the last has `width` branches, of which one arm is the next subgraph. */
static subgraph *nested_branches(int depth, int width) {
  subgraph *outermost = new_graph(), *leaf = add_subgraph(outermost->builder, "leaf");
  add_input(leaf, NULL, INLAY_BOOL, SCALAR);
  add_output(unary(OP_NEG, floats(leaf, SHAPE(1, 2))), NULL);
  for (int level = 0; level < depth; level++) {
    subgraph *g = level ? add_subgraph(outermost->builder, "inner") : outermost;
    tensor *flag = add_input(g, NULL, INLAY_BOOL, SCALAR);
    tensor *x = level ? floats(g, SHAPE(1, 2)) : trainable_input(g);
    for (int i = 0; i < width; i++) {
      tensor *y = add_tensor(g, INLAY_FLOAT32, x->shape);
      operation *op = add_op(OP_IF, TENSORS(flag, flag, x), TENSORS(y));
      option_int(op, 0, leaf->index);
      option_int(op, 1, level + 1 < depth ? level + 2 : leaf->index);
      x = y;
    }
    add_output(x, NULL);
  }
  return outermost;
}

TEST(subgraphs) {
  subgraph *recursive = nested_branches(3, 1);
  recursive->builder->subgraphs[3]->ops[0]->options[1].bits = 2;
  for (use how = TO_RUN; how < USES; how++) {
    expect_outcome(saved(nested_branches(16, 1)), how, INLAY_OK, NULL);
    expect_outcome(saved(nested_branches(17, 1)), how, INLAY_UNSUPPORTED, "limit of 16");
    expect_outcome(saved(recursive), how, INLAY_UNSUPPORTED, "recursive");
    expect_outcome(saved(nested_branches(16, 8)), how, INLAY_LIMIT, "limit of 1000000 ops");
  }
  expect_outcome(saved(nested_branches(20000, 1)), TO_RUN, INLAY_UNSUPPORTED, "limit of 16");
}

/* A model that reads a variable. Returns the subgraph that sets it up, all of which is folded. */
static subgraph *with_set_up(void) {
  subgraph *g = new_graph();
  add_output(read_variable(add_variable(g, "v", SCALAR, NULL)), NULL);
  return g->builder->subgraphs[1];
}

static tensor *square_of_ones(subgraph *g, int side) {
  tensor *y = add_tensor(g, INLAY_FLOAT32, SCALAR);
  add_op(OP_FILL, TENSORS(add_ints(g, INTS(side, side)), add_scalar(g, INLAY_FLOAT32, 1)),
         TENSORS(y));
  return y;
}

TEST(folding) {
  subgraph *g = with_set_up();
  square_of_ones(g, 20000);
  expect_outcome(saved(g), TO_RUN, INLAY_LIMIT, "constants unfold to past the limit of 1 GiB");

  g = with_set_up();
  tensor *x = square_of_ones(g, 4100);
  add_op(OP_BATCH_MATMUL, TENSORS(x, x), TENSORS(add_tensor(g, INLAY_FLOAT32, SCALAR)));
  expect_outcome(saved(g), TO_RUN, INLAY_LIMIT, "work on its constants is past the limit of 8 GiB");

  /* Its buffers are small, but each seed hashes every row. */
  g = with_set_up();
  x = add_tensor(g, INLAY_FLOAT32, SCALAR);
  add_op(OP_RESHAPE, TENSORS(square_of_ones(g, 1024), add_ints(g, INTS(1 << 20, 1))), TENSORS(x));
  option_byte(add_op(OP_LSH_PROJECTION, TENSORS(x, x), TENSORS(add_tensor(g, INLAY_INT32, SCALAR))),
              0, 1);
  expect_outcome(saved(g), TO_RUN, INLAY_LIMIT, "work on its constants is past the limit of 8 GiB");
}

TEST(an_endless_loop_among_constants) {
  subgraph *g = with_set_up(), *same = add_subgraph(g->builder, "same");
  add_output(add_input(same, NULL, INLAY_BOOL, SCALAR), NULL);
  operation *op = add_op(OP_WHILE, TENSORS(add_scalar(g, INLAY_BOOL, 1)),
                         TENSORS(add_tensor(g, INLAY_BOOL, SCALAR)));
  option_int(op, 0, same->index);
  option_int(op, 1, same->index);
  expect_outcome(saved(g), TO_RUN, INLAY_LIMIT, "limit of 1000000 ops");
}

/* In `nodes`, each %1$d is the number of the function below. */
static const char *nested_functions(int depth, const char *nodes) {
  const char *functions = "def f0 p a > c:y:0; c = Neg a; end;";
  for (int i = 1; i < depth; i++)
    functions = format("%s def f%d p a > c:r0:0; %s end;", functions, i, format(nodes, i - 1));
  write_model(format("%s p = bool (); x = float (); y = f%d p x; sign s x=x p=p > y=y", functions,
                     depth - 1));
  return path_in_folder("m");
}

TEST(functions) {
  const char *call = "c = f%1$d p a;", *twice = "b = f%1$d p a; c = f%1$d p b:r0:0;",
             *branch = "c = If p p a then_branch=@f0 else_branch=@f%1$d;";
  for (use how = TO_RUN; how < TO_TRAIN; how++) {
    expect_outcome(nested_functions(64, call), how, INLAY_OK, NULL);
    expect_outcome(nested_functions(17, branch), how, INLAY_OK, NULL);
  }
  expect_outcome(nested_functions(65, call), TO_RUN, INLAY_LIMIT, "limit of 64");
  expect_outcome(nested_functions(64, branch), TO_RUN, INLAY_UNSUPPORTED, "limit of 16");
  expect_outcome(nested_functions(3, "b = f%1$d p a; c = f2 p a ^b;"), TO_RUN, INLAY_UNSUPPORTED,
                 "recursive");
  expect_outcome(nested_functions(60, twice), TO_RUN, INLAY_LIMIT, "limit of 128 MiB");
}

/* A frozen graph, with an attribute that holds a function, with an attribute that holds... */
static const char *nested_text(int functions) {
  const char *value = "";
  for (int i = 0; i < functions; i++) value = format("func { attr { value { %s } } }", value);
  write_text("g.pbtxt", graph_def("x = float ()"));
  write_text("g.pbtxt",
             format("%s node { name: 'y' op: 'Neg' input: 'x' attr { key: 'a' value { %s } } }",
                    text_of("g.pbtxt"), value));
  return path_in_folder("g.pbtxt");
}

TEST(messages) {
  expect_outcome(nested_text(32), TO_RUN, INLAY_OK, NULL);
  expect_outcome(nested_text(33), TO_RUN, INLAY_LIMIT, "limit of 100 levels");

  enum { VALUE_FUNCTION = 10, ATTRIBUTE = 2, VALUE = 2, NODE_ATTRIBUTE = 5, LEVELS = 3 * 600 };
  static const int fields[] = {VALUE, ATTRIBUTE, VALUE_FUNCTION};
  wire inner = {0}, node = {0}, graph = {0};
  for (int i = 0; i <= LEVELS; i++) {
    wire outer = {0};
    put_bytes_field(&outer, fields[i % 3], inner.data ? inner.data : "", inner.bytes);
    inner = outer;
  }
  put_bytes_field(&node, 1, "y", 1);
  put_bytes_field(&node, 2, "Neg", 3);
  put_bytes_field(&node, NODE_ATTRIBUTE, inner.data, inner.bytes);
  put_bytes_field(&graph, 1, node.data, node.bytes);
  write_bytes("g.pb", graph.data, graph.bytes);
  expect_outcome(path_in_folder("g.pb"), TO_RUN, INLAY_BAD_MODEL, "");
}

/* Here it is the inputs that never come. */
TEST(the_timeout_covers_loading) {
  save_echo_model(INLAY_FLOAT32, SCALAR);
  expect_failure("mkfifo x.csv; inlay run m.tflite --inputs x.csv --timeout 0.1", 1,
                 "m.tflite: loading and planning passed the deadline of 2 seconds");
}

TEST_MAIN(CASE(the_size_of_a_file), CASE(the_rank_and_size_of_a_tensor), CASE(planned_memory),
          CASE(subgraphs), CASE(folding), CASE(an_endless_loop_among_constants), CASE(functions),
          CASE(messages), CASE(the_timeout_covers_loading))
