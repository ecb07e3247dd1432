// Gives rank r a piece full of r + 1, and prints the first column of each piece of result 0.
#include <distrt.h>
#include <stdio.h>
#include <stdlib.h>

enum { RANKS = 4, RESULTS = 2, ELEMENTS = 5 * 7 };

static void check(DistrtStatus status) {
  if (!status)
    return;
  (void)fprintf(stderr, "%d: %s\n", distrt_status_code(status), distrt_status_message(status));
  exit(1);
}

int main(int argc, char **argv) {
  DistrtProgram *program = NULL;
  DistrtSession *session = NULL;
  DistrtOptions options = {.size = sizeof options, .backend = "local", .timeout_seconds = 60};
  check(distrt_program_load_file(argv[argc - 1], &program));
  check(distrt_session_create(program, &options, &session));

  static float inputs[RANKS][ELEMENTS], outputs[RESULTS][RANKS][ELEMENTS];
  const DistrtTensor *argument = distrt_program_argument(program, 0);
  for (int rank = 0; rank < distrt_program_world_size(program); rank++) {
    for (int i = 0; i < ELEMENTS; i++)
      inputs[rank][i] = (float)(rank + 1);
    check(distrt_session_bind_argument(session, rank, 0, inputs[rank], argument->type,
                                       argument->dim_count,
                                       distrt_tensor_piece(argument, rank)->shape));
    for (int i = 0; i < distrt_program_result_count(program); i++)
      if (distrt_tensor_piece(distrt_program_result(program, i), rank))
        check(distrt_session_bind_result(session, rank, i, outputs[i][rank], sizeof *inputs));
  }
  check(distrt_session_run(session));

  for (int rank = 0; rank < RANKS; rank++) {
    const DistrtPiece *piece = distrt_tensor_piece(distrt_program_result(program, 0), rank);
    for (int64_t row = 0; piece && row < piece->shape[0]; row++)
      printf("%g ", outputs[0][rank][row * piece->shape[1]]);
  }
  distrt_session_destroy(session);
  distrt_program_destroy(program);
  return 0;
}
