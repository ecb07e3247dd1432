dist_unit_test(size_test SOURCES size_test.c LIBS dist_planner)
dist_unit_test(packing_test SOURCES packing_test.c LIBS dist_planner)
