#include "tune/changes.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/random.h"

static double cost_in(const trial *t, int function) { return size_in(t, function).cost; }

static int root_of(int *parents, int function) {
  while (parents[function] != function) function = parents[function] = parents[parents[function]];
  return function;
}

/* For each function, a digest of all that was decided in it and in what it took in. */
static uint64_t *digest_decisions(const trial *t, int function_count) {
  uint64_t *digests = allocate(function_count, sizeof *digests);
  for (const site *s = t->sites; s < t->sites + t->count; s++)
    digests[s->caller] = mix_bits(digests[s->caller] + 2 * (uint64_t)s->callee + s->inlined +
                                  (s->inlined ? mix_bits(digests[s->callee]) : 0));
  return digests;
}

/* The calls from one function to another: how many were kept and inlined, before and after. */
typedef struct edge {
  int caller, callee;
  int kept[2], inlined[2];
} edge;

static int by_ends(const void *first, const void *second) {
  const edge *a = first, *b = second;
  return a->caller != b->caller ? a->caller - b->caller : a->callee - b->callee;
}

static edge *list_edges(const trial *before, const trial *after, int *count) {
  int total = before->count + after->count;
  edge *edges = allocate(total, sizeof *edges);
  for (int i = 0; i < total; i++) {
    bool later = i >= before->count;
    const site *s = later ? &after->sites[i - before->count] : &before->sites[i];
    edges[i] = (edge){.caller = s->caller, .callee = s->callee};
    (s->inlined ? edges[i].inlined : edges[i].kept)[later] = 1;
  }
  qsort(edges, total, sizeof *edges, by_ends);
  *count = 0;
  for (const edge *e = edges; e < edges + total; e++) {
    if (!*count || by_ends(e, &edges[*count - 1])) {
      edges[(*count)++] = *e;
      continue;
    }
    for (int later = 0; later < 2; later++) {
      edges[*count - 1].kept[later] += e->kept[later];
      edges[*count - 1].inlined[later] += e->inlined[later];
    }
  }
  return edges;
}

typedef enum { SAME, RESIZED, EXPLAINED, REDECIDED } fate;

static void join(changes *self, const edge *e) {
  self->of_function[root_of(self->of_function, e->caller)] = root_of(self->of_function, e->callee);
}

/* A function goes with those that take in its new body, and with those that stop or start needing
 * it. One whose size changes for no such reason, as when an argument becomes constant, goes with
 * every neighbour that could be the cause. */
static void join_causes(changes *self, const edge *edges, int count, fate *fates) {
  for (const edge *e = edges; e < edges + count; e++) {
    bool recounted = e->kept[0] != e->kept[1] || e->inlined[0] != e->inlined[1];
    fate *callee = &fates[e->callee];
    if (*callee == REDECIDED ? e->inlined[0] || e->inlined[1] : *callee != SAME && recounted) {
      join(self, e);
      if (*callee == RESIZED) *callee = EXPLAINED;
    }
  }
  for (const edge *e = edges; e < edges + count; e++)
    if ((fates[e->caller] == RESIZED && fates[e->callee] == REDECIDED) ||
        (fates[e->caller] == REDECIDED && fates[e->callee] == RESIZED))
      join(self, e);
}

changes find_changes(const workbench *bench, const trial *before, const trial *after) {
  int count = (int)json_object_size(bench->functions), edge_count;
  changes self = {allocate(count, sizeof(int)), allocate(count, sizeof(double)), count};
  uint64_t *old = digest_decisions(before, count), *new = digest_decisions(after, count);
  fate *fates = allocate(count, sizeof *fates);
  for (int f = 0; f < count; f++) {
    self.of_function[f] = f;
    fates[f] = old[f] != new[f]                          ? REDECIDED
               : cost_in(before, f) != cost_in(after, f) ? RESIZED
                                                         : SAME;
  }
  edge *edges = list_edges(before, after, &edge_count);
  join_causes(&self, edges, edge_count, fates);
  for (int f = 0; f < count; f++) {
    self.of_function[f] = root_of(self.of_function, f);
    self.growth[self.of_function[f]] += cost_in(after, f) - cost_in(before, f);
  }
  release(old);
  release(new);
  release(fates);
  release(edges);
  return self;
}

void changes_free(changes *self) {
  release(self->of_function);
  release(self->growth);
}

static bool saves(const changes *self, int function) { return growth_at(self, function) < -1e-6; }

trial keep_savings(const changes *self, const trial *before, const trial *after) {
  trial both = {.sites = allocate(before->count + after->count, sizeof(site)),
                .cost = before->cost};
  for (int f = 0; f < self->function_count; f++)
    if (self->of_function[f] == f && saves(self, f)) both.cost += self->growth[f];
  for (int i = 0, j = 0; i < before->count || j < after->count;) {
    bool from_after = j < after->count && (i == before->count || after->sites[j].position <= i);
    const site *s = from_after ? &after->sites[j++] : &before->sites[i++];
    if (saves(self, s->caller) != from_after) continue;
    both.sites[both.count] = *s;
    both.sites[both.count++].mutated = false;
  }
  return both;
}
