#!/usr/bin/env python3
"""Starts a command once for each rank on this host's GPUs, however few there are.

  gpurun.py -n 8 dist-run model.distprog --backend nccl ...

It sets the variables that torchrun sets. NCCL refuses two ranks on one card of one host, so ranks
that must share a card claim to be on different hosts, and their data goes through loopback sockets.
That tests values and order, and says nothing of bandwidth.
"""

import argparse
import ctypes
import os
import signal
import socket
import subprocess
import sys
import time

# After one rank has failed, the others have this long to say why and end by themselves.
GRACE_SECONDS = 10


def card_count() -> int:
    """The GPUs that CUDA shows this process, unless GPURUN_CARDS says how many to use."""
    if chosen := os.environ.get("GPURUN_CARDS"):
        return int(chosen)
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError:
        return 0
    count = ctypes.c_int(0)
    return 0 if driver.cuInit(0) or driver.cuDeviceGetCount(ctypes.byref(count)) else count.value


def command_for(ranks: int) -> list[str]:
    """The words that go before a command."""
    return [sys.executable, "-B", os.path.abspath(__file__), "-n", str(ranks)]


def sharing_environment(host: int) -> dict[str, str]:
    return {"NCCL_HOSTID": f"host{host}", "NCCL_SOCKET_IFNAME": "lo"}


def rank_environment(rank: int, world: int, cards: int, port: int) -> dict[str, str]:
    place = {"RANK": rank, "WORLD_SIZE": world, "LOCAL_RANK": rank % cards, "MASTER_PORT": port}
    env = {name: str(value) for name, value in place.items()} | {"MASTER_ADDR": "127.0.0.1"}
    return os.environ | env | (sharing_environment(rank // cards) if world > cards else {})


def wait_for(ranks: list[subprocess.Popen[bytes]]) -> int:
    """The status of the first to fail, as a shell gives it."""
    status, deadline = 0, float("inf")
    while None in (codes := [rank.poll() for rank in ranks]) and time.monotonic() < deadline:
        if not status and (status := next(filter(None, codes), 0)):
            deadline = time.monotonic() + GRACE_SECONDS
        time.sleep(0.01)
    status = status or next(filter(None, codes), 0)
    return 128 - status if status < 0 else status


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("-n", type=int, required=True, metavar="RANKS")
    parser.add_argument("program")
    parser.add_argument("arguments", nargs=argparse.REMAINDER)
    options = parser.parse_args()
    cards = card_count()
    if not cards:
        sys.exit("gpurun.py: CUDA shows no GPU")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(128 + signal.SIGTERM))
    ranks: list[subprocess.Popen[bytes]] = []
    try:
        for rank in range(options.n):
            env = rank_environment(rank, options.n, cards, port)
            stdin = subprocess.DEVNULL if rank else None
            ranks.append(
                subprocess.Popen([options.program, *options.arguments], env=env, stdin=stdin)
            )
        return wait_for(ranks)
    except OSError as error:
        sys.exit(f"gpurun.py: {error}")
    finally:
        for process in ranks:
            process.kill()
            process.wait()


if __name__ == "__main__":
    sys.exit(main())
