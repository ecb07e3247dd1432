// Runs gather.mlir on one, two and three rows:  gather PROGRAM.distprog [local|mpi]
#include <distrt.h>
#include <stdio.h>
#include <stdlib.h>

enum { RANKS = 2, MAX_ROWS = 3, COLUMNS = 4 };

static void check(DistrtStatus status) {
  if (!status)
    return;
  (void)fprintf(stderr, "gather: %s\n", distrt_status_message(status));
  distrt_status_free(status);
  exit(1);
}

// Fills a rank's piece of a matrix whose elements are 10 * row + column, and binds it.
static void bind_piece(DistrtSession *session, const DistrtTensor *tensor, int rank, int64_t rows,
                       float *data) {
  const DistrtPiece *piece = distrt_tensor_piece(tensor, rank);
  const int64_t shape[] = {rows, piece->shape[1]};
  for (int64_t row = 0; row < rows; row++)
    for (int64_t column = 0; column < shape[1]; column++)
      data[row * shape[1] + column] = (float)(10 * row + piece->offsets[1] + column);
  check(distrt_session_bind_argument(session, rank, 0, data, DISTRT_F32, 2, shape));
}

int main(int argc, char **argv) {
  DistrtProgram *program = NULL;
  DistrtSession *session = NULL;
  DistrtOptions options = {.size = sizeof options, .backend = argc > 2 ? argv[2] : "local"};
  check(distrt_program_load_file(argc > 1 ? argv[1] : "gather.distprog", &program));
  check(distrt_session_create(program, &options, &session));

  // Under `local` this process runs both ranks; under `mpi`, one.
  int first = distrt_session_first_rank(session), end = first + distrt_session_rank_count(session);
  float inputs[RANKS][MAX_ROWS * COLUMNS], outputs[RANKS][MAX_ROWS][COLUMNS];
  for (int rank = first; rank < end; rank++)
    check(distrt_session_bind_result(session, rank, 0, outputs[rank], sizeof outputs[rank]));

  for (int64_t rows = 1; rows <= MAX_ROWS; rows++) {
    for (int rank = first; rank < end; rank++)
      bind_piece(session, distrt_program_argument(program, 0), rank, rows, inputs[rank]);
    check(distrt_session_run(session));
    const float *last = outputs[first][rows - 1];
    printf("rank %d sent %d bytes; its last row is %g %g %g %g\n", first,
           (int)distrt_session_stats(session, first)->sent_bytes, last[0], last[1], last[2],
           last[3]);
  }

  distrt_session_destroy(session);
  distrt_program_destroy(program);
  return 0;
}
