// Integer functions of threads.
#pragma once

#include "ascendc/scalar.h"
#include "ascendc/simt/vectors.h"

namespace wbsim::simt {

// The unsigned word, of 32 or 64 bits, that holds an integer.
template <class T>
using Word = std::conditional_t<sizeof(T) <= 4, uint32_t, uint64_t>;

template <class T>
WB_INLINE T high_product(T a, T b) {
    static_assert(std::is_integral_v<T> && sizeof(T) >= 4, "this takes integers of 32 or 64 bits");
    if constexpr (sizeof(T) == 4) {
        return T(uint64_t(a) * uint64_t(b) >> 32);
    } else {
        return T((unsigned __int128)a * (unsigned __int128)b >> 64);
    }
}

}  // namespace wbsim::simt

WB_YIELDING int __mulhi(int a, int b) { return wbsim::simt::high_product(a, b); }
WB_YIELDING unsigned __umulhi(unsigned a, unsigned b) { return wbsim::simt::high_product(a, b); }
WB_YIELDING long long __mul64hi(long long a, long long b) { return wbsim::simt::high_product(a, b); }
WB_YIELDING unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
    return wbsim::simt::high_product(a, b);
}
WB_YIELDING long long __mul_i32toi64(int a, int b) { return (long long)a * b; }
WB_YIELDING unsigned long long __mul_i32toi64(unsigned a, unsigned b) { return (unsigned long long)a * b; }
WB_YIELDING unsigned __umul24(unsigned a, unsigned b) { return (a & 0xffffff) * (b & 0xffffff); }
WB_YIELDING int __mul24(int a, int b) { return (int(unsigned(a) << 8) >> 8) * (int(unsigned(b) << 8) >> 8); }
WB_YIELDING unsigned __sad(int a, int b, unsigned c) { return unsigned(a < b ? b - a : a - b) + c; }
WB_YIELDING unsigned __usad(unsigned a, unsigned b, unsigned c) { return (a < b ? b - a : a - b) + c; }
WB_YIELDING int __hadd(int a, int b) { return (a & b) + ((a ^ b) >> 1); }
WB_YIELDING int __rhadd(int a, int b) { return (a | b) - ((a ^ b) >> 1); }
WB_YIELDING unsigned __uhadd(unsigned a, unsigned b) { return (a & b) + ((a ^ b) >> 1); }
WB_YIELDING unsigned __urhadd(unsigned a, unsigned b) { return (a | b) - ((a ^ b) >> 1); }

template <class T>
WB_INLINE auto __brev(T value) {
    return wbsim::simt::Word<T>(sizeof(T) <= 4 ? __builtin_bitreverse32(value) : __builtin_bitreverse64(value));
}
template <class T>
WB_INLINE int __clz(T value) {
    return __builtin_clzg(wbsim::simt::Word<T>(value), int(8 * sizeof(wbsim::simt::Word<T>)));
}
template <class T>
WB_INLINE int __ffs(T value) {
    return __builtin_ffsll(int64_t(value));
}
template <class T>
WB_INLINE int __popc(T value) {
    return __builtin_popcountg(wbsim::simt::Word<T>(value));
}
// Each of the selector's four low digits picks one of the eight bytes.
WB_YIELDING unsigned __byte_perm(unsigned low, unsigned high, unsigned selector) {
    unsigned result = 0;
    for (int byte = 0; byte < 4; ++byte)
        result |= unsigned((uint64_t(high) << 32 | low) >> 8 * (selector >> 4 * byte & 7) & 255) << 8 * byte;
    return result;
}

WB_YIELDING long labs(long value) { return value < 0 ? -value : value; }
WB_YIELDING long long llabs(long long value) { return value < 0 ? -value : value; }
#define WB_EXTREMES(prefix, T)                                    \
    WB_YIELDING T prefix##max(T a, T b) { return a < b ? b : a; } \
    WB_YIELDING T prefix##min(T a, T b) { return b < a ? b : a; }
WB_EXTREMES(u, unsigned)
WB_EXTREMES(ll, long long)
WB_EXTREMES(ull, unsigned long long)
#undef WB_EXTREMES

namespace AscendC {

// The scalar unit works these out for Simt::UintDiv (Granlund and Montgomery, 1994).
template <class T>
WB_INLINE void GetUintDivMagicAndShift(T& magic, T& shift, T divisor) {
    static_assert(std::is_unsigned_v<T> && sizeof(T) >= 4, "GetUintDivMagicAndShift takes uint32_t or uint64_t");
    using Wide = std::conditional_t<sizeof(T) == 4, uint64_t, unsigned __int128>;
    shift = T(8 * sizeof(T) - __clz(T(divisor - 1)));
    // Kernels also ask for dimensions of 0, by which they never divide.
    magic = divisor ? T((((Wide(1) << shift) - divisor) << 8 * sizeof(T)) / divisor + 1) : 0;
}

}  // namespace AscendC

namespace AscendC::Simt {

// Division by a constant, for which the host has worked out `magic` and `shift`.
template <class T>
WB_INLINE T UintDiv(T dividend, T magic, T shift) {
    static_assert(std::is_unsigned_v<T>, "UintDiv takes uint32_t or uint64_t");
    return T(dividend + wbsim::simt::high_product(dividend, magic)) >> shift;
}
template <class T>
WB_INLINE T MulHi(T a, T b) {
    return wbsim::simt::high_product(a, b);
}
template <class T>
WB_INLINE T Brev(T value) {
    return T(__brev(value));
}
template <class T>
WB_INLINE int32_t Clz(T value) {
    return __clz(value);
}
template <class T>
WB_INLINE int32_t Ffs(T value) {
    return __ffs(value);
}
template <class T>
WB_INLINE int32_t Popc(T value) {
    return __popc(value);
}
template <class T>
WB_INLINE T BytePerm(T low, T high, T selector) {
    return T(__byte_perm(low, high, selector));
}

}  // namespace AscendC::Simt
