/* A subgraph's tensors over a session.
 *
 * An input or output normally points at the session's own memory, so a run copies nothing. One that
 * points elsewhere is copied in or out. So it is with those whose place in the session can move
 * while TensorFlow Lite's would stay: they are dynamic here, and have memory of their own. */
#include "internal.h"

typedef struct slot {
  bool is_input, is_output;
  TfLiteCustomAllocation lent; /* The program's memory for the tensor. */
  void *shown;                 /* The session's memory that it was last pointed at. */
} slot;

static const reporter *reporter_of(const subgraph *g) { return &g->interpreter->options->reporter; }

void free_subgraph(subgraph *g) {
  if (!g) return;
  inlay_session_free(g->session);
  for (int i = 0; g->tensors && i < g->info->tensor_count; i++) TfLiteTensorFree(&g->tensors[i]);
  free(g->tensors);
  free(g->slots);
  free(g->shapes);
  free(g->variables);
  free(g);
}

static bool mirror_subgraph(subgraph *g, int index) {
  const inlay_subgraph_info *info = g->info = inlay_model_subgraph(g->interpreter->opened, index);
  g->tensors = calloc(info->tensor_count + 1, sizeof *g->tensors);
  g->slots = calloc(info->tensor_count + 1, sizeof *g->slots);
  g->variables = calloc(info->tensor_count + 1, sizeof *g->variables);
  g->shapes = calloc(info->input_count + 1, sizeof *g->shapes);
  if (!g->tensors || !g->slots || !g->variables || !g->shapes) return false;
  for (int i = 0; i < info->tensor_count; i++) {
    if (!mirror_tensor(&g->tensors[i], inlay_model_tensor(g->interpreter->opened, index, i)))
      return false;
    if (g->tensors[i].is_variable) g->variables[g->variable_count++] = i;
  }
  for (int i = 0; i < info->input_count; i++) {
    TfLiteTensor *input = &g->tensors[info->inputs[i]];
    g->slots[info->inputs[i]].is_input = true;
    g->takes_strings |= input->type == kTfLiteString;
    if (input->allocation_type != kTfLiteMmapRo) continue;
    input->allocation_type = kTfLiteArenaRw;
    input->data.data = NULL;
  }
  /* An output that is also an input, a constant or a variable has its value already. */
  for (int i = 0; i < info->output_count; i++) {
    const TfLiteTensor *output = &g->tensors[info->outputs[i]];
    slot *s = &g->slots[info->outputs[i]];
    s->is_output = !s->is_input && !output->data.data && !output->is_variable;
  }
  return true;
}

subgraph *find_subgraph(TfLiteInterpreter *interpreter, const inlay_signature_info *signature) {
  int index = signature ? signature->subgraph : 0;
  if (interpreter->subgraphs[index]) return interpreter->subgraphs[index];
  subgraph *g = malloc(sizeof *g);
  if (g)
    *g = (subgraph){.interpreter = interpreter, .signature = signature ? signature->name : NULL};
  if (g && mirror_subgraph(g, index)) return interpreter->subgraphs[index] = g;
  free_subgraph(g);
  return report_no_memory(&interpreter->options->reporter), NULL;
}

TfLiteStatus resize_input(subgraph *g, TfLiteTensor *input, const int *dims, int rank) {
  if (rank < 0 || rank > INLAY_MAX_RANK || (rank && !dims))
    return report(reporter_of(g), "cannot resize tensor '%s': give the sizes of 0 to %d axes",
                  input->name, INLAY_MAX_RANK);
  if (TfLiteIntArrayEqualsArray(input->dims, rank, dims)) return kTfLiteOk;
  TfLiteIntArray *copy = TfLiteIntArrayCreate(rank);
  if (copy && rank) memcpy(copy->data, dims, rank * sizeof *dims);
  TRY(resize_tensor(input, copy, reporter_of(g)));
  g->is_ready = false;
  return kTfLiteOk;
}

/* This only saves the copies, so it may fail. A failure must not leave an earlier loan bound. */
static void bind_lent(subgraph *g) {
  for (int i = 0; i < g->info->input_count; i++) {
    TfLiteCustomAllocation lent = g->slots[g->info->inputs[i]].lent;
    if (lent.data &&
        inlay_session_bind_input(g->session, i, lent.data, lent.bytes, NULL) != INLAY_OK)
      inlay_session_bind_input(g->session, i, NULL, 0, NULL);
  }
  for (int i = 0; i < g->info->output_count; i++) {
    TfLiteCustomAllocation lent = g->slots[g->info->outputs[i]].lent;
    if (lent.data &&
        inlay_session_bind_output(g->session, i, lent.data, lent.bytes, NULL) != INLAY_OK)
      inlay_session_bind_output(g->session, i, NULL, 0, NULL);
  }
}

