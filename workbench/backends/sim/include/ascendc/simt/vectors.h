// Short vectors, such as float4 and half2.
#pragma once

#include "ascendc/kernel_macros.h"
#include "ascendc/small_types.h"
#include "wbsim/simt.h"

// A template, so that it gives way to a function of the same name in the C library or in the kernel.
#define WB_YIELDING         \
    template <class = void> \
    WB_INLINE

#define WB_VECTORS(name, T)                                                         \
    using name##2 = T __attribute__((ext_vector_type(2)));                          \
    using name##3 = T __attribute__((ext_vector_type(3)));                          \
    using name##4 = T __attribute__((ext_vector_type(4)));                          \
    WB_YIELDING name##2 make_##name##2(T x, T y) { return name##2 {x, y}; }         \
    WB_YIELDING name##3 make_##name##3(T x, T y, T z) { return name##3 {x, y, z}; } \
    WB_YIELDING name##4 make_##name##4(T x, T y, T z, T w) { return name##4 {x, y, z, w}; }
WB_VECTORS(char, signed char)
WB_VECTORS(uchar, unsigned char)
WB_VECTORS(short, short)
WB_VECTORS(ushort, unsigned short)
WB_VECTORS(int, int)
WB_VECTORS(uint, unsigned)
WB_VECTORS(long, int)  // of 32 bits, in the guide's table of built-in types
WB_VECTORS(ulong, unsigned)
WB_VECTORS(longlong, long long)
WB_VECTORS(ulonglong, unsigned long long)
WB_VECTORS(float, float)
#undef WB_VECTORS

using uint = unsigned;
using ushort = unsigned short;

namespace wbsim::simt {

template <class T>
struct alignas(2 * sizeof(T)) Pair {
    T x, y;

    Pair() = default;
    WB_INLINE constexpr Pair(T first, T second = T(0)) : x(first), y(second) {}
    // Behind a volatile pointer it moves as one word. As templates, these leave the type trivial to copy.
    template <class Same, class = std::enable_if_t<std::is_same_v<Same, volatile Pair> ||
                                                   std::is_same_v<Same, const volatile Pair>>>
    WB_INLINE Pair(Same& other) : Pair(from_bits<Pair>(*reinterpret_cast<const volatile Word*>(&other))) {}
    template <class Same, class = std::enable_if_t<std::is_same_v<Same, volatile Pair> ||
                                                   std::is_same_v<Same, const volatile Pair>>>
    WB_INLINE void operator=(Same& other) {
        *this = Pair(other);
    }
    template <class Same, class = std::enable_if_t<std::is_same_v<std::decay_t<Same>, Pair>>>
    WB_INLINE void operator=(const Same& other) volatile {
        *reinterpret_cast<volatile Word*>(this) = Word(bits_of(Pair(other)));
    }

  private:
    using Word = std::conditional_t<sizeof(T) == 2, uint32_t, uint16_t>;
};

}  // namespace wbsim::simt

#ifdef WB_STRICT
using half2 = half __attribute__((ext_vector_type(2)));
using bfloat16x2_t = bfloat16_t __attribute__((ext_vector_type(2)));
#else
using half2 = wbsim::simt::Pair<half>;
using bfloat16x2_t = wbsim::simt::Pair<bfloat16_t>;
#endif
using hifloat8x2_t = wbsim::simt::Pair<hifloat8_t>;
using float8_e4m3x2_t = wbsim::simt::Pair<float8_e4m3_t>;
using float8_e5m2x2_t = wbsim::simt::Pair<float8_e5m2_t>;

namespace wbsim::simt {

template <class T>
constexpr bool kIsHalf = std::is_same_v<T, half> || std::is_same_v<T, bfloat16_t>;
template <class T>
constexpr bool kIsHalfPair = std::is_same_v<T, half2> || std::is_same_v<T, bfloat16x2_t>;
template <class T, class Result = T>
using IfHalf = std::enable_if_t<kIsHalf<T>, Result>;
template <class T, class Result = T>
using IfHalfPair = std::enable_if_t<kIsHalfPair<T>, Result>;
template <class T>
using ElementOf = std::conditional_t<std::is_same_v<T, half2>, half,
                                     std::conditional_t<std::is_same_v<T, bfloat16x2_t>, bfloat16_t, T>>;

// What a pointer points to, without its qualifiers.
template <class T>
struct Unqualified : std::remove_cv<T> {};
#ifdef WB_STRICT
template <class T>
struct Unqualified<__gm__ T> : std::remove_cv<T> {};
#endif
template <class T>
using Bare = typename Unqualified<T>::type;

// A function of floats, on one number or on both of a pair. The result is rounded once.
template <class T, class Function, class... Others>
WB_INLINE T in_float(Function function, T first, Others... others) {
    if constexpr (kIsHalfPair<T>) {
        return T{in_float<ElementOf<T>>(function, first.x, others.x...),
                 in_float<ElementOf<T>>(function, first.y, others.y...)};
    } else {
        static_assert(kIsHalf<T> || std::is_same_v<T, float>, "this takes float, half or bfloat16_t");
        return T(function(float(first), float(others)...));
    }
}

}  // namespace wbsim::simt

#ifndef WB_STRICT
// Threads have arithmetic on 16-bit floats, which rounds at each step.
#define WB_OPERATOR(symbol)                                                                               \
    template <class T>                                                                                    \
    WB_INLINE constexpr simt::IfHalf<T> operator symbol(T a, T b) {                                       \
        return T(float(a) symbol float(b));                                                               \
    }                                                                                                     \
    template <class T, class Other>                                                                       \
    WB_INLINE constexpr simt::IfHalf<std::remove_volatile_t<T>, void> operator symbol##=(T& a, Other b) { \
        a = std::remove_volatile_t<T>(float(a) symbol float(b));                                          \
    }                                                                                                     \
    template <class T>                                                                                    \
    WB_INLINE constexpr simt::IfHalfPair<T> operator symbol(T a, T b) {                                   \
        return {a.x symbol b.x, a.y symbol b.y};                                                          \
    }                                                                                                     \
    template <class T>                                                                                    \
    WB_INLINE constexpr simt::IfHalfPair<T, T&> operator symbol##=(T& a, T b) {                           \
        return a = a symbol b;                                                                            \
    }
namespace wbsim {

WB_OPERATOR(+)
WB_OPERATOR(-)
WB_OPERATOR(*)
WB_OPERATOR(/)

template <class T>
WB_INLINE constexpr simt::IfHalf<T> operator-(T a) {
    return a.bits ^= 0x8000, a;
}
template <class T>
WB_INLINE constexpr simt::IfHalfPair<T> operator-(T a) {
    return {-a.x, -a.y};
}

}  // namespace wbsim
#undef WB_OPERATOR
#endif
