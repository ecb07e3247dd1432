// What the fuzz targets share.
#ifndef DIST_TEST_FUZZ_TARGET_H
#define DIST_TEST_FUZZ_TARGET_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define REQUIRE(condition)                                                                         \
  ((condition)                                                                                     \
       ? (void)0                                                                                   \
       : (fprintf(stderr, "%s:%d: %s is false\n", __FILE__, __LINE__, #condition), abort()))

#endif