TfLiteStatus lend_memory(subgraph *g, int index, TfLiteCustomAllocation allocation) {
  TfLiteTensor *tensor = &g->tensors[index];
  if (!(g->slots[index].is_input || g->slots[index].is_output) || tensor->type == kTfLiteString)
    return report(
        reporter_of(g),
        "tensor %d '%s' cannot have a custom allocation; only inputs and outputs of numbers can",
        index, tensor->name);
  TfLiteTensorDataFree(tensor);
  tensor->allocation_type = kTfLiteCustom;
  tensor->data.data = allocation.data;
  g->slots[index].lent = allocation;
  if (allocation.bytes < tensor->bytes) g->is_ready = false;
  if (g->is_ready) bind_lent(g);
  return kTfLiteOk;
}

/* ---- Allocating ------------------------------------------------------------------------------ */

static bool is_cancelled(void *interpreter) {
  return atomic_load(&((TfLiteInterpreter *)interpreter)->cancelled);
}

static TfLiteStatus start_session(subgraph *g) {
  TfLiteInterpreter *interpreter = g->interpreter;
  const TfLiteInterpreterOptions *given = interpreter->options;
  inlay_session_options options = INLAY_SESSION_OPTIONS_INIT;
  options.signature = g->signature;
  if (given->threads > options.threads) options.threads = given->threads;
  if (given->xnnpack_threads > options.threads) options.threads = given->xnnpack_threads;
  options.share_state = interpreter->first_session;
  options.plan_later = true;
  inlay_error error;
  g->session = inlay_session_create(interpreter->opened, &options, &error);
  if (!g->session) return report_error(reporter_of(g), &error);
  if (!interpreter->first_session) interpreter->first_session = g->session;
  if (given->can_cancel)
    inlay_execution_set_poll(inlay_session_execution(g->session), is_cancelled, interpreter);
  return kTfLiteOk;
}

static TfLiteStatus resize_session(subgraph *g) {
  for (int i = 0; i < g->info->input_count; i++) {
    g->shapes[i].index = i;
    TRY(read_shape(&g->tensors[g->info->inputs[i]], &g->shapes[i], reporter_of(g)));
  }
  inlay_error error;
  if (inlay_session_resize(g->session, g->shapes, g->info->input_count, &error) == INLAY_OK)
    return kTfLiteOk;
  return report_error(reporter_of(g), &error);
}

static TfLiteStatus check_lent(const subgraph *g, int index, size_t bytes) {
  if (bytes <= g->slots[index].lent.bytes) return kTfLiteOk;
  return report(reporter_of(g),
                "the custom allocation for tensor %d '%s' has %zu bytes, but needs %zu", index,
                g->tensors[index].name, g->slots[index].lent.bytes, bytes);
}

/* Gives a tensor the port's shape, and its memory too unless the program has put its own there. */
static TfLiteStatus show_port(subgraph *g, int index, const inlay_tensor *port) {
  TfLiteTensor *tensor = &g->tensors[index];
  slot *s = &g->slots[index];
  if (s->lent.data) TRY(check_lent(g, index, inlay_tensor_bytes(port)));
  if (!mirror_shape(tensor, port)) return report_no_memory(reporter_of(g));
  tensor->bytes = inlay_tensor_bytes(port);
  if (s->lent.data || (tensor->data.data && tensor->data.data != s->shown)) return kTfLiteOk;
  tensor->data.data = s->shown = inlay_tensor_data(port);
  return kTfLiteOk;
}

static TfLiteStatus place_port(subgraph *g, int index, const inlay_tensor *port, bool is_sized) {
  TfLiteTensor *tensor = &g->tensors[index];
  if (g->slots[index].lent.data) return is_sized ? show_port(g, index, port) : kTfLiteOk;
  /* Longer strings make the session plan again. */
  if (is_sized && !g->takes_strings && tensor->allocation_type != kTfLiteDynamic)
    return show_port(g, index, port);
  bool placed = make_dynamic(tensor) &&
                (!is_sized || g->slots[index].is_input || mirror_elements(tensor, port));
  return placed ? kTfLiteOk : report_no_memory(reporter_of(g));
}

static void show_variables(subgraph *g) {
  for (int i = 0; i < g->variable_count; i++)
    if (!g->slots[g->variables[i]].is_input)
      g->tensors[g->variables[i]].data.data =
          inlay_tensor_data(inlay_session_variable_tensor(g->session, g->variables[i]));
}

static TfLiteStatus plan(subgraph *g) {
  TRY(resize_session(g));
  /* The old memory is gone, whatever fails below. */
  for (int i = 0; i < g->info->tensor_count; i++)
    if (g->tensors[i].allocation_type == kTfLiteArenaRw) g->tensors[i].data.data = NULL;
  for (int i = 0; i < g->info->input_count; i++)
    TRY(place_port(g, g->info->inputs[i], inlay_session_input(g->session, i), true));
  bool is_sized = !inlay_session_describe(g->session)->is_partial;
  for (int i = 0; i < g->info->output_count; i++)
    if (g->slots[g->info->outputs[i]].is_output)
      TRY(place_port(g, g->info->outputs[i], inlay_session_output(g->session, i), is_sized));
  bind_lent(g);
  show_variables(g);
  inlay_session_reset_variable_tensors(g->session);
  return kTfLiteOk;
}

