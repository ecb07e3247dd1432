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
add_dependencies(dist_compiler dist_pass_table)

set_source_files_properties(glue.cpp TARGET_DIRECTORY dist_compiler
                            PROPERTIES COMPILE_OPTIONS "-O1;-g1")
target_sources(dist_compiler PRIVATE context.c glue.cpp opt.c options.c pipeline.c source.c
               source_check.c)
