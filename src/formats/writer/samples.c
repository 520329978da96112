#include "formats/writer/samples.h"

#include "formats/writer/emit.h"
#include "ops/map.h"

static int64_t integer_at(const inlay_value *value, int64_t index) {
  index %= inlay_count(value);
  return value->form.type == INLAY_INT32 ? ((const int32_t *)value->data)[index]
                                         : ((const int64_t *)value->data)[index];
}

/* No list of sizes is longer than a shape, and every symbol is larger than that. */
static void record_decisions(draft_sample *sample, const inlay_node *node) {
  static const map_function deciding[] = {FN_LESS, FN_AT_MOST, FN_EQUAL,     FN_NOT_EQUAL, FN_MIN,
                                          FN_MAX,  FN_DIV,     FN_FLOOR_DIV, FN_FLOOR_MOD};
  int64_t count = inlay_count(node->outputs[0]);
  if (node->input_count != 2 || !node->inputs[0] || count > INLAY_MAX_RANK) return;
  inlay_type type = node->inputs[0]->form.type;
  if (type != INLAY_INT32 && type != INLAY_INT64) return;
  for (size_t i = 0; i < INLAY_COUNT(deciding); i++)
    for (int j = 0; inlay_is_function(node, deciding[i]) && j < count; j++) {
      draft_decision decision = {deciding[i],
                                 {integer_at(node->inputs[0], j), integer_at(node->inputs[1], j)}};
      (void)INLAY_APPEND(&sample->b, sample->decisions, decision);
    }
}

/* A weight that is rearranged or scaled keeps its source, and so its name. */
static void fold(inlay_builder *b, inlay_node *node) {
  inlay_fold_node(b, node);
  if (!inlay_ok(b)) return;
  inlay_value *output = node->outputs[0];
  for (int i = 0; i < node->input_count && output->source.function < 0; i++)
    if (node->inputs[i] && inlay_count(node->inputs[i]) == inlay_count(output))
      output->source = node->inputs[i]->source;
  record_decisions((draft_sample *)b, node);
}

void inlay_draft_sample(draft_sample *sample, const draft_source *source, const inlay_shape *shapes,
                        bool is_one_of_several) {
  inlay_builder *b = &sample->b;
  sample->graph.pool = source->pool;
  *b =
      (inlay_builder){.graph = &sample->graph,
                      .origin = INLAY_NO_ORIGIN,
                      .fold = fold,
                      .fold_isa = INLAY_ISA_PORTABLE, /* So that every host writes the same file. */
                      .folds_large = is_one_of_several,
                      .file_bytes = (int64_t)source->program->info.file_bytes,
                      .error = &sample->error};
  sample->d = (draft){.b = b,
                      .label = "",
                      .signature = source->entry.signature,
                      .is_one_of_several = is_one_of_several};
  const inlay_trace_request request = {.function = source->entry.function,
                                       .results = source->entry.results,
                                       .result_count = source->entry.result_count,
                                       .input_shapes = shapes};
  inlay_segment segment;
  inlay_expect_support(b, source->program, request.function);
  if (inlay_ok(b)) inlay_trace(b, source->program, &request, &segment);
  if (!inlay_ok(b)) return;
  if (segment.ending == INLAY_RETURNS) {
    inlay_emit_model(&(emitter){.d = &sample->d, .program = source->program}, source->ports);
    return;
  }
  b->origin = segment.cause;
  inlay_refuse(b, INLAY_UNSUPPORTED,
               "%s, and converting needs every shape; fix the shape in the model, or use the model "
               "unconverted",
               segment.reason);
}
