#include "tools/common/outputs.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "tools/common/hidden_files.h"

enum { MOST_LINKS = 40 };

typedef enum OutputKind { OUTPUT_FILE, OUTPUT_STREAM, OUTPUT_DIRECTORY, OUTPUT_REMOVAL } OutputKind;

struct ToolOutput {
  ToolOutputs *owner;
  ToolOutput *older;
  OutputKind kind;
  char *path;      // as the user spelled it
  char *target;    // with links followed
  char *temporary; // NULL while the file has no name, when not even SIGKILL can leave it behind
  FILE *stream;
  int held;       // keeps a closed file that has no name alive, or is -1
  bool replaces;  // the target exists
  bool swapped;   // the target's old content has the temporary name
  bool committed; // the target has the new content
};

static bool cannot_write(const char *path, ToolError *error) {
  return TOOL_FAIL(error, "cannot write %s: %s", path, strerror(errno));
}

// The length of the path up to and including its last slash.
static int directory_length(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? (int)(slash - path) + 1 : 0;
}

// The path of `name` in the directory that holds `path`.
static char *sibling(const char *path, const char *name) {
  char *joined;
  return asprintf(&joined, "%.*s%s", directory_length(path), path, name) < 0 ? NULL : joined;
}

// Links under /proc, where /dev/stdout leads, stand for open descriptors and not for names.
static bool is_in_proc(const char *path) {
  char *directory = sibling(path, ".");
  struct statfs info;
  bool found = directory && statfs(directory, &info) == 0 && info.f_type == PROC_SUPER_MAGIC;
  free(directory);
  return found;
}

// Follows links, dangling ones too, to set `target` and `kind`.
static bool find_target(ToolOutput *output) {
  output->target = strdup(strcmp(output->path, "-") == 0 ? "/proc/self/fd/1" : output->path);
  for (int hops = 0; output->target && hops < MOST_LINKS; hops++) {
    char link[PATH_MAX] = "";
    if (readlink(output->target, link, sizeof link - 1) < 0)
      return true;
    if (is_in_proc(output->target)) {
      output->kind = OUTPUT_STREAM;
      return true;
    }
    char *next = link[0] == '/' ? strdup(link) : sibling(output->target, link);
    free(output->target);
    output->target = next;
  }
  errno = output->target ? ELOOP : ENOMEM;
  return false;
}

