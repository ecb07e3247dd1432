// The dialect's ops. The verifiers that they name are C, in verify_*.c.

include "dialect/ir/Dialect.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

class Dist_Op<string mnemonic, list<Trait> traits = []> : Op<Dist_Dialect, mnemonic, traits> {
  let hasVerifier = 1;
  let extraClassDefinition = [{
    ::llvm::LogicalResult $cppClass::verify() { return verifyInC(*this); }
  }];
}

defvar Tensors = Variadic<AnyRankedTensor>;
defvar Layouts = TypedArrayAttrBase<Dist_LayoutAttr, "one layout for each result">;
defvar Tiles = TypedArrayAttrBase<DenseI64ArrayAttr, "pieces on each dim, for each tensor">;
defvar Routes = TypedArrayAttrBase<Dist_RouteAttr, "routes">;
defvar KeepsType = AllTypesMatch<["input", "output"]>;
defvar KeepsTypes = RangedTypesMatchWith<"each result has its operand's type", "inputs", "outputs",
                                         "$_self">;

// A layout comes last, because an attribute followed by `:` is ambiguous.
defvar ToLayouts = " (`to` custom<Layouts>($layouts)^)?";

//===----------------------------------------------------------------------===//
// Ops on whole tensors
//===----------------------------------------------------------------------===//

class Dist_LayoutOp<string mnemonic, Trait effects> : Dist_Op<mnemonic, [KeepsType, effects]> {
  let arguments = (ins AnyRankedTensor:$input, Dist_LayoutAttr:$layout);
  let results = (outs AnyRankedTensor:$output);
  let assemblyFormat = "$input attr-dict `:` type($input) `to` qualified($layout)";
}

def Dist_ShardTensorOp
    : Dist_LayoutOp<"shard_tensor", DeclareOpInterfaceMethods<MemoryEffectsOpInterface>> {
  let summary = "Says how a tensor is to be produced";
  let description = [{
    ```mlir
    %0 = dist.shard_tensor %x : tensor<10x16xf32> to #dist.layout<#mesh, [shard(0)]>
    ```

    On a function argument, each rank is handed only its piece; there the op is never erased as
    dead, and two that differ are an error. On a value whose layout is already fixed it acts as a
    `dist.reshard`. It does not change the tensor's value.
  }];
}

def Dist_ReshardOp : Dist_LayoutOp<"reshard", Pure> {
  let summary = "Moves a tensor to another layout";
  let description = [{
    ```mlir
    %1 = dist.reshard %0 : tensor<10x16xf32> to #dist.layout<#mesh, [replicate]>
    ```

    The operand keeps its layout, and the result has the same value.
  }];
}

def Dist_BucketOp : Dist_Op<"bucket", [KeepsTypes, Pure]> {
  let summary = "Several reshards that travel together";
  let description = [{
    ```mlir
    %r:2 = dist.bucket %a, %b : tensor<8xf32>, tensor<4x4xf32> to #whole, #whole
    ```

    It becomes one named collective if every member takes the same one, and otherwise one exchange.
    With `padded`, members that only gather or reduce-scatter one dim along one mesh axis become a
    `padded` collective even if their pieces are uneven.
  }];
  let arguments = (ins Tensors:$inputs, UnitAttr:$padded, Layouts:$layouts);
  let results = (outs Tensors:$outputs);
  let assemblyFormat =
      "$inputs (`padded` $padded^)? attr-dict `:` type($inputs) `to` custom<Layouts>($layouts)";
}

def Dist_BarrierOp : Dist_Op<"barrier", [KeepsType]> {
  let summary = "The same tensor, as a value that CSE never merges";
  let description = [{
    ```mlir
    %again = dist.barrier %w : tensor<8xf32>
    ```

    It keeps a deliberate second gather or recomputation apart from the first. The result has the
    operand's layout and memory; no rank waits for another.
  }];
  let arguments = (ins AnyRankedTensor:$input);
  let results = (outs Res<AnyRankedTensor, "", [MemAlloc]>:$output);
  let assemblyFormat = "$input attr-dict `:` type($input)";
}

//===----------------------------------------------------------------------===//
// Compute that linalg cannot say
//===----------------------------------------------------------------------===//

