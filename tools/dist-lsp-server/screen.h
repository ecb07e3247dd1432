// Checks the editor's documents, as dist-opt checks a file, before MLIR's parser sees them.
#ifndef DIST_TOOLS_DIST_LSP_SERVER_SCREEN_H
#define DIST_TOOLS_DIST_LSP_SERVER_SCREEN_H

#include <stdio.h>

// The messages of `requests` as a new stream, for the caller to close; NULL when memory runs out.
// A document that fails the check comes out empty, and its diagnostic goes to `replies`. The reader
// must have sent all its replies to one message before it reads the next.
FILE *screen_open(FILE *requests, FILE *replies);

#endif
