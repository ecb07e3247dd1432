add_executable(dist-compile main.c)
target_link_libraries(dist-compile PRIVATE dist_compiler dist_tools_common)
