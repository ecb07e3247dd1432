"""Lets CPU tensors pass for CUDA tensors on the stand-in of test/nccl, in a forked rank.

It shows that the package's calls of the nccl back end are valid and give the right values. It does
not run PyTorch's own CUDA code.
"""

import contextlib
import ctypes as c
import math
import shutil
from pathlib import Path
from types import SimpleNamespace

import torch
from distrt import _native as native
from distrt.torch import _entries as entries

BUILD = Path(native.__file__).parents[2]
LIBRARY = BUILD / "test/standin/libstandin.so"
DEVICE_BIT = 1 << 55  # the stand-in's addresses have it, and the host's do not


class _Id(c.Structure):
    _fields_ = (("bytes", c.c_ubyte * 128),)


def use_standin(folder, monkeypatch):
    """PyTorch has loaded the real NCCL, which the back end would take. So it runs from a copy in
    which the libraries' names are the stand-in's."""
    (folder / "lib/distrt").mkdir(parents=True)
    for name in ("libdistrt.so.1", "libdistplan.so.1"):
        shutil.copy(BUILD / "lib" / name, folder / "lib")
    module = (BUILD / "lib/distrt/distrt-nccl.so").read_bytes()
    for name in (b"libcuda.so.1", b"libnccl.so.2"):
        module = module.replace(name, b"./standin.so")
    (folder / "lib/distrt/distrt-nccl.so").write_bytes(module)
    (folder / "standin.so").symlink_to(LIBRARY)
    monkeypatch.chdir(folder)
    monkeypatch.setattr(native, "__file__", str(folder / "_native.py"))
    vars(native.lib).clear()


class Gpu:
    def __init__(self, rank, folder, monkeypatch):
        use_standin(folder / str(rank), monkeypatch)
        self.api = api = c.CDLL(str(LIBRARY))
        context, device = c.c_void_p(), torch.device("cuda", rank)
        assert not api.cuInit(0) and not api.cuDevicePrimaryCtxRetain(c.byref(context), rank)
        assert not api.cuCtxPushCurrent_v2(context)
        self.stream = self.new_stream()
        address = entries.Buffer.address
        monkeypatch.setattr(entries.Buffer, "address", lambda x: address(x) | DEVICE_BIT)
        monkeypatch.setattr(entries.Holdings, "device", lambda x: device if x.buffers else None)
        for name, fake in {
            "current_device": lambda: rank,
            "current_stream": lambda _=None: self.stream,
            "device": lambda _: contextlib.nullcontext(),
            "is_current_stream_capturing": lambda: False,
            "synchronize": api.cuCtxSynchronize,
        }.items():
            monkeypatch.setattr(torch.cuda, name, fake)

    def new_stream(self):
        handle, waited = c.c_void_p(), []
        assert not self.api.cuStreamCreateWithPriority(c.byref(handle), 1, 0)
        return SimpleNamespace(cuda_stream=handle.value, wait_stream=waited.append, waited=waited)

    def communicator(self, store, rank, size):
        """As a process group's."""
        unique, comm = _Id(), c.c_void_p()
        if not rank:
            assert not self.api.ncclGetUniqueId(c.byref(unique))
            store.set("id", bytes(unique))
        unique = _Id.from_buffer_copy(store.get("id"))
        assert not self.api.ncclCommInitRankConfig(c.byref(comm), size, unique, rank, None)
        return comm.value

    def copy_of(self, tensor):
        address, size = c.c_uint64(), math.prod(tensor.shape) * tensor.element_size()
        assert not self.api.cuMemAlloc_v2(c.byref(address), c.c_size_t(size))
        memory = (c.c_char * size).from_address(address.value - DEVICE_BIT)
        return torch.frombuffer(memory, dtype=tensor.dtype).view(tensor.shape).copy_(tensor)

    @staticmethod
    def device_address(tensor):
        return torch._C.TensorBase.data_ptr(tensor) | DEVICE_BIT
