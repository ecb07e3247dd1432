"""distrt.h and distplan.h, through ctypes. Each call releases the GIL."""

import ctypes as c
import functools
import itertools
from collections.abc import Callable, Generator, Sequence
from pathlib import Path
from typing import Any

MAX_DIMS = 16
DYNAMIC = -1
SOURCE, TARGET = 0, 1
FAILED, PENDING, DONE = 0, 1, 2

Sizes = tuple[int, ...]
_Int64s = c.POINTER(c.c_int64)
_Ints = c.POINTER(c.c_int)


class Error(RuntimeError):
    """A failure of another rank, or of something beneath Dist."""


_EXCEPTIONS = {1: ValueError, 2: ValueError, 3: MemoryError, 5: TimeoutError}


def _struct(name: str, /, **fields: Any) -> Any:
    return type(name, (c.Structure,), {"_fields_": list(fields.items())})


def sized(struct: Any, **fields: object) -> Any:
    return struct(size=c.sizeof(struct), **fields)


def int64s(numbers: Sequence[int] | None) -> Any:
    return None if numbers is None else (c.c_int64 * len(numbers))(*numbers)


def ints(numbers: Sequence[int]) -> Any:
    return (c.c_int * len(numbers))(*numbers)


Tensor = _struct(
    "DistrtTensor",
    name=c.c_char_p,
    layout=c.c_char_p,
    type=c.c_int,
    dim_count=c.c_int,
    shape=_Int64s,
    reduce=c.c_int,
    terms=c.c_int,
    divisor=c.c_int,
    updates=c.c_int,
)
Holding = _struct("DistrtPiece", offsets=_Int64s, shape=_Int64s)
Box = _struct(
    "DistrtBox",
    offsets=c.c_int64 * MAX_DIMS,
    shape=c.c_int64 * MAX_DIMS,
    buffer_offsets=c.c_int64 * MAX_DIMS,
)
Request = _struct(
    "DistrtRequest",
    context=c.c_void_p,
    data=c.c_void_p,
    bytes=c.c_size_t,
    peer=c.c_int,
    tag=c.c_int,
    sends=c.c_bool,
    handle=c.c_void_p,
    error=c.c_char_p,
)
RequestCallback = c.CFUNCTYPE(c.c_int, c.c_void_p)
InterruptCallback = c.CFUNCTYPE(c.c_bool, c.c_void_p)
Transport = _struct(
    "DistrtTransport",
    size=c.c_size_t,
    rank=c.c_int,
    world=c.c_int,
    context=c.c_void_p,
    post=RequestCallback,
    test=RequestCallback,
    cancel=RequestCallback,
)
Options = _struct(
    "DistrtOptions",
    size=c.c_size_t,
    backend=c.c_char_p,
    timeout_seconds=c.c_double,
    trace=c.c_bool,
    mpi_comm=c.c_void_p,
    nccl_comm=c.c_void_p,
    cuda_stream=c.c_void_p,
    rendezvous=c.c_char_p,
    fixed_buffers=c.c_bool,
    transport=c.POINTER(Transport),
    share_with=c.c_void_p,
    interrupted=InterruptCallback,
    interrupted_context=c.c_void_p,
)
OpCount = _struct("DistrtOpCount", name=c.c_char_p, count=c.c_int64)
Stats = _struct(
    "DistrtStats",
    sent_bytes=c.c_int64,
    received_bytes=c.c_int64,
    scratch_bytes=c.c_int64,
    arena_bytes=c.c_int64,
    op_count=c.c_int,
    ops=c.POINTER(OpCount),
    library_bytes=c.c_int64,
    received_across_nodes_bytes=c.c_int64,
)
PlanOptions = _struct(
    "DistplanOptions",
    size=c.c_size_t,
    target=c.c_int,
    max_scratch=c.c_int64,
    ranks_per_node=c.c_int64,
)
PlanTensor = _struct(
    "DistplanTensor",
    size=c.c_size_t,
    name=c.c_char_p,
    type=c.c_int,
    dim_count=c.c_int,
    shape=_Int64s,
    casts=c.c_bool,
    target_type=c.c_int,
)
PlanPiece = _struct(
    "DistplanPiece", size=c.c_size_t, rank=c.c_int, offsets=_Int64s, shape=_Int64s, strides=_Int64s
)
PlanPlacement = _struct(
    "DistplanPlacement",
    size=c.c_size_t,
    kind=c.c_int,
    reduce=c.c_int,
    dim=c.c_int,
    order=c.c_int,
    parts=_Int64s,
    part_count=c.c_int64,
    split=c.c_int64,
)
PlanLayout = _struct(
    "DistplanLayout",
    size=c.c_size_t,
    axis_count=c.c_int,
    mesh_shape=_Ints,
    ranks=_Ints,
    placements=c.POINTER(PlanPlacement),
)

