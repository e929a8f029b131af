// The high-level Transpose, between the layouts of attention heads, and TransData, between those of 3D convolutions.
#pragma once

#include "ascendc/composite/reshape/tiles.h"
#include "ascendc/composite/sizes/formats.h"
#include "ascendc/composite/sizes/tilings.h"
#include "ascendc/layout.h"

namespace AscendC {

template <class From, class To>
struct TransDataParams {
    From srcLayout;
    To dstLayout;
};

}  // namespace AscendC

namespace wbsim::steps {

// A strip that is 16 rows high or 16 columns wide. The device turns one of floats in two halves.
template <class T>
inline void turn_strip(Matrix<T> dst, Matrix<T> src, uint32_t rows, uint32_t columns) {
    in_stretches(columns, sizeof(T) == 4 ? columns / 2 : columns, [&](uint32_t done, uint32_t some) {
        transpose<T>({dst.at(done, 0), dst.pitch}, {src.at(0, done), src.pitch}, rows, some);
    });
}

// [B, N, S, D] in NZ to [B, S, N, D]. Each strip of 16 columns is turned into scratch, and turned back into its place.
template <class T>
inline void swap_heads(Local<T> dst, Local<T> src, LocalSpan given, bool to_nz, const ConfusionTransposeTiling& t) {
    const uint32_t batches = t.param1, heads = t.param2, depth = t.param3, length = t.param4, at_once = t.param7;
    if (!is_allowed(at_once, "the ConfusionTransposeTiling was made for too little scratch")) return;
    const LocalTensor<T> tmp(scratch(given, least_of(at_once, length) * 16 * sizeof(T)).span);
    for (uint32_t head = 0; head < batches * heads; ++head) {
        for (uint32_t column = 0; column < depth; column += 16) {
            const LocalTensor<T> from = src[(head * depth + column) * length],
                                 to = dst[head / heads * heads * length * depth +
                                          (to_nz ? column * heads + head % heads * 16 : head % heads * depth + column)];
            in_stretches(length, at_once, [&](uint32_t row, uint32_t some) {
                turn_strip<T>({tmp, some}, {from[row * 16], 16}, some, 16);
                turn_strip<T>({to[row * heads * depth], heads * depth}, {tmp, some}, 16, some);
            });
        }
    }
}

// Splits [B, S, H] in NZ into N heads, or joins them. The heads need not start on a fractal, so each tile is turned to
// have a row for each column, and those rows are copied into a tile that is turned back.
template <class T>
inline void regroup_heads(Local<T> dst, Local<T> src, LocalSpan given, bool splits, bool to_nz, uint32_t length,
                          const ConfusionTransposeTiling& t) {
    const uint32_t heads = t.param2, depth = t.param3, padded = round_up(depth, 16), hidden = heads * depth;
    const uint32_t joined = round_up(hidden, 16), from_width = splits ? joined : heads * padded,
                   to_width = splits ? heads * padded : joined,
                   pitch = to_nz    ? 16
                           : splits ? padded
                                    : joined;
    const LocalTensor<T> turned(scratch(given, 512 * sizeof(T)).span), gathered = turned[256];
    for (uint32_t tile = 0; tile < t.param1 * length / 16; ++tile) {
        const uint32_t batch = tile * 16 / length, row = tile * 16 % length;
        uint32_t loaded = ~0u;
        for (uint32_t done = 0, some; done < hidden; done += some) {
            const uint32_t in_heads = done / depth * padded + done % depth;
            const uint32_t from = splits ? done : in_heads, to = splits ? in_heads : done, strip = to - to % 16;
            some = least_of(depth - done % depth, 16 - most_of(from % 16, to % 16));
            if (from / 16 != loaded) {
                loaded = from / 16;
                turn_strip<T>({turned, 16}, {src[(batch * from_width + loaded * 16) * length + row * 16], 16}, 16, 16);
            }
            DataCopy(gathered[to % 16 * 16], turned[from % 16 * 16], some * 16);
            if ((to + some) % 16 && (done + some) % (splits ? depth : hidden)) continue;
            const uint32_t place = (batch * to_width + strip - strip % pitch) * length + row * pitch + strip % pitch;
            turn_strip<T>({dst[place], pitch}, {gathered, 16}, 16, 16);
        }
    }
}

template <class T>
inline void transpose_as(Local<T> dst, Local<T> src, LocalSpan tmp, TransposeType type,
                         const ConfusionTransposeTiling& t, Site site) {
    static_assert(is_in<T>(kReals | kIntegers), "this Transpose takes 16- and 32-bit types, except bfloat16");
    using Type = TransposeType;
    const Composite composite(site);
    switch (type) {
        case Type::TRANSPOSE_NZ2ND_0213:
        case Type::TRANSPOSE_NZ2NZ_0213:
            return swap_heads(dst, src, tmp, type == Type::TRANSPOSE_NZ2NZ_0213, t);
        case Type::TRANSPOSE_NZ2NZ_012_WITH_N:
            return regroup_heads(dst, src, tmp, true, true, 16 * t.param7, t);
        case Type::TRANSPOSE_NZ2ND_012_WITH_N:
            return regroup_heads(dst, src, tmp, true, false, 16 * t.param6, t);
        case Type::TRANSPOSE_NZ2ND_012_WITHOUT_N:
        case Type::TRANSPOSE_NZ2NZ_012_WITHOUT_N:
            return regroup_heads(dst, src, tmp, false, type == Type::TRANSPOSE_NZ2NZ_012_WITHOUT_N, 16 * t.param6, t);
        case Type::TRANSPOSE_ND2ND_ONLY:
            if (is_allowed(t.param1 % 16 == 0 && t.param2 % 16 == 0,
                           "Transpose needs a height and a width in multiples of 16"))
                transpose<T>({dst, t.param1}, {src, t.param2}, t.param1, t.param2);
            return;
        default:
            report_unsupported("Transpose with a ConfusionTransposeTiling and this TransposeType", site);
    }
}

// NCDHW has its H x W planes padded to 32 B. The other two formats have the channels in sixteens, innermost.
struct VolumeConversion : Volume {
    Halves dst, src, tmp;
    uint32_t slab = d * padded_plane();  // one channel of one sample

