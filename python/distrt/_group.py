"""Processes that work together: how they meet, and the connections that their sessions share."""

import collections
import ctypes as c
import itertools
import json
import math
import secrets
import socket
import threading
import time
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from distrt._native import Error, lib
from distrt._plan import Plan, Settings
from distrt._session import Loaded, Session
from distrt._transports import GlooTransport, StoreTransport, Transport

_RANKS_NAMED = 8


class Link:
    """A group's connections for one kind of device, which all its sessions there share.

    Use those sessions inside `with link`. An exception there ends the link, since the ranks are
    no longer in step, and so it ends the peers' waits.
    """

    def __init__(self, transport: Transport, cuda: bool, timeout: float, **options: Any) -> None:
        self.cuda, self.timeout, self.failed = cuda, timeout, False
        self.cache: collections.OrderedDict[Any, Any] = collections.OrderedDict()
        self.stream: Any = None  # of the latest run
        self._transport = transport
        self._lock = threading.Lock()
        self._disposals: list[Callable[[], None]] = []
        self._backend = "nccl" if cuda else "transport"
        self.root = Session(
            Plan(Settings(transport.size, cuda)).build(),
            self._backend,
            timeout,
            caught=transport.caught,
            needs=transport,
            transport=c.pointer(transport.struct),
            **options,
        )

    def session(self, program: Loaded, timeout: float | None, stream: int = 0) -> Session:
        return Session(
            program,
            self._backend,
            timeout or self.timeout,
            caught=self._transport.caught,
            needs=self.root,
            dispose=_disposer(self._lock, self._disposals),
            share_with=self.root.handle,
            cuda_stream=stream,
        )

    def __enter__(self) -> None:
        if self.failed:
            raise Error("an earlier failure has closed these connections; make this object again")
        self._lock.acquire()

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        try:
            if error is not None:
                self.failed = True
                self.cache.clear()
                lib.distrt_session_cancel(self.root.handle)
                lib.distrt_status_free(lib.distrt_session_prepare(self.root.handle))
                self._transport.close()
            while self._disposals:
                self._disposals.pop()()
        finally:
            self._lock.release()


def _disposer(lock: Any, later: list[Callable[[], None]]) -> Callable[[Callable[[], None]], None]:
    """The garbage collector may drop a session while another one is in a call."""

    def dispose(destroy: Callable[[], None]) -> None:
        if not lock.acquire(blocking=False):
            later.append(destroy)
            return
        try:
            destroy()
        finally:
            lock.release()

    return dispose


class Meeting(NamedTuple):
    """What the ranks have told each other. Many say the same, which is kept once."""

    texts: list[str]
    text_of: list[int]  # this and the next have an entry for each rank
    notes: list[Any]
    ranks_per_node: int
    name: str  # unlike any other meeting's


def _host() -> str:
    return socket.gethostname() + Path("/proc/sys/kernel/random/boot_id").read_text()


def count_ranks_per_node(hosts: list[str]) -> int:
    """The planner's nodes are equal runs of ranks, so a larger host counts as several."""
    runs = [len(list(run)) for _, run in itertools.groupby(hosts)]
    size = math.gcd(*runs[:-1])
    return size if runs[-1] <= size else math.gcd(size, runs[-1])


def _pack(value: object) -> bytes:
    return zlib.compress(json.dumps(value).encode(), 1)


def _unpack(data: bytes) -> Any:
    return json.loads(zlib.decompress(data))


def _numbered(values: list[str]) -> tuple[list[str], list[int]]:
    numbers: dict[str, int] = {}
    of_each = [numbers.setdefault(value, len(numbers)) for value in values]
    return list(numbers), of_each


class Group:
    """`size` processes that meet through a `torch.distributed` store, however they were launched.

    Each makes one, with its own `rank`. `timeout` is in seconds, and by default the store's. Give
    each group a store of its own, or a `PrefixStore`.
    """

    def __init__(self, store: Any, rank: int, size: int, *, timeout: float | None = None) -> None:
        if not 0 <= rank < size:
            raise ValueError(f"rank {rank} is not in a group of {size}")
        self.rank, self.size = rank, size
        self.timeout: float = check_timeout(timeout) or store.timeout.total_seconds()
        self._store = store
        self._ranks_per_node = 0  # known once the ranks have met
        self._links: dict[bool, Link] = {}

    def _borrow_communicator(self) -> int | None:
        return None

    def _await(self, keys: dict[int, str], timeout: float) -> None:
        """Polls, since no signal ends a store's own wait."""
        start = time.monotonic()
        while not self._store.check(list(keys.values())):
            waited = time.monotonic() - start
            late = waited > timeout and [r for r, k in keys.items() if not self._store.check([k])]
            if late:
                more = f" and {len(late) - _RANKS_NAMED} more" if len(late) > _RANKS_NAMED else ""
                raise TimeoutError(
                    f"rank {self.rank} waited {timeout:g} s for rank{'s' * (len(late) > 1)} "
                    f"{', '.join(map(str, late[:_RANKS_NAMED]))}{more} to make the same call; "
                    "raise the timeout if it is only slow"
                )
            time.sleep(min(waited / 8, 0.05))

    def _host_meeting(self, timeout: float) -> None:
        keys = {rank: f"distrt/from/{rank}" for rank in range(self.size)}
        self._await(keys, timeout)
        said = map(_unpack, self._store.multi_get(list(keys.values())))
        texts, notes, hosts, failures, addresses = map(list, zip(*said, strict=True))
        for key in keys.values():
            self._store.delete_key(key)
        meeting = [*_numbered(texts), notes, count_ranks_per_node(hosts), addresses[0]]
        answer = _pack([meeting, any(failures)])
        for address in addresses:
            self._store.set(address, answer)

    def _meet(self, text: str = "", note: object = None, timeout: float | None = None) -> Meeting:
        """Collective. Rank 0 collects and answers, so the store sees a few calls for each rank."""
        timeout = timeout or self.timeout
        mine, address = f"distrt/from/{self.rank}", f"distrt/to/{secrets.token_hex(8)}"
        failed = any(link.failed for link in self._links.values())
        self._store.set(mine, _pack([text, note, _host(), failed, address]))
        try:
            if self.rank == 0:
                self._host_meeting(timeout)
            self._await({0: address}, timeout)
        except BaseException:
            self._store.delete_key(mine)
            raise
        meeting, failed = _unpack(self._store.get(address))
        self._store.delete_key(address)
        if failed:
            for link in self._links.values():
                link.failed = True
            self._links.clear()
        self._ranks_per_node = meeting[3]
        return Meeting(*meeting)

    def _link(self, cuda: bool, meeting: Meeting | None = None, stream: int = 0) -> Link:
        """Collective the first time, and after a failure."""
        link = self._links.get(cuda)
        if link and not link.failed:
            return link
        prefix = (meeting or self._meet()).name
        place = (self._store, prefix, self.rank, self.size)
        if cuda:
            comm = self._borrow_communicator()
            link = Link(
                StoreTransport(*place), True, self.timeout, nccl_comm=comm, cuda_stream=stream
            )
        else:
            link = Link(GlooTransport(*place, self.timeout), False, self.timeout)
        self._links[cuda] = link
        return link


def check_timeout(timeout: float | None) -> float | None:
    if timeout is not None and not (isinstance(timeout, int | float) and timeout > 0):
        raise ValueError(f"the timeout is {timeout!r}; give a positive number of seconds")
    return timeout
