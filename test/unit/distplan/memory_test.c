// Fails one allocation at a time. The linker sends the library's calls here.
#include "test/unit/distplan/oracle.h"

enum { TENSORS = 9, MOST_TRIES = 800 };

static long allocations, failing = -1;

void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);

void *__wrap_malloc(size_t size) {
  return allocations++ == failing ? NULL : __real_malloc(size);
}

void *__wrap_calloc(size_t count, size_t size) {
  return allocations++ == failing ? NULL : __real_calloc(count, size);
}

// Some tensors have a partial source, some only shards, and some pieces as well.
static DistrtStatus add(Distplan *plan, int tensor) {
  size_t size = sizeof(DistplanPlacement);
  const DistplanPlacement placements[2][2] = {
      {{size, tensor % 3 ? DISTPLAN_SHARD : DISTPLAN_PARTIAL, .reduce = DISTRT_REDUCE_SUM},
       {size, DISTPLAN_SHARD, .dim = 1}},
      {{size, DISTPLAN_SHARD, .dim = 1}, {.size = size}}};
  const DistplanLayout layouts[] = {
      {sizeof *layouts, 2, (int[]){2, 2}, (int[]){3, 1, 2, 0}, placements[0]},
      {sizeof *layouts, 2, (int[]){2, 2 + tensor / 5}, NULL, placements[1]}};
  DistplanTensor whole = {sizeof whole, "w", DISTRT_F32, 2,
                          .shape = (int64_t[]){12 + tensor % 2, 12}};
  DistrtStatus status = distplan_add_tensor(plan, &whole, NULL);
  for (int side = 0; !status && side < 2; side++)
    status = distplan_add_layout(plan, tensor, (DistplanSide)side, &layouts[side], NULL);
  for (int at = 0; !status && tensor % 3 == 1 && at < 12; at++) {
    DistplanPiece piece = {sizeof piece, at % 3, (int64_t[]){at / 2, at % 5}, (int64_t[]){5, 6},
                           NULL};
    status = distplan_add_piece(plan, tensor, (DistplanSide)(at % 2), &piece, NULL);
  }
  return status;
}

static DistrtCode plan_failing_at(long allocation) {
  allocations = 0;
  failing = allocation;
  Distplan *plan = NULL;
  const void *data = NULL;
  size_t bytes = 0;
  DistrtStatus status = distplan_create(6, NULL, &plan);
  for (int tensor = 0; !status && tensor < TENSORS; tensor++)
    status = add(plan, tensor);
  if (!status)
    status = distplan_serialize(plan, &data, &bytes);
  failing = -1;
  DistrtCode code = distrt_status_code(status);
  distrt_status_free(status);
  distplan_destroy(plan);
  return code;
}

START_TEST(any_failed_allocation_is_out_of_memory) {
  DistrtCode code = plan_failing_at(-1);
  long count = allocations; // before Check makes its own
  ck_assert(code == DISTRT_OK);
  ck_assert_int_gt(count, TENSORS);
  for (long allocation = 0; allocation < count; allocation += 1 + count / MOST_TRIES)
    ck_assert_msg(plan_failing_at(allocation) == DISTRT_OUT_OF_MEMORY, "allocation %ld",
                  allocation);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("distplan without memory");
  TCase *cases = tcase_create("memory");
  tcase_add_test(cases, any_failed_allocation_is_out_of_memory);
  suite_add_tcase(suite, cases);
  return suite;
}
