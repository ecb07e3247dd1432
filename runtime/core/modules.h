// Finds a back end by name.
#ifndef DIST_RUNTIME_CORE_MODULES_H
#define DIST_RUNTIME_CORE_MODULES_H

#include "runtime/core/backend.h"

DISTRT_MUST_USE DistrtStatus distrt_backend_find(const char *name,
                                                 const DistrtBackend **out_backend);

#endif
