target_sources(dist_compiler PRIVATE packing.c size.c)