static bool link_unnamed(int fd, const char *path) {
  char source[40];
  snprintf(source, sizeof source, "/proc/self/fd/%d", fd);
  return linkat(AT_FDCWD, source, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0;
}

// Creates a file under a fresh hidden name, or gives that name to the descriptor `unnamed`.
// Returns the file's descriptor. The caller holds the lock.
static int name_temporary(ToolOutput *output, int unnamed) {
  char name[TOOL_HIDDEN_NAME_BYTES];
  if (!tool_hidden_name(name))
    return -1;
  char *path = sibling(output->target, name);
  if (!path)
    return -1;
  int fd = unnamed;
  if (unnamed < 0)
    fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  else if (!link_unnamed(unnamed, path))
    fd = -1;
  if (fd >= 0)
    output->temporary = path;
  else
    free(path);
  return fd;
}

static int lock_and_name_temporary(ToolOutput *output, int unnamed) {
  pthread_mutex_lock(&output->owner->lock);
  int fd = name_temporary(output, unnamed);
  pthread_mutex_unlock(&output->owner->lock);
  return fd;
}

static int open_temporary(ToolOutput *output) {
  char *directory = sibling(output->target, ".");
  int fd = directory && is_in_proc("/proc/self/fd")
               ? open(directory, O_TMPFILE | O_RDWR | O_CLOEXEC, 0666)
               : -1;
  free(directory);
  return fd >= 0 ? fd : lock_and_name_temporary(output, -1);
}

// Leaves the reason in errno when it fails.
static bool start(ToolOutput *output) {
  struct stat old;
  if (!find_target(output))
    return false;
  output->replaces = stat(output->target, &old) == 0;
  if (!output->replaces && errno != ENOENT)
    return false;
  if (output->replaces ? S_ISDIR(old.st_mode) : !output->target[directory_length(output->target)]) {
    errno = EISDIR;
    return false;
  }
  if (output->replaces && output->kind == OUTPUT_FILE && access(output->target, W_OK) != 0)
    return false;
  if (output->replaces && !S_ISREG(old.st_mode))
    output->kind = OUTPUT_STREAM;

  int fd =
      output->kind == OUTPUT_STREAM ? memfd_create("output", MFD_CLOEXEC) : open_temporary(output);
  if (fd < 0)
    return false;
  if (output->replaces && output->kind == OUTPUT_FILE)
    fchmod(fd, old.st_mode & 0777); // some file systems have no modes
  output->stream = fdopen(fd, "w+");
  if (!output->stream)
    close(fd);
  return output->stream != NULL;
}

static ToolOutput *add(ToolOutputs *outputs, const char *path, size_t length) {
  ToolOutput *output = calloc(1, sizeof *output);
  char *copy = strndup(path, length);
  if (!output || !copy) {
    free(output);
    free(copy);
    return NULL;
  }
  pthread_mutex_lock(&outputs->lock);
  *output = (ToolOutput){.owner = outputs, .older = outputs->newest, .path = copy, .held = -1};
  outputs->newest = output;
  pthread_mutex_unlock(&outputs->lock);
  return output;
}

static int compare_paths(const void *a, const void *b) {
  return strcmp(a, b);
}

static void sweep_once_beside(ToolOutput *output) {
  char *directory = sibling(output->target, ".");
  char **known =
      directory ? (char **)tsearch(directory, &output->owner->swept, compare_paths) : NULL;
  if (known && *known == directory)
    tool_hidden_sweep(directory);
  else
    free(directory);
}

ToolOutput *tool_outputs_open(ToolOutputs *outputs, const char *path, ToolError *error) {
  ToolOutput *output = add(outputs, path, strlen(path));
  if (!output || !start(output)) {
    cannot_write(path, error);
    return NULL;
  }
  if (output->kind == OUTPUT_FILE)
    sweep_once_beside(output);
  return output;
}

bool tool_output_probe(const char *path, ToolError *error) {
  ToolOutputs trial = TOOL_OUTPUTS_INIT;
  ToolOutput *output = add(&trial, path, strlen(path));
  bool ok = (output && start(output)) || cannot_write(path, error);
  tool_outputs_release(&trial);
  return ok;
}

bool tool_outputs_remove(ToolOutputs *outputs, const char *path, ToolError *error) {
  ToolOutput *output = add(outputs, path, strlen(path));
  if (output)
    output->kind = OUTPUT_REMOVAL;
  return output || TOOL_OUT_OF_MEMORY(error);
}

char *tool_output_place(const char *path) {
  ToolOutput output = {.path = (char *)path};
  struct stat info;
  bool is_file = strcmp(path, "-") != 0 && find_target(&output) && output.kind == OUTPUT_FILE &&
                 (stat(output.target, &info) != 0 || S_ISREG(info.st_mode));
  char *directory = is_file ? sibling(output.target, ".") : NULL;
  char resolved[PATH_MAX], *place = NULL;
  if (directory && realpath(directory, resolved) &&
      asprintf(&place, "%s/%s", resolved, output.target + directory_length(output.target)) < 0)
    place = NULL;
  free(directory);
  free(output.target);
  return place;
}

bool tool_output_collides(const char *one, const char *other) {
  char *first = tool_output_place(one), *second = tool_output_place(other);
  bool same = first && second && strcmp(first, second) == 0;
  free(first);
  free(second);
  return same;
}

bool tool_outputs_write(ToolOutputs *outputs, const char *path, const void *bytes, size_t size,
                        ToolError *error) {
  ToolOutput *output = tool_outputs_open(outputs, path, error);
  return output && tool_output_write_at(output, 0, bytes, size, error) &&
         tool_output_close(output, error);
}

// Makes the directory named by the first `length` characters of `path`, unless it exists.
static bool make_one_directory(ToolOutputs *outputs, const char *path, size_t length) {
  ToolOutput *output = add(outputs, path, length);
  if (!output)
    return false;
  struct stat info;
  pthread_mutex_lock(&outputs->lock);
  output->kind = OUTPUT_DIRECTORY;
  bool made = mkdir(output->path, 0777) == 0;
  output->committed = !made; // only a directory made here is removed again
  pthread_mutex_unlock(&outputs->lock);
  int reason = errno == EEXIST ? ENOTDIR : errno;
  bool exists = stat(output->path, &info) == 0 && S_ISDIR(info.st_mode);
  errno = reason;
  return exists;
}

bool tool_outputs_make_directory(ToolOutputs *outputs, const char *path, ToolError *error) {
  for (size_t end = strspn(path, "/"); path[end]; end += strspn(path + end, "/")) {
    end += strcspn(path + end, "/");
    if (!make_one_directory(outputs, path, end))
      return TOOL_FAIL(error, "cannot make the directory %s: %s", path, strerror(errno));
  }
  return true;
}

FILE *tool_output_stream(ToolOutput *output) {
  return output->stream;
}

// Writes at `offset`, or at the descriptor's position if that is negative.
static bool write_all(int fd, int64_t offset, const char *bytes, size_t size) {
  for (size_t done = 0; done < size;) {
    ssize_t count = offset < 0 ? write(fd, bytes + done, size - done)
                               : pwrite(fd, bytes + done, size - done, offset + (int64_t)done);
    if (count < 0 && errno != EINTR)
      return false;
    done += count < 0 ? 0 : (size_t)count;
  }
  return true;
}

bool tool_output_write_at(ToolOutput *output, int64_t offset, const void *bytes, size_t size,
                          ToolError *error) {
  return write_all(fileno(output->stream), offset, bytes, size) ||
         cannot_write(output->path, error);
}

static bool flush(FILE *stream) {
  if (fflush(stream) != 0)
    return false;
  // The reason for an earlier failure is lost by now, but another write meets it again.
  if (ferror(stream) && fputc('\n', stream) != EOF && fflush(stream) == 0)
    errno = EIO;
  return !ferror(stream);
}

// A copy of `fd`, or -1 if the process cannot spare one.
static int spare_copy(int fd) {
  int copy = fcntl(fd, F_DUPFD_CLOEXEC, 0);
  struct rlimit limit;
  if (copy < 0 || getrlimit(RLIMIT_NOFILE, &limit) != 0)
    return copy;
  // Descriptors are numbered from the lowest free one. A quarter stay free, for connections.
  rlim_t needed = (rlim_t)copy / 3 * 4 + 16;
  if (needed < limit.rlim_cur ||
      (needed < limit.rlim_max &&
       setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max}) == 0))
    return copy;
  close(copy);
  return -1;
}

