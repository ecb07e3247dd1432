// The border between C and the C++ glue, for dialect/ir alone. `dist_glue_` functions are what
// MLIR's C API lacks; `dist_hook_` functions are C that the glue calls back.
#ifndef DIST_DIALECT_IR_GLUE_H
#define DIST_DIALECT_IR_GLUE_H

#include <mlir-c/IR.h>

#ifdef __cplusplus
extern "C" {
#endif

// ---- Attribute storage (attribute_glue.cpp). Arrays live as long as the context. ----

typedef struct DistWords {
  const int64_t *items;
  size_t count;
} DistWords;

typedef struct DistMeshStorage {
  const MlirAttribute *names;
  DistWords sizes;
  DistWords ranks; // none if they count from 0
} DistMeshStorage;

bool dist_glue_is_mesh(MlirAttribute attr);
bool dist_glue_is_layout(MlirAttribute attr);
MlirAttribute dist_glue_layout_mesh(MlirAttribute layout);
MlirAttribute dist_glue_mesh_get(MlirContext context, DistMeshStorage storage);
DistMeshStorage dist_glue_mesh_storage(MlirAttribute mesh);
// Stores the lists one after another.
MlirAttribute dist_glue_layout_get(MlirAttribute mesh, const DistWords *lists, size_t count);
DistWords dist_glue_layout_words(MlirAttribute layout);
MlirAttribute dist_glue_route_get(MlirContext context, DistWords words);
DistWords dist_glue_route_words(MlirAttribute route);

// ---- Tokens (attribute_glue.cpp) ----

typedef struct DistParser DistParser;
typedef struct DistPrinter DistPrinter;

MlirContext dist_glue_parser_context(DistParser *parser);
// Where the next token starts. A location is costly, so it is made only for an error.
const char *dist_glue_parser_position(DistParser *parser);
MlirLocation dist_glue_parser_location(DistParser *parser, const char *position);
// `accept` takes the next token if it fits. `parse` emits an error if it does not.
bool dist_glue_accept(DistParser *parser, char punctuation);
bool dist_glue_accept_word(DistParser *parser, MlirStringRef *out_word);
bool dist_glue_accept_name(DistParser *parser, MlirAttribute *out_string);
bool dist_glue_parse_integer(DistParser *parser, int64_t *out_value);
bool dist_glue_parse_attribute(DistParser *parser, MlirAttribute *out_attr);

void dist_glue_print(DistPrinter *printer, const char *text);
void dist_glue_print_integer(DistPrinter *printer, int64_t value);
void dist_glue_print_name(DistPrinter *printer, MlirAttribute string);
void dist_glue_print_attribute(DistPrinter *printer, MlirAttribute attr);

// ---- Builtin IR (builtin_glue.cpp) ----

const int64_t *dist_glue_ints_attr_values(MlirAttribute attr, size_t *out_count);
bool dist_glue_attr_bytes(MlirAttribute attr, MlirStringRef *out_bytes);
MlirStringRef dist_glue_builtin_type_name(MlirType type); // such as bf16
MlirOperation dist_glue_op_previous(MlirOperation op);
bool dist_glue_op_is_pure(MlirOperation op);
MlirAttribute dist_glue_op_fold(MlirOperation op);
void dist_glue_emit_warning(MlirLocation location, const char *message);
// The first file position inside a location, or null.
MlirLocation dist_glue_first_position(MlirLocation location);

// ---- The dialect (dialect_glue.cpp) ----

void dist_glue_register_dialect(MlirDialectRegistry registry);

// ---- Hooks ----

// Null after an error.
MlirAttribute dist_hook_parse_attribute(DistParser *parser);
void dist_hook_print_attribute(DistPrinter *printer, MlirAttribute attr);
void dist_hook_report_unknown_op(MlirLocation location, MlirStringRef name);
bool dist_hook_verify_op(MlirOperation op);
bool dist_hook_verify_op_attribute(MlirOperation op, MlirNamedAttribute attr);
bool dist_hook_verify_port_attribute(MlirOperation function, bool is_result, size_t index,
                                     MlirNamedAttribute attr);

#ifdef __cplusplus
}
#endif

#endif
