#include "tools/common/cli.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { HELP_COLUMN = 28, HELP_WIDTH = 100, LONGEST_NAME = 40 };

static bool list_append(ToolList *list, const char *item, ToolError *error) {
  const char **items = realloc(list->items, (list->count + 1) * sizeof *items);
  if (!items)
    return TOOL_OUT_OF_MEMORY(error);
  items[list->count++] = item;
  list->items = items;
  return true;
}

static void list_release(ToolList *list) {
  free(list->items);
  *list = (ToolList){0};
}

static void print_option(const ToolOption *option) {
  int column = printf("  %s %s", option->name, option->value_name ? option->value_name : "");
  for (const char *word = option->help; *word; word += strspn(word, " ")) {
    int length = (int)strcspn(word, " ");
    if (column + 1 + length > HELP_WIDTH || (word == option->help && column >= HELP_COLUMN)) {
      putchar('\n');
      column = 0;
    }
    column += printf("%*s%.*s", column < HELP_COLUMN ? HELP_COLUMN - column : 1, "", length, word);
    word += length;
  }
  putchar('\n');
}

static void print_help(const ToolCli *cli) {
  printf("usage: %s %s\n\n%s\n", cli->name, cli->synopsis, cli->description);
  for (size_t g = 0; g < cli->group_count; g++) {
    printf("\n%s:\n", cli->groups[g].title);
    for (size_t i = 0; i < cli->groups[g].option_count; i++)
      print_option(&cli->groups[g].options[i]);
  }
  putchar('\n');
  print_option(&(ToolOption){.name = "-h, --help", .help = "Print this help."});
  print_option(&(ToolOption){.name = "--version", .help = "Print the version."});
  if (cli->examples)
    printf("\nExamples:\n%s\n", cli->examples);
  puts("\nExit status: 0 done, 1 bad input or a failed run, 2 bad usage.");
}

// The bytes in a unit, or 0. As in dd, K and KiB are 1024 and KB is 1000.
static int64_t unit_bytes(const char *unit) {
  if (!*unit || strcasecmp(unit, "B") == 0)
    return 1;
  static const char prefixes[] = "KMGT";
  const char *prefix = strchr(prefixes, toupper((unsigned char)*unit));
  bool decimal = strcasecmp(unit + 1, "B") == 0;
  if (!prefix || !(decimal || !unit[1] || strcasecmp(unit + 1, "iB") == 0))
    return 0;
  int64_t bytes = 1;
  for (ptrdiff_t power = prefix - prefixes; power >= 0; power--)
    bytes *= decimal ? 1000 : 1024;
  return bytes;
}

static bool scan_integer(const char *text, int64_t *out_value, const char **out_rest) {
  char *rest;
  errno = 0;
  *out_value = strtoll(text, &rest, 10);
  *out_rest = rest;
  return rest != text && errno == 0 && !isspace((unsigned char)*text);
}

static bool in_range(const ToolOption *option, int64_t value) {
  return value >= option->least && value <= option->most;
}

static bool parse_integer(const ToolOption *option, const char *text, int64_t *out_value) {
  const char *rest;
  if (!scan_integer(text, out_value, &rest))
    return false;
  int64_t unit = option->kind == TOOL_BYTES ? unit_bytes(rest) : *rest == '\0';
  return unit && !__builtin_mul_overflow(*out_value, unit, out_value) &&
         in_range(option, *out_value);
}

static bool are_counts(const ToolOption *option, const char *text) {
  for (int64_t count; scan_integer(text, &count, &text) && in_range(option, count); text++)
    if (*text != ',')
      return *text == '\0';
  return false;
}

static bool is_choice(const char *choices, const char *text) {
  for (;; choices++) {
    size_t length = strcspn(choices, "|");
    if (length == strlen(text) && memcmp(choices, text, length) == 0)
      return true;
    choices += length;
    if (!*choices)
      return false;
  }
}

static bool parse_seconds(const char *text, double *out_seconds) {
  char *rest;
  *out_seconds = strtod(text, &rest);
  return !*rest && *out_seconds > 0 && *out_seconds <= 1e9;
}

