// A transport for ranks under mpirun, in which each message is a file in the working directory.
#ifndef DIST_TEST_UNIT_RUNTIME_FILE_TRANSPORT_H
#define DIST_TEST_UNIT_RUNTIME_FILE_TRANSPORT_H

#include "runtime/include/distrt.h"

const DistrtTransport *file_transport(void);

#endif
