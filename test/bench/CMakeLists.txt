add_executable(time_move loops.c stage.c time_move.c)
target_link_libraries(time_move PRIVATE distrt dist_tools_common)
set_target_properties(time_move PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/bin)
# The yardsticks get the compiler's best; the floor's loop must not turn into memcpy.
target_compile_options(time_move PRIVATE -O3)
set_source_files_properties(loops.c PROPERTIES COMPILE_OPTIONS -fno-builtin)

if(TARGET distrt_mpi)
  find_package(MPI REQUIRED COMPONENTS C)
  target_sources(time_move PRIVATE plain_mpi.c)
  target_compile_definitions(time_move PRIVATE BENCH_HAS_MPI)
  target_link_libraries(time_move PRIVATE MPI::MPI_C)
  add_dependencies(time_move distrt_mpi)
endif()

if(TARGET distrt_nccl)
  target_sources(time_move PRIVATE plain_gpu.c)
  target_compile_definitions(time_move PRIVATE BENCH_HAS_GPU)
  target_link_libraries(time_move PRIVATE distrt_cuda_headers ${CMAKE_DL_LIBS})
  add_dependencies(time_move distrt_nccl)
  dist_test_client(time_gpu SOURCES time_gpu.c LIBS nccl_test_support)
endif()

include(traffic.cmake)
