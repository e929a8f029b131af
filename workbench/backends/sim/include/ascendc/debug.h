// printf, DumpTensor and assertions. What they print is the run's `log`.
#pragma once

#include "ascendc/registers.h"
#include "ascendc/tensor.h"

namespace wbsim {

template <class T>
WB_INLINE Printed printed(T value) {
    if constexpr (std::is_convertible_v<T, const char*>) {
        return {Printed::kText, 0, 0, value};
    } else if constexpr (std::is_floating_point_v<T> || is_in<T>(kTypes<half, bfloat16_t>)) {
        return {Printed::kReal, 0, double(value), nullptr};
    } else {
        return {Printed::kInteger, (int64_t)value, 0, nullptr};
    }
}

}  // namespace wbsim

namespace AscendC {

// To bisheng a string literal is __gm__, and to the strict pass it is not.
template <class Char, class... Arguments>
WB_INLINE void printf(const Char* format, Arguments... arguments) {
    const wbsim::Printed list[] = {wbsim::printed(arguments)..., {}};
    wbsim::print((const char*)format, list, sizeof...(arguments));
}
template <class Char, class... Arguments>
WB_INLINE void PRINTF(const Char* format, Arguments... arguments) {
    AscendC::printf(format, arguments...);
}

template <class T>
WB_INLINE void DumpTensor(const LocalTensor<T>& tensor, uint32_t tag, uint32_t count, WB_SITE) {
    wbsim::dump(tensor.span.ref, {}, wbsim::kType<T>, tag, count, site);
}
template <class T>
WB_INLINE void DumpTensor(const GlobalTensor<T>& tensor, uint32_t tag, uint32_t count, WB_SITE) {
    wbsim::dump({}, tensor.ref, wbsim::kType<T>, tag, count, site);
}

// The shape only lays out what a card prints.
template <class Tensor>
WB_INLINE void DumpTensor(const Tensor& tensor, uint32_t tag, uint32_t count, const ShapeInfo&, WB_SITE) {
    DumpTensor(tensor, tag, count, site);
}
template <class Tensor>
WB_INLINE void DumpAccChkPoint(const Tensor& tensor, uint32_t tag, uint32_t offset, uint32_t count, WB_SITE) {
    DumpTensor(tensor[offset], tag, count, site);
}
WB_INLINE void PrintTimeStamp(uint32_t tag, WB_SITE) {
    AscendC::printf("descId is %u, timeStamp is %u (simulated)\n", tag, GetSystemCycle(site));
}
// They tell the card's profiler what to measure. The simulator times the whole kernel, line by line.
WB_INLINE void MetricsProfStart(WB_SITE) { wbsim::scalar_instruction(site); }
WB_INLINE void MetricsProfStop(WB_SITE) { wbsim::scalar_instruction(site); }

WB_INLINE void Trap(WB_SITE) { wbsim::trap("the kernel calls Trap", site); }

}  // namespace AscendC

using AscendC::printf;
using AscendC::PRINTF;

// Newer spellings of the same.
WB_INLINE void asc_time_stamp(uint32_t tag, WB_SITE) { AscendC::PrintTimeStamp(tag, site); }
WB_INLINE void asc_prof_start(WB_SITE) { AscendC::MetricsProfStart(site); }
WB_INLINE void asc_prof_stop(WB_SITE) { AscendC::MetricsProfStop(site); }

#define ascendc_assert(condition, ...) \
    ((condition) ? void() : ::wbsim::trap("assertion failed: " #condition, ::wbsim::Site(__FILE__, __LINE__)))
#undef assert
#define assert(...) ascendc_assert(__VA_ARGS__)
