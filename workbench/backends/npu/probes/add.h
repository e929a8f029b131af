// What the known-good kernels share.
#pragma once

#include "kernel_operator.h"

struct ProbeTiling {
    uint32_t count;  // floats a block
    float addend;
};

namespace probe {

class Adder {
  public:
    __aicore__ inline Adder(AscendC::TPipe& pipe, uint32_t count) : count_(count) {
        pipe.InitBuffer(loaded_, 1, count * sizeof(float));
        pipe.InitBuffer(summed_, 1, count * sizeof(float));
    }

    // This block's row of `y` becomes row `row` of `x`, plus `addend`.
    __aicore__ inline void Run(GM_ADDR y, GM_ADDR x, uint32_t row, float addend) {
        AscendC::GlobalTensor<float> source, result;
        source.SetGlobalBuffer((__gm__ float*)x + row * count_, count_);
        result.SetGlobalBuffer((__gm__ float*)y + AscendC::GetBlockIdx() * count_, count_);
        AscendC::LocalTensor<float> in = loaded_.AllocTensor<float>();
        AscendC::DataCopy(in, source, count_);
        loaded_.EnQue(in);
        in = loaded_.DeQue<float>();
        AscendC::LocalTensor<float> out = summed_.AllocTensor<float>();
        AscendC::Adds(out, in, addend, count_);
        loaded_.FreeTensor(in);
        summed_.EnQue(out);
        out = summed_.DeQue<float>();
        AscendC::DataCopy(result, out, count_);
        summed_.FreeTensor(out);
    }

  private:
    uint32_t count_;
    AscendC::TQue<AscendC::TPosition::VECIN, 1> loaded_;
    AscendC::TQue<AscendC::TPosition::VECOUT, 1> summed_;
};

// With the wrong task type, a block is two vector cores, and the index runs past the count.
__aicore__ inline uint32_t OppositeBlock() { return AscendC::GetBlockNum() - 1 - AscendC::GetBlockIdx(); }

}  // namespace probe
