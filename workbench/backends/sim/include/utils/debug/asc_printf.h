// Kernels include this name; whatever the simulator supports of it is in kernel_operator.h.
#pragma once

#include "kernel_operator.h"
