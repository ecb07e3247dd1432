#include "include/dist/opt.h"

#include <stddef.h>

int main(int argc, char **argv) {
  return dist_opt_main(argc, argv, NULL);
}
