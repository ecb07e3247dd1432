// What no compiled program reaches: damaged libraries, huge launches, and an OpenBLAS that has not
// recognised the processor or was built with OpenMP. test/e2e/test_kernel_*.py check the values
// that routines compute.
#include "runtime/compute/blas.h"
#include "runtime/compute/cpu.h"
#include "runtime/compute/native.h"
#include "test/unit/suite.h"

#include <dlfcn.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

// A library of one kernel, whose code is a `ret` and room for an import.
typedef struct Sample {
  Distrt__Pb__Library library;
  Distrt__Pb__Routine routine, *routines[1];
  Distrt__Pb__Kernel kernel;
  Distrt__Pb__NativeCode native;
  Distrt__Pb__Import import, *imports[1];
  uint8_t image[16];
} Sample;

static void make_sample(Sample *sample) {
  *sample = (Sample){.library = DISTRT__PB__LIBRARY__INIT,
                     .routine = DISTRT__PB__ROUTINE__INIT,
                     .kernel = DISTRT__PB__KERNEL__INIT,
                     .native = DISTRT__PB__NATIVE_CODE__INIT,
                     .import = DISTRT__PB__IMPORT__INIT,
                     .routines = {&sample->routine},
                     .imports = {&sample->import},
                     .image = {0xc3}};
  sample->import.name = "memcpy";
  sample->import.slot_offset = 8;
  sample->native.architecture = "x86_64";
  sample->native.image = (ProtobufCBinaryData){sizeof sample->image, sample->image};
  sample->native.imports = sample->imports;
  sample->native.n_imports = 1;
  sample->routine.kernel = &sample->kernel;
  sample->routine.integer_count = 1;
  sample->library.routines = sample->routines;
  sample->library.n_routines = 1;
  sample->library.native = &sample->native;
}

static void check_mentions(const char *text, const char *part) {
  ck_assert_msg(text && strstr(text, part), "'%s' does not mention '%s'", text ? text : "", part);
}

START_TEST(damaged_libraries_are_refused) {
  Sample sample;
  make_sample(&sample);
  ck_assert_ptr_null(distrt_library_defect(&sample.library));
  sample.import.slot_offset = 9;
  check_mentions(distrt_library_defect(&sample.library), "import lies outside");
  make_sample(&sample);
  sample.kernel.code_offset = sizeof sample.image;
  check_mentions(distrt_library_defect(&sample.library), "kernel lies outside");
  make_sample(&sample);
  sample.routine.pointer_count = DISTRT_ROUTINE_MAX_ARGUMENTS + 1;
  check_mentions(distrt_library_defect(&sample.library), "number of arguments");
  make_sample(&sample);
  sample.library.native = NULL;
  check_mentions(distrt_library_defect(&sample.library), "no code");
  sample.library.ptx = ".version 7.0";
  check_mentions(distrt_library_defect(&sample.library), "block size");
  sample.routine.kernel = NULL;
  check_mentions(distrt_library_defect(&sample.library), "exactly one");
  check_mentions(distrt_library_failure(&sample.library, 1), "unknown code");
}
END_TEST

static void check_refused(const Sample *sample, const char *reason) {
  DistrtCpuLibrary *loaded = NULL;
  DistrtStatus status = distrt_cpu_library_load(&sample->library, &loaded);
  ck_assert_ptr_null(loaded);
  ck_assert_int_eq(distrt_status_code(status), DISTRT_UNAVAILABLE);
  check_mentions(distrt_status_message(status), reason);
  distrt_status_free(status);
}

START_TEST(code_for_another_machine_is_refused) {
  Sample sample;
  make_sample(&sample);
  sample.native.architecture = "riscv64";
  check_refused(&sample, "for riscv64");
#ifdef __x86_64__
  make_sample(&sample);
  sample.native.features = (char *[]){"avx4096"};
  sample.native.n_features = 1;
  check_refused(&sample, "needs avx4096");
  make_sample(&sample);
  sample.import.name = "no_such_function";
  check_refused(&sample, "calls no_such_function");
#endif
  sample.library.native = NULL;
  check_refused(&sample, "for a GPU");
}
END_TEST

