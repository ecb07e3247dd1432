"""Shardy's shardings as layouts. Rank i is the i-th device of the function's mesh."""

from typing import Any

from jaxlib.mlir import ir
from jaxlib.mlir.dialects import sdy

from distrt.jax._ir import body_of, build, ops_of, replace, run_passes, walk

_CONSTRAINTS = ("sdy.sharding_constraint", "sdy.reshard")
# Shardy's pipeline, less the passes that erase constraints.
_PROPAGATE = (
    "sdy-constant-or-scalar-splitter, sdy-add-data-flow-edges, sdy-apply-sharding-constraints, "
    "sdy-user-priority-propagate, sdy-update-non-divisible-input-output-shardings"
)


def _port_attributes(function: Any, key: str, count: int) -> list[dict[str, Any]]:
    if key not in function.attributes:
        return [{} for _ in range(count)]
    return [{named.name: named.attr for named in port} for port in function.attributes[key]]


def _ports(module: Any) -> tuple[Any, list[dict[str, Any]], list[dict[str, Any]]]:
    main = ir.SymbolTable(module.operation)["main"]
    arguments = _port_attributes(main, "arg_attrs", len(main.type.inputs))
    return main, arguments, _port_attributes(main, "res_attrs", len(main.type.results))


def _set_ports(function: Any, key: str, ports: list[dict[str, Any]]) -> None:
    function.attributes[key] = ir.ArrayAttr.get([ir.DictAttr.get(port) for port in ports])


class _Meshes:
    def __init__(self, module: Any) -> None:
        ops = [op for op in ops_of(body_of(module)) if op.name == "sdy.mesh"]
        self.named = {
            op.attributes["sym_name"].value: sdy.MeshAttr(op.attributes["mesh"]) for op in ops
        }
        self.first = next((name for name, mesh in self.named.items() if mesh.axes), None)

    def replicated(self, dims: int) -> Any:
        return sdy.TensorShardingAttr.get(
            self.first, [sdy.DimensionShardingAttr.get([], True)] * dims
        )

    def layout(self, attribute: Any) -> Any:
        sharding = sdy.TensorShardingAttr(attribute or self.replicated(0))
        mesh = sharding.mesh_or_ref
        mesh = (
            self.named[mesh.value] if isinstance(mesh, ir.FlatSymbolRefAttr) else sdy.MeshAttr(mesh)
        )
        mesh = mesh if mesh.axes else self.named[self.first]
        axes = [sdy.MeshAxisAttr(axis) for axis in mesh.axes]
        placements = {axis.name: "replicate" for axis in axes}
        for dim, cuts in enumerate(map(sdy.DimensionShardingAttr, sharding.dimension_shardings)):
            for order, axis in enumerate(map(sdy.AxisRefAttr, cuts.axes)):
                if axis.sub_axis_info:  # propagation's own; no NamedSharding can say it
                    break
                placements[axis.name] = f"shard({dim}, order = {order})"
        for axis in map(sdy.AxisRefAttr, sharding.unreduced_axes):
            placements[axis.name] = "partial(sum)"
        sizes = ", ".join(f"{ir.StringAttr.get(axis.name)} = {axis.size}" for axis in axes)
        ranks = f", ranks = {list(mesh.device_ids)}" if mesh.device_ids else ""
        return ir.Attribute.parse(
            f"#dist.layout<#dist.mesh<[{sizes}]{ranks}>, [{', '.join(placements.values())}]>"
        )


def _constraints(module: Any) -> list[Any]:
    return [op for op in walk(module.operation) if op.name in _CONSTRAINTS]


def _completed(module: Any, meshes: _Meshes) -> tuple[list[Any], list[Any]]:
    """The shardings that JAX would give the results, and the constraints with open dims."""
    copy = module.operation.clone(ip=False)
    main, arguments, _ = _ports(copy)
    for port, value in zip(arguments, body_of(main).arguments, strict=True):
        port.setdefault("sdy.sharding", meshes.replicated(value.type.rank))
    _set_ports(main, "arg_attrs", arguments)
    constraints = _constraints(copy)
    run_passes(copy, _PROPAGATE)
    results = [port.get("sdy.sharding") for port in _ports(copy)[2]]
    return results, [op.attributes["sharding"] for op in constraints]


def _give_donations(
    main: Any, donors: list[dict[str, Any]], ins: list[Any], outs: list[Any]
) -> None:
    """As in XLA, a donated argument's memory goes to the first result that fits it."""
    for index, (donor, kind) in enumerate(zip(donors, main.type.inputs, strict=True)):
        if "tf.aliasing_output" in donor or "jax.buffer_donor" in donor:
            fitting = zip(outs, main.type.results, strict=True)
            heir = next((out for out, type_ in fitting if (out, type_) == (ins[index], kind)), None)
            if heir is not None:
                heir["dist.updates"] = ir.IntegerAttr.get(ir.IntegerType.get_signless(64), index)


def convert_shardings(module: Any) -> None:
    """@main has no calls. It ends with Dist's attributes alone."""
    meshes = _Meshes(module)
    main, arguments, results = _ports(module)
    ins: list[dict[str, Any]] = [{} for _ in arguments]
    outs: list[dict[str, Any]] = [{} for _ in results]
    constraints = _constraints(module)
    if meshes.first:
        result_shardings, shardings = _completed(module, meshes)
        ins = [{"dist.layout": meshes.layout(port.get("sdy.sharding"))} for port in arguments]
        outs = [{"dist.layout": meshes.layout(sharding)} for sharding in result_shardings]
    for at, op in enumerate(constraints):
        value = op.operands[0]
        if meshes.first:
            # On an argument, a pin would say how it arrives.
            name = "dist.reshard" if isinstance(value, ir.BlockArgument) else "dist.shard_tensor"
            with ir.InsertionPoint(op), op.location:
                value = build(name, [value], value.type, layout=meshes.layout(shardings[at]))
        replace(op, [value])
    _give_donations(main, arguments, ins, outs)
    _set_ports(main, "arg_attrs", ins)
    _set_ports(main, "res_attrs", outs)
    for op in ops_of(body_of(module)):
        if op.name == "sdy.mesh":
            op.erase()