def Dist_SortOp : Dist_Op<"sort", [Pure]> {
  let summary = "The first elements of a stable sort along one dim, and where they were";
  let description = [{
    ```mlir
    %top, %at = dist.sort %x dim 1 descending : tensor<4x999xf32> -> tensor<4x50xf32>, tensor<4x50xi64>
    ```

    The results' size on `dim` says how many to keep, so this is also top-k and argmax. A `?` there
    keeps all. NaN is larger than any number, and the two zeros are equal.
  }];
  let arguments = (ins AnyRankedTensor:$input, I64Attr:$dim, UnitAttr:$descending);
  let results = (outs AnyRankedTensor:$values, RankedTensorOf<[I64]>:$indices);
  let assemblyFormat = [{
    $input `dim` $dim (`descending` $descending^)? attr-dict `:` type($input) `->` type($values) `,`
    type($indices)
  }];
}

def Dist_ScanOp : Dist_Op<"scan", [KeepsType, Pure]> {
  let summary = "Running totals along one dim";
  let description = [{
    ```mlir
    %1 = dist.scan sum %0 dim 1 : tensor<4x999xf32>
    ```

    Each element becomes the `sum`, `prod`, `max` or `min` of those up to and including it; for `i1`,
    their `any` or `all`. Totals of `f32` are kept in `f64`, and those of narrower floats in `f32`.
  }];
  let arguments = (ins StrAttr:$kind, AnyRankedTensor:$input, I64Attr:$dim);
  let results = (outs AnyRankedTensor:$output);
  let assemblyFormat = "custom<Keyword>($kind) $input `dim` $dim attr-dict `:` type($input)";
}

def Dist_ScatterOp : Dist_Op<"scatter", [AllTypesMatch<["dest", "output"]>, Pure]> {
  let summary = "Writes or adds elements at places that other tensors give";
  let description = [{
    ```mlir
    // %1[b][%at[0][t][0]][d] += %new[b][t][d]
    %1 = dist.scatter %new into %0[%at] dims [0, -1, 2] by sum
        : tensor<2x3x8xf32> into tensor<2x64x8xf32>[tensor<1x3x1xi64>]
    ```

    For each dim of `dest`, `dims` has the dim of `updates` that runs along it, or -1 if the next
    index tensor gives the position. An index tensor has the shape of `updates`, but may have 1 for a
    dim along which it repeats. An index that is out of range is an error at run time; with `drop`,
    its update is left out instead.

    `by` takes the kinds of `dist.scan`. Without it an update replaces the element, and of several
    the last wins. `unique` promises that no two meet, so they can be written side by side.

    `--dist-to-dense` sets `offsets` and `whole_shape` where `dest` is a piece of an indexed dim. Updates
    of the other pieces are then left out.
  }];
  let arguments = (ins AnyRankedTensor:$updates, AnyRankedTensor:$dest,
                       Variadic<RankedTensorOf<[AnyInteger, Index]>>:$indices,
                       DenseI64ArrayAttr:$dims, OptionalAttr<StrAttr>:$kind, UnitAttr:$unique,
                       UnitAttr:$drop, OptionalAttr<DenseI64ArrayAttr>:$offsets,
                       OptionalAttr<DenseI64ArrayAttr>:$whole_shape);
  let results = (outs AnyRankedTensor:$output);
  let assemblyFormat = [{
    $updates `into` $dest `` `[` $indices `]` `dims` $dims (`by` custom<Keyword>($kind)^)?
    (`unique` $unique^)? (`drop` $drop^)? attr-dict
    `:` type($updates) `into` type($dest) `` `[` type($indices) `]`
  }];
}

//===----------------------------------------------------------------------===//
// One rank's local ops
//===----------------------------------------------------------------------===//

def Dist_AbsentOp : Dist_Op<"absent", [Pure]> {
  let summary = "A tensor that this rank does not hold";
  let description = [{
    ```mlir
    %1 = dist.absent : tensor<8xf32> to #dist.layout<#others, [shard(0)]>
    ```

    The layout's mesh does not contain the module's `dist.rank`. `--dist-to-dense` removes it.
  }];
  let arguments = (ins Layouts:$layouts);
  let results = (outs AnyRankedTensor:$output);
  let assemblyFormat = "attr-dict `:` type($output) `to` custom<Layouts>($layouts)";
}

def Dist_ArgumentDimOp : Dist_Op<"argument_dim", [Pure]> {
  let summary = "The size of a `?` dim of an argument that this rank need not hold";
  let description = [{
    ```mlir
    %n = dist.argument_dim 0, 1
    ```

    The size of dim 1 of the argument whose `dist.index` is 0. `--dist-to-dense` makes it from a
    `tensor.dim` of another rank's argument.
  }];
  let arguments = (ins ConfinedAttr<I64Attr, [IntNonNegative]>:$argument,
                       ConfinedAttr<I64Attr, [IntNonNegative]>:$dim);
  let results = (outs Index:$size);
  let assemblyFormat = "$argument `,` $dim attr-dict";
}

