#pragma once

#include "stream.h"

namespace probe {

// x / (1 + exp(-2 sqrt(2 / pi) (x + 0.044715 x^3)))
struct GeluSteps {
    __aicore__ inline void Run(const LocalTensor<float>& y, const LocalTensor<float>& x, uint32_t,
                               uint32_t count) const {
        Mul(y, x, x, count);
        Mul(y, y, x, count);
        Muls(y, y, 0.044715f, count);
        Add(y, y, x, count);
        Muls(y, y, -1.5957691f, count);
        Exp(y, y, count);
        Adds(y, y, 1.0f, count);
        Div(y, x, y, count);
    }
};

}  // namespace probe
