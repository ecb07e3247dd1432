#include "runtime/format/appendix.h"

#include "runtime/format/validate.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

size_t distrt_appendix_bytes(const Distrt__Pb__Program *program) {
  return program->n_appendix_ends ? program->appendix_ends[program->n_appendix_ends - 1] : 0;
}

DistrtStatus distrt_appendix_validate(const Distrt__Pb__Program *program) {
  bool fits = program->n_appendix_ends == program->n_appendix_sums;
  for (size_t at = 1; fits && at < program->n_appendix_ends; at++)
    fits = program->appendix_ends[at - 1] <= program->appendix_ends[at];
  DISTRT_REQUIRE(fits, "the index of its appendix is out of order");
  return NULL;
}

DistrtStatus distrt_assignment_read(const Distrt__Pb__Program *program,
                                    const DistrtAppendix *appendix, uint32_t number,
                                    DistrtBlocks *memory, ProtobufCBinaryData *out_packed) {
  if (number < program->n_assignments) {
    *out_packed = program->assignments[number];
    return NULL;
  }
  DISTRT_REQUIRE(number < program->n_appendix_ends, "there is no assignment %u", number);
  size_t begin = number ? program->appendix_ends[number - 1] : 0;
  size_t bytes = program->appendix_ends[number] - begin;
  uint8_t *data = NULL;
  DISTRT_TAKE(memory, data, bytes);
  if (!appendix->file)
    memcpy(data, appendix->bytes + begin, bytes);
  else if (pread(fileno(appendix->file), data, bytes, (off_t)(appendix->start + begin)) < 0)
    return distrt_error(DISTRT_UNAVAILABLE, "cannot read the program's file: %s", strerror(errno));
  DISTRT_REQUIRE(XXH3_64bits(data, bytes) == program->appendix_sums[number],
                 "a rank's part is corrupt, or the file was overwritten after it was loaded; copy "
                 "or compile it again");
  *out_packed = (ProtobufCBinaryData){bytes, data};
  return NULL;
}
