// MatmulApiTiling and MultiCoreMatmulTiling. The search is our own: it gives a legal tiling, and not the one that CANN
// would.
#pragma once

#include <algorithm>

#include "tiling/kernel_structs.h"

namespace matmul_tiling {

enum class TPosition : int32_t {
    GM,
    A1,
    A2,
    B1,
    B2,
    C1,
    C2,
    CO1,
    CO2,
    VECIN,
    VECOUT,
    VECCALC,
    LCM = VECCALC,
    SPM,
    TSCM
};
enum class CubeFormat : int32_t { ND, NZ, ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR, ROW_MAJOR = ND };
enum class DataType : int32_t {
    DT_FLOAT = 0,
    DT_FLOAT16 = 1,
    DT_INT8 = 2,
    DT_INT32 = 3,
    DT_UINT8 = 4,
    DT_INT16 = 6,
    DT_UINT16 = 7,
    DT_UINT32 = 8,
    DT_INT64 = 9,
    DT_UINT64 = 10,
    DT_BF16 = 27,
    DT_UNDEFINED = 28,
    DT_INT4 = 29,
    DT_BFLOAT16 = 33,
};
enum class MatrixTraverse : int32_t { NOSET, FIRSTM, FIRSTN };
enum class DequantType : int32_t { SCALAR, TENSOR };

class MatmulApiTilingBase {
  public:
    MatmulApiTilingBase() = default;
    explicit MatmulApiTilingBase(const platform_ascendc::PlatformAscendC&) {}

    int32_t SetAType(TPosition, CubeFormat, DataType type, bool transposed = false) {
        return input_bytes_ = bytes_of(type), a_transposed_ = transposed, 0;
    }
    int32_t SetBType(TPosition, CubeFormat, DataType, bool transposed = false) { return b_transposed_ = transposed, 0; }
    int32_t SetCType(TPosition position, CubeFormat, DataType type) {
        return output_bytes_ = bytes_of(type), ends_in_ub_ = position != TPosition::GM, 0;
    }
    int32_t SetBiasType(TPosition, CubeFormat, DataType) { return 0; }
    int32_t EnableBias(bool has_bias = false) { return tiling_.isBias = has_bias, 0; }
    int32_t SetBias(bool has_bias = false) { return EnableBias(has_bias); }
    int32_t SetDequantType(DequantType type) { return has_column_scales_ = type == DequantType::TENSOR, 0; }

    int32_t SetShape(int32_t m, int32_t n, int32_t k) { return shape_ = {m, n, k}, 0; }
    int32_t SetOrgShape(int32_t m, int32_t n, int32_t k) { return SetOrgShape(m, n, k, k); }
    int32_t SetOrgShape(int32_t m, int32_t n, int32_t ka, int32_t kb) {
        return tiling_.M = m, tiling_.N = n, tiling_.Ka = ka, tiling_.Kb = kb, 0;
    }
    int32_t SetFixSplit(int32_t m = -1, int32_t n = -1, int32_t k = -1) {
        if ((m > 0 && m % 16) || (n > 0 && n % 16)) return -1;
        return fixed_ = {m, n, k}, 0;
    }
    int32_t SetTraverse(MatrixTraverse order) { return tiling_.iterateOrder = order == MatrixTraverse::FIRSTN, 0; }
    int32_t SetBufferSpace(int32_t l1 = -1, int32_t l0c = -1, int32_t ub = -1, int32_t = -1) {
        if (l1 != -1) l1_bytes_ = l1;
        if (l0c != -1) l0c_bytes_ = l0c;
        if (ub != -1) ub_bytes_ = ub;
        return 0;
    }
    // The tiling suits Norm and MDL alike.
    int32_t SetMatmulConfigParams(int32_t = 1, bool = false) { return 0; }

    int32_t GetBaseM() const { return tiling_.baseM; }
    int32_t GetBaseN() const { return tiling_.baseN; }
    int32_t GetBaseK() const { return tiling_.baseK; }

  protected:
    struct Sizes {
        int64_t m = -1, n = -1, k = -1;
    };

    static int64_t count_of(int64_t whole, int64_t part) { return (whole + part - 1) / part; }
    static int64_t padded(int64_t value, int64_t unit) { return count_of(value, unit) * unit; }

