#include "tune/moves.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/random.h"

/* A move reverses the answer of a group of calls that agree in it. Groups matter because a function
 * leaves the object only with its last call, and like code can be merged only while it is alike. */
typedef enum { ONE_CALL, SAME_ENDS, SAME_CALLEE, SAME_CALLER, SAME_LOOKS, SCOPE_COUNT } scope;

typedef struct member {
  uint64_t group;
  const site *site;
} member;

typedef struct move {
  const member *members;
  int count;
  json_t *tries;
  double promise;
} move;

typedef struct chooser {
  explorer *explorer;
  const trial *trial;
  int function_count, estimate_index, users_index;
  uint64_t *identities;                /* For each site, one that it keeps from trial to trial. */
  int (*calls)[2];                     /* For each callee, those kept and those inlined. */
  int *first_inlining, *next_inlining; /* The inlined sites of each callee, as linked lists. */
  /* The functions that a move changes, and for each the last move that reached it. */
  int *reach, reached, *marks, mark;
  int *covered; /* For each callee, how many of its calls the move under review has. */
} chooser;

static uint64_t hash_pair(uint64_t a, uint64_t b) { return mix_bits(mix_bits(a) + b); }

static json_t *counter(json_t *table, uint64_t key) {
  const char *bytes = (const char *)&key;
  if (!json_object_getn(table, bytes, sizeof key))
    json_object_setn_new_nocheck(table, bytes, sizeof key, json_integer(0));
  return json_object_getn(table, bytes, sizeof key);
}

/* Returns what it was. */
static json_int_t count_up(json_t *counter) {
  json_int_t count = json_integer_value(counter);
  json_integer_set(counter, count + 1);
  return count;
}

static void index_sites(chooser *c) {
  json_t *seen = json_object();
  for (int f = 0; f < c->function_count; f++) c->first_inlining[f] = -1;
  for (int i = 0; i < c->trial->count; i++) {
    const site *s = &c->trial->sites[i];
    uint64_t ends = hash_pair(s->caller, s->callee);
    c->identities[i] = hash_pair(hash_pair(ends, count_up(counter(seen, ends))),
                                 s->likeness[OF_BODY] + s->inlined);
    c->calls[s->callee][s->inlined]++;
    if (!s->inlined) continue;
    c->next_inlining[i] = c->first_inlining[s->callee];
    c->first_inlining[s->callee] = i;
  }
  json_decref(seen);
}

static uint64_t group_of(scope kind, const site *s, int index) {
  const uint64_t groups[SCOPE_COUNT] = {index, hash_pair(s->caller, s->callee), s->callee,
                                        s->caller, s->likeness[OF_BODY]};
  return hash_pair(groups[kind], s->inlined);
}

static int by_group(const void *first, const void *second) {
  const member *a = first, *b = second;
  return a->group != b->group ? (a->group > b->group) - (a->group < b->group)
                              : (a->site > b->site) - (a->site < b->site);
}

/* LLVM's cost, five to an instruction, less the bonus that it gives a static function's last call.
 */
static double cost_of_copy(const chooser *c, const site *s) {
  const double last_call_bonus = 15000;
  double estimate = s->features[c->estimate_index];
  return estimate < -last_call_bonus / 2 ? estimate + last_call_bonus : estimate;
}

/* How close the call is to going the other way, by its features alone. */
static double blind_prior(const chooser *c, const move *m) {
  const site *s = m->members[0].site;
  double cost = cost_of_copy(c, s), other_users = s->features[c->users_index] - 2;
  double closeness = !s->inlined  ? 1 / (1 + fmax(cost, 0) * fmax(other_users, 0.1) / 300)
                     : cost > -15 ? 0.4
                                  : 0.05;
  return closeness * exp(3 * random_fraction(&c->explorer->random));
}

/* Roughly, how likely the move is to pay, from the bytes that it should add and remove. */
static double prior(const chooser *c, const move *m) {
  const double bytes_of_call = 12;
  double growth = 0, doubt = 0;
  for (int i = 0; i < m->count; i++) c->covered[m->members[i].site->callee]++;
  for (int i = 0; i < m->count; i++) {
    const site *s = m->members[i].site;
    function_size caller = size_in(c->trial, s->caller), callee = size_in(c->trial, s->callee);
    double copy = 8 + 0.4 * cost_of_copy(c, s), body = 0;
    int covered = c->covered[s->callee];
    if (s->inlined && callee.bytes == 0) body = fmax(copy + bytes_of_call, 4) / covered;
    if (!s->inlined && !callee.is_exported && covered == c->calls[s->callee][0]) {
      body = callee.cost / covered;
      if (callee.bytes > 0) copy = fmin(copy, callee.bytes - bytes_of_call);
    }
    double share = caller.bytes > 0 ? caller.cost / caller.bytes : 1;
    growth += (share * copy - body) * (s->inlined ? -1 : 1);
    doubt += 8 * share + 0.15 * (share * fabs(copy) + body);
  }
  for (int i = 0; i < m->count; i++) c->covered[m->members[i].site->callee] = 0;
  return sqrt(m->count) / (1 + exp(growth / doubt));
}

