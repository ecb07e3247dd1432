// LLVM's C API can neither check a processor's name nor list its features, and it ends the process
// over some names. So code uses the features of one of a few levels, and the name only tunes it.
#include "passes/kernels/codegen/target.h"

#include <llvm-c/Core.h>
#include <llvm-c/TargetMachine.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

// Each level has the first so many features. The runtime knows how to test for each of them.
static const char *const features[] = {
    "sse3", "ssse3", "sse4.1", "sse4.2",  "popcnt",   "avx",      "avx2",     "fma",
    "f16c", "bmi",   "bmi2",   "avx512f", "avx512cd", "avx512bw", "avx512dq", "avx512vl"};
enum { LEVEL_1 = 0, LEVEL_2 = 5, LEVEL_AVX = 6, LEVEL_3 = 11, LEVEL_4 = 16 };

static const struct {
  const char *name;
  size_t level;
} processors[] = {
    {"x86-64", LEVEL_1},        {"x86-64-v2", LEVEL_2},      {"x86-64-v3", LEVEL_3},
    {"x86-64-v4", LEVEL_4},     {"nehalem", LEVEL_2},        {"westmere", LEVEL_2},
    {"sandybridge", LEVEL_AVX}, {"ivybridge", LEVEL_AVX},    {"haswell", LEVEL_3},
    {"broadwell", LEVEL_3},     {"skylake", LEVEL_3},        {"alderlake", LEVEL_3},
    {"raptorlake", LEVEL_3},    {"meteorlake", LEVEL_3},     {"arrowlake", LEVEL_3},
    {"sierraforest", LEVEL_3},  {"skylake-avx512", LEVEL_4}, {"cascadelake", LEVEL_4},
    {"cooperlake", LEVEL_4},    {"icelake-client", LEVEL_4}, {"icelake-server", LEVEL_4},
    {"tigerlake", LEVEL_4},     {"sapphirerapids", LEVEL_4}, {"emeraldrapids", LEVEL_4},
    {"graniterapids", LEVEL_4}, {"znver1", LEVEL_3},         {"znver2", LEVEL_3},
    {"znver3", LEVEL_3},        {"znver4", LEVEL_4},         {"znver5", LEVEL_4},
};

// `list` is like "+avx,-avx512f".
static bool lists_feature(const char *list, const char *feature) {
  size_t length = strlen(feature);
  for (const char *at = strchr(list, '+'); at; at = strchr(at + 1, '+'))
    if (strncmp(at + 1, feature, length) == 0 && (at[1 + length] == ',' || !at[1 + length]))
      return true;
  return false;
}

static void describe_host(DistPool *pool, DistTarget *target) {
  char *name = LLVMGetHostCPUName(), *list = LLVMGetHostCPUFeatures();
  size_t count = 0;
  while (count < COUNT(features) && lists_feature(list, features[count]))
    count++;
  for (size_t i = 0; i < COUNT(processors); i++)
    if (processors[i].level <= count && processors[i].level > target->feature_count)
      target->feature_count = processors[i].level;
#ifdef __x86_64__
  target->processor = dist_pool_format(pool, "%s", name);
#else
  (void)pool;
#endif
  LLVMDisposeMessage(name);
  LLVMDisposeMessage(list);
}

static bool describe_named(DistPool *pool, MlirLocation location, const char *name,
                           DistTarget *target) {
  const char *known = "native";
  for (size_t i = 0; known && i < COUNT(processors); i++) {
    if (strcmp(name, processors[i].name) == 0) {
      target->processor = processors[i].name;
      target->feature_count = processors[i].level;
      return true;
    }
    known = dist_pool_format(pool, "%s, %s", known, processors[i].name);
  }
  return known && dist_error(location, "--target-cpu %s is not a known processor; use one of %s",
                             name, known);
}

bool dist_target_find(DistPool *pool, MlirLocation location, bool cuda, const char *processor,
                      DistTarget *out_target) {
  if (cuda) {
    *out_target = (DistTarget){.cuda = true, .converts_f16 = true, .triple = "nvptx64-nvidia-cuda"};
    return true;
  }
  *out_target = (DistTarget){.triple = "x86_64-unknown-linux-gnu", .features = features};
  if (!processor || strcmp(processor, "native") == 0)
    describe_host(pool, out_target);
  else if (!describe_named(pool, location, processor, out_target))
    return false;
  out_target->converts_f16 = out_target->feature_count >= LEVEL_3;
  return !pool->exhausted;
}
