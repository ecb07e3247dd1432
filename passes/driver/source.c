// Reads a source file and brings it to UTF-8 without a byte order mark.
#include "passes/driver/source.h"

#include "passes/driver/source_check.h"

#include <errno.h>
#include <iconv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

// MLIR keeps positions in a file as 32 bits.
#define MAX_SOURCE_BYTES ((size_t)UINT32_MAX)

static bool fail(DistSourceError *out_error, const char *message) {
  *out_error = (DistSourceError){.message = message ? message : "out of memory"};
  return false;
}

static bool read_stream(DistPool *pool, FILE *file, DistSource *source,
                        DistSourceError *out_error) {
  struct stat status;
  bool sized = fstat(fileno(file), &status) == 0 && S_ISREG(status.st_mode);
  // One byte more than a whole file, so that the first read reaches its end.
  size_t capacity = sized ? (size_t)status.st_size + 1 : 1 << 16;
  for (; capacity <= MAX_SOURCE_BYTES; capacity *= 4) {
    char *bytes = DIST_NEW(pool, char, capacity + 1);
    if (!bytes)
      return fail(out_error, NULL);
    memcpy(bytes, source->bytes, source->size);
    source->bytes = bytes;
    source->size += fread(bytes + source->size, 1, capacity - source->size, file);
    if (ferror(file))
      return fail(out_error, dist_pool_format(pool, "cannot read it: %s", strerror(errno)));
    if (source->size < capacity)
      return true;
  }
  return fail(out_error, "the input is over the limit of 4 GiB, or 1 GiB through a pipe; pass "
                         "weights as arguments, not constants");
}

bool dist_source_read(DistPool *pool, const char *path, DistSource *out_source,
                      DistSourceError *out_error) {
  bool is_stdin = strcmp(path, "-") == 0;
  *out_source = (DistSource){.name = is_stdin ? "<stdin>" : path, .bytes = ""};
  FILE *file = is_stdin ? stdin : fopen(path, "rb");
  if (!file)
    return fail(out_error, dist_pool_format(pool, "cannot open it: %s", strerror(errno)));
  bool complete = read_stream(pool, file, out_source, out_error);
  if (!is_stdin)
    fclose(file);
  return complete && dist_source_clean(pool, out_source, out_error);
}

static bool starts_with(const DistSource *source, const char *bytes, size_t count) {
  return source->size >= count && memcmp(source->bytes, bytes, count) == 0;
}

static bool decode_utf16(DistPool *pool, DistSource *source, bool big_endian,
                         DistSourceError *out_error) {
  size_t unread = source->size, room = unread / 2 * 3;
  char *from = (char *)source->bytes, *text = DIST_NEW(pool, char, room + 1), *end = text;
  if (!text)
    return fail(out_error, NULL);
  iconv_t decoder = iconv_open("UTF-8", big_endian ? "UTF-16BE" : "UTF-16LE");
  if ((intptr_t)decoder == -1)
    return fail(out_error, "the file is UTF-16, which iconv cannot read here; save it as UTF-8");
  iconv(decoder, &from, &unread, &end, &room);
  iconv_close(decoder);
  source->bytes = text;
  source->size = end - text;
  return unread == 0 ||
         fail(out_error,
              "the file looks like UTF-16, but is cut short or damaged; save it as UTF-8");
}

bool dist_source_clean(DistPool *pool, DistSource *source, DistSourceError *out_error) {
  if (starts_with(source, "ML\xEFR", 4))
    return dist_source_check_bytecode(pool, source, out_error);
  if (starts_with(source, "\xFF\xFE\0\0", 4) || starts_with(source, "\0\0\xFE\xFF", 4))
    return fail(out_error, "the file is UTF-32; save it as UTF-8");
  // With no mark, UTF-16 shows in the zero half of a program's first character.
  const char *bytes = source->bytes;
  bool half_zero = source->size >= 4 && !bytes[0] != !bytes[1] && !bytes[0] == !bytes[2] &&
                   !bytes[1] == !bytes[3];
  bool big_endian = starts_with(source, "\xFE\xFF", 2) || (half_zero && !bytes[0]);
  if ((big_endian || half_zero || starts_with(source, "\xFF\xFE", 2)) &&
      !decode_utf16(pool, source, big_endian, out_error))
    return false;
  if (starts_with(source, "\xEF\xBB\xBF", 3)) {
    source->bytes += 3;
    source->size -= 3;
  }
  return dist_source_check(pool, source, out_error);
}
