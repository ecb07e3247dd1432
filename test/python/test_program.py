import os
import subprocess
import sys

import distrt
import ml_dtypes
import numpy as np
import pytest
import torch
from ranks import mesh_of, numbers, on_ranks, same_bits
from torch.distributed.tensor import DTensor, Partial, Replicate, Shard, distribute_tensor
from torch.distributed.tensor.placement_types import _StridedShard

STEP = """
#mesh = #dist.mesh<[x = 2]>
func.func @main(
    %w: tensor<5x4xTYPE> {dist.name = "w", dist.layout = #dist.layout<#mesh, [shard(0)]>},
    %g: tensor<5x4xTYPE> {dist.layout = #dist.layout<#mesh, [partial(sum)]>})
    -> (tensor<5x4xTYPE> {dist.updates = 0},
        tensor<5x4xTYPE> {dist.layout = #dist.layout<#mesh, [replicate]>}) {
  %next = arith.subf %w, %g : tensor<5x4xTYPE>
  return %next, %next : tensor<5x4xTYPE>, tensor<5x4xTYPE>
}"""


@pytest.fixture(scope="module")
def step():
    return distrt.compile(STEP.replace("TYPE", "f32"))


@on_ranks(2)
def test_each_process_steps_its_piece_in_place(rank, step):
    w, g = numbers(5, 4), numbers(2, 5, 4, seed=1)
    mine, out = w.chunk(2)[rank].clone(), torch.zeros(5, 4)
    with distrt.Program(step, torch.distributed.group.WORLD) as program:
        assert program.ranks == range(rank, rank + 1)
        same_bits(program.run(mine, g[rank])[1], w - g.sum(0))
        results = program.run(mine, g[rank], out=[None, out])
        assert program.stats[0]["received_bytes"] > 0
    assert results[0] is mine and results[1] is out
    same_bits(out, w - 2 * g.sum(0))
    same_bits(mine, out.chunk(2)[rank])


@on_ranks(2)
def test_a_dtensor_needs_the_programs_layout(rank, step):
    def run(w_placement, g_placement):
        w = distribute_tensor(whole.clone(), mesh, [w_placement], src_data_rank=None)
        with distrt.Program(step, torch.distributed.group.WORLD) as program:
            return program.run(w, DTensor.from_local(whole, mesh, [g_placement]))[1]

    mesh, whole = mesh_of([0, 1]), numbers(5, 4)
    same_bits(run(Shard(0), Partial()), -whole)
    same_bits(run(_StridedShard(0, split_factor=1), Partial()), -whole)
    for placements, index in [
        ((_StridedShard(0, split_factor=2), Partial()), 0),
        ((Shard(0), Replicate()), 1),
        ((Shard(0), Partial("max")), 1),
    ]:
        with pytest.raises(ValueError, match=f"argument {index}: it is a DTensor of"):
            run(*placements)


@on_ranks(1)  # a process that has run autograd cannot fork ranks that do
def test_autograd_sees_a_step_in_place(rank, step):
    w = [torch.ones(rows, 4, requires_grad=True) for rows in (3, 2)]
    loss = w[0].square().sum()
    distrt.Program(step).run(w, [torch.ones(5, 4)] * 2)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


@pytest.mark.parametrize(("name", "dtype"), [("f32", np.float32), ("bf16", ml_dtypes.bfloat16)])
def test_one_process_runs_all_ranks_on_numpy(tmp_path, name, dtype):
    (tmp_path / "step.mlir").write_text(STEP.replace("TYPE", name))
    (tmp_path / "step.distprog").write_bytes(distrt.compile(tmp_path / "step.mlir"))
    program = distrt.Program(tmp_path / "step.distprog")
    info = program.arguments[0]
    assert (info.name, info.type, info.shape, program.results[0].updates) == ("w", name, (5, 4), 0)
    assert info.boxes_on(1) == [distrt.Box((3, 0), (2, 4), (0, 0))]
    w = [np.full(info.shape_on(rank), 7, dtype) for rank in program.ranks]
    _, wholes = program.run(w, [np.ones((5, 4), dtype)] * 2)
    for array in (*w, *wholes):
        assert array.dtype == dtype and (array == 5).all()


def test_a_size_that_is_known_at_run_time():
    program = distrt.Program(distrt.compile("""
      #one = #dist.layout<#dist.mesh<[x = 1]>, [replicate]>
      func.func @main(%x: tensor<?xi32> {dist.layout = #one}) -> tensor<?xi32> {
        %y = arith.addi %x, %x : tensor<?xi32>
        return %y : tensor<?xi32>
      }"""))  # fmt: skip
    for size in (3, 0, 7):
        x = torch.arange(size, dtype=torch.int32)
        same_bits(program.run(x)[0], 2 * x)


def test_unfit_buffers_are_refused(step):
    program = distrt.Program(step)
    w, g = [np.ones((3, 4), "f"), np.ones((2, 4), "f")], [np.ones((5, 4), "f")] * 2
    frozen, freed = np.ones((2, 4), "f"), torch.ones(2, 4)
    frozen.flags.writeable = False
    freed.untyped_storage().resize_(0)
    for last, message in [
        (np.ones((3, 4), "f"), "must be tensor<2x4xf32>"),
        (np.ones((2, 4)), "not tensor<2x4xf64>"),
        (np.ones((4, 2), "f").T, "not contiguous"),
        (frozen, "read-only"),
        (freed, "freed"),
        (w[0][:2], "overlap"),
    ]:
        with pytest.raises(ValueError, match=message):
            program.run([w[0], last], g)
    with pytest.raises(TypeError, match="rank 1's piece of argument 0: it is a list"):
        program.run([w[0], [1.0]], g)
    with pytest.raises(ValueError, match="has 2 arguments, but was given 1"):
        program.run(w)
    assert (program.run(w, g)[1][0] == -1).all()
    program.close()
    with pytest.raises(ValueError, match="closed"):
        program.run(w, g)


def test_bad_programs_and_a_missing_compiler(step, monkeypatch):
    with pytest.raises(ValueError, match="cut short|damaged|truncated"):
        distrt.Program(step[:-9])
    with pytest.raises(FileNotFoundError):
        distrt.Program("no.distprog")
    with pytest.raises(
        distrt.CompileError, match=r":4:\d+: error: shard\(2\) is out of range|shard\(2\)"
    ):
        distrt.compile(STEP.replace("TYPE", "f32").replace("shard(0)", "shard(2)"))
    monkeypatch.setenv("PATH", os.devnull)
    with pytest.raises(FileNotFoundError, match="tools/dev build"):
        distrt.compile(STEP)


def test_it_imports_without_pytorch():
    check = "import distrt, sys; assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", check], check=True)


def test_pieces_of_an_open_dim_must_be_its_chunks():
    layouts = [f"#dist.layout<#dist.mesh<[x = 3]>, [{p}]>" for p in ("shard(0)", "replicate")]
    text = f"""func.func @main(%x: tensor<?xf32> {{dist.layout = {layouts[0]}}})
        -> (tensor<?xf32> {{dist.layout = {layouts[1]}}}) {{ return %x : tensor<?xf32> }}"""
    program, x = distrt.Program(distrt.compile(text)), torch.arange(4.0)
    with pytest.raises(ValueError, match="come to 4, of which torch.chunk gives rank 1 2, but"):
        program.run([x[:2], x[2:3], x[3:]])
    torch.testing.assert_close(program.run([x[:2], x[2:], x[4:]]), [[x] * 3])
