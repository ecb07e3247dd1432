# Builds programs and drives sessions. A test links it with distrt, or with distrt_core.
add_library(runtime_test_support STATIC builder.c elements.c job.c)
target_link_libraries(runtime_test_support PUBLIC distrt_format PkgConfig::CHECK m)

dist_unit_test(runtime_backend_test SOURCES backend_suite.c collective_cases.c exchange_cases.c
               LIBS runtime_test_support distrt LABELS tsan)
