// The work of a Matmul object on a cube core. It is our own schedule of the basic calls, after the docs.
#pragma once

#include "ascendc/matmul/drain.h"
#include "ascendc/matmul/operand.h"
#include "ascendc/pipe.h"

namespace wbsim::matmul {

// The objects of one TPipe take turns in one part of a memory, which starts where the first of them found it free.
// The kernel's later buffers lie above it.
template <class Pipe>
inline uint32_t shared_room(Pipe* pipe, Memory memory, uint32_t capacity, uint32_t bytes) {
    if (!pipe) return 0;
    const uint32_t pool = handle_in(memory, 0), top = pool_top(pool);
    uint32_t& start = pipe->wb_matmul_starts[memory == kL0c];
    start = least(start, top);
    if (const uint32_t end = least(start + bytes, capacity); end > top) move_pool_top(pool, end);
    return start;
}

template <class Spec>
class Pipeline {
    using T = typename Spec::T;
    using Sum = typename Spec::Sum;
    using Bias = typename Spec::Bias;
    using Tiling = AscendC::tiling::TCubeTiling;
    using TPosition = AscendC::TPosition;
    static constexpr MatmulConfig kConfig = Spec::kConfig;
    static constexpr bool kOwnsSums = Spec::C::pos != TPosition::CO1;

  public:
    inline void reserve(const Tiling& t) {
        // Only a cube core's TPipe has the starts, so its type has to depend on the template.
        const std::conditional_t<sizeof(T) != 0, AscendC::TPipe*, T> pipe = GetTPipePtr();
        const bool may_scale =
            sizeof(T) == 1 ? !std::is_same_v<typename Spec::Out, Sum> : sizeof(typename Spec::Out) == 1;
        const uint32_t rows = (t.isBias * sizeof(Bias) + may_scale * sizeof(uint64_t)) * padded(t.baseN, 64);
        l1_start_ = shared_room(pipe, kL1, kL1Bytes, a_.bytes_for(t) + b_.bytes_for(t) + rows);
        l0c_start_ =
            kOwnsSums ? shared_room(pipe, kL0c, kL0cBytes, sums_slots_for(t) * t.baseM * t.baseN * sizeof(Sum)) : 0;
        is_reserved_ = true, layout_[0] = 0;
    }

    // `into` is the kernel's own part of L0C, where C's position is CO1.
    inline void compute(Problem& problem, uint32_t turn, bool accumulates, Site site,
                        const AscendC::LocalTensor<Sum>& into = {}) {
        const Tiling& t = problem.tiling;
        multiply(false, site);
        begin(problem, site);
        problem.locate(turn / Turns<Spec>::in_block(problem), block_.rows, block_.columns);
        const Range rows = block_.rows, columns = block_.columns;
        // With m = 1, Mmad would read A as a plain vector.
        const uint32_t m = a_.side_unit() > 16 || rows.count == 1 ? padded(rows.count, a_.side_unit()) : rows.count;
        const uint32_t n = b_.side_unit() > 16 ? padded(columns.count, b_.side_unit()) : columns.count;
        block_.height = m;
        take_sums(accumulates, into, site);

        const uint32_t all_steps = problem.steps(), steps = kConfig.isPartialOutput ? 1 : all_steps;
        const uint32_t first = kConfig.isPartialOutput ? turn % all_steps : staggered_start(problem);
        const bool has_bias = problem.bias.ref.pointer && !accumulates && !(kConfig.isPartialOutput && first);
        if (has_bias) load_bias(problem, site);
        for (uint32_t step = 0; step < steps; ++step) {
            const Range k = Range::part((first + step) % all_steps, t.baseK, t.singleCoreK);
            cube::spend_matmul_step(Spec::kLoadsPackets);
            if (a_.fetch(rows, k, site) | b_.fetch(columns, k, site)) order({kMte2, kMte1}, site);
            if (Spec::kLoadsPackets && kConfig.doMTE2Preload == 1) a_.preload(site);
            if (Spec::kLoadsPackets && kConfig.doMTE2Preload == 2) b_.preload(site);
            const bool takes_bias = has_bias && step == 0;
            held_ = {&load(k, site), {m, n, k.count, 0, takes_bias, step == 0 && !accumulates && !has_bias}};
            held_.params.kDirectionAlign = sizeof(T) == 4 && !a_.is_k_inner();
            if (step + 1 < steps || !block_.has_unit_flag || !kOwnsSums) multiply(step + 1 == steps, site);
        }
    }

