/* The planner's own state, shared by the files of this folder. */
#ifndef INLAY_PLAN_BUFFERS_H
#define INLAY_PLAN_BUFFERS_H

#include "base/index.h"
#include "graph/builder.h"
#include "plan/planner.h"

/* A buffer that has been put inside another has a parent. Only roots get room of their own. */
typedef struct inlay_buffer {
  inlay_region region;
  size_t bytes;
  struct inlay_buffer *parent;
  size_t offset; /* In the parent, or for a root in the arena. */
  int id;
  int index; /* As in inlay_operand; -1 until it is known. */
  const void *data;
  bool lasting;     /* `data` will outlive the graph. */
  bool holds_input; /* So it is always alive, and never overwritten. */
  bool expired;     /* It was made in a scope that has ended, which a run may have skipped. */
  int ports;
  int first, last; /* The steps that use it. */
} inlay_buffer;

typedef struct inlay_draft {
  inlay_call call;
  const inlay_node *node;
  int target, span_end; /* These are as in inlay_step. */
  inlay_span span;
} inlay_draft;

/* The nested graph being lowered, as the counts at its start. Older buffers are not its own. */
typedef struct inlay_scope {
  int buffers, steps;
} inlay_scope;

struct inlay_planner {
  inlay_builder *b;
  inlay_target target;
  inlay_plan *plan;       /* NULL when folding, where each call runs as it is made. */
  const inlay_node *node; /* Being lowered. */
  INLAY_LIST(inlay_buffer *) buffers;
  INLAY_LIST(inlay_draft) drafts;
  inlay_index derived; /* Places that inlay_plan_derive() made, by their calls. */
  inlay_scope scope;
  inlay_buffer failed;
};

/* The same bytes, in terms of their root. */
inlay_place inlay_place_in_root(inlay_place place);

static inline bool inlay_place_fills_buffer(inlay_place place) {
  return place.bytes == place.buffer->bytes;
}

void inlay_plan_copy_bytes(inlay_planner *planner, inlay_place from, inlay_place to);

/* Copies a place to a new temporary, and returns that. */
inlay_place inlay_plan_duplicate(inlay_planner *planner, inlay_place place);

void inlay_lower_graph(inlay_planner *planner, const inlay_graph *graph);

/* Whether the kernel lets its first output overwrite `root` wherever the call reads that. */
bool inlay_call_may_overwrite(const inlay_call *call, const inlay_buffer *root);

/* Finds each root's lifetime, and lets results overwrite inputs that are no longer needed. */
void inlay_find_lifetimes(inlay_planner *planner, const inlay_place *ports, int port_count);

/* Keeps roots apart whose steps could run at once, as far as that costs little memory. */
void inlay_lengthen_lifetimes(inlay_planner *planner);

/* The most bytes of the arena that are alive at any step. */
size_t inlay_most_alive(const inlay_planner *planner);

/* Gives each root in the arena its offset, and sets the plan's tensor_bytes and live_bytes. */
void inlay_lay_out_arena(inlay_planner *planner);

/* Sets the plan's links, once the arena is laid out. */
void inlay_link_steps(inlay_planner *planner);

/* A rough time for a call on one thread. */
float inlay_call_seconds(const inlay_planner *planner, const inlay_call *call);

#endif
