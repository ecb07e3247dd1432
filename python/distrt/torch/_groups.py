"""PyTorch's process groups and streams, as distrt uses them."""

import hashlib
import weakref
from typing import Any

import torch
import torch.distributed as dist

from distrt._group import Group, Link
from distrt._native import Sizes, lib
from distrt._session import Session


class _ProcessGroup(Group):
    def __init__(self, group: Any) -> None:
        backends = [group._get_backend(device) for device in group._device_types]
        limits = [b.options._timeout.total_seconds() for b in backends if hasattr(b, "options")]
        timeout = min(limits, default=None)
        super().__init__(group.get_group_store(), group.rank(), group.size(), timeout=timeout)
        self._group = weakref.ref(group)
        self.parts: dict[Sizes, Group] = {}

    def _borrow_communicator(self) -> int | None:
        group: Any = self._group()
        cuda = torch.device("cuda")
        if cuda not in group._device_types or group._get_backend(cuda).name() != "nccl":
            return None
        # PyTorch makes its communicator in the first collective.
        group.allreduce([torch.zeros(1, device=cuda)]).wait()
        return group._get_backend(cuda)._comm_ptr()


_known: weakref.WeakKeyDictionary[Any, _ProcessGroup] = weakref.WeakKeyDictionary()


def _wrap(group: Any) -> _ProcessGroup:
    if group is None:
        if not dist.is_initialized():
            raise ValueError(
                "there is no default group; call torch.distributed.init_process_group, or give a "
                "distrt.Group"
            )
        group = dist.group.WORLD
    if not isinstance(group, dist.ProcessGroup):
        raise TypeError(
            f"the group must be a ProcessGroup that has this rank, or a distrt.Group, not {group!r}"
        )
    if group not in _known:
        _known[group] = _ProcessGroup(group)
    return _known[group]


def group_for(group: Any) -> Group:
    return group if isinstance(group, Group) else _wrap(group)


def digest(ranks: Sizes) -> str:
    return hashlib.blake2b(repr(ranks).encode(), digest_size=8).hexdigest()


def group_of(ranks: Sizes) -> Group:
    """Some of the world's ranks, in rising order. The others take no part in making it."""
    world = _wrap(None)
    if len(ranks) == world.size:
        return world
    if ranks not in world.parts:
        store = dist.PrefixStore(f"distrt/{digest(ranks)}", world._store)
        world.parts[ranks] = Group(
            store, ranks.index(world.rank), len(ranks), timeout=world.timeout
        )
    return world.parts[ranks]


def current_stream(device: torch.device) -> int:
    if device.type != "cuda":
        return 0
    return torch.cuda.current_stream(device).cuda_stream


def is_capturing(device: torch.device) -> bool:
    return device.type == "cuda" and torch.cuda.is_current_stream_capturing()


def follow_stream(link: Link, session: Session, device: torch.device) -> None:
    """Puts the session on the current stream, behind the link's runs on any other."""
    if not link.cuda:
        return
    stream = torch.cuda.current_stream(device)
    if not is_capturing(device):
        if link.stream is not None and link.stream != stream:
            stream.wait_stream(link.stream)
        link.stream = stream
    lib.distrt_session_set_stream(session.handle, stream.cuda_stream)


def connect(group: Group, device: torch.device, meeting: Any = None) -> Link:
    if device.type != "cuda":
        return group._link(False, meeting)
    link = group._links.get(True)
    if link and not link.failed:
        return link
    with torch.cuda.device(device):
        torch.cuda.synchronize()  # makes the device's context current, which the runtime then takes
        return group._link(True, meeting, current_stream(device))
