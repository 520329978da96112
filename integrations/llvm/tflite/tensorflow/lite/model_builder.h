// Loading a .tflite file.
#ifndef INLAY_TFLITE_MODEL_BUILDER_H
#define INLAY_TFLITE_MODEL_BUILDER_H

#include <inlay/inlay.h>

#include <cstdio>
#include <memory>

namespace tflite {

// It has no state, so nothing keeps a pointer to one: LLVM's is gone before the first run.
struct StderrReporter {
  static void Report(const char *message) { std::fprintf(stderr, "inlay: %s\n", message); }
};

class FlatBufferModel {
 public:
  // On failure says why on standard error, and returns null.
  static std::unique_ptr<FlatBufferModel> BuildFromFile(const char *path,
                                                        StderrReporter * = nullptr) {
    inlay_error error;
    auto self = std::make_unique<FlatBufferModel>();
    self->model_.reset(inlay_model_open(path, &error), inlay_model_free);
    if (self->model_) return self;
    StderrReporter::Report(error.message);
    return nullptr;
  }

 private:
  friend class InterpreterBuilder;
  std::shared_ptr<inlay_model> model_;
};

} // namespace tflite

#endif
