// Counts, through MPI's profiling interface, the bytes that a process's transfers send and receive.
// Preload it; at the end it writes them to mpi_bytes.RANK.json.
#include "runtime/backends/transport/channel.h"

#include <mpi.h>
#include <stdio.h>

static _Atomic long long sent, received;

static long long payload(int count, MPI_Datatype type, int tag) {
  int size = 0;
  PMPI_Type_size(type, &size);
  return tag >= DISTRT_TAG_FIRST_HOP ? (long long)count * size : 0;
}

int MPI_Isend(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
              MPI_Request *request) {
  sent += payload(count, datatype, tag);
  return PMPI_Isend(buf, count, datatype, dest, tag, comm, request);
}

int MPI_Irecv(void *buf, int count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm,
              MPI_Request *request) {
  received += payload(count, datatype, tag);
  return PMPI_Irecv(buf, count, datatype, source, tag, comm, request);
}

int MPI_Finalize(void) {
  int rank = 0;
  char name[32];
  PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
  (void)snprintf(name, sizeof name, "mpi_bytes.%d.json", rank);
  FILE *file = fopen(name, "w");
  if (file) {
    fprintf(file, "{\"sent_bytes\": %lld, \"received_bytes\": %lld}\n", sent, received);
    fclose(file);
  }
  return PMPI_Finalize();
}
