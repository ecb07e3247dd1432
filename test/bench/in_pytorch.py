"""Times the distrt package against PyTorch's own calls on gloo, and judges its targets.

tools/dev torch test/bench/in_pytorch.py [sync] [redistribute] [plan]
"""

import argparse
import os
import re
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
import torch.distributed as dist
from distrt._arrange import Entry, Form, Seat, arrange, describe
from distrt._group import Meeting
from distrt._native import SOURCE, TARGET
from distrt._plan import Axis, Settings
from distrt.torch import Transfer, redistribute
from sync import server
from torch.distributed.device_mesh import DeviceMesh
from torch.distributed.tensor import DTensor, Partial, Replicate, Shard, distribute_tensor

MIB = 1 << 20
# Hidden units, rows of K and V, the MLP's width, layers and vocabulary.
SMOLLM2_135M = (576, 192, 1536, 30, 49152)
LLAMA_405B = (16384, 1024, 53248, 126, 128256)
PLACEMENTS = {"P": Partial(), "R": Replicate(), "S0": Shard(0), "S1": Shard(1)}


def llama_shapes(hidden: int, kv: int, wide: int, layers: int, words: int) -> dict[str, Any]:
    layer = {"q_proj": (hidden, hidden), "k_proj": (kv, hidden), "v_proj": (kv, hidden)}
    layer |= {"o_proj": (hidden, hidden), "gate_proj": (wide, hidden), "up_proj": (wide, hidden)}
    layer |= {"down_proj": (hidden, wide)}
    norms = dict.fromkeys(("input_norm", "mlp_norm"), (hidden,))
    weights = {
        f"{at}.{name}.weight": s for at in range(layers) for name, s in (layer | norms).items()
    }
    return {"embed.weight": (words, hidden), "norm.weight": (hidden,), **weights}


def largest(number: float) -> float:
    tensor = torch.tensor(number, dtype=torch.float64)
    dist.all_reduce(tensor, dist.ReduceOp.MAX)
    return tensor.item()


def seconds_of(call: Callable[[], object], count: int = 1) -> float:
    dist.barrier()
    start = time.perf_counter()
    for _ in range(count):
        call()
    return largest(time.perf_counter() - start) / count


def race(*calls: Callable[[], object], rounds: int) -> list[float]:
    """The best rounds, on the slowest rank. The calls take turns, in batches of about 5 ms."""
    counts = [max(1, int(0.005 / seconds_of(call))) for call in calls]
    samples = [
        [seconds_of(*pair) for pair in zip(calls, counts, strict=True)] for _ in range(rounds)
    ]
    return [min(column) for column in zip(*samples, strict=True)]


def say(text: str, holds: bool | None = None) -> None:
    if not dist.is_initialized() or dist.get_rank() == 0:
        print(text + {None: "", True: ": holds", False: ": MISSED"}[holds], flush=True)


def memory(key: str) -> int:
    return 1024 * int(re.split(rf"{key}:\s+", Path("/proc/self/status").read_text())[1].split()[0])


def time_sync(rank: int, rounds: int) -> None:
    trainers, servers, max_scratch = 4, 3, 64 * MIB
    shapes, mesh = llama_shapes(*SMOLLM2_135M), DeviceMesh("cpu", list(range(trainers)))
    source: dict[str, Any] = {}
    target: dict[str, Any] = {}
    if rank < trainers:
        for name, shape in shapes.items():
            whole = torch.rand(shape)
            source[name] = distribute_tensor(whole, mesh, [Shard(0)], src_data_rank=None)
    else:
        buffers, target = server.allocate(shapes, rank - trainers, servers)

    def theirs() -> None:
        for name, shape in shapes.items():
            if source:
                whole = source[name].full_tensor().bfloat16()
            else:
                whole = torch.empty(shape, dtype=torch.bfloat16)
            dist.broadcast(whole, 0)
            if target:
                target[name].tensor.copy_(
                    whole[server.share_of(name, shape, rank - trainers, servers)]
                )

    Path("/proc/self/clear_refs").write_text("5")  # forgets the peak
    before = memory("VmRSS")
    with Transfer(source, target, max_scratch=max_scratch) as sync:
        sync.run()
        grown, held = largest(memory("VmHWM") - before), largest(sync.stats["arena_bytes"])
        got = {name: x.clone() for name, x in buffers.items()} if target else {}
        theirs()
        if not all(x.equal(buffers[name]) for name, x in got.items()):
            raise RuntimeError("the two ways gave different weights")
        ours, peer = race(sync.run, theirs, rounds=rounds)
    times = f"{ours * 1e3:.0f} ms against {peer * 1e3:.0f} ms"
    say(
        f"sync {peer / ours:.1f}x as fast as full_tensor and broadcast, {times}; target 3x",
        peer >= 3 * ours,
    )
    sizes = f"{held / MIB:.1f} MiB held, {grown / MIB:.1f} MiB more resident"
    say(f"extra memory: {sizes}; target {max_scratch // MIB} MiB", max(held, grown) <= max_scratch)


