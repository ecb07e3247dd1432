target_sources(dist_compiler PRIVATE layers.c recompute.c timeline.c)
