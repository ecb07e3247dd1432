file(GLOB sources CONFIGURE_DEPENDS *.c explain/*.c)
target_sources(dist_compiler PRIVATE ${sources})
target_link_libraries(dist_compiler PRIVATE distrt_format PkgConfig::JANSSON)
