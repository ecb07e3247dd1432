"""What a matmul takes in: narrow operands, addends, a rounding, and the copies before attention."""

import numpy as np
import pytest
from arrays import Array
from kernel_program import Program, on_every_target, whole_numbers
from nccl_log import calls_named


def draw(program, shape, element, seed=0, scale=1, **placement):
    values = whole_numbers(shape, element, seed)
    return Array.input(program, values * values.dtype.type(scale), **placement)


def linear_layers(rows=5, depth=24, columns=16, skew=0):
    """The program, and the routines that it should be. Its sums do not fit 16 bits."""
    program, routines = Program(), []
    for element in ["f32", "f64", "bf16", "f16"]:
        wide = "f64" if element == "f64" else "f32"
        x, w = (
            draw(program, (rows, depth), element, 0, 7),
            draw(program, (columns, depth), element, 1, 9),
        )
        bias, residual = (
            draw(program, (columns,), element, skew=skew),
            draw(program, (rows, columns), element, 2),
        )

        def product(x=x, w=w, wide=wide):
            return x.to(wide) @ w.view("ij", "ji").to(wide)

        name, rounds = f"matmul_{element}_nt", "" if element == wide else "_round"
        (product() + bias.to(wide)).to(element).expect()
        (product() + residual.to(wide)).to(element).expect()
        routines += [f"{name}_bias{rounds}", f"{name}_residual{rounds}"]
        wide_bias, wide_residual = (
            draw(program, (columns,), wide, skew=skew),
            draw(program, (rows, columns), wide),
        )
        first = product() + wide_bias + wide_residual
        (product() + wide_bias + first).expect()  # in the residual's own memory
        routines += [f"{name}_bias_residual"] * 2
    return program, routines


@on_every_target
@pytest.mark.parametrize("sizes", [{}, {"rows": 3, "depth": 7, "columns": 5, "skew": 1}], ids=str)
def test_addends_and_rounding_are_part_of_the_call(dist, target, sizes):
    program, routines = linear_layers(**sizes)
    assert program.check(dist, target).routines() == routines


def test_blocks_of_a_rounded_product_on_a_cpu(dist):
    linear_layers(rows=515, depth=520, columns=530)[0].check(dist, "cpu", DISTRT_THREADS="3")
    linear_layers(rows=3, depth=5, columns=3100)[0].check(dist, "cpu", DISTRT_THREADS="1")


@pytest.mark.parametrize(
    ("sizes", "env", "through_lt"),
    [
        ({}, {}, 16),
        ({"skew": 1}, {}, 4),
        ({"rows": 1030, "depth": 2, "columns": 3}, {"STANDIN_NO_LT_KERNEL": "1"}, 0),
        ({}, {"STANDIN_FAIL": "cublasLtMatmulAlgoGetHeuristic:3"}, 15),
        ({}, {"STANDIN_FAIL": "cublasLtMatmul:3"}, 16),
    ],
)
def test_values_do_not_depend_on_cublaslt(dist, sizes, env, through_lt):
    linear_layers(**sizes)[0].check(dist, "ptx", STANDIN_LOG="log", **env)
    assert len(calls_named(dist, "cublasLtMatmul")) == through_lt


@on_every_target
def test_no_rounding_is_dropped(dist, target):
    program = Program()
    x, w = draw(program, (6, 40), "bf16", 0, 7), draw(program, (40, 8), "bf16", 1, 9)
    bias, residual = draw(program, (8,), "bf16"), draw(program, (6, 8), "bf16")
    twice = ((x @ w) + bias.to("f32")).to("bf16") + residual
    once = ((x @ w) + bias.to("f32") + residual.to("f32")).to("bf16")
    assert (twice.values != once.values).any()
    both = x @ w
    for result in twice, once, both.to("bf16"), both + bias.to("f32"), (x @ w).to("f16"):
        result.expect()
    program.check(dist, target)


@on_every_target
def test_a_batch_of_any_size_takes_a_bias(dist, target):
    program = Program()
    for rows in 0, 1, 9:
        values = whole_numbers((rows, 8))
        value = program.input(values, [0])
        x = Array(program, value, values, (program.dim(value, 0), 8))
        (x @ draw(program, (8, 4), "f32") + draw(program, (4,), "f32")).expect()
    assert program.check(dist, target).routines() == ["matmul_f32_nn_bias"] * 3


@on_every_target
@pytest.mark.parametrize("element", ["bf16", "f32"])
@pytest.mark.parametrize(("tokens", "group"), [(1, 1), (1, 3), (2, 2)])
def test_attention_reads_the_cache_where_it_lies(dist, target, element, tokens, group):
    program = Program()
    heads, length, width = 2, 131, 32

    def cached(seed):
        """The front of a longer cache, with the new tokens, for each query head."""
        cache = draw(program, (heads, length + 9, width), element, seed).cut(1, 0, length)
        new = draw(program, (heads, tokens, width), element, seed + 1)
        return cache.join(1, new + new).view("hsd", "hgsd", g=group).collapse(0)

    queries = draw(program, (heads * group, tokens, width), element)
    scores = (queries @ cached(1).view("hsd", "hds")).to(element)
    ((scores - scores.max(-1)) @ cached(3)).to(element).expect()
    program.check(dist, target, "--report=report.json")
    [rank] = dist.load("report.json")["ranks"]
    assert rank["arena_bytes"] < heads * length * width * np.dtype(queries.values.dtype).itemsize
