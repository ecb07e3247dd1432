import copy
import os

import pytest
import torch
import torch.distributed as dist
from distrt import _group
from distrt.torch import Group, Piece, Transfer
from distrt.torch._groups import group_for
from ranks import mesh_of, numbers, on_ranks, same_bits
from torch import nn
from torch.distributed.device_mesh import init_device_mesh
from torch.distributed.fsdp import fully_shard
from torch.distributed.tensor import DTensor, Partial, Shard, distribute_tensor
from torch.distributed.tensor.parallel import ColwiseParallel, RowwiseParallel, parallelize_module


def moved(source, target, *group, **options):
    with Transfer(source, target, *group, **options) as sync:
        sync.run()
        return sync.stats


@pytest.mark.parametrize("widths", [(8, 16), (5, 11), (3, 1)])
@on_ranks(4)
def test_fsdp_over_tensor_parallel(rank, widths):
    torch.manual_seed(0)
    model = nn.Sequential(nn.Linear(*widths), nn.Linear(*widths[::-1]))
    wholes = copy.deepcopy(model.state_dict())
    mesh = init_device_mesh("cpu", (2, 2), mesh_dim_names=("dp", "tp"))
    plan = (
        {"0": ColwiseParallel(), "1": RowwiseParallel()}
        if widths[1] == 16
        else {"0": ColwiseParallel()}
    )
    fully_shard(parallelize_module(model, mesh["tp"], plan), mesh=mesh["dp"])
    got = {name: torch.zeros_like(whole) for name, whole in wholes.items()}
    moved(dict(model.named_parameters()), got)
    torch.testing.assert_close(got, wholes, rtol=0, atol=0)
    moved({name: 2 * x for name, x in got.items()} if rank == 3 else {}, model.state_dict())
    moved(model.state_dict(), got)
    torch.testing.assert_close(got, {name: 2 * x for name, x in wholes.items()}, rtol=0, atol=0)


@on_ranks(3)
def test_the_narrower_type_travels_into_fused_and_transposed_views(rank):
    q, k = torch.randn(2, 6, 10, generator=torch.Generator().manual_seed(0))
    trainer = mesh_of([0, 1])
    source = {
        n: distribute_tensor(x, trainer, [Shard(1)], src_data_rank=None)
        for n, x in [("q", q), ("k", k)]
    }
    fused = torch.zeros(10, 9, dtype=torch.bfloat16)
    target = {"q": fused.T[:6], "k": Piece(fused.T[6:], k.shape, (2, 0))} if rank == 2 else {}
    with Transfer(source, target) as sync:
        for step in (1, 2):
            sync.run()
            if rank == 2:
                same_bits(fused.T, (torch.cat([q, k[2:5]]) * step).bfloat16())
            assert sync.stats["received_bytes"] == (180 if rank == 2 else 0)
            assert sync.stats["sent_bytes"] == (0 if rank == 2 else 90)
            assert sync.stats["rank"] == rank
            for tensor in source.values():
                tensor.to_local().mul_(2)


@on_ranks(2)
def test_every_type_moves(rank):
    names = """float64 float32 float16 bfloat16 int64 int32 int16 int8 uint64 uint32 uint16 uint8
        bool float8_e4m3fn float8_e5m2 float8_e8m0fnu complex64 complex128""".split()  # noqa: SIM905
    wholes = {name: (numbers(3, 5) - 1).to(getattr(torch, name)) for name in names}
    got = {name: torch.empty_like(whole) for name, whole in wholes.items()}
    moved({} if rank else wholes, got)
    for name, whole in wholes.items():
        same_bits(got[name], whole)


@on_ranks(2)
def test_casts_round_as_pytorch_does(rank):
    whole = torch.randn(1000, generator=torch.Generator().manual_seed(0)) * 30
    types = [torch.float16, torch.bfloat16, torch.float8_e4m3fn, torch.float8_e5m2, torch.float64]
    pieces = [Piece(torch.empty(1000, dtype=dtype), [1000], [0]) for dtype in types]
    moved({} if rank else {"x": whole}, {"x": pieces} if rank else {})
    for piece in pieces if rank else ():
        same_bits(piece.tensor, whole.to(piece.tensor.dtype))


@on_ranks(2)
def test_averages_products_and_booleans_reduce(rank):
    mesh, terms = mesh_of([0, 1]), numbers(2, 5)
    cases = {
        "avg": (terms, terms.mean(0)),
        "product": (terms, terms.prod(0)),
        "sum": (terms > 5, (terms > 5).any(0)),
    }
    source = {op: DTensor.from_local(x[rank], mesh, [Partial(op)]) for op, (x, _) in cases.items()}
    got = {op: torch.empty_like(whole) for op, (_, whole) in cases.items()}
    moved(source, got)
    for op, (_, whole) in cases.items():
        same_bits(got[op], whole)


@on_ranks(2)
def test_the_partials_of_norms_and_embeddings(rank):
    mesh, whole, rows = mesh_of([0, 1]), numbers(6, 4), torch.tensor([5, 0, 2])
    table = distribute_tensor(whole, mesh, [Shard(0)])
    found = nn.functional.embedding(distribute_tensor(rows, mesh), table)
    got = {"norm": torch.zeros(()), "rows": torch.zeros(3, 4)}
    moved({"norm": torch.linalg.vector_norm(table), "rows": found}, got)
    torch.testing.assert_close(got, {"norm": whole.norm(), "rows": whole[rows]})


