"""Seeded random layouts. DTensor's full_tensor says what a layout means."""

import random

import pytest
import torch
from distrt.torch import Piece, Transfer, redistribute
from ranks import mesh_of, numbers, on_ranks, same_bits
from torch.distributed.tensor import DTensor, Partial, Replicate, Shard, distribute_tensor
from torch.distributed.tensor._dtensor_spec import DTensorSpec, TensorMeta
from torch.distributed.tensor.placement_types import _StridedShard

WORLD = 4
MESHES = [([0, 1, 2, 3], None), ([0, 1, 2, 3], (2, 2)), ([0, 2, 1, 3], (2, 2)), ([0, 1], None),
          ([2, 3], None), ([1, 2, 3], None), ([2], None), ([0, 1, 2, 3], (2, 1, 2))]  # fmt: skip


def random_shape(dice):
    return [dice.choice([1, 2, 3, 4, 7, 8, 11, 16]) for _ in range(dice.choice([0, 1, 2, 2, 3]))]


def random_placements(dice, mesh, dims):
    reduction = dice.choice(["sum", "sum", "max", "min"])
    choices = [Replicate(), Partial(reduction), *map(Shard, range(dims))]
    placements = [dice.choice(choices) for _ in range(mesh.ndim)]
    if dims and mesh.ndim == 2 and dice.random() < 0.3:  # as FSDP2 over TP
        return [_StridedShard(0, split_factor=mesh.shape[1]), Shard(0)]
    return placements


def spread(whole, mesh, placements):
    """A partial sum's terms all differ."""
    plain = [Replicate() if p.is_partial() else p for p in placements]
    local = distribute_tensor(whole, mesh, plain, src_data_rank=None).to_local().clone()
    for placement, at, size in zip(
        placements, mesh.get_coordinate() or (), mesh.shape, strict=False
    ):
        if placement.is_partial("sum"):
            local = local * (at + 1 if at else 2 - size * (size + 1) // 2)
        elif placement.is_partial():
            local = local + (at if placement.reduce_op == "min" else -at)
    spec = DTensorSpec(
        mesh, tuple(placements), TensorMeta(whole.shape, whole.stride(), whole.dtype)
    )
    return DTensor(local, spec, requires_grad=False)


def random_dtensor(dice, meshes, whole):
    mesh = dice.choice(meshes)
    return spread(whole, mesh, random_placements(dice, mesh, whole.ndim))


def check(tensor, whole):
    if tensor.device_mesh.get_coordinate() is not None:
        same_bits(tensor.full_tensor(), whole)


def strided_like(dice, tensor):
    """The same values, with the dims in any order in memory, and perhaps with gaps."""
    order = dice.sample(range(tensor.ndim), tensor.ndim)
    step = dice.choice([1, 1, 2])
    room = tensor.new_zeros([*(tensor.shape[dim] for dim in order), step])
    return room[..., 0].permute([order.index(dim) for dim in range(tensor.ndim)]).copy_(tensor)


def random_tiles(dice, box):
    """Boxes that cover `box`, a tuple of slices."""
    if not box or dice.random() < 0.4:
        return [box]
    dim = dice.randrange(len(box))
    cut = dice.randint(box[dim].start, box[dim].stop)
    halves = slice(box[dim].start, cut), slice(cut, box[dim].stop)
    if dice.random() < 0.5:
        return [(*box[:dim], half, *box[dim + 1 :]) for half in halves]
    return [t for half in halves for t in random_tiles(dice, (*box[:dim], half, *box[dim + 1 :]))]


def random_entry(dice, meshes, whole, rank):
    """All ranks draw alike. Gives this rank's entry, or None."""
    kind = dice.random()
    if kind < 0.55:
        tensor = random_dtensor(dice, meshes, whole)
        if dice.random() < 0.25:
            local = strided_like(random.Random(rank), tensor.to_local())
            tensor = DTensor(local, tensor._spec, requires_grad=False)
        return tensor
    if kind < 0.7:
        holders, copy = dice.sample(range(WORLD), dice.randint(1, WORLD)), strided_like(dice, whole)
        return copy if rank in holders else None
    tiles = random_tiles(dice, tuple(slice(0, size) for size in whole.shape))
    tiles += dice.sample(tiles, dice.randint(0, 1))
    pieces = [Piece(strided_like(dice, whole[t]), whole.shape, [s.start for s in t]) for t in tiles]
    return [piece for piece in pieces if dice.randrange(WORLD) == rank]


@pytest.mark.parametrize("shared_memory", ["1", "0"])
@on_ranks(WORLD)
def test_transfer(rank, shared_memory, monkeypatch):
    monkeypatch.setenv("DISTRT_SHARED_MEMORY", shared_memory)
    meshes = [mesh_of(*mesh) for mesh in MESHES]
    for seed in range(12) if shared_memory == "1" else range(100, 103):
        dice, wholes, source, target = random.Random(seed), {}, {}, {}
        for name in map(str, range(12)):
            whole = numbers(*random_shape(dice), seed=seed + int(name))
            wholes[name] = whole.to(dice.choice([torch.float32, torch.bfloat16, torch.float64]))
            source[name] = random_entry(dice, meshes, whole, rank)
            target[name] = random_entry(dice, meshes, torch.zeros_like(wholes[name]), rank)
        source, target = ({k: v for k, v in s.items() if v is not None} for s in (source, target))
        with Transfer(source, target, max_scratch=dice.choice([1 << 16, 1 << 26])) as sync:
            sync.run()
        for name, entry in target.items():
            print(f"seed {seed}, tensor {name}") if not rank else None
            if isinstance(entry, DTensor):
                check(entry, wholes[name])
            elif isinstance(entry, torch.Tensor):
                same_bits(entry, wholes[name])
            for piece in entry if isinstance(entry, list) else ():
                sizes = zip(piece.offset, piece.tensor.shape, strict=True)
                same_bits(piece.tensor, wholes[name][tuple(slice(at, at + n) for at, n in sizes)])


@on_ranks(WORLD)
def test_redistribute(rank):
    meshes = [mesh_of(*mesh) for mesh in MESHES]
    for seed in range(150):
        dice = random.Random(seed)
        whole = numbers(*random_shape(dice), dtype=dice.choice([torch.float32, torch.int64]))
        x, like = (random_dtensor(dice, meshes, whole) for _ in range(2))
        print(seed, whole.shape, x._spec, like._spec) if not rank else None
        check(x, whole)
        from_end = [Shard(p.dim - x.ndim) if type(p) is Shard else p for p in like.placements]
        y = redistribute(x, like.device_mesh, dice.choice([like.placements, from_end]))
        assert (y.device_mesh, y.shape) == (like.device_mesh, whole.shape)
        check(y, whole)
        if not any(placement.is_partial() for placement in like.placements):
            same_bits(y.to_local(), like.to_local())
