// Lets threads sleep until another rings. Read the count, check your condition, then await the
// count: a ring in between is not lost.
#ifndef DIST_RUNTIME_HOST_BELL_H
#define DIST_RUNTIME_HOST_BELL_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct DistrtBell {
  atomic_uint rings, sleepers;
  atomic_int ringer_core;
  bool shared; // between processes
} DistrtBell;

static inline unsigned distrt_bell_count(DistrtBell *bell) {
  return atomic_load(&bell->rings);
}

// Wakes every waiter. It makes a system call only if one is asleep.
void distrt_bell_ring(DistrtBell *bell);

// Spins for `spin_ns` and then sleeps, until the count is not `seen`. It may return early, and does
// after `sleep_ns` if that is not 0. A thread that spins is taken to deserve a core of its own.
void distrt_bell_await(DistrtBell *bell, unsigned seen, int64_t spin_ns, int64_t sleep_ns);

// The processors that this thread may run on.
int distrt_core_count(void);
// How long each of so many threads should spin: not at all if that would keep another off a core.
int64_t distrt_spin_ns(int thread_count);

static inline void distrt_pause(void) {
#ifdef __x86_64__
  __builtin_ia32_pause();
#endif
}

#endif
