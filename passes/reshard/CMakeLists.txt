target_sources(dist_compiler PRIVATE layout_check.c move.c padded.c plans.c reshard.c routes.c)
