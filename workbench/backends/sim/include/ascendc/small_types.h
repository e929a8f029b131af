// The 950's further element types. Scalar code can only move the floats of 8 and 4 bits.
#pragma once

#include "ascendc/types.h"
#include "wbsim/reg.h"

namespace wbsim {

template <reg::Element kElement>
struct Byte {
    uint8_t bits;

    Byte() = default;
    // Kernels write `T(0)` and `{0}` for any type. As on the device, another number is not converted.
    WB_INLINE constexpr Byte(int given) : bits(uint8_t(given)) {}
};

}  // namespace wbsim

using hifloat8_t = wbsim::Byte<wbsim::reg::Element::kHif8>;
using float8_e4m3_t = wbsim::Byte<wbsim::reg::Element::kE4m3>;
using float8_e5m2_t = wbsim::Byte<wbsim::reg::Element::kE5m2>;
using float8_e8m0_t = wbsim::Byte<wbsim::reg::Element::kE8m0>;
using float4_e2m1x2_t = wbsim::Byte<wbsim::reg::Element::kE2m1>;
using float4_e1m2x2_t = wbsim::Byte<wbsim::reg::Element::kE1m2>;
using int4x2_t = wbsim::Byte<wbsim::reg::Element::kI4>;
using fp8_e4m3fn_t = float8_e4m3_t;
using fp8_e5m2_t = float8_e5m2_t;
using fp8_e8m0_t = float8_e8m0_t;
using fp4x2_e2m1_t = float4_e2m1x2_t;
using fp4x2_e1m2_t = float4_e1m2x2_t;

namespace AscendC {

using ::fp4x2_e1m2_t, ::fp4x2_e2m1_t, ::fp8_e4m3fn_t, ::fp8_e5m2_t, ::fp8_e8m0_t, ::hifloat8_t, ::int4x2_t;

template <class T>
struct Complex {
    using EleType = T;

    T real = T(0), imag = T(0);

    Complex() = default;
    WB_INLINE Complex(T real_part, T imaginary_part) : real(real_part), imag(imaginary_part) {}
    template <class Number, class = std::enable_if_t<std::is_convertible_v<Number, float>>>
    WB_INLINE Complex(Number number) : real(T(number)) {}
    WB_INLINE bool operator==(const Complex& other) const { return real == other.real && imag == other.imag; }
};
using complex32 = Complex<half>;
using complex64 = Complex<float>;

}  // namespace AscendC

using AscendC::complex32;
using AscendC::complex64;

namespace wbsim::reg {

// Any other type is just bits.
template <class T>
constexpr Element kElement = kType<T> < Type::kOther ? Element(kType<T>) : Element(2 * __builtin_ctz(sizeof(T)));
template <Element kSmall>
inline constexpr Element kElement<Byte<kSmall>> = kSmall;
template <>
inline constexpr Element kElement<complex32> = Element::kComplex32;
template <>
inline constexpr Element kElement<complex64> = Element::kComplex64;

}  // namespace wbsim::reg
