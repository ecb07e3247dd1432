target_sources(dist_core PRIVATE box.c check.c element.c layout.c mesh.c route.c text.c)
