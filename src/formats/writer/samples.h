/* A graph knows all its sizes, but a file may leave some free. So a model is drafted at several
 * sizes of its free axes, and what differs between the drafts is made to follow the inputs. */
#ifndef INLAY_FORMATS_WRITER_SAMPLES_H
#define INLAY_FORMATS_WRITER_SAMPLES_H

#include "formats/writer/draft.h"
#include "model/model.h"

/* A symbol is a size that one or more free axes share. */
enum { MOST_SYMBOLS = 8, NEARBY_SAMPLES = 3 };

static inline int sample_count(int symbol_count) { return symbol_count + 2 + NEARBY_SAMPLES; }

/* A comparison or a division of integers that tracing settled, and which the draft does not show.
 */
typedef struct draft_decision {
  int function;
  int64_t operands[2];
} draft_decision;

typedef struct draft_sample {
  inlay_builder b; /* First, so that its `fold` can find the rest. */
  inlay_graph graph;
  inlay_error error;
  draft d;
  int64_t sizes[MOST_SYMBOLS];
  INLAY_LIST(draft_decision) decisions;
} draft_sample;

typedef struct draft_source {
  inlay_pool *pool;
  const inlay_program *program;
  inlay_entry entry;
  const inlay_tensor *ports; /* The inputs, and then the outputs. */
} draft_source;

/* Traces and drafts into a zeroed sample, whose builder tells how that went. */
void inlay_draft_sample(draft_sample *sample, const draft_source *source, const inlay_shape *shapes,
                        bool is_one_of_several);

/* Makes the first sample's draft serve all sizes, or fails its builder. Sample 1 + i differs from
 * it in symbol i alone, and the rest, which check what those suggest, in every symbol: one is far
 * larger, and the nearby ones have the sizes that come next after the first's. */
void inlay_free_sizes(draft_sample *samples, int symbol_count);

#endif
