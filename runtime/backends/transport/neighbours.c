// MPI's own shared windows would do, but making and freeing one blocks with no deadline.
#include "runtime/backends/transport/neighbours.h"

#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct Seat {
  char host[64];
  char boot[40]; // tells apart two machines of one name
  cpu_set_t cores;
  bool declines;
} Seat;

// What a rank tells the others at each stage of sharing.
typedef struct DistrtOffer {
  bool useful, grows, refuses;
  int process, file;
  uint64_t device, inode;
  int64_t bytes;
} Offer;

static void describe_seat(Seat *out_seat) {
  memset(out_seat, 0, sizeof *out_seat);
  gethostname(out_seat->host, sizeof out_seat->host - 1);
  if (sched_getaffinity(0, sizeof out_seat->cores, &out_seat->cores))
    memset(&out_seat->cores, 0xff, sizeof out_seat->cores);
  int file = open("/proc/sys/kernel/random/boot_id", O_RDONLY | O_CLOEXEC);
  bool identified = file >= 0 && read(file, out_seat->boot, sizeof out_seat->boot) > 0;
  if (file >= 0)
    close(file);
  const char *setting = getenv("DISTRT_SHARED_MEMORY");
  out_seat->declines = !identified || (setting && !strcmp(setting, "0"));
}

static bool same_host(const Seat *one, const Seat *other) {
  return !memcmp(one->host, other->host, sizeof one->host) &&
         !memcmp(one->boot, other->boot, sizeof one->boot);
}

static void compare_seats(DistrtNeighbours *neighbours, Seat *seats, const Seat *mine) {
  neighbours->one_host = true;
  neighbours->may_share = neighbours->channel->size > 1;
  for (int rank = 0; rank < neighbours->channel->size; rank++) {
    Seat *seat = &seats[rank];
    bool here = same_host(seat, mine);
    CPU_AND(&seat->cores, &seat->cores, &mine->cores);
    neighbours->rivals += here && CPU_COUNT(&seat->cores);
    neighbours->near[rank] = here && rank != neighbours->channel->rank;
    neighbours->one_host &= here;
    neighbours->may_share &= !seat->declines;
  }
}

static bool allocate(DistrtChannel *channel, DistrtNeighbours *neighbours) {
  size_t size = (size_t)channel->size;
  neighbours->channel = channel;
  neighbours->near = calloc(size, sizeof *neighbours->near);
  neighbours->segments = calloc(size, sizeof *neighbours->segments);
  neighbours->offers = calloc(size, sizeof *neighbours->offers);
  return neighbours->near && neighbours->segments && neighbours->offers;
}

DistrtStatus distrt_neighbours_copy(const DistrtNeighbours *found, DistrtChannel *channel,
                                    DistrtNeighbours *out_neighbours) {
  *out_neighbours = *found;
  if (!allocate(channel, out_neighbours))
    return distrt_out_of_memory();
  memcpy(out_neighbours->near, found->near, (size_t)channel->size * sizeof *found->near);
  return NULL;
}

DistrtStatus distrt_neighbours_find(DistrtChannel *channel, DistrtNeighbours *out_neighbours) {
  DistrtNeighbours *neighbours = out_neighbours;
  if (!allocate(channel, neighbours))
    return distrt_out_of_memory();
  Seat mine, *seats = calloc((size_t)channel->size, sizeof *seats);
  if (!seats)
    return distrt_out_of_memory();
  describe_seat(&mine);
  DistrtStatus status =
      distrt_channel_allgather(channel, "the creation of a session", &mine, sizeof mine, seats);
  if (!status)
    compare_seats(neighbours, seats, &mine);
  free(seats);
  return status;
}

static void unmap_all(DistrtNeighbours *neighbours) {
  for (int rank = 0; neighbours->segments && rank < neighbours->channel->size; rank++) {
    DistrtSegment *segment = &neighbours->segments[rank];
    if (segment->data)
      munmap(segment->data, (size_t)segment->bytes);
    *segment = (DistrtSegment){0};
  }
}

void distrt_neighbours_destroy(DistrtNeighbours *neighbours) {
  unmap_all(neighbours);
  free(neighbours->near);
  free(neighbours->segments);
  free(neighbours->offers);
}

