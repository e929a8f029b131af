// What Matmul's tilers share: the description of a product, and the choice of its base block and depths on one core.
// The search is our own. It gives a legal tiling, and not the one that CANN would.
#pragma once

#include <algorithm>

#include "../../../backends/sim/include/ascendc/matmul/planning.h"
#include "tiling/kernel_structs.h"
#include "tiling/matmul_types.h"

namespace matmul_tiling {

class MatmulApiTilingBase {
  public:
    MatmulApiTilingBase() = default;
    explicit MatmulApiTilingBase(const platform_ascendc::PlatformAscendC&) {}
    explicit MatmulApiTilingBase(const PlatformInfo& platform)
        : l1_bytes_(platform.l1Size), l0c_bytes_(platform.l0CSize), ub_bytes_(platform.ubSize) {}
    virtual ~MatmulApiTilingBase() = default;

    int32_t SetAType(TPosition, CubeFormat, DataType type, bool transposed = false) {
        return input_bits_ = bits_of(type), a_transposed_ = transposed, 0;
    }
    int32_t SetBType(TPosition, CubeFormat, DataType, bool transposed = false) { return b_transposed_ = transposed, 0; }
    int32_t SetCType(TPosition position, CubeFormat, DataType type) {
        ends_in_ub_ = position == TPosition::VECIN || position == TPosition::VECOUT || position == TPosition::VECCALC;
        return output_bytes_ = bits_of(type) / 8, 0;
    }
    int32_t SetBiasType(TPosition, CubeFormat, DataType) { return 0; }
    int32_t EnableBias(bool has_bias = false) { return tiling_.isBias = has_bias, 0; }
    int32_t SetBias(bool has_bias = false) { return EnableBias(has_bias); }
    int32_t SetDequantType(DequantType type) { return has_column_scales_ = type == DequantType::TENSOR, 0; }
    int32_t SetSparse(bool is_sparse = false) { return is_sparse_ = is_sparse, 0; }

    int32_t SetShape(int32_t m, int32_t n, int32_t k) { return shape_ = {m, n, k}, 0; }
    int32_t SetOrgShape(int32_t m, int32_t n, int32_t k) { return SetOrgShape(m, n, k, k); }
    int32_t SetOrgShape(int32_t m, int32_t n, int32_t ka, int32_t kb) {
        return tiling_.M = m, tiling_.N = n, tiling_.Ka = ka, tiling_.Kb = kb, 0;
    }