    Sizes whole() const {
        return {shape_.m > 0 ? shape_.m : tiling_.M, shape_.n > 0 ? shape_.n : tiling_.N,
                shape_.k > 0 ? shape_.k : tiling_.Ka};
    }
    bool is_described() const { return input_bytes_ && whole().m > 0 && whole().n > 0 && whole().k > 0; }
    // Bytes are transposed in squares of 32.
    Sizes units() const {
        const int64_t square = input_bytes_ == 1 ? 32 : 16;
        return {a_transposed_ ? square : 16, b_transposed_ ? 16 : square, square};
    }

    template <class Tiling>
    int64_t finish(Sizes single, int64_t cores, Tiling& result) {
        auto& t = tiling_;
        if (!t.M) t.M = int32_t(whole().m), t.N = int32_t(whole().n), t.Ka = t.Kb = int32_t(whole().k);
        t.usedCoreNum = int32_t(cores);
        t.singleCoreM = int32_t(single.m), t.singleCoreN = int32_t(single.n), t.singleCoreK = int32_t(single.k);
        t.batchM = t.batchN = t.singleBatchM = t.singleBatchN = t.stepM = t.stepN = 1;
        if (!choose_base(single) || !choose_depths(single)) return -1;
        result = t;
        return 0;
    }

    Sizes fixed_;
    AscendC::tiling::TCubeTiling tiling_{};

  private:
    static int64_t bytes_of(DataType type) {
        const bool is_narrow =
            type == DataType::DT_FLOAT16 || type == DataType::DT_BF16 || type == DataType::DT_BFLOAT16;
        if (type == DataType::DT_INT4) wbhost::refuse("Matmul's tiling for int4");
        return is_narrow ? 2 : type == DataType::DT_INT8 || type == DataType::DT_UINT8 ? 1 : 4;
    }
    static int64_t bytes_in(platform_ascendc::CoreMemType memory) {
        return int64_t(wbhost::chip.memory_bytes.at(size_t(memory)));
    }

    // Up to the 128 x 256 that the docs recommend, and as deep along K as two copies in L0A and L0B allow.
    bool choose_base(Sizes single) {
        const Sizes unit = units();
        const int64_t l0_bytes = bytes_in(platform_ascendc::CoreMemType::L0_A);
        int64_t m = fixed_.m > 0 ? fixed_.m : std::min<int64_t>(padded(single.m, unit.m), 128);
        int64_t n = fixed_.n > 0 ? fixed_.n : std::min<int64_t>(padded(single.n, unit.n), 256);
        const int64_t least_k = fixed_.k > 0 ? fixed_.k : unit.k;
        while (4 * m * n > l0c_bytes_ || (ends_in_ub_ && output_bytes_ * m * n > ub_bytes_) ||
               std::max(m, n) * least_k * input_bytes_ > l0_bytes || (m + n) * least_k * input_bytes_ > l1_bytes_) {
            const bool may_cut_m = fixed_.m <= 0 && m > unit.m, may_cut_n = fixed_.n <= 0 && n > unit.n;
            if (!may_cut_m && !may_cut_n) return false;
            may_cut_n && (n >= m || !may_cut_m) ? n = padded(n / 2, unit.n) : m = padded(m / 2, unit.m);
        }
        const int64_t deepest = std::min(l0_bytes / 2 / std::max(m, n), l1_bytes_ / 2 / (m + n)) / input_bytes_;
        const int64_t k =
            fixed_.k > 0 ? fixed_.k : std::clamp(deepest / unit.k * unit.k, unit.k, padded(single.k, unit.k));
        auto& t = tiling_;
        t.baseM = int32_t(m), t.baseN = int32_t(n), t.baseK = int32_t(k);
        t.dbL0A = 2 * m * k * input_bytes_ <= l0_bytes ? 2 : 1;
        t.dbL0B = 2 * n * k * input_bytes_ <= l0_bytes ? 2 : 1;
        t.dbL0C = 8 * m * n <= l0c_bytes_ ? 2 : 1;
        return !(t.isBias && n > 256) && k * input_bytes_ % 32 == 0;
    }

