# Each directory here is one test, lit_NAME. To run one file: lit -v build/test/lit/NAME/FILE.mlir

find_program(DIST_LIT NAMES lit lit.py llvm-lit NO_DEFAULT_PATH
             HINTS ${LLVM_TOOLS_BINARY_DIR} ${LLVM_TOOLS_BINARY_DIR}/../build/utils/lit)
if(NOT DIST_LIT)
  message(WARNING "lit is not installed, so its tests do not run; `tools/dev setup` installs it.")
  return()
endif()
configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)

file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
foreach(name ${entries})
  if(IS_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/${name} AND NOT name MATCHES "^(Inputs|__pycache__)$")
    add_test(NAME lit_${name} COMMAND ${DIST_LIT} -sv ${CMAKE_CURRENT_BINARY_DIR}/${name})
    set_tests_properties(lit_${name} PROPERTIES LABELS lit TIMEOUT 900)
  endif()
endforeach()

# A user's own dist-opt, which sees only the public headers.
add_executable(my-opt ${PROJECT_SOURCE_DIR}/docs/examples/rule/my-opt.c)
target_include_directories(my-opt PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(my-opt PRIVATE dist_compiler)
set_target_properties(my-opt PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/bin)

# Libraries for --rules.
add_library(my-rules MODULE ${PROJECT_SOURCE_DIR}/docs/examples/rule/my-opt.c)
add_library(other-rules MODULE reshard/Inputs/other_rules.c)
foreach(library my-rules other-rules)
  target_include_directories(${library} PRIVATE ${PROJECT_SOURCE_DIR}/include)
  set_target_properties(${library} PROPERTIES PREFIX "" C_VISIBILITY_PRESET hidden
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/lib)
endforeach()
