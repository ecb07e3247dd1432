// MLIR's language server with the dist dialect. Its entry point has no C API.
#include <llvm/Support/CommandLine.h>
#include <mlir/CAPI/IR.h>
#include <mlir/Tools/mlir-lsp-server/MlirLspServerMain.h>

extern "C" {
#include "passes/driver/source.h"
#include "tools/dist-lsp-server/screen.h"
}

int main(int argc, char **argv) {
  llvm::cl::SetVersionPrinter(
      [](llvm::raw_ostream &out) { out << "dist-lsp-server " DIST_VERSION "\n"; });
  // The server offers no hook between a message and the parser, but it reads through `stdin`.
  FILE *requests = stdin;
  FILE *screened = screen_open(requests, stdout);
  if (!screened) {
    llvm::errs() << "dist-lsp-server: out of memory\n";
    return 1;
  }
  stdin = screened;
  MlirDialectRegistry registry = dist_dialects_create();
  bool served = mlir::succeeded(mlir::MlirLspServerMain(argc, argv, *unwrap(registry)));
  mlirDialectRegistryDestroy(registry);
  stdin = requests;
  fclose(screened);
  return served ? 0 : 1;
}
