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
  func.func @main(%arg0: tensor<4x?xi64> {dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [shard(0), replicate, replicate]>, dist.microbatch = 0 : i64}, %arg1: tensor<101x16xf32> {dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "wte.weight"}, %arg2: tensor<16x16xf32> {dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "wpe.weight"}, %arg3: tensor<16xf32> {dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "h.0.ln_1.weight"}, %arg4: tensor<16xf32> {dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "h.0.ln_1.bias"}, %arg5: tensor<16x48xf32> {dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(1, split = 3, unit = 4)]>, dist.name = "h.0.attn.c_attn.weight"}, %arg6: tensor<48xf32> {dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0, split = 3, unit = 4)]>, dist.name = "h.0.attn.c_attn.bias"}, %arg7: tensor<16x16xf32> {dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0, unit = 4)]>, dist.name = "h.0.attn.c_proj.weight"}, %arg8: tensor<16xf32> {dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "h.0.attn.c_proj.bias"}, %arg9: tensor<16xf32> {dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "h.0.ln_2.weight"}, %arg10: tensor<16xf32> {dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "h.0.ln_2.bias"}, %arg11: tensor<16x64xf32> {dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(1)]>, dist.name = "h.0.mlp.c_fc.weight"}, %arg12: tensor<64xf32> {dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "h.0.mlp.c_fc.bias"}, %arg13: tensor<64x16xf32> {dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "h.0.mlp.c_proj.weight"}, %arg14: tensor<16xf32> {dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "h.0.mlp.c_proj.bias"}, %arg15: tensor<16xf32> {dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "h.1.ln_1.weight"}, %arg16: tensor<16xf32> {dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "h.1.ln_1.bias"}, %arg17: tensor<16x48xf32> {dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(1, split = 3, unit = 4)]>, dist.name = "h.1.attn.c_attn.weight"}, %arg18: tensor<48xf32> {dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0, split = 3, unit = 4)]>, dist.name = "h.1.attn.c_attn.bias"}, %arg19: tensor<16x16xf32> {dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0, unit = 4)]>, dist.name = "h.1.attn.c_proj.weight"}, %arg20: tensor<16xf32> {dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "h.1.attn.c_proj.bias"}, %arg21: tensor<16xf32> {dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "h.1.ln_2.weight"}, %arg22: tensor<16xf32> {dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "h.1.ln_2.bias"}, %arg23: tensor<16x64xf32> {dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(1)]>, dist.name = "h.1.mlp.c_fc.weight"}, %arg24: tensor<64xf32> {dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "h.1.mlp.c_fc.bias"}, %arg25: tensor<64x16xf32> {dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "h.1.mlp.c_proj.weight"}, %arg26: tensor<16xf32> {dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "h.1.mlp.c_proj.bias"}, %arg27: tensor<16xf32> {dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "ln_f.weight"}, %arg28: tensor<16xf32> {dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "ln_f.bias"}) -> tensor<4x?x101xf32> {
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
      %287 = arith.index_cast %in : i64 to index
      %288 = linalg.index 2 : index
      %289 = arith.cmpi slt, %287, %c101 : index
      cf.assert %289, "index must be smaller than dim size"
      %290 = arith.cmpi sge, %in, %c0_i64 : i64
      cf.assert %290, "index must be larger or equal to 0"
      %extracted = tensor.extract %arg1[%287, %288] : tensor<101x16xf32>
      linalg.yield %extracted : f32
    } -> tensor<4x?x16xf32>
    %14 = tensor.empty(%dim) : tensor<?xi64>
    %15 = linalg.generic {indexing_maps = [#map4], iterator_types = ["parallel"]} outs(%14 : tensor<?xi64>) {
    ^bb0(%out: i64):
      %287 = linalg.index 0 : index
      %288 = arith.index_cast %287 : index to i64
      linalg.yield %288 : i64
    } -> tensor<?xi64>
    %expanded = tensor.expand_shape %15 [[0, 1]] output_shape [1, %dim] : tensor<?xi64> into tensor<1x?xi64>
    %16 = tensor.empty(%dim) : tensor<1x?x16xf32>
    %17 = linalg.generic {indexing_maps = [#map2, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded : tensor<1x?xi64>) outs(%16 : tensor<1x?x16xf32>) {
    ^bb0(%in: i64, %out: f32):
      %287 = arith.index_cast %in : i64 to index
      %288 = linalg.index 2 : index
      %289 = arith.cmpi slt, %287, %c16 : index
      cf.assert %289, "index must be smaller than dim size"
      %290 = arith.cmpi sge, %in, %c0_i64 : i64
      cf.assert %290, "index must be larger or equal to 0"
      %extracted = tensor.extract %arg2[%287, %288] : tensor<16x16xf32>
      linalg.yield %extracted : f32
    } -> tensor<1x?x16xf32>
    %18 = arith.cmpi eq, %11, %dim : index
    cf.assert %18, "mismatched size for broadcast"
    %19 = linalg.generic {indexing_maps = [#map3, #map5, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%13, %17 : tensor<4x?x16xf32>, tensor<1x?x16xf32>) outs(%12 : tensor<4x?x16xf32>) {
    ^bb0(%in: f32, %in_73: f32, %out: f32):
      %287 = arith.addf %in, %in_73 : f32
      linalg.yield %287 : f32
    } -> tensor<4x?x16xf32>
    %20 = tensor.empty(%dim) : tensor<4x?xi1>
    %21 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%3 : tensor<4x?xi64>) outs(%20 : tensor<4x?xi1>) {
    ^bb0(%in: i64, %out: i1):
      %287 = arith.cmpi ne, %in, %c0_i64 : i64
      linalg.yield %287 : i1
    } -> tensor<4x?xi1>
    %22 = tensor.empty() : tensor<4xi64>
    %23 = linalg.generic {indexing_maps = [#map4], iterator_types = ["parallel"]} outs(%22 : tensor<4xi64>) {
    ^bb0(%out: i64):
      %287 = linalg.index 0 : index
      %288 = arith.index_cast %287 : index to i64
      linalg.yield %288 : i64
    } -> tensor<4xi64>
    %expanded_13 = tensor.expand_shape %23 [[0, 1, 2, 3]] output_shape [4, 1, 1, 1] : tensor<4xi64> into tensor<4x1x1x1xi64>
    %expanded_14 = tensor.expand_shape %15 [[0, 1, 2, 3]] output_shape [1, 1, %dim, 1] : tensor<?xi64> into tensor<1x1x?x1xi64>
    %expanded_15 = tensor.expand_shape %15 [[0, 1, 2, 3]] output_shape [1, 1, 1, %dim] : tensor<?xi64> into tensor<1x1x1x?xi64>
    %24 = tensor.empty(%dim, %dim) : tensor<1x1x?x?xi1>
    %25 = linalg.generic {indexing_maps = [#map6, #map7, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_15, %expanded_14 : tensor<1x1x1x?xi64>, tensor<1x1x?x1xi64>) outs(%24 : tensor<1x1x?x?xi1>) {
    ^bb0(%in: i64, %in_73: i64, %out: i1):
      %287 = arith.cmpi sle, %in, %in_73 : i64
      linalg.yield %287 : i1
    } -> tensor<1x1x?x?xi1>
    %26 = linalg.generic {indexing_maps = [#map9, #map8, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%cst_4, %25 : tensor<i1>, tensor<1x1x?x?xi1>) outs(%24 : tensor<1x1x?x?xi1>) {
    ^bb0(%in: i1, %in_73: i1, %out: i1):
      %287 = arith.andi %in, %in_73 : i1
      linalg.yield %287 : i1
    } -> tensor<1x1x?x?xi1>
    %dim_16 = tensor.dim %expanded_15, %c3 : tensor<1x1x1x?xi64>
    %27 = tensor.empty(%dim_16) : tensor<4x1x1x?xi1>
    %28 = linalg.generic {indexing_maps = [#map10, #map11, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_13, %expanded_15 : tensor<4x1x1x1xi64>, tensor<1x1x1x?xi64>) outs(%27 : tensor<4x1x1x?xi1>) {
    ^bb0(%in: i64, %in_73: i64, %out: i1):
      %287 = arith.cmpi slt, %in, %c0_i64 : i64
      %288 = arith.addi %in, %c4_i64 : i64
      %289 = arith.select %287, %288, %in : i64
      %290 = arith.index_cast %289 : i64 to index
      %291 = arith.cmpi slt, %in_73, %c0_i64 : i64
      %292 = arith.addi %in_73, %0 : i64
      %293 = arith.select %291, %292, %in_73 : i64
      %294 = arith.index_cast %293 : i64 to index
      %extracted = tensor.extract %21[%290, %294] : tensor<4x?xi1>
      linalg.yield %extracted : i1
    } -> tensor<4x1x1x?xi1>
    %29 = arith.cmpi eq, %dim, %dim_16 : index
    cf.assert %29, "mismatched size for broadcast"
    %30 = tensor.empty(%dim, %dim) : tensor<4x1x?x?xi1>
    %31 = linalg.generic {indexing_maps = [#map12, #map6, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%26, %28 : tensor<1x1x?x?xi1>, tensor<4x1x1x?xi1>) outs(%30 : tensor<4x1x?x?xi1>) {
    ^bb0(%in: i1, %in_73: i1, %out: i1):
      %287 = arith.andi %in, %in_73 : i1
      linalg.yield %287 : i1
    } -> tensor<4x1x?x?xi1>
    cf.assert %1, "unimplemented: dynamic negative broadcast sizes"
    cf.assert %1, "unimplemented: dynamic negative broadcast sizes"
    %32 = tensor.empty(%dim, %dim) : tensor<4x1x?x?xi1>
    %33 = linalg.generic {indexing_maps = [#map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} outs(%32 : tensor<4x1x?x?xi1>) {
    ^bb0(%out: i1):
      %287 = linalg.index 0 : index
      %288 = linalg.index 2 : index
      %289 = linalg.index 3 : index
      %290 = arith.cmpi eq, %dim, %c1 : index
      %291 = arith.select %290, %c0, %288 : index
      %292 = arith.select %290, %c0, %289 : index
      %extracted = tensor.extract %31[%287, %c0, %291, %292] : tensor<4x1x?x?xi1>
      linalg.yield %extracted : i1
    } -> tensor<4x1x?x?xi1>
    %34 = tensor.empty(%dim, %dim) : tensor<4x1x?x?xf32>
    %35 = linalg.generic {indexing_maps = [#map8, #map9, #map9, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%33, %cst_3, %cst_2 : tensor<4x1x?x?xi1>, tensor<f32>, tensor<f32>) outs(%34 : tensor<4x1x?x?xf32>) {
    ^bb0(%in: i1, %in_73: f32, %in_74: f32, %out: f32):
      %287 = arith.select %in, %in_73, %in_74 : f32
      linalg.yield %287 : f32
    } -> tensor<4x1x?x?xf32>
    %36 = tensor.empty(%11) : tensor<4x?x16xf64>
    %37 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%19 : tensor<4x?x16xf32>) outs(%36 : tensor<4x?x16xf64>) {
    ^bb0(%in: f32, %out: f64):
      %287 = arith.extf %in : f32 to f64
      linalg.yield %287 : f64
    } -> tensor<4x?x16xf64>
    %38 = tensor.empty(%11) : tensor<4x?x1xf64>
    %39 = linalg.fill ins(%cst : f64) outs(%38 : tensor<4x?x1xf64>) -> tensor<4x?x1xf64>
    %40 = linalg.generic {indexing_maps = [#map3, #map13], iterator_types = ["parallel", "parallel", "reduction"]} ins(%37 : tensor<4x?x16xf64>) outs(%39 : tensor<4x?x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %287 = arith.addf %in, %out : f64
      linalg.yield %287 : f64
    } -> tensor<4x?x1xf64>
    %41 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%40 : tensor<4x?x1xf64>) outs(%38 : tensor<4x?x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %287 = arith.divf %in, %cst_8 : f64
      linalg.yield %287 : f64
    } -> tensor<4x?x1xf64>
    %42 = linalg.generic {indexing_maps = [#map3, #map13, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%37, %41 : tensor<4x?x16xf64>, tensor<4x?x1xf64>) outs(%36 : tensor<4x?x16xf64>) {
    ^bb0(%in: f64, %in_73: f64, %out: f64):
      %287 = arith.subf %in, %in_73 : f64
      linalg.yield %287 : f64
    } -> tensor<4x?x16xf64>
    %43 = linalg.generic {indexing_maps = [#map3, #map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%42, %42 : tensor<4x?x16xf64>, tensor<4x?x16xf64>) outs(%36 : tensor<4x?x16xf64>) {
    ^bb0(%in: f64, %in_73: f64, %out: f64):
      %287 = arith.mulf %in, %in_73 : f64
      linalg.yield %287 : f64
    } -> tensor<4x?x16xf64>
    %44 = linalg.generic {indexing_maps = [#map3, #map13], iterator_types = ["parallel", "parallel", "reduction"]} ins(%43 : tensor<4x?x16xf64>) outs(%39 : tensor<4x?x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %287 = arith.addf %in, %out : f64
      linalg.yield %287 : f64
    } -> tensor<4x?x1xf64>
    %45 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%44 : tensor<4x?x1xf64>) outs(%38 : tensor<4x?x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %287 = arith.divf %in, %cst_8 : f64
      linalg.yield %287 : f64
    } -> tensor<4x?x1xf64>
    %46 = tensor.empty(%11) : tensor<4x?x1xf32>
    %47 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%45 : tensor<4x?x1xf64>) outs(%46 : tensor<4x?x1xf32>) {
    ^bb0(%in: f64, %out: f32):
      %287 = arith.truncf %in : f64 to f32
      linalg.yield %287 : f32
    } -> tensor<4x?x1xf32>
    %48 = linalg.fill ins(%cst_0 : f32) outs(%46 : tensor<4x?x1xf32>) -> tensor<4x?x1xf32>
    %49 = linalg.generic {indexing_maps = [#map3, #map13], iterator_types = ["parallel", "parallel", "reduction"]} ins(%19 : tensor<4x?x16xf32>) outs(%48 : tensor<4x?x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %287 = arith.addf %in, %out : f32
      linalg.yield %287 : f32
    } -> tensor<4x?x1xf32>
    %50 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%49 : tensor<4x?x1xf32>) outs(%46 : tensor<4x?x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %287 = arith.divf %in, %cst_9 : f32
      linalg.yield %287 : f32
    } -> tensor<4x?x1xf32>
    %51 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%47 : tensor<4x?x1xf32>) outs(%46 : tensor<4x?x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %287 = arith.truncf %cst_7 : f64 to f32
      %288 = arith.addf %in, %287 : f32
      linalg.yield %288 : f32
    } -> tensor<4x?x1xf32>
    %52 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%51 : tensor<4x?x1xf32>) outs(%46 : tensor<4x?x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %287 = math.rsqrt %in : f32
      linalg.yield %287 : f32
    } -> tensor<4x?x1xf32>
    %53 = linalg.generic {indexing_maps = [#map3, #map13, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%19, %50 : tensor<4x?x16xf32>, tensor<4x?x1xf32>) outs(%12 : tensor<4x?x16xf32>) {
    ^bb0(%in: f32, %in_73: f32, %out: f32):
      %287 = arith.subf %in, %in_73 : f32
      linalg.yield %287 : f32
    } -> tensor<4x?x16xf32>
    %54 = linalg.generic {indexing_maps = [#map3, #map13, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%53, %52 : tensor<4x?x16xf32>, tensor<4x?x1xf32>) outs(%12 : tensor<4x?x16xf32>) {
    ^bb0(%in: f32, %in_73: f32, %out: f32):
      %287 = arith.mulf %in, %in_73 : f32
      linalg.yield %287 : f32
    } -> tensor<4x?x16xf32>
    %55 = linalg.generic {indexing_maps = [#map3, #map14, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%54, %arg3 : tensor<4x?x16xf32>, tensor<16xf32>) outs(%12 : tensor<4x?x16xf32>) {
    ^bb0(%in: f32, %in_73: f32, %out: f32):
      %287 = arith.mulf %in, %in_73 : f32
      linalg.yield %287 : f32
    } -> tensor<4x?x16xf32>
    %56 = linalg.generic {indexing_maps = [#map3, #map14, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%55, %arg4 : tensor<4x?x16xf32>, tensor<16xf32>) outs(%12 : tensor<4x?x16xf32>) {
    ^bb0(%in: f32, %in_73: f32, %out: f32):
      %287 = arith.addf %in, %in_73 : f32
      linalg.yield %287 : f32
    } -> tensor<4x?x16xf32>
    %collapsed = tensor.collapse_shape %56 [[0, 1], [2]] : tensor<4x?x16xf32> into tensor<?x16xf32>
    %57 = arith.index_cast %10 : i64 to index
    %58 = affine.apply #map15()[%57]
    %59 = tensor.empty(%58) : tensor<?x48xf32>
    %60 = linalg.fill ins(%cst_0 : f32) outs(%59 : tensor<?x48xf32>) -> tensor<?x48xf32>
    %61 = linalg.matmul ins(%collapsed, %arg5 : tensor<?x16xf32>, tensor<16x48xf32>) outs(%60 : tensor<?x48xf32>) -> tensor<?x48xf32>
    %62 = arith.muli %0, %c4_i64 : i64
    %63 = arith.cmpi sge, %62, %c0_i64 : i64
    cf.assert %63, "negative values not allowed in new dimensions"
    %64 = arith.index_cast %62 : i64 to index
    %65 = tensor.empty(%64) : tensor<?x48xf32>
    %66 = linalg.generic {indexing_maps = [#map16, #map1], iterator_types = ["parallel", "parallel"]} ins(%arg6 : tensor<48xf32>) outs(%65 : tensor<?x48xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<?x48xf32>
    %67 = arith.cmpi eq, %58, %64 : index
    cf.assert %67, "mismatched size for broadcast"
    %68 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%61, %66 : tensor<?x48xf32>, tensor<?x48xf32>) outs(%59 : tensor<?x48xf32>) {
    ^bb0(%in: f32, %in_73: f32, %out: f32):
      %287 = arith.addf %in, %in_73 : f32
      linalg.yield %287 : f32
    } -> tensor<?x48xf32>
    %69 = arith.divsi %58, %c4 : index
    %expanded_17 = tensor.expand_shape %68 [[0, 1], [2]] output_shape [4, %69, 48] : tensor<?x48xf32> into tensor<4x?x48xf32>
    %extracted_slice = tensor.extract_slice %expanded_17[0, 0, 0] [4, %69, 16] [1, 1, 1] : tensor<4x?x48xf32> to tensor<4x?x16xf32>
    %extracted_slice_18 = tensor.extract_slice %expanded_17[0, 0, 16] [4, %69, 16] [1, 1, 1] : tensor<4x?x48xf32> to tensor<4x?x16xf32>
    %extracted_slice_19 = tensor.extract_slice %expanded_17[0, 0, 32] [4, %69, 16] [1, 1, 1] : tensor<4x?x48xf32> to tensor<4x?x16xf32>
    %70 = arith.select %4, %c4_i64, %62 : i64
    %71 = arith.extui %4 : i1 to i64
    %72 = arith.addi %71, %c1_i64 : i64
    %73 = arith.muli %70, %c4_i64 : i64
    %74 = arith.cmpi sle, %72, %c1_i64 : i64
    cf.assert %74, "must have at most one inferred (negative) dimension"
    %75 = arith.index_cast %69 : index to i64
    %76 = arith.muli %75, %c64_i64 : i64
    %77 = arith.divsi %76, %73 : i64
    %78 = arith.select %4, %77, %0 : i64
    %from_elements_20 = tensor.from_elements %c4_i64, %78, %77, %c4_i64 : tensor<4xi64>
    %reshape_21 = tensor.reshape %extracted_slice_18(%from_elements_20) : (tensor<4x?x16xf32>, tensor<4xi64>) -> tensor<4x?x4x4xf32>
    %79 = arith.index_cast %78 : i64 to index
    cf.assert %74, "must have at most one inferred (negative) dimension"
    %reshape_22 = tensor.reshape %extracted_slice_19(%from_elements_20) : (tensor<4x?x16xf32>, tensor<4xi64>) -> tensor<4x?x4x4xf32>
    %80 = tensor.empty(%79) : tensor<4x4x?x4xf32>
    %transposed = linalg.transpose ins(%reshape_22 : tensor<4x?x4x4xf32>) outs(%80 : tensor<4x4x?x4xf32>) permutation = [0, 2, 1, 3] 
    cf.assert %74, "must have at most one inferred (negative) dimension"
    %reshape_23 = tensor.reshape %extracted_slice(%from_elements_20) : (tensor<4x?x16xf32>, tensor<4xi64>) -> tensor<4x?x4x4xf32>
    %transposed_24 = linalg.transpose ins(%reshape_23 : tensor<4x?x4x4xf32>) outs(%80 : tensor<4x4x?x4xf32>) permutation = [0, 2, 1, 3] 
    %81 = tensor.empty(%79) : tensor<4x4x4x?xf32>
    %transposed_25 = linalg.transpose ins(%reshape_21 : tensor<4x?x4x4xf32>) outs(%81 : tensor<4x4x4x?xf32>) permutation = [0, 2, 3, 1] 
    cf.assert %1, "unimplemented: dynamic negative broadcast sizes"
    %82 = tensor.empty(%dim) : tensor<4x4x?x4xf32>
    %83 = linalg.generic {indexing_maps = [#map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} outs(%82 : tensor<4x4x?x4xf32>) {
    ^bb0(%out: f32):
      %287 = linalg.index 0 : index
      %288 = linalg.index 1 : index
      %289 = linalg.index 2 : index
      %290 = linalg.index 3 : index
      %291 = arith.cmpi eq, %79, %c1 : index
      %292 = arith.select %291, %c0, %289 : index
      %extracted = tensor.extract %transposed_24[%287, %288, %292, %290] : tensor<4x4x?x4xf32>
      linalg.yield %extracted : f32
    } -> tensor<4x4x?x4xf32>
    %collapsed_26 = tensor.collapse_shape %83 [[0, 1], [2], [3]] : tensor<4x4x?x4xf32> into tensor<16x?x4xf32>
    cf.assert %1, "unimplemented: dynamic negative broadcast sizes"
    %84 = tensor.empty(%dim) : tensor<4x4x4x?xf32>
    %85 = linalg.generic {indexing_maps = [#map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} outs(%84 : tensor<4x4x4x?xf32>) {
    ^bb0(%out: f32):
      %287 = linalg.index 0 : index
      %288 = linalg.index 1 : index
      %289 = linalg.index 2 : index
      %290 = linalg.index 3 : index
      %291 = arith.cmpi eq, %79, %c1 : index
      %292 = arith.select %291, %c0, %290 : index
      %extracted = tensor.extract %transposed_25[%287, %288, %289, %292] : tensor<4x4x4x?xf32>
      linalg.yield %extracted : f32
    } -> tensor<4x4x4x?xf32>
    %collapsed_27 = tensor.collapse_shape %85 [[0, 1], [2], [3]] : tensor<4x4x4x?xf32> into tensor<16x4x?xf32>
    %86 = tensor.empty(%dim, %dim) : tensor<16x?x?xf32>
    %87 = linalg.fill ins(%cst_0 : f32) outs(%86 : tensor<16x?x?xf32>) -> tensor<16x?x?xf32>
    %88 = linalg.batch_matmul ins(%collapsed_26, %collapsed_27 : tensor<16x?x4xf32>, tensor<16x4x?xf32>) outs(%87 : tensor<16x?x?xf32>) -> tensor<16x?x?xf32>
    %89 = arith.muli %0, %c16_i64 : i64
    %90 = arith.select %4, %c16_i64, %89 : i64
    %91 = arith.muli %90, %0 : i64
    %92 = arith.select %4, %c16_i64, %91 : i64
    %93 = arith.select %4, %72, %71 : i64
    %94 = arith.cmpi sle, %93, %c1_i64 : i64
    cf.assert %94, "must have at most one inferred (negative) dimension"
    %95 = arith.muli %89, %0 : i64
    %96 = arith.divsi %95, %92 : i64
    %97 = arith.select %4, %96, %0 : i64
    %from_elements_28 = tensor.from_elements %c4_i64, %c4_i64, %97, %97 : tensor<4xi64>
    %reshape_29 = tensor.reshape %88(%from_elements_28) : (tensor<16x?x?xf32>, tensor<4xi64>) -> tensor<4x4x?x?xf32>
    %98 = arith.index_cast %97 : i64 to index
    %99 = tensor.empty(%98, %98) : tensor<4x4x?x?xf32>
    %100 = linalg.generic {indexing_maps = [#map8, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%reshape_29 : tensor<4x4x?x?xf32>) outs(%99 : tensor<4x4x?x?xf32>) {
    ^bb0(%in: f32, %out: f32):
      %287 = arith.mulf %in, %cst_10 : f32
      linalg.yield %287 : f32
    } -> tensor<4x4x?x?xf32>
    %101 = arith.cmpi eq, %98, %dim : index
    cf.assert %101, "mismatched size for broadcast"
    cf.assert %101, "mismatched size for broadcast"
    %102 = linalg.generic {indexing_maps = [#map8, #map17, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%100, %35 : tensor<4x4x?x?xf32>, tensor<4x1x?x?xf32>) outs(%99 : tensor<4x4x?x?xf32>) {
    ^bb0(%in: f32, %in_73: f32, %out: f32):
      %287 = arith.addf %in, %in_73 : f32
      linalg.yield %287 : f32
    } -> tensor<4x4x?x?xf32>
    %103 = tensor.empty(%98) : tensor<4x4x?xi64>
    %104 = linalg.fill ins(%c0_i64 : i64) outs(%103 : tensor<4x4x?xi64>) -> tensor<4x4x?xi64>
    %105 = tensor.empty(%98) : tensor<4x4x?xf32>
    %106 = linalg.fill ins(%cst_1 : f32) outs(%105 : tensor<4x4x?xf32>) -> tensor<4x4x?xf32>
    %107:2 = linalg.generic {indexing_maps = [#map8, #map18, #map18], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%102 : tensor<4x4x?x?xf32>) outs(%106, %104 : tensor<4x4x?xf32>, tensor<4x4x?xi64>) {
    ^bb0(%in: f32, %out: f32, %out_73: i64):
      %287 = linalg.index 3 : index
      %288 = arith.index_cast %287 : index to i64
      %289 = arith.maximumf %in, %out : f32
      %290 = arith.cmpf ogt, %in, %out : f32
      %291 = arith.select %290, %288, %out_73 : i64
      linalg.yield %289, %291 : f32, i64
    } -> (tensor<4x4x?xf32>, tensor<4x4x?xi64>)
    %expanded_30 = tensor.expand_shape %107#0 [[0], [1], [2, 3]] output_shape [4, 4, %98, 1] : tensor<4x4x?xf32> into tensor<4x4x?x1xf32>
    %108 = linalg.generic {indexing_maps = [#map8, #map7, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%102, %expanded_30 : tensor<4x4x?x?xf32>, tensor<4x4x?x1xf32>) outs(%99 : tensor<4x4x?x?xf32>) {
    ^bb0(%in: f32, %in_73: f32, %out: f32):
      %287 = arith.subf %in, %in_73 : f32
      linalg.yield %287 : f32
    } -> tensor<4x4x?x?xf32>
    %109 = linalg.generic {indexing_maps = [#map8, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%108 : tensor<4x4x?x?xf32>) outs(%99 : tensor<4x4x?x?xf32>) {
    ^bb0(%in: f32, %out: f32):
      %287 = math.exp %in : f32
      linalg.yield %287 : f32
    } -> tensor<4x4x?x?xf32>
    %110 = tensor.empty(%98) : tensor<4x4x?x1xf32>
    %111 = linalg.fill ins(%cst_0 : f32) outs(%110 : tensor<4x4x?x1xf32>) -> tensor<4x4x?x1xf32>
    %112 = linalg.generic {indexing_maps = [#map8, #map7], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%109 : tensor<4x4x?x?xf32>) outs(%111 : tensor<4x4x?x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %287 = arith.addf %in, %out : f32
      linalg.yield %287 : f32
    } -> tensor<4x4x?x1xf32>
    %113 = linalg.generic {indexing_maps = [#map8, #map7, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%109, %112 : tensor<4x4x?x?xf32>, tensor<4x4x?x1xf32>) outs(%99 : tensor<4x4x?x?xf32>) {
    ^bb0(%in: f32, %in_73: f32, %out: f32):
      %287 = arith.divf %in, %in_73 : f32
      linalg.yield %287 : f32
    } -> tensor<4x4x?x?xf32>
    cf.assert %1, "unimplemented: dynamic negative broadcast sizes"
    cf.assert %1, "unimplemented: dynamic negative broadcast sizes"
    %114 = tensor.empty(%dim, %dim) : tensor<4x4x?x?xf32>
    %115 = linalg.generic {indexing_maps = [#map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} outs(%114 : tensor<4x4x?x?xf32>) {
    ^bb0(%out: f32):
      %287 = linalg.index 0 : index
      %288 = linalg.index 1 : index
      %289 = linalg.index 2 : index
      %290 = linalg.index 3 : index
      %291 = arith.cmpi eq, %98, %c1 : index
      %292 = arith.select %291, %c0, %289 : index
      %293 = arith.select %291, %c0, %290 : index
      %extracted = tensor.extract %113[%287, %288, %292, %293] : tensor<4x4x?x?xf32>
      linalg.yield %extracted : f32
    } -> tensor<4x4x?x?xf32>
    cf.assert %94, "must have at most one inferred (negative) dimension"
    %from_elements_31 = tensor.from_elements %c16_i64, %97, %97 : tensor<3xi64>
    %reshape_32 = tensor.reshape %115(%from_elements_31) : (tensor<4x4x?x?xf32>, tensor<3xi64>) -> tensor<16x?x?xf32>
    cf.assert %1, "unimplemented: dynamic negative broadcast sizes"
    %116 = linalg.generic {indexing_maps = [#map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} outs(%82 : tensor<4x4x?x4xf32>) {
    ^bb0(%out: f32):
      %287 = linalg.index 0 : index
      %288 = linalg.index 1 : index
      %289 = linalg.index 2 : index
      %290 = linalg.index 3 : index
      %291 = arith.cmpi eq, %79, %c1 : index
      %292 = arith.select %291, %c0, %289 : index
      %extracted = tensor.extract %transposed[%287, %288, %292, %290] : tensor<4x4x?x4xf32>
      linalg.yield %extracted : f32
    } -> tensor<4x4x?x4xf32>
    %collapsed_33 = tensor.collapse_shape %116 [[0, 1], [2], [3]] : tensor<4x4x?x4xf32> into tensor<16x?x4xf32>
    %117 = arith.cmpi eq, %97, %0 : i64
    cf.assert %117, "mismatching contracting dimension"
    %118 = tensor.empty(%98) : tensor<16x?x4xf32>
    %119 = linalg.fill ins(%cst_0 : f32) outs(%118 : tensor<16x?x4xf32>) -> tensor<16x?x4xf32>
    %120 = linalg.batch_matmul ins(%reshape_32, %collapsed_33 : tensor<16x?x?xf32>, tensor<16x?x4xf32>) outs(%119 : tensor<16x?x4xf32>) -> tensor<16x?x4xf32>
    %expanded_34 = tensor.expand_shape %120 [[0, 1], [2], [3]] output_shape [4, 4, %98, 4] : tensor<16x?x4xf32> into tensor<4x4x?x4xf32>
    %121 = tensor.empty(%98) : tensor<4x?x4x4xf32>
    %transposed_35 = linalg.transpose ins(%expanded_34 : tensor<4x4x?x4xf32>) outs(%121 : tensor<4x?x4x4xf32>) permutation = [0, 2, 1, 3] 
    %collapsed_36 = tensor.collapse_shape %transposed_35 [[0, 1], [2, 3]] : tensor<4x?x4x4xf32> into tensor<?x16xf32>
    %122 = affine.apply #map15()[%98]
    %123 = tensor.empty(%122) : tensor<?x16xf32>
    %124 = linalg.fill ins(%cst_0 : f32) outs(%123 : tensor<?x16xf32>) -> tensor<?x16xf32>
    %125 = linalg.matmul ins(%collapsed_36, %arg7 : tensor<?x16xf32>, tensor<16x16xf32>) outs(%124 : tensor<?x16xf32>) -> tensor<?x16xf32>
    cf.assert %63, "negative values not allowed in new dimensions"
    %126 = tensor.empty(%64) : tensor<?x16xf32>
    %127 = linalg.generic {indexing_maps = [#map16, #map1], iterator_types = ["parallel", "parallel"]} ins(%arg8 : tensor<16xf32>) outs(%126 : tensor<?x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<?x16xf32>
    %128 = arith.cmpi eq, %122, %64 : index
    cf.assert %128, "mismatched size for broadcast"
    %129 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%125, %127 : tensor<?x16xf32>, tensor<?x16xf32>) outs(%123 : tensor<?x16xf32>) {
    ^bb0(%in: f32, %in_73: f32, %out: f32):
      %287 = arith.addf %in, %in_73 : f32
      linalg.yield %287 : f32
    } -> tensor<?x16xf32>
    %130 = arith.divsi %122, %c4 : index
    %expanded_37 = tensor.expand_shape %129 [[0, 1], [2]] output_shape [4, %130, 16] : tensor<?x16xf32> into tensor<4x?x16xf32>
    %131 = arith.cmpi eq, %130, %11 : index
    cf.assert %131, "mismatched size for broadcast"
    %132 = tensor.empty(%130) : tensor<4x?x16xf32>
    %133 = linalg.generic {indexing_maps = [#map3, #map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_37, %19 : tensor<4x?x16xf32>, tensor<4x?x16xf32>) outs(%132 : tensor<4x?x16xf32>) {
    ^bb0(%in: f32, %in_73: f32, %out: f32):
      %287 = arith.addf %in, %in_73 : f32
      linalg.yield %287 : f32
    } -> tensor<4x?x16xf32>
    %134 = tensor.empty(%130) : tensor<4x?x16xf64>
    %135 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%133 : tensor<4x?x16xf32>) outs(%134 : tensor<4x?x16xf64>) {
    ^bb0(%in: f32, %out: f64):
      %287 = arith.extf %in : f32 to f64
      linalg.yield %287 : f64
    } -> tensor<4x?x16xf64>
    %136 = tensor.empty(%130) : tensor<4x?x1xf64>
    %137 = linalg.fill ins(%cst : f64) outs(%136 : tensor<4x?x1xf64>) -> tensor<4x?x1xf64>
    %138 = linalg.generic {indexing_maps = [#map3, #map13], iterator_types = ["parallel", "parallel", "reduction"]} ins(%135 : tensor<4x?x16xf64>) outs(%137 : tensor<4x?x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %287 = arith.addf %in, %out : f64
      linalg.yield %287 : f64
    } -> tensor<4x?x1xf64>
    %139 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%138 : tensor<4x?x1xf64>) outs(%136 : tensor<4x?x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %287 = arith.divf %in, %cst_8 : f64
      linalg.yield %287 : f64
    } -> tensor<4x?x1xf64>
    %140 = linalg.generic {indexing_maps = [#map3, #map13, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%135, %139 : tensor<4x?x16xf64>, tensor<4x?x1xf64>) outs(%134 : tensor<4x?x16xf64>) {
    ^bb0(%in: f64, %in_73: f64, %out: f64):
      %287 = arith.subf %in, %in_73 : f64
      linalg.yield %287 : f64
    } -> tensor<4x?x16xf64>
    %141 = linalg.generic {indexing_maps = [#map3, #map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%140, %140 : tensor<4x?x16xf64>, tensor<4x?x16xf64>) outs(%134 : tensor<4x?x16xf64>) {
    ^bb0(%in: f64, %in_73: f64, %out: f64):
      %287 = arith.mulf %in, %in_73 : f64
      linalg.yield %287 : f64
    } -> tensor<4x?x16xf64>
    %142 = linalg.generic {indexing_maps = [#map3, #map13], iterator_types = ["parallel", "parallel", "reduction"]} ins(%141 : tensor<4x?x16xf64>) outs(%137 : tensor<4x?x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %287 = arith.addf %in, %out : f64
      linalg.yield %287 : f64
    } -> tensor<4x?x1xf64>
    %143 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%142 : tensor<4x?x1xf64>) outs(%136 : tensor<4x?x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %287 = arith.divf %in, %cst_8 : f64
      linalg.yield %287 : f64
    } -> tensor<4x?x1xf64>
    %144 = tensor.empty(%130) : tensor<4x?x1xf32>
    %145 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%143 : tensor<4x?x1xf64>) outs(%144 : tensor<4x?x1xf32>) {
    ^bb0(%in: f64, %out: f32):
      %287 = arith.truncf %in : f64 to f32
      linalg.yield %287 : f32
    } -> tensor<4x?x1xf32>
    %146 = linalg.fill ins(%cst_0 : f32) outs(%144 : tensor<4x?x1xf32>) -> tensor<4x?x1xf32>
    %147 = linalg.generic {indexing_maps = [#map3, #map13], iterator_types = ["parallel", "parallel", "reduction"]} ins(%133 : tensor<4x?x16xf32>) outs(%146 : tensor<4x?x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %287 = arith.addf %in, %out : f32
      linalg.yield %287 : f32
    } -> tensor<4x?x1xf32>
    %148 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%147 : tensor<4x?x1xf32>) outs(%144 : tensor<4x?x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %287 = arith.divf %in, %cst_9 : f32
      linalg.yield %287 : f32
    } -> tensor<4x?x1xf32>
    %149 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%145 : tensor<4x?x1xf32>) outs(%144 : tensor<4x?x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %287 = arith.truncf %cst_7 : f64 to f32
      %288 = arith.addf %in, %287 : f32
      linalg.yield %288 : f32
    } -> tensor<4x?x1xf32>
    %150 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%149 : tensor<4x?x1xf32>) outs(%144 : tensor<4x?x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %287 = math.rsqrt %in : f32
      linalg.yield %287 : f32
    } -> tensor<4x?x1xf32>
    %151 = linalg.generic {indexing_maps = [#map3, #map13, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%133, %148 : tensor<4x?x16xf32>, tensor<4x?x1xf32>) outs(%132 : tensor<4x?x16xf32>) {
    ^bb0(%in: f32, %in_73: f32, %out: f32):
      %287 = arith.subf %in, %in_73 : f32
      linalg.yield %287 : f32
    } -> tensor<4x?x16xf32>
    %152 = linalg.generic {indexing_maps = [#map3, #map13, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%151, %150 : tensor<4x?x16xf32>, tensor<4x?x1xf32>) outs(%132 : tensor<4x?x16xf32>) {
    ^bb0(%in: f32, %in_73: f32, %out: f32):
      %287 = arith.mulf %in, %in_73 : f32
      linalg.yield %287 : f32
    } -> tensor<4x?x16xf32>
    %153 = linalg.generic {indexing_maps = [#map3, #map14, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%152, %arg9 : tensor<4x?x16xf32>, tensor<16xf32>) outs(%132 : tensor<4x?x16xf32>) {
    ^bb0(%in: f32, %in_73: f32, %out: f32):
      %287 = arith.mulf %in, %in_73 : f32
      linalg.yield %287 : f32
    } -> tensor<4x?x16xf32>
    %154 = linalg.generic {indexing_maps = [#map3, #map14, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%153, %arg10 : tensor<4x?x16xf32>, tensor<16xf32>) outs(%132 : tensor<4x?x16xf32>) {
    ^bb0(%in: f32, %in_73: f32, %out: f32):
      %287 = arith.addf %in, %in_73 : f32
      linalg.yield %287 : f32
    } -> tensor<4x?x16xf32>
    %collapsed_38 = tensor.collapse_shape %154 [[0, 1], [2]] : tensor<4x?x16xf32> into tensor<?x16xf32>
    %155 = affine.apply #map15()[%130]
    %156 = tensor.empty(%155) : tensor<?x64xf32>
    %157 = linalg.fill ins(%cst_0 : f32) outs(%156 : tensor<?x64xf32>) -> tensor<?x64xf32>
    %158 = linalg.matmul ins(%collapsed_38, %arg11 : tensor<?x16xf32>, tensor<16x64xf32>) outs(%157 : tensor<?x64xf32>) -> tensor<?x64xf32>
    cf.assert %63, "negative values not allowed in new dimensions"
    %159 = tensor.empty(%64) : tensor<?x64xf32>
    %160 = linalg.generic {indexing_maps = [#map16, #map1], iterator_types = ["parallel", "parallel"]} ins(%arg12 : tensor<64xf32>) outs(%159 : tensor<?x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<?x64xf32>
    %161 = arith.cmpi eq, %155, %64 : index
    cf.assert %161, "mismatched size for broadcast"
    %162 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%158, %160 : tensor<?x64xf32>, tensor<?x64xf32>) outs(%156 : tensor<?x64xf32>) {
    ^bb0(%in: f32, %in_73: f32, %out: f32):
      %287 = arith.addf %in, %in_73 : f32
      linalg.yield %287 : f32
    } -> tensor<?x64xf32>
    %163 = arith.divsi %155, %c4 : index
    %expanded_39 = tensor.expand_shape %162 [[0, 1], [2]] output_shape [4, %163, 64] : tensor<?x64xf32> into tensor<4x?x64xf32>
    %164 = tensor.empty(%163) : tensor<4x?x64xf32>
    %165 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_39 : tensor<4x?x64xf32>) outs(%164 : tensor<4x?x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %287 = arith.mulf %in, %cst_10 : f32
      linalg.yield %287 : f32
    } -> tensor<4x?x64xf32>
    %166 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_39 : tensor<4x?x64xf32>) outs(%164 : tensor<4x?x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %287 = math.fpowi %in, %c3_i64 : f32, i64
      linalg.yield %287 : f32
    } -> tensor<4x?x64xf32>
    %167 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%166 : tensor<4x?x64xf32>) outs(%164 : tensor<4x?x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %287 = arith.truncf %cst_6 : f64 to f32
      %288 = arith.mulf %in, %287 : f32
      linalg.yield %288 : f32
    } -> tensor<4x?x64xf32>
    %168 = linalg.generic {indexing_maps = [#map3, #map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_39, %167 : tensor<4x?x64xf32>, tensor<4x?x64xf32>) outs(%164 : tensor<4x?x64xf32>) {
    ^bb0(%in: f32, %in_73: f32, %out: f32):
      %287 = arith.addf %in, %in_73 : f32
      linalg.yield %287 : f32
    } -> tensor<4x?x64xf32>
    %169 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%168 : tensor<4x?x64xf32>) outs(%164 : tensor<4x?x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %287 = arith.truncf %cst_5 : f64 to f32
      %288 = arith.mulf %in, %287 : f32
      linalg.yield %288 : f32
    } -> tensor<4x?x64xf32>
    %170 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%169 : tensor<4x?x64xf32>) outs(%164 : tensor<4x?x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %287 = math.tanh %in : f32
      linalg.yield %287 : f32
    } -> tensor<4x?x64xf32>
    %171 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%170 : tensor<4x?x64xf32>) outs(%164 : tensor<4x?x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %287 = arith.addf %in, %cst_11 : f32
      linalg.yield %287 : f32
    } -> tensor<4x?x64xf32>
    %172 = linalg.generic {indexing_maps = [#map3, #map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%165, %171 : tensor<4x?x64xf32>, tensor<4x?x64xf32>) outs(%164 : tensor<4x?x64xf32>) {
    ^bb0(%in: f32, %in_73: f32, %out: f32):
      %287 = arith.mulf %in, %in_73 : f32
      linalg.yield %287 : f32
    } -> tensor<4x?x64xf32>
    %collapsed_40 = tensor.collapse_shape %172 [[0, 1], [2]] : tensor<4x?x64xf32> into tensor<?x64xf32>
    %173 = affine.apply #map15()[%163]
    %174 = tensor.empty(%173) : tensor<?x16xf32>
    %175 = linalg.fill ins(%cst_0 : f32) outs(%174 : tensor<?x16xf32>) -> tensor<?x16xf32>
    %176 = linalg.matmul ins(%collapsed_40, %arg13 : tensor<?x64xf32>, tensor<64x16xf32>) outs(%175 : tensor<?x16xf32>) -> tensor<?x16xf32>
    cf.assert %63, "negative values not allowed in new dimensions"
    %177 = linalg.generic {indexing_maps = [#map16, #map1], iterator_types = ["parallel", "parallel"]} ins(%arg14 : tensor<16xf32>) outs(%126 : tensor<?x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<?x16xf32>
    %178 = arith.cmpi eq, %173, %64 : index
    cf.assert %178, "mismatched size for broadcast"
    %179 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%176, %177 : tensor<?x16xf32>, tensor<?x16xf32>) outs(%174 : tensor<?x16xf32>) {
    ^bb0(%in: f32, %in_73: f32, %out: f32):
      %287 = arith.addf %in, %in_73 : f32
      linalg.yield %287 : f32
    } -> tensor<?x16xf32>
    %180 = arith.divsi %173, %c4 : index
    %expanded_41 = tensor.expand_shape %179 [[0, 1], [2]] output_shape [4, %180, 16] : tensor<?x16xf32> into tensor<4x?x16xf32>
    %181 = arith.cmpi eq, %130, %180 : index
    cf.assert %181, "mismatched size for broadcast"
    %182 = linalg.generic {indexing_maps = [#map3, #map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%133, %expanded_41 : tensor<4x?x16xf32>, tensor<4x?x16xf32>) outs(%132 : tensor<4x?x16xf32>) {
    ^bb0(%in: f32, %in_73: f32, %out: f32):
      %287 = arith.addf %in, %in_73 : f32
      linalg.yield %287 : f32
    } -> tensor<4x?x16xf32>
    %183 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%182 : tensor<4x?x16xf32>) outs(%134 : tensor<4x?x16xf64>) {
    ^bb0(%in: f32, %out: f64):
      %287 = arith.extf %in : f32 to f64
      linalg.yield %287 : f64
    } -> tensor<4x?x16xf64>
    %184 = linalg.generic {indexing_maps = [#map3, #map13], iterator_types = ["parallel", "parallel", "reduction"]} ins(%183 : tensor<4x?x16xf64>) outs(%137 : tensor<4x?x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %287 = arith.addf %in, %out : f64
      linalg.yield %287 : f64
    } -> tensor<4x?x1xf64>
    %185 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%184 : tensor<4x?x1xf64>) outs(%136 : tensor<4x?x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %287 = arith.divf %in, %cst_8 : f64
      linalg.yield %287 : f64
    } -> tensor<4x?x1xf64>
    %186 = linalg.generic {indexing_maps = [#map3, #map13, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%183, %185 : tensor<4x?x16xf64>, tensor<4x?x1xf64>) outs(%134 : tensor<4x?x16xf64>) {
    ^bb0(%in: f64, %in_73: f64, %out: f64):
      %287 = arith.subf %in, %in_73 : f64
      linalg.yield %287 : f64
    } -> tensor<4x?x16xf64>
    %187 = linalg.generic {indexing_maps = [#map3, #map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%186, %186 : tensor<4x?x16xf64>, tensor<4x?x16xf64>) outs(%134 : tensor<4x?x16xf64>) {
    ^bb0(%in: f64, %in_73: f64, %out: f64):
      %287 = arith.mulf %in, %in_73 : f64
      linalg.yield %287 : f64
    } -> tensor<4x?x16xf64>
    %188 = linalg.generic {indexing_maps = [#map3, #map13], iterator_types = ["parallel", "parallel", "reduction"]} ins(%187 : tensor<4x?x16xf64>) outs(%137 : tensor<4x?x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %287 = arith.addf %in, %out : f64
      linalg.yield %287 : f64
    } -> tensor<4x?x1xf64>
    %189 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%188 : tensor<4x?x1xf64>) outs(%136 : tensor<4x?x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %287 = arith.divf %in, %cst_8 : f64
      linalg.yield %287 : f64
    } -> tensor<4x?x1xf64>
    %190 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%189 : tensor<4x?x1xf64>) outs(%144 : tensor<4x?x1xf32>) {
    ^bb0(%in: f64, %out: f32):
      %287 = arith.truncf %in : f64 to f32
      linalg.yield %287 : f32
    } -> tensor<4x?x1xf32>
    %191 = linalg.generic {indexing_maps = [#map3, #map13], iterator_types = ["parallel", "parallel", "reduction"]} ins(%182 : tensor<4x?x16xf32>) outs(%146 : tensor<4x?x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %287 = arith.addf %in, %out : f32
      linalg.yield %287 : f32
    } -> tensor<4x?x1xf32>
    %192 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%191 : tensor<4x?x1xf32>) outs(%144 : tensor<4x?x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %287 = arith.divf %in, %cst_9 : f32
      linalg.yield %287 : f32
    } -> tensor<4x?x1xf32>
    %193 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%190 : tensor<4x?x1xf32>) outs(%144 : tensor<4x?x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %287 = arith.truncf %cst_7 : f64 to f32
      %288 = arith.addf %in, %287 : f32
      linalg.yield %288 : f32
    } -> tensor<4x?x1xf32>
    %194 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%193 : tensor<4x?x1xf32>) outs(%144 : tensor<4x?x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %287 = math.rsqrt %in : f32
      linalg.yield %287 : f32
    } -> tensor<4x?x1xf32>
    %195 = linalg.generic {indexing_maps = [#map3, #map13, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%182, %192 : tensor<4x?x16xf32>, tensor<4x?x1xf32>) outs(%132 : tensor<4x?x16xf32>) {
    ^bb0(%in: f32, %in_73: f32, %out: f32):
      %287 = arith.subf %in, %in_73 : f32
      linalg.yield %287 : f32
    } -> tensor<4x?x16xf32>
    %196 = linalg.generic {indexing_maps = [#map3, #map13, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%195, %194 : tensor<4x?x16xf32>, tensor<4x?x1xf32>) outs(%132 : tensor<4x?x16xf32>) {
    ^bb0(%in: f32, %in_73: f32, %out: f32):
      %287 = arith.mulf %in, %in_73 : f32
      linalg.yield %287 : f32
    } -> tensor<4x?x16xf32>
    %197 = linalg.generic {indexing_maps = [#map3, #map14, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%196, %arg15 : tensor<4x?x16xf32>, tensor<16xf32>) outs(%132 : tensor<4x?x16xf32>) {
    ^bb0(%in: f32, %in_73: f32, %out: f32):
      %287 = arith.mulf %in, %in_73 : f32
      linalg.yield %287 : f32
    } -> tensor<4x?x16xf32>
    %198 = linalg.generic {indexing_maps = [#map3, #map14, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%197, %arg16 : tensor<4x?x16xf32>, tensor<16xf32>) outs(%132 : tensor<4x?x16xf32>) {
    ^bb0(%in: f32, %in_73: f32, %out: f32):
      %287 = arith.addf %in, %in_73 : f32
      linalg.yield %287 : f32
    } -> tensor<4x?x16xf32>
    %collapsed_42 = tensor.collapse_shape %198 [[0, 1], [2]] : tensor<4x?x16xf32> into tensor<?x16xf32>
    %199 = tensor.empty(%155) : tensor<?x48xf32>
    %200 = linalg.fill ins(%cst_0 : f32) outs(%199 : tensor<?x48xf32>) -> tensor<?x48xf32>
    %201 = linalg.matmul ins(%collapsed_42, %arg17 : tensor<?x16xf32>, tensor<16x48xf32>) outs(%200 : tensor<?x48xf32>) -> tensor<?x48xf32>
    cf.assert %63, "negative values not allowed in new dimensions"
    %202 = linalg.generic {indexing_maps = [#map16, #map1], iterator_types = ["parallel", "parallel"]} ins(%arg18 : tensor<48xf32>) outs(%65 : tensor<?x48xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<?x48xf32>
    cf.assert %161, "mismatched size for broadcast"
    %203 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%201, %202 : tensor<?x48xf32>, tensor<?x48xf32>) outs(%199 : tensor<?x48xf32>) {
    ^bb0(%in: f32, %in_73: f32, %out: f32):
      %287 = arith.addf %in, %in_73 : f32
      linalg.yield %287 : f32
    } -> tensor<?x48xf32>
    %expanded_43 = tensor.expand_shape %203 [[0, 1], [2]] output_shape [4, %163, 48] : tensor<?x48xf32> into tensor<4x?x48xf32>
    %extracted_slice_44 = tensor.extract_slice %expanded_43[0, 0, 0] [4, %163, 16] [1, 1, 1] : tensor<4x?x48xf32> to tensor<4x?x16xf32>
    %extracted_slice_45 = tensor.extract_slice %expanded_43[0, 0, 16] [4, %163, 16] [1, 1, 1] : tensor<4x?x48xf32> to tensor<4x?x16xf32>
    %extracted_slice_46 = tensor.extract_slice %expanded_43[0, 0, 32] [4, %163, 16] [1, 1, 1] : tensor<4x?x48xf32> to tensor<4x?x16xf32>
    cf.assert %74, "must have at most one inferred (negative) dimension"
    %204 = arith.index_cast %163 : index to i64
    %205 = arith.muli %204, %c64_i64 : i64
    %206 = arith.divsi %205, %73 : i64
    %207 = arith.select %4, %206, %0 : i64
    %from_elements_47 = tensor.from_elements %c4_i64, %207, %206, %c4_i64 : tensor<4xi64>
    %reshape_48 = tensor.reshape %extracted_slice_45(%from_elements_47) : (tensor<4x?x16xf32>, tensor<4xi64>) -> tensor<4x?x4x4xf32>
    %208 = arith.index_cast %207 : i64 to index
    cf.assert %74, "must have at most one inferred (negative) dimension"
    %reshape_49 = tensor.reshape %extracted_slice_46(%from_elements_47) : (tensor<4x?x16xf32>, tensor<4xi64>) -> tensor<4x?x4x4xf32>
    %209 = tensor.empty(%208) : tensor<4x4x?x4xf32>
    %transposed_50 = linalg.transpose ins(%reshape_49 : tensor<4x?x4x4xf32>) outs(%209 : tensor<4x4x?x4xf32>) permutation = [0, 2, 1, 3] 
    cf.assert %74, "must have at most one inferred (negative) dimension"
    %reshape_51 = tensor.reshape %extracted_slice_44(%from_elements_47) : (tensor<4x?x16xf32>, tensor<4xi64>) -> tensor<4x?x4x4xf32>
    %transposed_52 = linalg.transpose ins(%reshape_51 : tensor<4x?x4x4xf32>) outs(%209 : tensor<4x4x?x4xf32>) permutation = [0, 2, 1, 3] 
    %210 = tensor.empty(%208) : tensor<4x4x4x?xf32>
    %transposed_53 = linalg.transpose ins(%reshape_48 : tensor<4x?x4x4xf32>) outs(%210 : tensor<4x4x4x?xf32>) permutation = [0, 2, 3, 1] 
    cf.assert %1, "unimplemented: dynamic negative broadcast sizes"
    %211 = linalg.generic {indexing_maps = [#map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} outs(%82 : tensor<4x4x?x4xf32>) {
    ^bb0(%out: f32):
      %287 = linalg.index 0 : index
      %288 = linalg.index 1 : index
      %289 = linalg.index 2 : index
      %290 = linalg.index 3 : index
      %291 = arith.cmpi eq, %208, %c1 : index
      %292 = arith.select %291, %c0, %289 : index
      %extracted = tensor.extract %transposed_52[%287, %288, %292, %290] : tensor<4x4x?x4xf32>
      linalg.yield %extracted : f32
    } -> tensor<4x4x?x4xf32>
    %collapsed_54 = tensor.collapse_shape %211 [[0, 1], [2], [3]] : tensor<4x4x?x4xf32> into tensor<16x?x4xf32>
    cf.assert %1, "unimplemented: dynamic negative broadcast sizes"
    %212 = linalg.generic {indexing_maps = [#map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} outs(%84 : tensor<4x4x4x?xf32>) {
    ^bb0(%out: f32):
      %287 = linalg.index 0 : index
      %288 = linalg.index 1 : index
      %289 = linalg.index 2 : index
      %290 = linalg.index 3 : index
      %291 = arith.cmpi eq, %208, %c1 : index
      %292 = arith.select %291, %c0, %290 : index
      %extracted = tensor.extract %transposed_53[%287, %288, %289, %292] : tensor<4x4x4x?xf32>
      linalg.yield %extracted : f32
    } -> tensor<4x4x4x?xf32>
    %collapsed_55 = tensor.collapse_shape %212 [[0, 1], [2], [3]] : tensor<4x4x4x?xf32> into tensor<16x4x?xf32>
    %213 = linalg.batch_matmul ins(%collapsed_54, %collapsed_55 : tensor<16x?x4xf32>, tensor<16x4x?xf32>) outs(%87 : tensor<16x?x?xf32>) -> tensor<16x?x?xf32>
    cf.assert %94, "must have at most one inferred (negative) dimension"
    %reshape_56 = tensor.reshape %213(%from_elements_28) : (tensor<16x?x?xf32>, tensor<4xi64>) -> tensor<4x4x?x?xf32>
    %214 = linalg.generic {indexing_maps = [#map8, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%reshape_56 : tensor<4x4x?x?xf32>) outs(%99 : tensor<4x4x?x?xf32>) {
    ^bb0(%in: f32, %out: f32):
      %287 = arith.mulf %in, %cst_10 : f32
      linalg.yield %287 : f32
    } -> tensor<4x4x?x?xf32>
    cf.assert %101, "mismatched size for broadcast"
    cf.assert %101, "mismatched size for broadcast"
    %215 = linalg.generic {indexing_maps = [#map8, #map17, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%214, %35 : tensor<4x4x?x?xf32>, tensor<4x1x?x?xf32>) outs(%99 : tensor<4x4x?x?xf32>) {
    ^bb0(%in: f32, %in_73: f32, %out: f32):
      %287 = arith.addf %in, %in_73 : f32
      linalg.yield %287 : f32
    } -> tensor<4x4x?x?xf32>
    %216:2 = linalg.generic {indexing_maps = [#map8, #map18, #map18], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%215 : tensor<4x4x?x?xf32>) outs(%106, %104 : tensor<4x4x?xf32>, tensor<4x4x?xi64>) {
    ^bb0(%in: f32, %out: f32, %out_73: i64):
      %287 = linalg.index 3 : index
      %288 = arith.index_cast %287 : index to i64
      %289 = arith.maximumf %in, %out : f32
      %290 = arith.cmpf ogt, %in, %out : f32
      %291 = arith.select %290, %288, %out_73 : i64
      linalg.yield %289, %291 : f32, i64
    } -> (tensor<4x4x?xf32>, tensor<4x4x?xi64>)
    %expanded_57 = tensor.expand_shape %216#0 [[0], [1], [2, 3]] output_shape [4, 4, %98, 1] : tensor<4x4x?xf32> into tensor<4x4x?x1xf32>
    %217 = linalg.generic {indexing_maps = [#map8, #map7, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%215, %expanded_57 : tensor<4x4x?x?xf32>, tensor<4x4x?x1xf32>) outs(%99 : tensor<4x4x?x?xf32>) {
    ^bb0(%in: f32, %in_73: f32, %out: f32):
      %287 = arith.subf %in, %in_73 : f32
      linalg.yield %287 : f32
    } -> tensor<4x4x?x?xf32>
    %218 = linalg.generic {indexing_maps = [#map8, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%217 : tensor<4x4x?x?xf32>) outs(%99 : tensor<4x4x?x?xf32>) {
    ^bb0(%in: f32, %out: f32):
      %287 = math.exp %in : f32
      linalg.yield %287 : f32
    } -> tensor<4x4x?x?xf32>
    %219 = linalg.generic {indexing_maps = [#map8, #map7], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%218 : tensor<4x4x?x?xf32>) outs(%111 : tensor<4x4x?x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %287 = arith.addf %in, %out : f32
      linalg.yield %287 : f32
    } -> tensor<4x4x?x1xf32>
    %220 = linalg.generic {indexing_maps = [#map8, #map7, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%218, %219 : tensor<4x4x?x?xf32>, tensor<4x4x?x1xf32>) outs(%99 : tensor<4x4x?x?xf32>) {
    ^bb0(%in: f32, %in_73: f32, %out: f32):
      %287 = arith.divf %in, %in_73 : f32
      linalg.yield %287 : f32
    } -> tensor<4x4x?x?xf32>
    cf.assert %1, "unimplemented: dynamic negative broadcast sizes"
    cf.assert %1, "unimplemented: dynamic negative broadcast sizes"
    %221 = linalg.generic {indexing_maps = [#map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} outs(%114 : tensor<4x4x?x?xf32>) {
    ^bb0(%out: f32):
      %287 = linalg.index 0 : index
      %288 = linalg.index 1 : index
      %289 = linalg.index 2 : index
      %290 = linalg.index 3 : index
      %291 = arith.cmpi eq, %98, %c1 : index
      %292 = arith.select %291, %c0, %289 : index
      %293 = arith.select %291, %c0, %290 : index
      %extracted = tensor.extract %220[%287, %288, %292, %293] : tensor<4x4x?x?xf32>
      linalg.yield %extracted : f32
    } -> tensor<4x4x?x?xf32>
    cf.assert %94, "must have at most one inferred (negative) dimension"
    %reshape_58 = tensor.reshape %221(%from_elements_31) : (tensor<4x4x?x?xf32>, tensor<3xi64>) -> tensor<16x?x?xf32>
    cf.assert %1, "unimplemented: dynamic negative broadcast sizes"
    %222 = linalg.generic {indexing_maps = [#map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} outs(%82 : tensor<4x4x?x4xf32>) {
    ^bb0(%out: f32):
      %287 = linalg.index 0 : index
      %288 = linalg.index 1 : index
      %289 = linalg.index 2 : index
      %290 = linalg.index 3 : index
      %291 = arith.cmpi eq, %208, %c1 : index
      %292 = arith.select %291, %c0, %289 : index
      %extracted = tensor.extract %transposed_50[%287, %288, %292, %290] : tensor<4x4x?x4xf32>
      linalg.yield %extracted : f32
    } -> tensor<4x4x?x4xf32>
    %collapsed_59 = tensor.collapse_shape %222 [[0, 1], [2], [3]] : tensor<4x4x?x4xf32> into tensor<16x?x4xf32>
    cf.assert %117, "mismatching contracting dimension"
    %223 = linalg.batch_matmul ins(%reshape_58, %collapsed_59 : tensor<16x?x?xf32>, tensor<16x?x4xf32>) outs(%119 : tensor<16x?x4xf32>) -> tensor<16x?x4xf32>
    %expanded_60 = tensor.expand_shape %223 [[0, 1], [2], [3]] output_shape [4, 4, %98, 4] : tensor<16x?x4xf32> into tensor<4x4x?x4xf32>
    %transposed_61 = linalg.transpose ins(%expanded_60 : tensor<4x4x?x4xf32>) outs(%121 : tensor<4x?x4x4xf32>) permutation = [0, 2, 1, 3] 
    %collapsed_62 = tensor.collapse_shape %transposed_61 [[0, 1], [2, 3]] : tensor<4x?x4x4xf32> into tensor<?x16xf32>
    %224 = linalg.matmul ins(%collapsed_62, %arg19 : tensor<?x16xf32>, tensor<16x16xf32>) outs(%124 : tensor<?x16xf32>) -> tensor<?x16xf32>
    cf.assert %63, "negative values not allowed in new dimensions"
    %225 = linalg.generic {indexing_maps = [#map16, #map1], iterator_types = ["parallel", "parallel"]} ins(%arg20 : tensor<16xf32>) outs(%126 : tensor<?x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<?x16xf32>
    cf.assert %128, "mismatched size for broadcast"
    %226 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%224, %225 : tensor<?x16xf32>, tensor<?x16xf32>) outs(%123 : tensor<?x16xf32>) {
    ^bb0(%in: f32, %in_73: f32, %out: f32):
      %287 = arith.addf %in, %in_73 : f32
      linalg.yield %287 : f32
    } -> tensor<?x16xf32>
    %expanded_63 = tensor.expand_shape %226 [[0, 1], [2]] output_shape [4, %130, 16] : tensor<?x16xf32> into tensor<4x?x16xf32>
    %227 = linalg.generic {indexing_maps = [#map3, #map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_63, %182 : tensor<4x?x16xf32>, tensor<4x?x16xf32>) outs(%132 : tensor<4x?x16xf32>) {
    ^bb0(%in: f32, %in_73: f32, %out: f32):
      %287 = arith.addf %in, %in_73 : f32
      linalg.yield %287 : f32
    } -> tensor<4x?x16xf32>
    %228 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%227 : tensor<4x?x16xf32>) outs(%134 : tensor<4x?x16xf64>) {
    ^bb0(%in: f32, %out: f64):
      %287 = arith.extf %in : f32 to f64
      linalg.yield %287 : f64
    } -> tensor<4x?x16xf64>
    %229 = linalg.generic {indexing_maps = [#map3, #map13], iterator_types = ["parallel", "parallel", "reduction"]} ins(%228 : tensor<4x?x16xf64>) outs(%137 : tensor<4x?x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %287 = arith.addf %in, %out : f64
      linalg.yield %287 : f64
    } -> tensor<4x?x1xf64>
    %230 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%229 : tensor<4x?x1xf64>) outs(%136 : tensor<4x?x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %287 = arith.divf %in, %cst_8 : f64
      linalg.yield %287 : f64
    } -> tensor<4x?x1xf64>
    %231 = linalg.generic {indexing_maps = [#map3, #map13, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%228, %230 : tensor<4x?x16xf64>, tensor<4x?x1xf64>) outs(%134 : tensor<4x?x16xf64>) {
    ^bb0(%in: f64, %in_73: f64, %out: f64):
      %287 = arith.subf %in, %in_73 : f64
      linalg.yield %287 : f64
    } -> tensor<4x?x16xf64>
    %232 = linalg.generic {indexing_maps = [#map3, #map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%231, %231 : tensor<4x?x16xf64>, tensor<4x?x16xf64>) outs(%134 : tensor<4x?x16xf64>) {
    ^bb0(%in: f64, %in_73: f64, %out: f64):
      %287 = arith.mulf %in, %in_73 : f64
      linalg.yield %287 : f64
    } -> tensor<4x?x16xf64>
    %233 = linalg.generic {indexing_maps = [#map3, #map13], iterator_types = ["parallel", "parallel", "reduction"]} ins(%232 : tensor<4x?x16xf64>) outs(%137 : tensor<4x?x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %287 = arith.addf %in, %out : f64
      linalg.yield %287 : f64
    } -> tensor<4x?x1xf64>
    %234 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%233 : tensor<4x?x1xf64>) outs(%136 : tensor<4x?x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %287 = arith.divf %in, %cst_8 : f64
      linalg.yield %287 : f64
    } -> tensor<4x?x1xf64>
    %235 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%234 : tensor<4x?x1xf64>) outs(%144 : tensor<4x?x1xf32>) {
    ^bb0(%in: f64, %out: f32):
      %287 = arith.truncf %in : f64 to f32
      linalg.yield %287 : f32
    } -> tensor<4x?x1xf32>
    %236 = linalg.generic {indexing_maps = [#map3, #map13], iterator_types = ["parallel", "parallel", "reduction"]} ins(%227 : tensor<4x?x16xf32>) outs(%146 : tensor<4x?x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %287 = arith.addf %in, %out : f32
      linalg.yield %287 : f32
    } -> tensor<4x?x1xf32>
    %237 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%236 : tensor<4x?x1xf32>) outs(%144 : tensor<4x?x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %287 = arith.divf %in, %cst_9 : f32
      linalg.yield %287 : f32
    } -> tensor<4x?x1xf32>
    %238 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%235 : tensor<4x?x1xf32>) outs(%144 : tensor<4x?x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %287 = arith.truncf %cst_7 : f64 to f32
      %288 = arith.addf %in, %287 : f32
      linalg.yield %288 : f32
    } -> tensor<4x?x1xf32>
    %239 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%238 : tensor<4x?x1xf32>) outs(%144 : tensor<4x?x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %287 = math.rsqrt %in : f32
      linalg.yield %287 : f32
    } -> tensor<4x?x1xf32>
    %240 = linalg.generic {indexing_maps = [#map3, #map13, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%227, %237 : tensor<4x?x16xf32>, tensor<4x?x1xf32>) outs(%132 : tensor<4x?x16xf32>) {
    ^bb0(%in: f32, %in_73: f32, %out: f32):
      %287 = arith.subf %in, %in_73 : f32
      linalg.yield %287 : f32
    } -> tensor<4x?x16xf32>
    %241 = linalg.generic {indexing_maps = [#map3, #map13, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%240, %239 : tensor<4x?x16xf32>, tensor<4x?x1xf32>) outs(%132 : tensor<4x?x16xf32>) {
    ^bb0(%in: f32, %in_73: f32, %out: f32):
      %287 = arith.mulf %in, %in_73 : f32
      linalg.yield %287 : f32
    } -> tensor<4x?x16xf32>
    %242 = linalg.generic {indexing_maps = [#map3, #map14, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%241, %arg21 : tensor<4x?x16xf32>, tensor<16xf32>) outs(%132 : tensor<4x?x16xf32>) {
    ^bb0(%in: f32, %in_73: f32, %out: f32):
      %287 = arith.mulf %in, %in_73 : f32
      linalg.yield %287 : f32
    } -> tensor<4x?x16xf32>
    %243 = linalg.generic {indexing_maps = [#map3, #map14, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%242, %arg22 : tensor<4x?x16xf32>, tensor<16xf32>) outs(%132 : tensor<4x?x16xf32>) {
    ^bb0(%in: f32, %in_73: f32, %out: f32):
      %287 = arith.addf %in, %in_73 : f32
      linalg.yield %287 : f32
    } -> tensor<4x?x16xf32>
    %collapsed_64 = tensor.collapse_shape %243 [[0, 1], [2]] : tensor<4x?x16xf32> into tensor<?x16xf32>
    %244 = linalg.matmul ins(%collapsed_64, %arg23 : tensor<?x16xf32>, tensor<16x64xf32>) outs(%157 : tensor<?x64xf32>) -> tensor<?x64xf32>
    cf.assert %63, "negative values not allowed in new dimensions"
    %245 = linalg.generic {indexing_maps = [#map16, #map1], iterator_types = ["parallel", "parallel"]} ins(%arg24 : tensor<64xf32>) outs(%159 : tensor<?x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<?x64xf32>
    cf.assert %161, "mismatched size for broadcast"
    %246 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%244, %245 : tensor<?x64xf32>, tensor<?x64xf32>) outs(%156 : tensor<?x64xf32>) {
    ^bb0(%in: f32, %in_73: f32, %out: f32):
      %287 = arith.addf %in, %in_73 : f32
      linalg.yield %287 : f32
    } -> tensor<?x64xf32>
    %expanded_65 = tensor.expand_shape %246 [[0, 1], [2]] output_shape [4, %163, 64] : tensor<?x64xf32> into tensor<4x?x64xf32>
    %247 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_65 : tensor<4x?x64xf32>) outs(%164 : tensor<4x?x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %287 = arith.mulf %in, %cst_10 : f32
      linalg.yield %287 : f32
    } -> tensor<4x?x64xf32>
    %248 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_65 : tensor<4x?x64xf32>) outs(%164 : tensor<4x?x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %287 = math.fpowi %in, %c3_i64 : f32, i64
      linalg.yield %287 : f32
    } -> tensor<4x?x64xf32>
    %249 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%248 : tensor<4x?x64xf32>) outs(%164 : tensor<4x?x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %287 = arith.truncf %cst_6 : f64 to f32
      %288 = arith.mulf %in, %287 : f32
      linalg.yield %288 : f32
    } -> tensor<4x?x64xf32>
    %250 = linalg.generic {indexing_maps = [#map3, #map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_65, %249 : tensor<4x?x64xf32>, tensor<4x?x64xf32>) outs(%164 : tensor<4x?x64xf32>) {
    ^bb0(%in: f32, %in_73: f32, %out: f32):
      %287 = arith.addf %in, %in_73 : f32
      linalg.yield %287 : f32
    } -> tensor<4x?x64xf32>
    %251 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%250 : tensor<4x?x64xf32>) outs(%164 : tensor<4x?x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %287 = arith.truncf %cst_5 : f64 to f32
      %288 = arith.mulf %in, %287 : f32
      linalg.yield %288 : f32
    } -> tensor<4x?x64xf32>
    %252 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%251 : tensor<4x?x64xf32>) outs(%164 : tensor<4x?x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %287 = math.tanh %in : f32
      linalg.yield %287 : f32
    } -> tensor<4x?x64xf32>
    %253 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%252 : tensor<4x?x64xf32>) outs(%164 : tensor<4x?x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %287 = arith.addf %in, %cst_11 : f32
      linalg.yield %287 : f32
    } -> tensor<4x?x64xf32>
    %254 = linalg.generic {indexing_maps = [#map3, #map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%247, %253 : tensor<4x?x64xf32>, tensor<4x?x64xf32>) outs(%164 : tensor<4x?x64xf32>) {
    ^bb0(%in: f32, %in_73: f32, %out: f32):
      %287 = arith.mulf %in, %in_73 : f32
      linalg.yield %287 : f32
    } -> tensor<4x?x64xf32>
    %collapsed_66 = tensor.collapse_shape %254 [[0, 1], [2]] : tensor<4x?x64xf32> into tensor<?x64xf32>
    %255 = linalg.matmul ins(%collapsed_66, %arg25 : tensor<?x64xf32>, tensor<64x16xf32>) outs(%175 : tensor<?x16xf32>) -> tensor<?x16xf32>
    cf.assert %63, "negative values not allowed in new dimensions"
    %256 = linalg.generic {indexing_maps = [#map16, #map1], iterator_types = ["parallel", "parallel"]} ins(%arg26 : tensor<16xf32>) outs(%126 : tensor<?x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<?x16xf32>
    cf.assert %178, "mismatched size for broadcast"
    %257 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%255, %256 : tensor<?x16xf32>, tensor<?x16xf32>) outs(%174 : tensor<?x16xf32>) {
    ^bb0(%in: f32, %in_73: f32, %out: f32):
      %287 = arith.addf %in, %in_73 : f32
      linalg.yield %287 : f32
    } -> tensor<?x16xf32>
    %expanded_67 = tensor.expand_shape %257 [[0, 1], [2]] output_shape [4, %180, 16] : tensor<?x16xf32> into tensor<4x?x16xf32>
    cf.assert %181, "mismatched size for broadcast"
    %258 = linalg.generic {indexing_maps = [#map3, #map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%227, %expanded_67 : tensor<4x?x16xf32>, tensor<4x?x16xf32>) outs(%132 : tensor<4x?x16xf32>) {
    ^bb0(%in: f32, %in_73: f32, %out: f32):
      %287 = arith.addf %in, %in_73 : f32
      linalg.yield %287 : f32
    } -> tensor<4x?x16xf32>
    %259 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%258 : tensor<4x?x16xf32>) outs(%134 : tensor<4x?x16xf64>) {
    ^bb0(%in: f32, %out: f64):
      %287 = arith.extf %in : f32 to f64
      linalg.yield %287 : f64
    } -> tensor<4x?x16xf64>
    %260 = linalg.generic {indexing_maps = [#map3, #map13], iterator_types = ["parallel", "parallel", "reduction"]} ins(%259 : tensor<4x?x16xf64>) outs(%137 : tensor<4x?x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %287 = arith.addf %in, %out : f64
      linalg.yield %287 : f64
    } -> tensor<4x?x1xf64>
    %261 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%260 : tensor<4x?x1xf64>) outs(%136 : tensor<4x?x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %287 = arith.divf %in, %cst_8 : f64
      linalg.yield %287 : f64
    } -> tensor<4x?x1xf64>
    %262 = linalg.generic {indexing_maps = [#map3, #map13, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%259, %261 : tensor<4x?x16xf64>, tensor<4x?x1xf64>) outs(%134 : tensor<4x?x16xf64>) {
    ^bb0(%in: f64, %in_73: f64, %out: f64):
      %287 = arith.subf %in, %in_73 : f64
      linalg.yield %287 : f64
    } -> tensor<4x?x16xf64>
    %263 = linalg.generic {indexing_maps = [#map3, #map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%262, %262 : tensor<4x?x16xf64>, tensor<4x?x16xf64>) outs(%134 : tensor<4x?x16xf64>) {
    ^bb0(%in: f64, %in_73: f64, %out: f64):
      %287 = arith.mulf %in, %in_73 : f64
      linalg.yield %287 : f64
    } -> tensor<4x?x16xf64>
    %264 = linalg.generic {indexing_maps = [#map3, #map13], iterator_types = ["parallel", "parallel", "reduction"]} ins(%263 : tensor<4x?x16xf64>) outs(%137 : tensor<4x?x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %287 = arith.addf %in, %out : f64
      linalg.yield %287 : f64
    } -> tensor<4x?x1xf64>
    %265 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%264 : tensor<4x?x1xf64>) outs(%136 : tensor<4x?x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %287 = arith.divf %in, %cst_8 : f64
      linalg.yield %287 : f64
    } -> tensor<4x?x1xf64>
    %266 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%265 : tensor<4x?x1xf64>) outs(%144 : tensor<4x?x1xf32>) {
    ^bb0(%in: f64, %out: f32):
      %287 = arith.truncf %in : f64 to f32
      linalg.yield %287 : f32
    } -> tensor<4x?x1xf32>
    %267 = linalg.generic {indexing_maps = [#map3, #map13], iterator_types = ["parallel", "parallel", "reduction"]} ins(%258 : tensor<4x?x16xf32>) outs(%146 : tensor<4x?x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %287 = arith.addf %in, %out : f32
      linalg.yield %287 : f32
    } -> tensor<4x?x1xf32>
    %268 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%267 : tensor<4x?x1xf32>) outs(%144 : tensor<4x?x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %287 = arith.divf %in, %cst_9 : f32
      linalg.yield %287 : f32
    } -> tensor<4x?x1xf32>
    %269 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%266 : tensor<4x?x1xf32>) outs(%144 : tensor<4x?x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %287 = arith.truncf %cst_7 : f64 to f32
      %288 = arith.addf %in, %287 : f32
      linalg.yield %288 : f32
    } -> tensor<4x?x1xf32>
    %270 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%269 : tensor<4x?x1xf32>) outs(%144 : tensor<4x?x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %287 = math.rsqrt %in : f32
      linalg.yield %287 : f32
    } -> tensor<4x?x1xf32>
    %271 = linalg.generic {indexing_maps = [#map3, #map13, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%258, %268 : tensor<4x?x16xf32>, tensor<4x?x1xf32>) outs(%132 : tensor<4x?x16xf32>) {
    ^bb0(%in: f32, %in_73: f32, %out: f32):
      %287 = arith.subf %in, %in_73 : f32
      linalg.yield %287 : f32
    } -> tensor<4x?x16xf32>
    %272 = linalg.generic {indexing_maps = [#map3, #map13, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%271, %270 : tensor<4x?x16xf32>, tensor<4x?x1xf32>) outs(%132 : tensor<4x?x16xf32>) {
    ^bb0(%in: f32, %in_73: f32, %out: f32):
      %287 = arith.mulf %in, %in_73 : f32
      linalg.yield %287 : f32
    } -> tensor<4x?x16xf32>
    %273 = linalg.generic {indexing_maps = [#map3, #map14, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%272, %arg27 : tensor<4x?x16xf32>, tensor<16xf32>) outs(%132 : tensor<4x?x16xf32>) {
    ^bb0(%in: f32, %in_73: f32, %out: f32):
      %287 = arith.mulf %in, %in_73 : f32
      linalg.yield %287 : f32
    } -> tensor<4x?x16xf32>
    %274 = linalg.generic {indexing_maps = [#map3, #map14, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%273, %arg28 : tensor<4x?x16xf32>, tensor<16xf32>) outs(%132 : tensor<4x?x16xf32>) {
    ^bb0(%in: f32, %in_73: f32, %out: f32):
      %287 = arith.addf %in, %in_73 : f32
      linalg.yield %287 : f32
    } -> tensor<4x?x16xf32>
    %275 = arith.muli %5, %c16_i64 : i64
    cf.assert %7, "must have at most one inferred (negative) dimension"
    %276 = arith.index_cast %130 : index to i64
    %277 = arith.muli %276, %c64_i64 : i64
    %278 = arith.divsi %277, %275 : i64
    %279 = arith.select %4, %278, %0 : i64
    %from_elements_68 = tensor.from_elements %278, %279, %c16_i64 : tensor<3xi64>
    %reshape_69 = tensor.reshape %274(%from_elements_68) : (tensor<4x?x16xf32>, tensor<3xi64>) -> tensor<4x?x16xf32>
    %280 = tensor.empty() : tensor<16x101xf32>
    %transposed_70 = linalg.transpose ins(%arg1 : tensor<101x16xf32>) outs(%280 : tensor<16x101xf32>) permutation = [1, 0] 
    %collapsed_71 = tensor.collapse_shape %reshape_69 [[0, 1], [2]] : tensor<4x?x16xf32> into tensor<?x16xf32>
    %281 = arith.index_cast %279 : i64 to index
    %282 = affine.apply #map15()[%281]
    %283 = tensor.empty(%282) : tensor<?x101xf32>
    %284 = linalg.fill ins(%cst_0 : f32) outs(%283 : tensor<?x101xf32>) -> tensor<?x101xf32>
    %285 = linalg.matmul ins(%collapsed_71, %transposed_70 : tensor<?x16xf32>, tensor<16x101xf32>) outs(%284 : tensor<?x101xf32>) -> tensor<?x101xf32>
    %286 = arith.divsi %282, %c4 : index
    %expanded_72 = tensor.expand_shape %285 [[0, 1], [2]] output_shape [4, %286, 101] : tensor<?x101xf32> into tensor<4x?x101xf32>
    return %expanded_72 : tensor<4x?x101xf32>
  }
}
