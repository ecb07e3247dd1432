"""No hang and no race on a GPU: stalled peers, live graphs, every stream, and staggered exchanges.

test/nccl/nccl_hazards.c has the cases. Its stalled rank outlives the other, so a wait with no
deadline hangs the test.
"""

import itertools
import random
import re

import gpurun
import numpy as np
import pytest

pytestmark = pytest.mark.parametrize("backend", ["standin", "gpu"])

T = "tensor<1024xf32>"
SEND_THEN_SUM = [
    f"%w = dist.recv from 1 : {T}\n%y = dist.allreduce_sum %w group GROUP : {T}",
    f"dist.send %x to 0 : {T}\n%y = dist.allreduce_sum %x group GROUP : {T}",
]
GATHER_THEN_MATMUL = f"""%g = dist.allgather %x tiles [2] group [0, 1] : {T} -> tensor<2048xf32>
    %a = tensor.expand_shape %g [[0, 1]] output_shape [32, 64]
        : tensor<2048xf32> into tensor<32x64xf32>
    %b = tensor.expand_shape %g [[0, 1]] output_shape [64, 32]
        : tensor<2048xf32> into tensor<64x32xf32>
    %z = arith.constant dense<0.0> : tensor<32x32xf32>
    %m = linalg.matmul ins(%a, %b : tensor<32x64xf32>, tensor<64x32xf32>)
        outs(%z : tensor<32x32xf32>) -> tensor<32x32xf32>
    %y = tensor.collapse_shape %m [[0, 1]] : tensor<32x32xf32> into {T}"""
PROGRAMS = {
    "world": [body.replace("GROUP", "[0, 1]") for body in SEND_THEN_SUM],
    "subgroup": [body.replace("GROUP", "[1, 0]") for body in SEND_THEN_SUM],
    "matmul": [GATHER_THEN_MATMUL] * 2,
}


def compile_ranks(dist, bodies, argument=T, results=None):
    """Each body makes %y of %x."""
    files = []
    for rank, (body, result) in enumerate(zip(bodies, results or [T] * len(bodies), strict=True)):
        text = f"""module attributes {{dist.rank = {rank}, dist.world = {len(bodies)}}} {{
            func.func @main(%x: {argument}) -> {result} {{
            {body}
            return %y : {result}
            }}}}"""
        files.append(dist.write(f"rank{rank}.mlir", text))
    dist.tool("dist-compile", *files, "--target=cuda", "-o", "program.distprog")
    return dist.folder / "program.distprog"


def run_case(dist, backend, program, case, timeout, env=None):
    dist.require(backend, 2)
    path = compile_ranks(dist, PROGRAMS[program])
    command = [*gpurun.command_for(2), dist.build / "test/bin/nccl_hazards", path, case, timeout]
    env = {"STANDIN_SKIP_PTX": "1", "STANDIN_DEVICES": "1"} | (env or {})
    printed = dist.start(*command, backend=backend, env=env).finish(seconds=120).stdout
    print(f"{program} {case}, with a timeout of {timeout} s:\n{printed}")
    assert "ended after" in printed
    return printed


IN_A_TRANSFER = r"for rank 1 in dist\.\w+ \(.*rank0\.mlir:\d"


@pytest.mark.parametrize(
    ("program", "case", "message"),
    [
        ("subgroup", "stall", r"for rank 1 in dist\.recv \(.*rank0\.mlir:3"),
        ("subgroup", "stall_first", IN_A_TRANSFER),
        ("subgroup", "stall_replay", r"for rank 1 in dist\.recv \(.*rank0\.mlir:3"),
        ("matmul", "stall_first", r"for rank 1 in dist\.allgather"),
        ("world", "stall_full_queue", IN_A_TRANSFER),
        ("world", "graph_stall", "for the other ranks in the work queued on its GPU"),
        ("world", "stall_free", "for the other ranks in the work queued on its GPU"),
        ("world", "stall_read", r"a copy from the GPU[\s\S]*the session has failed"),
        ("world", "stall_destroy", None),
        ("world", "stall_split", "in the creation of a session"),
        ("world", "stall_nonblocking_split", "in the creation of a session"),
        ("world", "stall_neighbour", IN_A_TRANSFER + r"[\s\S]*the session was aborted"),
    ],
)
def test_a_stalled_peer_ends_at_the_timeout(dist, backend, program, case, message):
    # Real communicators take seconds to make, and that has the same deadline.
    timeout = 10 if backend == "gpu" else 2
    printed = run_case(dist, backend, program, case, timeout)
    assert not message or re.match(f"rank 0 waited {timeout} s .*{message}", printed), printed


def test_cancelling_frees_a_blocked_launch(dist, backend):
    assert "cancelled" in run_case(dist, backend, "world", "cancel_full_queue", 1000)


@pytest.mark.parametrize("case", ["death", "death_in_replay"])
def test_a_dead_peer_ends_the_queueing_at_once(dist, backend, case):
    assert "failed on rank 0 in dist." in run_case(dist, backend, "world", case, 1000)


def test_a_live_graph_does_not_hold_up_destruction(dist, backend):
    run_case(dist, backend, "world", "graph_alive", 1000)


