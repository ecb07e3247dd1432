"""The nccl back end's own promises: its calls, its launchers and its failures.

Tests that read the call log or inject a failure need the stand-in; the others also run on GPUs.
"""

import collections
import re
import socket

import numpy as np
import pytest
from harness import gpu_count, mpirun
from oracle import Layout, Partial, Replicate, Shard, reshard_program
from programs import allreduce

DEVICES = pytest.mark.parametrize("backend", ["standin", "gpu"])
P, R, S0, S1 = (Layout([2], p) for p in (Partial(), Replicate(), Shard(0), Shard(1)))
Call = collections.namedtuple("Call", "name fields")

# Everything that may happen between the start of a run and its final wait. Polling a nonblocking
# communicator waits for NCCL to queue a call, not for the GPU.
QUEUEING = re.compile(
    r"nccl(Group|Send|Recv|All|Reduce|Broadcast|CommGetAsyncError)"
    r"|cu(LaunchKernel|EventRecord|StreamWaitEvent|blasGemm)"
)
WORK = re.compile(r"nccl(Send|Recv|All|Reduce|Broadcast)|cu(LaunchKernel|blasGemm|Memcpy)")


def read_log(dist, rank=0):
    lines = (line.split() for line in (dist.folder / f"log.{rank}").read_text().splitlines())
    return [Call(name, dict(field.split("=") for field in fields)) for name, *fields in lines]


def run_client(dist, text, *flags, backend="standin", ranks=2):
    """Runs test/nccl/nccl_client.c, which also replays the program as a CUDA graph."""
    dist.require(backend, ranks)
    program = dist.compile(text, *flags, backend=backend)
    command = [*mpirun(), "-n", ranks, dist.build / "test/bin/nccl_client", program]
    env = {"STANDIN_LOG": "log", "STANDIN_SKIP_PTX": "1"} if backend == "standin" else {}
    dist.start(*command, backend=backend, env=env).finish()


def work_of_one_run(dist, rank=0):
    """Also checks that the run neither allocates nor waits for the GPU."""
    log = read_log(dist, rank)
    names = [call.name for call in log]
    calls = log[names.index("#enqueue") + 1 : names.index("#synchronize")]
    assert [call.name for call in calls if not QUEUEING.match(call.name)] == []
    return [call for call in calls if WORK.match(call.name)]


def addresses(dist, role, rank=0):
    return [call.fields["address"] for call in read_log(dist, rank) if call.name == f"#{role}"]


@pytest.mark.parametrize(
    ("shape", "source", "destination", "name"),
    [
        ((64, 64), P, R, "ncclAllReduce"),
        ((64, 64), Layout([2], Partial("avg")), R, "ncclAllReduce"),
        ((64, 64), P, S0, "ncclReduceScatter"),
        ((64, 64), S0, R, "ncclAllGather"),
        ((2, 64), S0, S1, "ncclAlltoAll"),
    ],
)
def test_a_contiguous_collective_is_one_call_on_the_callers_buffers(
    dist, shape, source, destination, name
):
    """However small the scratch is, since NCCL needs none of it."""
    run_client(dist, reshard_program(shape, "f32", (source, destination)), "--max-scratch=4096")
    for rank in range(2):
        [call] = work_of_one_run(dist, rank)
        assert call.name == name
        assert [call.fields["from"]] == addresses(dist, "argument", rank)
        assert [call.fields["to"]] == addresses(dist, "result", rank)


def test_a_contiguous_send_needs_no_copy(dist):
    here, there = (Layout(np.array([rank]), Replicate()) for rank in range(2))
    run_client(dist, reshard_program((64, 64), "f32", (here, there)))
    # The client numbers its processes backwards.
    [send], [receive] = work_of_one_run(dist, 1), work_of_one_run(dist, 0)
    assert (send.name, [send.fields["from"]]) == ("ncclSend", addresses(dist, "argument", 1))
    assert (receive.name, [receive.fields["to"]]) == ("ncclRecv", addresses(dist, "result", 0))


@DEVICES
@pytest.mark.parametrize("shape", [(256, 512), (255, 511)])
def test_a_graph_replays_rounds_on_two_streams(dist, backend, shape):
    text = reshard_program(shape, "f32", (S1, R), (P, S1), (S0, S1))
    run_client(dist, text, "--max-scratch=131072", "--bucket-bytes=1", backend=backend)
    if backend == "standin":
        work = work_of_one_run(dist)
        assert len({call.fields["stream"] for call in work}) == 2
        units = {call.fields["unit"] for call in work if call.name == "cuLaunchKernel"}
        assert units == {"16"} or shape == (255, 511)
        assert not any(call.name.startswith("cublas") for call in read_log(dist))


def test_many_small_tensors_take_few_launches_and_messages(dist):
    run_client(dist, reshard_program((5, 7), "f32", *[(S0, S1)] * 60))
    names = collections.Counter(call.name for call in work_of_one_run(dist))
    assert names["ncclSend"] == names["ncclRecv"] == 1 and names["cuLaunchKernel"] <= 8


