// The back end whose ranks are threads of one process.
#ifndef DIST_RUNTIME_BACKENDS_LOCAL_LOCAL_H
#define DIST_RUNTIME_BACKENDS_LOCAL_LOCAL_H

#include "runtime/core/backend.h"

extern const DistrtBackend distrt_local_backend;

#endif