def time_move(mesh: DeviceMesh, side: int, move: str, rounds: int) -> float:
    source, target = ([PLACEMENTS[name]] for name in move.split("-"))
    shape = [side // 2 if source == [Shard(dim)] else side for dim in range(2)]
    x = DTensor.from_local(torch.randint(99, shape).float(), mesh, source)

    def ours() -> torch.Tensor:
        return redistribute(x, mesh, target).to_local()

    def theirs() -> torch.Tensor:
        result = x.redistribute(mesh, target).to_local()
        return result.wait() if hasattr(result, "wait") else result

    if not ours().equal(theirs()):
        raise RuntimeError(f"the results of {move} differ")
    mine, peer = race(ours, theirs, rounds=rounds)
    return peer / mine


def time_redistribute(rank: int, rounds: int) -> None:
    moves, mesh, every = ["P-R", "S0-R", "S1-R", "S0-S1", "P-S0"], DeviceMesh("cpu", [0, 1]), []
    torch.manual_seed(rank)
    say(f"| DTensor's time over ours | {' | '.join(moves)} |\n|---|{'--:|' * len(moves)}")
    for side in (32, 128, 512, 1024, 2048, 4096):
        ratios = [time_move(mesh, side, move, 10 * rounds) for move in moves]
        size = f"{side * side // 256} KiB" if side < 512 else f"{4 * side * side // MIB} MiB"
        say(f"| {size} | {' | '.join(f'{ratio:.1f}' for ratio in ratios)} |")
        every += ratios
    say(f"redistribute at least {min(every):.1f}x as fast as DTensor's; target 2x", min(every) >= 2)


def time_planning(as_pieces: bool, trainers: int, servers: range, tp: int = 8) -> None:
    """What Transfer does on one rank once the ranks have met."""
    shapes = llama_shapes(*LLAMA_405B)

    def wanted(name: str, position: int) -> Form:
        box = server.share_of(name, shapes[name], position, tp)
        size = tuple(side.stop - side.start for side in box)
        if as_pieces:
            return Form(shapes[name], "bf16", offset=tuple(side.start for side in box), size=size)
        cut = [Axis(tp, "shard", dim) for dim, n in enumerate(size) if n != shapes[name][dim]]
        return Form(
            shapes[name], "bf16", axes=(Axis(len(servers) // tp), *(cut or [Axis(tp)])), mesh=1
        )

    held = [
        Entry(n, SOURCE, Form(s, "f32", axes=(Axis(trainers, "shard"),))) for n, s in shapes.items()
    ]
    ranks, texts, text_of = range(servers.stop), {}, []
    for rank in ranks:
        kind = (rank < trainers, rank % tp * as_pieces if rank in servers else None)
        if kind not in texts:
            entries = [Entry(n, TARGET, wanted(n, rank % tp)) for n in shapes if rank in servers]
            texts[kind] = describe(held * kind[0] + entries)
        text_of.append(list(texts).index(kind))
    seats = [[Seat("train", rank), Seat("serve", rank - servers.start)] for rank in ranks]
    start = time.process_time()
    meeting = Meeting(list(texts.values()), text_of, seats, tp, "")
    arrange(meeting, ranks[-1], Settings(len(ranks), True, 64 * MIB, tp))
    seconds = time.process_time() - start
    to = f"bf16 {'pieces' if as_pieces else 'DTensors'} on ranks {servers.start} to {ranks[-1]}"
    say(
        f"planning Llama-405B from FSDP on {trainers} to {to}: {seconds:.2f} s; target 2 s",
        seconds <= 2,
    )


def run_rank(
    rank: int, count: int, store: str, part: Callable[[int, int], None], rounds: int
) -> None:
    dist.init_process_group("gloo", f"file://{store}", rank=rank, world_size=count)
    part(rank, rounds)
    dist.barrier()
    dist.destroy_process_group()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["sync", "redistribute", "plan"])
    parser.add_argument(
        "--rounds", type=int, default=5, help="redistribute takes ten times as many"
    )
    options = parser.parse_args()
    os.environ["GLOO_SOCKET_IFNAME"] = "lo"
    torch.set_num_threads(1)
    for name, part, count in (("sync", time_sync, 7), ("redistribute", time_redistribute, 2)):
        if name in options.parts:
            with tempfile.TemporaryDirectory() as folder:
                arguments = (count, f"{folder}/store", part, options.rounds)
                torch.multiprocessing.start_processes(
                    run_rank, arguments, count, start_method="fork"
                )
    for as_pieces in (False, True) if "plan" in options.parts else ():
        time_planning(as_pieces, 512, range(512))
        time_planning(as_pieces, 256, range(256, 512))


if __name__ == "__main__":
    main()
