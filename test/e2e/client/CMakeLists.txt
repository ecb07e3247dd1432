# A user's project. test_install.py copies it out of the checkout, with the manual's two examples.
cmake_minimum_required(VERSION 3.25)
project(Client C)

if(DIST_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(Dist GIT_REPOSITORY ${DIST_GIT_URL} GIT_TAG main)
  FetchContent_MakeAvailable(Dist)
else()
  find_package(Dist 0.1 REQUIRED)
  add_executable(my-opt my-opt.c)
  target_link_libraries(my-opt PRIVATE Dist::compiler)
  add_library(my-rules MODULE my-opt.c)
  target_link_libraries(my-rules PRIVATE Dist::compiler)
endif()

add_executable(gather gather.c)
target_link_libraries(gather PRIVATE Dist::distrt)
