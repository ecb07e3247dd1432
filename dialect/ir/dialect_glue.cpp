// The generated dialect and ops, wired to the C verifiers.
#include "dialect/ir/classes.hpp"
#include "dialect/ir/glue.h"

#include <mlir/Bytecode/BytecodeOpInterface.h>
#include <mlir/CAPI/IR.h>
#include <mlir/CAPI/Support.h>
#include <mlir/IR/Builders.h>
#include <mlir/IR/OpImplementation.h>
#include <mlir/Interfaces/SideEffectInterfaces.h>
#include <mlir/Transforms/InliningUtils.h>

using namespace mlir;

namespace dist {

struct Network : SideEffects::Resource::Base<Network> {
  StringRef getName() final {
    return "dist.network";
  }
};

struct Signature : SideEffects::Resource::Base<Signature> {
  StringRef getName() final {
    return "dist.signature";
  }
};

static LogicalResult verifyInC(Operation *op) {
  return success(dist_hook_verify_op(wrap(op)));
}

static ParseResult parseKeyword(OpAsmParser &parser, StringAttr &keyword) {
  StringRef text;
  ParseResult result = parser.parseKeyword(&text);
  keyword = parser.getBuilder().getStringAttr(text);
  return result;
}

static void printKeyword(OpAsmPrinter &printer, Operation *, StringAttr keyword) {
  printer << keyword.getValue();
}

static ParseResult parseList(OpAsmParser &parser, AsmParser::Delimiter delimiter, ArrayAttr &list,
                             function_ref<ParseResult(Attribute &)> parseItem) {
  SmallVector<Attribute> items;
  if (parser.parseCommaSeparatedList(delimiter, [&] { return parseItem(items.emplace_back()); }))
    return failure();
  list = parser.getBuilder().getArrayAttr(items);
  return success();
}

static ParseResult parseLayouts(OpAsmParser &parser, ArrayAttr &layouts) {
  return parseList(parser, AsmParser::Delimiter::None, layouts,
                   [&](Attribute &layout) { return parser.parseAttribute(layout); });
}

static void printLayouts(OpAsmPrinter &printer, Operation *, ArrayAttr layouts) {
  llvm::interleaveComma(layouts, printer);
}

static ParseResult parseTiles(OpAsmParser &parser, ArrayAttr &tiles) {
  return parseList(parser, AsmParser::Delimiter::None, tiles, [&](Attribute &grid) {
    grid = DenseI64ArrayAttr::parse(parser, Type());
    return ParseResult(success(bool(grid)));
  });
}

static void printTiles(OpAsmPrinter &printer, Operation *, ArrayAttr tiles) {
  llvm::interleaveComma(tiles.getAsRange<DenseI64ArrayAttr>(), printer,
                        [&](DenseI64ArrayAttr grid) { grid.print(printer); });
}

static ParseResult parseRoutes(OpAsmParser &parser, ArrayAttr &routes) {
  return parseList(parser, AsmParser::Delimiter::Square, routes,
                   [&](Attribute &route) { return parser.parseAttribute(route); });
}

static void printRoutes(OpAsmPrinter &printer, Operation *, ArrayAttr routes) {
  printer << '[';
  for (auto [index, route] : llvm::enumerate(routes)) {
    printer << (index ? "," : "");
    printer.printNewline();
    printer << "  " << route;
  }
  if (!routes.empty())
    printer.printNewline();
  printer << ']';
}

} // namespace dist

#include "dialect/ir/Dialect.cpp.inc"
#define GET_OP_CLASSES
#include "dialect/ir/Ops.h.inc"
#define GET_OP_CLASSES
#include "dialect/ir/Ops.cpp.inc"

using namespace dist;

void ShardTensorOp::getEffects(SmallVectorImpl<MemoryEffects::EffectInstance> &effects) {
  if (isa<BlockArgument>(getInput()))
    effects.emplace_back(MemoryEffects::Write::get(), Signature::get());
}

namespace {

struct MeshAliases : OpAsmDialectInterface {
  using OpAsmDialectInterface::OpAsmDialectInterface;

  AliasResult getAlias(Attribute attr, raw_ostream &name) const final {
    if (!isa<MeshAttr>(attr))
      return AliasResult::NoAlias;
    name << "mesh";
    return AliasResult::FinalAlias;
  }
};

struct Inliner : DialectInlinerInterface {
  using DialectInlinerInterface::DialectInlinerInterface;

  bool isLegalToInline(Operation *, Region *, bool, IRMapping &) const final {
    return true;
  }
};

} // namespace

void DistDialect::initialize() {
  registerAttributes();
  addOperations<
#define GET_OP_LIST
#include "dialect/ir/Ops.cpp.inc"
      >();
  addInterfaces<MeshAliases, Inliner>();
}

static ParseResult refuseUnknownOp(OpAsmParser &, OperationState &state) {
  dist_hook_report_unknown_op(wrap(state.location), wrap(state.name.getStringRef()));
  return failure();
}

std::optional<Dialect::ParseOpHook> DistDialect::getParseOperationHook(StringRef) const {
  return ParseOpHook(refuseUnknownOp);
}

static MlirNamedAttribute wrap(NamedAttribute attr) {
  return {wrap(attr.getName()), wrap(attr.getValue())};
}

LogicalResult DistDialect::verifyOperationAttribute(Operation *op, NamedAttribute attr) {
  return success(dist_hook_verify_op_attribute(::wrap(op), ::wrap(attr)));
}

LogicalResult DistDialect::verifyRegionArgAttribute(Operation *op, unsigned, unsigned index,
                                                    NamedAttribute attr) {
  return success(dist_hook_verify_port_attribute(::wrap(op), false, index, ::wrap(attr)));
}

LogicalResult DistDialect::verifyRegionResultAttribute(Operation *op, unsigned, unsigned index,
                                                       NamedAttribute attr) {
  return success(dist_hook_verify_port_attribute(::wrap(op), true, index, ::wrap(attr)));
}

void dist_glue_register_dialect(MlirDialectRegistry registry) {
  unwrap(registry)->insert<DistDialect>();
}
