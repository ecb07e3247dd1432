"""Times PyTorch for gpu.py, on each of two ranks. Rank 0 prints {row: samples} as JSON."""

import argparse
import json
import os
import time

import torch
import torch.distributed as distributed
from cells import Cell
from gpu_cases import CALL_ELEMENTS, CALLS, Pack, packs
from peer_dtensor import time_cell
from torch.distributed.device_mesh import init_device_mesh

DTYPES = {"f32": torch.float32, "bf16": torch.bfloat16, "i8": torch.int8}
WARM_UPS, PACKS_IN_A_SAMPLE = 3, 20


def time_pack(pack: Pack, device: torch.device, samples: int) -> list[float]:
    tensors = [torch.ones(s, dtype=DTYPES[pack.element], device=device) for s in pack.shapes]
    views = [tensor.chunk(2, -1)[0] for tensor in tensors]
    results = [view.contiguous() for view in views]
    times = []
    for _ in range(WARM_UPS + samples):
        torch.get_device_module(device).synchronize()
        start = time.perf_counter()
        for _ in range(PACKS_IN_A_SAMPLE):
            for result, view in zip(results, views, strict=True):
                result.copy_(view)
        torch.get_device_module(device).synchronize()
        times.append(1e6 * (time.perf_counter() - start) / PACKS_IN_A_SAMPLE)
    return times[WARM_UPS:]


def time_calls(device: torch.device, samples: int) -> list[float]:
    tensor, times = torch.ones(CALL_ELEMENTS, device=device), []
    for _ in range(WARM_UPS + samples):
        start = time.perf_counter()
        for _ in range(CALLS):
            distributed.all_reduce(tensor, distributed.ReduceOp.MAX)
        times.append(1e6 * (time.perf_counter() - start) / CALLS)
        torch.get_device_module(device).synchronize()
    return times[WARM_UPS:]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda", help="cpu only checks this script")
    parser.add_argument("--shrink", type=int, required=True)
    parser.add_argument("--samples", type=int, required=True)
    parser.add_argument("--seconds", type=float, required=True)
    parser.add_argument("cells", type=json.loads)
    options = parser.parse_args()
    device = torch.device(options.device)
    if device.type == "cuda":
        torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))
    torch.set_grad_enabled(False)
    os.environ["GLOO_SOCKET_IFNAME"] = "lo"
    # gloo carries the timings, so that a rank which waits leaves the GPU alone.
    distributed.init_process_group("cpu:gloo,cuda:nccl" if device.type == "cuda" else "gloo")
    rank, mesh = distributed.get_rank(), init_device_mesh(device.type, (2,))
    rows = {"calls": time_calls(device, options.samples)}
    for pack in packs(options.shrink) if rank == 0 else []:
        rows[pack.name] = time_pack(pack, device, options.samples)
    distributed.all_reduce(torch.zeros(1))
    for cell in (Cell(**fields) for fields in options.cells):
        rows[cell.name] = time_cell(cell, mesh, rank, options.seconds)
    if rank == 0:
        print(json.dumps(rows), flush=True)
    distributed.destroy_process_group()


if __name__ == "__main__":
    main()
