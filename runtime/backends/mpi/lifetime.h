// Starting and ending MPI, for a process that does not do so itself.
#ifndef DIST_RUNTIME_BACKENDS_MPI_LIFETIME_H
#define DIST_RUNTIME_BACKENDS_MPI_LIFETIME_H

#include "runtime/host/watch.h"

// Starts MPI unless it is running. MPI cannot start twice, so it then runs until the process exits.
DISTRT_MUST_USE DistrtStatus distrt_mpi_start(const DistrtWatch *watch);

// Makes the process exit without MPI_Finalize, which would wait for ranks that may never come. The
// launcher takes such an exit as a failure, and ends the whole job.
void distrt_mpi_abandon(void);

#endif
