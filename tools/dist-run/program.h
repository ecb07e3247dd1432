// Gets the program: from a file that dist-compile wrote, or by running dist-compile on MLIR.
#ifndef DIST_TOOLS_DIST_RUN_PROGRAM_H
#define DIST_TOOLS_DIST_RUN_PROGRAM_H

#include <distrt.h>

#include "tools/common/outputs.h"
#include "tools/dist-run/options.h"

// Returns an exit status, having printed any failure. The compiler's reports join `outputs`, so
// that they too appear only if the run succeeds.
int program_load(const Options *options, ToolOutputs *outputs, DistrtProgram **out_program);

#endif