@pytest.mark.parametrize("blocking", ["1", "0"])
@pytest.mark.parametrize("stream", ["own", "per_thread", "legacy", "null"])
def test_a_run_is_ordered_with_its_stream(dist, backend, stream, blocking):
    run_case(dist, backend, "subgroup", f"{stream}_stream", 60, {"NCCL_COMM_BLOCKING": blocking})


def test_fixed_buffers_cannot_be_bound_anew(dist, backend):
    printed = run_case(dist, backend, "world", "rebind_fixed", 60)
    assert "rank 0's buffer for argument 0 cannot change after the first run" in printed


def test_one_rank_alone_does_not_capture(dist, backend):
    run_case(dist, backend, "world", "fixed_on_one_rank", 60)


WIDTH = 300
BARRIER = None


def rows(count):
    return f"tensor<{count}x{WIDTH}xf32>"


def staggered_body(rank, world, ops, messages):
    """Each op is BARRIER or an exchange of some messages, and message n is row n of its sender's
    argument. The result is the rank's argument, and then the rows that it receives."""
    whole = rows(len(messages))
    lines, parts = [], {"%x": len(messages)}
    for i, op in enumerate(ops):
        if op is BARRIER:
            lines.append(f"%r{i} = dist.allreduce_max %x group {list(range(world))} : {whole}")
            continue
        routes, received = [], 0
        for number in op:
            sender, receiver = messages[number]
            if sender == rank:
                ends = f"read 0 at [{number}, 0], to [{receiver}]"
            else:
                ends, received = f"from [{sender}], write 0 at [{received}, 0]", received + 1
            routes.append(f"#dist.route<size [1, {WIDTH}], {ends}>")
        exchange = f"dist.exchange %x [{', '.join(routes)}] : ({whole}) ->"
        lines.append(f"%r{i} = {exchange} {rows(received)}" if received else f"{exchange} ()")
        parts |= {f"%r{i}": received} if received else {}
    starts = itertools.accumulate(parts.values(), initial=0)
    routes = [
        f"#dist.route<size [{count}, {WIDTH}], read {i} at [0, 0], write 0 at [{next(starts)}, 0]>"
        for i, count in enumerate(parts.values())
    ]
    types, result = ", ".join(map(rows, parts.values())), rows(sum(parts.values()))
    copy = f"dist.local_copy {', '.join(parts)} [{', '.join(routes)}]"
    lines.append(f"%y = {copy} : ({types}) -> {result}")
    return "\n".join(lines), result


def check_staggered(dist, backend, messages, ops_of_ranks):
    world = len(ops_of_ranks)
    dist.require(backend, world)
    bodies = [staggered_body(rank, world, ops, messages) for rank, ops in enumerate(ops_of_ranks)]
    texts, results = zip(*bodies, strict=True)
    program = compile_ranks(dist, texts, rows(len(messages)), results)
    xs = np.random.default_rng(0).random((world, len(messages), WIDTH), np.float32)
    for rank, x in enumerate(xs):
        dist.write(f"arg0.rank{rank}.npy", x)
    flags = ["--input-shards=.", "--output-shards=.", "--repeat=2", "--timeout=60"]
    command = dist.run_command(program, *flags, backend=backend)
    dist.start(*gpurun.command_for(world), *command, backend=backend).finish()
    for rank, ops in enumerate(ops_of_ranks):
        numbers = [n for op in ops for n in op or [] if messages[n][1] == rank]
        expected = [*xs[rank], *(xs[messages[n][0], n] for n in numbers)]
        np.testing.assert_array_equal(dist.load(f"result0.rank{rank}.npy"), expected)


THERE, BACK = (0, 1), (1, 0)


@pytest.mark.parametrize(
    ("messages", "ops_of_ranks"),
    [
        ([THERE, BACK], [[[0, 1]], [[0], [1]]]),
        ([THERE, BACK], [[[0, 1]], [[1], [0]]]),
        ([THERE, BACK, THERE, THERE, BACK], [[[0], [1], [2, 3, 4]], [[0], [1], [2], [3], [4]]]),
        ([(1, 0), (2, 1), (2, 0)], [[[0, 2]], [[1], [0]], [[2], [1]]]),
    ],
    ids=["swap", "swap backwards", "pair", "through a third rank"],
)
def test_a_staggered_exchange_runs(dist, backend, messages, ops_of_ranks):
    check_staggered(dist, backend, messages, ops_of_ranks)


@pytest.mark.parametrize("seed", range(8))
def test_random_staggered_programs(dist, backend, seed):
    """All take the messages and barriers in one order, but each cuts them into ops as it likes."""
    rng, world = random.Random(seed), 2 + seed % 3
    messages = [BARRIER if rng.random() < 0.07 else rng.sample(range(world), 2) for _ in range(40)]
    ops_of_ranks = []
    for rank in range(world):
        ops = []
        for number, message in enumerate(messages):
            if message is BARRIER:
                ops.append(BARRIER)
            elif rank in message and ops and ops[-1] and rng.random() < 0.6:
                ops[-1].append(number)
            elif rank in message:
                ops.append([number])
        # Only the messages from one rank to another must keep their order within an op.
        channels = [(a, b) for a in range(world) for b in range(world)]
        for op in filter(None, ops):
            rng.shuffle(channels)
            op.sort(key=lambda number: channels.index(tuple(messages[number])))
        ops_of_ranks.append(ops)
    check_staggered(dist, backend, messages, ops_of_ranks)
