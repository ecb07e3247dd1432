target_sources(dist_compiler PRIVATE signature.c to_dense.c)
