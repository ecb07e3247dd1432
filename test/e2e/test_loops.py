"""scf.for gives the values and the traffic of the same steps written out."""

import numpy as np
import pytest

LAYOUTS = """
#m = #dist.mesh<[tp = 2]>
#whole = #dist.layout<#m, [replicate]>
#rows = #dist.layout<#m, [shard(0)]>
#columns = #dist.layout<#m, [shard(1)]>
!h = tensor<8x16xf32>
"""


def layer(name, before, position):
    return f"""
    %w{name} = tensor.extract_slice %w[{position}, 0, 0] [1, 16, 16] [1, 1, 1]
        : tensor<4x16x16xf32> to tensor<16x16xf32>
    %y{name} = linalg.matmul ins({before}, %w{name} : !h, tensor<16x16xf32>) outs(%zero : !h) -> !h
    %h{name} = math.tanh %y{name} : !h
    """


def model(body, cut=2, marks=""):
    weights = f"#dist.layout<#m, [shard({cut})]>" if cut is not None else "#whole"
    constants = "\n".join(f"%c{n} = arith.constant {n} : index" for n in range(5))
    return f"""{LAYOUTS}
    func.func @main(%x: !h {{dist.layout = #whole, dist.microbatch = 0}},
                    %w: tensor<4x16x16xf32> {{dist.layout = {weights}{marks}}})
        -> (!h {{dist.layout = #whole}}) {{
      {constants}
      %zero = arith.constant dense<0.0> : !h
      {body}
    }}"""


def loop(bounds, position="%i", before=""):
    return f"""%r = scf.for %i = {bounds[0]} to {bounds[1]} step {bounds[2]}
        iter_args(%h = %x) -> !h {bounds[3] if len(bounds) > 3 else ""} {{
      {before} {layer("n", "%h", position)}
      scf.yield %hn : !h
    }}
    return %r : !h"""


def written_out(positions):
    values = ["%x", *(f"%h{n}" for n in range(len(positions)))]
    steps = (layer(n, values[n], position) for n, position in enumerate(positions))
    return f"{''.join(steps)} return {values[-1]} : !h"


NESTED = f"""%r = scf.for %o = %c0 to %c3 step %c1 iter_args(%g = %x) -> !h {{
      %s = scf.for %i = %c0 to %o step %c1 iter_args(%h = %g) -> !h {{
        %at = affine.apply affine_map<(o, i) -> (o + i)>(%o, %i)
        {layer("n", "%h", "%at")}
        scf.yield %hn : !h
      }}
      scf.yield %s : !h
    }}
    return %r : !h"""

COUNTER_IN_A_TENSOR = f"""%last = arith.constant dense<3> : tensor<i32>
    %r:2 = scf.for %i = %c0 to %c4 step %c1 iter_args(%h = %x, %n = %last) -> (!h, tensor<i32>) {{
      %scalar = tensor.extract %n[] : tensor<i32>
      %at = arith.index_cast %scalar : i32 to index
      {layer("n", "%h", "%at")}
      %next = linalg.generic {{indexing_maps = [affine_map<() -> ()>, affine_map<() -> ()>],
          iterator_types = []}} ins(%n : tensor<i32>) outs(%n : tensor<i32>) {{
        ^bb0(%old: i32, %unused: i32):
          %one = arith.constant 1 : i32
          %new = arith.subi %old, %one : i32
          linalg.yield %new : i32
      }} -> tensor<i32>
      scf.yield %hn, %next : !h, tensor<i32>
    }}
    return %r#0 : !h"""

NARROW = """%low = arith.constant 126 : i8
    %high = arith.constant -127 : i8
    %one = arith.constant 1 : i8""" + loop(
    ("%low", "%high", "%one", ": i8"),
    "%at",
    "%d = arith.subi %i, %low : i8 %at = arith.index_cast %d : i8 to index",
).replace("scf.for", " scf.for unsigned")

LOOPS = {
    "plain": (loop(("%c0", "%c4", "%c1")), [0, 1, 2, 3]),
    "strided": (loop(("%c1", "%c4", "%c2")), [1, 3]),
    "empty": (loop(("%c3", "%c1", "%c1")), []),
    "backwards": (
        "%n = tensor.dim %w, %c0 : tensor<4x16x16xf32>"
        + loop(("%c0", "%n", "%c1"), "%at", "%at = arith.subi %c3, %i : index"),
        [3, 2, 1, 0],
    ),
    "nested": (NESTED, [1, 2, 3]),
    "counter in a tensor": (COUNTER_IN_A_TENSOR, [3, 2, 1, 0]),
    "unsigned": (NARROW, [0, 1, 2]),
}


