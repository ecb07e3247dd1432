// NumPy's .npy format, versions 1 to 3.
#ifndef DIST_TOOLS_DIST_RUN_FILES_NPY_H
#define DIST_TOOLS_DIST_RUN_FILES_NPY_H

#include <stdio.h>

#include "tools/dist-run/files/input_file.h"

bool npy_read_header(const InputFile *file, StoredTensor *out_tensor, ToolError *error);

// The row-major elements must follow.
void npy_write_header(FILE *stream, const DistElementInfo *element, const DistBox *shape);

#endif
