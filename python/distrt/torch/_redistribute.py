"""redistribute: DTensor's, between any two meshes."""

import ctypes as c
import functools
import mmap
import weakref
import zlib
from collections.abc import Sequence
from typing import Any

import torch
import torch.distributed as dist
from torch.distributed.device_mesh import DeviceMesh
from torch.distributed.tensor import DTensor, Placement, Replicate, Shard
from torch.distributed.tensor._dtensor_spec import DTensorSpec, TensorMeta
from torch.distributed.tensor.placement_types import _StridedShard

from distrt import _native as native
from distrt._group import Link
from distrt._native import SOURCE, TARGET, lib
from distrt._plan import Axis, Layout, Plan, Settings
from distrt._session import Session
from distrt.torch import _groups as groups
from distrt.torch import _layouts as layouts
from distrt.torch._entries import Buffer

# For each group and device.
_CACHED_PLANS = 256
_CACHED_BYTES = 512 << 20

_HUGE_BYTES = 4 << 20
_madvise = c.CDLL(None).madvise


class _Planned:
    """A session, and what binding this rank's two buffers takes."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.held = session.program.shape_on(SOURCE, 0, session.rank)
        self.wanted = session.program.shape_on(TARGET, 0, session.rank)
        self.held_array = native.int64s(self.held)
        # All ranks must drop the same plans.
        self.bytes = max(session.allgather(session.stats(session.rank)["arena_bytes"]))


class _Move:
    """What follows from a DTensor's spec and where it is to go, with no communication."""

    def __init__(
        self, spec: DTensorSpec, mesh: DeviceMesh, placements: Sequence[Placement]
    ) -> None:
        if mesh.device_type != spec.mesh.device_type or mesh.device_type not in ("cpu", "cuda"):
            raise ValueError(
                f"the meshes are on {spec.mesh.device_type} and {mesh.device_type}; both must be "
                "on cpu, or both on cuda"
            )
        assert spec.tensor_meta is not None
        self.shape, self.dtype = tuple(spec.shape), spec.tensor_meta.dtype
        self.type = layouts.type_of(self.dtype)
        self.type_number = native.type_numbers()[self.type]
        orders = getattr(spec, "shard_order", None)
        axes = (
            layouts.axes_of(spec.mesh, spec.placements, self.shape, self.dtype, orders),
            layouts.axes_of(mesh, placements, self.shape, self.dtype),
        )
        slices = layouts.spanning_slices(spec.mesh, mesh)
        meshes = [[rank for ranks in side for rank in ranks] for side in slices]
        self.ranks = tuple(sorted({*meshes[0], *meshes[1]}))
        number = {rank: at for at, rank in enumerate(self.ranks)}
        self.layouts = [
            Layout((Axis(len(side)),) * (len(side) > 1) + cuts, tuple(number[r] for r in ranks))
            for cuts, side, ranks in zip(axes, slices, meshes, strict=True)
        ]
        # Slices hold one value, but need not have the same terms of it.
        self.reduces_first = len(slices[0]) > 1 and self.layouts[0].is_partial
        self.key = repr((self.shape, self.type, self.layouts))
        self.summary = f"{self.shape} of {self.dtype}, from {spec.placements} to {placements}"
        self.stays = self.layouts[0] == self.layouts[1]
        self.group: Any = (
            weakref.proxy(groups.group_of(self.ranks)) if dist.get_rank() in number else None
        )
        stride = torch.empty(self.shape, device="meta").stride()
        meta = spec.tensor_meta if self.stays else TensorMeta(spec.shape, stride, self.dtype)
        self.spec = DTensorSpec(
            mesh, tuple(_from_zero(p, len(self.shape)) for p in placements), meta
        )

    def _build(self, cuda: bool) -> Any:
        plan = Plan(Settings(len(self.ranks), cuda, ranks_per_node=self.group._ranks_per_node))
        tensor = plan.add_tensor("x", self.shape, self.type, self.type)
        for side, layout in enumerate(self.layouts):
            plan.add(tensor, side, [layout])
        return plan.build()

    def _planned(self, link: Link, device: torch.device) -> _Planned:
        cache = link.cache
        if self.key in cache:
            cache.move_to_end(self.key)
            return cache[self.key]
        program = self._build(link.cuda)
        with link:
            groups.follow_stream(link, link.root, device)
            if len(set(link.root.allgather(zlib.crc32(self.key.encode())))) > 1:
                raise ValueError(
                    "the ranks of both meshes must agree on the tensor's shape and type, and on "
                    f"the meshes and placements, but they differ; this one has {self.summary}"
                )
            planned = _Planned(link.session(program, None, groups.current_stream(device)))
            while cache and (
                len(cache) >= _CACHED_PLANS
                or planned.bytes + sum(other.bytes for other in cache.values()) > _CACHED_BYTES
            ):
                cache.popitem(last=False)
            cache[self.key] = planned
        return planned

    def run(self, local: torch.Tensor, wait: bool) -> torch.Tensor:
        if self.stays or self.group is None:
            return local.detach() if self.stays else local.new_empty(0)
        device = local.device
        link = groups.connect(self.group, device)
        planned = self._planned(link, device)
        session = planned.session
        with link:
            if planned.held is not None:
                local = local.resolve_conj().resolve_neg().contiguous()
                address = _address(
                    local, planned.held, self.dtype, device.type == self.spec.mesh.device_type
                )
                status = lib.distrt_session_bind_argument(
                    session.handle,
                    session.rank,
                    0,
                    address,
                    self.type_number,
                    len(planned.held),
                    planned.held_array,
                )
                session.check(status)
            result = local.new_empty((0,) if planned.wanted is None else planned.wanted)
            if planned.wanted is not None:
                if not link.cuda:
                    _ask_for_huge_pages(result)
                status = lib.distrt_session_bind_result(
                    session.handle, session.rank, 0, result.data_ptr(), result.nbytes
                )
                session.check(status)
            groups.follow_stream(link, session, device)
            waits = wait and not groups.is_capturing(device)
            run = lib.distrt_session_run if waits else lib.distrt_session_enqueue
            session.check(run(session.handle))
        return result