@DEVICES
def test_a_graph_holds_a_transfer_that_overlaps_compute(dist, backend):
    text = f"""
        !t = tensor<8x8xf32>
        func.func @main(%p: !t {{dist.layout = {P}}}, %x: !t {{dist.layout = {R}}}) -> (!t, !t) {{
          %sum = dist.reshard %p : !t to {R}
          %y = arith.mulf %x, %x : !t
          %z = linalg.matmul ins(%y, %x : !t, !t) outs(%x : !t) -> !t
          return %sum, %z : !t, !t
        }}"""
    run_client(dist, text, backend=backend)
    if backend == "standin":
        streams = {
            c.fields.get("kernel", c.name): c.fields["stream"] for c in work_of_one_run(dist)
        }
        assert streams["ptx"] == streams["cublasGemmStridedBatchedEx_64"]
        assert streams["ptx"] != streams["ncclAllReduce"]


def test_disjoint_groups_share_a_split_and_keep_their_order(dist):
    mesh = np.array([[3, 0], [1, 2]])
    move = (Layout(mesh, Shard(0), Shard(0)), Layout(mesh, Shard(0), Replicate()))
    x = np.arange(16, dtype=np.float32)
    dist.require("standin")
    program = dist.compile(reshard_program(x.shape, "f32", move), backend="standin")
    flags = ["--input", dist.write("x.npy", x), "--output=y.npy"]
    dist.run(program, *flags, backend="standin", ranks=4, env={"STANDIN_LOG": "log"})
    np.testing.assert_array_equal(dist.load("y.npy"), x)
    for rank, key in enumerate([1, 0, 1, 0]):
        keys = [call.fields["key"] for call in read_log(dist, rank) if call.name == "ncclCommSplit"]
        assert keys == [str(key)]


@DEVICES
def test_the_device_kernels_agree_with_the_host(dist, backend):
    dist.require(backend)
    command = dist.build / "test/bin/moves_test"
    done = dist.start(command, backend=backend, env={"CK_FORK": "no"}).finish(None)
    assert "Failures: 0, Errors: 0" in done.stdout, done.stdout + done.stderr


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("ungrouped", "go in one group"),
        ("count", "calls do not match"),
        ("type", "calls do not match"),
        ("empty", "of nothing"),
        ("order", "calls do not match"),
        ("skipped_split", "split (count"),
        ("one_rank", "on one rank"),
        ("allreduce_overlap", "overlap"),
        ("allgather_overlap", "overlap"),
        ("alltoall_in_place", "overlap"),
        ("host_memory", "not within device memory"),
        ("overrun", "not within device memory"),
        ("in_progress", "still in progress"),
        ("allocation_in_graph", "while a graph is being captured"),
        ("unjoined_stream", "has not rejoined"),
        ("none", ""),
    ],
)
def test_the_standin_notices_a_breach(dist, name, message):
    dist.require("standin")
    job = dist.start(dist.build / "test/bin/nccl_breaches", name, backend="standin")
    assert message in job.finish(status=70 if message else 0).stderr


def free_port():
    """One whose predecessor is left listening, as torchrun's store is. Returns both."""
    while True:
        store = socket.create_server(("127.0.0.1", 0))
        port = store.getsockname()[1] + 1
        with socket.socket() as probe:
            try:
                probe.bind(("127.0.0.1", port))
            except (OSError, OverflowError):
                store.close()
                continue
        return store, port


def torchrun(rank, world=2):
    return {"RANK": str(rank), "WORLD_SIZE": str(world), "LOCAL_RANK": str(world - 1 - rank)}


def srun(rank):
    return {"SLURM_PROCID": str(rank), "SLURM_NTASKS": "2", "SLURM_LOCALID": str(rank)}


def start_ranks(dist, program, envs, *flags, backend="standin"):
    command = dist.run_command(program, *flags, backend=backend)
    return [dist.start(*command, backend=backend, env=env) for env in envs]


def sum_on_two_ranks(dist, envs, *flags, backend="standin"):
    dist.require(backend, 2)
    x = np.arange(8, dtype=np.float32)
    program = dist.compile(allreduce(2, x.shape), backend=backend)
    flags = ["--input", dist.write("x.npy", x), "--output=y.npy", *flags]
    for job in start_ranks(dist, program, envs, *flags, backend=backend):
        job.finish()
    np.testing.assert_array_equal(dist.load("y.npy"), x)


@DEVICES
def test_under_torchrun(dist, backend):
    store, port = free_port()
    common = {"MASTER_ADDR": "localhost", "MASTER_PORT": str(port - 1), "STANDIN_LOG": "log"}
    with store:
        sum_on_two_ranks(dist, [torchrun(rank) | common for rank in (1, 0)], backend=backend)
    if backend == "standin":
        [joined] = [call for call in read_log(dist, 0) if call.name == "ncclCommInitRankConfig"]
        assert (joined.fields["device"], joined.fields["blocking"]) == ("1", "0")


@DEVICES
def test_under_srun_with_a_file_that_an_earlier_job_left(dist, backend):
    stale = b"dist-id1" + b"/stale".ljust(128, b"\0") + b"\1" * 16
    dist.write("meet", stale)
    dist.write("meet.1", stale[:-8])
    sum_on_two_ranks(dist, [srun(0), srun(1)], "--rendezvous=meet", backend=backend)
    assert not [name for name in dist.files() if name.startswith("meet")]


