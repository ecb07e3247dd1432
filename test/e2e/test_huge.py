"""Shards of more than 2^31 elements, which overflow any count held in an int. Needs 10 GiB."""

import numpy as np
import pytest
from oracle import Layout, Partial, Replicate, Shard, reshard_program

COLUMNS = 1 << 20
ROWS = (1 << 11) + 3
FIRST, SECOND = (Layout(np.array([rank]), Replicate()) for rank in (0, 1))
MOVES = {
    "send": (FIRST, SECOND),
    "allreduce": (Layout([2], Partial()), Layout([2], Replicate())),
    "strided": (Layout([2], Shard(1)), SECOND),
}


def rows():
    """No two are equal, and no period divides a power of two."""
    pattern = np.random.default_rng(0).integers(0, 256, COLUMNS + ROWS, np.uint8)
    return (pattern[row : row + COLUMNS] for row in range(ROWS))


@pytest.fixture(scope="module")
def matrix_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("huge") / "x.npy"
    with path.open("wb") as file:
        header = {"descr": "|u1", "fortran_order": False, "shape": (ROWS, COLUMNS)}
        np.lib.format.write_array_header_1_0(file, header)
        file.writelines(rows())
    yield path
    path.unlink()


@pytest.mark.slow
@pytest.mark.parametrize("move", MOVES)
def test_a_huge_shard_moves(dist, backend, move, matrix_file):
    dist.require(backend, 2)
    program = dist.compile(reshard_program((ROWS, COLUMNS), "ui8", MOVES[move]), backend=backend)
    flags = ["--input", matrix_file, "--output=y.npy", "--stats=stats.json", "--steps=1"]
    dist.start_run(program, *flags, "--timeout=1200", backend=backend, ranks=2).finish(seconds=1200)
    y = np.load(dist.folder / "y.npy", mmap_mode="r")
    (dist.folder / "y.npy").unlink()
    assert y.size > 1 << 31
    assert all(np.array_equal(got, row) for got, row in zip(y, rows(), strict=True))
    sent = dist.load("stats.json")["ranks"][0]["sent_bytes"]
    assert sent == (y.size // 2 if move == "strided" else y.size)
