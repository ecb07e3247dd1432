"""Random graphs with random layouts that between them hold every op of docs/kernels.md.

RECIPES has a function for each op, which adds it to an OpTour and gives its results. Operands are
earlier results where those fit. Only exact results are used again, so that no rounding can tip a
later compare or floor.
"""

import dataclasses
import functools
import itertools
import math
import re

import numpy as np
from graphs import SIZES, Argument, Graph, Value, affine_map
from kernel_program import FLOATS
from kernel_program import Value as Scalar
from oracle import DTYPES, Layout, Partial, Replicate, tensor_type
from scalar_ops import USES, operand_of, unsigned

LARGEST_REUSED = 1000


def typed(*values):
    return ", ".join(v.name for v in values) + " : " + ", ".join(v.type for v in values)


class OpTour(Graph):
    """`results` has each result's value, its array (in float64 if inexact), and its ulps."""

    def __init__(self, seed):
        super().__init__(seed, all_placed=seed % 2 == 0)
        self.pools, self.results, self.functions = {"f64": [], "i32": []}, [], []
        self.inexact = {}

    def work_in(self, element):
        self.element, self.suffix, self.values = element, element[0], self.pools[element]

    def visit(self, name):
        """Adds the op of that name, after an ordinary one that may feed it."""
        self.work_in(self.pick(list(self.pools)))
        if self.chance(0.4):
            self.keep(self.pick([op for op in self.ops() if op != self.op_softmax])())
        start = len(self.lines)
        made = RECIPES[name](self)
        assert re.search(rf"\b{re.escape(name)}\b", "\n".join(self.lines[start:])), name
        for value in made if isinstance(made, list) else [made]:
            self.keep(value)

    def keep(self, value):
        array, ulps = self.inexact.get(value.name, (value.array, None))
        self.results.append((value, array, ulps))
        is_reusable = not ulps and value.element in self.pools and value.rank <= 4
        if (
            is_reusable
            and (abs(array.astype(float)) < LARGEST_REUSED).all()
            and not (array % 1).any()
        ):
            self.pools[value.element].append(value)

    def program(self):
        return self.text([value for value, *_ in self.results]) + "\n".join(self.functions)

    # ---- Values of any type ----

    def exact_kinds(self, element):
        """Partials whose terms never round."""
        sums = ["sum", "sum"] if element not in ("f16", "bf16") else []
        return [self.pick(["any", "all"] if element == "i1" else [*sums, "max", "min"])]

    def partial_kinds(self):
        return self.exact_kinds(self.element)

    def result_layout(self, value):
        kinds = () if value.element == "ui8" else self.exact_kinds(value.element)
        return self.layout(value.shape, kinds) if self.chance(0.6) else None

    def terms(self, array, layout):
        """Random addends that stand for the array."""
        count, kind = math.prod(layout.addend_grid), layout.kinds[0]
        noise = self.rng.integers(0, 2 if array.dtype == bool else 4, (count, *array.shape))
        np.put_along_axis(noise, self.rng.integers(count, size=(1, *array.shape)), 0, 0)
        if kind == "sum":
            noise[0] += array.astype(int) - noise.sum(0)
            terms = noise.astype(float)
            terms[0] += array - array.astype(int)
        elif array.dtype == bool:
            terms = array & (noise == 0) if kind == "any" else array | (noise == 1)
        else:
            terms = array - noise if kind == "max" else array + noise
        return terms.astype(array.dtype).reshape(layout.addend_grid + array.shape)

    def given(self, array, element):
        """An argument with these elements."""
        array = np.asarray(array).astype(DTYPES[element])
        kinds = self.exact_kinds(element) if self.all_placed and element != "ui8" else ()
        layout = self.layout(array.shape, kinds) if self.all_placed or self.chance(0.7) else None
        return self.placed(array, element, layout)

    def placed(self, array, element, layout):
        value = Value(self.fresh_name(), array, element)
        addends = self.terms(array, layout) if layout and layout.kinds else array
        self.arguments.append(Argument(value, layout, addends))
        return value

    def within(self, domain, shape, element):
        for known in self.pools.get(element, []):
            numbers = known.array * (8 if element in FLOATS else 1)
            if known.shape == tuple(shape) and np.isin(numbers, domain).all() and self.chance(0.6):
                return known
        return self.given(operand_of(np.asarray(self.rng.choice(domain, shape)), element), element)

    def line(self, text, kind="index"):
        """An op that gives a scalar."""
        name = self.fresh_name()
        self.lines.append(f"{name} = {text}")
        return Scalar(name, kind)

    def index(self, number):
        return self.line(f"arith.constant {number} : index")

    def position(self, shape):
        at = tuple(int(self.rng.integers(size)) for size in shape)
        return at, ", ".join(self.index(i).name for i in at)

    def element_of(self, x):
        at, indices = self.position(x.shape)
        return self.line(f"tensor.extract {x.name}[{indices}] : {x.type}", x.element), x.array[at]

    def from_index(self, name):
        """Lines that make %r, of the graph's element type, from an index."""
        cast = "sitofp" if self.suffix == "f" else "trunci"
        return [
            f"%wide = arith.index_cast {name} : index to i64",
            f"%r = arith.{cast} %wide : i64 to {self.element}",
        ]

    def plus_index(self, x, lines, array):
        """`x` plus the index %n, which the lines make from %i0, %i1, ..."""
        loops = list(range(x.rank))
        body = [f"%i{dim} = linalg.index {dim} : index" for dim in loops] + lines
        body += [line.replace("%r =", "%term =") for line in self.from_index("%n")]
        body.append(f"%r = arith.add{self.suffix} %a0, %term : {self.element}")
        return self.generic([x], self.empty(x.shape), [loops, loops], body, x.array + array)

    def named(self, name, inputs, init, array, attributes=""):
        text = f"{name} {attributes} ins({typed(*inputs)}) outs({typed(init)}) -> {{type}}"
        return self.emit(text, array, init.element)

    def start(self, shape):
        return self.fill(shape, 0) if self.chance(0.5) else self.of_shape(shape)

    def zero_points(self, count):
        numbers = [self.pick([0, 1, -2]) for _ in range(count)]
        return [Scalar(self.scalar(number), "i32") for number in numbers], numbers


