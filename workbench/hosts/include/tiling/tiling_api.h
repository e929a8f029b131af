// The host side of the high-level calls: their tilings, and the scratch that they need.
#pragma once

#include "tiling/maths.h"
#include "tiling/matmul.h"
#include "tiling/normalisation.h"
#include "tiling/quantisation.h"
#include "tiling/reduce.h"
#include "tiling/reshape.h"
#include "tiling/softmax.h"
#include "wbhost/core.h"
