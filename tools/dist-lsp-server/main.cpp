// MLIR's language server with the dist dialect. Its entry point has no C API.
#include <llvm/Support/CommandLine.h>
#include <mlir/CAPI/IR.h>
#include <mlir/Tools/mlir-lsp-server/MlirLspServerMain.h>

extern "C" {
#include "passes/driver/source.h"
}

int main(int argc, char **argv) {
  llvm::cl::SetVersionPrinter(
      [](llvm::raw_ostream &out) { out << "dist-lsp-server " DIST_VERSION "\n"; });
  MlirDialectRegistry registry = dist_dialects_create();
  bool served = mlir::succeeded(mlir::MlirLspServerMain(argc, argv, *unwrap(registry)));
  mlirDialectRegistryDestroy(registry);
  return served ? 0 : 1;
}
