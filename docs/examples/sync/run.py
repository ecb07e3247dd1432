"""Trains a Llama under FSDP on some ranks, and syncs it to a server on the others after each step.

torchrun --standalone --nproc-per-node 7 docs/examples/sync/run.py [--model tiny]
"""

import argparse
import time

import server
import torch
import torch.distributed as dist
from distrt.torch import Transfer
from torch.distributed.device_mesh import DeviceMesh
from torch.distributed.fsdp import fully_shard
from transformers import AutoConfig, AutoModelForCausalLM, LlamaConfig

TINY = {"hidden_size": 36, "intermediate_size": 50, "num_hidden_layers": 2, "vocab_size": 101}
TINY |= {"num_attention_heads": 9, "num_key_value_heads": 3, "tie_word_embeddings": True}


def load(name: str, with_weights: bool) -> torch.nn.Module:
    if with_weights and name != "tiny":
        return AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)
    config = LlamaConfig(**TINY) if name == "tiny" else AutoConfig.from_pretrained(name)
    torch.manual_seed(0)
    with torch.device("cpu" if with_weights else "meta"):
        return AutoModelForCausalLM.from_config(config, dtype=torch.float32)


def gather_and_broadcast(weight: torch.Tensor, trains: bool) -> torch.Tensor:
    """The usual way, as a check."""
    whole = weight.full_tensor().bfloat16() if trains else torch.empty(weight.shape).bfloat16()
    dist.broadcast(whole, 0)
    return whole


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--model", default="HuggingFaceTB/SmolLM2-135M", help="or a folder, or tiny"
    )
    parser.add_argument("--trainers", type=int, default=4, help="the other ranks serve")
    parser.add_argument("--steps", type=int, default=3)
    options = parser.parse_args()

    dist.init_process_group("gloo")
    rank, servers = dist.get_rank(), dist.get_world_size() - options.trainers
    if not 0 < servers < dist.get_world_size():
        parser.error("there must be both trainers and other ranks")
    mesh, trains = DeviceMesh("cpu", list(range(options.trainers))), rank < options.trainers
    model = load(options.model, trains)
    shapes = {name: weight.shape for name, weight in model.named_parameters()}
    place = (rank - options.trainers, servers)
    if trains:
        for module in (*model.model.layers, model):
            fully_shard(module, mesh=mesh)
        optimiser = torch.optim.SGD(model.parameters(), lr=0.01)
        sync = Transfer(dict(model.named_parameters()), {})
    else:
        buffers, pieces = server.allocate(shapes, *place)
        sync = Transfer({}, pieces)

    for step in range(options.steps):
        if trains:
            torch.manual_seed(step * options.trainers + rank)
            tokens = torch.randint(model.config.vocab_size, (1, 8))
            model(tokens, labels=tokens).loss.backward()
            optimiser.step()
            optimiser.zero_grad()
        dist.barrier()
        start = time.perf_counter()
        sync.run()
        seconds = time.perf_counter() - start

        for fused, names in server.fused_names(shapes).items():
            wholes = {n: gather_and_broadcast(model.get_parameter(n), trains) for n in names}
            if not trains:
                parts = [x[server.share_of(n, x.shape, *place)] for n, x in wholes.items()]
                if not buffers[fused].view(torch.int16).equal(torch.cat(parts).view(torch.int16)):
                    raise RuntimeError(f"{fused} differs from the trainer's after step {step}")
        dist.barrier()
        if rank == options.trainers:
            received = f"received {sync.stats['received_bytes']:,} bytes in {seconds:.2f} s"
            print(
                f"step {step}: rank {rank} {received}; all {len(shapes)} weights match bit for bit"
            )
    sync.close()
    dist.destroy_process_group()


if __name__ == "__main__":
    main()
