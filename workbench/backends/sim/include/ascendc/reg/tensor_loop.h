// The loop by which the 950's library makes a call on tensors out of calls on registers.
#pragma once

#include "ascendc/reg/reg.h"

namespace wbsim::reg {

// The first element of a tensor, in every lane.
template <class T>
struct FirstOf {
    AscendC::LocalTensor<T> tensor;
};

template <class Operand>
struct LanesOf {
    using Type = Operand;
};
template <class T>
struct LanesOf<AscendC::LocalTensor<T>> {
    using Type = std::conditional_t<std::is_same_v<T, bool>, uint8_t, T>;
};
template <class T>
struct LanesOf<FirstOf<T>> : LanesOf<AscendC::LocalTensor<T>> {};
template <class Operand>
using RegisterOf = RegTensor<typename LanesOf<Operand>::Type>;

// Narrower operands take the first slot of each lane of the widest.
template <class T>
constexpr Spread spread_to(uint8_t lane_bytes) {
    return {sizeof(T) == lane_bytes ? Spread::kPlain : Spread::kUnpacked, sizeof(T), lane_bytes};
}

template <class Operand>
struct Source {
    RegisterOf<Operand> lanes;

    WB_INLINE Source(Operand scalar, Site site) { Duplicate(lanes, scalar, site); }
    WB_INLINE RegisterOf<Operand>& at(uint32_t, uint8_t, Site) { return lanes; }
};
template <class T>
struct Source<FirstOf<T>> {
    RegisterOf<FirstOf<T>> lanes;

    WB_INLINE Source(const FirstOf<T>& first, Site site) {
        load({Spread::kFirst, sizeof(T)}, lanes.reg, nullptr, address_of((T*)first.tensor.GetPhyAddr()), site);
    }
    WB_INLINE auto& at(uint32_t, uint8_t, Site) { return lanes; }
};
template <class T>
struct Source<AscendC::LocalTensor<T>> {
    RegisterOf<AscendC::LocalTensor<T>> lanes;
    T* start;

    WB_INLINE Source(const AscendC::LocalTensor<T>& tensor, Site) : start((T*)tensor.GetPhyAddr()) {}
    WB_INLINE auto& at(uint32_t element, uint8_t lane_bytes, Site site) {
        load(spread_to<T>(lane_bytes), lanes.reg, nullptr, address_of(start, element * sizeof(T)), site);
        return lanes;
    }
};

// `step` takes the result, the mask and the operands, all as registers.
template <class T, class Step, class... Operands>
WB_INLINE void over_tensors(const AscendC::LocalTensor<T>& dst, uint32_t count, Site site, Step step,
                            const Operands&... operands) {
    constexpr uint8_t kLaneBytes =
        1 << (31 - __builtin_clz((sizeof(T) | ... | sizeof(ElementOf<RegisterOf<Operands>>))));
    const Composite composite(site);
    const Scope scope;
    [&](Source<Operands>... sources) {
        RegisterOf<AscendC::LocalTensor<T>> result;
        MaskReg mask;
        for (uint32_t done = 0; done < count; done += kBytes / kLaneBytes) {
            set_lanes(&mask, kLaneBytes, count - done, 1, site);
            step(result, mask, sources.at(done, kLaneBytes, site)...);
            store(spread_to<T>(kLaneBytes), result.reg, nullptr, address_of((T*)dst.GetPhyAddr(), done * sizeof(T)),
                  &mask, site);
        }
    }({operands, site}...);
}

// The same for a call with two results, whose operands all have their type. `step` takes both results first.
template <class T, class Step, class... Operands>
WB_INLINE void into_two(const AscendC::LocalTensor<T>& first, const AscendC::LocalTensor<T>& second, uint32_t count,
                        Site site, Step step, const Operands&... operands) {
    uint32_t stored = 0;
    const auto both = [&](auto& result, MaskReg& mask, auto&... values) {
        RegTensor<T> other;
        step(result, other, mask, values...);
        store(spread_to<T>(sizeof(T)), other.reg, nullptr, address_of((T*)second.GetPhyAddr(), stored), &mask, site);
        stored += kBytes;
    };
    over_tensors(first, count, site, both, operands...);
}

}  // namespace wbsim::reg
