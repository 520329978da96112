/* Finds the branch or the loop that each node is in. */
#include "formats/savedmodel/regions.h"

#include <string.h>

typedef struct survey {
  const sm_scope *scope;
  sm_reader *r;
  inlay_index guards;
} survey;

static inlay_status refuse(const survey *s, const char *reason) {
  inlay_fail(s->r->error, INLAY_UNSUPPORTED, "%s; build it with tf.cond or tf.while_loop", reason);
  return INLAY_UNSUPPORTED;
}

static int depth_of(const sm_guard *guard) { return guard ? guard->depth : 0; }

static bool lies_within(const sm_guard *guard, const sm_guard *outer) {
  while (depth_of(guard) > depth_of(outer)) guard = guard->outer;
  return guard == outer;
}

static const sm_place *place_of(const sm_scope *scope, sm_edge edge) {
  static const sm_place outside = {0};
  const sm_place *place = scope->steps[edge.node].place;
  return place && !inlay_sm_fed(scope, edge) ? place : &outside;
}

const sm_guard *inlay_sm_guard_of(const sm_scope *scope, sm_edge edge) {
  const sm_place *place = place_of(scope, edge);
  if (!place->sides || scope->body->nodes[edge.node].kind != SM_SWITCH || edge.index == SM_ORDER)
    return place->guard;
  /* Output 1 is the one for true. */
  return place->sides + (place->sides->loop ? edge.index != 0 : edge.index == 0);
}

sm_region *inlay_sm_whole(sm_region *region) {
  for (; region && region->joined; region = region->joined)
    if (region->joined->joined) region->joined = region->joined->joined;
  return region;
}

sm_function *inlay_sm_function_at(const sm_scope *scope, sm_region *region, const sm_guard *guard) {
  if (!region) return scope->site.function;
  while (guard->depth > region->depth) guard = guard->outer;
  return inlay_sm_whole(region)->sides[guard->side];
}

/* Makes them one as far as both go, and returns the deeper. */
static sm_region *join(sm_region *a, sm_region *b) {
  if (!a || !b) return a ? a : b;
  sm_region *deeper = a->depth < b->depth ? b : a;
  while (a->depth > b->depth) a = a->outer;
  while (b->depth > a->depth) b = b->outer;
  for (; a && inlay_sm_whole(a) != inlay_sm_whole(b); a = a->outer, b = b->outer)
    inlay_sm_whole(b)->joined = inlay_sm_whole(a);
  return deeper;
}

/* Gives a place a region as deep as its guard. */
static inlay_status settle(const survey *s, sm_place *place) {
  sm_region *region = NULL, **link = &region;
  if (place->region && place->region->depth == depth_of(place->guard)) return INLAY_OK;
  for (const sm_guard *guard = place->guard; guard; guard = guard->outer) {
    *link = guard->loop;
    if (*link) break;
    SM_NEW(s->r, *link, 1);
    (*link)->depth = guard->depth;
    link = &(*link)->outer;
  }
  place->region = join(region, place->region);
  return INLAY_OK;
}

/* A node runs when all that it reads does. */
static inlay_status add_edge(const survey *s, sm_place *place, sm_edge edge) {
  const sm_guard *guard = inlay_sm_guard_of(s->scope, edge);
  if (lies_within(guard, place->guard))
    place->guard = guard;
  else if (!lies_within(place->guard, guard))
    return refuse(s, "it reads from two different branches or loops");
  place->region = join(place->region, place_of(s->scope, edge)->region);
  return INLAY_OK;
}

/* The two guards that `key` names inside the place's own. */
static inlay_status find_sides(survey *s, const sm_place *place, const char *key,
                               sm_guard **sides) {
  INLAY_TRY(inlay_sm_print(s->r, &key, "%p %s", (const void *)place->guard, key));
  *sides = inlay_index_get(&s->guards, key, strlen(key));
  if (*sides) return INLAY_OK;
  int depth = depth_of(place->guard) + 1;
  if (depth > INLAY_MAX_NESTING)
    return inlay_fail(s->r->error, INLAY_UNSUPPORTED,
                      "branches and loops nest past the limit of %d", INLAY_MAX_NESTING),
           INLAY_UNSUPPORTED;
  SM_NEW(s->r, *sides, 2);
  for (int side = 0; side < 2; side++)
    (*sides)[side] = (sm_guard){.outer = place->guard, .side = side, .depth = depth};
  return inlay_sm_add_name(s->r, &s->guards, key, strlen(key), *sides);
}

