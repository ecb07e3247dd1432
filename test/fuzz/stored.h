// For the targets that read tensors from files.
#ifndef DIST_TEST_FUZZ_STORED_H
#define DIST_TEST_FUZZ_STORED_H

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "test/fuzz/target.h"
#include "tools/dist-run/files/input_file.h"

typedef struct MemoryFile {
  int fd;
  char path[32];
} MemoryFile;

static inline MemoryFile memory_file(const uint8_t *data, size_t size) {
  MemoryFile file = {.fd = memfd_create("fuzz", 0)};
  REQUIRE(file.fd >= 0 && write(file.fd, data, size) == (ssize_t)size);
  snprintf(file.path, sizeof file.path, "/proc/self/fd/%d", file.fd);
  return file;
}

// A tensor that a reader has accepted can be read, and a box of it agrees with the whole.
static inline void check_readable(const StoredTensor *tensor) {
  REQUIRE(*shape_text(&tensor->shape, "f32").chars);
  if (!tensor->element)
    return;
  DistBox whole = tensor->shape, corner = whole;
  for (int dim = 0; dim < whole.dim_count; dim++) {
    corner.offset[dim] = whole.size[dim] / 2;
    corner.size[dim] -= corner.offset[dim];
  }
  size_t size = tensor->element->bytes, bytes = dist_box_volume(&whole) * size;
  REQUIRE(bytes <= (size_t)tensor->file->size);
  char *all = malloc(bytes + 1), *part = malloc(bytes + 1), *next = part;
  ToolError error;
  REQUIRE(all && stored_tensor_read(tensor, &whole, all, &error));
  REQUIRE(part && stored_tensor_read(tensor, &corner, part, &error));
  for (DistBoxRuns runs = dist_box_runs(&corner, &whole); runs.left; dist_box_runs_next(&runs)) {
    REQUIRE(memcmp(all + runs.start * size, next, runs.length * size) == 0);
    next += runs.length * size;
  }
  free(all);
  free(part);
}

#endif
