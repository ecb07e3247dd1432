// RUN: not dist-compile %s --target-cpu pentium9 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// UNKNOWN: --target-cpu pentium9 is not a known processor; use one of native, x86-64,

// RUN: dist-compile %s --target-cpu x86-64 -o %t.old
// RUN: dist-compile %s --target-cpu sapphirerapids -o %t.new
// RUN: not grep -q avx %t.old
// RUN: grep -q avx512f %t.new

// The same input gives the same file.
// RUN: dist-compile %s --target-cpu x86-64 -o %t.again
// RUN: cmp %t.old %t.again

// Only a function that is not inlined needs the CUDA toolkit.
// RUN: env CUDA_HOME=%t.missing dist-compile %s --target cuda -o %t.cuda
// RUN: env CUDA_HOME=%t.missing not dist-compile %s --entry sine --target cuda -o %t.cuda 2>&1 \
// RUN:   | FileCheck %s --check-prefix=LIBDEVICE
// LIBDEVICE: sinf on a GPU needs nvvm/libdevice/libdevice.10.bc from the CUDA toolkit; set CUDA_HOME

func.func @main(%x: tensor<?xf32>) -> tensor<?xf32> {
  %0 = math.exp %x : tensor<?xf32>
  return %0 : tensor<?xf32>
}

func.func @sine(%x: tensor<?xf32>) -> tensor<?xf32> {
  %0 = math.sin %x : tensor<?xf32>
  return %0 : tensor<?xf32>
}
