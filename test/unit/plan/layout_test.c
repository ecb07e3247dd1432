#include "core/check.h"
#include "core/route.h"
#include "core/text.h"
#include "test/unit/plan/cases.h"
#include "test/unit/suite.h"

#include <inttypes.h>
#include <string.h>

static const struct {
  DistElementType type;
  const char *name;
  int bytes;
  DistElementClass element_class;
  const char *kinds;
} ELEMENTS[DIST_ELEMENT_TYPE_COUNT] = {
    {DIST_F64, "f64", 8, DIST_CLASS_FLOAT, " sum avg max min prod"},
    {DIST_F32, "f32", 4, DIST_CLASS_FLOAT, " sum avg max min prod"},
    {DIST_F16, "f16", 2, DIST_CLASS_FLOAT, " sum avg max min prod"},
    {DIST_BF16, "bf16", 2, DIST_CLASS_FLOAT, " sum avg max min prod"},
    {DIST_I64, "i64", 8, DIST_CLASS_SIGNED, " sum max min prod"},
    {DIST_I32, "i32", 4, DIST_CLASS_SIGNED, " sum max min prod"},
    {DIST_I16, "i16", 2, DIST_CLASS_SIGNED, " sum max min prod"},
    {DIST_I8, "i8", 1, DIST_CLASS_SIGNED, " sum max min prod"},
    {DIST_UI8, "ui8", 1, DIST_CLASS_UNSIGNED, " sum max min prod"},
    {DIST_I1, "i1", 1, DIST_CLASS_BOOL, " any all"},
    {DIST_F8E4M3FN, "f8E4M3FN", 1, DIST_CLASS_FLOAT, ""},
    {DIST_F8E5M2, "f8E5M2", 1, DIST_CLASS_FLOAT, ""},
    {DIST_F8E8M0FNU, "f8E8M0FNU", 1, DIST_CLASS_FLOAT, ""},
    {DIST_UI16, "ui16", 2, DIST_CLASS_UNSIGNED, " sum max min prod"},
    {DIST_UI32, "ui32", 4, DIST_CLASS_UNSIGNED, " sum max min prod"},
    {DIST_UI64, "ui64", 8, DIST_CLASS_UNSIGNED, " sum max min prod"},
    {DIST_COMPLEX_F32, "complex<f32>", 8, DIST_CLASS_COMPLEX, " sum avg"},
    {DIST_COMPLEX_F64, "complex<f64>", 16, DIST_CLASS_COMPLEX, " sum avg"},
};

START_TEST(element_row) {
  DistPool pool = {0};
  DistElementType type;
  ck_assert(dist_element_parse(ELEMENTS[_i].name, strlen(ELEMENTS[_i].name), &type));
  ck_assert_int_eq(type, ELEMENTS[_i].type);
  ck_assert_str_eq(dist_element_info(type)->name, ELEMENTS[_i].name);
  ck_assert_int_eq(dist_element_info(type)->bytes, ELEMENTS[_i].bytes);
  ck_assert_int_eq(dist_element_info(type)->element_class, ELEMENTS[_i].element_class);
  const char *kinds = "";
  for (int kind = 0; kind < DIST_REDUCE_KIND_COUNT; kind++)
    if (!dist_reduce_check(&pool, (DistReduceKind)kind, type))
      kinds = dist_text(&pool, "%s %s", kinds, dist_reduce_name((DistReduceKind)kind));
  ck_assert_str_eq(kinds, ELEMENTS[_i].kinds);
  dist_pool_release(&pool);
}
END_TEST

START_TEST(names_match_whole) {
  DistElementType type;
  DistReduceKind kind;
  ck_assert(!dist_element_parse("i16", 1, &type) && !dist_element_parse("f322", 4, &type));
  ck_assert(dist_element_parse("i16", 2, &type) && type == DIST_I1);
  ck_assert(dist_reduce_parse("prod)", 4, &kind) && kind == DIST_REDUCE_PROD);
  ck_assert(!dist_reduce_parse("mean", 4, &kind));
}
END_TEST

