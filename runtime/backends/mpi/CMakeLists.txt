find_package(MPI COMPONENTS C QUIET)
if(NOT MPI_C_FOUND)
  message(STATUS "MPI was not found, so the mpi back end is not built")
  return()
endif()

distrt_backend_module(mpi backend.c lifetime.c)
target_link_libraries(distrt_mpi PRIVATE distrt_endpoint MPI::MPI_C)
# MPI starts once in a process and ends at its exit, so the code that ends it must stay loaded.
target_link_options(distrt_mpi PRIVATE LINKER:-z,nodelete)
