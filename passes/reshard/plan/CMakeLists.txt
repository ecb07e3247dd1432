target_sources(dist_core PRIVATE axis_change.c cells.c collective.c gaps.c jobs.c layout_view.c
               paths.c plan.c planner.c registry.c request.c routing.c step.c tiling.c user_move.c)
