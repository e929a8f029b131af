// AscendQuant, from reals to int8, and AscendDequant, from int32 to reals.
#pragma once

#include "ascendc/composite/steps.h"

namespace AscendC {

// Counts that are not 0 replace those of the call.
struct AscendQuantConfig {
    WB_INLINE constexpr AscendQuantConfig(uint32_t count, uint32_t offsets, uint32_t scales, uint32_t scratch_bytes)
        : calcCount(count), offsetCount(offsets), scaleCount(scales), workLocalSize(scratch_bytes) {}

    uint32_t calcCount, offsetCount, scaleCount, workLocalSize;
};
constexpr AscendQuantConfig ASCEND_QUANT_DEFAULT_CFG{0, 0, 0, 0};

enum class DeQuantMode : uint8_t { DEQUANT_WITH_SINGLE_ROW, DEQUANT_WITH_MULTI_ROW };
struct DequantParams {
    uint32_t m, n, calCount;
};

}  // namespace AscendC

namespace wbsim::steps {

// x scale + offset, all in half. Tensors of float scales and offsets are narrowed where they are, and so are spoilt.
template <class T, class Scale, class Offset>
inline void quantise(Local<int8_t> dst, Local<T> src, LocalSpan given, const Scale& scale, const Offset& offset,
                     uint32_t channels, uint32_t count, AscendQuantConfig config, Site site) {
    static_assert(is_in<T>(kReals), "AscendQuant takes half or float");
    constexpr bool kHasChannels = std::is_convertible_v<Scale, LocalSpan>;
    const Call call(site);
    if (config.calcCount && (kHasChannels ? config.scaleCount : config.workLocalSize))
        count = config.calcCount, channels = kHasChannels ? config.scaleCount : count;
    if (count == 0 ||
        !is_allowed(channels && count % channels == 0 && (count == channels || channels % 32 == 0),
                    "AscendQuant needs a count that is a multiple of scaleCount, and a scaleCount that is one of 32"))
        return;
    const Halves tmp(scratch(given, most_of(512, config.workLocalSize)).span);
    const auto narrowed = [&](const auto& operand) {
        if constexpr (std::is_convertible_v<decltype(operand), LocalSpan>) {
            if constexpr (sizeof(T) == 4) convert(Halves(operand.span), operand, channels);
            return Halves(operand.span);
        } else {
            return half(operand);
        }
    };
    const auto scales = narrowed(scale);
    const auto offsets = narrowed(offset);
    const uint32_t at_once = (config.workLocalSize ? config.workLocalSize / 2 : tmp.GetSize()) / 32 * 32;
    for (uint32_t row = 0; row < count; row += channels) {
        in_stretches(channels, most_of(at_once, 32), [&](uint32_t i, int32_t n) {
            const Halves x = sizeof(T) == 4 ? tmp : Halves(src[row + i].span);
            if constexpr (sizeof(T) == 4) convert(tmp, src[row + i], n);
            if constexpr (kHasChannels)
                Mul(tmp, x, scales[i], n);
            else
                Muls(tmp, x, scales, n);
            if constexpr (std::is_convertible_v<Offset, LocalSpan>)
                Add(tmp, tmp, offsets[i], n);
            else
                Adds(tmp, tmp, offsets, n);
            convert(dst[row + i], tmp, n);
        });
    }
}

// The first `calCount` of each row are scaled, and all are converted. Rows of dst are padded to 32 B. A uint64 scale
// holds a float in its low half.
template <class T, class S, class Scale>
inline void dequantise(Local<T> dst, Local<int32_t> src, const Scale& scale, LocalSpan given, DequantParams p,
                       uint32_t count, DeQuantMode mode, Site site) {
    static_assert(
        std::is_same_v<S, uint64_t> ? std::is_same_v<T, half> && !std::is_same_v<S, Scale>
                                    : is_in<T>(kTypes<float, bfloat16_t>) && is_in<S>(kTypes<float, bfloat16_t>),
        "AscendDequant gives half from a tensor of uint64 scales, and float or bfloat16 from scales of those");
    const Call call(site);
    if (!is_allowed(p.calCount && p.calCount <= p.n && p.n % 8 == 0 && count <= p.m * p.n,
                    "AscendDequant needs rows of a multiple of 32 B, and from 1 to n scales"))
        return;
    if (mode == DeQuantMode::DEQUANT_WITH_SINGLE_ROW && p.m == 1 && p.calCount % kInBlock<T> == 0 &&
        p.n % p.calCount == 0)
        p = {p.n / p.calCount, p.calCount, p.calCount};
    const uint32_t pitch = round_up(p.n, kInBlock<T>);
    keep_apart(first(src, count), first(dst, count));
    Pieces pieces{scratch(given, 4 * (round_up(p.calCount, 8) + p.n + 72))};
    const Floats scales = pieces.take(p.calCount), wide(pieces.rest.span);
    if constexpr (std::is_same_v<S, Scale>) {
        Duplicate(scales, float(scale), int32_t(p.calCount));
        Adds(scales, scales, 0.f, int32_t(p.calCount));
    } else if constexpr (sizeof(S) == 8) {
        uint64_t kept;
        GatherMask(scales, Floats(scale.span), 1, true, 2 * p.calCount, {1, 1, 8, 0}, kept);
    } else if constexpr (sizeof(S) == 4) {
        Adds(scales, scale, 0.f, int32_t(p.calCount));
    } else {
        convert(scales, scale, p.calCount);
    }
    in_stretches(count, wide.GetSize() / p.n * p.n, [&](uint32_t done, uint32_t some) {
        const uint32_t rows = some / p.n, rest = some % p.n;
        convert(wide, src[done], some);
        down_columns<float>(Op::kMul, {wide, p.n}, {wide, p.n}, {scales, 0}, rows, p.calCount);
        if (rest) Mul(wide[some - rest], wide[some - rest], scales, int32_t(rest));
        in_stretches(some, pitch == p.n ? some : p.n, [&](uint32_t i, int32_t n) {
            const LocalTensor<T> to = dst[(done + i) / p.n * pitch];
            if constexpr (sizeof(T) == 4)
                Adds(to, wide[i], 0.f, n);
            else
                convert(to, wide[i], n, std::is_same_v<T, half> ? RoundMode::CAST_NONE : RoundMode::CAST_RINT);
        });
    });
}

template <class S>
inline DequantParams rows_of_scales(Local<int32_t> src, Local<S> scales) {
    return {src.GetSize() / most_of(scales.GetSize(), 1), scales.GetSize(), scales.GetSize()};
}

}  // namespace wbsim::steps

