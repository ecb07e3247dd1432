target_sources(dist_core PRIVATE map.c pool.c)
target_link_libraries(dist_core PUBLIC PkgConfig::XXHASH)
