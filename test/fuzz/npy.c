// The input is a .npy file.
#include "tools/dist-run/files/npy.h"
#include "test/fuzz/stored.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  MemoryFile memory = memory_file(data, size);
  InputFile file;
  StoredTensor tensor;
  ToolError error;
  REQUIRE(input_file_open(memory.path, &file, &error));
  if (npy_read_header(&file, &tensor, &error))
    check_readable(&tensor);
  else
    REQUIRE(strstr(error.message, memory.path));
  input_file_close(&file);
  close(memory.fd);
  return 0;
}
