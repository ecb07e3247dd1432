add_library(distrt_staged STATIC collective.c plan.c round.c)
target_link_libraries(distrt_staged PUBLIC distrt_host)
