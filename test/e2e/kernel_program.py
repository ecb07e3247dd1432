"""Builds one program out of many small checks, and runs it on a target.

    program = Program()
    x = program.input(array)
    program.expect(program.op(f"math.absf {x} : {x.type}", x.type), abs(array))
    program.check(dist, target)

The targets are "cpu", "gpu" (real hardware) and "ptx", where ptxas must accept every kernel, and
the NCCL stand-in then checks each launch and runs the PTX as C.
"""

import os
import re
import shutil
import subprocess
from dataclasses import dataclass

import ml_dtypes
import numpy as np
import ptx_to_c
import pytest
from harness import ROOT, target_of
from oracle import DTYPES

TARGETS = ["cpu", "ptx", "gpu"]
FLOATS = ["f64", "f32", "f16", "bf16"]
INTEGERS = ["i64", "i32", "i16", "i8"]
ELEMENTS = {np.dtype(dtype): name for name, dtype in DTYPES.items()}

on_every_target = pytest.mark.parametrize("target", TARGETS)


def tensor(shape, element):
    return "tensor<" + "".join(f"{size}x" for size in shape) + element + ">"


def random(shape, element="f32", seed=0):
    """Floats near 1 in size, or integers over their whole range."""
    generator = np.random.default_rng([seed, *shape])
    if element in FLOATS:
        return generator.normal(size=shape).astype(DTYPES[element])
    if element == "i1":
        return generator.integers(0, 2, shape).astype(bool)
    limits = np.iinfo(DTYPES[element])
    return generator.integers(limits.min, limits.max, shape, DTYPES[element], endpoint=True)


def whole_numbers(shape, element="f32", seed=0):
    """So small that sums of products are exact in any order."""
    return np.random.default_rng([seed, *shape]).integers(-3, 4, shape).astype(DTYPES[element])


@dataclass(frozen=True)
class Value:
    name: str
    type: str

    def __str__(self):
        return self.name

    @property
    def element(self):
        return re.search(r"[a-wyz]+\d+(?=>?$)|index", self.type)[0]


def typed(*values):
    return ", ".join(map(str, values)) + " : " + ", ".join(value.type for value in values)


