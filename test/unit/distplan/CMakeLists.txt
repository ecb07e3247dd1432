# These see only the public headers and the shared libraries.
foreach(name api property strides)
  dist_unit_test(distplan_${name}_test SOURCES ${name}_test.c oracle.c LIBS distplan m)
endforeach()
dist_exports_test(distplan_exports distplan planner/include/distplan.h)

dist_unit_test(distplan_memory_test SOURCES memory_test.c $<TARGET_OBJECTS:distplan>
               LIBS dist_planner distrt)
target_include_directories(distplan_memory_test PRIVATE ${PROJECT_SOURCE_DIR}/planner/include)
target_link_options(distplan_memory_test PRIVATE LINKER:--wrap=malloc,--wrap=calloc)
