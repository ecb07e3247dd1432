"""Program: runs what dist-compile has written, on any framework's tensors."""

import contextlib
import os
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from distrt import _dlpack
from distrt import _native as native
from distrt._group import Group, check_timeout
from distrt._native import SOURCE, TARGET, Sizes, lib
from distrt._session import Box, Loaded, Session

__all__ = ["Box", "Program", "TensorInfo"]


@dataclass(frozen=True)
class TensorInfo:
    """An argument or a result. A size of -1 is known only at run time."""

    name: str
    type: str
    shape: Sizes
    layout: str
    updates: int | None  # of a result, the argument whose next value it is
    _port: tuple[Loaded, int, int] = field(repr=False, compare=False)

    def shape_on(self, rank: int) -> Sizes | None:
        """Of the rank's buffer; None if the rank is not on the tensor's mesh."""
        return self._port[0].shape_on(*self._port[1:], rank)

    def boxes_on(self, rank: int) -> list[Box]:
        """What the rank's buffer holds of the whole."""
        return self._port[0].boxes_on(*self._port[1:], rank)


def _describe(program: Loaded, side: int, count: int) -> Iterator[TensorInfo]:
    types = list(native.type_numbers())
    for index in range(count):
        port = program.port(side, index).contents
        name, layout = (text.decode(errors="replace") for text in (port.name, port.layout))
        updates = port.updates if port.updates >= 0 else None
        shape = tuple(port.shape[: port.dim_count])
        yield TensorInfo(name, types[port.type], shape, layout, updates, (program, side, index))


def _load(source: bytes | str | os.PathLike[str]) -> Loaded:
    if isinstance(source, bytes):
        return Loaded(native.create(lib.distrt_program_load_memory, source, len(source)))
    os.stat(source)  # a missing file raises as it does anywhere else
    return Loaded(native.create(lib.distrt_program_load_file, os.fsencode(source)))


def _is_torch(tensor: object) -> bool:
    return "torch" in sys.modules and isinstance(tensor, sys.modules["torch"].Tensor)


def _exportable(tensor: Any, info: TensorInfo, rank: int) -> Any:
    if not _is_torch(tensor):
        return tensor
    from distrt.torch._entries import Buffer
    from distrt.torch._layouts import local_of
    from distrt.torch._ports import check_layout

    check_layout(tensor, info, rank)
    Buffer(tensor, SOURCE, "it").address()  # DLPack would export a tensor that has been freed
    return local_of(tensor).detach()