def letters(number):
    """a to z, then a1 to z1, and so on."""
    return chr(ord("a") + number % 26) + (str(number // 26) if number >= 26 else "")


def ulps_between(actual, exact):
    """The error of `actual` in its units in the last place. Specials must match."""
    limits = ml_dtypes.finfo(actual.dtype)
    rounded = exact.astype(actual.dtype).astype(exact.dtype)
    actual = actual.astype(exact.dtype)
    exponent = np.frexp(np.maximum(abs(exact), exact.dtype.type(float(limits.smallest_normal))))[1]
    error = abs(actual - exact) / np.ldexp(exact.dtype.type(1), exponent - 1 - limits.nmant)
    same = (actual == rounded) | (np.isnan(actual) & np.isnan(rounded))
    return np.where(same, 0, np.where(np.isfinite(error), error, np.inf))


def require_ptxas():
    if not shutil.which("ptxas"):
        pytest.skip("ptxas is not installed")


def ptx_of(program):
    """The program's modules, for the oldest GPUs first."""
    texts = re.split(rb"(?=\.version \d)", program.read_bytes())[1:]
    return [re.match(rb"[\t\n -~]*\n}\n", text)[0].decode() for text in texts]


def assemble(dist, program, oldest=False):
    """The PTX that a new GPU gets, or else the oldest, once ptxas has accepted it."""
    modules = ptx_of(program)
    ptx = modules[0 if oldest else -1] if modules else ""
    assert ".extern" not in ptx
    if ptx:
        source = dist.write("kernels.ptx", ptx)
        subprocess.run(["ptxas", "-O0", "-arch=sm_80", source, "-o", os.devnull], check=True)
    return ptx


def translate_for_standin(dist, program, oldest=False):
    """The environment in which the stand-in runs the program's kernels."""
    library = dist.folder / "kernels.so"
    flags = ["-shared", "-fPIC", "-w", "-fwrapv", "-ffp-contract=off", "-frounding-math"]
    source = dist.write("kernels.c", ptx_to_c.translate(assemble(dist, program, oldest)))
    machine = ROOT / "test/nccl/standin"
    subprocess.run(["cc", *flags, f"-I{machine}", source, "-o", library, "-lm"], check=True)
    return {"STANDIN_KERNELS": str(library)} | ({"STANDIN_GENERATION": "7"} if oldest else {})


class Compiled:
    def __init__(self, dist, target, text, *flags, ranks=1):
        self.dist, self.ranks = dist, ranks
        self.backend = {"cpu": "local", "ptx": "standin", "gpu": "gpu"}[target]
        dist.require(self.backend)
        if target == "ptx":
            require_ptxas()
        self.path = dist.compile(text, *flags, backend=self.backend)
        self.env = translate_for_standin(dist, self.path) if target == "ptx" else {}

    def routines(self):
        """What each instruction calls, without a kernel's number."""
        flags = ["--listing", "--target", target_of(self.backend)]
        listing = self.dist.tool("dist-compile", self.path.with_suffix(".mlir"), *flags).stdout
        return re.findall(r"^ +\d+  (\w+?)(?:_\d+)? ", listing, re.MULTILINE)

    def start(self, inputs, results, status, env):
        flags = [f"--input={self.dist.write(f'input{i}.npy', x)}" for i, x in enumerate(inputs)]
        flags += [f"--output=output{i}.npy" for i in range(results)]
        # mpirun would wait two seconds for a failed rank that has already ended.
        env = self.env | env | {"OMPI_MCA_odls_base_sigkill_timeout": "0"}
        return self.dist.run(
            self.path, *flags, backend=self.backend, ranks=self.ranks, env=env, status=status
        )

    def run(self, inputs, results=1, **env):
        self.start(inputs, results, 0, env)
        return [self.dist.load(f"output{i}.npy") for i in range(results)]

    def fail(self, inputs, **env):
        """The message of a run that must fail."""
        return self.start(inputs, 1, 1, env).stderr


class Program:
    def __init__(self):
        self.arguments, self.arrays, self.lines, self.expected = [], [], [], []
        self.epilogue = ""

    def input(self, array, dynamic=()):
        """An argument, with `?` for the dims listed in `dynamic`."""
        array = np.asarray(array)
        shape = ["?" if dim in dynamic else size for dim, size in enumerate(array.shape)]
        self.arguments.append(
            Value(f"%arg{len(self.arrays)}", tensor(shape, ELEMENTS[array.dtype]))
        )
        self.arrays.append(array)
        return self.arguments[-1]

    def op(self, text, *types):
        """Adds an op with results of these types. `$` in its text stands for the first type."""
        name = f"%v{len(self.lines)}"
        results = [Value(f"{name}_{i}", result) for i, result in enumerate(types)]
        text = text.replace("$", types[0]) if types else text
        self.lines.append(", ".join(map(str, results)) + " = " + text if types else text)
        return results[0] if len(results) == 1 else results

    def constant(self, value, kind="index"):
        return self.op(f"arith.constant {value} : $", kind)

    def dim(self, value, dim):
        return self.op(f"tensor.dim {value}, {self.constant(dim)} : {value.type}", "index")

    def empty(self, shape, element):
        """Sizes are numbers or index values."""
        sizes = ", ".join(str(size) for size in shape if isinstance(size, Value))
        shape = ["?" if isinstance(size, Value) else size for size in shape]
        return self.op(f"tensor.empty({sizes}) : $", tensor(shape, element))

    def fill(self, shape, element, value=0):
        if not isinstance(value, str):
            value = float(value) if element in FLOATS else int(value)
        scalar, empty = self.constant(value, element), self.empty(shape, element)
        return self.op(f"linalg.fill ins({typed(scalar)}) outs({typed(empty)}) -> $", empty.type)

    def named(self, name, inputs, output, attributes=""):
        operands = f"ins({typed(*inputs)}) outs({typed(output)})"
        return self.op(f"linalg.{name} {attributes} {operands} -> $", output.type)

    def generic(self, loops, inputs, outputs, body):
        """A linalg.generic. Operands are (value, indices) pairs, upper-case loops are reductions,
        and the body's arguments are %a, %b, ..."""
        operands = inputs + outputs
        maps = ", ".join(f"affine_map<({', '.join(loops)}) -> ({at})>" for _, at in operands)
        kinds = ", ".join('"reduction"' if loop.isupper() else '"parallel"' for loop in loops)
        ins = f"ins({typed(*[value for value, _ in inputs])})" if inputs else ""
        types = [value.type for value, _ in outputs]
        names = ", ".join(f"%{letters(i)}: {v.element}" for i, (v, _) in enumerate(operands))
        return self.op(
            f"linalg.generic {{indexing_maps = [{maps}], iterator_types = [{kinds}]}} {ins} "
            f"outs({typed(*[value for value, _ in outputs])}) {{\n^bb0({names}):\n{body}\n}} "
            f"-> ({', '.join(types)})",
            *types,
        )

    def expect(self, value, array, ulps=None, tolerance=None, label=None):
        """The value must equal the array, or be that near it in the last place or absolutely.
        A failure shows the label, or else the op."""
        label = label or self.lines[int(value.name[2:].partition("_")[0])]
        self.expected.append((value, np.asarray(array), ulps, tolerance, label))

    def text(self):
        results = [value for value, *_ in self.expected]
        arguments = ", ".join(f"{value}: {value.type}" for value in self.arguments)
        header = f"func.func @main({arguments}) -> ({', '.join(v.type for v in results)}) {{"
        return "\n".join([header, *self.lines, f"return {typed(*results)}", "}", self.epilogue])

    def check(self, dist, target, *flags, **env):
        compiled = Compiled(dist, target, self.text(), *flags)
        self.check_run(compiled, **env)
        return compiled

    def check_run(self, compiled, **env):
        results = compiled.run(self.arrays, len(self.expected), **env)
        for actual, (_, expected, ulps, tolerance, line) in zip(
            results, self.expected, strict=True
        ):
            assert actual.shape == expected.shape, line
            with np.errstate(all="ignore"):
                compare(actual, expected, ulps, tolerance, line)


def compare(actual, expected, ulps, tolerance, line):
    if ulps is not None:
        errors = ulps_between(actual, expected).ravel()
        at = errors.argmax()
        assert errors[at] <= ulps, f"{line}: [{at}] {actual.flat[at]} for {expected.flat[at]}"
    elif tolerance is not None:
        np.testing.assert_allclose(actual.astype(float), expected, 0, tolerance, err_msg=line)
    else:
        assert actual.dtype == expected.dtype, line
        if ELEMENTS[actual.dtype] in FLOATS:
            actual, expected = actual.astype(float), expected.astype(float)
        np.testing.assert_array_equal(actual, expected, err_msg=line)
