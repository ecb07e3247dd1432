#include "runtime/host/bell.h"

#include "runtime/host/watch.h"

#include <limits.h>
#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

// A few times the cost of waking a thread on an idle core.
enum { SPIN_NS = 200000, YIELD_AFTER_NS = 10000 };

void distrt_bell_ring(DistrtBell *bell) {
  atomic_fetch_add(&bell->rings, 1);
  if (atomic_load(&bell->sleepers))
    syscall(SYS_futex, &bell->rings, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
}

static bool spin(DistrtBell *bell, unsigned seen, int64_t spin_ns) {
  for (int64_t start = distrt_clock_ns(), spent = 0; spent < spin_ns;
       spent = distrt_clock_ns() - start) {
    for (int i = 0; i < 32; i++) {
      if (distrt_bell_count(bell) != seen)
        return true;
      distrt_pause();
    }
    // The thread that will ring may be queued on this very core.
    if (spent > YIELD_AFTER_NS)
      sched_yield();
  }
  return false;
}

void distrt_bell_await(DistrtBell *bell, unsigned seen, int64_t spin_ns, int64_t sleep_ns) {
  if (spin_ns > 0 && spin(bell, seen, spin_ns))
    return;
  struct timespec limit = {sleep_ns / 1000000000, sleep_ns % 1000000000};
  atomic_fetch_add(&bell->sleepers, 1);
  if (distrt_bell_count(bell) == seen)
    syscall(SYS_futex, &bell->rings, FUTEX_WAIT_PRIVATE, seen, sleep_ns ? &limit : NULL, NULL, 0);
  atomic_fetch_sub(&bell->sleepers, 1);
}

int distrt_core_count(void) {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) == 0)
    return CPU_COUNT(&cores);
  long online = sysconf(_SC_NPROCESSORS_ONLN);
  return online > 0 ? (int)online : 1;
}

int64_t distrt_spin_ns(int thread_count) {
  return thread_count <= distrt_core_count() ? SPIN_NS : 0;
}
