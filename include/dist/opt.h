// dist-opt as a function, for a program that adds reshard rules of its own (see <dist/rule.h>).
#ifndef DIST_OPT_H
#define DIST_OPT_H

#ifdef __cplusplus
extern "C" {
#endif

struct DistRegistry;

// Does what the dist-opt command does and returns its exit status: 0, or 1 after an error. Call it
// once, from main. Like any LLVM tool, it ends the process itself on --help and on a bad flag.
// `rules` may be NULL.
int dist_opt_main(int argc, char **argv, const struct DistRegistry *rules);

#ifdef __cplusplus
}
#endif

#endif
