// Ascend C for the simulator. These headers check types as the real ones do, pack each instruction with its source
// line, and call the engine.
#pragma once

#include "ascendc/kernel_macros.h"

#include "ascendc/addresses.h"
#include "ascendc/between_cores.h"
#include "ascendc/compare.h"
#include "ascendc/composite/composites.h"
#include "ascendc/copy_forms.h"
#if __NPU_ARCH__ == 2201 || __NPU_ARCH__ == 3510
#define WB_HAS_CUBE  // which, unlike the architecture, a program's host code sees too
#include "ascendc/cube/cube.h"
#endif
#include "ascendc/data_copy.h"
#include "ascendc/debug.h"
#include "ascendc/elementwise.h"
#include "ascendc/internals.h"
#include "ascendc/pipe.h"
#include "ascendc/reduce.h"
#if __NPU_ARCH__ == 3510
#include "ascendc/mutex.h"
#include "ascendc/nested_copies.h"
#include "ascendc/reg/axis.h"
#include "ascendc/reg/broadcast.h"
#include "ascendc/reg/dump.h"
#include "ascendc/reg/integers.h"
#include "ascendc/reg/interleave.h"
#include "ascendc/reg/library.h"
#include "ascendc/reg/maths.h"
#include "ascendc/reg/norms.h"
#endif
#include "ascendc/scalar.h"
#include "ascendc/shuffle.h"
#if __NPU_ARCH__ == 3510
#include "ascendc/c_calls.h"
#include "ascendc/simt/simt.h"
#endif
#include "ascendc/sync.h"
#include "ascendc/tiling.h"
#include "ascendc/vec_index.h"
