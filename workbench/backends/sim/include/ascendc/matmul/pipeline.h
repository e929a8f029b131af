// The work of a Matmul object on a cube core. It is our own schedule of the basic calls, after the docs.
#pragma once

#include "ascendc/matmul/operand.h"

namespace wbsim::matmul {

template <class A, class B, class C, class Bias, const MatmulConfig& kConfig>
class Pipeline {
    using T = typename A::T;
    using Out = typename C::T;
    using Sum = std::conditional_t<sizeof(T) == 1, int32_t, float>;
    using TPosition = AscendC::TPosition;
    static constexpr bool kIsMdl = kConfig.doMultiDataLoad;

  public:
    // Computes a base block over all of K, into L0C. With `is_drained_next`, the unit flag may be used.
    inline void compute(Problem& problem, uint32_t block, bool accumulates, bool is_drained_next, Site site) {
        const auto& t = problem.tiling;
        begin(problem, site);
        problem.locate(block, rows_, columns_);
        if (!accumulates) sums_slot_ = (sums_slot_ + 1) % sums_slots_;
        const uint32_t m = rows_.count == 1 ? 16 : rows_.count;
        m_ = a_.side_unit() > 16 ? padded(m, a_.side_unit()) : m;
        const uint32_t n = b_.side_unit() > 16 ? padded(columns_.count, b_.side_unit()) : columns_.count;
        // Fixpipe has to drain every fractal that has its flag set, which it cannot where bytes are padded to squares.
        const bool had_unit_flag = has_unit_flag_;
        has_unit_flag_ = kConfig.enUnitFlag && is_drained_next && a_.side_unit() == 16 && b_.side_unit() == 16;
        if (had_unit_flag && !has_unit_flag_) order({kFix, kM}, site);
        sums_guards_[sums_slot_].acquire(site);
        const bool has_bias = problem.bias.ref.pointer && !accumulates;
        if (has_bias) load_bias(problem, site);

        for (uint32_t step = 0, steps = count_of(t.singleCoreK, t.baseK); step < steps; ++step) {
            const Range k = Range::part(step, t.baseK, t.singleCoreK);
            cube::spend_matmul_step(kIsMdl);
            if (a_.fetch(rows_, k, site) | b_.fetch(columns_, k, site)) order({kMte2, kMte1}, site);
            l0_slot_ = (l0_slot_ + 1) % l0_slots_;
            l0_guards_[l0_slot_].acquire(site);
            const auto left = l0a_[l0_slot_ * l0a_.GetSize() / l0_slots_],
                       right = l0b_[l0_slot_ * l0b_.GetSize() / l0_slots_];
            a_.load(left, rows_, k);
            b_.load(right, columns_, k);
            order({kMte1, kM}, site);
            const bool takes_bias = has_bias && step == 0;
            AscendC::MmadParams params(m_, n, k.count,
                                       !has_unit_flag_     ? 0
                                       : step + 1 == steps ? 3
                                                           : 2,
                                       takes_bias, step == 0 && !accumulates && !has_bias);
            params.kDirectionAlign = sizeof(T) == 4 && !a_.is_k_inner();
            takes_bias ? Mmad(sums(), left, right, table_, params) : Mmad(sums(), left, right, params);
            if (m_ / 16 * (n / 16) < 10) AscendC::PipeBarrier<PIPE_M>();
            l0_guards_[l0_slot_].release(site);
            if (takes_bias) table_guard_.release(site);
        }
    }

