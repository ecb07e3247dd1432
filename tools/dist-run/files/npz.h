// NumPy's .npz format: a zip archive of .npy files, compressed or not.
#ifndef DIST_TOOLS_DIST_RUN_FILES_NPZ_H
#define DIST_TOOLS_DIST_RUN_FILES_NPZ_H

#include "tools/dist-run/files/input_file.h"

typedef struct zip Npz;

bool npz_is_zip(const InputFile *file);

// The file may rest or close afterwards. NULL on failure.
Npz *npz_open(const InputFile *file, ToolError *error);
void npz_close(Npz *npz);

int64_t npz_member_count(Npz *npz);

// Sets `*out_length` to that of the array's name, with which the result starts. NULL for a member
// that is no array.
const char *npz_member_name(Npz *npz, int64_t member, size_t *out_length);

// Unpacks a member into a file in memory and checks its checksum, or unpacks just its header.
// `path` is the archive's. Close `out_file` whatever this returns.
bool npz_unpack(Npz *npz, const char *path, int64_t member, bool header_only, InputFile *out_file,
                StoredTensor *out_tensor, ToolError *error);

#endif