    void copy(const Halves& to, const Halves& from, uint32_t runs, uint32_t length, uint32_t to_step,
              uint32_t from_step) const {
        DataCopy(to, from, DataCopyParams{runs, length / 16, (from_step - length) / 16, (to_step - length) / 16});
    }

    void to_channels_last() const {
        const Halves zeros = tmp, turned = tmp[slab];
        Duplicate(zeros, half(0), int32_t(slab));
        for (uint32_t sample = 0; sample < n; ++sample) {
            for (uint32_t i = 0; i < c; i += 16)
                transpose<half>({turned[i * slab], 16}, {src[(sample * c + i) * slab], slab, c - i, zeros}, 16, slab);
            for (uint32_t i = 0; i < c; i += 16)
                copy(dst[(sample * d * channels() + i) * plane], turned[i * slab], d, 16 * plane, channels() * plane,
                     16 * padded_plane());
        }
    }
    void from_channels_last() const {
        const Halves gathered = tmp[256];
        for (uint32_t sample = 0; sample < n; ++sample) {
            for (uint32_t i = 0; i < d; ++i)
                copy(gathered[i * 16 * padded_plane()], src[(sample * d + i) * channels() * plane], channels() / 16,
                     16 * plane, 16 * slab, 16 * plane);
            for (uint32_t i = 0; i < c; i += 16)
                transpose<half>({dst[(sample * c + i) * slab], slab, c - i, tmp}, {gathered[i * slab], 16}, slab, 16);
        }
    }

