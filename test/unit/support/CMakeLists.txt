dist_unit_test(support_test SOURCES support_test.c LIBS dist_core)
