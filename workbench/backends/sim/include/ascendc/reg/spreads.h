// The modes of loads and stores, and their addresses.
#pragma once

#include "ascendc/reg/types.h"

namespace AscendC::Reg {

// clang-format off
enum class LoadDist {
    DIST_NORM, DIST_BRC_B8, DIST_BRC_B16, DIST_BRC_B32, DIST_US_B8, DIST_US_B16, DIST_DS_B8, DIST_DS_B16,
    DIST_DINTLV_B8, DIST_DINTLV_B16, DIST_DINTLV_B32, DIST_UNPACK_B8, DIST_UNPACK_B16, DIST_UNPACK_B32, DIST_UNPACK4_B8,
    DIST_BLK, DIST_E2B_B16, DIST_E2B_B32,
};
enum class StoreDist {
    DIST_NORM, DIST_NORM_B8, DIST_NORM_B16, DIST_NORM_B32,
    DIST_FIRST_ELEMENT_B8, DIST_FIRST_ELEMENT_B16, DIST_FIRST_ELEMENT_B32,
    DIST_PACK_B16, DIST_PACK_B32, DIST_PACK_B64, DIST_PACK4_B32, DIST_INTLV_B8, DIST_INTLV_B16, DIST_INTLV_B32,
};
// clang-format on

}  // namespace AscendC::Reg

namespace wbsim::reg {

template <class Register>
constexpr Spread kPlainSpread = {Spread::kPlain, sizeof(ElementOf<Register>), sizeof(ElementOf<Register>),
                                 Register::REG_NUM == 2};

// Each table is in the order of its enumeration.
template <class Register>
constexpr Spread spread_of(LoadDist mode) {
    using S = Spread;
    // clang-format off
    constexpr Spread kSpreads[] = {
        kPlainSpread<Register>, {S::kFirst, 1}, {S::kFirst, 2}, {S::kFirst, 4}, {S::kTwice, 1}, {S::kTwice, 2},
        {S::kEveryOther, 1}, {S::kEveryOther, 2}, {S::kTwoRegisters, 1}, {S::kTwoRegisters, 2}, {S::kTwoRegisters, 4},
        {S::kUnpacked, 1, 2}, {S::kUnpacked, 2, 4}, {S::kUnpacked, 4, 8}, {S::kUnpacked, 1, 4},
        {S::kBlock, 8}, {S::kToBlocks, 2}, {S::kToBlocks, 4},
    };
    // clang-format on
    return kSpreads[int(mode)];
}

template <class Register>
constexpr Spread spread_of(StoreDist mode) {
    using S = Spread;
    // clang-format off
    constexpr Spread kSpreads[] = {
        kPlainSpread<Register>, {S::kPlain, 1, 1}, {S::kPlain, 2, 2}, {S::kPlain, 4, 4},
        {S::kFirst, 1}, {S::kFirst, 2}, {S::kFirst, 4},
        {S::kUnpacked, 1, 2}, {S::kUnpacked, 2, 4}, {S::kUnpacked, 4, 8}, {S::kUnpacked, 1, 4},
        {S::kTwoRegisters, 1}, {S::kTwoRegisters, 2}, {S::kTwoRegisters, 4},
    };
    // clang-format on
    // The library gives 64-bit elements their own mask, whichever plain mode is named.
    const Spread spread = kSpreads[int(mode)];
    return spread.form == S::kPlain && (sizeof(ElementOf<Register>) == 8 || Register::REG_NUM == 2) ? kSpreads[0]
                                                                                                    : spread;
}

template <class Register, auto kMode, int kRegisters>
WB_INLINE constexpr Spread checked_spread() {
    constexpr Spread kSpread = spread_of<Register>(kMode);
    static_assert((kSpread.form == Spread::kTwoRegisters) == (kRegisters == 2),
                  "the INTLV and DINTLV modes take two registers, and the others one");
    return kSpread;
}

// What a mask takes in UB.
constexpr uint32_t mask_bytes(MaskDist mode) {
    return mode == MaskDist::DIST_NORM ? 32 : mode == MaskDist::DIST_DS ? 64 : 16;
}

WB_INLINE Address address_of(const volatile void* pointer, int64_t offset_bytes = 0) {
    const void* plain = const_cast<const void*>(pointer);
    return {static_cast<const char*>(plain) + offset_bytes, wb_origin(plain)};
}

// The address of an access, after which the pointer may move on.
template <PostLiteral kMode, class T>
WB_INLINE Address stepping(T*& pointer, int64_t step_bytes) {
    if constexpr (kMode == PostLiteral::POST_MODE_NORMAL) return address_of(pointer, step_bytes);
    const Address address = address_of(pointer);
    pointer = (T*)((const char*)pointer + step_bytes);
    return address;
}

}  // namespace wbsim::reg
