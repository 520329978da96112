/* Another signature has tensors of its own for the same weights. They must follow the training. */
#include "train/recipe.h"

static bool is_uniform(const inlay_tensor *tensor) {
  const float *numbers = tensor->data;
  int64_t i = inlay_shape_count(&tensor->form.shape) - 1;
  while (i > 0 && numbers[i] == numbers[0]) i--;
  return i == 0;
}

/* Files store equal constants once, so vectors of zeros or ones need a name to tell them apart. */
static const void *key_of(const inlay_tensor *tensor, size_t *bytes) {
  bool by_name = is_uniform(tensor);
  *bytes = by_name ? strlen(tensor->name) : sizeof tensor->data;
  return by_name ? (const void *)tensor->name : (const void *)&tensor->data;
}

/* The weights that have one key. */
typedef struct namesake {
  int weight;
  const struct namesake *next;
} namesake;

static bool find_original(inlay_recipe *r, const inlay_index *weights, inlay_origin place) {
  inlay_tensor *tensor = &r->program.functions[place.function].tensors[place.index];
  if (!tensor->data || tensor->is_variable || tensor->form.type != INLAY_FLOAT32) return true;
  size_t bytes;
  const void *key = key_of(tensor, &bytes);
  for (const namesake *n = bytes ? inlay_index_get(weights, key, bytes) : NULL; n; n = n->next) {
    const inlay_tensor *weight = inlay_trained_tensor(r, n->weight);
    if (weight->data != tensor->data || !inlay_form_equal(&weight->form, &tensor->form)) continue;
    tensor->is_variable = true;
    return INLAY_PUSH(r->pool, r->copies, ((inlay_weight_copy){place, n->weight}));
  }
  return true;
}

bool inlay_find_copies(inlay_recipe *r) {
  inlay_index weights = {0};
  namesake *all = INLAY_NEW(r->pool, namesake, r->weights.count);
  bool ok = all != NULL;
  for (int i = r->weights.count; ok && i--;) {
    size_t bytes;
    const void *key = key_of(inlay_trained_tensor(r, i), &bytes);
    all[i] = (namesake){i, inlay_index_get(&weights, key, bytes)};
    ok = inlay_index_put(r->pool, &weights, key, bytes, &all[i]);
  }
  for (int f = 0; f < r->program.info.subgraph_count; f++) {
    const inlay_function *function = &r->program.functions[f];
    for (int i = 0; ok && !r->reached[f] && !function->sets_up && i < function->info.tensor_count;
         i++)
      ok = find_original(r, &weights, (inlay_origin){f, i});
  }
  return ok;
}