def _ask_for_huge_pages(fresh: torch.Tensor) -> None:
    """Faulting a large result in by small pages takes longer than filling it."""
    if fresh.nbytes >= _HUGE_BYTES:
        start = fresh.data_ptr() // mmap.PAGESIZE * mmap.PAGESIZE
        _madvise(c.c_void_p(start), c.c_size_t(fresh.nbytes), mmap.MADV_HUGEPAGE)


def _address(local: torch.Tensor, shape: native.Sizes, dtype: torch.dtype, is_on_mesh: bool) -> int:
    if not is_on_mesh:
        raise ValueError(f"the local tensor is on {local.device}, which is not its mesh's device")
    if (local.shape != shape and (local.numel() or 0 not in shape)) or local.dtype != dtype:
        raise ValueError(
            f"the local tensor is {tuple(local.shape)} of {local.dtype}, but its placements give "
            f"this rank {shape} of {dtype}"
        )
    return Buffer(local, SOURCE, "the local tensor").address()


def _from_zero(placement: Any, dims: int) -> Placement:
    if isinstance(placement, _StridedShard):
        return _StridedShard(placement.dim % dims, split_factor=placement.split_factor)
    return Shard(placement.dim % dims) if isinstance(placement, Shard) else placement


@functools.lru_cache(maxsize=4096)
def _find_move(
    spec: DTensorSpec, mesh: DeviceMesh, placements: tuple[Placement, ...], _world: object
) -> _Move:
    return _Move(spec, mesh, placements)


def _move(x: DTensor, mesh: DeviceMesh, placements: tuple[Placement, ...], wait: bool) -> DTensor:
    move = _find_move(x._spec, mesh, placements, weakref.ref(dist.group.WORLD))
    if move.reduces_first:
        whole = tuple(Replicate() if p.is_partial() else p for p in x.placements)
        return _move(_move(x, x.device_mesh, whole, wait), mesh, placements, wait)
    return DTensor(move.run(layouts.local_of(x), wait), move.spec, requires_grad=False)


class _Redistribute(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, x: DTensor, mesh: DeviceMesh, placements: tuple[Placement, ...], wait: bool
    ) -> DTensor:
        ctx.mesh, ctx.placements, ctx.wait = x.device_mesh, x.placements, wait
        y = _move(x, mesh, placements, wait)
        if mesh.get_coordinate() is None:  # to_local's backward pass needs all the dims
            y._local_tensor = y._local_tensor.new_empty((0,) * max(y.ndim, 1))
        return y

    @staticmethod
    def backward(ctx: Any, gradient: DTensor) -> Any:  # type: ignore[override]
        """As in DTensor, a partial's gradient is replicated unless it comes as that partial."""
        same_mesh = gradient.device_mesh == ctx.mesh
        placements = [
            Replicate()
            if p.is_partial() and not (same_mesh and gradient.placements[at] == p)
            else p
            for at, p in enumerate(ctx.placements)
        ]
        return redistribute(gradient, ctx.mesh, placements, wait=ctx.wait), None, None, None


def redistribute(
    x: DTensor,
    mesh: DeviceMesh | None = None,
    placements: Sequence[Placement] | None = None,
    *,
    wait: bool = True,
) -> DTensor:
    """`x` with the given placements on `mesh`. Each defaults to that of `x`.

    Every rank of either mesh makes the call, and any other rank may. A rank that is not on `mesh`
    gets an empty local tensor. On CUDA, `wait=False` only queues the work on the current stream, so
    nothing bounds the wait for a stalled peer.
    """
    if torch.compiler.is_compiling():  # as a decorator, this would cost every call
        return torch.compiler.disable(redistribute)(x, mesh, placements, wait=wait)
    if not isinstance(x, DTensor):
        raise TypeError(f"redistribute takes a DTensor, not a {type(x).__name__}")
    if any(map(layouts.is_special, x.placements)):
        x = x.redistribute(placements=layouts.without_special(x.placements))
    mesh = x.device_mesh if mesh is None else mesh
    if not isinstance(mesh, DeviceMesh):
        raise TypeError(f"the mesh is a {type(mesh).__name__}, not a DeviceMesh")
    placements = x.placements if placements is None else tuple(placements)
    if x.requires_grad and torch.is_grad_enabled():
        return _Redistribute.apply(x, mesh, placements, wait)
    return _move(x, mesh, placements, wait)
