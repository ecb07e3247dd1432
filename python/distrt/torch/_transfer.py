"""Transfer: plans once, and then moves named tensors in place as often as asked."""

import collections
import json
import numbers
from typing import Any, Self

import torch

from distrt import _native as native
from distrt._arrange import Schedule, arrange, describe
from distrt._group import Meeting, check_timeout
from distrt._native import SOURCE, TARGET, lib
from distrt._plan import Settings
from distrt._session import Session
from distrt.torch import _groups as groups
from distrt.torch import _layouts as layouts
from distrt.torch._entries import Buffer, Holdings, Tensors, check_overlaps, span

DEFAULT_MAX_SCRATCH = 64 << 20
_REFUSALS = {"TypeError": TypeError, "ValueError": ValueError}


def _raise_any(problems: list[list[str] | None]) -> None:
    """Each is a rank's exception, by its name and message."""
    for rank, problem in enumerate(problems):
        if problem:
            raise _REFUSALS[problem[0]](f"on rank {rank}, {problem[1]}")


def _problem(error: Exception) -> list[str]:
    return ["TypeError" if isinstance(error, TypeError) else "ValueError", str(error)]


def _agreed(what: str, values: list[Any]) -> Any:
    given = [(rank, value) for rank, value in enumerate(values) if value is not None]
    for rank, value in given:
        if value != given[0][1]:
            raise ValueError(
                f"{what} is {json.dumps(given[0][1])} on rank {given[0][0]}, but "
                f"{json.dumps(value)} on rank {rank}"
            )
    return given[0][1] if given else None


