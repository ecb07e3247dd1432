target_sources(dist_compiler PRIVATE fsdp.c fuse.c narrow.c prefetch.c sink.c storage.c update.c)
