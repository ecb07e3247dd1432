target_sources(dist_compiler PRIVATE compute.c)
