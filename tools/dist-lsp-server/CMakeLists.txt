add_executable(dist-lsp-server main.cpp screen.c)
target_compile_options(dist-lsp-server PRIVATE -O1 -g1)
target_link_libraries(dist-lsp-server PRIVATE dist_passes MLIR LLVM PkgConfig::JANSSON)
