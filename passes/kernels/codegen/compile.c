#include "passes/kernels/codegen/compile.h"

#include "passes/kernels/codegen/emitter.h"
#include "passes/kernels/codegen/link.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/BitReader.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/Linker.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <stdlib.h>
#include <string.h>

// The driver compiles such PTX for that GPU or any later one. Any for CUDA 12 knows this version.
#define VOLTA "sm_70"
#define AMPERE "sm_80"
#define GPU_FEATURES "+ptx78"

typedef struct Compiler {
  DistPool *pool;
  MlirLocation location;
  const DistTarget *target;
  LLVMTargetMachineRef machine;
  DistEmitter emitter;
  bool failed;
} Compiler;

// Takes over a message of LLVM's. It returns false.
static bool report(Compiler *compiler, char *message) {
  compiler->failed = true;
  dist_error(compiler->location, "cannot compile the kernels: %s", message);
  LLVMDisposeMessage(message);
  return false;
}

// With no handler, LLVM prints its diagnostics and exits on an error.
static void handle_diagnostic(LLVMDiagnosticInfoRef diagnostic, void *compiler) {
  if (LLVMGetDiagInfoSeverity(diagnostic) == LLVMDSError)
    report(compiler, LLVMGetDiagInfoDescription(diagnostic));
}

static bool create_machine(Compiler *compiler, const char *processor) {
  const DistTarget *target = compiler->target;
  LLVMInitializeX86TargetInfo();
  LLVMInitializeX86Target();
  LLVMInitializeX86TargetMC();
  LLVMInitializeX86AsmPrinter();
  LLVMInitializeNVPTXTargetInfo();
  LLVMInitializeNVPTXTarget();
  LLVMInitializeNVPTXTargetMC();
  LLVMInitializeNVPTXAsmPrinter();
  const char *features = target->cuda ? GPU_FEATURES : "+sse2";
  for (size_t i = 0; features && i < target->feature_count; i++)
    features = dist_pool_format(compiler->pool, "%s,+%s", features, target->features[i]);
  LLVMTargetRef backend;
  char *message;
  if (!features)
    return false;
  if (LLVMGetTargetFromTriple(target->triple, &backend, &message))
    return report(compiler, message);
  LLVMDisposeTargetMachine(compiler->machine);
  compiler->machine =
      LLVMCreateTargetMachine(backend, target->triple, processor, features, LLVMCodeGenLevelDefault,
                              LLVMRelocPIC, LLVMCodeModelSmall);
  return true;
}

static void set_target(const Compiler *compiler, LLVMModuleRef module) {
  LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(compiler->machine);
  LLVMSetTarget(module, compiler->target->triple);
  LLVMSetModuleDataLayout(module, layout);
  LLVMDisposeTargetData(layout);
}

// LLVM's C API can make distinct metadata only by parsing it.
static void start_module(Compiler *compiler) {
  static const char text[] = "!independent = !{!0, !1}\n"
                             "!0 = distinct !{}\n"
                             "!1 = distinct !{!1, !{!\"llvm.loop.parallel_accesses\", !0}}\n";
  DistEmitter *emitter = &compiler->emitter;
  LLVMMemoryBufferRef source =
      LLVMCreateMemoryBufferWithMemoryRange(text, strlen(text), "kernels", true);
  LLVMParseIRInContext2(emitter->context, source, &emitter->module, NULL);
  LLVMDisposeMemoryBuffer(source);
  LLVMValueRef nodes[2];
  LLVMGetNamedMetadataOperands(emitter->module, "independent", nodes);
  emitter->access_group = nodes[0];
  emitter->independent_loop = nodes[1];
  set_target(compiler, emitter->module);
}

