#map = affine_map<(d0, d1, d2) -> (d0, d1)>
#map1 = affine_map<(d0, d1, d2) -> (d0, d1, d2)>
#map2 = affine_map<(d0, d1, d2) -> (d1, d2)>
#map3 = affine_map<(d0, d1, d2) -> (d0, d1, 0)>
#map4 = affine_map<(d0, d1, d2) -> (d2)>
#map5 = affine_map<(d0, d1) -> (d1)>
#map6 = affine_map<(d0, d1) -> (d0, d1)>
#map7 = affine_map<(d0) -> (d0)>
#map8 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>
#map9 = affine_map<(d0, d1) -> (d0, 0)>
#map10 = affine_map<(d0, d1, d2, d3) -> (d2, d3)>
#map11 = affine_map<(d0, d1, d2, d3) -> ()>
#map12 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2)>
#map13 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, 0)>
#map14 = affine_map<(d0, d1) -> (d0)>
#map15 = affine_map<(d0) -> ()>
#map16 = affine_map<() -> ()>
#map17 = affine_map<(d0, d1) -> ()>
#map18 = affine_map<(d0, d1, d2) -> (d0, d2)>
#map19 = affine_map<(d0, d1) -> (0, d1)>
#map20 = affine_map<(d0, d1, d2) -> (0, d1, d2)>
module {
  func.func @main(%arg0: tensor<16x6xi64> {dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [shard(0), replicate, replicate]>, dist.microbatch = 0 : i64}, %arg1: tensor<16x6xi64> {dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [shard(0), replicate, replicate]>, dist.microbatch = 0 : i64}, %arg2: tensor<6x16xf32> {dist.fsdp = "dp", dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "positions"}, %arg3: tensor<37x16xf32> {dist.fsdp = "dp", dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "tokens.weight"}, %arg4: tensor<16xf32> {dist.fsdp = "dp", dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "blocks.0.attention_norm.weight"}, %arg5: tensor<16xf32> {dist.fsdp = "dp", dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "blocks.0.attention_norm.bias"}, %arg6: tensor<16x16xf32> {dist.fsdp = "dp", dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "blocks.0.query.weight"}, %arg7: tensor<16xf32> {dist.fsdp = "dp", dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "blocks.0.query.bias"}, %arg8: tensor<16x16xf32> {dist.fsdp = "dp", dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "blocks.0.key.weight"}, %arg9: tensor<16xf32> {dist.fsdp = "dp", dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "blocks.0.key.bias"}, %arg10: tensor<16x16xf32> {dist.fsdp = "dp", dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "blocks.0.value.weight"}, %arg11: tensor<16xf32> {dist.fsdp = "dp", dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "blocks.0.value.bias"}, %arg12: tensor<16x16xf32> {dist.fsdp = "dp", dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(1)]>, dist.name = "blocks.0.out.weight"}, %arg13: tensor<16xf32> {dist.fsdp = "dp", dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "blocks.0.out.bias"}, %arg14: tensor<16xf32> {dist.fsdp = "dp", dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "blocks.0.mlp_norm.weight"}, %arg15: tensor<16xf32> {dist.fsdp = "dp", dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "blocks.0.mlp_norm.bias"}, %arg16: tensor<64x16xf32> {dist.fsdp = "dp", dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "blocks.0.up.weight"}, %arg17: tensor<64xf32> {dist.fsdp = "dp", dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "blocks.0.up.bias"}, %arg18: tensor<16x64xf32> {dist.fsdp = "dp", dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(1)]>, dist.name = "blocks.0.down.weight"}, %arg19: tensor<16xf32> {dist.fsdp = "dp", dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "blocks.0.down.bias"}, %arg20: tensor<16xf32> {dist.fsdp = "dp", dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "blocks.1.attention_norm.weight"}, %arg21: tensor<16xf32> {dist.fsdp = "dp", dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "blocks.1.attention_norm.bias"}, %arg22: tensor<16x16xf32> {dist.fsdp = "dp", dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "blocks.1.query.weight"}, %arg23: tensor<16xf32> {dist.fsdp = "dp", dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "blocks.1.query.bias"}, %arg24: tensor<16x16xf32> {dist.fsdp = "dp", dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "blocks.1.key.weight"}, %arg25: tensor<16xf32> {dist.fsdp = "dp", dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "blocks.1.key.bias"}, %arg26: tensor<16x16xf32> {dist.fsdp = "dp", dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "blocks.1.value.weight"}, %arg27: tensor<16xf32> {dist.fsdp = "dp", dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "blocks.1.value.bias"}, %arg28: tensor<16x16xf32> {dist.fsdp = "dp", dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(1)]>, dist.name = "blocks.1.out.weight"}, %arg29: tensor<16xf32> {dist.fsdp = "dp", dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "blocks.1.out.bias"}, %arg30: tensor<16xf32> {dist.fsdp = "dp", dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "blocks.1.mlp_norm.weight"}, %arg31: tensor<16xf32> {dist.fsdp = "dp", dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "blocks.1.mlp_norm.bias"}, %arg32: tensor<64x16xf32> {dist.fsdp = "dp", dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "blocks.1.up.weight"}, %arg33: tensor<64xf32> {dist.fsdp = "dp", dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "blocks.1.up.bias"}, %arg34: tensor<16x64xf32> {dist.fsdp = "dp", dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(1)]>, dist.name = "blocks.1.down.weight"}, %arg35: tensor<16xf32> {dist.fsdp = "dp", dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "blocks.1.down.bias"}, %arg36: tensor<16xf32> {dist.fsdp = "dp", dist.layer = 2 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "blocks.2.attention_norm.weight"}, %arg37: tensor<16xf32> {dist.fsdp = "dp", dist.layer = 2 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "blocks.2.attention_norm.bias"}, %arg38: tensor<16x16xf32> {dist.fsdp = "dp", dist.layer = 2 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "blocks.2.query.weight"}, %arg39: tensor<16xf32> {dist.fsdp = "dp", dist.layer = 2 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "blocks.2.query.bias"}, %arg40: tensor<16x16xf32> {dist.fsdp = "dp", dist.layer = 2 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "blocks.2.key.weight"}, %arg41: tensor<16xf32> {dist.fsdp = "dp", dist.layer = 2 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "blocks.2.key.bias"}, %arg42: tensor<16x16xf32> {dist.fsdp = "dp", dist.layer = 2 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "blocks.2.value.weight"}, %arg43: tensor<16xf32> {dist.fsdp = "dp", dist.layer = 2 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "blocks.2.value.bias"}, %arg44: tensor<16x16xf32> {dist.fsdp = "dp", dist.layer = 2 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(1)]>, dist.name = "blocks.2.out.weight"}, %arg45: tensor<16xf32> {dist.fsdp = "dp", dist.layer = 2 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "blocks.2.out.bias"}, %arg46: tensor<16xf32> {dist.fsdp = "dp", dist.layer = 2 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "blocks.2.mlp_norm.weight"}, %arg47: tensor<16xf32> {dist.fsdp = "dp", dist.layer = 2 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "blocks.2.mlp_norm.bias"}, %arg48: tensor<64x16xf32> {dist.fsdp = "dp", dist.layer = 2 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "blocks.2.up.weight"}, %arg49: tensor<64xf32> {dist.fsdp = "dp", dist.layer = 2 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "blocks.2.up.bias"}, %arg50: tensor<16x64xf32> {dist.fsdp = "dp", dist.layer = 2 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(1)]>, dist.name = "blocks.2.down.weight"}, %arg51: tensor<16xf32> {dist.fsdp = "dp", dist.layer = 2 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "blocks.2.down.bias"}, %arg52: tensor<16xf32> {dist.fsdp = "dp", dist.layer = 3 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "blocks.3.attention_norm.weight"}, %arg53: tensor<16xf32> {dist.fsdp = "dp", dist.layer = 3 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "blocks.3.attention_norm.bias"}, %arg54: tensor<16x16xf32> {dist.fsdp = "dp", dist.layer = 3 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "blocks.3.query.weight"}, %arg55: tensor<16xf32> {dist.fsdp = "dp", dist.layer = 3 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "blocks.3.query.bias"}, %arg56: tensor<16x16xf32> {dist.fsdp = "dp", dist.layer = 3 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "blocks.3.key.weight"}, %arg57: tensor<16xf32> {dist.fsdp = "dp", dist.layer = 3 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "blocks.3.key.bias"}, %arg58: tensor<16x16xf32> {dist.fsdp = "dp", dist.layer = 3 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "blocks.3.value.weight"}, %arg59: tensor<16xf32> {dist.fsdp = "dp", dist.layer = 3 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "blocks.3.value.bias"}, %arg60: tensor<16x16xf32> {dist.fsdp = "dp", dist.layer = 3 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(1)]>, dist.name = "blocks.3.out.weight"}, %arg61: tensor<16xf32> {dist.fsdp = "dp", dist.layer = 3 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "blocks.3.out.bias"}, %arg62: tensor<16xf32> {dist.fsdp = "dp", dist.layer = 3 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "blocks.3.mlp_norm.weight"}, %arg63: tensor<16xf32> {dist.fsdp = "dp", dist.layer = 3 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "blocks.3.mlp_norm.bias"}, %arg64: tensor<64x16xf32> {dist.fsdp = "dp", dist.layer = 3 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "blocks.3.up.weight"}, %arg65: tensor<64xf32> {dist.fsdp = "dp", dist.layer = 3 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "blocks.3.up.bias"}, %arg66: tensor<16x64xf32> {dist.fsdp = "dp", dist.layer = 3 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(1)]>, dist.name = "blocks.3.down.weight"}, %arg67: tensor<16xf32> {dist.fsdp = "dp", dist.layer = 3 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "blocks.3.down.bias"}, %arg68: tensor<16xf32> {dist.fsdp = "dp", dist.layer = 3 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "norm.weight"}, %arg69: tensor<16xf32> {dist.fsdp = "dp", dist.layer = 3 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "norm.bias"}, %arg70: tensor<37x16xf32> {dist.fsdp = "dp", dist.layer = 3 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "head.weight"}) -> (tensor<f32> {dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.loss}, tensor<6x16xf32> {dist.fsdp = "dp", dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "positions", dist.updates = 2 : i64}, tensor<37x16xf32> {dist.fsdp = "dp", dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "tokens.weight", dist.updates = 3 : i64}, tensor<16xf32> {dist.fsdp = "dp", dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "blocks.0.attention_norm.weight", dist.updates = 4 : i64}, tensor<16xf32> {dist.fsdp = "dp", dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "blocks.0.attention_norm.bias", dist.updates = 5 : i64}, tensor<16x16xf32> {dist.fsdp = "dp", dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "blocks.0.query.weight", dist.updates = 6 : i64}, tensor<16xf32> {dist.fsdp = "dp", dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "blocks.0.query.bias", dist.updates = 7 : i64}, tensor<16x16xf32> {dist.fsdp = "dp", dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "blocks.0.key.weight", dist.updates = 8 : i64}, tensor<16xf32> {dist.fsdp = "dp", dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "blocks.0.key.bias", dist.updates = 9 : i64}, tensor<16x16xf32> {dist.fsdp = "dp", dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "blocks.0.value.weight", dist.updates = 10 : i64}, tensor<16xf32> {dist.fsdp = "dp", dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "blocks.0.value.bias", dist.updates = 11 : i64}, tensor<16x16xf32> {dist.fsdp = "dp", dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(1)]>, dist.name = "blocks.0.out.weight", dist.updates = 12 : i64}, tensor<16xf32> {dist.fsdp = "dp", dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "blocks.0.out.bias", dist.updates = 13 : i64}, tensor<16xf32> {dist.fsdp = "dp", dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "blocks.0.mlp_norm.weight", dist.updates = 14 : i64}, tensor<16xf32> {dist.fsdp = "dp", dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "blocks.0.mlp_norm.bias", dist.updates = 15 : i64}, tensor<64x16xf32> {dist.fsdp = "dp", dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "blocks.0.up.weight", dist.updates = 16 : i64}, tensor<64xf32> {dist.fsdp = "dp", dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "blocks.0.up.bias", dist.updates = 17 : i64}, tensor<16x64xf32> {dist.fsdp = "dp", dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(1)]>, dist.name = "blocks.0.down.weight", dist.updates = 18 : i64}, tensor<16xf32> {dist.fsdp = "dp", dist.layer = 0 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "blocks.0.down.bias", dist.updates = 19 : i64}, tensor<16xf32> {dist.fsdp = "dp", dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "blocks.1.attention_norm.weight", dist.updates = 20 : i64}, tensor<16xf32> {dist.fsdp = "dp", dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "blocks.1.attention_norm.bias", dist.updates = 21 : i64}, tensor<16x16xf32> {dist.fsdp = "dp", dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "blocks.1.query.weight", dist.updates = 22 : i64}, tensor<16xf32> {dist.fsdp = "dp", dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "blocks.1.query.bias", dist.updates = 23 : i64}, tensor<16x16xf32> {dist.fsdp = "dp", dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "blocks.1.key.weight", dist.updates = 24 : i64}, tensor<16xf32> {dist.fsdp = "dp", dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "blocks.1.key.bias", dist.updates = 25 : i64}, tensor<16x16xf32> {dist.fsdp = "dp", dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "blocks.1.value.weight", dist.updates = 26 : i64}, tensor<16xf32> {dist.fsdp = "dp", dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "blocks.1.value.bias", dist.updates = 27 : i64}, tensor<16x16xf32> {dist.fsdp = "dp", dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(1)]>, dist.name = "blocks.1.out.weight", dist.updates = 28 : i64}, tensor<16xf32> {dist.fsdp = "dp", dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "blocks.1.out.bias", dist.updates = 29 : i64}, tensor<16xf32> {dist.fsdp = "dp", dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "blocks.1.mlp_norm.weight", dist.updates = 30 : i64}, tensor<16xf32> {dist.fsdp = "dp", dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "blocks.1.mlp_norm.bias", dist.updates = 31 : i64}, tensor<64x16xf32> {dist.fsdp = "dp", dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "blocks.1.up.weight", dist.updates = 32 : i64}, tensor<64xf32> {dist.fsdp = "dp", dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "blocks.1.up.bias", dist.updates = 33 : i64}, tensor<16x64xf32> {dist.fsdp = "dp", dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(1)]>, dist.name = "blocks.1.down.weight", dist.updates = 34 : i64}, tensor<16xf32> {dist.fsdp = "dp", dist.layer = 1 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "blocks.1.down.bias", dist.updates = 35 : i64}, tensor<16xf32> {dist.fsdp = "dp", dist.layer = 2 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "blocks.2.attention_norm.weight", dist.updates = 36 : i64}, tensor<16xf32> {dist.fsdp = "dp", dist.layer = 2 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "blocks.2.attention_norm.bias", dist.updates = 37 : i64}, tensor<16x16xf32> {dist.fsdp = "dp", dist.layer = 2 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "blocks.2.query.weight", dist.updates = 38 : i64}, tensor<16xf32> {dist.fsdp = "dp", dist.layer = 2 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "blocks.2.query.bias", dist.updates = 39 : i64}, tensor<16x16xf32> {dist.fsdp = "dp", dist.layer = 2 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "blocks.2.key.weight", dist.updates = 40 : i64}, tensor<16xf32> {dist.fsdp = "dp", dist.layer = 2 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "blocks.2.key.bias", dist.updates = 41 : i64}, tensor<16x16xf32> {dist.fsdp = "dp", dist.layer = 2 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "blocks.2.value.weight", dist.updates = 42 : i64}, tensor<16xf32> {dist.fsdp = "dp", dist.layer = 2 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "blocks.2.value.bias", dist.updates = 43 : i64}, tensor<16x16xf32> {dist.fsdp = "dp", dist.layer = 2 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(1)]>, dist.name = "blocks.2.out.weight", dist.updates = 44 : i64}, tensor<16xf32> {dist.fsdp = "dp", dist.layer = 2 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "blocks.2.out.bias", dist.updates = 45 : i64}, tensor<16xf32> {dist.fsdp = "dp", dist.layer = 2 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "blocks.2.mlp_norm.weight", dist.updates = 46 : i64}, tensor<16xf32> {dist.fsdp = "dp", dist.layer = 2 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "blocks.2.mlp_norm.bias", dist.updates = 47 : i64}, tensor<64x16xf32> {dist.fsdp = "dp", dist.layer = 2 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "blocks.2.up.weight", dist.updates = 48 : i64}, tensor<64xf32> {dist.fsdp = "dp", dist.layer = 2 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "blocks.2.up.bias", dist.updates = 49 : i64}, tensor<16x64xf32> {dist.fsdp = "dp", dist.layer = 2 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(1)]>, dist.name = "blocks.2.down.weight", dist.updates = 50 : i64}, tensor<16xf32> {dist.fsdp = "dp", dist.layer = 2 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "blocks.2.down.bias", dist.updates = 51 : i64}, tensor<16xf32> {dist.fsdp = "dp", dist.layer = 3 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "blocks.3.attention_norm.weight", dist.updates = 52 : i64}, tensor<16xf32> {dist.fsdp = "dp", dist.layer = 3 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "blocks.3.attention_norm.bias", dist.updates = 53 : i64}, tensor<16x16xf32> {dist.fsdp = "dp", dist.layer = 3 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "blocks.3.query.weight", dist.updates = 54 : i64}, tensor<16xf32> {dist.fsdp = "dp", dist.layer = 3 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "blocks.3.query.bias", dist.updates = 55 : i64}, tensor<16x16xf32> {dist.fsdp = "dp", dist.layer = 3 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "blocks.3.key.weight", dist.updates = 56 : i64}, tensor<16xf32> {dist.fsdp = "dp", dist.layer = 3 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "blocks.3.key.bias", dist.updates = 57 : i64}, tensor<16x16xf32> {dist.fsdp = "dp", dist.layer = 3 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "blocks.3.value.weight", dist.updates = 58 : i64}, tensor<16xf32> {dist.fsdp = "dp", dist.layer = 3 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "blocks.3.value.bias", dist.updates = 59 : i64}, tensor<16x16xf32> {dist.fsdp = "dp", dist.layer = 3 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(1)]>, dist.name = "blocks.3.out.weight", dist.updates = 60 : i64}, tensor<16xf32> {dist.fsdp = "dp", dist.layer = 3 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "blocks.3.out.bias", dist.updates = 61 : i64}, tensor<16xf32> {dist.fsdp = "dp", dist.layer = 3 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "blocks.3.mlp_norm.weight", dist.updates = 62 : i64}, tensor<16xf32> {dist.fsdp = "dp", dist.layer = 3 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "blocks.3.mlp_norm.bias", dist.updates = 63 : i64}, tensor<64x16xf32> {dist.fsdp = "dp", dist.layer = 3 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "blocks.3.up.weight", dist.updates = 64 : i64}, tensor<64xf32> {dist.fsdp = "dp", dist.layer = 3 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(0)]>, dist.name = "blocks.3.up.bias", dist.updates = 65 : i64}, tensor<16x64xf32> {dist.fsdp = "dp", dist.layer = 3 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, shard(1)]>, dist.name = "blocks.3.down.weight", dist.updates = 66 : i64}, tensor<16xf32> {dist.fsdp = "dp", dist.layer = 3 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "blocks.3.down.bias", dist.updates = 67 : i64}, tensor<16xf32> {dist.fsdp = "dp", dist.layer = 3 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "norm.weight", dist.updates = 68 : i64}, tensor<16xf32> {dist.fsdp = "dp", dist.layer = 3 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "norm.bias", dist.updates = 69 : i64}, tensor<37x16xf32> {dist.fsdp = "dp", dist.layer = 3 : i64, dist.layout = #dist.layout<#dist.mesh<[dp = 1, pp = 1, tp = 1]>, [replicate, replicate, replicate]>, dist.name = "head.weight", dist.updates = 70 : i64}) {
    %c-100_i64 = arith.constant -100 : i64
    %c0_i64 = arith.constant 0 : i64
    %c-1_i64 = arith.constant -1 : i64
    %c37 = arith.constant 37 : index
    %cst = arith.constant 0.000000e+00 : f64
    %cst_0 = arith.constant 0.000000e+00 : f32
    %cst_1 = arith.constant 0xFF800000 : f32
    %cst_2 = arith.constant 1.000000e+00 : f32
    %cst_3 = arith.constant 5.000000e-01 : f32
    %false = arith.constant false
    %cst_4 = arith.constant dense<-1.000000e+00> : tensor<f32>
    %cst_5 = arith.constant dense<0.000000e+00> : tensor<96x37xf32>
    %cst_6 = arith.constant dense<1.000000e+00> : tensor<f32>
    %cst_7 = arith.constant dense<0.000000e+00> : tensor<f32>
    %cst_8 = arith.constant dense<0xFF800000> : tensor<f32>
    %cst_9 = arith.constant 1.000000e-01 : f64
    %cst_10 = arith.constant 0.3989422804014327 : f64
    %cst_11 = arith.constant 0.70710678118654757 : f64
    %cst_12 = arith.constant 1.000000e-05 : f64
    %cst_13 = arith.constant 1.600000e+01 : f64
    %cst_14 = arith.constant 1.600000e+01 : f32
    %cst_15 = arith.constant 1.41421354 : f32
    %cst_16 = arith.constant -5.000000e-01 : f32
    %cst_17 = arith.constant dense<0> : tensor<i64>
    %0 = tensor.empty() : tensor<16x6x16xf32>
    %1 = linalg.generic {indexing_maps = [#map, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%arg0 : tensor<16x6xi64>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: i64, %out: f32):
      %803 = arith.index_cast %in : i64 to index
      %804 = linalg.index 2 : index
      %805 = arith.cmpi slt, %803, %c37 : index
      cf.assert %805, "index must be smaller than dim size"
      %806 = arith.cmpi sge, %in, %c0_i64 : i64
      cf.assert %806, "index must be larger or equal to 0"
      %extracted = tensor.extract %arg3[%803, %804] : tensor<37x16xf32>
      linalg.yield %extracted : f32
    } -> tensor<16x6x16xf32>
    %2 = linalg.generic {indexing_maps = [#map1, #map2, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%1, %arg2 : tensor<16x6x16xf32>, tensor<6x16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.addf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %3 = tensor.empty() : tensor<16x6x16xf64>
    %4 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%2 : tensor<16x6x16xf32>) outs(%3 : tensor<16x6x16xf64>) {
    ^bb0(%in: f32, %out: f64):
      %803 = arith.extf %in : f32 to f64
      linalg.yield %803 : f64
    } -> tensor<16x6x16xf64>
    %5 = tensor.empty() : tensor<16x6x1xf64>
    %6 = linalg.fill ins(%cst : f64) outs(%5 : tensor<16x6x1xf64>) -> tensor<16x6x1xf64>
    %7 = linalg.generic {indexing_maps = [#map1, #map3], iterator_types = ["parallel", "parallel", "reduction"]} ins(%4 : tensor<16x6x16xf64>) outs(%6 : tensor<16x6x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %803 = arith.addf %in, %out : f64
      linalg.yield %803 : f64
    } -> tensor<16x6x1xf64>
    %8 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%7 : tensor<16x6x1xf64>) outs(%5 : tensor<16x6x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %803 = arith.divf %in, %cst_13 : f64
      linalg.yield %803 : f64
    } -> tensor<16x6x1xf64>
    %9 = linalg.generic {indexing_maps = [#map1, #map3, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%4, %8 : tensor<16x6x16xf64>, tensor<16x6x1xf64>) outs(%3 : tensor<16x6x16xf64>) {
    ^bb0(%in: f64, %in_291: f64, %out: f64):
      %803 = arith.subf %in, %in_291 : f64
      linalg.yield %803 : f64
    } -> tensor<16x6x16xf64>
    %10 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%9, %9 : tensor<16x6x16xf64>, tensor<16x6x16xf64>) outs(%3 : tensor<16x6x16xf64>) {
    ^bb0(%in: f64, %in_291: f64, %out: f64):
      %803 = arith.mulf %in, %in_291 : f64
      linalg.yield %803 : f64
    } -> tensor<16x6x16xf64>
    %11 = linalg.generic {indexing_maps = [#map1, #map3], iterator_types = ["parallel", "parallel", "reduction"]} ins(%10 : tensor<16x6x16xf64>) outs(%6 : tensor<16x6x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %803 = arith.addf %in, %out : f64
      linalg.yield %803 : f64
    } -> tensor<16x6x1xf64>
    %12 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%11 : tensor<16x6x1xf64>) outs(%5 : tensor<16x6x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %803 = arith.divf %in, %cst_13 : f64
      linalg.yield %803 : f64
    } -> tensor<16x6x1xf64>
    %13 = tensor.empty() : tensor<16x6x1xf32>
    %14 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%12 : tensor<16x6x1xf64>) outs(%13 : tensor<16x6x1xf32>) {
    ^bb0(%in: f64, %out: f32):
      %803 = arith.truncf %in : f64 to f32
      linalg.yield %803 : f32
    } -> tensor<16x6x1xf32>
    %15 = linalg.fill ins(%cst_0 : f32) outs(%13 : tensor<16x6x1xf32>) -> tensor<16x6x1xf32>
    %16 = linalg.generic {indexing_maps = [#map1, #map3], iterator_types = ["parallel", "parallel", "reduction"]} ins(%2 : tensor<16x6x16xf32>) outs(%15 : tensor<16x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.addf %in, %out : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x1xf32>
    %17 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%16 : tensor<16x6x1xf32>) outs(%13 : tensor<16x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.divf %in, %cst_14 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x1xf32>
    %18 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%14 : tensor<16x6x1xf32>) outs(%13 : tensor<16x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_12 : f64 to f32
      %804 = arith.addf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<16x6x1xf32>
    %19 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%18 : tensor<16x6x1xf32>) outs(%13 : tensor<16x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = math.rsqrt %in : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x1xf32>
    %20 = linalg.generic {indexing_maps = [#map1, #map3, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%2, %17 : tensor<16x6x16xf32>, tensor<16x6x1xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %21 = linalg.generic {indexing_maps = [#map1, #map3, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%20, %19 : tensor<16x6x16xf32>, tensor<16x6x1xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.mulf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %22 = linalg.generic {indexing_maps = [#map1, #map4, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%21, %arg4 : tensor<16x6x16xf32>, tensor<16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.mulf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %23 = linalg.generic {indexing_maps = [#map1, #map4, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%22, %arg5 : tensor<16x6x16xf32>, tensor<16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.addf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %24 = tensor.empty() : tensor<16x16xf32>
    %transposed = linalg.transpose ins(%arg6 : tensor<16x16xf32>) outs(%24 : tensor<16x16xf32>) permutation = [1, 0] 
    %collapsed = tensor.collapse_shape %23 [[0, 1], [2]] : tensor<16x6x16xf32> into tensor<96x16xf32>
    %25 = tensor.empty() : tensor<96x16xf32>
    %26 = linalg.fill ins(%cst_0 : f32) outs(%25 : tensor<96x16xf32>) -> tensor<96x16xf32>
    %27 = linalg.matmul ins(%collapsed, %transposed : tensor<96x16xf32>, tensor<16x16xf32>) outs(%26 : tensor<96x16xf32>) -> tensor<96x16xf32>
    %28 = linalg.generic {indexing_maps = [#map5, #map6], iterator_types = ["parallel", "parallel"]} ins(%arg7 : tensor<16xf32>) outs(%25 : tensor<96x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<96x16xf32>
    %29 = linalg.generic {indexing_maps = [#map6, #map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%27, %28 : tensor<96x16xf32>, tensor<96x16xf32>) outs(%25 : tensor<96x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.addf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<96x16xf32>
    %expanded = tensor.expand_shape %29 [[0, 1], [2, 3]] output_shape [16, 6, 4, 4] : tensor<96x16xf32> into tensor<16x6x4x4xf32>
    %30 = tensor.empty() : tensor<16x4x6x4xf32>
    %transposed_18 = linalg.transpose ins(%expanded : tensor<16x6x4x4xf32>) outs(%30 : tensor<16x4x6x4xf32>) permutation = [0, 2, 1, 3] 
    %transposed_19 = linalg.transpose ins(%arg8 : tensor<16x16xf32>) outs(%24 : tensor<16x16xf32>) permutation = [1, 0] 
    %31 = linalg.matmul ins(%collapsed, %transposed_19 : tensor<96x16xf32>, tensor<16x16xf32>) outs(%26 : tensor<96x16xf32>) -> tensor<96x16xf32>
    %32 = linalg.generic {indexing_maps = [#map5, #map6], iterator_types = ["parallel", "parallel"]} ins(%arg9 : tensor<16xf32>) outs(%25 : tensor<96x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<96x16xf32>
    %33 = linalg.generic {indexing_maps = [#map6, #map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%31, %32 : tensor<96x16xf32>, tensor<96x16xf32>) outs(%25 : tensor<96x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.addf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<96x16xf32>
    %expanded_20 = tensor.expand_shape %33 [[0, 1], [2, 3]] output_shape [16, 6, 4, 4] : tensor<96x16xf32> into tensor<16x6x4x4xf32>
    %transposed_21 = linalg.transpose ins(%arg10 : tensor<16x16xf32>) outs(%24 : tensor<16x16xf32>) permutation = [1, 0] 
    %34 = linalg.matmul ins(%collapsed, %transposed_21 : tensor<96x16xf32>, tensor<16x16xf32>) outs(%26 : tensor<96x16xf32>) -> tensor<96x16xf32>
    %35 = linalg.generic {indexing_maps = [#map5, #map6], iterator_types = ["parallel", "parallel"]} ins(%arg11 : tensor<16xf32>) outs(%25 : tensor<96x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<96x16xf32>
    %36 = linalg.generic {indexing_maps = [#map6, #map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%34, %35 : tensor<96x16xf32>, tensor<96x16xf32>) outs(%25 : tensor<96x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.addf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<96x16xf32>
    %expanded_22 = tensor.expand_shape %36 [[0, 1], [2, 3]] output_shape [16, 6, 4, 4] : tensor<96x16xf32> into tensor<16x6x4x4xf32>
    %transposed_23 = linalg.transpose ins(%expanded_22 : tensor<16x6x4x4xf32>) outs(%30 : tensor<16x4x6x4xf32>) permutation = [0, 2, 1, 3] 
    %37 = tensor.empty() : tensor<6xi64>
    %38 = linalg.generic {indexing_maps = [#map7], iterator_types = ["parallel"]} outs(%37 : tensor<6xi64>) {
    ^bb0(%out: i64):
      %803 = linalg.index 0 : index
      %804 = arith.index_cast %803 : index to i64
      linalg.yield %804 : i64
    } -> tensor<6xi64>
    %39 = tensor.empty() : tensor<16x4x4x6xf32>
    %transposed_24 = linalg.transpose ins(%expanded_20 : tensor<16x6x4x4xf32>) outs(%39 : tensor<16x4x4x6xf32>) permutation = [0, 2, 3, 1] 
    %collapsed_25 = tensor.collapse_shape %transposed_18 [[0, 1], [2], [3]] : tensor<16x4x6x4xf32> into tensor<64x6x4xf32>
    %collapsed_26 = tensor.collapse_shape %transposed_24 [[0, 1], [2], [3]] : tensor<16x4x4x6xf32> into tensor<64x4x6xf32>
    %40 = tensor.empty() : tensor<64x6x6xf32>
    %41 = linalg.fill ins(%cst_0 : f32) outs(%40 : tensor<64x6x6xf32>) -> tensor<64x6x6xf32>
    %42 = linalg.batch_matmul ins(%collapsed_25, %collapsed_26 : tensor<64x6x4xf32>, tensor<64x4x6xf32>) outs(%41 : tensor<64x6x6xf32>) -> tensor<64x6x6xf32>
    %expanded_27 = tensor.expand_shape %42 [[0, 1], [2], [3]] output_shape [16, 4, 6, 6] : tensor<64x6x6xf32> into tensor<16x4x6x6xf32>
    %43 = tensor.empty() : tensor<16x4x6x6xf32>
    %44 = linalg.generic {indexing_maps = [#map8, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_27 : tensor<16x4x6x6xf32>) outs(%43 : tensor<16x4x6x6xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.mulf %in, %cst_3 : f32
      linalg.yield %803 : f32
    } -> tensor<16x4x6x6xf32>
    %expanded_28 = tensor.expand_shape %38 [[0, 1]] output_shape [6, 1] : tensor<6xi64> into tensor<6x1xi64>
    %45 = tensor.empty() : tensor<6x6xi1>
    %46 = linalg.generic {indexing_maps = [#map9, #map5, #map6], iterator_types = ["parallel", "parallel"]} ins(%expanded_28, %38 : tensor<6x1xi64>, tensor<6xi64>) outs(%45 : tensor<6x6xi1>) {
    ^bb0(%in: i64, %in_291: i64, %out: i1):
      %803 = arith.cmpi slt, %in, %in_291 : i64
      linalg.yield %803 : i1
    } -> tensor<6x6xi1>
    %47 = linalg.generic {indexing_maps = [#map10, #map11, #map8, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%46, %cst_8, %44 : tensor<6x6xi1>, tensor<f32>, tensor<16x4x6x6xf32>) outs(%43 : tensor<16x4x6x6xf32>) {
    ^bb0(%in: i1, %in_291: f32, %in_292: f32, %out: f32):
      %803 = arith.select %in, %in_291, %in_292 : f32
      linalg.yield %803 : f32
    } -> tensor<16x4x6x6xf32>
    %48 = tensor.empty() : tensor<16x4x6xi64>
    %49 = linalg.fill ins(%c0_i64 : i64) outs(%48 : tensor<16x4x6xi64>) -> tensor<16x4x6xi64>
    %50 = tensor.empty() : tensor<16x4x6xf32>
    %51 = linalg.fill ins(%cst_1 : f32) outs(%50 : tensor<16x4x6xf32>) -> tensor<16x4x6xf32>
    %52:2 = linalg.generic {indexing_maps = [#map8, #map12, #map12], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%47 : tensor<16x4x6x6xf32>) outs(%51, %49 : tensor<16x4x6xf32>, tensor<16x4x6xi64>) {
    ^bb0(%in: f32, %out: f32, %out_291: i64):
      %803 = linalg.index 3 : index
      %804 = arith.index_cast %803 : index to i64
      %805 = arith.maximumf %in, %out : f32
      %806 = arith.cmpf ogt, %in, %out : f32
      %807 = arith.select %806, %804, %out_291 : i64
      linalg.yield %805, %807 : f32, i64
    } -> (tensor<16x4x6xf32>, tensor<16x4x6xi64>)
    %expanded_29 = tensor.expand_shape %52#0 [[0], [1], [2, 3]] output_shape [16, 4, 6, 1] : tensor<16x4x6xf32> into tensor<16x4x6x1xf32>
    %53 = linalg.generic {indexing_maps = [#map8, #map13, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%47, %expanded_29 : tensor<16x4x6x6xf32>, tensor<16x4x6x1xf32>) outs(%43 : tensor<16x4x6x6xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x4x6x6xf32>
    %54 = linalg.generic {indexing_maps = [#map8, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%53 : tensor<16x4x6x6xf32>) outs(%43 : tensor<16x4x6x6xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = math.exp %in : f32
      linalg.yield %803 : f32
    } -> tensor<16x4x6x6xf32>
    %55 = tensor.empty() : tensor<16x4x6x1xf32>
    %56 = linalg.fill ins(%cst_0 : f32) outs(%55 : tensor<16x4x6x1xf32>) -> tensor<16x4x6x1xf32>
    %57 = linalg.generic {indexing_maps = [#map8, #map13], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%54 : tensor<16x4x6x6xf32>) outs(%56 : tensor<16x4x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.addf %in, %out : f32
      linalg.yield %803 : f32
    } -> tensor<16x4x6x1xf32>
    %58 = linalg.generic {indexing_maps = [#map8, #map13, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%54, %57 : tensor<16x4x6x6xf32>, tensor<16x4x6x1xf32>) outs(%43 : tensor<16x4x6x6xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.divf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x4x6x6xf32>
    %collapsed_30 = tensor.collapse_shape %58 [[0, 1], [2], [3]] : tensor<16x4x6x6xf32> into tensor<64x6x6xf32>
    %collapsed_31 = tensor.collapse_shape %transposed_23 [[0, 1], [2], [3]] : tensor<16x4x6x4xf32> into tensor<64x6x4xf32>
    %59 = tensor.empty() : tensor<64x6x4xf32>
    %60 = linalg.fill ins(%cst_0 : f32) outs(%59 : tensor<64x6x4xf32>) -> tensor<64x6x4xf32>
    %61 = linalg.batch_matmul ins(%collapsed_30, %collapsed_31 : tensor<64x6x6xf32>, tensor<64x6x4xf32>) outs(%60 : tensor<64x6x4xf32>) -> tensor<64x6x4xf32>
    %expanded_32 = tensor.expand_shape %61 [[0, 1], [2], [3]] output_shape [16, 4, 6, 4] : tensor<64x6x4xf32> into tensor<16x4x6x4xf32>
    %62 = tensor.empty() : tensor<16x6x4x4xf32>
    %transposed_33 = linalg.transpose ins(%expanded_32 : tensor<16x4x6x4xf32>) outs(%62 : tensor<16x6x4x4xf32>) permutation = [0, 2, 1, 3] 
    %transposed_34 = linalg.transpose ins(%arg12 : tensor<16x16xf32>) outs(%24 : tensor<16x16xf32>) permutation = [1, 0] 
    %collapsed_35 = tensor.collapse_shape %transposed_33 [[0, 1], [2, 3]] : tensor<16x6x4x4xf32> into tensor<96x16xf32>
    %63 = linalg.matmul ins(%collapsed_35, %transposed_34 : tensor<96x16xf32>, tensor<16x16xf32>) outs(%26 : tensor<96x16xf32>) -> tensor<96x16xf32>
    %64 = linalg.generic {indexing_maps = [#map5, #map6], iterator_types = ["parallel", "parallel"]} ins(%arg13 : tensor<16xf32>) outs(%25 : tensor<96x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<96x16xf32>
    %65 = linalg.generic {indexing_maps = [#map6, #map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%63, %64 : tensor<96x16xf32>, tensor<96x16xf32>) outs(%25 : tensor<96x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.addf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<96x16xf32>
    %expanded_36 = tensor.expand_shape %65 [[0, 1], [2]] output_shape [16, 6, 16] : tensor<96x16xf32> into tensor<16x6x16xf32>
    %66 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%2, %expanded_36 : tensor<16x6x16xf32>, tensor<16x6x16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.addf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %67 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%66 : tensor<16x6x16xf32>) outs(%3 : tensor<16x6x16xf64>) {
    ^bb0(%in: f32, %out: f64):
      %803 = arith.extf %in : f32 to f64
      linalg.yield %803 : f64
    } -> tensor<16x6x16xf64>
    %68 = linalg.generic {indexing_maps = [#map1, #map3], iterator_types = ["parallel", "parallel", "reduction"]} ins(%67 : tensor<16x6x16xf64>) outs(%6 : tensor<16x6x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %803 = arith.addf %in, %out : f64
      linalg.yield %803 : f64
    } -> tensor<16x6x1xf64>
    %69 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%68 : tensor<16x6x1xf64>) outs(%5 : tensor<16x6x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %803 = arith.divf %in, %cst_13 : f64
      linalg.yield %803 : f64
    } -> tensor<16x6x1xf64>
    %70 = linalg.generic {indexing_maps = [#map1, #map3, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%67, %69 : tensor<16x6x16xf64>, tensor<16x6x1xf64>) outs(%3 : tensor<16x6x16xf64>) {
    ^bb0(%in: f64, %in_291: f64, %out: f64):
      %803 = arith.subf %in, %in_291 : f64
      linalg.yield %803 : f64
    } -> tensor<16x6x16xf64>
    %71 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%70, %70 : tensor<16x6x16xf64>, tensor<16x6x16xf64>) outs(%3 : tensor<16x6x16xf64>) {
    ^bb0(%in: f64, %in_291: f64, %out: f64):
      %803 = arith.mulf %in, %in_291 : f64
      linalg.yield %803 : f64
    } -> tensor<16x6x16xf64>
    %72 = linalg.generic {indexing_maps = [#map1, #map3], iterator_types = ["parallel", "parallel", "reduction"]} ins(%71 : tensor<16x6x16xf64>) outs(%6 : tensor<16x6x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %803 = arith.addf %in, %out : f64
      linalg.yield %803 : f64
    } -> tensor<16x6x1xf64>
    %73 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%72 : tensor<16x6x1xf64>) outs(%5 : tensor<16x6x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %803 = arith.divf %in, %cst_13 : f64
      linalg.yield %803 : f64
    } -> tensor<16x6x1xf64>
    %74 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%73 : tensor<16x6x1xf64>) outs(%13 : tensor<16x6x1xf32>) {
    ^bb0(%in: f64, %out: f32):
      %803 = arith.truncf %in : f64 to f32
      linalg.yield %803 : f32
    } -> tensor<16x6x1xf32>
    %75 = linalg.generic {indexing_maps = [#map1, #map3], iterator_types = ["parallel", "parallel", "reduction"]} ins(%66 : tensor<16x6x16xf32>) outs(%15 : tensor<16x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.addf %in, %out : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x1xf32>
    %76 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%75 : tensor<16x6x1xf32>) outs(%13 : tensor<16x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.divf %in, %cst_14 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x1xf32>
    %77 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%74 : tensor<16x6x1xf32>) outs(%13 : tensor<16x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_12 : f64 to f32
      %804 = arith.addf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<16x6x1xf32>
    %78 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%77 : tensor<16x6x1xf32>) outs(%13 : tensor<16x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = math.rsqrt %in : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x1xf32>
    %79 = linalg.generic {indexing_maps = [#map1, #map3, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%66, %76 : tensor<16x6x16xf32>, tensor<16x6x1xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %80 = linalg.generic {indexing_maps = [#map1, #map3, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%79, %78 : tensor<16x6x16xf32>, tensor<16x6x1xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.mulf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %81 = linalg.generic {indexing_maps = [#map1, #map4, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%80, %arg14 : tensor<16x6x16xf32>, tensor<16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.mulf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %82 = linalg.generic {indexing_maps = [#map1, #map4, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%81, %arg15 : tensor<16x6x16xf32>, tensor<16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.addf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %83 = tensor.empty() : tensor<16x64xf32>
    %transposed_37 = linalg.transpose ins(%arg16 : tensor<64x16xf32>) outs(%83 : tensor<16x64xf32>) permutation = [1, 0] 
    %collapsed_38 = tensor.collapse_shape %82 [[0, 1], [2]] : tensor<16x6x16xf32> into tensor<96x16xf32>
    %84 = tensor.empty() : tensor<96x64xf32>
    %85 = linalg.fill ins(%cst_0 : f32) outs(%84 : tensor<96x64xf32>) -> tensor<96x64xf32>
    %86 = linalg.matmul ins(%collapsed_38, %transposed_37 : tensor<96x16xf32>, tensor<16x64xf32>) outs(%85 : tensor<96x64xf32>) -> tensor<96x64xf32>
    %87 = linalg.generic {indexing_maps = [#map5, #map6], iterator_types = ["parallel", "parallel"]} ins(%arg17 : tensor<64xf32>) outs(%84 : tensor<96x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<96x64xf32>
    %88 = linalg.generic {indexing_maps = [#map6, #map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%86, %87 : tensor<96x64xf32>, tensor<96x64xf32>) outs(%84 : tensor<96x64xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.addf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<96x64xf32>
    %expanded_39 = tensor.expand_shape %88 [[0, 1], [2]] output_shape [16, 6, 64] : tensor<96x64xf32> into tensor<16x6x64xf32>
    %89 = tensor.empty() : tensor<16x6x64xf32>
    %90 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_39 : tensor<16x6x64xf32>) outs(%89 : tensor<16x6x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.divf %in, %cst_15 : f32
      %804 = math.erf %803 : f32
      %805 = arith.addf %804, %cst_2 : f32
      %806 = arith.mulf %805, %cst_3 : f32
      %807 = arith.mulf %in, %806 : f32
      linalg.yield %807 : f32
    } -> tensor<16x6x64xf32>
    %91 = tensor.empty() : tensor<64x16xf32>
    %transposed_40 = linalg.transpose ins(%arg18 : tensor<16x64xf32>) outs(%91 : tensor<64x16xf32>) permutation = [1, 0] 
    %collapsed_41 = tensor.collapse_shape %90 [[0, 1], [2]] : tensor<16x6x64xf32> into tensor<96x64xf32>
    %92 = linalg.matmul ins(%collapsed_41, %transposed_40 : tensor<96x64xf32>, tensor<64x16xf32>) outs(%26 : tensor<96x16xf32>) -> tensor<96x16xf32>
    %93 = linalg.generic {indexing_maps = [#map5, #map6], iterator_types = ["parallel", "parallel"]} ins(%arg19 : tensor<16xf32>) outs(%25 : tensor<96x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<96x16xf32>
    %94 = linalg.generic {indexing_maps = [#map6, #map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%92, %93 : tensor<96x16xf32>, tensor<96x16xf32>) outs(%25 : tensor<96x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.addf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<96x16xf32>
    %expanded_42 = tensor.expand_shape %94 [[0, 1], [2]] output_shape [16, 6, 16] : tensor<96x16xf32> into tensor<16x6x16xf32>
    %95 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%66, %expanded_42 : tensor<16x6x16xf32>, tensor<16x6x16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.addf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %96 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%95 : tensor<16x6x16xf32>) outs(%3 : tensor<16x6x16xf64>) {
    ^bb0(%in: f32, %out: f64):
      %803 = arith.extf %in : f32 to f64
      linalg.yield %803 : f64
    } -> tensor<16x6x16xf64>
    %97 = linalg.generic {indexing_maps = [#map1, #map3], iterator_types = ["parallel", "parallel", "reduction"]} ins(%96 : tensor<16x6x16xf64>) outs(%6 : tensor<16x6x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %803 = arith.addf %in, %out : f64
      linalg.yield %803 : f64
    } -> tensor<16x6x1xf64>
    %98 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%97 : tensor<16x6x1xf64>) outs(%5 : tensor<16x6x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %803 = arith.divf %in, %cst_13 : f64
      linalg.yield %803 : f64
    } -> tensor<16x6x1xf64>
    %99 = linalg.generic {indexing_maps = [#map1, #map3, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%96, %98 : tensor<16x6x16xf64>, tensor<16x6x1xf64>) outs(%3 : tensor<16x6x16xf64>) {
    ^bb0(%in: f64, %in_291: f64, %out: f64):
      %803 = arith.subf %in, %in_291 : f64
      linalg.yield %803 : f64
    } -> tensor<16x6x16xf64>
    %100 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%99, %99 : tensor<16x6x16xf64>, tensor<16x6x16xf64>) outs(%3 : tensor<16x6x16xf64>) {
    ^bb0(%in: f64, %in_291: f64, %out: f64):
      %803 = arith.mulf %in, %in_291 : f64
      linalg.yield %803 : f64
    } -> tensor<16x6x16xf64>
    %101 = linalg.generic {indexing_maps = [#map1, #map3], iterator_types = ["parallel", "parallel", "reduction"]} ins(%100 : tensor<16x6x16xf64>) outs(%6 : tensor<16x6x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %803 = arith.addf %in, %out : f64
      linalg.yield %803 : f64
    } -> tensor<16x6x1xf64>
    %102 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%101 : tensor<16x6x1xf64>) outs(%5 : tensor<16x6x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %803 = arith.divf %in, %cst_13 : f64
      linalg.yield %803 : f64
    } -> tensor<16x6x1xf64>
    %103 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%102 : tensor<16x6x1xf64>) outs(%13 : tensor<16x6x1xf32>) {
    ^bb0(%in: f64, %out: f32):
      %803 = arith.truncf %in : f64 to f32
      linalg.yield %803 : f32
    } -> tensor<16x6x1xf32>
    %104 = linalg.generic {indexing_maps = [#map1, #map3], iterator_types = ["parallel", "parallel", "reduction"]} ins(%95 : tensor<16x6x16xf32>) outs(%15 : tensor<16x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.addf %in, %out : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x1xf32>
    %105 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%104 : tensor<16x6x1xf32>) outs(%13 : tensor<16x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.divf %in, %cst_14 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x1xf32>
    %106 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%103 : tensor<16x6x1xf32>) outs(%13 : tensor<16x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_12 : f64 to f32
      %804 = arith.addf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<16x6x1xf32>
    %107 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%106 : tensor<16x6x1xf32>) outs(%13 : tensor<16x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = math.rsqrt %in : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x1xf32>
    %108 = linalg.generic {indexing_maps = [#map1, #map3, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%95, %105 : tensor<16x6x16xf32>, tensor<16x6x1xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %109 = linalg.generic {indexing_maps = [#map1, #map3, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%108, %107 : tensor<16x6x16xf32>, tensor<16x6x1xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.mulf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %110 = linalg.generic {indexing_maps = [#map1, #map4, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%109, %arg20 : tensor<16x6x16xf32>, tensor<16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.mulf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %111 = linalg.generic {indexing_maps = [#map1, #map4, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%110, %arg21 : tensor<16x6x16xf32>, tensor<16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.addf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %transposed_43 = linalg.transpose ins(%arg22 : tensor<16x16xf32>) outs(%24 : tensor<16x16xf32>) permutation = [1, 0] 
    %collapsed_44 = tensor.collapse_shape %111 [[0, 1], [2]] : tensor<16x6x16xf32> into tensor<96x16xf32>
    %112 = linalg.matmul ins(%collapsed_44, %transposed_43 : tensor<96x16xf32>, tensor<16x16xf32>) outs(%26 : tensor<96x16xf32>) -> tensor<96x16xf32>
    %113 = linalg.generic {indexing_maps = [#map5, #map6], iterator_types = ["parallel", "parallel"]} ins(%arg23 : tensor<16xf32>) outs(%25 : tensor<96x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<96x16xf32>
    %114 = linalg.generic {indexing_maps = [#map6, #map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%112, %113 : tensor<96x16xf32>, tensor<96x16xf32>) outs(%25 : tensor<96x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.addf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<96x16xf32>
    %expanded_45 = tensor.expand_shape %114 [[0, 1], [2, 3]] output_shape [16, 6, 4, 4] : tensor<96x16xf32> into tensor<16x6x4x4xf32>
    %transposed_46 = linalg.transpose ins(%expanded_45 : tensor<16x6x4x4xf32>) outs(%30 : tensor<16x4x6x4xf32>) permutation = [0, 2, 1, 3] 
    %transposed_47 = linalg.transpose ins(%arg24 : tensor<16x16xf32>) outs(%24 : tensor<16x16xf32>) permutation = [1, 0] 
    %115 = linalg.matmul ins(%collapsed_44, %transposed_47 : tensor<96x16xf32>, tensor<16x16xf32>) outs(%26 : tensor<96x16xf32>) -> tensor<96x16xf32>
    %116 = linalg.generic {indexing_maps = [#map5, #map6], iterator_types = ["parallel", "parallel"]} ins(%arg25 : tensor<16xf32>) outs(%25 : tensor<96x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<96x16xf32>
    %117 = linalg.generic {indexing_maps = [#map6, #map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%115, %116 : tensor<96x16xf32>, tensor<96x16xf32>) outs(%25 : tensor<96x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.addf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<96x16xf32>
    %expanded_48 = tensor.expand_shape %117 [[0, 1], [2, 3]] output_shape [16, 6, 4, 4] : tensor<96x16xf32> into tensor<16x6x4x4xf32>
    %transposed_49 = linalg.transpose ins(%arg26 : tensor<16x16xf32>) outs(%24 : tensor<16x16xf32>) permutation = [1, 0] 
    %118 = linalg.matmul ins(%collapsed_44, %transposed_49 : tensor<96x16xf32>, tensor<16x16xf32>) outs(%26 : tensor<96x16xf32>) -> tensor<96x16xf32>
    %119 = linalg.generic {indexing_maps = [#map5, #map6], iterator_types = ["parallel", "parallel"]} ins(%arg27 : tensor<16xf32>) outs(%25 : tensor<96x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<96x16xf32>
    %120 = linalg.generic {indexing_maps = [#map6, #map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%118, %119 : tensor<96x16xf32>, tensor<96x16xf32>) outs(%25 : tensor<96x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.addf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<96x16xf32>
    %expanded_50 = tensor.expand_shape %120 [[0, 1], [2, 3]] output_shape [16, 6, 4, 4] : tensor<96x16xf32> into tensor<16x6x4x4xf32>
    %transposed_51 = linalg.transpose ins(%expanded_50 : tensor<16x6x4x4xf32>) outs(%30 : tensor<16x4x6x4xf32>) permutation = [0, 2, 1, 3] 
    %transposed_52 = linalg.transpose ins(%expanded_48 : tensor<16x6x4x4xf32>) outs(%39 : tensor<16x4x4x6xf32>) permutation = [0, 2, 3, 1] 
    %collapsed_53 = tensor.collapse_shape %transposed_46 [[0, 1], [2], [3]] : tensor<16x4x6x4xf32> into tensor<64x6x4xf32>
    %collapsed_54 = tensor.collapse_shape %transposed_52 [[0, 1], [2], [3]] : tensor<16x4x4x6xf32> into tensor<64x4x6xf32>
    %121 = linalg.batch_matmul ins(%collapsed_53, %collapsed_54 : tensor<64x6x4xf32>, tensor<64x4x6xf32>) outs(%41 : tensor<64x6x6xf32>) -> tensor<64x6x6xf32>
    %expanded_55 = tensor.expand_shape %121 [[0, 1], [2], [3]] output_shape [16, 4, 6, 6] : tensor<64x6x6xf32> into tensor<16x4x6x6xf32>
    %122 = linalg.generic {indexing_maps = [#map8, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_55 : tensor<16x4x6x6xf32>) outs(%43 : tensor<16x4x6x6xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.mulf %in, %cst_3 : f32
      linalg.yield %803 : f32
    } -> tensor<16x4x6x6xf32>
    %123 = linalg.generic {indexing_maps = [#map10, #map11, #map8, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%46, %cst_8, %122 : tensor<6x6xi1>, tensor<f32>, tensor<16x4x6x6xf32>) outs(%43 : tensor<16x4x6x6xf32>) {
    ^bb0(%in: i1, %in_291: f32, %in_292: f32, %out: f32):
      %803 = arith.select %in, %in_291, %in_292 : f32
      linalg.yield %803 : f32
    } -> tensor<16x4x6x6xf32>
    %124:2 = linalg.generic {indexing_maps = [#map8, #map12, #map12], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%123 : tensor<16x4x6x6xf32>) outs(%51, %49 : tensor<16x4x6xf32>, tensor<16x4x6xi64>) {
    ^bb0(%in: f32, %out: f32, %out_291: i64):
      %803 = linalg.index 3 : index
      %804 = arith.index_cast %803 : index to i64
      %805 = arith.maximumf %in, %out : f32
      %806 = arith.cmpf ogt, %in, %out : f32
      %807 = arith.select %806, %804, %out_291 : i64
      linalg.yield %805, %807 : f32, i64
    } -> (tensor<16x4x6xf32>, tensor<16x4x6xi64>)
    %expanded_56 = tensor.expand_shape %124#0 [[0], [1], [2, 3]] output_shape [16, 4, 6, 1] : tensor<16x4x6xf32> into tensor<16x4x6x1xf32>
    %125 = linalg.generic {indexing_maps = [#map8, #map13, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%123, %expanded_56 : tensor<16x4x6x6xf32>, tensor<16x4x6x1xf32>) outs(%43 : tensor<16x4x6x6xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x4x6x6xf32>
    %126 = linalg.generic {indexing_maps = [#map8, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%125 : tensor<16x4x6x6xf32>) outs(%43 : tensor<16x4x6x6xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = math.exp %in : f32
      linalg.yield %803 : f32
    } -> tensor<16x4x6x6xf32>
    %127 = linalg.generic {indexing_maps = [#map8, #map13], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%126 : tensor<16x4x6x6xf32>) outs(%56 : tensor<16x4x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.addf %in, %out : f32
      linalg.yield %803 : f32
    } -> tensor<16x4x6x1xf32>
    %128 = linalg.generic {indexing_maps = [#map8, #map13, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%126, %127 : tensor<16x4x6x6xf32>, tensor<16x4x6x1xf32>) outs(%43 : tensor<16x4x6x6xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.divf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x4x6x6xf32>
    %collapsed_57 = tensor.collapse_shape %128 [[0, 1], [2], [3]] : tensor<16x4x6x6xf32> into tensor<64x6x6xf32>
    %collapsed_58 = tensor.collapse_shape %transposed_51 [[0, 1], [2], [3]] : tensor<16x4x6x4xf32> into tensor<64x6x4xf32>
    %129 = linalg.batch_matmul ins(%collapsed_57, %collapsed_58 : tensor<64x6x6xf32>, tensor<64x6x4xf32>) outs(%60 : tensor<64x6x4xf32>) -> tensor<64x6x4xf32>
    %expanded_59 = tensor.expand_shape %129 [[0, 1], [2], [3]] output_shape [16, 4, 6, 4] : tensor<64x6x4xf32> into tensor<16x4x6x4xf32>
    %transposed_60 = linalg.transpose ins(%expanded_59 : tensor<16x4x6x4xf32>) outs(%62 : tensor<16x6x4x4xf32>) permutation = [0, 2, 1, 3] 
    %transposed_61 = linalg.transpose ins(%arg28 : tensor<16x16xf32>) outs(%24 : tensor<16x16xf32>) permutation = [1, 0] 
    %collapsed_62 = tensor.collapse_shape %transposed_60 [[0, 1], [2, 3]] : tensor<16x6x4x4xf32> into tensor<96x16xf32>
    %130 = linalg.matmul ins(%collapsed_62, %transposed_61 : tensor<96x16xf32>, tensor<16x16xf32>) outs(%26 : tensor<96x16xf32>) -> tensor<96x16xf32>
    %131 = linalg.generic {indexing_maps = [#map5, #map6], iterator_types = ["parallel", "parallel"]} ins(%arg29 : tensor<16xf32>) outs(%25 : tensor<96x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<96x16xf32>
    %132 = linalg.generic {indexing_maps = [#map6, #map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%130, %131 : tensor<96x16xf32>, tensor<96x16xf32>) outs(%25 : tensor<96x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.addf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<96x16xf32>
    %expanded_63 = tensor.expand_shape %132 [[0, 1], [2]] output_shape [16, 6, 16] : tensor<96x16xf32> into tensor<16x6x16xf32>
    %133 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%95, %expanded_63 : tensor<16x6x16xf32>, tensor<16x6x16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.addf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %134 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%133 : tensor<16x6x16xf32>) outs(%3 : tensor<16x6x16xf64>) {
    ^bb0(%in: f32, %out: f64):
      %803 = arith.extf %in : f32 to f64
      linalg.yield %803 : f64
    } -> tensor<16x6x16xf64>
    %135 = linalg.generic {indexing_maps = [#map1, #map3], iterator_types = ["parallel", "parallel", "reduction"]} ins(%134 : tensor<16x6x16xf64>) outs(%6 : tensor<16x6x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %803 = arith.addf %in, %out : f64
      linalg.yield %803 : f64
    } -> tensor<16x6x1xf64>
    %136 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%135 : tensor<16x6x1xf64>) outs(%5 : tensor<16x6x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %803 = arith.divf %in, %cst_13 : f64
      linalg.yield %803 : f64
    } -> tensor<16x6x1xf64>
    %137 = linalg.generic {indexing_maps = [#map1, #map3, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%134, %136 : tensor<16x6x16xf64>, tensor<16x6x1xf64>) outs(%3 : tensor<16x6x16xf64>) {
    ^bb0(%in: f64, %in_291: f64, %out: f64):
      %803 = arith.subf %in, %in_291 : f64
      linalg.yield %803 : f64
    } -> tensor<16x6x16xf64>
    %138 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%137, %137 : tensor<16x6x16xf64>, tensor<16x6x16xf64>) outs(%3 : tensor<16x6x16xf64>) {
    ^bb0(%in: f64, %in_291: f64, %out: f64):
      %803 = arith.mulf %in, %in_291 : f64
      linalg.yield %803 : f64
    } -> tensor<16x6x16xf64>
    %139 = linalg.generic {indexing_maps = [#map1, #map3], iterator_types = ["parallel", "parallel", "reduction"]} ins(%138 : tensor<16x6x16xf64>) outs(%6 : tensor<16x6x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %803 = arith.addf %in, %out : f64
      linalg.yield %803 : f64
    } -> tensor<16x6x1xf64>
    %140 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%139 : tensor<16x6x1xf64>) outs(%5 : tensor<16x6x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %803 = arith.divf %in, %cst_13 : f64
      linalg.yield %803 : f64
    } -> tensor<16x6x1xf64>
    %141 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%140 : tensor<16x6x1xf64>) outs(%13 : tensor<16x6x1xf32>) {
    ^bb0(%in: f64, %out: f32):
      %803 = arith.truncf %in : f64 to f32
      linalg.yield %803 : f32
    } -> tensor<16x6x1xf32>
    %142 = linalg.generic {indexing_maps = [#map1, #map3], iterator_types = ["parallel", "parallel", "reduction"]} ins(%133 : tensor<16x6x16xf32>) outs(%15 : tensor<16x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.addf %in, %out : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x1xf32>
    %143 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%142 : tensor<16x6x1xf32>) outs(%13 : tensor<16x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.divf %in, %cst_14 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x1xf32>
    %144 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%141 : tensor<16x6x1xf32>) outs(%13 : tensor<16x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_12 : f64 to f32
      %804 = arith.addf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<16x6x1xf32>
    %145 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%144 : tensor<16x6x1xf32>) outs(%13 : tensor<16x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = math.rsqrt %in : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x1xf32>
    %146 = linalg.generic {indexing_maps = [#map1, #map3, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%133, %143 : tensor<16x6x16xf32>, tensor<16x6x1xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %147 = linalg.generic {indexing_maps = [#map1, #map3, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%146, %145 : tensor<16x6x16xf32>, tensor<16x6x1xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.mulf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %148 = linalg.generic {indexing_maps = [#map1, #map4, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%147, %arg30 : tensor<16x6x16xf32>, tensor<16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.mulf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %149 = linalg.generic {indexing_maps = [#map1, #map4, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%148, %arg31 : tensor<16x6x16xf32>, tensor<16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.addf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %transposed_64 = linalg.transpose ins(%arg32 : tensor<64x16xf32>) outs(%83 : tensor<16x64xf32>) permutation = [1, 0] 
    %collapsed_65 = tensor.collapse_shape %149 [[0, 1], [2]] : tensor<16x6x16xf32> into tensor<96x16xf32>
    %150 = linalg.matmul ins(%collapsed_65, %transposed_64 : tensor<96x16xf32>, tensor<16x64xf32>) outs(%85 : tensor<96x64xf32>) -> tensor<96x64xf32>
    %151 = linalg.generic {indexing_maps = [#map5, #map6], iterator_types = ["parallel", "parallel"]} ins(%arg33 : tensor<64xf32>) outs(%84 : tensor<96x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<96x64xf32>
    %152 = linalg.generic {indexing_maps = [#map6, #map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%150, %151 : tensor<96x64xf32>, tensor<96x64xf32>) outs(%84 : tensor<96x64xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.addf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<96x64xf32>
    %expanded_66 = tensor.expand_shape %152 [[0, 1], [2]] output_shape [16, 6, 64] : tensor<96x64xf32> into tensor<16x6x64xf32>
    %153 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_66 : tensor<16x6x64xf32>) outs(%89 : tensor<16x6x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.divf %in, %cst_15 : f32
      %804 = math.erf %803 : f32
      %805 = arith.addf %804, %cst_2 : f32
      %806 = arith.mulf %805, %cst_3 : f32
      %807 = arith.mulf %in, %806 : f32
      linalg.yield %807 : f32
    } -> tensor<16x6x64xf32>
    %transposed_67 = linalg.transpose ins(%arg34 : tensor<16x64xf32>) outs(%91 : tensor<64x16xf32>) permutation = [1, 0] 
    %collapsed_68 = tensor.collapse_shape %153 [[0, 1], [2]] : tensor<16x6x64xf32> into tensor<96x64xf32>
    %154 = linalg.matmul ins(%collapsed_68, %transposed_67 : tensor<96x64xf32>, tensor<64x16xf32>) outs(%26 : tensor<96x16xf32>) -> tensor<96x16xf32>
    %155 = linalg.generic {indexing_maps = [#map5, #map6], iterator_types = ["parallel", "parallel"]} ins(%arg35 : tensor<16xf32>) outs(%25 : tensor<96x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<96x16xf32>
    %156 = linalg.generic {indexing_maps = [#map6, #map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%154, %155 : tensor<96x16xf32>, tensor<96x16xf32>) outs(%25 : tensor<96x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.addf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<96x16xf32>
    %expanded_69 = tensor.expand_shape %156 [[0, 1], [2]] output_shape [16, 6, 16] : tensor<96x16xf32> into tensor<16x6x16xf32>
    %157 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%133, %expanded_69 : tensor<16x6x16xf32>, tensor<16x6x16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.addf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %158 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%157 : tensor<16x6x16xf32>) outs(%3 : tensor<16x6x16xf64>) {
    ^bb0(%in: f32, %out: f64):
      %803 = arith.extf %in : f32 to f64
      linalg.yield %803 : f64
    } -> tensor<16x6x16xf64>
    %159 = linalg.generic {indexing_maps = [#map1, #map3], iterator_types = ["parallel", "parallel", "reduction"]} ins(%158 : tensor<16x6x16xf64>) outs(%6 : tensor<16x6x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %803 = arith.addf %in, %out : f64
      linalg.yield %803 : f64
    } -> tensor<16x6x1xf64>
    %160 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%159 : tensor<16x6x1xf64>) outs(%5 : tensor<16x6x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %803 = arith.divf %in, %cst_13 : f64
      linalg.yield %803 : f64
    } -> tensor<16x6x1xf64>
    %161 = linalg.generic {indexing_maps = [#map1, #map3, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%158, %160 : tensor<16x6x16xf64>, tensor<16x6x1xf64>) outs(%3 : tensor<16x6x16xf64>) {
    ^bb0(%in: f64, %in_291: f64, %out: f64):
      %803 = arith.subf %in, %in_291 : f64
      linalg.yield %803 : f64
    } -> tensor<16x6x16xf64>
    %162 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%161, %161 : tensor<16x6x16xf64>, tensor<16x6x16xf64>) outs(%3 : tensor<16x6x16xf64>) {
    ^bb0(%in: f64, %in_291: f64, %out: f64):
      %803 = arith.mulf %in, %in_291 : f64
      linalg.yield %803 : f64
    } -> tensor<16x6x16xf64>
    %163 = linalg.generic {indexing_maps = [#map1, #map3], iterator_types = ["parallel", "parallel", "reduction"]} ins(%162 : tensor<16x6x16xf64>) outs(%6 : tensor<16x6x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %803 = arith.addf %in, %out : f64
      linalg.yield %803 : f64
    } -> tensor<16x6x1xf64>
    %164 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%163 : tensor<16x6x1xf64>) outs(%5 : tensor<16x6x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %803 = arith.divf %in, %cst_13 : f64
      linalg.yield %803 : f64
    } -> tensor<16x6x1xf64>
    %165 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%164 : tensor<16x6x1xf64>) outs(%13 : tensor<16x6x1xf32>) {
    ^bb0(%in: f64, %out: f32):
      %803 = arith.truncf %in : f64 to f32
      linalg.yield %803 : f32
    } -> tensor<16x6x1xf32>
    %166 = linalg.generic {indexing_maps = [#map1, #map3], iterator_types = ["parallel", "parallel", "reduction"]} ins(%157 : tensor<16x6x16xf32>) outs(%15 : tensor<16x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.addf %in, %out : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x1xf32>
    %167 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%166 : tensor<16x6x1xf32>) outs(%13 : tensor<16x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.divf %in, %cst_14 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x1xf32>
    %168 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%165 : tensor<16x6x1xf32>) outs(%13 : tensor<16x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_12 : f64 to f32
      %804 = arith.addf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<16x6x1xf32>
    %169 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%168 : tensor<16x6x1xf32>) outs(%13 : tensor<16x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = math.rsqrt %in : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x1xf32>
    %170 = linalg.generic {indexing_maps = [#map1, #map3, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%157, %167 : tensor<16x6x16xf32>, tensor<16x6x1xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %171 = linalg.generic {indexing_maps = [#map1, #map3, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%170, %169 : tensor<16x6x16xf32>, tensor<16x6x1xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.mulf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %172 = linalg.generic {indexing_maps = [#map1, #map4, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%171, %arg36 : tensor<16x6x16xf32>, tensor<16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.mulf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %173 = linalg.generic {indexing_maps = [#map1, #map4, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%172, %arg37 : tensor<16x6x16xf32>, tensor<16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.addf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %transposed_70 = linalg.transpose ins(%arg38 : tensor<16x16xf32>) outs(%24 : tensor<16x16xf32>) permutation = [1, 0] 
    %collapsed_71 = tensor.collapse_shape %173 [[0, 1], [2]] : tensor<16x6x16xf32> into tensor<96x16xf32>
    %174 = linalg.matmul ins(%collapsed_71, %transposed_70 : tensor<96x16xf32>, tensor<16x16xf32>) outs(%26 : tensor<96x16xf32>) -> tensor<96x16xf32>
    %175 = linalg.generic {indexing_maps = [#map5, #map6], iterator_types = ["parallel", "parallel"]} ins(%arg39 : tensor<16xf32>) outs(%25 : tensor<96x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<96x16xf32>
    %176 = linalg.generic {indexing_maps = [#map6, #map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%174, %175 : tensor<96x16xf32>, tensor<96x16xf32>) outs(%25 : tensor<96x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.addf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<96x16xf32>
    %expanded_72 = tensor.expand_shape %176 [[0, 1], [2, 3]] output_shape [16, 6, 4, 4] : tensor<96x16xf32> into tensor<16x6x4x4xf32>
    %transposed_73 = linalg.transpose ins(%expanded_72 : tensor<16x6x4x4xf32>) outs(%30 : tensor<16x4x6x4xf32>) permutation = [0, 2, 1, 3] 
    %transposed_74 = linalg.transpose ins(%arg40 : tensor<16x16xf32>) outs(%24 : tensor<16x16xf32>) permutation = [1, 0] 
    %177 = linalg.matmul ins(%collapsed_71, %transposed_74 : tensor<96x16xf32>, tensor<16x16xf32>) outs(%26 : tensor<96x16xf32>) -> tensor<96x16xf32>
    %178 = linalg.generic {indexing_maps = [#map5, #map6], iterator_types = ["parallel", "parallel"]} ins(%arg41 : tensor<16xf32>) outs(%25 : tensor<96x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<96x16xf32>
    %179 = linalg.generic {indexing_maps = [#map6, #map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%177, %178 : tensor<96x16xf32>, tensor<96x16xf32>) outs(%25 : tensor<96x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.addf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<96x16xf32>
    %expanded_75 = tensor.expand_shape %179 [[0, 1], [2, 3]] output_shape [16, 6, 4, 4] : tensor<96x16xf32> into tensor<16x6x4x4xf32>
    %transposed_76 = linalg.transpose ins(%arg42 : tensor<16x16xf32>) outs(%24 : tensor<16x16xf32>) permutation = [1, 0] 
    %180 = linalg.matmul ins(%collapsed_71, %transposed_76 : tensor<96x16xf32>, tensor<16x16xf32>) outs(%26 : tensor<96x16xf32>) -> tensor<96x16xf32>
    %181 = linalg.generic {indexing_maps = [#map5, #map6], iterator_types = ["parallel", "parallel"]} ins(%arg43 : tensor<16xf32>) outs(%25 : tensor<96x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<96x16xf32>
    %182 = linalg.generic {indexing_maps = [#map6, #map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%180, %181 : tensor<96x16xf32>, tensor<96x16xf32>) outs(%25 : tensor<96x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.addf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<96x16xf32>
    %expanded_77 = tensor.expand_shape %182 [[0, 1], [2, 3]] output_shape [16, 6, 4, 4] : tensor<96x16xf32> into tensor<16x6x4x4xf32>
    %transposed_78 = linalg.transpose ins(%expanded_77 : tensor<16x6x4x4xf32>) outs(%30 : tensor<16x4x6x4xf32>) permutation = [0, 2, 1, 3] 
    %transposed_79 = linalg.transpose ins(%expanded_75 : tensor<16x6x4x4xf32>) outs(%39 : tensor<16x4x4x6xf32>) permutation = [0, 2, 3, 1] 
    %collapsed_80 = tensor.collapse_shape %transposed_73 [[0, 1], [2], [3]] : tensor<16x4x6x4xf32> into tensor<64x6x4xf32>
    %collapsed_81 = tensor.collapse_shape %transposed_79 [[0, 1], [2], [3]] : tensor<16x4x4x6xf32> into tensor<64x4x6xf32>
    %183 = linalg.batch_matmul ins(%collapsed_80, %collapsed_81 : tensor<64x6x4xf32>, tensor<64x4x6xf32>) outs(%41 : tensor<64x6x6xf32>) -> tensor<64x6x6xf32>
    %expanded_82 = tensor.expand_shape %183 [[0, 1], [2], [3]] output_shape [16, 4, 6, 6] : tensor<64x6x6xf32> into tensor<16x4x6x6xf32>
    %184 = linalg.generic {indexing_maps = [#map8, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_82 : tensor<16x4x6x6xf32>) outs(%43 : tensor<16x4x6x6xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.mulf %in, %cst_3 : f32
      linalg.yield %803 : f32
    } -> tensor<16x4x6x6xf32>
    %185 = linalg.generic {indexing_maps = [#map10, #map11, #map8, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%46, %cst_8, %184 : tensor<6x6xi1>, tensor<f32>, tensor<16x4x6x6xf32>) outs(%43 : tensor<16x4x6x6xf32>) {
    ^bb0(%in: i1, %in_291: f32, %in_292: f32, %out: f32):
      %803 = arith.select %in, %in_291, %in_292 : f32
      linalg.yield %803 : f32
    } -> tensor<16x4x6x6xf32>
    %186:2 = linalg.generic {indexing_maps = [#map8, #map12, #map12], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%185 : tensor<16x4x6x6xf32>) outs(%51, %49 : tensor<16x4x6xf32>, tensor<16x4x6xi64>) {
    ^bb0(%in: f32, %out: f32, %out_291: i64):
      %803 = linalg.index 3 : index
      %804 = arith.index_cast %803 : index to i64
      %805 = arith.maximumf %in, %out : f32
      %806 = arith.cmpf ogt, %in, %out : f32
      %807 = arith.select %806, %804, %out_291 : i64
      linalg.yield %805, %807 : f32, i64
    } -> (tensor<16x4x6xf32>, tensor<16x4x6xi64>)
    %expanded_83 = tensor.expand_shape %186#0 [[0], [1], [2, 3]] output_shape [16, 4, 6, 1] : tensor<16x4x6xf32> into tensor<16x4x6x1xf32>
    %187 = linalg.generic {indexing_maps = [#map8, #map13, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%185, %expanded_83 : tensor<16x4x6x6xf32>, tensor<16x4x6x1xf32>) outs(%43 : tensor<16x4x6x6xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x4x6x6xf32>
    %188 = linalg.generic {indexing_maps = [#map8, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%187 : tensor<16x4x6x6xf32>) outs(%43 : tensor<16x4x6x6xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = math.exp %in : f32
      linalg.yield %803 : f32
    } -> tensor<16x4x6x6xf32>
    %189 = linalg.generic {indexing_maps = [#map8, #map13], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%188 : tensor<16x4x6x6xf32>) outs(%56 : tensor<16x4x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.addf %in, %out : f32
      linalg.yield %803 : f32
    } -> tensor<16x4x6x1xf32>
    %190 = linalg.generic {indexing_maps = [#map8, #map13, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%188, %189 : tensor<16x4x6x6xf32>, tensor<16x4x6x1xf32>) outs(%43 : tensor<16x4x6x6xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.divf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x4x6x6xf32>
    %collapsed_84 = tensor.collapse_shape %190 [[0, 1], [2], [3]] : tensor<16x4x6x6xf32> into tensor<64x6x6xf32>
    %collapsed_85 = tensor.collapse_shape %transposed_78 [[0, 1], [2], [3]] : tensor<16x4x6x4xf32> into tensor<64x6x4xf32>
    %191 = linalg.batch_matmul ins(%collapsed_84, %collapsed_85 : tensor<64x6x6xf32>, tensor<64x6x4xf32>) outs(%60 : tensor<64x6x4xf32>) -> tensor<64x6x4xf32>
    %expanded_86 = tensor.expand_shape %191 [[0, 1], [2], [3]] output_shape [16, 4, 6, 4] : tensor<64x6x4xf32> into tensor<16x4x6x4xf32>
    %transposed_87 = linalg.transpose ins(%expanded_86 : tensor<16x4x6x4xf32>) outs(%62 : tensor<16x6x4x4xf32>) permutation = [0, 2, 1, 3] 
    %transposed_88 = linalg.transpose ins(%arg44 : tensor<16x16xf32>) outs(%24 : tensor<16x16xf32>) permutation = [1, 0] 
    %collapsed_89 = tensor.collapse_shape %transposed_87 [[0, 1], [2, 3]] : tensor<16x6x4x4xf32> into tensor<96x16xf32>
    %192 = linalg.matmul ins(%collapsed_89, %transposed_88 : tensor<96x16xf32>, tensor<16x16xf32>) outs(%26 : tensor<96x16xf32>) -> tensor<96x16xf32>
    %193 = linalg.generic {indexing_maps = [#map5, #map6], iterator_types = ["parallel", "parallel"]} ins(%arg45 : tensor<16xf32>) outs(%25 : tensor<96x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<96x16xf32>
    %194 = linalg.generic {indexing_maps = [#map6, #map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%192, %193 : tensor<96x16xf32>, tensor<96x16xf32>) outs(%25 : tensor<96x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.addf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<96x16xf32>
    %expanded_90 = tensor.expand_shape %194 [[0, 1], [2]] output_shape [16, 6, 16] : tensor<96x16xf32> into tensor<16x6x16xf32>
    %195 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%157, %expanded_90 : tensor<16x6x16xf32>, tensor<16x6x16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.addf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %196 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%195 : tensor<16x6x16xf32>) outs(%3 : tensor<16x6x16xf64>) {
    ^bb0(%in: f32, %out: f64):
      %803 = arith.extf %in : f32 to f64
      linalg.yield %803 : f64
    } -> tensor<16x6x16xf64>
    %197 = linalg.generic {indexing_maps = [#map1, #map3], iterator_types = ["parallel", "parallel", "reduction"]} ins(%196 : tensor<16x6x16xf64>) outs(%6 : tensor<16x6x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %803 = arith.addf %in, %out : f64
      linalg.yield %803 : f64
    } -> tensor<16x6x1xf64>
    %198 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%197 : tensor<16x6x1xf64>) outs(%5 : tensor<16x6x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %803 = arith.divf %in, %cst_13 : f64
      linalg.yield %803 : f64
    } -> tensor<16x6x1xf64>
    %199 = linalg.generic {indexing_maps = [#map1, #map3, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%196, %198 : tensor<16x6x16xf64>, tensor<16x6x1xf64>) outs(%3 : tensor<16x6x16xf64>) {
    ^bb0(%in: f64, %in_291: f64, %out: f64):
      %803 = arith.subf %in, %in_291 : f64
      linalg.yield %803 : f64
    } -> tensor<16x6x16xf64>
    %200 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%199, %199 : tensor<16x6x16xf64>, tensor<16x6x16xf64>) outs(%3 : tensor<16x6x16xf64>) {
    ^bb0(%in: f64, %in_291: f64, %out: f64):
      %803 = arith.mulf %in, %in_291 : f64
      linalg.yield %803 : f64
    } -> tensor<16x6x16xf64>
    %201 = linalg.generic {indexing_maps = [#map1, #map3], iterator_types = ["parallel", "parallel", "reduction"]} ins(%200 : tensor<16x6x16xf64>) outs(%6 : tensor<16x6x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %803 = arith.addf %in, %out : f64
      linalg.yield %803 : f64
    } -> tensor<16x6x1xf64>
    %202 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%201 : tensor<16x6x1xf64>) outs(%5 : tensor<16x6x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %803 = arith.divf %in, %cst_13 : f64
      linalg.yield %803 : f64
    } -> tensor<16x6x1xf64>
    %203 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%202 : tensor<16x6x1xf64>) outs(%13 : tensor<16x6x1xf32>) {
    ^bb0(%in: f64, %out: f32):
      %803 = arith.truncf %in : f64 to f32
      linalg.yield %803 : f32
    } -> tensor<16x6x1xf32>
    %204 = linalg.generic {indexing_maps = [#map1, #map3], iterator_types = ["parallel", "parallel", "reduction"]} ins(%195 : tensor<16x6x16xf32>) outs(%15 : tensor<16x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.addf %in, %out : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x1xf32>
    %205 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%204 : tensor<16x6x1xf32>) outs(%13 : tensor<16x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.divf %in, %cst_14 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x1xf32>
    %206 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%203 : tensor<16x6x1xf32>) outs(%13 : tensor<16x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_12 : f64 to f32
      %804 = arith.addf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<16x6x1xf32>
    %207 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%206 : tensor<16x6x1xf32>) outs(%13 : tensor<16x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = math.rsqrt %in : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x1xf32>
    %208 = linalg.generic {indexing_maps = [#map1, #map3, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%195, %205 : tensor<16x6x16xf32>, tensor<16x6x1xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %209 = linalg.generic {indexing_maps = [#map1, #map3, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%208, %207 : tensor<16x6x16xf32>, tensor<16x6x1xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.mulf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %210 = linalg.generic {indexing_maps = [#map1, #map4, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%209, %arg46 : tensor<16x6x16xf32>, tensor<16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.mulf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %211 = linalg.generic {indexing_maps = [#map1, #map4, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%210, %arg47 : tensor<16x6x16xf32>, tensor<16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.addf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %transposed_91 = linalg.transpose ins(%arg48 : tensor<64x16xf32>) outs(%83 : tensor<16x64xf32>) permutation = [1, 0] 
    %collapsed_92 = tensor.collapse_shape %211 [[0, 1], [2]] : tensor<16x6x16xf32> into tensor<96x16xf32>
    %212 = linalg.matmul ins(%collapsed_92, %transposed_91 : tensor<96x16xf32>, tensor<16x64xf32>) outs(%85 : tensor<96x64xf32>) -> tensor<96x64xf32>
    %213 = linalg.generic {indexing_maps = [#map5, #map6], iterator_types = ["parallel", "parallel"]} ins(%arg49 : tensor<64xf32>) outs(%84 : tensor<96x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<96x64xf32>
    %214 = linalg.generic {indexing_maps = [#map6, #map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%212, %213 : tensor<96x64xf32>, tensor<96x64xf32>) outs(%84 : tensor<96x64xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.addf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<96x64xf32>
    %expanded_93 = tensor.expand_shape %214 [[0, 1], [2]] output_shape [16, 6, 64] : tensor<96x64xf32> into tensor<16x6x64xf32>
    %215 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_93 : tensor<16x6x64xf32>) outs(%89 : tensor<16x6x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.divf %in, %cst_15 : f32
      %804 = math.erf %803 : f32
      %805 = arith.addf %804, %cst_2 : f32
      %806 = arith.mulf %805, %cst_3 : f32
      %807 = arith.mulf %in, %806 : f32
      linalg.yield %807 : f32
    } -> tensor<16x6x64xf32>
    %transposed_94 = linalg.transpose ins(%arg50 : tensor<16x64xf32>) outs(%91 : tensor<64x16xf32>) permutation = [1, 0] 
    %collapsed_95 = tensor.collapse_shape %215 [[0, 1], [2]] : tensor<16x6x64xf32> into tensor<96x64xf32>
    %216 = linalg.matmul ins(%collapsed_95, %transposed_94 : tensor<96x64xf32>, tensor<64x16xf32>) outs(%26 : tensor<96x16xf32>) -> tensor<96x16xf32>
    %217 = linalg.generic {indexing_maps = [#map5, #map6], iterator_types = ["parallel", "parallel"]} ins(%arg51 : tensor<16xf32>) outs(%25 : tensor<96x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<96x16xf32>
    %218 = linalg.generic {indexing_maps = [#map6, #map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%216, %217 : tensor<96x16xf32>, tensor<96x16xf32>) outs(%25 : tensor<96x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.addf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<96x16xf32>
    %expanded_96 = tensor.expand_shape %218 [[0, 1], [2]] output_shape [16, 6, 16] : tensor<96x16xf32> into tensor<16x6x16xf32>
    %219 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%195, %expanded_96 : tensor<16x6x16xf32>, tensor<16x6x16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.addf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %220 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%219 : tensor<16x6x16xf32>) outs(%3 : tensor<16x6x16xf64>) {
    ^bb0(%in: f32, %out: f64):
      %803 = arith.extf %in : f32 to f64
      linalg.yield %803 : f64
    } -> tensor<16x6x16xf64>
    %221 = linalg.generic {indexing_maps = [#map1, #map3], iterator_types = ["parallel", "parallel", "reduction"]} ins(%220 : tensor<16x6x16xf64>) outs(%6 : tensor<16x6x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %803 = arith.addf %in, %out : f64
      linalg.yield %803 : f64
    } -> tensor<16x6x1xf64>
    %222 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%221 : tensor<16x6x1xf64>) outs(%5 : tensor<16x6x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %803 = arith.divf %in, %cst_13 : f64
      linalg.yield %803 : f64
    } -> tensor<16x6x1xf64>
    %223 = linalg.generic {indexing_maps = [#map1, #map3, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%220, %222 : tensor<16x6x16xf64>, tensor<16x6x1xf64>) outs(%3 : tensor<16x6x16xf64>) {
    ^bb0(%in: f64, %in_291: f64, %out: f64):
      %803 = arith.subf %in, %in_291 : f64
      linalg.yield %803 : f64
    } -> tensor<16x6x16xf64>
    %224 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%223, %223 : tensor<16x6x16xf64>, tensor<16x6x16xf64>) outs(%3 : tensor<16x6x16xf64>) {
    ^bb0(%in: f64, %in_291: f64, %out: f64):
      %803 = arith.mulf %in, %in_291 : f64
      linalg.yield %803 : f64
    } -> tensor<16x6x16xf64>
    %225 = linalg.generic {indexing_maps = [#map1, #map3], iterator_types = ["parallel", "parallel", "reduction"]} ins(%224 : tensor<16x6x16xf64>) outs(%6 : tensor<16x6x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %803 = arith.addf %in, %out : f64
      linalg.yield %803 : f64
    } -> tensor<16x6x1xf64>
    %226 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%225 : tensor<16x6x1xf64>) outs(%5 : tensor<16x6x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %803 = arith.divf %in, %cst_13 : f64
      linalg.yield %803 : f64
    } -> tensor<16x6x1xf64>
    %227 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%226 : tensor<16x6x1xf64>) outs(%13 : tensor<16x6x1xf32>) {
    ^bb0(%in: f64, %out: f32):
      %803 = arith.truncf %in : f64 to f32
      linalg.yield %803 : f32
    } -> tensor<16x6x1xf32>
    %228 = linalg.generic {indexing_maps = [#map1, #map3], iterator_types = ["parallel", "parallel", "reduction"]} ins(%219 : tensor<16x6x16xf32>) outs(%15 : tensor<16x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.addf %in, %out : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x1xf32>
    %229 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%228 : tensor<16x6x1xf32>) outs(%13 : tensor<16x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.divf %in, %cst_14 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x1xf32>
    %230 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%227 : tensor<16x6x1xf32>) outs(%13 : tensor<16x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_12 : f64 to f32
      %804 = arith.addf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<16x6x1xf32>
    %231 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%230 : tensor<16x6x1xf32>) outs(%13 : tensor<16x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = math.rsqrt %in : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x1xf32>
    %232 = linalg.generic {indexing_maps = [#map1, #map3, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%219, %229 : tensor<16x6x16xf32>, tensor<16x6x1xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %233 = linalg.generic {indexing_maps = [#map1, #map3, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%232, %231 : tensor<16x6x16xf32>, tensor<16x6x1xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.mulf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %234 = linalg.generic {indexing_maps = [#map1, #map4, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%233, %arg52 : tensor<16x6x16xf32>, tensor<16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.mulf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %235 = linalg.generic {indexing_maps = [#map1, #map4, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%234, %arg53 : tensor<16x6x16xf32>, tensor<16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.addf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %transposed_97 = linalg.transpose ins(%arg54 : tensor<16x16xf32>) outs(%24 : tensor<16x16xf32>) permutation = [1, 0] 
    %collapsed_98 = tensor.collapse_shape %235 [[0, 1], [2]] : tensor<16x6x16xf32> into tensor<96x16xf32>
    %236 = linalg.matmul ins(%collapsed_98, %transposed_97 : tensor<96x16xf32>, tensor<16x16xf32>) outs(%26 : tensor<96x16xf32>) -> tensor<96x16xf32>
    %237 = linalg.generic {indexing_maps = [#map5, #map6], iterator_types = ["parallel", "parallel"]} ins(%arg55 : tensor<16xf32>) outs(%25 : tensor<96x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<96x16xf32>
    %238 = linalg.generic {indexing_maps = [#map6, #map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%236, %237 : tensor<96x16xf32>, tensor<96x16xf32>) outs(%25 : tensor<96x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.addf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<96x16xf32>
    %expanded_99 = tensor.expand_shape %238 [[0, 1], [2, 3]] output_shape [16, 6, 4, 4] : tensor<96x16xf32> into tensor<16x6x4x4xf32>
    %transposed_100 = linalg.transpose ins(%expanded_99 : tensor<16x6x4x4xf32>) outs(%30 : tensor<16x4x6x4xf32>) permutation = [0, 2, 1, 3] 
    %transposed_101 = linalg.transpose ins(%arg56 : tensor<16x16xf32>) outs(%24 : tensor<16x16xf32>) permutation = [1, 0] 
    %239 = linalg.matmul ins(%collapsed_98, %transposed_101 : tensor<96x16xf32>, tensor<16x16xf32>) outs(%26 : tensor<96x16xf32>) -> tensor<96x16xf32>
    %240 = linalg.generic {indexing_maps = [#map5, #map6], iterator_types = ["parallel", "parallel"]} ins(%arg57 : tensor<16xf32>) outs(%25 : tensor<96x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<96x16xf32>
    %241 = linalg.generic {indexing_maps = [#map6, #map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%239, %240 : tensor<96x16xf32>, tensor<96x16xf32>) outs(%25 : tensor<96x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.addf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<96x16xf32>
    %expanded_102 = tensor.expand_shape %241 [[0, 1], [2, 3]] output_shape [16, 6, 4, 4] : tensor<96x16xf32> into tensor<16x6x4x4xf32>
    %transposed_103 = linalg.transpose ins(%arg58 : tensor<16x16xf32>) outs(%24 : tensor<16x16xf32>) permutation = [1, 0] 
    %242 = linalg.matmul ins(%collapsed_98, %transposed_103 : tensor<96x16xf32>, tensor<16x16xf32>) outs(%26 : tensor<96x16xf32>) -> tensor<96x16xf32>
    %243 = linalg.generic {indexing_maps = [#map5, #map6], iterator_types = ["parallel", "parallel"]} ins(%arg59 : tensor<16xf32>) outs(%25 : tensor<96x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<96x16xf32>
    %244 = linalg.generic {indexing_maps = [#map6, #map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%242, %243 : tensor<96x16xf32>, tensor<96x16xf32>) outs(%25 : tensor<96x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.addf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<96x16xf32>
    %expanded_104 = tensor.expand_shape %244 [[0, 1], [2, 3]] output_shape [16, 6, 4, 4] : tensor<96x16xf32> into tensor<16x6x4x4xf32>
    %transposed_105 = linalg.transpose ins(%expanded_104 : tensor<16x6x4x4xf32>) outs(%30 : tensor<16x4x6x4xf32>) permutation = [0, 2, 1, 3] 
    %transposed_106 = linalg.transpose ins(%expanded_102 : tensor<16x6x4x4xf32>) outs(%39 : tensor<16x4x4x6xf32>) permutation = [0, 2, 3, 1] 
    %collapsed_107 = tensor.collapse_shape %transposed_100 [[0, 1], [2], [3]] : tensor<16x4x6x4xf32> into tensor<64x6x4xf32>
    %collapsed_108 = tensor.collapse_shape %transposed_106 [[0, 1], [2], [3]] : tensor<16x4x4x6xf32> into tensor<64x4x6xf32>
    %245 = linalg.batch_matmul ins(%collapsed_107, %collapsed_108 : tensor<64x6x4xf32>, tensor<64x4x6xf32>) outs(%41 : tensor<64x6x6xf32>) -> tensor<64x6x6xf32>
    %expanded_109 = tensor.expand_shape %245 [[0, 1], [2], [3]] output_shape [16, 4, 6, 6] : tensor<64x6x6xf32> into tensor<16x4x6x6xf32>
    %246 = linalg.generic {indexing_maps = [#map8, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_109 : tensor<16x4x6x6xf32>) outs(%43 : tensor<16x4x6x6xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.mulf %in, %cst_3 : f32
      linalg.yield %803 : f32
    } -> tensor<16x4x6x6xf32>
    %247 = linalg.generic {indexing_maps = [#map10, #map11, #map8, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%46, %cst_8, %246 : tensor<6x6xi1>, tensor<f32>, tensor<16x4x6x6xf32>) outs(%43 : tensor<16x4x6x6xf32>) {
    ^bb0(%in: i1, %in_291: f32, %in_292: f32, %out: f32):
      %803 = arith.select %in, %in_291, %in_292 : f32
      linalg.yield %803 : f32
    } -> tensor<16x4x6x6xf32>
    %248:2 = linalg.generic {indexing_maps = [#map8, #map12, #map12], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%247 : tensor<16x4x6x6xf32>) outs(%51, %49 : tensor<16x4x6xf32>, tensor<16x4x6xi64>) {
    ^bb0(%in: f32, %out: f32, %out_291: i64):
      %803 = linalg.index 3 : index
      %804 = arith.index_cast %803 : index to i64
      %805 = arith.maximumf %in, %out : f32
      %806 = arith.cmpf ogt, %in, %out : f32
      %807 = arith.select %806, %804, %out_291 : i64
      linalg.yield %805, %807 : f32, i64
    } -> (tensor<16x4x6xf32>, tensor<16x4x6xi64>)
    %expanded_110 = tensor.expand_shape %248#0 [[0], [1], [2, 3]] output_shape [16, 4, 6, 1] : tensor<16x4x6xf32> into tensor<16x4x6x1xf32>
    %249 = linalg.generic {indexing_maps = [#map8, #map13, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%247, %expanded_110 : tensor<16x4x6x6xf32>, tensor<16x4x6x1xf32>) outs(%43 : tensor<16x4x6x6xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x4x6x6xf32>
    %250 = linalg.generic {indexing_maps = [#map8, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%249 : tensor<16x4x6x6xf32>) outs(%43 : tensor<16x4x6x6xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = math.exp %in : f32
      linalg.yield %803 : f32
    } -> tensor<16x4x6x6xf32>
    %251 = linalg.generic {indexing_maps = [#map8, #map13], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%250 : tensor<16x4x6x6xf32>) outs(%56 : tensor<16x4x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.addf %in, %out : f32
      linalg.yield %803 : f32
    } -> tensor<16x4x6x1xf32>
    %252 = linalg.generic {indexing_maps = [#map8, #map13, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%250, %251 : tensor<16x4x6x6xf32>, tensor<16x4x6x1xf32>) outs(%43 : tensor<16x4x6x6xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.divf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x4x6x6xf32>
    %collapsed_111 = tensor.collapse_shape %252 [[0, 1], [2], [3]] : tensor<16x4x6x6xf32> into tensor<64x6x6xf32>
    %collapsed_112 = tensor.collapse_shape %transposed_105 [[0, 1], [2], [3]] : tensor<16x4x6x4xf32> into tensor<64x6x4xf32>
    %253 = linalg.batch_matmul ins(%collapsed_111, %collapsed_112 : tensor<64x6x6xf32>, tensor<64x6x4xf32>) outs(%60 : tensor<64x6x4xf32>) -> tensor<64x6x4xf32>
    %expanded_113 = tensor.expand_shape %253 [[0, 1], [2], [3]] output_shape [16, 4, 6, 4] : tensor<64x6x4xf32> into tensor<16x4x6x4xf32>
    %transposed_114 = linalg.transpose ins(%expanded_113 : tensor<16x4x6x4xf32>) outs(%62 : tensor<16x6x4x4xf32>) permutation = [0, 2, 1, 3] 
    %transposed_115 = linalg.transpose ins(%arg60 : tensor<16x16xf32>) outs(%24 : tensor<16x16xf32>) permutation = [1, 0] 
    %collapsed_116 = tensor.collapse_shape %transposed_114 [[0, 1], [2, 3]] : tensor<16x6x4x4xf32> into tensor<96x16xf32>
    %254 = linalg.matmul ins(%collapsed_116, %transposed_115 : tensor<96x16xf32>, tensor<16x16xf32>) outs(%26 : tensor<96x16xf32>) -> tensor<96x16xf32>
    %255 = linalg.generic {indexing_maps = [#map5, #map6], iterator_types = ["parallel", "parallel"]} ins(%arg61 : tensor<16xf32>) outs(%25 : tensor<96x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<96x16xf32>
    %256 = linalg.generic {indexing_maps = [#map6, #map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%254, %255 : tensor<96x16xf32>, tensor<96x16xf32>) outs(%25 : tensor<96x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.addf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<96x16xf32>
    %expanded_117 = tensor.expand_shape %256 [[0, 1], [2]] output_shape [16, 6, 16] : tensor<96x16xf32> into tensor<16x6x16xf32>
    %257 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%219, %expanded_117 : tensor<16x6x16xf32>, tensor<16x6x16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.addf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %258 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%257 : tensor<16x6x16xf32>) outs(%3 : tensor<16x6x16xf64>) {
    ^bb0(%in: f32, %out: f64):
      %803 = arith.extf %in : f32 to f64
      linalg.yield %803 : f64
    } -> tensor<16x6x16xf64>
    %259 = linalg.generic {indexing_maps = [#map1, #map3], iterator_types = ["parallel", "parallel", "reduction"]} ins(%258 : tensor<16x6x16xf64>) outs(%6 : tensor<16x6x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %803 = arith.addf %in, %out : f64
      linalg.yield %803 : f64
    } -> tensor<16x6x1xf64>
    %260 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%259 : tensor<16x6x1xf64>) outs(%5 : tensor<16x6x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %803 = arith.divf %in, %cst_13 : f64
      linalg.yield %803 : f64
    } -> tensor<16x6x1xf64>
    %261 = linalg.generic {indexing_maps = [#map1, #map3, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%258, %260 : tensor<16x6x16xf64>, tensor<16x6x1xf64>) outs(%3 : tensor<16x6x16xf64>) {
    ^bb0(%in: f64, %in_291: f64, %out: f64):
      %803 = arith.subf %in, %in_291 : f64
      linalg.yield %803 : f64
    } -> tensor<16x6x16xf64>
    %262 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%261, %261 : tensor<16x6x16xf64>, tensor<16x6x16xf64>) outs(%3 : tensor<16x6x16xf64>) {
    ^bb0(%in: f64, %in_291: f64, %out: f64):
      %803 = arith.mulf %in, %in_291 : f64
      linalg.yield %803 : f64
    } -> tensor<16x6x16xf64>
    %263 = linalg.generic {indexing_maps = [#map1, #map3], iterator_types = ["parallel", "parallel", "reduction"]} ins(%262 : tensor<16x6x16xf64>) outs(%6 : tensor<16x6x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %803 = arith.addf %in, %out : f64
      linalg.yield %803 : f64
    } -> tensor<16x6x1xf64>
    %264 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%263 : tensor<16x6x1xf64>) outs(%5 : tensor<16x6x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %803 = arith.divf %in, %cst_13 : f64
      linalg.yield %803 : f64
    } -> tensor<16x6x1xf64>
    %265 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%264 : tensor<16x6x1xf64>) outs(%13 : tensor<16x6x1xf32>) {
    ^bb0(%in: f64, %out: f32):
      %803 = arith.truncf %in : f64 to f32
      linalg.yield %803 : f32
    } -> tensor<16x6x1xf32>
    %266 = linalg.generic {indexing_maps = [#map1, #map3], iterator_types = ["parallel", "parallel", "reduction"]} ins(%257 : tensor<16x6x16xf32>) outs(%15 : tensor<16x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.addf %in, %out : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x1xf32>
    %267 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%266 : tensor<16x6x1xf32>) outs(%13 : tensor<16x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.divf %in, %cst_14 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x1xf32>
    %268 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%265 : tensor<16x6x1xf32>) outs(%13 : tensor<16x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_12 : f64 to f32
      %804 = arith.addf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<16x6x1xf32>
    %269 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%268 : tensor<16x6x1xf32>) outs(%13 : tensor<16x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = math.rsqrt %in : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x1xf32>
    %270 = linalg.generic {indexing_maps = [#map1, #map3, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%257, %267 : tensor<16x6x16xf32>, tensor<16x6x1xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %271 = linalg.generic {indexing_maps = [#map1, #map3, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%270, %269 : tensor<16x6x16xf32>, tensor<16x6x1xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.mulf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %272 = linalg.generic {indexing_maps = [#map1, #map4, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%271, %arg62 : tensor<16x6x16xf32>, tensor<16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.mulf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %273 = linalg.generic {indexing_maps = [#map1, #map4, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%272, %arg63 : tensor<16x6x16xf32>, tensor<16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.addf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %transposed_118 = linalg.transpose ins(%arg64 : tensor<64x16xf32>) outs(%83 : tensor<16x64xf32>) permutation = [1, 0] 
    %collapsed_119 = tensor.collapse_shape %273 [[0, 1], [2]] : tensor<16x6x16xf32> into tensor<96x16xf32>
    %274 = linalg.matmul ins(%collapsed_119, %transposed_118 : tensor<96x16xf32>, tensor<16x64xf32>) outs(%85 : tensor<96x64xf32>) -> tensor<96x64xf32>
    %275 = linalg.generic {indexing_maps = [#map5, #map6], iterator_types = ["parallel", "parallel"]} ins(%arg65 : tensor<64xf32>) outs(%84 : tensor<96x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<96x64xf32>
    %276 = linalg.generic {indexing_maps = [#map6, #map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%274, %275 : tensor<96x64xf32>, tensor<96x64xf32>) outs(%84 : tensor<96x64xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.addf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<96x64xf32>
    %expanded_120 = tensor.expand_shape %276 [[0, 1], [2]] output_shape [16, 6, 64] : tensor<96x64xf32> into tensor<16x6x64xf32>
    %277 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_120 : tensor<16x6x64xf32>) outs(%89 : tensor<16x6x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.divf %in, %cst_15 : f32
      %804 = math.erf %803 : f32
      %805 = arith.addf %804, %cst_2 : f32
      %806 = arith.mulf %805, %cst_3 : f32
      %807 = arith.mulf %in, %806 : f32
      linalg.yield %807 : f32
    } -> tensor<16x6x64xf32>
    %transposed_121 = linalg.transpose ins(%arg66 : tensor<16x64xf32>) outs(%91 : tensor<64x16xf32>) permutation = [1, 0] 
    %collapsed_122 = tensor.collapse_shape %277 [[0, 1], [2]] : tensor<16x6x64xf32> into tensor<96x64xf32>
    %278 = linalg.matmul ins(%collapsed_122, %transposed_121 : tensor<96x64xf32>, tensor<64x16xf32>) outs(%26 : tensor<96x16xf32>) -> tensor<96x16xf32>
    %279 = linalg.generic {indexing_maps = [#map5, #map6], iterator_types = ["parallel", "parallel"]} ins(%arg67 : tensor<16xf32>) outs(%25 : tensor<96x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<96x16xf32>
    %280 = linalg.generic {indexing_maps = [#map6, #map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%278, %279 : tensor<96x16xf32>, tensor<96x16xf32>) outs(%25 : tensor<96x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.addf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<96x16xf32>
    %expanded_123 = tensor.expand_shape %280 [[0, 1], [2]] output_shape [16, 6, 16] : tensor<96x16xf32> into tensor<16x6x16xf32>
    %281 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%257, %expanded_123 : tensor<16x6x16xf32>, tensor<16x6x16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.addf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %282 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%281 : tensor<16x6x16xf32>) outs(%3 : tensor<16x6x16xf64>) {
    ^bb0(%in: f32, %out: f64):
      %803 = arith.extf %in : f32 to f64
      linalg.yield %803 : f64
    } -> tensor<16x6x16xf64>
    %283 = linalg.generic {indexing_maps = [#map1, #map3], iterator_types = ["parallel", "parallel", "reduction"]} ins(%282 : tensor<16x6x16xf64>) outs(%6 : tensor<16x6x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %803 = arith.addf %in, %out : f64
      linalg.yield %803 : f64
    } -> tensor<16x6x1xf64>
    %284 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%283 : tensor<16x6x1xf64>) outs(%5 : tensor<16x6x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %803 = arith.divf %in, %cst_13 : f64
      linalg.yield %803 : f64
    } -> tensor<16x6x1xf64>
    %285 = linalg.generic {indexing_maps = [#map1, #map3, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%282, %284 : tensor<16x6x16xf64>, tensor<16x6x1xf64>) outs(%3 : tensor<16x6x16xf64>) {
    ^bb0(%in: f64, %in_291: f64, %out: f64):
      %803 = arith.subf %in, %in_291 : f64
      linalg.yield %803 : f64
    } -> tensor<16x6x16xf64>
    %286 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%285, %285 : tensor<16x6x16xf64>, tensor<16x6x16xf64>) outs(%3 : tensor<16x6x16xf64>) {
    ^bb0(%in: f64, %in_291: f64, %out: f64):
      %803 = arith.mulf %in, %in_291 : f64
      linalg.yield %803 : f64
    } -> tensor<16x6x16xf64>
    %287 = linalg.generic {indexing_maps = [#map1, #map3], iterator_types = ["parallel", "parallel", "reduction"]} ins(%286 : tensor<16x6x16xf64>) outs(%6 : tensor<16x6x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %803 = arith.addf %in, %out : f64
      linalg.yield %803 : f64
    } -> tensor<16x6x1xf64>
    %288 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%287 : tensor<16x6x1xf64>) outs(%5 : tensor<16x6x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %803 = arith.divf %in, %cst_13 : f64
      linalg.yield %803 : f64
    } -> tensor<16x6x1xf64>
    %289 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%288 : tensor<16x6x1xf64>) outs(%13 : tensor<16x6x1xf32>) {
    ^bb0(%in: f64, %out: f32):
      %803 = arith.truncf %in : f64 to f32
      linalg.yield %803 : f32
    } -> tensor<16x6x1xf32>
    %290 = linalg.generic {indexing_maps = [#map1, #map3], iterator_types = ["parallel", "parallel", "reduction"]} ins(%281 : tensor<16x6x16xf32>) outs(%15 : tensor<16x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.addf %in, %out : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x1xf32>
    %291 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%290 : tensor<16x6x1xf32>) outs(%13 : tensor<16x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.divf %in, %cst_14 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x1xf32>
    %292 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%289 : tensor<16x6x1xf32>) outs(%13 : tensor<16x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_12 : f64 to f32
      %804 = arith.addf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<16x6x1xf32>
    %293 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%292 : tensor<16x6x1xf32>) outs(%13 : tensor<16x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = math.rsqrt %in : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x1xf32>
    %294 = linalg.generic {indexing_maps = [#map1, #map3, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%281, %291 : tensor<16x6x16xf32>, tensor<16x6x1xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %295 = linalg.generic {indexing_maps = [#map1, #map3, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%294, %293 : tensor<16x6x16xf32>, tensor<16x6x1xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.mulf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %296 = linalg.generic {indexing_maps = [#map1, #map4, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%295, %arg68 : tensor<16x6x16xf32>, tensor<16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.mulf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %297 = linalg.generic {indexing_maps = [#map1, #map4, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%296, %arg69 : tensor<16x6x16xf32>, tensor<16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.addf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %298 = tensor.empty() : tensor<16x37xf32>
    %transposed_124 = linalg.transpose ins(%arg70 : tensor<37x16xf32>) outs(%298 : tensor<16x37xf32>) permutation = [1, 0] 
    %collapsed_125 = tensor.collapse_shape %297 [[0, 1], [2]] : tensor<16x6x16xf32> into tensor<96x16xf32>
    %299 = tensor.empty() : tensor<96x37xf32>
    %300 = linalg.fill ins(%cst_0 : f32) outs(%299 : tensor<96x37xf32>) -> tensor<96x37xf32>
    %301 = linalg.matmul ins(%collapsed_125, %transposed_124 : tensor<96x16xf32>, tensor<16x37xf32>) outs(%300 : tensor<96x37xf32>) -> tensor<96x37xf32>
    %collapsed_126 = tensor.collapse_shape %arg1 [[0, 1]] : tensor<16x6xi64> into tensor<96xi64>
    %302 = tensor.empty() : tensor<96xi64>
    %303 = linalg.fill ins(%c0_i64 : i64) outs(%302 : tensor<96xi64>) -> tensor<96xi64>
    %304 = tensor.empty() : tensor<96xf32>
    %305 = linalg.fill ins(%cst_1 : f32) outs(%304 : tensor<96xf32>) -> tensor<96xf32>
    %306:2 = linalg.generic {indexing_maps = [#map6, #map14, #map14], iterator_types = ["parallel", "reduction"]} ins(%301 : tensor<96x37xf32>) outs(%305, %303 : tensor<96xf32>, tensor<96xi64>) {
    ^bb0(%in: f32, %out: f32, %out_291: i64):
      %803 = linalg.index 1 : index
      %804 = arith.index_cast %803 : index to i64
      %805 = arith.maximumf %in, %out : f32
      %806 = arith.cmpf ogt, %in, %out : f32
      %807 = arith.select %806, %804, %out_291 : i64
      linalg.yield %805, %807 : f32, i64
    } -> (tensor<96xf32>, tensor<96xi64>)
    %expanded_127 = tensor.expand_shape %306#0 [[0, 1]] output_shape [96, 1] : tensor<96xf32> into tensor<96x1xf32>
    %307 = linalg.generic {indexing_maps = [#map6, #map9, #map6], iterator_types = ["parallel", "parallel"]} ins(%301, %expanded_127 : tensor<96x37xf32>, tensor<96x1xf32>) outs(%299 : tensor<96x37xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<96x37xf32>
    %308 = linalg.generic {indexing_maps = [#map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%307 : tensor<96x37xf32>) outs(%299 : tensor<96x37xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = math.exp %in : f32
      linalg.yield %803 : f32
    } -> tensor<96x37xf32>
    %309 = tensor.empty() : tensor<96x1xf32>
    %310 = linalg.fill ins(%cst_0 : f32) outs(%309 : tensor<96x1xf32>) -> tensor<96x1xf32>
    %311 = linalg.generic {indexing_maps = [#map6, #map9], iterator_types = ["parallel", "reduction"]} ins(%308 : tensor<96x37xf32>) outs(%310 : tensor<96x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.addf %in, %out : f32
      linalg.yield %803 : f32
    } -> tensor<96x1xf32>
    %312 = linalg.generic {indexing_maps = [#map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%311 : tensor<96x1xf32>) outs(%309 : tensor<96x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = math.log %in : f32
      linalg.yield %803 : f32
    } -> tensor<96x1xf32>
    %313 = linalg.generic {indexing_maps = [#map6, #map9, #map6], iterator_types = ["parallel", "parallel"]} ins(%307, %312 : tensor<96x37xf32>, tensor<96x1xf32>) outs(%299 : tensor<96x37xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<96x37xf32>
    %314 = tensor.empty() : tensor<96xi1>
    %315 = linalg.generic {indexing_maps = [#map7, #map7], iterator_types = ["parallel"]} ins(%collapsed_126 : tensor<96xi64>) outs(%314 : tensor<96xi1>) {
    ^bb0(%in: i64, %out: i1):
      %803 = arith.cmpi ne, %in, %c-100_i64 : i64
      linalg.yield %803 : i1
    } -> tensor<96xi1>
    %316 = linalg.generic {indexing_maps = [#map7, #map7, #map15, #map7], iterator_types = ["parallel"]} ins(%315, %collapsed_126, %cst_17 : tensor<96xi1>, tensor<96xi64>, tensor<i64>) outs(%302 : tensor<96xi64>) {
    ^bb0(%in: i1, %in_291: i64, %in_292: i64, %out: i64):
      %803 = arith.select %in, %in_291, %in_292 : i64
      linalg.yield %803 : i64
    } -> tensor<96xi64>
    %expanded_128 = tensor.expand_shape %316 [[0, 1]] output_shape [96, 1] : tensor<96xi64> into tensor<96x1xi64>
    %317 = linalg.generic {indexing_maps = [#map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%expanded_128 : tensor<96x1xi64>) outs(%310 : tensor<96x1xf32>) {
    ^bb0(%in: i64, %out: f32):
      %803 = linalg.index 0 : index
      %804 = arith.index_cast %in : i64 to index
      %805 = arith.cmpi slt, %804, %c37 : index
      cf.assert %805, "index must be smaller than dim size"
      %806 = arith.cmpi sge, %in, %c0_i64 : i64
      cf.assert %806, "index must be larger or equal to 0"
      %extracted = tensor.extract %313[%803, %804] : tensor<96x37xf32>
      linalg.yield %extracted : f32
    } -> tensor<96x1xf32>
    %collapsed_129 = tensor.collapse_shape %317 [[0, 1]] : tensor<96x1xf32> into tensor<96xf32>
    %318 = linalg.generic {indexing_maps = [#map7, #map7], iterator_types = ["parallel"]} ins(%collapsed_129 : tensor<96xf32>) outs(%304 : tensor<96xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.negf %in : f32
      linalg.yield %803 : f32
    } -> tensor<96xf32>
    %319 = linalg.generic {indexing_maps = [#map7, #map7, #map15, #map7], iterator_types = ["parallel"]} ins(%315, %318, %cst_7 : tensor<96xi1>, tensor<96xf32>, tensor<f32>) outs(%304 : tensor<96xf32>) {
    ^bb0(%in: i1, %in_291: f32, %in_292: f32, %out: f32):
      %803 = arith.select %in, %in_291, %in_292 : f32
      linalg.yield %803 : f32
    } -> tensor<96xf32>
    %320 = tensor.empty() : tensor<i64>
    %321 = linalg.fill ins(%c0_i64 : i64) outs(%320 : tensor<i64>) -> tensor<i64>
    %322 = linalg.generic {indexing_maps = [#map7, #map15], iterator_types = ["reduction"]} ins(%315 : tensor<96xi1>) outs(%321 : tensor<i64>) {
    ^bb0(%in: i1, %out: i64):
      %803 = arith.extui %in : i1 to i64
      %804 = arith.addi %803, %out : i64
      linalg.yield %804 : i64
    } -> tensor<i64>
    %323 = tensor.empty() : tensor<f32>
    %324 = linalg.generic {indexing_maps = [#map16, #map16], iterator_types = []} ins(%322 : tensor<i64>) outs(%323 : tensor<f32>) {
    ^bb0(%in: i64, %out: f32):
      %803 = arith.sitofp %in : i64 to f32
      linalg.yield %803 : f32
    } -> tensor<f32>
    %325 = linalg.fill ins(%cst_0 : f32) outs(%323 : tensor<f32>) -> tensor<f32>
    %326 = linalg.generic {indexing_maps = [#map7, #map15], iterator_types = ["reduction"]} ins(%319 : tensor<96xf32>) outs(%325 : tensor<f32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.addf %in, %out : f32
      linalg.yield %803 : f32
    } -> tensor<f32>
    %327 = linalg.generic {indexing_maps = [#map16, #map16, #map16], iterator_types = []} ins(%326, %324 : tensor<f32>, tensor<f32>) outs(%323 : tensor<f32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.divf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<f32>
    %328 = linalg.generic {indexing_maps = [#map16, #map16, #map16], iterator_types = []} ins(%cst_6, %324 : tensor<f32>, tensor<f32>) outs(%323 : tensor<f32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.divf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<f32>
    %expanded_130 = tensor.expand_shape %collapsed_126 [[0, 1]] output_shape [96, 1] : tensor<96xi64> into tensor<96x1xi64>
    %329 = tensor.empty() : tensor<96x1xi1>
    %330 = linalg.generic {indexing_maps = [#map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%expanded_130 : tensor<96x1xi64>) outs(%329 : tensor<96x1xi1>) {
    ^bb0(%in: i64, %out: i1):
      %803 = arith.cmpi ne, %in, %c-100_i64 : i64
      linalg.yield %803 : i1
    } -> tensor<96x1xi1>
    %331 = tensor.empty() : tensor<96x1xi64>
    %332 = linalg.generic {indexing_maps = [#map6, #map6, #map17, #map6], iterator_types = ["parallel", "parallel"]} ins(%330, %expanded_130, %cst_17 : tensor<96x1xi1>, tensor<96x1xi64>, tensor<i64>) outs(%331 : tensor<96x1xi64>) {
    ^bb0(%in: i1, %in_291: i64, %in_292: i64, %out: i64):
      %803 = arith.select %in, %in_291, %in_292 : i64
      linalg.yield %803 : i64
    } -> tensor<96x1xi64>
    %expanded_131 = tensor.expand_shape %332 [[0], [1, 2]] output_shape [96, 1, 1] : tensor<96x1xi64> into tensor<96x1x1xi64>
    %333 = tensor.empty() : tensor<37xi64>
    %334 = linalg.generic {indexing_maps = [#map7], iterator_types = ["parallel"]} outs(%333 : tensor<37xi64>) {
    ^bb0(%out: i64):
      %803 = linalg.index 0 : index
      %804 = arith.index_cast %803 : index to i64
      linalg.yield %804 : i64
    } -> tensor<37xi64>
    %335 = tensor.empty() : tensor<96x1x37xi1>
    %336 = linalg.generic {indexing_maps = [#map3, #map4, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_131, %334 : tensor<96x1x1xi64>, tensor<37xi64>) outs(%335 : tensor<96x1x37xi1>) {
    ^bb0(%in: i64, %in_291: i64, %out: i1):
      %803 = arith.cmpi eq, %in, %in_291 : i64
      linalg.yield %803 : i1
    } -> tensor<96x1x37xi1>
    %337 = tensor.empty() : tensor<96x37xi1>
    %338 = linalg.fill ins(%false : i1) outs(%337 : tensor<96x37xi1>) -> tensor<96x37xi1>
    %339 = linalg.generic {indexing_maps = [#map1, #map18], iterator_types = ["parallel", "reduction", "parallel"]} ins(%336 : tensor<96x1x37xi1>) outs(%338 : tensor<96x37xi1>) {
    ^bb0(%in: i1, %out: i1):
      %803 = arith.ori %in, %out : i1
      linalg.yield %803 : i1
    } -> tensor<96x37xi1>
    %340 = linalg.generic {indexing_maps = [#map6, #map17, #map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%339, %cst_4, %cst_5 : tensor<96x37xi1>, tensor<f32>, tensor<96x37xf32>) outs(%299 : tensor<96x37xf32>) {
    ^bb0(%in: i1, %in_291: f32, %in_292: f32, %out: f32):
      %803 = arith.select %in, %in_291, %in_292 : f32
      linalg.yield %803 : f32
    } -> tensor<96x37xf32>
    %341 = linalg.generic {indexing_maps = [#map6, #map17, #map17, #map6], iterator_types = ["parallel", "parallel"]} ins(%330, %328, %cst_7 : tensor<96x1xi1>, tensor<f32>, tensor<f32>) outs(%309 : tensor<96x1xf32>) {
    ^bb0(%in: i1, %in_291: f32, %in_292: f32, %out: f32):
      %803 = arith.select %in, %in_291, %in_292 : f32
      linalg.yield %803 : f32
    } -> tensor<96x1xf32>
    %342 = linalg.generic {indexing_maps = [#map6, #map9, #map6], iterator_types = ["parallel", "parallel"]} ins(%340, %341 : tensor<96x37xf32>, tensor<96x1xf32>) outs(%299 : tensor<96x37xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.mulf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<96x37xf32>
    %343 = linalg.generic {indexing_maps = [#map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%313 : tensor<96x37xf32>) outs(%299 : tensor<96x37xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = math.exp %in : f32
      linalg.yield %803 : f32
    } -> tensor<96x37xf32>
    %344 = linalg.generic {indexing_maps = [#map6, #map9], iterator_types = ["parallel", "reduction"]} ins(%342 : tensor<96x37xf32>) outs(%310 : tensor<96x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.addf %in, %out : f32
      linalg.yield %803 : f32
    } -> tensor<96x1xf32>
    %345 = linalg.generic {indexing_maps = [#map6, #map9, #map6], iterator_types = ["parallel", "parallel"]} ins(%343, %344 : tensor<96x37xf32>, tensor<96x1xf32>) outs(%299 : tensor<96x37xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.mulf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<96x37xf32>
    %346 = linalg.generic {indexing_maps = [#map6, #map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%342, %345 : tensor<96x37xf32>, tensor<96x37xf32>) outs(%299 : tensor<96x37xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<96x37xf32>
    %347 = tensor.empty() : tensor<37x96xf32>
    %transposed_132 = linalg.transpose ins(%346 : tensor<96x37xf32>) outs(%347 : tensor<37x96xf32>) permutation = [1, 0] 
    %348 = tensor.empty() : tensor<37x16xf32>
    %349 = linalg.fill ins(%cst_0 : f32) outs(%348 : tensor<37x16xf32>) -> tensor<37x16xf32>
    %350 = linalg.matmul ins(%transposed_132, %collapsed_125 : tensor<37x96xf32>, tensor<96x16xf32>) outs(%349 : tensor<37x16xf32>) -> tensor<37x16xf32>
    %351 = linalg.matmul ins(%346, %arg70 : tensor<96x37xf32>, tensor<37x16xf32>) outs(%26 : tensor<96x16xf32>) -> tensor<96x16xf32>
    %expanded_133 = tensor.expand_shape %351 [[0, 1], [2]] output_shape [16, 6, 16] : tensor<96x16xf32> into tensor<16x6x16xf32>
    %352 = linalg.generic {indexing_maps = [#map1, #map4, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_133, %arg68 : tensor<16x6x16xf32>, tensor<16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.mulf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %353 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%352 : tensor<16x6x16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.mulf %in, %cst_14 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %354 = linalg.generic {indexing_maps = [#map1, #map3], iterator_types = ["parallel", "parallel", "reduction"]} ins(%352 : tensor<16x6x16xf32>) outs(%15 : tensor<16x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.addf %in, %out : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x1xf32>
    %355 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%352, %295 : tensor<16x6x16xf32>, tensor<16x6x16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.mulf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %356 = linalg.generic {indexing_maps = [#map1, #map3], iterator_types = ["parallel", "parallel", "reduction"]} ins(%355 : tensor<16x6x16xf32>) outs(%15 : tensor<16x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.addf %in, %out : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x1xf32>
    %357 = linalg.generic {indexing_maps = [#map1, #map3, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%295, %356 : tensor<16x6x16xf32>, tensor<16x6x1xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.mulf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %358 = linalg.generic {indexing_maps = [#map1, #map3, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%353, %354 : tensor<16x6x16xf32>, tensor<16x6x1xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %359 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%358, %357 : tensor<16x6x16xf32>, tensor<16x6x16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %360 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%293 : tensor<16x6x1xf32>) outs(%13 : tensor<16x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.divf %in, %cst_14 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x1xf32>
    %361 = linalg.generic {indexing_maps = [#map3, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%360, %359 : tensor<16x6x1xf32>, tensor<16x6x16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.mulf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %362 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_133, %295 : tensor<16x6x16xf32>, tensor<16x6x16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.mulf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %363 = tensor.empty() : tensor<16xf32>
    %364 = linalg.fill ins(%cst_0 : f32) outs(%363 : tensor<16xf32>) -> tensor<16xf32>
    %365 = linalg.generic {indexing_maps = [#map1, #map4], iterator_types = ["reduction", "reduction", "parallel"]} ins(%362 : tensor<16x6x16xf32>) outs(%364 : tensor<16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.addf %in, %out : f32
      linalg.yield %803 : f32
    } -> tensor<16xf32>
    %366 = linalg.generic {indexing_maps = [#map1, #map4], iterator_types = ["reduction", "reduction", "parallel"]} ins(%expanded_133 : tensor<16x6x16xf32>) outs(%364 : tensor<16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.addf %in, %out : f32
      linalg.yield %803 : f32
    } -> tensor<16xf32>
    %collapsed_134 = tensor.collapse_shape %361 [[0, 1], [2]] : tensor<16x6x16xf32> into tensor<96x16xf32>
    %367 = linalg.matmul ins(%collapsed_134, %arg66 : tensor<96x16xf32>, tensor<16x64xf32>) outs(%85 : tensor<96x64xf32>) -> tensor<96x64xf32>
    %368 = tensor.empty() : tensor<16x96xf32>
    %transposed_135 = linalg.transpose ins(%collapsed_134 : tensor<96x16xf32>) outs(%368 : tensor<16x96xf32>) permutation = [1, 0] 
    %369 = linalg.fill ins(%cst_0 : f32) outs(%83 : tensor<16x64xf32>) -> tensor<16x64xf32>
    %370 = linalg.matmul ins(%transposed_135, %collapsed_122 : tensor<16x96xf32>, tensor<96x64xf32>) outs(%369 : tensor<16x64xf32>) -> tensor<16x64xf32>
    %371 = tensor.empty() : tensor<1x16xf32>
    %372 = linalg.fill ins(%cst_0 : f32) outs(%371 : tensor<1x16xf32>) -> tensor<1x16xf32>
    %373 = linalg.generic {indexing_maps = [#map6, #map19], iterator_types = ["reduction", "parallel"]} ins(%collapsed_134 : tensor<96x16xf32>) outs(%372 : tensor<1x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.addf %in, %out : f32
      linalg.yield %803 : f32
    } -> tensor<1x16xf32>
    %collapsed_136 = tensor.collapse_shape %373 [[0, 1]] : tensor<1x16xf32> into tensor<16xf32>
    %expanded_137 = tensor.expand_shape %367 [[0, 1], [2]] output_shape [16, 6, 64] : tensor<96x64xf32> into tensor<16x6x64xf32>
    %374 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_120 : tensor<16x6x64xf32>) outs(%89 : tensor<16x6x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_11 : f64 to f32
      %804 = arith.mulf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<16x6x64xf32>
    %375 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%374 : tensor<16x6x64xf32>) outs(%89 : tensor<16x6x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = math.erf %in : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x64xf32>
    %376 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%375 : tensor<16x6x64xf32>) outs(%89 : tensor<16x6x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.addf %in, %cst_2 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x64xf32>
    %377 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%376 : tensor<16x6x64xf32>) outs(%89 : tensor<16x6x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.mulf %in, %cst_3 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x64xf32>
    %378 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_120, %expanded_120 : tensor<16x6x64xf32>, tensor<16x6x64xf32>) outs(%89 : tensor<16x6x64xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.mulf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x64xf32>
    %379 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%378 : tensor<16x6x64xf32>) outs(%89 : tensor<16x6x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.mulf %in, %cst_16 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x64xf32>
    %380 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%379 : tensor<16x6x64xf32>) outs(%89 : tensor<16x6x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = math.exp %in : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x64xf32>
    %381 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%380 : tensor<16x6x64xf32>) outs(%89 : tensor<16x6x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_10 : f64 to f32
      %804 = arith.mulf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<16x6x64xf32>
    %382 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_120, %381 : tensor<16x6x64xf32>, tensor<16x6x64xf32>) outs(%89 : tensor<16x6x64xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.mulf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x64xf32>
    %383 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%377, %382 : tensor<16x6x64xf32>, tensor<16x6x64xf32>) outs(%89 : tensor<16x6x64xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.addf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x64xf32>
    %384 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_137, %383 : tensor<16x6x64xf32>, tensor<16x6x64xf32>) outs(%89 : tensor<16x6x64xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.mulf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x64xf32>
    %collapsed_138 = tensor.collapse_shape %384 [[0, 1], [2]] : tensor<16x6x64xf32> into tensor<96x64xf32>
    %385 = linalg.matmul ins(%collapsed_138, %arg64 : tensor<96x64xf32>, tensor<64x16xf32>) outs(%26 : tensor<96x16xf32>) -> tensor<96x16xf32>
    %386 = tensor.empty() : tensor<64x96xf32>
    %transposed_139 = linalg.transpose ins(%collapsed_138 : tensor<96x64xf32>) outs(%386 : tensor<64x96xf32>) permutation = [1, 0] 
    %387 = linalg.fill ins(%cst_0 : f32) outs(%91 : tensor<64x16xf32>) -> tensor<64x16xf32>
    %388 = linalg.matmul ins(%transposed_139, %collapsed_119 : tensor<64x96xf32>, tensor<96x16xf32>) outs(%387 : tensor<64x16xf32>) -> tensor<64x16xf32>
    %389 = tensor.empty() : tensor<1x64xf32>
    %390 = linalg.fill ins(%cst_0 : f32) outs(%389 : tensor<1x64xf32>) -> tensor<1x64xf32>
    %391 = linalg.generic {indexing_maps = [#map6, #map19], iterator_types = ["reduction", "parallel"]} ins(%collapsed_138 : tensor<96x64xf32>) outs(%390 : tensor<1x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.addf %in, %out : f32
      linalg.yield %803 : f32
    } -> tensor<1x64xf32>
    %collapsed_140 = tensor.collapse_shape %391 [[0, 1]] : tensor<1x64xf32> into tensor<64xf32>
    %expanded_141 = tensor.expand_shape %385 [[0, 1], [2]] output_shape [16, 6, 16] : tensor<96x16xf32> into tensor<16x6x16xf32>
    %392 = linalg.generic {indexing_maps = [#map1, #map4, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_141, %arg62 : tensor<16x6x16xf32>, tensor<16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.mulf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %393 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%392 : tensor<16x6x16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.mulf %in, %cst_14 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %394 = linalg.generic {indexing_maps = [#map1, #map3], iterator_types = ["parallel", "parallel", "reduction"]} ins(%392 : tensor<16x6x16xf32>) outs(%15 : tensor<16x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.addf %in, %out : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x1xf32>
    %395 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%392, %271 : tensor<16x6x16xf32>, tensor<16x6x16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.mulf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %396 = linalg.generic {indexing_maps = [#map1, #map3], iterator_types = ["parallel", "parallel", "reduction"]} ins(%395 : tensor<16x6x16xf32>) outs(%15 : tensor<16x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.addf %in, %out : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x1xf32>
    %397 = linalg.generic {indexing_maps = [#map1, #map3, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%271, %396 : tensor<16x6x16xf32>, tensor<16x6x1xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.mulf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %398 = linalg.generic {indexing_maps = [#map1, #map3, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%393, %394 : tensor<16x6x16xf32>, tensor<16x6x1xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %399 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%398, %397 : tensor<16x6x16xf32>, tensor<16x6x16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %400 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%269 : tensor<16x6x1xf32>) outs(%13 : tensor<16x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.divf %in, %cst_14 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x1xf32>
    %401 = linalg.generic {indexing_maps = [#map3, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%400, %399 : tensor<16x6x1xf32>, tensor<16x6x16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.mulf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %402 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_141, %271 : tensor<16x6x16xf32>, tensor<16x6x16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.mulf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %403 = linalg.generic {indexing_maps = [#map1, #map4], iterator_types = ["reduction", "reduction", "parallel"]} ins(%402 : tensor<16x6x16xf32>) outs(%364 : tensor<16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.addf %in, %out : f32
      linalg.yield %803 : f32
    } -> tensor<16xf32>
    %404 = linalg.generic {indexing_maps = [#map1, #map4], iterator_types = ["reduction", "reduction", "parallel"]} ins(%expanded_141 : tensor<16x6x16xf32>) outs(%364 : tensor<16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.addf %in, %out : f32
      linalg.yield %803 : f32
    } -> tensor<16xf32>
    %405 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%361, %401 : tensor<16x6x16xf32>, tensor<16x6x16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.addf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %collapsed_142 = tensor.collapse_shape %405 [[0, 1], [2]] : tensor<16x6x16xf32> into tensor<96x16xf32>
    %406 = linalg.matmul ins(%collapsed_142, %arg60 : tensor<96x16xf32>, tensor<16x16xf32>) outs(%26 : tensor<96x16xf32>) -> tensor<96x16xf32>
    %transposed_143 = linalg.transpose ins(%collapsed_142 : tensor<96x16xf32>) outs(%368 : tensor<16x96xf32>) permutation = [1, 0] 
    %407 = linalg.fill ins(%cst_0 : f32) outs(%24 : tensor<16x16xf32>) -> tensor<16x16xf32>
    %408 = linalg.matmul ins(%transposed_143, %collapsed_116 : tensor<16x96xf32>, tensor<96x16xf32>) outs(%407 : tensor<16x16xf32>) -> tensor<16x16xf32>
    %409 = linalg.generic {indexing_maps = [#map6, #map19], iterator_types = ["reduction", "parallel"]} ins(%collapsed_142 : tensor<96x16xf32>) outs(%372 : tensor<1x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.addf %in, %out : f32
      linalg.yield %803 : f32
    } -> tensor<1x16xf32>
    %collapsed_144 = tensor.collapse_shape %409 [[0, 1]] : tensor<1x16xf32> into tensor<16xf32>
    %expanded_145 = tensor.expand_shape %406 [[0, 1], [2, 3]] output_shape [16, 6, 4, 4] : tensor<96x16xf32> into tensor<16x6x4x4xf32>
    %transposed_146 = linalg.transpose ins(%expanded_145 : tensor<16x6x4x4xf32>) outs(%30 : tensor<16x4x6x4xf32>) permutation = [0, 2, 1, 3] 
    %collapsed_147 = tensor.collapse_shape %transposed_146 [[0, 1], [2], [3]] : tensor<16x4x6x4xf32> into tensor<64x6x4xf32>
    %transposed_148 = linalg.transpose ins(%collapsed_111 : tensor<64x6x6xf32>) outs(%40 : tensor<64x6x6xf32>) permutation = [0, 2, 1] 
    %410 = linalg.batch_matmul ins(%transposed_148, %collapsed_147 : tensor<64x6x6xf32>, tensor<64x6x4xf32>) outs(%60 : tensor<64x6x4xf32>) -> tensor<64x6x4xf32>
    %411 = tensor.empty() : tensor<64x4x6xf32>
    %transposed_149 = linalg.transpose ins(%collapsed_112 : tensor<64x6x4xf32>) outs(%411 : tensor<64x4x6xf32>) permutation = [0, 2, 1] 
    %412 = linalg.batch_matmul ins(%collapsed_147, %transposed_149 : tensor<64x6x4xf32>, tensor<64x4x6xf32>) outs(%41 : tensor<64x6x6xf32>) -> tensor<64x6x6xf32>
    %expanded_150 = tensor.expand_shape %410 [[0, 1], [2], [3]] output_shape [16, 4, 6, 4] : tensor<64x6x4xf32> into tensor<16x4x6x4xf32>
    %expanded_151 = tensor.expand_shape %412 [[0, 1], [2], [3]] output_shape [16, 4, 6, 6] : tensor<64x6x6xf32> into tensor<16x4x6x6xf32>
    %413 = linalg.generic {indexing_maps = [#map8, #map8, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_151, %252 : tensor<16x4x6x6xf32>, tensor<16x4x6x6xf32>) outs(%43 : tensor<16x4x6x6xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.mulf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x4x6x6xf32>
    %414 = linalg.generic {indexing_maps = [#map8, #map13], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%413 : tensor<16x4x6x6xf32>) outs(%56 : tensor<16x4x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.addf %in, %out : f32
      linalg.yield %803 : f32
    } -> tensor<16x4x6x1xf32>
    %415 = linalg.generic {indexing_maps = [#map8, #map13, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%252, %414 : tensor<16x4x6x6xf32>, tensor<16x4x6x1xf32>) outs(%43 : tensor<16x4x6x6xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.mulf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x4x6x6xf32>
    %416 = linalg.generic {indexing_maps = [#map8, #map8, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%413, %415 : tensor<16x4x6x6xf32>, tensor<16x4x6x6xf32>) outs(%43 : tensor<16x4x6x6xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x4x6x6xf32>
    %417 = linalg.generic {indexing_maps = [#map10, #map11, #map8, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%46, %cst_7, %416 : tensor<6x6xi1>, tensor<f32>, tensor<16x4x6x6xf32>) outs(%43 : tensor<16x4x6x6xf32>) {
    ^bb0(%in: i1, %in_291: f32, %in_292: f32, %out: f32):
      %803 = arith.select %in, %in_291, %in_292 : f32
      linalg.yield %803 : f32
    } -> tensor<16x4x6x6xf32>
    %418 = linalg.generic {indexing_maps = [#map8, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%417 : tensor<16x4x6x6xf32>) outs(%43 : tensor<16x4x6x6xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.mulf %in, %cst_3 : f32
      linalg.yield %803 : f32
    } -> tensor<16x4x6x6xf32>
    %collapsed_152 = tensor.collapse_shape %418 [[0, 1], [2], [3]] : tensor<16x4x6x6xf32> into tensor<64x6x6xf32>
    %transposed_153 = linalg.transpose ins(%collapsed_107 : tensor<64x6x4xf32>) outs(%411 : tensor<64x4x6xf32>) permutation = [0, 2, 1] 
    %419 = linalg.fill ins(%cst_0 : f32) outs(%411 : tensor<64x4x6xf32>) -> tensor<64x4x6xf32>
    %420 = linalg.batch_matmul ins(%transposed_153, %collapsed_152 : tensor<64x4x6xf32>, tensor<64x6x6xf32>) outs(%419 : tensor<64x4x6xf32>) -> tensor<64x4x6xf32>
    %transposed_154 = linalg.transpose ins(%collapsed_108 : tensor<64x4x6xf32>) outs(%59 : tensor<64x6x4xf32>) permutation = [0, 2, 1] 
    %421 = linalg.batch_matmul ins(%collapsed_152, %transposed_154 : tensor<64x6x6xf32>, tensor<64x6x4xf32>) outs(%60 : tensor<64x6x4xf32>) -> tensor<64x6x4xf32>
    %expanded_155 = tensor.expand_shape %420 [[0, 1], [2], [3]] output_shape [16, 4, 4, 6] : tensor<64x4x6xf32> into tensor<16x4x4x6xf32>
    %expanded_156 = tensor.expand_shape %421 [[0, 1], [2], [3]] output_shape [16, 4, 6, 4] : tensor<64x6x4xf32> into tensor<16x4x6x4xf32>
    %transposed_157 = linalg.transpose ins(%expanded_150 : tensor<16x4x6x4xf32>) outs(%62 : tensor<16x6x4x4xf32>) permutation = [0, 2, 1, 3] 
    %collapsed_158 = tensor.collapse_shape %transposed_157 [[0, 1], [2, 3]] : tensor<16x6x4x4xf32> into tensor<96x16xf32>
    %422 = linalg.matmul ins(%collapsed_158, %arg58 : tensor<96x16xf32>, tensor<16x16xf32>) outs(%26 : tensor<96x16xf32>) -> tensor<96x16xf32>
    %transposed_159 = linalg.transpose ins(%collapsed_158 : tensor<96x16xf32>) outs(%368 : tensor<16x96xf32>) permutation = [1, 0] 
    %423 = linalg.matmul ins(%transposed_159, %collapsed_98 : tensor<16x96xf32>, tensor<96x16xf32>) outs(%407 : tensor<16x16xf32>) -> tensor<16x16xf32>
    %424 = linalg.generic {indexing_maps = [#map6, #map19], iterator_types = ["reduction", "parallel"]} ins(%collapsed_158 : tensor<96x16xf32>) outs(%372 : tensor<1x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.addf %in, %out : f32
      linalg.yield %803 : f32
    } -> tensor<1x16xf32>
    %collapsed_160 = tensor.collapse_shape %424 [[0, 1]] : tensor<1x16xf32> into tensor<16xf32>
    %expanded_161 = tensor.expand_shape %422 [[0, 1], [2]] output_shape [16, 6, 16] : tensor<96x16xf32> into tensor<16x6x16xf32>
    %transposed_162 = linalg.transpose ins(%expanded_155 : tensor<16x4x4x6xf32>) outs(%62 : tensor<16x6x4x4xf32>) permutation = [0, 3, 1, 2] 
    %collapsed_163 = tensor.collapse_shape %transposed_162 [[0, 1], [2, 3]] : tensor<16x6x4x4xf32> into tensor<96x16xf32>
    %425 = linalg.matmul ins(%collapsed_163, %arg56 : tensor<96x16xf32>, tensor<16x16xf32>) outs(%26 : tensor<96x16xf32>) -> tensor<96x16xf32>
    %transposed_164 = linalg.transpose ins(%collapsed_163 : tensor<96x16xf32>) outs(%368 : tensor<16x96xf32>) permutation = [1, 0] 
    %426 = linalg.matmul ins(%transposed_164, %collapsed_98 : tensor<16x96xf32>, tensor<96x16xf32>) outs(%407 : tensor<16x16xf32>) -> tensor<16x16xf32>
    %427 = linalg.generic {indexing_maps = [#map6, #map19], iterator_types = ["reduction", "parallel"]} ins(%collapsed_163 : tensor<96x16xf32>) outs(%372 : tensor<1x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.addf %in, %out : f32
      linalg.yield %803 : f32
    } -> tensor<1x16xf32>
    %collapsed_165 = tensor.collapse_shape %427 [[0, 1]] : tensor<1x16xf32> into tensor<16xf32>
    %expanded_166 = tensor.expand_shape %425 [[0, 1], [2]] output_shape [16, 6, 16] : tensor<96x16xf32> into tensor<16x6x16xf32>
    %428 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_161, %expanded_166 : tensor<16x6x16xf32>, tensor<16x6x16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.addf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %transposed_167 = linalg.transpose ins(%expanded_156 : tensor<16x4x6x4xf32>) outs(%62 : tensor<16x6x4x4xf32>) permutation = [0, 2, 1, 3] 
    %collapsed_168 = tensor.collapse_shape %transposed_167 [[0, 1], [2, 3]] : tensor<16x6x4x4xf32> into tensor<96x16xf32>
    %429 = linalg.matmul ins(%collapsed_168, %arg54 : tensor<96x16xf32>, tensor<16x16xf32>) outs(%26 : tensor<96x16xf32>) -> tensor<96x16xf32>
    %transposed_169 = linalg.transpose ins(%collapsed_168 : tensor<96x16xf32>) outs(%368 : tensor<16x96xf32>) permutation = [1, 0] 
    %430 = linalg.matmul ins(%transposed_169, %collapsed_98 : tensor<16x96xf32>, tensor<96x16xf32>) outs(%407 : tensor<16x16xf32>) -> tensor<16x16xf32>
    %431 = linalg.generic {indexing_maps = [#map6, #map19], iterator_types = ["reduction", "parallel"]} ins(%collapsed_168 : tensor<96x16xf32>) outs(%372 : tensor<1x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.addf %in, %out : f32
      linalg.yield %803 : f32
    } -> tensor<1x16xf32>
    %collapsed_170 = tensor.collapse_shape %431 [[0, 1]] : tensor<1x16xf32> into tensor<16xf32>
    %expanded_171 = tensor.expand_shape %429 [[0, 1], [2]] output_shape [16, 6, 16] : tensor<96x16xf32> into tensor<16x6x16xf32>
    %432 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%428, %expanded_171 : tensor<16x6x16xf32>, tensor<16x6x16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.addf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %433 = linalg.generic {indexing_maps = [#map1, #map4, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%432, %arg52 : tensor<16x6x16xf32>, tensor<16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.mulf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %434 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%433 : tensor<16x6x16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.mulf %in, %cst_14 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %435 = linalg.generic {indexing_maps = [#map1, #map3], iterator_types = ["parallel", "parallel", "reduction"]} ins(%433 : tensor<16x6x16xf32>) outs(%15 : tensor<16x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.addf %in, %out : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x1xf32>
    %436 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%433, %233 : tensor<16x6x16xf32>, tensor<16x6x16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.mulf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %437 = linalg.generic {indexing_maps = [#map1, #map3], iterator_types = ["parallel", "parallel", "reduction"]} ins(%436 : tensor<16x6x16xf32>) outs(%15 : tensor<16x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.addf %in, %out : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x1xf32>
    %438 = linalg.generic {indexing_maps = [#map1, #map3, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%233, %437 : tensor<16x6x16xf32>, tensor<16x6x1xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.mulf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %439 = linalg.generic {indexing_maps = [#map1, #map3, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%434, %435 : tensor<16x6x16xf32>, tensor<16x6x1xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %440 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%439, %438 : tensor<16x6x16xf32>, tensor<16x6x16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %441 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%231 : tensor<16x6x1xf32>) outs(%13 : tensor<16x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.divf %in, %cst_14 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x1xf32>
    %442 = linalg.generic {indexing_maps = [#map3, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%441, %440 : tensor<16x6x1xf32>, tensor<16x6x16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.mulf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %443 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%432, %233 : tensor<16x6x16xf32>, tensor<16x6x16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.mulf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %444 = linalg.generic {indexing_maps = [#map1, #map4], iterator_types = ["reduction", "reduction", "parallel"]} ins(%443 : tensor<16x6x16xf32>) outs(%364 : tensor<16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.addf %in, %out : f32
      linalg.yield %803 : f32
    } -> tensor<16xf32>
    %445 = linalg.generic {indexing_maps = [#map1, #map4], iterator_types = ["reduction", "reduction", "parallel"]} ins(%432 : tensor<16x6x16xf32>) outs(%364 : tensor<16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.addf %in, %out : f32
      linalg.yield %803 : f32
    } -> tensor<16xf32>
    %446 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%405, %442 : tensor<16x6x16xf32>, tensor<16x6x16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.addf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %collapsed_172 = tensor.collapse_shape %446 [[0, 1], [2]] : tensor<16x6x16xf32> into tensor<96x16xf32>
    %447 = linalg.matmul ins(%collapsed_172, %arg50 : tensor<96x16xf32>, tensor<16x64xf32>) outs(%85 : tensor<96x64xf32>) -> tensor<96x64xf32>
    %transposed_173 = linalg.transpose ins(%collapsed_172 : tensor<96x16xf32>) outs(%368 : tensor<16x96xf32>) permutation = [1, 0] 
    %448 = linalg.matmul ins(%transposed_173, %collapsed_95 : tensor<16x96xf32>, tensor<96x64xf32>) outs(%369 : tensor<16x64xf32>) -> tensor<16x64xf32>
    %449 = linalg.generic {indexing_maps = [#map6, #map19], iterator_types = ["reduction", "parallel"]} ins(%collapsed_172 : tensor<96x16xf32>) outs(%372 : tensor<1x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.addf %in, %out : f32
      linalg.yield %803 : f32
    } -> tensor<1x16xf32>
    %collapsed_174 = tensor.collapse_shape %449 [[0, 1]] : tensor<1x16xf32> into tensor<16xf32>
    %expanded_175 = tensor.expand_shape %447 [[0, 1], [2]] output_shape [16, 6, 64] : tensor<96x64xf32> into tensor<16x6x64xf32>
    %450 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_93 : tensor<16x6x64xf32>) outs(%89 : tensor<16x6x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_11 : f64 to f32
      %804 = arith.mulf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<16x6x64xf32>
    %451 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%450 : tensor<16x6x64xf32>) outs(%89 : tensor<16x6x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = math.erf %in : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x64xf32>
    %452 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%451 : tensor<16x6x64xf32>) outs(%89 : tensor<16x6x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.addf %in, %cst_2 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x64xf32>
    %453 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%452 : tensor<16x6x64xf32>) outs(%89 : tensor<16x6x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.mulf %in, %cst_3 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x64xf32>
    %454 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_93, %expanded_93 : tensor<16x6x64xf32>, tensor<16x6x64xf32>) outs(%89 : tensor<16x6x64xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.mulf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x64xf32>
    %455 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%454 : tensor<16x6x64xf32>) outs(%89 : tensor<16x6x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.mulf %in, %cst_16 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x64xf32>
    %456 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%455 : tensor<16x6x64xf32>) outs(%89 : tensor<16x6x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = math.exp %in : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x64xf32>
    %457 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%456 : tensor<16x6x64xf32>) outs(%89 : tensor<16x6x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_10 : f64 to f32
      %804 = arith.mulf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<16x6x64xf32>
    %458 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_93, %457 : tensor<16x6x64xf32>, tensor<16x6x64xf32>) outs(%89 : tensor<16x6x64xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.mulf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x64xf32>
    %459 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%453, %458 : tensor<16x6x64xf32>, tensor<16x6x64xf32>) outs(%89 : tensor<16x6x64xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.addf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x64xf32>
    %460 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_175, %459 : tensor<16x6x64xf32>, tensor<16x6x64xf32>) outs(%89 : tensor<16x6x64xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.mulf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x64xf32>
    %collapsed_176 = tensor.collapse_shape %460 [[0, 1], [2]] : tensor<16x6x64xf32> into tensor<96x64xf32>
    %461 = linalg.matmul ins(%collapsed_176, %arg48 : tensor<96x64xf32>, tensor<64x16xf32>) outs(%26 : tensor<96x16xf32>) -> tensor<96x16xf32>
    %transposed_177 = linalg.transpose ins(%collapsed_176 : tensor<96x64xf32>) outs(%386 : tensor<64x96xf32>) permutation = [1, 0] 
    %462 = linalg.matmul ins(%transposed_177, %collapsed_92 : tensor<64x96xf32>, tensor<96x16xf32>) outs(%387 : tensor<64x16xf32>) -> tensor<64x16xf32>
    %463 = linalg.generic {indexing_maps = [#map6, #map19], iterator_types = ["reduction", "parallel"]} ins(%collapsed_176 : tensor<96x64xf32>) outs(%390 : tensor<1x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.addf %in, %out : f32
      linalg.yield %803 : f32
    } -> tensor<1x64xf32>
    %collapsed_178 = tensor.collapse_shape %463 [[0, 1]] : tensor<1x64xf32> into tensor<64xf32>
    %expanded_179 = tensor.expand_shape %461 [[0, 1], [2]] output_shape [16, 6, 16] : tensor<96x16xf32> into tensor<16x6x16xf32>
    %464 = linalg.generic {indexing_maps = [#map1, #map4, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_179, %arg46 : tensor<16x6x16xf32>, tensor<16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.mulf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %465 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%464 : tensor<16x6x16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.mulf %in, %cst_14 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %466 = linalg.generic {indexing_maps = [#map1, #map3], iterator_types = ["parallel", "parallel", "reduction"]} ins(%464 : tensor<16x6x16xf32>) outs(%15 : tensor<16x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.addf %in, %out : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x1xf32>
    %467 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%464, %209 : tensor<16x6x16xf32>, tensor<16x6x16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.mulf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %468 = linalg.generic {indexing_maps = [#map1, #map3], iterator_types = ["parallel", "parallel", "reduction"]} ins(%467 : tensor<16x6x16xf32>) outs(%15 : tensor<16x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.addf %in, %out : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x1xf32>
    %469 = linalg.generic {indexing_maps = [#map1, #map3, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%209, %468 : tensor<16x6x16xf32>, tensor<16x6x1xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.mulf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %470 = linalg.generic {indexing_maps = [#map1, #map3, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%465, %466 : tensor<16x6x16xf32>, tensor<16x6x1xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %471 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%470, %469 : tensor<16x6x16xf32>, tensor<16x6x16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %472 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%207 : tensor<16x6x1xf32>) outs(%13 : tensor<16x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.divf %in, %cst_14 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x1xf32>
    %473 = linalg.generic {indexing_maps = [#map3, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%472, %471 : tensor<16x6x1xf32>, tensor<16x6x16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.mulf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %474 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_179, %209 : tensor<16x6x16xf32>, tensor<16x6x16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.mulf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %475 = linalg.generic {indexing_maps = [#map1, #map4], iterator_types = ["reduction", "reduction", "parallel"]} ins(%474 : tensor<16x6x16xf32>) outs(%364 : tensor<16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.addf %in, %out : f32
      linalg.yield %803 : f32
    } -> tensor<16xf32>
    %476 = linalg.generic {indexing_maps = [#map1, #map4], iterator_types = ["reduction", "reduction", "parallel"]} ins(%expanded_179 : tensor<16x6x16xf32>) outs(%364 : tensor<16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.addf %in, %out : f32
      linalg.yield %803 : f32
    } -> tensor<16xf32>
    %477 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%446, %473 : tensor<16x6x16xf32>, tensor<16x6x16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.addf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %collapsed_180 = tensor.collapse_shape %477 [[0, 1], [2]] : tensor<16x6x16xf32> into tensor<96x16xf32>
    %478 = linalg.matmul ins(%collapsed_180, %arg44 : tensor<96x16xf32>, tensor<16x16xf32>) outs(%26 : tensor<96x16xf32>) -> tensor<96x16xf32>
    %transposed_181 = linalg.transpose ins(%collapsed_180 : tensor<96x16xf32>) outs(%368 : tensor<16x96xf32>) permutation = [1, 0] 
    %479 = linalg.matmul ins(%transposed_181, %collapsed_89 : tensor<16x96xf32>, tensor<96x16xf32>) outs(%407 : tensor<16x16xf32>) -> tensor<16x16xf32>
    %480 = linalg.generic {indexing_maps = [#map6, #map19], iterator_types = ["reduction", "parallel"]} ins(%collapsed_180 : tensor<96x16xf32>) outs(%372 : tensor<1x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.addf %in, %out : f32
      linalg.yield %803 : f32
    } -> tensor<1x16xf32>
    %collapsed_182 = tensor.collapse_shape %480 [[0, 1]] : tensor<1x16xf32> into tensor<16xf32>
    %expanded_183 = tensor.expand_shape %478 [[0, 1], [2, 3]] output_shape [16, 6, 4, 4] : tensor<96x16xf32> into tensor<16x6x4x4xf32>
    %transposed_184 = linalg.transpose ins(%expanded_183 : tensor<16x6x4x4xf32>) outs(%30 : tensor<16x4x6x4xf32>) permutation = [0, 2, 1, 3] 
    %collapsed_185 = tensor.collapse_shape %transposed_184 [[0, 1], [2], [3]] : tensor<16x4x6x4xf32> into tensor<64x6x4xf32>
    %transposed_186 = linalg.transpose ins(%collapsed_84 : tensor<64x6x6xf32>) outs(%40 : tensor<64x6x6xf32>) permutation = [0, 2, 1] 
    %481 = linalg.batch_matmul ins(%transposed_186, %collapsed_185 : tensor<64x6x6xf32>, tensor<64x6x4xf32>) outs(%60 : tensor<64x6x4xf32>) -> tensor<64x6x4xf32>
    %transposed_187 = linalg.transpose ins(%collapsed_85 : tensor<64x6x4xf32>) outs(%411 : tensor<64x4x6xf32>) permutation = [0, 2, 1] 
    %482 = linalg.batch_matmul ins(%collapsed_185, %transposed_187 : tensor<64x6x4xf32>, tensor<64x4x6xf32>) outs(%41 : tensor<64x6x6xf32>) -> tensor<64x6x6xf32>
    %expanded_188 = tensor.expand_shape %481 [[0, 1], [2], [3]] output_shape [16, 4, 6, 4] : tensor<64x6x4xf32> into tensor<16x4x6x4xf32>
    %expanded_189 = tensor.expand_shape %482 [[0, 1], [2], [3]] output_shape [16, 4, 6, 6] : tensor<64x6x6xf32> into tensor<16x4x6x6xf32>
    %483 = linalg.generic {indexing_maps = [#map8, #map8, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_189, %190 : tensor<16x4x6x6xf32>, tensor<16x4x6x6xf32>) outs(%43 : tensor<16x4x6x6xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.mulf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x4x6x6xf32>
    %484 = linalg.generic {indexing_maps = [#map8, #map13], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%483 : tensor<16x4x6x6xf32>) outs(%56 : tensor<16x4x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.addf %in, %out : f32
      linalg.yield %803 : f32
    } -> tensor<16x4x6x1xf32>
    %485 = linalg.generic {indexing_maps = [#map8, #map13, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%190, %484 : tensor<16x4x6x6xf32>, tensor<16x4x6x1xf32>) outs(%43 : tensor<16x4x6x6xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.mulf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x4x6x6xf32>
    %486 = linalg.generic {indexing_maps = [#map8, #map8, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%483, %485 : tensor<16x4x6x6xf32>, tensor<16x4x6x6xf32>) outs(%43 : tensor<16x4x6x6xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x4x6x6xf32>
    %487 = linalg.generic {indexing_maps = [#map10, #map11, #map8, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%46, %cst_7, %486 : tensor<6x6xi1>, tensor<f32>, tensor<16x4x6x6xf32>) outs(%43 : tensor<16x4x6x6xf32>) {
    ^bb0(%in: i1, %in_291: f32, %in_292: f32, %out: f32):
      %803 = arith.select %in, %in_291, %in_292 : f32
      linalg.yield %803 : f32
    } -> tensor<16x4x6x6xf32>
    %488 = linalg.generic {indexing_maps = [#map8, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%487 : tensor<16x4x6x6xf32>) outs(%43 : tensor<16x4x6x6xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.mulf %in, %cst_3 : f32
      linalg.yield %803 : f32
    } -> tensor<16x4x6x6xf32>
    %collapsed_190 = tensor.collapse_shape %488 [[0, 1], [2], [3]] : tensor<16x4x6x6xf32> into tensor<64x6x6xf32>
    %transposed_191 = linalg.transpose ins(%collapsed_80 : tensor<64x6x4xf32>) outs(%411 : tensor<64x4x6xf32>) permutation = [0, 2, 1] 
    %489 = linalg.batch_matmul ins(%transposed_191, %collapsed_190 : tensor<64x4x6xf32>, tensor<64x6x6xf32>) outs(%419 : tensor<64x4x6xf32>) -> tensor<64x4x6xf32>
    %transposed_192 = linalg.transpose ins(%collapsed_81 : tensor<64x4x6xf32>) outs(%59 : tensor<64x6x4xf32>) permutation = [0, 2, 1] 
    %490 = linalg.batch_matmul ins(%collapsed_190, %transposed_192 : tensor<64x6x6xf32>, tensor<64x6x4xf32>) outs(%60 : tensor<64x6x4xf32>) -> tensor<64x6x4xf32>
    %expanded_193 = tensor.expand_shape %489 [[0, 1], [2], [3]] output_shape [16, 4, 4, 6] : tensor<64x4x6xf32> into tensor<16x4x4x6xf32>
    %expanded_194 = tensor.expand_shape %490 [[0, 1], [2], [3]] output_shape [16, 4, 6, 4] : tensor<64x6x4xf32> into tensor<16x4x6x4xf32>
    %transposed_195 = linalg.transpose ins(%expanded_188 : tensor<16x4x6x4xf32>) outs(%62 : tensor<16x6x4x4xf32>) permutation = [0, 2, 1, 3] 
    %collapsed_196 = tensor.collapse_shape %transposed_195 [[0, 1], [2, 3]] : tensor<16x6x4x4xf32> into tensor<96x16xf32>
    %491 = linalg.matmul ins(%collapsed_196, %arg42 : tensor<96x16xf32>, tensor<16x16xf32>) outs(%26 : tensor<96x16xf32>) -> tensor<96x16xf32>
    %transposed_197 = linalg.transpose ins(%collapsed_196 : tensor<96x16xf32>) outs(%368 : tensor<16x96xf32>) permutation = [1, 0] 
    %492 = linalg.matmul ins(%transposed_197, %collapsed_71 : tensor<16x96xf32>, tensor<96x16xf32>) outs(%407 : tensor<16x16xf32>) -> tensor<16x16xf32>
    %493 = linalg.generic {indexing_maps = [#map6, #map19], iterator_types = ["reduction", "parallel"]} ins(%collapsed_196 : tensor<96x16xf32>) outs(%372 : tensor<1x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.addf %in, %out : f32
      linalg.yield %803 : f32
    } -> tensor<1x16xf32>
    %collapsed_198 = tensor.collapse_shape %493 [[0, 1]] : tensor<1x16xf32> into tensor<16xf32>
    %expanded_199 = tensor.expand_shape %491 [[0, 1], [2]] output_shape [16, 6, 16] : tensor<96x16xf32> into tensor<16x6x16xf32>
    %transposed_200 = linalg.transpose ins(%expanded_193 : tensor<16x4x4x6xf32>) outs(%62 : tensor<16x6x4x4xf32>) permutation = [0, 3, 1, 2] 
    %collapsed_201 = tensor.collapse_shape %transposed_200 [[0, 1], [2, 3]] : tensor<16x6x4x4xf32> into tensor<96x16xf32>
    %494 = linalg.matmul ins(%collapsed_201, %arg40 : tensor<96x16xf32>, tensor<16x16xf32>) outs(%26 : tensor<96x16xf32>) -> tensor<96x16xf32>
    %transposed_202 = linalg.transpose ins(%collapsed_201 : tensor<96x16xf32>) outs(%368 : tensor<16x96xf32>) permutation = [1, 0] 
    %495 = linalg.matmul ins(%transposed_202, %collapsed_71 : tensor<16x96xf32>, tensor<96x16xf32>) outs(%407 : tensor<16x16xf32>) -> tensor<16x16xf32>
    %496 = linalg.generic {indexing_maps = [#map6, #map19], iterator_types = ["reduction", "parallel"]} ins(%collapsed_201 : tensor<96x16xf32>) outs(%372 : tensor<1x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.addf %in, %out : f32
      linalg.yield %803 : f32
    } -> tensor<1x16xf32>
    %collapsed_203 = tensor.collapse_shape %496 [[0, 1]] : tensor<1x16xf32> into tensor<16xf32>
    %expanded_204 = tensor.expand_shape %494 [[0, 1], [2]] output_shape [16, 6, 16] : tensor<96x16xf32> into tensor<16x6x16xf32>
    %497 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_199, %expanded_204 : tensor<16x6x16xf32>, tensor<16x6x16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.addf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %transposed_205 = linalg.transpose ins(%expanded_194 : tensor<16x4x6x4xf32>) outs(%62 : tensor<16x6x4x4xf32>) permutation = [0, 2, 1, 3] 
    %collapsed_206 = tensor.collapse_shape %transposed_205 [[0, 1], [2, 3]] : tensor<16x6x4x4xf32> into tensor<96x16xf32>
    %498 = linalg.matmul ins(%collapsed_206, %arg38 : tensor<96x16xf32>, tensor<16x16xf32>) outs(%26 : tensor<96x16xf32>) -> tensor<96x16xf32>
    %transposed_207 = linalg.transpose ins(%collapsed_206 : tensor<96x16xf32>) outs(%368 : tensor<16x96xf32>) permutation = [1, 0] 
    %499 = linalg.matmul ins(%transposed_207, %collapsed_71 : tensor<16x96xf32>, tensor<96x16xf32>) outs(%407 : tensor<16x16xf32>) -> tensor<16x16xf32>
    %500 = linalg.generic {indexing_maps = [#map6, #map19], iterator_types = ["reduction", "parallel"]} ins(%collapsed_206 : tensor<96x16xf32>) outs(%372 : tensor<1x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.addf %in, %out : f32
      linalg.yield %803 : f32
    } -> tensor<1x16xf32>
    %collapsed_208 = tensor.collapse_shape %500 [[0, 1]] : tensor<1x16xf32> into tensor<16xf32>
    %expanded_209 = tensor.expand_shape %498 [[0, 1], [2]] output_shape [16, 6, 16] : tensor<96x16xf32> into tensor<16x6x16xf32>
    %501 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%497, %expanded_209 : tensor<16x6x16xf32>, tensor<16x6x16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.addf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %502 = linalg.generic {indexing_maps = [#map1, #map4, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%501, %arg36 : tensor<16x6x16xf32>, tensor<16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.mulf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %503 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%502 : tensor<16x6x16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.mulf %in, %cst_14 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %504 = linalg.generic {indexing_maps = [#map1, #map3], iterator_types = ["parallel", "parallel", "reduction"]} ins(%502 : tensor<16x6x16xf32>) outs(%15 : tensor<16x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.addf %in, %out : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x1xf32>
    %505 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%502, %171 : tensor<16x6x16xf32>, tensor<16x6x16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.mulf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %506 = linalg.generic {indexing_maps = [#map1, #map3], iterator_types = ["parallel", "parallel", "reduction"]} ins(%505 : tensor<16x6x16xf32>) outs(%15 : tensor<16x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.addf %in, %out : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x1xf32>
    %507 = linalg.generic {indexing_maps = [#map1, #map3, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%171, %506 : tensor<16x6x16xf32>, tensor<16x6x1xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.mulf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %508 = linalg.generic {indexing_maps = [#map1, #map3, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%503, %504 : tensor<16x6x16xf32>, tensor<16x6x1xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %509 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%508, %507 : tensor<16x6x16xf32>, tensor<16x6x16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %510 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%169 : tensor<16x6x1xf32>) outs(%13 : tensor<16x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.divf %in, %cst_14 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x1xf32>
    %511 = linalg.generic {indexing_maps = [#map3, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%510, %509 : tensor<16x6x1xf32>, tensor<16x6x16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.mulf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %512 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%501, %171 : tensor<16x6x16xf32>, tensor<16x6x16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.mulf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %513 = linalg.generic {indexing_maps = [#map1, #map4], iterator_types = ["reduction", "reduction", "parallel"]} ins(%512 : tensor<16x6x16xf32>) outs(%364 : tensor<16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.addf %in, %out : f32
      linalg.yield %803 : f32
    } -> tensor<16xf32>
    %514 = linalg.generic {indexing_maps = [#map1, #map4], iterator_types = ["reduction", "reduction", "parallel"]} ins(%501 : tensor<16x6x16xf32>) outs(%364 : tensor<16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.addf %in, %out : f32
      linalg.yield %803 : f32
    } -> tensor<16xf32>
    %515 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%477, %511 : tensor<16x6x16xf32>, tensor<16x6x16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.addf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %collapsed_210 = tensor.collapse_shape %515 [[0, 1], [2]] : tensor<16x6x16xf32> into tensor<96x16xf32>
    %516 = linalg.matmul ins(%collapsed_210, %arg34 : tensor<96x16xf32>, tensor<16x64xf32>) outs(%85 : tensor<96x64xf32>) -> tensor<96x64xf32>
    %transposed_211 = linalg.transpose ins(%collapsed_210 : tensor<96x16xf32>) outs(%368 : tensor<16x96xf32>) permutation = [1, 0] 
    %517 = linalg.matmul ins(%transposed_211, %collapsed_68 : tensor<16x96xf32>, tensor<96x64xf32>) outs(%369 : tensor<16x64xf32>) -> tensor<16x64xf32>
    %518 = linalg.generic {indexing_maps = [#map6, #map19], iterator_types = ["reduction", "parallel"]} ins(%collapsed_210 : tensor<96x16xf32>) outs(%372 : tensor<1x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.addf %in, %out : f32
      linalg.yield %803 : f32
    } -> tensor<1x16xf32>
    %collapsed_212 = tensor.collapse_shape %518 [[0, 1]] : tensor<1x16xf32> into tensor<16xf32>
    %expanded_213 = tensor.expand_shape %516 [[0, 1], [2]] output_shape [16, 6, 64] : tensor<96x64xf32> into tensor<16x6x64xf32>
    %519 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_66 : tensor<16x6x64xf32>) outs(%89 : tensor<16x6x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_11 : f64 to f32
      %804 = arith.mulf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<16x6x64xf32>
    %520 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%519 : tensor<16x6x64xf32>) outs(%89 : tensor<16x6x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = math.erf %in : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x64xf32>
    %521 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%520 : tensor<16x6x64xf32>) outs(%89 : tensor<16x6x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.addf %in, %cst_2 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x64xf32>
    %522 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%521 : tensor<16x6x64xf32>) outs(%89 : tensor<16x6x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.mulf %in, %cst_3 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x64xf32>
    %523 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_66, %expanded_66 : tensor<16x6x64xf32>, tensor<16x6x64xf32>) outs(%89 : tensor<16x6x64xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.mulf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x64xf32>
    %524 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%523 : tensor<16x6x64xf32>) outs(%89 : tensor<16x6x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.mulf %in, %cst_16 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x64xf32>
    %525 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%524 : tensor<16x6x64xf32>) outs(%89 : tensor<16x6x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = math.exp %in : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x64xf32>
    %526 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%525 : tensor<16x6x64xf32>) outs(%89 : tensor<16x6x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_10 : f64 to f32
      %804 = arith.mulf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<16x6x64xf32>
    %527 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_66, %526 : tensor<16x6x64xf32>, tensor<16x6x64xf32>) outs(%89 : tensor<16x6x64xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.mulf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x64xf32>
    %528 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%522, %527 : tensor<16x6x64xf32>, tensor<16x6x64xf32>) outs(%89 : tensor<16x6x64xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.addf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x64xf32>
    %529 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_213, %528 : tensor<16x6x64xf32>, tensor<16x6x64xf32>) outs(%89 : tensor<16x6x64xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.mulf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x64xf32>
    %collapsed_214 = tensor.collapse_shape %529 [[0, 1], [2]] : tensor<16x6x64xf32> into tensor<96x64xf32>
    %530 = linalg.matmul ins(%collapsed_214, %arg32 : tensor<96x64xf32>, tensor<64x16xf32>) outs(%26 : tensor<96x16xf32>) -> tensor<96x16xf32>
    %transposed_215 = linalg.transpose ins(%collapsed_214 : tensor<96x64xf32>) outs(%386 : tensor<64x96xf32>) permutation = [1, 0] 
    %531 = linalg.matmul ins(%transposed_215, %collapsed_65 : tensor<64x96xf32>, tensor<96x16xf32>) outs(%387 : tensor<64x16xf32>) -> tensor<64x16xf32>
    %532 = linalg.generic {indexing_maps = [#map6, #map19], iterator_types = ["reduction", "parallel"]} ins(%collapsed_214 : tensor<96x64xf32>) outs(%390 : tensor<1x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.addf %in, %out : f32
      linalg.yield %803 : f32
    } -> tensor<1x64xf32>
    %collapsed_216 = tensor.collapse_shape %532 [[0, 1]] : tensor<1x64xf32> into tensor<64xf32>
    %expanded_217 = tensor.expand_shape %530 [[0, 1], [2]] output_shape [16, 6, 16] : tensor<96x16xf32> into tensor<16x6x16xf32>
    %533 = linalg.generic {indexing_maps = [#map1, #map4, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_217, %arg30 : tensor<16x6x16xf32>, tensor<16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.mulf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %534 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%533 : tensor<16x6x16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.mulf %in, %cst_14 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %535 = linalg.generic {indexing_maps = [#map1, #map3], iterator_types = ["parallel", "parallel", "reduction"]} ins(%533 : tensor<16x6x16xf32>) outs(%15 : tensor<16x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.addf %in, %out : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x1xf32>
    %536 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%533, %147 : tensor<16x6x16xf32>, tensor<16x6x16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.mulf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %537 = linalg.generic {indexing_maps = [#map1, #map3], iterator_types = ["parallel", "parallel", "reduction"]} ins(%536 : tensor<16x6x16xf32>) outs(%15 : tensor<16x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.addf %in, %out : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x1xf32>
    %538 = linalg.generic {indexing_maps = [#map1, #map3, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%147, %537 : tensor<16x6x16xf32>, tensor<16x6x1xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.mulf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %539 = linalg.generic {indexing_maps = [#map1, #map3, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%534, %535 : tensor<16x6x16xf32>, tensor<16x6x1xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %540 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%539, %538 : tensor<16x6x16xf32>, tensor<16x6x16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %541 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%145 : tensor<16x6x1xf32>) outs(%13 : tensor<16x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.divf %in, %cst_14 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x1xf32>
    %542 = linalg.generic {indexing_maps = [#map3, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%541, %540 : tensor<16x6x1xf32>, tensor<16x6x16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.mulf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %543 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_217, %147 : tensor<16x6x16xf32>, tensor<16x6x16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.mulf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %544 = linalg.generic {indexing_maps = [#map1, #map4], iterator_types = ["reduction", "reduction", "parallel"]} ins(%543 : tensor<16x6x16xf32>) outs(%364 : tensor<16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.addf %in, %out : f32
      linalg.yield %803 : f32
    } -> tensor<16xf32>
    %545 = linalg.generic {indexing_maps = [#map1, #map4], iterator_types = ["reduction", "reduction", "parallel"]} ins(%expanded_217 : tensor<16x6x16xf32>) outs(%364 : tensor<16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.addf %in, %out : f32
      linalg.yield %803 : f32
    } -> tensor<16xf32>
    %546 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%515, %542 : tensor<16x6x16xf32>, tensor<16x6x16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.addf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %collapsed_218 = tensor.collapse_shape %546 [[0, 1], [2]] : tensor<16x6x16xf32> into tensor<96x16xf32>
    %547 = linalg.matmul ins(%collapsed_218, %arg28 : tensor<96x16xf32>, tensor<16x16xf32>) outs(%26 : tensor<96x16xf32>) -> tensor<96x16xf32>
    %transposed_219 = linalg.transpose ins(%collapsed_218 : tensor<96x16xf32>) outs(%368 : tensor<16x96xf32>) permutation = [1, 0] 
    %548 = linalg.matmul ins(%transposed_219, %collapsed_62 : tensor<16x96xf32>, tensor<96x16xf32>) outs(%407 : tensor<16x16xf32>) -> tensor<16x16xf32>
    %549 = linalg.generic {indexing_maps = [#map6, #map19], iterator_types = ["reduction", "parallel"]} ins(%collapsed_218 : tensor<96x16xf32>) outs(%372 : tensor<1x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.addf %in, %out : f32
      linalg.yield %803 : f32
    } -> tensor<1x16xf32>
    %collapsed_220 = tensor.collapse_shape %549 [[0, 1]] : tensor<1x16xf32> into tensor<16xf32>
    %expanded_221 = tensor.expand_shape %547 [[0, 1], [2, 3]] output_shape [16, 6, 4, 4] : tensor<96x16xf32> into tensor<16x6x4x4xf32>
    %transposed_222 = linalg.transpose ins(%expanded_221 : tensor<16x6x4x4xf32>) outs(%30 : tensor<16x4x6x4xf32>) permutation = [0, 2, 1, 3] 
    %collapsed_223 = tensor.collapse_shape %transposed_222 [[0, 1], [2], [3]] : tensor<16x4x6x4xf32> into tensor<64x6x4xf32>
    %transposed_224 = linalg.transpose ins(%collapsed_57 : tensor<64x6x6xf32>) outs(%40 : tensor<64x6x6xf32>) permutation = [0, 2, 1] 
    %550 = linalg.batch_matmul ins(%transposed_224, %collapsed_223 : tensor<64x6x6xf32>, tensor<64x6x4xf32>) outs(%60 : tensor<64x6x4xf32>) -> tensor<64x6x4xf32>
    %transposed_225 = linalg.transpose ins(%collapsed_58 : tensor<64x6x4xf32>) outs(%411 : tensor<64x4x6xf32>) permutation = [0, 2, 1] 
    %551 = linalg.batch_matmul ins(%collapsed_223, %transposed_225 : tensor<64x6x4xf32>, tensor<64x4x6xf32>) outs(%41 : tensor<64x6x6xf32>) -> tensor<64x6x6xf32>
    %expanded_226 = tensor.expand_shape %550 [[0, 1], [2], [3]] output_shape [16, 4, 6, 4] : tensor<64x6x4xf32> into tensor<16x4x6x4xf32>
    %expanded_227 = tensor.expand_shape %551 [[0, 1], [2], [3]] output_shape [16, 4, 6, 6] : tensor<64x6x6xf32> into tensor<16x4x6x6xf32>
    %552 = linalg.generic {indexing_maps = [#map8, #map8, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_227, %128 : tensor<16x4x6x6xf32>, tensor<16x4x6x6xf32>) outs(%43 : tensor<16x4x6x6xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.mulf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x4x6x6xf32>
    %553 = linalg.generic {indexing_maps = [#map8, #map13], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%552 : tensor<16x4x6x6xf32>) outs(%56 : tensor<16x4x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.addf %in, %out : f32
      linalg.yield %803 : f32
    } -> tensor<16x4x6x1xf32>
    %554 = linalg.generic {indexing_maps = [#map8, #map13, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%128, %553 : tensor<16x4x6x6xf32>, tensor<16x4x6x1xf32>) outs(%43 : tensor<16x4x6x6xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.mulf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x4x6x6xf32>
    %555 = linalg.generic {indexing_maps = [#map8, #map8, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%552, %554 : tensor<16x4x6x6xf32>, tensor<16x4x6x6xf32>) outs(%43 : tensor<16x4x6x6xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x4x6x6xf32>
    %556 = linalg.generic {indexing_maps = [#map10, #map11, #map8, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%46, %cst_7, %555 : tensor<6x6xi1>, tensor<f32>, tensor<16x4x6x6xf32>) outs(%43 : tensor<16x4x6x6xf32>) {
    ^bb0(%in: i1, %in_291: f32, %in_292: f32, %out: f32):
      %803 = arith.select %in, %in_291, %in_292 : f32
      linalg.yield %803 : f32
    } -> tensor<16x4x6x6xf32>
    %557 = linalg.generic {indexing_maps = [#map8, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%556 : tensor<16x4x6x6xf32>) outs(%43 : tensor<16x4x6x6xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.mulf %in, %cst_3 : f32
      linalg.yield %803 : f32
    } -> tensor<16x4x6x6xf32>
    %collapsed_228 = tensor.collapse_shape %557 [[0, 1], [2], [3]] : tensor<16x4x6x6xf32> into tensor<64x6x6xf32>
    %transposed_229 = linalg.transpose ins(%collapsed_53 : tensor<64x6x4xf32>) outs(%411 : tensor<64x4x6xf32>) permutation = [0, 2, 1] 
    %558 = linalg.batch_matmul ins(%transposed_229, %collapsed_228 : tensor<64x4x6xf32>, tensor<64x6x6xf32>) outs(%419 : tensor<64x4x6xf32>) -> tensor<64x4x6xf32>
    %transposed_230 = linalg.transpose ins(%collapsed_54 : tensor<64x4x6xf32>) outs(%59 : tensor<64x6x4xf32>) permutation = [0, 2, 1] 
    %559 = linalg.batch_matmul ins(%collapsed_228, %transposed_230 : tensor<64x6x6xf32>, tensor<64x6x4xf32>) outs(%60 : tensor<64x6x4xf32>) -> tensor<64x6x4xf32>
    %expanded_231 = tensor.expand_shape %558 [[0, 1], [2], [3]] output_shape [16, 4, 4, 6] : tensor<64x4x6xf32> into tensor<16x4x4x6xf32>
    %expanded_232 = tensor.expand_shape %559 [[0, 1], [2], [3]] output_shape [16, 4, 6, 4] : tensor<64x6x4xf32> into tensor<16x4x6x4xf32>
    %transposed_233 = linalg.transpose ins(%expanded_226 : tensor<16x4x6x4xf32>) outs(%62 : tensor<16x6x4x4xf32>) permutation = [0, 2, 1, 3] 
    %collapsed_234 = tensor.collapse_shape %transposed_233 [[0, 1], [2, 3]] : tensor<16x6x4x4xf32> into tensor<96x16xf32>
    %560 = linalg.matmul ins(%collapsed_234, %arg26 : tensor<96x16xf32>, tensor<16x16xf32>) outs(%26 : tensor<96x16xf32>) -> tensor<96x16xf32>
    %transposed_235 = linalg.transpose ins(%collapsed_234 : tensor<96x16xf32>) outs(%368 : tensor<16x96xf32>) permutation = [1, 0] 
    %561 = linalg.matmul ins(%transposed_235, %collapsed_44 : tensor<16x96xf32>, tensor<96x16xf32>) outs(%407 : tensor<16x16xf32>) -> tensor<16x16xf32>
    %562 = linalg.generic {indexing_maps = [#map6, #map19], iterator_types = ["reduction", "parallel"]} ins(%collapsed_234 : tensor<96x16xf32>) outs(%372 : tensor<1x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.addf %in, %out : f32
      linalg.yield %803 : f32
    } -> tensor<1x16xf32>
    %collapsed_236 = tensor.collapse_shape %562 [[0, 1]] : tensor<1x16xf32> into tensor<16xf32>
    %expanded_237 = tensor.expand_shape %560 [[0, 1], [2]] output_shape [16, 6, 16] : tensor<96x16xf32> into tensor<16x6x16xf32>
    %transposed_238 = linalg.transpose ins(%expanded_231 : tensor<16x4x4x6xf32>) outs(%62 : tensor<16x6x4x4xf32>) permutation = [0, 3, 1, 2] 
    %collapsed_239 = tensor.collapse_shape %transposed_238 [[0, 1], [2, 3]] : tensor<16x6x4x4xf32> into tensor<96x16xf32>
    %563 = linalg.matmul ins(%collapsed_239, %arg24 : tensor<96x16xf32>, tensor<16x16xf32>) outs(%26 : tensor<96x16xf32>) -> tensor<96x16xf32>
    %transposed_240 = linalg.transpose ins(%collapsed_239 : tensor<96x16xf32>) outs(%368 : tensor<16x96xf32>) permutation = [1, 0] 
    %564 = linalg.matmul ins(%transposed_240, %collapsed_44 : tensor<16x96xf32>, tensor<96x16xf32>) outs(%407 : tensor<16x16xf32>) -> tensor<16x16xf32>
    %565 = linalg.generic {indexing_maps = [#map6, #map19], iterator_types = ["reduction", "parallel"]} ins(%collapsed_239 : tensor<96x16xf32>) outs(%372 : tensor<1x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.addf %in, %out : f32
      linalg.yield %803 : f32
    } -> tensor<1x16xf32>
    %collapsed_241 = tensor.collapse_shape %565 [[0, 1]] : tensor<1x16xf32> into tensor<16xf32>
    %expanded_242 = tensor.expand_shape %563 [[0, 1], [2]] output_shape [16, 6, 16] : tensor<96x16xf32> into tensor<16x6x16xf32>
    %566 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_237, %expanded_242 : tensor<16x6x16xf32>, tensor<16x6x16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.addf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %transposed_243 = linalg.transpose ins(%expanded_232 : tensor<16x4x6x4xf32>) outs(%62 : tensor<16x6x4x4xf32>) permutation = [0, 2, 1, 3] 
    %collapsed_244 = tensor.collapse_shape %transposed_243 [[0, 1], [2, 3]] : tensor<16x6x4x4xf32> into tensor<96x16xf32>
    %567 = linalg.matmul ins(%collapsed_244, %arg22 : tensor<96x16xf32>, tensor<16x16xf32>) outs(%26 : tensor<96x16xf32>) -> tensor<96x16xf32>
    %transposed_245 = linalg.transpose ins(%collapsed_244 : tensor<96x16xf32>) outs(%368 : tensor<16x96xf32>) permutation = [1, 0] 
    %568 = linalg.matmul ins(%transposed_245, %collapsed_44 : tensor<16x96xf32>, tensor<96x16xf32>) outs(%407 : tensor<16x16xf32>) -> tensor<16x16xf32>
    %569 = linalg.generic {indexing_maps = [#map6, #map19], iterator_types = ["reduction", "parallel"]} ins(%collapsed_244 : tensor<96x16xf32>) outs(%372 : tensor<1x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.addf %in, %out : f32
      linalg.yield %803 : f32
    } -> tensor<1x16xf32>
    %collapsed_246 = tensor.collapse_shape %569 [[0, 1]] : tensor<1x16xf32> into tensor<16xf32>
    %expanded_247 = tensor.expand_shape %567 [[0, 1], [2]] output_shape [16, 6, 16] : tensor<96x16xf32> into tensor<16x6x16xf32>
    %570 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%566, %expanded_247 : tensor<16x6x16xf32>, tensor<16x6x16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.addf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %571 = linalg.generic {indexing_maps = [#map1, #map4, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%570, %arg20 : tensor<16x6x16xf32>, tensor<16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.mulf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %572 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%571 : tensor<16x6x16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.mulf %in, %cst_14 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %573 = linalg.generic {indexing_maps = [#map1, #map3], iterator_types = ["parallel", "parallel", "reduction"]} ins(%571 : tensor<16x6x16xf32>) outs(%15 : tensor<16x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.addf %in, %out : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x1xf32>
    %574 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%571, %109 : tensor<16x6x16xf32>, tensor<16x6x16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.mulf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %575 = linalg.generic {indexing_maps = [#map1, #map3], iterator_types = ["parallel", "parallel", "reduction"]} ins(%574 : tensor<16x6x16xf32>) outs(%15 : tensor<16x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.addf %in, %out : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x1xf32>
    %576 = linalg.generic {indexing_maps = [#map1, #map3, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%109, %575 : tensor<16x6x16xf32>, tensor<16x6x1xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.mulf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %577 = linalg.generic {indexing_maps = [#map1, #map3, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%572, %573 : tensor<16x6x16xf32>, tensor<16x6x1xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %578 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%577, %576 : tensor<16x6x16xf32>, tensor<16x6x16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %579 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%107 : tensor<16x6x1xf32>) outs(%13 : tensor<16x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.divf %in, %cst_14 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x1xf32>
    %580 = linalg.generic {indexing_maps = [#map3, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%579, %578 : tensor<16x6x1xf32>, tensor<16x6x16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.mulf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %581 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%570, %109 : tensor<16x6x16xf32>, tensor<16x6x16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.mulf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %582 = linalg.generic {indexing_maps = [#map1, #map4], iterator_types = ["reduction", "reduction", "parallel"]} ins(%581 : tensor<16x6x16xf32>) outs(%364 : tensor<16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.addf %in, %out : f32
      linalg.yield %803 : f32
    } -> tensor<16xf32>
    %583 = linalg.generic {indexing_maps = [#map1, #map4], iterator_types = ["reduction", "reduction", "parallel"]} ins(%570 : tensor<16x6x16xf32>) outs(%364 : tensor<16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.addf %in, %out : f32
      linalg.yield %803 : f32
    } -> tensor<16xf32>
    %584 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%546, %580 : tensor<16x6x16xf32>, tensor<16x6x16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.addf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %collapsed_248 = tensor.collapse_shape %584 [[0, 1], [2]] : tensor<16x6x16xf32> into tensor<96x16xf32>
    %585 = linalg.matmul ins(%collapsed_248, %arg18 : tensor<96x16xf32>, tensor<16x64xf32>) outs(%85 : tensor<96x64xf32>) -> tensor<96x64xf32>
    %transposed_249 = linalg.transpose ins(%collapsed_248 : tensor<96x16xf32>) outs(%368 : tensor<16x96xf32>) permutation = [1, 0] 
    %586 = linalg.matmul ins(%transposed_249, %collapsed_41 : tensor<16x96xf32>, tensor<96x64xf32>) outs(%369 : tensor<16x64xf32>) -> tensor<16x64xf32>
    %587 = linalg.generic {indexing_maps = [#map6, #map19], iterator_types = ["reduction", "parallel"]} ins(%collapsed_248 : tensor<96x16xf32>) outs(%372 : tensor<1x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.addf %in, %out : f32
      linalg.yield %803 : f32
    } -> tensor<1x16xf32>
    %collapsed_250 = tensor.collapse_shape %587 [[0, 1]] : tensor<1x16xf32> into tensor<16xf32>
    %expanded_251 = tensor.expand_shape %585 [[0, 1], [2]] output_shape [16, 6, 64] : tensor<96x64xf32> into tensor<16x6x64xf32>
    %588 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_39 : tensor<16x6x64xf32>) outs(%89 : tensor<16x6x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_11 : f64 to f32
      %804 = arith.mulf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<16x6x64xf32>
    %589 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%588 : tensor<16x6x64xf32>) outs(%89 : tensor<16x6x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = math.erf %in : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x64xf32>
    %590 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%589 : tensor<16x6x64xf32>) outs(%89 : tensor<16x6x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.addf %in, %cst_2 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x64xf32>
    %591 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%590 : tensor<16x6x64xf32>) outs(%89 : tensor<16x6x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.mulf %in, %cst_3 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x64xf32>
    %592 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_39, %expanded_39 : tensor<16x6x64xf32>, tensor<16x6x64xf32>) outs(%89 : tensor<16x6x64xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.mulf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x64xf32>
    %593 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%592 : tensor<16x6x64xf32>) outs(%89 : tensor<16x6x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.mulf %in, %cst_16 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x64xf32>
    %594 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%593 : tensor<16x6x64xf32>) outs(%89 : tensor<16x6x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = math.exp %in : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x64xf32>
    %595 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%594 : tensor<16x6x64xf32>) outs(%89 : tensor<16x6x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_10 : f64 to f32
      %804 = arith.mulf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<16x6x64xf32>
    %596 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_39, %595 : tensor<16x6x64xf32>, tensor<16x6x64xf32>) outs(%89 : tensor<16x6x64xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.mulf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x64xf32>
    %597 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%591, %596 : tensor<16x6x64xf32>, tensor<16x6x64xf32>) outs(%89 : tensor<16x6x64xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.addf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x64xf32>
    %598 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_251, %597 : tensor<16x6x64xf32>, tensor<16x6x64xf32>) outs(%89 : tensor<16x6x64xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.mulf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x64xf32>
    %collapsed_252 = tensor.collapse_shape %598 [[0, 1], [2]] : tensor<16x6x64xf32> into tensor<96x64xf32>
    %599 = linalg.matmul ins(%collapsed_252, %arg16 : tensor<96x64xf32>, tensor<64x16xf32>) outs(%26 : tensor<96x16xf32>) -> tensor<96x16xf32>
    %transposed_253 = linalg.transpose ins(%collapsed_252 : tensor<96x64xf32>) outs(%386 : tensor<64x96xf32>) permutation = [1, 0] 
    %600 = linalg.matmul ins(%transposed_253, %collapsed_38 : tensor<64x96xf32>, tensor<96x16xf32>) outs(%387 : tensor<64x16xf32>) -> tensor<64x16xf32>
    %601 = linalg.generic {indexing_maps = [#map6, #map19], iterator_types = ["reduction", "parallel"]} ins(%collapsed_252 : tensor<96x64xf32>) outs(%390 : tensor<1x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.addf %in, %out : f32
      linalg.yield %803 : f32
    } -> tensor<1x64xf32>
    %collapsed_254 = tensor.collapse_shape %601 [[0, 1]] : tensor<1x64xf32> into tensor<64xf32>
    %expanded_255 = tensor.expand_shape %599 [[0, 1], [2]] output_shape [16, 6, 16] : tensor<96x16xf32> into tensor<16x6x16xf32>
    %602 = linalg.generic {indexing_maps = [#map1, #map4, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_255, %arg14 : tensor<16x6x16xf32>, tensor<16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.mulf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %603 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%602 : tensor<16x6x16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.mulf %in, %cst_14 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %604 = linalg.generic {indexing_maps = [#map1, #map3], iterator_types = ["parallel", "parallel", "reduction"]} ins(%602 : tensor<16x6x16xf32>) outs(%15 : tensor<16x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.addf %in, %out : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x1xf32>
    %605 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%602, %80 : tensor<16x6x16xf32>, tensor<16x6x16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.mulf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %606 = linalg.generic {indexing_maps = [#map1, #map3], iterator_types = ["parallel", "parallel", "reduction"]} ins(%605 : tensor<16x6x16xf32>) outs(%15 : tensor<16x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.addf %in, %out : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x1xf32>
    %607 = linalg.generic {indexing_maps = [#map1, #map3, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%80, %606 : tensor<16x6x16xf32>, tensor<16x6x1xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.mulf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %608 = linalg.generic {indexing_maps = [#map1, #map3, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%603, %604 : tensor<16x6x16xf32>, tensor<16x6x1xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %609 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%608, %607 : tensor<16x6x16xf32>, tensor<16x6x16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %610 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%78 : tensor<16x6x1xf32>) outs(%13 : tensor<16x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.divf %in, %cst_14 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x1xf32>
    %611 = linalg.generic {indexing_maps = [#map3, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%610, %609 : tensor<16x6x1xf32>, tensor<16x6x16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.mulf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %612 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_255, %80 : tensor<16x6x16xf32>, tensor<16x6x16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.mulf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %613 = linalg.generic {indexing_maps = [#map1, #map4], iterator_types = ["reduction", "reduction", "parallel"]} ins(%612 : tensor<16x6x16xf32>) outs(%364 : tensor<16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.addf %in, %out : f32
      linalg.yield %803 : f32
    } -> tensor<16xf32>
    %614 = linalg.generic {indexing_maps = [#map1, #map4], iterator_types = ["reduction", "reduction", "parallel"]} ins(%expanded_255 : tensor<16x6x16xf32>) outs(%364 : tensor<16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.addf %in, %out : f32
      linalg.yield %803 : f32
    } -> tensor<16xf32>
    %615 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%584, %611 : tensor<16x6x16xf32>, tensor<16x6x16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.addf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %collapsed_256 = tensor.collapse_shape %615 [[0, 1], [2]] : tensor<16x6x16xf32> into tensor<96x16xf32>
    %616 = linalg.matmul ins(%collapsed_256, %arg12 : tensor<96x16xf32>, tensor<16x16xf32>) outs(%26 : tensor<96x16xf32>) -> tensor<96x16xf32>
    %transposed_257 = linalg.transpose ins(%collapsed_256 : tensor<96x16xf32>) outs(%368 : tensor<16x96xf32>) permutation = [1, 0] 
    %617 = linalg.matmul ins(%transposed_257, %collapsed_35 : tensor<16x96xf32>, tensor<96x16xf32>) outs(%407 : tensor<16x16xf32>) -> tensor<16x16xf32>
    %618 = linalg.generic {indexing_maps = [#map6, #map19], iterator_types = ["reduction", "parallel"]} ins(%collapsed_256 : tensor<96x16xf32>) outs(%372 : tensor<1x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.addf %in, %out : f32
      linalg.yield %803 : f32
    } -> tensor<1x16xf32>
    %collapsed_258 = tensor.collapse_shape %618 [[0, 1]] : tensor<1x16xf32> into tensor<16xf32>
    %expanded_259 = tensor.expand_shape %616 [[0, 1], [2, 3]] output_shape [16, 6, 4, 4] : tensor<96x16xf32> into tensor<16x6x4x4xf32>
    %transposed_260 = linalg.transpose ins(%expanded_259 : tensor<16x6x4x4xf32>) outs(%30 : tensor<16x4x6x4xf32>) permutation = [0, 2, 1, 3] 
    %collapsed_261 = tensor.collapse_shape %transposed_260 [[0, 1], [2], [3]] : tensor<16x4x6x4xf32> into tensor<64x6x4xf32>
    %transposed_262 = linalg.transpose ins(%collapsed_30 : tensor<64x6x6xf32>) outs(%40 : tensor<64x6x6xf32>) permutation = [0, 2, 1] 
    %619 = linalg.batch_matmul ins(%transposed_262, %collapsed_261 : tensor<64x6x6xf32>, tensor<64x6x4xf32>) outs(%60 : tensor<64x6x4xf32>) -> tensor<64x6x4xf32>
    %transposed_263 = linalg.transpose ins(%collapsed_31 : tensor<64x6x4xf32>) outs(%411 : tensor<64x4x6xf32>) permutation = [0, 2, 1] 
    %620 = linalg.batch_matmul ins(%collapsed_261, %transposed_263 : tensor<64x6x4xf32>, tensor<64x4x6xf32>) outs(%41 : tensor<64x6x6xf32>) -> tensor<64x6x6xf32>
    %expanded_264 = tensor.expand_shape %619 [[0, 1], [2], [3]] output_shape [16, 4, 6, 4] : tensor<64x6x4xf32> into tensor<16x4x6x4xf32>
    %expanded_265 = tensor.expand_shape %620 [[0, 1], [2], [3]] output_shape [16, 4, 6, 6] : tensor<64x6x6xf32> into tensor<16x4x6x6xf32>
    %621 = linalg.generic {indexing_maps = [#map8, #map8, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_265, %58 : tensor<16x4x6x6xf32>, tensor<16x4x6x6xf32>) outs(%43 : tensor<16x4x6x6xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.mulf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x4x6x6xf32>
    %622 = linalg.generic {indexing_maps = [#map8, #map13], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%621 : tensor<16x4x6x6xf32>) outs(%56 : tensor<16x4x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.addf %in, %out : f32
      linalg.yield %803 : f32
    } -> tensor<16x4x6x1xf32>
    %623 = linalg.generic {indexing_maps = [#map8, #map13, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%58, %622 : tensor<16x4x6x6xf32>, tensor<16x4x6x1xf32>) outs(%43 : tensor<16x4x6x6xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.mulf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x4x6x6xf32>
    %624 = linalg.generic {indexing_maps = [#map8, #map8, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%621, %623 : tensor<16x4x6x6xf32>, tensor<16x4x6x6xf32>) outs(%43 : tensor<16x4x6x6xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x4x6x6xf32>
    %625 = linalg.generic {indexing_maps = [#map10, #map11, #map8, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%46, %cst_7, %624 : tensor<6x6xi1>, tensor<f32>, tensor<16x4x6x6xf32>) outs(%43 : tensor<16x4x6x6xf32>) {
    ^bb0(%in: i1, %in_291: f32, %in_292: f32, %out: f32):
      %803 = arith.select %in, %in_291, %in_292 : f32
      linalg.yield %803 : f32
    } -> tensor<16x4x6x6xf32>
    %626 = linalg.generic {indexing_maps = [#map8, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%625 : tensor<16x4x6x6xf32>) outs(%43 : tensor<16x4x6x6xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.mulf %in, %cst_3 : f32
      linalg.yield %803 : f32
    } -> tensor<16x4x6x6xf32>
    %collapsed_266 = tensor.collapse_shape %626 [[0, 1], [2], [3]] : tensor<16x4x6x6xf32> into tensor<64x6x6xf32>
    %transposed_267 = linalg.transpose ins(%collapsed_25 : tensor<64x6x4xf32>) outs(%411 : tensor<64x4x6xf32>) permutation = [0, 2, 1] 
    %627 = linalg.batch_matmul ins(%transposed_267, %collapsed_266 : tensor<64x4x6xf32>, tensor<64x6x6xf32>) outs(%419 : tensor<64x4x6xf32>) -> tensor<64x4x6xf32>
    %transposed_268 = linalg.transpose ins(%collapsed_26 : tensor<64x4x6xf32>) outs(%59 : tensor<64x6x4xf32>) permutation = [0, 2, 1] 
    %628 = linalg.batch_matmul ins(%collapsed_266, %transposed_268 : tensor<64x6x6xf32>, tensor<64x6x4xf32>) outs(%60 : tensor<64x6x4xf32>) -> tensor<64x6x4xf32>
    %expanded_269 = tensor.expand_shape %627 [[0, 1], [2], [3]] output_shape [16, 4, 4, 6] : tensor<64x4x6xf32> into tensor<16x4x4x6xf32>
    %expanded_270 = tensor.expand_shape %628 [[0, 1], [2], [3]] output_shape [16, 4, 6, 4] : tensor<64x6x4xf32> into tensor<16x4x6x4xf32>
    %transposed_271 = linalg.transpose ins(%expanded_264 : tensor<16x4x6x4xf32>) outs(%62 : tensor<16x6x4x4xf32>) permutation = [0, 2, 1, 3] 
    %collapsed_272 = tensor.collapse_shape %transposed_271 [[0, 1], [2, 3]] : tensor<16x6x4x4xf32> into tensor<96x16xf32>
    %629 = linalg.matmul ins(%collapsed_272, %arg10 : tensor<96x16xf32>, tensor<16x16xf32>) outs(%26 : tensor<96x16xf32>) -> tensor<96x16xf32>
    %transposed_273 = linalg.transpose ins(%collapsed_272 : tensor<96x16xf32>) outs(%368 : tensor<16x96xf32>) permutation = [1, 0] 
    %630 = linalg.matmul ins(%transposed_273, %collapsed : tensor<16x96xf32>, tensor<96x16xf32>) outs(%407 : tensor<16x16xf32>) -> tensor<16x16xf32>
    %631 = linalg.generic {indexing_maps = [#map6, #map19], iterator_types = ["reduction", "parallel"]} ins(%collapsed_272 : tensor<96x16xf32>) outs(%372 : tensor<1x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.addf %in, %out : f32
      linalg.yield %803 : f32
    } -> tensor<1x16xf32>
    %collapsed_274 = tensor.collapse_shape %631 [[0, 1]] : tensor<1x16xf32> into tensor<16xf32>
    %expanded_275 = tensor.expand_shape %629 [[0, 1], [2]] output_shape [16, 6, 16] : tensor<96x16xf32> into tensor<16x6x16xf32>
    %transposed_276 = linalg.transpose ins(%expanded_269 : tensor<16x4x4x6xf32>) outs(%62 : tensor<16x6x4x4xf32>) permutation = [0, 3, 1, 2] 
    %collapsed_277 = tensor.collapse_shape %transposed_276 [[0, 1], [2, 3]] : tensor<16x6x4x4xf32> into tensor<96x16xf32>
    %632 = linalg.matmul ins(%collapsed_277, %arg8 : tensor<96x16xf32>, tensor<16x16xf32>) outs(%26 : tensor<96x16xf32>) -> tensor<96x16xf32>
    %transposed_278 = linalg.transpose ins(%collapsed_277 : tensor<96x16xf32>) outs(%368 : tensor<16x96xf32>) permutation = [1, 0] 
    %633 = linalg.matmul ins(%transposed_278, %collapsed : tensor<16x96xf32>, tensor<96x16xf32>) outs(%407 : tensor<16x16xf32>) -> tensor<16x16xf32>
    %634 = linalg.generic {indexing_maps = [#map6, #map19], iterator_types = ["reduction", "parallel"]} ins(%collapsed_277 : tensor<96x16xf32>) outs(%372 : tensor<1x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.addf %in, %out : f32
      linalg.yield %803 : f32
    } -> tensor<1x16xf32>
    %collapsed_279 = tensor.collapse_shape %634 [[0, 1]] : tensor<1x16xf32> into tensor<16xf32>
    %expanded_280 = tensor.expand_shape %632 [[0, 1], [2]] output_shape [16, 6, 16] : tensor<96x16xf32> into tensor<16x6x16xf32>
    %635 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_275, %expanded_280 : tensor<16x6x16xf32>, tensor<16x6x16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.addf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %transposed_281 = linalg.transpose ins(%expanded_270 : tensor<16x4x6x4xf32>) outs(%62 : tensor<16x6x4x4xf32>) permutation = [0, 2, 1, 3] 
    %collapsed_282 = tensor.collapse_shape %transposed_281 [[0, 1], [2, 3]] : tensor<16x6x4x4xf32> into tensor<96x16xf32>
    %636 = linalg.matmul ins(%collapsed_282, %arg6 : tensor<96x16xf32>, tensor<16x16xf32>) outs(%26 : tensor<96x16xf32>) -> tensor<96x16xf32>
    %transposed_283 = linalg.transpose ins(%collapsed_282 : tensor<96x16xf32>) outs(%368 : tensor<16x96xf32>) permutation = [1, 0] 
    %637 = linalg.matmul ins(%transposed_283, %collapsed : tensor<16x96xf32>, tensor<96x16xf32>) outs(%407 : tensor<16x16xf32>) -> tensor<16x16xf32>
    %638 = linalg.generic {indexing_maps = [#map6, #map19], iterator_types = ["reduction", "parallel"]} ins(%collapsed_282 : tensor<96x16xf32>) outs(%372 : tensor<1x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.addf %in, %out : f32
      linalg.yield %803 : f32
    } -> tensor<1x16xf32>
    %collapsed_284 = tensor.collapse_shape %638 [[0, 1]] : tensor<1x16xf32> into tensor<16xf32>
    %expanded_285 = tensor.expand_shape %636 [[0, 1], [2]] output_shape [16, 6, 16] : tensor<96x16xf32> into tensor<16x6x16xf32>
    %639 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%635, %expanded_285 : tensor<16x6x16xf32>, tensor<16x6x16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.addf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %640 = linalg.generic {indexing_maps = [#map1, #map4, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%639, %arg4 : tensor<16x6x16xf32>, tensor<16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.mulf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %641 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%640 : tensor<16x6x16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.mulf %in, %cst_14 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %642 = linalg.generic {indexing_maps = [#map1, #map3], iterator_types = ["parallel", "parallel", "reduction"]} ins(%640 : tensor<16x6x16xf32>) outs(%15 : tensor<16x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.addf %in, %out : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x1xf32>
    %643 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%640, %21 : tensor<16x6x16xf32>, tensor<16x6x16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.mulf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %644 = linalg.generic {indexing_maps = [#map1, #map3], iterator_types = ["parallel", "parallel", "reduction"]} ins(%643 : tensor<16x6x16xf32>) outs(%15 : tensor<16x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.addf %in, %out : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x1xf32>
    %645 = linalg.generic {indexing_maps = [#map1, #map3, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%21, %644 : tensor<16x6x16xf32>, tensor<16x6x1xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.mulf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %646 = linalg.generic {indexing_maps = [#map1, #map3, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%641, %642 : tensor<16x6x16xf32>, tensor<16x6x1xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %647 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%646, %645 : tensor<16x6x16xf32>, tensor<16x6x16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %648 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%19 : tensor<16x6x1xf32>) outs(%13 : tensor<16x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.divf %in, %cst_14 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x1xf32>
    %649 = linalg.generic {indexing_maps = [#map3, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%648, %647 : tensor<16x6x1xf32>, tensor<16x6x16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.mulf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %650 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%639, %21 : tensor<16x6x16xf32>, tensor<16x6x16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.mulf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %651 = linalg.generic {indexing_maps = [#map1, #map4], iterator_types = ["reduction", "reduction", "parallel"]} ins(%650 : tensor<16x6x16xf32>) outs(%364 : tensor<16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.addf %in, %out : f32
      linalg.yield %803 : f32
    } -> tensor<16xf32>
    %652 = linalg.generic {indexing_maps = [#map1, #map4], iterator_types = ["reduction", "reduction", "parallel"]} ins(%639 : tensor<16x6x16xf32>) outs(%364 : tensor<16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.addf %in, %out : f32
      linalg.yield %803 : f32
    } -> tensor<16xf32>
    %653 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%615, %649 : tensor<16x6x16xf32>, tensor<16x6x16xf32>) outs(%0 : tensor<16x6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.addf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x6x16xf32>
    %654 = tensor.empty() : tensor<1x6x16xf32>
    %655 = linalg.fill ins(%cst_0 : f32) outs(%654 : tensor<1x6x16xf32>) -> tensor<1x6x16xf32>
    %656 = linalg.generic {indexing_maps = [#map1, #map20], iterator_types = ["reduction", "parallel", "parallel"]} ins(%653 : tensor<16x6x16xf32>) outs(%655 : tensor<1x6x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.addf %in, %out : f32
      linalg.yield %803 : f32
    } -> tensor<1x6x16xf32>
    %collapsed_286 = tensor.collapse_shape %656 [[0, 1], [2]] : tensor<1x6x16xf32> into tensor<6x16xf32>
    %collapsed_287 = tensor.collapse_shape %arg0 [[0, 1]] : tensor<16x6xi64> into tensor<96xi64>
    %expanded_288 = tensor.expand_shape %collapsed_287 [[0, 1]] output_shape [96, 1] : tensor<96xi64> into tensor<96x1xi64>
    %657 = linalg.generic {indexing_maps = [#map9, #map5, #map6], iterator_types = ["parallel", "parallel"]} ins(%expanded_288, %334 : tensor<96x1xi64>, tensor<37xi64>) outs(%337 : tensor<96x37xi1>) {
    ^bb0(%in: i64, %in_291: i64, %out: i1):
      %803 = arith.cmpi eq, %in, %in_291 : i64
      linalg.yield %803 : i1
    } -> tensor<96x37xi1>
    %658 = tensor.empty() : tensor<37xi1>
    %659 = linalg.generic {indexing_maps = [#map7, #map7], iterator_types = ["parallel"]} ins(%334 : tensor<37xi64>) outs(%658 : tensor<37xi1>) {
    ^bb0(%in: i64, %out: i1):
      %803 = arith.cmpi ne, %in, %c-1_i64 : i64
      linalg.yield %803 : i1
    } -> tensor<37xi1>
    %660 = linalg.generic {indexing_maps = [#map6, #map5, #map6], iterator_types = ["parallel", "parallel"]} ins(%657, %659 : tensor<96x37xi1>, tensor<37xi1>) outs(%337 : tensor<96x37xi1>) {
    ^bb0(%in: i1, %in_291: i1, %out: i1):
      %803 = arith.andi %in, %in_291 : i1
      linalg.yield %803 : i1
    } -> tensor<96x37xi1>
    %661 = linalg.generic {indexing_maps = [#map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%660 : tensor<96x37xi1>) outs(%299 : tensor<96x37xf32>) {
    ^bb0(%in: i1, %out: f32):
      %803 = arith.uitofp %in : i1 to f32
      linalg.yield %803 : f32
    } -> tensor<96x37xf32>
    %transposed_289 = linalg.transpose ins(%661 : tensor<96x37xf32>) outs(%347 : tensor<37x96xf32>) permutation = [1, 0] 
    %collapsed_290 = tensor.collapse_shape %653 [[0, 1], [2]] : tensor<16x6x16xf32> into tensor<96x16xf32>
    %662 = linalg.matmul ins(%transposed_289, %collapsed_290 : tensor<37x96xf32>, tensor<96x16xf32>) outs(%349 : tensor<37x16xf32>) -> tensor<37x16xf32>
    %663 = tensor.empty() : tensor<6x16xf32>
    %664 = linalg.generic {indexing_maps = [#map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%collapsed_286 : tensor<6x16xf32>) outs(%663 : tensor<6x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_9 : f64 to f32
      %804 = arith.mulf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<6x16xf32>
    %665 = linalg.generic {indexing_maps = [#map6, #map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%arg2, %664 : tensor<6x16xf32>, tensor<6x16xf32>) outs(%663 : tensor<6x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<6x16xf32>
    %666 = linalg.generic {indexing_maps = [#map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%662 : tensor<37x16xf32>) outs(%348 : tensor<37x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_9 : f64 to f32
      %804 = arith.mulf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<37x16xf32>
    %667 = linalg.generic {indexing_maps = [#map6, #map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%arg3, %666 : tensor<37x16xf32>, tensor<37x16xf32>) outs(%348 : tensor<37x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<37x16xf32>
    %668 = linalg.generic {indexing_maps = [#map7, #map7], iterator_types = ["parallel"]} ins(%651 : tensor<16xf32>) outs(%363 : tensor<16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_9 : f64 to f32
      %804 = arith.mulf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<16xf32>
    %669 = linalg.generic {indexing_maps = [#map7, #map7, #map7], iterator_types = ["parallel"]} ins(%arg4, %668 : tensor<16xf32>, tensor<16xf32>) outs(%363 : tensor<16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16xf32>
    %670 = linalg.generic {indexing_maps = [#map7, #map7], iterator_types = ["parallel"]} ins(%652 : tensor<16xf32>) outs(%363 : tensor<16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_9 : f64 to f32
      %804 = arith.mulf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<16xf32>
    %671 = linalg.generic {indexing_maps = [#map7, #map7, #map7], iterator_types = ["parallel"]} ins(%arg5, %670 : tensor<16xf32>, tensor<16xf32>) outs(%363 : tensor<16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16xf32>
    %672 = linalg.generic {indexing_maps = [#map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%637 : tensor<16x16xf32>) outs(%24 : tensor<16x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_9 : f64 to f32
      %804 = arith.mulf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<16x16xf32>
    %673 = linalg.generic {indexing_maps = [#map6, #map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%arg6, %672 : tensor<16x16xf32>, tensor<16x16xf32>) outs(%24 : tensor<16x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x16xf32>
    %674 = linalg.generic {indexing_maps = [#map7, #map7], iterator_types = ["parallel"]} ins(%collapsed_284 : tensor<16xf32>) outs(%363 : tensor<16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_9 : f64 to f32
      %804 = arith.mulf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<16xf32>
    %675 = linalg.generic {indexing_maps = [#map7, #map7, #map7], iterator_types = ["parallel"]} ins(%arg7, %674 : tensor<16xf32>, tensor<16xf32>) outs(%363 : tensor<16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16xf32>
    %676 = linalg.generic {indexing_maps = [#map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%633 : tensor<16x16xf32>) outs(%24 : tensor<16x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_9 : f64 to f32
      %804 = arith.mulf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<16x16xf32>
    %677 = linalg.generic {indexing_maps = [#map6, #map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%arg8, %676 : tensor<16x16xf32>, tensor<16x16xf32>) outs(%24 : tensor<16x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x16xf32>
    %678 = linalg.generic {indexing_maps = [#map7, #map7], iterator_types = ["parallel"]} ins(%collapsed_279 : tensor<16xf32>) outs(%363 : tensor<16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_9 : f64 to f32
      %804 = arith.mulf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<16xf32>
    %679 = linalg.generic {indexing_maps = [#map7, #map7, #map7], iterator_types = ["parallel"]} ins(%arg9, %678 : tensor<16xf32>, tensor<16xf32>) outs(%363 : tensor<16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16xf32>
    %680 = linalg.generic {indexing_maps = [#map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%630 : tensor<16x16xf32>) outs(%24 : tensor<16x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_9 : f64 to f32
      %804 = arith.mulf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<16x16xf32>
    %681 = linalg.generic {indexing_maps = [#map6, #map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%arg10, %680 : tensor<16x16xf32>, tensor<16x16xf32>) outs(%24 : tensor<16x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x16xf32>
    %682 = linalg.generic {indexing_maps = [#map7, #map7], iterator_types = ["parallel"]} ins(%collapsed_274 : tensor<16xf32>) outs(%363 : tensor<16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_9 : f64 to f32
      %804 = arith.mulf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<16xf32>
    %683 = linalg.generic {indexing_maps = [#map7, #map7, #map7], iterator_types = ["parallel"]} ins(%arg11, %682 : tensor<16xf32>, tensor<16xf32>) outs(%363 : tensor<16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16xf32>
    %684 = linalg.generic {indexing_maps = [#map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%617 : tensor<16x16xf32>) outs(%24 : tensor<16x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_9 : f64 to f32
      %804 = arith.mulf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<16x16xf32>
    %685 = linalg.generic {indexing_maps = [#map6, #map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%arg12, %684 : tensor<16x16xf32>, tensor<16x16xf32>) outs(%24 : tensor<16x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x16xf32>
    %686 = linalg.generic {indexing_maps = [#map7, #map7], iterator_types = ["parallel"]} ins(%collapsed_258 : tensor<16xf32>) outs(%363 : tensor<16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_9 : f64 to f32
      %804 = arith.mulf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<16xf32>
    %687 = linalg.generic {indexing_maps = [#map7, #map7, #map7], iterator_types = ["parallel"]} ins(%arg13, %686 : tensor<16xf32>, tensor<16xf32>) outs(%363 : tensor<16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16xf32>
    %688 = linalg.generic {indexing_maps = [#map7, #map7], iterator_types = ["parallel"]} ins(%613 : tensor<16xf32>) outs(%363 : tensor<16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_9 : f64 to f32
      %804 = arith.mulf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<16xf32>
    %689 = linalg.generic {indexing_maps = [#map7, #map7, #map7], iterator_types = ["parallel"]} ins(%arg14, %688 : tensor<16xf32>, tensor<16xf32>) outs(%363 : tensor<16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16xf32>
    %690 = linalg.generic {indexing_maps = [#map7, #map7], iterator_types = ["parallel"]} ins(%614 : tensor<16xf32>) outs(%363 : tensor<16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_9 : f64 to f32
      %804 = arith.mulf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<16xf32>
    %691 = linalg.generic {indexing_maps = [#map7, #map7, #map7], iterator_types = ["parallel"]} ins(%arg15, %690 : tensor<16xf32>, tensor<16xf32>) outs(%363 : tensor<16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16xf32>
    %692 = linalg.generic {indexing_maps = [#map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%600 : tensor<64x16xf32>) outs(%91 : tensor<64x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_9 : f64 to f32
      %804 = arith.mulf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<64x16xf32>
    %693 = linalg.generic {indexing_maps = [#map6, #map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%arg16, %692 : tensor<64x16xf32>, tensor<64x16xf32>) outs(%91 : tensor<64x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<64x16xf32>
    %694 = tensor.empty() : tensor<64xf32>
    %695 = linalg.generic {indexing_maps = [#map7, #map7], iterator_types = ["parallel"]} ins(%collapsed_254 : tensor<64xf32>) outs(%694 : tensor<64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_9 : f64 to f32
      %804 = arith.mulf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<64xf32>
    %696 = linalg.generic {indexing_maps = [#map7, #map7, #map7], iterator_types = ["parallel"]} ins(%arg17, %695 : tensor<64xf32>, tensor<64xf32>) outs(%694 : tensor<64xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<64xf32>
    %697 = linalg.generic {indexing_maps = [#map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%586 : tensor<16x64xf32>) outs(%83 : tensor<16x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_9 : f64 to f32
      %804 = arith.mulf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<16x64xf32>
    %698 = linalg.generic {indexing_maps = [#map6, #map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%arg18, %697 : tensor<16x64xf32>, tensor<16x64xf32>) outs(%83 : tensor<16x64xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x64xf32>
    %699 = linalg.generic {indexing_maps = [#map7, #map7], iterator_types = ["parallel"]} ins(%collapsed_250 : tensor<16xf32>) outs(%363 : tensor<16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_9 : f64 to f32
      %804 = arith.mulf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<16xf32>
    %700 = linalg.generic {indexing_maps = [#map7, #map7, #map7], iterator_types = ["parallel"]} ins(%arg19, %699 : tensor<16xf32>, tensor<16xf32>) outs(%363 : tensor<16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16xf32>
    %701 = linalg.generic {indexing_maps = [#map7, #map7], iterator_types = ["parallel"]} ins(%582 : tensor<16xf32>) outs(%363 : tensor<16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_9 : f64 to f32
      %804 = arith.mulf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<16xf32>
    %702 = linalg.generic {indexing_maps = [#map7, #map7, #map7], iterator_types = ["parallel"]} ins(%arg20, %701 : tensor<16xf32>, tensor<16xf32>) outs(%363 : tensor<16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16xf32>
    %703 = linalg.generic {indexing_maps = [#map7, #map7], iterator_types = ["parallel"]} ins(%583 : tensor<16xf32>) outs(%363 : tensor<16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_9 : f64 to f32
      %804 = arith.mulf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<16xf32>
    %704 = linalg.generic {indexing_maps = [#map7, #map7, #map7], iterator_types = ["parallel"]} ins(%arg21, %703 : tensor<16xf32>, tensor<16xf32>) outs(%363 : tensor<16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16xf32>
    %705 = linalg.generic {indexing_maps = [#map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%568 : tensor<16x16xf32>) outs(%24 : tensor<16x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_9 : f64 to f32
      %804 = arith.mulf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<16x16xf32>
    %706 = linalg.generic {indexing_maps = [#map6, #map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%arg22, %705 : tensor<16x16xf32>, tensor<16x16xf32>) outs(%24 : tensor<16x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x16xf32>
    %707 = linalg.generic {indexing_maps = [#map7, #map7], iterator_types = ["parallel"]} ins(%collapsed_246 : tensor<16xf32>) outs(%363 : tensor<16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_9 : f64 to f32
      %804 = arith.mulf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<16xf32>
    %708 = linalg.generic {indexing_maps = [#map7, #map7, #map7], iterator_types = ["parallel"]} ins(%arg23, %707 : tensor<16xf32>, tensor<16xf32>) outs(%363 : tensor<16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16xf32>
    %709 = linalg.generic {indexing_maps = [#map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%564 : tensor<16x16xf32>) outs(%24 : tensor<16x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_9 : f64 to f32
      %804 = arith.mulf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<16x16xf32>
    %710 = linalg.generic {indexing_maps = [#map6, #map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%arg24, %709 : tensor<16x16xf32>, tensor<16x16xf32>) outs(%24 : tensor<16x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x16xf32>
    %711 = linalg.generic {indexing_maps = [#map7, #map7], iterator_types = ["parallel"]} ins(%collapsed_241 : tensor<16xf32>) outs(%363 : tensor<16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_9 : f64 to f32
      %804 = arith.mulf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<16xf32>
    %712 = linalg.generic {indexing_maps = [#map7, #map7, #map7], iterator_types = ["parallel"]} ins(%arg25, %711 : tensor<16xf32>, tensor<16xf32>) outs(%363 : tensor<16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16xf32>
    %713 = linalg.generic {indexing_maps = [#map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%561 : tensor<16x16xf32>) outs(%24 : tensor<16x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_9 : f64 to f32
      %804 = arith.mulf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<16x16xf32>
    %714 = linalg.generic {indexing_maps = [#map6, #map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%arg26, %713 : tensor<16x16xf32>, tensor<16x16xf32>) outs(%24 : tensor<16x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x16xf32>
    %715 = linalg.generic {indexing_maps = [#map7, #map7], iterator_types = ["parallel"]} ins(%collapsed_236 : tensor<16xf32>) outs(%363 : tensor<16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_9 : f64 to f32
      %804 = arith.mulf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<16xf32>
    %716 = linalg.generic {indexing_maps = [#map7, #map7, #map7], iterator_types = ["parallel"]} ins(%arg27, %715 : tensor<16xf32>, tensor<16xf32>) outs(%363 : tensor<16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16xf32>
    %717 = linalg.generic {indexing_maps = [#map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%548 : tensor<16x16xf32>) outs(%24 : tensor<16x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_9 : f64 to f32
      %804 = arith.mulf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<16x16xf32>
    %718 = linalg.generic {indexing_maps = [#map6, #map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%arg28, %717 : tensor<16x16xf32>, tensor<16x16xf32>) outs(%24 : tensor<16x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x16xf32>
    %719 = linalg.generic {indexing_maps = [#map7, #map7], iterator_types = ["parallel"]} ins(%collapsed_220 : tensor<16xf32>) outs(%363 : tensor<16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_9 : f64 to f32
      %804 = arith.mulf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<16xf32>
    %720 = linalg.generic {indexing_maps = [#map7, #map7, #map7], iterator_types = ["parallel"]} ins(%arg29, %719 : tensor<16xf32>, tensor<16xf32>) outs(%363 : tensor<16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16xf32>
    %721 = linalg.generic {indexing_maps = [#map7, #map7], iterator_types = ["parallel"]} ins(%544 : tensor<16xf32>) outs(%363 : tensor<16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_9 : f64 to f32
      %804 = arith.mulf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<16xf32>
    %722 = linalg.generic {indexing_maps = [#map7, #map7, #map7], iterator_types = ["parallel"]} ins(%arg30, %721 : tensor<16xf32>, tensor<16xf32>) outs(%363 : tensor<16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16xf32>
    %723 = linalg.generic {indexing_maps = [#map7, #map7], iterator_types = ["parallel"]} ins(%545 : tensor<16xf32>) outs(%363 : tensor<16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_9 : f64 to f32
      %804 = arith.mulf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<16xf32>
    %724 = linalg.generic {indexing_maps = [#map7, #map7, #map7], iterator_types = ["parallel"]} ins(%arg31, %723 : tensor<16xf32>, tensor<16xf32>) outs(%363 : tensor<16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16xf32>
    %725 = linalg.generic {indexing_maps = [#map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%531 : tensor<64x16xf32>) outs(%91 : tensor<64x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_9 : f64 to f32
      %804 = arith.mulf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<64x16xf32>
    %726 = linalg.generic {indexing_maps = [#map6, #map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%arg32, %725 : tensor<64x16xf32>, tensor<64x16xf32>) outs(%91 : tensor<64x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<64x16xf32>
    %727 = linalg.generic {indexing_maps = [#map7, #map7], iterator_types = ["parallel"]} ins(%collapsed_216 : tensor<64xf32>) outs(%694 : tensor<64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_9 : f64 to f32
      %804 = arith.mulf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<64xf32>
    %728 = linalg.generic {indexing_maps = [#map7, #map7, #map7], iterator_types = ["parallel"]} ins(%arg33, %727 : tensor<64xf32>, tensor<64xf32>) outs(%694 : tensor<64xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<64xf32>
    %729 = linalg.generic {indexing_maps = [#map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%517 : tensor<16x64xf32>) outs(%83 : tensor<16x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_9 : f64 to f32
      %804 = arith.mulf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<16x64xf32>
    %730 = linalg.generic {indexing_maps = [#map6, #map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%arg34, %729 : tensor<16x64xf32>, tensor<16x64xf32>) outs(%83 : tensor<16x64xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x64xf32>
    %731 = linalg.generic {indexing_maps = [#map7, #map7], iterator_types = ["parallel"]} ins(%collapsed_212 : tensor<16xf32>) outs(%363 : tensor<16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_9 : f64 to f32
      %804 = arith.mulf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<16xf32>
    %732 = linalg.generic {indexing_maps = [#map7, #map7, #map7], iterator_types = ["parallel"]} ins(%arg35, %731 : tensor<16xf32>, tensor<16xf32>) outs(%363 : tensor<16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16xf32>
    %733 = linalg.generic {indexing_maps = [#map7, #map7], iterator_types = ["parallel"]} ins(%513 : tensor<16xf32>) outs(%363 : tensor<16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_9 : f64 to f32
      %804 = arith.mulf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<16xf32>
    %734 = linalg.generic {indexing_maps = [#map7, #map7, #map7], iterator_types = ["parallel"]} ins(%arg36, %733 : tensor<16xf32>, tensor<16xf32>) outs(%363 : tensor<16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16xf32>
    %735 = linalg.generic {indexing_maps = [#map7, #map7], iterator_types = ["parallel"]} ins(%514 : tensor<16xf32>) outs(%363 : tensor<16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_9 : f64 to f32
      %804 = arith.mulf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<16xf32>
    %736 = linalg.generic {indexing_maps = [#map7, #map7, #map7], iterator_types = ["parallel"]} ins(%arg37, %735 : tensor<16xf32>, tensor<16xf32>) outs(%363 : tensor<16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16xf32>
    %737 = linalg.generic {indexing_maps = [#map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%499 : tensor<16x16xf32>) outs(%24 : tensor<16x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_9 : f64 to f32
      %804 = arith.mulf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<16x16xf32>
    %738 = linalg.generic {indexing_maps = [#map6, #map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%arg38, %737 : tensor<16x16xf32>, tensor<16x16xf32>) outs(%24 : tensor<16x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x16xf32>
    %739 = linalg.generic {indexing_maps = [#map7, #map7], iterator_types = ["parallel"]} ins(%collapsed_208 : tensor<16xf32>) outs(%363 : tensor<16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_9 : f64 to f32
      %804 = arith.mulf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<16xf32>
    %740 = linalg.generic {indexing_maps = [#map7, #map7, #map7], iterator_types = ["parallel"]} ins(%arg39, %739 : tensor<16xf32>, tensor<16xf32>) outs(%363 : tensor<16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16xf32>
    %741 = linalg.generic {indexing_maps = [#map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%495 : tensor<16x16xf32>) outs(%24 : tensor<16x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_9 : f64 to f32
      %804 = arith.mulf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<16x16xf32>
    %742 = linalg.generic {indexing_maps = [#map6, #map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%arg40, %741 : tensor<16x16xf32>, tensor<16x16xf32>) outs(%24 : tensor<16x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x16xf32>
    %743 = linalg.generic {indexing_maps = [#map7, #map7], iterator_types = ["parallel"]} ins(%collapsed_203 : tensor<16xf32>) outs(%363 : tensor<16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_9 : f64 to f32
      %804 = arith.mulf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<16xf32>
    %744 = linalg.generic {indexing_maps = [#map7, #map7, #map7], iterator_types = ["parallel"]} ins(%arg41, %743 : tensor<16xf32>, tensor<16xf32>) outs(%363 : tensor<16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16xf32>
    %745 = linalg.generic {indexing_maps = [#map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%492 : tensor<16x16xf32>) outs(%24 : tensor<16x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_9 : f64 to f32
      %804 = arith.mulf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<16x16xf32>
    %746 = linalg.generic {indexing_maps = [#map6, #map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%arg42, %745 : tensor<16x16xf32>, tensor<16x16xf32>) outs(%24 : tensor<16x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x16xf32>
    %747 = linalg.generic {indexing_maps = [#map7, #map7], iterator_types = ["parallel"]} ins(%collapsed_198 : tensor<16xf32>) outs(%363 : tensor<16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_9 : f64 to f32
      %804 = arith.mulf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<16xf32>
    %748 = linalg.generic {indexing_maps = [#map7, #map7, #map7], iterator_types = ["parallel"]} ins(%arg43, %747 : tensor<16xf32>, tensor<16xf32>) outs(%363 : tensor<16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16xf32>
    %749 = linalg.generic {indexing_maps = [#map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%479 : tensor<16x16xf32>) outs(%24 : tensor<16x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_9 : f64 to f32
      %804 = arith.mulf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<16x16xf32>
    %750 = linalg.generic {indexing_maps = [#map6, #map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%arg44, %749 : tensor<16x16xf32>, tensor<16x16xf32>) outs(%24 : tensor<16x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x16xf32>
    %751 = linalg.generic {indexing_maps = [#map7, #map7], iterator_types = ["parallel"]} ins(%collapsed_182 : tensor<16xf32>) outs(%363 : tensor<16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_9 : f64 to f32
      %804 = arith.mulf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<16xf32>
    %752 = linalg.generic {indexing_maps = [#map7, #map7, #map7], iterator_types = ["parallel"]} ins(%arg45, %751 : tensor<16xf32>, tensor<16xf32>) outs(%363 : tensor<16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16xf32>
    %753 = linalg.generic {indexing_maps = [#map7, #map7], iterator_types = ["parallel"]} ins(%475 : tensor<16xf32>) outs(%363 : tensor<16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_9 : f64 to f32
      %804 = arith.mulf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<16xf32>
    %754 = linalg.generic {indexing_maps = [#map7, #map7, #map7], iterator_types = ["parallel"]} ins(%arg46, %753 : tensor<16xf32>, tensor<16xf32>) outs(%363 : tensor<16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16xf32>
    %755 = linalg.generic {indexing_maps = [#map7, #map7], iterator_types = ["parallel"]} ins(%476 : tensor<16xf32>) outs(%363 : tensor<16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_9 : f64 to f32
      %804 = arith.mulf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<16xf32>
    %756 = linalg.generic {indexing_maps = [#map7, #map7, #map7], iterator_types = ["parallel"]} ins(%arg47, %755 : tensor<16xf32>, tensor<16xf32>) outs(%363 : tensor<16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16xf32>
    %757 = linalg.generic {indexing_maps = [#map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%462 : tensor<64x16xf32>) outs(%91 : tensor<64x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_9 : f64 to f32
      %804 = arith.mulf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<64x16xf32>
    %758 = linalg.generic {indexing_maps = [#map6, #map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%arg48, %757 : tensor<64x16xf32>, tensor<64x16xf32>) outs(%91 : tensor<64x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<64x16xf32>
    %759 = linalg.generic {indexing_maps = [#map7, #map7], iterator_types = ["parallel"]} ins(%collapsed_178 : tensor<64xf32>) outs(%694 : tensor<64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_9 : f64 to f32
      %804 = arith.mulf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<64xf32>
    %760 = linalg.generic {indexing_maps = [#map7, #map7, #map7], iterator_types = ["parallel"]} ins(%arg49, %759 : tensor<64xf32>, tensor<64xf32>) outs(%694 : tensor<64xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<64xf32>
    %761 = linalg.generic {indexing_maps = [#map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%448 : tensor<16x64xf32>) outs(%83 : tensor<16x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_9 : f64 to f32
      %804 = arith.mulf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<16x64xf32>
    %762 = linalg.generic {indexing_maps = [#map6, #map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%arg50, %761 : tensor<16x64xf32>, tensor<16x64xf32>) outs(%83 : tensor<16x64xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x64xf32>
    %763 = linalg.generic {indexing_maps = [#map7, #map7], iterator_types = ["parallel"]} ins(%collapsed_174 : tensor<16xf32>) outs(%363 : tensor<16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_9 : f64 to f32
      %804 = arith.mulf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<16xf32>
    %764 = linalg.generic {indexing_maps = [#map7, #map7, #map7], iterator_types = ["parallel"]} ins(%arg51, %763 : tensor<16xf32>, tensor<16xf32>) outs(%363 : tensor<16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16xf32>
    %765 = linalg.generic {indexing_maps = [#map7, #map7], iterator_types = ["parallel"]} ins(%444 : tensor<16xf32>) outs(%363 : tensor<16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_9 : f64 to f32
      %804 = arith.mulf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<16xf32>
    %766 = linalg.generic {indexing_maps = [#map7, #map7, #map7], iterator_types = ["parallel"]} ins(%arg52, %765 : tensor<16xf32>, tensor<16xf32>) outs(%363 : tensor<16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16xf32>
    %767 = linalg.generic {indexing_maps = [#map7, #map7], iterator_types = ["parallel"]} ins(%445 : tensor<16xf32>) outs(%363 : tensor<16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_9 : f64 to f32
      %804 = arith.mulf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<16xf32>
    %768 = linalg.generic {indexing_maps = [#map7, #map7, #map7], iterator_types = ["parallel"]} ins(%arg53, %767 : tensor<16xf32>, tensor<16xf32>) outs(%363 : tensor<16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16xf32>
    %769 = linalg.generic {indexing_maps = [#map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%430 : tensor<16x16xf32>) outs(%24 : tensor<16x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_9 : f64 to f32
      %804 = arith.mulf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<16x16xf32>
    %770 = linalg.generic {indexing_maps = [#map6, #map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%arg54, %769 : tensor<16x16xf32>, tensor<16x16xf32>) outs(%24 : tensor<16x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x16xf32>
    %771 = linalg.generic {indexing_maps = [#map7, #map7], iterator_types = ["parallel"]} ins(%collapsed_170 : tensor<16xf32>) outs(%363 : tensor<16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_9 : f64 to f32
      %804 = arith.mulf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<16xf32>
    %772 = linalg.generic {indexing_maps = [#map7, #map7, #map7], iterator_types = ["parallel"]} ins(%arg55, %771 : tensor<16xf32>, tensor<16xf32>) outs(%363 : tensor<16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16xf32>
    %773 = linalg.generic {indexing_maps = [#map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%426 : tensor<16x16xf32>) outs(%24 : tensor<16x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_9 : f64 to f32
      %804 = arith.mulf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<16x16xf32>
    %774 = linalg.generic {indexing_maps = [#map6, #map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%arg56, %773 : tensor<16x16xf32>, tensor<16x16xf32>) outs(%24 : tensor<16x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x16xf32>
    %775 = linalg.generic {indexing_maps = [#map7, #map7], iterator_types = ["parallel"]} ins(%collapsed_165 : tensor<16xf32>) outs(%363 : tensor<16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_9 : f64 to f32
      %804 = arith.mulf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<16xf32>
    %776 = linalg.generic {indexing_maps = [#map7, #map7, #map7], iterator_types = ["parallel"]} ins(%arg57, %775 : tensor<16xf32>, tensor<16xf32>) outs(%363 : tensor<16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16xf32>
    %777 = linalg.generic {indexing_maps = [#map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%423 : tensor<16x16xf32>) outs(%24 : tensor<16x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_9 : f64 to f32
      %804 = arith.mulf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<16x16xf32>
    %778 = linalg.generic {indexing_maps = [#map6, #map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%arg58, %777 : tensor<16x16xf32>, tensor<16x16xf32>) outs(%24 : tensor<16x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x16xf32>
    %779 = linalg.generic {indexing_maps = [#map7, #map7], iterator_types = ["parallel"]} ins(%collapsed_160 : tensor<16xf32>) outs(%363 : tensor<16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_9 : f64 to f32
      %804 = arith.mulf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<16xf32>
    %780 = linalg.generic {indexing_maps = [#map7, #map7, #map7], iterator_types = ["parallel"]} ins(%arg59, %779 : tensor<16xf32>, tensor<16xf32>) outs(%363 : tensor<16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16xf32>
    %781 = linalg.generic {indexing_maps = [#map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%408 : tensor<16x16xf32>) outs(%24 : tensor<16x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_9 : f64 to f32
      %804 = arith.mulf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<16x16xf32>
    %782 = linalg.generic {indexing_maps = [#map6, #map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%arg60, %781 : tensor<16x16xf32>, tensor<16x16xf32>) outs(%24 : tensor<16x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x16xf32>
    %783 = linalg.generic {indexing_maps = [#map7, #map7], iterator_types = ["parallel"]} ins(%collapsed_144 : tensor<16xf32>) outs(%363 : tensor<16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_9 : f64 to f32
      %804 = arith.mulf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<16xf32>
    %784 = linalg.generic {indexing_maps = [#map7, #map7, #map7], iterator_types = ["parallel"]} ins(%arg61, %783 : tensor<16xf32>, tensor<16xf32>) outs(%363 : tensor<16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16xf32>
    %785 = linalg.generic {indexing_maps = [#map7, #map7], iterator_types = ["parallel"]} ins(%403 : tensor<16xf32>) outs(%363 : tensor<16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_9 : f64 to f32
      %804 = arith.mulf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<16xf32>
    %786 = linalg.generic {indexing_maps = [#map7, #map7, #map7], iterator_types = ["parallel"]} ins(%arg62, %785 : tensor<16xf32>, tensor<16xf32>) outs(%363 : tensor<16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16xf32>
    %787 = linalg.generic {indexing_maps = [#map7, #map7], iterator_types = ["parallel"]} ins(%404 : tensor<16xf32>) outs(%363 : tensor<16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_9 : f64 to f32
      %804 = arith.mulf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<16xf32>
    %788 = linalg.generic {indexing_maps = [#map7, #map7, #map7], iterator_types = ["parallel"]} ins(%arg63, %787 : tensor<16xf32>, tensor<16xf32>) outs(%363 : tensor<16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16xf32>
    %789 = linalg.generic {indexing_maps = [#map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%388 : tensor<64x16xf32>) outs(%91 : tensor<64x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_9 : f64 to f32
      %804 = arith.mulf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<64x16xf32>
    %790 = linalg.generic {indexing_maps = [#map6, #map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%arg64, %789 : tensor<64x16xf32>, tensor<64x16xf32>) outs(%91 : tensor<64x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<64x16xf32>
    %791 = linalg.generic {indexing_maps = [#map7, #map7], iterator_types = ["parallel"]} ins(%collapsed_140 : tensor<64xf32>) outs(%694 : tensor<64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_9 : f64 to f32
      %804 = arith.mulf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<64xf32>
    %792 = linalg.generic {indexing_maps = [#map7, #map7, #map7], iterator_types = ["parallel"]} ins(%arg65, %791 : tensor<64xf32>, tensor<64xf32>) outs(%694 : tensor<64xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<64xf32>
    %793 = linalg.generic {indexing_maps = [#map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%370 : tensor<16x64xf32>) outs(%83 : tensor<16x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_9 : f64 to f32
      %804 = arith.mulf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<16x64xf32>
    %794 = linalg.generic {indexing_maps = [#map6, #map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%arg66, %793 : tensor<16x64xf32>, tensor<16x64xf32>) outs(%83 : tensor<16x64xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16x64xf32>
    %795 = linalg.generic {indexing_maps = [#map7, #map7], iterator_types = ["parallel"]} ins(%collapsed_136 : tensor<16xf32>) outs(%363 : tensor<16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_9 : f64 to f32
      %804 = arith.mulf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<16xf32>
    %796 = linalg.generic {indexing_maps = [#map7, #map7, #map7], iterator_types = ["parallel"]} ins(%arg67, %795 : tensor<16xf32>, tensor<16xf32>) outs(%363 : tensor<16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16xf32>
    %797 = linalg.generic {indexing_maps = [#map7, #map7], iterator_types = ["parallel"]} ins(%365 : tensor<16xf32>) outs(%363 : tensor<16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_9 : f64 to f32
      %804 = arith.mulf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<16xf32>
    %798 = linalg.generic {indexing_maps = [#map7, #map7, #map7], iterator_types = ["parallel"]} ins(%arg68, %797 : tensor<16xf32>, tensor<16xf32>) outs(%363 : tensor<16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16xf32>
    %799 = linalg.generic {indexing_maps = [#map7, #map7], iterator_types = ["parallel"]} ins(%366 : tensor<16xf32>) outs(%363 : tensor<16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_9 : f64 to f32
      %804 = arith.mulf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<16xf32>
    %800 = linalg.generic {indexing_maps = [#map7, #map7, #map7], iterator_types = ["parallel"]} ins(%arg69, %799 : tensor<16xf32>, tensor<16xf32>) outs(%363 : tensor<16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<16xf32>
    %801 = linalg.generic {indexing_maps = [#map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%350 : tensor<37x16xf32>) outs(%348 : tensor<37x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %803 = arith.truncf %cst_9 : f64 to f32
      %804 = arith.mulf %in, %803 : f32
      linalg.yield %804 : f32
    } -> tensor<37x16xf32>
    %802 = linalg.generic {indexing_maps = [#map6, #map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%arg70, %801 : tensor<37x16xf32>, tensor<37x16xf32>) outs(%348 : tensor<37x16xf32>) {
    ^bb0(%in: f32, %in_291: f32, %out: f32):
      %803 = arith.subf %in, %in_291 : f32
      linalg.yield %803 : f32
    } -> tensor<37x16xf32>
    return %327, %665, %667, %669, %671, %673, %675, %677, %679, %681, %683, %685, %687, %689, %691, %693, %696, %698, %700, %702, %704, %706, %708, %710, %712, %714, %716, %718, %720, %722, %724, %726, %728, %730, %732, %734, %736, %738, %740, %742, %744, %746, %748, %750, %752, %754, %756, %758, %760, %762, %764, %766, %768, %770, %772, %774, %776, %778, %780, %782, %784, %786, %788, %790, %792, %794, %796, %798, %800, %802 : tensor<f32>, tensor<6x16xf32>, tensor<37x16xf32>, tensor<16xf32>, tensor<16xf32>, tensor<16x16xf32>, tensor<16xf32>, tensor<16x16xf32>, tensor<16xf32>, tensor<16x16xf32>, tensor<16xf32>, tensor<16x16xf32>, tensor<16xf32>, tensor<16xf32>, tensor<16xf32>, tensor<64x16xf32>, tensor<64xf32>, tensor<16x64xf32>, tensor<16xf32>, tensor<16xf32>, tensor<16xf32>, tensor<16x16xf32>, tensor<16xf32>, tensor<16x16xf32>, tensor<16xf32>, tensor<16x16xf32>, tensor<16xf32>, tensor<16x16xf32>, tensor<16xf32>, tensor<16xf32>, tensor<16xf32>, tensor<64x16xf32>, tensor<64xf32>, tensor<16x64xf32>, tensor<16xf32>, tensor<16xf32>, tensor<16xf32>, tensor<16x16xf32>, tensor<16xf32>, tensor<16x16xf32>, tensor<16xf32>, tensor<16x16xf32>, tensor<16xf32>, tensor<16x16xf32>, tensor<16xf32>, tensor<16xf32>, tensor<16xf32>, tensor<64x16xf32>, tensor<64xf32>, tensor<16x64xf32>, tensor<16xf32>, tensor<16xf32>, tensor<16xf32>, tensor<16x16xf32>, tensor<16xf32>, tensor<16x16xf32>, tensor<16xf32>, tensor<16x16xf32>, tensor<16xf32>, tensor<16x16xf32>, tensor<16xf32>, tensor<16xf32>, tensor<16xf32>, tensor<64x16xf32>, tensor<64xf32>, tensor<16x64xf32>, tensor<16xf32>, tensor<16xf32>, tensor<16xf32>, tensor<37x16xf32>
  }
}
