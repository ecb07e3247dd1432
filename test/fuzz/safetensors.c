// The input is a safetensors file.
#include "tools/dist-run/files/safetensors.h"
#include "test/fuzz/stored.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  MemoryFile memory = memory_file(data, size);
  Safetensors archive;
  ToolError error;
  if (safetensors_open(memory.path, &archive, &error)) {
    const char *name;
    json_t *entry;
    json_object_foreach(archive.index, name, entry) {
      StoredTensor tensor;
      if (!safetensors_has(&archive, name))
        continue;
      REQUIRE(safetensors_find(&archive, name, &tensor, &error));
      check_readable(&tensor);
    }
  } else {
    REQUIRE(strstr(error.message, memory.path));
  }
  safetensors_close(&archive);
  close(memory.fd);
  return 0;
}
