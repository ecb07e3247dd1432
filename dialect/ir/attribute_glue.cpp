// Attribute storage, and MLIR's tokens for the C code that parses and prints attributes.
#include "dialect/ir/classes.hpp"
#include "dialect/ir/glue.h"

#include <llvm/ADT/TypeSwitch.h>
#include <mlir/CAPI/IR.h>
#include <mlir/CAPI/Support.h>
#include <mlir/IR/DialectImplementation.h>

#define GET_ATTRDEF_CLASSES
#include "dialect/ir/Attributes.cpp.inc"

using namespace mlir;
using namespace dist;

void DistDialect::registerAttributes() {
  // The analyser reports a dangling lambda inside MLIR's headers, where no NOLINT reaches.
#ifndef __clang_analyzer__
  addAttributes<MeshAttr, LayoutAttr, RouteAttr>();
#endif
}

Attribute DistDialect::parseAttribute(DialectAsmParser &parser, Type) const {
  return unwrap(dist_hook_parse_attribute(reinterpret_cast<DistParser *>(&parser)));
}

void DistDialect::printAttribute(Attribute attr, DialectAsmPrinter &printer) const {
  dist_hook_print_attribute(reinterpret_cast<DistPrinter *>(&printer), wrap(attr));
}

static ArrayRef<int64_t> unwrap(DistWords words) {
  return {words.items, words.count};
}

static DistWords wrap(ArrayRef<int64_t> words) {
  return {words.data(), words.size()};
}

static DialectAsmParser &unwrap(DistParser *parser) {
  return *reinterpret_cast<DialectAsmParser *>(parser);
}

static DialectAsmPrinter &unwrap(DistPrinter *printer) {
  return *reinterpret_cast<DialectAsmPrinter *>(printer);
}

bool dist_glue_is_mesh(MlirAttribute attr) {
  return isa_and_present<MeshAttr>(unwrap(attr));
}

bool dist_glue_is_layout(MlirAttribute attr) {
  return isa_and_present<LayoutAttr>(unwrap(attr));
}

static_assert(sizeof(StringAttr) == sizeof(MlirAttribute), "both are one pointer to the storage");

MlirAttribute dist_glue_mesh_get(MlirContext context, DistMeshStorage storage) {
  ArrayRef names(reinterpret_cast<const StringAttr *>(storage.names), storage.sizes.count);
  return wrap(MeshAttr::get(unwrap(context), names, unwrap(storage.sizes), unwrap(storage.ranks)));
}

DistMeshStorage dist_glue_mesh_storage(MlirAttribute mesh) {
  auto attr = cast<MeshAttr>(unwrap(mesh));
  return {reinterpret_cast<const MlirAttribute *>(attr.getNames().data()), wrap(attr.getSizes()),
          wrap(attr.getRanks())};
}

MlirAttribute dist_glue_layout_get(MlirAttribute mesh, const DistWords *lists, size_t count) {
  auto attr = cast<MeshAttr>(unwrap(mesh));
  SmallVector<int64_t, 32> words;
  for (DistWords list : ArrayRef(lists, count))
    llvm::append_range(words, unwrap(list));
  return wrap(LayoutAttr::get(attr.getContext(), attr, words));
}

MlirAttribute dist_glue_layout_mesh(MlirAttribute layout) {
  return wrap(cast<LayoutAttr>(unwrap(layout)).getMesh());
}

DistWords dist_glue_layout_words(MlirAttribute layout) {
  return wrap(cast<LayoutAttr>(unwrap(layout)).getPlacements());
}

MlirAttribute dist_glue_route_get(MlirContext context, DistWords words) {
  return wrap(RouteAttr::get(unwrap(context), unwrap(words)));
}

DistWords dist_glue_route_words(MlirAttribute route) {
  return wrap(cast<RouteAttr>(unwrap(route)).getWords());
}

MlirContext dist_glue_parser_context(DistParser *parser) {
  return wrap(unwrap(parser).getContext());
}

const char *dist_glue_parser_position(DistParser *parser) {
  return unwrap(parser).getCurrentLocation().getPointer();
}

MlirLocation dist_glue_parser_location(DistParser *parser, const char *position) {
  return wrap(unwrap(parser).getEncodedSourceLoc(SMLoc::getFromPointer(position)));
}

bool dist_glue_accept(DistParser *parser, char punctuation) {
  DialectAsmParser &tokens = unwrap(parser);
  switch (punctuation) {
  case '<':
    return succeeded(tokens.parseOptionalLess());
  case '>':
    return succeeded(tokens.parseOptionalGreater());
  case '[':
    return succeeded(tokens.parseOptionalLSquare());
  case ']':
    return succeeded(tokens.parseOptionalRSquare());
  case '(':
    return succeeded(tokens.parseOptionalLParen());
  case ')':
    return succeeded(tokens.parseOptionalRParen());
  case ',':
    return succeeded(tokens.parseOptionalComma());
  case ':':
    return succeeded(tokens.parseOptionalColon());
  case '=':
    return succeeded(tokens.parseOptionalEqual());
  case '?':
    return succeeded(tokens.parseOptionalQuestion());
  default:
    return false;
  }
}

bool dist_glue_accept_word(DistParser *parser, MlirStringRef *out_word) {
  StringRef word;
  bool found = succeeded(unwrap(parser).parseOptionalKeyword(&word));
  *out_word = wrap(word);
  return found;
}

bool dist_glue_accept_name(DistParser *parser, MlirAttribute *out_string) {
  std::string name;
  bool found = succeeded(unwrap(parser).parseOptionalKeywordOrString(&name));
  *out_string = wrap(Attribute(StringAttr::get(unwrap(parser).getContext(), name)));
  return found;
}

bool dist_glue_parse_integer(DistParser *parser, int64_t *out_value) {
  return succeeded(unwrap(parser).parseInteger(*out_value));
}

bool dist_glue_parse_attribute(DistParser *parser, MlirAttribute *out_attr) {
  Attribute attr;
  bool parsed = succeeded(unwrap(parser).parseAttribute(attr));
  *out_attr = wrap(attr);
  return parsed;
}

void dist_glue_print(DistPrinter *printer, const char *text) {
  unwrap(printer).getStream() << text;
}

void dist_glue_print_integer(DistPrinter *printer, int64_t value) {
  unwrap(printer).getStream() << value;
}

void dist_glue_print_name(DistPrinter *printer, MlirAttribute string) {
  unwrap(printer).printKeywordOrString(cast<StringAttr>(unwrap(string)).getValue());
}

void dist_glue_print_attribute(DistPrinter *printer, MlirAttribute attr) {
  unwrap(printer).printAttribute(unwrap(attr));
}
