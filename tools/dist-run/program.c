#include "tools/dist-run/program.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tools/dist-run/files/input_file.h"
#include "tools/dist-run/team.h"

enum { PRODUCT_PROGRAM, PRODUCT_REPORT, PRODUCT_PAGE, PRODUCT_COUNT };
enum { EXIT_CANNOT_EXECUTE = 127 };

// A file in memory for the compiler to write.
typedef struct Product {
  const char *option, *destination;
  char path[32];
  int fd;
} Product;

static bool ends_with(const char *text, const char *end) {
  return strlen(text) >= strlen(end) && strcmp(text + strlen(text) - strlen(end), end) == 0;
}

// The name counts too, so that a damaged program is not taken for MLIR.
static bool is_compiled(const InputFile *file) {
  static const char magic[] = "DISTPROG";
  char head[sizeof magic] = "";
  ToolError ignored;
  return ends_with(file->path, ".distprog") ||
         (input_file_read(file, 0, strlen(magic), head, &ignored) && strcmp(head, magic) == 0);
}

static char *read_all(const InputFile *file, ToolError *error) {
  char *bytes = malloc(file->size + 1);
  if (bytes ? input_file_read(file, 0, file->size, bytes, error) : TOOL_OUT_OF_MEMORY(error))
    return bytes;
  free(bytes);
  return NULL;
}

static bool load(const InputFile *file, DistrtProgram **out_program, ToolError *error) {
  char *bytes = read_all(file, error);
  bool ok =
      bytes && (runtime_ok(distrt_program_load_memory(bytes, file->size, out_program), error) ||
                TOOL_FAIL_IN(error, "%s", file->path));
  free(bytes);
  return ok;
}

static bool stage(const InputFile *file, const char *destination, ToolOutputs *outputs,
                  ToolError *error) {
  char *bytes = read_all(file, error);
  bool ok = bytes && tool_outputs_write(outputs, destination, bytes, file->size, error);
  free(bytes);
  return ok;
}

// Every process compiles, before it has a session to ask for its rank. Only one should report.
static bool is_follower(const Options *options) {
  static const char *const variables[] = {"RANK", "OMPI_COMM_WORLD_RANK", "PMI_RANK",
                                          "SLURM_PROCID", "PADDLE_TRAINER_ID"};
  for (size_t i = 0; i < sizeof variables / sizeof *variables; i++) {
    const char *rank = getenv(variables[i]);
    if (rank && strcmp(options->backend, "local") != 0)
      return strcmp(rank, "0") != 0;
  }
  return false;
}

static bool find_compiler(char out_path[PATH_MAX], ToolError *error) {
  static const char name[] = "dist-compile";
  ssize_t length = readlink("/proc/self/exe", out_path, PATH_MAX - sizeof name);
  out_path[length > 0 ? length : 0] = '\0';
  char *slash = strrchr(out_path, '/');
  memcpy(slash ? slash + 1 : out_path, name, sizeof name);
  return access(out_path, X_OK) == 0 ||
         TOOL_FAIL(error,
                   "running MLIR needs %s, which is not installed; compile it elsewhere and "
                   "run the .distprog",
                   out_path);
}

// Does not return. `input` becomes standard input unless it is negative.
static void become_compiler(const char *const *words, int input, bool silent) {
  sigset_t none;
  sigemptyset(&none);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (input >= 0 && lseek(input, 0, SEEK_SET) == 0)
    dup2(input, STDIN_FILENO);
  if (silent)
    dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
  sigprocmask(SIG_SETMASK, &none, NULL);
  execv(words[0], (char *const *)words);
  _exit(EXIT_CANNOT_EXECUTE);
}

// The message stays empty when the compiler has printed its own.
static bool run_compiler(const char *const *words, int input, bool silent, ToolError *error) {
  int status;
  signal(SIGCHLD, SIG_DFL);
  pid_t child = fork();
  if (child == 0)
    become_compiler(words, input, silent);
  if (child < 0 || TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0)
    return TOOL_FAIL(error, "cannot run %s: %s", words[0], strerror(errno));
  if (WIFSIGNALED(status))
    return TOOL_FAIL(error, "dist-compile was ended by signal %d (%s)", WTERMSIG(status),
                     strsignal(WTERMSIG(status)));
  if (WEXITSTATUS(status) == EXIT_CANNOT_EXECUTE)
    return TOOL_FAIL(error, "cannot run %s", words[0]);
  return WEXITSTATUS(status) == 0 || TOOL_FAIL(error, "%s", "");
}

