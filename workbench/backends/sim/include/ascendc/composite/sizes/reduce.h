// The scratch of reductions, TopK and Broadcast, as Huawei's host helpers give it. Kernels and hosts both read this.
#pragma once

#include "elementwise.h"

namespace AscendC {
enum class ReducePattern : uint32_t {
    AR,
    RA,
    R,
    ARA,
    ARAR,
    ARARA,
    ARARAR,
    ARARARA,
    ARARARAR,
    ARARARARA,
    RAR,
    RARA,
    RARAR,
    RARARA,
    RARARAR,
    RARARARA
};
enum class SortType { RADIX_SORT, MERGE_SORT };
struct SortConfig {
    SortType type = SortType::RADIX_SORT;
    bool isDescend = false, hasSrcIndex = false, hasDstIndex = false;
};

enum class TopKMode { TOPK_NORMAL, TOPK_NSMALL };
}  // namespace AscendC

namespace wbsim::sizes {

constexpr uint32_t power_up_to(uint32_t n) { return n ? 1u << (31 - __builtin_clz(n)) : 1; }
constexpr uint32_t power_below(uint32_t n) { return power_up_to(n - (n > 0)); }

// Max and Min work alike, and so do Any and All, and Sum and Mean.
enum class Fold { kExtreme, kTruth, kSum, kProduct };

constexpr uint32_t axis_reduce_bytes(Fold fold, bool is_by_column, uint32_t rows, uint32_t columns,
                                     uint32_t element_bytes, bool reuses_source) {
    const uint32_t bytes = columns * element_bytes, folded = rows > 1 ? power_below(columns) : power_up_to(columns);
    if (is_by_column) return reuses_source ? 0 : power_below(rows) * round_up(bytes, 32);
    if (fold == Fold::kTruth && element_bytes == 1) return 2 * round_up(columns, 32) + 32 * rows;
    if (fold == Fold::kProduct) return 256 + (reuses_source ? 0 : 4 * most_of(folded, 8) + 32 * rows);
    if (reuses_source) return 0;
    if (fold == Fold::kSum) return columns <= 64 ? 0 : 4 * rows * folded;
    return bytes <= 32 ? 0 : rows * (bytes < 256 ? 32 : 256);
}

constexpr uint32_t sum_bytes(uint32_t n, uint32_t element_bytes) {
    return round_up(divide_up(n * element_bytes, 256) * element_bytes, 32);
}

// Huawei's helper counts the partial sums as bytes, which is too little for more than 8 repeats of floats.
constexpr uint32_t mean_bytes(uint32_t n, uint32_t element_bytes, uint32_t sum_element_bytes) {
    const uint32_t widened = sum_element_bytes > element_bytes ? 4 * round_up(n, 16) : 0;
    return widened + round_up(divide_up(n * sum_element_bytes, 256), 32);
}

constexpr uint32_t xor_sum_bytes(uint32_t count, bool reuses_source) {
    return (reuses_source ? 2 : 3) * most_of(2 * count, 256);
}

constexpr uint32_t top_k_bytes(uint32_t inner, uint32_t rows, bool has_indices, bool is_small, bool is_largest) {
    const uint32_t for_indices = has_indices ? 0 : 4;
    return is_small ? inner * rows * (8 + for_indices + (is_largest ? 0 : 4)) + 64 : inner * (16 + for_indices);
}

// For Broadcast along axis 1: a block for each of a block's worth of rows, and those rows if they need padding.
constexpr uint32_t widening_bytes(uint32_t columns, uint32_t element_bytes) {
    const uint32_t bytes = columns * element_bytes;
    return 32 / element_bytes * (32 + (bytes % 32 ? round_up(bytes, 32) : 0));
}

}  // namespace wbsim::sizes
