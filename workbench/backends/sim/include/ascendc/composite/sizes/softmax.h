// How the softmax calls cut their rows into passes. Kernels and hosts both read this file.
#pragma once

#include "elementwise.h"
#include "tilings.h"

namespace wbsim::sizes {

// The floats of scratch for each row of a pass. `block` is the elements in 32 B of the sums and maxima.
constexpr uint32_t softmax_row(uint32_t pitch, uint32_t block) { return block + pitch + 64; }
constexpr uint32_t flash_row(uint32_t pitch, uint32_t block) { return 4 * block + 2 * pitch; }
constexpr uint32_t flash_v2_row(uint32_t pitch, uint32_t block, bool is_half, bool is_basic) {
    if (is_basic) return block + is_half * pitch + (pitch == 1024 ? 128 : 64);
    return is_half ? 2 * block + pitch + 64 : block + 64;
}
constexpr uint32_t fractal_row(uint32_t pitch, uint32_t statistics) { return pitch + 16 * statistics; }
constexpr uint32_t flash_v3_row(uint32_t pitch, uint32_t block) { return 5 * block + 2 * pitch + 64; }
constexpr uint32_t gradient_row(uint32_t pitch, uint32_t block, bool is_front) {
    return block == 16 ? 2 * block + 3 * pitch + 64 : (is_front ? 1 : 2) * block + pitch + 64;
}

// The rows of a pass: as many as fit, in multiples of `unit` unless one pass takes them all. Basic blocks also need
// equal passes of under 256 repeats.
constexpr uint32_t rows_at_once(uint32_t fit, uint32_t rows, uint32_t pitch, bool is_basic, uint32_t unit = 8) {
    uint32_t at_once = least_of(fit, rows);
    if (is_basic && at_once > 8 && rows % 8 == 0 && pitch % 64 == 0) {
        at_once -= at_once % 8;
        while (rows % at_once) at_once -= 8;
        while (at_once * pitch >= 256 * 64) at_once /= 2;
        return at_once;
    }
    return at_once > unit && at_once < rows ? at_once - at_once % unit : at_once;
}

template <class Tiling = SoftMaxTiling>
constexpr Tiling softmax_tiling(uint32_t rows, uint32_t pitch, uint32_t block, uint32_t at_once) {
    Tiling tiling;
    tiling.srcM = tiling.outMaxM = rows;
    tiling.srcK = tiling.splitK = pitch;
    tiling.outMaxK = tiling.reduceK = block;
    tiling.splitM = tiling.reduceM = at_once;
    tiling.rangeM = at_once ? rows / at_once : 0;
    tiling.tailM = at_once ? rows % at_once : 0;
    tiling.srcSize = rows * pitch;
    tiling.outMaxSize = rows * block;
    tiling.splitSize = at_once * pitch;
    tiling.reduceSize = at_once * block;
    tiling.tailSplitSize = tiling.tailM * pitch;
    tiling.tailReduceSize = tiling.tailM * block;
    return tiling;
}

constexpr SoftMaxTiling flash_v2_tiling(uint32_t rows, uint32_t pitch, uint32_t element_bytes, uint32_t sum_bytes,
                                        uint32_t scratch_bytes, bool is_basic, bool is_packed) {
    const uint32_t block = 32 / sum_bytes, unit = is_packed ? 32 / element_bytes : 8;
    is_basic = is_basic && pitch % 64 == 0 && rows % 8 == 0;
    const uint32_t fit = scratch_bytes / 4 / flash_v2_row(pitch, block, element_bytes == 2, is_basic);
    const uint32_t at_once = rows_at_once(rows_at_once(fit, rows, pitch, is_basic, unit), rows, pitch, false, unit);
    return softmax_tiling(rows, pitch, block, at_once);
}

}  // namespace wbsim::sizes
