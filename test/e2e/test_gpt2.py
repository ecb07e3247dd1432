"""A two-layer GPT-2 as torch-mlir exports it, with attributes on its arguments only."""

import exported
import pytest

LAYERS = 2
MESHES = [{"tp": 1}, {"tp": 2}, {"tp": 3}, {"tp": 4}, {"dp": 3}, {"dp": 2, "tp": 2}]


def check_logits(dist, program, length, backend, mesh):
    answers = exported.answers("gpt2")
    tokens = dist.write("tokens.npy", answers[f"tokens.{length}"])
    data = ["--input", tokens, "--params", exported.weights("gpt2"), "--output", "logits.npy"]
    dist.run(program, *data, backend=backend, ranks=exported.ranks(mesh))
    exported.assert_close(dist.load("logits.npy"), answers[f"logits.{length}"], 1e-5)


@pytest.mark.parametrize("backend", ["local", "mpi", "gpu"])
@pytest.mark.parametrize("mesh", MESHES, ids=exported.mesh_id)
def test_logits_match_pytorch(dist, mesh, backend):
    dist.require(backend, exported.ranks(mesh))
    program = dist.compile(exported.source("gpt2", mesh), backend=backend)
    check_logits(dist, program, 8, backend, mesh)


@pytest.mark.parametrize("backend", ["local", "mpi", "gpu"])
def test_one_program_takes_every_length(dist, backend):
    mesh = {"dp": 2, "tp": 2}
    dist.require(backend, exported.ranks(mesh))
    program = dist.compile(exported.source("gpt2_dynamic", mesh), backend=backend)
    for length in (3, 8, 13):
        check_logits(dist, program, length, backend, mesh)


@pytest.mark.parametrize("name", ["gpt2", "gpt2_dynamic"])
@pytest.mark.parametrize("mesh", [{"tp": 2}, {"tp": 4}, {"dp": 2, "tp": 2}], ids=exported.mesh_id)
def test_tensor_parallelism_takes_megatrons_allreduces(dist, name, mesh):
    dist.compile(exported.source(name, mesh), "--report=report.json")
    embedding = 1
    for rank in dist.load("report.json")["ranks"]:
        assert rank["ops"] == {"dist.allreduce_sum": 2 * LAYERS + embedding}


def test_data_parallelism_takes_no_communication(dist):
    dist.compile(exported.source("gpt2", {"dp": 2}), "--report=report.json")
    assert [rank["ops"] for rank in dist.load("report.json")["ranks"]] == [{}, {}]
