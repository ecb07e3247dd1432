add_executable(dist-compile main.c)
target_link_libraries(dist-compile PRIVATE dist_passes dist_tools_common)
# A library for --rules finds the public functions in the executable.
target_link_options(dist-compile PRIVATE LINKER:--dynamic-list=${dist_public_list})
set_property(TARGET dist-compile PROPERTY LINK_DEPENDS ${dist_public_list})
