// The assignments of a large program, which follow its body in the file. A process reads only those
// of its own ranks.
#ifndef DIST_RUNTIME_FORMAT_APPENDIX_H
#define DIST_RUNTIME_FORMAT_APPENDIX_H

#include "runtime/format/blocks.h"
#include "runtime/format/program.pb-c.h"

#include <stdio.h>

// In memory, or else from `start` on in an open file.
typedef struct DistrtAppendix {
  const uint8_t *bytes;
  FILE *file;
  size_t start;
} DistrtAppendix;

// These two need a program that distrt_appendix_validate has accepted.
size_t distrt_appendix_bytes(const Distrt__Pb__Program *program);

// Gives a packed Assignment, wherever it is stored.
DISTRT_MUST_USE DistrtStatus distrt_assignment_read(const Distrt__Pb__Program *program,
                                                    const DistrtAppendix *appendix, uint32_t number,
                                                    DistrtBlocks *memory,
                                                    ProtobufCBinaryData *out_packed);

DISTRT_MUST_USE DistrtStatus distrt_appendix_validate(const Distrt__Pb__Program *program);

#endif
