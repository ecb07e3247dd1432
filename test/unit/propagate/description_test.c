// Descriptions as a pass sees them without a mesh, where it may also cut a `?` dim.
#include "passes/driver/source.h"
#include "passes/propagate/describe/description.h"
#include "test/unit/suite.h"

#include <string.h>

typedef struct Fixture {
  DistPool pool;
  MlirContext context;
  MlirModule module;
  MlirBlock body;
  const DistDescription *description; // of the op before the return
} Fixture;

static void describe_last_op(Fixture *fixture, const char *function) {
  *fixture = (Fixture){.context = dist_context_create()};
  fixture->module = mlirModuleCreateParse(fixture->context, dist_string_ref(function));
  ck_assert(!DIST_IS_NULL(fixture->module));
  fixture->body = dist_op_body(mlirBlockGetFirstOperation(mlirModuleGetBody(fixture->module)));
  fixture->description =
      dist_describe(&fixture->pool, dist_op_previous(mlirBlockGetTerminator(fixture->body)));
  ck_assert_ptr_nonnull(fixture->description);
}

static void release(Fixture *fixture) {
  mlirModuleDestroy(fixture->module);
  mlirContextDestroy(fixture->context);
  dist_pool_release(&fixture->pool);
}

static void append(MlirStringRef part, void *text) {
  strncat(text, part.data, part.length < 4095 - strlen(text) ? part.length : 0);
}

static void assert_body_has(const Fixture *fixture, const char *const *lines) {
  char text[4096] = "";
  mlirOperationPrint(mlirModuleGetOperation(fixture->module), append, text);
  for (; *lines; lines++)
    ck_assert_msg(strstr(text, *lines), "no '%s' in\n%s", *lines, text);
}

START_TEST(matmul_is_linear_in_either_side_with_its_start) {
  Fixture fixture;
  describe_last_op(&fixture,
                   "func.func @f(%a: tensor<2x3xf32>, %b: tensor<3x5xf32>, %c: tensor<2x5xf32>) {"
                   "  %0 = linalg.matmul ins(%a, %b : tensor<2x3xf32>, tensor<3x5xf32>)"
                   "      outs(%c : tensor<2x5xf32>) -> tensor<2x5xf32>"
                   "  return }");
  const DistDescription *matmul = fixture.description;
  const DistPort *ports = matmul->ports.items;
  int k = ports[0].factors[1];
  ck_assert_int_eq(matmul->factors.items[k].role, DIST_FACTOR_REDUCTION);
  ck_assert_int_eq(matmul->factors.items[k].size, 3);
  ck_assert_int_eq(dist_port_dim(&ports[1], k), 0);
  ck_assert_int_eq(dist_port_dim(&ports[3], k), -1);
  ck_assert_int_eq(ports[2].role, DIST_PORT_START);
  ck_assert_uint_eq(matmul->linear_sets.count, 2);
  ck_assert_uint_eq(matmul->linear_sets.items[0].ports, 1 | 4);
  ck_assert_uint_eq(matmul->linear_sets.items[1].ports, 2 | 4);
  release(&fixture);
}
END_TEST

START_TEST(batch_flows_out_of_a_dynamic_merge) {
  Fixture fixture;
  describe_last_op(&fixture, "func.func @f(%x: tensor<?xf32>, %n: index) {"
                             "  %0 = tensor.expand_shape %x [[0, 1]] output_shape [6, %n]"
                             "      : tensor<?xf32> into tensor<6x?xf32>"
                             "  return }");
  const DistPort *ports = fixture.description->ports.items;
  ck_assert_uint_eq(fixture.description->factors.count, 1);
  ck_assert_int_eq(fixture.description->factors.items[0].size, 6);
  ck_assert_int_eq(ports[0].factors[0], 0);
  ck_assert_int_eq(ports[1].factors[0], 0);
  ck_assert(dist_narrow(&fixture.pool, fixture.description, &(DistFactorPiece){4, 2, .total = 6}));
  assert_body_has(&fixture, (const char *[]){"[2, %arg1] : tensor<?xf32> into tensor<2x?x", NULL});
  release(&fixture);
}
END_TEST

START_TEST(dynamic_size_is_scaled) {
  Fixture fixture;
  describe_last_op(&fixture,
                   "func.func @f(%n: index) { %0 = tensor.empty(%n) : tensor<?xf32>  return }");
  ck_assert(dist_narrow(&fixture.pool, fixture.description, &(DistFactorPiece){4, 2, .total = 6}));
  assert_body_has(&fixture, (const char *[]){"%0 = arith.divsi %arg0, %c6",
                                             "%1 = arith.muli %0, %c2", "tensor.empty(%1)", NULL});
  release(&fixture);
}
END_TEST

START_TEST(dynamic_loop_index_is_offset) {
  Fixture fixture;
  describe_last_op(&fixture, "func.func @f(%piece: tensor<?xindex>) {"
                             "  %0 = linalg.map outs(%piece : tensor<?xindex>) (%out: index) {"
                             "    %i = linalg.index 0 : index"
                             "    linalg.yield %i : index }"
                             "  return }");
  ck_assert(dist_narrow(&fixture.pool, fixture.description, &(DistFactorPiece){4, 2, .total = 6}));
  assert_body_has(&fixture,
                  (const char *[]){"%0 = arith.divsi %dim, %c2", "%1 = arith.muli %0, %c4",
                                   "%3 = arith.addi %2, %1", "linalg.yield %3", NULL});
  release(&fixture);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("description");
  TCase *cases = tcase_create("description");
  tcase_add_test(cases, matmul_is_linear_in_either_side_with_its_start);
  tcase_add_test(cases, batch_flows_out_of_a_dynamic_merge);
  tcase_add_test(cases, dynamic_size_is_scaled);
  tcase_add_test(cases, dynamic_loop_index_is_offset);
  suite_add_tcase(suite, cases);
  return suite;
}
