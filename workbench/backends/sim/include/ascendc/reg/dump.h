// Printing UB or a register from inside a vector function, into the run's `log`.
#pragma once

#include "ascendc/debug.h"
#include "ascendc/reg/types.h"

namespace wbsim::reg {

template <class ValueAt>
inline void dump_lanes(const char* position, uint32_t tag, uint32_t count, ValueAt value_at) {
    AscendC::printf("asc_dump: desc=%u, position=%s\n[", tag, position);
    for (uint32_t i = 0; i < count; ++i) {
        const auto value = value_at(i);
        AscendC::printf(printed(value).kind == Printed::kReal ? "%s%g" : "%s%d", i ? ", " : "", value);
    }
    AscendC::printf("]\n");
}

}  // namespace wbsim::reg

template <class T>
WB_INLINE void asc_dump_ubuf(T* values, uint32_t tag, uint32_t count) {
    wbsim::reg::dump_lanes("UB", tag, count, [=](uint32_t i) { return values[i]; });
}
template <class T>
WB_INLINE void asc_dump_reg(const AscendC::Reg::RegTensor<T>& lanes, uint32_t tag, uint32_t count) {
    wbsim::reg::dump_lanes("register", tag, count < wbsim::reg::kLanesOf<T> ? count : wbsim::reg::kLanesOf<T>,
                           [&](uint32_t i) { return reinterpret_cast<const T*>(lanes.reg->bytes)[i]; });
}
template <class T>
WB_INLINE void asc_dump(T* values, uint32_t tag, uint32_t count) {
    asc_dump_ubuf(values, tag, count);
}
template <class T>
WB_INLINE void asc_dump(const AscendC::Reg::RegTensor<T>& lanes, uint32_t tag, uint32_t count) {
    asc_dump_reg(lanes, tag, count);
}
