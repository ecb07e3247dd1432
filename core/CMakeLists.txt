# What the planner, the compiler and the runtime share.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(dist_core STATIC ${sources})
set_target_properties(dist_core PROPERTIES C_VISIBILITY_PRESET hidden)
set_source_files_properties(convert.c PROPERTIES COMPILE_OPTIONS -O3) # to vectorise
target_link_libraries(dist_core PUBLIC PkgConfig::XXHASH m)
