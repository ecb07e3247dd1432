// Reads a source file and brings it to UTF-8 without a byte order mark.
#include "passes/driver/source.h"

#include "passes/driver/source_check.h"

#include <errno.h>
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

static char *append_utf8(char *end, uint32_t code) {
  int trailing = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  static const unsigned char leads[] = {0x00, 0xC0, 0xE0, 0xF0};
  *end++ = (char)(leads[trailing] | code >> 6 * trailing);
  while (trailing-- > 0)
    *end++ = (char)(0x80 | (code >> 6 * trailing & 0x3F));
  return end;
}

static uint32_t utf16_unit(const DistSource *source, size_t at, bool big_endian) {
  const unsigned char *bytes = (const unsigned char *)source->bytes + at;
  return (uint32_t)bytes[!big_endian] << 8 | bytes[big_endian];
}

static bool decode_utf16(DistPool *pool, DistSource *source, bool big_endian,
                         DistSourceError *out_error) {
  const char *damaged = "the file looks like UTF-16, but is cut short or damaged; save it as UTF-8";
  if (source->size % 2)
    return fail(out_error, damaged);
  char *text = DIST_NEW(pool, char, source->size / 2 * 3 + 1);
  if (!text)
    return fail(out_error, NULL);
  char *end = text;
  for (size_t at = 0; at < source->size; at += 2) {
    uint32_t code = utf16_unit(source, at, big_endian);
    if (code >= 0xD800 && code < 0xE000) {
      at += 2;
      uint32_t low = at < source->size ? utf16_unit(source, at, big_endian) : 0;
      if (code >= 0xDC00 || low < 0xDC00 || low >= 0xE000)
        return fail(out_error, damaged);
      code = 0x10000 + ((code - 0xD800) << 10 | (low - 0xDC00));
    }
    end = append_utf8(end, code);
  }
  source->bytes = text;
  source->size = end - text;
  return true;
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