defvar RoutesFormat = !strconcat("($inputs^)? custom<Routes>($routes) ",
                                 "attr-dict `:` functional-type($inputs, $outputs)", ToLayouts);

def Dist_LocalCopyOp : Dist_Op<"local_copy", [Pure]> {
  let summary = "Slices, places, fills or scales, within this rank";
  let description = [{
    ```mlir
    %1 = dist.local_copy %0 [
      #dist.route<size [2, 4], read 0 at [2, 0], write 0 at [0, 0]>
    ] : (tensor<4x4xf32>) -> tensor<2x4xf32>
    ```

    Its routes have no `from` and no `to`.
  }];
  let arguments = (ins Tensors:$inputs, Routes:$routes, OptionalAttr<Layouts>:$layouts);
  let results = (outs Tensors:$outputs);
  let assemblyFormat = RoutesFormat;
}

//===----------------------------------------------------------------------===//
// Communication
//===----------------------------------------------------------------------===//

// Writing one shared resource keeps every pass from removing, merging or reordering these ops.
def Dist_Network : Resource<"::dist::Network">;

class Dist_CommunicationOp<string mnemonic, list<Trait> traits = []>
    : Dist_Op<mnemonic, traits # [MemoryEffects<[MemWrite<Dist_Network>]>]>;

defvar TiledFormat = !strconcat(
    "$inputs `tiles` custom<Tiles>($tiles) `group` $group (`padded` $padded^)? ",
    "attr-dict `:` type($inputs) `->` type($outputs)", ToLayouts);

foreach kind = ["sum", "avg", "max", "min", "prod", "any", "all"] in
def Dist_Allreduce_ # kind # Op : Dist_CommunicationOp<"allreduce_" # kind, [KeepsTypes]> {
  let summary = "Gives every member of a group the `" # kind # "` of their tensors";
  let description = "```mlir\n%1 = dist.allreduce_" # kind # " %0 group [0, 1] : tensor<8x" #
      !if(!or(!eq(kind, "any"), !eq(kind, "all")), "i1", "f32") #
      ">\n```\n\nSeveral operands of one element type travel as one buffer.";
  let arguments = (ins Tensors:$inputs, DenseI64ArrayAttr:$group, OptionalAttr<Layouts>:$layouts);
  let results = (outs Tensors:$outputs);
  let assemblyFormat = !strconcat("$inputs `group` $group attr-dict `:` type($inputs)", ToLayouts);
}

def Dist_AllgatherOp : Dist_CommunicationOp<"allgather"> {
  let summary = "Gives every member of a group all of their pieces";
  let description = [{
    ```mlir
    %1 = dist.allgather %0 tiles [4, 1] group [0, 1, 2, 3] : tensor<2x12xf32> -> tensor<8x12xf32>
    ```

    `tiles` cuts the result into a grid of equal pieces, and the members hold them in row-major
    order. Several operands of one element type travel as one buffer, each with its own `tiles`.
    With `padded`, a dim of size `s` is cut into pieces of ceil(`s` / tiles), so trailing ones may be
    short or empty; they are padded on the wire only.
  }];
  let arguments = (ins Tensors:$inputs, Tiles:$tiles, DenseI64ArrayAttr:$group, UnitAttr:$padded,
                       OptionalAttr<Layouts>:$layouts);
  let results = (outs Tensors:$outputs);
  let assemblyFormat = TiledFormat;
}

def Dist_ReduceScatterOp : Dist_CommunicationOp<"reduce_scatter"> {
  let summary = "Reduces a group's tensors and gives each member one piece";
  let description = [{
    ```mlir
    %1 = dist.reduce_scatter sum %0 tiles [2, 1] group [0, 1] : tensor<8x4xf32> -> tensor<4x4xf32>
    ```

    `tiles` cuts the operand. It, `padded` and several operands work as in `dist.allgather`.
  }];
  let arguments = (ins StrAttr:$kind, Tensors:$inputs, Tiles:$tiles, DenseI64ArrayAttr:$group,
                       UnitAttr:$padded, OptionalAttr<Layouts>:$layouts);
  let results = (outs Tensors:$outputs);
  let assemblyFormat = !strconcat("custom<Keyword>($kind) ", TiledFormat);
}

