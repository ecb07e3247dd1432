import itertools

import pytest
import torch
from distrt._plan import Plan
from distrt.torch import redistribute
from ranks import mesh_of, numbers, on_ranks, same_bits
from torch.distributed.device_mesh import init_device_mesh
from torch.distributed.tensor import DTensor, Partial, Replicate, Shard, distribute_tensor


@on_ranks(2)
def test_gradients_are_dtensors(rank):
    mesh, whole, weights = mesh_of([0, 1]), numbers(5, 4), numbers(5, 4, seed=1)
    shards = [Replicate(), Shard(0), Shard(1)]
    for source, target in itertools.product([*shards, Partial()], shards):
        gradients = []
        for move in (redistribute, DTensor.redistribute):
            if source.is_partial():
                x = DTensor.from_local(whole, mesh, [source]).requires_grad_()
            else:
                x = distribute_tensor(whole, mesh, [source]).requires_grad_()
            y = move(x, mesh, [target])
            (y * y * distribute_tensor(weights, mesh, [target])).sum().full_tensor().backward()
            gradients.append(x.grad)
        assert gradients[0].placements == gradients[1].placements
        same_bits(*(gradient.to_local() for gradient in gradients))


@on_ranks(4)
def test_gradients_go_back_to_a_disjoint_mesh(rank):
    first, second, whole = mesh_of([0, 1]), mesh_of([2, 3]), numbers(5, 3)
    x = distribute_tensor(whole, first, [Shard(0)], src_data_rank=None).requires_grad_()
    redistribute(x, second, [Shard(1)]).to_local().square().sum().backward()
    if rank < 2:
        same_bits(x.grad.full_tensor(), 2 * whole)


@on_ranks(4)
def test_between_slices_of_one_mesh(rank):
    mesh, whole = init_device_mesh("cpu", (2, 2), mesh_dim_names=("dp", "tp")), numbers(5, 3)
    own = whole + rank // 2  # each slice has its own tensor
    x = distribute_tensor(own, mesh["tp"], [Shard(0)])
    same_bits(redistribute(x, placements=[Replicate()]).to_local(), own)
    x = distribute_tensor(whole, mesh["tp"], [Shard(0)])
    across = redistribute(x, mesh["dp"], [Shard(1)])
    both = redistribute(across, mesh, [Shard(0), Shard(1)])
    back = redistribute(both, mesh["tp"], [Shard(-1)])
    terms = DTensor.from_local(whole * (rank in (0, 3)), mesh["tp"], [Partial()])
    for y in (across, both, back, redistribute(terms, mesh, [Shard(0), Shard(0)])):
        same_bits(y.full_tensor(), whole)


@on_ranks(2)
def test_a_plan_is_made_once_and_results_are_not_shared(rank, monkeypatch):
    mesh = mesh_of([0, 1])
    xs = [distribute_tensor(numbers(4, 6, seed=seed), mesh, [Shard(0)]) for seed in range(3)]
    ys = [redistribute(xs[0], mesh, [Shard(1)])]
    monkeypatch.delattr(Plan, "build")
    ys += [redistribute(x, mesh, [Shard(1)]) for x in xs[1:]]
    for x, y in zip(xs, ys, strict=True):
        same_bits(y.full_tensor(), x.full_tensor())


@on_ranks(2)
def test_views_and_the_results_of_operators(rank):
    mesh, whole = mesh_of([0, 1]), numbers(4, 6)
    x = distribute_tensor(whole, mesh, [Shard(1)])
    for step in (
        torch.t,
        torch.linalg.vector_norm,
        lambda x: x @ x.T,
        lambda x: x.mean(1),
        lambda x: x[::2],
    ):
        torch.testing.assert_close(
            redistribute(step(x), mesh, [Replicate()]).to_local(), step(whole)
        )


@pytest.mark.filterwarnings("error:Dynamo")
@on_ranks(2)
def test_torch_compile_does_not_trace_into_it(rank):
    mesh, whole = mesh_of([0, 1]), numbers(5, 3)
    step = torch.compile(lambda x: redistribute(x, mesh, [Replicate()]), backend="eager")
    same_bits(step(distribute_tensor(whole, mesh, [Shard(0)])).to_local(), whole)
