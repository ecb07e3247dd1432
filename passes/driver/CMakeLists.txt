list(GET MLIR_INCLUDE_DIRS 0 mlir_includes)
set(table ${CMAKE_CURRENT_BINARY_DIR}/pass_table.inc)
add_custom_command(
  OUTPUT ${table}
  COMMAND ${CMAKE_COMMAND} -DTBLGEN=${LLVM_TOOLS_BINARY_DIR}/llvm-tblgen -DINCLUDES=${mlir_includes}
          -DINPUT=${CMAKE_CURRENT_SOURCE_DIR}/Passes.td -DOUTPUT=${table}
          -P ${CMAKE_CURRENT_SOURCE_DIR}/pass_table.cmake
  DEPENDS Passes.td pass_table.cmake
  VERBATIM)
add_custom_target(dist_pass_table DEPENDS ${table})
add_dependencies(dist_passes dist_pass_table)

set_source_files_properties(glue.cpp TARGET_DIRECTORY dist_passes
                            PROPERTIES COMPILE_OPTIONS "-O1;-g1")

# docs/reference is generated from TableGen. test/lit/tools/reference.test checks that it is current,
# and `cmake --build build --target reference` updates it.
set(reference ${PROJECT_BINARY_DIR}/reference)
file(MAKE_DIRECTORY ${reference})
set(ops ${PROJECT_SOURCE_DIR}/dialect/ir/Ops.td)
add_custom_command(
  OUTPUT ${reference}/ops.md ${reference}/passes.md
  COMMAND ${MLIR_TABLEGEN_EXE} -gen-dialect-doc -I${mlir_includes} -I${PROJECT_SOURCE_DIR} ${ops}
          -o ${reference}/ops.md
  COMMAND ${MLIR_TABLEGEN_EXE} -gen-pass-doc -I${mlir_includes}
          ${CMAKE_CURRENT_SOURCE_DIR}/Passes.td -o ${reference}/passes.md
  DEPENDS ${ops} ${PROJECT_SOURCE_DIR}/dialect/ir/Dialect.td Passes.td
  VERBATIM)
add_custom_target(dist_reference ALL DEPENDS ${reference}/ops.md ${reference}/passes.md)
add_custom_target(reference COMMAND ${CMAKE_COMMAND} -E copy_directory ${reference}
                                    ${PROJECT_SOURCE_DIR}/docs/reference)
add_dependencies(reference dist_reference)
