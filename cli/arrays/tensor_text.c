#include "arrays/tensor_text.h"

#include <inttypes.h>

#include "arrays/number.h"
#include "base/text.h"

const char *type_and_shape_text(const inlay_tensor *tensor) {
  comma_list sizes = {0};
  if (inlay_tensor_rank_is_free(tensor) && !inlay_tensor_rank(tensor))
    comma_list_add(&sizes, "...");
  for (int axis = 0; axis < inlay_tensor_rank(tensor); axis++)
    comma_list_add(&sizes, format("%" PRId64 "%s", inlay_tensor_shape(tensor)[axis],
                                  inlay_tensor_axis_is_free(tensor, axis) ? "?" : ""));
  return format("%s [%s]", inlay_type_name(inlay_tensor_type(tensor)),
                sizes.count ? sizes.text : "");
}

const char *quantization_text(const inlay_tensor *tensor) {
  const inlay_quantization *quantization = inlay_tensor_quantization(tensor);
  if (!quantization) return "";
  if (quantization->count != 1)
    return format(", %d scales along axis %d", quantization->count, quantization->axis);
  return format(", scale %s, zero point %" PRId32,
                number_format(INLAY_FLOAT32, number_of_real(quantization->scales[0])).text,
                quantization->zero_points[0]);
}
