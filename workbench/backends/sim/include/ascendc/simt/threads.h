// Starting threads, their indices, and their barriers.
#pragma once

#include "ascendc/simt/vectors.h"

// build/threads.py reads the bound from the mark, which needs a function of its own.
#define __launch_bounds__(threads) __attribute__((noinline, annotate("wb_launch_bound", int(threads))))
#define LAUNCH_BOUND(threads) __launch_bounds__(threads)
#define __maxnreg__(registers) \
    __launch_bounds__((registers) <= 16 ? 2048 : (registers) <= 32 ? 1024 : (registers) <= 64 ? 512 : 256)
#define __simt_vf__ __aicore__ __attribute__((noinline, annotate("wb_threads")))
#define __simt_callee__ __aicore__ __attribute__((always_inline))
#define __align__(bytes) __attribute__((aligned(bytes)))

struct dim3 {
    uint32_t x, y, z;

    WB_INLINE constexpr dim3(uint32_t along_x = 1, uint32_t along_y = 1, uint32_t along_z = 1)
        : x(along_x), y(along_y), z(along_z) {}
    // Kernels write `dim3{count}` for a count of any type.
    template <class X, class Y = int, class Z = int, class = std::enable_if_t<std::is_integral_v<X>>>
    WB_INLINE constexpr dim3(X along_x, Y along_y = 1, Z along_z = 1)
        : x(uint32_t(along_x)), y(uint32_t(along_y)), z(uint32_t(along_z)) {}
};
namespace cce {
using ::dim3;
}

#pragma GCC visibility push(default)
extern __aicore__ const dim3 threadIdx asm("wb_thread_index"), blockDim asm("wb_block_dims");
extern __aicore__ const dim3 wb_this_block[2];
#pragma GCC visibility pop
static constexpr const dim3 &blockIdx = wb_this_block[0], &gridDim = wb_this_block[1];
constexpr int32_t warpSize = wbsim::simt::kLanes;

extern "C" uint64_t wb_thread_clock();

namespace wbsim::simt {

// build/threads.py takes all that this reaches for the code of threads.
template <class Closure>
__attribute__((noinline)) void each_thread(void* closure) {
    (*static_cast<Closure*>(closure))();
}

// With no `threads`, they are the launch's.
template <class Closure>
WB_INLINE void start(Closure closure, const Dims* threads, Site site) {
    run(each_thread<Closure>, &closure, wb_thread_code(each_thread<Closure>), threads, site);
}

// The first argument of a call, with the caller's line.
struct Threads {
    Dims dims;
    Site site;

    WB_INLINE Threads(dim3 given, Site where = Site::here()) : dims{given.x, given.y, given.z}, site(where) {}
    WB_INLINE Threads(uint32_t x, uint32_t y = 1, uint32_t z = 1, Site where = Site::here())
        : dims{x, y, z}, site(where) {}
};

template <int32_t kAxis>
WB_INLINE uint32_t along(const dim3& dims) {
    static_assert(0 <= kAxis && kAxis <= 2, "an axis is 0, 1 or 2");
    return kAxis == 0 ? dims.x : kAxis == 1 ? dims.y : dims.z;
}

WB_INLINE uint32_t thread_number() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }

}  // namespace wbsim::simt

template <auto kFunction, class... Arguments>
WB_INLINE auto asc_vf_call(wbsim::simt::Threads threads, Arguments&&... arguments)
    -> decltype(kFunction(arguments...)) {
    if ASCEND_IS_AIV
        wbsim::simt::start([&]() __aicore__ { kFunction(arguments...); }, &threads.dims, threads.site);
}

WB_INLINE void asc_syncthreads(WB_SITE) { wbsim::simt::barrier(site); }
WB_INLINE void __syncthreads(WB_SITE) { wbsim::simt::barrier(site); }
WB_INLINE void asc_threadfence() { wbsim::simt::fence(true); }
WB_INLINE void __threadfence() { wbsim::simt::fence(true); }
WB_INLINE void asc_threadfence_block() { wbsim::simt::fence(false); }
WB_INLINE void __threadfence_block() { wbsim::simt::fence(false); }
WB_INLINE void asc_nop() { asm volatile(""); }
WB_YIELDING uint64_t clock() { return wb_thread_clock(); }

namespace AscendC::Simt {

using Dim3 = dim3;

template <auto kFunction, class... Arguments>
WB_INLINE void VF_CALL(wbsim::simt::Threads threads, Arguments&&... arguments) {
    if ASCEND_IS_AIV
        wbsim::simt::start([&]() __aicore__ { kFunction(arguments...); }, &threads.dims, threads.site);
}

template <int32_t kAxis = 0>
WB_INLINE uint32_t GetThreadIdx() {
    return wbsim::simt::along<kAxis>(threadIdx);
}
template <int32_t kAxis = 0>
WB_INLINE uint32_t GetThreadNum() {
    return wbsim::simt::along<kAxis>(blockDim);
}
WB_INLINE uint32_t GetBlockIdx() { return blockIdx.x; }
WB_INLINE uint32_t GetBlockNum() { return gridDim.x; }
WB_INLINE int32_t GetWarpSize() { return warpSize; }
WB_INLINE void ThreadBarrier(WB_SITE) { asc_syncthreads(site); }
WB_INLINE void ThreadFence() { asc_threadfence(); }

using AscendC::printf;
using AscendC::PRINTF;

}  // namespace AscendC::Simt
