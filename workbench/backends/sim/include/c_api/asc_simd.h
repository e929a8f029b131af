// Of the C API, the simulator has the part in ascendc/c_calls.h.
#pragma once

#if defined(__NPU_ARCH__) && __NPU_ARCH__ != 3510
#error "'c_api/asc_simd.h' is not simulated for this chip"
#endif
#include "kernel_operator.h"
