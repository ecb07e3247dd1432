"""DistrtTransport, over gloo and over a store."""

import contextlib
import ctypes as c
from abc import ABC, abstractmethod
from concurrent import futures
from datetime import timedelta
from typing import Any

from distrt import _native as native
from distrt._native import DONE, FAILED, PENDING


class Transport(ABC):
    def __init__(self, rank: int, size: int) -> None:
        self.rank, self.size = rank, size
        self.caught: list[BaseException] = []
        self._reason = b""

        def callback(method: Any) -> Any:
            def call(address: int) -> int:
                request = native.Request.from_address(address)
                try:
                    return method(request)
                except RuntimeError as error:
                    self.close()
                    request.error = self._reason = str(error).partition("\n")[0].encode()
                    return FAILED

            return native.RequestCallback(native.shielded(call, self._interrupt))

        calls = {"post": self._post, "test": self._test, "cancel": self._cancel}
        self.struct = native.sized(
            native.Transport, rank=rank, world=size, **{k: callback(f) for k, f in calls.items()}
        )

    def _interrupt(self, error: BaseException) -> int:
        self.caught.append(error)
        self.close()
        return FAILED

    def _cancel(self, _request: Any) -> int:
        self.close()
        return FAILED

    @abstractmethod
    def _post(self, request: Any) -> int: ...

    @abstractmethod
    def _test(self, request: Any) -> int: ...

    @abstractmethod
    def close(self) -> None:
        """Ends all use of the requests' memory."""


class StoreTransport(Transport):
    """For a few short messages, one at a time, such as NCCL's id."""

    def __init__(self, store: Any, prefix: str, rank: int, size: int) -> None:
        super().__init__(rank, size)
        self._store, self._prefix = store, prefix

    def _post(self, request: Any) -> int:
        if not request.sends:
            return self._test(request)
        key = f"{self._prefix}/{self.rank}/{request.peer}"
        self._store.set(key, c.string_at(request.data, request.bytes))
        return DONE

    def _test(self, request: Any) -> int:
        key = f"{self._prefix}/{request.peer}/{self.rank}"
        if not self._store.check([key]):
            return PENDING
        (c.c_char * request.bytes).from_address(request.data).raw = self._store.get(key)
        self._store.delete_key(key)
        return DONE

    def close(self) -> None:
        """It touches that memory only within a call."""


class GlooTransport(Transport):
    """Through a gloo group of its own, because the only way to withdraw a message is to close it.

    Gloo tells that a message is complete only by ending a wait, so threads wait for the few that
    the runtime is asking about.
    """

    _FOREVER = timedelta(days=10_000)  # the runtime keeps the deadline
    _PAUSE_SECONDS = 1e-4
    _UNUSED_TAG = 2**31 - 1

    def __init__(self, store: Any, prefix: str, rank: int, size: int, timeout: float) -> None:
        import torch
        import torch.distributed as dist

        super().__init__(rank, size)
        self._torch = torch
        self._gloo = dist.ProcessGroupGloo(
            dist.PrefixStore(prefix, store), rank, size, timedelta(seconds=timeout)
        )
        self._waiters = futures.ThreadPoolExecutor(8, "distrt")
        self._works: dict[int, Any] = {}
        self._waits: dict[int, futures.Future[Any]] = {}
        self._closed = False

    def _post(self, request: Any) -> int:
        torch = self._torch
        if request.bytes:
            memory = (c.c_char * request.bytes).from_address(request.data)
            tensor = torch.frombuffer(memory, dtype=torch.uint8)
        else:
            tensor = torch.zeros(1, dtype=torch.uint8, device="cpu")
        start = self._gloo.send if request.sends else self._gloo.recv
        self._works[c.addressof(request)] = start([tensor], request.peer, request.tag)
        return PENDING

    def _test(self, request: Any) -> int:
        key = c.addressof(request)
        if key in self._works:
            self._waits[key] = self._waiters.submit(self._works.pop(key).wait, self._FOREVER)
        if not futures.wait([self._waits[key]], self._PAUSE_SECONDS).done:
            return PENDING
        self._waits.pop(key).result()
        return DONE

    def close(self) -> None:
        """A wait that times out closes all of a group's connections, which also tells the peers."""
        if self._closed:
            return
        self._closed = True
        nothing = self._torch.zeros(1, device="cpu")
        for peer in set(range(self.size)) - {self.rank}:
            with contextlib.suppress(RuntimeError):
                self._gloo.recv([nothing], peer, self._UNUSED_TAG).wait(timedelta(milliseconds=1))