# ---- Ops on each element ----


def on_tensors(graph, use, operands, arrays):
    results = [
        Value(graph.fresh_name(), array.astype(DTYPES[element]), element)
        for array, element in zip(arrays, use.results, strict=True)
    ]
    text = use.text(operands, [result.type for result in results])
    graph.lines.append(f"{', '.join(result.name for result in results)} = {text}")
    return results


def in_a_body(graph, use, operands, arrays):
    """A linalg.generic for each result, which it transposes."""
    scalars = [Scalar(f"%a{i}", element) for i, element in enumerate(use.operands)]
    loops = list(range(operands[0].rank))
    maps, results = [*[loops] * len(operands), loops[::-1]], []
    for i, element in enumerate(use.results):
        names = ", ".join("%r" if j == i else "%other" for j in range(len(arrays)))
        arrays[i] = arrays[i].T
        body, init = (
            [f"{names} = {use.text(scalars, use.results)}"],
            graph.empty(arrays[i].shape, element),
        )
        results.append(graph.generic(operands, init, maps, body, arrays[i]))
    return results


def as_named(name, attributes=""):
    def spell(graph, use, operands, arrays):
        init = graph.empty(arrays[0].shape, use.results[0])
        return [graph.named(name, operands, init, arrays[0], attributes)]

    return spell


def as_map(graph, use, operands, arrays):
    init = graph.empty(arrays[0].shape, use.results[0])
    text = f"linalg.map {{ {use.name} }} ins({typed(*operands)}) outs({typed(init)})"
    return [graph.emit(text, arrays[0], init.element)]


def elementwise(uses, spellings, graph):
    use, shape = graph.pick(uses), graph.operand().shape
    pairs = zip(use.domains, use.operands, strict=True)
    operands = [graph.within(domain, shape, element) for domain, element in pairs]
    arrays = use.apply(*(operand.array for operand in operands))
    results = graph.pick(spellings)(graph, use, operands, arrays)
    if use.ulps:
        graph.inexact |= {v.name: (x, use.ulps) for v, x in zip(results, arrays, strict=True)}
    return results


