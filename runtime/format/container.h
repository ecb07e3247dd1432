// The file around a program: magic, version, length and checksum.
#ifndef DIST_RUNTIME_FORMAT_CONTAINER_H
#define DIST_RUNTIME_FORMAT_CONTAINER_H

#include "runtime/format/program.pb-c.h"
#include "runtime/format/status.h"

enum { DISTRT_FORMAT_VERSION = 2, DISTRT_HEADER_BYTES = 32 };

// Makes a whole file's bytes, which the caller frees.
DISTRT_MUST_USE DistrtStatus distrt_container_pack(const Distrt__Pb__Program *program,
                                                   void **out_data, size_t *out_bytes);
// Writes the header for the body that follows it in `file`.
void distrt_container_seal(void *file, size_t bytes);
// Checks the first min(bytes, DISTRT_HEADER_BYTES) bytes of a file, and says where its body ends.
DISTRT_MUST_USE DistrtStatus distrt_container_read_header(const void *file, size_t bytes,
                                                          size_t *out_body_end);
// Checks a file up to the end of its body, which starts at DISTRT_HEADER_BYTES.
DISTRT_MUST_USE DistrtStatus distrt_container_check(const void *file, size_t bytes,
                                                    size_t *out_body_end, uint64_t *out_checksum);
DISTRT_MUST_USE DistrtStatus distrt_container_check_size(size_t bytes, size_t expected);

#endif
