"""A program with too many routes is refused before any rank is lowered, and the advice works."""

import re

import numpy as np
from oracle import Layout, Partial, Replicate, Shard, tensor_type

SHOW_LOWERING = "--mlir-print-ir-before=dist-reshard-rank"


def moves(shapes, source, destination):
    types = [tensor_type(shape, "bf16") for shape in shapes]
    arguments = ", ".join(f"%x{i}: {t} {{dist.layout = #from}}" for i, t in enumerate(types))
    results = ", ".join(f"{t} {{dist.layout = #to}}" for t in types)
    return f"""#from = {source}
    #to = {destination}
    func.func @main({arguments}) -> ({results}) {{
      return {", ".join(f"%x{i}" for i in range(len(types)))} : {", ".join(types)}
    }}"""


def rows_to_columns(shapes, ranks, readers=None):
    return moves(shapes, Layout([ranks], Shard(0)), Layout([readers or ranks], Shard(1)))


def first_line(dist, source, *flags):
    """An accepted program may take gigabytes, so this stops when its first rank is lowered."""
    path = dist.write("program.mlir", source)
    job = dist.start(dist.bin / "dist-compile", path, SHOW_LOWERING, *flags)
    line = job.process.stderr.readline().decode()
    job.end()
    return line


def advice(dist, source, *flags):
    line = first_line(dist, source, *flags)
    assert "are over the limit of" in line
    return line.strip().partition("; ")[2]


def assert_accepted(dist, source):
    assert "IR Dump Before" in first_line(dist, source)


def test_a_part_of_the_tensors_fits(dist):
    shapes = [(999, 1999 + 1000 * number) for number in range(20)]
    text = advice(dist, rows_to_columns(shapes, 1000), "--bucket-bytes=0")
    count = int(re.search(r"compile at most (\d+) of its 20 resharded tensors", text)[1])
    assert_accepted(dist, rows_to_columns(shapes[:count], 1000))
    advice(dist, rows_to_columns(shapes[: count + 2], 1000))


def test_equal_buckets_count_once(dist):
    dist.compile(rows_to_columns([(199, 399)] * 1000, 200), "--bucket-bytes=0")


def test_equal_buckets_count_for_each_role(dist):
    """The ranks' slices of a whole tensor differ, so no two share their instructions."""
    whole, rows = (Layout([200], placement) for placement in (Replicate(), Shard(0)))
    source = rows_to_columns([(199, 399)] * 1000, 200).replace("#from}", f"{whole}}}", 1)
    assert "at most" in advice(dist, source.replace("#to}", f"{rows}}}", 1), "--bucket-bytes=0")


def test_small_tensors_fit_without_buckets(dist):
    source = rows_to_columns([(1000, 1000)] * 20, 1000)
    flag = re.match(r"give (--\S+),", advice(dist, source))[1]
    dist.compile(source, flag)


def test_grown_dims_fit(dist):
    text = advice(dist, rows_to_columns([(999, 1999)] * 20, 1000))
    flag, rows, columns = re.match(r"give (\S+) and grow .* to tensor<(\d+)x(\d+)x", text).groups()
    dist.compile(rows_to_columns([(int(rows), int(columns))] * 20, 1000), flag)
    uneven = rows_to_columns([(999, 1999 - number) for number in range(20)], 1000)
    assert advice(dist, uneven, flag).startswith("grow sharded dims")


def test_one_tensor_fits_on_fewer_ranks(dist):
    shapes = [(81920, 81920)]
    text = advice(dist, rows_to_columns(shapes, 8192, 4096))
    ranks = int(re.fullmatch(r"put each .* on meshes of at most (\d+) ranks", text)[1])
    apart = Layout(np.arange(ranks, 2 * ranks), Shard(1))
    assert_accepted(dist, moves(shapes, Layout([ranks], Shard(0)), apart))


def test_ranks_with_empty_pieces_hide_nothing(dist):
    assert "at most" in advice(dist, rows_to_columns([(500, 500)] * 100, 4096))


def test_padded_collectives_take_no_routes(dist):
    """Reductions to uneven shards that cannot be padded are over the limit."""
    terms, whole = (Layout([1000], placement) for placement in (Partial(), Replicate()))
    shapes = [(1999, 2)] * 40
    advice(dist, moves(shapes, terms, Layout([1000], Shard(0, split=2))))
    assert_accepted(dist, moves(shapes, terms, Layout([1000], Shard(0))))
    source = moves(shapes, terms, whole).replace("= #to}", '= #to, dist.fsdp = "x"}')
    assert_accepted(dist, source)
