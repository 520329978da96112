/* Sparse constants, which are made dense as they are read.
 *
 * The stored elements are the leaves of a tree. Each level steps along one axis, or within a block
 * of one, and either visits every position or lists those that it does. */
#include <string.h>

#include "formats/tflite/reading.h"

enum { SPARSITY_ORDER, SPARSITY_BLOCKED_AXES, SPARSITY_LEVELS };
enum { LEVEL_IS_SPARSE, LEVEL_SIZE, LEVEL_SEGMENTS, LEVEL_INDICES = 4 };
enum { MOST_LEVELS = 2 * INLAY_MAX_RANK };

typedef struct {
  fb_vector numbers;
  size_t width;
} index_list;

typedef struct {
  bool sparse;
  int64_t size, stride; /* In the dense tensor. */
  index_list segments, indices;
} level;

typedef struct {
  level levels[MOST_LEVELS];
  int count;
  const uint8_t *stored;
  size_t stored_bytes, element;
  uint8_t *dense;
} tree;

/* A union: its kind is at `slot`, and its table after that. */
static index_list read_list(fb_table table, int slot) {
  static const size_t widths[] = {0, 4, 2, 1};
  size_t kind = (uint8_t)fb_byte(table, slot);
  if (!kind || kind >= INLAY_COUNT(widths)) return (index_list){0};
  return (index_list){inlay_fb_vector(inlay_fb_table(table, slot + 1), 0, widths[kind]),
                      widths[kind]};
}

/* -1 past the end. A negative int32 reads as too large to be valid. */
static int64_t list_at(const index_list *list, int64_t index) {
  if (index >= list->numbers.count) return -1;
  return inlay_fb_integer_at(list->numbers, (int)index, list->width) &
         (((int64_t)1 << 8 * list->width) - 1);
}

static bool read_levels(fb_table sparsity, const inlay_shape *shape, tree *t) {
  fb_vector order = inlay_fb_vector(sparsity, SPARSITY_ORDER, 4);
  fb_vector blocked = inlay_fb_vector(sparsity, SPARSITY_BLOCKED_AXES, 4);
  fb_vector tables = inlay_fb_vector(sparsity, SPARSITY_LEVELS, 4);
  if (blocked.count > shape->rank || order.count != shape->rank + blocked.count ||
      tables.count != order.count)
    return false;
  t->count = order.count;
  inlay_shape left = *shape;
  int64_t strides[INLAY_MAX_RANK];
  inlay_shape_strides(shape, strides);
  unsigned seen = 0;
  /* From the leaves up, so that blocks come before the axes that they divide. */
  for (int i = t->count - 1; i >= 0; i--) {
    int64_t axis = inlay_fb_integer_at(order, i, 4);
    bool in_block = i >= shape->rank;
    if (axis < 0 || axis >= t->count || in_block != (axis >= shape->rank) || seen >> axis & 1)
      return false;
    seen |= 1u << axis;
    if (in_block) axis = inlay_fb_integer_at(blocked, (int)axis - shape->rank, 4);
    if (axis < 0 || axis >= shape->rank) return false;
    fb_table table = inlay_fb_table_at(tables, i);
    level *l = &t->levels[i];
    *l = (level){fb_bool(table, LEVEL_IS_SPARSE), left.dim[axis], strides[axis],
                 read_list(table, LEVEL_SEGMENTS), read_list(table, LEVEL_INDICES)};
    if (in_block || !l->sparse) l->size = fb_int(table, LEVEL_SIZE);
    if (l->size < 1 || l->size > left.dim[axis]) return false;
    left.dim[axis] /= l->size;
    strides[axis] *= l->size;
  }
  return true;
}

/* `node` counts the nodes of its level, and `at` is where it starts in the dense tensor. */
static bool spread(const tree *t, int depth, int64_t node, int64_t at) {
  if (depth == t->count) {
    if ((size_t)node >= t->stored_bytes / t->element) return false;
    memcpy(t->dense + at * t->element, t->stored + node * t->element, t->element);
    return true;
  }
  const level *l = &t->levels[depth];
  int64_t first = l->sparse ? list_at(&l->segments, node) : node * l->size;
  int64_t end = l->sparse ? list_at(&l->segments, node + 1) : first + l->size;
  if (first < 0 || end < first || end - first > l->size || end > INT32_MAX) return false;
  for (int64_t child = first; child < end; child++) {
    int64_t index = l->sparse ? list_at(&l->indices, child) : child - first;
    if (index < 0 || index >= l->size || !spread(t, depth + 1, child, at + index * l->stride))
      return false;
  }
  return true;
}

inlay_status inlay_tflite_densify(tflite_reader *r, fb_table sparsity, const uint8_t *stored,
                                  size_t bytes, inlay_tensor *tensor) {
  tree t = {.stored = stored, .stored_bytes = bytes, .element = inlay_type_size(tensor->form.type)};
  if (!t.element)
    return inlay_fail(r->error, INLAY_UNSUPPORTED, "it is sparse %s; convert it to a dense tensor",
                      inlay_type_name(tensor->form.type));
  if (!inlay_shape_count(&tensor->form.shape)) return INLAY_OK;
  if (!read_levels(sparsity, &tensor->form.shape, &t))
    return inlay_tflite_damaged(r, "its sparse layout does not fit its shape");
  INLAY_TRY(inlay_tflite_allocate(r, (void *)&t.dense, inlay_form_bytes(&tensor->form), 1));
  tensor->data = t.dense;
  return spread(&t, 0, 0, 0) ? INLAY_OK
                             : inlay_tflite_damaged(r, "one of its sparse indices is out of range");
}
