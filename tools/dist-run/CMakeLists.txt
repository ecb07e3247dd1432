pkg_check_modules(LIBZIP REQUIRED IMPORTED_TARGET libzip)

# The file formats need only the runtime's header, so unit tests and fuzzers take them alone.
add_library(dist_run_files STATIC files/catalog.c files/checkpoint.c
            files/input_file.c files/json_file.c files/npy.c files/npz.c files/safetensors.c
            files/shape_text.c files/shard_file.c files/terms.c files/tied.c files/weight.c)
target_include_directories(dist_run_files PUBLIC ${PROJECT_SOURCE_DIR}/runtime/include)
target_link_libraries(dist_run_files PUBLIC dist_core dist_tools_common PkgConfig::JANSSON m
                      PRIVATE PkgConfig::LIBZIP)

add_executable(dist-run assemble.c claims.c feed.c job.c main.c match.c memory.c options.c program.c
               records.c results.c save_params.c save_shards.c sources.c team.c value.c)
target_link_libraries(dist-run PRIVATE dist_run_files distrt PkgConfig::XXHASH)
