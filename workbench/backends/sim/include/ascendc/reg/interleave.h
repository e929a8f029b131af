// The 950's Interleave and DeInterleave of tensors. Each half of the work is a loop over registers.
#pragma once

#include "ascendc/reg/tensor_loop.h"

namespace wbsim::reg {

// `count` elements of dst, taken in turn from a and b. Those may start inside a block.
template <class T>
WB_INLINE void interleave(T* dst, T* a, T* b, uint32_t count, Site site) {
    RegTensor<T> x, y, parts[2];
    UnalignReg carry_of_a, carry_of_b;
    LoadUnAlignPre(carry_of_a, a, {}, site), LoadUnAlignPre(carry_of_b, b, {}, site);
    for (uint32_t left = count; left;) {
        LoadUnAlign(x, carry_of_a, a, kLanesOf<T>, site), LoadUnAlign(y, carry_of_b, b, kLanesOf<T>, site);
        AscendC::Reg::Interleave(parts[0], parts[1], x, y, site);
        for (uint32_t part = 0; part < 2 && left; ++part, dst += kLanesOf<T>)
            StoreAlign(dst, parts[part], UpdateMask<T>(left, site), site);
    }
}

// `count` elements each of even and odd, which may start inside a block.
template <class T>
WB_INLINE void deinterleave(T* even, T* odd, T* src, uint32_t count, Site site) {
    RegTensor<T> x, y, evens, odds;
    UnalignReg carry_of_even, carry_of_odd;
    for (uint32_t done = 0; done < count; done += kLanesOf<T>) {
        const uint32_t lanes = count - done < kLanesOf<T> ? count - done : kLanesOf<T>;
        LoadAlign(x, src + 2 * done, {}, site), LoadAlign(y, src + 2 * done + kLanesOf<T>, {}, site);
        AscendC::Reg::DeInterleave(evens, odds, x, y, site);
        StoreUnAlign(even, evens, carry_of_even, lanes, site), StoreUnAlign(odd, odds, carry_of_odd, lanes, site);
    }
    StoreUnAlignPost(even, carry_of_even, 0, site), StoreUnAlignPost(odd, carry_of_odd, 0, site);
}

WB_INLINE void require_even(int32_t count, Site site) {
    if (count % 2) report_parameter("Interleave and DeInterleave take an even count", site);
}

template <class T>
WB_INLINE T* first_of(const AscendC::LocalTensor<T>& tensor) {
    return (T*)tensor.GetPhyAddr();
}

}  // namespace wbsim::reg

namespace AscendC {

template <class T>
inline void Interleave(const LocalTensor<T>& first, const LocalTensor<T>& second, const LocalTensor<T>& a,
                       const LocalTensor<T>& b, int32_t count, WB_SITE) {
    using namespace wbsim::reg;
    const wbsim::Composite composite(site);
    require_even(count, site);
    const Scope scope;
    interleave(first_of(first), first_of(a), first_of(b), count, site);
    interleave(first_of(second), first_of(a) + count / 2, first_of(b) + count / 2, count, site);
}

template <class T>
inline void DeInterleave(const LocalTensor<T>& even, const LocalTensor<T>& odd, const LocalTensor<T>& first,
                         const LocalTensor<T>& second, int32_t count, WB_SITE) {
    using namespace wbsim::reg;
    const wbsim::Composite composite(site);
    require_even(count, site);
    const Scope scope;
    deinterleave(first_of(even), first_of(odd), first_of(first), count / 2, site);
    deinterleave(first_of(even) + count / 2, first_of(odd) + count / 2, first_of(second), count / 2, site);
}

template <class T>
inline void DeInterleave(const LocalTensor<T>& even, const LocalTensor<T>& odd, const LocalTensor<T>& src,
                         int32_t count, WB_SITE) {
    using namespace wbsim::reg;
    const wbsim::Composite composite(site);
    require_even(count, site);
    const Scope scope;
    deinterleave(first_of(even), first_of(odd), first_of(src), count / 2, site);
}

}  // namespace AscendC
