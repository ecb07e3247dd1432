// Files are read, never mapped: a mapping would count as a second copy in the process's memory,
// and would raise SIGBUS if the file shrank.
#include "tools/dist-run/files/input_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
  WINDOW_BYTES = 256 << 10,
  // Copying this much costs about as much as one more system call.
  SYSTEM_CALL_BYTES = 2 << 10,
};

// Copies all that `stream` yields into a file in memory, and closes `stream`. An endless stream
// fails once it has filled half of the memory.
static int drain(int stream) {
  char block[1 << 16];
  int copy = memfd_create("input", MFD_CLOEXEC);
  int64_t room = sysconf(_SC_PHYS_PAGES) / 2 * sysconf(_SC_PAGESIZE);
  for (ssize_t count = 1; copy >= 0 && count != 0; room -= count) {
    count = TEMP_FAILURE_RETRY(read(stream, block, sizeof block));
    if (count > room)
      errno = ENOMEM;
    if (count < 0 || count > room || write(copy, block, count) != count) {
      close(copy);
      copy = -1;
    }
  }
  close(stream);
  return copy;
}

bool input_file_open(const char *path, InputFile *out_file, ToolError *error) {
  bool standard = strcmp(path, "-") == 0;
  int fd = standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
  struct stat info = {0};
  if (fd >= 0 && fstat(fd, &info) == 0 && S_ISCHR(info.st_mode) && !standard) {
    close(fd);
    return TOOL_FAIL(error, "cannot read %s: it is a device, not a file", path);
  }
  struct stat opened = info;
  if (fd >= 0 && !S_ISREG(info.st_mode))
    fd = drain(fd);
  char *name = fd >= 0 && fstat(fd, &info) == 0 ? strdup(standard ? "<stdin>" : path) : NULL;
  if (!name) {
    tool_error_set(error, "cannot read %s: %s", path, strerror(errno));
    if (fd >= 0)
      close(fd);
    return false;
  }
  *out_file = (InputFile){.path = name,
                          .fd = fd,
                          .size = info.st_size,
                          .can_rest = !standard && S_ISREG(opened.st_mode),
                          .opened = opened};
  return true;
}

void input_file_close(InputFile *file) {
  if (file->path && file->fd >= 0)
    close(file->fd);
  free(file->path);
  *file = (InputFile){0};
}

void input_file_rest(InputFile *file) {
  // Opening is slow on a cluster's file system. Descriptors are numbered from the lowest free one.
  if (file->can_rest && file->fd >= sysconf(_SC_OPEN_MAX) / 4) {
    close(file->fd);
    file->fd = -1;
  }
}

// Close `out_file` whatever this returns.
static bool wake(const InputFile *file, InputFile *out_file, ToolError *error) {
  const struct stat *then = &file->opened, *now = &out_file->opened;
  return input_file_open(file->path, out_file, error) &&
         ((now->st_ino == then->st_ino && now->st_size == then->st_size &&
           memcmp(&now->st_mtim, &then->st_mtim, sizeof now->st_mtim) == 0) ||
          TOOL_FAIL(error, "%s has changed since the run began", file->path));
}

bool input_file_read(const InputFile *file, int64_t offset, size_t size, void *out_bytes,
                     ToolError *error) {
  for (size_t done = 0; done < size;) {
    ssize_t count = pread(file->fd, (char *)out_bytes + done, size - done, offset + (int64_t)done);
    if (count == 0)
      return TOOL_FAIL(error, "%s is truncated", file->path);
    if (count < 0 && errno != EINTR)
      return TOOL_FAIL(error, "cannot read %s: %s", file->path, strerror(errno));
    done += count < 0 ? 0 : (size_t)count;
  }
  return true;
}

bool path_beside(const char *path, const char *name, char out_path[PATH_MAX], ToolError *error) {
  const char *slash = name[0] == '/' ? NULL : strrchr(path, '/');
  int length = slash ? (int)(slash - path) + 1 : 0;
  return snprintf(out_path, PATH_MAX, "%.*s%s", length, path, name) < PATH_MAX ||
         TOOL_FAIL(error, "the path of %.200s is too long", name);
}

const char *input_file_guess_kind(const InputFile *file) {
  static const struct {
    size_t offset;
    const char *mark, *kind;
  } marks[] = {
      {0, "\x93NUMPY", "a .npy file"},
      {0, "PK\3\4", "a zip archive, as numpy.savez and torch.save write"},
      {0, "\x1f\x8b", "compressed with gzip"},
      {0, "version https://git-lfs", "a Git LFS pointer, which `git lfs pull` replaces"},
      {0, "\xff\xfe", "UTF-16 text, and not UTF-8"},
      {0, "GGUF", "a GGUF file"},
      {0, "\x89HDF", "an HDF5 file"},
      {8, "{\"", "a safetensors file"},
  };
  char head[32] = "";
  if (pread(file->fd, head, sizeof head, 0) <= 0)
    return "empty";
  for (size_t i = 0; i < sizeof marks / sizeof *marks; i++)
    if (memcmp(head + marks[i].offset, marks[i].mark, strlen(marks[i].mark)) == 0)
      return marks[i].kind;
  return NULL;
}

// Serves short reads at rising offsets from fewer long ones.
typedef struct Window {
  const InputFile *file;
  char *bytes; // NULL passes each read on
  int64_t start, end;
  int64_t limit; // nothing from here on is wanted
} Window;

