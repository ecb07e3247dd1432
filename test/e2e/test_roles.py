"""Ranks that do the same work share instructions, and regular patterns stay a few instructions."""

import numpy as np
import oracle
import pytest
from oracle import Layout, Partial, Replicate, Shard, reshard_program, tensor_type

SHOW_LOWERING = "--mlir-print-ir-before=dist-reshard-rank"


def count_roles(dist, source):
    done = dist.tool("dist-compile", dist.write("roles.mlir", source), SHOW_LOWERING)
    return done.stderr.count("IR Dump Before")


def weights(moves):
    """A program that takes each (shape, source, destination) from its argument to its result."""
    types = [tensor_type(shape, "i32") for shape, _, _ in moves]
    arguments = [f"%x{i}: {types[i]} {{dist.layout = {m[1]}}}" for i, m in enumerate(moves)]
    results = [f"{types[i]} {{dist.layout = {m[2]}}}" for i, m in enumerate(moves)]
    return f"""func.func @main({", ".join(arguments)}) -> ({", ".join(results)}) {{
      return {", ".join(f"%x{i}" for i in range(len(moves)))} : {", ".join(types)}
    }}"""


def serving(ranks, tp, rows, first=0):
    """A layer's weights from FSDP to DP x TP, whose ranks begin at `first`."""
    fsdp, mesh = Layout([ranks], Shard(0)), np.arange(first, first + ranks).reshape(-1, tp)
    cuts = [((rows, 12), Shard(0)), ((rows, 12), Shard(1)), ((rows,), Replicate())]
    return [(shape, fsdp, Layout(mesh, Replicate(), cut)) for shape, cut in cuts]


def lacking_bytes(moves):
    total = 0
    for shape, source, destination in moves:
        numbered = np.arange(np.prod(shape)).reshape(shape)
        held = source.split(numbered)
        for rank, piece in destination.split(numbered).items():
            total += 4 * np.setdiff1d(piece, held.get(rank, [])).size
    return total


def move_and_check(dist, moves, *flags, backend="local"):
    """Every replica must be right, and the traffic at the bound and as predicted."""
    world = 1 + max(rank for move in moves for side in move[1:] for rank in side.ranks)
    dist.require(backend, world)
    program = dist.compile(weights(moves), "--report=report.json", *flags, backend=backend)
    rng = np.random.default_rng(0)
    inputs = [oracle.random_bits(rng, shape, "i32") for shape, _, _ in moves]
    files = [f"--input={dist.write(f'x{i}.npy', x)}" for i, x in enumerate(inputs)]
    outputs = ["--output-shards=out", "--stats=stats.json"]
    dist.run(program, *files, *outputs, backend=backend, ranks=world)
    for index, (_, _, destination) in enumerate(moves):
        for rank, piece in destination.split(inputs[index]).items():
            np.testing.assert_array_equal(dist.load(f"out/result{index}.rank{rank}.npy"), piece)
    predicted, counted = (dist.load(name)["ranks"] for name in ("report.json", "stats.json"))
    for key in ("sent_bytes", "received_bytes", "ops"):
        assert [row[key] for row in counted] == [row[key] for row in predicted]
    assert sum(row["received_bytes"] for row in counted) == lacking_bytes(moves)
    return counted


@pytest.mark.parametrize(
    ("ranks", "tp", "rows", "first"),
    [
        (32, 4, 64, 0),
        (32, 4, 61, 0),
        (30, 3, 100, 0),
        (32, 2, 8, 0),
        (16, 2, 37, 16),
        (24, 3, 50, 5),
    ],
)
@pytest.mark.parametrize("flag", ["--bucket-bytes=0", "--max-scratch=1048576"])
def test_fsdp_to_serving_is_an_exchange_and_a_gather(dist, ranks, tp, rows, first, flag):
    for row in move_and_check(dist, serving(ranks, tp, rows, first) * 2, flag):
        assert set(row["ops"]) <= {"dist.exchange", "dist.alltoall", "dist.allgather"}
        assert "dist.allgather" in row["ops"] or row["rank"] < first


@pytest.mark.parametrize("copies_first", [True, False])
def test_each_copy_of_a_hybrid_source_gathers_by_itself(dist, copies_first):
    hybrid = Layout([2, 16], Replicate(), Shard(0))
    if not copies_first:
        hybrid = Layout([16, 2], Shard(0), Replicate())
    moves = [((61, 12), hybrid, Layout([16, 2], Replicate(), Shard(1)))]
    assert all("dist.allgather" in row["ops"] for row in move_and_check(dist, moves))


@pytest.mark.parametrize("flag", ["--bucket-bytes=0", "--max-scratch=16384"])
def test_gathers_in_place_on_every_back_end(dist, backend, flag):
    """Even and uneven tiles, dense and strided ones, alone and together in several rounds."""
    by_columns = [
        ((50, width), Layout([8], Shard(1)), Layout([4, 2], Replicate(), Shard(0)))
        for width in (640, 601)
    ]
    moves = serving(8, 2, 1600) + serving(8, 2, 1501) + by_columns
    counted = move_and_check(dist, moves, flag, backend=backend)
    assert all("dist.allgather" in row["ops"] for row in counted)


