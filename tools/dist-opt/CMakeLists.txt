add_executable(dist-opt main.c)
target_link_libraries(dist-opt PRIVATE dist_compiler dist_tools_common)
