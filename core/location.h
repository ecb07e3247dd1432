// Where something comes from, in the terms of whoever asked for it.
#ifndef DIST_CORE_LOCATION_H
#define DIST_CORE_LOCATION_H

// Only its maker knows what the handle is. The compiler's are MLIR's locations.
typedef struct DistLocation {
  const void *handle;
} DistLocation;

#endif
