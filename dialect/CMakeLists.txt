add_subdirectory(ir)