static LLVMMemoryBufferRef read_libdevice(DistPool *pool) {
  const char *toolkits[] = {getenv("CUDA_HOME"), getenv("CUDA_PATH"), "/usr/local/cuda",
                            "/usr/lib/cuda"};
  for (size_t i = 0; i < sizeof toolkits / sizeof *toolkits; i++) {
    const char *path =
        toolkits[i] && *toolkits[i]
            ? dist_pool_format(pool, "%s/nvvm/libdevice/libdevice.10.bc", toolkits[i])
            : NULL;
    LLVMMemoryBufferRef contents;
    char *message = NULL;
    if (path && !LLVMCreateMemoryBufferWithContentsOfFile(path, &contents, &message))
      return contents;
    LLVMDisposeMessage(message);
    // A toolkit that the user named is not passed over for another.
    if (path && i < 2)
      break;
  }
  return NULL;
}

// The first function of libdevice that a kernel calls, without its prefix, or NULL.
static const char *wanted_from_libdevice(LLVMModuleRef module) {
  for (LLVMValueRef function = LLVMGetFirstFunction(module); function;
       function = LLVMGetNextFunction(function)) {
    const char *name = LLVMGetValueName2(function, &(size_t){0});
    if (LLVMIsDeclaration(function) &&
        strncmp(name, DIST_LIBDEVICE_PREFIX, strlen(DIST_LIBDEVICE_PREFIX)) == 0)
      return name + strlen(DIST_LIBDEVICE_PREFIX);
  }
  return NULL;
}

static bool link_libdevice(Compiler *compiler) {
  LLVMModuleRef module = compiler->emitter.module, libdevice;
  const char *wanted = wanted_from_libdevice(module);
  if (!wanted)
    return true;
  LLVMMemoryBufferRef contents = read_libdevice(compiler->pool);
  if (!contents)
    return dist_error(compiler->location,
                      "%s on a GPU needs nvvm/libdevice/libdevice.10.bc from the CUDA toolkit; "
                      "set CUDA_HOME to the toolkit's directory",
                      wanted);
  bool unreadable = LLVMParseBitcodeInContext2(compiler->emitter.context, contents, &libdevice);
  LLVMDisposeMemoryBuffer(contents);
  if (unreadable)
    return false;
  set_target(compiler, libdevice);
  // With this linkage only what is called is linked in.
  for (LLVMValueRef function = LLVMGetFirstFunction(libdevice); function;
       function = LLVMGetNextFunction(function))
    if (!LLVMIsDeclaration(function))
      LLVMSetLinkage(function, LLVMLinkOnceODRLinkage);
  if (LLVMLinkModules2(module, libdevice))
    return false;
  for (LLVMValueRef function = LLVMGetFirstFunction(module); function;
       function = LLVMGetNextFunction(function))
    if (LLVMGetLinkage(function) == LLVMLinkOnceODRLinkage)
      LLVMSetLinkage(function, LLVMInternalLinkage);
  wanted = wanted_from_libdevice(module);
  return !wanted ||
         dist_error(compiler->location, "this CUDA toolkit's libdevice lacks %s", wanted);
}

static bool optimize(Compiler *compiler) {
  char *message = NULL;
  if (LLVMVerifyModule(compiler->emitter.module, LLVMReturnStatusAction, &message))
    return report(compiler, message);
  LLVMDisposeMessage(message);
  // O2 always vectorises, which a GPU's threads already do.
  const char *passes = compiler->target->cuda ? "default<O1>" : "default<O2>";
  LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
  LLVMPassBuilderOptionsSetLoopVectorization(options, !compiler->target->cuda);
  LLVMPassBuilderOptionsSetLoopInterleaving(options, !compiler->target->cuda);
  // Unrolling a short inner loop first would leave the outer one to be vectorised, with gathers.
  LLVMPassBuilderOptionsSetLoopUnrolling(options, false);
  LLVMErrorRef error = LLVMRunPasses(compiler->emitter.module, passes, compiler->machine, options);
  LLVMDisposePassBuilderOptions(options);
  if (!error)
    return true;
  message = LLVMGetErrorMessage(error);
  dist_error(compiler->location, "cannot optimise the kernels: %s", message);
  LLVMDisposeErrorMessage(message);
  return false;
}