static bool refuse_number(const ToolOption *option, const char *what, const char *text,
                          ToolError *error) {
  if (option->most == INT64_MAX)
    return TOOL_FAIL(error, "%s takes %s from %" PRId64 " up, not '%s'", option->name, what,
                     option->least, text);
  return TOOL_FAIL(error, "%s takes %s from %" PRId64 " to %" PRId64 ", not '%s'", option->name,
                   what, option->least, option->most, text);
}

static bool store(const ToolOption *option, const char *text, void *field, ToolError *error) {
  switch (option->kind) {
  case TOOL_FLAG:
    *(bool *)field = true;
    return true;
  case TOOL_LIST:
  case TOOL_FAMILY:
    return list_append(field, text, error);
  case TOOL_INTEGER:
    return parse_integer(option, text, field) ||
           refuse_number(option, "a whole number", text, error);
  case TOOL_BYTES:
    return parse_integer(option, text, field) ||
           refuse_number(option, "a size in bytes (such as 4096 or 64MiB)", text, error);
  case TOOL_SECONDS:
    return parse_seconds(text, field) ||
           TOOL_FAIL(error, "%s takes seconds, above 0 and up to 1e9, not '%s'", option->name,
                     text);
  case TOOL_COUNTS:
    if (!are_counts(option, text))
      return refuse_number(option, "a list such as 3,3,2 of whole numbers", text, error);
    break;
  case TOOL_CHOICE:
    if (!is_choice(option->value_name, text))
      return TOOL_FAIL(error, "%s takes %s, not '%s'", option->name, option->value_name, text);
    break;
  case TOOL_TEXT:
    break;
  }
  *(const char **)field = text;
  return true;
}

// Levenshtein distance; `length` is at most LONGEST_NAME.
static size_t edit_distance(const char *word, size_t length, const char *name) {
  size_t row[LONGEST_NAME + 1];
  for (size_t i = 0; i <= length; i++)
    row[i] = i;
  for (; *name; name++) {
    size_t diagonal = row[0]++;
    for (size_t i = 1; i <= length; i++) {
      size_t replaced = diagonal + (word[i - 1] != *name);
      size_t shifted = 1 + (row[i] < row[i - 1] ? row[i] : row[i - 1]);
      diagonal = row[i];
      row[i] = replaced < shifted ? replaced : shifted;
    }
  }
  return row[length];
}

// What getopt returns. An option's code tells its group and its place there.
enum { CODE_OPERAND = 1, CODE_OPTION = 256, GROUP_CODES = 1 << 16 };

// NULL if memory ran out.
static struct option *getopt_table(const ToolCli *cli) {
  size_t count = 0;
  for (size_t g = 0; g < cli->group_count; g++)
    count += cli->groups[g].option_count;
  struct option *table = calloc(count + 1, sizeof *table), *next = table;
  for (size_t g = 0; table && g < cli->group_count; g++)
    for (size_t i = 0; i < cli->groups[g].option_count; i++) {
      const ToolOption *option = &cli->groups[g].options[i];
      *next++ = (struct option){.name = option->name + strspn(option->name, "-"),
                                .has_arg = option->value_name ? required_argument : no_argument,
                                .val = (int)(CODE_OPTION + g * GROUP_CODES + i)};
    }
  return table;
}

static bool refuse_value(const ToolOption *option, ToolError *error) {
  return option->value_name
             ? TOOL_FAIL(error, "%s needs a value: %s", option->name, option->value_name)
             : TOOL_FAIL(error, "%s takes no value", option->name);
}

