// Output files appear together and whole, or not at all.
#include <dirent.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "test/unit/suite.h"
#include "tools/common/outputs.h"

static void enter_scratch_directory(void) {
  char path[] = "/tmp/dist-outputs-XXXXXX";
  ck_assert(mkdtemp(path) && chdir(path) == 0);
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *walk) {
  (void)info, (void)kind, (void)walk;
  return remove(path);
}

static void leave_scratch_directory(void) {
  char *path = getcwd(NULL, 0);
  ck_assert(chdir("/") == 0 && nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS) == 0);
  free(path);
}

static int count_entries(void) {
  DIR *directory = opendir(".");
  int count = -2;
  while (readdir(directory))
    count++;
  closedir(directory);
  return count;
}

static void put(const char *path, const char *text) {
  FILE *file = fopen(path, "w");
  ck_assert(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static void assert_holds(const char *path, const char *expected) {
  char text[64] = "";
  FILE *file = fopen(path, "r");
  ck_assert(file && fread(text, 1, sizeof text - 1, file) > 0 && fclose(file) == 0);
  ck_assert_str_eq(text, expected);
}

static void stage(ToolOutputs *outputs, const char *path, const char *text) {
  ToolError error;
  ck_assert_msg(tool_outputs_write(outputs, path, text, strlen(text), &error), "%s", error.message);
}

START_TEST(nothing_changes_without_a_commit) {
  ToolOutputs outputs = TOOL_OUTPUTS_INIT;
  ToolError error;
  put("old", "before");
  stage(&outputs, "old", "after");
  ck_assert(tool_outputs_make_directory(&outputs, "a//b/", &error));
  stage(&outputs, "a/b/new", "after");
  ck_assert(tool_outputs_remove(&outputs, "old", &error));
  tool_outputs_release(&outputs);
  assert_holds("old", "before");
  ck_assert_int_eq(count_entries(), 1);
}
END_TEST

START_TEST(a_commit_keeps_modes_and_links) {
  ToolOutputs outputs = TOOL_OUTPUTS_INIT;
  ToolError error;
  struct stat info;
  put("old", "before");
  ck_assert(chmod("old", 0600) == 0 && symlink("old", "link") == 0 && symlink("new", "loose") == 0);
  stage(&outputs, "link", "one");
  stage(&outputs, "loose", "two");
  ck_assert(tool_outputs_commit(&outputs, &error));
  tool_outputs_release(&outputs);
  assert_holds("old", "one");
  assert_holds("new", "two");
  ck_assert(stat("old", &info) == 0 && (info.st_mode & 0777) == 0600);
  ck_assert_int_eq(count_entries(), 4);
}
END_TEST

START_TEST(a_failed_rename_undoes_the_others) {
  ToolOutputs outputs = TOOL_OUTPUTS_INIT;
  ToolError error;
  put("first", "before");
  put("last", "before");
  const char *paths[] = {"first", "new1", "blocked", "new2", "last"};
  for (int i = 0; i < 5; i++)
    stage(&outputs, paths[i], "after");
  ck_assert(mkdir("blocked", 0777) == 0);
  ck_assert(!tool_outputs_commit(&outputs, &error));
  tool_outputs_release(&outputs);
  assert_holds("first", "before");
  assert_holds("last", "before");
  ck_assert_int_eq(count_entries(), 3);
}
END_TEST

START_TEST(an_unchecked_write_error_stops_the_commit) {
  ToolOutputs outputs = TOOL_OUTPUTS_INIT;
  ToolError error;
  put("old", "before");
  signal(SIGXFSZ, SIG_IGN);
  ck_assert(setrlimit(RLIMIT_FSIZE, &(struct rlimit){1 << 20, RLIM_INFINITY}) == 0);
  ToolOutput *output = tool_outputs_open(&outputs, "old", &error);
  fprintf(tool_output_stream(output), "%*s", 2 << 20, "");
  ck_assert(!tool_outputs_commit(&outputs, &error));
  tool_outputs_release(&outputs);
  ck_assert_str_eq(error.message, "cannot write old: File too large");
  assert_holds("old", "before");
  ck_assert_int_eq(count_entries(), 1);
}
END_TEST

enum { MANY_FILES = 200, FEW_DESCRIPTORS = 64 };

static void stage_many(ToolOutputs *outputs) {
  for (int i = 0; i < MANY_FILES; i++) {
    char name[16];
    snprintf(name, sizeof name, "%d", i);
    stage(outputs, name, "after");
  }
}

// Returns a process that has finished writing many files, and has stopped before the commit.
static pid_t stop_after_writing(struct rlimit descriptors) {
  pid_t child = fork();
  if (child == 0) {
    ToolOutputs outputs = TOOL_OUTPUTS_INIT;
    ck_assert(setrlimit(RLIMIT_NOFILE, &descriptors) == 0);
    stage_many(&outputs);
    raise(SIGSTOP);
    _exit(1);
  }
  int status;
  ck_assert(waitpid(child, &status, WUNTRACED) == child && WIFSTOPPED(status));
  return child;
}

static void kill_and_wait(pid_t child) {
  ck_assert(kill(child, SIGKILL) == 0 && waitpid(child, NULL, 0) == child);
}

static void commit_one(const char *path) {
  ToolOutputs outputs = TOOL_OUTPUTS_INIT;
  ToolError error;
  stage(&outputs, path, "other");
  ck_assert(tool_outputs_commit(&outputs, &error));
  tool_outputs_release(&outputs);
}

START_TEST(a_killed_process_leaves_nothing) {
  put("0", "before");
  kill_and_wait(stop_after_writing((struct rlimit){FEW_DESCRIPTORS, 2 * MANY_FILES}));
  // Where files cannot be without a name, it takes another run.
  int unnamed = open(".", O_TMPFILE | O_RDWR, 0600);
  if (unnamed < 0)
    commit_one("0");
  else
    assert_holds("0", "before");
  ck_assert_int_eq(count_entries(), 1);
}
END_TEST

START_TEST(hidden_files_are_cleared_once_their_process_has_ended) {
  static const char foreign[] = ".dist-0123456789abcdef-4194303-0123456789abcdef.tmp";
  put(foreign, "another host's");
  pid_t child = stop_after_writing((struct rlimit){FEW_DESCRIPTORS, FEW_DESCRIPTORS});
  int hidden = count_entries();
  commit_one("other");
  int while_alive = count_entries();
  kill_and_wait(child);
  ck_assert(hidden > MANY_FILES - FEW_DESCRIPTORS && while_alive == hidden + 1);
  commit_one("other");
  ck_assert_int_eq(count_entries(), 2);
  assert_holds(foreign, "another host's");
}
END_TEST

START_TEST(files_may_outnumber_descriptors) {
  ToolOutputs outputs = TOOL_OUTPUTS_INIT;
  ToolError error;
  put("0", "before");
  put("199", "before");
  put("stale", "before");
  ck_assert(setrlimit(RLIMIT_NOFILE, &(struct rlimit){FEW_DESCRIPTORS, FEW_DESCRIPTORS}) == 0);
  stage_many(&outputs);
  ck_assert(tool_outputs_remove(&outputs, "stale", &error));
  ck_assert(tool_outputs_commit(&outputs, &error));
  tool_outputs_release(&outputs);
  assert_holds("0", "after");
  assert_holds("199", "after");
  ck_assert_int_eq(count_entries(), MANY_FILES);
}
END_TEST

START_TEST(a_descriptor_is_written_at_its_position_and_in_order) {
  ToolOutputs outputs = TOOL_OUTPUTS_INIT;
  ToolError error;
  char path[32];
  FILE *log = fopen("log", "w");
  ck_assert(log && write(fileno(log), "0", 1) == 1);
  snprintf(path, sizeof path, "/dev/fd/%d", fileno(log));
  stage(&outputs, path, "1");
  stage(&outputs, path, "2");
  assert_holds("log", "0");
  ck_assert(tool_outputs_commit(&outputs, &error));
  tool_outputs_release(&outputs);
  fclose(log);
  assert_holds("log", "012");
}
END_TEST

START_TEST(probing_names_the_obstacle) {
  ToolError error;
  ck_assert(symlink("loop", "loop") == 0);
  ck_assert(tool_output_probe("fine", &error));
  ck_assert(!tool_output_probe("missing/file", &error) && strstr(error.message, "No such file"));
  ck_assert(!tool_output_probe(".", &error) && strstr(error.message, "Is a directory"));
  ck_assert(!tool_output_probe("loop", &error) && strstr(error.message, "symbolic links"));
  ck_assert_int_eq(count_entries(), 1);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("outputs");
  TCase *tests = tcase_create("outputs");
  tcase_add_checked_fixture(tests, enter_scratch_directory, leave_scratch_directory);
  tcase_add_test(tests, nothing_changes_without_a_commit);
  tcase_add_test(tests, a_commit_keeps_modes_and_links);
  tcase_add_test(tests, a_failed_rename_undoes_the_others);
  tcase_add_test(tests, an_unchecked_write_error_stops_the_commit);
  tcase_add_test(tests, a_killed_process_leaves_nothing);
  tcase_add_test(tests, hidden_files_are_cleared_once_their_process_has_ended);
  tcase_add_test(tests, files_may_outnumber_descriptors);
  tcase_add_test(tests, a_descriptor_is_written_at_its_position_and_in_order);
  tcase_add_test(tests, probing_names_the_obstacle);
  suite_add_tcase(suite, tests);
  return suite;
}