/* Programs that feed back a state rely on an input that was not resized to keep its elements. */
static TfLiteStatus plan_keeping_inputs(subgraph *g, void **kept) {
  for (int i = 0; i < g->info->input_count; i++) {
    const TfLiteTensor *input = &g->tensors[g->info->inputs[i]];
    if (input->allocation_type != kTfLiteArenaRw || !input->data.data) continue;
    if (!(kept[i] = malloc(input->bytes + 1))) return report_no_memory(reporter_of(g));
    memcpy(kept[i], input->data.data, input->bytes);
  }
  TRY(plan(g));
  for (int i = 0; i < g->info->input_count; i++) {
    TfLiteTensor *input = &g->tensors[g->info->inputs[i]];
    if (kept[i]) TfLiteTensorCopyFromBuffer(input, kept[i], input->bytes);
  }
  return kTfLiteOk;
}

TfLiteStatus allocate_tensors(subgraph *g) {
  if (g->is_ready) return kTfLiteOk;
  if (!g->session) TRY(start_session(g));
  void **kept = (void **)calloc(g->info->input_count + 1, sizeof *kept);
  if (!kept) return report_no_memory(reporter_of(g));
  TfLiteStatus status = plan_keeping_inputs(g, kept);
  for (int i = 0; i < g->info->input_count; i++) free(kept[i]);
  free((void *)kept);
  g->is_ready = status == kTfLiteOk;
  return status;
}

/* ---- Running --------------------------------------------------------------------------------- */

/* Writing strings may change an input's shape, and the room that it needs. */
static TfLiteStatus fit_strings(subgraph *g) {
  TRY(resize_session(g));
  for (int i = 0; i < g->info->input_count; i++) {
    const TfLiteTensor *input = &g->tensors[g->info->inputs[i]];
    if (input->type != kTfLiteString) continue;
    size_t longest;
    inlay_error error;
    TRY(measure_strings(input, &longest, reporter_of(g)));
    if (inlay_session_reserve_strings(g->session, i, longest, &error) != INLAY_OK)
      return report_error(reporter_of(g), &error);
  }
  return kTfLiteOk;
}

static TfLiteStatus copy_in(subgraph *g, int i) {
  const TfLiteTensor *input = &g->tensors[g->info->inputs[i]];
  const inlay_tensor *port = inlay_session_input(g->session, i);
  if (input->data.data == inlay_tensor_data(port)) return kTfLiteOk;
  if (input->type == kTfLiteString) {
    const char *text;
    for (int j = 0, length; TfLiteOpaqueTensorGetString(input, j, &text, &length) == kTfLiteOk; j++)
      inlay_session_set_string(g->session, i, j, text, length, NULL);
    return kTfLiteOk;
  }
  if (TfLiteTensorCopyToBuffer(input, inlay_tensor_data(port), inlay_tensor_bytes(port)) ==
      kTfLiteOk)
    return kTfLiteOk;
  return report(reporter_of(g),
                "input '%s' does not hold the %zu bytes that were allocated for it; resize it and "
                "allocate tensors again",
                input->name, inlay_tensor_bytes(port));
}

static TfLiteStatus copy_out(subgraph *g, int i) {
  int index = g->info->outputs[i];
  TfLiteTensor *output = &g->tensors[index];
  const inlay_tensor *port = inlay_session_output(g->session, i);
  if (!g->slots[index].is_output) return kTfLiteOk;
  if (output->allocation_type == kTfLiteDynamic)
    return mirror_elements(output, port) ? kTfLiteOk : report_no_memory(reporter_of(g));
  TRY(show_port(g, index, port));
  if (output->data.data == inlay_tensor_data(port)) return kTfLiteOk;
  return TfLiteTensorCopyFromBuffer(output, inlay_tensor_data(port), output->bytes);
}

TfLiteStatus invoke(subgraph *g) {
  if (!g->is_ready)
    return report(reporter_of(g),
                  "cannot invoke the model until its tensors are allocated, which is needed again "
                  "after a resize");
  if (g->interpreter->options->can_cancel) atomic_store(&g->interpreter->cancelled, false);
  if (g->takes_strings) TRY(fit_strings(g));
  for (int i = 0; i < g->info->input_count; i++) TRY(copy_in(g, i));
  inlay_error error;
  if (inlay_session_run(g->session, &error) != INLAY_OK)
    return report_error(reporter_of(g), &error);
  for (int i = 0; i < g->info->output_count; i++) TRY(copy_out(g, i));
  show_variables(g);
  return kTfLiteOk;
}
