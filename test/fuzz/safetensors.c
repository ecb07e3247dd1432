// The input is a file for --params: safetensors, a saved shard, or .npz.
#include "test/fuzz/stored.h"
#include "tools/dist-run/files/catalog.h"

// A shard or a compressed file may claim any size.
enum { MOST_ELEMENTS = 1 << 16 };

// What holds a whole weight as it is can always be read. Otherwise a failure names the file.
static void check_weight(Weight *weight, const char *path) {
  ToolError error;
  if (!catalog_settle(weight, &error)) {
    REQUIRE(strstr(error.message, path));
    return;
  }
  bool plain = weight->archive->kind == ARCHIVE_ALONE;
  if (plain)
    check_readable(&weight->whole);
  DistBox all = weight->whole.shape;
  if (!weight->whole.element || dist_box_volume(&all) > MOST_ELEMENTS)
    return;
  double *values = calloc(dist_box_volume(&all) + 1, sizeof *values);
  WeightReader reader;
  bool ok = weight_reader_open(weight, &reader, &error) &&
            weight_read(&reader, &all, dist_element_info(DIST_F64), values, &error);
  REQUIRE(ok || (!plain && strstr(error.message, path)));
  weight_reader_close(&reader);
  free(values);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  MemoryFile memory = memory_file(data, size);
  Catalog catalog = {0};
  ToolError error;
  if (catalog_add(&catalog, memory.path, NULL, NULL, &error)) {
    for (size_t i = 0; i < catalog.weight_count; i++)
      check_weight(catalog.weights[i], memory.path);
  } else {
    REQUIRE(strstr(error.message, memory.path));
  }
  catalog_release(&catalog);
  close(memory.fd);
  return 0;
}
