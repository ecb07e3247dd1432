"""PyTorch's sorts, scans and scatters, exported and run."""

import distrt
import pytest
import torch
from distrt.torch.export import annotated, export_function, layout

ONE = {"dist.layout": layout({"x": 1})}


def compiled(function, *arguments, dynamic=None):
    text = annotated(export_function(function, arguments, dynamic), [ONE] * len(arguments))
    return distrt.Program(distrt.compile(text))


def assert_matches(function, *arguments, dynamic=None):
    got = compiled(function, *arguments, dynamic=dynamic).run(*arguments)
    torch.testing.assert_close(got, list(function(*arguments)))


@pytest.mark.parametrize("dynamic", [None, {0: [0, 1]}])
def test_sorts_and_scans(dynamic):
    def everything(x):
        sorts = *x.topk(3), *x.topk(2, 0, largest=False), *x.sort(), x.argsort(0, descending=True)
        return *sorts, x.cumsum(-1), (x > 0).cumsum(0), x.cumprod(0)

    torch.manual_seed(0)
    assert_matches(everything, torch.randn(5, 9), dynamic=dynamic)


def test_scatters():
    def everything(x, new, index):
        short = index[:2, :3]
        plain = x.scatter(1, index, new), x.scatter(0, short, new), x.scatter_add(-1, index, new)
        values = x.scatter(1, index, 2.5), x.scatter(1, index[:, :1], 1.0)
        kinds = [("amax", False), ("prod", True), ("mean", False), ("sum", False)]
        return (
            *plain,
            *values,
            *(x.scatter_reduce(1, index, new, k, include_self=s) for k, s in kinds),
        )

    torch.manual_seed(0)
    assert_matches(everything, torch.randn(4, 5), torch.randn(4, 6), torch.randint(4, (4, 6)))


def test_assignments():
    def assign(x, index, value):
        x = x.clone()
        x[index] = value
        return x

    def everything(x, i):
        new, every = x[:, :3] * 2, slice(None)
        return (
            x.index_copy(1, i, new),
            x.index_add(1, i // 2, new, alpha=3),
            x.index_put((i // 2,), x[:3], accumulate=True),
            assign(x, (every, i - 5), new),
            assign(x, (i, every, i[:, None]), new[0, 0, :5]),
            assign(x, (every, i, i), 7.0),
            assign(x, x > 0, 1.0),
            assign(x, (2, every, slice(1, 3)), x[0, :, :2]),
        )

    torch.manual_seed(0)
    assert_matches(everything, torch.randn(4, 5, 6), torch.tensor([3, 0, 1]))


def test_an_embeddings_gradient():
    def gradient(grad, ids):
        return [torch.ops.aten.embedding_dense_backward(grad, ids, 7, 2, False)]

    torch.manual_seed(0)
    assert_matches(gradient, torch.randn(3, 8, 4), torch.randint(7, (3, 8)))


def test_a_stacked_cache_is_not_copied():
    def step(cache, new, position):
        cache = cache.clone()
        for layer in range(3):
            cache[layer].index_copy_(1, position, new)
            new = cache[layer].amax(1, keepdim=True) + new
        return cache, new

    torch.manual_seed(0)
    arguments = torch.randn(3, 2, 4096, 4), torch.randn(2, 1, 4), torch.tensor([5])
    program = compiled(step, *arguments)
    torch.testing.assert_close(program.run(*arguments), list(step(*arguments)))
    assert program.stats[0]["arena_bytes"] < 1024
