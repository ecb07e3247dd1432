set(passes ${PROJECT_SOURCE_DIR}/passes)
dist_unit_test(size_test SOURCES size_test.c ${passes}/program/size.c LIBS dist_core)
dist_unit_test(packing_test SOURCES packing_test.c ${passes}/memory/packing.c LIBS dist_core)
