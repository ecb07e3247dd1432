# Builds programs and drives sessions. A test links it with distrt, or with distrt_core.
add_library(runtime_test_support STATIC builder.c elements.c file_transport.c job.c sample.c)
target_link_libraries(runtime_test_support PUBLIC distrt_format PkgConfig::CHECK m)

dist_unit_test(runtime_backend_test SOURCES backend_suite.c collective_cases.c exchange_cases.c
               LIBS runtime_test_support distrt LABELS tsan)
dist_unit_test(runtime_host_test SOURCES host_test.c LIBS runtime_test_support distrt_core)
dist_unit_test(runtime_stores_test
               SOURCES stores_test.c ${PROJECT_SOURCE_DIR}/runtime/backends/transport/stores.c
               LIBS distrt_core)
dist_unit_test(runtime_staging_test SOURCES staging_test.c
               LIBS distrt_staged runtime_test_support distrt)
dist_unit_test(runtime_format_test SOURCES format_test.c LIBS runtime_test_support distrt_core)
dist_unit_test(runtime_appendix_test SOURCES appendix_test.c LIBS runtime_test_support distrt_core)
dist_unit_test(runtime_api_test SOURCES api_test.c LIBS runtime_test_support distrt_core)

dist_unit_test(runtime_allocation_test SOURCES allocation_test.c
               LIBS runtime_test_support distrt_core LABELS tsan)
foreach(name malloc calloc realloc posix_memalign free pthread_create)
  target_link_options(runtime_allocation_test PRIVATE LINKER:--wrap=${name})
endforeach()

dist_unit_test(runtime_local_test SOURCES local_test.c LIBS runtime_test_support distrt_core
               LABELS tsan)
foreach(name library_load library_free runner_create runner_free run)
  target_link_options(runtime_local_test PRIVATE LINKER:--wrap=distrt_cpu_${name})
endforeach()

dist_exports_test(runtime_exports distrt runtime/include/distrt.h)

# The manual's example, so that the compiler's warnings and clang-tidy see it. The manual runs it.
add_executable(runtime_example ${PROJECT_SOURCE_DIR}/docs/examples/runtime/gather.c)
target_link_libraries(runtime_example PRIVATE distrt)
set_target_properties(runtime_example PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/bin)

# Check forks for each test, and ThreadSanitizer would sleep a second at each exit.
set_property(TEST runtime_backend_test runtime_local_test runtime_allocation_test APPEND
             PROPERTY ENVIRONMENT TSAN_OPTIONS=atexit_sleep_ms=0)
