// Threads that share one rank's routines, when it has cores to spare.
#ifndef DISTRT_COMPUTE_HELPERS_H
#define DISTRT_COMPUTE_HELPERS_H

typedef struct DistrtHelpers DistrtHelpers;

typedef void DistrtShare(void *context, int part, int part_count);

// NULL if memory runs out. There may be fewer threads than asked for, if the system refuses some.
DistrtHelpers *distrt_helpers_create(int count);
void distrt_helpers_free(DistrtHelpers *helpers); // takes NULL

// Runs the parts of a job at once, and waits for them. It is cut into at most `most_parts`, and one
// more than there are helpers; the caller runs part 0.
void distrt_helpers_run(DistrtHelpers *helpers, double most_parts, DistrtShare *share,
                        void *context);

#endif