class Program:
    """A compiled program, from a file or from `distrt.compile`. Load only what you would execute.

    With a `group`, a PyTorch process group or a `distrt.Group`, each process runs one rank, and all
    make each call. Without one, a program for CPUs runs all its ranks here, on threads, and one for
    CUDA finds its peers as `dist-run --backend nccl` does. `timeout` is in seconds.
    """

    def __init__(
        self,
        source: bytes | str | os.PathLike[str],
        group: Any = None,
        *,
        timeout: float | None = None,
    ) -> None:
        check_timeout(timeout)
        program = _load(source)
        handle = program.handle
        self.world_size: int = lib.distrt_program_world_size(handle)
        self.arguments = tuple(
            _describe(program, SOURCE, lib.distrt_program_argument_count(handle))
        )
        self.results = tuple(_describe(program, TARGET, lib.distrt_program_result_count(handle)))
        self._cuda = bool(lib.distrt_program_target(handle))
        self._uses_torch = self._cuda or not isinstance(group, Group | None)
        self._turn: Any = contextlib.nullcontext()
        if group is None:
            self._session = Session(program, "nccl" if self._cuda else "local", timeout or 0)
        else:
            if not isinstance(group, Group):
                from distrt.torch._groups import group_for

                group = group_for(group)
            if group.size != self.world_size:
                raise ValueError(
                    f"the program has {self.world_size} ranks, but the group has {group.size}"
                )
            self._turn = group._link(self._cuda, group._meet(timeout=timeout))
            with self._turn:
                self._session = self._turn.session(program, timeout)
        first = self._session.rank
        #: The ranks that this process runs.
        self.ranks = range(first, first + lib.distrt_session_rank_count(self._session.handle))

    def _by_rank(self, values: Sequence[Any], infos: Sequence[TensorInfo], what: str) -> list[Any]:
        if len(values) != len(infos):
            raise ValueError(f"the program has {len(infos)} {what}s, but was given {len(values)}")
        if len(self.ranks) == 1:
            return [[value] for value in values]
        lists = [[None] * len(self.ranks) if value is None else value for value in values]
        for index, pieces in enumerate(lists):
            if not isinstance(pieces, list | tuple) or len(pieces) != len(self.ranks):
                raise ValueError(
                    f"{what} {index} needs a list with a piece for each of {len(self.ranks)} ranks"
                )
        return [list(pieces) for pieces in lists]

    def _view(
        self, tensor: Any, info: TensorInfo, what: str, rank: int, stream: int
    ) -> _dlpack.View:
        try:
            return _dlpack.view(_exportable(tensor, info, rank), self._cuda, stream)
        except (TypeError, ValueError, BufferError) as error:
            kind = TypeError if isinstance(error, TypeError) else ValueError
            raise kind(f"rank {rank}'s piece of {what}: {error}") from None

    def _allocate(self, shape: Sizes, element: str, with_torch: bool) -> Any:
        name = native.DTYPE_NAMES[element]
        if with_torch:
            import torch

            return torch.empty(
                shape, dtype=getattr(torch, name), device="cuda" if self._cuda else "cpu"
            )
        if not hasattr(np, name):
            import ml_dtypes  # noqa: F401 - gives NumPy the name
        return np.empty(shape, name)

    def _held(self, infos: Sequence[TensorInfo]) -> Iterator[tuple[int, TensorInfo, int, int]]:
        for index, info in enumerate(infos):
            for at, rank in enumerate(self.ranks):
                if info.shape_on(rank) is not None:
                    yield index, info, at, rank

    def _bind_arguments(self, inputs: list[Any], stream: int) -> Iterator[_dlpack.View]:
        session, types = self._session, native.type_numbers()
        for index, info, at, rank in self._held(self.arguments):
            view = self._view(inputs[index][at], info, f"argument {index}", rank, stream)
            kind = (types[view.type], len(view.shape), native.int64s(view.shape))
            session.check(
                lib.distrt_session_bind_argument(session.handle, rank, index, view.address, *kind)
            )
            yield view

    def _bind_results(
        self, inputs: list[Any], outputs: list[Any], stream: int
    ) -> Iterator[_dlpack.View]:
        session, sizes = self._session, native.int64s([0] * native.MAX_DIMS)
        with_torch = self._uses_torch or any(_is_torch(x) for pieces in inputs for x in pieces)
        for index, info, at, rank in self._held(self.results):
            session.check(lib.distrt_session_result_shape(session.handle, rank, index, sizes))
            shape, pieces = tuple(sizes[: len(info.shape)]), outputs[index]
            if pieces[at] is None and info.updates is not None:
                pieces[at] = inputs[info.updates][at]
            elif pieces[at] is None:
                pieces[at] = self._allocate(shape, info.type, with_torch)
            view = self._view(pieces[at], info, f"result {index}", rank, stream)
            if view.read_only or (view.shape, view.type) != (shape, info.type):
                raise ValueError(
                    f"rank {rank}'s piece of result {index} must be a writable {shape} of "
                    f"{info.type}, not a {'read-only ' * view.read_only}{view.shape} of {view.type}"
                )
            session.check(
                lib.distrt_session_bind_result(
                    session.handle, rank, index, view.address, view.bytes
                )
            )
            yield view

    def run(
        self, *arguments: Any, out: Sequence[Any] | None = None, stream: int | None = None
    ) -> list[Any]:
        """Runs once on contiguous DLPack tensors, with no copy, and gives the results.

        Each argument and result is this rank's piece, or None where it has none. If this process
        runs several ranks, each is a list of their pieces. A result goes into its entry of `out` if
        that is not None. Otherwise one with `dist.updates` overwrites its argument, and any other
        is a new PyTorch tensor, or a NumPy array if the arguments are not PyTorch's. `stream` is a
        cudaStream_t, by default PyTorch's current one.
        """
        session = self._open_session()
        if stream is None:
            in_torch = self._cuda and "torch" in sys.modules
            stream = sys.modules["torch"].cuda.current_stream().cuda_stream if in_torch else 0
        with self._turn:
            lib.distrt_session_set_stream(session.handle, stream)
            inputs = self._by_rank(arguments, self.arguments, "argument")
            given = [None] * len(self.results) if out is None else out
            outputs = self._by_rank(given, self.results, "result")
            views = list(self._bind_arguments(inputs, stream))
            session.check(lib.distrt_session_prepare(session.handle))
            views += self._bind_results(inputs, outputs, stream)
            session.check(lib.distrt_session_run(session.handle))
        if written := [piece for pieces in outputs for piece in pieces if _is_torch(piece)]:
            sys.modules["torch"].autograd.graph.increment_version(written)
        return [pieces[0] for pieces in outputs] if len(self.ranks) == 1 else outputs

    __call__ = run

    def _open_session(self) -> Session:
        if not self._session.close.alive:
            raise ValueError("the program is closed")
        return self._session

    @property
    def stats(self) -> list[dict[str, Any]]:
        """For the latest run, the entry of `dist-run --stats` for each of `ranks`."""
        return [self._open_session().stats(rank) for rank in self.ranks]

    def close(self) -> None:
        self._session.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
