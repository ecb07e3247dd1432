// Passes with options, mlir-opt's main and a parser that names its file: the C API has none.
#include "passes/driver/glue.h"

#include <llvm/Support/Error.h>
#include <llvm/Support/SourceMgr.h>
#include <mlir/CAPI/IR.h>
#include <mlir/CAPI/Support.h>
#include <mlir/Parser/Parser.h>
#include <mlir/Pass/Pass.h>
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

static llvm::Error finish(llvm::raw_fd_ostream &out) {
  out.flush();
  std::error_code code = out.error();
  out.clear_error();
  return llvm::errorCodeToError(code);
}

static bool report(const char *output, llvm::Error error) {
  if (!error)
    return true;
  llvm::errs() << "dist-opt: cannot write " << output << ": "
               << llvm::errorToErrorCode(std::move(error)).message() << '\n';
  return false;
}

bool dist_glue_run_opt(MlirDialectRegistry registry, const char *name, MlirStringRef source,
                       const char *output, bool replace) {
  auto run = [&](raw_ostream &out) {
    return succeeded(MlirOptMain(out, llvm::MemoryBuffer::getMemBuffer(unwrap(source), name),
                                 *unwrap(registry), MlirOptMainConfig::createFromCLOptions()));
  };
  if (!replace) {
    std::error_code code;
    llvm::raw_fd_ostream out(output, code);
    bool ran = !code && run(out);
    return report(output, code ? llvm::errorCodeToError(code) : finish(out)) && ran;
  }
  std::string result;
  llvm::raw_string_ostream buffer(result);
  auto save = [&](raw_ostream &out) {
    return finish(static_cast<llvm::raw_fd_ostream &>(out << result));
  };
  return run(buffer) && report(output, llvm::writeToOutput(output, save));
}

MlirOperation dist_glue_parse_source(MlirContext context, const char *name, MlirStringRef source) {
  auto sources = std::make_shared<llvm::SourceMgr>();
  sources->AddNewSourceBuffer(llvm::MemoryBuffer::getMemBufferCopy(unwrap(source), name), SMLoc());
  return wrap(parseSourceFile<ModuleOp>(sources, unwrap(context)).release().getOperation());
}
