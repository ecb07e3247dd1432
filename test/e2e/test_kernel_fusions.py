"""Seeded random chains of maps, row reductions, views and matmuls, whichever of them fuse.

Values stay small whole numbers, so every order of a sum gives the same result.
"""

import random

import pytest
from arrays import Array
from kernel_program import Program, whole_numbers

LARGEST = 512  # sums of 32 products of such numbers are exact in f32


def random_program(seed):
    dice, program = random.Random(seed), Program()
    element, side = dice.choice(["f32", "bf16"]), dice.choice([3, 8, 17, 32])
    dynamic = dice.random() < 0.25

    def draw(*shape):
        values = whole_numbers(shape, element, dice.randrange(1 << 20))
        return Array.input(program, values, dynamic, dice.choice([0, 0, 0, 1]))

    def pick():
        return dice.choice(made[-3:] if dice.random() < 0.7 else made)

    def linear(x):
        product = x @ dice.choice([draw(side, side), pick(), x])
        for _ in range(dice.randrange(3)):
            product += dice.choice([draw(side), pick(), x]).to("f32")
        return product.to(element)

    def rejoin(x):
        return pick().cut(0, 1, side - 1).join(0, x.cut(0, 0, 1))

    steps = [
        lambda x: x + pick(),
        lambda x: x * pick(),
        lambda x: x - draw(side),
        lambda x: x - pick().max(-1),
        lambda x: pick() + x.sum(dice.choice([0, -1, -1])),
        lambda x: x.view("ij", "ji"),
        *[linear] * 2,
        *[rejoin] * (not dynamic),
    ]
    made = [draw(side, side), draw(side, side)]
    for _ in range(12):
        step = dice.choice(steps)(pick())
        if abs(step.values.astype(float)).max() < LARGEST:
            made.append(step)
    for result in [made[-1], *dice.sample(made[2:], min(2, len(made) - 2))]:
        result.expect()
    return program


@pytest.mark.parametrize(
    ("target", "seed"),
    [("cpu", seed) for seed in range(6)]
    + [(target, seed) for target in ("ptx", "gpu") for seed in (6, 7)]
    + [
        pytest.param(target, seed, marks=pytest.mark.slow)
        for target in ("cpu", "ptx")
        for seed in range(8, 100)
    ],
)
def test_a_random_chain(dist, target, seed):
    random_program(seed).check(dist, target)