#define WB_ASCEND_QUANT(Parameters, channels, count)                                                                  \
    WB_WITH_SCRATCH_OR_NOT(                                                                                           \
        (template <class T, bool kIsReuseSource = false, const AscendQuantConfig& kConfig = ASCEND_QUANT_DEFAULT_CFG> \
         WB_INLINE void AscendQuant),                                                                                 \
        (wbsim::Local<int8_t> dst, wbsim::Local<T> src), (WB_BARE Parameters, WB_SITE),                               \
        wbsim::steps::quantise(dst, src, tmp, scale, offset, channels, count, WB_CONSTANT(kConfig), site))
#define WB_ASCEND_DEQUANT(Scale, Parameters, shape, count)                                                        \
    WB_WITH_SCRATCH_OR_NOT((template <class T, class S, DeQuantMode kMode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW> \
                            WB_INLINE void AscendDequant),                                                        \
                           (wbsim::Local<T> dst, wbsim::Local<int32_t> src, Scale scale), Parameters,             \
                           wbsim::steps::dequantise<T, S>(dst, src, scale, tmp, shape, count, kMode, site))

namespace AscendC {

WB_ASCEND_QUANT((float scale, float offset, uint32_t count), count, count)
WB_ASCEND_QUANT((float scale, float offset), src.GetSize(), src.GetSize())
WB_ASCEND_QUANT((wbsim::Local<T> scale, T offset, uint32_t channels, uint32_t count), channels, count)
WB_ASCEND_QUANT((wbsim::Local<T> scale, T offset), scale.GetSize(), src.GetSize())
WB_ASCEND_QUANT((wbsim::Local<T> scale, wbsim::Local<T> offset, uint32_t channels, uint32_t, uint32_t count), channels,
                count)
WB_ASCEND_QUANT((wbsim::Local<T> scale, wbsim::Local<T> offset), scale.GetSize(), src.GetSize())

WB_ASCEND_DEQUANT(wbsim::Local<S>, (DequantParams p, WB_SITE), p, p.m* p.n)
WB_ASCEND_DEQUANT(const S, (DequantParams p, WB_SITE), p, p.m* p.n)
WB_ASCEND_DEQUANT(wbsim::Local<S>, (uint32_t count, WB_SITE), wbsim::steps::rows_of_scales(src, scale), count)
WB_ASCEND_DEQUANT(wbsim::Local<S>, (WB_SITE), wbsim::steps::rows_of_scales(src, scale), src.GetSize())

}  // namespace AscendC
