#include "tools/dist-run/files/json_file.h"

#include <stdlib.h>
#include <string.h>

#include "tools/dist-run/files/input_file.h"

// Python writes these words as numbers, as in Mamba's configs, and JSON has no such numbers.
static void blank_out_infinities(char *text) {
  bool quoted = false;
  for (char *at = text; *at; at++) {
    if (quoted && *at == '\\' && at[1])
      at++;
    else if (*at == '"')
      quoted = !quoted;
    else if (!quoted && (strncmp(at, "Infinity", 8) == 0 || strncmp(at, "NaN", 3) == 0))
      memset(at, '1', *at == 'I' ? 8 : 3);
  }
}

json_t *json_file_load(const char *path, ToolError *error) {
  InputFile file;
  if (!input_file_open(path, &file, error))
    return NULL;
  char *text = calloc(file.size + 1, 1);
  json_t *root = NULL;
  if (text ? input_file_read(&file, 0, file.size, text, error) : TOOL_OUT_OF_MEMORY(error)) {
    json_error_t fault;
    blank_out_infinities(text);
    size_t mark = strncmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    root = json_loadb(text + mark, file.size - mark, JSON_DECODE_INT_AS_REAL, &fault);
    const char *kind = root ? NULL : input_file_guess_kind(&file);
    if (kind)
      tool_error_set(error, "%s is not JSON: it is %s", path, kind);
    else if (!root)
      tool_error_set(error, "%s:%d:%d: not JSON: %s", path, fault.line, fault.column, fault.text);
  }
  free(text);
  input_file_close(&file);
  return root;
}
