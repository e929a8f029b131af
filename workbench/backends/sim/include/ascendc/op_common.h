// The helpers that CANN's open operators share.
#pragma once

#include "kernel_operator.h"

namespace Ops::Base {

template <class T>
__aicore__ inline T FloorDiv(T a, T b) {
    return a / b;
}
template <class T>
__aicore__ inline T FloorAlign(T a, T b) {
    return a - a % b;
}
// These two work without a sign, as CANN's do.
template <class T>
__aicore__ inline T CeilDiv(T a, T b) {
    return T((uint64_t(a) + uint64_t(b) - 1) / uint64_t(b));
}
template <class T>
__aicore__ inline T CeilAlign(T a, T b) {
    return T(CeilDiv(a, b) * b);
}

__aicore__ constexpr uint32_t GetUbBlockSize() { return AscendC::ONE_BLK_SIZE; }
__aicore__ constexpr uint32_t GetVRegSize() { return AscendC::ONE_REPEAT_BYTE_SIZE; }

}  // namespace Ops::Base