bool tool_output_close(ToolOutput *output, ToolError *error) {
  if (!output->stream)
    return true;
  if (!flush(output->stream))
    return cannot_write(output->path, error);
  if (output->kind == OUTPUT_STREAM)
    return true;
  // Old content is given up only for content that has reached the disk.
  int fd = fileno(output->stream);
  if (output->replaces && fdatasync(fd) != 0 && errno != EINVAL)
    return cannot_write(output->path, error);
  output->held = output->temporary ? -1 : spare_copy(fd);
  if (!output->temporary && output->held < 0 && lock_and_name_temporary(output, fd) < 0)
    return cannot_write(output->path, error);
  FILE *stream = output->stream;
  output->stream = NULL;
  return fclose(stream) == 0 || cannot_write(output->path, error);
}

// One of our own descriptors is used as it is, since reopening loses its position and fails for
// a socket.
static int open_stream_target(const char *target) {
  static const char *const own[] = {"/proc/self/fd/", "/dev/fd/"};
  for (size_t i = 0; i < sizeof own / sizeof *own; i++)
    if (strncmp(target, own[i], strlen(own[i])) == 0)
      return dup((int)strtol(target + strlen(own[i]), NULL, 10));
  return open(target, O_WRONLY | O_APPEND | O_CLOEXEC);
}

