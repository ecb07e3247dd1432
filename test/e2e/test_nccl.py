"""The nccl back end's calls, graphs, kernels and figures.

Tests that read the call log need the stand-in; the others also run on GPUs.
"""

import collections
import re

import gpurun
import ml_dtypes
import numpy as np
import pytest
from nccl_log import calls_named, read_log
from oracle import Layout, Partial, Replicate, Shard, reshard_program
from programs import allreduce

DEVICES = pytest.mark.parametrize("backend", ["standin", "gpu"])
P, R, S0, S1 = (Layout([2], p) for p in (Partial(), Replicate(), Shard(0), Shard(1)))

# Everything that may happen between the start of a first run and its final wait.
QUEUEING = re.compile(
    r"nccl(Group|Send|Recv|All|Reduce|Broadcast|CommGetAsyncError)"
    r"|cu(LaunchKernel|EventRecord|StreamWaitEvent|StreamIsCapturing|MemGetInfo|blasGemm)"
)
WORK = re.compile(r"nccl(Send|Recv|All|Reduce|Broadcast)|cu(LaunchKernel|GraphLaunch|blasGemm)")


def run_client(dist, text, *flags, backend="standin", fixed=False, env=None):
    """Runs test/nccl/nccl_client.c, which also replays the program as CUDA graphs."""
    dist.require(backend, 2)
    program = dist.compile(text, *flags, backend=backend)
    command = [*gpurun.command_for(2), dist.build / "test/bin/nccl_client", program]
    logged = {"STANDIN_LOG": "log", "STANDIN_SKIP_PTX": "1"} if backend == "standin" else {}
    dist.start(*command, *["fixed"] * fixed, backend=backend, env=logged | (env or {})).finish()


def calls_of_run(dist, number, rank=0):
    log = read_log(dist, rank)
    starts, ends = (
        [i for i, call in enumerate(log) if call.name == name]
        for name in ("#enqueue", "#synchronize")
    )
    return log[starts[number] + 1 : ends[number]]


def work_in(calls):
    return [c for c in calls if WORK.match(c.name) and c.fields.get("kernel") != "distrt_address"]


def work_of_one_run(dist, rank=0):
    """Also checks that the run neither allocates nor waits for the GPU."""
    calls = calls_of_run(dist, 0, rank)
    assert [call.name for call in calls if not QUEUEING.match(call.name)] == []
    return work_in(calls)


def addresses(dist, role, rank=0):
    return [call["address"] for call in calls_named(dist, f"#{role}", rank)]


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
@pytest.mark.parametrize("fixed", [False, True])
@pytest.mark.parametrize("shape", [(256, 512), (255, 511)])
def test_a_graph_replays_rounds_on_two_streams(dist, backend, shape, fixed):
    text = reshard_program(shape, "f32", (S1, R), (P, S1), (S0, S1))
    run_client(dist, text, "--max-scratch=131072", "--bucket-bytes=1", backend=backend, fixed=fixed)
    if backend == "standin":
        work = work_of_one_run(dist)
        assert len({call.fields["stream"] for call in work}) == 2
        assert not any(call.name.startswith("cublas") for call in read_log(dist))


def test_many_small_tensors_take_few_launches_and_messages(dist):
    run_client(dist, reshard_program((5, 7), "f32", *[(S0, S1)] * 600))
    names = collections.Counter(call.name for call in work_of_one_run(dist))
    assert names["ncclSend"] == names["ncclRecv"] == 1 and names["cuLaunchKernel"] <= 3


