cmake_minimum_required(VERSION 3.25)

# Finds nvcc and NVIDIA's headers, and lists in `missing` what it cannot. FindCUDAToolkit would also
# want libcudart.so, which nothing here links and NVIDIA's wheels lack.
set(roots ${CUDAToolkit_ROOT} $ENV{CUDAToolkit_ROOT} $ENV{CUDA_PATH} $ENV{CUDA_HOME})

function(is_recent_nvcc result nvcc)
  execute_process(COMMAND ${nvcc} --version OUTPUT_VARIABLE text ERROR_QUIET)
  if(NOT text MATCHES "release ([0-9]+)" OR CMAKE_MATCH_1 LESS 12)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

find_program(DIST_NVCC nvcc VALIDATOR is_recent_nvcc HINTS ${roots} PATHS /usr/local/cuda
             PATH_SUFFIXES bin)
set(missing)
if(NOT DIST_NVCC)
  set(missing "nvcc 12 or later")
endif()
file(REAL_PATH ${DIST_NVCC} nvcc)
cmake_path(APPEND nvcc .. .. OUTPUT_VARIABLE toolkit)
cmake_path(NORMAL_PATH toolkit)

set(parts CUDA CUBLAS NCCL)
set(headers cuda.h cublas_v2.h nccl.h)
foreach(part header IN ZIP_LISTS parts headers)
  find_path(DIST_${part}_INCLUDE_DIR ${header} HINTS ${NCCL_ROOT} $ENV{NCCL_ROOT} ${toolkit} ${roots}
            PATHS /usr /usr/local PATH_SUFFIXES include)
  if(NOT DIST_${part}_INCLUDE_DIR)
    list(APPEND missing ${header})
  endif()
endforeach()

# Where the libraries are looked for last, at run time.
foreach(part nccl cublas)
  string(TOUPPER ${part} name)
  file(REAL_PATH "${DIST_${name}_INCLUDE_DIR}" folder)
  cmake_path(REPLACE_FILENAME folder lib OUTPUT_VARIABLE ${part}_folder)
endforeach()

# `cmake -P` on this file tells whether the machine has it all.
if(CMAKE_SCRIPT_MODE_FILE AND missing)
  message(FATAL_ERROR "${missing}")
endif()