static bool window_read(Window *window, int64_t offset, int64_t size, char *out_bytes,
                        ToolError *error) {
  if (!window->bytes)
    return input_file_read(window->file, offset, size, out_bytes, error);
  if (offset + size > window->end) {
    int64_t ahead = window->limit - offset < WINDOW_BYTES ? window->limit - offset : WINDOW_BYTES;
    if (size >= ahead)
      return input_file_read(window->file, offset, size, out_bytes, error);
    if (!input_file_read(window->file, offset, ahead, window->bytes, error))
      return false;
    window->start = offset;
    window->end = offset + ahead;
  }
  memcpy(out_bytes, window->bytes + (offset - window->start), size);
  return true;
}

// Reads a box that is not empty, taking the file to be row-major over `whole`.
static bool read_runs(const StoredTensor *tensor, const DistBox *box, const DistBox *whole,
                      char *out_elements, ToolError *error) {
  int64_t size = (int64_t)tensor->element->bytes;
  DistBoxRuns runs = dist_box_runs(box, whole);
  int64_t end = dist_box_end_in(box, whole), run_bytes = runs.length * size;
  bool close_together = runs.left > 1 && (end - runs.start) * size / runs.left < SYSTEM_CALL_BYTES;
  Window window = {.file = tensor->file};
  if (close_together && (window.bytes = malloc(WINDOW_BYTES)))
    window.limit = tensor->offset + end * size;
  bool ok = true;
  for (; ok && runs.left; dist_box_runs_next(&runs), out_elements += run_bytes)
    ok = window_read(&window, tensor->offset + runs.start * size, run_bytes, out_elements, error);
  free(window.bytes);
  return ok;
}

static DistBox reversed(const DistBox *box) {
  DistBox result = {.dim_count = box->dim_count};
  for (int dim = 0, from = box->dim_count - 1; from >= 0; dim++, from--) {
    result.size[dim] = box->size[from];
    result.offset[dim] = box->offset[from];
  }
  return result;
}

// Moves a dense `slab` of the transposed `piece` to its places in the piece itself.
static void scatter_transposed(const char *elements, const DistBox *slab, const DistBox *piece,
                               int64_t size, char *out_piece) {
  int64_t stride[DIST_MAX_DIMS] = {0}, index[DIST_MAX_DIMS] = {0}, at = 0;
  for (int dim = 0; dim < piece->dim_count; dim++) {
    stride[dim] = dim ? stride[dim - 1] * piece->size[dim - 1] : size;
    at += slab->offset[dim] * stride[dim];
  }
  for (int64_t left = dist_box_volume(slab); left > 0; left--, elements += size) {
    memcpy(out_piece + at, elements, size);
    for (int dim = piece->dim_count - 1; dim >= 0; dim--) {
      at += stride[dim];
      if (++index[dim] < slab->size[dim])
        break;
      at -= stride[dim] * index[dim];
      index[dim] = 0;
    }
  }
}

// A file in Fortran order is the transposed tensor in row-major order.
static bool read_transposed(const StoredTensor *tensor, const DistBox *box, const DistBox *whole,
                            char *out_elements, ToolError *error) {
  DistBox file_box = reversed(box), file_whole = reversed(whole);
  int64_t size = (int64_t)tensor->element->bytes;
  char *elements = malloc(WINDOW_BYTES);
  bool ok = elements || TOOL_OUT_OF_MEMORY(error);
  for (DistSlabs slabs = dist_slabs_of(&file_box, WINDOW_BYTES / size); ok && !slabs.done;
       dist_slabs_next(&slabs)) {
    DistBox part = dist_box_moved(&slabs.slab, file_box.offset);
    ok = read_runs(tensor, &part, &file_whole, elements, error);
    if (ok)
      scatter_transposed(elements, &slabs.slab, &file_box, size, out_elements);
  }
  free(elements);
  return ok;
}

static void swap_bytes(char *elements, int64_t count, size_t size) {
  for (; count > 0; count--, elements += size)
    for (size_t low = 0, high = size - 1; low < high; low++, high--) {
      char byte = elements[low];
      elements[low] = elements[high];
      elements[high] = byte;
    }
}

bool stored_tensor_is(const StoredTensor *tensor, const DistElementInfo *element) {
  return tensor->untyped ? strcmp(tensor->element->npy_code, element->npy_code) == 0
                         : tensor->element == element;
}

bool stored_tensor_read(const StoredTensor *tensor, const DistBox *box, void *out_elements,
                        ToolError *error) {
  int64_t count = dist_box_volume(box);
  if (count == 0)
    return true;
  DistBox whole = tensor->shape;
  InputFile woken = {0};
  StoredTensor open = *tensor;
  open.file = tensor->file->fd < 0 ? &woken : tensor->file;
  bool ok =
      (open.file != &woken || wake(tensor->file, &woken, error)) &&
      (open.fortran_order ? read_transposed : read_runs)(&open, box, &whole, out_elements, error);
  input_file_close(&woken);
  if (!ok)
    return false;
  int word = dist_element_real(tensor->element)->bytes;
  if (tensor->big_endian)
    swap_bytes(out_elements, count * (tensor->element->bytes / word), word);
  // NumPy takes any byte but 0 as true; programs expect 1.
  if (tensor->element->type == DIST_I1)
    for (uint8_t *truth = out_elements; count > 0; count--, truth++)
      *truth = *truth != 0;
  return true;
}
