// Matmul's tilers: for one core, for a batch, and for many cores.
#pragma once

#include <tuple>

#include "tiling/matmul_base.h"

namespace matmul_tiling {

class MatmulApiTiling : public MatmulApiTilingBase {
  public:
    using MatmulApiTilingBase::MatmulApiTilingBase;
};

// Every product of the batch runs on one core.
class BatchMatmulTiling : public MatmulApiTilingBase {
  public:
    using MatmulApiTilingBase::MatmulApiTilingBase;

    int32_t GetCoreNum(int32_t& cores, int32_t& down, int32_t& across, int32_t& a_cores, int32_t& b_cores) const {
        return cores = down = across = a_cores = b_cores = 1, tiling_.usedCoreNum ? 0 : -1;
    }
};

class MultiCoreMatmulTiling : public MatmulApiTilingBase {
  public:
    using MatmulApiTilingBase::MatmulApiTilingBase;

    int32_t SetDim(int32_t cores) { return cores > 0 ? (cores_ = cores, 0) : -1; }
    int32_t SetSingleShape(int32_t m = -1, int32_t n = -1, int32_t k = -1) { return single_ = {m, n, k}, 0; }
    int32_t SetSingleRange(int32_t most_m = -1, int32_t most_n = -1, int32_t most_k = -1, int32_t least_m = -1,
                           int32_t least_n = -1, int32_t least_k = -1) {
        return most_ = {most_m, most_n, most_k}, least_ = {least_m, least_n, least_k}, 0;
    }
    int32_t SetAlignSplit(int32_t m, int32_t n, int32_t k) { return aligned_ = {m, n, k}, 0; }
    void EnableMultiCoreSplitK(bool may_split) { may_split_k_ = may_split; }
    void SetSplitK(bool may_split) { EnableMultiCoreSplitK(may_split); }

    int32_t GetSingleShape(int32_t& m, int32_t& n, int32_t& k) const {
        return m = tiling_.singleCoreM, n = tiling_.singleCoreN, k = tiling_.singleCoreK, 0;
    }
    int32_t GetCoreNum(int32_t& cores, int32_t& down, int32_t& across) const {
        if (!tiling_.usedCoreNum) return -1;
        down = int32_t(count_of(whole().m, tiling_.singleCoreM)),
        across = int32_t(count_of(whole().n, tiling_.singleCoreN));
        return cores = tiling_.usedCoreNum, 0;
    }

  private:
    static constexpr int64_t kLeastSplitK = 256;

    int64_t share(int64_t Sizes::*axis, int64_t parts) const {
        if (single_.*axis > 0) return single_.*axis;
        const int64_t size = whole().*axis, unit = fixed_.*axis > 0 ? fixed_.*axis : units().*axis;
        int64_t part = padded(std::max(count_of(size, parts), least_.*axis), unit);
        if (aligned_.*axis > 0) part = padded(part, aligned_.*axis);
        return std::min({part, size, most_.*axis > 0 ? most_.*axis : size});
    }

    // The grid of cores that leaves each the least of C, then the least to load, then the most rows of cores. Unequal
    // parts count a quarter more, since many kernels take equal ones for granted. Cores that are left over split K.
    Sizes split() const override {
        const Sizes all = whole();
        const int64_t cores = std::max<int64_t>(1, cores_ / count_of(all.k, share(&Sizes::k, 1)));
        const auto used = [&](Sizes part) { return count_of(all.m, part.m) * count_of(all.n, part.n); };
        const auto loads = [&](Sizes part) {
            return part.m * (fixed_.n > 0 ? count_of(part.n, fixed_.n) : 1) + part.n;
        };
        const auto cost = [&](Sizes part) {
            return std::tuple(std::max(used(part), cores), part.m * part.n * (all.m % part.m || all.n % part.n ? 5 : 4),
                              loads(part), part.m);
        };
        Sizes best{share(&Sizes::m, 1), share(&Sizes::n, 1)};
        for (int64_t down = 1; down <= cores; ++down) {
            for (int64_t across = 1; down * across <= cores; ++across) {
                const Sizes part{share(&Sizes::m, down), share(&Sizes::n, across)};
                if (cost(part) < cost(best)) best = part;
            }
        }
        int64_t deep = may_split_k_ ? std::min(cores / used(best), all.k / kLeastSplitK) : 1;
        while (deep > 1 && all.k % share(&Sizes::k, deep)) --deep;
        best.k = share(&Sizes::k, std::max<int64_t>(deep, 1));
        return best;
    }

    int64_t cores_ = wbhost::chip.vector_cores;
    Sizes single_, most_, least_, aligned_;
    bool may_split_k_ = false;
};

}  // namespace matmul_tiling

// What a tiling takes of each memory. Only the 310P needs UB.
inline int32_t MatmulGetTmpBufSize(optiling::TCubeTiling& tiling, matmul_tiling::SysTilingTempBufSize& sizes) {
    return sizes = {0, tiling.get_shareL1Size(), tiling.get_shareL0CSize()}, 0;
}
inline int32_t MatmulGetTmpBufSizeV2(AscendC::tiling::TCubeTiling& tiling, matmul_tiling::SysTilingTempBufSize& sizes) {
    return sizes = {0, tiling.shareL1Size, tiling.shareL0CSize}, 0;
}
inline constexpr auto MultiCoreMatmulGetTmpBufSize = MatmulGetTmpBufSize,
                      BatchMatmulGetTmpBufSize = MatmulGetTmpBufSize;
inline constexpr auto MultiCoreMatmulGetTmpBufSizeV2 = MatmulGetTmpBufSizeV2,
                      BatchMatmulGetTmpBufSizeV2 = MatmulGetTmpBufSizeV2;