@DEVICES
def test_copies_that_depend_on_each_other_do_not_share_a_launch(dist, backend):
    """The nth turns its input by n elements. The third reuses the memory that the second reads."""
    t = "tensor<1000xf32>"
    steps = {"a": "x", "b": "a", "c": "x", "d": "c", "e": "d"}
    copies = [
        f"""%{y} = dist.local_copy %{x} [
            #dist.route<size [{1000 - n}], read 0 at [{n}], write 0 at [0]>,
            #dist.route<size [{n}], read 0 at [0], write 0 at [{1000 - n}]>] : ({t}) -> {t}"""
        for n, (y, x) in enumerate(steps.items(), 1)
    ]
    text = f"""module attributes {{dist.rank = 0, dist.world = 1}} {{
        func.func @main(%x: {t}) -> ({t}, {t}) {{
          {chr(10).join(copies)}
          return %b, %e : {t}, {t}
        }}}}"""
    dist.require(backend)
    x = np.arange(1000, dtype=np.float32)
    dist.write("arg0.rank0.npy", x)
    flags = ["--input-shards=.", "--output-shards=."]
    dist.run(dist.compile(text, backend=backend), *flags, backend=backend)
    for result, turns in enumerate([1 + 2, 3 + 4 + 5]):
        np.testing.assert_array_equal(dist.load(f"result{result}.rank0.npy"), np.roll(x, -turns))


def test_one_launch_cuts_hundreds_of_tensors(dist):
    run_client(dist, reshard_program((64, 126), "bf16", *[(R, S1)] * 256))
    [launch] = work_of_one_run(dist)
    assert (launch.fields["kernel"], launch.fields["moves"]) == ("distrt_copy", "256")


CHAIN = f"""
    !t = tensor<8x8xf32>
    func.func @main(%p: !t {{dist.layout = {P}}}) -> !t {{
      %x = dist.reshard %p : !t to {R}
      %y = arith.mulf %x, %x : !t
      %z = linalg.matmul ins(%y, %x : !t, !t) outs(%x : !t) -> !t
      return %z : !t
    }}"""


@pytest.mark.parametrize(
    ("fixed", "expected"), [(False, ["ncclAllReduce", "cuGraphLaunch"]), (True, ["cuGraphLaunch"])]
)
def test_a_run_with_the_same_buffers_is_replayed(dist, fixed, expected):
    run_client(dist, CHAIN, fixed=fixed)
    calls = calls_of_run(dist, 2)
    assert [call.name for call in work_in(calls)] == expected
    assert len(calls) <= 5


def test_a_spoilt_capture_is_played_directly(dist):
    run_client(dist, CHAIN, env={"STANDIN_FAIL": "cuStreamEndCapture:1"})
    assert [c.name for c in work_in(calls_of_run(dist, 2))] == [
        c.name for c in work_of_one_run(dist)
    ]


def test_dist_run_replays_its_steps_as_a_graph(dist):
    dist.require("standin")
    program = dist.compile(allreduce(2), backend="standin")
    flags = ["--random-inputs", "--steps=10", "--output=y.npy"]
    dist.run(program, *flags, backend="standin", ranks=2, env={"STANDIN_LOG": "log"})
    names = collections.Counter(call.name for call in read_log(dist))
    assert (names["ncclAllReduce"], names["cuGraphLaunch"]) == (2, 9)


@DEVICES
def test_a_transfer_follows_one_that_overlaps_compute(dist, backend):
    """The second is on the main stream, and shares the first's communicator and staging."""
    text = f"""
        !t = tensor<8x8xf32>
        func.func @main(%a: !t {{dist.layout = {S1}}}, %x: !t {{dist.layout = {S1}}}) -> (!t, !t) {{
          %first = dist.reshard %a : !t to {R}
          %y = arith.mulf %x, %x : !t
          %second = dist.reshard %y : !t to {R}
          return %first, %second : !t, !t
        }}"""
    run_client(dist, text, "--bucket-bytes=1", backend=backend)
    if backend == "standin":
        work = work_of_one_run(dist)
        first, second = (c.fields["stream"] for c in work if c.name == "ncclAllGather")
        assert [c.fields["stream"] for c in work if c.fields.get("kernel") == "ptx"] == [second]
        assert first != second


