// Votes, shuffles and reductions among the lanes of a warp that reach a call together.
#pragma once

#include "ascendc/simt/threads.h"

namespace wbsim::simt {

// As among the device's overloads, a narrow integer widens to int.
template <class T>
using Promoted = std::conditional_t<std::is_integral_v<T> && sizeof(T) < 4, int32_t, T>;

template <Exchange kKind, class T>
WB_INLINE T shuffled(T value, int32_t operand, int32_t width, Site site) {
    return from_bits<T>(exchange(kKind, Type::kOther, bits_of(value), operand, width, site));
}

template <Exchange kKind, class T>
WB_INLINE T reduced(T value, Site site) {
    static_assert(is_in<T>(kTypes<int32_t, uint32_t, float, half>), "a warp reduces int32, uint32, float or half");
    return from_bits<T>(exchange(kKind, kType<T>, bits_of(value), 0, kLanes, site));
}

}  // namespace wbsim::simt

WB_INLINE uint32_t asc_ballot(int32_t predicate, WB_SITE) {
    return wbsim::simt::shuffled<wbsim::simt::Exchange::kBallot>(uint32_t(predicate), 0, warpSize, site);
}
WB_INLINE uint32_t asc_activemask(WB_SITE) {
    return wbsim::simt::shuffled<wbsim::simt::Exchange::kActive>(0u, 0, warpSize, site);
}
WB_INLINE int32_t asc_any(int32_t predicate, WB_SITE) { return asc_ballot(predicate, site) != 0; }
WB_INLINE int32_t asc_all(int32_t predicate, WB_SITE) { return asc_ballot(!predicate, site) == 0; }

#define WB_SHUFFLE(name, kind)                                                         \
    template <class T>                                                                 \
    WB_INLINE auto name(T value, int32_t operand, int32_t width = warpSize, WB_SITE) { \
        using namespace wbsim::simt;                                                   \
        return shuffled<Exchange::kind>(Promoted<T>(value), operand, width, site);     \
    }
#define WB_REDUCTION(name, kind)                                  \
    template <class T>                                            \
    WB_INLINE auto name(T value, WB_SITE) {                       \
        using namespace wbsim::simt;                              \
        return reduced<Exchange::kind>(Promoted<T>(value), site); \
    }
WB_SHUFFLE(asc_shfl, kIndex)
WB_SHUFFLE(asc_shfl_up, kUp)
WB_SHUFFLE(asc_shfl_down, kDown)
WB_SHUFFLE(asc_shfl_xor, kXor)
WB_SHUFFLE(__shfl, kIndex)
WB_SHUFFLE(__shfl_up, kUp)
WB_SHUFFLE(__shfl_down, kDown)
WB_SHUFFLE(__shfl_xor, kXor)
WB_REDUCTION(asc_reduce_add, kAdd)
WB_REDUCTION(asc_reduce_max, kMax)
WB_REDUCTION(asc_reduce_min, kMin)

WB_YIELDING int32_t laneid() { return int32_t(wbsim::simt::thread_number() % warpSize); }
WB_YIELDING int32_t lanemask_eq() { return int32_t(1u << laneid()); }
WB_YIELDING int32_t lanemask_lt() { return int32_t((1u << laneid()) - 1); }
WB_YIELDING int32_t lanemask_le() { return lanemask_lt() | lanemask_eq(); }
WB_YIELDING int32_t lanemask_gt() { return ~lanemask_le(); }
WB_YIELDING int32_t lanemask_ge() { return ~lanemask_lt(); }

namespace AscendC::Simt {

WB_INLINE int32_t WarpAllSync(int32_t predicate, WB_SITE) { return asc_all(predicate, site); }
WB_INLINE int32_t WarpAnySync(int32_t predicate, WB_SITE) { return asc_any(predicate, site); }
WB_INLINE uint32_t WarpBallotSync(int32_t predicate, WB_SITE) { return asc_ballot(predicate, site); }
WB_INLINE uint32_t WarpActiveMask(WB_SITE) { return asc_activemask(site); }
// Whether all the lanes agree.
WB_INLINE int32_t Uni(int32_t predicate, WB_SITE) { return asc_all(predicate, site) | !asc_any(predicate, site); }
WB_SHUFFLE(WarpShflSync, kIndex)
WB_SHUFFLE(WarpShflUpSync, kUp)
WB_SHUFFLE(WarpShflDownSync, kDown)
WB_SHUFFLE(WarpShflXorSync, kXor)
WB_REDUCTION(WarpReduceAddSync, kAdd)
WB_REDUCTION(WarpReduceMaxSync, kMax)
WB_REDUCTION(WarpReduceMinSync, kMin)

}  // namespace AscendC::Simt

#undef WB_SHUFFLE
#undef WB_REDUCTION
