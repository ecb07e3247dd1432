# What the command-line tools share: options, errors, output files, signals and progress.
add_library(dist_tools_common STATIC cli.c compile_options.c error.c hidden_files.c
            outputs.c progress.c signals.c)
target_link_libraries(dist_tools_common PUBLIC Threads::Threads)
target_link_libraries(dist_tools_common PRIVATE PkgConfig::XXHASH)
