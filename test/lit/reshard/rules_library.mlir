// DEFINE: %{example} = %root/docs/examples/rule/gather_and_slice.mlir
// DEFINE: %{mine} = %build/test/lib/my-rules.so
// DEFINE: %{other} = %build/test/lib/other-rules.so

// The manual's test. A bare name is a file in the current folder.
// RUN: cd %build/test/lib
// RUN: dist-opt %{example} --rules my-rules.so --dist-lower="cur-rank=1 bucket-bytes=0" | FileCheck %{example}

// RUN: dist-compile %{example} --rules %{mine} --bucket-bytes 0 --explain --explain-html %t.html \
// RUN:   | FileCheck %s --check-prefix=EXPLAIN
// RUN: grep "by rule <code>gather_and_slice" %t.html
// EXPLAIN:      rule     gather_and_slice
// EXPLAIN-NEXT: step 1   allgather (s_to_r), giving [replicate]
// EXPLAIN-NEXT: step 2   {{.*}}(r_to_s), giving [shard(1)]
// EXPLAIN-NEXT: ops      dist.allgather on 2 ranks
// EXPLAIN-NEXT: bytes    128 B, 2.00x the bound of 64 B
// EXPLAIN:      rule     s_to_s

// Whole outputs are those of the built-in rules.
// RUN: dist-run %{example} --random-inputs --output %t.expected.npy --output /dev/null
// RUN: dist-run %{example} --random-inputs --output %t.npy --output /dev/null --rules %{mine} \
// RUN:   --explain | grep gather_and_slice$
// RUN: cmp %t.npy %t.expected.npy

// Libraries add up, also with a rule that is built in, and win in FSDP's padded buckets.
// RUN: my-opt %s --rules %{other} --dist-lower=cur-rank=0 | FileCheck %s --implicit-check-not=allgather
// RUN: dist-run %s --random-inputs --output %t.expected.npy
// RUN: dist-run %s --random-inputs --output %t.npy --rules %{mine} --rules=%{other} --explain \
// RUN:   | FileCheck %s --check-prefix=BOTH
// RUN: cmp %t.npy %t.expected.npy
// CHECK: dist.exchange
// BOTH: rule     by_hand
// BOTH: ops      dist.exchange on 2 ranks

// RUN: sed s/4x6x/4x/g %s | not dist-compile - --rules %{other} 2>&1 | FileCheck %s --check-prefix=FAILS
// FAILS: <stdin>:{{[0-9:]+}} error: {{.*}}by_hand takes matrices only
// RUN: not dist-opt %s --rules %t.none 2>&1 | FileCheck %s --check-prefix=MISSING
// RUN: not dist-run %s --rules %t.none --random-inputs 2>&1 | FileCheck %s --check-prefix=MISSING
// MISSING: .none: error: cannot load it as a library of rules: {{.*}}No such file
// RUN: not dist-compile %s --rules %build/lib/libdistrt.so 2>&1 | FileCheck %s --check-prefix=EMPTY
// EMPTY: libdistrt.so: error: the library has no function dist_register_rules
// RUN: not my-opt %s --rules %{mine} 2>&1 | FileCheck %s --check-prefix=TWICE
// TWICE: my-rules.so: error: there is already a rule named 'gather_and_slice'
// RUN: cp %{mine} %t.so
// RUN: not dist-compile %s --rules %t.so -o %t.so
// RUN: not dist-run %s --rules %t.so --random-inputs --output %t.so
// RUN: cmp %{mine} %t.so

#whole = #dist.layout<#dist.mesh<[dp = 2]>, [replicate]>
func.func @main(%w: tensor<4x6xf32> {dist.layout = #whole, dist.fsdp = "dp"}) -> tensor<4x6xf32> {
  return %w : tensor<4x6xf32>
}