def uses_of(*names):
    return [use for use in USES if use.name.partition(".")[2] in names]


def unary(like, function):
    """Named ops of one operand that no scalar op matches, on the types and domain of one."""
    return [dataclasses.replace(use, function=function) for use in uses_of(like)]


NAMED_MAPS = {
    **{name: uses_of(name) for name in ("ceil", "erf", "exp", "floor", "log", "negf")},
    **{name: uses_of(name) for name in ("powf", "round", "rsqrt", "select", "sqrt", "tanh")},
    **{name: uses_of(f"{name}f", f"{name}i") for name in ("add", "sub", "mul")},
    **{name: uses_of(f"{name}imumf", f"{name}si") for name in ("max", "min")},
    "abs": uses_of("absf"),
    "div": uses_of("divf", "divsi"),
    "div_unsigned": uses_of("divui"),
    "square": unary("absf", np.square),
    "reciprocal": unary("sqrt", np.reciprocal),
    "copy": unary("absf", np.copy) + uses_of("extf", "truncf", "extsi", "sitofp"),
}


def elementwise_kind(graph):
    kind = graph.pick(sorted(NAMED_MAPS.keys() - {"copy", "max", "min"}))
    spelling = as_named("linalg.elementwise", f"kind=#linalg.elementwise_kind<{kind}>")
    return elementwise(NAMED_MAPS[kind], [spelling], graph)


def add_on_partials(graph, use):
    """The op with all its operands in terms, and with each alone, for each kind of partial. A
    random layout seldom tempts the compiler to pass a partial through an op that is not linear."""
    positions = range(len(use.operands))
    choices = sorted({tuple(positions), *((at,) for at in positions)})
    for kinds, partials in itertools.product(["sum any", "max any", "min all"], choices):
        operands = []
        for at, (domain, element) in enumerate(zip(use.domains, use.operands, strict=True)):
            kind = kinds.split()[element == "i1"]
            layout = Layout([3], Partial(kind) if at in partials else Replicate())
            array = operand_of(graph.rng.choice(domain, 128), element)
            operands.append(graph.placed(array, element, layout))
        arrays = use.apply(*(operand.array for operand in operands))
        for value, array in zip(on_tensors(graph, use, operands, arrays), arrays, strict=True):
            graph.results.append((value, array, use.ulps))


def index_cast(name, graph):
    """To an index and back, since a tensor of indices cannot be an argument."""
    x = graph.within(range(-40, 41), graph.operand().shape, "i8")
    wide = tensor_type(x.shape, "index")
    indices = graph.line(f"{name} {x.name} : {x.type} to {wide}", wide)
    array = unsigned(x.array) if name.endswith("ui") else x.array
    return graph.emit(f"{name} {indices.name} : {wide} to {{type}}", array, "i32")


# ---- Contractions, convolutions and pools ----

CONTRACTIONS = {
    "dot": "k,k->",
    "matvec": "mk,k->m",
    "vecmat": "k,kn->n",
    "matmul": "mk,kn->mn",
    "batch_matvec": "bmk,bk->bm",
    "batch_vecmat": "bk,bkn->bn",
    "batch_matmul": "bmk,bkn->bmn",
    "batch_reduce_matmul": "bmk,bkn->mn",
    "mmt4d": "mkxz,nkyz->mnxy",
    "batch_mmt4d": "bmkxz,bnkyz->bmnxy",
    "quantized_matmul": "mk,kn->mn",
    "quantized_batch_matmul": "bmk,bkn->bmn",
    "contract": "kbm,nk->bnm",
}


