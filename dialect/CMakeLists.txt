add_subdirectory(support)
add_subdirectory(layout)
add_subdirectory(ir)
