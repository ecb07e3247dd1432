# Tests of the nccl back end. They need several processes or a choice of GPU, so
# test/e2e/test_nccl*.py start them.
if(NOT TARGET distrt_nccl)
  return()
endif()
dist_test_client(moves_test SOURCES moves_test.c ${check_main} LIBS runtime_test_support distrt distrt_gpu)
add_library(nccl_test_support STATIC client.c)
target_link_libraries(nccl_test_support PUBLIC distrt distrt_gpu)
foreach(name nccl_client nccl_hazards nccl_breaches)
  dist_test_client(${name} SOURCES ${name}.c LIBS nccl_test_support)
endforeach()

# One library under the three names that the back end loads. Tests put its folder on
# LD_LIBRARY_PATH; it is never installed.
file(GLOB sources CONFIGURE_DEPENDS standin/*.c)
add_library(standin MODULE ${sources})
target_link_libraries(standin PRIVATE distrt_cuda_headers Threads::Threads m ${CMAKE_DL_LIBS})
set_target_properties(standin PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/standin)
foreach(name libcuda.so.1 libnccl.so.2 libcublas.so.13)
  add_custom_command(TARGET standin POST_BUILD WORKING_DIRECTORY ${PROJECT_BINARY_DIR}/test/standin
                     COMMAND ${CMAKE_COMMAND} -E create_symlink $<TARGET_FILE_NAME:standin> ${name})
endforeach()
