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

#define __CCE__ 1  // in both of bisheng's passes

// Older projects hide their `<<<>>>` launchers behind this. The 950's libraries take it for a CPU debugger, and log.
#if __NPU_ARCH__ != 3510
#define __CCE_KT_TEST__ 1
#endif

#ifdef WB_STRICT
// bisheng is built on clang, whose CUDA mode keeps host and device code, and address spaces, apart in the same way.
#define __aicore__ __attribute__((device))
#define __host__ __attribute__((host))
#define __gm__ __attribute__((address_space(20)))  // CUDA's own spaces convert to plain pointers
#else
#define __aicore__
#define __host__
#define __gm__
#endif
#define __host_aicore__ __host__ __aicore__
#define __global__ __aicore__
#define __kfc_workspace__
#define __vector__
#define __cube__
#define __mix__(cube, vector)
#define __schedmode__(mode)
#define __forceinline__ inline
#define __ubuf__
#define __cbuf__
#define __ca__
#define __cb__
#define __cc__
#define __fbuf__
// workbench/build/ub_arrays.py puts this before the declaration of a variable in UB, and finds it in the built code.
#ifdef WB_STRICT
#define WB_IN_UB(kind) static __attribute__((device))
#else
#define WB_IN_UB(kind) static __attribute__((annotate("wb_ub_" #kind)))
#endif
// A global variable of which each core has its own. The engine exchanges this section when it changes cores.
#ifdef WB_STRICT
#define __BLOCK_LOCAL__ __attribute__((device))
#else
#define __BLOCK_LOCAL__ __attribute__((section("wb_block_local")))
#endif
#define __inout_pipe__(...)
#define __in_pipe__(...)
#define __out_pipe__(...)
#define GM_ADDR __gm__ uint8_t*

// A kernel with cube cores is built once for each kind of core.
#ifdef WB_CUBE_CORE
#define __DAV_CUBE__ 1
#if __NPU_ARCH__ == 3510
#define __DAV_C310_CUBE__ 1
#else
#define __DAV_C220_CUBE__ 1
#endif
#define SPLIT_CORE_CUBE 1
#elif __NPU_ARCH__ == 2201
#define __DAV_VEC__ 1
#define __DAV_C220_VEC__ 1
#define SPLIT_CORE_VEC 1
#elif __NPU_ARCH__ == 3510
#define __DAV_VEC__ 1
#define __DAV_C310_VEC__ 1
#define SPLIT_CORE_VEC 1
#endif
#ifndef WB_SUB_BLOCKS
#define WB_SUB_BLOCKS 1  // a block's cores of this kind
#endif

// Written without brackets: `if ASCEND_IS_AIV { ... }`.
#define ASCEND_IS_AIV constexpr(::AscendC::g_coreType == ::AscendC::AIV)
#define ASCEND_IS_AIC constexpr(::AscendC::g_coreType == ::AscendC::AIC)
#define ASCEND_IS_NOT_AIV ASCEND_IS_AIC
#define ASCEND_IS_NOT_AIC ASCEND_IS_AIV

#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
// These vanish on the device.
#define ENABLE_DETERMINISTIC()
#define ASSERT(...)
#define ASSERT_MSG(...)
#define ASCENDC_ASSERT(...)
#define KERNEL_LOG(...)

namespace wbsim {
template <int64_t (*kRead)()>
struct BuiltIn {
    __attribute__((always_inline)) operator int64_t() const { return kRead(); }
};

// GetBlockIdx counts cores of one kind, and this counts blocks.
WB_INLINE int64_t block_number() { return block_index() / WB_SUB_BLOCKS; }
}  // namespace wbsim

// Objects and not macros, since kernels often declare a `block_idx` of their own.
constexpr wbsim::BuiltIn<wbsim::block_number> block_idx;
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
// The workbench reads these itself.
#if __NPU_ARCH__ == 2002
#define KERNEL_TASK_TYPE_DEFAULT(type) static_assert((type) < KERNEL_TYPE_MIX_VECTOR_CORE, #type " is not simulated");
#else
#define KERNEL_TASK_TYPE_DEFAULT(type) static_assert((type) <= KERNEL_TYPE_MIX_VECTOR_CORE);
#endif
#define KERNEL_TASK_TYPE(key, type) KERNEL_TASK_TYPE_DEFAULT(type)