/* Adds the moves of one scope that are worth a trial, and that no narrower scope has given. */
static int add_moves(const chooser *c, scope kind, member *members, json_t *offered, move *moves) {
  const double least_promise = 1e-4, fall_with_each_try = 0.03;
  const trial *t = c->trial;
  for (int i = 0; i < t->count; i++)
    members[i] = (member){group_of(kind, &t->sites[i], i), &t->sites[i]};
  qsort(members, t->count, sizeof *members, by_group);
  int count = 0;
  for (int first = 0, end = 0; first < t->count; first = end) {
    uint64_t identity = 0;
    for (; end < t->count && members[end].group == members[first].group; end++)
      identity += c->identities[members[end].site - t->sites];
    if (count_up(counter(offered, identity))) continue;
    move m = {members + first, end - first, .tries = counter(c->explorer->tries, identity)};
    m.promise = (c->explorer->is_blind ? blind_prior : prior)(c, &m) *
                pow(fall_with_each_try, (double)json_integer_value(m.tries)) *
                (1 + random_fraction(&c->explorer->random));
    if (m.promise > least_promise) moves[count++] = m;
  }
  return count;
}

static int most_promising_first(const void *first, const void *second) {
  const move *a = first, *b = second;
  return (a->promise < b->promise) - (a->promise > b->promise);
}

static void add_to_reach(chooser *c, int function) {
  if (c->marks[function] != c->mark) c->reach[c->reached++] = function;
  c->marks[function] = c->mark;
}

/* Takes the functions that the move would change, unless another move has one of them. */
static bool claim_reach(chooser *c, const move *m, bool *taken) {
  c->reached = 0;
  c->mark++;
  for (int i = 0; i < m->count; i++) add_to_reach(c, m->members[i].site->caller);
  for (int i = 0; i < c->reached && !taken[c->reach[i]]; i++)
    for (int at = c->first_inlining[c->reach[i]]; at >= 0; at = c->next_inlining[at])
      add_to_reach(c, c->trial->sites[at].caller);
  for (int i = 0; i < m->count; i++) add_to_reach(c, m->members[i].site->callee);
  for (int i = 0; i < c->reached; i++)
    if (taken[c->reach[i]]) return false;
  for (int i = 0; i < c->reached; i++) taken[c->reach[i]] = true;
  return true;
}

static trial make_moves(chooser *c, const move *moves, int count) {
  const trial *best = c->trial;
  trial moved = {.sites = allocate(best->count, sizeof(site)), .count = count ? best->count : 0};
  for (int i = 0; i < best->count; i++) {
    moved.sites[i] = best->sites[i];
    moved.sites[i].mutated = false;
  }
  bool *taken = allocate(c->function_count, sizeof *taken);
  for (const move *m = moves; m < moves + count; m++) {
    if (!claim_reach(c, m, taken)) continue;
    count_up(m->tries);
    for (int i = 0; i < m->count; i++) {
      site *s = &moved.sites[m->members[i].site - best->sites];
      s->inlined = !s->inlined;
      s->mutated = true;
    }
  }
  release(taken);
  return moved;
}

trial mutate(explorer *self, const trial *best) {
  size_t sites = best->count, functions = json_object_size(self->bench->functions);
  int *numbers = allocate(4 * functions + sites, sizeof *numbers);
  chooser c = {.explorer = self,
               .trial = best,
               .function_count = (int)functions,
               .estimate_index = feature_index(self->bench, "cost_estimate"),
               .users_index = feature_index(self->bench, "callee_users"),
               .identities = allocate(sites, sizeof *c.identities),
               .calls = allocate(functions, sizeof *c.calls),
               .first_inlining = numbers,
               .reach = numbers + functions,
               .marks = numbers + 2 * functions,
               .covered = numbers + 3 * functions,
               .next_inlining = numbers + 4 * functions};
  index_sites(&c);
  member *members = allocate(sites * SCOPE_COUNT, sizeof *members);
  move *moves = allocate(sites * SCOPE_COUNT, sizeof *moves);
  json_t *offered = json_object();
  int count = 0;
  for (scope kind = 0; kind < SCOPE_COUNT; kind++)
    if (!self->is_blind || kind == ONE_CALL || kind == SAME_CALLEE)
      count += add_moves(&c, kind, members + kind * sites, offered, moves + count);
  json_decref(offered);
  qsort(moves, count, sizeof *moves, most_promising_first);
  trial moved = make_moves(&c, moves, count);
  void *blocks[] = {numbers, c.identities, c.calls, members, moves};
  for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++) release(blocks[i]);
  return moved;
}
