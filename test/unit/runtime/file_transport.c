#include "test/unit/runtime/file_transport.h"

#include "core/map.h"

#include <stdio.h>
#include <stdlib.h>

enum { PATH_BYTES = 96 };

static DistrtTransport transport;
static DistPool pool;
static DistMap counts;

static char *next_path(const DistrtRequest *request) {
  int from = request->sends ? transport.rank : request->peer;
  int key[] = {from, request->sends ? request->peer : transport.rank, request->tag};
  int *count = dist_map_get(&counts, key, sizeof key);
  char *path = DIST_NEW(&pool, char, PATH_BYTES);
  if (!count)
    count = DIST_NEW(&pool, int, 1);
  if (!path || !count || !dist_map_put(&pool, &counts, key, sizeof key, count))
    abort();
  (void)snprintf(path, PATH_BYTES, "message-%d-%d-%d-%d", key[0], key[1], key[2], (*count)++);
  return path;
}

static DistrtRequestState post(DistrtRequest *request) {
  request->handle = next_path(request);
  if (!request->sends)
    return DISTRT_REQUEST_PENDING;
  char draft[PATH_BYTES];
  (void)snprintf(draft, sizeof draft, "draft-%d", transport.rank);
  FILE *file = fopen(draft, "w");
  if (!file)
    return DISTRT_REQUEST_FAILED;
  bool written = !request->bytes || fwrite(request->data, request->bytes, 1, file) == 1;
  return !fclose(file) && written && !rename(draft, request->handle) ? DISTRT_REQUEST_DONE
                                                                     : DISTRT_REQUEST_FAILED;
}

static DistrtRequestState test(DistrtRequest *request) {
  FILE *file = fopen(request->handle, "r");
  if (!file)
    return DISTRT_REQUEST_PENDING;
  bool whole =
      (!request->bytes || fread(request->data, request->bytes, 1, file) == 1) && fgetc(file) == EOF;
  return !fclose(file) && whole && !remove(request->handle) ? DISTRT_REQUEST_DONE
                                                            : DISTRT_REQUEST_FAILED;
}

static DistrtRequestState cancel(DistrtRequest *request) {
  (void)request;
  return DISTRT_REQUEST_FAILED;
}

static int number(const char *variable) {
  const char *text = getenv(variable);
  return text ? (int)strtol(text, NULL, 10) : 0;
}

const DistrtTransport *file_transport(void) {
  transport = (DistrtTransport){.size = sizeof transport,
                                .rank = number("OMPI_COMM_WORLD_RANK"),
                                .world = number("OMPI_COMM_WORLD_SIZE"),
                                .post = post,
                                .test = test,
                                .cancel = cancel};
  return &transport;
}
