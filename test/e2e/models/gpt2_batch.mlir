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
#map15 = affine_map<()[s0] -> (s0 * 8)>
#map16 = affine_map<(d0, d1) -> (d1)>
#map17 = affine_map<()[s0] -> (s0 * 4)>
#map18 = affine_map<(d0, d1, d2, d3) -> (d0, 0, d2, d3)>
#map19 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2)>
module {
  func.func @main(%arg0: tensor<?x8xi64> {dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [shard(0), replicate, replicate]>, dist.microbatch = 0 : i64}, %arg1: tensor<101x16xf32> {dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "wte.weight"}, %arg2: tensor<16x16xf32> {dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "wpe.weight"}, %arg3: tensor<16xf32> {dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "h.0.ln_1.weight"}, %arg4: tensor<16xf32> {dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "h.0.ln_1.bias"}, %arg5: tensor<16x48xf32> {dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(1, split = 3, unit = 4)]>, dist.name = "h.0.attn.c_attn.weight"}, %arg6: tensor<48xf32> {dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0, split = 3, unit = 4)]>, dist.name = "h.0.attn.c_attn.bias"}, %arg7: tensor<16x16xf32> {dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0, unit = 4)]>, dist.name = "h.0.attn.c_proj.weight"}, %arg8: tensor<16xf32> {dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "h.0.attn.c_proj.bias"}, %arg9: tensor<16xf32> {dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "h.0.ln_2.weight"}, %arg10: tensor<16xf32> {dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "h.0.ln_2.bias"}, %arg11: tensor<16x64xf32> {dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(1)]>, dist.name = "h.0.mlp.c_fc.weight"}, %arg12: tensor<64xf32> {dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "h.0.mlp.c_fc.bias"}, %arg13: tensor<64x16xf32> {dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "h.0.mlp.c_proj.weight"}, %arg14: tensor<16xf32> {dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "h.0.mlp.c_proj.bias"}, %arg15: tensor<16xf32> {dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "h.1.ln_1.weight"}, %arg16: tensor<16xf32> {dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "h.1.ln_1.bias"}, %arg17: tensor<16x48xf32> {dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(1, split = 3, unit = 4)]>, dist.name = "h.1.attn.c_attn.weight"}, %arg18: tensor<48xf32> {dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0, split = 3, unit = 4)]>, dist.name = "h.1.attn.c_attn.bias"}, %arg19: tensor<16x16xf32> {dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0, unit = 4)]>, dist.name = "h.1.attn.c_proj.weight"}, %arg20: tensor<16xf32> {dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "h.1.attn.c_proj.bias"}, %arg21: tensor<16xf32> {dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "h.1.ln_2.weight"}, %arg22: tensor<16xf32> {dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "h.1.ln_2.bias"}, %arg23: tensor<16x64xf32> {dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(1)]>, dist.name = "h.1.mlp.c_fc.weight"}, %arg24: tensor<64xf32> {dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "h.1.mlp.c_fc.bias"}, %arg25: tensor<64x16xf32> {dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "h.1.mlp.c_proj.weight"}, %arg26: tensor<16xf32> {dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "h.1.mlp.c_proj.bias"}, %arg27: tensor<16xf32> {dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "ln_f.weight"}, %arg28: tensor<16xf32> {dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "ln_f.bias"}) -> tensor<?x8x101xf32> {
    %c3_i64 = arith.constant 3 : i64
    %c8_i64 = arith.constant 8 : i64
    %c1_i64 = arith.constant 1 : i64
    %c0_i64 = arith.constant 0 : i64
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c8 = arith.constant 8 : index
    %c16 = arith.constant 16 : index
    %c101 = arith.constant 101 : index
    %cst = arith.constant 0.000000e+00 : f64
    %cst_0 = arith.constant 0.000000e+00 : f32
    %c4_i64 = arith.constant 4 : i64
    %c4 = arith.constant 4 : index
    %cst_1 = arith.constant 0xFF800000 : f32
    %cst_2 = arith.constant dense<-3.40282347E+38> : tensor<f32>
    %cst_3 = arith.constant dense<0.000000e+00> : tensor<f32>
    %cst_4 = arith.constant dense<true> : tensor<i1>
    %cst_5 = arith.constant 0.79788456080286541 : f64
    %cst_6 = arith.constant 4.471500e-02 : f64
    %cst_7 = arith.constant 1.000000e-05 : f64
    %cst_8 = arith.constant 1.600000e+01 : f64
    %cst_9 = arith.constant 1.600000e+01 : f32
    %c32_i64 = arith.constant 32 : i64
    %c128_i64 = arith.constant 128 : i64
    %cst_10 = arith.constant 5.000000e-01 : f32
    %cst_11 = arith.constant 1.000000e+00 : f32
    %cst_12 = arith.constant dense<1> : tensor<i64>
    %dim = tensor.dim %arg0, %c0 : tensor<?x8xi64>
    %0 = arith.index_cast %dim : index to i64
    %1 = arith.cmpi sge, %0, %c0_i64 : i64
    cf.assert %1, "negative values not allowed in new dimensions"
    %2 = tensor.empty(%dim) : tensor<?x8xi64>
    %3 = linalg.generic {indexing_maps = [#map, #map1], iterator_types = ["parallel", "parallel"]} ins(%cst_12 : tensor<i64>) outs(%2 : tensor<?x8xi64>) {
    ^bb0(%in: i64, %out: i64):
      linalg.yield %in : i64
    } -> tensor<?x8xi64>
    %4 = tensor.empty(%dim) : tensor<?x8x16xf32>
    %5 = linalg.generic {indexing_maps = [#map2, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%arg0 : tensor<?x8xi64>) outs(%4 : tensor<?x8x16xf32>) {
    ^bb0(%in: i64, %out: f32):
      %263 = arith.index_cast %in : i64 to index
      %264 = linalg.index 2 : index
      %265 = arith.cmpi slt, %263, %c101 : index
      cf.assert %265, "index must be smaller than dim size"
      %266 = arith.cmpi sge, %in, %c0_i64 : i64
      cf.assert %266, "index must be larger or equal to 0"
      %extracted = tensor.extract %arg1[%263, %264] : tensor<101x16xf32>
      linalg.yield %extracted : f32
    } -> tensor<?x8x16xf32>
    %6 = tensor.empty() : tensor<8xi64>
    %7 = linalg.generic {indexing_maps = [#map4], iterator_types = ["parallel"]} outs(%6 : tensor<8xi64>) {
    ^bb0(%out: i64):
      %263 = linalg.index 0 : index
      %264 = arith.index_cast %263 : index to i64
      linalg.yield %264 : i64
    } -> tensor<8xi64>
    %expanded = tensor.expand_shape %7 [[0, 1]] output_shape [1, 8] : tensor<8xi64> into tensor<1x8xi64>
    %8 = tensor.empty() : tensor<1x8x16xf32>
    %9 = linalg.generic {indexing_maps = [#map2, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded : tensor<1x8xi64>) outs(%8 : tensor<1x8x16xf32>) {
    ^bb0(%in: i64, %out: f32):
      %263 = arith.index_cast %in : i64 to index
      %264 = linalg.index 2 : index
      %265 = arith.cmpi slt, %263, %c16 : index
      cf.assert %265, "index must be smaller than dim size"
      %266 = arith.cmpi sge, %in, %c0_i64 : i64
      cf.assert %266, "index must be larger or equal to 0"
      %extracted = tensor.extract %arg2[%263, %264] : tensor<16x16xf32>
      linalg.yield %extracted : f32
    } -> tensor<1x8x16xf32>
    %10 = linalg.generic {indexing_maps = [#map3, #map5, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%5, %9 : tensor<?x8x16xf32>, tensor<1x8x16xf32>) outs(%4 : tensor<?x8x16xf32>) {
    ^bb0(%in: f32, %in_69: f32, %out: f32):
      %263 = arith.addf %in, %in_69 : f32
      linalg.yield %263 : f32
    } -> tensor<?x8x16xf32>
    %11 = arith.cmpi slt, %0, %c0_i64 : i64
    %12 = arith.select %11, %c1_i64, %0 : i64
    %13 = arith.extui %11 : i1 to i64
    %14 = arith.addi %13, %c1_i64 : i64
    %15 = arith.cmpi sle, %14, %c1_i64 : i64
    cf.assert %15, "must have at most one inferred (negative) dimension"
    %16 = arith.muli %0, %c8_i64 : i64
    %17 = arith.divsi %16, %12 : i64
    %18 = arith.select %11, %17, %0 : i64
    %from_elements = tensor.from_elements %18, %17 : tensor<2xi64>
    %reshape = tensor.reshape %3(%from_elements) : (tensor<?x8xi64>, tensor<2xi64>) -> tensor<?x8xi64>
    %19 = arith.index_cast %18 : i64 to index
    %20 = tensor.empty(%19) : tensor<?x8xi1>
    %21 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%reshape : tensor<?x8xi64>) outs(%20 : tensor<?x8xi1>) {
    ^bb0(%in: i64, %out: i1):
      %263 = arith.cmpi ne, %in, %c0_i64 : i64
      linalg.yield %263 : i1
    } -> tensor<?x8xi1>
    %22 = tensor.empty(%dim) : tensor<?xi64>
    %23 = linalg.generic {indexing_maps = [#map4], iterator_types = ["parallel"]} outs(%22 : tensor<?xi64>) {
    ^bb0(%out: i64):
      %263 = linalg.index 0 : index
      %264 = arith.index_cast %263 : index to i64
      linalg.yield %264 : i64
    } -> tensor<?xi64>
    %expanded_13 = tensor.expand_shape %23 [[0, 1, 2, 3]] output_shape [%dim, 1, 1, 1] : tensor<?xi64> into tensor<?x1x1x1xi64>
    %expanded_14 = tensor.expand_shape %7 [[0, 1, 2, 3]] output_shape [1, 1, 8, 1] : tensor<8xi64> into tensor<1x1x8x1xi64>
    %expanded_15 = tensor.expand_shape %7 [[0, 1, 2, 3]] output_shape [1, 1, 1, 8] : tensor<8xi64> into tensor<1x1x1x8xi64>
    %24 = tensor.empty() : tensor<1x1x8x8xi1>
    %25 = linalg.generic {indexing_maps = [#map6, #map7, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_15, %expanded_14 : tensor<1x1x1x8xi64>, tensor<1x1x8x1xi64>) outs(%24 : tensor<1x1x8x8xi1>) {
    ^bb0(%in: i64, %in_69: i64, %out: i1):
      %263 = arith.cmpi sle, %in, %in_69 : i64
      linalg.yield %263 : i1
    } -> tensor<1x1x8x8xi1>
    %26 = linalg.generic {indexing_maps = [#map9, #map8, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%cst_4, %25 : tensor<i1>, tensor<1x1x8x8xi1>) outs(%24 : tensor<1x1x8x8xi1>) {
    ^bb0(%in: i1, %in_69: i1, %out: i1):
      %263 = arith.andi %in, %in_69 : i1
      linalg.yield %263 : i1
    } -> tensor<1x1x8x8xi1>
    %dim_16 = tensor.dim %expanded_13, %c0 : tensor<?x1x1x1xi64>
    %27 = tensor.empty(%dim_16) : tensor<?x1x1x8xi1>
    %28 = linalg.generic {indexing_maps = [#map10, #map11, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_13, %expanded_15 : tensor<?x1x1x1xi64>, tensor<1x1x1x8xi64>) outs(%27 : tensor<?x1x1x8xi1>) {
    ^bb0(%in: i64, %in_69: i64, %out: i1):
      %263 = arith.cmpi slt, %in, %c0_i64 : i64
      %264 = arith.addi %in, %18 : i64
      %265 = arith.select %263, %264, %in : i64
      %266 = arith.index_cast %265 : i64 to index
      %267 = arith.cmpi slt, %in_69, %c0_i64 : i64
      %268 = arith.addi %in_69, %c8_i64 : i64
      %269 = arith.select %267, %268, %in_69 : i64
      %270 = arith.index_cast %269 : i64 to index
      %extracted = tensor.extract %21[%266, %270] : tensor<?x8xi1>
      linalg.yield %extracted : i1
    } -> tensor<?x1x1x8xi1>
    %29 = tensor.empty(%dim_16) : tensor<?x1x8x8xi1>
    %30 = linalg.generic {indexing_maps = [#map12, #map6, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%26, %28 : tensor<1x1x8x8xi1>, tensor<?x1x1x8xi1>) outs(%29 : tensor<?x1x8x8xi1>) {
    ^bb0(%in: i1, %in_69: i1, %out: i1):
      %263 = arith.andi %in, %in_69 : i1
      linalg.yield %263 : i1
    } -> tensor<?x1x8x8xi1>
    cf.assert %1, "unimplemented: dynamic negative broadcast sizes"
    %31 = tensor.empty(%dim) : tensor<?x1x8x8xi1>
    %32 = linalg.generic {indexing_maps = [#map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} outs(%31 : tensor<?x1x8x8xi1>) {
    ^bb0(%out: i1):
      %263 = linalg.index 0 : index
      %264 = linalg.index 2 : index
      %265 = linalg.index 3 : index
      %266 = arith.cmpi eq, %dim_16, %c1 : index
      %267 = arith.select %266, %c0, %263 : index
      %extracted = tensor.extract %30[%267, %c0, %264, %265] : tensor<?x1x8x8xi1>
      linalg.yield %extracted : i1
    } -> tensor<?x1x8x8xi1>
    %33 = tensor.empty(%dim) : tensor<?x1x8x8xf32>
    %34 = linalg.generic {indexing_maps = [#map8, #map9, #map9, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%32, %cst_3, %cst_2 : tensor<?x1x8x8xi1>, tensor<f32>, tensor<f32>) outs(%33 : tensor<?x1x8x8xf32>) {
    ^bb0(%in: i1, %in_69: f32, %in_70: f32, %out: f32):
      %263 = arith.select %in, %in_69, %in_70 : f32
      linalg.yield %263 : f32
    } -> tensor<?x1x8x8xf32>
    %35 = tensor.empty(%dim) : tensor<?x8x16xf64>
    %36 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%10 : tensor<?x8x16xf32>) outs(%35 : tensor<?x8x16xf64>) {
    ^bb0(%in: f32, %out: f64):
      %263 = arith.extf %in : f32 to f64
      linalg.yield %263 : f64
    } -> tensor<?x8x16xf64>
    %37 = tensor.empty(%dim) : tensor<?x8x1xf64>
    %38 = linalg.fill ins(%cst : f64) outs(%37 : tensor<?x8x1xf64>) -> tensor<?x8x1xf64>
    %39 = linalg.generic {indexing_maps = [#map3, #map13], iterator_types = ["parallel", "parallel", "reduction"]} ins(%36 : tensor<?x8x16xf64>) outs(%38 : tensor<?x8x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %263 = arith.addf %in, %out : f64
      linalg.yield %263 : f64
    } -> tensor<?x8x1xf64>
    %40 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%39 : tensor<?x8x1xf64>) outs(%37 : tensor<?x8x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %263 = arith.divf %in, %cst_8 : f64
      linalg.yield %263 : f64
    } -> tensor<?x8x1xf64>
    %41 = linalg.generic {indexing_maps = [#map3, #map13, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%36, %40 : tensor<?x8x16xf64>, tensor<?x8x1xf64>) outs(%35 : tensor<?x8x16xf64>) {
    ^bb0(%in: f64, %in_69: f64, %out: f64):
      %263 = arith.subf %in, %in_69 : f64
      linalg.yield %263 : f64
    } -> tensor<?x8x16xf64>
    %42 = linalg.generic {indexing_maps = [#map3, #map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%41, %41 : tensor<?x8x16xf64>, tensor<?x8x16xf64>) outs(%35 : tensor<?x8x16xf64>) {
    ^bb0(%in: f64, %in_69: f64, %out: f64):
      %263 = arith.mulf %in, %in_69 : f64
      linalg.yield %263 : f64
    } -> tensor<?x8x16xf64>
    %43 = linalg.generic {indexing_maps = [#map3, #map13], iterator_types = ["parallel", "parallel", "reduction"]} ins(%42 : tensor<?x8x16xf64>) outs(%38 : tensor<?x8x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %263 = arith.addf %in, %out : f64
      linalg.yield %263 : f64
    } -> tensor<?x8x1xf64>
    %44 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%43 : tensor<?x8x1xf64>) outs(%37 : tensor<?x8x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %263 = arith.divf %in, %cst_8 : f64
      linalg.yield %263 : f64
    } -> tensor<?x8x1xf64>
    %45 = tensor.empty(%dim) : tensor<?x8x1xf32>
    %46 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%44 : tensor<?x8x1xf64>) outs(%45 : tensor<?x8x1xf32>) {
    ^bb0(%in: f64, %out: f32):
      %263 = arith.truncf %in : f64 to f32
      linalg.yield %263 : f32
    } -> tensor<?x8x1xf32>
    %47 = linalg.fill ins(%cst_0 : f32) outs(%45 : tensor<?x8x1xf32>) -> tensor<?x8x1xf32>
    %48 = linalg.generic {indexing_maps = [#map3, #map13], iterator_types = ["parallel", "parallel", "reduction"]} ins(%10 : tensor<?x8x16xf32>) outs(%47 : tensor<?x8x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %263 = arith.addf %in, %out : f32
      linalg.yield %263 : f32
    } -> tensor<?x8x1xf32>
    %49 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%48 : tensor<?x8x1xf32>) outs(%45 : tensor<?x8x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %263 = arith.divf %in, %cst_9 : f32
      linalg.yield %263 : f32
    } -> tensor<?x8x1xf32>
    %50 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%46 : tensor<?x8x1xf32>) outs(%45 : tensor<?x8x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %263 = arith.truncf %cst_7 : f64 to f32
      %264 = arith.addf %in, %263 : f32
      linalg.yield %264 : f32
    } -> tensor<?x8x1xf32>
    %51 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%50 : tensor<?x8x1xf32>) outs(%45 : tensor<?x8x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %263 = math.rsqrt %in : f32
      linalg.yield %263 : f32
    } -> tensor<?x8x1xf32>
    %52 = linalg.generic {indexing_maps = [#map3, #map13, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%10, %49 : tensor<?x8x16xf32>, tensor<?x8x1xf32>) outs(%4 : tensor<?x8x16xf32>) {
    ^bb0(%in: f32, %in_69: f32, %out: f32):
      %263 = arith.subf %in, %in_69 : f32
      linalg.yield %263 : f32
    } -> tensor<?x8x16xf32>
    %53 = linalg.generic {indexing_maps = [#map3, #map13, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%52, %51 : tensor<?x8x16xf32>, tensor<?x8x1xf32>) outs(%4 : tensor<?x8x16xf32>) {
    ^bb0(%in: f32, %in_69: f32, %out: f32):
      %263 = arith.mulf %in, %in_69 : f32
      linalg.yield %263 : f32
    } -> tensor<?x8x16xf32>
    %54 = linalg.generic {indexing_maps = [#map3, #map14, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%53, %arg3 : tensor<?x8x16xf32>, tensor<16xf32>) outs(%4 : tensor<?x8x16xf32>) {
    ^bb0(%in: f32, %in_69: f32, %out: f32):
      %263 = arith.mulf %in, %in_69 : f32
      linalg.yield %263 : f32
    } -> tensor<?x8x16xf32>
    %55 = linalg.generic {indexing_maps = [#map3, #map14, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%54, %arg4 : tensor<?x8x16xf32>, tensor<16xf32>) outs(%4 : tensor<?x8x16xf32>) {
    ^bb0(%in: f32, %in_69: f32, %out: f32):
      %263 = arith.addf %in, %in_69 : f32
      linalg.yield %263 : f32
    } -> tensor<?x8x16xf32>
    %collapsed = tensor.collapse_shape %55 [[0, 1], [2]] : tensor<?x8x16xf32> into tensor<?x16xf32>
    %56 = affine.apply #map15()[%dim]
    %57 = tensor.empty(%56) : tensor<?x48xf32>
    %58 = linalg.fill ins(%cst_0 : f32) outs(%57 : tensor<?x48xf32>) -> tensor<?x48xf32>
    %59 = linalg.matmul ins(%collapsed, %arg5 : tensor<?x16xf32>, tensor<16x48xf32>) outs(%58 : tensor<?x48xf32>) -> tensor<?x48xf32>
    %60 = arith.cmpi sge, %16, %c0_i64 : i64
    cf.assert %60, "negative values not allowed in new dimensions"
    %61 = arith.index_cast %16 : i64 to index
    %62 = tensor.empty(%61) : tensor<?x48xf32>
    %63 = linalg.generic {indexing_maps = [#map16, #map1], iterator_types = ["parallel", "parallel"]} ins(%arg6 : tensor<48xf32>) outs(%62 : tensor<?x48xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<?x48xf32>
    %64 = arith.cmpi eq, %56, %61 : index
    cf.assert %64, "mismatched size for broadcast"
    %65 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%59, %63 : tensor<?x48xf32>, tensor<?x48xf32>) outs(%57 : tensor<?x48xf32>) {
    ^bb0(%in: f32, %in_69: f32, %out: f32):
      %263 = arith.addf %in, %in_69 : f32
      linalg.yield %263 : f32
    } -> tensor<?x48xf32>
    %66 = arith.divsi %56, %c8 : index
    %expanded_17 = tensor.expand_shape %65 [[0, 1], [2]] output_shape [%66, 8, 48] : tensor<?x48xf32> into tensor<?x8x48xf32>
    %extracted_slice = tensor.extract_slice %expanded_17[0, 0, 0] [%66, 8, 16] [1, 1, 1] : tensor<?x8x48xf32> to tensor<?x8x16xf32>
    %extracted_slice_18 = tensor.extract_slice %expanded_17[0, 0, 16] [%66, 8, 16] [1, 1, 1] : tensor<?x8x48xf32> to tensor<?x8x16xf32>
    %extracted_slice_19 = tensor.extract_slice %expanded_17[0, 0, 32] [%66, 8, 16] [1, 1, 1] : tensor<?x8x48xf32> to tensor<?x8x16xf32>
    %67 = arith.muli %12, %c32_i64 : i64
    cf.assert %15, "must have at most one inferred (negative) dimension"
    %68 = arith.index_cast %66 : index to i64
    %69 = arith.muli %68, %c128_i64 : i64
    %70 = arith.divsi %69, %67 : i64
    %71 = arith.select %11, %70, %0 : i64
    %from_elements_20 = tensor.from_elements %71, %c8_i64, %70, %c4_i64 : tensor<4xi64>
    %reshape_21 = tensor.reshape %extracted_slice_18(%from_elements_20) : (tensor<?x8x16xf32>, tensor<4xi64>) -> tensor<?x8x4x4xf32>
    %72 = arith.index_cast %71 : i64 to index
    cf.assert %15, "must have at most one inferred (negative) dimension"
    %reshape_22 = tensor.reshape %extracted_slice_19(%from_elements_20) : (tensor<?x8x16xf32>, tensor<4xi64>) -> tensor<?x8x4x4xf32>
    %73 = tensor.empty(%72) : tensor<?x4x8x4xf32>
    %transposed = linalg.transpose ins(%reshape_22 : tensor<?x8x4x4xf32>) outs(%73 : tensor<?x4x8x4xf32>) permutation = [0, 2, 1, 3] 
    cf.assert %15, "must have at most one inferred (negative) dimension"
    %reshape_23 = tensor.reshape %extracted_slice(%from_elements_20) : (tensor<?x8x16xf32>, tensor<4xi64>) -> tensor<?x8x4x4xf32>
    %transposed_24 = linalg.transpose ins(%reshape_23 : tensor<?x8x4x4xf32>) outs(%73 : tensor<?x4x8x4xf32>) permutation = [0, 2, 1, 3] 
    %74 = tensor.empty(%72) : tensor<?x4x4x8xf32>
    %transposed_25 = linalg.transpose ins(%reshape_21 : tensor<?x8x4x4xf32>) outs(%74 : tensor<?x4x4x8xf32>) permutation = [0, 2, 3, 1] 
    cf.assert %1, "unimplemented: dynamic negative broadcast sizes"
    %75 = tensor.empty(%dim) : tensor<?x4x8x4xf32>
    %76 = linalg.generic {indexing_maps = [#map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} outs(%75 : tensor<?x4x8x4xf32>) {
    ^bb0(%out: f32):
      %263 = linalg.index 0 : index
      %264 = linalg.index 1 : index
      %265 = linalg.index 2 : index
      %266 = linalg.index 3 : index
      %267 = arith.cmpi eq, %72, %c1 : index
      %268 = arith.select %267, %c0, %263 : index
      %extracted = tensor.extract %transposed_24[%268, %264, %265, %266] : tensor<?x4x8x4xf32>
      linalg.yield %extracted : f32
    } -> tensor<?x4x8x4xf32>
    %collapsed_26 = tensor.collapse_shape %76 [[0, 1], [2], [3]] : tensor<?x4x8x4xf32> into tensor<?x8x4xf32>
    cf.assert %1, "unimplemented: dynamic negative broadcast sizes"
    %77 = tensor.empty(%dim) : tensor<?x4x4x8xf32>
    %78 = linalg.generic {indexing_maps = [#map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} outs(%77 : tensor<?x4x4x8xf32>) {
    ^bb0(%out: f32):
      %263 = linalg.index 0 : index
      %264 = linalg.index 1 : index
      %265 = linalg.index 2 : index
      %266 = linalg.index 3 : index
      %267 = arith.cmpi eq, %72, %c1 : index
      %268 = arith.select %267, %c0, %263 : index
      %extracted = tensor.extract %transposed_25[%268, %264, %265, %266] : tensor<?x4x4x8xf32>
      linalg.yield %extracted : f32
    } -> tensor<?x4x4x8xf32>
    %collapsed_27 = tensor.collapse_shape %78 [[0, 1], [2], [3]] : tensor<?x4x4x8xf32> into tensor<?x4x8xf32>
    %79 = affine.apply #map17()[%dim]
    %80 = tensor.empty(%79) : tensor<?x8x8xf32>
    %81 = linalg.fill ins(%cst_0 : f32) outs(%80 : tensor<?x8x8xf32>) -> tensor<?x8x8xf32>
    %82 = linalg.batch_matmul ins(%collapsed_26, %collapsed_27 : tensor<?x8x4xf32>, tensor<?x4x8xf32>) outs(%81 : tensor<?x8x8xf32>) -> tensor<?x8x8xf32>
    %83 = arith.divsi %79, %c4 : index
    %expanded_28 = tensor.expand_shape %82 [[0, 1], [2], [3]] output_shape [%83, 4, 8, 8] : tensor<?x8x8xf32> into tensor<?x4x8x8xf32>
    %84 = tensor.empty(%83) : tensor<?x4x8x8xf32>
    %85 = linalg.generic {indexing_maps = [#map8, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_28 : tensor<?x4x8x8xf32>) outs(%84 : tensor<?x4x8x8xf32>) {
    ^bb0(%in: f32, %out: f32):
      %263 = arith.mulf %in, %cst_10 : f32
      linalg.yield %263 : f32
    } -> tensor<?x4x8x8xf32>
    %86 = arith.cmpi eq, %83, %dim : index
    cf.assert %86, "mismatched size for broadcast"
    %87 = linalg.generic {indexing_maps = [#map8, #map18, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%85, %34 : tensor<?x4x8x8xf32>, tensor<?x1x8x8xf32>) outs(%84 : tensor<?x4x8x8xf32>) {
    ^bb0(%in: f32, %in_69: f32, %out: f32):
      %263 = arith.addf %in, %in_69 : f32
      linalg.yield %263 : f32
    } -> tensor<?x4x8x8xf32>
    %88 = tensor.empty(%83) : tensor<?x4x8xi64>
    %89 = linalg.fill ins(%c0_i64 : i64) outs(%88 : tensor<?x4x8xi64>) -> tensor<?x4x8xi64>
    %90 = tensor.empty(%83) : tensor<?x4x8xf32>
    %91 = linalg.fill ins(%cst_1 : f32) outs(%90 : tensor<?x4x8xf32>) -> tensor<?x4x8xf32>
    %92:2 = linalg.generic {indexing_maps = [#map8, #map19, #map19], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%87 : tensor<?x4x8x8xf32>) outs(%91, %89 : tensor<?x4x8xf32>, tensor<?x4x8xi64>) {
    ^bb0(%in: f32, %out: f32, %out_69: i64):
      %263 = linalg.index 3 : index
      %264 = arith.index_cast %263 : index to i64
      %265 = arith.maximumf %in, %out : f32
      %266 = arith.cmpf ogt, %in, %out : f32
      %267 = arith.select %266, %264, %out_69 : i64
      linalg.yield %265, %267 : f32, i64
    } -> (tensor<?x4x8xf32>, tensor<?x4x8xi64>)
    %expanded_29 = tensor.expand_shape %92#0 [[0], [1], [2, 3]] output_shape [%83, 4, 8, 1] : tensor<?x4x8xf32> into tensor<?x4x8x1xf32>
    %93 = linalg.generic {indexing_maps = [#map8, #map7, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%87, %expanded_29 : tensor<?x4x8x8xf32>, tensor<?x4x8x1xf32>) outs(%84 : tensor<?x4x8x8xf32>) {
    ^bb0(%in: f32, %in_69: f32, %out: f32):
      %263 = arith.subf %in, %in_69 : f32
      linalg.yield %263 : f32
    } -> tensor<?x4x8x8xf32>
    %94 = linalg.generic {indexing_maps = [#map8, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%93 : tensor<?x4x8x8xf32>) outs(%84 : tensor<?x4x8x8xf32>) {
    ^bb0(%in: f32, %out: f32):
      %263 = math.exp %in : f32
      linalg.yield %263 : f32
    } -> tensor<?x4x8x8xf32>
    %95 = tensor.empty(%83) : tensor<?x4x8x1xf32>
    %96 = linalg.fill ins(%cst_0 : f32) outs(%95 : tensor<?x4x8x1xf32>) -> tensor<?x4x8x1xf32>
    %97 = linalg.generic {indexing_maps = [#map8, #map7], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%94 : tensor<?x4x8x8xf32>) outs(%96 : tensor<?x4x8x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %263 = arith.addf %in, %out : f32
      linalg.yield %263 : f32
    } -> tensor<?x4x8x1xf32>
    %98 = linalg.generic {indexing_maps = [#map8, #map7, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%94, %97 : tensor<?x4x8x8xf32>, tensor<?x4x8x1xf32>) outs(%84 : tensor<?x4x8x8xf32>) {
    ^bb0(%in: f32, %in_69: f32, %out: f32):
      %263 = arith.divf %in, %in_69 : f32
      linalg.yield %263 : f32
    } -> tensor<?x4x8x8xf32>
    cf.assert %1, "unimplemented: dynamic negative broadcast sizes"
    %99 = tensor.empty(%dim) : tensor<?x4x8x8xf32>
    %100 = linalg.generic {indexing_maps = [#map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} outs(%99 : tensor<?x4x8x8xf32>) {
    ^bb0(%out: f32):
      %263 = linalg.index 0 : index
      %264 = linalg.index 1 : index
      %265 = linalg.index 2 : index
      %266 = linalg.index 3 : index
      %267 = arith.cmpi eq, %83, %c1 : index
      %268 = arith.select %267, %c0, %263 : index
      %extracted = tensor.extract %98[%268, %264, %265, %266] : tensor<?x4x8x8xf32>
      linalg.yield %extracted : f32
    } -> tensor<?x4x8x8xf32>
    %collapsed_30 = tensor.collapse_shape %100 [[0, 1], [2], [3]] : tensor<?x4x8x8xf32> into tensor<?x8x8xf32>
    cf.assert %1, "unimplemented: dynamic negative broadcast sizes"
    %101 = linalg.generic {indexing_maps = [#map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} outs(%75 : tensor<?x4x8x4xf32>) {
    ^bb0(%out: f32):
      %263 = linalg.index 0 : index
      %264 = linalg.index 1 : index
      %265 = linalg.index 2 : index
      %266 = linalg.index 3 : index
      %267 = arith.cmpi eq, %72, %c1 : index
      %268 = arith.select %267, %c0, %263 : index
      %extracted = tensor.extract %transposed[%268, %264, %265, %266] : tensor<?x4x8x4xf32>
      linalg.yield %extracted : f32
    } -> tensor<?x4x8x4xf32>
    %collapsed_31 = tensor.collapse_shape %101 [[0, 1], [2], [3]] : tensor<?x4x8x4xf32> into tensor<?x8x4xf32>
    %102 = tensor.empty(%79) : tensor<?x8x4xf32>
    %103 = linalg.fill ins(%cst_0 : f32) outs(%102 : tensor<?x8x4xf32>) -> tensor<?x8x4xf32>
    %104 = linalg.batch_matmul ins(%collapsed_30, %collapsed_31 : tensor<?x8x8xf32>, tensor<?x8x4xf32>) outs(%103 : tensor<?x8x4xf32>) -> tensor<?x8x4xf32>
    %expanded_32 = tensor.expand_shape %104 [[0, 1], [2], [3]] output_shape [%83, 4, 8, 4] : tensor<?x8x4xf32> into tensor<?x4x8x4xf32>
    %105 = tensor.empty(%83) : tensor<?x8x4x4xf32>
    %transposed_33 = linalg.transpose ins(%expanded_32 : tensor<?x4x8x4xf32>) outs(%105 : tensor<?x8x4x4xf32>) permutation = [0, 2, 1, 3] 
    %collapsed_34 = tensor.collapse_shape %transposed_33 [[0, 1], [2, 3]] : tensor<?x8x4x4xf32> into tensor<?x16xf32>
    %106 = affine.apply #map15()[%83]
    %107 = tensor.empty(%106) : tensor<?x16xf32>
    %108 = linalg.fill ins(%cst_0 : f32) outs(%107 : tensor<?x16xf32>) -> tensor<?x16xf32>
    %109 = linalg.matmul ins(%collapsed_34, %arg7 : tensor<?x16xf32>, tensor<16x16xf32>) outs(%108 : tensor<?x16xf32>) -> tensor<?x16xf32>
    cf.assert %60, "negative values not allowed in new dimensions"
    %110 = tensor.empty(%61) : tensor<?x16xf32>
    %111 = linalg.generic {indexing_maps = [#map16, #map1], iterator_types = ["parallel", "parallel"]} ins(%arg8 : tensor<16xf32>) outs(%110 : tensor<?x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<?x16xf32>
    %112 = arith.cmpi eq, %106, %61 : index
    cf.assert %112, "mismatched size for broadcast"
    %113 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%109, %111 : tensor<?x16xf32>, tensor<?x16xf32>) outs(%107 : tensor<?x16xf32>) {
    ^bb0(%in: f32, %in_69: f32, %out: f32):
      %263 = arith.addf %in, %in_69 : f32
      linalg.yield %263 : f32
    } -> tensor<?x16xf32>
    %114 = arith.divsi %106, %c8 : index
    %expanded_35 = tensor.expand_shape %113 [[0, 1], [2]] output_shape [%114, 8, 16] : tensor<?x16xf32> into tensor<?x8x16xf32>
    %115 = arith.cmpi eq, %114, %dim : index
    cf.assert %115, "mismatched size for broadcast"
    %116 = tensor.empty(%114) : tensor<?x8x16xf32>
    %117 = linalg.generic {indexing_maps = [#map3, #map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_35, %10 : tensor<?x8x16xf32>, tensor<?x8x16xf32>) outs(%116 : tensor<?x8x16xf32>) {
    ^bb0(%in: f32, %in_69: f32, %out: f32):
      %263 = arith.addf %in, %in_69 : f32
      linalg.yield %263 : f32
    } -> tensor<?x8x16xf32>
    %118 = tensor.empty(%114) : tensor<?x8x16xf64>
    %119 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%117 : tensor<?x8x16xf32>) outs(%118 : tensor<?x8x16xf64>) {
    ^bb0(%in: f32, %out: f64):
      %263 = arith.extf %in : f32 to f64
      linalg.yield %263 : f64
    } -> tensor<?x8x16xf64>
    %120 = tensor.empty(%114) : tensor<?x8x1xf64>
    %121 = linalg.fill ins(%cst : f64) outs(%120 : tensor<?x8x1xf64>) -> tensor<?x8x1xf64>
    %122 = linalg.generic {indexing_maps = [#map3, #map13], iterator_types = ["parallel", "parallel", "reduction"]} ins(%119 : tensor<?x8x16xf64>) outs(%121 : tensor<?x8x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %263 = arith.addf %in, %out : f64
      linalg.yield %263 : f64
    } -> tensor<?x8x1xf64>
    %123 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%122 : tensor<?x8x1xf64>) outs(%120 : tensor<?x8x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %263 = arith.divf %in, %cst_8 : f64
      linalg.yield %263 : f64
    } -> tensor<?x8x1xf64>
    %124 = linalg.generic {indexing_maps = [#map3, #map13, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%119, %123 : tensor<?x8x16xf64>, tensor<?x8x1xf64>) outs(%118 : tensor<?x8x16xf64>) {
    ^bb0(%in: f64, %in_69: f64, %out: f64):
      %263 = arith.subf %in, %in_69 : f64
      linalg.yield %263 : f64
    } -> tensor<?x8x16xf64>
    %125 = linalg.generic {indexing_maps = [#map3, #map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%124, %124 : tensor<?x8x16xf64>, tensor<?x8x16xf64>) outs(%118 : tensor<?x8x16xf64>) {
    ^bb0(%in: f64, %in_69: f64, %out: f64):
      %263 = arith.mulf %in, %in_69 : f64
      linalg.yield %263 : f64
    } -> tensor<?x8x16xf64>
    %126 = linalg.generic {indexing_maps = [#map3, #map13], iterator_types = ["parallel", "parallel", "reduction"]} ins(%125 : tensor<?x8x16xf64>) outs(%121 : tensor<?x8x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %263 = arith.addf %in, %out : f64
      linalg.yield %263 : f64
    } -> tensor<?x8x1xf64>
    %127 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%126 : tensor<?x8x1xf64>) outs(%120 : tensor<?x8x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %263 = arith.divf %in, %cst_8 : f64
      linalg.yield %263 : f64
    } -> tensor<?x8x1xf64>
    %128 = tensor.empty(%114) : tensor<?x8x1xf32>
    %129 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%127 : tensor<?x8x1xf64>) outs(%128 : tensor<?x8x1xf32>) {
    ^bb0(%in: f64, %out: f32):
      %263 = arith.truncf %in : f64 to f32
      linalg.yield %263 : f32
    } -> tensor<?x8x1xf32>
    %130 = linalg.fill ins(%cst_0 : f32) outs(%128 : tensor<?x8x1xf32>) -> tensor<?x8x1xf32>
    %131 = linalg.generic {indexing_maps = [#map3, #map13], iterator_types = ["parallel", "parallel", "reduction"]} ins(%117 : tensor<?x8x16xf32>) outs(%130 : tensor<?x8x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %263 = arith.addf %in, %out : f32
      linalg.yield %263 : f32
    } -> tensor<?x8x1xf32>
    %132 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%131 : tensor<?x8x1xf32>) outs(%128 : tensor<?x8x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %263 = arith.divf %in, %cst_9 : f32
      linalg.yield %263 : f32
    } -> tensor<?x8x1xf32>
    %133 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%129 : tensor<?x8x1xf32>) outs(%128 : tensor<?x8x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %263 = arith.truncf %cst_7 : f64 to f32
      %264 = arith.addf %in, %263 : f32
      linalg.yield %264 : f32
    } -> tensor<?x8x1xf32>
    %134 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%133 : tensor<?x8x1xf32>) outs(%128 : tensor<?x8x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %263 = math.rsqrt %in : f32
      linalg.yield %263 : f32
    } -> tensor<?x8x1xf32>
    %135 = linalg.generic {indexing_maps = [#map3, #map13, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%117, %132 : tensor<?x8x16xf32>, tensor<?x8x1xf32>) outs(%116 : tensor<?x8x16xf32>) {
    ^bb0(%in: f32, %in_69: f32, %out: f32):
      %263 = arith.subf %in, %in_69 : f32
      linalg.yield %263 : f32
    } -> tensor<?x8x16xf32>
    %136 = linalg.generic {indexing_maps = [#map3, #map13, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%135, %134 : tensor<?x8x16xf32>, tensor<?x8x1xf32>) outs(%116 : tensor<?x8x16xf32>) {
    ^bb0(%in: f32, %in_69: f32, %out: f32):
      %263 = arith.mulf %in, %in_69 : f32
      linalg.yield %263 : f32
    } -> tensor<?x8x16xf32>
    %137 = linalg.generic {indexing_maps = [#map3, #map14, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%136, %arg9 : tensor<?x8x16xf32>, tensor<16xf32>) outs(%116 : tensor<?x8x16xf32>) {
    ^bb0(%in: f32, %in_69: f32, %out: f32):
      %263 = arith.mulf %in, %in_69 : f32
      linalg.yield %263 : f32
    } -> tensor<?x8x16xf32>
    %138 = linalg.generic {indexing_maps = [#map3, #map14, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%137, %arg10 : tensor<?x8x16xf32>, tensor<16xf32>) outs(%116 : tensor<?x8x16xf32>) {
    ^bb0(%in: f32, %in_69: f32, %out: f32):
      %263 = arith.addf %in, %in_69 : f32
      linalg.yield %263 : f32
    } -> tensor<?x8x16xf32>
    %collapsed_36 = tensor.collapse_shape %138 [[0, 1], [2]] : tensor<?x8x16xf32> into tensor<?x16xf32>
    %139 = affine.apply #map15()[%114]
    %140 = tensor.empty(%139) : tensor<?x64xf32>
    %141 = linalg.fill ins(%cst_0 : f32) outs(%140 : tensor<?x64xf32>) -> tensor<?x64xf32>
    %142 = linalg.matmul ins(%collapsed_36, %arg11 : tensor<?x16xf32>, tensor<16x64xf32>) outs(%141 : tensor<?x64xf32>) -> tensor<?x64xf32>
    cf.assert %60, "negative values not allowed in new dimensions"
    %143 = tensor.empty(%61) : tensor<?x64xf32>
    %144 = linalg.generic {indexing_maps = [#map16, #map1], iterator_types = ["parallel", "parallel"]} ins(%arg12 : tensor<64xf32>) outs(%143 : tensor<?x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<?x64xf32>
    %145 = arith.cmpi eq, %139, %61 : index
    cf.assert %145, "mismatched size for broadcast"
    %146 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%142, %144 : tensor<?x64xf32>, tensor<?x64xf32>) outs(%140 : tensor<?x64xf32>) {
    ^bb0(%in: f32, %in_69: f32, %out: f32):
      %263 = arith.addf %in, %in_69 : f32
      linalg.yield %263 : f32
    } -> tensor<?x64xf32>
    %147 = arith.divsi %139, %c8 : index
    %expanded_37 = tensor.expand_shape %146 [[0, 1], [2]] output_shape [%147, 8, 64] : tensor<?x64xf32> into tensor<?x8x64xf32>
    %148 = tensor.empty(%147) : tensor<?x8x64xf32>
    %149 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_37 : tensor<?x8x64xf32>) outs(%148 : tensor<?x8x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %263 = arith.mulf %in, %cst_10 : f32
      linalg.yield %263 : f32
    } -> tensor<?x8x64xf32>
    %150 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_37 : tensor<?x8x64xf32>) outs(%148 : tensor<?x8x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %263 = math.fpowi %in, %c3_i64 : f32, i64
      linalg.yield %263 : f32
    } -> tensor<?x8x64xf32>
    %151 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%150 : tensor<?x8x64xf32>) outs(%148 : tensor<?x8x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %263 = arith.truncf %cst_6 : f64 to f32
      %264 = arith.mulf %in, %263 : f32
      linalg.yield %264 : f32
    } -> tensor<?x8x64xf32>
    %152 = linalg.generic {indexing_maps = [#map3, #map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_37, %151 : tensor<?x8x64xf32>, tensor<?x8x64xf32>) outs(%148 : tensor<?x8x64xf32>) {
    ^bb0(%in: f32, %in_69: f32, %out: f32):
      %263 = arith.addf %in, %in_69 : f32
      linalg.yield %263 : f32
    } -> tensor<?x8x64xf32>
    %153 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%152 : tensor<?x8x64xf32>) outs(%148 : tensor<?x8x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %263 = arith.truncf %cst_5 : f64 to f32
      %264 = arith.mulf %in, %263 : f32
      linalg.yield %264 : f32
    } -> tensor<?x8x64xf32>
    %154 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%153 : tensor<?x8x64xf32>) outs(%148 : tensor<?x8x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %263 = math.tanh %in : f32
      linalg.yield %263 : f32
    } -> tensor<?x8x64xf32>
    %155 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%154 : tensor<?x8x64xf32>) outs(%148 : tensor<?x8x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %263 = arith.addf %in, %cst_11 : f32
      linalg.yield %263 : f32
    } -> tensor<?x8x64xf32>
    %156 = linalg.generic {indexing_maps = [#map3, #map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%149, %155 : tensor<?x8x64xf32>, tensor<?x8x64xf32>) outs(%148 : tensor<?x8x64xf32>) {
    ^bb0(%in: f32, %in_69: f32, %out: f32):
      %263 = arith.mulf %in, %in_69 : f32
      linalg.yield %263 : f32
    } -> tensor<?x8x64xf32>
    %collapsed_38 = tensor.collapse_shape %156 [[0, 1], [2]] : tensor<?x8x64xf32> into tensor<?x64xf32>
    %157 = affine.apply #map15()[%147]
    %158 = tensor.empty(%157) : tensor<?x16xf32>
    %159 = linalg.fill ins(%cst_0 : f32) outs(%158 : tensor<?x16xf32>) -> tensor<?x16xf32>
    %160 = linalg.matmul ins(%collapsed_38, %arg13 : tensor<?x64xf32>, tensor<64x16xf32>) outs(%159 : tensor<?x16xf32>) -> tensor<?x16xf32>
    cf.assert %60, "negative values not allowed in new dimensions"
    %161 = linalg.generic {indexing_maps = [#map16, #map1], iterator_types = ["parallel", "parallel"]} ins(%arg14 : tensor<16xf32>) outs(%110 : tensor<?x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<?x16xf32>
    %162 = arith.cmpi eq, %157, %61 : index
    cf.assert %162, "mismatched size for broadcast"
    %163 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%160, %161 : tensor<?x16xf32>, tensor<?x16xf32>) outs(%158 : tensor<?x16xf32>) {
    ^bb0(%in: f32, %in_69: f32, %out: f32):
      %263 = arith.addf %in, %in_69 : f32
      linalg.yield %263 : f32
    } -> tensor<?x16xf32>
    %164 = arith.divsi %157, %c8 : index
    %expanded_39 = tensor.expand_shape %163 [[0, 1], [2]] output_shape [%164, 8, 16] : tensor<?x16xf32> into tensor<?x8x16xf32>
    %165 = arith.cmpi eq, %114, %164 : index
    cf.assert %165, "mismatched size for broadcast"
    %166 = linalg.generic {indexing_maps = [#map3, #map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%117, %expanded_39 : tensor<?x8x16xf32>, tensor<?x8x16xf32>) outs(%116 : tensor<?x8x16xf32>) {
    ^bb0(%in: f32, %in_69: f32, %out: f32):
      %263 = arith.addf %in, %in_69 : f32
      linalg.yield %263 : f32
    } -> tensor<?x8x16xf32>
    %167 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%166 : tensor<?x8x16xf32>) outs(%118 : tensor<?x8x16xf64>) {
    ^bb0(%in: f32, %out: f64):
      %263 = arith.extf %in : f32 to f64
      linalg.yield %263 : f64
    } -> tensor<?x8x16xf64>
    %168 = linalg.generic {indexing_maps = [#map3, #map13], iterator_types = ["parallel", "parallel", "reduction"]} ins(%167 : tensor<?x8x16xf64>) outs(%121 : tensor<?x8x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %263 = arith.addf %in, %out : f64
      linalg.yield %263 : f64
    } -> tensor<?x8x1xf64>
    %169 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%168 : tensor<?x8x1xf64>) outs(%120 : tensor<?x8x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %263 = arith.divf %in, %cst_8 : f64
      linalg.yield %263 : f64
    } -> tensor<?x8x1xf64>
    %170 = linalg.generic {indexing_maps = [#map3, #map13, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%167, %169 : tensor<?x8x16xf64>, tensor<?x8x1xf64>) outs(%118 : tensor<?x8x16xf64>) {
    ^bb0(%in: f64, %in_69: f64, %out: f64):
      %263 = arith.subf %in, %in_69 : f64
      linalg.yield %263 : f64
    } -> tensor<?x8x16xf64>
    %171 = linalg.generic {indexing_maps = [#map3, #map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%170, %170 : tensor<?x8x16xf64>, tensor<?x8x16xf64>) outs(%118 : tensor<?x8x16xf64>) {
    ^bb0(%in: f64, %in_69: f64, %out: f64):
      %263 = arith.mulf %in, %in_69 : f64
      linalg.yield %263 : f64
    } -> tensor<?x8x16xf64>
    %172 = linalg.generic {indexing_maps = [#map3, #map13], iterator_types = ["parallel", "parallel", "reduction"]} ins(%171 : tensor<?x8x16xf64>) outs(%121 : tensor<?x8x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %263 = arith.addf %in, %out : f64
      linalg.yield %263 : f64
    } -> tensor<?x8x1xf64>
    %173 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%172 : tensor<?x8x1xf64>) outs(%120 : tensor<?x8x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %263 = arith.divf %in, %cst_8 : f64
      linalg.yield %263 : f64
    } -> tensor<?x8x1xf64>
    %174 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%173 : tensor<?x8x1xf64>) outs(%128 : tensor<?x8x1xf32>) {
    ^bb0(%in: f64, %out: f32):
      %263 = arith.truncf %in : f64 to f32
      linalg.yield %263 : f32
    } -> tensor<?x8x1xf32>
    %175 = linalg.generic {indexing_maps = [#map3, #map13], iterator_types = ["parallel", "parallel", "reduction"]} ins(%166 : tensor<?x8x16xf32>) outs(%130 : tensor<?x8x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %263 = arith.addf %in, %out : f32
      linalg.yield %263 : f32
    } -> tensor<?x8x1xf32>
    %176 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%175 : tensor<?x8x1xf32>) outs(%128 : tensor<?x8x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %263 = arith.divf %in, %cst_9 : f32
      linalg.yield %263 : f32
    } -> tensor<?x8x1xf32>
    %177 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%174 : tensor<?x8x1xf32>) outs(%128 : tensor<?x8x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %263 = arith.truncf %cst_7 : f64 to f32
      %264 = arith.addf %in, %263 : f32
      linalg.yield %264 : f32
    } -> tensor<?x8x1xf32>
    %178 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%177 : tensor<?x8x1xf32>) outs(%128 : tensor<?x8x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %263 = math.rsqrt %in : f32
      linalg.yield %263 : f32
    } -> tensor<?x8x1xf32>
    %179 = linalg.generic {indexing_maps = [#map3, #map13, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%166, %176 : tensor<?x8x16xf32>, tensor<?x8x1xf32>) outs(%116 : tensor<?x8x16xf32>) {
    ^bb0(%in: f32, %in_69: f32, %out: f32):
      %263 = arith.subf %in, %in_69 : f32
      linalg.yield %263 : f32
    } -> tensor<?x8x16xf32>
    %180 = linalg.generic {indexing_maps = [#map3, #map13, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%179, %178 : tensor<?x8x16xf32>, tensor<?x8x1xf32>) outs(%116 : tensor<?x8x16xf32>) {
    ^bb0(%in: f32, %in_69: f32, %out: f32):
      %263 = arith.mulf %in, %in_69 : f32
      linalg.yield %263 : f32
    } -> tensor<?x8x16xf32>
    %181 = linalg.generic {indexing_maps = [#map3, #map14, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%180, %arg15 : tensor<?x8x16xf32>, tensor<16xf32>) outs(%116 : tensor<?x8x16xf32>) {
    ^bb0(%in: f32, %in_69: f32, %out: f32):
      %263 = arith.mulf %in, %in_69 : f32
      linalg.yield %263 : f32
    } -> tensor<?x8x16xf32>
    %182 = linalg.generic {indexing_maps = [#map3, #map14, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%181, %arg16 : tensor<?x8x16xf32>, tensor<16xf32>) outs(%116 : tensor<?x8x16xf32>) {
    ^bb0(%in: f32, %in_69: f32, %out: f32):
      %263 = arith.addf %in, %in_69 : f32
      linalg.yield %263 : f32
    } -> tensor<?x8x16xf32>
    %collapsed_40 = tensor.collapse_shape %182 [[0, 1], [2]] : tensor<?x8x16xf32> into tensor<?x16xf32>
    %183 = tensor.empty(%139) : tensor<?x48xf32>
    %184 = linalg.fill ins(%cst_0 : f32) outs(%183 : tensor<?x48xf32>) -> tensor<?x48xf32>
    %185 = linalg.matmul ins(%collapsed_40, %arg17 : tensor<?x16xf32>, tensor<16x48xf32>) outs(%184 : tensor<?x48xf32>) -> tensor<?x48xf32>
    cf.assert %60, "negative values not allowed in new dimensions"
    %186 = linalg.generic {indexing_maps = [#map16, #map1], iterator_types = ["parallel", "parallel"]} ins(%arg18 : tensor<48xf32>) outs(%62 : tensor<?x48xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<?x48xf32>
    cf.assert %145, "mismatched size for broadcast"
    %187 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%185, %186 : tensor<?x48xf32>, tensor<?x48xf32>) outs(%183 : tensor<?x48xf32>) {
    ^bb0(%in: f32, %in_69: f32, %out: f32):
      %263 = arith.addf %in, %in_69 : f32
      linalg.yield %263 : f32
    } -> tensor<?x48xf32>
    %expanded_41 = tensor.expand_shape %187 [[0, 1], [2]] output_shape [%147, 8, 48] : tensor<?x48xf32> into tensor<?x8x48xf32>
    %extracted_slice_42 = tensor.extract_slice %expanded_41[0, 0, 0] [%147, 8, 16] [1, 1, 1] : tensor<?x8x48xf32> to tensor<?x8x16xf32>
    %extracted_slice_43 = tensor.extract_slice %expanded_41[0, 0, 16] [%147, 8, 16] [1, 1, 1] : tensor<?x8x48xf32> to tensor<?x8x16xf32>
    %extracted_slice_44 = tensor.extract_slice %expanded_41[0, 0, 32] [%147, 8, 16] [1, 1, 1] : tensor<?x8x48xf32> to tensor<?x8x16xf32>
    cf.assert %15, "must have at most one inferred (negative) dimension"
    %188 = arith.index_cast %147 : index to i64
    %189 = arith.muli %188, %c128_i64 : i64
    %190 = arith.divsi %189, %67 : i64
    %191 = arith.select %11, %190, %0 : i64
    %from_elements_45 = tensor.from_elements %191, %c8_i64, %190, %c4_i64 : tensor<4xi64>
    %reshape_46 = tensor.reshape %extracted_slice_43(%from_elements_45) : (tensor<?x8x16xf32>, tensor<4xi64>) -> tensor<?x8x4x4xf32>
    %192 = arith.index_cast %191 : i64 to index
    cf.assert %15, "must have at most one inferred (negative) dimension"
    %reshape_47 = tensor.reshape %extracted_slice_44(%from_elements_45) : (tensor<?x8x16xf32>, tensor<4xi64>) -> tensor<?x8x4x4xf32>
    %193 = tensor.empty(%192) : tensor<?x4x8x4xf32>
    %transposed_48 = linalg.transpose ins(%reshape_47 : tensor<?x8x4x4xf32>) outs(%193 : tensor<?x4x8x4xf32>) permutation = [0, 2, 1, 3] 
    cf.assert %15, "must have at most one inferred (negative) dimension"
    %reshape_49 = tensor.reshape %extracted_slice_42(%from_elements_45) : (tensor<?x8x16xf32>, tensor<4xi64>) -> tensor<?x8x4x4xf32>
    %transposed_50 = linalg.transpose ins(%reshape_49 : tensor<?x8x4x4xf32>) outs(%193 : tensor<?x4x8x4xf32>) permutation = [0, 2, 1, 3] 
    %194 = tensor.empty(%192) : tensor<?x4x4x8xf32>
    %transposed_51 = linalg.transpose ins(%reshape_46 : tensor<?x8x4x4xf32>) outs(%194 : tensor<?x4x4x8xf32>) permutation = [0, 2, 3, 1] 
    cf.assert %1, "unimplemented: dynamic negative broadcast sizes"
    %195 = linalg.generic {indexing_maps = [#map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} outs(%75 : tensor<?x4x8x4xf32>) {
    ^bb0(%out: f32):
      %263 = linalg.index 0 : index
      %264 = linalg.index 1 : index
      %265 = linalg.index 2 : index
      %266 = linalg.index 3 : index
      %267 = arith.cmpi eq, %192, %c1 : index
      %268 = arith.select %267, %c0, %263 : index
      %extracted = tensor.extract %transposed_50[%268, %264, %265, %266] : tensor<?x4x8x4xf32>
      linalg.yield %extracted : f32
    } -> tensor<?x4x8x4xf32>
    %collapsed_52 = tensor.collapse_shape %195 [[0, 1], [2], [3]] : tensor<?x4x8x4xf32> into tensor<?x8x4xf32>
    cf.assert %1, "unimplemented: dynamic negative broadcast sizes"
    %196 = linalg.generic {indexing_maps = [#map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} outs(%77 : tensor<?x4x4x8xf32>) {
    ^bb0(%out: f32):
      %263 = linalg.index 0 : index
      %264 = linalg.index 1 : index
      %265 = linalg.index 2 : index
      %266 = linalg.index 3 : index
      %267 = arith.cmpi eq, %192, %c1 : index
      %268 = arith.select %267, %c0, %263 : index
      %extracted = tensor.extract %transposed_51[%268, %264, %265, %266] : tensor<?x4x4x8xf32>
      linalg.yield %extracted : f32
    } -> tensor<?x4x4x8xf32>
    %collapsed_53 = tensor.collapse_shape %196 [[0, 1], [2], [3]] : tensor<?x4x4x8xf32> into tensor<?x4x8xf32>
    %197 = linalg.batch_matmul ins(%collapsed_52, %collapsed_53 : tensor<?x8x4xf32>, tensor<?x4x8xf32>) outs(%81 : tensor<?x8x8xf32>) -> tensor<?x8x8xf32>
    %expanded_54 = tensor.expand_shape %197 [[0, 1], [2], [3]] output_shape [%83, 4, 8, 8] : tensor<?x8x8xf32> into tensor<?x4x8x8xf32>
    %198 = linalg.generic {indexing_maps = [#map8, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_54 : tensor<?x4x8x8xf32>) outs(%84 : tensor<?x4x8x8xf32>) {
    ^bb0(%in: f32, %out: f32):
      %263 = arith.mulf %in, %cst_10 : f32
      linalg.yield %263 : f32
    } -> tensor<?x4x8x8xf32>
    cf.assert %86, "mismatched size for broadcast"
    %199 = linalg.generic {indexing_maps = [#map8, #map18, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%198, %34 : tensor<?x4x8x8xf32>, tensor<?x1x8x8xf32>) outs(%84 : tensor<?x4x8x8xf32>) {
    ^bb0(%in: f32, %in_69: f32, %out: f32):
      %263 = arith.addf %in, %in_69 : f32
      linalg.yield %263 : f32
    } -> tensor<?x4x8x8xf32>
    %200:2 = linalg.generic {indexing_maps = [#map8, #map19, #map19], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%199 : tensor<?x4x8x8xf32>) outs(%91, %89 : tensor<?x4x8xf32>, tensor<?x4x8xi64>) {
    ^bb0(%in: f32, %out: f32, %out_69: i64):
      %263 = linalg.index 3 : index
      %264 = arith.index_cast %263 : index to i64
      %265 = arith.maximumf %in, %out : f32
      %266 = arith.cmpf ogt, %in, %out : f32
      %267 = arith.select %266, %264, %out_69 : i64
      linalg.yield %265, %267 : f32, i64
    } -> (tensor<?x4x8xf32>, tensor<?x4x8xi64>)
    %expanded_55 = tensor.expand_shape %200#0 [[0], [1], [2, 3]] output_shape [%83, 4, 8, 1] : tensor<?x4x8xf32> into tensor<?x4x8x1xf32>
    %201 = linalg.generic {indexing_maps = [#map8, #map7, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%199, %expanded_55 : tensor<?x4x8x8xf32>, tensor<?x4x8x1xf32>) outs(%84 : tensor<?x4x8x8xf32>) {
    ^bb0(%in: f32, %in_69: f32, %out: f32):
      %263 = arith.subf %in, %in_69 : f32
      linalg.yield %263 : f32
    } -> tensor<?x4x8x8xf32>
    %202 = linalg.generic {indexing_maps = [#map8, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%201 : tensor<?x4x8x8xf32>) outs(%84 : tensor<?x4x8x8xf32>) {
    ^bb0(%in: f32, %out: f32):
      %263 = math.exp %in : f32
      linalg.yield %263 : f32
    } -> tensor<?x4x8x8xf32>
    %203 = linalg.generic {indexing_maps = [#map8, #map7], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%202 : tensor<?x4x8x8xf32>) outs(%96 : tensor<?x4x8x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %263 = arith.addf %in, %out : f32
      linalg.yield %263 : f32
    } -> tensor<?x4x8x1xf32>
    %204 = linalg.generic {indexing_maps = [#map8, #map7, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%202, %203 : tensor<?x4x8x8xf32>, tensor<?x4x8x1xf32>) outs(%84 : tensor<?x4x8x8xf32>) {
    ^bb0(%in: f32, %in_69: f32, %out: f32):
      %263 = arith.divf %in, %in_69 : f32
      linalg.yield %263 : f32
    } -> tensor<?x4x8x8xf32>
    cf.assert %1, "unimplemented: dynamic negative broadcast sizes"
    %205 = linalg.generic {indexing_maps = [#map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} outs(%99 : tensor<?x4x8x8xf32>) {
    ^bb0(%out: f32):
      %263 = linalg.index 0 : index
      %264 = linalg.index 1 : index
      %265 = linalg.index 2 : index
      %266 = linalg.index 3 : index
      %267 = arith.cmpi eq, %83, %c1 : index
      %268 = arith.select %267, %c0, %263 : index
      %extracted = tensor.extract %204[%268, %264, %265, %266] : tensor<?x4x8x8xf32>
      linalg.yield %extracted : f32
    } -> tensor<?x4x8x8xf32>
    %collapsed_56 = tensor.collapse_shape %205 [[0, 1], [2], [3]] : tensor<?x4x8x8xf32> into tensor<?x8x8xf32>
    cf.assert %1, "unimplemented: dynamic negative broadcast sizes"
    %206 = linalg.generic {indexing_maps = [#map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} outs(%75 : tensor<?x4x8x4xf32>) {
    ^bb0(%out: f32):
      %263 = linalg.index 0 : index
      %264 = linalg.index 1 : index
      %265 = linalg.index 2 : index
      %266 = linalg.index 3 : index
      %267 = arith.cmpi eq, %192, %c1 : index
      %268 = arith.select %267, %c0, %263 : index
      %extracted = tensor.extract %transposed_48[%268, %264, %265, %266] : tensor<?x4x8x4xf32>
      linalg.yield %extracted : f32
    } -> tensor<?x4x8x4xf32>
    %collapsed_57 = tensor.collapse_shape %206 [[0, 1], [2], [3]] : tensor<?x4x8x4xf32> into tensor<?x8x4xf32>
    %207 = linalg.batch_matmul ins(%collapsed_56, %collapsed_57 : tensor<?x8x8xf32>, tensor<?x8x4xf32>) outs(%103 : tensor<?x8x4xf32>) -> tensor<?x8x4xf32>
    %expanded_58 = tensor.expand_shape %207 [[0, 1], [2], [3]] output_shape [%83, 4, 8, 4] : tensor<?x8x4xf32> into tensor<?x4x8x4xf32>
    %transposed_59 = linalg.transpose ins(%expanded_58 : tensor<?x4x8x4xf32>) outs(%105 : tensor<?x8x4x4xf32>) permutation = [0, 2, 1, 3] 
    %collapsed_60 = tensor.collapse_shape %transposed_59 [[0, 1], [2, 3]] : tensor<?x8x4x4xf32> into tensor<?x16xf32>
    %208 = linalg.matmul ins(%collapsed_60, %arg19 : tensor<?x16xf32>, tensor<16x16xf32>) outs(%108 : tensor<?x16xf32>) -> tensor<?x16xf32>
    cf.assert %60, "negative values not allowed in new dimensions"
    %209 = linalg.generic {indexing_maps = [#map16, #map1], iterator_types = ["parallel", "parallel"]} ins(%arg20 : tensor<16xf32>) outs(%110 : tensor<?x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<?x16xf32>
    cf.assert %112, "mismatched size for broadcast"
    %210 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%208, %209 : tensor<?x16xf32>, tensor<?x16xf32>) outs(%107 : tensor<?x16xf32>) {
    ^bb0(%in: f32, %in_69: f32, %out: f32):
      %263 = arith.addf %in, %in_69 : f32
      linalg.yield %263 : f32
    } -> tensor<?x16xf32>
    %expanded_61 = tensor.expand_shape %210 [[0, 1], [2]] output_shape [%114, 8, 16] : tensor<?x16xf32> into tensor<?x8x16xf32>
    %211 = linalg.generic {indexing_maps = [#map3, #map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_61, %166 : tensor<?x8x16xf32>, tensor<?x8x16xf32>) outs(%116 : tensor<?x8x16xf32>) {
    ^bb0(%in: f32, %in_69: f32, %out: f32):
      %263 = arith.addf %in, %in_69 : f32
      linalg.yield %263 : f32
    } -> tensor<?x8x16xf32>
    %212 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%211 : tensor<?x8x16xf32>) outs(%118 : tensor<?x8x16xf64>) {
    ^bb0(%in: f32, %out: f64):
      %263 = arith.extf %in : f32 to f64
      linalg.yield %263 : f64
    } -> tensor<?x8x16xf64>
    %213 = linalg.generic {indexing_maps = [#map3, #map13], iterator_types = ["parallel", "parallel", "reduction"]} ins(%212 : tensor<?x8x16xf64>) outs(%121 : tensor<?x8x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %263 = arith.addf %in, %out : f64
      linalg.yield %263 : f64
    } -> tensor<?x8x1xf64>
    %214 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%213 : tensor<?x8x1xf64>) outs(%120 : tensor<?x8x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %263 = arith.divf %in, %cst_8 : f64
      linalg.yield %263 : f64
    } -> tensor<?x8x1xf64>
    %215 = linalg.generic {indexing_maps = [#map3, #map13, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%212, %214 : tensor<?x8x16xf64>, tensor<?x8x1xf64>) outs(%118 : tensor<?x8x16xf64>) {
    ^bb0(%in: f64, %in_69: f64, %out: f64):
      %263 = arith.subf %in, %in_69 : f64
      linalg.yield %263 : f64
    } -> tensor<?x8x16xf64>
    %216 = linalg.generic {indexing_maps = [#map3, #map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%215, %215 : tensor<?x8x16xf64>, tensor<?x8x16xf64>) outs(%118 : tensor<?x8x16xf64>) {
    ^bb0(%in: f64, %in_69: f64, %out: f64):
      %263 = arith.mulf %in, %in_69 : f64
      linalg.yield %263 : f64
    } -> tensor<?x8x16xf64>
    %217 = linalg.generic {indexing_maps = [#map3, #map13], iterator_types = ["parallel", "parallel", "reduction"]} ins(%216 : tensor<?x8x16xf64>) outs(%121 : tensor<?x8x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %263 = arith.addf %in, %out : f64
      linalg.yield %263 : f64
    } -> tensor<?x8x1xf64>
    %218 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%217 : tensor<?x8x1xf64>) outs(%120 : tensor<?x8x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %263 = arith.divf %in, %cst_8 : f64
      linalg.yield %263 : f64
    } -> tensor<?x8x1xf64>
    %219 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%218 : tensor<?x8x1xf64>) outs(%128 : tensor<?x8x1xf32>) {
    ^bb0(%in: f64, %out: f32):
      %263 = arith.truncf %in : f64 to f32
      linalg.yield %263 : f32
    } -> tensor<?x8x1xf32>
    %220 = linalg.generic {indexing_maps = [#map3, #map13], iterator_types = ["parallel", "parallel", "reduction"]} ins(%211 : tensor<?x8x16xf32>) outs(%130 : tensor<?x8x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %263 = arith.addf %in, %out : f32
      linalg.yield %263 : f32
    } -> tensor<?x8x1xf32>
    %221 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%220 : tensor<?x8x1xf32>) outs(%128 : tensor<?x8x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %263 = arith.divf %in, %cst_9 : f32
      linalg.yield %263 : f32
    } -> tensor<?x8x1xf32>
    %222 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%219 : tensor<?x8x1xf32>) outs(%128 : tensor<?x8x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %263 = arith.truncf %cst_7 : f64 to f32
      %264 = arith.addf %in, %263 : f32
      linalg.yield %264 : f32
    } -> tensor<?x8x1xf32>
    %223 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%222 : tensor<?x8x1xf32>) outs(%128 : tensor<?x8x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %263 = math.rsqrt %in : f32
      linalg.yield %263 : f32
    } -> tensor<?x8x1xf32>
    %224 = linalg.generic {indexing_maps = [#map3, #map13, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%211, %221 : tensor<?x8x16xf32>, tensor<?x8x1xf32>) outs(%116 : tensor<?x8x16xf32>) {
    ^bb0(%in: f32, %in_69: f32, %out: f32):
      %263 = arith.subf %in, %in_69 : f32
      linalg.yield %263 : f32
    } -> tensor<?x8x16xf32>
    %225 = linalg.generic {indexing_maps = [#map3, #map13, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%224, %223 : tensor<?x8x16xf32>, tensor<?x8x1xf32>) outs(%116 : tensor<?x8x16xf32>) {
    ^bb0(%in: f32, %in_69: f32, %out: f32):
      %263 = arith.mulf %in, %in_69 : f32
      linalg.yield %263 : f32
    } -> tensor<?x8x16xf32>
    %226 = linalg.generic {indexing_maps = [#map3, #map14, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%225, %arg21 : tensor<?x8x16xf32>, tensor<16xf32>) outs(%116 : tensor<?x8x16xf32>) {
    ^bb0(%in: f32, %in_69: f32, %out: f32):
      %263 = arith.mulf %in, %in_69 : f32
      linalg.yield %263 : f32
    } -> tensor<?x8x16xf32>
    %227 = linalg.generic {indexing_maps = [#map3, #map14, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%226, %arg22 : tensor<?x8x16xf32>, tensor<16xf32>) outs(%116 : tensor<?x8x16xf32>) {
    ^bb0(%in: f32, %in_69: f32, %out: f32):
      %263 = arith.addf %in, %in_69 : f32
      linalg.yield %263 : f32
    } -> tensor<?x8x16xf32>
    %collapsed_62 = tensor.collapse_shape %227 [[0, 1], [2]] : tensor<?x8x16xf32> into tensor<?x16xf32>
    %228 = linalg.matmul ins(%collapsed_62, %arg23 : tensor<?x16xf32>, tensor<16x64xf32>) outs(%141 : tensor<?x64xf32>) -> tensor<?x64xf32>
    cf.assert %60, "negative values not allowed in new dimensions"
    %229 = linalg.generic {indexing_maps = [#map16, #map1], iterator_types = ["parallel", "parallel"]} ins(%arg24 : tensor<64xf32>) outs(%143 : tensor<?x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<?x64xf32>
    cf.assert %145, "mismatched size for broadcast"
    %230 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%228, %229 : tensor<?x64xf32>, tensor<?x64xf32>) outs(%140 : tensor<?x64xf32>) {
    ^bb0(%in: f32, %in_69: f32, %out: f32):
      %263 = arith.addf %in, %in_69 : f32
      linalg.yield %263 : f32
    } -> tensor<?x64xf32>
    %expanded_63 = tensor.expand_shape %230 [[0, 1], [2]] output_shape [%147, 8, 64] : tensor<?x64xf32> into tensor<?x8x64xf32>
    %231 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_63 : tensor<?x8x64xf32>) outs(%148 : tensor<?x8x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %263 = arith.mulf %in, %cst_10 : f32
      linalg.yield %263 : f32
    } -> tensor<?x8x64xf32>
    %232 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_63 : tensor<?x8x64xf32>) outs(%148 : tensor<?x8x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %263 = math.fpowi %in, %c3_i64 : f32, i64
      linalg.yield %263 : f32
    } -> tensor<?x8x64xf32>
    %233 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%232 : tensor<?x8x64xf32>) outs(%148 : tensor<?x8x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %263 = arith.truncf %cst_6 : f64 to f32
      %264 = arith.mulf %in, %263 : f32
      linalg.yield %264 : f32
    } -> tensor<?x8x64xf32>
    %234 = linalg.generic {indexing_maps = [#map3, #map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_63, %233 : tensor<?x8x64xf32>, tensor<?x8x64xf32>) outs(%148 : tensor<?x8x64xf32>) {
    ^bb0(%in: f32, %in_69: f32, %out: f32):
      %263 = arith.addf %in, %in_69 : f32
      linalg.yield %263 : f32
    } -> tensor<?x8x64xf32>
    %235 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%234 : tensor<?x8x64xf32>) outs(%148 : tensor<?x8x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %263 = arith.truncf %cst_5 : f64 to f32
      %264 = arith.mulf %in, %263 : f32
      linalg.yield %264 : f32
    } -> tensor<?x8x64xf32>
    %236 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%235 : tensor<?x8x64xf32>) outs(%148 : tensor<?x8x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %263 = math.tanh %in : f32
      linalg.yield %263 : f32
    } -> tensor<?x8x64xf32>
    %237 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%236 : tensor<?x8x64xf32>) outs(%148 : tensor<?x8x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %263 = arith.addf %in, %cst_11 : f32
      linalg.yield %263 : f32
    } -> tensor<?x8x64xf32>
    %238 = linalg.generic {indexing_maps = [#map3, #map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%231, %237 : tensor<?x8x64xf32>, tensor<?x8x64xf32>) outs(%148 : tensor<?x8x64xf32>) {
    ^bb0(%in: f32, %in_69: f32, %out: f32):
      %263 = arith.mulf %in, %in_69 : f32
      linalg.yield %263 : f32
    } -> tensor<?x8x64xf32>
    %collapsed_64 = tensor.collapse_shape %238 [[0, 1], [2]] : tensor<?x8x64xf32> into tensor<?x64xf32>
    %239 = linalg.matmul ins(%collapsed_64, %arg25 : tensor<?x64xf32>, tensor<64x16xf32>) outs(%159 : tensor<?x16xf32>) -> tensor<?x16xf32>
    cf.assert %60, "negative values not allowed in new dimensions"
    %240 = linalg.generic {indexing_maps = [#map16, #map1], iterator_types = ["parallel", "parallel"]} ins(%arg26 : tensor<16xf32>) outs(%110 : tensor<?x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<?x16xf32>
    cf.assert %162, "mismatched size for broadcast"
    %241 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%239, %240 : tensor<?x16xf32>, tensor<?x16xf32>) outs(%158 : tensor<?x16xf32>) {
    ^bb0(%in: f32, %in_69: f32, %out: f32):
      %263 = arith.addf %in, %in_69 : f32
      linalg.yield %263 : f32
    } -> tensor<?x16xf32>
    %expanded_65 = tensor.expand_shape %241 [[0, 1], [2]] output_shape [%164, 8, 16] : tensor<?x16xf32> into tensor<?x8x16xf32>
    cf.assert %165, "mismatched size for broadcast"
    %242 = linalg.generic {indexing_maps = [#map3, #map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%211, %expanded_65 : tensor<?x8x16xf32>, tensor<?x8x16xf32>) outs(%116 : tensor<?x8x16xf32>) {
    ^bb0(%in: f32, %in_69: f32, %out: f32):
      %263 = arith.addf %in, %in_69 : f32
      linalg.yield %263 : f32
    } -> tensor<?x8x16xf32>
    %243 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%242 : tensor<?x8x16xf32>) outs(%118 : tensor<?x8x16xf64>) {
    ^bb0(%in: f32, %out: f64):
      %263 = arith.extf %in : f32 to f64
      linalg.yield %263 : f64
    } -> tensor<?x8x16xf64>
    %244 = linalg.generic {indexing_maps = [#map3, #map13], iterator_types = ["parallel", "parallel", "reduction"]} ins(%243 : tensor<?x8x16xf64>) outs(%121 : tensor<?x8x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %263 = arith.addf %in, %out : f64
      linalg.yield %263 : f64
    } -> tensor<?x8x1xf64>
    %245 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%244 : tensor<?x8x1xf64>) outs(%120 : tensor<?x8x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %263 = arith.divf %in, %cst_8 : f64
      linalg.yield %263 : f64
    } -> tensor<?x8x1xf64>
    %246 = linalg.generic {indexing_maps = [#map3, #map13, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%243, %245 : tensor<?x8x16xf64>, tensor<?x8x1xf64>) outs(%118 : tensor<?x8x16xf64>) {
    ^bb0(%in: f64, %in_69: f64, %out: f64):
      %263 = arith.subf %in, %in_69 : f64
      linalg.yield %263 : f64
    } -> tensor<?x8x16xf64>
    %247 = linalg.generic {indexing_maps = [#map3, #map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%246, %246 : tensor<?x8x16xf64>, tensor<?x8x16xf64>) outs(%118 : tensor<?x8x16xf64>) {
    ^bb0(%in: f64, %in_69: f64, %out: f64):
      %263 = arith.mulf %in, %in_69 : f64
      linalg.yield %263 : f64
    } -> tensor<?x8x16xf64>
    %248 = linalg.generic {indexing_maps = [#map3, #map13], iterator_types = ["parallel", "parallel", "reduction"]} ins(%247 : tensor<?x8x16xf64>) outs(%121 : tensor<?x8x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %263 = arith.addf %in, %out : f64
      linalg.yield %263 : f64
    } -> tensor<?x8x1xf64>
    %249 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%248 : tensor<?x8x1xf64>) outs(%120 : tensor<?x8x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %263 = arith.divf %in, %cst_8 : f64
      linalg.yield %263 : f64
    } -> tensor<?x8x1xf64>
    %250 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%249 : tensor<?x8x1xf64>) outs(%128 : tensor<?x8x1xf32>) {
    ^bb0(%in: f64, %out: f32):
      %263 = arith.truncf %in : f64 to f32
      linalg.yield %263 : f32
    } -> tensor<?x8x1xf32>
    %251 = linalg.generic {indexing_maps = [#map3, #map13], iterator_types = ["parallel", "parallel", "reduction"]} ins(%242 : tensor<?x8x16xf32>) outs(%130 : tensor<?x8x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %263 = arith.addf %in, %out : f32
      linalg.yield %263 : f32
    } -> tensor<?x8x1xf32>
    %252 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%251 : tensor<?x8x1xf32>) outs(%128 : tensor<?x8x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %263 = arith.divf %in, %cst_9 : f32
      linalg.yield %263 : f32
    } -> tensor<?x8x1xf32>
    %253 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%250 : tensor<?x8x1xf32>) outs(%128 : tensor<?x8x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %263 = arith.truncf %cst_7 : f64 to f32
      %264 = arith.addf %in, %263 : f32
      linalg.yield %264 : f32
    } -> tensor<?x8x1xf32>
    %254 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%253 : tensor<?x8x1xf32>) outs(%128 : tensor<?x8x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %263 = math.rsqrt %in : f32
      linalg.yield %263 : f32
    } -> tensor<?x8x1xf32>
    %255 = linalg.generic {indexing_maps = [#map3, #map13, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%242, %252 : tensor<?x8x16xf32>, tensor<?x8x1xf32>) outs(%116 : tensor<?x8x16xf32>) {
    ^bb0(%in: f32, %in_69: f32, %out: f32):
      %263 = arith.subf %in, %in_69 : f32
      linalg.yield %263 : f32
    } -> tensor<?x8x16xf32>
    %256 = linalg.generic {indexing_maps = [#map3, #map13, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%255, %254 : tensor<?x8x16xf32>, tensor<?x8x1xf32>) outs(%116 : tensor<?x8x16xf32>) {
    ^bb0(%in: f32, %in_69: f32, %out: f32):
      %263 = arith.mulf %in, %in_69 : f32
      linalg.yield %263 : f32
    } -> tensor<?x8x16xf32>
    %257 = linalg.generic {indexing_maps = [#map3, #map14, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%256, %arg27 : tensor<?x8x16xf32>, tensor<16xf32>) outs(%116 : tensor<?x8x16xf32>) {
    ^bb0(%in: f32, %in_69: f32, %out: f32):
      %263 = arith.mulf %in, %in_69 : f32
      linalg.yield %263 : f32
    } -> tensor<?x8x16xf32>
    %258 = linalg.generic {indexing_maps = [#map3, #map14, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%257, %arg28 : tensor<?x8x16xf32>, tensor<16xf32>) outs(%116 : tensor<?x8x16xf32>) {
    ^bb0(%in: f32, %in_69: f32, %out: f32):
      %263 = arith.addf %in, %in_69 : f32
      linalg.yield %263 : f32
    } -> tensor<?x8x16xf32>
    %259 = tensor.empty() : tensor<16x101xf32>
    %transposed_66 = linalg.transpose ins(%arg1 : tensor<101x16xf32>) outs(%259 : tensor<16x101xf32>) permutation = [1, 0] 
    %collapsed_67 = tensor.collapse_shape %258 [[0, 1], [2]] : tensor<?x8x16xf32> into tensor<?x16xf32>
    %260 = tensor.empty(%139) : tensor<?x101xf32>
    %261 = linalg.fill ins(%cst_0 : f32) outs(%260 : tensor<?x101xf32>) -> tensor<?x101xf32>
    %262 = linalg.matmul ins(%collapsed_67, %transposed_66 : tensor<?x16xf32>, tensor<16x101xf32>) outs(%261 : tensor<?x101xf32>) -> tensor<?x101xf32>
    %expanded_68 = tensor.expand_shape %262 [[0, 1], [2]] output_shape [%147, 8, 101] : tensor<?x101xf32> into tensor<?x8x101xf32>
    return %expanded_68 : tensor<?x8x101xf32>
  }
}
