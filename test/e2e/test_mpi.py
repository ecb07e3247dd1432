"""The mpi back end's own promises."""

import os
import re
import signal
import subprocess
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
from harness import mpirun, wait_until
from oracle import Layout, Partial, Replicate, Shard, reshard_program
from programs import allreduce


@pytest.mark.parametrize("threads", ["serialized", "single"])
def test_inside_a_program_that_owns_mpi(dist, threads):
    dist.require("mpi", 3)
    env = {"DISTRT_TEST_THREADS": threads, "CK_FORK": "no"}
    command = [*mpirun(), "-n", 3, dist.build / "test/bin/mpi_test"]
    done = dist.start(*command, backend="mpi", env=env).finish(None)
    assert done.stdout.count("Failures: 0, Errors: 0") == 3, done.stdout + done.stderr


@pytest.mark.parametrize(
    ("element", "dtype", "large"), [("f16", np.float16, 2048), ("bf16", ml_dtypes.bfloat16, 256)]
)
def test_short_floats_are_summed_in_f32(dist, element, dtype, large):
    """Each 1 alone would be rounded away."""
    source = Layout([3], Partial())
    moves = [(source, Layout([3], Replicate())), (source, Layout(np.array([1]), Replicate()))]
    dist.require("mpi", 3)
    program = dist.compile(reshard_program((9,), element, *moves))
    for index in range(2):
        for rank, value in enumerate([large, 1, 1]):
            dist.write(f"arg{index}.rank{rank}.npy", np.full(9, value, dtype))
    outputs = ["--output=all.npy", "--output=one.npy"]
    dist.run(program, "--input-shards=.", *outputs, backend="mpi", ranks=3)
    for name in ("all.npy", "one.npy"):
        np.testing.assert_array_equal(dist.load(name).astype(float), large + 2)


LENT_BYTES = 2 * 512 * 1024  # two lanes of one piece
UNSHARED = {"DISTRT_SHARED_MEMORY": "0"}


def gather_scratch(dist, *compile_flags, wrapper=(), env=None):
    """Gathers two 8 MiB halves, which takes scratch only if they are lent."""
    dist.require("mpi", 2)
    x = np.random.default_rng(0).random((2048, 2048), np.float32)
    move = (Layout([2], Shard(0)), Layout([2], Replicate()))
    program = dist.compile(reshard_program(x.shape, "f32", move), *compile_flags)
    flags = ["--input", dist.write("x.npy", x), "--output-shards=.", "--stats=stats.json"]
    command = dist.run_command(program, *flags, backend="mpi")
    # Only the second rank is wrapped, so the first must follow it.
    launcher = [*mpirun(), "-n", 1, *command, ":", "-n", 1, *wrapper, *command]
    dist.start(*launcher, backend="mpi", env=env).finish()
    for rank in range(2):
        np.testing.assert_array_equal(dist.load(f"result0.rank{rank}.npy"), x)
    return [row["scratch_bytes"] for row in dist.load("stats.json")["ranks"]]


def test_lent_slots_count_as_scratch(dist):
    assert gather_scratch(dist) == [LENT_BYTES] * 2


def test_nothing_is_lent_beyond_the_scratch_limit(dist):
    assert gather_scratch(dist, "--max-scratch=4096") == [0, 0]


def test_one_rank_can_turn_sharing_off(dist):
    assert gather_scratch(dist, wrapper=["env", "DISTRT_SHARED_MEMORY=0"]) == [0, 0]


@pytest.mark.parametrize("call", ["memfd_create", "fallocate"])
def test_ranks_fall_back_together_when_one_gets_no_shared_memory(dist, call):
    source = dist.write("refuse.c", f"int {call}() {{ return -1; }}\n")
    dist.start("cc", "-shared", "-fPIC", source, "-o", "refuse.so").finish()
    # AddressSanitizer wants to be the first library.
    preload = 'ASAN_OPTIONS="$ASAN_OPTIONS:verify_asan_link_order=0" LD_PRELOAD=./refuse.so'
    assert gather_scratch(dist, wrapper=["sh", "-c", f'{preload} exec "$@"', "sh"]) == [0, 0]


@pytest.mark.parametrize("hosts", ["shared", "unshared", "two hosts"])
def test_long_moves_on_every_path(dist, hosts):
    """On two hosts, one route has both lent and plain messages."""
    dist.require("mpi", 3)
    command_of_last = []
    if hosts == "two hosts":
        if subprocess.run(["unshare", "--uts", "true"], capture_output=True).returncode:
            pytest.skip("giving a rank its own host name needs privileges")
        rename = 'echo elsewhere > /proc/sys/kernel/hostname && exec "$@"'
        command_of_last = ["unshare", "--uts", "sh", "-c", rename, "sh"]
    partial, whole = Layout([3], Partial()), Layout([3], Replicate())
    rows, columns = Layout([3], Shard(0)), Layout([3], Shard(1))
    first = Layout(np.array([0]), Replicate())
    pairs = [(partial, whole), (partial, columns), (partial, first), (rows, columns)]
    pairs += [(columns, whole), (first, whole)]
    shape, rng = (2049, 3075), np.random.default_rng(0)
    program = dist.compile(reshard_program(shape, "i32", *pairs), "--bucket-bytes=1")
    terms = rng.integers(-1000, 1000, (3, *shape), np.int32)
    for i, (source, _) in enumerate(pairs):
        for rank, piece in source.split(terms if source is partial else terms[0]).items():
            dist.write(f"arg{i}.rank{rank}.npy", piece)
    flags = ["--input-shards=.", "--output-shards=.", "--repeat=2"]
    command = dist.run_command(program, *flags, backend="mpi")
    launcher = [*mpirun(), "-n", 2, *command, ":", "-n", 1, *command_of_last, *command]
    dist.start(*launcher, backend="mpi", env=UNSHARED if hosts == "unshared" else None).finish()
    for i, (source, destination) in enumerate(pairs):
        pieces = {rank: dist.load(f"result{i}.rank{rank}.npy") for rank in destination.ranks}
        expected = sum(terms) if source is partial else terms[0]
        np.testing.assert_array_equal(destination.join(pieces, shape), expected)
    for file in dist.folder.glob("*.npy"):
        file.unlink()


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGSTOP])
def test_a_lost_borrower_ends_the_job(dist, number):
    dist.require("mpi", 2)
    flags = ["--random-inputs", "--steps=2000000000", "--output-shards=out", "--timeout=2"]
    job = dist.start_run(dist.compile(allreduce(2, (1024, 1024))), *flags, backend="mpi", ranks=2)
    job.wait_for_steps()
    victim = job.rank_process(1)
    # Its own staging and its neighbour's, in files that have no name to leave behind.
    assert Path(f"/proc/{victim}/maps").read_text().count("/memfd:distrt-staging") == 2
    os.kill(victim, number)
    done = job.finish(status=None, seconds=60)
    assert done.returncode != 0
    if number == signal.SIGSTOP:
        assert re.search(r"rank 0 waited 2 s for rank 1 in dist\.allreduce_sum", done.stderr)
    wait_until(lambda: not job.members(), "the job's processes to end", 60)
