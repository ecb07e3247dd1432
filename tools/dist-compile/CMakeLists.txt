add_executable(dist-compile main.c)
target_link_libraries(dist-compile PRIVATE dist_passes dist_tools_common)
# A library for --rules finds the public functions in the executable.
target_link_options(dist-compile PRIVATE LINKER:--dynamic-list=${dist_public_list})
set_property(TARGET dist-compile PROPERTY LINK_DEPENDS ${dist_public_list})

# For `tools/dev bundle`. The archives come first, which leaves libMLIR and libLLVM unneeded.
file(GLOB archives ${LLVM_LIBRARY_DIR}/libMLIR*.a ${LLVM_LIBRARY_DIR}/libLLVM*.a)
list(TRANSFORM archives PREPEND -Wl,)
add_executable(dist-compile-static EXCLUDE_FROM_ALL main.c)
target_link_libraries(dist-compile-static PRIVATE -Wl,--start-group ${archives} -Wl,--end-group
                      dist_passes dist_tools_common z -l:libzstd.so.1)
target_link_options(dist-compile-static PRIVATE LINKER:--as-needed,--gc-sections -s
                    -static-libstdc++ -static-libgcc)
set_target_properties(dist-compile-static PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/bin)