    int32_t SetALayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d) {
        auto& t = tiling_;
        return t.ALayoutInfoB = b, t.ALayoutInfoS = s, t.ALayoutInfoN = n, t.ALayoutInfoG = g, t.ALayoutInfoD = d, 0;
    }
    int32_t SetBLayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d) {
        auto& t = tiling_;
        return t.BLayoutInfoB = b, t.BLayoutInfoS = s, t.BLayoutInfoN = n, t.BLayoutInfoG = g, t.BLayoutInfoD = d, 0;
    }
    int32_t SetCLayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d) {
        auto& t = tiling_;
        return t.CLayoutInfoB = b, t.CLayoutInfoS1 = s, t.CLayoutInfoN = n, t.CLayoutInfoG = g, t.CLayoutInfoS2 = d, 0;
    }
    int32_t SetBatchInfoForNormal(int32_t a, int32_t b, int32_t m, int32_t n, int32_t k) {
        SetALayout(a, m, 1, 1, k), SetBLayout(b, n, 1, 1, k), SetCLayout(std::max(a, b), m, 1, 1, n);
        return SetBatchNum(std::max(a, b));
    }
    int32_t SetBatchNum(int32_t batch) { return tiling_.BatchNum = batch, 0; }

    int32_t SetFixSplit(int32_t m = -1, int32_t n = -1, int32_t k = -1) {
        if (!m || !n || !k || (m > 0 && m % 16) || (n > 0 && n % 16)) return -1;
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
    void SetMatmulConfigParams(const MatmulConfigParams& params) {
        keeps_three_by_three_ = params.scheduleType == ScheduleType::N_BUFFER_33;
        if (params.traverse != MatrixTraverse::NOSET) SetTraverse(params.traverse);
    }
    void SetMatmulConfigParams(int32_t config = 1, bool caches_ub = false,
                               ScheduleType schedule = ScheduleType::INNER_PRODUCT,
                               MatrixTraverse order = MatrixTraverse::NOSET, bool by_vector = false) {
        SetMatmulConfigParams(MatmulConfigParams(config, caches_ub, schedule, order, by_vector));
    }
    // CANN's docs say that it ignores the first two. HF32 changes no size.
    int32_t SetSplitRange(int32_t = -1, int32_t = -1, int32_t = -1, int32_t = -1, int32_t = -1, int32_t = -1) {
        return 0;
    }
    int32_t SetDoubleBuffer(bool, bool, bool, bool, bool = true, bool = true) { return 0; }
    int32_t SetMadType(MatrixMadType) { return 0; }

    int64_t GetTiling(AscendC::tiling::TCubeTiling& result) { return plan() ? (result = tiling_, 0) : -1; }
    int64_t GetTiling(optiling::TCubeTiling& result) { return plan() ? (result = tiling_, 0) : -1; }
    int32_t GetBaseM() const { return tiling_.baseM; }
    int32_t GetBaseN() const { return tiling_.baseN; }
    int32_t GetBaseK() const { return tiling_.baseK; }

  protected:
    struct Sizes {
        int64_t m = -1, n = -1, k = -1;
    };

    static int64_t count_of(int64_t whole, int64_t part) { return (whole + part - 1) / part; }
    static int64_t padded(int64_t value, int64_t unit) { return count_of(value, unit) * unit; }

    // One core's part of the product.
    virtual Sizes split() const { return whole(); }

    Sizes whole() const {
        return {shape_.m > 0 ? shape_.m : tiling_.M, shape_.n > 0 ? shape_.n : tiling_.N,
                shape_.k > 0 ? shape_.k : tiling_.Ka};
    }
    // Bytes are transposed in squares of 32, and int4 in squares of 64.
    Sizes units() const {
        const int64_t square = std::max<int64_t>(16, 256 / input_bits_);
        return {a_transposed_ ? square : 16, b_transposed_ ? 16 : square, is_sparse_ ? 2 * square : square};
    }

    Sizes fixed_;
    AscendC::tiling::TCubeTiling tiling_{};

  private:
    static int64_t bits_of(DataType type) {
        if (type > DataType::DT_BFLOAT16) wbhost::refuse("Matmul's tiling for the 950's floats of 8 and 4 bits");
        const bool is_narrow =
            type == DataType::DT_FLOAT16 || type == DataType::DT_BF16 || type == DataType::DT_BFLOAT16;
        if (type == DataType::DT_INT4) return 4;
        return is_narrow ? 16 : type == DataType::DT_INT8 || type == DataType::DT_UINT8 ? 8 : 32;
    }
    static int64_t bytes_in(platform_ascendc::CoreMemType memory) {
        return int64_t(wbhost::chip.memory_bytes.at(size_t(memory)));
    }
    int64_t bytes_of(int64_t inputs) const { return inputs * input_bits_ / 8; }

    bool plan() {
        const Sizes all = whole();
        if (!input_bits_ || all.m <= 0 || all.n <= 0 || all.k <= 0) return false;
        const Sizes single = split();
        auto& t = tiling_;
        if (!t.M) t.M = int32_t(all.m), t.N = int32_t(all.n), t.Ka = t.Kb = int32_t(all.k);
        t.usedCoreNum = int32_t(count_of(all.m, single.m) * count_of(all.n, single.n) * count_of(all.k, single.k));
        t.singleCoreM = int32_t(single.m), t.singleCoreN = int32_t(single.n), t.singleCoreK = int32_t(single.k);
        t.batchM = t.batchN = t.singleBatchM = t.singleBatchN = 1;
        return choose_base(single) && choose_depths();
    }

    // Up to the 128 x 256 that the docs recommend, and as deep along K as two copies in L0A and L0B allow.
    bool choose_base(Sizes single) {
        const Sizes unit = units();
        const int64_t l0_bytes = bytes_in(platform_ascendc::CoreMemType::L0_A);
        int64_t m = fixed_.m > 0 ? fixed_.m : std::min<int64_t>(padded(single.m, unit.m), 128);
        int64_t n = fixed_.n > 0 ? fixed_.n : std::min<int64_t>(padded(single.n, unit.n), 256);
        const int64_t least_k = fixed_.k > 0 ? fixed_.k : unit.k;
        while (4 * m * n > l0c_bytes_ || (ends_in_ub_ && output_bytes_ * m * n > ub_bytes_) ||
               bytes_of(std::max(m, n) * least_k) > l0_bytes || bytes_of((m + n) * least_k) > l1_bytes_) {
            const bool may_cut_m = fixed_.m <= 0 && m > unit.m, may_cut_n = fixed_.n <= 0 && n > unit.n;
            if (!may_cut_m && !may_cut_n) return false;
            may_cut_n && (n >= m || !may_cut_m) ? n = padded(n / 2, unit.n) : m = padded(m / 2, unit.m);
        }
        const int64_t deepest = std::min(l0_bytes / 2 / bytes_of(std::max(m, n)), l1_bytes_ / 2 / bytes_of(m + n));
        const int64_t k =
            fixed_.k > 0 ? fixed_.k : std::clamp(deepest / unit.k * unit.k, unit.k, padded(single.k, unit.k));
        auto& t = tiling_;
        t.baseM = int32_t(m), t.baseN = int32_t(n), t.baseK = int32_t(k);
        t.dbL0A = 2 * bytes_of(m * k) <= l0_bytes ? 2 : 1;
        t.dbL0B = 2 * bytes_of(n * k) <= l0_bytes ? 2 : 1;
        t.dbL0C = 8 * m * n <= l0c_bytes_ ? 2 : 1;
        return !(t.isBias && n > 256) && k * input_bits_ % 256 == 0;
    }

    bool choose_depths() {
        auto& t = tiling_;
        const int64_t extras = (4 * t.isBias + 8 * has_column_scales_) * padded(t.baseN, 32);
        int64_t bytes = wbsim::matmul::choose_depths(t, input_bits_, l1_bytes_ - extras);
        if (keeps_three_by_three_) {
            t.stepM = int32_t(count_of(t.singleCoreM, t.baseM));
            t.stepKa = t.stepKb = int32_t(count_of(t.singleCoreK, t.baseK));
            t.depthA1 = t.stepM * t.stepKa, t.depthB1 = 2 * t.stepKb;
            bytes = bytes_of((int64_t(t.depthA1) * t.baseM + int64_t(t.depthB1) * t.baseN) * t.baseK);
            if (t.stepM > 3 || t.stepKa > 3) return false;
        }
        t.shareL1Size = int32_t(bytes + extras), t.shareL0CSize = 4 * t.baseM * t.baseN * t.dbL0C;
        return bytes + extras <= l1_bytes_;
    }

    Sizes shape_;
    int64_t input_bits_ = 0, output_bytes_ = 4;
    int64_t l1_bytes_ = bytes_in(platform_ascendc::CoreMemType::L1),
            l0c_bytes_ = bytes_in(platform_ascendc::CoreMemType::L0_C);
    int64_t ub_bytes_ = bytes_in(platform_ascendc::CoreMemType::UB);
    bool a_transposed_ = false, b_transposed_ = false, ends_in_ub_ = false, has_column_scales_ = false;
    bool is_sparse_ = false, keeps_three_by_three_ = false;
};

}  // namespace matmul_tiling