// Takes a word that getopt has refused if it is of a family, and otherwise says what is wrong.
static bool take_stray(ToolCli *cli, const char *word, ToolError *error) {
  const ToolOption *nearest = NULL;
  size_t length = strcspn(word, "="), least = length > 5 ? 3 : 1;
  for (ToolOptionGroup *group = cli->groups; group < cli->groups + cli->group_count; group++)
    for (size_t i = 0; i < group->option_count; i++) {
      const ToolOption *option = &group->options[i];
      if (option->kind == TOOL_FAMILY && fnmatch(option->name, word, 0) == 0)
        return list_append(&group->given, word, error) &&
               store(option, word, (char *)group->values + option->offset, error);
      size_t distance = length > LONGEST_NAME ? length : edit_distance(word, length, option->name);
      if (distance < least) {
        least = distance;
        nearest = option;
      }
    }
  if (!nearest)
    return TOOL_FAIL(error, "unknown option '%.*s'", (int)length, word);
  return least == 0 ? refuse_value(nearest, error)
                    : TOOL_FAIL(error, "unknown option '%.*s'; did you mean %s?", (int)length, word,
                                nearest->name);
}

// Takes the option that getopt has just found, in `word` and perhaps the next one.
static bool take_option(ToolCli *cli, int code, const char *word, bool value_apart,
                        ToolError *error) {
  ToolOptionGroup *group = &cli->groups[(code - CODE_OPTION) / GROUP_CODES];
  const ToolOption *option = &group->options[(code - CODE_OPTION) % GROUP_CODES];
  // An abbreviation would stop working when an option is added.
  if (option->kind == TOOL_FAMILY || strncmp(word, option->name, strlen(option->name)) != 0)
    return take_stray(cli, word, error);
  // A following option is far likelier to mean a forgotten value than to be one.
  if (optarg && (!*optarg || (value_apart && strncmp(optarg, "--", 2) == 0)))
    return refuse_value(option, error);
  return list_append(&group->given, word, error) &&
         (!value_apart || list_append(&group->given, optarg, error)) &&
         store(option, optarg ? optarg : "", (char *)group->values + option->offset, error);
}

// Prints what --help or --version asks for; false for any other word.
static bool answer(const ToolCli *cli, const char *word) {
  if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0)
    print_help(cli);
  else if (strcmp(word, "--version") == 0)
    printf("%s %s\n", cli->name, DIST_VERSION);
  else
    return false;
  return true;
}

bool tool_cli_parse(ToolCli *cli, int argc, char **argv, int *out_status) {
  ToolError error;
  struct option *table = getopt_table(cli);
  bool ok = table || TOOL_OUT_OF_MEMORY(&error), answered = false;
  // "-" keeps the words in order, and ":" leaves the messages to us.
  for (int at = optind; ok && !answered; at = optind) {
    int code = getopt_long_only(argc, argv, "-:", table, NULL);
    if (code == -1)
      break;
    answered = answer(cli, argv[at]);
    if (code == CODE_OPERAND)
      ok = list_append(&cli->operands, optarg, &error);
    else if (!answered)
      ok = code >= CODE_OPTION ? take_option(cli, code, argv[at], optind - at == 2, &error)
                               : take_stray(cli, argv[at], &error);
  }
  free(table);
  for (int at = optind; ok && at < argc; at++)
    ok = list_append(&cli->operands, argv[at], &error);
  *out_status = !ok                   ? tool_cli_usage_error(cli, "%s", error.message)
                : fflush(stdout) == 0 ? TOOL_EXIT_DONE
                                      : TOOL_EXIT_FAILED;
  return ok && !answered;
}

void tool_cli_release(ToolCli *cli) {
  list_release(&cli->operands);
  for (size_t g = 0; g < cli->group_count; g++) {
    ToolOptionGroup *group = &cli->groups[g];
    list_release(&group->given);
    for (size_t i = 0; i < group->option_count; i++)
      if (group->options[i].kind == TOOL_LIST || group->options[i].kind == TOOL_FAMILY)
        list_release((ToolList *)((char *)group->values + group->options[i].offset));
  }
}

int tool_cli_usage_error(const ToolCli *cli, const char *format, ...) {
  ToolError error;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(error.message, sizeof error.message, format, arguments);
  va_end(arguments);
  fprintf(stderr, "%s: %s\nusage: %s %s\nSee '%s --help'.\n", cli->name, error.message, cli->name,
          cli->synopsis, cli->name);
  return TOOL_EXIT_USAGE;
}
