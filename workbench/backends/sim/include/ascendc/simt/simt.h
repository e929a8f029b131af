// The 950's SIMT API.
#pragma once

#include "ascendc/simt/atomics.h"
#include "ascendc/simt/bits.h"
#include "ascendc/simt/conversions.h"
#include "ascendc/simt/groups.h"
#include "ascendc/simt/halves.h"
#include "ascendc/simt/maths.h"
#include "ascendc/simt/maths_constants.h"
#include "ascendc/simt/threads.h"
#include "ascendc/simt/warp.h"
