// Sigmoid, Swish, the Gelus and the gated linear units. Most are x / (1 + e^t), where t follows from x.
#pragma once

#include "ascendc/composite/passes.h"

namespace wbsim::steps {

// `highPerformance` trades the division for the approximate reciprocal, which replaces the divisor.
template <bool kIsFast, class T>
inline void quotient(Local<T> y, Local<T> top, Local<T> bottom, int32_t n) {
    if constexpr (kIsFast) {
        Reciprocal(bottom, bottom, n);
        Mul(y, top, bottom, n);
    } else {
        Div(y, top, bottom, n);
    }
}

// t = 1 + e^(scale x)
template <class T>
inline void gate(Local<T> t, Local<T> x, float scale, int32_t n) {
    Muls(t, x, T(scale), n);
    Exp(t, t, n);
    Adds(t, t, T(1), n);
}

// The device works in the tensor's own type here, so a half result saturates where e^-x overflows.
template <class T>
inline void sigmoid(Local<T> dst, Local<T> src, LocalSpan tmp, uint32_t count, Site site) {
    static_assert(is_in<T>(kReals), "Sigmoid takes half or float");
    const Needs needs{kSigmoid.least_bytes(sizeof(T)), sizeof(T), kMayBeInPlace, kInBlock<T>};
    in_passes(dst, src, {}, tmp, count, needs, site, [&](const Pass& pass, uint32_t done) {
        gate(dst[done], src[done], -1, pass.count);
        pass.inverse(dst[done], 1, dst[done], pass.plane<T>(0));
    });
}

// The tanh approximation. With t = sqrt(8 / pi) (x + 0.044715 x^3), it is x e^min(t, 0) / (1 + e^-|t|).
struct CubicGelu {
    static constexpr uint32_t kPlanes = 2;

    template <bool kIsFast, class T>
    static void steps(Local<T> y, Local<T> x, const Pass& pass) {
        const LocalTensor<T> t = pass.plane<T>(0), damping = pass.plane<T>(1);
        const int32_t n = pass.count;
        Mul(t, x, x, n);
        Mul(t, t, x, n);
        Muls(t, t, T(0.044715f), n);
        Add(t, t, x, n);
        Muls(t, t, T(1.59576912f), n);
        Mins(damping, t, T(0), n);
        Exp(damping, damping, n);
        Abs(t, t, n);
        gate(t, t, -1, n);
        quotient<kIsFast>(t, x, t, n);
        Mul(y, t, damping, n);
    }
};

struct LinearGelu {
    static constexpr uint32_t kPlanes = 1;

    template <bool kIsFast, class T>
    static void steps(Local<T> y, Local<T> x, const Pass& pass) {
        gate(pass.plane<T>(0), x, -1.702f, pass.count);
        quotient<kIsFast>(y, x, pass.plane<T>(0), pass.count);
    }
};

// x (sign(x) (0.5 - 0.1444 (min(|0.7071 x|, 1.769) - 1.769)^2) + 0.5). The 1e-12 in its sign is 0 in half.
struct QuadraticGelu {
    static constexpr uint32_t kPlanes = 3;

