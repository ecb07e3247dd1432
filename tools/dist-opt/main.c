#include "include/dist/opt.h"
#include "tools/common/signals.h"

int main(int argc, char **argv) {
  ToolOutputs outputs = TOOL_OUTPUTS_INIT;
  ToolSignals signals;
  tool_signals_start(&signals, "dist-opt", &outputs);
  int status = dist_opt_main(argc, argv, NULL);
  tool_signals_stop(&signals);
  tool_outputs_release(&outputs);
  return status;
}
