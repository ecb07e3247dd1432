# Each test_*.py here is one ctest test. Tests marked `slow` run only with `ctest -C Slow`.
set(pytest ${DIST_PYTHON} -B -m pytest -q -rs -p no:cacheprovider --build-dir=${PROJECT_BINARY_DIR})

file(GLOB files CONFIGURE_DEPENDS test_*.py)
foreach(file ${files})
  cmake_path(GET file STEM stem)
  string(REGEX REPLACE "^test_" "e2e_" name ${stem})
  add_test(NAME ${name} COMMAND ${pytest} ${file} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES LABELS e2e TIMEOUT 1800 SKIP_RETURN_CODE 77)
endforeach()

add_test(NAME e2e_slow COMMAND ${pytest} --slow -m slow CONFIGURATIONS Slow
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(e2e_slow PROPERTIES LABELS slow TIMEOUT 14400 RUN_SERIAL ON)

add_executable(v1-client released/v1-client.c)
target_link_libraries(v1-client PRIVATE distrt)
set_target_properties(v1-client PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/bin)
