"""Real processes that die, stop, disagree or run out of disk: the job ends soon and says why."""

import os
import re
import resource
import signal
import socket

import numpy as np
import pytest
from harness import mpirun, process_status, wait_until
from oracle import Layout, Partial, Replicate, reshard_program
from programs import allreduce, rows_to_columns

RANKS = 3
TIMEOUT = 2
# Generous, since a busy machine is slow; a job that hangs would take far longer.
SOON = 60
FOREVER = ["--random-inputs", "--steps=2000000000", "--output=y.npy", "--output-shards=out"]
PROCESSES = pytest.mark.parametrize("backend", ["mpi", "standin"])


def start_endless_job(dist, backend, *flags):
    """Returns the job once it is in its steps."""
    dist.require(backend, RANKS)
    program = dist.compile(allreduce(RANKS), backend=backend)
    job = dist.start_run(program, *FOREVER, *flags, backend=backend, ranks=RANKS)
    job.wait_for_steps()
    return job


def assert_nothing_is_left(dist, job):
    wait_until(lambda: not job.members(), "the job's processes to end", SOON)
    assert [name for name in dist.files() if not name.startswith("program.")] in ([], ["out"])


@PROCESSES
@pytest.mark.parametrize("rank", range(RANKS))
def test_a_killed_rank_ends_the_job(dist, backend, rank):
    job = start_endless_job(dist, backend, f"--timeout={TIMEOUT}")
    os.kill(job.rank_process(rank), signal.SIGKILL)
    done = job.finish(status=None, seconds=SOON)
    assert done.returncode != 0 and f"rank {rank}" in done.stdout + done.stderr
    assert_nothing_is_left(dist, job)


@PROCESSES
@pytest.mark.parametrize("rank", range(RANKS))
def test_a_stopped_rank_is_named_within_the_deadline(dist, backend, rank):
    job = start_endless_job(dist, backend, f"--timeout={TIMEOUT}", "--stats=s.json")
    os.kill(job.rank_process(rank), signal.SIGSTOP)
    message = job.finish(status=1, seconds=SOON).stderr
    assert re.search(rf"dist-run: rank \d waited {TIMEOUT} s for .*\b{rank}\b", message), message
    assert re.search(r"in dist\.allreduce_sum \(.*program\.mlir:3.*raise --timeout", message)
    assert_nothing_is_left(dist, job)


@pytest.mark.parametrize("victim", range(RANKS))
def test_nccl_ranks_end_without_a_launcher_to_kill_them(dist, victim):
    dist.require("standin")
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    program = dist.compile(allreduce(RANKS), backend="standin")
    flags = [*FOREVER, f"--timeout={2 * TIMEOUT}", f"--rendezvous={address}"]
    command = dist.run_command(program, *flags, backend="standin")
    places = [
        {"RANK": str(r), "LOCAL_RANK": str(r), "WORLD_SIZE": str(RANKS)} for r in range(RANKS)
    ]
    jobs = [dist.start(*command, backend="standin", env=place) for place in places]
    jobs[0].wait_for_steps()
    jobs.pop(victim).end()
    for job in jobs:
        message = job.finish(status=1, seconds=SOON).stderr
        assert "dist.allreduce_sum" in message and "program.mlir:3" in message
        assert_nothing_is_left(dist, job)


@pytest.mark.parametrize("backend", ["local", "mpi", "standin"])
def test_ctrl_c_leaves_no_process_or_file(dist, backend):
    job = start_endless_job(dist, backend, "--stats=s.json")
    os.killpg(job.process.pid, signal.SIGINT)
    done = job.finish(status=1 if backend == "local" else None, seconds=SOON)
    assert done.returncode > 0
    assert_nothing_is_left(dist, job)
    if backend == "local":
        assert done.stderr == "dist-run: interrupted by SIGINT\n" and "out" not in dist.files()


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_the_compiler_ends_with_dist_run(dist, number):
    """Its --explain fills a pipe that nobody reads, which keeps it alive."""
    move = (Layout([4], Partial()), Layout([4], Replicate()))
    program = dist.write("program.mlir", reshard_program((8,), "f32", *[move] * 1000))
    job = dist.start_run(program, "--explain", *FOREVER)
    wait_until(lambda: len(job.members()) == 2, "the compiler to start")
    job.process.send_signal(number)
    assert_nothing_is_left(dist, job)


@PROCESSES
def test_ranks_with_different_programs_refuse_to_run(dist, backend):
    dist.require(backend, 2)
    first, second = (
        dist.run_command(
            dist.compile(text, backend=backend, name=f"program.{i}"), *FOREVER, backend=backend
        )
        for i, text in enumerate([allreduce(2), allreduce(2, (32, 33))])
    )
    job = dist.start(*mpirun(), "-n", 1, *first, ":", "-n", 1, *second, backend=backend)
    assert "different program" in job.finish(status=1, seconds=SOON).stderr
    assert_nothing_is_left(dist, job)


