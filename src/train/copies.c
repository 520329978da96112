/* Another signature has tensors of its own for the same weights. They must follow the training. */
#include "train/recipe.h"

static bool is_uniform(const inlay_tensor *tensor) {
  const float *numbers = tensor->data;
  int64_t i = inlay_shape_count(&tensor->form.shape) - 1;
  while (i > 0 && numbers[i] == numbers[0]) i--;
  return i == 0;
}

/* Files store equal constants once, so vectors of zeros or ones need a name to tell them apart. */
static bool is_copy(const inlay_tensor *other, const inlay_tensor *weight) {
  return other->data == weight->data && !other->is_variable &&
         inlay_form_equal(&other->form, &weight->form) &&
         (!is_uniform(weight) || (*weight->name && strcmp(other->name, weight->name) == 0));
}

bool inlay_find_copies(inlay_recipe *r) {
  for (int f = 0; f < r->program.info.subgraph_count; f++) {
    const inlay_function *function = &r->program.functions[f];
    for (int i = 0; !r->reached[f] && !function->sets_up && i < function->info.tensor_count; i++) {
      inlay_tensor *tensor = &function->tensors[i];
      for (int weight = 0; tensor->data && weight < r->weights.count; weight++) {
        if (!is_copy(tensor, inlay_trained_tensor(r, weight))) continue;
        tensor->is_variable = true;
        if (!INLAY_PUSH(r->pool, r->copies, ((inlay_weight_copy){{f, i}, weight}))) return false;
      }
    }
  }
  return true;
}
