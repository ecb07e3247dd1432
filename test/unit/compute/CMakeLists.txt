dist_unit_test(compute_test SOURCES compute_test.c LIBS distrt_cpu)

# Once a test has opened this by its path, it answers to OpenBLAS's name.
add_library(openmp_blas MODULE openmp_blas.c)
target_link_options(openmp_blas PRIVATE LINKER:-soname,libopenblas.so.0)
set_target_properties(openmp_blas PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}
                      C_VISIBILITY_PRESET default)
target_compile_definitions(compute_test PRIVATE OPENMP_BLAS="$<TARGET_FILE:openmp_blas>")
add_dependencies(compute_test openmp_blas)
