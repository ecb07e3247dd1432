#include "runtime/host/memory.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { ALIGNMENT = 64, PAGE_BYTES = 4096, CHECKED_BYTES = 256 << 10, HUGE_PAGE_BYTES = 2 << 20 };

// The number that follows `key` in a small file, or `otherwise`.
static uint64_t read_number(const char *path, const char *key, uint64_t otherwise) {
  char text[4096];
  int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0)
    return otherwise;
  ssize_t length = read(file, text, sizeof text - 1);
  close(file);
  text[length > 0 ? length : 0] = '\0';
  char *start = strstr(text, key), *end = NULL;
  if (!start)
    return otherwise;
  start += strlen(key);
  uint64_t number = strtoull(start, &end, 10);
  return end == start ? otherwise : number;
}

// What the machine has free, or less if the container's limit says so.
static uint64_t available_bytes(void) {
  uint64_t machine = 1024 * (read_number("/proc/meminfo", "MemAvailable:", UINT64_MAX / 4096) +
                             read_number("/proc/meminfo", "SwapFree:", 0));
  uint64_t limit = read_number("/sys/fs/cgroup/memory.max", "", UINT64_MAX);
  if (limit == UINT64_MAX)
    return machine;
  uint64_t used = read_number("/sys/fs/cgroup/memory.stat", "anon ", 0);
  uint64_t container = limit > used ? limit - used : 0;
  return container < machine ? container : machine;
}

static void touch(char *buffer, size_t bytes) {
  if (bytes >= 2 * HUGE_PAGE_BYTES) {
    size_t head = -(uintptr_t)buffer % PAGE_BYTES;
    (void)madvise(buffer + head, (bytes - head) / PAGE_BYTES * PAGE_BYTES, MADV_HUGEPAGE);
  }
  for (size_t at = 0; at < bytes; at += PAGE_BYTES)
    ((volatile char *)buffer)[at] = 0;
}

DistrtStatus distrt_host_allocate(size_t bytes, void **out_buffer) {
  *out_buffer = NULL;
  uint64_t available = bytes >= CHECKED_BYTES ? available_bytes() : UINT64_MAX;
  if (bytes > available)
    return distrt_error(DISTRT_OUT_OF_MEMORY,
                        "out of memory: %.1f MiB more is needed, and %.1f MiB is available",
                        (double)bytes / (1 << 20), (double)available / (1 << 20));
  if (posix_memalign(out_buffer, ALIGNMENT, bytes ? bytes : 1) != 0)
    return distrt_error(DISTRT_OUT_OF_MEMORY, "out of memory: cannot allocate %zu bytes", bytes);
  if (bytes >= CHECKED_BYTES)
    touch(*out_buffer, bytes);
  return NULL;
}
