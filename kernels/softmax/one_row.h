// Softmax of one row in UB, on the scalar pipe or with whole-row vector calls. dst may be src.
#pragma once

#include "../common/rows.h"

namespace dense {

// The scalar unit has no exp, and libm cannot be called from a kernel. For x <= 0: exp(x) = 2^n exp(x - n ln 2).
__aicore__ inline float ScalarExp(float x) {
    if (!(x > -87.0f)) {
        return x < 0.0f ? 0.0f : x;  // underflow, or NaN
    }
    const int32_t n = static_cast<int32_t>(x * 1.44269504f - 0.5f);
    const float whole = static_cast<float>(n);
    const float r = x - whole * 0.693359375f + whole * 2.12194440e-4f;  // ln 2 in two parts, the first exact
    const float series =
        1.0f + r * (1.0f + r * (1.0f / 2 + r * (1.0f / 6 + r * (1.0f / 24 + r * (1.0f / 120 + r * (1.0f / 720))))));
    union {
        int32_t bits;
        float value;
    } power = {(n + 127) << 23};
    return series * power.value;
}

// Kahan's sum. A plain one loses the fifth digit over thousands of terms.
struct CarefulSum {
    float value = 0.0f;
    float lost = 0.0f;

    __aicore__ inline void Add(float term) {
        const float corrected = term - lost;
        const float next = value + corrected;
        lost = (next - value) - corrected;
        value = next;
    }
};

__aicore__ inline void ScalarSoftmax(const Floats& dst, const Floats& src, uint32_t count) {
    float most = src.GetValue(0);
    for (uint32_t i = 1; i < count; ++i) {
        const float value = src.GetValue(i);
        most = value > most ? value : most;
    }
    CarefulSum sum;
    for (uint32_t i = 0; i < count; ++i) {
        const float term = ScalarExp(src.GetValue(i) - most);
        dst.SetValue(i, term);
        sum.Add(term);
    }
    const float scale = 1.0f / sum.value;
    for (uint32_t i = 0; i < count; ++i) {
        dst.SetValue(i, dst.GetValue(i) * scale);
    }
}

// A block for the result, then the two floats a repeat that ReduceMax works in.
__aicore__ inline Floats ReduceScratch(TPipe& pipe, uint32_t count) {
    TBuf<TPosition::VECCALC> reduceBuf;
    pipe.InitBuffer(reduceBuf, (BLOCK_FLOATS + 2 * DivCeil(count, LANES)) * sizeof(float));
    return reduceBuf.Get<float>();
}

// Each GetValue stalls the scalar pipe until the vector pipe has drained.
__aicore__ inline float MaxOf(const Floats& src, const Floats& scratch, int32_t count) {
    ReduceMax(scratch, src, scratch[BLOCK_FLOATS], count);
    return scratch.GetValue(0);
}

__aicore__ inline float SumOf(const Floats& src, const Floats& scratch, int32_t count) {
    ReduceSum(scratch, src, scratch[BLOCK_FLOATS], count);
    return scratch.GetValue(0);
}

__aicore__ inline void ShiftedExp(const Floats& dst, const Floats& src, float most, int32_t count) {
    Adds(dst, src, -most, count);
    Exp(dst, dst, count);
}

__aicore__ inline void VectorSoftmax(const Floats& dst, const Floats& src, const Floats& scratch, int32_t count) {
    ShiftedExp(dst, src, MaxOf(src, scratch, count), count);
    Muls(dst, dst, 1.0f / SumOf(dst, scratch, count), count);
}

}  // namespace dense