static bool compile_into(const Options *options, const InputFile *source, const Product *products,
                         ToolError *error) {
  char compiler[PATH_MAX];
  if (!find_compiler(compiler, error))
    return false;
  const char **words = calloc(options->compile_words.count + 2 * PRODUCT_COUNT + 6, sizeof *words);
  if (!words)
    return TOOL_OUT_OF_MEMORY(error);
  // Of two values for one option the last counts.
  const char **next = words;
  *next++ = compiler;
  *next++ = options_use_gpus(options) ? "--target=cuda" : "--target=cpu";
  for (size_t i = 0; i < options->compile_words.count; i++)
    *next++ = options->compile_words.items[i];
  for (const Product *product = products; product < products + PRODUCT_COUNT; product++)
    if (product->fd >= 0) {
      *next++ = product->option;
      *next++ = product->path;
    }
  // A pipe has been drained already, so the compiler gets its content.
  struct stat info;
  bool piped = strcmp(options->program, "-") == 0 || stat(options->program, &info) != 0 ||
               !S_ISREG(info.st_mode);
  *next++ = "--";
  *next = piped ? "-" : options->program;
  bool ok = run_compiler(words, piped ? source->fd : -1, is_follower(options), error);
  free(words);
  return ok;
}

static bool compile(const Options *options, const InputFile *source, ToolOutputs *outputs,
                    DistrtProgram **out_program, ToolError *error) {
  Product products[PRODUCT_COUNT] = {
      [PRODUCT_PROGRAM] = {"-o", "", .fd = -1},
      [PRODUCT_REPORT] = {"--report", options->compile.report, .fd = -1},
      [PRODUCT_PAGE] = {"--explain-html", options->compile.explain_html, .fd = -1},
  };
  bool ok = true;
  for (Product *product = products; ok && product < products + PRODUCT_COUNT; product++)
    if (product->destination) {
      product->fd = memfd_create("compiled", 0);
      snprintf(product->path, sizeof product->path, "/dev/fd/%d", product->fd);
      ok = product->fd >= 0 || TOOL_FAIL(error, "cannot compile: %s", strerror(errno));
    }
  ok = ok && compile_into(options, source, products, error);
  for (int i = 0; i < PRODUCT_COUNT; i++) {
    if (products[i].fd < 0)
      continue;
    InputFile file = {
        .path = source->path, .fd = products[i].fd, .size = lseek(products[i].fd, 0, SEEK_END)};
    if (ok && i == PRODUCT_PROGRAM)
      ok = load(&file, out_program, error);
    else if (ok && !is_follower(options))
      ok = stage(&file, products[i].destination, outputs, error);
    close(file.fd);
  }
  return ok;
}

int program_load(const Options *options, ToolOutputs *outputs, DistrtProgram **out_program) {
  InputFile file = {0};
  ToolError error;
  bool ok = input_file_open(options->program, &file, &error);
  bool compiled = ok && is_compiled(&file);
  if (compiled && options->compile_words.count) {
    input_file_close(&file);
    return tool_cli_usage_error(&options->cli, "%s is compiled already, so %s has no effect on it",
                                options->program, options->compile_words.items[0]);
  }
  if (ok && file.size == 0 && strcmp(options->program, "-") == 0 && is_follower(options))
    ok = TOOL_FAIL(&error, "a launcher gives standard input to rank 0 only; name a file");
  ok = ok && (compiled ? load(&file, out_program, &error)
                       : compile(options, &file, outputs, out_program, &error));
  input_file_close(&file);
  if (!ok && *error.message)
    fprintf(stderr, "dist-run: %s\n", error.message);
  return ok ? TOOL_EXIT_DONE : TOOL_EXIT_FAILED;
}