def contraction(name, graph):
    if name.startswith("quantized"):
        graph.work_in("i32")
    formula = CONTRACTIONS[name]
    left, right, result = re.split(",|->", formula)
    x = graph.operand(len(left), len(left)) if len(left) < 4 else None
    sizes = {loop: graph.pick(SIZES[:6]) for loop in left + right}
    sizes |= dict(zip(left, x.shape, strict=True)) if x else {}
    x = x or graph.of_shape([sizes[loop] for loop in left])
    y, init = graph.of_shape([sizes[n] for n in right]), graph.start([sizes[n] for n in result])
    points, zeros = graph.zero_points(2) if name.startswith("quantized") else ([], [0, 0])
    array = np.einsum(formula, x.array - zeros[0], y.array - zeros[1]) + init.array
    loops = list(sizes)
    maps = (affine_map(len(loops), map(loops.index, at)) for at in (left, right, result))
    attributes = f"indexing_maps = [{', '.join(maps)}]" if name == "contract" else ""
    return graph.named(f"linalg.{name}", [x, y, *points], init, array, attributes)


def windows(graph, image_dims, has_steps=True):
    """A random image, and the sizes of a window, the attributes, and a view for each tap."""
    spatial = [dim for dim in image_dims if dim in "dhw"]
    steps = [1, 1, 2] if has_steps else [1]
    window, strides, dilations = (
        {dim: graph.pick(choices) for dim in spatial} for choices in ([1, 2, 3], steps, steps)
    )
    sizes = {dim: graph.pick(SIZES[:6]) for dim in image_dims}
    reach = {dim: (sizes[dim] - 1) * strides[dim] + 1 for dim in spatial}
    whole = sizes | {d: reach[d] + (window[d] - 1) * dilations[d] for d in spatial}
    image = graph.of_shape(list(whole.values()))
    taps = []
    for offsets in itertools.product(*map(range, window.values())):
        at = dict(zip(spatial, offsets, strict=True))
        cuts = {
            d: slice(at[d] * dilations[d], at[d] * dilations[d] + reach[d], strides[d]) for d in at
        }
        taps.append((at, image.array[tuple(cuts.get(d, slice(None)) for d in image_dims)]))
    kind = f"tensor<{len(spatial)}xi64>"
    strides, dilations = (f"dense<{list(x.values())}> : {kind}" for x in (strides, dilations))
    attributes = f"{{strides = {strides}, dilations = {dilations}}}" if has_steps else ""
    return image, window, attributes, taps


def convolution(name, graph):
    """Its name spells the dims of its image and of its filter."""
    is_quantized = name.endswith("_q")
    if is_quantized:
        graph.work_in("i32")
    count, *dims = name.removesuffix("_q").partition("conv_")[2].split("_")
    image_dims, filter_dims = dims or ["dhw"[-int(count[0]) :]] * 2
    image, window, attributes, taps = windows(graph, image_dims, bool(dims))
    sizes = {"f": graph.pick(SIZES), "m": graph.pick(SIZES[:4])}
    sizes |= dict(zip(image_dims, image.shape, strict=True)) | window
    weights = graph.of_shape([sizes[dim] for dim in filter_dims])
    channels = "".join(dim for dim in filter_dims if dim not in window)
    result = (
        image_dims.replace("c", "f") if "f" in channels else image_dims + "m" * ("m" in channels)
    )
    points, zeros = graph.zero_points(2) if is_quantized else ([], [0, 0])
    array = 0
    for at, view in taps:
        tap = weights.array[tuple(at.get(dim, slice(None)) for dim in filter_dims)]
        array = array + np.einsum(
            f"{image_dims},{channels}->{result}", view - zeros[0], tap - zeros[1]
        )
    init = graph.start(array.shape)
    inputs = [image, weights, *points]
    return graph.named(f"linalg.{name}", inputs, init, array + init.array, attributes)


def pool(name, graph):
    _, dims, kind, *is_unsigned = name.split("_")
    if is_unsigned:
        graph.work_in("i32")
    image, window, attributes, taps = windows(graph, dims)
    init = graph.start(taps[0][1].shape)
    terms = [init.array, *(view for _, view in taps)]
    function = {"sum": np.add, "max": np.maximum, "min": np.minimum}[kind]
    array = functools.reduce(function, map(unsigned, terms) if is_unsigned else terms)
    inputs = [image, graph.empty(list(window.values()))]
    return graph.named(f"linalg.{name}", inputs, init, array.view(init.array.dtype), attributes)


