// What a kernel gains by including Matmul's headers. Kernels that multiply by hand include them just for these.
#pragma once

#include "kernel_operator.h"

namespace AscendC {

// These two are 16-bit functions on the device too, so wider arguments are cut.
WB_INLINE constexpr uint16_t CeilDiv(wbsim::Narrow<uint16_t> a, wbsim::Narrow<uint16_t> b) {
    return uint16_t(DivCeil(uint16_t(a), uint16_t(b)));
}
WB_INLINE constexpr uint16_t CeilAlign(wbsim::Narrow<uint16_t> a, wbsim::Narrow<uint16_t> b) {
    return uint16_t(AlignUp(uint16_t(a), uint16_t(b)));
}

// The empty pack makes it yield to a kernel's own.
template <class T, class... None>
WB_INLINE constexpr auto CeilAlign(T a, T b, None...) -> std::enable_if_t<!sizeof...(None), T> {
    return T((a + b - 1) / b * b);
}

}  // namespace AscendC

namespace matmul {
using namespace AscendC;
}
