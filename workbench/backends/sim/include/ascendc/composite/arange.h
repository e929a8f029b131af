// Arange: an arithmetic progression.
#pragma once

#include "ascendc/composite/steps.h"

namespace AscendC {

// The scalar pipe writes the first block. The vector pipe adds its way to one repeat, and then to the rest. It writes
// whole blocks, and leaves the mask as its last step had it.
template <class T>
inline void Arange(wbsim::Local<T> dst, T first, T step, int32_t count, WB_SITE) {
    using namespace wbsim::steps;
    static_assert(wbsim::is_in<T>(wbsim::kNumbers), "a progression takes half, float, int16 or int32");
    const wbsim::Composite composite(site);
    constexpr int32_t kBlock = kInBlock<T>, kRepeat = kInRepeat<T>;
    if (!is_allowed(count >= 0, "the count is negative")) return;
    if (count <= kBlock) wait_for(wbsim::kV, wbsim::kS);
    for (int32_t i = 0; i < count && i < kBlock; ++i) dst.SetValue(i, T(first + step * i));
    wait_for(wbsim::kS, wbsim::kV);
    for (int32_t done = kBlock, stride; done < count; done += stride) {
        stride = done < kRepeat ? kBlock : kRepeat;
        Adds(dst[done], dst[done - stride], T(step * stride), least_of(round_up(count - done, kBlock), stride), 1, {});
    }
}

// Its older name.
template <class T>
WB_INLINE void ArithProgression(wbsim::Local<T> dst, T first, T step, int32_t count, WB_SITE) {
    Arange(dst, first, step, count, site);
}

}  // namespace AscendC