CONVOLUTIONS = """conv_1d conv_2d conv_3d conv_1d_ncw_fcw conv_1d_nwc_wcf conv_2d_ngchw_fgchw
    conv_3d_ncdhw_fcdhw depthwise_conv_1d_ncw_cw depthwise_conv_1d_nwc_wc depthwise_conv_1d_nwc_wcm
    depthwise_conv_2d_nchw_chw depthwise_conv_3d_ncdhw_cdhw depthwise_conv_3d_ndhwc_dhwc
    depthwise_conv_3d_ndhwc_dhwcm"""
ALSO_QUANTIZED = """conv_2d_nchw_fchw conv_2d_ngchw_gfchw conv_2d_nhwc_fhwc conv_2d_nhwc_hwcf
    conv_2d_nhwgc_gfhwc conv_3d_ndhwc_dhwcf depthwise_conv_2d_nhwc_hwc
    depthwise_conv_2d_nhwc_hwcm"""
POOLS = """nchw_max nchw_sum ncw_max ncw_sum ndhwc_max ndhwc_min ndhwc_sum nhwc_max nhwc_min
    nhwc_sum nwc_max nwc_min nwc_sum nhwc_max_unsigned nhwc_min_unsigned nwc_max_unsigned
    nwc_min_unsigned"""


# ---- The other linalg ops ----


def broadcast(graph):
    x = graph.operand(0, 3)
    dim = int(graph.rng.integers(x.rank + 1))
    array = np.repeat(np.expand_dims(x.array, dim), graph.pick(SIZES), dim)
    operands = f"ins({typed(x)}) outs({typed(graph.empty(array.shape))})"
    return graph.emit(f"linalg.broadcast {operands} dimensions = [{dim}]", array)


def reduce(graph):
    x, (name, function) = graph.operand(1), graph.combiner()
    dim = int(graph.rng.integers(x.rank))
    array = function.reduce(x.array, dim)
    init = graph.of_shape(array.shape)
    text = f"linalg.reduce {{ arith.{name} }} ins({typed(x)}) outs({typed(init)})"
    return graph.emit(f"{text} dimensions = [{dim}]", function(array, init.array))


def softmax(graph):
    graph.work_in("f64")
    graph.values.append(graph.argument(graph.operand(1).shape))
    value = graph.op_softmax()
    graph.inexact[value.name] = value.array, 16
    return value


def fill_rng(graph):
    """Two steps of the C standard's sample generator, scaled to run from -1 to 3."""
    shape, seed = [graph.pick(SIZES), graph.pick(SIZES)], int(graph.rng.integers(1000))
    bounds = [graph.line(f"arith.constant {x} : f64", "f64") for x in (-1.0, 3.0)]
    state = np.int32(seed)
    for indices in np.indices(shape, np.int32):
        state = (indices + state) * 1103515245 + 12345
    array = (2147483647.0 + state) * (4 * 2.3283064e-10) - 1
    inputs = [*bounds, graph.line(f"arith.constant {seed} : i32", "i32")]
    return graph.named("linalg.fill_rng_2d", inputs, graph.empty(shape, "f64"), array)


# ---- The tensor dialect, and the rest ----


def splat(graph):
    scalar, number = graph.element_of(graph.operand())
    return graph.emit(f"tensor.splat {scalar} : {{type}}", np.full(graph.operand().shape, number))


def from_elements(graph):
    x = graph.operand()
    scalars, numbers = zip(*(graph.element_of(x) for _ in range(6)), strict=True)
    text = f"tensor.from_elements {', '.join(map(str, scalars))} : {{type}}"
    return graph.emit(text, np.reshape(numbers, graph.pick([(6,), (2, 3)])))


def generate(graph):
    shape = [graph.pick(SIZES), graph.pick(SIZES)]
    body = ["%n = arith.subi %i, %j : index", *graph.from_index("%n")]
    lines = "\n".join(["^bb0(%i: index, %j: index):", *body, f"tensor.yield %r : {graph.element}"])
    array = np.subtract(*np.indices(shape))
    return graph.emit(f"tensor.generate {{\n{lines}\n}} : {{type}}", array)


