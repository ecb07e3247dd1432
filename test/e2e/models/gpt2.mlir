#map = affine_map<(d0, d1, d2) -> (d0, d1)>
#map1 = affine_map<(d0, d1, d2) -> (d0, d1, d2)>
#map2 = affine_map<(d0) -> (d0)>
#map3 = affine_map<(d0, d1, d2) -> (0, d1, d2)>
#map4 = affine_map<(d0, d1, d2, d3) -> (d0, d1, 0, d3)>
#map5 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, 0)>
#map6 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>
#map7 = affine_map<(d0, d1, d2, d3) -> ()>
#map8 = affine_map<(d0, d1, d2, d3) -> (d0, 0, 0, 0)>
#map9 = affine_map<(d0, d1, d2, d3) -> (0, 0, 0, d3)>
#map10 = affine_map<(d0, d1, d2, d3) -> (0, d1, d2, d3)>
#map11 = affine_map<(d0, d1, d2) -> (d0, d1, 0)>
#map12 = affine_map<(d0, d1, d2) -> (d2)>
#map13 = affine_map<(d0, d1) -> (d1)>
#map14 = affine_map<(d0, d1) -> (d0, d1)>
#map15 = affine_map<(d0, d1, d2, d3) -> (d0, 0, d2, d3)>
#map16 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2)>
module {
  func.func @main(%arg0: tensor<4x8xi64> {dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [shard(0), replicate, replicate]>, dist.microbatch = 0 : i64}, %arg1: tensor<101x16xf32> {dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "wte.weight"}, %arg2: tensor<16x16xf32> {dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "wpe.weight"}, %arg3: tensor<16xf32> {dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "h.0.ln_1.weight"}, %arg4: tensor<16xf32> {dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "h.0.ln_1.bias"}, %arg5: tensor<16x16xf32> {dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(1)]>, dist.name = "h.0.attn.c_attn.q.weight"}, %arg6: tensor<16xf32> {dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "h.0.attn.c_attn.q.bias"}, %arg7: tensor<16x16xf32> {dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(1)]>, dist.name = "h.0.attn.c_attn.k.weight"}, %arg8: tensor<16xf32> {dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "h.0.attn.c_attn.k.bias"}, %arg9: tensor<16x16xf32> {dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(1)]>, dist.name = "h.0.attn.c_attn.v.weight"}, %arg10: tensor<16xf32> {dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "h.0.attn.c_attn.v.bias"}, %arg11: tensor<16x16xf32> {dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "h.0.attn.c_proj.weight"}, %arg12: tensor<16xf32> {dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "h.0.attn.c_proj.bias"}, %arg13: tensor<16xf32> {dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "h.0.ln_2.weight"}, %arg14: tensor<16xf32> {dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "h.0.ln_2.bias"}, %arg15: tensor<16x64xf32> {dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(1)]>, dist.name = "h.0.mlp.c_fc.weight"}, %arg16: tensor<64xf32> {dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "h.0.mlp.c_fc.bias"}, %arg17: tensor<64x16xf32> {dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "h.0.mlp.c_proj.weight"}, %arg18: tensor<16xf32> {dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "h.0.mlp.c_proj.bias"}, %arg19: tensor<16xf32> {dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "h.1.ln_1.weight"}, %arg20: tensor<16xf32> {dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "h.1.ln_1.bias"}, %arg21: tensor<16x16xf32> {dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(1)]>, dist.name = "h.1.attn.c_attn.q.weight"}, %arg22: tensor<16xf32> {dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "h.1.attn.c_attn.q.bias"}, %arg23: tensor<16x16xf32> {dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(1)]>, dist.name = "h.1.attn.c_attn.k.weight"}, %arg24: tensor<16xf32> {dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "h.1.attn.c_attn.k.bias"}, %arg25: tensor<16x16xf32> {dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(1)]>, dist.name = "h.1.attn.c_attn.v.weight"}, %arg26: tensor<16xf32> {dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "h.1.attn.c_attn.v.bias"}, %arg27: tensor<16x16xf32> {dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "h.1.attn.c_proj.weight"}, %arg28: tensor<16xf32> {dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "h.1.attn.c_proj.bias"}, %arg29: tensor<16xf32> {dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "h.1.ln_2.weight"}, %arg30: tensor<16xf32> {dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "h.1.ln_2.bias"}, %arg31: tensor<16x64xf32> {dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(1)]>, dist.name = "h.1.mlp.c_fc.weight"}, %arg32: tensor<64xf32> {dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "h.1.mlp.c_fc.bias"}, %arg33: tensor<64x16xf32> {dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "h.1.mlp.c_proj.weight"}, %arg34: tensor<16xf32> {dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "h.1.mlp.c_proj.bias"}, %arg35: tensor<16xf32> {dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "ln_f.weight"}, %arg36: tensor<16xf32> {dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "ln_f.bias"}) -> tensor<4x8x101xf32> {
    %c3_i64 = arith.constant 3 : i64
    %c0_i64 = arith.constant 0 : i64
    %c16 = arith.constant 16 : index
    %c101 = arith.constant 101 : index
    %cst = arith.constant 0.000000e+00 : f64
    %cst_0 = arith.constant 0.000000e+00 : f32
    %cst_1 = arith.constant 0xFF800000 : f32
    %cst_2 = arith.constant dense<-3.40282347E+38> : tensor<f32>
    %cst_3 = arith.constant dense<0.000000e+00> : tensor<f32>
    %cst_4 = arith.constant dense<true> : tensor<i1>
    %cst_5 = arith.constant 0.79788456080286541 : f64
    %cst_6 = arith.constant 4.471500e-02 : f64
    %cst_7 = arith.constant 1.000000e-05 : f64
    %true = arith.constant true
    %cst_8 = arith.constant 1.600000e+01 : f64
    %cst_9 = arith.constant 1.600000e+01 : f32
    %cst_10 = arith.constant 5.000000e-01 : f32
    %cst_11 = arith.constant 1.000000e+00 : f32
    %0 = tensor.empty() : tensor<4x8x16xf32>
    %1 = linalg.generic {indexing_maps = [#map, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%arg0 : tensor<4x8xi64>) outs(%0 : tensor<4x8x16xf32>) {
    ^bb0(%in: i64, %out: f32):
      %200 = arith.index_cast %in : i64 to index
      %201 = linalg.index 2 : index
      %202 = arith.cmpi slt, %200, %c101 : index
      cf.assert %202, "index must be smaller than dim size"
      %203 = arith.cmpi sge, %in, %c0_i64 : i64
      cf.assert %203, "index must be larger or equal to 0"
      %extracted = tensor.extract %arg1[%200, %201] : tensor<101x16xf32>
      linalg.yield %extracted : f32
    } -> tensor<4x8x16xf32>
    %2 = tensor.empty() : tensor<8xi64>
    %3 = linalg.generic {indexing_maps = [#map2], iterator_types = ["parallel"]} outs(%2 : tensor<8xi64>) {
    ^bb0(%out: i64):
      %200 = linalg.index 0 : index
      %201 = arith.index_cast %200 : index to i64
      linalg.yield %201 : i64
    } -> tensor<8xi64>
    %expanded = tensor.expand_shape %3 [[0, 1]] output_shape [1, 8] : tensor<8xi64> into tensor<1x8xi64>
    %4 = tensor.empty() : tensor<1x8x16xf32>
    %5 = linalg.generic {indexing_maps = [#map, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded : tensor<1x8xi64>) outs(%4 : tensor<1x8x16xf32>) {
    ^bb0(%in: i64, %out: f32):
      %200 = arith.index_cast %in : i64 to index
      %201 = linalg.index 2 : index
      %202 = arith.cmpi slt, %200, %c16 : index
      cf.assert %202, "index must be smaller than dim size"
      %203 = arith.cmpi sge, %in, %c0_i64 : i64
      cf.assert %203, "index must be larger or equal to 0"
      %extracted = tensor.extract %arg2[%200, %201] : tensor<16x16xf32>
      linalg.yield %extracted : f32
    } -> tensor<1x8x16xf32>
    %6 = linalg.generic {indexing_maps = [#map1, #map3, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%1, %5 : tensor<4x8x16xf32>, tensor<1x8x16xf32>) outs(%0 : tensor<4x8x16xf32>) {
    ^bb0(%in: f32, %in_58: f32, %out: f32):
      %200 = arith.addf %in, %in_58 : f32
      linalg.yield %200 : f32
    } -> tensor<4x8x16xf32>
    %7 = tensor.empty() : tensor<4xi64>
    %8 = linalg.generic {indexing_maps = [#map2], iterator_types = ["parallel"]} outs(%7 : tensor<4xi64>) {
    ^bb0(%out: i64):
      %200 = linalg.index 0 : index
      %201 = arith.index_cast %200 : index to i64
      linalg.yield %201 : i64
    } -> tensor<4xi64>
    %expanded_12 = tensor.expand_shape %8 [[0, 1, 2, 3]] output_shape [4, 1, 1, 1] : tensor<4xi64> into tensor<4x1x1x1xi64>
    %expanded_13 = tensor.expand_shape %3 [[0, 1, 2, 3]] output_shape [1, 1, 8, 1] : tensor<8xi64> into tensor<1x1x8x1xi64>
    %expanded_14 = tensor.expand_shape %3 [[0, 1, 2, 3]] output_shape [1, 1, 1, 8] : tensor<8xi64> into tensor<1x1x1x8xi64>
    %9 = tensor.empty() : tensor<1x1x8x8xi1>
    %10 = linalg.generic {indexing_maps = [#map4, #map5, #map6], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_14, %expanded_13 : tensor<1x1x1x8xi64>, tensor<1x1x8x1xi64>) outs(%9 : tensor<1x1x8x8xi1>) {
    ^bb0(%in: i64, %in_58: i64, %out: i1):
      %200 = arith.cmpi sle, %in, %in_58 : i64
      linalg.yield %200 : i1
    } -> tensor<1x1x8x8xi1>
    %11 = linalg.generic {indexing_maps = [#map7, #map6, #map6], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%cst_4, %10 : tensor<i1>, tensor<1x1x8x8xi1>) outs(%9 : tensor<1x1x8x8xi1>) {
    ^bb0(%in: i1, %in_58: i1, %out: i1):
      %200 = arith.andi %in, %in_58 : i1
      linalg.yield %200 : i1
    } -> tensor<1x1x8x8xi1>
    %12 = tensor.empty() : tensor<4x1x1x8xi1>
    %13 = linalg.generic {indexing_maps = [#map8, #map9, #map6], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_12, %expanded_14 : tensor<4x1x1x1xi64>, tensor<1x1x1x8xi64>) outs(%12 : tensor<4x1x1x8xi1>) {
    ^bb0(%in: i64, %in_58: i64, %out: i1):
      linalg.yield %true : i1
    } -> tensor<4x1x1x8xi1>
    %14 = tensor.empty() : tensor<4x1x8x8xi1>
    %15 = linalg.generic {indexing_maps = [#map10, #map4, #map6], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%11, %13 : tensor<1x1x8x8xi1>, tensor<4x1x1x8xi1>) outs(%14 : tensor<4x1x8x8xi1>) {
    ^bb0(%in: i1, %in_58: i1, %out: i1):
      %200 = arith.andi %in, %in_58 : i1
      linalg.yield %200 : i1
    } -> tensor<4x1x8x8xi1>
    %16 = tensor.empty() : tensor<4x1x8x8xf32>
    %17 = linalg.generic {indexing_maps = [#map6, #map7, #map7, #map6], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%15, %cst_3, %cst_2 : tensor<4x1x8x8xi1>, tensor<f32>, tensor<f32>) outs(%16 : tensor<4x1x8x8xf32>) {
    ^bb0(%in: i1, %in_58: f32, %in_59: f32, %out: f32):
      %200 = arith.select %in, %in_58, %in_59 : f32
      linalg.yield %200 : f32
    } -> tensor<4x1x8x8xf32>
    %18 = tensor.empty() : tensor<4x8x16xf64>
    %19 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%6 : tensor<4x8x16xf32>) outs(%18 : tensor<4x8x16xf64>) {
    ^bb0(%in: f32, %out: f64):
      %200 = arith.extf %in : f32 to f64
      linalg.yield %200 : f64
    } -> tensor<4x8x16xf64>
    %20 = tensor.empty() : tensor<4x8x1xf64>
    %21 = linalg.fill ins(%cst : f64) outs(%20 : tensor<4x8x1xf64>) -> tensor<4x8x1xf64>
    %22 = linalg.generic {indexing_maps = [#map1, #map11], iterator_types = ["parallel", "parallel", "reduction"]} ins(%19 : tensor<4x8x16xf64>) outs(%21 : tensor<4x8x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %200 = arith.addf %in, %out : f64
      linalg.yield %200 : f64
    } -> tensor<4x8x1xf64>
    %23 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%22 : tensor<4x8x1xf64>) outs(%20 : tensor<4x8x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %200 = arith.divf %in, %cst_8 : f64
      linalg.yield %200 : f64
    } -> tensor<4x8x1xf64>
    %24 = linalg.generic {indexing_maps = [#map1, #map11, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%19, %23 : tensor<4x8x16xf64>, tensor<4x8x1xf64>) outs(%18 : tensor<4x8x16xf64>) {
    ^bb0(%in: f64, %in_58: f64, %out: f64):
      %200 = arith.subf %in, %in_58 : f64
      linalg.yield %200 : f64
    } -> tensor<4x8x16xf64>
    %25 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%24, %24 : tensor<4x8x16xf64>, tensor<4x8x16xf64>) outs(%18 : tensor<4x8x16xf64>) {
    ^bb0(%in: f64, %in_58: f64, %out: f64):
      %200 = arith.mulf %in, %in_58 : f64
      linalg.yield %200 : f64
    } -> tensor<4x8x16xf64>
    %26 = linalg.generic {indexing_maps = [#map1, #map11], iterator_types = ["parallel", "parallel", "reduction"]} ins(%25 : tensor<4x8x16xf64>) outs(%21 : tensor<4x8x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %200 = arith.addf %in, %out : f64
      linalg.yield %200 : f64
    } -> tensor<4x8x1xf64>
    %27 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%26 : tensor<4x8x1xf64>) outs(%20 : tensor<4x8x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %200 = arith.divf %in, %cst_8 : f64
      linalg.yield %200 : f64
    } -> tensor<4x8x1xf64>
    %28 = tensor.empty() : tensor<4x8x1xf32>
    %29 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%27 : tensor<4x8x1xf64>) outs(%28 : tensor<4x8x1xf32>) {
    ^bb0(%in: f64, %out: f32):
      %200 = arith.truncf %in : f64 to f32
      linalg.yield %200 : f32
    } -> tensor<4x8x1xf32>
    %30 = linalg.fill ins(%cst_0 : f32) outs(%28 : tensor<4x8x1xf32>) -> tensor<4x8x1xf32>
    %31 = linalg.generic {indexing_maps = [#map1, #map11], iterator_types = ["parallel", "parallel", "reduction"]} ins(%6 : tensor<4x8x16xf32>) outs(%30 : tensor<4x8x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %200 = arith.addf %in, %out : f32
      linalg.yield %200 : f32
    } -> tensor<4x8x1xf32>
    %32 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%31 : tensor<4x8x1xf32>) outs(%28 : tensor<4x8x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %200 = arith.divf %in, %cst_9 : f32
      linalg.yield %200 : f32
    } -> tensor<4x8x1xf32>
    %33 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%29 : tensor<4x8x1xf32>) outs(%28 : tensor<4x8x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %200 = arith.truncf %cst_7 : f64 to f32
      %201 = arith.addf %in, %200 : f32
      linalg.yield %201 : f32
    } -> tensor<4x8x1xf32>
    %34 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%33 : tensor<4x8x1xf32>) outs(%28 : tensor<4x8x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %200 = math.rsqrt %in : f32
      linalg.yield %200 : f32
    } -> tensor<4x8x1xf32>
    %35 = linalg.generic {indexing_maps = [#map1, #map11, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%6, %32 : tensor<4x8x16xf32>, tensor<4x8x1xf32>) outs(%0 : tensor<4x8x16xf32>) {
    ^bb0(%in: f32, %in_58: f32, %out: f32):
      %200 = arith.subf %in, %in_58 : f32
      linalg.yield %200 : f32
    } -> tensor<4x8x16xf32>
    %36 = linalg.generic {indexing_maps = [#map1, #map11, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%35, %34 : tensor<4x8x16xf32>, tensor<4x8x1xf32>) outs(%0 : tensor<4x8x16xf32>) {
    ^bb0(%in: f32, %in_58: f32, %out: f32):
      %200 = arith.mulf %in, %in_58 : f32
      linalg.yield %200 : f32
    } -> tensor<4x8x16xf32>
    %37 = linalg.generic {indexing_maps = [#map1, #map12, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%36, %arg3 : tensor<4x8x16xf32>, tensor<16xf32>) outs(%0 : tensor<4x8x16xf32>) {
    ^bb0(%in: f32, %in_58: f32, %out: f32):
      %200 = arith.mulf %in, %in_58 : f32
      linalg.yield %200 : f32
    } -> tensor<4x8x16xf32>
    %38 = linalg.generic {indexing_maps = [#map1, #map12, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%37, %arg4 : tensor<4x8x16xf32>, tensor<16xf32>) outs(%0 : tensor<4x8x16xf32>) {
    ^bb0(%in: f32, %in_58: f32, %out: f32):
      %200 = arith.addf %in, %in_58 : f32
      linalg.yield %200 : f32
    } -> tensor<4x8x16xf32>
    %collapsed = tensor.collapse_shape %38 [[0, 1], [2]] : tensor<4x8x16xf32> into tensor<32x16xf32>
    %39 = tensor.empty() : tensor<32x16xf32>
    %40 = linalg.fill ins(%cst_0 : f32) outs(%39 : tensor<32x16xf32>) -> tensor<32x16xf32>
    %41 = linalg.matmul ins(%collapsed, %arg5 : tensor<32x16xf32>, tensor<16x16xf32>) outs(%40 : tensor<32x16xf32>) -> tensor<32x16xf32>
    %42 = linalg.generic {indexing_maps = [#map13, #map14], iterator_types = ["parallel", "parallel"]} ins(%arg6 : tensor<16xf32>) outs(%39 : tensor<32x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<32x16xf32>
    %43 = linalg.generic {indexing_maps = [#map14, #map14, #map14], iterator_types = ["parallel", "parallel"]} ins(%41, %42 : tensor<32x16xf32>, tensor<32x16xf32>) outs(%39 : tensor<32x16xf32>) {
    ^bb0(%in: f32, %in_58: f32, %out: f32):
      %200 = arith.addf %in, %in_58 : f32
      linalg.yield %200 : f32
    } -> tensor<32x16xf32>
    %44 = linalg.matmul ins(%collapsed, %arg7 : tensor<32x16xf32>, tensor<16x16xf32>) outs(%40 : tensor<32x16xf32>) -> tensor<32x16xf32>
    %45 = linalg.generic {indexing_maps = [#map13, #map14], iterator_types = ["parallel", "parallel"]} ins(%arg8 : tensor<16xf32>) outs(%39 : tensor<32x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<32x16xf32>
    %46 = linalg.generic {indexing_maps = [#map14, #map14, #map14], iterator_types = ["parallel", "parallel"]} ins(%44, %45 : tensor<32x16xf32>, tensor<32x16xf32>) outs(%39 : tensor<32x16xf32>) {
    ^bb0(%in: f32, %in_58: f32, %out: f32):
      %200 = arith.addf %in, %in_58 : f32
      linalg.yield %200 : f32
    } -> tensor<32x16xf32>
    %47 = linalg.matmul ins(%collapsed, %arg9 : tensor<32x16xf32>, tensor<16x16xf32>) outs(%40 : tensor<32x16xf32>) -> tensor<32x16xf32>
    %48 = linalg.generic {indexing_maps = [#map13, #map14], iterator_types = ["parallel", "parallel"]} ins(%arg10 : tensor<16xf32>) outs(%39 : tensor<32x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<32x16xf32>
    %49 = linalg.generic {indexing_maps = [#map14, #map14, #map14], iterator_types = ["parallel", "parallel"]} ins(%47, %48 : tensor<32x16xf32>, tensor<32x16xf32>) outs(%39 : tensor<32x16xf32>) {
    ^bb0(%in: f32, %in_58: f32, %out: f32):
      %200 = arith.addf %in, %in_58 : f32
      linalg.yield %200 : f32
    } -> tensor<32x16xf32>
    %expanded_15 = tensor.expand_shape %46 [[0, 1], [2, 3]] output_shape [4, 8, 4, 4] : tensor<32x16xf32> into tensor<4x8x4x4xf32>
    %expanded_16 = tensor.expand_shape %49 [[0, 1], [2, 3]] output_shape [4, 8, 4, 4] : tensor<32x16xf32> into tensor<4x8x4x4xf32>
    %50 = tensor.empty() : tensor<4x4x8x4xf32>
    %transposed = linalg.transpose ins(%expanded_16 : tensor<4x8x4x4xf32>) outs(%50 : tensor<4x4x8x4xf32>) permutation = [0, 2, 1, 3] 
    %expanded_17 = tensor.expand_shape %43 [[0, 1], [2, 3]] output_shape [4, 8, 4, 4] : tensor<32x16xf32> into tensor<4x8x4x4xf32>
    %transposed_18 = linalg.transpose ins(%expanded_17 : tensor<4x8x4x4xf32>) outs(%50 : tensor<4x4x8x4xf32>) permutation = [0, 2, 1, 3] 
    %51 = tensor.empty() : tensor<4x4x4x8xf32>
    %transposed_19 = linalg.transpose ins(%expanded_15 : tensor<4x8x4x4xf32>) outs(%51 : tensor<4x4x4x8xf32>) permutation = [0, 2, 3, 1] 
    %collapsed_20 = tensor.collapse_shape %transposed_18 [[0, 1], [2], [3]] : tensor<4x4x8x4xf32> into tensor<16x8x4xf32>
    %collapsed_21 = tensor.collapse_shape %transposed_19 [[0, 1], [2], [3]] : tensor<4x4x4x8xf32> into tensor<16x4x8xf32>
    %52 = tensor.empty() : tensor<16x8x8xf32>
    %53 = linalg.fill ins(%cst_0 : f32) outs(%52 : tensor<16x8x8xf32>) -> tensor<16x8x8xf32>
    %54 = linalg.batch_matmul ins(%collapsed_20, %collapsed_21 : tensor<16x8x4xf32>, tensor<16x4x8xf32>) outs(%53 : tensor<16x8x8xf32>) -> tensor<16x8x8xf32>
    %expanded_22 = tensor.expand_shape %54 [[0, 1], [2], [3]] output_shape [4, 4, 8, 8] : tensor<16x8x8xf32> into tensor<4x4x8x8xf32>
    %55 = tensor.empty() : tensor<4x4x8x8xf32>
    %56 = linalg.generic {indexing_maps = [#map6, #map6], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_22 : tensor<4x4x8x8xf32>) outs(%55 : tensor<4x4x8x8xf32>) {
    ^bb0(%in: f32, %out: f32):
      %200 = arith.mulf %in, %cst_10 : f32
      linalg.yield %200 : f32
    } -> tensor<4x4x8x8xf32>
    %57 = linalg.generic {indexing_maps = [#map6, #map15, #map6], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%56, %17 : tensor<4x4x8x8xf32>, tensor<4x1x8x8xf32>) outs(%55 : tensor<4x4x8x8xf32>) {
    ^bb0(%in: f32, %in_58: f32, %out: f32):
      %200 = arith.addf %in, %in_58 : f32
      linalg.yield %200 : f32
    } -> tensor<4x4x8x8xf32>
    %58 = tensor.empty() : tensor<4x4x8xi64>
    %59 = linalg.fill ins(%c0_i64 : i64) outs(%58 : tensor<4x4x8xi64>) -> tensor<4x4x8xi64>
    %60 = tensor.empty() : tensor<4x4x8xf32>
    %61 = linalg.fill ins(%cst_1 : f32) outs(%60 : tensor<4x4x8xf32>) -> tensor<4x4x8xf32>
    %62:2 = linalg.generic {indexing_maps = [#map6, #map16, #map16], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%57 : tensor<4x4x8x8xf32>) outs(%61, %59 : tensor<4x4x8xf32>, tensor<4x4x8xi64>) {
    ^bb0(%in: f32, %out: f32, %out_58: i64):
      %200 = linalg.index 3 : index
      %201 = arith.index_cast %200 : index to i64
      %202 = arith.maximumf %in, %out : f32
      %203 = arith.cmpf ogt, %in, %out : f32
      %204 = arith.select %203, %201, %out_58 : i64
      linalg.yield %202, %204 : f32, i64
    } -> (tensor<4x4x8xf32>, tensor<4x4x8xi64>)
    %expanded_23 = tensor.expand_shape %62#0 [[0], [1], [2, 3]] output_shape [4, 4, 8, 1] : tensor<4x4x8xf32> into tensor<4x4x8x1xf32>
    %63 = linalg.generic {indexing_maps = [#map6, #map5, #map6], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%57, %expanded_23 : tensor<4x4x8x8xf32>, tensor<4x4x8x1xf32>) outs(%55 : tensor<4x4x8x8xf32>) {
    ^bb0(%in: f32, %in_58: f32, %out: f32):
      %200 = arith.subf %in, %in_58 : f32
      linalg.yield %200 : f32
    } -> tensor<4x4x8x8xf32>
    %64 = linalg.generic {indexing_maps = [#map6, #map6], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%63 : tensor<4x4x8x8xf32>) outs(%55 : tensor<4x4x8x8xf32>) {
    ^bb0(%in: f32, %out: f32):
      %200 = math.exp %in : f32
      linalg.yield %200 : f32
    } -> tensor<4x4x8x8xf32>
    %65 = tensor.empty() : tensor<4x4x8x1xf32>
    %66 = linalg.fill ins(%cst_0 : f32) outs(%65 : tensor<4x4x8x1xf32>) -> tensor<4x4x8x1xf32>
    %67 = linalg.generic {indexing_maps = [#map6, #map5], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%64 : tensor<4x4x8x8xf32>) outs(%66 : tensor<4x4x8x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %200 = arith.addf %in, %out : f32
      linalg.yield %200 : f32
    } -> tensor<4x4x8x1xf32>
    %68 = linalg.generic {indexing_maps = [#map6, #map5, #map6], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%64, %67 : tensor<4x4x8x8xf32>, tensor<4x4x8x1xf32>) outs(%55 : tensor<4x4x8x8xf32>) {
    ^bb0(%in: f32, %in_58: f32, %out: f32):
      %200 = arith.divf %in, %in_58 : f32
      linalg.yield %200 : f32
    } -> tensor<4x4x8x8xf32>
    %collapsed_24 = tensor.collapse_shape %68 [[0, 1], [2], [3]] : tensor<4x4x8x8xf32> into tensor<16x8x8xf32>
    %collapsed_25 = tensor.collapse_shape %transposed [[0, 1], [2], [3]] : tensor<4x4x8x4xf32> into tensor<16x8x4xf32>
    %69 = tensor.empty() : tensor<16x8x4xf32>
    %70 = linalg.fill ins(%cst_0 : f32) outs(%69 : tensor<16x8x4xf32>) -> tensor<16x8x4xf32>
    %71 = linalg.batch_matmul ins(%collapsed_24, %collapsed_25 : tensor<16x8x8xf32>, tensor<16x8x4xf32>) outs(%70 : tensor<16x8x4xf32>) -> tensor<16x8x4xf32>
    %expanded_26 = tensor.expand_shape %71 [[0, 1], [2], [3]] output_shape [4, 4, 8, 4] : tensor<16x8x4xf32> into tensor<4x4x8x4xf32>
    %72 = tensor.empty() : tensor<4x8x4x4xf32>
    %transposed_27 = linalg.transpose ins(%expanded_26 : tensor<4x4x8x4xf32>) outs(%72 : tensor<4x8x4x4xf32>) permutation = [0, 2, 1, 3] 
    %collapsed_28 = tensor.collapse_shape %transposed_27 [[0, 1], [2, 3]] : tensor<4x8x4x4xf32> into tensor<32x16xf32>
    %73 = linalg.matmul ins(%collapsed_28, %arg11 : tensor<32x16xf32>, tensor<16x16xf32>) outs(%40 : tensor<32x16xf32>) -> tensor<32x16xf32>
    %74 = linalg.generic {indexing_maps = [#map13, #map14], iterator_types = ["parallel", "parallel"]} ins(%arg12 : tensor<16xf32>) outs(%39 : tensor<32x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<32x16xf32>
    %75 = linalg.generic {indexing_maps = [#map14, #map14, #map14], iterator_types = ["parallel", "parallel"]} ins(%73, %74 : tensor<32x16xf32>, tensor<32x16xf32>) outs(%39 : tensor<32x16xf32>) {
    ^bb0(%in: f32, %in_58: f32, %out: f32):
      %200 = arith.addf %in, %in_58 : f32
      linalg.yield %200 : f32
    } -> tensor<32x16xf32>
    %expanded_29 = tensor.expand_shape %75 [[0, 1], [2]] output_shape [4, 8, 16] : tensor<32x16xf32> into tensor<4x8x16xf32>
    %76 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_29, %6 : tensor<4x8x16xf32>, tensor<4x8x16xf32>) outs(%0 : tensor<4x8x16xf32>) {
    ^bb0(%in: f32, %in_58: f32, %out: f32):
      %200 = arith.addf %in, %in_58 : f32
      linalg.yield %200 : f32
    } -> tensor<4x8x16xf32>
    %77 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%76 : tensor<4x8x16xf32>) outs(%18 : tensor<4x8x16xf64>) {
    ^bb0(%in: f32, %out: f64):
      %200 = arith.extf %in : f32 to f64
      linalg.yield %200 : f64
    } -> tensor<4x8x16xf64>
    %78 = linalg.generic {indexing_maps = [#map1, #map11], iterator_types = ["parallel", "parallel", "reduction"]} ins(%77 : tensor<4x8x16xf64>) outs(%21 : tensor<4x8x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %200 = arith.addf %in, %out : f64
      linalg.yield %200 : f64
    } -> tensor<4x8x1xf64>
    %79 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%78 : tensor<4x8x1xf64>) outs(%20 : tensor<4x8x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %200 = arith.divf %in, %cst_8 : f64
      linalg.yield %200 : f64
    } -> tensor<4x8x1xf64>
    %80 = linalg.generic {indexing_maps = [#map1, #map11, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%77, %79 : tensor<4x8x16xf64>, tensor<4x8x1xf64>) outs(%18 : tensor<4x8x16xf64>) {
    ^bb0(%in: f64, %in_58: f64, %out: f64):
      %200 = arith.subf %in, %in_58 : f64
      linalg.yield %200 : f64
    } -> tensor<4x8x16xf64>
    %81 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%80, %80 : tensor<4x8x16xf64>, tensor<4x8x16xf64>) outs(%18 : tensor<4x8x16xf64>) {
    ^bb0(%in: f64, %in_58: f64, %out: f64):
      %200 = arith.mulf %in, %in_58 : f64
      linalg.yield %200 : f64
    } -> tensor<4x8x16xf64>
    %82 = linalg.generic {indexing_maps = [#map1, #map11], iterator_types = ["parallel", "parallel", "reduction"]} ins(%81 : tensor<4x8x16xf64>) outs(%21 : tensor<4x8x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %200 = arith.addf %in, %out : f64
      linalg.yield %200 : f64
    } -> tensor<4x8x1xf64>
    %83 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%82 : tensor<4x8x1xf64>) outs(%20 : tensor<4x8x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %200 = arith.divf %in, %cst_8 : f64
      linalg.yield %200 : f64
    } -> tensor<4x8x1xf64>
    %84 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%83 : tensor<4x8x1xf64>) outs(%28 : tensor<4x8x1xf32>) {
    ^bb0(%in: f64, %out: f32):
      %200 = arith.truncf %in : f64 to f32
      linalg.yield %200 : f32
    } -> tensor<4x8x1xf32>
    %85 = linalg.generic {indexing_maps = [#map1, #map11], iterator_types = ["parallel", "parallel", "reduction"]} ins(%76 : tensor<4x8x16xf32>) outs(%30 : tensor<4x8x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %200 = arith.addf %in, %out : f32
      linalg.yield %200 : f32
    } -> tensor<4x8x1xf32>
    %86 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%85 : tensor<4x8x1xf32>) outs(%28 : tensor<4x8x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %200 = arith.divf %in, %cst_9 : f32
      linalg.yield %200 : f32
    } -> tensor<4x8x1xf32>
    %87 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%84 : tensor<4x8x1xf32>) outs(%28 : tensor<4x8x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %200 = arith.truncf %cst_7 : f64 to f32
      %201 = arith.addf %in, %200 : f32
      linalg.yield %201 : f32
    } -> tensor<4x8x1xf32>
    %88 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%87 : tensor<4x8x1xf32>) outs(%28 : tensor<4x8x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %200 = math.rsqrt %in : f32
      linalg.yield %200 : f32
    } -> tensor<4x8x1xf32>
    %89 = linalg.generic {indexing_maps = [#map1, #map11, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%76, %86 : tensor<4x8x16xf32>, tensor<4x8x1xf32>) outs(%0 : tensor<4x8x16xf32>) {
    ^bb0(%in: f32, %in_58: f32, %out: f32):
      %200 = arith.subf %in, %in_58 : f32
      linalg.yield %200 : f32
    } -> tensor<4x8x16xf32>
    %90 = linalg.generic {indexing_maps = [#map1, #map11, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%89, %88 : tensor<4x8x16xf32>, tensor<4x8x1xf32>) outs(%0 : tensor<4x8x16xf32>) {
    ^bb0(%in: f32, %in_58: f32, %out: f32):
      %200 = arith.mulf %in, %in_58 : f32
      linalg.yield %200 : f32
    } -> tensor<4x8x16xf32>
    %91 = linalg.generic {indexing_maps = [#map1, #map12, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%90, %arg13 : tensor<4x8x16xf32>, tensor<16xf32>) outs(%0 : tensor<4x8x16xf32>) {
    ^bb0(%in: f32, %in_58: f32, %out: f32):
      %200 = arith.mulf %in, %in_58 : f32
      linalg.yield %200 : f32
    } -> tensor<4x8x16xf32>
    %92 = linalg.generic {indexing_maps = [#map1, #map12, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%91, %arg14 : tensor<4x8x16xf32>, tensor<16xf32>) outs(%0 : tensor<4x8x16xf32>) {
    ^bb0(%in: f32, %in_58: f32, %out: f32):
      %200 = arith.addf %in, %in_58 : f32
      linalg.yield %200 : f32
    } -> tensor<4x8x16xf32>
    %collapsed_30 = tensor.collapse_shape %92 [[0, 1], [2]] : tensor<4x8x16xf32> into tensor<32x16xf32>
    %93 = tensor.empty() : tensor<32x64xf32>
    %94 = linalg.fill ins(%cst_0 : f32) outs(%93 : tensor<32x64xf32>) -> tensor<32x64xf32>
    %95 = linalg.matmul ins(%collapsed_30, %arg15 : tensor<32x16xf32>, tensor<16x64xf32>) outs(%94 : tensor<32x64xf32>) -> tensor<32x64xf32>
    %96 = linalg.generic {indexing_maps = [#map13, #map14], iterator_types = ["parallel", "parallel"]} ins(%arg16 : tensor<64xf32>) outs(%93 : tensor<32x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<32x64xf32>
    %97 = linalg.generic {indexing_maps = [#map14, #map14, #map14], iterator_types = ["parallel", "parallel"]} ins(%95, %96 : tensor<32x64xf32>, tensor<32x64xf32>) outs(%93 : tensor<32x64xf32>) {
    ^bb0(%in: f32, %in_58: f32, %out: f32):
      %200 = arith.addf %in, %in_58 : f32
      linalg.yield %200 : f32
    } -> tensor<32x64xf32>
    %expanded_31 = tensor.expand_shape %97 [[0, 1], [2]] output_shape [4, 8, 64] : tensor<32x64xf32> into tensor<4x8x64xf32>
    %98 = tensor.empty() : tensor<4x8x64xf32>
    %99 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_31 : tensor<4x8x64xf32>) outs(%98 : tensor<4x8x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %200 = arith.mulf %in, %cst_10 : f32
      linalg.yield %200 : f32
    } -> tensor<4x8x64xf32>
    %100 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_31 : tensor<4x8x64xf32>) outs(%98 : tensor<4x8x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %200 = math.fpowi %in, %c3_i64 : f32, i64
      linalg.yield %200 : f32
    } -> tensor<4x8x64xf32>
    %101 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%100 : tensor<4x8x64xf32>) outs(%98 : tensor<4x8x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %200 = arith.truncf %cst_6 : f64 to f32
      %201 = arith.mulf %in, %200 : f32
      linalg.yield %201 : f32
    } -> tensor<4x8x64xf32>
    %102 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_31, %101 : tensor<4x8x64xf32>, tensor<4x8x64xf32>) outs(%98 : tensor<4x8x64xf32>) {
    ^bb0(%in: f32, %in_58: f32, %out: f32):
      %200 = arith.addf %in, %in_58 : f32
      linalg.yield %200 : f32
    } -> tensor<4x8x64xf32>
    %103 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%102 : tensor<4x8x64xf32>) outs(%98 : tensor<4x8x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %200 = arith.truncf %cst_5 : f64 to f32
      %201 = arith.mulf %in, %200 : f32
      linalg.yield %201 : f32
    } -> tensor<4x8x64xf32>
    %104 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%103 : tensor<4x8x64xf32>) outs(%98 : tensor<4x8x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %200 = math.tanh %in : f32
      linalg.yield %200 : f32
    } -> tensor<4x8x64xf32>
    %105 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%104 : tensor<4x8x64xf32>) outs(%98 : tensor<4x8x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %200 = arith.addf %in, %cst_11 : f32
      linalg.yield %200 : f32
    } -> tensor<4x8x64xf32>
    %106 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%99, %105 : tensor<4x8x64xf32>, tensor<4x8x64xf32>) outs(%98 : tensor<4x8x64xf32>) {
    ^bb0(%in: f32, %in_58: f32, %out: f32):
      %200 = arith.mulf %in, %in_58 : f32
      linalg.yield %200 : f32
    } -> tensor<4x8x64xf32>
    %collapsed_32 = tensor.collapse_shape %106 [[0, 1], [2]] : tensor<4x8x64xf32> into tensor<32x64xf32>
    %107 = linalg.matmul ins(%collapsed_32, %arg17 : tensor<32x64xf32>, tensor<64x16xf32>) outs(%40 : tensor<32x16xf32>) -> tensor<32x16xf32>
    %108 = linalg.generic {indexing_maps = [#map13, #map14], iterator_types = ["parallel", "parallel"]} ins(%arg18 : tensor<16xf32>) outs(%39 : tensor<32x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<32x16xf32>
    %109 = linalg.generic {indexing_maps = [#map14, #map14, #map14], iterator_types = ["parallel", "parallel"]} ins(%107, %108 : tensor<32x16xf32>, tensor<32x16xf32>) outs(%39 : tensor<32x16xf32>) {
    ^bb0(%in: f32, %in_58: f32, %out: f32):
      %200 = arith.addf %in, %in_58 : f32
      linalg.yield %200 : f32
    } -> tensor<32x16xf32>
    %expanded_33 = tensor.expand_shape %109 [[0, 1], [2]] output_shape [4, 8, 16] : tensor<32x16xf32> into tensor<4x8x16xf32>
    %110 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%76, %expanded_33 : tensor<4x8x16xf32>, tensor<4x8x16xf32>) outs(%0 : tensor<4x8x16xf32>) {
    ^bb0(%in: f32, %in_58: f32, %out: f32):
      %200 = arith.addf %in, %in_58 : f32
      linalg.yield %200 : f32
    } -> tensor<4x8x16xf32>
    %111 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%110 : tensor<4x8x16xf32>) outs(%18 : tensor<4x8x16xf64>) {
    ^bb0(%in: f32, %out: f64):
      %200 = arith.extf %in : f32 to f64
      linalg.yield %200 : f64
    } -> tensor<4x8x16xf64>
    %112 = linalg.generic {indexing_maps = [#map1, #map11], iterator_types = ["parallel", "parallel", "reduction"]} ins(%111 : tensor<4x8x16xf64>) outs(%21 : tensor<4x8x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %200 = arith.addf %in, %out : f64
      linalg.yield %200 : f64
    } -> tensor<4x8x1xf64>
    %113 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%112 : tensor<4x8x1xf64>) outs(%20 : tensor<4x8x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %200 = arith.divf %in, %cst_8 : f64
      linalg.yield %200 : f64
    } -> tensor<4x8x1xf64>
    %114 = linalg.generic {indexing_maps = [#map1, #map11, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%111, %113 : tensor<4x8x16xf64>, tensor<4x8x1xf64>) outs(%18 : tensor<4x8x16xf64>) {
    ^bb0(%in: f64, %in_58: f64, %out: f64):
      %200 = arith.subf %in, %in_58 : f64
      linalg.yield %200 : f64
    } -> tensor<4x8x16xf64>
    %115 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%114, %114 : tensor<4x8x16xf64>, tensor<4x8x16xf64>) outs(%18 : tensor<4x8x16xf64>) {
    ^bb0(%in: f64, %in_58: f64, %out: f64):
      %200 = arith.mulf %in, %in_58 : f64
      linalg.yield %200 : f64
    } -> tensor<4x8x16xf64>
    %116 = linalg.generic {indexing_maps = [#map1, #map11], iterator_types = ["parallel", "parallel", "reduction"]} ins(%115 : tensor<4x8x16xf64>) outs(%21 : tensor<4x8x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %200 = arith.addf %in, %out : f64
      linalg.yield %200 : f64
    } -> tensor<4x8x1xf64>
    %117 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%116 : tensor<4x8x1xf64>) outs(%20 : tensor<4x8x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %200 = arith.divf %in, %cst_8 : f64
      linalg.yield %200 : f64
    } -> tensor<4x8x1xf64>
    %118 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%117 : tensor<4x8x1xf64>) outs(%28 : tensor<4x8x1xf32>) {
    ^bb0(%in: f64, %out: f32):
      %200 = arith.truncf %in : f64 to f32
      linalg.yield %200 : f32
    } -> tensor<4x8x1xf32>
    %119 = linalg.generic {indexing_maps = [#map1, #map11], iterator_types = ["parallel", "parallel", "reduction"]} ins(%110 : tensor<4x8x16xf32>) outs(%30 : tensor<4x8x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %200 = arith.addf %in, %out : f32
      linalg.yield %200 : f32
    } -> tensor<4x8x1xf32>
    %120 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%119 : tensor<4x8x1xf32>) outs(%28 : tensor<4x8x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %200 = arith.divf %in, %cst_9 : f32
      linalg.yield %200 : f32
    } -> tensor<4x8x1xf32>
    %121 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%118 : tensor<4x8x1xf32>) outs(%28 : tensor<4x8x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %200 = arith.truncf %cst_7 : f64 to f32
      %201 = arith.addf %in, %200 : f32
      linalg.yield %201 : f32
    } -> tensor<4x8x1xf32>
    %122 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%121 : tensor<4x8x1xf32>) outs(%28 : tensor<4x8x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %200 = math.rsqrt %in : f32
      linalg.yield %200 : f32
    } -> tensor<4x8x1xf32>
    %123 = linalg.generic {indexing_maps = [#map1, #map11, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%110, %120 : tensor<4x8x16xf32>, tensor<4x8x1xf32>) outs(%0 : tensor<4x8x16xf32>) {
    ^bb0(%in: f32, %in_58: f32, %out: f32):
      %200 = arith.subf %in, %in_58 : f32
      linalg.yield %200 : f32
    } -> tensor<4x8x16xf32>
    %124 = linalg.generic {indexing_maps = [#map1, #map11, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%123, %122 : tensor<4x8x16xf32>, tensor<4x8x1xf32>) outs(%0 : tensor<4x8x16xf32>) {
    ^bb0(%in: f32, %in_58: f32, %out: f32):
      %200 = arith.mulf %in, %in_58 : f32
      linalg.yield %200 : f32
    } -> tensor<4x8x16xf32>
    %125 = linalg.generic {indexing_maps = [#map1, #map12, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%124, %arg19 : tensor<4x8x16xf32>, tensor<16xf32>) outs(%0 : tensor<4x8x16xf32>) {
    ^bb0(%in: f32, %in_58: f32, %out: f32):
      %200 = arith.mulf %in, %in_58 : f32
      linalg.yield %200 : f32
    } -> tensor<4x8x16xf32>
    %126 = linalg.generic {indexing_maps = [#map1, #map12, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%125, %arg20 : tensor<4x8x16xf32>, tensor<16xf32>) outs(%0 : tensor<4x8x16xf32>) {
    ^bb0(%in: f32, %in_58: f32, %out: f32):
      %200 = arith.addf %in, %in_58 : f32
      linalg.yield %200 : f32
    } -> tensor<4x8x16xf32>
    %collapsed_34 = tensor.collapse_shape %126 [[0, 1], [2]] : tensor<4x8x16xf32> into tensor<32x16xf32>
    %127 = linalg.matmul ins(%collapsed_34, %arg21 : tensor<32x16xf32>, tensor<16x16xf32>) outs(%40 : tensor<32x16xf32>) -> tensor<32x16xf32>
    %128 = linalg.generic {indexing_maps = [#map13, #map14], iterator_types = ["parallel", "parallel"]} ins(%arg22 : tensor<16xf32>) outs(%39 : tensor<32x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<32x16xf32>
    %129 = linalg.generic {indexing_maps = [#map14, #map14, #map14], iterator_types = ["parallel", "parallel"]} ins(%127, %128 : tensor<32x16xf32>, tensor<32x16xf32>) outs(%39 : tensor<32x16xf32>) {
    ^bb0(%in: f32, %in_58: f32, %out: f32):
      %200 = arith.addf %in, %in_58 : f32
      linalg.yield %200 : f32
    } -> tensor<32x16xf32>
    %130 = linalg.matmul ins(%collapsed_34, %arg23 : tensor<32x16xf32>, tensor<16x16xf32>) outs(%40 : tensor<32x16xf32>) -> tensor<32x16xf32>
    %131 = linalg.generic {indexing_maps = [#map13, #map14], iterator_types = ["parallel", "parallel"]} ins(%arg24 : tensor<16xf32>) outs(%39 : tensor<32x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<32x16xf32>
    %132 = linalg.generic {indexing_maps = [#map14, #map14, #map14], iterator_types = ["parallel", "parallel"]} ins(%130, %131 : tensor<32x16xf32>, tensor<32x16xf32>) outs(%39 : tensor<32x16xf32>) {
    ^bb0(%in: f32, %in_58: f32, %out: f32):
      %200 = arith.addf %in, %in_58 : f32
      linalg.yield %200 : f32
    } -> tensor<32x16xf32>
    %133 = linalg.matmul ins(%collapsed_34, %arg25 : tensor<32x16xf32>, tensor<16x16xf32>) outs(%40 : tensor<32x16xf32>) -> tensor<32x16xf32>
    %134 = linalg.generic {indexing_maps = [#map13, #map14], iterator_types = ["parallel", "parallel"]} ins(%arg26 : tensor<16xf32>) outs(%39 : tensor<32x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<32x16xf32>
    %135 = linalg.generic {indexing_maps = [#map14, #map14, #map14], iterator_types = ["parallel", "parallel"]} ins(%133, %134 : tensor<32x16xf32>, tensor<32x16xf32>) outs(%39 : tensor<32x16xf32>) {
    ^bb0(%in: f32, %in_58: f32, %out: f32):
      %200 = arith.addf %in, %in_58 : f32
      linalg.yield %200 : f32
    } -> tensor<32x16xf32>
    %expanded_35 = tensor.expand_shape %132 [[0, 1], [2, 3]] output_shape [4, 8, 4, 4] : tensor<32x16xf32> into tensor<4x8x4x4xf32>
    %expanded_36 = tensor.expand_shape %135 [[0, 1], [2, 3]] output_shape [4, 8, 4, 4] : tensor<32x16xf32> into tensor<4x8x4x4xf32>
    %transposed_37 = linalg.transpose ins(%expanded_36 : tensor<4x8x4x4xf32>) outs(%50 : tensor<4x4x8x4xf32>) permutation = [0, 2, 1, 3] 
    %expanded_38 = tensor.expand_shape %129 [[0, 1], [2, 3]] output_shape [4, 8, 4, 4] : tensor<32x16xf32> into tensor<4x8x4x4xf32>
    %transposed_39 = linalg.transpose ins(%expanded_38 : tensor<4x8x4x4xf32>) outs(%50 : tensor<4x4x8x4xf32>) permutation = [0, 2, 1, 3] 
    %transposed_40 = linalg.transpose ins(%expanded_35 : tensor<4x8x4x4xf32>) outs(%51 : tensor<4x4x4x8xf32>) permutation = [0, 2, 3, 1] 
    %collapsed_41 = tensor.collapse_shape %transposed_39 [[0, 1], [2], [3]] : tensor<4x4x8x4xf32> into tensor<16x8x4xf32>
    %collapsed_42 = tensor.collapse_shape %transposed_40 [[0, 1], [2], [3]] : tensor<4x4x4x8xf32> into tensor<16x4x8xf32>
    %136 = linalg.batch_matmul ins(%collapsed_41, %collapsed_42 : tensor<16x8x4xf32>, tensor<16x4x8xf32>) outs(%53 : tensor<16x8x8xf32>) -> tensor<16x8x8xf32>
    %expanded_43 = tensor.expand_shape %136 [[0, 1], [2], [3]] output_shape [4, 4, 8, 8] : tensor<16x8x8xf32> into tensor<4x4x8x8xf32>
    %137 = linalg.generic {indexing_maps = [#map6, #map6], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_43 : tensor<4x4x8x8xf32>) outs(%55 : tensor<4x4x8x8xf32>) {
    ^bb0(%in: f32, %out: f32):
      %200 = arith.mulf %in, %cst_10 : f32
      linalg.yield %200 : f32
    } -> tensor<4x4x8x8xf32>
    %138 = linalg.generic {indexing_maps = [#map6, #map15, #map6], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%137, %17 : tensor<4x4x8x8xf32>, tensor<4x1x8x8xf32>) outs(%55 : tensor<4x4x8x8xf32>) {
    ^bb0(%in: f32, %in_58: f32, %out: f32):
      %200 = arith.addf %in, %in_58 : f32
      linalg.yield %200 : f32
    } -> tensor<4x4x8x8xf32>
    %139:2 = linalg.generic {indexing_maps = [#map6, #map16, #map16], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%138 : tensor<4x4x8x8xf32>) outs(%61, %59 : tensor<4x4x8xf32>, tensor<4x4x8xi64>) {
    ^bb0(%in: f32, %out: f32, %out_58: i64):
      %200 = linalg.index 3 : index
      %201 = arith.index_cast %200 : index to i64
      %202 = arith.maximumf %in, %out : f32
      %203 = arith.cmpf ogt, %in, %out : f32
      %204 = arith.select %203, %201, %out_58 : i64
      linalg.yield %202, %204 : f32, i64
    } -> (tensor<4x4x8xf32>, tensor<4x4x8xi64>)
    %expanded_44 = tensor.expand_shape %139#0 [[0], [1], [2, 3]] output_shape [4, 4, 8, 1] : tensor<4x4x8xf32> into tensor<4x4x8x1xf32>
    %140 = linalg.generic {indexing_maps = [#map6, #map5, #map6], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%138, %expanded_44 : tensor<4x4x8x8xf32>, tensor<4x4x8x1xf32>) outs(%55 : tensor<4x4x8x8xf32>) {
    ^bb0(%in: f32, %in_58: f32, %out: f32):
      %200 = arith.subf %in, %in_58 : f32
      linalg.yield %200 : f32
    } -> tensor<4x4x8x8xf32>
    %141 = linalg.generic {indexing_maps = [#map6, #map6], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%140 : tensor<4x4x8x8xf32>) outs(%55 : tensor<4x4x8x8xf32>) {
    ^bb0(%in: f32, %out: f32):
      %200 = math.exp %in : f32
      linalg.yield %200 : f32
    } -> tensor<4x4x8x8xf32>
    %142 = linalg.generic {indexing_maps = [#map6, #map5], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%141 : tensor<4x4x8x8xf32>) outs(%66 : tensor<4x4x8x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %200 = arith.addf %in, %out : f32
      linalg.yield %200 : f32
    } -> tensor<4x4x8x1xf32>
    %143 = linalg.generic {indexing_maps = [#map6, #map5, #map6], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%141, %142 : tensor<4x4x8x8xf32>, tensor<4x4x8x1xf32>) outs(%55 : tensor<4x4x8x8xf32>) {
    ^bb0(%in: f32, %in_58: f32, %out: f32):
      %200 = arith.divf %in, %in_58 : f32
      linalg.yield %200 : f32
    } -> tensor<4x4x8x8xf32>
    %collapsed_45 = tensor.collapse_shape %143 [[0, 1], [2], [3]] : tensor<4x4x8x8xf32> into tensor<16x8x8xf32>
    %collapsed_46 = tensor.collapse_shape %transposed_37 [[0, 1], [2], [3]] : tensor<4x4x8x4xf32> into tensor<16x8x4xf32>
    %144 = linalg.batch_matmul ins(%collapsed_45, %collapsed_46 : tensor<16x8x8xf32>, tensor<16x8x4xf32>) outs(%70 : tensor<16x8x4xf32>) -> tensor<16x8x4xf32>
    %expanded_47 = tensor.expand_shape %144 [[0, 1], [2], [3]] output_shape [4, 4, 8, 4] : tensor<16x8x4xf32> into tensor<4x4x8x4xf32>
    %transposed_48 = linalg.transpose ins(%expanded_47 : tensor<4x4x8x4xf32>) outs(%72 : tensor<4x8x4x4xf32>) permutation = [0, 2, 1, 3] 
    %collapsed_49 = tensor.collapse_shape %transposed_48 [[0, 1], [2, 3]] : tensor<4x8x4x4xf32> into tensor<32x16xf32>
    %145 = linalg.matmul ins(%collapsed_49, %arg27 : tensor<32x16xf32>, tensor<16x16xf32>) outs(%40 : tensor<32x16xf32>) -> tensor<32x16xf32>
    %146 = linalg.generic {indexing_maps = [#map13, #map14], iterator_types = ["parallel", "parallel"]} ins(%arg28 : tensor<16xf32>) outs(%39 : tensor<32x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<32x16xf32>
    %147 = linalg.generic {indexing_maps = [#map14, #map14, #map14], iterator_types = ["parallel", "parallel"]} ins(%145, %146 : tensor<32x16xf32>, tensor<32x16xf32>) outs(%39 : tensor<32x16xf32>) {
    ^bb0(%in: f32, %in_58: f32, %out: f32):
      %200 = arith.addf %in, %in_58 : f32
      linalg.yield %200 : f32
    } -> tensor<32x16xf32>
    %expanded_50 = tensor.expand_shape %147 [[0, 1], [2]] output_shape [4, 8, 16] : tensor<32x16xf32> into tensor<4x8x16xf32>
    %148 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_50, %110 : tensor<4x8x16xf32>, tensor<4x8x16xf32>) outs(%0 : tensor<4x8x16xf32>) {
    ^bb0(%in: f32, %in_58: f32, %out: f32):
      %200 = arith.addf %in, %in_58 : f32
      linalg.yield %200 : f32
    } -> tensor<4x8x16xf32>
    %149 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%148 : tensor<4x8x16xf32>) outs(%18 : tensor<4x8x16xf64>) {
    ^bb0(%in: f32, %out: f64):
      %200 = arith.extf %in : f32 to f64
      linalg.yield %200 : f64
    } -> tensor<4x8x16xf64>
    %150 = linalg.generic {indexing_maps = [#map1, #map11], iterator_types = ["parallel", "parallel", "reduction"]} ins(%149 : tensor<4x8x16xf64>) outs(%21 : tensor<4x8x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %200 = arith.addf %in, %out : f64
      linalg.yield %200 : f64
    } -> tensor<4x8x1xf64>
    %151 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%150 : tensor<4x8x1xf64>) outs(%20 : tensor<4x8x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %200 = arith.divf %in, %cst_8 : f64
      linalg.yield %200 : f64
    } -> tensor<4x8x1xf64>
    %152 = linalg.generic {indexing_maps = [#map1, #map11, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%149, %151 : tensor<4x8x16xf64>, tensor<4x8x1xf64>) outs(%18 : tensor<4x8x16xf64>) {
    ^bb0(%in: f64, %in_58: f64, %out: f64):
      %200 = arith.subf %in, %in_58 : f64
      linalg.yield %200 : f64
    } -> tensor<4x8x16xf64>
    %153 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%152, %152 : tensor<4x8x16xf64>, tensor<4x8x16xf64>) outs(%18 : tensor<4x8x16xf64>) {
    ^bb0(%in: f64, %in_58: f64, %out: f64):
      %200 = arith.mulf %in, %in_58 : f64
      linalg.yield %200 : f64
    } -> tensor<4x8x16xf64>
    %154 = linalg.generic {indexing_maps = [#map1, #map11], iterator_types = ["parallel", "parallel", "reduction"]} ins(%153 : tensor<4x8x16xf64>) outs(%21 : tensor<4x8x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %200 = arith.addf %in, %out : f64
      linalg.yield %200 : f64
    } -> tensor<4x8x1xf64>
    %155 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%154 : tensor<4x8x1xf64>) outs(%20 : tensor<4x8x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %200 = arith.divf %in, %cst_8 : f64
      linalg.yield %200 : f64
    } -> tensor<4x8x1xf64>
    %156 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%155 : tensor<4x8x1xf64>) outs(%28 : tensor<4x8x1xf32>) {
    ^bb0(%in: f64, %out: f32):
      %200 = arith.truncf %in : f64 to f32
      linalg.yield %200 : f32
    } -> tensor<4x8x1xf32>
    %157 = linalg.generic {indexing_maps = [#map1, #map11], iterator_types = ["parallel", "parallel", "reduction"]} ins(%148 : tensor<4x8x16xf32>) outs(%30 : tensor<4x8x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %200 = arith.addf %in, %out : f32
      linalg.yield %200 : f32
    } -> tensor<4x8x1xf32>
    %158 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%157 : tensor<4x8x1xf32>) outs(%28 : tensor<4x8x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %200 = arith.divf %in, %cst_9 : f32
      linalg.yield %200 : f32
    } -> tensor<4x8x1xf32>
    %159 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%156 : tensor<4x8x1xf32>) outs(%28 : tensor<4x8x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %200 = arith.truncf %cst_7 : f64 to f32
      %201 = arith.addf %in, %200 : f32
      linalg.yield %201 : f32
    } -> tensor<4x8x1xf32>
    %160 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%159 : tensor<4x8x1xf32>) outs(%28 : tensor<4x8x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %200 = math.rsqrt %in : f32
      linalg.yield %200 : f32
    } -> tensor<4x8x1xf32>
    %161 = linalg.generic {indexing_maps = [#map1, #map11, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%148, %158 : tensor<4x8x16xf32>, tensor<4x8x1xf32>) outs(%0 : tensor<4x8x16xf32>) {
    ^bb0(%in: f32, %in_58: f32, %out: f32):
      %200 = arith.subf %in, %in_58 : f32
      linalg.yield %200 : f32
    } -> tensor<4x8x16xf32>
    %162 = linalg.generic {indexing_maps = [#map1, #map11, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%161, %160 : tensor<4x8x16xf32>, tensor<4x8x1xf32>) outs(%0 : tensor<4x8x16xf32>) {
    ^bb0(%in: f32, %in_58: f32, %out: f32):
      %200 = arith.mulf %in, %in_58 : f32
      linalg.yield %200 : f32
    } -> tensor<4x8x16xf32>
    %163 = linalg.generic {indexing_maps = [#map1, #map12, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%162, %arg29 : tensor<4x8x16xf32>, tensor<16xf32>) outs(%0 : tensor<4x8x16xf32>) {
    ^bb0(%in: f32, %in_58: f32, %out: f32):
      %200 = arith.mulf %in, %in_58 : f32
      linalg.yield %200 : f32
    } -> tensor<4x8x16xf32>
    %164 = linalg.generic {indexing_maps = [#map1, #map12, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%163, %arg30 : tensor<4x8x16xf32>, tensor<16xf32>) outs(%0 : tensor<4x8x16xf32>) {
    ^bb0(%in: f32, %in_58: f32, %out: f32):
      %200 = arith.addf %in, %in_58 : f32
      linalg.yield %200 : f32
    } -> tensor<4x8x16xf32>
    %collapsed_51 = tensor.collapse_shape %164 [[0, 1], [2]] : tensor<4x8x16xf32> into tensor<32x16xf32>
    %165 = linalg.matmul ins(%collapsed_51, %arg31 : tensor<32x16xf32>, tensor<16x64xf32>) outs(%94 : tensor<32x64xf32>) -> tensor<32x64xf32>
    %166 = linalg.generic {indexing_maps = [#map13, #map14], iterator_types = ["parallel", "parallel"]} ins(%arg32 : tensor<64xf32>) outs(%93 : tensor<32x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<32x64xf32>
    %167 = linalg.generic {indexing_maps = [#map14, #map14, #map14], iterator_types = ["parallel", "parallel"]} ins(%165, %166 : tensor<32x64xf32>, tensor<32x64xf32>) outs(%93 : tensor<32x64xf32>) {
    ^bb0(%in: f32, %in_58: f32, %out: f32):
      %200 = arith.addf %in, %in_58 : f32
      linalg.yield %200 : f32
    } -> tensor<32x64xf32>
    %expanded_52 = tensor.expand_shape %167 [[0, 1], [2]] output_shape [4, 8, 64] : tensor<32x64xf32> into tensor<4x8x64xf32>
    %168 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_52 : tensor<4x8x64xf32>) outs(%98 : tensor<4x8x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %200 = arith.mulf %in, %cst_10 : f32
      linalg.yield %200 : f32
    } -> tensor<4x8x64xf32>
    %169 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_52 : tensor<4x8x64xf32>) outs(%98 : tensor<4x8x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %200 = math.fpowi %in, %c3_i64 : f32, i64
      linalg.yield %200 : f32
    } -> tensor<4x8x64xf32>
    %170 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%169 : tensor<4x8x64xf32>) outs(%98 : tensor<4x8x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %200 = arith.truncf %cst_6 : f64 to f32
      %201 = arith.mulf %in, %200 : f32
      linalg.yield %201 : f32
    } -> tensor<4x8x64xf32>
    %171 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_52, %170 : tensor<4x8x64xf32>, tensor<4x8x64xf32>) outs(%98 : tensor<4x8x64xf32>) {
    ^bb0(%in: f32, %in_58: f32, %out: f32):
      %200 = arith.addf %in, %in_58 : f32
      linalg.yield %200 : f32
    } -> tensor<4x8x64xf32>
    %172 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%171 : tensor<4x8x64xf32>) outs(%98 : tensor<4x8x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %200 = arith.truncf %cst_5 : f64 to f32
      %201 = arith.mulf %in, %200 : f32
      linalg.yield %201 : f32
    } -> tensor<4x8x64xf32>
    %173 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%172 : tensor<4x8x64xf32>) outs(%98 : tensor<4x8x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %200 = math.tanh %in : f32
      linalg.yield %200 : f32
    } -> tensor<4x8x64xf32>
    %174 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%173 : tensor<4x8x64xf32>) outs(%98 : tensor<4x8x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %200 = arith.addf %in, %cst_11 : f32
      linalg.yield %200 : f32
    } -> tensor<4x8x64xf32>
    %175 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%168, %174 : tensor<4x8x64xf32>, tensor<4x8x64xf32>) outs(%98 : tensor<4x8x64xf32>) {
    ^bb0(%in: f32, %in_58: f32, %out: f32):
      %200 = arith.mulf %in, %in_58 : f32
      linalg.yield %200 : f32
    } -> tensor<4x8x64xf32>
    %collapsed_53 = tensor.collapse_shape %175 [[0, 1], [2]] : tensor<4x8x64xf32> into tensor<32x64xf32>
    %176 = linalg.matmul ins(%collapsed_53, %arg33 : tensor<32x64xf32>, tensor<64x16xf32>) outs(%40 : tensor<32x16xf32>) -> tensor<32x16xf32>
    %177 = linalg.generic {indexing_maps = [#map13, #map14], iterator_types = ["parallel", "parallel"]} ins(%arg34 : tensor<16xf32>) outs(%39 : tensor<32x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<32x16xf32>
    %178 = linalg.generic {indexing_maps = [#map14, #map14, #map14], iterator_types = ["parallel", "parallel"]} ins(%176, %177 : tensor<32x16xf32>, tensor<32x16xf32>) outs(%39 : tensor<32x16xf32>) {
    ^bb0(%in: f32, %in_58: f32, %out: f32):
      %200 = arith.addf %in, %in_58 : f32
      linalg.yield %200 : f32
    } -> tensor<32x16xf32>
    %expanded_54 = tensor.expand_shape %178 [[0, 1], [2]] output_shape [4, 8, 16] : tensor<32x16xf32> into tensor<4x8x16xf32>
    %179 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%148, %expanded_54 : tensor<4x8x16xf32>, tensor<4x8x16xf32>) outs(%0 : tensor<4x8x16xf32>) {
    ^bb0(%in: f32, %in_58: f32, %out: f32):
      %200 = arith.addf %in, %in_58 : f32
      linalg.yield %200 : f32
    } -> tensor<4x8x16xf32>
    %180 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%179 : tensor<4x8x16xf32>) outs(%18 : tensor<4x8x16xf64>) {
    ^bb0(%in: f32, %out: f64):
      %200 = arith.extf %in : f32 to f64
      linalg.yield %200 : f64
    } -> tensor<4x8x16xf64>
    %181 = linalg.generic {indexing_maps = [#map1, #map11], iterator_types = ["parallel", "parallel", "reduction"]} ins(%180 : tensor<4x8x16xf64>) outs(%21 : tensor<4x8x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %200 = arith.addf %in, %out : f64
      linalg.yield %200 : f64
    } -> tensor<4x8x1xf64>
    %182 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%181 : tensor<4x8x1xf64>) outs(%20 : tensor<4x8x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %200 = arith.divf %in, %cst_8 : f64
      linalg.yield %200 : f64
    } -> tensor<4x8x1xf64>
    %183 = linalg.generic {indexing_maps = [#map1, #map11, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%180, %182 : tensor<4x8x16xf64>, tensor<4x8x1xf64>) outs(%18 : tensor<4x8x16xf64>) {
    ^bb0(%in: f64, %in_58: f64, %out: f64):
      %200 = arith.subf %in, %in_58 : f64
      linalg.yield %200 : f64
    } -> tensor<4x8x16xf64>
    %184 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%183, %183 : tensor<4x8x16xf64>, tensor<4x8x16xf64>) outs(%18 : tensor<4x8x16xf64>) {
    ^bb0(%in: f64, %in_58: f64, %out: f64):
      %200 = arith.mulf %in, %in_58 : f64
      linalg.yield %200 : f64
    } -> tensor<4x8x16xf64>
    %185 = linalg.generic {indexing_maps = [#map1, #map11], iterator_types = ["parallel", "parallel", "reduction"]} ins(%184 : tensor<4x8x16xf64>) outs(%21 : tensor<4x8x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %200 = arith.addf %in, %out : f64
      linalg.yield %200 : f64
    } -> tensor<4x8x1xf64>
    %186 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%185 : tensor<4x8x1xf64>) outs(%20 : tensor<4x8x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %200 = arith.divf %in, %cst_8 : f64
      linalg.yield %200 : f64
    } -> tensor<4x8x1xf64>
    %187 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%186 : tensor<4x8x1xf64>) outs(%28 : tensor<4x8x1xf32>) {
    ^bb0(%in: f64, %out: f32):
      %200 = arith.truncf %in : f64 to f32
      linalg.yield %200 : f32
    } -> tensor<4x8x1xf32>
    %188 = linalg.generic {indexing_maps = [#map1, #map11], iterator_types = ["parallel", "parallel", "reduction"]} ins(%179 : tensor<4x8x16xf32>) outs(%30 : tensor<4x8x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %200 = arith.addf %in, %out : f32
      linalg.yield %200 : f32
    } -> tensor<4x8x1xf32>
    %189 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%188 : tensor<4x8x1xf32>) outs(%28 : tensor<4x8x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %200 = arith.divf %in, %cst_9 : f32
      linalg.yield %200 : f32
    } -> tensor<4x8x1xf32>
    %190 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%187 : tensor<4x8x1xf32>) outs(%28 : tensor<4x8x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %200 = arith.truncf %cst_7 : f64 to f32
      %201 = arith.addf %in, %200 : f32
      linalg.yield %201 : f32
    } -> tensor<4x8x1xf32>
    %191 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%190 : tensor<4x8x1xf32>) outs(%28 : tensor<4x8x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %200 = math.rsqrt %in : f32
      linalg.yield %200 : f32
    } -> tensor<4x8x1xf32>
    %192 = linalg.generic {indexing_maps = [#map1, #map11, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%179, %189 : tensor<4x8x16xf32>, tensor<4x8x1xf32>) outs(%0 : tensor<4x8x16xf32>) {
    ^bb0(%in: f32, %in_58: f32, %out: f32):
      %200 = arith.subf %in, %in_58 : f32
      linalg.yield %200 : f32
    } -> tensor<4x8x16xf32>
    %193 = linalg.generic {indexing_maps = [#map1, #map11, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%192, %191 : tensor<4x8x16xf32>, tensor<4x8x1xf32>) outs(%0 : tensor<4x8x16xf32>) {
    ^bb0(%in: f32, %in_58: f32, %out: f32):
      %200 = arith.mulf %in, %in_58 : f32
      linalg.yield %200 : f32
    } -> tensor<4x8x16xf32>
    %194 = linalg.generic {indexing_maps = [#map1, #map12, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%193, %arg35 : tensor<4x8x16xf32>, tensor<16xf32>) outs(%0 : tensor<4x8x16xf32>) {
    ^bb0(%in: f32, %in_58: f32, %out: f32):
      %200 = arith.mulf %in, %in_58 : f32
      linalg.yield %200 : f32
    } -> tensor<4x8x16xf32>
    %195 = linalg.generic {indexing_maps = [#map1, #map12, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%194, %arg36 : tensor<4x8x16xf32>, tensor<16xf32>) outs(%0 : tensor<4x8x16xf32>) {
    ^bb0(%in: f32, %in_58: f32, %out: f32):
      %200 = arith.addf %in, %in_58 : f32
      linalg.yield %200 : f32
    } -> tensor<4x8x16xf32>
    %196 = tensor.empty() : tensor<16x101xf32>
    %transposed_55 = linalg.transpose ins(%arg1 : tensor<101x16xf32>) outs(%196 : tensor<16x101xf32>) permutation = [1, 0] 
    %collapsed_56 = tensor.collapse_shape %195 [[0, 1], [2]] : tensor<4x8x16xf32> into tensor<32x16xf32>
    %197 = tensor.empty() : tensor<32x101xf32>
    %198 = linalg.fill ins(%cst_0 : f32) outs(%197 : tensor<32x101xf32>) -> tensor<32x101xf32>
    %199 = linalg.matmul ins(%collapsed_56, %transposed_55 : tensor<32x16xf32>, tensor<16x101xf32>) outs(%198 : tensor<32x101xf32>) -> tensor<32x101xf32>
    %expanded_57 = tensor.expand_shape %199 [[0, 1], [2]] output_shape [4, 8, 101] : tensor<32x101xf32> into tensor<4x8x101xf32>
    return %expanded_57 : tensor<4x8x101xf32>
  }
}
