"""Runs a test's body in several processes. They are forked, since importing PyTorch is slow."""

import functools
import inspect
import multiprocessing
import os
import tempfile
import time
import traceback
from datetime import timedelta

import torch
import torch.distributed as dist
from torch.distributed.device_mesh import DeviceMesh

DEADLINE_SECONDS = 300


def _run_rank(body, rank, count, folder, joined):
    torch.set_num_threads(1)
    os.environ["GLOO_SOCKET_IFNAME"] = "lo"
    store = dist.FileStore(f"{folder}/store")
    store.set_timeout(timedelta(seconds=DEADLINE_SECONDS / 2))
    try:
        if joined:
            dist.init_process_group(
                "gloo", store=store, rank=rank, world_size=count, timeout=store.timeout
            )
        body(rank) if joined else body(rank, store)
    except BaseException:
        if store.add("failed", 1) == 1:  # the others only follow
            traceback.print_exc()
        os._exit(1)
    # Peers may still be reading what this rank has sent.
    store.add("ended", 1)
    while store.add("ended", 0) < count:
        time.sleep(0.01)


def on_ranks(count, *, joined=True, dying=0):
    """The body takes `rank`, and `store` unless the ranks have `joined` one process group. Then
    come its fixtures. `dying` ranks end by themselves, with status 0."""

    def decorate(body):
        @functools.wraps(body)
        def test(**fixtures):
            fork = multiprocessing.get_context("fork")
            with tempfile.TemporaryDirectory() as folder:
                store = dist.FileStore(f"{folder}/store")
                store.add("ended", dying)
                job = functools.partial(body, **fixtures)
                ranks = [
                    fork.Process(target=_run_rank, args=(job, rank, count, folder, joined))
                    for rank in range(count)
                ]
                for rank in ranks:
                    rank.start()
                deadline = time.monotonic() + DEADLINE_SECONDS
                while None in (codes := [rank.exitcode for rank in ranks]) and not any(codes):
                    if time.monotonic() > deadline:
                        break
                    time.sleep(0.02)
                for rank in ranks:
                    rank.kill()
                    rank.join()
                assert codes == [0] * count

        fixtures = list(inspect.signature(body).parameters.values())[1 if joined else 2 :]
        test.__signature__ = inspect.Signature(fixtures)
        return test

    return decorate


def mesh_of(ranks, shape=None):
    """Every rank of the world makes this call."""
    return DeviceMesh("cpu", torch.tensor(list(ranks)).reshape(shape or -1))


def numbers(*shape, dtype=torch.float32, seed=0):
    """Small whole numbers, the same on every rank, whose sums are exact."""
    return torch.randint(1, 9, shape, generator=torch.Generator().manual_seed(seed)).to(dtype)


def same_bits(got, expected):
    assert (got.shape, got.dtype) == (expected.shape, expected.dtype)
    got, expected = (
        x.detach().clone(memory_format=torch.contiguous_format) for x in (got, expected)
    )
    assert torch.equal(*(x.flatten().view(torch.uint8) for x in (got, expected))), (got, expected)
