#include "tools/common/outputs.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

enum { MOST_LINKS = 40 };

typedef enum OutputKind { OUTPUT_FILE, OUTPUT_STREAM, OUTPUT_DIRECTORY } OutputKind;

struct ToolOutput {
  ToolOutputs *owner;
  ToolOutput *older;
  OutputKind kind;
  char *path;      // as the user spelled it
  char *target;    // with links followed
  char *temporary; // NULL while the file has no name, when not even SIGKILL can leave it behind
  FILE *stream;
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

// Creates a file under a fresh hidden name, or gives that name to the descriptor `unnamed`.
// Returns the file's descriptor.
static int name_temporary(ToolOutput *output, int unnamed) {
  unsigned long long noise;
  char name[40], source[40];
  if (getrandom(&noise, sizeof noise, 0) < 0)
    return -1;
  snprintf(name, sizeof name, ".dist-%016llx.tmp", noise);
  snprintf(source, sizeof source, "/proc/self/fd/%d", unnamed);
  char *path = sibling(output->target, name);
  if (!path)
    return -1;
  pthread_mutex_lock(&output->owner->lock);
  int fd = unnamed;
  if (unnamed < 0)
    fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  else if (linkat(AT_FDCWD, source, AT_FDCWD, path, AT_SYMLINK_FOLLOW) != 0)
    fd = -1;
  if (fd >= 0)
    output->temporary = path;
  else
    free(path);
  pthread_mutex_unlock(&output->owner->lock);
  return fd;
}

static int open_temporary(ToolOutput *output) {
  char *directory = sibling(output->target, ".");
  int fd = directory && is_in_proc("/proc/self/fd")
               ? open(directory, O_TMPFILE | O_RDWR | O_CLOEXEC, 0666)
               : -1;
  free(directory);
  return fd >= 0 ? fd : name_temporary(output, -1);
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
  *output = (ToolOutput){.owner = outputs, .older = outputs->newest, .path = copy};
  outputs->newest = output;
  pthread_mutex_unlock(&outputs->lock);
  return output;
}

ToolOutput *tool_outputs_open(ToolOutputs *outputs, const char *path, ToolError *error) {
  ToolOutput *output = add(outputs, path, strlen(path));
  if (output && start(output))
    return output;
  cannot_write(path, error);
  return NULL;
}

bool tool_output_probe(const char *path, ToolError *error) {
  ToolOutputs trial = TOOL_OUTPUTS_INIT;
  bool ok = tool_outputs_open(&trial, path, error) != NULL;
  tool_outputs_release(&trial);
  return ok;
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

bool tool_output_close(ToolOutput *output, ToolError *error) {
  if (!output->stream)
    return true;
  if (!flush(output->stream))
    return cannot_write(output->path, error);
  if (output->kind == OUTPUT_STREAM)
    return true;
  // Old content is given up only for content that has reached the disk.
  int fd = fileno(output->stream);
  if ((output->replaces && fdatasync(fd) != 0 && errno != EINVAL) ||
      (!output->temporary && name_temporary(output, fd) < 0))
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

static bool publish_all(ToolOutputs *outputs, ToolError *error) {
  bool ok = true;
  for (ToolOutput *output = outputs->newest; ok && output; output = output->older)
    ok = output->kind != OUTPUT_FILE || publish(output, error);
  for (ToolOutput *output = outputs->newest; output; output = output->older) {
    if (!ok && output->kind == OUTPUT_FILE && output->committed)
      withdraw(output);
    if (ok && output->swapped)
      unlink(output->temporary);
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
    free(output->path);
    free(output->target);
    free(output->temporary);
    free(output);
  }
  pthread_mutex_unlock(&outputs->lock);
}
