target_sources(dist_compiler PRIVATE
  balance.c chunks.c classify.c items.c meshes.c pipeline.c prepare.c schedule.c signature.c
  sizes.c slices.c stages.c units.c unroll.c)