@DEVICES
@pytest.mark.parametrize("fixed", [False, True])
def test_nonblocking_communicators_work_too(dist, backend, fixed):
    text = reshard_program((5, 7), "f32", (P, R), (S0, S1))
    run_client(dist, text, backend=backend, fixed=fixed, env={"NCCL_COMM_BLOCKING": "0"})


@pytest.mark.parametrize(
    ("shape", "moves", "registered"),
    [
        ((1024, 1024), [(S1, R)], True),
        ((64, 64), [(S1, R)], False),
        ((1024, 1024), [(S1, R), (S0, S1)], False),
    ],
    ids=["collective", "small", "also sent"],
)
def test_staging_is_registered_where_all_ranks_can(dist, shape, moves, registered):
    run_client(dist, reshard_program(shape, "f32", *moves), "--bucket-bytes=1", fixed=True)
    assert [len(calls_named(dist, "ncclCommRegister", r)) for r in range(2)] == [registered] * 2


@DEVICES
@pytest.mark.parametrize(("element", "dtype"), [("bf16", ml_dtypes.bfloat16), ("f16", np.float16)])
@pytest.mark.parametrize("placement", [Replicate(), Shard(0)])
def test_an_average_of_three_has_no_bias(dist, backend, element, dtype, placement):
    """In bf16 all the sums are exact. In f16 some overflow, though no average does."""
    dist.require(backend, 3)
    x = np.arange(1, 85) * (1 if element == "bf16" else 512)
    source, destination = Layout([3], Partial("avg")), Layout([3], placement)
    program = dist.compile(
        reshard_program(x.shape, element, (source, destination)), backend=backend
    )
    for rank in range(3):
        dist.write(f"arg0.rank{rank}.npy", x.astype(dtype))
    dist.run(program, "--input-shards=.", "--output=y.npy", backend=backend, ranks=3)
    np.testing.assert_array_equal(dist.load("y.npy").astype(np.float32), x)


@DEVICES
def test_stats_count_what_nccl_holds(dist, backend):
    """The stand-in's communicators take 40 MiB each, unless they share it."""
    dist.require(backend, 2)
    swapped = Layout(np.array([1, 0]), Shard(1)), Layout(np.array([1, 0]), Replicate())
    x = np.ones((1024, 1024), np.float32)
    dist.evaluate(reshard_program(x.shape, "f32", swapped), [x], backend=backend, ranks=2)
    held = [rank["library_bytes"] >> 20 for rank in dist.load("stats.json")["ranks"]]
    assert held == [44, 44] if backend == "standin" else min(held) > 4


def test_a_trace_shows_when_work_ran(dist):
    """The stand-in runs nothing while the host queues, and a replay queues all with one call."""
    dist.require("standin")
    text = reshard_program((2048, 1024), "f32", (S1, R), (P, R))
    x = np.ones((2048, 1024), np.float32)
    flags = ["--trace=trace.json"]
    dist.evaluate(text, [x, x], "--bucket-bytes=1", run_flags=flags, backend="standin", ranks=2)
    events = [e for e in dist.load("trace.json")["traceEvents"] if e.get("ph") == "X"]
    first, second = (e for e in events if e["pid"] == events[0]["pid"] and e["cat"] == "transfer")
    call = dist.load("stats.json")["median_us"]
    assert 0 <= first["ts"] < first["ts"] + first["dur"] <= second["ts"] + 1
    assert first["dur"] + second["dur"] > call / 2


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
        [split] = calls_named(dist, "ncclCommSplit", rank)
        assert (split["key"], split["shares"]) == (str(key), "1")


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
        ("unlike_groups", "calls do not match"),
        ("unordered_streams", "no stream or event orders"),
        ("captured_alone", "calls do not match"),
        ("registered_alone", "calls do not match"),
        ("none", ""),
    ],
)
def test_the_standin_notices_a_breach(dist, name, message):
    dist.require("standin")
    job = dist.start(dist.build / "test/bin/nccl_breaches", name, backend="standin")
    assert message in job.finish(status=70 if message else 0, seconds=60).stderr