class Transfer:
    """Moves tensors from the ranks that have them to those that want them.

    `source` and `target` map names to what this rank has and wants, and either may be empty. An
    entry is a DTensor, a plain tensor (the whole of it), a `Piece`, or a list of pieces. Entries of
    one name are one tensor, so sources that overlap must hold equal values.

    Every rank of `group`, by default the world, makes each call. `max_scratch` bounds a rank's
    extra memory in bytes. `timeout` is in seconds, and by default the group's.
    """

    def __init__(
        self,
        source: Tensors | None,
        target: Tensors | None,
        group: Any = None,
        *,
        max_scratch: int = DEFAULT_MAX_SCRATCH,
        timeout: float | None = None,
    ) -> None:
        self._group = groups.group_for(group)
        self._timeout: float | None = None
        self._sessions: list[Session] | None = None
        meeting, settings = self._meet(source, target, max_scratch, timeout)
        self._schedule = arrange(meeting, self._group.rank, settings)
        self._link = groups.connect(self._group, self._device, meeting)
        with self._link:
            self._add_temporaries(self._schedule)
            stream = groups.current_stream(self._device)
            programs = [step.program for step in self._schedule.steps]
            self._sessions = [self._link.session(p, timeout, stream) for p in programs]
        self._addresses: list[int] | None = None
        self._check_together()

    def _meet(
        self, source: Tensors | None, target: Tensors | None, max_scratch: int, timeout: Any
    ) -> tuple[Meeting, Settings]:
        """Whatever one rank refuses, it still comes to the meeting, so that all of them raise."""
        holdings, device, problem = Holdings(), None, None
        try:
            self._timeout = check_timeout(timeout)
            if not isinstance(max_scratch, numbers.Integral) or not 0 < max_scratch < 2**63:
                raise ValueError(f"max_scratch is {max_scratch!r}; give a whole number of bytes")
            holdings.add(SOURCE, source)
            holdings.add(TARGET, target)
            holdings.find_twins()
            device = holdings.device()
        except Exception as error:
            problem, max_scratch = _problem(error), 0
        self._buffers, self._copies = holdings.buffers, holdings.copies
        note = [problem, device and device.type, int(max_scratch), holdings.seats]
        meeting = self._group._meet(describe(holdings.entries), note, self._timeout)
        problems, devices, limits, seats = map(list, zip(*meeting.notes, strict=True))
        _raise_any(problems)
        cuda = _agreed("the tensors' device", devices) == "cuda"
        self._device = device or (
            torch.device("cuda", torch.cuda.current_device()) if cuda else torch.device("cpu")
        )
        settings = Settings(
            self._group.size, cuda, _agreed("max_scratch", limits), meeting.ranks_per_node
        )
        return meeting._replace(notes=seats), settings

    def _add_temporaries(self, schedule: Schedule) -> None:
        self._targets = [buffer.tensor for buffer in self._buffers if buffer.side == TARGET]
        self._extra_bytes = sum(copy.nbytes for *_, copy in self._copies)
        for element in schedule.temporaries:
            shape, dtype = schedule.shapes[len(self._buffers)], layouts.DTYPES[element]
            tensor = torch.empty(shape, dtype=dtype, device=self._device)
            self._buffers.append(Buffer(tensor, TARGET, "a temporary"))
            self._extra_bytes += tensor.nbytes

    def _bind(self, sessions: list[Session]) -> None:
        addresses = [buffer.address() for buffer in self._buffers]
        if addresses == self._addresses:
            return
        self._addresses = None
        for at, shape in self._schedule.shapes.items():
            if (buffer := self._buffers[at]).shape != shape and (buffer.bytes or 0 not in shape):
                raise ValueError(
                    f"{buffer.label} has the local shape {buffer.shape}, but its placements give "
                    f"this rank {shape}"
                )
        used = [at for at in range(len(addresses)) if at not in self._schedule.unwritten]
        check_overlaps([self._buffers[at] for at in used], [addresses[at] for at in used])
        rank, types = self._group.rank, native.type_numbers()
        for session, step in zip(sessions, self._schedule.steps, strict=True):
            for side, index, at, corner, shape in step.bindings:
                buffer, address = self._buffers[at], addresses[at]
                if corner:
                    skipped = sum(n * s for n, s in zip(corner, buffer.strides, strict=True))
                    address += skipped * buffer.item_bytes
                place = (session.handle, rank, index, address)
                if side == SOURCE:
                    element = types[layouts.type_of(buffer.dtype)]
                    status = lib.distrt_session_bind_argument(
                        *place, element, len(shape), native.int64s(shape)
                    )
                else:
                    room = span(shape, buffer.strides) if buffer.bytes else 0
                    status = lib.distrt_session_bind_result(*place, room * buffer.item_bytes)
                session.check(status)
        self._addresses = addresses

    def _open_sessions(self) -> list[Session]:
        if self._sessions is None:
            raise ValueError("the transfer is closed")
        return self._sessions

    def _check_together(self) -> None:
        """Binds the buffers. If any rank's are unfit, all raise, and nothing has moved."""
        sessions, problem = self._open_sessions(), None
        with self._link:
            try:
                self._bind(sessions)
            except ValueError as error:
                if groups.is_capturing(self._device):
                    raise
                problem = _problem(error)
            if groups.is_capturing(self._device):
                return
            asker = sessions[0] if sessions else self._link.root
            groups.follow_stream(self._link, asker, self._device)
            unfit = any(asker.allgather(problem is not None))
        if unfit:
            _raise_any(self._group._meet(note=problem, timeout=self._timeout).notes)

    def run(self) -> None:
        """Reads the sources and writes the targets, and returns once this rank's part is done.

        CUDA tensors go on the current stream. While that is being captured, this only queues work.
        """
        self._check_together()
        run = (
            lib.distrt_session_enqueue
            if groups.is_capturing(self._device)
            else lib.distrt_session_run
        )
        with self._link, torch.no_grad():
            for side, tensor, copy in self._copies:
                if side == SOURCE:
                    plain = tensor.redistribute(
                        placements=layouts.without_special(tensor.placements)
                    )
                    copy.copy_(layouts.local_of(plain))
            for session in self._open_sessions():
                groups.follow_stream(self._link, session, self._device)
                session.check(run(session.handle))
            for side, tensor, copy in self._copies:
                if side == TARGET:
                    layouts.local_of(tensor).copy_(copy)
        torch.autograd.graph.increment_version(self._targets)

    @property
    def stats(self) -> dict[str, Any]:
        """This rank's entry of `dist-run --stats`, for the latest run."""
        sessions = self._open_sessions() or [self._link.root]
        each = [session.stats(self._group.rank) for session in sessions]
        stats = {key: sum(one[key] for one in each) for key in each[0] if key.endswith("_bytes")}
        stats["scratch_bytes"] = max(one["scratch_bytes"] for one in each) + self._extra_bytes
        stats["arena_bytes"] += self._extra_bytes
        ops = sum((collections.Counter(one["ops"]) for one in each), collections.Counter())
        return {"rank": self._group.rank, **stats, "ops": dict(ops)}

    def close(self) -> None:
        """Frees its memory, and lets go of the tensors."""
        for session in self._sessions or ():
            session.close()
        self._sessions, self._schedule = None, Schedule()
        self._buffers, self._copies, self._targets = [], [], []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