def dim_of(graph):
    x = graph.operand(1)
    dim = graph.rng.integers(x.rank)
    text = f"tensor.dim {x.name}, {graph.index(dim)} : {x.type}"
    size = text if graph.chance(0.5) else f"arith.maxsi {graph.line(text)}, %i0 : index"
    indices = np.indices(x.shape)[0] if size != text else 0
    return graph.plus_index(x, [f"%n = {size}"], np.maximum(x.shape[dim], indices))


def rank_of(graph):
    x = graph.operand(1)
    rank = graph.line(f"tensor.rank {x.name} : {x.type}")
    return graph.plus_index(
        x, [f"%n = arith.addi {rank}, %i0 : index"], x.rank + np.indices(x.shape)[0]
    )


def affine(name, graph):
    x = graph.operand(2)
    i, j = np.indices(x.shape)[:2]
    results, array = {
        "apply": ("(d0 * 3 + d1) mod 5 - d1 floordiv 2", (i * 3 + j) % 5 - j // 2),
        "min": ("d0 * 2, 4 - d1", np.minimum(i * 2, 4 - j)),
        "max": ("d0 ceildiv 2, d1 - 1", np.maximum(-(-i // 2), j - 1)),
    }[name]
    return graph.plus_index(x, [f"%n = affine.{name} {affine_map(2, [results])}(%i0, %i1)"], array)


def cast(graph):
    x = graph.operand(1)
    dim = graph.rng.integers(x.rank)
    vague = tensor_type(["?" if d == dim else size for d, size in enumerate(x.shape)], x.element)
    erased = graph.line(f"tensor.cast {x.name} : {x.type} to {vague}")
    doubled = graph.line(f"arith.add{graph.suffix} {erased}, {erased} : {vague}")
    return graph.emit(f"tensor.cast {doubled} : {vague} to {{type}}", 2 * x.array)


def bitcast(graph):
    """Of positive numbers, because the sign of a zero may depend on the layouts."""
    x = graph.within(range(1, 41), graph.operand().shape, graph.element)
    element = {"f64": "i64", "i32": "f32"}[x.element]
    text = f"tensor.bitcast {x.name} : {x.type} to {{type}}"
    return graph.emit(text, x.array.view(DTYPES[element]), element)


def change_sign(graph):
    x = graph.given(graph.rng.integers(0, 256, graph.operand().shape), "ui8")
    text = "builtin.unrealized_conversion_cast {0.name} : {0.type} to {{type}}"
    signed = graph.emit(text.format(x), x.array.view(np.int8), "i8")
    doubled = graph.emit(
        f"arith.addi {signed.name}, {signed.name} : {{type}}", signed.array * 2, "i8"
    )
    return graph.emit(text.format(doubled), doubled.array.view(np.uint8), "ui8")


def insert(graph):
    x = graph.operand()
    (scalar, number), (at, indices) = graph.element_of(graph.operand()), graph.position(x.shape)
    array = x.array.copy()
    array[at] = number
    return graph.emit(f"tensor.insert {scalar} into {x.name}[{indices}] : {{type}}", array)


def coordinates(graph, x):
    """Distinct points along some dims of `x`, and how NumPy indexes them, with those dims first."""
    dims = sorted({int(graph.rng.integers(x.rank)) for _ in range(2)})
    sizes = [x.shape[dim] for dim in dims]
    points = graph.rng.permutation(math.prod(sizes))[: graph.pick(SIZES)]
    at = np.unravel_index(points, sizes)
    return dims, graph.given(np.stack(at, -1), graph.pick(["i32", "i64"])), at


def gather(graph):
    x = graph.operand(1)
    dims, points, at = coordinates(graph, x)
    text = f"tensor.gather {x.name}[{points.name}] gather_dims({dims})"
    array = np.moveaxis(x.array, dims, range(len(dims)))[at]
    return graph.emit(f"{text} : ({x.type}, {points.type}) -> {{type}}", array)


def scatter(graph):
    x = graph.operand(1)
    (dims, points, at), array = coordinates(graph, x), x.array.copy()
    view = np.moveaxis(array, dims, range(len(dims)))
    rows = graph.of_shape(view[at].shape)
    view[at] = rows.array
    text = f"tensor.scatter {rows.name} into {x.name}[{points.name}] scatter_dims({dims}) unique"
    return graph.emit(f"{text} : ({rows.type}, {x.type}, {points.type}) -> {{type}}", array)


def assertion(graph):
    """It holds for each element, but not for each addend, nor for any other position."""
    x = graph.operand(1)
    same, loops = graph.given(x.array, x.element), list(range(x.rank))
    compare = "cmpf oeq" if graph.suffix == "f" else "cmpi eq"
    body = [
        f"%same = arith.{compare}, %a0, %a1 : {x.element}",
        'cf.assert %same, "the two differ"',
        f"%r = arith.add{graph.suffix} %a0, %a1 : {x.element}",
    ]
    return graph.generic([x, same], graph.empty(x.shape), [loops] * 3, body, 2 * x.array)


def call(graph):
    x, name = graph.operand(), f"@f{len(graph.functions)}"
    y = graph.of_shape(x.shape)
    graph.functions.append(
        f"""func.func private {name}(%a: {x.type}, %b: {x.type}) -> {x.type} {{
          %r = arith.sub{graph.suffix} %a, %b : {x.type}
          return %r : {x.type}
        }}"""
    )
    text = f"func.call {name}({x.name}, {y.name}) : ({x.type}, {y.type}) -> {{type}}"
    return graph.emit(text, x.array - y.array)


def recipes():
    bind = functools.partial
    for name in {use.name for use in USES}:
        yield name, bind(elementwise, uses_of(name.partition(".")[2]), [on_tensors, in_a_body])
    for name, uses in NAMED_MAPS.items():
        yield f"linalg.{name}", bind(elementwise, uses, [as_named(f"linalg.{name}")])
    for name in CONTRACTIONS:
        yield f"linalg.{name}", bind(contraction, name)
    pairs = (name + end for name in ALSO_QUANTIZED.split() for end in ("", "_q"))
    for name in [*CONVOLUTIONS.split(), *pairs]:
        yield f"linalg.{name}", bind(convolution, name)
    for name in POOLS.split():
        yield f"linalg.pooling_{name}", bind(pool, f"pooling_{name}")
    for name in ("apply", "min", "max"):
        yield f"affine.{name}", bind(affine, name)
    for name in ("arith.index_cast", "arith.index_castui"):
        yield name, bind(index_cast, name)
    yield "linalg.map", bind(elementwise, uses_of("subf", "muli", "exp", "maxui"), [as_map])


RECIPES = dict(recipes()) | {
    "arith.constant": lambda graph: graph.constant(graph.operand().shape),
    "builtin.unrealized_conversion_cast": change_sign,
    "cf.assert": assertion,
    "func.call": call,
    "linalg.broadcast": broadcast,
    "linalg.elementwise": elementwise_kind,
    "linalg.fill": lambda graph: graph.fill(graph.operand().shape, 5),
    "linalg.fill_rng_2d": fill_rng,
    "linalg.generic": Graph.op_reduce,
    "linalg.index": Graph.op_add_index,
    "linalg.reduce": reduce,
    "linalg.softmax": softmax,
    "linalg.transpose": Graph.op_transpose,
    "linalg.yield": Graph.op_broadcast,
    "tensor.bitcast": bitcast,
    "tensor.cast": cast,
    "tensor.collapse_shape": Graph.op_collapse,
    "tensor.concat": Graph.op_concat,
    "tensor.dim": dim_of,
    "tensor.empty": Graph.op_transpose,
    "tensor.expand_shape": Graph.op_expand,
    "tensor.extract": Graph.op_embedding,
    "tensor.extract_slice": Graph.op_extract_slice,
    "tensor.from_elements": from_elements,
    "tensor.gather": gather,
    "tensor.generate": generate,
    "tensor.insert": insert,
    "tensor.insert_slice": Graph.op_insert_slice,
    "tensor.pad": Graph.op_pad,
    "tensor.rank": rank_of,
    "tensor.reshape": Graph.op_reshape,
    "tensor.scatter": scatter,
    "tensor.splat": splat,
}
