// Stands in for CANN's header.
#pragma once

#include "kernel_operator.h"
// After it, so that the traps are in place.
#include "ascendc/matmul/include.h"
