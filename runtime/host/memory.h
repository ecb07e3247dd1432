// Host memory for tensors.
#ifndef DIST_RUNTIME_HOST_MEMORY_H
#define DIST_RUNTIME_HOST_MEMORY_H

#include "runtime/format/status.h"

// Aligned to a cache line, and released with free(). Linux would grant more than it has and then
// kill the process, so a large request is checked against free memory and its pages are touched.
DISTRT_MUST_USE DistrtStatus distrt_host_allocate(size_t bytes, void **out_buffer);

#endif
