// GELU in registers, alone or with five more steps after it.
#include "../stream.h"

namespace probe {

using Floats = Reg::RegTensor<float>;

__simd_callee__ inline void GeluOf(Floats& y, Floats& x, Reg::MaskReg& mask) {
    Reg::Mul(y, x, x, mask);
    Reg::Mul(y, y, x, mask);
    Reg::Muls(y, y, 0.044715f, mask);
    Reg::Add(y, y, x, mask);
    Reg::Muls(y, y, -1.5957691f, mask);
    Reg::Exp(y, y, mask);
    Reg::Adds(y, y, 1.0f, mask);
    Reg::Div(y, x, y, mask);
}

// exp(2 - (y + 1)^2 / 2)
__simd_callee__ inline void Bell(Floats& y, Reg::MaskReg& mask) {
    Reg::Adds(y, y, 1.0f, mask);
    Reg::Mul(y, y, y, mask);
    Reg::Muls(y, y, -0.5f, mask);
    Reg::Adds(y, y, 2.0f, mask);
    Reg::Exp(y, y, mask);
}

// `bellLoop` is the loop that has the five steps: 1, 2, or 0 for neither.
__simd_vf__ inline void GeluTile(__ubuf__ float* out, __ubuf__ float* in, uint32_t count, uint32_t lanes,
                                 uint32_t bellLoop) {
    Floats x, y;
    const uint16_t steps = count / lanes;
    for (uint16_t i = 0; i < steps; ++i) {
        uint32_t enabled = lanes;
        Reg::MaskReg mask = Reg::UpdateMask<float>(enabled);
        Reg::LoadAlign(x, in + i * lanes);
        GeluOf(y, x, mask);
        if (bellLoop == 1) Bell(y, mask);
        Reg::StoreAlign(out + i * lanes, y, mask);
    }
    if (bellLoop != 2) return;
    Reg::LocalMemBar<Reg::MemType::VEC_STORE, Reg::MemType::VEC_LOAD>();
    for (uint16_t i = 0; i < steps; ++i) {
        Reg::MaskReg mask = Reg::UpdateMask<float>(count);
        Reg::LoadAlign(y, out + i * lanes);
        Bell(y, mask);
        Reg::StoreAlign(out + i * lanes, y, mask);
    }
}

struct GeluInRegisters {
    uint32_t lanes, bellLoop;

    __aicore__ inline void Run(const LocalTensor<float>& y, const LocalTensor<float>& x, uint32_t,
                               uint32_t count) const {
        GeluTile((__ubuf__ float*)y.GetPhyAddr(), (__ubuf__ float*)x.GetPhyAddr(), count, lanes, bellLoop);
    }
};

}  // namespace probe

extern "C" __global__ __aicore__ void probe_gelu_in_registers(GM_ADDR x, GM_ADDR y, uint32_t total, uint32_t tile,
                                                              uint32_t lanes, uint32_t bellLoop) {
    TPipe pipe;
    const GlobalTensor<float> input = probe::Global<float>(x);
    probe::Stream<1>(pipe, &input, probe::Global<float>(y), probe::OwnRange(total, tile), 2, 0,
                     probe::GeluInRegisters{lanes, bellLoop});
}
