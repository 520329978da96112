// Running a model's first subgraph.
#ifndef INLAY_TFLITE_INTERPRETER_H
#define INLAY_TFLITE_INTERPRETER_H

#include <inlay/inlay.h>

#include <cstring>
#include <memory>
#include <utility>
#include <vector>

#include "tensorflow/lite/model_builder.h"

enum TfLiteStatus : unsigned char { kTfLiteOk, kTfLiteError };

// Inputs outlast a run in inlay whichever is set.
enum TfLiteAllocationType : unsigned char { kTfLiteArenaRw, kTfLiteArenaRwPersistent };

struct TfLiteTensor {
  union {
    void *data;
  } data;
  size_t bytes;
  const char *name;
  TfLiteAllocationType allocation_type;
};

namespace tflite {

// Its tensors are the inputs and then the outputs, so input i is tensor i, as LLVM assumes.
class Interpreter {
 public:
  const std::vector<int> &inputs() const { return inputs_; }
  const std::vector<int> &outputs() const { return outputs_; }

  // These answer null for an index out of range.
  TfLiteTensor *tensor(size_t index) {
    return index < tensors_.size() ? &tensors_[index] : nullptr;
  }
  TfLiteTensor *output_tensor(size_t index) {
    return index < outputs_.size() ? &tensors_[outputs_[index]] : nullptr;
  }
  const char *GetInputName(size_t index) const {
    return index < inputs_.size() ? tensors_[inputs_[index]].name : nullptr;
  }
  const char *GetOutputName(size_t index) const {
    return index < outputs_.size() ? tensors_[outputs_[index]].name : nullptr;
  }

  // The tensors have had their memory from the start.
  TfLiteStatus AllocateTensors() { return kTfLiteOk; }

  // LLVM ignores the status, so a failure is also printed, and leaves zeros in the outputs.
  TfLiteStatus Invoke() {
    inlay_error error;
    const bool ok = inlay_session_run(session_.get(), &error) == INLAY_OK;
    if (!ok) StderrReporter::Report(error.message);
    for (size_t i = 0; i < outputs_.size(); i++) {
      TfLiteTensor &output = tensors_[outputs_[i]];
      output = View(inlay_session_output(session_.get(), static_cast<int>(i)));
      if (!ok && output.bytes) std::memset(output.data.data, 0, output.bytes);
    }
    return ok ? kTfLiteOk : kTfLiteError;
  }

 private:
  friend class InterpreterBuilder;

  Interpreter(std::shared_ptr<inlay_model> model, inlay_session *session)
      : model_(std::move(model)), session_(session, inlay_session_free) {
    for (int i = 0; i < inlay_session_input_count(session); i++)
      inputs_.push_back(Add(inlay_session_input(session, i)));
    for (int i = 0; i < inlay_session_output_count(session); i++)
      outputs_.push_back(Add(inlay_session_output(session, i)));
  }

  static TfLiteTensor View(const inlay_tensor *source) {
    return {{inlay_tensor_data(source)},
            inlay_tensor_bytes(source),
            inlay_tensor_source_name(source),
            kTfLiteArenaRw};
  }

  int Add(const inlay_tensor *source) {
    tensors_.push_back(View(source));
    return static_cast<int>(tensors_.size()) - 1;
  }

  std::shared_ptr<inlay_model> model_;
  std::unique_ptr<inlay_session, void (*)(inlay_session *)> session_;
  std::vector<TfLiteTensor> tensors_;
  std::vector<int> inputs_, outputs_;
};

} // namespace tflite

#endif