START_TEST(launches_stay_within_the_grid_limit) {
  Sample sample;
  make_sample(&sample);
  sample.kernel.block_threads = 256;
  void *status = NULL;
  DistrtKernelLaunch launch;
  for (uint32_t per_block = 1; per_block <= 256; per_block *= 256) {
    sample.kernel.items_per_block = per_block;
    ck_assert(!distrt_kernel_launch(&sample.routine, &status, NULL, &(int64_t){0}, &launch));
    ck_assert(
        distrt_kernel_launch(&sample.routine, &status, NULL, &(int64_t){per_block + 1}, &launch));
    ck_assert_uint_eq(launch.blocks, 2);
    ck_assert(distrt_kernel_launch(&sample.routine, &status, NULL, &(int64_t){INT64_MAX}, &launch));
    ck_assert(launch.blocks > 1000 && launch.blocks <= INT32_MAX);
  }
}
END_TEST

START_TEST(openblas_is_kept_from_its_oldest_kernels) {
  setenv("OPENBLAS_CORETYPE", "Prescott", 1);
  void *library = dlopen("libopenblas.so.0", RTLD_NOW);
  unsetenv("OPENBLAS_CORETYPE");
  ck_assert_ptr_nonnull(library);
  const char *(*core_name)(void) = (const char *(*)(void))dlsym(library, "openblas_get_corename");
  const DistrtBlas *blas;
  ck_assert_ptr_null(distrt_blas_load(&blas));
  if (distrt_processor_has("avx2"))
    ck_assert_str_ne(core_name(), "Prescott");

  enum { SIDE = 200 };
  static float ones[SIDE * SIDE], product[SIDE * SIDE];
  for (int i = 0; i < SIDE * SIDE; i++)
    ones[i] = 1;
  DistrtGemmCall call = {.m = SIDE,
                         .n = SIDE,
                         .k = SIDE,
                         .batch = 1,
                         .a = ones,
                         .b = ones,
                         .c = product,
                         .lda = SIDE,
                         .ldb = SIDE,
                         .ldc = SIDE};
  distrt_blas_run(blas, &call, 0, 1, NULL);
  ck_assert(product[0] == SIDE && product[SIDE * SIDE - 1] == SIDE);
  call.ldb = INT64_C(1) << 31;
  ck_assert(!distrt_blas_can_run(&call));
}
END_TEST

static void *expect_one_openmp_thread(void *library) {
  const DistrtBlas *blas;
  ck_assert_ptr_null(distrt_blas_load(&blas));
  float threads[4] = {0};
  distrt_blas_run(blas,
                  &(DistrtGemmCall){
                      .m = 2, .n = 2, .k = 2, .batch = 1, .a = threads, .b = threads, .c = threads},
                  0, 1, NULL);
  ck_assert_float_eq(threads[0], 1);
  int (*own_setting)(void) = (int (*)(void))dlsym(library, "omp_get_max_threads");
  ck_assert_int_eq(own_setting(), 8);
  return NULL;
}

START_TEST(every_caller_gets_one_openmp_thread_and_keeps_its_setting) {
  void *library = dlopen(OPENMP_BLAS, RTLD_NOW);
  ck_assert_ptr_nonnull(library);
  expect_one_openmp_thread(library);
  pthread_t other;
  ck_assert_int_eq(pthread_create(&other, NULL, expect_one_openmp_thread, library), 0);
  pthread_join(other, NULL);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("compute");
  TCase *cases = tcase_create("compute");
  tcase_add_test(cases, damaged_libraries_are_refused);
  tcase_add_test(cases, code_for_another_machine_is_refused);
  tcase_add_test(cases, launches_stay_within_the_grid_limit);
  tcase_add_test(cases, openblas_is_kept_from_its_oldest_kernels);
  tcase_add_test(cases, every_caller_gets_one_openmp_thread_and_keeps_its_setting);
  suite_add_tcase(suite, cases);
  return suite;
}