@on_ranks(4)
def test_slices_of_a_mesh_are_replicas(rank):
    mesh, whole = init_device_mesh("cpu", (2, 2), mesh_dim_names=("dp", "tp")), numbers(7, 5)
    source = distribute_tensor(whole, mesh["tp"], [Shard(0)])
    target = distribute_tensor(0 * whole, mesh["dp"], [Shard(1)])
    moved({"w": source}, {"w": target})
    same_bits(target.full_tensor(), whole)


@on_ranks(3)
def test_a_group_leaves_other_ranks_out(rank):
    group, whole = dist.new_group([1, 2]), numbers(4, 3)
    source = distribute_tensor(whole, mesh_of([1, 2]), [Shard(0)], src_data_rank=None)
    if rank:
        got = torch.zeros(4, 3)
        assert moved({"w": source}, {"w": got}, group)["rank"] == rank - 1
        same_bits(got, whole)


@on_ranks(4, joined=False)
def test_jobs_that_were_launched_apart_meet_through_a_store(rank, store):
    job, whole = rank // 2, numbers(5, 7)
    dist.init_process_group(
        "gloo", store=dist.PrefixStore(f"job{job}", store), rank=rank % 2, world_size=2
    )
    mine = {"w": distribute_tensor(whole * (1 - job), mesh_of([0, 1]), [Shard(job)])}
    moved({} if job else mine, mine if job else {}, Group(store, rank, 4))
    same_bits(mine["w"].full_tensor(), whole)


@on_ranks(2)
def test_tied_weights_and_a_target_that_is_its_source(rank):
    tied = numbers(4, 3) * (1 - rank)
    weights = {"embed": tied, "head": tied}
    assert moved({} if rank else weights, weights)["received_bytes"] == 48 * rank
    same_bits(tied, numbers(4, 3))


@on_ranks(2)
def test_a_tied_target_needs_a_source_under_one_of_its_names(rank):
    """`named_parameters()` gives such a weight's first name, and `state_dict()` both."""
    terms = DTensor.from_local(numbers(3), mesh_of([0, 1]), [Partial()])
    for name in ("embed", "head"):
        tied = torch.zeros(3, dtype=torch.bfloat16)
        moved({name: terms}, {"embed": tied, "head": tied} if rank else {})
        same_bits(tied, (2 * rank * numbers(3)).bfloat16())


@on_ranks(2)
def test_a_tensor_may_move_in_memory_and_autograd_sees_the_write(rank):
    weight = nn.Parameter(torch.zeros(8))
    with Transfer({} if rank else {"w": numbers(8)}, {"w": weight}) as sync:
        sync.run()
        old, weight.data = weight.data.zero_(), torch.ones(8)
        loss = (weight * weight).sum()
        sync.run()
    same_bits(weight.data, numbers(8))
    assert not old.any()
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


@on_ranks(2)
def test_extra_memory_keeps_within_max_scratch(rank):
    mesh, whole, limit = mesh_of([0, 1]), numbers(1024, 512), 1 << 17
    shards = distribute_tensor(whole, mesh, [Shard(1)], src_data_rank=None)
    terms = DTensor.from_local(whole / 2, mesh, [Partial()])
    for source, like in ((shards, whole.T.contiguous().T.bfloat16()), (terms, whole)):
        got = [torch.zeros_like(like) for _ in range(3)]
        names = ["a", "b", "c"]
        stats = moved(
            dict.fromkeys(names, source), dict(zip(names, got, strict=True)), max_scratch=limit
        )
        assert 0 < stats["scratch_bytes"] <= limit
        for tensor in got:
            same_bits(tensor, like)


@on_ranks(4)
def test_the_nodes_are_found(rank, monkeypatch):
    monkeypatch.setattr(_group, "_host", lambda: f"host{rank // 2}")
    meeting = group_for(None)._meet()
    assert meeting.ranks_per_node == 2


def test_hosts_of_unequal_sizes_become_equal_nodes():
    cases = {"aaaa": 4, "aabb": 2, "aaab": 3, "aaaabbcccc": 2, "aabbbb": 2, "abab": 1}
    assert {hosts: _group.count_ranks_per_node(list(hosts)) for hosts in cases} == cases


@on_ranks(2)
def test_nothing_to_move(rank):
    assert moved({}, {})["sent_bytes"] == 0
    assert moved({"unwanted": numbers(3)}, None)["sent_bytes"] == 0
    assert moved({"w": torch.zeros(0, 3)}, {"w": torch.zeros(0, 3)})["sent_bytes"] == 0


@on_ranks(2)
def test_many_transfers_share_connections(rank):

    got = [torch.zeros(3) for _ in range(20)]
    syncs = [Transfer({} if rank else {"w": numbers(3)}, {"w": got[0]})]
    files = len(os.listdir("/proc/self/fd"))
    syncs += [Transfer({} if rank else {"w": numbers(3)}, {"w": x}) for x in got[1:]]
    assert len(os.listdir("/proc/self/fd")) == files
    for sync, tensor in zip(syncs[::-1], got[::-1], strict=True):
        sync.run()
        same_bits(tensor, numbers(3))