/* The tensor that an edge only passes on. */
static sm_edge origin_of(const sm_scope *scope, sm_edge edge) {
  const sm_place *place = place_of(scope, edge);
  return place->is_copy ? place->origin : edge;
}

static inlay_status place_switch(survey *s, const sm_node *node, sm_place *place) {
  const sm_node *nodes = s->scope->body->nodes;
  if (nodes[node->edges[1].node].kind == SM_LOOP_COND) {
    sm_edge data = node->edges[0];
    if (!place->guard || !place->guard->loop || place->guard->side ||
        place_of(s->scope, data)->guard != place->guard || !place_of(s->scope, data)->goes_round)
      return refuse(s, "it switches something else than a value of its loop");
    place->sides = place->guard;
    place->is_copy = false;
    place->sides->loop->flag = node->edges[1];
    place->sides->loop->has_flag = true;
    return INLAY_OK;
  }
  sm_edge flag = origin_of(s->scope, node->edges[1]);
  const char *key;
  sm_guard *sides;
  INLAY_TRY(inlay_sm_print(s->r, &key, "%d %d %s", flag.node, flag.index,
                           flag.output ? flag.output : ""));
  INLAY_TRY(find_sides(s, place, key, &sides));
  sides->flag = flag;
  place->sides = sides;
  return INLAY_OK;
}

static inlay_status place_enter(survey *s, sm_node *node, sm_place *place) {
  const tf_node *converted;
  const char *key;
  sm_guard *sides;
  INLAY_TRY(inlay_sm_convert(s->r, node, &converted));
  INLAY_TRY(inlay_sm_print(s->r, &key, "loop %s", inlay_tf_string(converted, "frame_name", "")));
  INLAY_TRY(find_sides(s, place, key, &sides));
  if (!sides->loop) {
    SM_NEW(s->r, sides->loop, 1);
    *sides->loop = (sm_region){.outer = place->region, .depth = sides->depth};
    sides[1].loop = sides->loop;
  }
  place->guard = sides;
  place->region = join(sides->loop, place->region);
  return INLAY_OK;
}

static void leave(sm_place *place) {
  place->sides = place->guard - place->guard->side;
  place->left = place->region;
  place->guard = place->guard->outer;
  place->region = place->region->outer;
}

static inlay_status place_merge(const survey *s, const sm_node *node, sm_place *place) {
  const sm_edge *edges = node->edges;
  if (node->input_count != 2) return refuse(s, "it does not have two inputs");
  for (int i = 0; i < 2; i++) {
    if (!inlay_sm_loops_back(s->scope, node, edges[i])) continue;
    if (s->scope->body->nodes[edges[!i].node].kind != SM_ENTER ||
        !place_of(s->scope, edges[!i])->guard)
      return refuse(s, "its first value does not come from an Enter");
    place->goes_round = true;
    place->next = edges[i];
    return add_edge(s, place, edges[!i]);
  }
  const sm_guard *first = inlay_sm_guard_of(s->scope, edges[0]),
                 *second = inlay_sm_guard_of(s->scope, edges[1]);
  if (!first || first->loop || second != first + (first->side ? -1 : 1))
    return refuse(s, "its inputs are not the two sides of one branch");
  place->guard = first;
  place->region = join(place_of(s->scope, edges[0])->region, place_of(s->scope, edges[1])->region);
  INLAY_TRY(settle(s, place));
  leave(place);
  return INLAY_OK;
}

/* A node of a loop's body comes after the condition in any case, so an edge that only says so does
 * not place it. Such edges are left until the others have. */
static inlay_status add_edges(const survey *s, const sm_node *node, sm_place *place) {
  for (int late = 0; late < 2; late++)
    for (int i = 0; i < node->edge_count; i++) {
      const sm_guard *guard = inlay_sm_guard_of(s->scope, node->edges[i]);
      bool follows_condition = i >= node->input_count && guard && guard->loop && !guard->side;
      if (follows_condition == late && !(late && lies_within(place->guard, guard + 1)))
        INLAY_TRY(add_edge(s, place, node->edges[i]));
    }
  return INLAY_OK;
}

