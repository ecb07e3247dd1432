// The readers of .npy and safetensors files, and the arithmetic under them.
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "test/unit/suite.h"
#include "tools/dist-run/files/npy.h"
#include "tools/dist-run/files/safetensors.h"

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

// A file in memory, with a path.
typedef struct Scratch {
  FILE *stream;
  char path[32];
} Scratch;

static Scratch scratch_create(void) {
  Scratch scratch = {.stream = fdopen(memfd_create("test", 0), "w+")};
  ck_assert_ptr_nonnull(scratch.stream);
  snprintf(scratch.path, sizeof scratch.path, "/proc/self/fd/%d", fileno(scratch.stream));
  return scratch;
}

static Scratch npy_file(int version, const char *literal, const void *data, size_t size) {
  Scratch scratch = scratch_create();
  uint32_t length = strlen(literal);
  fprintf(scratch.stream, "\x93NUMPY%c%c", version, 0);
  fwrite(&length, version == 1 ? 2 : 4, 1, scratch.stream);
  fputs(literal, scratch.stream);
  fwrite(data, 1, size, scratch.stream);
  return scratch;
}

static InputFile reopen(Scratch scratch) {
  InputFile file;
  ToolError error;
  fflush(scratch.stream);
  ck_assert(input_file_open(scratch.path, &file, &error));
  fclose(scratch.stream);
  return file;
}

static void assert_mentions(const ToolError *error, const char *words) {
  ck_assert_msg(strstr(error->message, words), "'%s' lacks '%s'", error->message, words);
}

START_TEST(slabs_cover_a_shape_in_order) {
  DistBox whole = {3, {0}, {3, 4, 5}};
  int64_t next = 0;
  for (DistSlabs slabs = dist_slabs_of(&whole, _i); !slabs.done; dist_slabs_next(&slabs)) {
    DistBoxRuns runs = dist_box_runs(&slabs.slab, &whole);
    ck_assert(runs.left == 1 && runs.start == next && runs.length <= _i);
    next += runs.length;
  }
  ck_assert_int_eq(next, 60);
}
END_TEST

// Each element holds its row-major index. The tensor is larger than the reader's window.
START_TEST(npy_boxes_read_in_any_order_and_endianness) {
  enum { A = 7, B = 300, C = 130 };
  bool fortran = _i & 1, big = _i & 2;
  uint32_t *data = calloc(A * B * C, sizeof *data);
  for (uint32_t i = 0; i < A * B * C; i++)
    data[fortran ? i % C * B * A + i / C % B * A + i / C / B : i] = big ? __builtin_bswap32(i) : i;
  char literal[100];
  snprintf(literal, sizeof literal, "{'descr': '%ci4', 'fortran_order': %s, 'shape': (%d, %d, %d)}",
           big ? '>' : '<', fortran ? "True" : "False", A, B, C);
  InputFile file = reopen(npy_file(1 + _i / 4, literal, data, sizeof *data * A * B * C));
  StoredTensor tensor;
  ToolError error;
  ck_assert(npy_read_header(&file, &tensor, &error));

  const DistBox boxes[] = {{3, {0}, {A, B, C}},         {3, {5, 0, 0}, {2, B, C}},
                           {3, {0, 291, 0}, {A, 9, C}}, {3, {0, 0, 77}, {A, B, 1}},
                           {3, {1, 2, 3}, {3, 5, 7}},   {3, {0, B, 0}, {A, 0, C}}};
  for (const DistBox *box = boxes; box < boxes + COUNT(boxes); box++) {
    ck_assert(stored_tensor_read(&tensor, box, data, &error));
    const int64_t *size = box->size, *offset = box->offset;
    for (int64_t i = 0; i < dist_box_volume(box); i++) {
      int64_t a = i / size[2] / size[1], b = i / size[2] % size[1], c = i % size[2];
      if (data[i] != ((offset[0] + a) * B + offset[1] + b) * C + offset[2] + c)
        ck_abort_msg("box %td is wrong at %ld", box - boxes, (long)i);
    }
  }
  free(data);
  input_file_close(&file);
}
END_TEST

