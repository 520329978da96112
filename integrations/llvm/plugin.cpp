// A pass plugin that puts a compiled policy behind LLVM's own MLInlineAdvisor. `inlay plugin`
// carries this file, and builds it with the policy.h that it generates.
#include <memory>
#include <string>

#include "llvm/Analysis/InlineModelFeatureMaps.h"
#include "llvm/Analysis/MLInlineAdvisor.h"
#include "llvm/Analysis/ReleaseModeModelRunner.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/CommandLine.h"
#if LLVM_VERSION_MAJOR >= 22
#include "llvm/Plugins/PassPlugin.h"
#else
#include "llvm/Passes/PassPlugin.h"
#endif
#include "policy.h"

namespace {

// LLVM passes the first to no advisor's factory, and the second to no model. ThinLTO optimizes
// several modules at once, each on a thread of its own.
thread_local llvm::ModuleAnalysisManager *module_analyses;
thread_local llvm::LLVMContext *module_context;

// LLVM would carry on after a run that failed, with decisions that the policy never made.
class CheckedPolicy {
 public:
  int LookupArgIndex(const std::string &name) const { return policy_.LookupArgIndex(name); }
  int LookupResultIndex(const std::string &name) const { return policy_.LookupResultIndex(name); }
  void *arg_data(int index) { return policy_.arg_data(index); }
  void *result_data(int index) { return policy_.result_data(index); }
  void Run() {
    if (policy_.Run() || failed_) return;
    failed_ = true;
    context_->emitError("the inlining policy failed");
  }

 private:
  inlay::InlinerSizeModel policy_;
  llvm::LLVMContext *context_ = module_context;
  bool failed_ = false;
};

// LLVM keeps this option to itself, but registers it in every build.
llvm::StringRef model_selector() {
  llvm::cl::Option *option = llvm::cl::getRegisteredOptions().lookup("ml-inliner-model-selector");
  if (!option) return "";
  return static_cast<llvm::cl::opt<std::string> *>(option)->getValue();
}

llvm::InlineAdvisor *make_advisor(llvm::Module &module, llvm::FunctionAnalysisManager &analyses,
                                  llvm::InlineParams params, llvm::InlineContext context) {
  module_context = &module.getContext();
  auto make_runner = [&module](const std::vector<llvm::TensorSpec> &features) {
    return std::make_unique<llvm::ReleaseModeModelRunner<CheckedPolicy>>(
        module.getContext(), features, llvm::DecisionName,
        llvm::EmbeddedModelRunnerOptions().setModelSelector(model_selector()));
  };
  // For the calls that -ml-inliner-skip-policy keeps from the policy.
  auto heuristic = std::make_shared<llvm::DefaultInlineAdvisor>(module, analyses, params, context);
  auto ask_heuristic = [heuristic](llvm::CallBase &call) {
    std::unique_ptr<llvm::InlineAdvice> advice = heuristic->getAdvice(call);
    advice->recordUnattemptedInlining();
    return advice->isInliningRecommended();
  };
#if LLVM_VERSION_MAJOR >= 22
  return new llvm::MLInlineAdvisor(module, *module_analyses, make_runner, ask_heuristic);
#else
  return new llvm::MLInlineAdvisor(module, *module_analyses, make_runner(llvm::FeatureMap),
                                   ask_heuristic);
#endif
}

void register_advisor(llvm::PassBuilder &builder) {
  builder.registerAnalysisRegistrationCallback([](llvm::ModuleAnalysisManager &analyses) {
    module_analyses = &analyses;
    analyses.registerPass([] { return llvm::PluginInlineAdvisorAnalysis(make_advisor); });
  });
}

} // namespace

extern "C" llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "inlay", LLVM_VERSION_STRING, register_advisor};
}
