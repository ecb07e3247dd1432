# What runs transfers over any transport. The mpi back end gives it one too.
add_library(distrt_endpoint STATIC channel.c endpoint.c engine.c loans.c mailboxes.c neighbours.c
            progress.c stores.c)
target_link_libraries(distrt_endpoint PUBLIC distrt_staged)

distrt_backend_module(transport backend.c)
target_link_libraries(distrt_transport PRIVATE distrt_endpoint)
