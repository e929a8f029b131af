// For the strict pass, after the Ascend C headers: scalar operations that the host compiler allows and bisheng refuses.
#pragma once

#include "ascendc/types.h"

namespace wbsim {

// Whether an operator on these would work in 16 bits. With a float on one side, the other is only converted.
template <class A, class B>
using IfHalf = std::enable_if_t<(std::is_same_v<A, half> && (std::is_same_v<B, half> || std::is_integral_v<B>)) ||
                                (std::is_integral_v<A> && std::is_same_v<B, half>)>;

}  // namespace wbsim

#define WB_REFUSE_ON_HALF(Result, symbol)                    \
    template <class A, class B, class = wbsim::IfHalf<A, B>> \
    __aicore__ Result operator symbol(A, B) __attribute__((unavailable("the scalar unit cannot compute in half")))

WB_REFUSE_ON_HALF(half, +);
WB_REFUSE_ON_HALF(half, -);
WB_REFUSE_ON_HALF(half, *);
WB_REFUSE_ON_HALF(half, /);
WB_REFUSE_ON_HALF(bool, <);
WB_REFUSE_ON_HALF(bool, >);
WB_REFUSE_ON_HALF(bool, <=);
WB_REFUSE_ON_HALF(bool, >=);
WB_REFUSE_ON_HALF(bool, ==);
WB_REFUSE_ON_HALF(bool, !=);
