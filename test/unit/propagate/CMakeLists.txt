dist_unit_test(description_test SOURCES description_test.c LIBS dist_passes)
