// The seven weight matrices of one Llama-3-8B layer, moved from 8-way FSDP to 2x4 DP/TP.
// They are [outputs, inputs], as PyTorch stores them.

#fsdp = #dist.mesh<[fsdp = 8]>
#dp_tp = #dist.mesh<[dp = 2, tp = 4]>

#stored = #dist.layout<#fsdp, [shard(0)]>
#by_outputs = #dist.layout<#dp_tp, [replicate, shard(0)]>
#by_inputs = #dist.layout<#dp_tp, [replicate, shard(1)]>

!square = tensor<4096x4096xbf16>
!narrow = tensor<1024x4096xbf16>
!tall = tensor<14336x4096xbf16>
!wide = tensor<4096x14336xbf16>

func.func @main(
    %q: !square {dist.name = "self_attn.q_proj.weight", dist.layout = #stored},
    %k: !narrow {dist.name = "self_attn.k_proj.weight", dist.layout = #stored},
    %v: !narrow {dist.name = "self_attn.v_proj.weight", dist.layout = #stored},
    %o: !square {dist.name = "self_attn.o_proj.weight", dist.layout = #stored},
    %gate: !tall {dist.name = "mlp.gate_proj.weight", dist.layout = #stored},
    %up: !tall {dist.name = "mlp.up_proj.weight", dist.layout = #stored},
    %down: !wide {dist.name = "mlp.down_proj.weight", dist.layout = #stored})
    -> (!square, !narrow, !narrow, !square, !tall, !tall, !wide) {
  %0 = dist.reshard %q : !square to #by_outputs
  %1 = dist.reshard %k : !narrow to #by_outputs
  %2 = dist.reshard %v : !narrow to #by_outputs
  %3 = dist.reshard %o : !square to #by_inputs
  %4 = dist.reshard %gate : !tall to #by_outputs
  %5 = dist.reshard %up : !tall to #by_outputs
  %6 = dist.reshard %down : !wide to #by_inputs
  return %0, %1, %2, %3, %4, %5, %6 : !square, !narrow, !narrow, !square, !tall, !tall, !wide
}
