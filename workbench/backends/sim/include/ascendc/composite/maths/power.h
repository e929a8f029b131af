// Power, of tensors and scalars.
#pragma once

#include "ascendc/composite/passes.h"
#include "ascendc/composite/whole_reduce.h"

namespace wbsim::steps {

// e^(b ln |a|), then put right for the cases of C's pow. Uses planes 0 to 3.
inline void power_of(const Floats& y, const Floats& a, const Floats& b, const Pass& pass) {
    const Floats sign = pass[0], t = pass[1], size = pass[2];
    const Bytes kept = pass.bits(3, 0), other = pass.bits(3, 1), is_whole = pass.bits(3, 2);
    const int32_t n = pass.count;
    const auto test = [&](const Bytes& bits, const Floats& x, CMPMODE mode, float bound) {
        return CompareScalar(bits, x, bound, mode, n), bits;
    };
    const auto size_of_exponent = [&] { return Abs(size, b, n), size; };
    Abs(y, a, n);
    Ln(y, y, n);
    Mul(y, y, b, n);
    Exp(y, y, n);

    // A base with its sign bit set and a whole exponent give the factor 1 - 2 (b mod 2).
    pass.round(sign, size_of_exponent(), RoundMode::CAST_RINT);
    Muls(t, sign, 0.5f, n);
    pass.round(t, t, RoundMode::CAST_FLOOR);
    Muls(t, t, 2.f, n);
    Sub(sign, sign, t, n);
    pass.line(sign, sign, -2, 1);
    pass.round(sign, sign, RoundMode::CAST_RINT);
    pass.round(t, size_of_exponent(), RoundMode::CAST_RINT);
    Sub(t, size, t, n);
    Abs(t, t, n);
    test(is_whole, t, CMPMODE::LT, 1e-8f);
    ShiftRight(t.ReinterpretCast<uint32_t>(), a.ReinterpretCast<uint32_t>(), 31u, n);
    CompareScalar(kept, t.ReinterpretCast<int32_t>(), 1, CMPMODE::EQ, n);
    pass.both(kept, kept, is_whole);
    pass.keep_where(sign, kept, sign, 1);
    Mul(y, y, sign, n);

    // a^0, 1^b and (-1)^inf are 1.
    test(kept, size_of_exponent(), CMPMODE::NE, kInfinity);
    pass.either(kept, kept, test(other, a, CMPMODE::NE, -1));
    pass.both(kept, kept, test(other, a, CMPMODE::NE, 1));
    pass.both(kept, kept, test(other, size, CMPMODE::NE, 0));
    pass.keep_where(y, kept, y, 1);

    // A finite negative base has no real power but a whole or an infinite one.
    pass.either(kept, is_whole, test(other, size_of_exponent(), CMPMODE::EQ, kInfinity));
    pass.either(kept, kept, test(other, a, CMPMODE::GE, 0));
    pass.either(kept, kept, test(other, a, CMPMODE::EQ, -kInfinity));
    pass.keep_where(y, kept, y, kNan);
}

// Squares up to the exponent's highest bit, then multiplies once for each unit left. The scalar pipe waits in each
// round to learn if any lane has more to do, so the time depends on the exponents. Uses planes 0 to 5.
inline void power_of(Local<int32_t> y, Local<int32_t> a, Local<int32_t> b, const Pass& pass) {
    using Integers = LocalTensor<int32_t>;
    const Integers left = pass.plane<int32_t>(0), size = pass.plane<int32_t>(1), reached = pass.plane<int32_t>(2),
                   t = pass.plane<int32_t>(3), u = pass.plane<int32_t>(4);
    const Bytes is_negative = pass.bits(5, 0), is_done = pass.bits(5, 1);
    const Floats real = pass[3], total(pass.bits(5, 2).span);
    const int32_t n = pass.count;
    const auto choose = [&](LocalSpan result, const Bytes& bits, LocalSpan where_set, LocalSpan elsewhere) {
        Select(Floats(result), bits, Floats(where_set), Floats(elsewhere), SELMODE::VSEL_TENSOR_TENSOR_MODE, n);
    };
    const auto mark_zeros = [&](const Integers& x) { CompareScalar(is_done, x, 0, CMPMODE::EQ, n); };
    const auto has_more = [&](const Integers& x) {
        mark_zeros(x);
        convert(real, x, n);
        ReduceSum(total, real, pass[4], n);
        return total.GetValue(0) != 0;
    };
    const auto advance = [&](const Integers& factor) {
        Mul(t, y, factor, n);
        choose(y, is_done, y, t);
        choose(reached, is_done, reached, u);
    };
    convert(real, b, n);
    CompareScalar(is_negative, real, 0.f, CMPMODE::LT, n);
    Muls(t, b, -1, n);
    choose(left, is_negative, t, b);
    Muls(size, left, 1, n);
    mark_zeros(size);
    Duplicate(reached, 0, n);
    Duplicate(u, 1, n);
    choose(reached, is_done, reached, u);
    choose(y, is_done, u, a);
    const LocalTensor<uint32_t> bits_left(left.span);  // unsigned, so that the shifts end
    for (ShiftRight(bits_left, bits_left, 1u, n); has_more(left); ShiftRight(bits_left, bits_left, 1u, n)) {
        Muls(u, reached, 2, n);
        advance(y);
    }
    for (Sub(reached, size, reached, n); has_more(reached); advance(a)) Adds(u, reached, -1, n);

    // A negative exponent gives trunc(1 / y), and 0 for a y of 0.
    mark_zeros(y);
    convert(pass[1], y, n);
    pass.inverse(pass[1], 1, pass[1], pass[0]);
    convert(t, pass[1], n, RoundMode::CAST_TRUNC);
    choose(y, is_negative, t, y);
    Duplicate(u, 0, n);
    choose(y, is_done, u, y);
}

template <class T, class A, class B>
inline void power(Local<T> dst, const A& a, const B& b, LocalSpan tmp, uint32_t count, Site site) {
    static_assert(is_in<T>(kReals | kTypes<int32_t>), "Power takes half, float or int32");
    using Wide = std::conditional_t<sizeof(T) == 2, float, T>;
    constexpr uint32_t kPlanes = power_planes(std::is_integral_v<T>, sizeof(T), !std::is_same_v<A, B>);
    constexpr uint32_t kReserved = std::is_integral_v<T> ? 0 : 256;
    const auto tensor_of = [](const auto& operand) {
        if constexpr (std::is_convertible_v<decltype(operand), LocalSpan>)
            return operand;
        else
            return LocalTensor<T>();
    };
    const Needs needs{256 * kPlanes + kReserved, 4 * kPlanes, kApart, 32, kReserved};
    in_passes(dst, tensor_of(a), tensor_of(b), tmp, count, needs, site, [&](const Pass& pass, uint32_t done) {
        // A scalar fills its whole plane once, however short the count.
        const auto widened = [&](const auto& operand, uint32_t index) {
            const LocalTensor<Wide> plane = pass.plane<Wide>(sizeof(T) == 2 ? index : kPlanes - 1);
            if constexpr (!std::is_convertible_v<decltype(operand), LocalSpan>) {
                if (done == 0) Duplicate(plane, Wide(operand), int32_t(pass.length));
                return plane;
            } else if constexpr (sizeof(T) == 2) {
                return convert(plane, operand[done], pass.count), plane;
            } else {
                return operand[done];
            }
        };
        const LocalTensor<Wide> base = widened(a, 4), exponent = widened(b, 5);
        if constexpr (sizeof(T) == 2) {
            power_of(pass[6], base, exponent, pass);
            convert(dst[done], pass[6], pass.count);
        } else {
            power_of(dst[done], base, exponent, pass);
        }
    });
}

}  // namespace wbsim::steps

namespace AscendC {

WB_ELEMENTWISE(Power, (wbsim::Local<T> a, wbsim::Local<T> b), a, wbsim::steps::power(dst, a, b, tmp, count, site))
WB_ELEMENTWISE(Power, (wbsim::Local<T> a, const T& b), a, wbsim::steps::power(dst, a, b, tmp, count, site))
WB_ELEMENTWISE(Power, (const T& a, wbsim::Local<T> b), b, wbsim::steps::power(dst, a, b, tmp, count, site))

}  // namespace AscendC