def refusal(dist, env, *flags):
    dist.require("standin")
    program = dist.compile(allreduce(2), backend="standin")
    [job] = start_ranks(dist, program, [env], "--random-inputs", "--output=y.npy", *flags)
    message = job.finish(status=1).stderr
    assert "y.npy" not in dist.files()
    return message


@pytest.mark.parametrize(
    ("env", "flag", "message"),
    [
        ({"STANDIN_DEVICES": "0"}, "--timeout=1", "found no GPU"),
        (torchrun(0, 4) | {"STANDIN_DEVICES": "2"}, "--timeout=1", "local rank 3 has no GPU"),
        (torchrun(0), "--timeout=1", "has no way to reach the others"),
        (torchrun(2), "--timeout=1", "RANK is '2', but must be a number from 0 to 1"),
        ({"RANK": "0"}, "--timeout=1", "WORLD_SIZE is not set"),
        (torchrun(0), "--rendezvous=localhost:http", "the port of the rendezvous is 'http'"),
        (torchrun(0), "--rendezvous=program.mlir", "is not a rendezvous file"),
        (torchrun(1), "--rendezvous=missing/meet", "cannot write the rendezvous file"),
    ],
)
def test_a_bad_launch_is_explained(dist, env, flag, message):
    assert message in refusal(dist, env, flag)


@pytest.mark.parametrize("rank", [0, 1])
@pytest.mark.parametrize("over_tcp", [False, True])
def test_the_rendezvous_names_the_rank_that_never_came(dist, rank, over_tcp):
    store, port = free_port()
    store.close()
    place = f"127.0.0.1:{port}" if over_tcp else "meet"
    message = refusal(dist, torchrun(rank), f"--rendezvous={place}", "--timeout=0.2")
    assert f"rank {rank} waited 0.2 s for rank {1 - rank} in the rendezvous ({place})" in message
    assert not [name for name in dist.files() if name.startswith("meet")]


def test_a_port_that_is_taken(dist):
    store, port = free_port()
    with store:
        assert "cannot listen on" in refusal(
            dist, torchrun(0), f"--rendezvous=127.0.0.1:{port - 1}"
        )


def test_two_ranks_on_one_gpu_are_refused(dist):
    dist.require("standin")
    program = dist.compile(allreduce(2), backend="standin")
    envs = [torchrun(rank) | {"STANDIN_DEVICES": "1"} for rank in range(2)]
    for job in start_ranks(dist, program, envs, "--random-inputs", "--rendezvous=meet"):
        assert "ncclCommInitRankConfig failed" in job.finish(status=1).stderr


def test_a_machine_with_no_driver(dist):
    dist.require("standin")
    if gpu_count():
        pytest.skip("this machine has a GPU")
    command = dist.run_command(dist.compile(allreduce(1)), "--random-inputs", backend="gpu")
    assert re.search("(needs a|found no) GPU", dist.start(*command).finish(status=1).stderr)


def calls_to_fail(log):
    """Every NCCL call, and the first and last of each kind of CUDA call."""
    totals = collections.Counter(call.name for call in log)
    for name, total in totals.items():
        # How often a wait polls varies from run to run.
        polls = "Query" in name or "AsyncError" in name
        numbers = [1] if polls else range(1, total + 1) if "nccl" in name else {1, total}
        yield from (f"{name}:{number}" for number in numbers)


def test_each_call_fails_in_turn(dist):
    """The failing rank says why, its peer ends too, and no rule is broken on the way out."""
    dist.require("standin")
    swapped = np.array([1, 0])
    moves = [(Layout(swapped, Partial()), Layout(swapped, Replicate())), (S1, R), (S0, S1)]
    text = reshard_program((4, 6), "f32", *moves)
    program = dist.compile(text, "--bucket-bytes=1", backend="standin")
    flags = ["--random-inputs", "--rendezvous=meet", "--timeout=20"]
    envs = [torchrun(rank) | {"STANDIN_LOG": "log"} for rank in range(2)]
    for job in start_ranks(dist, program, envs, *flags):
        job.finish()
    log = read_log(dist)
    names = [call.name for call in log]
    before_joining = names[: names.index("ncclCommInitRankConfig") + 1]
    cleans_up = re.compile("Destroy|Finalize|Free|Release|Unload|EventQuery")
    for choice in calls_to_fail(log):
        name = choice.split(":")[0]
        envs = [torchrun(0) | {"STANDIN_FAIL": choice}, torchrun(1)]
        failing, peer = start_ranks(dist, program, envs, *flags)
        message = failing.finish(status=0 if cleans_up.search(name) else 1).stderr
        assert cleans_up.search(name) or re.search("injected failure|out of memory", message), (
            choice
        )
        if name in before_joining or "AsyncError" in name:
            peer.end()  # it may never hear from the other, and would wait out its deadline
        else:
            done = peer.finish(status=None)
            assert done.returncode in (0, 1) and "waited" not in done.stderr, choice
