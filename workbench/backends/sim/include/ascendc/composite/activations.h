// Activations of the form x / (1 + e^t), where t follows from x.
#pragma once

#include "ascendc/composite/passes.h"

namespace wbsim::steps {

using namespace AscendC;

// `highPerformance` trades the division for the approximate reciprocal, as on the device.
template <bool kIsFast, class T>
inline void gate(const LocalTensor<T>& y, const LocalTensor<T>& x, const LocalTensor<T>& t, int32_t n) {
    Exp(t, t, n);
    Adds(t, t, T(1), n);
    if constexpr (kIsFast) {
        Reciprocal(t, t, n);
        Mul(y, x, t, n);
    } else {
        Div(y, x, t, n);
    }
}

// Gelu is the tanh approximation, with t = -sqrt(8 / pi) (x + 0.044715 x^3). FasterGelu has t = -1.702 x.
template <bool kIsCubic, bool kIsFast, class T>
inline void gelu_pass(const LocalTensor<T>& y, const LocalTensor<T>& x, const Pass& pass) {
    const LocalTensor<T> t = pass[0].ReinterpretCast<T>();
    const int32_t n = pass.count;
    if constexpr (kIsCubic) {
        Mul(t, x, x, n);
        Mul(t, t, x, n);
        Muls(t, t, T(0.044715f), n);
        Add(t, t, x, n);
    }
    Muls(t, kIsCubic ? t : x, T(kIsCubic ? -1.5957691f : -1.702f), n);
    gate<kIsFast>(y, x, t, n);
}

// Halves are widened only for `highPrecision`.
template <bool kIsCubic, bool kIsWidened, bool kIsFast, class T>
inline void gelu(const LocalTensor<T>& dst, const LocalTensor<T>& src, LocalSpan tmp, uint32_t count, Site site) {
    static_assert(is_in<T>(kReals), "this call takes half or float");
    if constexpr (kIsWidened) {
        apply({gelu_pass<kIsCubic, kIsFast, float>, 1, 768, 768, true}, dst, src, tmp, count, site);
    } else {
        in_passes<T>(dst, src, {}, tmp, count, {768, 1, true}, site, [&](const Pass& pass, uint32_t done) {
            gelu_pass<kIsCubic, kIsFast>(dst[done], src[done], pass);
        });
    }
}

}  // namespace wbsim::steps

#define WB_GELU(Name, is_cubic)                                                                                \
    template <class T, bool kHighPrecision = false, bool kHighPerformance = false>                             \
    WB_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& tmp, \
                        uint32_t count, WB_SITE) {                                                             \
        wbsim::steps::gelu<is_cubic, kHighPrecision, kHighPerformance>(dst, src, tmp, count, site);            \
    }                                                                                                          \
    template <class T, bool kHighPrecision = false, bool kHighPerformance = false>                             \
    WB_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count, WB_SITE) {       \
        Name<T, kHighPrecision, kHighPerformance>(dst, src, wbsim::hidden_tmp(), count, site);                 \
    }

namespace AscendC {

WB_GELU(Gelu, true)
WB_GELU(FasterGelu, false)

// These two work in dst, so they need no scratch and cannot be done in place.
template <class T, bool kIsReuseSource = false>
inline void Swish(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count, T beta, WB_SITE) {
    static_assert(wbsim::is_in<T>(wbsim::kReals), "this call takes half or float");
    wbsim::in_passes<T>(dst, src, {}, {}, count, {0, 0, false}, site, [&](const wbsim::Pass& pass, uint32_t) {
        Muls(dst, src, T(-float(beta)), pass.count);
        wbsim::steps::gate<false>(dst, src, dst, pass.count);
    });
}
template <class T, bool kIsReuseSource = false>
WB_INLINE void Silu(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count, WB_SITE) {
    Swish(dst, src, count, T(1), site);
}

}  // namespace AscendC