    // The block that was computed last. Returns the elements that it takes when packed.
    inline uint32_t drain(const Problem& problem, const Output& output, Site site) {
        multiply(true, site);
        if (problem.scales.ref.pointer) {
            if (!l1_scales_.GetSize()) l1_scales_ = take_row<uint64_t>(problem.tiling);
            scales_guard_.acquire(site);
            copy_row(l1_scales_, problem.scales);
            order({kMte2, kFix}, site);
        }
        if (!block_.has_unit_flag) order({kM, kFix}, site);
        write_block<Spec>(block_, problem, output, l1_scales_, site);
        if (problem.scales.ref.pointer) scales_guard_.release(site);
        if (!block_.has_unit_flag) sums_guards_[sums_slot_].release(site);
        return uint32_t(Placing<Spec>::extent_of(problem, block_.rows, block_.columns, true));
    }

    // Leaves the memories free for another object, or for another tiling.
    inline void end(Site site) {
        if (!is_busy_) return;
        multiply(false, site);
        a_.end(site), b_.end(site);
        for (Slot& slot : l0_) slot.guard.acquire(site);
        for (auto& guard : sums_guards_) guard.acquire(site);
        table_guard_.acquire(site), bias_guard_.acquire(site), scales_guard_.acquire(site);
        if (block_.has_unit_flag) order({kFix, kM}, site);
        if (is_hf32_) AscendC::SetHF32Mode(false);
        is_busy_ = block_.has_unit_flag = is_hf32_ = false;
    }

  private:
    // A base block of each input, in L0A and L0B.
    struct Slot {
        AscendC::LocalTensor<T> a, b;
        uint64_t a_name = 0, b_name = 0;
        Guard<kM, kMte1> guard;
    };

    // An Mmad whose operands are loaded. A turn's last one is held until it is known whether a drain or more sums
    // follow, since its unit flag has to say so.
    struct Product {
        Slot* slot = nullptr;
        AscendC::MmadParams params;
    };

    inline void multiply(bool is_last, Site site) {
        Slot* slot = std::exchange(held_.slot, nullptr);
        if (!slot) return;
        AscendC::MmadParams& p = held_.params;
        p.unitFlag = !block_.has_unit_flag ? 0 : is_last ? 3 : 2;
        if constexpr (Spec::B::wb_is_sparse) {
            MmadWithSparse(block_.sums, slot->a, slot->b, p);
        } else {
            p.cmatrixSource ? Mmad(block_.sums, slot->a, slot->b, table_, p) : Mmad(block_.sums, slot->a, slot->b, p);
        }
        if (p.m / 16 * (p.n / 16) < 10) AscendC::PipeBarrier<PIPE_M>();
        slot->guard.release(site);
        if (p.cmatrixSource) table_guard_.release(site);
    }

    WB_INLINE static uint32_t sums_slots_for(const Tiling& t) { return t.dbL0C == 2 ? 2 : 1; }

    // enableKdimReorderLoad: cores start at different packets of K, so that they do not read the same bytes at once.
    WB_INLINE static uint32_t staggered_start(const Problem& problem) {
        if (!kConfig.enableKdimReorderLoad || !Spec::kLoadsPackets) return 0;
        const Tiling& t = problem.tiling;
        const uint32_t longest = t.stepKa > t.stepKb ? t.stepKa : t.stepKb;
        return uint32_t(block_index() % count_of(problem.steps(), longest)) * longest;
    }

    inline void take_sums(bool accumulates, const AscendC::LocalTensor<Sum>& into, Site site) {
        // Fixpipe has to drain every fractal that has its flag set, which it cannot where bytes are padded to squares.
        const bool has_unit_flag =
            kConfig.enUnitFlag && a_.side_unit() == 16 && b_.side_unit() == 16 && !Placing<Spec>::kSplits;
        if (std::exchange(block_.has_unit_flag, has_unit_flag) && !has_unit_flag) order({kFix, kM}, site);
        if (!accumulates) sums_slot_ = (sums_slot_ + 1) % sums_slots_;
        sums_guards_[sums_slot_].acquire(site);
        block_.sums = kOwnsSums ? l0c_[sums_slot_ * l0c_.GetSize() / sums_slots_] : into;
    }

    inline Slot& load(Range k, Site site) {
        Slot& slot = l0_[l0_slot_ = (l0_slot_ + 1) % l0_slots_];
        slot.guard.acquire(site);
        const auto lacks = [](uint64_t& held, uint64_t name) { return std::exchange(held, name) != name; };
        if (!Spec::kReusesL0 || lacks(slot.a_name, a_.name_of(block_.rows, k))) a_.load(slot.a, block_.rows, k);
        if (!Spec::kReusesL0 || lacks(slot.b_name, b_.name_of(block_.columns, k))) b_.load(slot.b, block_.columns, k);
        order({kMte1, kM}, site);
        return slot;
    }

