// What translated PTX runs on: numbers, memory, and a block's threads, which are coroutines that
// take turns between barriers and shuffles. Each translation includes it once.
#include "ptx.h"

#include <fenv.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;
typedef int8_t s8;
typedef int16_t s16;
typedef int32_t s32;
typedef int64_t s64;
typedef unsigned __int128 u128;
typedef __int128 s128;
typedef _Float16 f16;
typedef float f32;
typedef double f64;

#define REAL(type)                                                                                 \
  static inline type as_##type(u64 bits) {                                                         \
    type x;                                                                                        \
    memcpy(&x, &bits, sizeof x);                                                                   \
    return x;                                                                                      \
  }                                                                                                \
  static inline u64 of_##type(type x) {                                                            \
    u64 bits = 0;                                                                                  \
    memcpy(&bits, &x, sizeof x);                                                                   \
    return bits;                                                                                   \
  }
REAL(f16)
REAL(f32)
REAL(f64)

static inline f64 as_bf16(u64 bits) {
  return as_f32(bits << 16);
}
static inline u64 of_bf16(f64 x) {
  int exponent = isfinite(x) && fabs(x) > 0x1p-126 ? ilogb(x) : -126;
  return isnan(x) ? 0x7fff : of_f32(ldexp(nearbyint(ldexp(x, 7 - exponent)), exponent - 7)) >> 16;
}

static inline f64 least(f64 a, f64 b) {
  return a == b ? (signbit(a) ? a : b) : fmin(a, b);
}
static inline f64 most(f64 a, f64 b) {
  return a == b ? (signbit(a) ? b : a) : fmax(a, b);
}
static inline f64 flush(f32 x) {
  return fabsf(x) < 0x1p-126f ? copysignf(0, x) : x;
}
// With STANDIN_ROUGH=1 or -1, an approximation errs in that direction by as much as PTX allows.
static inline f32 rough(f32 x, int ulps) {
  const char *direction = getenv("STANDIN_ROUGH");
  if (!direction || !isnormal(x) || x == 1)
    return x;
  f64 error = ldexp(atoi(direction) * ulps, ilogbf(x) - 23);
  f32 result = (f32)(x + error); // past a power of two, this may round too far
  return fabs((f64)result - x) > fabs(error) ? nextafterf(result, x) : result;
}
static inline s128 saturate(f64 x, s128 low, s128 high) {
  return x != x ? 0 : x <= (f64)low ? low : x >= (f64)high ? high : (s128)x;
}
static inline u32 permute(u64 bytes, u32 selector) {
  u32 result = 0;
  for (int i = 0; i < 4; i++, selector >>= 4) {
    u8 byte = bytes >> 8 * (selector & 7);
    result |= (u32)(selector & 8 ? (byte >> 7) * 0xff : byte) << 8 * i;
  }
  return result;
}
static inline u64 reverse(u64 x, int bits) {
  u64 result = 0;
  for (int i = 0; i < bits; i++)
    result |= (x >> i & 1) << (bits - 1 - i);
  return result;
}

static const StandinLaunch *launch;
static u64 carry, tid, ntid, ctaid, nctaid;
#define REQUIRE(condition, ...) ((condition) ? (void)0 : launch->breach(__VA_ARGS__))

// Of the host's memory, a kernel may touch only the status word and the module's own tables.
static int is_in_table(u64 address, unsigned bytes);
static inline char *in_global(u64 address, unsigned bytes, StandinAccess access) {
  char *memory = launch->global(address, bytes, access, ctaid * ntid + tid);
  REQUIRE(memory || (address == launch->parameters[0] && bytes == 4) || is_in_table(address, bytes),
          "%u bytes at %#lx are not within device memory", bytes, address);
  return memory ? memory : (char *)address;
}

