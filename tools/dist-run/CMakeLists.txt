# The file formats need nothing of the runtime, so unit tests and fuzzers take them alone.
add_library(dist_run_files STATIC files/box.c files/element.c files/input_file.c files/npy.c
            files/safetensors.c)
target_link_libraries(dist_run_files PUBLIC dist_tools_common PkgConfig::JANSSON m)

add_executable(dist-run assemble.c feed.c job.c main.c memory.c options.c paths.c program.c records.c
               results.c sources.c team.c value.c)
target_link_libraries(dist-run PRIVATE dist_run_files distrt)
