// The two halves of a function's or a program's signature.
#ifndef DIST_CORE_SIDE_H
#define DIST_CORE_SIDE_H

typedef enum DistSide { DIST_ARGUMENT, DIST_RESULT } DistSide;

#endif
