import inspect
import subprocess
import sys
from pathlib import Path

import distrt
import numpy as np
import pytest
import torch
from distrt.torch.export import annotated, export_function, export_module, layout
from ranks import on_ranks
from torch import nn
from torch.fx.experimental.proxy_tensor import make_fx

ONE, TWO = {"x": 1}, {"x": 2}


def text_of(function, *arguments):
    module = export_function(function, arguments)
    return annotated(module, [{"dist.layout": layout(ONE)}] * len(arguments))


def run(function, *arguments):
    return distrt.Program(distrt.compile(text_of(function, *arguments))).run(*arguments)


def test_a_module_matches_pytorch_on_two_ranks():
    torch.manual_seed(0)
    model, x = nn.Sequential(nn.Linear(6, 10), nn.ReLU(), nn.Linear(10, 3)), torch.randn(4, 6)
    values, dims = [x, *model.parameters()], [None, 0, 0, 1, None]
    arguments = [{"dist.layout": layout(TWO, x=dim)} for dim in dims]
    text = annotated(export_module(model, [x]), arguments, [{"dist.layout": layout(TWO)}])
    pieces = [
        [v] * 2 if dim is None else [part.contiguous() for part in v.chunk(2, dim)]
        for v, dim in zip(values, dims, strict=True)
    ]
    [results] = distrt.Program(distrt.compile(text)).run(*pieces)
    torch.testing.assert_close(results, [model(x)] * 2)


def test_warnings_name_the_users_line():
    def heads(x):
        return x.unflatten(1, (3, 64))

    line = inspect.getsourcelines(heads)[1] + 1
    module = export_function(lambda x: heads(x * 2).sum(2), [torch.zeros(1024, 192)])
    arguments = [{"dist.layout": layout(TWO, x=1)}]
    with pytest.warns(distrt.CompileWarning, match=f"test_export.py:{line}:"):
        distrt.compile(annotated(module, arguments))
    assert "loc(" not in annotated(module, arguments, locations=False)


def masked(x):
    return x[x > 0].sum()


def branch(x):
    return torch.cond(x.sum() > 0, torch.sin, torch.cos, (x,))


def fourier(x):
    return torch.fft.rfft(x).abs()


def inverse(x):
    return torch.linalg.inv(x)


def bessel(x):
    return torch.special.bessel_j0(x)


REFUSED = {masked: "index", branch: "cond", fourier: "fft", inverse: "linalg", bessel: "bessel_j0"}


@pytest.mark.parametrize("function", REFUSED, ids=lambda function: function.__name__)
def test_what_cannot_be_taken_is_named_at_the_users_line(function):
    line = inspect.getsourcelines(function)[1] + 1
    message = f"test_export.py:{line}: cannot export .*{REFUSED[function]}"
    with pytest.raises(distrt.CompileError, match=message):
        export_function(function, [torch.ones(4, 4)])


def test_tanh_gelu_and_its_gradient_are_exact():
    def both(x):
        gradient = torch.ops.aten.gelu_backward(x.cos(), x, approximate="tanh")
        return nn.functional.gelu(x, approximate="tanh"), gradient

    x = torch.linspace(-5, 5, 201, dtype=torch.float64)
    torch.testing.assert_close(run(both, x), list(both(x)), rtol=1e-13, atol=1e-13)
    torch.testing.assert_close(run(both, x.float()), list(both(x.float())), rtol=1e-6, atol=1e-6)


def test_uint32_is_unsigned_and_other_widths_are_refused():
    def casts(u, n):
        return u.double(), u.long(), n.to(torch.uint32), u.to(torch.uint8), u.view(2, 2)

    n = torch.tensor([0, 2**31 - 1, 2**31, 2**32 - 1])
    u = n.to(torch.uint32)
    for got, wanted in zip(run(casts, u, n), casts(u, n), strict=True):
        assert (got.dtype, got.tolist()) == (wanted.dtype, wanted.tolist())
    with pytest.raises(distrt.CompileError, match="an argument, .* no type for torch.uint16"):
        export_function(lambda u: u.float(), [n.to(torch.uint16)])


def test_uint8_is_unsigned(tmp_path):
    def everything(u, x):
        arithmetic = u * x, u / 255, u.long(), u + u, u > 100, u >> 4, u & 15, u // 7, u.sum()
        return *arithmetic, u.amax(), u.flip(0), (x * 200).to(torch.uint8), u.clamp(3, 200), u

    u, x = torch.arange(256, dtype=torch.uint8), torch.linspace(0, 1, 256)
    torch.testing.assert_close(run(everything, u, x), list(everything(u, x)))
    np.save(tmp_path / "u.npy", u.numpy())
    (tmp_path / "p.mlir").write_text(text_of(lambda u: u.float(), u))
    subprocess.run(
        ["dist-run", "p.mlir", "--input=u.npy", "--output=y.npy"], cwd=tmp_path, check=True
    )
    np.testing.assert_equal(np.load(tmp_path / "y.npy"), np.arange(256))


@on_ranks(1)  # a process that has run a backward pass cannot fork one that does
def test_a_traced_gradient_exports(rank):
    x = torch.randn(3, 4)
    gradient = torch.func.grad(lambda x: x.tanh().square().sum())
    torch.testing.assert_close(run(make_fx(gradient)(x), x), [gradient(x)])


def test_the_earlier_import_needs_no_installed_package():
    examples = Path(__file__).parents[2] / "docs/examples"
    check = "from torch_export import annotated, export_function, export_module, layout"
    subprocess.run([sys.executable, "-c", check], env={"PYTHONPATH": str(examples)}, check=True)
