#include "tools/dist-run/memory.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct Demand {
  char host[HOST_NAME_MAX + 8];
  int64_t needed, available;
} Demand;

// The number after `key` on a line of a file, or `otherwise`.
static int64_t read_number(const char *folder, const char *name, const char *key,
                           int64_t otherwise) {
  char path[PATH_MAX + 64], line[256];
  snprintf(path, sizeof path, "%s/%s", folder, name);
  FILE *file = fopen(path, "re");
  if (!file)
    return otherwise;
  int64_t number = otherwise;
  while (fgets(line, sizeof line, file))
    if (strncmp(line, key, strlen(key)) == 0) {
      char *end;
      int64_t found = strtoll(line + strlen(key), &end, 10);
      number = end > line + strlen(key) ? found : otherwise;
      break;
    }
  fclose(file);
  return number;
}

typedef struct CgroupVersion {
  const char *membership; // what precedes the path in /proc/self/cgroup
  const char *mount, *limit_file, *used_key;
} CgroupVersion;

// The least room in a cgroup and its ancestors. Cached files count as room.
static int64_t cgroup_room(const CgroupVersion *version, const char *cgroup) {
  char folder[PATH_MAX];
  snprintf(folder, sizeof folder, "%s%s", version->mount, cgroup);
  int64_t least = INT64_MAX;
  for (; strlen(folder) >= strlen(version->mount); *strrchr(folder, '/') = '\0') {
    int64_t room = read_number(folder, version->limit_file, "", INT64_MAX) -
                   read_number(folder, "memory.stat", version->used_key, 0);
    least = room < least ? room : least;
  }
  return least;
}

int64_t memory_available(void) {
  static const CgroupVersion versions[] = {
      {"0::", "/sys/fs/cgroup", "memory.max", "anon "},
      {":memory:", "/sys/fs/cgroup/memory", "memory.limit_in_bytes", "total_rss "},
  };
  int64_t least = 1024 * (read_number("/proc", "meminfo", "MemAvailable:", INT64_MAX / 2048) +
                          read_number("/proc", "meminfo", "SwapFree:", 0));
  FILE *cgroups = fopen("/proc/self/cgroup", "re");
  for (char line[PATH_MAX / 2]; cgroups && fgets(line, sizeof line, cgroups);) {
    line[strcspn(line, "\n")] = '\0';
    for (size_t i = 0; i < sizeof versions / sizeof *versions; i++) {
      const char *found = strstr(line, versions[i].membership);
      int64_t room =
          found ? cgroup_room(&versions[i], found + strlen(versions[i].membership)) : INT64_MAX;
      least = room < least ? room : least;
    }
  }
  if (cgroups)
    fclose(cgroups);
  return least;
}

static double gibibytes(double bytes) {
  return bytes / (1 << 30);
}

bool memory_check(Team *team, int64_t needed, int64_t available, ToolError *error) {
  // A device refuses what it cannot hold.
  if (team->on_gpus)
    return true;
  Demand mine = {.needed = needed, .available = available};
  gethostname(mine.host, sizeof mine.host - 1);
  Demand *all = calloc(team->process_count, sizeof *all);
  if (!all)
    return TOOL_OUT_OF_MEMORY(error);
  bool ok = team_allgather(team, &mine, sizeof mine, all, error);
  double total = 0;
  int ranks = 0;
  for (int process = 0; ok && process < team->process_count; process++)
    if (strcmp(all[process].host, mine.host) == 0) {
      total += (double)all[process].needed;
      ranks += team->rank_count;
      available = all[process].available > available ? all[process].available : available;
    }
  free(all);
  if (!ok)
    return false;
  bool fits =
      total <= (double)available ||
      TOOL_FAIL(error,
                "not enough memory: the program needs at least %.2f GiB for the %d rank%s "
                "on this host, and %.2f GiB are available; shard its tensors further, or "
                "spread the ranks over more hosts",
                gibibytes(total), ranks, ranks == 1 ? "" : "s", gibibytes((double)available));
  return team_agree(team, fits, error);
}
