file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(dist_planner OBJECT ${sources})
target_link_libraries(dist_planner PUBLIC dist_core distrt_format)
