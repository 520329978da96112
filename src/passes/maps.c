/* A chain of elementwise functions becomes one program. */
#include "ops/map.h"
#include "passes/passes.h"

typedef struct {
  inlay_value *inputs[2 * MAP_INPUTS];
  int input_count;
  inlay_map map;
} merger;

static int slot_of_input(merger *m, inlay_value *value) {
  for (int i = 0; i < m->input_count; i++)
    if (m->inputs[i] == value) return i;
  m->inputs[m->input_count] = value;
  return m->input_count++;
}

/* `slots` has the new slot of each of the node's inputs. Returns the slot of its result. */
static int append_steps(merger *m, const inlay_node *node, int *slots) {
  const inlay_map *map = node->attrs;
  for (int i = 0; i < map->count; i++) {
    map_step step = map->steps[i];
    for (int j = 0; j < 3; j++) step.operand[j] = slots[step.operand[j]];
    slots[node->input_count + i] = m->input_count + m->map.count;
    m->map.steps[m->map.count++] = step;
  }
  return m->input_count + m->map.count - 1;
}

static inlay_value *merge(inlay_builder *b, const inlay_node *first, const inlay_node *second) {
  merger m = {.map.exact = ((const inlay_map *)second->attrs)->exact};
  int first_slots[MAP_INPUTS + MAP_STEPS] = {0}, second_slots[MAP_INPUTS + MAP_STEPS] = {0},
                               link = 0;
  for (int i = 0; i < first->input_count; i++) first_slots[i] = slot_of_input(&m, first->inputs[i]);
  for (int i = 0; i < second->input_count; i++) {
    if (second->inputs[i] == first->outputs[0])
      link = i;
    else
      second_slots[i] = slot_of_input(&m, second->inputs[i]);
  }
  if (m.input_count > MAP_INPUTS) return NULL;
  /* The float kernel makes floats of its inputs as it reads them. */
  bool free_cast = !m.map.exact && inlay_is_function(first, FN_CAST) &&
                   first->outputs[0]->form.type == INLAY_FLOAT32;
  second_slots[link] = free_cast ? first_slots[0] : append_steps(&m, first, first_slots);
  append_steps(&m, second, second_slots);
  return inlay_add_map(b, &m.map, m.inputs, m.input_count);
}

static inlay_value *fuse_maps(inlay_builder *b, const inlay_node *node) {
  const inlay_map *map = node->attrs;
  for (int i = 0; i < node->input_count; i++) {
    const inlay_node *producer = inlay_sole_producer_if(node->inputs[i], &inlay_op_map);
    const inlay_map *earlier = producer ? producer->attrs : NULL;
    /* Fusing through a broadcast would compute each value many times. */
    if (!earlier || earlier->exact != map->exact || earlier->count + map->count > MAP_STEPS ||
        inlay_count(node->inputs[i]) != inlay_count(node->outputs[0]))
      continue;
    inlay_value *merged = merge(b, producer, node);
    if (merged) return merged;
  }
  return NULL;
}

const inlay_rule inlay_map_rules[] = {{&inlay_op_map, fuse_maps}, {0}};
