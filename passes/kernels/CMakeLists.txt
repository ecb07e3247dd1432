file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
target_sources(dist_compiler PRIVATE ${sources})
