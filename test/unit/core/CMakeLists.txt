dist_unit_test(convert_test SOURCES convert_test.c LIBS dist_core)
dist_unit_test(pool_test SOURCES pool_test.c LIBS dist_core)