static const struct {
  const char *literal, *type;
} good_headers[] = {
    {"{'descr': '|V2', 'fortran_order': False, 'shape': (4,), }   \n", "4xbf16"},
    {"{'descr': '<V2', 'fortran_order': False, 'shape': (), }", "bf16"},
    {"{\"shape\":(2L,3L),\"fortran_order\":True,\"descr\":\"|b1\"}", "2x3xi1"},
    {"{'descr': '=f8', 'fortran_order': False, 'shape': (0, 99999999), }", "0x99999999xf64"},
    {"{'descr': '<c32', 'fortran_order': False, 'shape': (1,), }", "1x'<c32'"},
};

START_TEST(npy_headers_are_understood) {
  InputFile file = reopen(npy_file(1, good_headers[_i].literal, "12345678", 8));
  StoredTensor tensor;
  ToolError error;
  ck_assert_msg(npy_read_header(&file, &tensor, &error), "%s", error.message);
  ShapeText text = shape_text(&tensor.shape, tensor.type_name);
  ck_assert_str_eq(text.chars, good_headers[_i].type);
  input_file_close(&file);
}
END_TEST

static const struct {
  int version;
  const char *literal, *message;
} bad_headers[] = {
    {4, "{}", "version 4.0"},
    {1, "", "expected '{'"},
    {1, "{'descr': '<f4', 'shape': ()}", "lacks"},
    {1, "{'descr': '<f4' 'shape': ()}", "expected ','"},
    {1, "{'descr': '<f4", "not a type's code"},
    {1, "{'descr': [('a', '<f4')]}", "records"},
    {2, "{'fortran_order': 1}", "not a boolean"},
    {2, "{'shape': (-1,)}", "not a tuple"},
    {2, "{'shape': (99999999999999999999,)}", "not a tuple"},
    {3, "{'descr': '<f4', 'fortran_order': False, 'shape': (3,)}", "takes 12 bytes, and 8 are"},
    {3, "{'descr': '<f4', 'fortran_order': False, 'shape': (4294967296, 4294967296)}", "2^63"},
};

START_TEST(npy_faults_are_named) {
  InputFile file =
      reopen(npy_file(bad_headers[_i].version, bad_headers[_i].literal, "12345678", 8));
  StoredTensor tensor;
  ToolError error;
  ck_assert(!npy_read_header(&file, &tensor, &error));
  assert_mentions(&error, bad_headers[_i].message);
  input_file_close(&file);
}
END_TEST

START_TEST(npy_data_is_aligned_whatever_the_header) {
  DistBox shape = {.dim_count = _i};
  for (int dim = 0; dim < _i; dim++)
    shape.size[dim] = 1;
  Scratch scratch = scratch_create();
  npy_write_header(scratch.stream, dist_element_info(DIST_UI8), &shape);
  fputc(7, scratch.stream);
  InputFile file = reopen(scratch);
  StoredTensor tensor;
  ToolError error;
  ck_assert(npy_read_header(&file, &tensor, &error));
  ck_assert(dist_box_equal(&tensor.shape, &shape));
  ck_assert(tensor.offset % 64 == 0 && tensor.offset + 1 == file.size);
  input_file_close(&file);
}
END_TEST

START_TEST(a_resting_file_is_read_unless_it_has_changed) {
  Scratch scratch = npy_file(1, "{'descr': '|i1', 'fortran_order': False, 'shape': (2,)}", "ab", 2);
  fflush(scratch.stream);
  InputFile file;
  StoredTensor tensor;
  ToolError error;
  char text[3] = "";
  ck_assert(input_file_open(scratch.path, &file, &error) &&
            npy_read_header(&file, &tensor, &error));
  struct rlimit limit;
  input_file_rest(&file);
  ck_assert(file.fd >= 0 && getrlimit(RLIMIT_NOFILE, &limit) == 0);
  ck_assert(setrlimit(RLIMIT_NOFILE, &(struct rlimit){(rlim_t)file.fd * 4, limit.rlim_max}) == 0);
  input_file_rest(&file);
  ck_assert(setrlimit(RLIMIT_NOFILE, &limit) == 0);
  DistBox all = tensor.shape;
  ck_assert(file.fd < 0 && stored_tensor_read(&tensor, &all, text, &error));
  ck_assert_str_eq(text, "ab");
  ck_assert(fputc('c', scratch.stream) != EOF && fflush(scratch.stream) == 0);
  ck_assert(!stored_tensor_read(&tensor, &all, text, &error));
  assert_mentions(&error, "has changed since the run began");
  input_file_close(&file);
  fclose(scratch.stream);
}
END_TEST

