#include "runtime/format/container.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

// Offsets of the header's little-endian fields.
enum { MAGIC_BYTES = 8, AT_VERSION = 8, AT_HEADER_SUM = 12, AT_LENGTH = 16, AT_CHECKSUM = 24 };
static const char magic[MAGIC_BYTES] = {'D', 'I', 'S', 'T', 'P', 'R', 'O', 'G'};
// Protocol buffers hold lengths in 31 bits.
static const uint64_t max_body_bytes = INT32_MAX;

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

DistrtStatus distrt_container_pack(const Distrt__Pb__Program *program, void **out_data,
                                   size_t *out_bytes) {
  size_t body_bytes = distrt__pb__program__get_packed_size(program);
  if (body_bytes > max_body_bytes)
    return distrt_error(DISTRT_INVALID_PROGRAM,
                        "the program takes %zu bytes, over the format's limit of 2 GiB; pass large "
                        "constants as arguments",
                        body_bytes);
  uint8_t *file = malloc(DISTRT_HEADER_BYTES + body_bytes);
  if (!file)
    return distrt_out_of_memory();
  distrt__pb__program__pack(program, file + DISTRT_HEADER_BYTES);
  *out_data = file;
  *out_bytes = DISTRT_HEADER_BYTES + body_bytes;
  distrt_container_seal(file, *out_bytes);
  return NULL;
}

DistrtStatus distrt_container_read_header(const void *file, size_t bytes, size_t *out_file_bytes) {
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
  *out_file_bytes = DISTRT_HEADER_BYTES + body_bytes;
  return NULL;
}

DistrtStatus distrt_container_check(const void *file, size_t bytes, uint64_t *out_checksum) {
  const uint8_t *header = file;
  size_t expected = 0;
  DISTRT_TRY(distrt_container_read_header(file, bytes, &expected));
  if (bytes < expected)
    return distrt_error(DISTRT_INVALID_PROGRAM,
                        "the program is truncated: it has %zu of its %zu bytes; copy or compile it "
                        "again",
                        bytes, expected);
  if (bytes > expected)
    return distrt_error(DISTRT_INVALID_PROGRAM,
                        "the program is corrupt: other data follows its %zu bytes", expected);
  *out_checksum = XXH3_64bits(header + DISTRT_HEADER_BYTES, bytes - DISTRT_HEADER_BYTES);
  if (*out_checksum != get(header + AT_CHECKSUM, 8))
    return distrt_error(DISTRT_INVALID_PROGRAM, "the program is corrupt: its checksum does not "
                                                "match; copy or compile it again");
  return NULL;
}
