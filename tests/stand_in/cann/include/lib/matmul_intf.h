// The simulator has the Matmul object in its one header.
#pragma once

#include "kernel_operator.h"
