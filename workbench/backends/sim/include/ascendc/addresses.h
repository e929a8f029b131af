// Vector calls as function pointers. Huawei's foreach operators pass them so, as in `Apply<half, Exp>`.
#pragma once

#include "ascendc/composite/composites.h"
#include "ascendc/elementwise.h"

// build/callers.py replaces these with the kernel's own file and line. Where it cannot, they give their arguments.
extern "C" __attribute__((nomerge)) const char* wb_caller_file(const char* otherwise);
extern "C" __attribute__((nomerge)) int wb_caller_line(int otherwise);

// Our calls have one more parameter than Huawei's, for the caller's line, so none has the type that such code asks for.
// This overload has any type. Only taking its address can deduce `Result`, so an ordinary call never chooses it.
#define WB_ADDRESSABLE(Name)                                                        \
    template <class T = void, auto... kOptions, class... Parameters, class Result>  \
    WB_INLINE Result Name(Parameters... arguments) {                                \
        const wbsim::Site site(wb_caller_file(__FILE__), wb_caller_line(__LINE__)); \
        if constexpr (std::is_void_v<T>) {                                          \
            return Name(arguments..., site);                                        \
        } else {                                                                    \
            return Name<T, kOptions...>(arguments..., site);                        \
        }                                                                           \
    }

namespace AscendC {

WB_ADDRESSABLE(Abs)
WB_ADDRESSABLE(Acos)
WB_ADDRESSABLE(Acosh)
WB_ADDRESSABLE(Add)
WB_ADDRESSABLE(Adds)
WB_ADDRESSABLE(Asin)
WB_ADDRESSABLE(Asinh)
WB_ADDRESSABLE(Atan)
WB_ADDRESSABLE(Atanh)
WB_ADDRESSABLE(Ceil)
WB_ADDRESSABLE(Cos)
WB_ADDRESSABLE(Cosh)
WB_ADDRESSABLE(Div)
WB_ADDRESSABLE(Erf)
WB_ADDRESSABLE(Erfc)
WB_ADDRESSABLE(Exp)
WB_ADDRESSABLE(Floor)
WB_ADDRESSABLE(Frac)
WB_ADDRESSABLE(Ln)
WB_ADDRESSABLE(Log)
WB_ADDRESSABLE(Log10)
WB_ADDRESSABLE(Log2)
WB_ADDRESSABLE(Max)
WB_ADDRESSABLE(Maxs)
WB_ADDRESSABLE(Min)
WB_ADDRESSABLE(Mins)
WB_ADDRESSABLE(Mul)
WB_ADDRESSABLE(Muls)
WB_ADDRESSABLE(Power)
WB_ADDRESSABLE(Reciprocal)
WB_ADDRESSABLE(Relu)
WB_ADDRESSABLE(Round)
WB_ADDRESSABLE(Rsqrt)
WB_ADDRESSABLE(Sigmoid)
WB_ADDRESSABLE(Sign)
WB_ADDRESSABLE(Sin)
WB_ADDRESSABLE(Sinh)
WB_ADDRESSABLE(Sqrt)
WB_ADDRESSABLE(Sub)
WB_ADDRESSABLE(Tan)
WB_ADDRESSABLE(Tanh)
WB_ADDRESSABLE(Trunc)

}  // namespace AscendC

#undef WB_ADDRESSABLE