def test_more_processes_than_meet_directly(dist):
    """Beyond 16, a session's ranks compare their programs and hosts in several steps."""
    move_and_check(dist, serving(19, 1, 40), backend="mpi")


def test_each_ranks_own_file_gives_the_same_traffic(dist):
    source = dist.write("global.mlir", weights(serving(8, 2, 16) + serving(8, 2, 21)))
    for rank in range(8):
        dist.tool("dist-opt", source, f"--dist-lower=cur-rank={rank}", "-o", f"{rank}.mlir")
    dist.tool("dist-compile", *(f"{rank}.mlir" for rank in range(8)), "--report=apart.json")
    dist.tool("dist-compile", source, "--report=shared.json")
    assert dist.load("shared.json") == dist.load("apart.json")


def test_more_ranks_and_layers_add_no_roles(dist):
    assert count_roles(dist, weights(serving(64, 4, 128) * 3)) == 1
    # The last pieces of 125 rows are short or empty.
    assert count_roles(dist, weights(serving(64, 4, 125) * 3)) <= 6


def test_the_file_grows_with_ranks_plus_tensors(dist):
    def size(ranks, layers):
        source = weights(serving(ranks, 4, 512) * layers)
        return dist.compile(source, "--bucket-bytes=0").stat().st_size

    assert size(256, 100) - size(256, 1) <= size(32, 100) - size(32, 1) + 16


def test_collectives_on_many_groups_are_one_role(dist):
    move = Layout([16, 4], Shard(0), Partial()), Layout([16, 4], Shard(0), Replicate())
    assert count_roles(dist, reshard_program((32, 4), "f32", move)) == 1


def test_an_uneven_sum_over_many_ranks_is_one_collective(dist):
    ranks, shape = 256, (700, 2)
    source, target = Layout([ranks], Partial()), Layout([ranks], Shard(0))
    text = reshard_program(shape, "i32", (source, target))
    assert count_roles(dist, text) == 3
    x = np.arange(1400, dtype=np.int32).reshape(shape)
    np.testing.assert_array_equal(dist.evaluate(text, [x])[0], x)
    rows = dist.load("stats.json")["ranks"]
    assert all(row["ops"] == {"dist.reduce_scatter": 1} for row in rows)
    assert sum(row["received_bytes"] for row in rows) == (ranks - 1) * x.nbytes


ROW_NUMBERS = """
#mesh = #dist.mesh<[dp = 4, tp = 2]>
#tiles = #dist.layout<#mesh, [shard(0), shard(1)]>
#all = affine_map<(i, j) -> (i, j)>
func.func @main(%x: tensor<8x6xi64> {dist.layout = #tiles}) -> tensor<8x6xi64> {
  %y = linalg.generic {indexing_maps = [#all], iterator_types = ["parallel", "parallel"]}
      outs(%x : tensor<8x6xi64>) {
  ^bb0(%old: i64):
    %index = linalg.index DIM : index
    %number = arith.index_cast %index : index to i64
    %new = arith.addi %old, %number : i64
    linalg.yield %new : i64
  } -> tensor<8x6xi64>
  return %y : tensor<8x6xi64>
}"""


@pytest.mark.parametrize(("dim", "roles"), [(0, 4), (1, 2)])
def test_only_the_axes_whose_positions_an_op_reads_part_ranks(dist, dim, roles):
    source = ROW_NUMBERS.replace("DIM", str(dim))
    assert count_roles(dist, source) == roles
    (got,) = dist.evaluate(source, [np.ones((8, 6), np.int64)])
    np.testing.assert_array_equal(got, 1 + np.indices((8, 6))[dim])


def test_equal_reshards_of_unlike_views_keep_their_own_strides(dist):
    source = """
    #mesh = #dist.mesh<[x = 3]>
    #rows = #dist.layout<#mesh, [shard(0)]>
    #columns = #dist.layout<#mesh, [shard(1)]>
    !t = tensor<7x7xi32>
    func.func @main(%a: !t {dist.layout = #rows}, %b: !t {dist.layout = #columns}) -> (!t, !t) {
      %0 = dist.reshard %a : !t to #columns
      %empty = tensor.empty() : !t
      %turned = linalg.transpose ins(%b : !t) outs(%empty : !t) permutation = [1, 0]
      %pinned = dist.shard_tensor %turned : !t to #rows
      %held = dist.barrier %pinned : !t
      %1 = dist.reshard %held : !t to #columns
      return %0, %1 : !t, !t
    }"""
    a, b = np.arange(98, dtype=np.int32).reshape(2, 7, 7)
    got = dist.evaluate(source, [a, b], "--bucket-bytes=0", results=2)
    np.testing.assert_array_equal(got, [a, b.T])