static bool deliver_stream(ToolOutput *output, ToolError *error) {
  fflush(stdout);
  int fd = open_stream_target(output->target);
  bool ok = fd >= 0;
  char block[1 << 16];
  for (int64_t offset = 0, count = 1; ok && count > 0; offset += count) {
    count = pread(fileno(output->stream), block, sizeof block, offset);
    ok = count >= 0 && write_all(fd, -1, block, (size_t)count);
  }
  ok = ok || cannot_write(output->path, error);
  if (fd >= 0)
    close(fd);
  return ok;
}

static bool swap_names(ToolOutput *output) {
  return renameat2(AT_FDCWD, output->temporary, AT_FDCWD, output->target, RENAME_EXCHANGE) == 0;
}

static bool publish(ToolOutput *output, ToolError *error) {
  output->committed =
      !output->temporary && !output->replaces && link_unnamed(output->held, output->target);
  if (output->committed)
    return true;
  // A link cannot replace a file.
  if (!output->temporary && name_temporary(output, output->held) < 0)
    return cannot_write(output->path, error);
  output->swapped = output->replaces && swap_names(output);
  output->committed = output->swapped || rename(output->temporary, output->target) == 0;
  return output->committed || cannot_write(output->path, error);
}

static void withdraw(ToolOutput *output) {
  if (output->swapped)
    swap_names(output);
  else if (!output->replaces)
    unlink(output->target);
  output->committed = output->swapped = false;
}

// Freeing a large file is slow. Holding it puts that off until no hidden name is left.
static void drop_old_content(ToolOutput *output) {
  if (output->held >= 0) {
    close(output->held);
    output->held = open(output->temporary, O_PATH | O_CLOEXEC);
  }
  unlink(output->temporary);
}

static bool publish_all(ToolOutputs *outputs, ToolError *error) {
  bool ok = true;
  for (ToolOutput *output = outputs->newest; ok && output; output = output->older)
    ok = output->kind != OUTPUT_FILE || publish(output, error);
  for (ToolOutput *output = outputs->newest; output; output = output->older) {
    if (!ok && output->kind == OUTPUT_FILE && output->committed)
      withdraw(output);
    if (ok && output->swapped)
      drop_old_content(output);
    if (ok && output->kind == OUTPUT_REMOVAL)
      unlink(output->path);
    output->committed |= ok;
  }
  return ok;
}

// Streams go out in the order in which they were opened.
static bool deliver_streams(ToolOutputs *outputs, ToolError *error) {
  for (;;) {
    ToolOutput *oldest = NULL;
    for (ToolOutput *output = outputs->newest; output; output = output->older)
      if (output->kind == OUTPUT_STREAM && !output->committed)
        oldest = output;
    if (!oldest)
      return true;
    if (!deliver_stream(oldest, error))
      return false;
    pthread_mutex_lock(&outputs->lock);
    oldest->committed = true;
    pthread_mutex_unlock(&outputs->lock);
  }
}

bool tool_outputs_finish(ToolOutputs *outputs, ToolError *error) {
  for (ToolOutput *output = outputs->newest; output; output = output->older)
    if (!tool_output_close(output, error))
      return false;
  return deliver_streams(outputs, error);
}

bool tool_outputs_commit(ToolOutputs *outputs, ToolError *error) {
  if (!tool_outputs_finish(outputs, error))
    return false;
  pthread_mutex_lock(&outputs->lock);
  bool ok = publish_all(outputs, error);
  pthread_mutex_unlock(&outputs->lock);
  return ok;
}

void tool_outputs_abandon(ToolOutputs *outputs) {
  pthread_mutex_lock(&outputs->lock);
  for (ToolOutput *output = outputs->newest; output; output = output->older) {
    if (!output->committed && output->kind == OUTPUT_DIRECTORY)
      rmdir(output->path);
    if (!output->committed && output->temporary)
      unlink(output->temporary);
  }
}

void tool_outputs_release(ToolOutputs *outputs) {
  tool_outputs_abandon(outputs);
  while (outputs->newest) {
    ToolOutput *output = outputs->newest;
    outputs->newest = output->older;
    if (output->stream)
      fclose(output->stream);
    if (output->held >= 0)
      close(output->held);
    free(output->path);
    free(output->target);
    free(output->temporary);
    free(output);
  }
  tdestroy(outputs->swept, free);
  outputs->swept = NULL;
  pthread_mutex_unlock(&outputs->lock);
}
