// Passes with options, mlir-opt's main and a parser that names its file: the C API has none.
#include "passes/driver/glue.h"

#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/ToolOutputFile.h>
#include <mlir/CAPI/IR.h>
#include <mlir/CAPI/Support.h>
#include <mlir/Parser/Parser.h>
#include <mlir/Pass/Pass.h>
#include <mlir/Support/FileUtilities.h>
#include <mlir/Tools/mlir-opt/MlirOptMain.h>

#include <deque>

using namespace mlir;

namespace {

class PassInC : public OperationPass<ModuleOp> {
public:
  PassInC(const DistPassInfo *info, const void *user_data)
      : OperationPass(TypeID::getFromOpaquePointer(info)), info(info), user_data(user_data) {
    for (const DistPassOption *option = info->options; option->name; option++)
      values.emplace_back(*this, option->name, llvm::cl::desc(option->description));
  }

  StringRef getName() const final {
    return info->flag;
  }
  StringRef getArgument() const final {
    return info->flag;
  }
  StringRef getDescription() const final {
    return info->summary;
  }
  std::unique_ptr<Pass> clonePass() const final {
    return std::make_unique<PassInC>(info, user_data);
  }

  void getDependentDialects(DialectRegistry &registry) const final {
    dist_hook_pass_dialects(wrap(&registry));
  }

  void runOnOperation() final {
    SmallVector<const char *> texts;
    for (const Option<std::string> &value : values)
      texts.push_back(value.getValue().empty() ? nullptr : value.getValue().c_str());
    if (!dist_hook_run_pass(info, user_data, wrap(getOperation().getOperation()), texts.data()))
      signalPassFailure();
  }

private:
  const DistPassInfo *info;
  const void *user_data;
  std::deque<Option<std::string>> values;
};

} // namespace

void dist_glue_register_pass(const DistPassInfo *info, const void *user_data) {
  registerPass([=] { return std::make_unique<PassInC>(info, user_data); });
}

void dist_glue_parse_opt_arguments(int argc, char **argv, MlirDialectRegistry registry,
                                   const char **out_input, const char **out_output) {
  llvm::cl::SetVersionPrinter([](raw_ostream &out) {
    out << "dist-opt " DIST_VERSION " (MLIR " LLVM_VERSION_STRING ")\n";
  });
  static const auto files = registerAndParseCLIOptions(
      argc, argv, "dist-opt: MLIR's optimizer driver with the dist dialect\n", *unwrap(registry));
  *out_input = files.first.c_str();
  *out_output = files.second.c_str();
}

bool dist_glue_print_opt_listing(MlirDialectRegistry registry) {
  MlirOptMainConfig config = MlirOptMainConfig::createFromCLOptions();
  if (!config.shouldShowDialects() && !config.shouldListPasses())
    return false;
  return succeeded(
      MlirOptMain(llvm::outs(), llvm::MemoryBuffer::getMemBuffer(""), *unwrap(registry), config));
}

bool dist_glue_run_opt(MlirDialectRegistry registry, const char *name, MlirStringRef source,
                       const char *output) {
  std::string error;
  std::unique_ptr<llvm::ToolOutputFile> file = openOutputFile(output, &error);
  if (!file) {
    llvm::errs() << error << '\n';
    return false;
  }
  if (failed(MlirOptMain(file->os(), llvm::MemoryBuffer::getMemBuffer(unwrap(source), name),
                         *unwrap(registry), MlirOptMainConfig::createFromCLOptions())))
    return false;
  file->os().flush();
  if (std::error_code code = file->os().error()) {
    file->os().clear_error();
    llvm::errs() << "dist-opt: cannot write " << output << ": " << code.message() << '\n';
    return false;
  }
  file->keep();
  return true;
}

MlirOperation dist_glue_parse_source(MlirContext context, const char *name, MlirStringRef source) {
  auto sources = std::make_shared<llvm::SourceMgr>();
  sources->AddNewSourceBuffer(llvm::MemoryBuffer::getMemBufferCopy(unwrap(source), name), SMLoc());
  return wrap(parseSourceFile<ModuleOp>(sources, unwrap(context)).release().getOperation());
}
