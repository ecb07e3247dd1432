// Starts the library's own threads.
#ifndef DIST_RUNTIME_HOST_THREAD_H
#define DIST_RUNTIME_HOST_THREAD_H

#include "runtime/format/status.h"

#include <pthread.h>

// The caller's signal handlers stay on the caller's threads.
DISTRT_MUST_USE DistrtStatus distrt_thread_create(void *(*body)(void *), void *argument,
                                                  pthread_t *out_thread);

#endif
