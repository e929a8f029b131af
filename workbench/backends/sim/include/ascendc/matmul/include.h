// The Matmul object. As on the device, kernel_operator.h alone does not declare it, and kernels reuse its names.
#pragma once

#include "ascendc/matmul/helpers.h"
#include "kernel_operator.h"

#ifdef WB_HAS_CUBE
#include "ascendc/matmul/matmul.h"
#endif
