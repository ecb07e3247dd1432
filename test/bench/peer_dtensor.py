"""Times DTensor's redistribute on gloo, for reshard.py. Prints {cell: samples} as JSON."""

import json
import os
import tempfile

import torch
import torch.distributed as distributed
from cells import Cell, read_peer_arguments, sample
from torch.distributed.device_mesh import DeviceMesh, init_device_mesh
from torch.distributed.tensor import DTensor, Partial, Replicate, Shard

RANKS = 2
PLACEMENTS = {"P": Partial(), "R": Replicate(), "S0": Shard(0), "S1": Shard(1)}
DTYPES = {"f32": torch.float32, "bf16": torch.bfloat16}


def largest(number: float) -> float:
    tensor = torch.tensor(number, dtype=torch.float64)
    distributed.all_reduce(tensor, distributed.ReduceOp.MAX)
    return tensor.item()


def piece(matrix: torch.Tensor, placement: str, rank: int) -> torch.Tensor:
    if placement.startswith("S"):
        return matrix.chunk(RANKS, int(placement[1]))[rank].contiguous()
    return matrix


def time_cell(cell: Cell, mesh: DeviceMesh, rank: int, seconds: float) -> list[float]:
    addends = [
        torch.from_numpy(a).to(mesh.device_type, DTYPES[cell.element]) for a in cell.addends()
    ]
    local = piece(addends[rank % len(addends)], cell.source, rank)
    source = DTensor.from_local(local, mesh, [PLACEMENTS[cell.source]], run_check=False)

    def call() -> torch.Tensor:
        result = source.redistribute(mesh, [PLACEMENTS[cell.destination]]).to_local()
        result = result.wait() if hasattr(result, "wait") else result
        if result.is_cuda:
            torch.cuda.synchronize()
        return result

    if not torch.equal(call(), piece(sum(addends[1:], addends[0]), cell.destination, rank)):
        raise RuntimeError(f"DTensor gave a wrong result for {cell.name}")
    return sample(call, seconds, largest)


def run_rank(rank: int, store: str, cells: list[Cell], seconds: float) -> None:
    torch.set_num_threads(1)
    torch.set_grad_enabled(False)
    distributed.init_process_group("gloo", f"file://{store}", rank=rank, world_size=RANKS)
    mesh = init_device_mesh("cpu", (RANKS,))
    samples = {cell.name: time_cell(cell, mesh, rank, seconds) for cell in cells}
    if rank == 0:
        print(json.dumps(samples), flush=True)
    distributed.barrier()
    distributed.destroy_process_group()


if __name__ == "__main__":
    os.environ["GLOO_SOCKET_IFNAME"] = "lo"
    with tempfile.TemporaryDirectory() as folder:
        arguments = (f"{folder}/store", *read_peer_arguments())
        torch.multiprocessing.start_processes(run_rank, arguments, RANKS, start_method="fork")
