dist_unit_test(pool_test SOURCES pool_test.c LIBS dist_core)