@pytest.mark.parametrize("backend", ["local", "mpi"])
def test_a_full_device_undoes_the_other_outputs(dist, backend):
    program = dist.compile(rows_to_columns())
    dist.write("y.npy", "precious")
    before = dist.files()
    flags = ["--random-inputs", "--output=y.npy", "--output-shards=out", "--stats=/dev/full"]
    message = dist.run(program, *flags, status=1, backend=backend, ranks=2).stderr
    assert "cannot write /dev/full: No space left" in message
    assert dist.files() == before
    assert (dist.folder / "y.npy").read_text() == "precious"


@pytest.mark.parametrize("backend", ["local", "mpi"])
@pytest.mark.parametrize("output", ["--output=disk/result0.rank1.npy", "--output-shards=disk"])
def test_a_file_survives_a_full_disk(dist, backend, output):
    """The disk is a small tmpfs in a mount namespace of this test's own."""
    dist.require(backend, 2)
    (dist.folder / "disk").mkdir()
    mount = "mount -t tmpfs -o size=3m none disk"
    if dist.start("unshare", "--mount", "sh", "-c", mount).finish(status=None).returncode:
        pytest.skip("mounting needs privileges")
    program = dist.compile(rows_to_columns((1024, 1024)))
    launcher = [] if backend == "local" else [*mpirun(), "-n", 2]
    command = [*launcher, *dist.run_command(program, "--random-inputs", output, backend=backend)]
    script = f"""{mount}; echo precious > disk/result0.rank1.npy
                 "$@" >&2; echo $?; ls -A disk; cat disk/*"""
    job = dist.start("unshare", "--mount", "sh", "-c", script, "sh", *command, backend=backend)
    done = job.finish()
    assert done.stdout == "1\nresult0.rank1.npy\nprecious\n"
    assert "No space left on device" in done.stderr


def test_a_file_size_limit_is_an_error_and_not_a_signal(dist):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 16, 1 << 16))

    program = dist.compile(rows_to_columns((1024, 1024)))
    done = dist.run(program, "--random-inputs", "--output=y.npy", status=1, preexec_fn=limit)
    assert "cannot write y.npy: File too large" in done.stderr and "y.npy" not in dist.files()


def test_a_closed_pipe_is_an_error_and_not_a_signal(dist):
    program = dist.compile(allreduce(2, (2,)))
    reader, writer = os.pipe()
    os.close(reader)
    assert "Broken pipe" in dist.run(program, *FOREVER, "--print", status=1, stdout=writer).stderr
    os.close(writer)


@pytest.mark.parametrize("mebibytes", [400, 700, 1000])
def test_a_failed_allocation_on_one_rank_ends_all(dist, mebibytes):
    if dist.sanitized:
        pytest.skip("sanitizers reserve more address space than the limit")
    dist.require("mpi", 2)
    command = dist.run_command(dist.compile(allreduce(2, (1 << 27,))), *FOREVER, backend="mpi")
    limited = ["prlimit", f"--as={mebibytes << 20}", *command]
    job = dist.start(*mpirun(), "-n", 1, *command, ":", "-n", 1, *limited, backend="mpi")
    assert re.search("rank 1.* memory", job.finish(status=1, seconds=SOON).stderr)
    assert_nothing_is_left(dist, job)


def footprint(process):
    """KiB of private memory, open descriptors and threads."""
    memory, threads = (process_status(process, key) for key in ("RssAnon", "Threads"))
    return np.array([memory, len(os.listdir(f"/proc/{process}/fd")), threads])


@pytest.mark.parametrize("backend", ["local", "mpi", "standin"])
def test_ten_thousand_steps_neither_grow_nor_leak(dist, backend):
    """A step reduces in place and swaps two ranks' addends. ASan also checks for leaks at exit."""
    there, back = (Layout(np.array(ranks), Partial()) for ranks in ([0, 1], [1, 0]))
    text = f"""
        func.func @main(%w: tensor<8xf32> {{dist.layout = {there}}})
            -> (tensor<8xf32> {{dist.updates = 0, dist.layout = {there}}}, tensor<8xf32>) {{
          %0 = dist.reshard %w : tensor<8xf32> to {Layout([2], Replicate())}
          %1 = dist.reshard %w : tensor<8xf32> to {back}
          return %0, %1 : tensor<8xf32>, tensor<8xf32>
        }}"""
    dist.require(backend, 2)
    w = np.arange(8, dtype=np.float32)
    flags = ["--input", dist.write("w.npy", w), "--output=y.npy", "--print", "--steps=20000"]
    job = dist.start_run(dist.compile(text, backend=backend), *flags, backend=backend, ranks=2)
    footprints = []
    for step, _ in enumerate(job.process.stdout, 1):
        if step in (1000, 11000):
            processes = (
                [job.process.pid] if backend == "local" else [job.rank_process(r) for r in (0, 1)]
            )
            footprints.append(np.array([footprint(process) for process in processes]))
    job.finish()
    np.testing.assert_array_equal(dist.load("y.npy"), w)
    growth = footprints[1] - footprints[0]
    assert not growth[:, 1:].any()
    # The smallest leak, 32 bytes a step, would be 312 KiB. ASan holds freed memory back.
    assert dist.sanitized or growth[:, 0].max() < 128
