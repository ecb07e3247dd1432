// Stands in for libFuzzer's main: passes each file that is named to the target.
#include "test/fuzz/target.h"

int main(int argc, char **argv) {
  for (int i = 1; i < argc; i++) {
    FILE *file = fopen(argv[i], "rb");
    REQUIRE(file && fseek(file, 0, SEEK_END) == 0);
    long size = ftell(file);
    uint8_t *data = malloc(size > 0 ? size : 1);
    rewind(file);
    REQUIRE(data && fread(data, 1, size, file) == (size_t)size);
    fclose(file);
    LLVMFuzzerTestOneInput(data, size);
    free(data);
  }
  return 0;
}