static inlay_status place_node(survey *s, sm_node *node, sm_place *place) {
  if (node->kind == SM_MERGE) return place_merge(s, node, place);
  INLAY_TRY(add_edges(s, node, place));
  place->is_copy = node->kind == SM_SWITCH || (node->kind == SM_ALIAS && node->input_count == 1);
  if (place->is_copy) place->origin = origin_of(s->scope, node->edges[0]);
  if (node->kind == SM_SWITCH) return place_switch(s, node, place);
  if (node->kind > SM_SWITCH) return INLAY_OK;
  INLAY_TRY(settle(s, place));
  if (node->kind == SM_ENTER) return place_enter(s, node, place);
  if (node->kind != SM_EXIT) return INLAY_OK;
  const sm_place *source = place_of(s->scope, node->edges[0]);
  if (s->scope->body->nodes[node->edges[0].node].kind != SM_SWITCH || !source->sides ||
      !source->sides->loop || place->guard != source->sides)
    return refuse(s, "it does not follow a loop's Switch");
  leave(place);
  return INLAY_OK;
}

static inlay_status await(const survey *s, int node, sm_edge edge) {
  SM_PUSH(s->r, s->scope->steps[node].awaited, edge);
  return INLAY_OK;
}

/* The first end of a region adds its op. It awaits all that the others do, and they await it. */
static inlay_status note_end(const survey *s, int index) {
  const sm_node *node = &s->scope->body->nodes[index];
  sm_region *region = inlay_sm_whole(s->scope->steps[index].place->left);
  SM_PUSH(s->r, region->ends, index);
  int first = region->ends.items[0];
  if (index == first) return INLAY_OK;
  for (int i = 0; i < node->edge_count; i++) INLAY_TRY(await(s, first, node->edges[i]));
  return await(s, index, (sm_edge){first, SM_ORDER, NULL});
}

static inlay_status note_loop_value(const survey *s, int index) {
  const sm_place *place = s->scope->steps[index].place;
  sm_region *loop = place->guard->loop;
  const sm_guard *next = inlay_sm_guard_of(s->scope, place->next);
  if (next != place->guard + 1 || !loop->ends.count || !loop->has_flag)
    return refuse(s, "its loop lacks a body or an Exit");
  SM_PUSH(s->r, loop->values, index);
  INLAY_TRY(await(s, loop->ends.items[0], (sm_edge){index, SM_ORDER, NULL}));
  return await(s, loop->ends.items[0], place->next);
}

static inlay_status add_functions(const survey *s, const sm_node *node, sm_region *region) {
  for (; region && !inlay_sm_whole(region)->sides[0]; region = region->outer)
    for (int side = 0; side < 2; side++)
      INLAY_TRY(
          inlay_sm_new_function(s->r, node->message->name, &inlay_sm_whole(region)->sides[side]));
  return INLAY_OK;
}

static inlay_status survey_node(survey *s, int pass, int index) {
  sm_node *node = &s->scope->body->nodes[index];
  sm_place **place = &s->scope->steps[index].place;
  if (pass == 0) {
    SM_NEW(s->r, *place, 1);
    return place_node(s, node, *place);
  }
  if (pass == 2) return (*place)->goes_round ? note_loop_value(s, index) : INLAY_OK;
  INLAY_TRY(add_functions(s, node, (*place)->left ? (*place)->left : (*place)->region));
  return (*place)->left ? note_end(s, index) : INLAY_OK;
}

inlay_status inlay_sm_find_regions(sm_scope *scope, const sm_edges *roots, sm_order *order) {
  const sm_node *nodes = scope->body->nodes;
  bool has_any = false;
  for (int i = 0; i < order->count; i++)
    has_any |= nodes[order->items[i]].kind >= SM_MERGE && nodes[order->items[i]].kind <= SM_SWITCH;
  if (!has_any) return INLAY_OK;
  survey s = {.scope = scope, .r = scope->site.r};
  for (int pass = 0; pass < 3; pass++)
    for (int i = 0; i < order->count; i++)
      INLAY_TRY(
          inlay_sm_blame(s.r, &nodes[order->items[i]], survey_node(&s, pass, order->items[i])));
  for (int i = 0; i < roots->count; i++)
    if (inlay_sm_guard_of(scope, roots->items[i]))
      return inlay_sm_blame(s.r, &nodes[roots->items[i].node],
                            inlay_fail(s.r->error, INLAY_UNSUPPORTED,
                                       "it is inside a branch or a loop; name a tensor outside"));
  return inlay_sm_order(scope, roots, order);
}