    inline void begin(Problem& problem, Site site) {
        const Tiling& t = problem.tiling;
        const int32_t layout[] = {t.baseM, t.baseN,  t.baseK,  t.depthA1, t.depthB1, t.stepM,
                                  t.stepN, t.stepKa, t.stepKb, t.dbL0A,   t.dbL0B,   t.dbL0C};
        if (__builtin_memcmp(layout, layout_, sizeof layout)) {
            end(site);
            place(t);
            __builtin_memcpy(layout_, layout, sizeof layout);
        }
        is_busy_ = true;
        a_.begin(problem, site), b_.begin(problem, site);
        if (t.baseM % a_.side_unit() || t.baseN % b_.side_unit() ||
            (sizeof(T) == 4 && !a_.is_k_inner() && t.baseK % 16))
            refuse_tiling(
                "a transposing load needs a base block of whole squares: 64 x 64 for int4, 32 x 32 for int8, "
                "and 16 x 16 for float",
                site);
        if (is_hf32_ == problem.is_hf32) return;
        AscendC::SetHF32Mode(is_hf32_ = problem.is_hf32);
        AscendC::SetHF32TransMode(problem.hf32_ties_away);
    }

    inline void place(const Tiling& t) {
        if (!is_reserved_) reserve(t);
        a_.place(t, l1_start_), b_.place(t, l1_start_ + a_.bytes_for(t));
        l1_top_ = l1_start_ + a_.bytes_for(t) + b_.bytes_for(t);
        l1_bias_ = AscendC::LocalTensor<Bias>(), l1_scales_ = AscendC::LocalTensor<uint64_t>();
        l0_slots_ = t.dbL0A == 2 && t.dbL0B == 2 ? 2 : 1, sums_slots_ = sums_slots_for(t);
        l0_slot_ = sums_slot_ = 0;
        const uint32_t a_size = t.baseM * t.baseK, b_size = t.baseN * t.baseK / (Spec::B::wb_is_sparse ? 2 : 1);
        const AscendC::LocalTensor<T> l0a(TPosition::A2, 0, l0_slots_ * a_size),
            l0b(TPosition::B2, 0, l0_slots_ * b_size);
        for (uint32_t slot = 0; slot < l0_slots_; ++slot)
            l0_[slot].a = l0a[slot * a_size], l0_[slot].b = l0b[slot * b_size];
        if (kOwnsSums) l0c_ = {TPosition::CO1, l0c_start_, sums_slots_ * t.baseM * t.baseN};
    }

    // Room in L1 for a value for each column of a base block.
    template <class U>
    inline AscendC::LocalTensor<U> take_row(const Tiling& t) {
        const AscendC::LocalTensor<U> row(TPosition::C1, l1_top_, padded(t.baseN, 32));
        l1_top_ += row.GetLength();
        return row;
    }
    // This block's columns of a vector in GM, and not a byte more.
    template <class U>
    WB_INLINE void copy_row(const AscendC::LocalTensor<U>& l1, cube::Global gm) const {
        const Range columns = block_.columns;
        DataCopy(l1, tensor_of<U>(gm)[columns.first], AscendC::Nd2NzParams(1, 1, columns.count, 0, 0, 1, 1, 0));
    }

    inline void load_bias(const Problem& problem, Site site) {
        if constexpr (std::is_same_v<Bias, Sum> || (std::is_same_v<Bias, half> && std::is_same_v<Sum, float>)) {
            if (!l1_bias_.GetSize()) {
                l1_bias_ = take_row<Bias>(problem.tiling);
                table_ = {TPosition::C2, 0, l1_bias_.GetSize()};
            }
            bias_guard_.acquire(site);
            copy_row(l1_bias_, problem.bias);
            order({kMte2, kMte1}, site);
            table_guard_.acquire(site);
            DataCopy(table_, l1_bias_,
                     AscendC::DataCopyParams(1, count_of(block_.columns.count * sizeof(Bias), 64) << kIs950, 0, 0));
            bias_guard_.release(site);
        } else {
            trap("Matmul's bias is int32_t for integer inputs, and otherwise float or half", site);
        }
    }

    Operand<Spec, true> a_;
    Operand<Spec, false> b_;
    Slot l0_[2];
    Product held_;
    Block<Sum> block_{};
    AscendC::LocalTensor<Sum> l0c_, table_;
    AscendC::LocalTensor<Bias> l1_bias_;
    AscendC::LocalTensor<uint64_t> l1_scales_;
    Guard<kM, kMte1> table_guard_;
    Guard<kFix, kM> sums_guards_[2];
    Guard<kMte1, kMte2> bias_guard_;
    Guard<kFix, kMte2> scales_guard_;
    int32_t layout_[12] = {};  // the tiling's fields that the memories were divided by
    uint32_t l1_start_, l1_top_, l0c_start_, l0_slots_, l0_slot_, sums_slots_, sums_slot_;
    bool is_reserved_ = false, is_busy_ = false, is_hf32_ = false;
};

}  // namespace wbsim::matmul
