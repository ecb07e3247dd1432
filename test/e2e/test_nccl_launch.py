"""How the nccl back end finds its place in a job, and what it says when a call fails."""

import collections
import re
import socket

import gpurun
import numpy as np
import pytest
from harness import gpu_count, wait_until
from nccl_log import calls_named, read_log
from oracle import Layout, Partial, Replicate, Shard, reshard_program
from programs import allreduce

DEVICES = pytest.mark.parametrize("backend", ["standin", "gpu"])
R, S0, S1 = (Layout([2], p) for p in (Replicate(), Shard(0), Shard(1)))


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


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def torchrun(rank, world=2):
    return {"RANK": str(rank), "WORLD_SIZE": str(world), "LOCAL_RANK": str(world - 1 - rank)}


def srun(rank):
    return {"SLURM_PROCID": str(rank), "SLURM_NTASKS": "2", "SLURM_LOCALID": str(rank)}


def start_ranks(dist, program, envs, *flags, backend="standin"):
    command = dist.run_command(program, *flags, backend=backend)
    if backend == "gpu" and gpu_count() == 1:
        envs = [env | gpurun.sharing_environment(host) for host, env in enumerate(envs)]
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
        [joined] = calls_named(dist, "ncclCommInitRankConfig")
        assert (joined["device"], joined["blocking"]) == ("1", "1")


def test_a_neighbour_on_the_next_port_is_told_nothing(dist):
    store, port = free_port()
    common = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(port - 1)}
    with store, socket.create_server(("127.0.0.1", port)) as neighbour:
        sum_on_two_ranks(dist, [torchrun(rank) | common for rank in (1, 0)])
        with neighbour.accept()[0] as visitor:
            assert visitor.recv(1) == b""


def test_two_jobs_that_want_one_port_keep_apart(dist):
    """The first job's rank 0 holds the port, and its rank 1 comes only after the second job."""
    dist.require("standin")
    store, port = free_port()
    store.close()
    first = dist.compile(allreduce(2, (3,)), backend="standin", name="first")
    flags = ["--random-inputs", f"--rendezvous=127.0.0.1:{port}"]
    [waiting] = start_ranks(dist, first, [torchrun(0)], *flags)
    wait_until(lambda: is_listening(port), "the first job to listen")
    common = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(port - 1)}
    sum_on_two_ranks(dist, [torchrun(rank) | common for rank in (1, 0)])
    for job in [*start_ranks(dist, first, [torchrun(1)], *flags), waiting]:
        job.finish()


def test_under_paddle_under_srun(dist):
    store, port = free_port()
    common = {"PADDLE_MASTER": f"127.0.0.1:{port - 1}", "PADDLE_TRAINERS_NUM": "2"}
    common |= {"STANDIN_LOG": "log", "SLURM_PROCID": "0", "SLURM_NTASKS": "1", "SLURM_LOCALID": "0"}
    places = [{"PADDLE_TRAINER_ID": str(r), "FLAGS_selected_gpus": f"{r + 5}"} for r in range(2)]
    with store:
        sum_on_two_ranks(dist, [place | common for place in places])
    joined = {(c["rank"], c["device"]) for c in calls_named(dist, "ncclCommInitRankConfig")}
    assert joined == {("0", "5"), ("1", "6")}


@pytest.mark.parametrize("step", [{}, {"SLURM_STEP_ID": "4294967290"}], ids=["sbatch", "salloc"])
def test_a_slurm_shell_is_a_world_of_one(dist, step):
    env = srun(0) | {"SLURM_JOB_ID": "7"} | step
    flags = ["--rendezvous=meet", "--timeout=0.2"]
    assert "this job has 1 process" in refusal(dist, env, *flags)
    assert "in the rendezvous" in refusal(dist, env | {"SLURM_STEP_ID": "0"}, *flags)


@pytest.mark.parametrize(("cards", "devices"), [(1, "000"), (2, "010"), (8, "012")])
def test_gpurun_shares_cards_only_when_it_must(dist, cards, devices):
    dist.require("standin")
    program = dist.compile(allreduce(3), backend="standin")
    command = dist.run_command(program, "--random-inputs", backend="standin")
    env = {"STANDIN_DEVICES": str(cards), "STANDIN_LOG": "log"}
    dist.start(*gpurun.command_for(3), *command, backend="standin", env=env).finish()
    joined = [calls_named(dist, "ncclCommInitRankConfig", rank)[0] for rank in range(3)]
    assert "".join(call["device"] for call in joined) == devices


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
    flags = ["--random-inputs", "--rendezvous=meet", "--timeout=20", "--repeat=2"]
    envs = [torchrun(rank) | {"STANDIN_LOG": "log"} for rank in range(2)]
    for job in start_ranks(dist, program, envs, *flags):
        job.finish()
    log = read_log(dist)
    names = [call.name for call in log]
    before_joining = names[: names.index("ncclCommInitRankConfig") + 1]
    cleans_up = re.compile("Destroy|Finalize|Free|Release|Unload|MemGetInfo")
    for choice in calls_to_fail(log):
        name = choice.split(":")[0]
        envs = [torchrun(0) | {"STANDIN_FAIL": choice}, torchrun(1)]
        failing, peer = start_ranks(dist, program, envs, *flags)
        done = failing.finish(status=None)
        # An event is queried either to wait for it, or only to name the op in a timeout.
        harmless = cleans_up.search(name) or (name == "cuEventQuery" and not done.stderr)
        assert done.returncode == (0 if harmless else 1), (choice, done.stderr)
        assert harmless or re.search("injected failure|out of memory", done.stderr), choice
        if name in before_joining or "AsyncError" in name:
            peer.end()  # it may never hear from the other, and would wait out its deadline
        else:
            done = peer.finish(status=None)
            assert done.returncode in (0, 1) and "waited" not in done.stderr, choice
