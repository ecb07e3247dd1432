"""A training step of any depth, written as an exporter would write it, and its NumPy twin.

Layer i computes tanh(x @ w_i + b_i), and the loss is half the sum of the last output's squares.
"""

import numpy as np

RATE, DECAY = 0.05, 0.9
MAPS = """
#id = affine_map<(i, j) -> (i, j)>
#column = affine_map<(i, j) -> (j)>
#all = affine_map<(i, j) -> ()>
#vector = affine_map<(i) -> (i)>
"""


def tensor(*shape):
    return "tensor<" + "x".join([*map(str, shape), "f32"]) + ">"


class Body:
    """Builds ops. A value is its name and its shape."""

    def __init__(self):
        self.lines = ["%zero = arith.constant 0.0 : f32"]

    def op(self, text, shape):
        name = f"%{len(self.lines)}"
        self.lines.append(f"{name} = {text}")
        return name, shape

    def outs(self, shape, zeroed=False):
        name, _ = self.op(f"tensor.empty() : {tensor(*shape)}", shape)
        if zeroed:
            outs = f"outs({name} : {tensor(*shape)}) -> {tensor(*shape)}"
            name, _ = self.op(f"linalg.fill ins(%zero : f32) {outs}", shape)
        return f"outs({name} : {tensor(*shape)})"

    @staticmethod
    def ins(*values):
        types = ", ".join(tensor(*shape) for _, shape in values)
        return f"ins({', '.join(name for name, _ in values)} : {types})"

    def matmul(self, a, b):
        shape = (a[1][0], b[1][1])
        outs = self.outs(shape, zeroed=True)
        return self.op(f"linalg.matmul {self.ins(a, b)} {outs} -> {tensor(*shape)}", shape)

    def transpose(self, a):
        shape = a[1][::-1]
        outs = self.outs(shape)
        return self.op(f"linalg.transpose {self.ins(a)} {outs} permutation = [1, 0]", shape)

    def generic(self, values, shape, *steps):
        """`steps` use %a, %b and the running sum %o; each defines %s0, %s1, ... in turn."""
        loops = max(len(dims) for _, dims in values)
        maps = {(1, 1): "#vector", (2, 2): "#id", (2, 1): "#column", (2, 0): "#all"}
        names = [maps[loops, len(dims)] for _, dims in [*values, ("", shape)]]
        kinds = ['"reduction"'] * (loops - len(shape)) + ['"parallel"'] * len(shape)
        outs = self.outs(shape, zeroed=len(shape) < loops)
        scalars = ", ".join(f"%{name}: f32" for name in ["a", "b"][: len(values)] + ["o"])
        body = "".join(f"    %s{i} = {step} : f32\n" for i, step in enumerate(steps))
        return self.op(
            f"linalg.generic {{indexing_maps = [{', '.join(names)}], "
            f"iterator_types = [{', '.join(kinds)}]}} {self.ins(*values)} {outs} {{\n"
            f"  ^bb0({scalars}):\n{body}    linalg.yield %s{len(steps) - 1} : f32\n"
            f"  }} -> {tensor(*shape)}",
            shape,
        )

    def add_scaled(self, a, factor, b):
        """a + factor * b, as the two ops that an exporter makes of it."""
        scaled = self.generic([b], b[1], f"arith.constant {factor}", "arith.mulf %a, %s0")
        return self.generic([a, scaled], a[1], "arith.addf %a, %b")


