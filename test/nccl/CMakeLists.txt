if(NOT TARGET distrt_nccl)
  return()
endif()

# One library under the three names that the back end loads. Tests put its folder on
# LD_LIBRARY_PATH; it is never installed.
file(GLOB sources CONFIGURE_DEPENDS standin/*.c)
add_library(standin MODULE ${sources})
target_link_libraries(standin PRIVATE distrt_cuda_headers)
set_target_properties(standin PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/standin)
find_package(CUDAToolkit QUIET)
foreach(name libcuda.so.1 libnccl.so.2 libcublas.so.${CUDAToolkit_VERSION_MAJOR})
  add_custom_command(TARGET standin POST_BUILD WORKING_DIRECTORY ${PROJECT_BINARY_DIR}/test/standin
                     COMMAND ${CMAKE_COMMAND} -E create_symlink $<TARGET_FILE_NAME:standin> ${name})
endforeach()