def check(dist, body, positions, *flags, **options):
    random = np.random.default_rng(0)
    x, w = (random.normal(0, 0.3, shape).astype(np.float32) for shape in ((8, 16), (4, 16, 16)))
    wanted = x
    for position in positions:
        wanted = np.tanh(wanted @ w[position])
    [got] = dist.evaluate(model(body, **options), [x, w], *flags)
    np.testing.assert_allclose(got, wanted, atol=1e-6)
    traffic = dist.load("report.json")["ranks"]
    dist.compile(model(written_out(positions), **options), "--report=report.json", *flags)
    assert traffic == dist.load("report.json")["ranks"]


@pytest.mark.parametrize("cut", [0, 2])
@pytest.mark.parametrize("name", LOOPS)
def test_a_loop_is_its_steps(dist, name, cut):
    check(dist, *LOOPS[name], cut=cut)


def test_under_fsdp_and_in_micro_batches(dist):
    check(dist, *LOOPS["plain"], "--chunks=2", cut=None, marks=', dist.fsdp = "tp"')


def test_calls_pins_and_a_bound_from_the_caller(dist):
    program = """
    func.func private @twice(%x: !h) -> !h {
      %y = arith.addf %x, %x : !h
      return %y : !h
    }
    func.func private @repeat(%x: !h, %n: index) -> (!h, !h) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%a = %x, %b = %x) -> (!h, !h) {
        %pinned = dist.shard_tensor %b : !h to #columns
        %y = func.call @twice(%pinned) : (!h) -> !h
        scf.yield %y, %a : !h, !h
      }
      return %r#0, %r#1 : !h, !h
    }
    func.func @main(%x: !h {dist.layout = #rows}) -> (!h, !h) {
      %c5 = arith.constant 5 : index
      %r:2 = call @repeat(%x, %c5) : (!h, index) -> (!h, !h)
      return %r#0, %r#1 : !h, !h
    }"""
    x = np.arange(128, dtype=np.float32).reshape(8, 16)
    np.testing.assert_equal(dist.evaluate(LAYOUTS + program, [x], results=2), [8 * x, 4 * x])


def test_a_loop_for_each_element(dist):
    program = """
    func.func @main(%x: !h {dist.layout = #rows}) -> !h {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c3 = arith.constant 3 : index
      %y = linalg.map ins(%x : !h) outs(%x : !h) (%in: f32, %out: f32) {
        %power = scf.for %i = %c0 to %c3 step %c1 iter_args(%p = %in) -> f32 {
          %next = arith.mulf %p, %in : f32
          scf.yield %next : f32
        }
        linalg.yield %power : f32
      }
      return %y : !h
    }"""
    x = np.arange(128, dtype=np.float32).reshape(8, 16) % 7
    np.testing.assert_equal(dist.evaluate(LAYOUTS + program, [x]), [x**4])


FROM_DATA = """%f = tensor.extract %x[%c0, %c0] : !h
    %k = arith.fptosi %f : f32 to i64
    %n = arith.index_cast %k : i64 to index
    %flag = arith.trunci %k : i64 to i1
"""
REFUSED = {
    "scf.for, as its upper bound is not a constant": loop(("%c0", "%n", "%c1")),
    "loops unroll to more than 1048576 ops": "%huge = arith.constant 9223372036854775807 : index\n"
    + loop(("%c0", "%huge", "%c1")),
    "the step of scf.for is 0": "%none = arith.subi %c1, %c1 : index\n"
    + loop(("%c0", "%c4", "%none")),
    "offset 0 is out-of-bounds: 4": loop(
        ("%c0", "%c4", "%c1"), "%j", "%j = arith.addi %i, %c1 : index"
    ),
    "scf.if; the only control flow is scf.for": """%r = scf.if %flag -> !h { scf.yield %x : !h }
        else { scf.yield %zero : !h }
        return %r : !h""",
    "scf.while; the only control flow is scf.for": """%r = scf.while (%h = %x) : (!h) -> !h {
          scf.condition(%flag) %h : !h
        } do { ^bb0(%h: !h): scf.yield %h : !h }
        return %r : !h""",
    "affine.for; the only control flow is scf.for": """affine.for %i = 0 to 4 {}
        return %x : !h""",
}


@pytest.mark.parametrize("message", REFUSED)
def test_other_control_flow_gets_one_error(dist, message):
    source = model(FROM_DATA + REFUSED[message])
    done = dist.tool("dist-compile", dist.write("p.mlir", source), "-o", "p", status=1)
    [error] = [line for line in done.stderr.splitlines() if ": note: " not in line]
    assert message in error
    line = source.splitlines()[int(error.split(":")[1]) - 1]
    assert any(op in line for op in ("scf.", "affine.for", "extract_slice"))
