// Complex arithmetic on interleaved floats, which the vector unit has no instructions for.
#pragma once

#include "kernel_operator.h"

namespace sparse {

// Tensors must be padded to whole repeats, and hold at most 255 of them.
class ComplexLanes {
    using Floats = AscendC::LocalTensor<float>;

  public:
    __aicore__ inline void Init(AscendC::TPipe& pipe, uint32_t count) {
        pipe.InitBuffer(partnerBuf_, count * sizeof(int32_t));
        const AscendC::LocalTensor<int32_t> partner = partnerBuf_.Get<int32_t>();
        AscendC::CreateVecIndex(partner, 0, count);
        AscendC::Muls(partner, partner, 4, count);
        uint64_t real[2] = {REAL_LANES, 0}, imaginary[2] = {~REAL_LANES, 0};
        AscendC::Adds(partner, partner, 4, real, Repeats(count), {1, 1, 8, 8});
        AscendC::Adds(partner, partner, -4, imaginary, Repeats(count), {1, 1, 8, 8});
    }

    // i (x + iy) = -y + ix
    __aicore__ inline void TimesI(const Floats& dst, const Floats& src, uint32_t count) {
        AscendC::Gather(dst, src, partnerBuf_.Get<uint32_t>(), 0, count);
        Negate(dst, REAL_LANES, count);
    }

    __aicore__ inline void Conjugate(const Floats& values, uint32_t count) { Negate(values, ~REAL_LANES, count); }

  private:
    static constexpr uint64_t REAL_LANES = 0x5555555555555555;

    __aicore__ inline static uint8_t Repeats(uint32_t count) { return static_cast<uint8_t>((count + 63) / 64); }

    __aicore__ inline static void Negate(const Floats& values, uint64_t lanes, uint32_t count) {
        uint64_t mask[2] = {lanes, 0};
        AscendC::Muls(values, values, -1.0f, mask, Repeats(count), {1, 1, 8, 8});
    }

    AscendC::TBuf<AscendC::TPosition::VECCALC> partnerBuf_;  // for each lane, the byte offset of its other half
};

}  // namespace sparse