// Fills `offers`, and gives the flags that any rank has set.
static DistrtStatus exchange(DistrtNeighbours *neighbours, const Offer *mine, Offer *out_any) {
  DISTRT_TRY(distrt_channel_allgather(neighbours->channel, "the set-up of shared memory", mine,
                                      sizeof *mine, neighbours->offers));
  *out_any = (Offer){0};
  for (int rank = 0; rank < neighbours->channel->size; rank++) {
    out_any->useful |= neighbours->offers[rank].useful;
    out_any->grows |= neighbours->offers[rank].grows;
    out_any->refuses |= neighbours->offers[rank].refuses;
  }
  return NULL;
}

static bool map(int file, int64_t bytes, int protection, DistrtSegment *out_segment) {
  void *data = mmap(NULL, (size_t)bytes, protection, MAP_SHARED, file, 0);
  if (data != MAP_FAILED)
    *out_segment = (DistrtSegment){data, bytes};
  return data != MAP_FAILED;
}

// The pages are claimed now, so that a lack of them is not a SIGBUS later. A file past the
// process's limit would be a SIGXFSZ.
static bool create_segment(Offer *offer, DistrtSegment *out_segment) {
  struct rlimit limit;
  struct stat facts;
  if (getrlimit(RLIMIT_FSIZE, &limit) || limit.rlim_cur < (rlim_t)offer->bytes)
    return false;
  offer->file = memfd_create("distrt-staging", MFD_CLOEXEC);
  if (offer->file < 0 || fallocate(offer->file, 0, 0, offer->bytes) || fstat(offer->file, &facts))
    return false;
  offer->process = getpid();
  offer->device = facts.st_dev;
  offer->inode = facts.st_ino;
  return map(offer->file, offer->bytes, PROT_READ | PROT_WRITE, out_segment);
}

// In another container the process id may be someone else's, whose file must not be opened.
static bool attach_segment(const Offer *offer, bool writable, DistrtSegment *out_segment) {
  char path[64];
  struct stat facts;
  (void)snprintf(path, sizeof path, "/proc/%d/fd/%d", offer->process, offer->file);
  if (stat(path, &facts) || facts.st_dev != offer->device || facts.st_ino != offer->inode)
    return false;
  int file = open(path, (writable ? O_RDWR : O_RDONLY) | O_CLOEXEC);
  if (file < 0)
    return false;
  bool mapped = map(file, offer->bytes, PROT_READ | (writable ? PROT_WRITE : 0), out_segment);
  close(file);
  return mapped;
}

// Each rank keeps its file open until the others have said that they are done with it.
static DistrtStatus map_all(DistrtNeighbours *neighbours, Offer *mine) {
  Offer any;
  DistrtSegment *segments = neighbours->segments;
  mine->refuses = mine->bytes && !create_segment(mine, &segments[neighbours->channel->rank]);
  DISTRT_TRY(exchange(neighbours, mine, &any));
  for (int rank = 0; !any.refuses && !mine->refuses && rank < neighbours->channel->size; rank++)
    if (neighbours->near[rank] && neighbours->offers[rank].bytes)
      mine->refuses =
          !attach_segment(&neighbours->offers[rank], neighbours->writable, &segments[rank]);
  DISTRT_TRY(exchange(neighbours, mine, &any));
  neighbours->may_share = !any.refuses;
  return NULL;
}

int distrt_neighbour_process(const DistrtNeighbours *neighbours, int rank) {
  return neighbours->offers[rank].process;
}

DistrtStatus distrt_neighbours_share(DistrtNeighbours *neighbours, DistrtWish wish,
                                     bool *out_shared) {
  int64_t held = neighbours->segments[neighbours->channel->rank].bytes;
  Offer mine, any;
  memset(&mine, 0, sizeof mine); // the padding is sent too
  mine.useful = wish.useful;
  mine.grows = wish.bytes > held;
  mine.refuses = !wish.affordable;
  mine.file = -1;
  mine.bytes = mine.grows ? wish.bytes : held;
  DISTRT_TRY(exchange(neighbours, &mine, &any));
  bool wanted = any.useful && !any.refuses;
  if (wanted && any.grows) {
    unmap_all(neighbours);
    DistrtStatus status = map_all(neighbours, &mine);
    if (mine.file >= 0)
      close(mine.file);
    DISTRT_TRY(status);
  }
  *out_shared = wanted && neighbours->may_share;
  if (!*out_shared)
    unmap_all(neighbours);
  return NULL;
}
