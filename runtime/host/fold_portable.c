#define VECTOR_BYTES 16
#define FOLD_FUNCTION distrt_fold_portable
#include "runtime/host/fold_loop.h"

#define CAST_FUNCTION distrt_cast_portable
#include "runtime/host/cast_loop.h"
