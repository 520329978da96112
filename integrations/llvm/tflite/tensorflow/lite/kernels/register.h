#ifndef INLAY_TFLITE_KERNELS_REGISTER_H
#define INLAY_TFLITE_KERNELS_REGISTER_H

#include "tensorflow/lite/op_resolver.h"

namespace tflite::ops::builtin {

class BuiltinOpResolver : public OpResolver {};

} // namespace tflite::ops::builtin

#endif
