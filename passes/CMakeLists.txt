# The planner and its rules know nothing of MLIR.
file(GLOB planner CONFIGURE_DEPENDS reshard/plan/*.c reshard/rules/*.c)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c *.cpp)
list(REMOVE_ITEM sources ${planner})
target_sources(dist_core PRIVATE ${planner})
target_sources(dist_compiler PRIVATE ${sources})
target_link_libraries(dist_compiler PRIVATE distrt_format PkgConfig::JANSSON ${CMAKE_DL_LIBS})

add_subdirectory(driver)
