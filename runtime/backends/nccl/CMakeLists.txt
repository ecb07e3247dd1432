include(Toolkit.cmake)
if(missing)
  string(JOIN ", " missing ${missing})
  set(advice "`tools/dev cuda` gets what it needs; for your own, set CUDAToolkit_ROOT and NCCL_ROOT")
  if(DIST_REQUIRE_NCCL)
    message(FATAL_ERROR "The nccl back end needs ${missing}. ${advice}.")
  endif()
  message(WARNING "The nccl back end is left out, for want of ${missing}. ${advice}.")
  return()
endif()

# Headers only: the libraries are loaded at run time.
add_library(distrt_cuda_headers INTERFACE)
target_include_directories(distrt_cuda_headers SYSTEM INTERFACE ${DIST_NCCL_INCLUDE_DIR}
                           ${DIST_CUDA_INCLUDE_DIR} ${DIST_CUBLAS_INCLUDE_DIR})

# Machine code for each generation of GPU that this nvcc knows from Volta on, and PTX that the driver
# compiles for later ones. A sanitized build is for the stand-in, which runs neither.
execute_process(COMMAND ${DIST_NVCC} --list-gpu-code OUTPUT_VARIABLE codes
                COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "sm_[0-9]+" codes "${codes}")
list(FILTER codes INCLUDE REGEX "^sm_(75|[7-9]0|1[0-9]0)$")
list(SORT codes COMPARE NATURAL)
list(GET codes 0 oldest)
string(REPLACE sm_ compute_ ptx ${oldest})
if(DIST_SANITIZE)
  set(codes)
endif()
string(JOIN , codes ${ptx} ${codes})
set(image ${CMAKE_CURRENT_BINARY_DIR}/moves.fatbin)
add_custom_command(
  OUTPUT ${image} DEPENDS moves.cu moves_kernel.h moves_table.h elements.h
  ${PROJECT_SOURCE_DIR}/core/cast.h VERBATIM
  COMMAND ${DIST_NVCC} -fatbin -I${PROJECT_SOURCE_DIR} -o ${image}
          -gencode arch=${ptx},code=[${codes}] ${CMAKE_CURRENT_SOURCE_DIR}/moves.cu)
set_source_files_properties(mover.c PROPERTIES OBJECT_DEPENDS ${image}
                            COMPILE_DEFINITIONS DISTRT_MOVES_IMAGE="${image}")

# The part that needs no session, which tests and benchmarks also use.
add_library(distrt_gpu STATIC atlas.c gpu.c launcher.c libraries.c mover.c moves.c
            rendezvous_file.c rendezvous_tcp.c)
target_link_libraries(distrt_gpu PUBLIC distrt_staged distrt_cuda_headers ${CMAKE_DL_LIBS})
target_compile_definitions(distrt_gpu PRIVATE DISTRT_NCCL_FOLDER="${nccl_folder}"
                           DISTRT_CUBLAS_FOLDER="${cublas_folder}")

distrt_backend_module(nccl backend.c blas.c collectives.c communicators.c compute.c copies.c graphs.c
                      host_messages.c lifetime.c marks.c order.c player.c recorder.c
                      staging.c tape.c watchdog.c worker.c)
target_link_libraries(distrt_nccl PRIVATE distrt_gpu distrt_routines)
