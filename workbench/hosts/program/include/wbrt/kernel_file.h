// What a file with device code gets, precompiled. As in bisheng's host pass, Ascend C's types and constants are there,
// and the macros that name the chip are not.
#pragma once

#define WB_IN_KERNEL_FILE
#include "tiling/tiling_api.h"

// The simulator's headers give these names their meanings on the device.
#pragma push_macro("BEGIN_TILING_DATA_DEF")
#pragma push_macro("TILING_DATA_FIELD_DEF")
#pragma push_macro("TILING_DATA_FIELD_DEF_ARR")
#pragma push_macro("TILING_DATA_FIELD_DEF_STRUCT")
#pragma push_macro("END_TILING_DATA_DEF")
#pragma push_macro("REGISTER_TILING_DATA_CLASS")
#define printf wb_device_printf
#include "kernel_operator.h"
#undef printf
#pragma pop_macro("BEGIN_TILING_DATA_DEF")
#pragma pop_macro("TILING_DATA_FIELD_DEF")
#pragma pop_macro("TILING_DATA_FIELD_DEF_ARR")
#pragma pop_macro("TILING_DATA_FIELD_DEF_STRUCT")
#pragma pop_macro("END_TILING_DATA_DEF")
#pragma pop_macro("REGISTER_TILING_DATA_CLASS")

#undef __NPU_ARCH__
#undef __CCE_AICORE__
#undef __CCE_KT_TEST__
#undef assert
#include <cassert>

#include "wbrt/launch.h"

namespace AscendC {
using ::printf;
}

// Host code takes the #else of a test for A2, and so meets the 950's functions. They have lost their bodies by then.
#ifndef __simd_vf__
#define __simd_vf__
#define __simd_callee__
#endif
