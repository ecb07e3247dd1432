dist_unit_test(compute_test SOURCES compute_test.c LIBS distrt_cpu)
