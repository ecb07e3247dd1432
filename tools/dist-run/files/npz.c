#include "tools/dist-run/files/npz.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zip.h>

#include "tools/dist-run/files/npy.h"

// The first block holds any header that describes a plain array.
enum { BLOCK_BYTES = 1 << 16 };

bool npz_is_zip(const InputFile *file) {
  char head[9];
  ToolError ignored;
  // The length that leads a safetensors file can spell the mark too.
  return input_file_read(file, 0, sizeof head, head, &ignored) && memcmp(head, "PK\3\4", 4) == 0 &&
         head[8] != '{';
}

Npz *npz_open(const InputFile *file, ToolError *error) {
  int code = ZIP_ER_OPEN, fd = fcntl(file->fd, F_DUPFD_CLOEXEC, 0);
  Npz *npz = fd < 0 ? NULL : zip_fdopen(fd, 0, &code);
  if (npz)
    return npz;
  zip_error_t fault;
  zip_error_init_with_code(&fault, code);
  tool_error_set(error, "cannot read %s as a .npz file: %s", file->path,
                 code == ZIP_ER_NOZIP ? "it is truncated" : zip_error_strerror(&fault));
  zip_error_fini(&fault);
  if (fd >= 0)
    close(fd);
  return NULL;
}

void npz_close(Npz *npz) {
  if (npz)
    zip_discard(npz);
}

int64_t npz_member_count(Npz *npz) {
  return zip_get_num_entries(npz, 0);
}

const char *npz_member_name(Npz *npz, int64_t member, size_t *out_length) {
  const char *name = zip_get_name(npz, member, 0);
  const char *suffix = name ? strrchr(name, '.') : NULL;
  *out_length = suffix ? suffix - name : 0;
  return suffix && strcmp(suffix, ".npy") == 0 ? name : NULL;
}

// Returns the number of bytes, which is 0 at the end and negative on failure.
static int64_t unpack_block(zip_file_t *source, const InputFile *file, ToolError *error) {
  char block[BLOCK_BYTES];
  int64_t count = zip_fread(source, block, sizeof block);
  errno = ENOSPC;
  if (count >= 0 && write(file->fd, block, count) == count)
    return count;
  tool_error_set(error, "cannot unpack %s: %s", file->path,
                 count < 0 ? zip_file_strerror(source) : strerror(errno));
  return -1;
}

// Stops short in a member that goes on after its array, which could go on without end.
static bool unpack_rest(zip_file_t *source, int64_t done, const StoredTensor *tensor,
                        ToolError *error) {
  int64_t end = tensor->offset + dist_box_volume(&tensor->shape) * (int64_t)tensor->element->bytes;
  int64_t count = 1;
  while (count > 0 && done <= end)
    done += count = unpack_block(source, tensor->file, error);
  return count >= 0;
}

bool npz_unpack(Npz *npz, const char *path, int64_t member, bool header_only, InputFile *out_file,
                StoredTensor *out_tensor, ToolError *error) {
  zip_stat_t info;
  char *label;
  *out_file = (InputFile){0};
  if (zip_stat_index(npz, member, 0, &info) != 0 || asprintf(&label, "%s(%s)", path, info.name) < 0)
    return TOOL_OUT_OF_MEMORY(error);
  *out_file = (InputFile){.path = label,
                          .fd = memfd_create("unpacked", MFD_CLOEXEC),
                          .size = (int64_t)(info.size & INT64_MAX)};
  zip_file_t *source = out_file->fd < 0 ? NULL : zip_fopen_index(npz, member, 0);
  if (!source)
    return TOOL_FAIL(error, "cannot unpack %s: %s", label,
                     out_file->fd < 0 ? strerror(errno) : zip_strerror(npz));
  int64_t done = unpack_block(source, out_file, error);
  bool ok = done >= 0 && npy_read_header(out_file, out_tensor, error) &&
            (header_only || !out_tensor->element || unpack_rest(source, done, out_tensor, error));
  zip_fclose(source);
  return ok;
}