START_TEST(safetensors_round_trip) {
  Scratch scratch = scratch_create();
  SafetensorsIndex index = {0};
  ToolError error;
  const DistElementInfo *i8 = dist_element_info(DIST_I8);
  ck_assert(safetensors_index_add(&index, "a", 0, i8, &(DistBox){0}, &error));
  ck_assert(safetensors_index_add(&index, "\"é\"", 1, i8, &(DistBox){2, {0}, {2, 3}}, &error));
  ck_assert(!safetensors_index_add(&index, "a", 2, i8, &(DistBox){0}, &error));
  ck_assert(safetensors_index_write(&index, scratch.stream, &error));
  safetensors_index_release(&index);
  fputs("-abcdef", scratch.stream);
  InputFile file = reopen(scratch);

  Safetensors archive;
  StoredTensor tensor;
  char column[3] = "";
  ck_assert(safetensors_read(&file, &archive, &error));
  ck_assert(!safetensors_has(&archive, "__metadata__") && !safetensors_has(&archive, "b"));
  ck_assert(safetensors_find(&archive, "\"é\"", &tensor, &error));
  ck_assert(stored_tensor_read(&tensor, &(DistBox){2, {0, 1}, {2, 1}}, column, &error));
  ck_assert_str_eq(column, "be");
  safetensors_release(&archive);
  input_file_close(&file);
}
END_TEST

#define ENTRY(shape, offsets)                                                                      \
  "{\"w\":{\"dtype\":\"F32\",\"shape\":" shape ",\"data_offsets\":" offsets "}}"

static const struct {
  const char *index, *message;
} bad_indexes[] = {
    {"hello", "not a safetensors file"},
    {"{\"w\":", "damaged index"},
    {" []", "not an object"},
    {"{\"w\":1,\"w\":2}", "duplicate"},
    {"{\"w\":1}", "tensor \"w\": it needs a dtype"},
    {ENTRY("[-2]", "[0,8]"), "not a list"},
    {ENTRY("[2.0]", "[0,8]"), "not a list"},
    {ENTRY("[2]", "[8,0]"), "not a range"},
    {ENTRY("[2]", "[4,12]"), "truncated"},
    {ENTRY("[1]", "[0,8]"), "1xf32 does not take the 8 bytes"},
    {ENTRY("[4611686018427387906]", "[0,8]"), "does not take"},
};

START_TEST(safetensors_faults_are_named) {
  Scratch scratch = scratch_create();
  uint64_t length = strlen(bad_indexes[_i].index);
  fwrite(&length, sizeof length, 1, scratch.stream);
  fprintf(scratch.stream, "%s12345678", bad_indexes[_i].index);
  InputFile file = reopen(scratch);
  Safetensors archive;
  ToolError error;
  ck_assert(!safetensors_read(&file, &archive, &error));
  assert_mentions(&error, bad_indexes[_i].message);
  safetensors_release(&archive);
  input_file_close(&file);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("files");
  TCase *tests = tcase_create("files");
  tcase_add_loop_test(tests, slabs_cover_a_shape_in_order, 1, 64);
  tcase_add_loop_test(tests, npy_boxes_read_in_any_order_and_endianness, 0, 12);
  tcase_add_loop_test(tests, npy_headers_are_understood, 0, COUNT(good_headers));
  tcase_add_loop_test(tests, npy_faults_are_named, 0, COUNT(bad_headers));
  tcase_add_loop_test(tests, npy_data_is_aligned_whatever_the_header, 0, DIST_MAX_DIMS + 1);
  tcase_add_test(tests, a_resting_file_is_read_unless_it_has_changed);
  tcase_add_test(tests, safetensors_round_trip);
  tcase_add_loop_test(tests, safetensors_faults_are_named, 0, COUNT(bad_indexes));
  suite_add_tcase(suite, tests);
  return suite;
}
