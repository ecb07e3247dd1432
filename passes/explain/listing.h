#ifndef DIST_PASSES_EXPLAIN_LISTING_H
#define DIST_PASSES_EXPLAIN_LISTING_H

#include "planner/program/program.h"
#include "runtime/format/compute.pb-c.h"

#include <stdio.h>

// Writes every rank's finished instructions as text. False when out of memory.
bool dist_print_listing(DistProgram *program, const Distrt__Pb__Library *library, FILE *stream);

#endif