_P, _I, _N = c.c_void_p, c.c_int, c.c_size_t
_STATUS = c.c_void_p
# The result's type, and then the arguments'.
_FUNCTIONS: dict[str, tuple[Any, ...]] = {
    "distrt_status_code": (_I, _P),
    "distrt_status_message": (c.c_char_p, _P),
    "distrt_status_free": (None, _P),
    "distrt_type_name": (c.c_char_p, _I),
    "distrt_type_size": (_N, _I),
    "distrt_program_load_file": (_STATUS, c.c_char_p, _P),
    "distrt_program_load_memory": (_STATUS, c.c_char_p, _N, _P),
    "distrt_program_destroy": (None, _P),
    "distrt_program_world_size": (_I, _P),
    "distrt_program_target": (_I, _P),
    "distrt_program_argument_count": (_I, _P),
    "distrt_program_result_count": (_I, _P),
    "distrt_program_argument": (c.POINTER(Tensor), _P, _I),
    "distrt_program_result": (c.POINTER(Tensor), _P, _I),
    "distrt_tensor_holding": (c.POINTER(Holding), _P, _I),
    "distrt_tensor_boxes": (_STATUS, _P, _I, _N, _P, _P),
    "distrt_session_create": (_STATUS, _P, _P, _P),
    "distrt_session_destroy": (None, _P),
    "distrt_session_first_rank": (_I, _P),
    "distrt_session_rank_count": (_I, _P),
    "distrt_session_bind_argument": (_STATUS, _P, _I, _I, _P, _I, _I, _P),
    "distrt_session_bind_result": (_STATUS, _P, _I, _I, _P, _N),
    "distrt_session_prepare": (_STATUS, _P),
    "distrt_session_result_shape": (_STATUS, _P, _I, _I, _P),
    "distrt_session_run": (_STATUS, _P),
    "distrt_session_enqueue": (_STATUS, _P),
    "distrt_session_set_stream": (None, _P, _P),
    "distrt_session_cancel": (None, _P),
    "distrt_session_allgather": (_STATUS, _P, _P, _N, _P),
    "distrt_session_stats": (c.POINTER(Stats), _P, _I),
    "distplan_create": (_STATUS, _I, _P, _P),
    "distplan_destroy": (None, _P),
    "distplan_add_tensor": (_STATUS, _P, _P, _P),
    "distplan_add_piece": (_STATUS,),  # as the next; checking its arguments would double its time
    "distplan_add_layout": (_STATUS, _P, _I, _I, _P, _P),
    "distplan_build": (_STATUS, _P, _P),
}


class _Library:
    """Loads on first use, so that the exporter works without it."""

    def __getattr__(self, name: str) -> Any:
        if name not in _FUNCTIONS:
            raise AttributeError(name)
        file = Path(__file__).parent / "lib" / f"lib{name.partition('_')[0]}.so.1"
        function = getattr(c.CDLL(str(file)), name)
        function.restype, *function.argtypes = _FUNCTIONS[name]
        setattr(self, name, function)
        return function


lib = _Library()


def exception_for(status: int) -> Exception:
    """Frees the status."""
    kind = _EXCEPTIONS.get(lib.distrt_status_code(status), Error)
    message = lib.distrt_status_message(status).decode(errors="replace")
    lib.distrt_status_free(status)
    return kind(message.replace("raise --timeout", "raise the timeout"))


def check(status: int | None) -> None:
    if status:
        raise exception_for(status)


def create(function: Callable[..., int | None], *arguments: object) -> c.c_void_p:
    """Calls a function whose last argument gets a handle."""
    handle = c.c_void_p()
    check(function(*arguments, c.byref(handle)))
    return handle


@functools.cache
def type_numbers() -> dict[str, int]:
    """Element types by MLIR's spelling, in the order of their numbers."""
    names = itertools.takewhile(bool, map(lib.distrt_type_name, itertools.count()))
    return {name.decode(): number for number, name in enumerate(names)}


# NumPy, ml_dtypes and PyTorch agree on these names.
DTYPE_NAMES = {
    **{f"f{bits}": f"float{bits}" for bits in (16, 32, 64)},
    **{f"i{bits}": f"int{bits}" for bits in (8, 16, 32, 64)},
    **{f"ui{bits}": f"uint{bits}" for bits in (8, 16, 32, 64)},
    "bf16": "bfloat16",
    "i1": "bool",
    "f8E4M3FN": "float8_e4m3fn",
    "f8E5M2": "float8_e5m2",
    "f8E8M0FNU": "float8_e8m0fnu",
    "complex<f32>": "complex64",
    "complex<f64>": "complex128",
}


def shielded(
    function: Callable[[Any], int], on_error: Callable[[BaseException], int]
) -> Callable[[Any], int]:
    """`function` as a callback from C, which an exception must not leave.

    A signal's handler may raise on entering a function, before any `try` in it. A generator
    resumes inside its own.
    """

    def serve() -> Generator[int, Any, None]:
        result = 0
        while True:
            try:
                while True:
                    result = function((yield result))
            except GeneratorExit:
                return
            except BaseException as error:
                result = on_error(error)

    server = serve()
    next(server)
    return server.send