    template <bool kIsFast, class T>
    static void steps(Local<T> y, Local<T> x, const Pass& pass) {
        const LocalTensor<T> t = pass.plane<T>(0), sign = pass.plane<T>(1), size = pass.plane<T>(2);
        const int32_t n = pass.count;
        Adds(sign, x, T(1e-12f), n);
        Abs(size, sign, n);
        quotient<kIsFast>(sign, sign, size, n);
        Muls(t, x, T(0.7071f), n);
        Abs(t, t, n);
        Mins(t, t, T(1.769f), n);
        Adds(t, t, T(-1.769f), n);
        Mul(t, t, t, n);
        pass.line(t, t, -0.1444f, 0.5f);
        Mul(t, t, sign, n);
        Adds(t, t, T(0.5f), n);
        Mul(y, x, t, n);
    }
};

// Halves are widened only for `highPrecision`.
template <class Kind, bool kIsWidened, bool kIsFast, class T>
inline void gelu(Local<T> dst, Local<T> src, LocalSpan tmp, uint32_t count, Site site) {
    static_assert(is_in<T>(kReals), "this call takes half or float");
    if constexpr (kIsWidened) {
        apply<false>({Kind::template steps<kIsFast, float>, kGelu, Kind::kPlanes, Kind::kPlanes + 1, kMayBeInPlace},
                     dst, src, tmp, count, site);
    } else {
        const Needs needs{kGelu.least_bytes(sizeof(T)), Kind::kPlanes * sizeof(T), kMayBeInPlace};
        in_passes(dst, src, {}, tmp, count, needs, site, [&](const Pass& pass, uint32_t done) {
            Kind::template steps<kIsFast, T>(dst[done], src[done], pass);
        });
    }
}

// a times an activation of b. Floats are worked in dst, and 16-bit types in float planes.
template <class T, class Activation>
inline void gated_unit(Local<T> dst, Local<T> a, Local<T> b, LocalSpan tmp, uint32_t count, Copies copies,
                       uint32_t granule, Site site, Activation activation) {
    const Needs needs{copies.least_bytes(sizeof(T)), sizeof(T) == 2 ? 2 * copies.narrow : 0, kApart, granule};
    in_passes(dst, a, b, tmp, count, needs, site, [&](const Pass& pass, uint32_t done) {
        if constexpr (sizeof(T) == 2) {
            const Floats wide = pass[0], y = pass[1];
            convert(wide, b[done], pass.count);
            activation(y, wide, pass.count);
            convert(wide, a[done], pass.count);
            Mul(y, wide, y, pass.count);
            convert(dst[done], y, pass.count, std::is_same_v<T, half> ? RoundMode::CAST_NONE : RoundMode::CAST_RINT);
        } else {
            activation(dst, b, pass.count);
            Mul(dst, a, dst, pass.count);
        }
    });
}

template <class T>
inline void gelu_unit(Local<T> dst, Local<T> a, Local<T> b, LocalSpan tmp, uint32_t count, Site site) {
    static_assert(is_in<T>(kReals), "GeGLU takes half or float");
    gated_unit(dst, a, b, tmp, count, kGeGLU, 16, site, [](const Floats& y, const Floats& x, int32_t n) {
        Mul(y, x, x, n);
        Adds(y, y, 1 / 0.044715f, n);
        Mul(y, y, x, n);
        gate(y, y, -1.59576912f * 0.044715f, n);
        Div(y, x, y, n);
    });
}

template <class T>
inline void swish_unit(Local<T> dst, Local<T> a, Local<T> b, float beta, LocalSpan tmp, uint32_t count, Site site) {
    static_assert(is_in<T>(kReals), "SwiGLU takes half or float");
    // Floats take one pass for their whole blocks, and another for the rest.
    const uint32_t rest = sizeof(T) == 4 && int32_t(count) > 8 ? count % 8 : 0, whole = count - rest;
    const auto swish = [&](const Floats& y, const Floats& x, int32_t n) {
        gate(y, x, -beta, n);
        Div(y, x, y, n);
    };
    gated_unit(dst, a, b, tmp, whole, kSwiGLU, 16, site, swish);
    if (rest) gated_unit(dst[whole], a[whole], b[whole], tmp, rest, kSwiGLU, 16, site, swish);
}

template <class T>
inline void relu_unit(Local<T> dst, Local<T> a, Local<T> b, LocalSpan tmp, uint32_t count, Site site) {
    static_assert(is_in<T>(kReals | kTypes<bfloat16_t>), "ReGlu takes half, bfloat16 or float");
    gated_unit(dst, a, b, tmp, count, kReGlu, 32, site,
               [](const Floats& y, const Floats& x, int32_t n) { Maxs(y, x, 0.f, n); });
}

}  // namespace wbsim::steps

#define WB_GELU(Name, Kind)                                                                                   \
    WB_WITH_SCRATCH_OR_NOT(                                                                                   \
        (template <class T, bool kHighPrecision = false, bool kHighPerformance = false> WB_INLINE void Name), \
        (wbsim::Local<T> dst, wbsim::Local<T> src), (uint32_t count, WB_SITE),                                \
        wbsim::steps::gelu<wbsim::steps::Kind, kHighPrecision, kHighPerformance>(dst, src, tmp, count, site))

namespace AscendC {

WB_UNARY_BY(Sigmoid, sigmoid)
WB_GELU(Gelu, CubicGelu)
WB_GELU(FasterGelu, LinearGelu)
WB_GELU(FasterGeluV2, QuadraticGelu)
WB_ELEMENTWISE(GeGLU, (wbsim::Local<T> a, wbsim::Local<T> b), a, wbsim::steps::gelu_unit(dst, a, b, tmp, count, site))
WB_ELEMENTWISE(ReGlu, (wbsim::Local<T> a, wbsim::Local<T> b), a, wbsim::steps::relu_unit(dst, a, b, tmp, count, site))
WB_ELEMENTWISE(SwiGLU, (wbsim::Local<T> a, wbsim::Local<T> b, float beta), a,
               wbsim::steps::swish_unit(dst, a, b, beta, tmp, count, site))

// These two work in dst, so they need no scratch and cannot be done in place.
template <class T, bool kIsReuseSource = false>
inline void Swish(wbsim::Local<T> dst, wbsim::Local<T> src, uint32_t count, T beta, WB_SITE) {
    using namespace wbsim::steps;
    static_assert(wbsim::is_in<T>(wbsim::kReals), "this call takes half or float");
    in_passes(dst, src, {}, {}, count, {}, site, [&](const Pass& pass, uint32_t) {
        gate(dst, src, -float(beta), pass.count);
        Div(dst, src, dst, pass.count);
    });
}
template <class T, bool kIsReuseSource = false>
WB_INLINE void Silu(wbsim::Local<T> dst, wbsim::Local<T> src, uint32_t count, WB_SITE) {
    Swish(dst, src, count, T(1), site);
}

}  // namespace AscendC