    // The block that was computed last.
    inline void drain(const Problem& problem, const Output& output, Site site) {
        const auto& t = problem.tiling;
        AscendC::FixpipeParamsV220 params(columns_.count, rows_.count, padded(m_, 16), 0, false);
        params.quantPre = mode_for(problem, site);
        params.deqScalar = problem.scale;
        params.unitFlag = has_unit_flag_ ? 3 : 0;
        if (problem.scales.ref.pointer) {
            scales_guard_.acquire(site);
            copy_row(l1_scales_, tensor_of<uint64_t>(problem.scales));
            order({kMte2, kFix}, site);
        }
        if (!has_unit_flag_) order({kM, kFix}, site);
        if (output.atomic) set_atomic(Atomic(output.atomic), kType<Out>, site);
        const auto gm = tensor_of<Out>(output.gm);
        if constexpr (C::format == CubeFormat::NZ) {
            constexpr uint32_t kWidth = sizeof(Out) == 1 ? 32 : 16;
            const uint32_t height = output.is_packed ? rows_.count : t.M;
            params.nSize = padded(columns_.count, 16);
            params.dstStride = height * kWidth * sizeof(Out) / 32;
            AscendC::Fixpipe<Out, Sum, AscendC::CFG_NZ>(
                gm[output.is_packed ? 0 : uint64_t(columns_.first) * height + rows_.first * kWidth], sums(), l1_scales_,
                params);
        } else {
            params.dstStride = output.is_packed ? columns_.count : problem.c_pitch ? problem.c_pitch : t.N;
            Fixpipe(gm[output.is_packed ? 0 : uint64_t(rows_.first) * params.dstStride + columns_.first], sums(),
                    l1_scales_, params);
        }
        if (output.atomic) set_atomic(Atomic::kNone, kType<Out>, site);
        if (problem.scales.ref.pointer) scales_guard_.release(site);
        if (!has_unit_flag_) sums_guards_[sums_slot_].release(site);
    }

    // Packed blocks follow each other.
    inline void run(Problem& problem, uint32_t first, uint32_t end, Output output, Site site) {
        for (uint32_t block = first; block < end; ++block) {
            compute(problem, block, false, true, site);
            drain(problem, output, site);
            if (output.is_packed) output.gm.ref.pointer += uint64_t(rows_.count) * columns_.count * sizeof(Out);
        }
    }

    // Leaves the memories free for another object, or for another tiling.
    inline void end(Site site) {
        if (!is_busy_) return;
        a_.end(site), b_.end(site);
        for (auto& guard : l0_guards_) guard.acquire(site);
        for (auto& guard : sums_guards_) guard.acquire(site);
        table_guard_.acquire(site), bias_guard_.acquire(site), scales_guard_.acquire(site);
        if (has_unit_flag_) order({kFix, kM}, site);
        if (is_hf32_) AscendC::SetHF32Mode(false);
        is_busy_ = has_unit_flag_ = is_hf32_ = false;
    }

  private:
    WB_INLINE AscendC::LocalTensor<Sum> sums() const { return l0c_[sums_slot_ * l0c_.GetSize() / sums_slots_]; }

    inline void begin(Problem& problem, Site site) {
        const auto& t = problem.tiling;
        const int32_t layout[kLayoutFields] = {t.baseM,
                                               t.baseN,
                                               t.baseK,
                                               t.depthA1,
                                               t.depthB1,
                                               t.stepM,
                                               t.stepN,
                                               t.stepKa,
                                               t.stepKb,
                                               t.dbL0A,
                                               t.dbL0B,
                                               t.dbL0C,
                                               t.singleCoreK,
                                               !!problem.bias.ref.pointer,
                                               !!problem.scales.ref.pointer};
        if (__builtin_memcmp(layout, layout_, sizeof layout)) {
            end(site);
            __builtin_memcpy(layout_, layout, sizeof layout);
            place(problem);
        }
        is_busy_ = true;
        a_.begin(problem.a, t), b_.begin(problem.b, t);
        if (t.baseM % a_.side_unit() || t.baseN % b_.side_unit() ||
            (sizeof(T) == 4 && !a_.is_k_inner() && t.baseK % 16))
            trap("a transposing load needs a base block of whole squares: 32 x 32 for int8, and 16 x 16 for float",
                 site);
        if (is_hf32_ == problem.is_hf32) return;
        AscendC::SetHF32Mode(is_hf32_ = problem.is_hf32);
        AscendC::SetHF32TransMode(problem.hf32_ties_away);
    }

