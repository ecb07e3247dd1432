#include "runtime/format/container.h"

#include "runtime/format/blocks.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

// Offsets of the header's little-endian fields.
enum { MAGIC_BYTES = 8, AT_VERSION = 8, AT_HEADER_SUM = 12, AT_LENGTH = 16, AT_CHECKSUM = 24 };
static const char magic[MAGIC_BYTES] = {'D', 'I', 'S', 'T', 'P', 'R', 'O', 'G'};
// Protocol buffers hold lengths in 31 bits.
static const uint64_t max_body_bytes = INT32_MAX;
// Assignments of up to this many bytes are read sooner with the body than one by one.
enum { MOST_ASSIGNED_IN_BODY = 1 << 18 };

static uint64_t get(const uint8_t *at, int bytes) {
  uint64_t value = 0;
  for (int i = 0; i < bytes; i++)
    value |= (uint64_t)at[i] << (8 * i);
  return value;
}

static void put(uint8_t *at, int bytes, uint64_t value) {
  for (int i = 0; i < bytes; i++)
    at[i] = (uint8_t)(value >> (8 * i));
}

// The header has a sum of its own, so that damage is not mistaken for truncation or a new version.
static uint32_t header_sum(const uint8_t *file) {
  uint8_t header[DISTRT_HEADER_BYTES];
  memcpy(header, file, sizeof header);
  put(header + AT_HEADER_SUM, 4, 0);
  return XXH32(header, sizeof header, 0);
}

void distrt_container_seal(void *file, size_t bytes) {
  uint8_t *header = file;
  size_t body_bytes = bytes - DISTRT_HEADER_BYTES;
  memcpy(header, magic, MAGIC_BYTES);
  put(header + AT_VERSION, 4, DISTRT_FORMAT_VERSION);
  put(header + AT_LENGTH, 8, body_bytes);
  put(header + AT_CHECKSUM, 8, XXH3_64bits(header + DISTRT_HEADER_BYTES, body_bytes));
  put(header + AT_HEADER_SUM, 4, header_sum(header));
}

static DistrtStatus pack(const Distrt__Pb__Program *program, size_t appendix_bytes, void **out_data,
                         size_t *out_bytes) {
  size_t body_bytes = distrt__pb__program__get_packed_size(program);
  if (body_bytes + appendix_bytes > max_body_bytes)
    return distrt_error(DISTRT_INVALID_PROGRAM,
                        "the program takes %zu bytes, over the format's limit of 2 GiB; pass large "
                        "constants as arguments",
                        body_bytes + appendix_bytes);
  *out_bytes = DISTRT_HEADER_BYTES + body_bytes + appendix_bytes;
  uint8_t *file = *out_data = malloc(*out_bytes);
  if (!file)
    return distrt_out_of_memory();
  distrt__pb__program__pack(program, file + DISTRT_HEADER_BYTES);
  distrt_container_seal(file, DISTRT_HEADER_BYTES + body_bytes);
  return NULL;
}

static DistrtStatus pack_apart(const Distrt__Pb__Program *program, DistrtBlocks *memory,
                               void **out_data, size_t *out_bytes) {
  Distrt__Pb__Program body = *program;
  const ProtobufCBinaryData *packed = program->assignments;
  size_t count = body.n_appendix_ends = body.n_appendix_sums = program->n_assignments, end = 0;
  body.n_assignments = 0;
  DISTRT_TAKE(memory, body.appendix_ends, count);
  DISTRT_TAKE(memory, body.appendix_sums, count);
  for (size_t at = 0; at < count; at++) {
    end += packed[at].len;
    body.appendix_ends[at] = (uint32_t)end;
    body.appendix_sums[at] = XXH3_64bits(packed[at].data, packed[at].len);
  }
  DISTRT_TRY(pack(&body, end, out_data, out_bytes));
  uint8_t *file = *out_data, *appendix = file ? file + *out_bytes - end : NULL;
  for (size_t at = 0; appendix && at < count; at++)
    memcpy(appendix + body.appendix_ends[at] - packed[at].len, packed[at].data, packed[at].len);
  return NULL;
}

DistrtStatus distrt_container_pack(const Distrt__Pb__Program *program, void **out_data,
                                   size_t *out_bytes) {
  size_t assigned_bytes = 0;
  for (size_t at = 0; at < program->n_assignments; at++)
    assigned_bytes += program->assignments[at].len;
  if (assigned_bytes <= MOST_ASSIGNED_IN_BODY)
    return pack(program, 0, out_data, out_bytes);
  DistrtBlocks memory = {0};
  DistrtStatus status = pack_apart(program, &memory, out_data, out_bytes);
  distrt_blocks_free(&memory);
  return status;
}

DistrtStatus distrt_container_read_header(const void *file, size_t bytes, size_t *out_body_end) {
  const uint8_t *header = file;
  if (bytes == 0)
    return distrt_error(DISTRT_INVALID_PROGRAM, "the file is empty; dist-compile writes programs");
  if (memcmp(header, magic, bytes < MAGIC_BYTES ? bytes : MAGIC_BYTES) != 0)
    return distrt_error(DISTRT_INVALID_PROGRAM,
                        "not a Dist program (wrong magic number); dist-compile writes programs");
  if (bytes < DISTRT_HEADER_BYTES)
    return distrt_error(DISTRT_INVALID_PROGRAM,
                        "the program is truncated: it ends inside its header, after %zu bytes",
                        bytes);
  uint64_t version = get(header + AT_VERSION, 4), body_bytes = get(header + AT_LENGTH, 8);
  bool intact = get(header + AT_HEADER_SUM, 4) == header_sum(header);
  if (version > DISTRT_FORMAT_VERSION)
    return distrt_error(DISTRT_INVALID_PROGRAM,
                        "the program has format version %" PRIu64 ", newer than this runtime's %d%s"
                        "; upgrade the runtime or compile it again",
                        version, DISTRT_FORMAT_VERSION, intact ? "" : ", or a corrupt header");
  if (!intact || version == 0 || body_bytes > max_body_bytes)
    return distrt_error(DISTRT_INVALID_PROGRAM, "the program is corrupt: its header's checksum "
                                                "does not match; copy or compile it again");
  *out_body_end = DISTRT_HEADER_BYTES + body_bytes;
  return NULL;
}

DistrtStatus distrt_container_check_size(size_t bytes, size_t expected) {
  if (bytes < expected)
    return distrt_error(DISTRT_INVALID_PROGRAM,
                        "the program is truncated: it has %zu of its %zu bytes; copy or compile it "
                        "again",
                        bytes, expected);
  if (bytes > expected)
    return distrt_error(DISTRT_INVALID_PROGRAM,
                        "the program is corrupt: other data follows its %zu bytes", expected);
  return NULL;
}

DistrtStatus distrt_container_check(const void *file, size_t bytes, size_t *out_body_end,
                                    uint64_t *out_checksum) {
  const uint8_t *header = file;
  DISTRT_TRY(distrt_container_read_header(file, bytes, out_body_end));
  if (bytes < *out_body_end)
    return distrt_container_check_size(bytes, *out_body_end);
  *out_checksum = XXH3_64bits(header + DISTRT_HEADER_BYTES, *out_body_end - DISTRT_HEADER_BYTES);
  if (*out_checksum != get(header + AT_CHECKSUM, 8))
    return distrt_error(DISTRT_INVALID_PROGRAM, "the program is corrupt: its checksum does not "
                                                "match; copy or compile it again");
  return NULL;
}