// Shared array k lies at (k + 1) * SHARED_SPACING. A phase ends at each barrier, and with each
// block.
enum { SHARED_ARRAYS = 80, SHARED_BYTES = 48 << 10, SHARED_SPACING = 1 << 20, SEVERAL = 0xffff };
static unsigned shared_sizes[SHARED_ARRAYS], phase, first_phase;
static inline char *in_shared(u64 address, unsigned bytes, StandinAccess access) {
  static _Alignas(16) char memory[SHARED_ARRAYS][SHARED_BYTES];
  static struct {
    unsigned written_in, read_in;
    u16 writer, reader;
  } marks[SHARED_ARRAYS][SHARED_BYTES];
  u64 array = address / SHARED_SPACING - 1, offset = address % SHARED_SPACING;
  REQUIRE(array < SHARED_ARRAYS && offset + bytes <= shared_sizes[array] && offset % bytes == 0,
          "an access of %u bytes of shared memory is misaligned or out of bounds", bytes);
  for (__auto_type mark = &marks[array][offset]; bytes-- > 0; mark++) {
    int read_by_other = mark->read_in == phase && mark->reader != tid;
    REQUIRE((mark->written_in != phase || mark->writer == tid) &&
                !(access == STANDIN_WRITE && read_by_other),
            "threads race for shared memory");
    if (access == STANDIN_WRITE) {
      mark->written_in = phase, mark->writer = tid;
    } else {
      REQUIRE(mark->written_in >= first_phase, "shared memory is read before it is written");
      mark->reader = read_by_other ? SEVERAL : tid, mark->read_in = phase;
    }
  }
  return &memory[array][offset];
}

enum { WARP = 32, STACK_BYTES = 1 << 18 };
typedef enum { READY, AT_BARRIER, AT_SHUFFLE, ENDED } State;
static struct {
  void *point[5];
  State state;
  int line; // where it waits
  u32 mask, given, distance, taken;
} threads[STANDIN_BLOCK_THREADS];
static void *scheduler[5];
static void (*kernel)(void);
static unsigned started;

static void resume(void **point) {
  __builtin_longjmp(point, 1);
}
static void give_way(void) {
  if (!__builtin_setjmp(threads[tid].point))
    resume(scheduler);
}
static void stop_at(State state, int line) {
  threads[tid].state = state, threads[tid].line = line;
  give_way();
}

// shfl.sync.bfly. The last thread of the mask to arrive serves them all.
static inline u32 shuffle(u32 value, u32 distance, u32 mask, int line) {
  __auto_type warp = &threads[tid / WARP * WARP];
  unsigned me = tid % WARP;
  REQUIRE(distance < WARP && mask >> me & mask >> (me ^ distance) & 1,
          "a shuffle's mask leaves out its own thread or the one that it reads");
  warp[me].mask = mask, warp[me].given = value, warp[me].distance = distance;
  for (unsigned lane = WARP; lane-- > 0;)
    if (mask >> lane & 1 && lane != me &&
        (warp[lane].state != AT_SHUFFLE || warp[lane].line != line || warp[lane].mask != mask)) {
      stop_at(AT_SHUFFLE, line);
      return warp[me].taken;
    }
  for (unsigned lane = 0; lane < WARP; lane++)
    if (mask >> lane & 1)
      warp[lane].taken = warp[lane ^ warp[lane].distance].given, warp[lane].state = READY;
  return warp[me].taken;
}

static void run_thread(void) {
  for (;;) {
    kernel();
    stop_at(ENDED, 0);
  }
}

// Contexts only start the threads, once for all blocks, because they take system calls.
static void start_thread(void) {
  static char stacks[STANDIN_BLOCK_THREADS][STACK_BYTES];
  static ucontext_t start;
  getcontext(&start);
  start.uc_stack = (stack_t){.ss_sp = stacks[tid], .ss_size = STACK_BYTES};
  makecontext(&start, run_thread, 0);
  started++;
  setcontext(&start);
}

static void run_until_all_wait(void) {
  static int ran;
  do
    for (ran = tid = 0; tid < ntid; tid++)
      if (threads[tid].state == READY && (ran = 1) && !__builtin_setjmp(scheduler))
        tid < started ? resume(threads[tid].point) : start_thread();
  while (ran);
}

static void run_block_together(void) {
  first_phase = phase + 1;
  do {
    phase++;
    for (tid = 0; tid < ntid; tid++)
      threads[tid].state = READY;
    run_until_all_wait();
    for (tid = 0; tid < ntid; tid++)
      REQUIRE(threads[tid].state != AT_SHUFFLE && threads[tid].line == threads[0].line,
              "some threads wait for others that never come");
  } while (threads[0].state != ENDED);
}

// Going backwards shows any reliance on order.
static void run(const StandinLaunch *given, void (*code)(void), unsigned size, int together) {
  launch = given, kernel = code, ntid = given->threads;
  REQUIRE(ntid == size, "a kernel for blocks of %u threads is launched with %lu", size, ntid);
  nctaid = given->blocks < STANDIN_BLOCKS ? given->blocks : STANDIN_BLOCKS;
  for (ctaid = nctaid; ctaid-- > 0;)
    if (together)
      run_block_together();
    else
      for (tid = ntid; tid-- > 0;)
        kernel();
}
