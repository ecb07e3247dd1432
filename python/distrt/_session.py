"""libdistrt's programs and sessions, as objects that free themselves."""

import ctypes as c
import weakref
from collections.abc import Callable
from typing import Any, NamedTuple

from distrt import _native as native
from distrt._native import Sizes, lib


class Box(NamedTuple):
    """A part of a rank's buffer that lies together in the whole tensor too."""

    offset: Sizes
    shape: Sizes
    buffer_offset: Sizes


class Loaded:
    """A DistrtProgram. Its ports are the arguments, on side SOURCE, and the results."""

    def __init__(self, handle: c.c_void_p) -> None:
        self.handle = handle
        weakref.finalize(self, lib.distrt_program_destroy, handle).atexit = False

    def port(self, side: int, index: int) -> Any:
        find = lib.distrt_program_result if side else lib.distrt_program_argument
        return find(self.handle, index)

    def shape_on(self, side: int, index: int, rank: int) -> Sizes | None:
        port = self.port(side, index)
        holding = lib.distrt_tensor_holding(port, rank)
        return tuple(holding.contents.shape[: port.contents.dim_count]) if holding else None

    def boxes_on(self, side: int, index: int, rank: int) -> list[Box]:
        port, count = self.port(side, index), c.c_size_t()
        native.check(lib.distrt_tensor_boxes(port, rank, 0, None, c.byref(count)))
        boxes = (native.Box * count.value)()
        native.check(lib.distrt_tensor_boxes(port, rank, len(boxes), boxes, c.byref(count)))
        dims = port.contents.dim_count
        return [
            Box(
                tuple(box.offsets[:dims]), tuple(box.shape[:dims]), tuple(box.buffer_offsets[:dims])
            )
            for box in boxes
        ]


def _destroy(handle: c.c_void_p, *_kept_until_now: object) -> None:
    lib.distrt_session_destroy(handle)


class Session:
    """A DistrtSession. `options` are fields of DistrtOptions.

    A callback that catches an exception adds it to `caught`, and the call then raises that.
    `dispose` is given the function that destroys the session.
    """

    def __init__(
        self,
        program: Loaded,
        backend: str,
        timeout: float,
        *,
        caught: list[BaseException] | None = None,
        needs: object = None,
        dispose: Callable[[Callable[[], None]], None] = lambda destroy: destroy(),
        **options: object,
    ) -> None:
        self.program, self.on_gpu = program, backend == "nccl"
        self._caught = errors = [] if caught is None else caught

        def interrupt(error: BaseException) -> bool:
            errors.append(error)
            return True

        # Python runs the handlers of any signals as soon as this is entered.
        interrupted = native.InterruptCallback(native.shielded(lambda _: False, interrupt))
        settings = native.sized(
            native.Options,
            backend=backend.encode(),
            timeout_seconds=timeout,
            interrupted=interrupted,
            **options,
        )
        self.handle = handle = c.c_void_p()
        self.check(lib.distrt_session_create(program.handle, c.byref(settings), c.byref(handle)))
        self.close = weakref.finalize(
            self, dispose, lambda: _destroy(handle, program, interrupted, needs)
        )
        self.close.atexit = False
        self.rank: int = lib.distrt_session_first_rank(handle)

    def check(self, status: int | None) -> None:
        error: BaseException | None = native.exception_for(status) if status else None
        if self._caught:
            error = self._caught[0]
            self._caught.clear()
        if error:
            raise error

    def stats(self, rank: int) -> dict[str, Any]:
        """The rank's entry of `dist-run --stats`."""
        stats = lib.distrt_session_stats(self.handle, rank).contents
        names = [
            name
            for name, _ in stats._fields_
            if name.endswith("_bytes") and getattr(stats, name) >= 0
        ]
        if not self.on_gpu:
            names.remove("library_bytes")
        ops = {op.name.decode(): op.count for op in stats.ops[: stats.op_count]}
        return {"rank": rank, **{name: getattr(stats, name) for name in names}, "ops": ops}

    def allgather(self, number: int) -> list[int]:
        """Every process's number."""
        numbers = (c.c_int64 * lib.distrt_program_world_size(self.program.handle))()
        self.check(
            lib.distrt_session_allgather(self.handle, c.byref(c.c_int64(number)), 8, numbers)
        )
        return numbers[:]
