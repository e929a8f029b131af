// One core's softmax of rows of whole registers, in four ways.
#include "../stream.h"

namespace probe {

using Floats = Reg::RegTensor<float>;
using Ub = __ubuf__ float*;
constexpr uint32_t LANES = 64;

__simd_callee__ inline void Fence() { Reg::LocalMemBar<Reg::MemType::VEC_ALL, Reg::MemType::VEC_ALL>(); }

enum class Step { MAX, SUM, SPREAD, SUBTRACT, EXP, DIVIDE };

// One step over one row, from UB to UB, as a tensor call would make it.
template <Step STEP>
__simd_callee__ inline void Pass(Ub to, Ub from, Ub other, uint32_t columns) {
    constexpr bool REDUCES = STEP == Step::MAX || STEP == Step::SUM;
    Reg::MaskReg all = Reg::CreateMask<float>();
    Floats a, b, kept;
    if constexpr (REDUCES) Reg::Duplicate(kept, STEP == Step::MAX ? -3e38f : 0.0f, all);
    if constexpr (STEP == Step::SPREAD) Reg::LoadAlign(a, from), Reg::Duplicate(kept, a, all);
    const uint16_t steps = columns / LANES;
    for (uint16_t i = 0; i < steps; ++i) {
        Reg::MaskReg mask = Reg::UpdateMask<float>(columns);
        if constexpr (STEP != Step::SPREAD) Reg::LoadAlign(a, from + i * LANES);
        if constexpr (STEP == Step::SUBTRACT || STEP == Step::DIVIDE) Reg::LoadAlign(b, other + i * LANES);
        if constexpr (STEP == Step::MAX) Reg::Max(kept, kept, a, mask);
        if constexpr (STEP == Step::SUM) Reg::Add(kept, kept, a, mask);
        if constexpr (STEP == Step::SUBTRACT) Reg::Sub(kept, a, b, mask);
        if constexpr (STEP == Step::EXP) Reg::Exp(kept, a, mask);
        if constexpr (STEP == Step::DIVIDE) Reg::Div(kept, a, b, mask);
        if constexpr (!REDUCES) Reg::StoreAlign(to + i * LANES, kept, mask);
    }
    if constexpr (STEP == Step::MAX) Reg::ReduceMax(kept, kept, all);
    if constexpr (STEP == Step::SUM) Reg::ReduceSum(kept, kept, all);
    if constexpr (REDUCES) Reg::StoreAlign<float, Reg::StoreDist::DIST_FIRST_ELEMENT_B32>(to, kept, all);
    Fence();
}

__simd_vf__ inline void StepByStep(Ub y, Ub x, Ub exps, uint16_t rows, uint32_t columns) {
    for (uint16_t row = 0; row < rows; ++row) {
        const Ub own = x + row * columns, result = y + row * columns, kept = exps + row * columns;
        Pass<Step::MAX>(kept, own, own, columns);
        Pass<Step::SPREAD>(kept, kept, kept, columns);
        Pass<Step::SUBTRACT>(kept, own, kept, columns);
        Pass<Step::EXP>(kept, kept, kept, columns);
        Pass<Step::SUM>(result, kept, kept, columns);
        Pass<Step::SPREAD>(result, result, result, columns);
        Pass<Step::DIVIDE>(result, kept, result, columns);
    }
}

// Reduces ROWS rows that lie `apart`, and then takes the exponentials of them, or divides them.
template <uint32_t ROWS, bool HAS_TAIL, bool DIVIDES>
__simd_callee__ inline void Half(Ub to, Ub from, uint32_t columns, uint32_t apart, Reg::MaskReg& all) {
    Floats value[ROWS], kept[ROWS];
    const uint16_t steps = columns / LANES;
    for (uint32_t r = 0; r < ROWS; ++r) Reg::Duplicate(kept[r], DIVIDES ? 0.0f : -3e38f, all);
    uint32_t left = columns;
    for (uint16_t i = 0; i < steps; ++i) {
        Reg::MaskReg mask = HAS_TAIL ? Reg::UpdateMask<float>(left) : all;
#pragma unroll
        for (uint32_t r = 0; r < ROWS; ++r) {
            Reg::LoadAlign(value[r], from + r * apart + i * LANES);
            DIVIDES ? Reg::Add(kept[r], kept[r], value[r], mask) : Reg::Max(kept[r], kept[r], value[r], mask);
        }
    }
#pragma unroll
    for (uint32_t r = 0; r < ROWS; ++r) {
        DIVIDES ? Reg::ReduceSum(kept[r], kept[r], all) : Reg::ReduceMax(kept[r], kept[r], all);
        Reg::Duplicate(kept[r], kept[r], all);
    }
    left = columns;
    for (uint16_t i = 0; i < steps; ++i) {
        Reg::MaskReg mask = HAS_TAIL ? Reg::UpdateMask<float>(left) : all;
#pragma unroll
        for (uint32_t r = 0; r < ROWS; ++r) {
            Reg::LoadAlign(value[r], from + r * apart + i * LANES);
            DIVIDES ? Reg::Div(value[r], value[r], kept[r], mask) : Reg::ExpSub(value[r], value[r], kept[r], mask);
            Reg::StoreAlign(to + r * apart + i * LANES, value[r], mask);
        }
    }
}

template <uint32_t ROWS, bool HAS_TAIL>
__simd_vf__ inline void Fused(Ub y, Ub x, Ub exps, uint16_t rows, uint32_t columns) {
    Reg::MaskReg all = Reg::CreateMask<float>();
    const uint16_t turns = rows / ROWS;
    for (uint16_t i = 0; i < turns; ++i)
        Half<ROWS, HAS_TAIL, false>(exps + i * columns, x + i * columns, columns, turns * columns, all);
    Fence();
    for (uint16_t i = 0; i < turns; ++i)
        Half<ROWS, HAS_TAIL, true>(y + i * columns, exps + i * columns, columns, turns * columns, all);
}

__aicore__ inline void ByTensorCalls(const LocalTensor<float>& y, const LocalTensor<float>& x,
                                     const LocalTensor<float>& exps, uint32_t rows, uint32_t columns) {
    for (uint32_t at = 0; at < rows * columns; at += columns) {
        ReduceMax(exps[at], x[at], y[at], columns);
        Duplicate(exps[at], exps[at], columns);
        Sub(exps[at], x[at], exps[at], columns);
        Exp(exps[at], exps[at], columns);
        ReduceSum(y[at], exps[at], x[at], columns);
        Duplicate(y[at], y[at], columns);
        Div(y[at], exps[at], y[at], columns);
    }
}

}  // namespace probe

