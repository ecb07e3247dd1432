#include "runtime/include/distrt.h"

const char *distrt_version(void) {
  return DIST_VERSION;
}
