set(LLVM_TARGET_DEFINITIONS Ops.td)
mlir_tablegen(Dialect.h.inc -gen-dialect-decls EXTRA_INCLUDES ${MLIR_INCLUDE_DIRS})
mlir_tablegen(Dialect.cpp.inc -gen-dialect-defs EXTRA_INCLUDES ${MLIR_INCLUDE_DIRS})
mlir_tablegen(Attributes.h.inc -gen-attrdef-decls EXTRA_INCLUDES ${MLIR_INCLUDE_DIRS})
mlir_tablegen(Attributes.cpp.inc -gen-attrdef-defs EXTRA_INCLUDES ${MLIR_INCLUDE_DIRS})
mlir_tablegen(Ops.h.inc -gen-op-decls EXTRA_INCLUDES ${MLIR_INCLUDE_DIRS})
mlir_tablegen(Ops.cpp.inc -gen-op-defs EXTRA_INCLUDES ${MLIR_INCLUDE_DIRS})
add_custom_target(dist_dialect_tablegen DEPENDS ${TABLEGEN_OUTPUT})
add_dependencies(dist_passes dist_dialect_tablegen)

set(glue attribute_glue.cpp builtin_glue.cpp dialect_glue.cpp)
# The glue is thin, so optimising it or describing MLIR's templates to a debugger only slows builds.
set_source_files_properties(${glue} TARGET_DIRECTORY dist_passes
                            PROPERTIES COMPILE_OPTIONS "-O1;-g1")
target_sources(dist_passes PRIVATE ${glue} attributes.c dynamic_cuts.c ir.c module.c ops.c parse.c
               parse_route.c parse_shard.c print.c suggest.c text.c verify_attributes.c
               verify_compute.c verify_in_place.c verify_ops.c verify_routes.c verify_transfer.c)
