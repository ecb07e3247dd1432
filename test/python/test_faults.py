"""Bad input is refused on every rank, and no wait is endless."""

import os
import signal
import threading
import time

import distrt
import pytest
import torch
import torch.distributed as dist
from distrt.torch import Group, Piece, Transfer, redistribute
from ranks import mesh_of, numbers, on_ranks, same_bits
from torch.distributed.tensor import DTensor, Replicate, Shard

both_ways = pytest.mark.parametrize("shared_memory", ["1", "0"])


def still_works(rank):
    got = torch.zeros(5)
    with Transfer({} if rank else {"w": numbers(5)}, {"w": got}) as sync:
        sync.run()
    same_bits(got, numbers(5))


@on_ranks(2)
def test_refusals_reach_every_rank(rank):
    w, fused = numbers(4, 6), torch.zeros(6, 6)
    short = DTensor.from_local(
        w[:1].clone(), mesh_of([0, 1]), [Shard(0)], shape=w.shape, stride=(6, 1)
    )
    nested = torch.nested.nested_tensor([w, w[:2]])
    cases = [  # rank 0's source, and rank 1's target
        ({"w": Piece(w[:3], (4, 6), (0, 0))}, {"w": w}, r"'w'.*no source holds \[3:4, 0:6\]"),
        ({"w": w}, {"w": w.T}, r"'w' has the shape \(4, 6\) on rank 0, but \(6, 4\) on rank 1"),
        ({"w": w}, {"v": w}, "'v': rank 1 wants it, but no rank has it"),
        ({"w": w}, {"w": Piece(w, (4, 6), (1, 0))}, "rank 1, the target 'w': a piece of"),
        ({"w": w}, {"w": Piece(w, (4, 6), (0,))}, "'w': a piece of"),
        ({"w": w}, {"w": w.long()}, "'w'.*f32.*i64"),
        ({"w": w}, {"w": w[:1].expand(4, 6)}, "'w'"),
        ({"w": w, "v": w}, {"w": fused[:4], "v": fused[2:]}, "'w' and the target 'v' share memory"),
        ({"w": w.to("meta")}, {"w": w}, "'w': it is on meta"),
        ({"w": w.to_sparse()}, {"w": w}, "'w': it is sparse"),
        ({"w": short}, {"w": w}, "'w'"),
        ({"w": nested}, {"w": w}, "'w': it is a nested tensor"),
        ({"w": torch.nn.UninitializedParameter()}, {"w": w}, "on rank 0, the source 'w'"),
        ({"w": w.T, "v": w}, {"w": w, "v": w}, r"'w' has the shape \(6, 4\) on rank 0"),
        ({"w": w}, {"u": w, "v": w}, "'v': rank 1 wants it, but no rank has it"),
    ]
    for source, target, message in cases:
        with pytest.raises(ValueError, match=message):
            Transfer({} if rank else source, target if rank else {})
    for source in ({"w": w.numpy()}, {3: w}, [w], {"w": Piece(w, (4.0, 6), (0, 0))}):
        with pytest.raises(TypeError, match="on rank 0"):
            Transfer({} if rank else source, {})
    with pytest.raises(ValueError, match="max_scratch is 4096 on rank 0, but 8192 on rank 1"):
        Transfer({}, {}, max_scratch=4096 << rank)
    with pytest.raises(ValueError, match="on rank 1, the timeout is -1"):
        Transfer({}, {}, timeout=-1 if rank else None)
    own = {"w": torch.zeros(3 + rank)}
    with pytest.raises(ValueError, match=r"'w' has the shape \(3,\) on rank 0, but \(4,\)"):
        Transfer(own, own)
    still_works(rank)


@on_ranks(2)
def test_a_freed_or_resized_tensor_is_refused_before_anything_moves(rank):
    changes = {
        "freed or resized": lambda x: x.untyped_storage().resize_(0),
        r"has the shape \(9, 6\)": lambda x: x.resize_(9, 6),
        "has the strides": lambda x: x.set_(torch.zeros(6, 4).T),
        "has the type": lambda x: setattr(x, "data", x.half()),
    }
    for culprit in range(2):
        for message, change in changes.items():
            mine, other = torch.full((4, 6), 1.0 - rank), torch.full((3,), 1.0 - rank)
            tensors = {"w": mine, "other": other}
            with Transfer({} if rank else tensors, tensors if rank else {}) as sync:
                if rank == culprit:
                    change(mine)
                with pytest.raises(ValueError, match=f"on rank {culprit}, .*'w'.*{message}"):
                    sync.run()
                assert (other == 1 - rank).all()
                mine.data = torch.full((4, 6), 1.0 - rank)
                sync.run()
                assert mine.all()
    with pytest.raises(ValueError, match="closed"):
        sync.run()


@on_ranks(2)
def test_redistribute_refuses_what_does_not_fit(rank):
    mesh = mesh_of([0, 1])
    x = DTensor.from_local(numbers(2, 3), mesh, [Shard(0)])
    with pytest.raises(ValueError, match="out of range"):
        redistribute(x, mesh, [Shard(2)])
    with pytest.raises(ValueError, match="1 dims has 2 placements"):
        redistribute(x, mesh, [Shard(0), Shard(1)])
    with pytest.raises(TypeError, match="takes a DTensor"):
        redistribute(numbers(3), mesh, [Shard(0)])
    with pytest.raises((ValueError, distrt.Error), match="must agree|rank"):
        redistribute(x, mesh, [Shard(1) if rank else Replicate()])
    if rank:
        x.to_local().untyped_storage().resize_(0)
    with pytest.raises(ValueError if rank else distrt.Error, match="freed" if rank else "rank 1"):
        redistribute(x, mesh, [Replicate()])
    still_works(rank)


@both_ways
@on_ranks(3, dying=1)
def test_a_dead_peer_is_an_error(rank, shared_memory, monkeypatch):
    monkeypatch.setenv("DISTRT_SHARED_MEMORY", shared_memory)
    sync = Transfer({"w": numbers(5)} if rank == 1 else {}, {"w": torch.zeros(5)}, timeout=100)
    if rank == 1:
        dist.barrier()
        os._exit(0)
    dist.barrier()
    with pytest.raises(distrt.Error, match="rank"):
        sync.run()
    with pytest.raises(distrt.Error, match="earlier failure"):
        sync.run()
    sync.close()


@both_ways
@on_ranks(2, joined=False)
def test_a_stalled_peer_times_out(rank, store, shared_memory, monkeypatch):
    monkeypatch.setenv("DISTRT_SHARED_MEMORY", shared_memory)
    group = Group(store, rank, 2)
    sync = Transfer({} if rank else {"w": numbers(5)}, {"w": torch.zeros(5)}, group, timeout=3)
    if rank:
        with pytest.raises(TimeoutError, match="waited 3.* for rank 0"):
            sync.run()
        with pytest.raises(TimeoutError, match="rank 1 waited 0.1 s for rank 0"):
            Transfer({}, {}, group, timeout=0.1)


@both_ways
@on_ranks(2)
def test_ctrl_c_ends_a_wait_and_other_threads_run(rank, shared_memory, monkeypatch):
    monkeypatch.setenv("DISTRT_SHARED_MEMORY", shared_memory)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    sync = Transfer({} if rank else {"w": numbers(5)}, {"w": torch.zeros(5)})
    for wait in (sync.run, lambda: Transfer({}, {})) if rank else ():
        threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
        start = time.monotonic()
        with pytest.raises(KeyboardInterrupt):
            wait()
        assert time.monotonic() - start < 60  # the group's timeout is longer
    dist.barrier()
    still_works(rank)
