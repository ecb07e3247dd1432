# libFuzzer targets. They are fuzzers in a clang build with fuzzer-no-link among DIST_SANITIZE;
# in any other build they only replay their seeds, which keeps them compiling and passing.
set(fuzzing OFF)
if(DIST_SANITIZE MATCHES "fuzzer-no-link")
  set(fuzzing ON)
endif()

add_custom_target(fuzzers)

# dist_fuzzer(NAME RUNS LIBS...) builds NAME.c, and tries that many inputs in its test.
function(dist_fuzzer name runs)
  add_executable(fuzz_${name} ${name}.c)
  target_link_libraries(fuzz_${name} PRIVATE ${ARGN})
  set_target_properties(fuzz_${name} PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/bin)
  add_dependencies(fuzzers fuzz_${name})
  if(fuzzing)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  else()
    target_sources(fuzz_${name} PRIVATE replay.c)
    set(runs 0)
  endif()
  add_test(NAME fuzz_${name} COMMAND ${DIST_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/fuzz.py ${name}
           --build=${PROJECT_BINARY_DIR} --runs=${runs})
  set_tests_properties(fuzz_${name} PROPERTIES LABELS fuzz TIMEOUT 900)
endfunction()

dist_fuzzer(npy 100000 dist_run_files)
dist_fuzzer(safetensors 100000 dist_run_files)
if(DIST_BUILD_COMPILER)
  dist_fuzzer(program 50000 distrt distrt_format)
  dist_fuzzer(attribute 50000 dist_passes)
  add_dependencies(fuzz_program dist-compile)
endif()
