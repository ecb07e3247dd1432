// Ranks 0 and 1 train, and hold two weights cut by columns. Ranks 2 and 3 serve, and each wants
// half the rows of both in one fused buffer:  sync [local|mpi]
#include <distplan.h>
#include <stdio.h>
#include <stdlib.h>

enum { TRAINERS = 2, SERVERS = 2, WEIGHTS = 2, COLUMNS = 8, MOST_ROWS = 4, FUSED_ROWS = 3 };
static const char *const NAMES[WEIGHTS] = {"q", "k"};
static const int64_t SHAPES[WEIGHTS][2] = {{4, COLUMNS}, {2, COLUMNS}};

static void check(DistrtStatus status) {
  if (!status)
    return;
  (void)fprintf(stderr, "sync: %s\n", distrt_status_message(status));
  distrt_status_free(status);
  exit(1);
}

// Every process makes the same calls, and so gets the same program.
static DistrtProgram *plan_sync(int arguments[WEIGHTS], int results[WEIGHTS][SERVERS]) {
  DistplanPlacement columns = {.size = sizeof columns, .kind = DISTPLAN_SHARD, .dim = 1};
  DistplanLayout trainers = {.size = sizeof trainers,
                             .axis_count = 1,
                             .mesh_shape = (int[]){TRAINERS},
                             .placements = &columns};
  Distplan *plan = NULL;
  check(distplan_create(TRAINERS + SERVERS, NULL, &plan));
  for (int weight = 0; weight < WEIGHTS; weight++) {
    DistplanTensor whole = {sizeof whole, NAMES[weight], DISTRT_F32, 2, .shape = SHAPES[weight]};
    int tensor = 0;
    check(distplan_add_tensor(plan, &whole, &tensor));
    check(distplan_add_layout(plan, tensor, DISTPLAN_SOURCE, &trainers, &arguments[weight]));
    for (int server = 0; server < SERVERS; server++) {
      int64_t rows = SHAPES[weight][0] / SERVERS;
      DistplanPiece half = {.size = sizeof half,
                            .rank = TRAINERS + server,
                            .offsets = (int64_t[]){server * rows, 0},
                            .shape = (int64_t[]){rows, COLUMNS}};
      check(distplan_add_piece(plan, tensor, DISTPLAN_TARGET, &half, &results[weight][server]));
    }
  }
  DistrtProgram *program = NULL;
  check(distplan_build(plan, &program));
  distplan_destroy(plan);
  return program;
}

// Fills a trainer's piece of a weight whose elements are 100 * weight + 10 * row + column.
static void fill(const DistrtPiece *piece, int64_t weight, float *data) {
  for (int64_t row = 0; row < piece->shape[0]; row++)
    for (int64_t column = 0; column < piece->shape[1]; column++)
      *data++ = (float)(100 * weight + 10 * row + piece->offsets[1] + column);
}

int main(int argc, char **argv) {
  int arguments[WEIGHTS], results[WEIGHTS][SERVERS];
  DistrtProgram *program = plan_sync(arguments, results);
  DistrtSession *session = NULL;
  DistrtOptions options = {.size = sizeof options, .backend = argc > 1 ? argv[1] : "local"};
  check(distrt_session_create(program, &options, &session));

  // Under `local` this process runs all four ranks; under `mpi`, one.
  int first = distrt_session_first_rank(session), end = first + distrt_session_rank_count(session);
  float shards[TRAINERS][WEIGHTS][MOST_ROWS * COLUMNS], fused[SERVERS][FUSED_ROWS][COLUMNS] = {0};
  for (int rank = first; rank < end; rank++)
    for (int weight = 0, row = 0; weight < WEIGHTS; weight++) {
      if (rank < TRAINERS) {
        const DistrtPiece *piece =
            distrt_tensor_piece(distrt_program_argument(program, arguments[weight]), rank);
        fill(piece, weight, shards[rank][weight]);
        check(distrt_session_bind_argument(session, rank, arguments[weight], shards[rank][weight],
                                           DISTRT_F32, 2, piece->shape));
      } else {
        int server = rank - TRAINERS, rows = (int)SHAPES[weight][0] / SERVERS;
        check(distrt_session_bind_result(session, rank, results[weight][server], fused[server][row],
                                         (size_t)rows * sizeof fused[server][row]));
        row += rows;
      }
    }
  check(distrt_session_run(session));

  for (int rank = first < TRAINERS ? TRAINERS : first; rank < end; rank++) {
    float(*rows)[COLUMNS] = fused[rank - TRAINERS];
    printf("rank %d received %d bytes; its rows start with %g %g %g\n", rank,
           (int)distrt_session_stats(session, rank)->received_bytes, rows[0][0], rows[1][0],
           rows[2][0]);
  }
  distrt_session_destroy(session);
  distrt_program_destroy(program);
  return 0;
}
