// The dialect and its attributes. Their syntax and checks are C, in parse.c and print.c.

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/OpBase.td"

def Dist_Dialect : Dialect {
  let name = "dist";
  let cppNamespace = "::dist";
  let summary = "Distributed tensors: layouts, reshards and communication.";
  let description = [{
    This page is generated from `dialect/ir/*.td`. [dialect.md](../dialect.md) explains how the
    pieces fit together.
  }];
  let extraClassDeclaration = [{
    void registerAttributes();
    ::mlir::Attribute parseAttribute(::mlir::DialectAsmParser &, ::mlir::Type) const override;
    void printAttribute(::mlir::Attribute, ::mlir::DialectAsmPrinter &) const override;
    std::optional<ParseOpHook> getParseOperationHook(::llvm::StringRef) const override;
  }];
  let hasOperationAttrVerify = 1;
  let hasRegionArgAttrVerify = 1;
  let hasRegionResultAttrVerify = 1;
}

class Dist_Attr<string name, string keyword> : AttrDef<Dist_Dialect, name> {
  let attrName = "dist." # keyword;
}

def Dist_MeshAttr : Dist_Attr<"Mesh", "mesh"> {
  let summary = "Ranks arranged on named axes";
  let description = [{
    ```mlir
    #train = #dist.mesh<[dp = 2, tp = 4]>
    #serve = #dist.mesh<[tp = 2], ranks = [9, 8]>
    ```

    Ranks fill the axes in row-major order, counting from 0 unless `ranks` lists them. A mesh prints
    as an alias: `#mesh`, `#mesh1` and so on.

    - There is at least one axis. Axes have distinct names and positive sizes.
    - `ranks` has one entry for each position; they are distinct and not negative.
  }];
  let parameters = (ins ArrayRefParameter<"::mlir::StringAttr", "the axes' names">:$names,
                        ArrayRefParameter<"int64_t", "the axes' sizes">:$sizes,
                        ArrayRefParameter<"int64_t", "the ranks; none if they count from 0">:$ranks);
}

def Dist_LayoutAttr : Dist_Attr<"Layout", "layout"> {
  let summary = "A mesh, and one placement for each of its axes";
  let description = [{
    ```mlir
    #dist.layout<#train, [partial(sum), shard(0)]>
    #dist.layout<#train, [shard(0, order = 1), shard(0)]>
    #dist.layout<#serve, [replicate]>
    #dist.layout<#serve, [shard(0, parts = [256, 64, 64], unit = 64, repeat)]>
    #dist.layout<#serve, [shard(1, ranges = [[0:2, 6:8], [2:6]])]>
    ```

    - There are as many placements as axes.
    - A shard's options are `order`, `parts`, `split`, `unit`, `repeat` and `ranges`, each at most
      once. `parts` and `split` exclude each other, and `ranges` takes only `order`.
    - `ranges` has a list for each position of its axis. The lists leave no gap, and none holds an
      index twice.
    - On a tensor, `parts` and `ranges` fit the piece that they cut, on every rank.
    - Only `partial(sum)` and `partial(avg)` may mix.
    - On a tensor, a sharded dim exists, and has no options if it is `?`; `avg` needs floats;
      `any` and `all` need `i1`, which takes no other kind.
    - Complex numbers take only `sum` and `avg`, and 8-bit floats are never partial.
  }];
  let parameters = (ins AttrParameter<"MeshAttr", "the mesh">:$mesh,
                        ArrayRefParameter<"int64_t", "the placements, packed">:$placements);
}

def Dist_RouteAttr : Dist_Attr<"Route", "route"> {
  let summary = "One rank's part in moving one box of elements";
  let description = [{
    ```mlir
    #dist.route<size [2, 4], read 0 at [0, 4], to [1]>
    #dist.route<size [2, 4], from [0], write 0 at [2, 0]>
    #dist.route<size [8], part [0, 1] of 2, read 0 at [0], from [1], reduce sum, write 0 at [0], to [1]>
    #dist.route<size [4, 2], read 0 at [1] strides [1, 8], as bf16, to [1]>
    ```

    | Field | Meaning |
    |---|---|
    | `size [...]` | The box's extents; `?` is a whole dynamic dim. The only required field. |
    | `part [i, j] of n` | Only elements `i*c/n` up to `j*c/n` of the box's `c`, in row-major order. |
    | `read N at [...]` | Takes the box from operand `N`, at these offsets in this rank's piece. |
    | `reread N at [...]` | Takes it from result `N` instead, once the routes that do not reread have written it. Such a route has no peers. |
    | `at [o] strides [...]` | After `read`, `reread` or `write`: one offset, and a stride for each dim of `size`. They count the piece's elements in row-major order. |
    | `as TYPE` | The value has this type, and travels in it. It is cast from the operand's and to the result's. |
    | `fill BITS` | Fills the box with the element that has these bits. |
    | `from [...]` | Receives the box from each of these ranks. |
    | `reduce KIND` | Combines what was read and received. With neither, fills with the kind's identity. |
    | `scale [a, b]` | Multiplies the combined value by `a / b`. |
    | `write N at [...]` | Stores the box in result `N`. |
    | `to [...]` | Sends the box to each of these ranks. |
    | `stage S` | Receives from routes of stage `S - 1` and sends to `S + 1`. Default: 0 without `from`, else 1. |

    Fills happen first. Between two ranks, the routes of one stage match in list order.

    - A route writes or sends, and has a source, a `reduce` or a `fill`.
    - Several sources need a `reduce`, which is never `avg`: that is `sum` and a `scale`.
    - Boxes lie inside their tensors. Without `as`, a route reads and writes one element type.
    - `as` casts between floats or between integers, and takes one source and no `scale`.
    - An op's routes write each element of its results once, not counting fills that they write over.
  }];
  let parameters = (ins ArrayRefParameter<"int64_t", "the fields, packed">:$words);
}