def Dist_AlltoallOp : Dist_CommunicationOp<"alltoall"> {
  let summary = "Every member of a group gives each other member one piece";
  let description = [{
    ```mlir
    %1 = dist.alltoall %0 split [1, 2] concat [2, 1] group [0, 1] : tensor<4x8xf32> -> tensor<8x4xf32>
    ```

    `split` cuts the operand into equal pieces, and piece `i` goes to member `i`. `concat` cuts the
    result, and its piece `i` comes from member `i`. Both grids count in row-major order.
  }];
  let arguments = (ins AnyRankedTensor:$input, DenseI64ArrayAttr:$split, DenseI64ArrayAttr:$concat,
                       DenseI64ArrayAttr:$group, OptionalAttr<Layouts>:$layouts);
  let results = (outs AnyRankedTensor:$output);
  let assemblyFormat = !strconcat("$input `split` $split `concat` $concat `group` $group ",
                                  "attr-dict `:` type($input) `->` type($output)", ToLayouts);
}

defvar RootedFormat = !strconcat("($inputs^)? `root` $root `group` $group ",
                                 "attr-dict `:` functional-type($inputs, $outputs)", ToLayouts);

def Dist_BroadcastOp : Dist_CommunicationOp<"broadcast"> {
  let summary = "Gives one rank's tensor to the rest of a group";
  let description = [{
    ```mlir
    %1 = dist.broadcast %0 root 2 group [2, 3] : (tensor<8xf32>) -> tensor<8xf32>  // on rank 2
    %1 = dist.broadcast root 2 group [2, 3] : () -> tensor<8xf32>                  // on rank 3
    ```

    `root` is a rank of the group. The root has one operand and may do without a result; the others
    have one result and no operand.
  }];
  let arguments = (ins Tensors:$inputs, I64Attr:$root, DenseI64ArrayAttr:$group,
                       OptionalAttr<Layouts>:$layouts);
  let results = (outs Tensors:$outputs);
  let assemblyFormat = RootedFormat;
}

def Dist_ReduceOp : Dist_CommunicationOp<"reduce"> {
  let summary = "Reduces a group's tensors onto one of its ranks";
  let description = [{
    ```mlir
    %1 = dist.reduce sum %0 root 2 group [2, 3] : (tensor<8xf32>) -> tensor<8xf32>  // on rank 2
    dist.reduce sum %0 root 2 group [2, 3] : (tensor<8xf32>) -> ()                  // on rank 3
    ```

    `root` is a rank of the group. Every member has one operand, and only the root has a result.
  }];
  let arguments = (ins StrAttr:$kind, Tensors:$inputs, I64Attr:$root, DenseI64ArrayAttr:$group,
                       OptionalAttr<Layouts>:$layouts);
  let results = (outs Tensors:$outputs);
  let assemblyFormat = !strconcat("custom<Keyword>($kind) ", RootedFormat);
}

def Dist_SendOp : Dist_CommunicationOp<"send"> {
  let summary = "Sends this rank's tensor to another rank";
  let description = [{
    ```mlir
    dist.send %0 to 1 : tensor<8xf32>
    ```

    Sends and receives between two ranks match in program order. A send may not end before the peer
    receives, so ranks that send to each other need a `dist.exchange`.
  }];
  let arguments = (ins AnyRankedTensor:$input, I64Attr:$peer);
  let assemblyFormat = "$input `to` $peer attr-dict `:` type($input)";
}

def Dist_RecvOp : Dist_CommunicationOp<"recv"> {
  let summary = "Receives another rank's tensor";
  let description = [{
    ```mlir
    %1 = dist.recv from 0 : tensor<8xf32>
    ```
  }];
  let arguments = (ins I64Attr:$peer, OptionalAttr<Layouts>:$layouts);
  let results = (outs AnyRankedTensor:$output);
  let assemblyFormat = !strconcat("`from` $peer attr-dict `:` type($output)", ToLayouts);
}

def Dist_ExchangeOp : Dist_CommunicationOp<"exchange"> {
  let summary = "Sends and receives that progress together";
  let description = [{
    ```mlir
    %1 = dist.exchange %0 [
      #dist.route<size [4], read 0 at [0], to [1]>,
      #dist.route<size [4], from [1], write 0 at [0]>
    ] : (tensor<4xf32>) -> tensor<4xf32>
    ```

    It takes any number of operands and results, of any element types.
  }];
  let arguments = (ins Tensors:$inputs, Routes:$routes, OptionalAttr<Layouts>:$layouts);
  let results = (outs Tensors:$outputs);
  let assemblyFormat = RoutesFormat;
}
