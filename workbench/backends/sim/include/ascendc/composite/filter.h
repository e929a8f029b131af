// DropOut, and Select by a mask with an element for each element.
#pragma once

#include "ascendc/composite/passes.h"

namespace AscendC {

struct DropOutShapeInfo {
    WB_INLINE DropOutShapeInfo() {}
    uint32_t firstAxis = 0, srcLastAxis = 0, maskLastAxis = 0;
};

struct SelectWithBytesMaskShapeInfo {
    WB_INLINE SelectWithBytesMaskShapeInfo() {}
    uint32_t firstAxis = 0, srcLastAxis = 0, maskLastAxis = 0;
};

}  // namespace AscendC

namespace wbsim::steps {

// Drops the end of each row of a mask.
inline bool pack_mask(LocalSpan packed, LocalSpan mask, uint32_t rows, uint32_t used_bytes, uint32_t row_bytes) {
    if (!is_allowed(used_bytes % 2 == 0 && row_bytes % 32 == 0 && used_bytes <= row_bytes,
                    "a mask with longer rows than the source needs rows of whole 32 B blocks, of which an even number "
                    "of bytes is used"))
        return false;
    pack_rows(LocalTensor<uint16_t>(packed), LocalTensor<uint16_t>(mask), rows, used_bytes / 2, row_bytes / 2);
    return true;
}

// The modes are 1 and 2 for a byte an element, and 3 and 4 for a bit. In 1 and 4, the mask's rows are padded, and the
// device packs them in place. With isInitBitMode, it counts on the zeros that an earlier call left in Select's
// register.
template <bool kIsReady, class T>
inline void drop_out(Local<T> dst, Local<T> src, const Bytes& mask, LocalSpan tmp, float kept_share, uint32_t mode,
                     DropOutShapeInfo shape, Site site) {
    static_assert(is_in<T>(kReals), "DropOut takes half or float");
    const Composite composite(site);
    const uint32_t columns = shape.srcLastAxis, bytes = shape.maskLastAxis;
    if (mode == 0) mode = columns < bytes ? 1 : columns == bytes ? 2 : columns == 8 * bytes ? 3 : 4;
    is_allowed(kept_share > 0 && kept_share <= 1 && mode <= 4,
               "DropOut needs a keepProb above 0 and up to 1, and a mode up to 4");
    const bool has_bits = mode >= 3;
    if ((mode == 1 || mode == 4) && !pack_mask(mask, mask, shape.firstAxis, has_bits ? columns / 8 : columns, bytes))
        return;
    const Needs needs{has_bits && kIsReady ? 0u : 512u, has_bits ? 0u : sizeof(T) == 2 ? 2u : 6u, kMayBeInPlace};
    in_passes(dst, src, {}, tmp, shape.firstAxis * columns, needs, site, [&](const Pass& pass, uint32_t done) {
        const Halves narrow = pass.plane<half>(0);
        const LocalTensor<T> y = dst[done], factors(pass.plane<half>(sizeof(T) == 4).span);
        if (has_bits) {
            if (!kIsReady) {
                issue<int16_t>(Op::kMuls, elements(128), narrow, narrow);
                SetCmpMask(narrow);
            }
            select_or_register(y, mask, src, pass.count);
        } else {
            convert(narrow, mask[done], pass.count);
            if constexpr (sizeof(T) == 4) convert(factors, narrow, pass.count);
            Mul(y, factors, src[done], pass.count);
        }
        Muls(y, y, T(1 / kept_share), pass.count);
    });
}

// Keeps the tensor where the mask compares with 0 by `mode`. The mask becomes halves and then bits.
template <bool kReusesMask, class T, class U>
inline void select_by_mask(Local<T> dst, Local<T> src, T scalar, LocalTensor<U> mask, CMPMODE mode, LocalSpan given,
                           SelectWithBytesMaskShapeInfo shape, Site site) {
    static_assert(is_in<T>(kReals) && std::is_integral_v<U> && sizeof(U) <= 4,
                  "this Select takes half or float, and a mask of bool or integers");
    const Call call(site);
    const uint32_t count = src.GetSize(), is_padded = shape.srcLastAxis != shape.maskLastAxis;
    const uint32_t copied = is_padded && !kReusesMask ? round_up(count * sizeof(U), 32) : 0;
    is_allowed(count == shape.firstAxis * shape.srcLastAxis,
               "Select works on all of its source, whose size must be firstAxis x srcLastAxis");
    const Bytes tmp = scratch(given, 1024 + copied), bits = tmp[copied];
    Duplicate(LocalTensor<T>(tmp.span), scalar, int32_t(kInRepeat<T>));
    SetCmpMask(LocalTensor<T>(tmp.span));
    if (is_padded) {
        const LocalTensor<U> packed = kReusesMask ? mask : LocalTensor<U>(tmp.span);
        if (!pack_mask(packed, mask, shape.firstAxis, shape.srcLastAxis * sizeof(U), shape.maskLastAxis * sizeof(U)))
            return;
        mask = packed;
    }
    // The bits of a pass overwrite its halves, which are further on.
    const Halves halves(bits[256].span);
    in_stretches(count, least_of(halves.GetSize() / 32 * 32, 255 * 128), [&](uint32_t done, uint32_t some) {
        using Number = std::conditional_t<sizeof(U) == 4, float, std::conditional_t<sizeof(U) == 2, int16_t, uint8_t>>;
        convert(halves, LocalTensor<Number>(mask[done].span), some,
                sizeof(U) == 4 ? RoundMode::CAST_ODD : RoundMode::CAST_NONE);
        CompareScalar(bits, halves, half(0), mode, some);
        select_or_register(dst[done], bits, src[done], some);
    });
}

}  // namespace wbsim::steps

// Where the mask is 0 the first source is taken, and elsewhere the second.
#define WB_SELECT_BY_MASK(Name, Sources, mode)                                                                 \
    template <class T, class U, bool kIsReuseMask = true>                                                      \
    WB_INLINE void Name(wbsim::Local<T> dst, WB_BARE Sources, wbsim::Local<U> mask, wbsim::Local<uint8_t> tmp, \
                        const SelectWithBytesMaskShapeInfo& shape, WB_SITE) {                                  \
        wbsim::steps::select_by_mask<kIsReuseMask>(dst, src, scalar, mask, CMPMODE::mode, tmp, shape, site);   \
    }

namespace AscendC {

WB_WITH_SCRATCH_OR_NOT((template <class T, bool kIsInitBitMode = false, uint32_t kMode = 0> WB_INLINE void DropOut),
                       (wbsim::Local<T> dst, wbsim::Local<T> src, wbsim::Local<uint8_t> mask),
                       (float kept_share, const DropOutShapeInfo& shape, WB_SITE),
                       wbsim::steps::drop_out<kIsInitBitMode>(dst, src, mask, tmp, kept_share, kMode, shape, site))

WB_SELECT_BY_MASK(Select, (wbsim::Local<T> src, T scalar), EQ)
WB_SELECT_BY_MASK(Select, (T scalar, wbsim::Local<T> src), NE)
// Its older name.
WB_SELECT_BY_MASK(SelectWithBytesMask, (wbsim::Local<T> src, T scalar), EQ)
WB_SELECT_BY_MASK(SelectWithBytesMask, (T scalar, wbsim::Local<T> src), NE)

}  // namespace AscendC
