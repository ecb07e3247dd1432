target_sources(dist_compiler PRIVATE bucket.c fold.c)