// Each position's range of dim 0.
static const struct {
  const char *shape, *layout, *ranges;
} PIECES[] = {
    {"8 f32", "4 S0", " 0+2 2+2 4+2 6+2"},
    {"10 f32", "4 S0", " 0+3 3+3 6+3 9+1"},
    {"5 f32", "4 S0", " 0+2 2+2 4+1 5+0"},
    {"0 f32", "2 S0", " 0+0 0+0"},
    {"6 f32", "2x2 S0,S0", " 0+2 2+1 3+2 5+1"},
    {"6 f32", "2x2 S0:1,S0", " 0+2 3+2 2+1 5+1"},
    {"6 f32", "2x2 S0:7,S0:7", " 0+2 2+1 3+2 5+1"},
    {"1 f32", "2x2 S0,S0", " 0+1 1+0 1+0 1+0"},
    {"6x4 f32", "2x2 S1,S0", " 0+3 3+3 0+3 3+3"},
    {"6 f32", "2x1x2 Psum,S0,R", " 0+6 0+6 0+6 0+6"},
};

START_TEST(pieces_are_cut_as_chunks) {
  DistPool pool = {0};
  DistShape shape = parse_shape(PIECES[_i].shape);
  DistLayout layout = parse_layout(&pool, PIECES[_i].layout);
  const char *ranges = "";
  DistBox box;
  for (int64_t rank = 0; dist_layout_box(&layout, &shape, rank, &box); rank++)
    ranges = dist_text(&pool, "%s %" PRId64 "+%" PRId64, ranges, box.offset[0], box.size[0]);
  ck_assert_str_eq(ranges, PIECES[_i].ranges);
  dist_pool_release(&pool);
}
END_TEST

START_TEST(dynamic_dims_stay_whole) {
  DistPool pool = {0};
  DistShape shape = parse_shape("?x10 bf16");
  DistLayout rows = parse_layout(&pool, "2 S1"), thirds = parse_layout(&pool, "3 S1");
  DistBox a = dist_layout_box_at(&rows, &shape, 1), b = dist_layout_box_at(&thirds, &shape, 1),
          shared;
  ck_assert(dist_shape_is_dynamic(&shape));
  ck_assert(dist_box_intersect(&a, &b, &shared));
  ck_assert(dist_box_equal(&shared, &(DistBox){2, {0, 5}, {DIST_DYNAMIC, 3}}));
  ck_assert_int_eq(dist_box_volume(&shared), 3);
  b = dist_layout_box_at(&thirds, &shape, 0);
  ck_assert(!dist_box_intersect(&a, &b, &shared));
  ck_assert_int_eq(dist_layout_shard_bytes(&thirds, &shape), 8);
  dist_pool_release(&pool);
}
END_TEST

START_TEST(groups_keep_the_mesh_order) {
  DistPool pool = {0};
  DistMesh mesh = parse_layout(&pool, "2x3@9,8,7,1,2,3 R,R").mesh;
  ck_assert_int_eq(dist_mesh_position(&mesh, 2), 4);
  ck_assert_int_eq(dist_mesh_position(&mesh, 0), -1);
  ck_assert_int_eq(dist_mesh_position(&mesh, -1), -1);
  ck_assert_int_eq(dist_mesh_highest_rank(&mesh), 9);
  int64_t group[6];
  dist_mesh_group(&mesh, 1, (int[]){1}, 1, group);
  ck_assert_mem_eq(group, ((int64_t[]){9, 8, 7}), 3 * sizeof *group);
  dist_mesh_group(&mesh, 4, (int[]){0}, 1, group);
  ck_assert_mem_eq(group, ((int64_t[]){8, 2}), 2 * sizeof *group);
  dist_mesh_group(&mesh, 5, (int[]){1, 0}, 2, group);
  ck_assert_mem_eq(group, ((int64_t[]){9, 1, 8, 2, 7, 3}), sizeof group);
  dist_pool_release(&pool);
}
END_TEST