// `together` rows share the fused loops. With 0, each step is a loop of its own.
extern "C" __global__ __aicore__ void probe_one_softmax(GM_ADDR input, GM_ADDR output, uint32_t rows, uint32_t columns,
                                                        uint32_t inRegisters, uint32_t together, uint32_t hasTail) {
    using namespace probe;
    TPipe pipe;
    const uint32_t count = rows * columns;
    const LocalTensor<float> in = Local<float>(pipe, count), out = Local<float>(pipe, count);
    const LocalTensor<float> kept = Local<float>(pipe, count);
    const Ub x = Ub(in.GetPhyAddr()), y = Ub(out.GetPhyAddr()), exps = Ub(kept.GetPhyAddr());
    LoadTile(in, Global<float>(input), count);
    probe::Order<HardEvent::MTE2_V>();
    if (!inRegisters) {
        ByTensorCalls(out, in, kept, rows, columns);
    } else if (together == 0) {
        StepByStep(y, x, exps, rows, columns);
    } else if (together == 1) {
        hasTail ? Fused<1, true>(y, x, exps, rows, columns) : Fused<1, false>(y, x, exps, rows, columns);
    } else {
        hasTail ? Fused<2, true>(y, x, exps, rows, columns) : Fused<2, false>(y, x, exps, rows, columns);
    }
    probe::Order<HardEvent::V_MTE3>();
    StoreTile(Global<float>(output), out, count);
}
