target_sources(dist_core PRIVATE box.c check.c element.c layout.c mesh.c text.c)
