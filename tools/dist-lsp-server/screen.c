#include "tools/dist-lsp-server/screen.h"

#include "passes/driver/source_check.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#define LENGTH_FIELD "Content-Length: "
#define FRAME LENGTH_FIELD "%zu\r\n\r\n%s"

enum { SEVERITY_ERROR = 1 };

typedef struct Screen {
  FILE *requests, *replies;
  char *text; // one message, or one line outside any
  size_t size, handed_over;
  // Waits until the server has published its own, empty list, which would otherwise replace it.
  json_t *diagnostics;
} Screen;

static json_t *diagnostics_for(json_t *document, const DistSourceError *error) {
  json_t *position = json_pack("{s:I, s:I}", "line", (json_int_t)error->line - 1, "character",
                               (json_int_t)error->column - 1);
  json_t *diagnostic = json_pack("{s:{s:O, s:o}, s:i, s:s}", "range", "start", position, "end",
                                 position, "severity", SEVERITY_ERROR, "message", error->message);
  return json_pack("{s:s, s:s, s:{s:O, s:O*, s:[o]}}", "jsonrpc", "2.0", "method",
                   "textDocument/publishDiagnostics", "params", "uri",
                   json_object_get(document, "uri"), "version",
                   json_object_get(document, "version"), "diagnostics", diagnostic);
}

// Empties the document in a didOpen or didChange, if it must. The server asks for whole documents.
static bool withhold_document(Screen *screen, json_t *message) {
  json_t *params = json_object_get(message, "params");
  json_t *document = json_object_get(params, "textDocument");
  json_t *change = json_array_get(json_object_get(params, "contentChanges"), 0);
  json_t *text = json_object_get(change ? change : document, "text");
  if (!json_is_string(text))
    return false;
  DistPool pool = {0};
  DistSource source = {"", json_string_value(text), json_string_length(text)};
  DistSourceError error;
  // The one error with no line is an empty file, which is how every document starts.
  bool refused = !dist_source_check(&pool, &source, &error) && error.line;
  if (refused) {
    screen->diagnostics = diagnostics_for(document, &error);
    json_string_set(text, "");
  }
  dist_pool_release(&pool);
  return refused;
}

// Null at the end of the input.
static char *read_body(FILE *requests, size_t size) {
  char field[256];
  while (fgets(field, sizeof field, requests) && field[strspn(field, "\r\n")])
    continue; // an empty line ends the header
  char *body = size < SIZE_MAX ? calloc(size + 1, 1) : NULL;
  if (body && fread(body, 1, size, requests) == size)
    return body;
  free(body);
  return NULL;
}

static bool take_message(Screen *screen, size_t size) {
  char *body = read_body(screen->requests, size);
  json_t *message = body ? json_loads(body, JSON_ALLOW_NUL, NULL) : NULL;
  if (withhold_document(screen, message)) {
    free(body);
    body = json_dumps(message, JSON_COMPACT);
  }
  json_decref(message);
  char *framed = NULL;
  int length = body ? asprintf(&framed, FRAME, strlen(body), body) : -1;
  free(body);
  if (length < 0)
    return false;
  free(screen->text);
  screen->text = framed;
  screen->size = length;
  return true;
}

static bool take_next(Screen *screen) {
  size_t capacity = screen->size;
  ssize_t length = getline(&screen->text, &capacity, screen->requests);
  screen->size = screen->handed_over = 0;
  if (length < 0)
    return false;
  if (strncmp(screen->text, LENGTH_FIELD, strlen(LENGTH_FIELD)) == 0)
    return take_message(screen, strtoull(screen->text + strlen(LENGTH_FIELD), NULL, 10));
  screen->size = length;
  return true;
}

static void publish(Screen *screen) {
  char *body = json_dumps(screen->diagnostics, JSON_COMPACT);
  if (body) {
    fprintf(screen->replies, FRAME, strlen(body), body);
    fflush(screen->replies);
  }
  free(body);
  json_decref(screen->diagnostics);
  screen->diagnostics = NULL;
}

static ssize_t read_screened(void *cookie, char *buffer, size_t size) {
  Screen *screen = cookie;
  if (screen->handed_over == screen->size) {
    publish(screen);
    if (!take_next(screen))
      return 0;
  }
  size_t left = screen->size - screen->handed_over;
  size_t count = size < left ? size : left;
  memcpy(buffer, screen->text + screen->handed_over, count);
  screen->handed_over += count;
  return (ssize_t)count;
}

static int close_screen(void *cookie) {
  Screen *screen = cookie;
  json_decref(screen->diagnostics);
  free(screen->text);
  free(screen);
  return 0;
}

FILE *screen_open(FILE *requests, FILE *replies) {
  Screen *screen = malloc(sizeof *screen);
  if (!screen)
    return NULL;
  *screen = (Screen){.requests = requests, .replies = replies};
  cookie_io_functions_t functions = {.read = read_screened, .close = close_screen};
  FILE *stream = fopencookie(screen, "r", functions);
  if (!stream)
    free(screen);
  return stream;
}
