// The 950's register API, and the vector functions in which it is used.
#pragma once

#include "ascendc/reg/intrinsics.h"
#include "ascendc/reg/lanes.h"

#define WB_NAME(present, earlier) present
#include "ascendc/reg/renamed.h"
#include "ascendc/reg/transfers.h"
#undef WB_NAME
#define WB_NAME(present, earlier) earlier
#include "ascendc/reg/renamed.h"
#include "ascendc/reg/transfers.h"
#undef WB_NAME
#undef WB_TAKES

// build/vector_functions.py finds a function by its section, and marks where it starts and ends.
#define __simd_vf__ __aicore__ __attribute__((noinline, section(".text.wb_vector_function")))
#define __simd_callee__ __aicore__
#define __no_simd_vf_fusion__
#define __local_mem__
#define __VEC_SCOPE__ if (::wbsim::reg::Scope wb_scope; true)

namespace AscendC {

constexpr uint32_t VECTOR_REG_WIDTH = wbsim::reg::kBytes, VECTOR_REG_WIDTH_2XVL = 2 * VECTOR_REG_WIDTH;
WB_INLINE constexpr uint32_t GetVecLen() { return VECTOR_REG_WIDTH; }

template <auto kFunction, class... Arguments>
WB_INLINE auto asc_vf_call(Arguments&&... arguments) -> decltype(kFunction(arguments...)) {
    __VEC_SCOPE__ return kFunction(arguments...);
}
template <auto kFunction, class... Arguments>
WB_INLINE auto VF_CALL(Arguments&&... arguments) -> decltype(kFunction(arguments...)) {
    return asc_vf_call<kFunction>(arguments...);
}

// AR counts the bytes that Squeeze has kept.
template <SpecialPurposeReg>
WB_INLINE int64_t GetSpr(WB_SITE) {
    return int64_t(wbsim::read_register(wbsim::Register::kSqueezed, site));
}
template <SpecialPurposeReg>
WB_INLINE void ClearSpr(WB_SITE) {
    wbsim::reg::clear_squeezed(site);
}

namespace Reg {

using AscendC::ClearSpr;
using AscendC::GetSpr;

template <class T = DefaultType, class U>
WB_INLINE void Load(U& dst, T* from, WB_SITE) {
    UnalignReg carry;
    LoadUnAlignPre(carry, from, {}, site);
    LoadUnAlign(dst, carry, from, site);
}
template <class T = DefaultType, class U>
WB_INLINE void Store(T* to, U& src, uint32_t count = U::REG_NUM * VECTOR_REG_WIDTH / sizeof(T), WB_SITE) {
    UnalignReg carry;
    StoreUnAlign(to, src, carry, count, site);
    StoreUnAlignPost(to, carry, 0, site);
}

// Scalar loads and stores inside a vector function count with the others of their direction.
template <MemType kEarlier, MemType kLater>
WB_INLINE void LocalMemBar(WB_SITE) {
    constexpr unsigned kLoads = wbsim::reg::kLoads, kStores = wbsim::reg::kStores;
    constexpr unsigned kTraffic[] = {kStores, kLoads, kStores, kLoads, kLoads | kStores, kLoads | kStores};
    wbsim::reg::memory_barrier(kTraffic[int(kEarlier)], kTraffic[int(kLater)], site);
}

}  // namespace Reg
}  // namespace AscendC

using AscendC::asc_vf_call;
