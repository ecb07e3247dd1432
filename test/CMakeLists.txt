pkg_check_modules(CHECK IMPORTED_TARGET check)
if(NOT CHECK_FOUND AND DIST_REQUIRE_NCCL)
  message(FATAL_ERROR "The nccl back end's tests need Check; `tools/dev setup` installs it.")
elseif(NOT CHECK_FOUND)
  message(WARNING "Check is not installed, so no tests are built; `tools/dev setup` installs it.")
  return()
endif()
find_program(DIST_PYTHON python3 HINTS ${PROJECT_SOURCE_DIR}/.venv/bin
             DOC "A Python with the packages in test/requirements.txt")

# dist_unit_test(NAME SOURCES ... [LIBS ...] [LABELS ...]) builds and registers one Check program.
function(dist_unit_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBS;LABELS")
  add_executable(${name} ${arg_SOURCES} ${PROJECT_SOURCE_DIR}/test/unit/main.c)
  target_link_libraries(${name} PRIVATE PkgConfig::CHECK ${arg_LIBS})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/bin)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES LABELS "unit;${arg_LABELS}" TIMEOUT 900
                       ENVIRONMENT CK_DEFAULT_TIMEOUT=600)
endfunction()

# The same for a program that needs a launcher, and so is started by a test in e2e/.
function(dist_test_client name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBS")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE ${arg_LIBS})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/bin)
endfunction()
set(check_main ${PROJECT_SOURCE_DIR}/test/unit/main.c)

# dist_exports_test(NAME LIBRARY HEADERS) checks a shared library against a glob of headers.
function(dist_exports_test name library headers)
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DLIBRARY=$<TARGET_FILE:${library}>
           -DHEADERS=${PROJECT_SOURCE_DIR}/${headers} -P ${PROJECT_SOURCE_DIR}/test/exports.cmake)
  set_tests_properties(${name} PROPERTIES LABELS unit)
endfunction()

add_subdirectory(unit/core)
add_subdirectory(unit/runtime)
add_subdirectory(unit/distplan)
add_subdirectory(unit/compute)
add_subdirectory(unit/dist-run)
add_subdirectory(mpi)
add_subdirectory(nccl)
add_subdirectory(fuzz)
if(DIST_BUILD_COMPILER)
  dist_exports_test(compiler_exports dist_compiler include/dist/*.h)
  add_subdirectory(unit/plan)
  add_subdirectory(unit/program)
  add_subdirectory(unit/propagate)
  add_subdirectory(lit)
  add_subdirectory(e2e)
  add_subdirectory(bench)
endif()
