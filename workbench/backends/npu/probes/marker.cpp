// Its rows in a profile show where one run's timed launches begin and end.
#include "kernel_operator.h"

extern "C" __global__ __aicore__ void wb_marker(uint32_t unused) {}
