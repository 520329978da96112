// For mlgo.py: one C interface to the class in Model.h, whether inlay or XLA generated it.
#include <chrono>

#include "Model.h"

namespace {
Model model;
}

extern "C" {

// Null for an input that the class has dropped.
void *argument(const char *name) {
  const int index = model.LookupArgIndex(name);
  return index < 0 ? nullptr : model.arg_data(index);
}

void *result(const char *name) { return model.result_data(model.LookupResultIndex(name)); }

double timed_run() {
  const auto start = std::chrono::steady_clock::now();
  model.Run();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}
}