START_TEST(layouts_compare_and_print) {
  DistPool pool = {0};
  DistLayout listed = parse_layout(&pool, "2x2@0.. S0,Psum"),
             plain = parse_layout(&pool, "2x2 S0,Psum");
  ck_assert(dist_layout_identical(&listed, &plain));
  plain.mesh.names[0] = "dp";
  ck_assert(dist_layout_equal(&listed, &plain) && !dist_layout_identical(&listed, &plain));
  ck_assert_str_eq(dist_layout_text(&pool, &plain),
                   "#dist.layout<#dist.mesh<[dp = 2, a1 = 2]>, [shard(0), partial(sum)]>");

  DistLayout odd = parse_layout(&pool, "2x1x2x2@7,6,5,4,3,2,1,0 S0:9,Pmax,S0:4,S1:3");
  DistLayout canonical = dist_layout_canonical(&odd);
  ck_assert_str_eq(dist_placements_text(&pool, &canonical),
                   "[shard(0, order = 1), replicate, shard(0), shard(1)]");
  ck_assert_str_eq(
      dist_mesh_text(&pool, &odd.mesh),
      "#dist.mesh<[a0 = 2, a1 = 1, a2 = 2, a3 = 2], ranks = [7, 6, 5, 4, 3, 2, 1, 0]>");

  DistLayout mixed = parse_layout(&pool, "2x3x5 Pavg,Psum,Pavg");
  ck_assert_int_eq(dist_layout_addends(&mixed), 30);
  ck_assert_int_eq(dist_layout_divisor(&mixed), 10);
  ck_assert_int_eq(dist_layout_operator(&mixed), DIST_REDUCE_SUM);
  dist_pool_release(&pool);
}
END_TEST

START_TEST(parts_of_huge_boxes_do_not_overflow) {
  int64_t count = (int64_t)1 << 47;
  DistRoute route = {.dim_count = 1, .size = &count, .part = {count - 5, count, count}};
  ck_assert_int_eq(dist_route_volume(&route), 5);
}
END_TEST

static const struct {
  const char *shape, *layout, *message;
} REFUSALS[] = {
    {"8x16 f32", "2 S2", "shard(2) is out of range for tensor<8x16xf32>, which has dims 0 and 1"},
    {"f32", "2 S0", "shard(0) is out of range for tensor<f32>, which has no dims"},
    {"1x1x1 i8", "2 S3", "shard(3) is out of range for tensor<1x1x1xi8>, which has dims 0 to 2"},
    {"4 f32", "2 S-1", "shard(-1) has a negative dim"},
    {"4 f32", "2 S0:-1", "shard(0, order = -1) has a negative order"},
    {"4 i32", "2 Pavg",
     "partial(avg) does not apply to tensor<4xi32>, whose elements take sum, max"},
    {"4 i1", "2 Psum", "whose elements take any or all"},
    {"4 f32", "2x2 Psum,Pmax", "partial(sum) and partial(max) cannot share a layout"},
    {"4 f32", "3@1,5,1 R", "rank 1 appears twice in the mesh"},
    {"4 f32", "2@0,-3 R", "rank -3 is out of range"},
    {"4 f32", "1@1048576 R", "rank 1048576 is out of range"},
    {"4 f32", "2x0 R,R", "mesh axis 1 has size 0"},
    {"4 f32", "1024x1025 R,R",
     "an axis of size 1025 takes the mesh over the limit of 1048576 ranks"},
    {"4 f32", "4x9223372036854775807 R,R", "over the limit of 1048576 ranks"},
    {"4294967296x4294967296 i8", "1 R", "is over the limit of 2^48 bytes"},
    {"0x4294967296x4294967296 i8", "1 R", "is over the limit of 2^48 bytes"},
};

static void assert_says(const char *message, const char *expected) {
  ck_assert_msg(message && strstr(message, expected), "'%s' lacks '%s'", message ? message : "",
                expected);
}

START_TEST(bad_input_is_named) {
  DistPool pool = {0};
  DistShape shape = parse_shape(REFUSALS[_i].shape);
  DistLayout layout = parse_layout(&pool, REFUSALS[_i].layout);
  const char *message = dist_shape_check(&pool, &shape);
  if (!message)
    message = dist_mesh_check(&pool, &layout.mesh, layout.mesh.sizes[0]);
  if (!message)
    message = dist_layout_check(&pool, &layout, layout.mesh.axis_count);
  if (!message)
    message = dist_layout_check_shape(&pool, &layout, &shape);
  assert_says(message, REFUSALS[_i].message);
  dist_pool_release(&pool);
}
END_TEST

