set(emit ${PROJECT_SOURCE_DIR}/passes/emit)
dist_unit_test(size_test SOURCES size_test.c ${emit}/size.c LIBS dist_core)
dist_unit_test(packing_test SOURCES packing_test.c ${emit}/packing.c LIBS dist_core)