    // Two packets of each input where they fit, both as many steps deep.
    bool choose_depths(Sizes single) {
        auto& t = tiling_;
        const int64_t extras = (t.isBias ? 4 * padded(t.baseN, 32) : 0) + (has_column_scales_ ? 8 * t.baseN : 0);
        const int64_t fitting = (l1_bytes_ - extras) / (int64_t(t.baseM + t.baseN) * t.baseK * input_bytes_);
        t.stepKa = t.stepKb = int32_t(std::clamp<int64_t>(fitting / 2, 1, count_of(single.k, t.baseK)));
        t.depthA1 = t.depthB1 = t.stepKa * (fitting >= 2 ? 2 : 1);
        t.shareL1Size = int32_t(int64_t(t.depthA1) * (t.baseM + t.baseN) * t.baseK * input_bytes_ + extras);
        t.shareL0CSize = 4 * t.baseM * t.baseN * t.dbL0C;
        return fitting >= 1;
    }

    Sizes shape_;
    int64_t input_bytes_ = 0, output_bytes_ = 4;
    int64_t l1_bytes_ = bytes_in(platform_ascendc::CoreMemType::L1),
            l0c_bytes_ = bytes_in(platform_ascendc::CoreMemType::L0_C);
    int64_t ub_bytes_ = bytes_in(platform_ascendc::CoreMemType::UB);
    bool a_transposed_ = false, b_transposed_ = false, ends_in_ub_ = false, has_column_scales_ = false;
};

class MatmulApiTiling : public MatmulApiTilingBase {
  public:
    using MatmulApiTilingBase::MatmulApiTilingBase;

    template <class Tiling>
    int64_t GetTiling(Tiling& result) {
        return is_described() ? finish(whole(), 1, result) : -1;
    }
};

class MultiCoreMatmulTiling : public MatmulApiTilingBase {
  public:
    using MatmulApiTilingBase::MatmulApiTilingBase;

    int32_t SetDim(int32_t cores) { return cores > 0 ? (cores_ = cores, 0) : -1; }
    int32_t SetSingleShape(int32_t m = -1, int32_t n = -1, int32_t k = -1) { return single_ = {m, n, k}, 0; }
    // It allows a split of K, which this search makes only when SetSingleShape asks for one.
    int32_t EnableMultiCoreSplitK(bool) { return 0; }
    int32_t GetSingleShape(int32_t& m, int32_t& n, int32_t& k) const {
        return m = tiling_.singleCoreM, n = tiling_.singleCoreN, k = tiling_.singleCoreK, 0;
    }
    int32_t GetCoreNum(int32_t& cores, int32_t& down, int32_t& across) const {
        if (!tiling_.usedCoreNum) return -1;
        down = int32_t(count_of(whole().m, tiling_.singleCoreM)),
        across = int32_t(count_of(whole().n, tiling_.singleCoreN));
        return cores = tiling_.usedCoreNum, 0;
    }

    // The grid of cores that leaves each the least of C, and of those the least to load.
    template <class Tiling>
    int64_t GetTiling(Tiling& result) {
        if (!is_described()) return -1;
        const Sizes all = whole();
        const int64_t k = single_.k > 0 ? single_.k : all.k, cores = std::max<int64_t>(1, cores_ / count_of(all.k, k));
        const auto share = [](int64_t given, int64_t size, int64_t parts, int64_t unit) {
            return given > 0 ? given : std::min(size, padded(count_of(size, parts), unit));
        };
        Sizes best;
        for (int64_t down = 1; down <= cores; ++down) {
            const int64_t m = share(single_.m, all.m, down, fixed_.m > 0 ? fixed_.m : units().m);
            const int64_t across = std::max<int64_t>(1, cores / count_of(all.m, m));
            const int64_t n = share(single_.n, all.n, across, fixed_.n > 0 ? fixed_.n : units().n);
            const bool fits = count_of(all.m, m) * count_of(all.n, n) <= cores;
            if (down == 1 || (fits && std::pair(m * n, m + n) < std::pair(best.m * best.n, best.m + best.n)))
                best = {m, n, k};
        }
        return finish(best, count_of(all.m, best.m) * count_of(all.n, best.n) * count_of(all.k, k), result);
    }

  private:
    int64_t cores_ = wbhost::chip.vector_cores;
    Sizes single_;
};

}  // namespace matmul_tiling
