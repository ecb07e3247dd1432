// A name is .dist-<host>-<process>-<noise>.tmp.
#include "tools/common/hidden_files.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

// Containers may share a host's name and still number their processes apart.
static int write_prefix(char out_name[TOOL_HIDDEN_NAME_BYTES]) {
  char host[HOST_NAME_MAX + 1] = "";
  struct stat numbering = {0};
  gethostname(host, sizeof host - 1);
  stat("/proc/self/ns/pid", &numbering);
  return snprintf(out_name, TOOL_HIDDEN_NAME_BYTES, ".dist-%016" PRIx64 "-",
                  XXH64(host, strlen(host), numbering.st_ino));
}

bool tool_hidden_name(char out_name[TOOL_HIDDEN_NAME_BYTES]) {
  uint64_t noise;
  if (getrandom(&noise, sizeof noise, 0) < 0)
    return false;
  int length = write_prefix(out_name);
  snprintf(out_name + length, TOOL_HIDDEN_NAME_BYTES - length, "%d-%016" PRIx64 ".tmp", getpid(),
           noise);
  return true;
}

void tool_hidden_sweep(const char *directory) {
  char prefix[TOOL_HIDDEN_NAME_BYTES];
  size_t length = write_prefix(prefix);
  DIR *listing = opendir(directory);
  if (!listing)
    return;
  for (struct dirent *entry; (entry = readdir(listing));) {
    const char *name = entry->d_name;
    if (strncmp(name, prefix, length) == 0 && fnmatch("[1-9]*-*.tmp", name + length, 0) == 0 &&
        kill((pid_t)strtol(name + length, NULL, 10), 0) != 0 && errno == ESRCH)
      unlinkat(dirfd(listing), name, 0);
  }
  closedir(listing);
}
