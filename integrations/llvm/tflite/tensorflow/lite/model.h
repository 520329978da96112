// Making an interpreter from a model.
#ifndef INLAY_TFLITE_MODEL_H
#define INLAY_TFLITE_MODEL_H

#include <cerrno>
#include <cstdlib>
#include <random>

#include "tensorflow/lite/interpreter.h"
#include "tensorflow/lite/model_builder.h"
#include "tensorflow/lite/op_resolver.h"

namespace tflite {

class InterpreterBuilder {
 public:
  InterpreterBuilder(const FlatBufferModel &model, const OpResolver &) : model_(model.model_) {}

  // On failure says why on standard error, and leaves `*interpreter` null.
  TfLiteStatus operator()(std::unique_ptr<Interpreter> *interpreter) const {
    interpreter->reset();
    inlay_session_options options = INLAY_SESSION_OPTIONS_INIT;
    if (!ChooseSeed(&options.seed)) return Fail("INLAY_SEED must be a whole number below 2^64");
    inlay_error error;
    inlay_session *session = inlay_session_create(model_.get(), &options, &error);
    if (!session) return Fail(error.message);
    interpreter->reset(new Interpreter(model_, session));
    return kTfLiteOk;
  }

 private:
  // A policy that samples is exploring, so each compilation must draw its own numbers.
  static bool ChooseSeed(uint64_t *seed) {
    const char *text = std::getenv("INLAY_SEED");
    if (!text || !*text) {
      std::random_device entropy;
      *seed = std::uniform_int_distribution<uint64_t>()(entropy);
      return true;
    }
    errno = 0;
    *seed = std::strtoull(text, nullptr, 10);
    return !errno && !text[std::strspn(text, "0123456789")];
  }

  static TfLiteStatus Fail(const char *message) {
    StderrReporter::Report(message);
    return kTfLiteError;
  }

  std::shared_ptr<inlay_model> model_;
};

} // namespace tflite

#endif