static bool link_native(const Compiler *compiler, const char *object, size_t size,
                        Distrt__Pb__Library *message) {
  Distrt__Pb__NativeCode native = DISTRT__PB__NATIVE_CODE__INIT;
  native.architecture = "x86_64";
  native.processor = (char *)compiler->target->processor;
  native.features = (char **)compiler->target->features;
  native.n_features = compiler->target->feature_count;
  message->native = dist_pool_copy(compiler->pool, &native, 1, sizeof native);
  return message->native &&
         dist_link_kernels(compiler->pool, compiler->location, object, size, message);
}

// NULL after an error. It changes the module.
static LLVMMemoryBufferRef generate(Compiler *compiler, LLVMModuleRef module,
                                    LLVMCodeGenFileType kind) {
  LLVMMemoryBufferRef code = NULL;
  char *error;
  if (LLVMTargetMachineEmitToMemoryBuffer(compiler->machine, module, kind, &error, &code))
    report(compiler, error);
  if (!compiler->failed)
    return code;
  LLVMDisposeMemoryBuffer(code);
  return NULL;
}

static bool generate_native(Compiler *compiler, Distrt__Pb__Library *message) {
  LLVMMemoryBufferRef code = generate(compiler, compiler->emitter.module, LLVMObjectFile);
  bool done =
      code && link_native(compiler, LLVMGetBufferStart(code), LLVMGetBufferSize(code), message);
  LLVMDisposeMemoryBuffer(code);
  return done;
}

static bool generate_ptx(Compiler *compiler, LLVMModuleRef module, char **out_ptx) {
  LLVMMemoryBufferRef code = generate(compiler, module, LLVMAssemblyFile);
  *out_ptx = code ? dist_pool_format(compiler->pool, "%.*s", (int)LLVMGetBufferSize(code),
                                     LLVMGetBufferStart(code))
                  : NULL;
  LLVMDisposeMemoryBuffer(code);
  return *out_ptx != NULL;
}

// What Ampere does in one instruction takes several before it.
static bool generate_for_gpus(Compiler *compiler, Distrt__Pb__Library *message) {
  LLVMModuleRef module = compiler->emitter.module;
  if (!compiler->emitter.gains_on_ampere)
    return generate_ptx(compiler, module, &message->ptx);
  LLVMModuleRef copy = LLVMCloneModule(module);
  bool done = generate_ptx(compiler, module, &message->ptx) && create_machine(compiler, AMPERE) &&
              generate_ptx(compiler, copy, &message->ampere_ptx);
  LLVMDisposeModule(copy);
  return done;
}

static bool has_kernels(const DistLibrary *library) {
  for (size_t i = 0; i < library->kernels.count; i++)
    if (library->kernels.items[i])
      return true;
  return false;
}

bool dist_compile_kernels(DistLibrary *library, const DistTarget *target, MlirLocation location,
                          Distrt__Pb__Library *message) {
  if (!has_kernels(library))
    return true;
  if (!target->cuda && !target->processor)
    return dist_error(location, "kernels can only be compiled for x86-64 processors and for CUDA; "
                                "pass --target-cpu or --target cuda");
  Compiler compiler = {.pool = library->pool, .location = location, .target = target};
  if (!create_machine(&compiler, target->cuda ? VOLTA : "x86-64"))
    return false;
  LLVMContextRef context = LLVMContextCreate();
  LLVMContextSetDiagnosticHandler(context, handle_diagnostic, &compiler);
  compiler.emitter = (DistEmitter){.target = target,
                                   .exprs = &library->exprs,
                                   .context = context,
                                   .builder = LLVMCreateBuilderInContext(context)};
  start_module(&compiler);
  for (size_t i = 0; i < library->kernels.count; i++)
    if (library->kernels.items[i])
      (target->cuda ? dist_emit_gpu_kernel : dist_emit_cpu_kernel)(
          &compiler.emitter, library->kernels.items[i], library->routines.items[i]->name);
  bool done = (!target->cuda || link_libdevice(&compiler)) && optimize(&compiler) &&
              (target->cuda ? generate_for_gpus : generate_native)(&compiler, message);
  LLVMDisposeBuilder(compiler.emitter.builder);
  LLVMDisposeModule(compiler.emitter.module);
  LLVMContextDispose(context);
  LLVMDisposeTargetMachine(compiler.machine);
  return done;
}
