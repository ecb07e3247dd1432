#map = affine_map<(d0, d1) -> ()>
#map1 = affine_map<(d0, d1) -> (d0, d1)>
#map2 = affine_map<(d0, d1, d2) -> (d0, d1)>
#map3 = affine_map<(d0, d1, d2) -> (d0, d1, d2)>
#map4 = affine_map<(d0) -> (d0)>
#map5 = affine_map<(d0, d1, d2) -> (0, d1, d2)>
#map6 = affine_map<(d0, d1, d2, d3) -> (d0, d1, 0, d3)>
#map7 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, 0)>
#map8 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>
#map9 = affine_map<(d0, d1, d2, d3) -> ()>
#map10 = affine_map<(d0, d1, d2, d3) -> (d0, 0, 0, 0)>
#map11 = affine_map<(d0, d1, d2, d3) -> (0, 0, 0, d3)>
#map12 = affine_map<(d0, d1, d2, d3) -> (0, d1, d2, d3)>
#map13 = affine_map<(d0, d1, d2) -> (d0, d1, 0)>
#map14 = affine_map<(d0, d1, d2) -> (d2)>
#map15 = affine_map<()[s0] -> (s0 * 4)>
#map16 = affine_map<(d0, d1) -> (d1)>
#map17 = affine_map<(d0, d1, d2, d3) -> (d0, 0, d2, d3)>
#map18 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2)>
module {
  func.func @main(%arg0: tensor<4x?xi64> {dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [shard(0), replicate, replicate]>, dist.microbatch = 0 : i64}, %arg1: tensor<101x16xf32> {dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "wte.weight"}, %arg2: tensor<16x16xf32> {dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "wpe.weight"}, %arg3: tensor<16xf32> {dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "h.0.ln_1.weight"}, %arg4: tensor<16xf32> {dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "h.0.ln_1.bias"}, %arg5: tensor<16x16xf32> {dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(1)]>, dist.name = "h.0.attn.c_attn.q.weight"}, %arg6: tensor<16xf32> {dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "h.0.attn.c_attn.q.bias"}, %arg7: tensor<16x16xf32> {dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(1)]>, dist.name = "h.0.attn.c_attn.k.weight"}, %arg8: tensor<16xf32> {dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "h.0.attn.c_attn.k.bias"}, %arg9: tensor<16x16xf32> {dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(1)]>, dist.name = "h.0.attn.c_attn.v.weight"}, %arg10: tensor<16xf32> {dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "h.0.attn.c_attn.v.bias"}, %arg11: tensor<16x16xf32> {dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "h.0.attn.c_proj.weight"}, %arg12: tensor<16xf32> {dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "h.0.attn.c_proj.bias"}, %arg13: tensor<16xf32> {dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "h.0.ln_2.weight"}, %arg14: tensor<16xf32> {dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "h.0.ln_2.bias"}, %arg15: tensor<16x64xf32> {dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(1)]>, dist.name = "h.0.mlp.c_fc.weight"}, %arg16: tensor<64xf32> {dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "h.0.mlp.c_fc.bias"}, %arg17: tensor<64x16xf32> {dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "h.0.mlp.c_proj.weight"}, %arg18: tensor<16xf32> {dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "h.0.mlp.c_proj.bias"}, %arg19: tensor<16xf32> {dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "h.1.ln_1.weight"}, %arg20: tensor<16xf32> {dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "h.1.ln_1.bias"}, %arg21: tensor<16x16xf32> {dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(1)]>, dist.name = "h.1.attn.c_attn.q.weight"}, %arg22: tensor<16xf32> {dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "h.1.attn.c_attn.q.bias"}, %arg23: tensor<16x16xf32> {dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(1)]>, dist.name = "h.1.attn.c_attn.k.weight"}, %arg24: tensor<16xf32> {dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "h.1.attn.c_attn.k.bias"}, %arg25: tensor<16x16xf32> {dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(1)]>, dist.name = "h.1.attn.c_attn.v.weight"}, %arg26: tensor<16xf32> {dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "h.1.attn.c_attn.v.bias"}, %arg27: tensor<16x16xf32> {dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "h.1.attn.c_proj.weight"}, %arg28: tensor<16xf32> {dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "h.1.attn.c_proj.bias"}, %arg29: tensor<16xf32> {dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "h.1.ln_2.weight"}, %arg30: tensor<16xf32> {dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "h.1.ln_2.bias"}, %arg31: tensor<16x64xf32> {dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(1)]>, dist.name = "h.1.mlp.c_fc.weight"}, %arg32: tensor<64xf32> {dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "h.1.mlp.c_fc.bias"}, %arg33: tensor<64x16xf32> {dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "h.1.mlp.c_proj.weight"}, %arg34: tensor<16xf32> {dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "h.1.mlp.c_proj.bias"}, %arg35: tensor<16xf32> {dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "ln_f.weight"}, %arg36: tensor<16xf32> {dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "ln_f.bias"}) -> tensor<4x?x101xf32> {
    %c16_i64 = arith.constant 16 : i64
    %c3_i64 = arith.constant 3 : i64
    %c4_i64 = arith.constant 4 : i64
    %c0_i64 = arith.constant 0 : i64
    %c1_i64 = arith.constant 1 : i64
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c16 = arith.constant 16 : index
    %c4 = arith.constant 4 : index
    %c101 = arith.constant 101 : index
    %c3 = arith.constant 3 : index
    %cst = arith.constant 0.000000e+00 : f64
    %cst_0 = arith.constant 0.000000e+00 : f32
    %cst_1 = arith.constant 0xFF800000 : f32
    %cst_2 = arith.constant dense<-3.40282347E+38> : tensor<f32>
    %cst_3 = arith.constant dense<0.000000e+00> : tensor<f32>
    %cst_4 = arith.constant dense<true> : tensor<i1>
    %cst_5 = arith.constant 0.79788456080286541 : f64
    %cst_6 = arith.constant 4.471500e-02 : f64
    %cst_7 = arith.constant 1.000000e-05 : f64
    %c2_i64 = arith.constant 2 : i64
    %cst_8 = arith.constant 1.600000e+01 : f64
    %cst_9 = arith.constant 1.600000e+01 : f32
    %c64_i64 = arith.constant 64 : i64
    %cst_10 = arith.constant 5.000000e-01 : f32
    %cst_11 = arith.constant 1.000000e+00 : f32
    %cst_12 = arith.constant dense<1> : tensor<i64>
    %dim = tensor.dim %arg0, %c1 : tensor<4x?xi64>
    %0 = arith.index_cast %dim : index to i64
    %1 = arith.cmpi sge, %0, %c0_i64 : i64
    cf.assert %1, "negative values not allowed in new dimensions"
    %2 = tensor.empty(%dim) : tensor<4x?xi64>
    %3 = linalg.generic {indexing_maps = [#map, #map1], iterator_types = ["parallel", "parallel"]} ins(%cst_12 : tensor<i64>) outs(%2 : tensor<4x?xi64>) {
    ^bb0(%in: i64, %out: i64):
      linalg.yield %in : i64
    } -> tensor<4x?xi64>
    %4 = arith.cmpi slt, %0, %c0_i64 : i64
    %5 = arith.select %4, %c1_i64, %0 : i64
    %6 = arith.select %4, %c2_i64, %c1_i64 : i64
    %7 = arith.cmpi sle, %6, %c1_i64 : i64
    cf.assert %7, "must have at most one inferred (negative) dimension"
    %8 = arith.muli %0, %c4_i64 : i64
    %9 = arith.divsi %8, %5 : i64
    %10 = arith.select %4, %9, %0 : i64
    %from_elements = tensor.from_elements %9, %10 : tensor<2xi64>
    %reshape = tensor.reshape %arg0(%from_elements) : (tensor<4x?xi64>, tensor<2xi64>) -> tensor<4x?xi64>
    %11 = arith.index_cast %10 : i64 to index
    %12 = tensor.empty(%11) : tensor<4x?x16xf32>
    %13 = linalg.generic {indexing_maps = [#map2, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%reshape : tensor<4x?xi64>) outs(%12 : tensor<4x?x16xf32>) {
    ^bb0(%in: i64, %out: f32):
      %298 = arith.index_cast %in : i64 to index
      %299 = linalg.index 2 : index
      %300 = arith.cmpi slt, %298, %c101 : index
      cf.assert %300, "index must be smaller than dim size"
      %301 = arith.cmpi sge, %in, %c0_i64 : i64
      cf.assert %301, "index must be larger or equal to 0"
      %extracted = tensor.extract %arg1[%298, %299] : tensor<101x16xf32>
      linalg.yield %extracted : f32
    } -> tensor<4x?x16xf32>
    %14 = tensor.empty(%dim) : tensor<?xi64>
    %15 = linalg.generic {indexing_maps = [#map4], iterator_types = ["parallel"]} outs(%14 : tensor<?xi64>) {
    ^bb0(%out: i64):
      %298 = linalg.index 0 : index
      %299 = arith.index_cast %298 : index to i64
      linalg.yield %299 : i64
    } -> tensor<?xi64>
    %expanded = tensor.expand_shape %15 [[0, 1]] output_shape [1, %dim] : tensor<?xi64> into tensor<1x?xi64>
    %16 = tensor.empty(%dim) : tensor<1x?x16xf32>
    %17 = linalg.generic {indexing_maps = [#map2, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded : tensor<1x?xi64>) outs(%16 : tensor<1x?x16xf32>) {
    ^bb0(%in: i64, %out: f32):
      %298 = arith.index_cast %in : i64 to index
      %299 = linalg.index 2 : index
      %300 = arith.cmpi slt, %298, %c16 : index
      cf.assert %300, "index must be smaller than dim size"
      %301 = arith.cmpi sge, %in, %c0_i64 : i64
      cf.assert %301, "index must be larger or equal to 0"
      %extracted = tensor.extract %arg2[%298, %299] : tensor<16x16xf32>
      linalg.yield %extracted : f32
    } -> tensor<1x?x16xf32>
    %18 = arith.cmpi eq, %11, %dim : index
    cf.assert %18, "mismatched size for broadcast"
    %19 = linalg.generic {indexing_maps = [#map3, #map5, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%13, %17 : tensor<4x?x16xf32>, tensor<1x?x16xf32>) outs(%12 : tensor<4x?x16xf32>) {
    ^bb0(%in: f32, %in_72: f32, %out: f32):
      %298 = arith.addf %in, %in_72 : f32
      linalg.yield %298 : f32
    } -> tensor<4x?x16xf32>
    %20 = tensor.empty(%dim) : tensor<4x?xi1>
    %21 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%3 : tensor<4x?xi64>) outs(%20 : tensor<4x?xi1>) {
    ^bb0(%in: i64, %out: i1):
      %298 = arith.cmpi ne, %in, %c0_i64 : i64
      linalg.yield %298 : i1
    } -> tensor<4x?xi1>
    %22 = tensor.empty() : tensor<4xi64>
    %23 = linalg.generic {indexing_maps = [#map4], iterator_types = ["parallel"]} outs(%22 : tensor<4xi64>) {
    ^bb0(%out: i64):
      %298 = linalg.index 0 : index
      %299 = arith.index_cast %298 : index to i64
      linalg.yield %299 : i64
    } -> tensor<4xi64>
    %expanded_13 = tensor.expand_shape %23 [[0, 1, 2, 3]] output_shape [4, 1, 1, 1] : tensor<4xi64> into tensor<4x1x1x1xi64>
    %expanded_14 = tensor.expand_shape %15 [[0, 1, 2, 3]] output_shape [1, 1, %dim, 1] : tensor<?xi64> into tensor<1x1x?x1xi64>
    %expanded_15 = tensor.expand_shape %15 [[0, 1, 2, 3]] output_shape [1, 1, 1, %dim] : tensor<?xi64> into tensor<1x1x1x?xi64>
    %24 = tensor.empty(%dim, %dim) : tensor<1x1x?x?xi1>
    %25 = linalg.generic {indexing_maps = [#map6, #map7, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_15, %expanded_14 : tensor<1x1x1x?xi64>, tensor<1x1x?x1xi64>) outs(%24 : tensor<1x1x?x?xi1>) {
    ^bb0(%in: i64, %in_72: i64, %out: i1):
      %298 = arith.cmpi sle, %in, %in_72 : i64
      linalg.yield %298 : i1
    } -> tensor<1x1x?x?xi1>
    %26 = linalg.generic {indexing_maps = [#map9, #map8, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%cst_4, %25 : tensor<i1>, tensor<1x1x?x?xi1>) outs(%24 : tensor<1x1x?x?xi1>) {
    ^bb0(%in: i1, %in_72: i1, %out: i1):
      %298 = arith.andi %in, %in_72 : i1
      linalg.yield %298 : i1
    } -> tensor<1x1x?x?xi1>
    %dim_16 = tensor.dim %expanded_15, %c3 : tensor<1x1x1x?xi64>
    %27 = tensor.empty(%dim_16) : tensor<4x1x1x?xi1>
    %28 = linalg.generic {indexing_maps = [#map10, #map11, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_13, %expanded_15 : tensor<4x1x1x1xi64>, tensor<1x1x1x?xi64>) outs(%27 : tensor<4x1x1x?xi1>) {
    ^bb0(%in: i64, %in_72: i64, %out: i1):
      %298 = arith.cmpi slt, %in, %c0_i64 : i64
      %299 = arith.addi %in, %c4_i64 : i64
      %300 = arith.select %298, %299, %in : i64
      %301 = arith.index_cast %300 : i64 to index
      %302 = arith.cmpi slt, %in_72, %c0_i64 : i64
      %303 = arith.addi %in_72, %0 : i64
      %304 = arith.select %302, %303, %in_72 : i64
      %305 = arith.index_cast %304 : i64 to index
      %extracted = tensor.extract %21[%301, %305] : tensor<4x?xi1>
      linalg.yield %extracted : i1
    } -> tensor<4x1x1x?xi1>
    %29 = arith.cmpi eq, %dim, %dim_16 : index
    cf.assert %29, "mismatched size for broadcast"
    %30 = tensor.empty(%dim, %dim) : tensor<4x1x?x?xi1>
    %31 = linalg.generic {indexing_maps = [#map12, #map6, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%26, %28 : tensor<1x1x?x?xi1>, tensor<4x1x1x?xi1>) outs(%30 : tensor<4x1x?x?xi1>) {
    ^bb0(%in: i1, %in_72: i1, %out: i1):
      %298 = arith.andi %in, %in_72 : i1
      linalg.yield %298 : i1
    } -> tensor<4x1x?x?xi1>
    cf.assert %1, "unimplemented: dynamic negative broadcast sizes"
    cf.assert %1, "unimplemented: dynamic negative broadcast sizes"
    %32 = tensor.empty(%dim, %dim) : tensor<4x1x?x?xi1>
    %33 = linalg.generic {indexing_maps = [#map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} outs(%32 : tensor<4x1x?x?xi1>) {
    ^bb0(%out: i1):
      %298 = linalg.index 0 : index
      %299 = linalg.index 2 : index
      %300 = linalg.index 3 : index
      %301 = arith.cmpi eq, %dim, %c1 : index
      %302 = arith.select %301, %c0, %299 : index
      %303 = arith.select %301, %c0, %300 : index
      %extracted = tensor.extract %31[%298, %c0, %302, %303] : tensor<4x1x?x?xi1>
      linalg.yield %extracted : i1
    } -> tensor<4x1x?x?xi1>
    %34 = tensor.empty(%dim, %dim) : tensor<4x1x?x?xf32>
    %35 = linalg.generic {indexing_maps = [#map8, #map9, #map9, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%33, %cst_3, %cst_2 : tensor<4x1x?x?xi1>, tensor<f32>, tensor<f32>) outs(%34 : tensor<4x1x?x?xf32>) {
    ^bb0(%in: i1, %in_72: f32, %in_73: f32, %out: f32):
      %298 = arith.select %in, %in_72, %in_73 : f32
      linalg.yield %298 : f32
    } -> tensor<4x1x?x?xf32>
    %36 = tensor.empty(%11) : tensor<4x?x16xf64>
    %37 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%19 : tensor<4x?x16xf32>) outs(%36 : tensor<4x?x16xf64>) {
    ^bb0(%in: f32, %out: f64):
      %298 = arith.extf %in : f32 to f64
      linalg.yield %298 : f64
    } -> tensor<4x?x16xf64>
    %38 = tensor.empty(%11) : tensor<4x?x1xf64>
    %39 = linalg.fill ins(%cst : f64) outs(%38 : tensor<4x?x1xf64>) -> tensor<4x?x1xf64>
    %40 = linalg.generic {indexing_maps = [#map3, #map13], iterator_types = ["parallel", "parallel", "reduction"]} ins(%37 : tensor<4x?x16xf64>) outs(%39 : tensor<4x?x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %298 = arith.addf %in, %out : f64
      linalg.yield %298 : f64
    } -> tensor<4x?x1xf64>
    %41 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%40 : tensor<4x?x1xf64>) outs(%38 : tensor<4x?x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %298 = arith.divf %in, %cst_8 : f64
      linalg.yield %298 : f64
    } -> tensor<4x?x1xf64>
    %42 = linalg.generic {indexing_maps = [#map3, #map13, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%37, %41 : tensor<4x?x16xf64>, tensor<4x?x1xf64>) outs(%36 : tensor<4x?x16xf64>) {
    ^bb0(%in: f64, %in_72: f64, %out: f64):
      %298 = arith.subf %in, %in_72 : f64
      linalg.yield %298 : f64
    } -> tensor<4x?x16xf64>
    %43 = linalg.generic {indexing_maps = [#map3, #map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%42, %42 : tensor<4x?x16xf64>, tensor<4x?x16xf64>) outs(%36 : tensor<4x?x16xf64>) {
    ^bb0(%in: f64, %in_72: f64, %out: f64):
      %298 = arith.mulf %in, %in_72 : f64
      linalg.yield %298 : f64
    } -> tensor<4x?x16xf64>
    %44 = linalg.generic {indexing_maps = [#map3, #map13], iterator_types = ["parallel", "parallel", "reduction"]} ins(%43 : tensor<4x?x16xf64>) outs(%39 : tensor<4x?x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %298 = arith.addf %in, %out : f64
      linalg.yield %298 : f64
    } -> tensor<4x?x1xf64>
    %45 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%44 : tensor<4x?x1xf64>) outs(%38 : tensor<4x?x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %298 = arith.divf %in, %cst_8 : f64
      linalg.yield %298 : f64
    } -> tensor<4x?x1xf64>
    %46 = tensor.empty(%11) : tensor<4x?x1xf32>
    %47 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%45 : tensor<4x?x1xf64>) outs(%46 : tensor<4x?x1xf32>) {
    ^bb0(%in: f64, %out: f32):
      %298 = arith.truncf %in : f64 to f32
      linalg.yield %298 : f32
    } -> tensor<4x?x1xf32>
    %48 = linalg.fill ins(%cst_0 : f32) outs(%46 : tensor<4x?x1xf32>) -> tensor<4x?x1xf32>
    %49 = linalg.generic {indexing_maps = [#map3, #map13], iterator_types = ["parallel", "parallel", "reduction"]} ins(%19 : tensor<4x?x16xf32>) outs(%48 : tensor<4x?x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %298 = arith.addf %in, %out : f32
      linalg.yield %298 : f32
    } -> tensor<4x?x1xf32>
    %50 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%49 : tensor<4x?x1xf32>) outs(%46 : tensor<4x?x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %298 = arith.divf %in, %cst_9 : f32
      linalg.yield %298 : f32
    } -> tensor<4x?x1xf32>
    %51 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%47 : tensor<4x?x1xf32>) outs(%46 : tensor<4x?x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %298 = arith.truncf %cst_7 : f64 to f32
      %299 = arith.addf %in, %298 : f32
      linalg.yield %299 : f32
    } -> tensor<4x?x1xf32>
    %52 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%51 : tensor<4x?x1xf32>) outs(%46 : tensor<4x?x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %298 = math.rsqrt %in : f32
      linalg.yield %298 : f32
    } -> tensor<4x?x1xf32>
    %53 = linalg.generic {indexing_maps = [#map3, #map13, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%19, %50 : tensor<4x?x16xf32>, tensor<4x?x1xf32>) outs(%12 : tensor<4x?x16xf32>) {
    ^bb0(%in: f32, %in_72: f32, %out: f32):
      %298 = arith.subf %in, %in_72 : f32
      linalg.yield %298 : f32
    } -> tensor<4x?x16xf32>
    %54 = linalg.generic {indexing_maps = [#map3, #map13, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%53, %52 : tensor<4x?x16xf32>, tensor<4x?x1xf32>) outs(%12 : tensor<4x?x16xf32>) {
    ^bb0(%in: f32, %in_72: f32, %out: f32):
      %298 = arith.mulf %in, %in_72 : f32
      linalg.yield %298 : f32
    } -> tensor<4x?x16xf32>
    %55 = linalg.generic {indexing_maps = [#map3, #map14, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%54, %arg3 : tensor<4x?x16xf32>, tensor<16xf32>) outs(%12 : tensor<4x?x16xf32>) {
    ^bb0(%in: f32, %in_72: f32, %out: f32):
      %298 = arith.mulf %in, %in_72 : f32
      linalg.yield %298 : f32
    } -> tensor<4x?x16xf32>
    %56 = linalg.generic {indexing_maps = [#map3, #map14, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%55, %arg4 : tensor<4x?x16xf32>, tensor<16xf32>) outs(%12 : tensor<4x?x16xf32>) {
    ^bb0(%in: f32, %in_72: f32, %out: f32):
      %298 = arith.addf %in, %in_72 : f32
      linalg.yield %298 : f32
    } -> tensor<4x?x16xf32>
    %collapsed = tensor.collapse_shape %56 [[0, 1], [2]] : tensor<4x?x16xf32> into tensor<?x16xf32>
    %57 = arith.index_cast %10 : i64 to index
    %58 = affine.apply #map15()[%57]
    %59 = tensor.empty(%58) : tensor<?x16xf32>
    %60 = linalg.fill ins(%cst_0 : f32) outs(%59 : tensor<?x16xf32>) -> tensor<?x16xf32>
    %61 = linalg.matmul ins(%collapsed, %arg5 : tensor<?x16xf32>, tensor<16x16xf32>) outs(%60 : tensor<?x16xf32>) -> tensor<?x16xf32>
    %62 = arith.muli %0, %c4_i64 : i64
    %63 = arith.cmpi sge, %62, %c0_i64 : i64
    cf.assert %63, "negative values not allowed in new dimensions"
    %64 = arith.index_cast %62 : i64 to index
    %65 = tensor.empty(%64) : tensor<?x16xf32>
    %66 = linalg.generic {indexing_maps = [#map16, #map1], iterator_types = ["parallel", "parallel"]} ins(%arg6 : tensor<16xf32>) outs(%65 : tensor<?x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<?x16xf32>
    %67 = arith.cmpi eq, %58, %64 : index
    cf.assert %67, "mismatched size for broadcast"
    %68 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%61, %66 : tensor<?x16xf32>, tensor<?x16xf32>) outs(%59 : tensor<?x16xf32>) {
    ^bb0(%in: f32, %in_72: f32, %out: f32):
      %298 = arith.addf %in, %in_72 : f32
      linalg.yield %298 : f32
    } -> tensor<?x16xf32>
    %69 = arith.divsi %58, %c4 : index
    %expanded_17 = tensor.expand_shape %68 [[0, 1], [2]] output_shape [4, %69, 16] : tensor<?x16xf32> into tensor<4x?x16xf32>
    %70 = linalg.matmul ins(%collapsed, %arg7 : tensor<?x16xf32>, tensor<16x16xf32>) outs(%60 : tensor<?x16xf32>) -> tensor<?x16xf32>
    cf.assert %63, "negative values not allowed in new dimensions"
    %71 = linalg.generic {indexing_maps = [#map16, #map1], iterator_types = ["parallel", "parallel"]} ins(%arg8 : tensor<16xf32>) outs(%65 : tensor<?x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<?x16xf32>
    cf.assert %67, "mismatched size for broadcast"
    %72 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%70, %71 : tensor<?x16xf32>, tensor<?x16xf32>) outs(%59 : tensor<?x16xf32>) {
    ^bb0(%in: f32, %in_72: f32, %out: f32):
      %298 = arith.addf %in, %in_72 : f32
      linalg.yield %298 : f32
    } -> tensor<?x16xf32>
    %expanded_18 = tensor.expand_shape %72 [[0, 1], [2]] output_shape [4, %69, 16] : tensor<?x16xf32> into tensor<4x?x16xf32>
    %73 = linalg.matmul ins(%collapsed, %arg9 : tensor<?x16xf32>, tensor<16x16xf32>) outs(%60 : tensor<?x16xf32>) -> tensor<?x16xf32>
    cf.assert %63, "negative values not allowed in new dimensions"
    %74 = linalg.generic {indexing_maps = [#map16, #map1], iterator_types = ["parallel", "parallel"]} ins(%arg10 : tensor<16xf32>) outs(%65 : tensor<?x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<?x16xf32>
    cf.assert %67, "mismatched size for broadcast"
    %75 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%73, %74 : tensor<?x16xf32>, tensor<?x16xf32>) outs(%59 : tensor<?x16xf32>) {
    ^bb0(%in: f32, %in_72: f32, %out: f32):
      %298 = arith.addf %in, %in_72 : f32
      linalg.yield %298 : f32
    } -> tensor<?x16xf32>
    %expanded_19 = tensor.expand_shape %75 [[0, 1], [2]] output_shape [4, %69, 16] : tensor<?x16xf32> into tensor<4x?x16xf32>
    %76 = arith.select %4, %c4_i64, %62 : i64
    %77 = arith.extui %4 : i1 to i64
    %78 = arith.addi %77, %c1_i64 : i64
    %79 = arith.muli %76, %c4_i64 : i64
    %80 = arith.cmpi sle, %78, %c1_i64 : i64
    cf.assert %80, "must have at most one inferred (negative) dimension"
    %81 = arith.index_cast %69 : index to i64
    %82 = arith.muli %81, %c64_i64 : i64
    %83 = arith.divsi %82, %79 : i64
    %84 = arith.select %4, %83, %0 : i64
    %from_elements_20 = tensor.from_elements %c4_i64, %84, %83, %c4_i64 : tensor<4xi64>
    %reshape_21 = tensor.reshape %expanded_18(%from_elements_20) : (tensor<4x?x16xf32>, tensor<4xi64>) -> tensor<4x?x4x4xf32>
    %85 = arith.index_cast %84 : i64 to index
    cf.assert %80, "must have at most one inferred (negative) dimension"
    %reshape_22 = tensor.reshape %expanded_19(%from_elements_20) : (tensor<4x?x16xf32>, tensor<4xi64>) -> tensor<4x?x4x4xf32>
    %86 = tensor.empty(%85) : tensor<4x4x?x4xf32>
    %transposed = linalg.transpose ins(%reshape_22 : tensor<4x?x4x4xf32>) outs(%86 : tensor<4x4x?x4xf32>) permutation = [0, 2, 1, 3] 
    cf.assert %80, "must have at most one inferred (negative) dimension"
    %reshape_23 = tensor.reshape %expanded_17(%from_elements_20) : (tensor<4x?x16xf32>, tensor<4xi64>) -> tensor<4x?x4x4xf32>
    %transposed_24 = linalg.transpose ins(%reshape_23 : tensor<4x?x4x4xf32>) outs(%86 : tensor<4x4x?x4xf32>) permutation = [0, 2, 1, 3] 
    %87 = tensor.empty(%85) : tensor<4x4x4x?xf32>
    %transposed_25 = linalg.transpose ins(%reshape_21 : tensor<4x?x4x4xf32>) outs(%87 : tensor<4x4x4x?xf32>) permutation = [0, 2, 3, 1] 
    cf.assert %1, "unimplemented: dynamic negative broadcast sizes"
    %88 = tensor.empty(%dim) : tensor<4x4x?x4xf32>
    %89 = linalg.generic {indexing_maps = [#map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} outs(%88 : tensor<4x4x?x4xf32>) {
    ^bb0(%out: f32):
      %298 = linalg.index 0 : index
      %299 = linalg.index 1 : index
      %300 = linalg.index 2 : index
      %301 = linalg.index 3 : index
      %302 = arith.cmpi eq, %85, %c1 : index
      %303 = arith.select %302, %c0, %300 : index
      %extracted = tensor.extract %transposed_24[%298, %299, %303, %301] : tensor<4x4x?x4xf32>
      linalg.yield %extracted : f32
    } -> tensor<4x4x?x4xf32>
    %collapsed_26 = tensor.collapse_shape %89 [[0, 1], [2], [3]] : tensor<4x4x?x4xf32> into tensor<16x?x4xf32>
    cf.assert %1, "unimplemented: dynamic negative broadcast sizes"
    %90 = tensor.empty(%dim) : tensor<4x4x4x?xf32>
    %91 = linalg.generic {indexing_maps = [#map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} outs(%90 : tensor<4x4x4x?xf32>) {
    ^bb0(%out: f32):
      %298 = linalg.index 0 : index
      %299 = linalg.index 1 : index
      %300 = linalg.index 2 : index
      %301 = linalg.index 3 : index
      %302 = arith.cmpi eq, %85, %c1 : index
      %303 = arith.select %302, %c0, %301 : index
      %extracted = tensor.extract %transposed_25[%298, %299, %300, %303] : tensor<4x4x4x?xf32>
      linalg.yield %extracted : f32
    } -> tensor<4x4x4x?xf32>
    %collapsed_27 = tensor.collapse_shape %91 [[0, 1], [2], [3]] : tensor<4x4x4x?xf32> into tensor<16x4x?xf32>
    %92 = tensor.empty(%dim, %dim) : tensor<16x?x?xf32>
    %93 = linalg.fill ins(%cst_0 : f32) outs(%92 : tensor<16x?x?xf32>) -> tensor<16x?x?xf32>
    %94 = linalg.batch_matmul ins(%collapsed_26, %collapsed_27 : tensor<16x?x4xf32>, tensor<16x4x?xf32>) outs(%93 : tensor<16x?x?xf32>) -> tensor<16x?x?xf32>
    %95 = arith.muli %0, %c16_i64 : i64
    %96 = arith.select %4, %c16_i64, %95 : i64
    %97 = arith.muli %96, %0 : i64
    %98 = arith.select %4, %c16_i64, %97 : i64
    %99 = arith.select %4, %78, %77 : i64
    %100 = arith.cmpi sle, %99, %c1_i64 : i64
    cf.assert %100, "must have at most one inferred (negative) dimension"
    %101 = arith.muli %95, %0 : i64
    %102 = arith.divsi %101, %98 : i64
    %103 = arith.select %4, %102, %0 : i64
    %from_elements_28 = tensor.from_elements %c4_i64, %c4_i64, %103, %103 : tensor<4xi64>
    %reshape_29 = tensor.reshape %94(%from_elements_28) : (tensor<16x?x?xf32>, tensor<4xi64>) -> tensor<4x4x?x?xf32>
    %104 = arith.index_cast %103 : i64 to index
    %105 = tensor.empty(%104, %104) : tensor<4x4x?x?xf32>
    %106 = linalg.generic {indexing_maps = [#map8, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%reshape_29 : tensor<4x4x?x?xf32>) outs(%105 : tensor<4x4x?x?xf32>) {
    ^bb0(%in: f32, %out: f32):
      %298 = arith.mulf %in, %cst_10 : f32
      linalg.yield %298 : f32
    } -> tensor<4x4x?x?xf32>
    %107 = arith.cmpi eq, %104, %dim : index
    cf.assert %107, "mismatched size for broadcast"
    cf.assert %107, "mismatched size for broadcast"
    %108 = linalg.generic {indexing_maps = [#map8, #map17, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%106, %35 : tensor<4x4x?x?xf32>, tensor<4x1x?x?xf32>) outs(%105 : tensor<4x4x?x?xf32>) {
    ^bb0(%in: f32, %in_72: f32, %out: f32):
      %298 = arith.addf %in, %in_72 : f32
      linalg.yield %298 : f32
    } -> tensor<4x4x?x?xf32>
    %109 = tensor.empty(%104) : tensor<4x4x?xi64>
    %110 = linalg.fill ins(%c0_i64 : i64) outs(%109 : tensor<4x4x?xi64>) -> tensor<4x4x?xi64>
    %111 = tensor.empty(%104) : tensor<4x4x?xf32>
    %112 = linalg.fill ins(%cst_1 : f32) outs(%111 : tensor<4x4x?xf32>) -> tensor<4x4x?xf32>
    %113:2 = linalg.generic {indexing_maps = [#map8, #map18, #map18], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%108 : tensor<4x4x?x?xf32>) outs(%112, %110 : tensor<4x4x?xf32>, tensor<4x4x?xi64>) {
    ^bb0(%in: f32, %out: f32, %out_72: i64):
      %298 = linalg.index 3 : index
      %299 = arith.index_cast %298 : index to i64
      %300 = arith.maximumf %in, %out : f32
      %301 = arith.cmpf ogt, %in, %out : f32
      %302 = arith.select %301, %299, %out_72 : i64
      linalg.yield %300, %302 : f32, i64
    } -> (tensor<4x4x?xf32>, tensor<4x4x?xi64>)
    %expanded_30 = tensor.expand_shape %113#0 [[0], [1], [2, 3]] output_shape [4, 4, %104, 1] : tensor<4x4x?xf32> into tensor<4x4x?x1xf32>
    %114 = linalg.generic {indexing_maps = [#map8, #map7, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%108, %expanded_30 : tensor<4x4x?x?xf32>, tensor<4x4x?x1xf32>) outs(%105 : tensor<4x4x?x?xf32>) {
    ^bb0(%in: f32, %in_72: f32, %out: f32):
      %298 = arith.subf %in, %in_72 : f32
      linalg.yield %298 : f32
    } -> tensor<4x4x?x?xf32>
    %115 = linalg.generic {indexing_maps = [#map8, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%114 : tensor<4x4x?x?xf32>) outs(%105 : tensor<4x4x?x?xf32>) {
    ^bb0(%in: f32, %out: f32):
      %298 = math.exp %in : f32
      linalg.yield %298 : f32
    } -> tensor<4x4x?x?xf32>
    %116 = tensor.empty(%104) : tensor<4x4x?x1xf32>
    %117 = linalg.fill ins(%cst_0 : f32) outs(%116 : tensor<4x4x?x1xf32>) -> tensor<4x4x?x1xf32>
    %118 = linalg.generic {indexing_maps = [#map8, #map7], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%115 : tensor<4x4x?x?xf32>) outs(%117 : tensor<4x4x?x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %298 = arith.addf %in, %out : f32
      linalg.yield %298 : f32
    } -> tensor<4x4x?x1xf32>
    %119 = linalg.generic {indexing_maps = [#map8, #map7, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%115, %118 : tensor<4x4x?x?xf32>, tensor<4x4x?x1xf32>) outs(%105 : tensor<4x4x?x?xf32>) {
    ^bb0(%in: f32, %in_72: f32, %out: f32):
      %298 = arith.divf %in, %in_72 : f32
      linalg.yield %298 : f32
    } -> tensor<4x4x?x?xf32>
    cf.assert %1, "unimplemented: dynamic negative broadcast sizes"
    cf.assert %1, "unimplemented: dynamic negative broadcast sizes"
    %120 = tensor.empty(%dim, %dim) : tensor<4x4x?x?xf32>
    %121 = linalg.generic {indexing_maps = [#map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} outs(%120 : tensor<4x4x?x?xf32>) {
    ^bb0(%out: f32):
      %298 = linalg.index 0 : index
      %299 = linalg.index 1 : index
      %300 = linalg.index 2 : index
      %301 = linalg.index 3 : index
      %302 = arith.cmpi eq, %104, %c1 : index
      %303 = arith.select %302, %c0, %300 : index
      %304 = arith.select %302, %c0, %301 : index
      %extracted = tensor.extract %119[%298, %299, %303, %304] : tensor<4x4x?x?xf32>
      linalg.yield %extracted : f32
    } -> tensor<4x4x?x?xf32>
    cf.assert %100, "must have at most one inferred (negative) dimension"
    %from_elements_31 = tensor.from_elements %c16_i64, %103, %103 : tensor<3xi64>
    %reshape_32 = tensor.reshape %121(%from_elements_31) : (tensor<4x4x?x?xf32>, tensor<3xi64>) -> tensor<16x?x?xf32>
    cf.assert %1, "unimplemented: dynamic negative broadcast sizes"
    %122 = linalg.generic {indexing_maps = [#map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} outs(%88 : tensor<4x4x?x4xf32>) {
    ^bb0(%out: f32):
      %298 = linalg.index 0 : index
      %299 = linalg.index 1 : index
      %300 = linalg.index 2 : index
      %301 = linalg.index 3 : index
      %302 = arith.cmpi eq, %85, %c1 : index
      %303 = arith.select %302, %c0, %300 : index
      %extracted = tensor.extract %transposed[%298, %299, %303, %301] : tensor<4x4x?x4xf32>
      linalg.yield %extracted : f32
    } -> tensor<4x4x?x4xf32>
    %collapsed_33 = tensor.collapse_shape %122 [[0, 1], [2], [3]] : tensor<4x4x?x4xf32> into tensor<16x?x4xf32>
    %123 = arith.cmpi eq, %103, %0 : i64
    cf.assert %123, "mismatching contracting dimension"
    %124 = tensor.empty(%104) : tensor<16x?x4xf32>
    %125 = linalg.fill ins(%cst_0 : f32) outs(%124 : tensor<16x?x4xf32>) -> tensor<16x?x4xf32>
    %126 = linalg.batch_matmul ins(%reshape_32, %collapsed_33 : tensor<16x?x?xf32>, tensor<16x?x4xf32>) outs(%125 : tensor<16x?x4xf32>) -> tensor<16x?x4xf32>
    %expanded_34 = tensor.expand_shape %126 [[0, 1], [2], [3]] output_shape [4, 4, %104, 4] : tensor<16x?x4xf32> into tensor<4x4x?x4xf32>
    %127 = tensor.empty(%104) : tensor<4x?x4x4xf32>
    %transposed_35 = linalg.transpose ins(%expanded_34 : tensor<4x4x?x4xf32>) outs(%127 : tensor<4x?x4x4xf32>) permutation = [0, 2, 1, 3] 
    %collapsed_36 = tensor.collapse_shape %transposed_35 [[0, 1], [2, 3]] : tensor<4x?x4x4xf32> into tensor<?x16xf32>
    %128 = affine.apply #map15()[%104]
    %129 = tensor.empty(%128) : tensor<?x16xf32>
    %130 = linalg.fill ins(%cst_0 : f32) outs(%129 : tensor<?x16xf32>) -> tensor<?x16xf32>
    %131 = linalg.matmul ins(%collapsed_36, %arg11 : tensor<?x16xf32>, tensor<16x16xf32>) outs(%130 : tensor<?x16xf32>) -> tensor<?x16xf32>
    cf.assert %63, "negative values not allowed in new dimensions"
    %132 = linalg.generic {indexing_maps = [#map16, #map1], iterator_types = ["parallel", "parallel"]} ins(%arg12 : tensor<16xf32>) outs(%65 : tensor<?x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<?x16xf32>
    %133 = arith.cmpi eq, %128, %64 : index
    cf.assert %133, "mismatched size for broadcast"
    %134 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%131, %132 : tensor<?x16xf32>, tensor<?x16xf32>) outs(%129 : tensor<?x16xf32>) {
    ^bb0(%in: f32, %in_72: f32, %out: f32):
      %298 = arith.addf %in, %in_72 : f32
      linalg.yield %298 : f32
    } -> tensor<?x16xf32>
    %135 = arith.divsi %128, %c4 : index
    %expanded_37 = tensor.expand_shape %134 [[0, 1], [2]] output_shape [4, %135, 16] : tensor<?x16xf32> into tensor<4x?x16xf32>
    %136 = arith.cmpi eq, %135, %11 : index
    cf.assert %136, "mismatched size for broadcast"
    %137 = tensor.empty(%135) : tensor<4x?x16xf32>
    %138 = linalg.generic {indexing_maps = [#map3, #map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_37, %19 : tensor<4x?x16xf32>, tensor<4x?x16xf32>) outs(%137 : tensor<4x?x16xf32>) {
    ^bb0(%in: f32, %in_72: f32, %out: f32):
      %298 = arith.addf %in, %in_72 : f32
      linalg.yield %298 : f32
    } -> tensor<4x?x16xf32>
    %139 = tensor.empty(%135) : tensor<4x?x16xf64>
    %140 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%138 : tensor<4x?x16xf32>) outs(%139 : tensor<4x?x16xf64>) {
    ^bb0(%in: f32, %out: f64):
      %298 = arith.extf %in : f32 to f64
      linalg.yield %298 : f64
    } -> tensor<4x?x16xf64>
    %141 = tensor.empty(%135) : tensor<4x?x1xf64>
    %142 = linalg.fill ins(%cst : f64) outs(%141 : tensor<4x?x1xf64>) -> tensor<4x?x1xf64>
    %143 = linalg.generic {indexing_maps = [#map3, #map13], iterator_types = ["parallel", "parallel", "reduction"]} ins(%140 : tensor<4x?x16xf64>) outs(%142 : tensor<4x?x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %298 = arith.addf %in, %out : f64
      linalg.yield %298 : f64
    } -> tensor<4x?x1xf64>
    %144 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%143 : tensor<4x?x1xf64>) outs(%141 : tensor<4x?x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %298 = arith.divf %in, %cst_8 : f64
      linalg.yield %298 : f64
    } -> tensor<4x?x1xf64>
    %145 = linalg.generic {indexing_maps = [#map3, #map13, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%140, %144 : tensor<4x?x16xf64>, tensor<4x?x1xf64>) outs(%139 : tensor<4x?x16xf64>) {
    ^bb0(%in: f64, %in_72: f64, %out: f64):
      %298 = arith.subf %in, %in_72 : f64
      linalg.yield %298 : f64
    } -> tensor<4x?x16xf64>
    %146 = linalg.generic {indexing_maps = [#map3, #map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%145, %145 : tensor<4x?x16xf64>, tensor<4x?x16xf64>) outs(%139 : tensor<4x?x16xf64>) {
    ^bb0(%in: f64, %in_72: f64, %out: f64):
      %298 = arith.mulf %in, %in_72 : f64
      linalg.yield %298 : f64
    } -> tensor<4x?x16xf64>
    %147 = linalg.generic {indexing_maps = [#map3, #map13], iterator_types = ["parallel", "parallel", "reduction"]} ins(%146 : tensor<4x?x16xf64>) outs(%142 : tensor<4x?x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %298 = arith.addf %in, %out : f64
      linalg.yield %298 : f64
    } -> tensor<4x?x1xf64>
    %148 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%147 : tensor<4x?x1xf64>) outs(%141 : tensor<4x?x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %298 = arith.divf %in, %cst_8 : f64
      linalg.yield %298 : f64
    } -> tensor<4x?x1xf64>
    %149 = tensor.empty(%135) : tensor<4x?x1xf32>
    %150 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%148 : tensor<4x?x1xf64>) outs(%149 : tensor<4x?x1xf32>) {
    ^bb0(%in: f64, %out: f32):
      %298 = arith.truncf %in : f64 to f32
      linalg.yield %298 : f32
    } -> tensor<4x?x1xf32>
    %151 = linalg.fill ins(%cst_0 : f32) outs(%149 : tensor<4x?x1xf32>) -> tensor<4x?x1xf32>
    %152 = linalg.generic {indexing_maps = [#map3, #map13], iterator_types = ["parallel", "parallel", "reduction"]} ins(%138 : tensor<4x?x16xf32>) outs(%151 : tensor<4x?x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %298 = arith.addf %in, %out : f32
      linalg.yield %298 : f32
    } -> tensor<4x?x1xf32>
    %153 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%152 : tensor<4x?x1xf32>) outs(%149 : tensor<4x?x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %298 = arith.divf %in, %cst_9 : f32
      linalg.yield %298 : f32
    } -> tensor<4x?x1xf32>
    %154 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%150 : tensor<4x?x1xf32>) outs(%149 : tensor<4x?x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %298 = arith.truncf %cst_7 : f64 to f32
      %299 = arith.addf %in, %298 : f32
      linalg.yield %299 : f32
    } -> tensor<4x?x1xf32>
    %155 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%154 : tensor<4x?x1xf32>) outs(%149 : tensor<4x?x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %298 = math.rsqrt %in : f32
      linalg.yield %298 : f32
    } -> tensor<4x?x1xf32>
    %156 = linalg.generic {indexing_maps = [#map3, #map13, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%138, %153 : tensor<4x?x16xf32>, tensor<4x?x1xf32>) outs(%137 : tensor<4x?x16xf32>) {
    ^bb0(%in: f32, %in_72: f32, %out: f32):
      %298 = arith.subf %in, %in_72 : f32
      linalg.yield %298 : f32
    } -> tensor<4x?x16xf32>
    %157 = linalg.generic {indexing_maps = [#map3, #map13, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%156, %155 : tensor<4x?x16xf32>, tensor<4x?x1xf32>) outs(%137 : tensor<4x?x16xf32>) {
    ^bb0(%in: f32, %in_72: f32, %out: f32):
      %298 = arith.mulf %in, %in_72 : f32
      linalg.yield %298 : f32
    } -> tensor<4x?x16xf32>
    %158 = linalg.generic {indexing_maps = [#map3, #map14, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%157, %arg13 : tensor<4x?x16xf32>, tensor<16xf32>) outs(%137 : tensor<4x?x16xf32>) {
    ^bb0(%in: f32, %in_72: f32, %out: f32):
      %298 = arith.mulf %in, %in_72 : f32
      linalg.yield %298 : f32
    } -> tensor<4x?x16xf32>
    %159 = linalg.generic {indexing_maps = [#map3, #map14, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%158, %arg14 : tensor<4x?x16xf32>, tensor<16xf32>) outs(%137 : tensor<4x?x16xf32>) {
    ^bb0(%in: f32, %in_72: f32, %out: f32):
      %298 = arith.addf %in, %in_72 : f32
      linalg.yield %298 : f32
    } -> tensor<4x?x16xf32>
    %collapsed_38 = tensor.collapse_shape %159 [[0, 1], [2]] : tensor<4x?x16xf32> into tensor<?x16xf32>
    %160 = affine.apply #map15()[%135]
    %161 = tensor.empty(%160) : tensor<?x64xf32>
    %162 = linalg.fill ins(%cst_0 : f32) outs(%161 : tensor<?x64xf32>) -> tensor<?x64xf32>
    %163 = linalg.matmul ins(%collapsed_38, %arg15 : tensor<?x16xf32>, tensor<16x64xf32>) outs(%162 : tensor<?x64xf32>) -> tensor<?x64xf32>
    cf.assert %63, "negative values not allowed in new dimensions"
    %164 = tensor.empty(%64) : tensor<?x64xf32>
    %165 = linalg.generic {indexing_maps = [#map16, #map1], iterator_types = ["parallel", "parallel"]} ins(%arg16 : tensor<64xf32>) outs(%164 : tensor<?x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<?x64xf32>
    %166 = arith.cmpi eq, %160, %64 : index
    cf.assert %166, "mismatched size for broadcast"
    %167 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%163, %165 : tensor<?x64xf32>, tensor<?x64xf32>) outs(%161 : tensor<?x64xf32>) {
    ^bb0(%in: f32, %in_72: f32, %out: f32):
      %298 = arith.addf %in, %in_72 : f32
      linalg.yield %298 : f32
    } -> tensor<?x64xf32>
    %168 = arith.divsi %160, %c4 : index
    %expanded_39 = tensor.expand_shape %167 [[0, 1], [2]] output_shape [4, %168, 64] : tensor<?x64xf32> into tensor<4x?x64xf32>
    %169 = tensor.empty(%168) : tensor<4x?x64xf32>
    %170 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_39 : tensor<4x?x64xf32>) outs(%169 : tensor<4x?x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %298 = arith.mulf %in, %cst_10 : f32
      linalg.yield %298 : f32
    } -> tensor<4x?x64xf32>
    %171 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_39 : tensor<4x?x64xf32>) outs(%169 : tensor<4x?x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %298 = math.fpowi %in, %c3_i64 : f32, i64
      linalg.yield %298 : f32
    } -> tensor<4x?x64xf32>
    %172 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%171 : tensor<4x?x64xf32>) outs(%169 : tensor<4x?x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %298 = arith.truncf %cst_6 : f64 to f32
      %299 = arith.mulf %in, %298 : f32
      linalg.yield %299 : f32
    } -> tensor<4x?x64xf32>
    %173 = linalg.generic {indexing_maps = [#map3, #map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_39, %172 : tensor<4x?x64xf32>, tensor<4x?x64xf32>) outs(%169 : tensor<4x?x64xf32>) {
    ^bb0(%in: f32, %in_72: f32, %out: f32):
      %298 = arith.addf %in, %in_72 : f32
      linalg.yield %298 : f32
    } -> tensor<4x?x64xf32>
    %174 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%173 : tensor<4x?x64xf32>) outs(%169 : tensor<4x?x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %298 = arith.truncf %cst_5 : f64 to f32
      %299 = arith.mulf %in, %298 : f32
      linalg.yield %299 : f32
    } -> tensor<4x?x64xf32>
    %175 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%174 : tensor<4x?x64xf32>) outs(%169 : tensor<4x?x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %298 = math.tanh %in : f32
      linalg.yield %298 : f32
    } -> tensor<4x?x64xf32>
    %176 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%175 : tensor<4x?x64xf32>) outs(%169 : tensor<4x?x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %298 = arith.addf %in, %cst_11 : f32
      linalg.yield %298 : f32
    } -> tensor<4x?x64xf32>
    %177 = linalg.generic {indexing_maps = [#map3, #map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%170, %176 : tensor<4x?x64xf32>, tensor<4x?x64xf32>) outs(%169 : tensor<4x?x64xf32>) {
    ^bb0(%in: f32, %in_72: f32, %out: f32):
      %298 = arith.mulf %in, %in_72 : f32
      linalg.yield %298 : f32
    } -> tensor<4x?x64xf32>
    %collapsed_40 = tensor.collapse_shape %177 [[0, 1], [2]] : tensor<4x?x64xf32> into tensor<?x64xf32>
    %178 = affine.apply #map15()[%168]
    %179 = tensor.empty(%178) : tensor<?x16xf32>
    %180 = linalg.fill ins(%cst_0 : f32) outs(%179 : tensor<?x16xf32>) -> tensor<?x16xf32>
    %181 = linalg.matmul ins(%collapsed_40, %arg17 : tensor<?x64xf32>, tensor<64x16xf32>) outs(%180 : tensor<?x16xf32>) -> tensor<?x16xf32>
    cf.assert %63, "negative values not allowed in new dimensions"
    %182 = linalg.generic {indexing_maps = [#map16, #map1], iterator_types = ["parallel", "parallel"]} ins(%arg18 : tensor<16xf32>) outs(%65 : tensor<?x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<?x16xf32>
    %183 = arith.cmpi eq, %178, %64 : index
    cf.assert %183, "mismatched size for broadcast"
    %184 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%181, %182 : tensor<?x16xf32>, tensor<?x16xf32>) outs(%179 : tensor<?x16xf32>) {
    ^bb0(%in: f32, %in_72: f32, %out: f32):
      %298 = arith.addf %in, %in_72 : f32
      linalg.yield %298 : f32
    } -> tensor<?x16xf32>
    %185 = arith.divsi %178, %c4 : index
    %expanded_41 = tensor.expand_shape %184 [[0, 1], [2]] output_shape [4, %185, 16] : tensor<?x16xf32> into tensor<4x?x16xf32>
    %186 = arith.cmpi eq, %135, %185 : index
    cf.assert %186, "mismatched size for broadcast"
    %187 = linalg.generic {indexing_maps = [#map3, #map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%138, %expanded_41 : tensor<4x?x16xf32>, tensor<4x?x16xf32>) outs(%137 : tensor<4x?x16xf32>) {
    ^bb0(%in: f32, %in_72: f32, %out: f32):
      %298 = arith.addf %in, %in_72 : f32
      linalg.yield %298 : f32
    } -> tensor<4x?x16xf32>
    %188 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%187 : tensor<4x?x16xf32>) outs(%139 : tensor<4x?x16xf64>) {
    ^bb0(%in: f32, %out: f64):
      %298 = arith.extf %in : f32 to f64
      linalg.yield %298 : f64
    } -> tensor<4x?x16xf64>
    %189 = linalg.generic {indexing_maps = [#map3, #map13], iterator_types = ["parallel", "parallel", "reduction"]} ins(%188 : tensor<4x?x16xf64>) outs(%142 : tensor<4x?x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %298 = arith.addf %in, %out : f64
      linalg.yield %298 : f64
    } -> tensor<4x?x1xf64>
    %190 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%189 : tensor<4x?x1xf64>) outs(%141 : tensor<4x?x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %298 = arith.divf %in, %cst_8 : f64
      linalg.yield %298 : f64
    } -> tensor<4x?x1xf64>
    %191 = linalg.generic {indexing_maps = [#map3, #map13, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%188, %190 : tensor<4x?x16xf64>, tensor<4x?x1xf64>) outs(%139 : tensor<4x?x16xf64>) {
    ^bb0(%in: f64, %in_72: f64, %out: f64):
      %298 = arith.subf %in, %in_72 : f64
      linalg.yield %298 : f64
    } -> tensor<4x?x16xf64>
    %192 = linalg.generic {indexing_maps = [#map3, #map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%191, %191 : tensor<4x?x16xf64>, tensor<4x?x16xf64>) outs(%139 : tensor<4x?x16xf64>) {
    ^bb0(%in: f64, %in_72: f64, %out: f64):
      %298 = arith.mulf %in, %in_72 : f64
      linalg.yield %298 : f64
    } -> tensor<4x?x16xf64>
    %193 = linalg.generic {indexing_maps = [#map3, #map13], iterator_types = ["parallel", "parallel", "reduction"]} ins(%192 : tensor<4x?x16xf64>) outs(%142 : tensor<4x?x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %298 = arith.addf %in, %out : f64
      linalg.yield %298 : f64
    } -> tensor<4x?x1xf64>
    %194 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%193 : tensor<4x?x1xf64>) outs(%141 : tensor<4x?x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %298 = arith.divf %in, %cst_8 : f64
      linalg.yield %298 : f64
    } -> tensor<4x?x1xf64>
    %195 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%194 : tensor<4x?x1xf64>) outs(%149 : tensor<4x?x1xf32>) {
    ^bb0(%in: f64, %out: f32):
      %298 = arith.truncf %in : f64 to f32
      linalg.yield %298 : f32
    } -> tensor<4x?x1xf32>
    %196 = linalg.generic {indexing_maps = [#map3, #map13], iterator_types = ["parallel", "parallel", "reduction"]} ins(%187 : tensor<4x?x16xf32>) outs(%151 : tensor<4x?x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %298 = arith.addf %in, %out : f32
      linalg.yield %298 : f32
    } -> tensor<4x?x1xf32>
    %197 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%196 : tensor<4x?x1xf32>) outs(%149 : tensor<4x?x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %298 = arith.divf %in, %cst_9 : f32
      linalg.yield %298 : f32
    } -> tensor<4x?x1xf32>
    %198 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%195 : tensor<4x?x1xf32>) outs(%149 : tensor<4x?x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %298 = arith.truncf %cst_7 : f64 to f32
      %299 = arith.addf %in, %298 : f32
      linalg.yield %299 : f32
    } -> tensor<4x?x1xf32>
    %199 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%198 : tensor<4x?x1xf32>) outs(%149 : tensor<4x?x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %298 = math.rsqrt %in : f32
      linalg.yield %298 : f32
    } -> tensor<4x?x1xf32>
    %200 = linalg.generic {indexing_maps = [#map3, #map13, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%187, %197 : tensor<4x?x16xf32>, tensor<4x?x1xf32>) outs(%137 : tensor<4x?x16xf32>) {
    ^bb0(%in: f32, %in_72: f32, %out: f32):
      %298 = arith.subf %in, %in_72 : f32
      linalg.yield %298 : f32
    } -> tensor<4x?x16xf32>
    %201 = linalg.generic {indexing_maps = [#map3, #map13, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%200, %199 : tensor<4x?x16xf32>, tensor<4x?x1xf32>) outs(%137 : tensor<4x?x16xf32>) {
    ^bb0(%in: f32, %in_72: f32, %out: f32):
      %298 = arith.mulf %in, %in_72 : f32
      linalg.yield %298 : f32
    } -> tensor<4x?x16xf32>
    %202 = linalg.generic {indexing_maps = [#map3, #map14, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%201, %arg19 : tensor<4x?x16xf32>, tensor<16xf32>) outs(%137 : tensor<4x?x16xf32>) {
    ^bb0(%in: f32, %in_72: f32, %out: f32):
      %298 = arith.mulf %in, %in_72 : f32
      linalg.yield %298 : f32
    } -> tensor<4x?x16xf32>
    %203 = linalg.generic {indexing_maps = [#map3, #map14, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%202, %arg20 : tensor<4x?x16xf32>, tensor<16xf32>) outs(%137 : tensor<4x?x16xf32>) {
    ^bb0(%in: f32, %in_72: f32, %out: f32):
      %298 = arith.addf %in, %in_72 : f32
      linalg.yield %298 : f32
    } -> tensor<4x?x16xf32>
    %collapsed_42 = tensor.collapse_shape %203 [[0, 1], [2]] : tensor<4x?x16xf32> into tensor<?x16xf32>
    %204 = tensor.empty(%160) : tensor<?x16xf32>
    %205 = linalg.fill ins(%cst_0 : f32) outs(%204 : tensor<?x16xf32>) -> tensor<?x16xf32>
    %206 = linalg.matmul ins(%collapsed_42, %arg21 : tensor<?x16xf32>, tensor<16x16xf32>) outs(%205 : tensor<?x16xf32>) -> tensor<?x16xf32>
    cf.assert %63, "negative values not allowed in new dimensions"
    %207 = linalg.generic {indexing_maps = [#map16, #map1], iterator_types = ["parallel", "parallel"]} ins(%arg22 : tensor<16xf32>) outs(%65 : tensor<?x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<?x16xf32>
    cf.assert %166, "mismatched size for broadcast"
    %208 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%206, %207 : tensor<?x16xf32>, tensor<?x16xf32>) outs(%204 : tensor<?x16xf32>) {
    ^bb0(%in: f32, %in_72: f32, %out: f32):
      %298 = arith.addf %in, %in_72 : f32
      linalg.yield %298 : f32
    } -> tensor<?x16xf32>
    %expanded_43 = tensor.expand_shape %208 [[0, 1], [2]] output_shape [4, %168, 16] : tensor<?x16xf32> into tensor<4x?x16xf32>
    %209 = linalg.matmul ins(%collapsed_42, %arg23 : tensor<?x16xf32>, tensor<16x16xf32>) outs(%205 : tensor<?x16xf32>) -> tensor<?x16xf32>
    cf.assert %63, "negative values not allowed in new dimensions"
    %210 = linalg.generic {indexing_maps = [#map16, #map1], iterator_types = ["parallel", "parallel"]} ins(%arg24 : tensor<16xf32>) outs(%65 : tensor<?x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<?x16xf32>
    cf.assert %166, "mismatched size for broadcast"
    %211 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%209, %210 : tensor<?x16xf32>, tensor<?x16xf32>) outs(%204 : tensor<?x16xf32>) {
    ^bb0(%in: f32, %in_72: f32, %out: f32):
      %298 = arith.addf %in, %in_72 : f32
      linalg.yield %298 : f32
    } -> tensor<?x16xf32>
    %expanded_44 = tensor.expand_shape %211 [[0, 1], [2]] output_shape [4, %168, 16] : tensor<?x16xf32> into tensor<4x?x16xf32>
    %212 = linalg.matmul ins(%collapsed_42, %arg25 : tensor<?x16xf32>, tensor<16x16xf32>) outs(%205 : tensor<?x16xf32>) -> tensor<?x16xf32>
    cf.assert %63, "negative values not allowed in new dimensions"
    %213 = linalg.generic {indexing_maps = [#map16, #map1], iterator_types = ["parallel", "parallel"]} ins(%arg26 : tensor<16xf32>) outs(%65 : tensor<?x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<?x16xf32>
    cf.assert %166, "mismatched size for broadcast"
    %214 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%212, %213 : tensor<?x16xf32>, tensor<?x16xf32>) outs(%204 : tensor<?x16xf32>) {
    ^bb0(%in: f32, %in_72: f32, %out: f32):
      %298 = arith.addf %in, %in_72 : f32
      linalg.yield %298 : f32
    } -> tensor<?x16xf32>
    %expanded_45 = tensor.expand_shape %214 [[0, 1], [2]] output_shape [4, %168, 16] : tensor<?x16xf32> into tensor<4x?x16xf32>
    cf.assert %80, "must have at most one inferred (negative) dimension"
    %215 = arith.index_cast %168 : index to i64
    %216 = arith.muli %215, %c64_i64 : i64
    %217 = arith.divsi %216, %79 : i64
    %218 = arith.select %4, %217, %0 : i64
    %from_elements_46 = tensor.from_elements %c4_i64, %218, %217, %c4_i64 : tensor<4xi64>
    %reshape_47 = tensor.reshape %expanded_44(%from_elements_46) : (tensor<4x?x16xf32>, tensor<4xi64>) -> tensor<4x?x4x4xf32>
    %219 = arith.index_cast %218 : i64 to index
    cf.assert %80, "must have at most one inferred (negative) dimension"
    %reshape_48 = tensor.reshape %expanded_45(%from_elements_46) : (tensor<4x?x16xf32>, tensor<4xi64>) -> tensor<4x?x4x4xf32>
    %220 = tensor.empty(%219) : tensor<4x4x?x4xf32>
    %transposed_49 = linalg.transpose ins(%reshape_48 : tensor<4x?x4x4xf32>) outs(%220 : tensor<4x4x?x4xf32>) permutation = [0, 2, 1, 3] 
    cf.assert %80, "must have at most one inferred (negative) dimension"
    %reshape_50 = tensor.reshape %expanded_43(%from_elements_46) : (tensor<4x?x16xf32>, tensor<4xi64>) -> tensor<4x?x4x4xf32>
    %transposed_51 = linalg.transpose ins(%reshape_50 : tensor<4x?x4x4xf32>) outs(%220 : tensor<4x4x?x4xf32>) permutation = [0, 2, 1, 3] 
    %221 = tensor.empty(%219) : tensor<4x4x4x?xf32>
    %transposed_52 = linalg.transpose ins(%reshape_47 : tensor<4x?x4x4xf32>) outs(%221 : tensor<4x4x4x?xf32>) permutation = [0, 2, 3, 1] 
    cf.assert %1, "unimplemented: dynamic negative broadcast sizes"
    %222 = linalg.generic {indexing_maps = [#map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} outs(%88 : tensor<4x4x?x4xf32>) {
    ^bb0(%out: f32):
      %298 = linalg.index 0 : index
      %299 = linalg.index 1 : index
      %300 = linalg.index 2 : index
      %301 = linalg.index 3 : index
      %302 = arith.cmpi eq, %219, %c1 : index
      %303 = arith.select %302, %c0, %300 : index
      %extracted = tensor.extract %transposed_51[%298, %299, %303, %301] : tensor<4x4x?x4xf32>
      linalg.yield %extracted : f32
    } -> tensor<4x4x?x4xf32>
    %collapsed_53 = tensor.collapse_shape %222 [[0, 1], [2], [3]] : tensor<4x4x?x4xf32> into tensor<16x?x4xf32>
    cf.assert %1, "unimplemented: dynamic negative broadcast sizes"
    %223 = linalg.generic {indexing_maps = [#map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} outs(%90 : tensor<4x4x4x?xf32>) {
    ^bb0(%out: f32):
      %298 = linalg.index 0 : index
      %299 = linalg.index 1 : index
      %300 = linalg.index 2 : index
      %301 = linalg.index 3 : index
      %302 = arith.cmpi eq, %219, %c1 : index
      %303 = arith.select %302, %c0, %301 : index
      %extracted = tensor.extract %transposed_52[%298, %299, %300, %303] : tensor<4x4x4x?xf32>
      linalg.yield %extracted : f32
    } -> tensor<4x4x4x?xf32>
    %collapsed_54 = tensor.collapse_shape %223 [[0, 1], [2], [3]] : tensor<4x4x4x?xf32> into tensor<16x4x?xf32>
    %224 = linalg.batch_matmul ins(%collapsed_53, %collapsed_54 : tensor<16x?x4xf32>, tensor<16x4x?xf32>) outs(%93 : tensor<16x?x?xf32>) -> tensor<16x?x?xf32>
    cf.assert %100, "must have at most one inferred (negative) dimension"
    %reshape_55 = tensor.reshape %224(%from_elements_28) : (tensor<16x?x?xf32>, tensor<4xi64>) -> tensor<4x4x?x?xf32>
    %225 = linalg.generic {indexing_maps = [#map8, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%reshape_55 : tensor<4x4x?x?xf32>) outs(%105 : tensor<4x4x?x?xf32>) {
    ^bb0(%in: f32, %out: f32):
      %298 = arith.mulf %in, %cst_10 : f32
      linalg.yield %298 : f32
    } -> tensor<4x4x?x?xf32>
    cf.assert %107, "mismatched size for broadcast"
    cf.assert %107, "mismatched size for broadcast"
    %226 = linalg.generic {indexing_maps = [#map8, #map17, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%225, %35 : tensor<4x4x?x?xf32>, tensor<4x1x?x?xf32>) outs(%105 : tensor<4x4x?x?xf32>) {
    ^bb0(%in: f32, %in_72: f32, %out: f32):
      %298 = arith.addf %in, %in_72 : f32
      linalg.yield %298 : f32
    } -> tensor<4x4x?x?xf32>
    %227:2 = linalg.generic {indexing_maps = [#map8, #map18, #map18], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%226 : tensor<4x4x?x?xf32>) outs(%112, %110 : tensor<4x4x?xf32>, tensor<4x4x?xi64>) {
    ^bb0(%in: f32, %out: f32, %out_72: i64):
      %298 = linalg.index 3 : index
      %299 = arith.index_cast %298 : index to i64
      %300 = arith.maximumf %in, %out : f32
      %301 = arith.cmpf ogt, %in, %out : f32
      %302 = arith.select %301, %299, %out_72 : i64
      linalg.yield %300, %302 : f32, i64
    } -> (tensor<4x4x?xf32>, tensor<4x4x?xi64>)
    %expanded_56 = tensor.expand_shape %227#0 [[0], [1], [2, 3]] output_shape [4, 4, %104, 1] : tensor<4x4x?xf32> into tensor<4x4x?x1xf32>
    %228 = linalg.generic {indexing_maps = [#map8, #map7, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%226, %expanded_56 : tensor<4x4x?x?xf32>, tensor<4x4x?x1xf32>) outs(%105 : tensor<4x4x?x?xf32>) {
    ^bb0(%in: f32, %in_72: f32, %out: f32):
      %298 = arith.subf %in, %in_72 : f32
      linalg.yield %298 : f32
    } -> tensor<4x4x?x?xf32>
    %229 = linalg.generic {indexing_maps = [#map8, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%228 : tensor<4x4x?x?xf32>) outs(%105 : tensor<4x4x?x?xf32>) {
    ^bb0(%in: f32, %out: f32):
      %298 = math.exp %in : f32
      linalg.yield %298 : f32
    } -> tensor<4x4x?x?xf32>
    %230 = linalg.generic {indexing_maps = [#map8, #map7], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%229 : tensor<4x4x?x?xf32>) outs(%117 : tensor<4x4x?x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %298 = arith.addf %in, %out : f32
      linalg.yield %298 : f32
    } -> tensor<4x4x?x1xf32>
    %231 = linalg.generic {indexing_maps = [#map8, #map7, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%229, %230 : tensor<4x4x?x?xf32>, tensor<4x4x?x1xf32>) outs(%105 : tensor<4x4x?x?xf32>) {
    ^bb0(%in: f32, %in_72: f32, %out: f32):
      %298 = arith.divf %in, %in_72 : f32
      linalg.yield %298 : f32
    } -> tensor<4x4x?x?xf32>
    cf.assert %1, "unimplemented: dynamic negative broadcast sizes"
    cf.assert %1, "unimplemented: dynamic negative broadcast sizes"
    %232 = linalg.generic {indexing_maps = [#map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} outs(%120 : tensor<4x4x?x?xf32>) {
    ^bb0(%out: f32):
      %298 = linalg.index 0 : index
      %299 = linalg.index 1 : index
      %300 = linalg.index 2 : index
      %301 = linalg.index 3 : index
      %302 = arith.cmpi eq, %104, %c1 : index
      %303 = arith.select %302, %c0, %300 : index
      %304 = arith.select %302, %c0, %301 : index
      %extracted = tensor.extract %231[%298, %299, %303, %304] : tensor<4x4x?x?xf32>
      linalg.yield %extracted : f32
    } -> tensor<4x4x?x?xf32>
    cf.assert %100, "must have at most one inferred (negative) dimension"
    %reshape_57 = tensor.reshape %232(%from_elements_31) : (tensor<4x4x?x?xf32>, tensor<3xi64>) -> tensor<16x?x?xf32>
    cf.assert %1, "unimplemented: dynamic negative broadcast sizes"
    %233 = linalg.generic {indexing_maps = [#map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} outs(%88 : tensor<4x4x?x4xf32>) {
    ^bb0(%out: f32):
      %298 = linalg.index 0 : index
      %299 = linalg.index 1 : index
      %300 = linalg.index 2 : index
      %301 = linalg.index 3 : index
      %302 = arith.cmpi eq, %219, %c1 : index
      %303 = arith.select %302, %c0, %300 : index
      %extracted = tensor.extract %transposed_49[%298, %299, %303, %301] : tensor<4x4x?x4xf32>
      linalg.yield %extracted : f32
    } -> tensor<4x4x?x4xf32>
    %collapsed_58 = tensor.collapse_shape %233 [[0, 1], [2], [3]] : tensor<4x4x?x4xf32> into tensor<16x?x4xf32>
    cf.assert %123, "mismatching contracting dimension"
    %234 = linalg.batch_matmul ins(%reshape_57, %collapsed_58 : tensor<16x?x?xf32>, tensor<16x?x4xf32>) outs(%125 : tensor<16x?x4xf32>) -> tensor<16x?x4xf32>
    %expanded_59 = tensor.expand_shape %234 [[0, 1], [2], [3]] output_shape [4, 4, %104, 4] : tensor<16x?x4xf32> into tensor<4x4x?x4xf32>
    %transposed_60 = linalg.transpose ins(%expanded_59 : tensor<4x4x?x4xf32>) outs(%127 : tensor<4x?x4x4xf32>) permutation = [0, 2, 1, 3] 
    %collapsed_61 = tensor.collapse_shape %transposed_60 [[0, 1], [2, 3]] : tensor<4x?x4x4xf32> into tensor<?x16xf32>
    %235 = linalg.matmul ins(%collapsed_61, %arg27 : tensor<?x16xf32>, tensor<16x16xf32>) outs(%130 : tensor<?x16xf32>) -> tensor<?x16xf32>
    cf.assert %63, "negative values not allowed in new dimensions"
    %236 = linalg.generic {indexing_maps = [#map16, #map1], iterator_types = ["parallel", "parallel"]} ins(%arg28 : tensor<16xf32>) outs(%65 : tensor<?x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<?x16xf32>
    cf.assert %133, "mismatched size for broadcast"
    %237 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%235, %236 : tensor<?x16xf32>, tensor<?x16xf32>) outs(%129 : tensor<?x16xf32>) {
    ^bb0(%in: f32, %in_72: f32, %out: f32):
      %298 = arith.addf %in, %in_72 : f32
      linalg.yield %298 : f32
    } -> tensor<?x16xf32>
    %expanded_62 = tensor.expand_shape %237 [[0, 1], [2]] output_shape [4, %135, 16] : tensor<?x16xf32> into tensor<4x?x16xf32>
    %238 = linalg.generic {indexing_maps = [#map3, #map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_62, %187 : tensor<4x?x16xf32>, tensor<4x?x16xf32>) outs(%137 : tensor<4x?x16xf32>) {
    ^bb0(%in: f32, %in_72: f32, %out: f32):
      %298 = arith.addf %in, %in_72 : f32
      linalg.yield %298 : f32
    } -> tensor<4x?x16xf32>
    %239 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%238 : tensor<4x?x16xf32>) outs(%139 : tensor<4x?x16xf64>) {
    ^bb0(%in: f32, %out: f64):
      %298 = arith.extf %in : f32 to f64
      linalg.yield %298 : f64
    } -> tensor<4x?x16xf64>
    %240 = linalg.generic {indexing_maps = [#map3, #map13], iterator_types = ["parallel", "parallel", "reduction"]} ins(%239 : tensor<4x?x16xf64>) outs(%142 : tensor<4x?x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %298 = arith.addf %in, %out : f64
      linalg.yield %298 : f64
    } -> tensor<4x?x1xf64>
    %241 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%240 : tensor<4x?x1xf64>) outs(%141 : tensor<4x?x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %298 = arith.divf %in, %cst_8 : f64
      linalg.yield %298 : f64
    } -> tensor<4x?x1xf64>
    %242 = linalg.generic {indexing_maps = [#map3, #map13, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%239, %241 : tensor<4x?x16xf64>, tensor<4x?x1xf64>) outs(%139 : tensor<4x?x16xf64>) {
    ^bb0(%in: f64, %in_72: f64, %out: f64):
      %298 = arith.subf %in, %in_72 : f64
      linalg.yield %298 : f64
    } -> tensor<4x?x16xf64>
    %243 = linalg.generic {indexing_maps = [#map3, #map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%242, %242 : tensor<4x?x16xf64>, tensor<4x?x16xf64>) outs(%139 : tensor<4x?x16xf64>) {
    ^bb0(%in: f64, %in_72: f64, %out: f64):
      %298 = arith.mulf %in, %in_72 : f64
      linalg.yield %298 : f64
    } -> tensor<4x?x16xf64>
    %244 = linalg.generic {indexing_maps = [#map3, #map13], iterator_types = ["parallel", "parallel", "reduction"]} ins(%243 : tensor<4x?x16xf64>) outs(%142 : tensor<4x?x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %298 = arith.addf %in, %out : f64
      linalg.yield %298 : f64
    } -> tensor<4x?x1xf64>
    %245 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%244 : tensor<4x?x1xf64>) outs(%141 : tensor<4x?x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %298 = arith.divf %in, %cst_8 : f64
      linalg.yield %298 : f64
    } -> tensor<4x?x1xf64>
    %246 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%245 : tensor<4x?x1xf64>) outs(%149 : tensor<4x?x1xf32>) {
    ^bb0(%in: f64, %out: f32):
      %298 = arith.truncf %in : f64 to f32
      linalg.yield %298 : f32
    } -> tensor<4x?x1xf32>
    %247 = linalg.generic {indexing_maps = [#map3, #map13], iterator_types = ["parallel", "parallel", "reduction"]} ins(%238 : tensor<4x?x16xf32>) outs(%151 : tensor<4x?x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %298 = arith.addf %in, %out : f32
      linalg.yield %298 : f32
    } -> tensor<4x?x1xf32>
    %248 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%247 : tensor<4x?x1xf32>) outs(%149 : tensor<4x?x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %298 = arith.divf %in, %cst_9 : f32
      linalg.yield %298 : f32
    } -> tensor<4x?x1xf32>
    %249 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%246 : tensor<4x?x1xf32>) outs(%149 : tensor<4x?x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %298 = arith.truncf %cst_7 : f64 to f32
      %299 = arith.addf %in, %298 : f32
      linalg.yield %299 : f32
    } -> tensor<4x?x1xf32>
    %250 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%249 : tensor<4x?x1xf32>) outs(%149 : tensor<4x?x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %298 = math.rsqrt %in : f32
      linalg.yield %298 : f32
    } -> tensor<4x?x1xf32>
    %251 = linalg.generic {indexing_maps = [#map3, #map13, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%238, %248 : tensor<4x?x16xf32>, tensor<4x?x1xf32>) outs(%137 : tensor<4x?x16xf32>) {
    ^bb0(%in: f32, %in_72: f32, %out: f32):
      %298 = arith.subf %in, %in_72 : f32
      linalg.yield %298 : f32
    } -> tensor<4x?x16xf32>
    %252 = linalg.generic {indexing_maps = [#map3, #map13, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%251, %250 : tensor<4x?x16xf32>, tensor<4x?x1xf32>) outs(%137 : tensor<4x?x16xf32>) {
    ^bb0(%in: f32, %in_72: f32, %out: f32):
      %298 = arith.mulf %in, %in_72 : f32
      linalg.yield %298 : f32
    } -> tensor<4x?x16xf32>
    %253 = linalg.generic {indexing_maps = [#map3, #map14, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%252, %arg29 : tensor<4x?x16xf32>, tensor<16xf32>) outs(%137 : tensor<4x?x16xf32>) {
    ^bb0(%in: f32, %in_72: f32, %out: f32):
      %298 = arith.mulf %in, %in_72 : f32
      linalg.yield %298 : f32
    } -> tensor<4x?x16xf32>
    %254 = linalg.generic {indexing_maps = [#map3, #map14, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%253, %arg30 : tensor<4x?x16xf32>, tensor<16xf32>) outs(%137 : tensor<4x?x16xf32>) {
    ^bb0(%in: f32, %in_72: f32, %out: f32):
      %298 = arith.addf %in, %in_72 : f32
      linalg.yield %298 : f32
    } -> tensor<4x?x16xf32>
    %collapsed_63 = tensor.collapse_shape %254 [[0, 1], [2]] : tensor<4x?x16xf32> into tensor<?x16xf32>
    %255 = linalg.matmul ins(%collapsed_63, %arg31 : tensor<?x16xf32>, tensor<16x64xf32>) outs(%162 : tensor<?x64xf32>) -> tensor<?x64xf32>
    cf.assert %63, "negative values not allowed in new dimensions"
    %256 = linalg.generic {indexing_maps = [#map16, #map1], iterator_types = ["parallel", "parallel"]} ins(%arg32 : tensor<64xf32>) outs(%164 : tensor<?x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<?x64xf32>
    cf.assert %166, "mismatched size for broadcast"
    %257 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%255, %256 : tensor<?x64xf32>, tensor<?x64xf32>) outs(%161 : tensor<?x64xf32>) {
    ^bb0(%in: f32, %in_72: f32, %out: f32):
      %298 = arith.addf %in, %in_72 : f32
      linalg.yield %298 : f32
    } -> tensor<?x64xf32>
    %expanded_64 = tensor.expand_shape %257 [[0, 1], [2]] output_shape [4, %168, 64] : tensor<?x64xf32> into tensor<4x?x64xf32>
    %258 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_64 : tensor<4x?x64xf32>) outs(%169 : tensor<4x?x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %298 = arith.mulf %in, %cst_10 : f32
      linalg.yield %298 : f32
    } -> tensor<4x?x64xf32>
    %259 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_64 : tensor<4x?x64xf32>) outs(%169 : tensor<4x?x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %298 = math.fpowi %in, %c3_i64 : f32, i64
      linalg.yield %298 : f32
    } -> tensor<4x?x64xf32>
    %260 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%259 : tensor<4x?x64xf32>) outs(%169 : tensor<4x?x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %298 = arith.truncf %cst_6 : f64 to f32
      %299 = arith.mulf %in, %298 : f32
      linalg.yield %299 : f32
    } -> tensor<4x?x64xf32>
    %261 = linalg.generic {indexing_maps = [#map3, #map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_64, %260 : tensor<4x?x64xf32>, tensor<4x?x64xf32>) outs(%169 : tensor<4x?x64xf32>) {
    ^bb0(%in: f32, %in_72: f32, %out: f32):
      %298 = arith.addf %in, %in_72 : f32
      linalg.yield %298 : f32
    } -> tensor<4x?x64xf32>
    %262 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%261 : tensor<4x?x64xf32>) outs(%169 : tensor<4x?x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %298 = arith.truncf %cst_5 : f64 to f32
      %299 = arith.mulf %in, %298 : f32
      linalg.yield %299 : f32
    } -> tensor<4x?x64xf32>
    %263 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%262 : tensor<4x?x64xf32>) outs(%169 : tensor<4x?x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %298 = math.tanh %in : f32
      linalg.yield %298 : f32
    } -> tensor<4x?x64xf32>
    %264 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%263 : tensor<4x?x64xf32>) outs(%169 : tensor<4x?x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %298 = arith.addf %in, %cst_11 : f32
      linalg.yield %298 : f32
    } -> tensor<4x?x64xf32>
    %265 = linalg.generic {indexing_maps = [#map3, #map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%258, %264 : tensor<4x?x64xf32>, tensor<4x?x64xf32>) outs(%169 : tensor<4x?x64xf32>) {
    ^bb0(%in: f32, %in_72: f32, %out: f32):
      %298 = arith.mulf %in, %in_72 : f32
      linalg.yield %298 : f32
    } -> tensor<4x?x64xf32>
    %collapsed_65 = tensor.collapse_shape %265 [[0, 1], [2]] : tensor<4x?x64xf32> into tensor<?x64xf32>
    %266 = linalg.matmul ins(%collapsed_65, %arg33 : tensor<?x64xf32>, tensor<64x16xf32>) outs(%180 : tensor<?x16xf32>) -> tensor<?x16xf32>
    cf.assert %63, "negative values not allowed in new dimensions"
    %267 = linalg.generic {indexing_maps = [#map16, #map1], iterator_types = ["parallel", "parallel"]} ins(%arg34 : tensor<16xf32>) outs(%65 : tensor<?x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<?x16xf32>
    cf.assert %183, "mismatched size for broadcast"
    %268 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%266, %267 : tensor<?x16xf32>, tensor<?x16xf32>) outs(%179 : tensor<?x16xf32>) {
    ^bb0(%in: f32, %in_72: f32, %out: f32):
      %298 = arith.addf %in, %in_72 : f32
      linalg.yield %298 : f32
    } -> tensor<?x16xf32>
    %expanded_66 = tensor.expand_shape %268 [[0, 1], [2]] output_shape [4, %185, 16] : tensor<?x16xf32> into tensor<4x?x16xf32>
    cf.assert %186, "mismatched size for broadcast"
    %269 = linalg.generic {indexing_maps = [#map3, #map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%238, %expanded_66 : tensor<4x?x16xf32>, tensor<4x?x16xf32>) outs(%137 : tensor<4x?x16xf32>) {
    ^bb0(%in: f32, %in_72: f32, %out: f32):
      %298 = arith.addf %in, %in_72 : f32
      linalg.yield %298 : f32
    } -> tensor<4x?x16xf32>
    %270 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%269 : tensor<4x?x16xf32>) outs(%139 : tensor<4x?x16xf64>) {
    ^bb0(%in: f32, %out: f64):
      %298 = arith.extf %in : f32 to f64
      linalg.yield %298 : f64
    } -> tensor<4x?x16xf64>
    %271 = linalg.generic {indexing_maps = [#map3, #map13], iterator_types = ["parallel", "parallel", "reduction"]} ins(%270 : tensor<4x?x16xf64>) outs(%142 : tensor<4x?x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %298 = arith.addf %in, %out : f64
      linalg.yield %298 : f64
    } -> tensor<4x?x1xf64>
    %272 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%271 : tensor<4x?x1xf64>) outs(%141 : tensor<4x?x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %298 = arith.divf %in, %cst_8 : f64
      linalg.yield %298 : f64
    } -> tensor<4x?x1xf64>
    %273 = linalg.generic {indexing_maps = [#map3, #map13, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%270, %272 : tensor<4x?x16xf64>, tensor<4x?x1xf64>) outs(%139 : tensor<4x?x16xf64>) {
    ^bb0(%in: f64, %in_72: f64, %out: f64):
      %298 = arith.subf %in, %in_72 : f64
      linalg.yield %298 : f64
    } -> tensor<4x?x16xf64>
    %274 = linalg.generic {indexing_maps = [#map3, #map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%273, %273 : tensor<4x?x16xf64>, tensor<4x?x16xf64>) outs(%139 : tensor<4x?x16xf64>) {
    ^bb0(%in: f64, %in_72: f64, %out: f64):
      %298 = arith.mulf %in, %in_72 : f64
      linalg.yield %298 : f64
    } -> tensor<4x?x16xf64>
    %275 = linalg.generic {indexing_maps = [#map3, #map13], iterator_types = ["parallel", "parallel", "reduction"]} ins(%274 : tensor<4x?x16xf64>) outs(%142 : tensor<4x?x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %298 = arith.addf %in, %out : f64
      linalg.yield %298 : f64
    } -> tensor<4x?x1xf64>
    %276 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%275 : tensor<4x?x1xf64>) outs(%141 : tensor<4x?x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %298 = arith.divf %in, %cst_8 : f64
      linalg.yield %298 : f64
    } -> tensor<4x?x1xf64>
    %277 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%276 : tensor<4x?x1xf64>) outs(%149 : tensor<4x?x1xf32>) {
    ^bb0(%in: f64, %out: f32):
      %298 = arith.truncf %in : f64 to f32
      linalg.yield %298 : f32
    } -> tensor<4x?x1xf32>
    %278 = linalg.generic {indexing_maps = [#map3, #map13], iterator_types = ["parallel", "parallel", "reduction"]} ins(%269 : tensor<4x?x16xf32>) outs(%151 : tensor<4x?x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %298 = arith.addf %in, %out : f32
      linalg.yield %298 : f32
    } -> tensor<4x?x1xf32>
    %279 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%278 : tensor<4x?x1xf32>) outs(%149 : tensor<4x?x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %298 = arith.divf %in, %cst_9 : f32
      linalg.yield %298 : f32
    } -> tensor<4x?x1xf32>
    %280 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%277 : tensor<4x?x1xf32>) outs(%149 : tensor<4x?x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %298 = arith.truncf %cst_7 : f64 to f32
      %299 = arith.addf %in, %298 : f32
      linalg.yield %299 : f32
    } -> tensor<4x?x1xf32>
    %281 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%280 : tensor<4x?x1xf32>) outs(%149 : tensor<4x?x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %298 = math.rsqrt %in : f32
      linalg.yield %298 : f32
    } -> tensor<4x?x1xf32>
    %282 = linalg.generic {indexing_maps = [#map3, #map13, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%269, %279 : tensor<4x?x16xf32>, tensor<4x?x1xf32>) outs(%137 : tensor<4x?x16xf32>) {
    ^bb0(%in: f32, %in_72: f32, %out: f32):
      %298 = arith.subf %in, %in_72 : f32
      linalg.yield %298 : f32
    } -> tensor<4x?x16xf32>
    %283 = linalg.generic {indexing_maps = [#map3, #map13, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%282, %281 : tensor<4x?x16xf32>, tensor<4x?x1xf32>) outs(%137 : tensor<4x?x16xf32>) {
    ^bb0(%in: f32, %in_72: f32, %out: f32):
      %298 = arith.mulf %in, %in_72 : f32
      linalg.yield %298 : f32
    } -> tensor<4x?x16xf32>
    %284 = linalg.generic {indexing_maps = [#map3, #map14, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%283, %arg35 : tensor<4x?x16xf32>, tensor<16xf32>) outs(%137 : tensor<4x?x16xf32>) {
    ^bb0(%in: f32, %in_72: f32, %out: f32):
      %298 = arith.mulf %in, %in_72 : f32
      linalg.yield %298 : f32
    } -> tensor<4x?x16xf32>
    %285 = linalg.generic {indexing_maps = [#map3, #map14, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%284, %arg36 : tensor<4x?x16xf32>, tensor<16xf32>) outs(%137 : tensor<4x?x16xf32>) {
    ^bb0(%in: f32, %in_72: f32, %out: f32):
      %298 = arith.addf %in, %in_72 : f32
      linalg.yield %298 : f32
    } -> tensor<4x?x16xf32>
    %286 = arith.muli %5, %c16_i64 : i64
    cf.assert %7, "must have at most one inferred (negative) dimension"
    %287 = arith.index_cast %135 : index to i64
    %288 = arith.muli %287, %c64_i64 : i64
    %289 = arith.divsi %288, %286 : i64
    %290 = arith.select %4, %289, %0 : i64
    %from_elements_67 = tensor.from_elements %289, %290, %c16_i64 : tensor<3xi64>
    %reshape_68 = tensor.reshape %285(%from_elements_67) : (tensor<4x?x16xf32>, tensor<3xi64>) -> tensor<4x?x16xf32>
    %291 = tensor.empty() : tensor<16x101xf32>
    %transposed_69 = linalg.transpose ins(%arg1 : tensor<101x16xf32>) outs(%291 : tensor<16x101xf32>) permutation = [1, 0] 
    %collapsed_70 = tensor.collapse_shape %reshape_68 [[0, 1], [2]] : tensor<4x?x16xf32> into tensor<?x16xf32>
    %292 = arith.index_cast %290 : i64 to index
    %293 = affine.apply #map15()[%292]
    %294 = tensor.empty(%293) : tensor<?x101xf32>
    %295 = linalg.fill ins(%cst_0 : f32) outs(%294 : tensor<?x101xf32>) -> tensor<?x101xf32>
    %296 = linalg.matmul ins(%collapsed_70, %transposed_69 : tensor<?x16xf32>, tensor<16x101xf32>) outs(%295 : tensor<?x101xf32>) -> tensor<?x101xf32>
    %297 = arith.divsi %293, %c4 : index
    %expanded_71 = tensor.expand_shape %296 [[0, 1], [2]] output_shape [4, %297, 101] : tensor<?x101xf32> into tensor<4x?x101xf32>
    return %expanded_71 : tensor<4x?x101xf32>
  }
}
