// One Llama-3.2-1B layer, from a trainer to a server. The trainer has seven f32 matrices, cut by rows
// over 8 ranks as FSDP cuts them. vLLM wants four in bf16, on 2 replicas of 4 tensor-parallel ranks:
// Q, K and V fused, gate and up fused, and each part cut on its own, in whole heads of 64.
// Matrices are [outputs, inputs], as PyTorch stores them.

#fsdp = #dist.layout<#dist.mesh<[fsdp = 8]>, [shard(0)]>

#dp_tp = #dist.mesh<[dp = 2, tp = 4]>
#qkv = #dist.layout<#dp_tp, [replicate, shard(0, parts = [2048, 512, 512], unit = 64, repeat)]>
#gate_up = #dist.layout<#dp_tp, [replicate, shard(0, parts = [8192, 8192])]>
#by_inputs = #dist.layout<#dp_tp, [replicate, shard(1)]>

!square = tensor<2048x2048xf32>
!narrow = tensor<512x2048xf32>
!tall = tensor<8192x2048xf32>
!wide = tensor<2048x8192xf32>

!qkv = tensor<3072x2048xbf16>
!o = tensor<2048x2048xbf16>
!gate_up = tensor<16384x2048xbf16>
!down = tensor<2048x8192xbf16>

func.func @main(
    %q: !square {dist.name = "self_attn.q_proj.weight", dist.layout = #fsdp},
    %k: !narrow {dist.name = "self_attn.k_proj.weight", dist.layout = #fsdp},
    %v: !narrow {dist.name = "self_attn.v_proj.weight", dist.layout = #fsdp},
    %o: !square {dist.name = "self_attn.o_proj.weight", dist.layout = #fsdp},
    %gate: !tall {dist.name = "mlp.gate_proj.weight", dist.layout = #fsdp},
    %up: !tall {dist.name = "mlp.up_proj.weight", dist.layout = #fsdp},
    %down: !wide {dist.name = "mlp.down_proj.weight", dist.layout = #fsdp})
    -> (!qkv {dist.name = "self_attn.qkv_proj.weight", dist.layout = #qkv},
        !o {dist.name = "self_attn.o_proj.weight", dist.layout = #by_inputs},
        !gate_up {dist.name = "mlp.gate_up_proj.weight", dist.layout = #gate_up},
        !down {dist.name = "mlp.down_proj.weight", dist.layout = #by_inputs}) {
  %qkv = tensor.concat dim(0) %q, %k, %v : (!square, !narrow, !narrow) -> tensor<3072x2048xf32>
  %gate_up = tensor.concat dim(0) %gate, %up : (!tall, !tall) -> tensor<16384x2048xf32>
  %0 = arith.truncf %qkv : tensor<3072x2048xf32> to !qkv
  %1 = arith.truncf %o : !square to !o
  %2 = arith.truncf %gate_up : tensor<16384x2048xf32> to !gate_up
  %3 = arith.truncf %down : !wide to !down
  return %0, %1, %2, %3 : !qkv, !o, !gate_up, !down
}
