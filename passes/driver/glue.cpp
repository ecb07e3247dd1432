// What the C API lacks: passes and pipelines with options, MLIR's flags, mlir-opt's main and a
// parser that names its file.
#include "passes/driver/glue.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/SourceMgr.h>
#include <mlir/CAPI/IR.h>
#include <mlir/CAPI/Pass.h>
#include <mlir/CAPI/Support.h>
#include <mlir/IR/AsmState.h>
#include <mlir/Parser/Parser.h>
#include <mlir/Pass/Pass.h>
#include <mlir/Pass/PassManager.h>
#include <mlir/Tools/mlir-opt/MlirOptMain.h>

#include <deque>

using namespace mlir;

namespace {

// The options that `info` lists, as text.
template <typename Option>
struct TextOptions : std::deque<Option> {
  template <typename Owner>
  TextOptions(Owner &owner, const DistPassInfo *info) {
    for (const DistPassOption *option = info->options; option->name; option++)
      this->emplace_back(owner, option->name, llvm::cl::desc(option->description));
  }

  SmallVector<const char *> texts() const {
    SmallVector<const char *> texts;
    for (const Option &value : *this)
      texts.push_back(value.getValue().empty() ? nullptr : value.getValue().c_str());
    return texts;
  }
};

struct PipelineOptions : detail::PassOptions {
  explicit PipelineOptions(const DistPassInfo *info) : values(*this, info) {}
  TextOptions<Option<std::string>> values;
};

class PassInC : public OperationPass<ModuleOp> {
public:
  PassInC(const DistPassInfo *info, const void *user_data)
      : OperationPass(TypeID::getFromOpaquePointer(info)), info(info), user_data(user_data),
        values(*this, info) {}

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
    if (!dist_hook_run_pass(info, user_data, wrap(getOperation().getOperation()),
                            values.texts().data()))
      signalPassFailure();
    // This skips the verifier. The last pass runs it and drops the analyses, which ours do not use.
    if (is_mid_pipeline)
      markAllAnalysesPreserved();
  }

  const DistPassInfo *info;
  const void *user_data;
  TextOptions<Option<std::string>> values;
  bool is_mid_pipeline = false;
};

// MLIR's dump flags accept the name of a pipeline, but match only passes.
void dump_at_pipelines(const char *const *words, int count) {
  for (int at = 1; at < count; at++) {
    auto [flag, names] = StringRef(words[at]).ltrim('-').split('=');
    if (flag != "mlir-print-ir-before" && flag != "mlir-print-ir-after")
      continue;
    for (StringRef name : llvm::split(names, ','))
      if (const char *pass = dist_hook_pass_to_dump(wrap(name), flag.ends_with("after")))
        llvm::cl::getRegisteredOptions()[flag]->addOccurrence(at, flag, pass);
  }
}

} // namespace

void dist_glue_register_pass(const DistPassInfo *info, const void *user_data) {
  registerPass([=] { return std::make_unique<PassInC>(info, user_data); });
}

void dist_glue_register_pipeline(const DistPassInfo *info, const void *user_data) {
  using OnError = function_ref<LogicalResult(const Twine &)>;
  auto add = [=](OpPassManager &manager, StringRef text, OnError on_error) {
    StringRef anchor = manager.getOpName().value_or(ModuleOp::getOperationName());
    if (anchor != ModuleOp::getOperationName() &&
        manager.getNesting() == OpPassManager::Nesting::Explicit)
      return on_error(Twine(info->flag) + " runs on a builtin.module, not on a " + anchor);
    PipelineOptions options(info);
    auto report = [](MlirStringRef message, void *handler) {
      (void)(*static_cast<OnError *>(handler))(unwrap(message));
    };
    size_t first = manager.size();
    if (failed(options.parseFromString(text)) ||
        !dist_hook_add_pipeline(info, user_data, wrap(&manager), options.values.texts().data(),
                                report, &on_error))
      return failure();
    for (auto [index, pass] : llvm::enumerate(manager))
      if (index >= first && index + 1 < manager.size())
        static_cast<PassInC &>(pass).is_mid_pipeline = true;
    return success();
  };
  registerPassPipeline(info->flag, info->summary, add,
                       [=](auto describe) { describe(PipelineOptions(info)); });
}

void dist_glue_add_pass(MlirOpPassManager manager, const DistPassInfo *info, const void *user_data,
                        const char *const *values) {
  auto pass = std::make_unique<PassInC>(info, user_data);
  for (size_t i = 0; i < pass->values.size(); i++)
    pass->values[i] = values[i] ? values[i] : "";
  unwrap(manager)->addPass(std::move(pass));
}

void dist_glue_set_option(MlirPassManager manager, const char *name, const char *value) {
  for (Pass &pass : *unwrap(manager))
    for (auto &option : static_cast<PassInC &>(pass).values)
      if (option.ArgStr == name)
        option = value;
}

struct DistInstruments {
  DefaultTimingManager timers;
  TimingScope total, activity;
};

DistInstruments *dist_glue_instruments_create(const char *const *words, int count) {
  registerAsmPrinterCLOptions();
  registerMLIRContextCLOptions();
  registerPassManagerCLOptions();
  registerDefaultTimingManagerCLOptions();
  if (!llvm::cl::ParseCommandLineOptions(count, words, "", &llvm::errs()))
    return nullptr;
  dump_at_pipelines(words, count);
  auto *instruments = new DistInstruments;
  applyDefaultTimingManagerCLOptions(instruments->timers);
  instruments->total = instruments->timers.getRootScope();
  return instruments;
}

void dist_glue_instruments_destroy(DistInstruments *instruments) {
  delete instruments;
}

bool dist_glue_instrument(DistInstruments *instruments, MlirPassManager manager) {
  unwrap(manager)->enableTiming(instruments->total);
  return succeeded(applyPassManagerCLOptions(*unwrap(manager)));
}

void dist_glue_time(DistInstruments *instruments, const char *activity) {
  instruments->activity.stop();
  if (activity)
    instruments->activity = instruments->total.nest(activity);
}

DistOptArguments dist_glue_parse_opt_arguments(int argc, char **argv,
                                               MlirDialectRegistry registry) {
  static llvm::cl::list<std::string> rules(
      "rules", llvm::cl::value_desc("LIB.so"),
      llvm::cl::desc("Load reshard rules from a shared library"));
  llvm::cl::SetVersionPrinter([](raw_ostream &out) {
    out << "dist-opt " DIST_VERSION " (MLIR " LLVM_VERSION_STRING ")\n";
  });
  static const auto files = registerAndParseCLIOptions(
      argc, argv, "dist-opt: MLIR's optimizer driver with the dist dialect\n", *unwrap(registry));
  dump_at_pipelines(argv, argc);
  static const auto paths = llvm::map_to_vector(rules, [](auto &path) { return path.c_str(); });
  return {files.first.c_str(), files.second.c_str(), paths.data(), paths.size()};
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
