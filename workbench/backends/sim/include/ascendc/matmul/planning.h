// How deep a tiling goes in L1. Host code reads this file too, so that its tiler and a constant tiling agree.
#pragma once

#include <stdint.h>

namespace wbsim::matmul {

// `t` has its single shape and its base block. Two packets of each input where they fit, and one where it is all that
// a core needs. Returns the bytes that this takes.
template <class Tiling>
constexpr int64_t choose_depths(Tiling& t, int64_t input_bits, int64_t room_bytes) {
    const int64_t a_bytes = int64_t(t.baseM) * t.baseK * input_bits / 8,
                  b_bytes = int64_t(t.baseN) * t.baseK * input_bits / 8;
    const int64_t steps = (t.singleCoreK + t.baseK - 1) / t.baseK, fitting = room_bytes / (a_bytes + b_bytes);
    const int64_t half = fitting < 2 ? 1 : fitting / 2, step = half < steps ? half : steps;
    const bool is_one_row = t.singleCoreM <= t.baseM, is_one_column = t.singleCoreN <= t.baseN;
    t.stepM = t.stepN = 1;
    t.stepKa = t.stepKb = int32_t(step);
    t.depthA1 = int32_t(fitting < 2 || (step == steps && is_one_row) ? step : 2 * step);
    t.depthB1 = int32_t(fitting < 2 || (step == steps && is_one_column) ? step : 2 * step);
    return t.depthA1 * a_bytes + t.depthB1 * b_bytes;
}

}  // namespace wbsim::matmul
