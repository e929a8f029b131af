// The 950's Sort of plain tensors, and its random numbers. Neither touches its scratch here.
#pragma once

#include "ascendc/composite/sizes/reduce.h"
#include "ascendc/reg/reg.h"

namespace AscendC {

inline constexpr SortConfig DEFAULT_SORT_CONFIG;

using PhiloxKey = uint32_t[2];
using PhiloxCounter = uint32_t[4];
struct PhiloxRandomParams {
    uint32_t stride, row, column;
};

}  // namespace AscendC

namespace wbsim::reg {

template <class T>
WB_INLINE Address address_of(const AscendC::LocalTensor<T>& tensor) {
    return address_of((T*)tensor.GetPhyAddr());
}

template <class T>
WB_INLINE void sort_tensor(const AscendC::SortConfig& config, const AscendC::LocalTensor<T>& dst,
                           const AscendC::LocalTensor<T>& src, uint32_t count, Site site, uint8_t index_bytes = 0,
                           Address dst_indices = {}, Address source_indices = {}) {
    static_assert(holds_one_of<RegTensor<T>>(kPlain), "Sort does not take this type");
    const Composite composite(site);
    const Scope scope;
    sort({kElement<T>, index_bytes, config.isDescend, count, address_of(dst), dst_indices, address_of(src),
          source_indices},
         site);
}

}  // namespace wbsim::reg

#define WB_SORT(Types, Tensors, ...)                                                                             \
    template <WB_BARE Types, bool = false, const SortConfig& kConfig = DEFAULT_SORT_CONFIG>                      \
    WB_INLINE void Sort(const LocalTensor<T>& dst, WB_BARE Tensors, uint32_t count, WB_SITE) {                   \
        wbsim::reg::sort_tensor(WB_CONSTANT(kConfig), dst, src, count, __VA_ARGS__);                             \
    }                                                                                                            \
    template <WB_BARE Types, bool = false, const SortConfig& kConfig = DEFAULT_SORT_CONFIG>                      \
    WB_INLINE void Sort(const LocalTensor<T>& dst, WB_BARE Tensors, const LocalTensor<uint8_t>&, uint32_t count, \
                        WB_SITE) {                                                                               \
        wbsim::reg::sort_tensor(WB_CONSTANT(kConfig), dst, src, count, __VA_ARGS__);                             \
    }

namespace AscendC {

WB_SORT((class T), (const LocalTensor<T>& src), site)
WB_SORT((class T), (const LocalTensor<uint32_t>& order, const LocalTensor<T>& src), site, 4,
        wbsim::reg::address_of(order))
WB_SORT((class T, class U), (const LocalTensor<U>& order, const LocalTensor<T>& src, const LocalTensor<U>& indices),
        site, sizeof(U), wbsim::reg::address_of(order), wbsim::reg::address_of(indices))

template <uint16_t kRounds = 7, class T>
WB_INLINE void PhiloxRandom(const LocalTensor<T>& dst, const PhiloxKey& key, const PhiloxCounter& counter,
                            const PhiloxRandomParams& p, WB_SITE) {
    static_assert((kRounds == 7 || kRounds == 10) && sizeof(T) == 4,
                  "PhiloxRandom takes 7 or 10 rounds, and 32-bit types");
    if (p.row > 1 && (p.column % 4 || p.stride % 4 || p.stride < p.column))
        return wbsim::report_parameter("column and stride must be multiples of 4, and stride no less than column",
                                       site);
    const wbsim::Composite composite(site);
    const wbsim::reg::Scope scope;
    wbsim::reg::philox(
        {wbsim::reg::address_of(dst), key, counter, p.stride, p.row, p.column, kRounds, std::is_same_v<T, float>},
        site);
}
template <uint16_t kRounds = 7, class T>
WB_INLINE void PhiloxRandom(const LocalTensor<T>& dst, const PhiloxKey& key, const PhiloxCounter& counter,
                            uint16_t count, WB_SITE) {
    PhiloxRandom<kRounds>(dst, key, counter, PhiloxRandomParams{count, 1, count}, site);
}

}  // namespace AscendC

#undef WB_SORT
