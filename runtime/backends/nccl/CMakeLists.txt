find_package(CUDAToolkit 12 QUIET)
if(CUDAToolkit_FOUND)
  find_path(DIST_NCCL_INCLUDE_DIR nccl.h HINTS ${CUDAToolkit_INCLUDE_DIRS} $ENV{NCCL_ROOT}/include)
endif()
if(NOT CUDAToolkit_NVCC_EXECUTABLE OR NOT DIST_NCCL_INCLUDE_DIR)
  message(STATUS "The CUDA toolkit or nccl.h was not found, so the nccl back end is not built")
  return()
endif()

# Headers only: the libraries are loaded at run time.
add_library(distrt_cuda_headers INTERFACE)
target_include_directories(distrt_cuda_headers SYSTEM INTERFACE ${DIST_NCCL_INCLUDE_DIR}
                           ${CUDAToolkit_INCLUDE_DIRS})

# Machine code for Ampere and Hopper, and PTX that the driver compiles for any other GPU.
set(image ${CMAKE_CURRENT_BINARY_DIR}/moves.fatbin)
add_custom_command(
  OUTPUT ${image} DEPENDS moves.cu moves_kernel.h
  COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -fatbin -I${PROJECT_SOURCE_DIR} -o ${image}
          -gencode arch=compute_75,code=compute_75 -gencode arch=compute_80,code=sm_80
          -gencode arch=compute_90,code=sm_90 ${CMAKE_CURRENT_SOURCE_DIR}/moves.cu)
set_source_files_properties(moves.c PROPERTIES OBJECT_DEPENDS ${image}
                            COMPILE_DEFINITIONS DISTRT_MOVES_IMAGE="${image}")

# The part that needs no other rank, which tests and benchmarks also use.
add_library(distrt_gpu STATIC gpu.c libraries.c moves.c)
target_link_libraries(distrt_gpu PUBLIC distrt_staged distrt_cuda_headers ${CMAKE_DL_LIBS})
target_compile_definitions(distrt_gpu PRIVATE DISTRT_CUDA_LIBRARY_DIR="${CUDAToolkit_LIBRARY_DIR}")

distrt_backend_module(nccl backend.c collectives.c communicators.c compute.c host_messages.c
                      launcher.c rendezvous_file.c rendezvous_tcp.c transfers.c)
target_link_libraries(distrt_nccl PRIVATE distrt_gpu distrt_routines)
