// Tables of typed options for getopt, with --help, --version and usage errors.
#ifndef DIST_TOOLS_COMMON_CLI_H
#define DIST_TOOLS_COMMON_CLI_H

#include <stddef.h>
#include <stdint.h>

#include "tools/common/error.h"

// Strings that point into argv.
typedef struct ToolList {
  const char **items;
  size_t count;
} ToolList;

// The kind of an option's value, and the type of the field that receives it.
typedef enum ToolOptionKind {
  TOOL_FLAG,    // bool
  TOOL_TEXT,    // const char *
  TOOL_CHOICE,  // const char *: one of the words in `value_name`, which | separates
  TOOL_LIST,    // ToolList: the option may be repeated
  TOOL_FAMILY,  // ToolList: the words that match `name` as a pattern, for another parser
  TOOL_INTEGER, // int64_t, from `least` to `most`
  TOOL_BYTES,   // int64_t, from `least` to `most`; takes a unit, as in 64MiB
  TOOL_COUNTS,  // const char *: integers from `least` to `most`, which commas separate
  TOOL_SECONDS, // double, above 0
} ToolOptionKind;

typedef struct ToolOption {
  const char *name;       // with its dashes: "--entry" or "-o"
  const char *value_name; // NULL for a flag or a family
  ToolOptionKind kind;
  size_t offset; // of the field, in the group's `values`
  const char *help;
  int64_t least, most;
} ToolOption;

// Options that fill one struct. A field keeps its value unless its option is given.
typedef struct ToolOptionGroup {
  const char *title;
  const ToolOption *options;
  size_t option_count;
  void *values;
  ToolList given; // set by parsing: this group's words of argv, to pass on to another tool
} ToolOptionGroup;

typedef struct ToolCli {
  const char *name;
  const char *synopsis;    // what follows the name in "usage:"
  const char *description; // printed by --help before the options
  const char *examples;    // and after them; may be NULL
  ToolOptionGroup *groups;
  size_t group_count;
  ToolList operands; // set by parsing: the words that are no option, "-" among them
} ToolCli;

// Takes "--name value" and "--name=value". True if the tool should go on. Otherwise help, the
// version or an error has been printed, and the tool should exit with `*out_status`.
bool tool_cli_parse(ToolCli *cli, int argc, char **argv, int *out_status);

// Frees the lists that parsing made, whatever it returned.
void tool_cli_release(ToolCli *cli);

// Prints the message and a pointer to --help, and returns TOOL_EXIT_USAGE.
int tool_cli_usage_error(const ToolCli *cli, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#endif
