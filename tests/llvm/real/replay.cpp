// Feeds recorded features to one of LLVM's own model runners, and writes what it answers:
//
//   replay MODEL DECISION NAME:BYTES... <features >answers
//
// With LLVM_HAVE_TFLITE, MODEL is a policy's folder, and each decision is followed by the extra
// outputs. Otherwise it names a generated class, or a selector of the class that has several.
#include <cstdio>
#include <memory>
#include <string>
#include <vector>

#include "llvm/Config/llvm-config.h"
#include "llvm/IR/LLVMContext.h"
#ifdef LLVM_HAVE_TFLITE
#include "llvm/Analysis/ModelUnderTrainingRunner.h"
#else
#include "Combined.h"
#include "EvictMock.h"
#include "InlinerSizeModel.h"
#include "RegAllocEvictModel.h"
#include "llvm/Analysis/ReleaseModeModelRunner.h"
#endif

namespace {

struct Request {
  std::string model, decision;
  std::vector<std::string> names;
  std::vector<int64_t> sizes;
};

#if LLVM_VERSION_MAJOR == 14
const std::vector<std::string> &features(const Request &request) { return request.names; }
#else
// The runners heed only a feature's name and its size in bytes.
std::vector<llvm::TensorSpec> features(const Request &request, const std::string &prefix = "") {
  std::vector<llvm::TensorSpec> specs;
  specs.reserve(request.names.size());
  for (size_t i = 0; i < request.names.size(); i++)
    specs.push_back(
        llvm::TensorSpec::createSpec<uint8_t>(prefix + request.names[i], {request.sizes[i]}));
  return specs;
}
#endif

#ifdef LLVM_HAVE_TFLITE
auto make_runner(llvm::LLVMContext &context, const Request &request) {
  return llvm::ModelUnderTrainingRunner::createAndEnsureValid(
      context, request.model, request.decision, features(request, "action_"));
}

void write_extra_outputs(const llvm::ModelUnderTrainingRunner &runner) {
  const std::vector<llvm::TensorSpec> &specs = runner.extraOutputsForLoggingSpecs();
  for (size_t i = 0; i < specs.size(); i++)
    fwrite(runner.getUntypedExtraOutputValue(i), 1, specs[i].getTotalTensorBufferSize(), stdout);
}
#else
template <class Model, class... Options>
std::unique_ptr<llvm::MLModelRunner> embed(llvm::LLVMContext &context, const Request &request,
                                           Options... options) {
  return std::make_unique<llvm::ReleaseModeModelRunner<Model> >(context, features(request),
                                                                request.decision, options...);
}

std::unique_ptr<llvm::MLModelRunner> make_runner(llvm::LLVMContext &context,
                                                 const Request &request) {
  if (request.model == "InlinerSizeModel") return embed<llvm::InlinerSizeModel>(context, request);
  if (request.model == "RegAllocEvictModel")
    return embed<llvm::RegAllocEvictModel>(context, request);
  if (request.model == "EvictMock") return embed<EvictMock>(context, request);
#if LLVM_VERSION_MAJOR == 14
  return nullptr;
#else
  return embed<Combined>(context, request,
                         llvm::EmbeddedModelRunnerOptions().setModelSelector(request.model));
#endif
}

void write_extra_outputs(const llvm::MLModelRunner &) {}
#endif

bool read_features(llvm::MLModelRunner &runner, const std::vector<int64_t> &sizes) {
  for (size_t i = 0; i < sizes.size(); i++)
    if (fread(runner.getTensorUntyped(i), sizes[i], 1, stdin) != 1) return false;
  return true;
}

} // namespace

int main(int argc, char **argv) {
  if (argc < 4) return 2;
  Request request{argv[1], argv[2], {}, {}};
  for (int i = 3; i < argc; i++) {
    const std::string feature = argv[i];
    request.names.push_back(feature.substr(0, feature.find(':')));
    request.sizes.push_back(std::stol(feature.substr(feature.find(':') + 1)));
  }
  llvm::LLVMContext context;
  auto runner = make_runner(context, request);
  if (!runner) return 1;
  while (read_features(*runner, request.sizes)) {
    const int64_t decision = runner->evaluate<int64_t>();
    fwrite(&decision, sizeof decision, 1, stdout);
    write_extra_outputs(*runner);
  }
}
