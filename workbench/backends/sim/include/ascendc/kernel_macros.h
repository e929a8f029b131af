// The qualifiers and macros that bisheng and the operator build provide.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "ascendc/numbering.h"
#include "wbsim/engine.h"

// The build sets these for the chip. The defaults are A2's.
#ifndef __NPU_ARCH__
#define __NPU_ARCH__ 2201
#define __CCE_AICORE__ 220
#endif

// Operator projects hide their `<<<>>>` launchers behind this.
#define __CCE_KT_TEST__ 1

#ifdef WB_STRICT
// bisheng is built on clang, whose CUDA mode keeps host and device code, and address spaces, apart in the same way.
#define __aicore__ __attribute__((device))
#define __gm__ __attribute__((address_space(20)))  // CUDA's own spaces convert to plain pointers
#else
#define __aicore__
#define __gm__
#endif
#define __global__ __aicore__
#define __vector__
#define __mix__(cube, vector) WB_MIX_##cube
#define WB_MIX_0
#define WB_MIX_1 _Pragma("GCC error \"__mix__(1, n) uses cube cores, and only vector kernels are supported\"")
#define __schedmode__(mode)
#define __forceinline__ inline
#define __ubuf__
#define __inout_pipe__(...)
#define __in_pipe__(...)
#define __out_pipe__(...)
#define GM_ADDR __gm__ uint8_t*

// Written without brackets: `if ASCEND_IS_AIV { ... }`.
#define ASCEND_IS_AIV constexpr(true)
#define ASCEND_IS_AIC constexpr(false)
#define ASCEND_IS_NOT_AIV constexpr(false)
#define ASCEND_IS_NOT_AIC constexpr(true)

#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
// These vanish on the device.
#define ASSERT(...)
#define ASCENDC_ASSERT(...)
#define KERNEL_LOG(...)

namespace wbsim {
template <int64_t (*kRead)()>
struct BuiltIn {
    __attribute__((always_inline)) operator int64_t() const { return kRead(); }
};
}  // namespace wbsim

// Objects and not macros, since kernels often declare a `block_idx` of their own.
constexpr wbsim::BuiltIn<wbsim::block_index> block_idx;
constexpr wbsim::BuiltIn<wbsim::block_count> block_num;

enum KernelMetaType {
    KERNEL_TYPE_AIV_ONLY,
    KERNEL_TYPE_MIX_AIV_1_0,
    KERNEL_TYPE_AICORE,
    KERNEL_TYPE_VECTORCORE,
    KERNEL_TYPE_AIC_ONLY,
    KERNEL_TYPE_MIX_AIC_1_0,
    KERNEL_TYPE_MIX_AIC_1_1,
    KERNEL_TYPE_MIX_AIC_1_2,
    KERNEL_TYPE_MIX_VECTOR_CORE,
};
#define KERNEL_TASK_TYPE_DEFAULT(type) \
    static_assert((type) <= KERNEL_TYPE_VECTORCORE, #type " uses cube cores, and only vector kernels are supported")
#define KERNEL_TASK_TYPE(key, type) KERNEL_TASK_TYPE_DEFAULT(type)
