// Rank r asks by writing a random ticket to FILE.r. Rank 0 answers in FILE with the id and every
// ticket that it has seen. A rank believes only an answer that holds its own ticket, and then
// removes its request. Once all have, rank 0 removes FILE.
#include "runtime/backends/nccl/rendezvous.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

// A request has one ticket and no id. The answer has a ticket for each rank.
typedef struct Note {
  char magic[DISTRT_MAGIC_BYTES];
  char id[DISTRT_ID_BYTES];
  uint64_t tickets[];
} Note;

typedef struct Path {
  char text[PATH_MAX];
} Path;

enum { LONGEST_SUFFIX = 32 };

static Path path_of(const DistrtRendezvous *meeting, int rank) {
  Path path;
  if (rank)
    (void)snprintf(path.text, sizeof path.text, "%s.%d", meeting->place, rank);
  else
    (void)snprintf(path.text, sizeof path.text, "%s", meeting->place);
  return path;
}

static bool read_at(const Path *path, size_t offset, size_t bytes, void *out_data) {
  int file = open(path->text, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  if (file < 0)
    return false;
  bool whole = pread(file, out_data, bytes, (off_t)offset) == (ssize_t)bytes;
  close(file);
  return whole;
}

// An empty file is fine too, as mktemp makes one.
static DistrtStatus check_replaceable(const Path *path) {
  struct stat facts;
  char magic[DISTRT_MAGIC_BYTES];
  if (stat(path->text, &facts) || (S_ISREG(facts.st_mode) && facts.st_size == 0) ||
      (read_at(path, 0, sizeof magic, magic) &&
       !memcmp(magic, DISTRT_RENDEZVOUS_MAGIC, sizeof magic)))
    return NULL;
  return distrt_error(DISTRT_INVALID_ARGUMENT,
                      "%s exists and is not a rendezvous file; pass --rendezvous another path",
                      path->text);
}

// Readers see the whole note or none of it.
static DistrtStatus publish(const Path *path, Note *note, size_t bytes) {
  char draft[sizeof path->text + LONGEST_SUFFIX];
  (void)snprintf(draft, sizeof draft, "%s.XXXXXX", path->text);
  memcpy(note->magic, DISTRT_RENDEZVOUS_MAGIC, DISTRT_MAGIC_BYTES);
  int file = mkostemp(draft, O_CLOEXEC);
  errno = file < 0 ? errno : ENOSPC; // a short write sets none
  bool written = file >= 0 && write(file, note, bytes) == (ssize_t)bytes;
  if (file >= 0 && !close(file) && written && !rename(draft, path->text))
    return NULL;
  DistrtStatus status = distrt_error(DISTRT_UNAVAILABLE, "cannot write the rendezvous file %s: %s",
                                     path->text, strerror(errno));
  if (file >= 0)
    unlink(draft);
  return status;
}

// Takes in new tickets. Returns the first rank that has not yet read an answer, or 0.
static int collect(const DistrtRendezvous *meeting, Note *answer, bool *out_changed) {
  int awaited = 0, absent = 0;
  for (int rank = meeting->world - 1; rank > 0; rank--) {
    Path path = path_of(meeting, rank);
    uint64_t ticket;
    bool asking = read_at(&path, sizeof(Note), sizeof ticket, &ticket);
    if (asking && ticket != answer->tickets[rank]) {
      answer->tickets[rank] = ticket;
      *out_changed = true;
    }
    awaited = asking ? rank : awaited;
    absent = answer->tickets[rank] ? absent : rank;
  }
  return absent ? absent : awaited;
}

static DistrtStatus answer_all(const DistrtRendezvous *meeting, const Path *path, Note *answer,
                               size_t bytes) {
  memcpy(answer->id, meeting->id, DISTRT_ID_BYTES);
  for (bool changed = true;; changed = false) {
    int awaited = collect(meeting, answer, &changed);
    if (!awaited)
      return NULL;
    if (changed)
      DISTRT_TRY(publish(path, answer, bytes));
    DISTRT_TRY(distrt_rendezvous_pause(meeting, awaited));
  }
}

static DistrtStatus ask(const DistrtRendezvous *meeting, const Path *path, Note *note) {
  uint64_t ticket;
  if (getrandom(&ticket, sizeof ticket, 0) != sizeof ticket)
    return distrt_error(DISTRT_UNAVAILABLE, "getrandom failed: %s", strerror(errno));
  note->tickets[0] = ticket |= 1;
  DISTRT_TRY(publish(path, note, sizeof *note + sizeof ticket));
  Path answer = path_of(meeting, 0);
  size_t bytes = sizeof *note + (size_t)(meeting->rank + 1) * sizeof ticket;
  while (!read_at(&answer, 0, bytes, note) || note->tickets[meeting->rank] != ticket)
    DISTRT_TRY(distrt_rendezvous_pause(meeting, 0));
  memcpy(meeting->id, note->id, DISTRT_ID_BYTES);
  return NULL;
}

DistrtStatus distrt_rendezvous_file(const DistrtRendezvous *meeting) {
  if (strlen(meeting->place) >= PATH_MAX - LONGEST_SUFFIX)
    return distrt_error(DISTRT_INVALID_ARGUMENT, "the path of the rendezvous file is too long");
  Path path = path_of(meeting, meeting->rank);
  DISTRT_TRY(check_replaceable(&path));
  size_t bytes = sizeof(Note) + (size_t)meeting->world * sizeof(uint64_t);
  Note *note = calloc(1, bytes);
  if (!note)
    return distrt_out_of_memory();
  DistrtStatus status =
      meeting->rank == 0 ? answer_all(meeting, &path, note, bytes) : ask(meeting, &path, note);
  unlink(path.text);
  free(note);
  return status;
}
