/* TensorFlow 1's control flow, which has no functions: a Switch sends a value down one of two paths
 * until a Merge, and a loop is a cycle between Enter and Exit nodes. */
#ifndef INLAY_FORMATS_SAVEDMODEL_REGIONS_H
#define INLAY_FORMATS_SAVEDMODEL_REGIONS_H

#include "formats/savedmodel/scope.h"

/* When a node runs. NULL is always. A branch's two sides are true and false, and a loop's are its
 * condition and its body. They lie side by side, so `guard - guard->side` is the first. */
typedef struct sm_guard {
  const struct sm_guard *outer;
  int side, depth;
  struct sm_region *loop;
  sm_edge flag; /* Of a branch's first side. */
} sm_guard;

/* What becomes one branch or loop. Many branches may test one flag, and so share their guards, with
 * some depending on others. So nodes are in one region only if an edge joins them. */
typedef struct sm_region {
  struct sm_region *outer;
  struct sm_region *joined; /* If set, this is a part of that one. */
  int depth;
  sm_function *sides[2];
  sm_order ends; /* A branch's Merge nodes, or a loop's Exit nodes. */
  /* Of a loop. */
  sm_order values; /* Its Merge nodes. */
  sm_edge flag;
  bool has_flag;
} sm_region;

typedef struct sm_place {
  const sm_guard *guard;
  sm_region *region;     /* For a node that adds no instruction, perhaps an outer one, or none. */
  const sm_guard *sides; /* That a Switch leads to, or that a Merge or an Exit leaves. */
  sm_region *left;       /* By a Merge or an Exit. */
  bool is_copy;          /* Of `origin`. */
  sm_edge origin;
  bool goes_round; /* It is a loop's Merge, to which the rest belongs. */
  sm_edge next;
  sm_value *first, *in_body, *last;
} sm_place;

/* If there are such nodes, gives each step its place, and changes the order so that all of a region
 * comes before the first of its ends. */
inlay_status inlay_sm_find_regions(sm_scope *scope, const sm_edges *roots, sm_order *order);

const sm_guard *inlay_sm_guard_of(const sm_scope *scope, sm_edge edge);

/* The region that has taken this one in. */
sm_region *inlay_sm_whole(sm_region *region);

sm_function *inlay_sm_function_at(const sm_scope *scope, sm_region *region, const sm_guard *guard);

/* dataflow.c: translates a Switch, Merge, Enter or Exit. */
inlay_status inlay_sm_add_dataflow(const sm_scope *scope, const sm_site *s, const sm_values *inputs,
                                   sm_step *step);

#endif
