"""The workloads of test/bench/compute.py: what they compile to, and their values."""

import dataclasses
import math
import sys

import numpy as np
import pytest
import torch
from harness import ROOT
from kernel_program import Compiled, on_every_target, require_ptxas
from oracle import DTYPES

sys.path.append(str(ROOT / "test/bench"))
import compute
from compute_workloads import BF16, workloads

COUNTED = [name for name, workload in workloads().items() if workload.most_instructions]


@pytest.mark.parametrize("name", COUNTED)
def test_the_counts_of_one_layer(build_dir, name):
    require_ptxas()
    whole, layer = workloads()[name], workloads(most_layers=1)[name]
    # The last layer also adds its residual, which the next one's norm would do.
    most = math.ceil(whole.most_instructions / max(whole.layers, 1))
    layer = dataclasses.replace(layer, most_instructions=most)
    assert compute.missed_targets(layer, compute.count(layer)) == []


@pytest.mark.slow
def test_all_the_counts(dist):
    require_ptxas()
    dist.start(sys.executable, "-B", compute.__file__, "--count", "--json=rows.json").finish()
    assert [*dist.load("rows.json")] == [*workloads()]


@pytest.mark.slow
@on_every_target
@pytest.mark.parametrize("name", workloads())
def test_values_are_as_near_to_f64_as_pytorchs(dist, target, name):
    workload = workloads(shrink=16 if workloads()[name].layers else 32, most_layers=2)[name]
    arguments = workload.draw("cpu")
    exact = compute.listed(workload.function(*(x.double() for x in arguments)))
    dtype = DTYPES["bf16" if workload.dtype == BF16 else "f32"]
    inputs = [x.float().numpy().astype(dtype) for x in arguments]
    results = Compiled(dist, target, compute.export(workload)).run(inputs, len(exact))
    row = {
        "error": compute.error_of([torch.tensor(x.astype(np.float64)) for x in results], exact),
        "eager's error": compute.error_of(compute.listed(workload.function(*arguments)), exact),
    }
    assert compute.missed_targets(workload, row, "cpu") == []


def test_a_workload_is_timed_and_checked(monkeypatch):
    monkeypatch.setattr(torch, "compile", lambda function, dynamic: function)  # it takes a minute
    workload = workloads(shrink=32)["adam_f32"]
    row = compute.measure(workload, "cpu")
    assert row["over compiled"] == row["Dist µs"] / row["compiled µs"]
    assert compute.missed_targets(workload, row | {"over compiled": 1.1}) == []
    wrong = row | {"over compiled": 1.2, "error": math.nan}
    assert [miss.split()[0] for miss in compute.missed_targets(workload, wrong)] == [
        "error",
        "over",
    ]
