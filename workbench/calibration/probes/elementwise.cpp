// Elementwise probes ordered by flags: add, gelu and lerp.
#include "gelu.h"

namespace probe {

struct AddSteps {
    bool onScalarPipe;

    __aicore__ inline void Run(const LocalTensor<half>& z, const LocalTensor<half>& x, uint32_t pitch,
                               uint32_t count) const {
        const LocalTensor<half> y = x[pitch];
        if (!onScalarPipe) return Add(z, x, y, count);
        PipeBarrier<PIPE_ALL>();
        for (uint32_t i = 0; i < count; ++i) z.SetValue(i, half(float(x.GetValue(i)) + float(y.GetValue(i))));
        PipeBarrier<PIPE_ALL>();
    }
};

// start + weight (end - start). Halves are widened a piece at a time, so that the largest tiles still fit in UB.
struct LerpSteps {
    static constexpr uint32_t PIECE = 4096;
    LocalTensor<float> wide;

    __aicore__ inline void Run(const LocalTensor<float>& out, const LocalTensor<float>& start, uint32_t pitch,
                               uint32_t count) const {
        Blend(out, start, pitch, count);
    }

    __aicore__ inline void Run(const LocalTensor<half>& out, const LocalTensor<half>& start, uint32_t pitch,
                               uint32_t count) const {
        for (uint32_t done = 0; done < count; done += PIECE) {
            const uint32_t length = count - done < PIECE ? count - done : PIECE;
            for (uint32_t i = 0; i < 3; ++i)
                Cast(wide[i * PIECE], start[i * pitch + done], RoundMode::CAST_NONE, length);
            Blend(wide[PIECE], wide, PIECE, length);
            Cast(out[done], wide[PIECE], RoundMode::CAST_RINT, length);
        }
    }

    __aicore__ inline void Blend(const LocalTensor<float>& out, const LocalTensor<float>& start, uint32_t pitch,
                                 uint32_t count) const {
        Sub(out, start[pitch], start, count);
        Mul(out, out, start[2 * pitch], count);
        Add(out, out, start, count);
    }
};

template <class T>
__aicore__ inline void RunLerp(GM_ADDR start, GM_ADDR end, GM_ADDR weight, GM_ADDR out, Walk walk, uint32_t buffers) {
    TPipe pipe;
    const GlobalTensor<T> inputs[] = {Global<T>(start), Global<T>(end), Global<T>(weight)};
    Stream<3, Author::COMPILER>(pipe, inputs, Global<T>(out), walk, buffers, 0,
                                LerpSteps{Local<float>(pipe, 3 * LerpSteps::PIECE)});
}

}  // namespace probe

extern "C" __global__ __aicore__ void probe_add(GM_ADDR x, GM_ADDR y, GM_ADDR z, uint32_t total, uint32_t tile,
                                                uint32_t buffers, uint32_t gap, uint32_t loadBypass,
                                                uint32_t storeBypass, uint32_t onScalarPipe) {
    TPipe pipe;
    const GlobalTensor<half> inputs[] = {probe::Global<half>(x, loadBypass), probe::Global<half>(y, loadBypass)};
    probe::Stream<2>(pipe, inputs, probe::Global<half>(z, storeBypass), probe::OwnRange(total, tile), buffers, gap,
                     probe::AddSteps{onScalarPipe != 0});
}

extern "C" __global__ __aicore__ void probe_gelu(GM_ADDR x, GM_ADDR y, uint32_t total, uint32_t tile) {
    TPipe pipe;
    const GlobalTensor<float> input = probe::Global<float>(x);
    probe::Stream<1>(pipe, &input, probe::Global<float>(y), probe::OwnRange(total, tile), 2, 0, probe::GeluSteps{});
}

extern "C" __global__ __aicore__ void probe_lerp(GM_ADDR start, GM_ADDR end, GM_ADDR weight, GM_ADDR out,
                                                 uint32_t total, uint32_t tile, uint32_t buffers, uint32_t isHalf) {
    if (isHalf) {
        probe::RunLerp<half>(start, end, weight, out, probe::GridStride(total, tile), buffers);
    } else {
        probe::RunLerp<float>(start, end, weight, out, probe::GridStride(total, tile), buffers);
    }
}
