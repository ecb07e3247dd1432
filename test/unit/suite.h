#ifndef DIST_TEST_UNIT_SUITE_H
#define DIST_TEST_UNIT_SUITE_H

#include <check.h>

// Each unit test program defines this; main.c runs it.
Suite *test_suite(void);

#endif
