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

static void futex(DistrtBell *bell, int op, unsigned value, const struct timespec *limit) {
  syscall(SYS_futex, &bell->rings, bell->shared ? op : op | FUTEX_PRIVATE_FLAG, value, limit, NULL,
          0);
}

void distrt_bell_ring(DistrtBell *bell) {
  atomic_store_explicit(&bell->ringer_core, sched_getcpu(), memory_order_relaxed);
  atomic_fetch_add(&bell->rings, 1);
  if (atomic_load(&bell->sleepers))
    futex(bell, FUTEX_WAKE, INT_MAX, NULL);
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

static void sleep_on(DistrtBell *bell, unsigned seen, int64_t sleep_ns) {
  struct timespec limit = {sleep_ns / 1000000000, sleep_ns % 1000000000};
  atomic_fetch_add(&bell->sleepers, 1);
  if (distrt_bell_count(bell) == seen)
    futex(bell, FUTEX_WAIT, seen, sleep_ns ? &limit : NULL);
  atomic_fetch_sub(&bell->sleepers, 1);
}

// Linux often wakes a thread on its waker's core, and then leaves the two to share it for many
// milliseconds. This moves the thread once, and pins nothing.
static void leave_core(int core) {
  cpu_set_t allowed, others;
  if (core < 0 || core >= CPU_SETSIZE || sched_getaffinity(0, sizeof allowed, &allowed) != 0)
    return;
  others = allowed;
  CPU_CLR(core, &others);
  if (CPU_COUNT(&others) > 0 && sched_setaffinity(0, sizeof others, &others) == 0)
    (void)sched_setaffinity(0, sizeof allowed, &allowed);
}

void distrt_bell_await(DistrtBell *bell, unsigned seen, int64_t spin_ns, int64_t sleep_ns) {
  if (spin_ns == 0 || !spin(bell, seen, spin_ns))
    sleep_on(bell, seen, sleep_ns);
  if (spin_ns == 0 || distrt_bell_count(bell) == seen)
    return;
  int core = sched_getcpu();
  if (core == atomic_load_explicit(&bell->ringer_core, memory_order_relaxed))
    leave_core(core);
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
