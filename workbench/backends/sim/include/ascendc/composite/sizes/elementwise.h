// The scratch of elementwise calls, as Huawei's Get...MaxMinTmpSize gives it. Kernels and hosts both read this file.
#pragma once

#include <stdint.h>

namespace wbsim::sizes {

constexpr uint32_t least_of(uint32_t a, uint32_t b) { return a < b ? a : b; }
constexpr uint32_t most_of(uint32_t a, uint32_t b) { return a < b ? b : a; }
constexpr uint32_t divide_up(uint32_t n, uint32_t unit) { return (n + unit - 1) / unit; }
constexpr uint32_t round_up(uint32_t n, uint32_t unit) { return divide_up(n, unit) * unit; }

// How many copies of its source a call wants, for 32-bit and for 16-bit elements. The least is that many repeats.
struct Copies {
    uint32_t wide, narrow, wide_if_reused = wide;

    constexpr uint32_t of(uint32_t element_bytes, bool reuses_source = false) const {
        return element_bytes != 4 ? narrow : reuses_source ? wide_if_reused : wide;
    }
    constexpr uint32_t least_bytes(uint32_t element_bytes, bool reuses_source = false) const {
        return 256 * of(element_bytes, reuses_source);
    }
};

constexpr Copies kAcos{2, 6}, kAcosh{1, 2}, kAsin{2, 6}, kAsinh{3, 3}, kAtan{5, 12}, kAtanh{1, 4}, kAxpy{0, 4},
    kCeil{1, 2}, kCos{3, 8, 2}, kCosh{2, 6}, kDigamma{7, 16, 6}, kErf{3, 8}, kErfc{7, 16}, kExp{3, 4, 2}, kFloor{0, 2},
    kFmod{1, 8}, kFrac{0, 4}, kGeGLU{0, 4}, kGelu{3, 3}, kLgamma{8, 26, 7}, kLog{0, 0}, kLog2{0, 1}, kLog10{0, 0},
    kReGlu{1, 6}, kRound{0, 1}, kSigmoid{1, 1}, kSign{3, 3}, kSin{3, 8, 2}, kSinh{1, 4}, kSwiGLU{0, 6}, kTan{4, 10},
    kTanh{1, 4}, kTrunc{1, 2}, kXor{1, 1};

// Power's planes of 32-bit values. For reals, one more repeat holds its constants.
constexpr uint32_t power_planes(bool is_integer, uint32_t element_bytes, bool has_scalar) {
    return element_bytes == 2 ? 7 : (is_integer ? 6 : 4) + has_scalar;
}

}  // namespace wbsim::sizes