def loss_and_gradients(body, x, parameters):
    inputs = [x]
    for w, b in zip(parameters[::2], parameters[1::2], strict=True):
        product = body.matmul(inputs[-1], w)
        inputs.append(body.generic([product, b], product[1], "arith.addf %a, %b", "math.tanh %s0"))
    halved_square = ["arith.constant 0.5", "arith.mulf %a, %a", "arith.mulf %s0, %s1"]
    loss = body.generic([inputs[-1]], (), *halved_square, "arith.addf %s2, %o")
    upstream, gradients = inputs[-1], []
    for layer in reversed(range(len(parameters) // 2)):
        slope = ["arith.mulf %b, %b", "arith.mulf %a, %s0", "arith.subf %a, %s1"]
        delta = body.generic([upstream, inputs[layer + 1]], upstream[1], *slope)
        gradients[:0] = [
            body.matmul(body.transpose(inputs[layer]), delta),
            body.generic([delta], delta[1][1:], "arith.addf %a, %o"),
        ]
        if layer:
            upstream = body.matmul(delta, body.transpose(parameters[2 * layer]))
    return loss, gradients


def step_source(layers, batch, width, mesh="dp = 2", optimiser="sgd", marks='dist.fsdp = "dp"'):
    """(x, parameters..., momenta...) -> (loss, ...), where `optimiser` says what follows the loss.

    "none": the gradients. "sgd": the parameters. "momentum": the parameters and their momenta.
    Every axis of the mesh cuts the batch.
    """
    axes = mesh.count("=")
    whole = f"dist.layout = #dist.layout<#mesh, [{', '.join(['replicate'] * axes)}]>"
    names = [f"{kind}{layer}" for layer in range(layers) for kind in "wb"]
    count = len(names)
    names += [f"m{name}" for name in names] if optimiser == "momentum" else []
    state = [(f"%{name}", (width, width) if "w" in name else (width,)) for name in names]
    attributes = [
        ", ".join(filter(None, [whole, marks, f"dist.layer = {at % count // 2}"]))
        + f', dist.name = "{name}"'
        for at, name in enumerate(names)
    ]

    body = Body()
    loss, results = loss_and_gradients(body, ("%x", (batch, width)), state[:count])
    if optimiser == "momentum":
        results = [
            body.add_scaled(g, DECAY, m) for g, m in zip(results, state[count:], strict=True)
        ]
    if optimiser != "none":
        stepped = [body.add_scaled(w, -RATE, g) for w, g in zip(state, results, strict=False)]
        results = stepped + (results if optimiser == "momentum" else [])

    rows = f"dist.layout = #dist.layout<#mesh, [{', '.join(['shard(0)'] * axes)}]>"
    arguments = [f"%x: {tensor(batch, width)} {{{rows}}}"]
    returns = [f"tensor<f32> {{{whole}, dist.loss}}"]
    for at, ((name, shape), entry) in enumerate(zip(state, attributes, strict=True)):
        arguments.append(f"{name}: {tensor(*shape)} {{{entry}}}")
        updates = "" if optimiser == "none" else f", dist.updates = {at + 1}"
        returns.append(f"{tensor(*shape)} {{{entry}{updates}}}")
    body.lines.append("return " + Body.ins(loss, *results)[len("ins(") : -1])
    return (
        f"#mesh = #dist.mesh<[{mesh}]>{MAPS}func.func @main(\n    "
        + ",\n    ".join(arguments)
        + "\n) -> (\n    "
        + ",\n    ".join(returns)
        + "\n) {\n  "
        + "\n  ".join(body.lines)
        + "\n}\n"
    )


def random_arguments(layers, batch, width, optimiser="sgd"):
    rng = np.random.default_rng(0)
    shapes = [(width, width), (width,)] * layers * (2 if optimiser == "momentum" else 1)
    return [rng.normal(0, width**-0.5, s).astype(np.float32) for s in [(batch, width), *shapes]]


def expected_step(arguments, layers, optimiser="sgd"):
    x, *state = (argument.astype(np.float64) for argument in arguments)
    parameters, momenta = state[: 2 * layers], state[2 * layers :]
    inputs = [x]
    for w, b in zip(parameters[::2], parameters[1::2], strict=True):
        inputs.append(np.tanh(inputs[-1] @ w + b))
    upstream, results = inputs[-1], []
    for layer in reversed(range(layers)):
        delta = upstream * (1 - inputs[layer + 1] ** 2)
        results[:0] = [inputs[layer].T @ delta, delta.sum(0)]
        upstream = delta @ parameters[2 * layer].T
    if optimiser == "momentum":
        results = momenta = [g + DECAY * m for g, m in zip(results, momenta, strict=True)]
    if optimiser != "none":
        results = [w - RATE * g for w, g in zip(parameters, results, strict=True)] + momenta
    return [np.asarray((inputs[-1] ** 2).sum() / 2), *results]