    // The samples go innermost first, and then the channels.
    void to_fractal() const {
        const uint32_t face = plane * samples(), zero_count = most_of(c * slab, d * face);
        const Halves zeros = tmp, turned = tmp[zero_count], first_turn = plane % 16 ? turned : dst;
        Duplicate(zeros, half(0), int32_t(zero_count));
        transpose<half>({first_turn, samples()},
                        {src, c * slab, n < samples() ? n : n - 1, n < samples() ? zeros : src[(n - 1) * c * slab]},
                        samples(), c * slab);
        if (plane % 16) copy(dst, turned, c * d, face, face, padded_plane() * samples());
        for (uint32_t i = 0; i < c; i += 16)
            transpose<half>({turned[i * d * face], 16}, {dst[i * d * face], d * face, c - i, zeros}, 16, d * face);
        for (uint32_t i = 0; i < c; i += 16)
            copy(dst[i * face], turned[i * d * face], d, 16 * face, channels() * face, 16 * face);
    }
    void from_fractal() const {
        const uint32_t face = plane * samples(), channel = slab * samples();
        const bool is_whole = n == samples() && c == channels();
        const Halves gathered = is_whole ? dst : tmp, turned = is_whole ? tmp : tmp[channels() * channel];
        Duplicate(gathered, half(0), int32_t(channels() * channel));
        for (uint32_t i = 0; i < d; ++i)
            copy(gathered[i * 16 * channel / d], src[i * channels() * face], channels() / 16, 16 * face, 16 * channel,
                 16 * face);
        for (uint32_t i = 0; i < c; i += 16)
            transpose<half>({turned[i * channel], channel}, {gathered[i * channel], 16}, channel, 16);
        transpose<half>({dst, c * slab, n, tmp}, {turned, samples()}, c * slab, samples());
    }
};

template <const TransDataConfig& kConfig, class T, class Params>
inline void convert_volume(Local<T> dst, Local<T> src, LocalSpan given, const Params& layouts, Site site) {
    constexpr bool kIsFromPlain = kConfig.srcFormat == DataFormat::NCDHW;
    constexpr DataFormat kPacked = kIsFromPlain ? kConfig.dstFormat : kConfig.srcFormat;
    static_assert(is_in<T>(kTypes<half, bfloat16_t, int16_t, uint16_t>), "TransData takes 16-bit types");
    static_assert((kIsFromPlain || kConfig.dstFormat == DataFormat::NCDHW) &&
                      (kPacked == DataFormat::NDC1HWC0 || kPacked == DataFormat::FRACTAL_Z_3D),
                  "TransData goes between NCDHW and either NDC1HWC0 or FRACTAL_Z_3D");
    const Call call(site);
    const auto shape = [&] {
        if constexpr (kIsFromPlain)
            return layouts.srcLayout.GetShape();
        else
            return layouts.dstLayout.GetShape();
    }();
    const Volume volume{uint32_t(Std::get<0>(shape)), uint32_t(Std::get<1>(shape)), uint32_t(Std::get<2>(shape)),
                        uint32_t(Std::get<3>(shape) * Std::get<4>(shape))};
    const uint32_t bytes = volume.scratch_bytes(kIsFromPlain, kPacked == DataFormat::FRACTAL_Z_3D);
    const VolumeConversion conversion{volume, Halves(dst.span), Halves(src.span), Halves(scratch(given, bytes).span)};
    const uint32_t count = volume.n * volume.c * volume.d * volume.plane;
    keep_apart(first(src, count), first(dst, count), first(conversion.tmp, bytes / 2));
    if constexpr (kPacked == DataFormat::NDC1HWC0)
        kIsFromPlain ? conversion.to_channels_last() : conversion.from_channels_last();
    else
        kIsFromPlain ? conversion.to_fractal() : conversion.from_fractal();
}

}  // namespace wbsim::steps

namespace AscendC {

WB_WITH_SCRATCH_OR_NOT((template <class T> WB_INLINE void Transpose), (wbsim::Local<T> dst, wbsim::Local<T> src),
                       (TransposeType type, const ConfusionTransposeTiling& tiling, WB_SITE),
                       wbsim::steps::transpose_as(dst, src, tmp, type, tiling, site))
// Its older name.
WB_WITH_SCRATCH_OR_NOT((template <class T> WB_INLINE void ConfusionTranspose),
                       (wbsim::Local<T> dst, wbsim::Local<T> src),
                       (TransposeType type, const ConfusionTransposeTiling& tiling, WB_SITE),
                       wbsim::steps::transpose_as(dst, src, tmp, type, tiling, site))

WB_WITH_SCRATCH_OR_NOT((template <const TransDataConfig& kConfig, class T, class From, class To>
                        WB_INLINE void TransData),
                       (wbsim::Local<T> dst, wbsim::Local<T> src), (const TransDataParams<From, To>& layouts, WB_SITE),
                       wbsim::steps::convert_volume<kConfig>(dst, src, tmp, layouts, site))

}  // namespace AscendC
