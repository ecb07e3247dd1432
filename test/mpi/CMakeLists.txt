# Tests of the mpi back end, which test/e2e/test_{mpi,backends}.py start.
if(NOT TARGET distrt_mpi)
  return()
endif()
find_package(MPI REQUIRED COMPONENTS C)
dist_test_client(overlap_test SOURCES overlap_test.c ${check_main} LIBS runtime_test_support distrt)
dist_test_client(mpi_test SOURCES mpi_test.c ${check_main}
                 LIBS runtime_test_support distrt distrt_host MPI::MPI_C ${CMAKE_DL_LIBS})
target_compile_definitions(mpi_test PRIVATE MPI_MODULE="$<TARGET_FILE:distrt_mpi>")

# What test/e2e/test_mpi_traffic.py preloads into its ranks.
add_library(count_bytes MODULE count_bytes.c)
target_link_libraries(count_bytes PRIVATE MPI::MPI_C)
set_target_properties(count_bytes PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/lib)