START_TEST(a_fingerprint_is_the_sum_over_elements) {
  enum { VOLUME = 2 * 3 * 4 };
  const int64_t size[] = {2, DIST_DYNAMIC, 3, 4}, at[] = {5, 0, 1, 2}, one[] = {1, 1, 1, 1};
  const DistShape shape = {DIST_F32, 4, {7, DIST_DYNAMIC, 4, 8}};
  const uint64_t modulus = DIST_FINGERPRINT_MODULUS;
  uint64_t sums[VOLUME + 1] = {0};
  for (int i = 0; i < VOLUME; i++) {
    const int64_t cell[] = {at[0] + i / 12, 0, at[2] + i / 4 % 3, at[3] + i % 4};
    DistRoute single = {.dim_count = 4, .size = one, .write = cell, .part = {0, 1, 1}};
    sums[i + 1] = (sums[i] + dist_route_fingerprint(&single, &shape)) % modulus;
    for (int earlier = 0; earlier < i; earlier++)
      ck_assert_uint_ne((sums[i + 1] + sums[earlier]) % modulus,
                        (sums[earlier + 1] + sums[i]) % modulus);
  }
  for (int begin = 0; begin < VOLUME; begin++)
    for (int end = begin; end <= VOLUME; end++) {
      DistRoute part = {.dim_count = 4, .size = size, .write = at, .part = {begin, end, VOLUME}};
      uint64_t sum = (sums[end] + modulus - sums[begin]) % modulus;
      ck_assert_uint_eq(dist_route_fingerprint(&part, &shape), sum);
      part.write = &(int64_t){5 * 32 + 8 + 2};
      part.write_strides = (int64_t[]){32, 0, 8, 1};
      ck_assert_uint_eq(dist_route_fingerprint(&part, &shape), sum);
    }
}
END_TEST

START_TEST(bad_counts_are_named) {
  DistPool pool = {0};
  DistLayout layout = parse_layout(&pool, "2x2@4.. Psum,Pavg");
  ck_assert_ptr_null(dist_mesh_check(&pool, &layout.mesh, 4));
  ck_assert_ptr_null(dist_layout_check(&pool, &layout, 2));
  assert_says(dist_mesh_check(&pool, &layout.mesh, 3), "lists 3 ranks, but its axes hold 4");
  assert_says(dist_layout_check(&pool, &layout, 1), "has 1 placement, but its mesh has 2 axes");
  layout.mesh.names[0] = layout.mesh.names[1] = "tp";
  assert_says(dist_mesh_check(&pool, &layout.mesh, 4), "mesh axis 'tp' appears twice");
  assert_says(dist_mesh_check(&pool, &(DistMesh){0}, 0), "at least one axis");
  assert_says(dist_mesh_check(&pool, &(DistMesh){.axis_count = 9}, 0),
              "9 axes is over the limit of 8");
  assert_says(dist_shape_check(&pool, &(DistShape){.dim_count = 17}),
              "17 dims is over the limit of 16");
  dist_pool_release(&pool);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("layout");
  TCase *tests = tcase_create("arithmetic");
  tcase_add_loop_test(tests, element_row, 0, COUNT(ELEMENTS));
  tcase_add_test(tests, names_match_whole);
  tcase_add_loop_test(tests, pieces_are_cut_as_chunks, 0, COUNT(PIECES));
  tcase_add_test(tests, dynamic_dims_stay_whole);
  tcase_add_test(tests, groups_keep_the_mesh_order);
  tcase_add_test(tests, layouts_compare_and_print);
  tcase_add_test(tests, parts_of_huge_boxes_do_not_overflow);
  tcase_add_test(tests, a_fingerprint_is_the_sum_over_elements);
  tcase_add_loop_test(tests, bad_input_is_named, 0, COUNT(REFUSALS));
  tcase_add_test(tests, bad_counts_are_named);
  suite_add_tcase(suite, tests);
  return suite;
}
