// Built with -mavx2 -mf16c, and called only after asking the processor.
#define VECTOR_BYTES 32
#define FOLD_FUNCTION distrt_fold_avx2
#include "runtime/host/fold_loop.h"

#define CAST_FUNCTION distrt_cast_avx2
#include "runtime/host/cast_loop.h"