    inline void place(const Problem& problem) {
        const auto& t = problem.tiling;
        uint32_t top = b_.place(t, a_.place(t, 0));
        if (problem.bias.ref.pointer) {
            l1_bias_ = {TPosition::C1, top, padded(t.baseN, 32)};
            table_ = {TPosition::C2, 0, padded(t.baseN, 32)};
            top += l1_bias_.GetLength();
        }
        if (problem.scales.ref.pointer) l1_scales_ = {TPosition::C1, top, uint32_t(t.baseN)};
        l0_slots_ = t.dbL0A == 2 && t.dbL0B == 2 ? 2 : 1, sums_slots_ = t.dbL0C == 2 ? 2 : 1;
        l0_slot_ = sums_slot_ = 0;
        l0a_ = {TPosition::A2, 0, l0_slots_ * t.baseM * t.baseK};
        l0b_ = {TPosition::B2, 0, l0_slots_ * t.baseN * t.baseK};
        l0c_ = {TPosition::CO1, 0, sums_slots_ * t.baseM * t.baseN};
    }

    // This block's columns of a vector in GM, and not a byte more.
    template <class U>
    WB_INLINE void copy_row(const AscendC::LocalTensor<U>& l1, const AscendC::GlobalTensor<U>& gm) const {
        DataCopy(l1, gm[columns_.first], AscendC::Nd2NzParams(1, 1, columns_.count, 0, 0, 1, 1, 0));
    }

    inline void load_bias(const Problem& problem, Site site) {
        using Given = typename Bias::T;
        if constexpr (std::is_same_v<Given, Sum> || (std::is_same_v<Given, half> && std::is_same_v<Sum, float>)) {
            bias_guard_.acquire(site);
            copy_row(l1_bias_, tensor_of<Given>(problem.bias));
            order({kMte2, kMte1}, site);
            table_guard_.acquire(site);
            DataCopy(table_, l1_bias_, AscendC::DataCopyParams(1, count_of(columns_.count * sizeof(Given), 64), 0, 0));
            bias_guard_.release(site);
        } else {
            trap("Matmul's bias is int32_t for int8_t inputs, and otherwise float or half", site);
        }
    }

    WB_INLINE static QuantMode_t mode_for(const Problem& problem, Site site) {
        if (std::is_same_v<Out, Sum>) return NoQuant;
        if (std::is_same_v<Sum, float> && sizeof(Out) == 2) return std::is_same_v<Out, half> ? F322F16 : F322BF16;
        const bool by_column = problem.scales.ref.pointer;
        if (!by_column && !problem.has_scale) trap("this type of C needs SetQuantScalar or SetQuantVector", site);
        return QuantMode_t((std::is_same_v<Sum, float> ? QF322B8_PRE : sizeof(Out) == 1 ? REQ8 : DEQF16) + by_column);
    }

    static constexpr int kLayoutFields = 15;

    Operand<A, true, kIsMdl, kConfig.intrinsicsCheck> a_;
    Operand<B, false, kIsMdl, kConfig.intrinsicsCheck> b_;
    AscendC::LocalTensor<T> l0a_, l0b_;
    AscendC::LocalTensor<Sum> l0c_, table_;
    AscendC::LocalTensor<typename Bias::T> l1_bias_;
    AscendC::LocalTensor<uint64_t> l1_scales_;
    Guard<kM, kMte1> l0_guards_[2], table_guard_;
    Guard<kFix, kM> sums_guards_[2];
    Guard<kMte1, kMte2> bias_guard_;
    Guard<kFix, kMte2> scales_guard_;
    int32_t layout_[kLayoutFields] = {};
    uint32_t l0_slots_, l0_slot_, sums_slots_, sums_slot_, m_;
    Range rows_, columns_;
    bool is_busy_ = false, has_unit_flag_ = false, is_hf32_ = false;
};

}  // namespace wbsim::matmul
