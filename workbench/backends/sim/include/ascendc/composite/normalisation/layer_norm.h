// LayerNorm in both its forms, Normalize, DeepNorm and RmsNorm: each row is normalised by itself.
#pragma once

#include "ascendc/composite/normalisation/rows.h"

namespace AscendC {

struct LayerNormConfig {
    bool isNoBeta = false, isNoGamma = false, isOnlyOutput = false, isOutputRstd = true;
};
constexpr LayerNormConfig LNCFG_NORM{};
struct LayerNormPara {
    uint32_t aLength, rLength, rLengthWithPadding;
};

struct NormalizeConfig {
    ReducePattern reducePattern = ReducePattern::AR;
    int32_t aLength = -1;
    bool isNoBeta = false, isNoGamma = false, isOnlyOutput = false;
};
WB_INLINE constexpr NormalizeConfig GetNormalizeConfig(bool no_beta, bool no_gamma) {
    return {ReducePattern::AR, -1, no_beta, no_gamma};
}
constexpr NormalizeConfig NLCFG_NORM{}, NLCFG_NOBETA = GetNormalizeConfig(true, false),
                                        NLCFG_NOGAMMA = GetNormalizeConfig(false, true),
                                        NLCFG_NOOPT = GetNormalizeConfig(true, true);
struct NormalizePara {
    uint32_t aLength, rLength, rLengthWithPadding;
};

}  // namespace AscendC

namespace wbsim::steps {

// dst = gamma c + beta, through planes a and b.
template <class T>
inline void scale_and_shift(const NormRows& pass, Local<T> dst, Local<T> gamma, Local<T> beta, const NormScratch& s,
                            bool goes_down) {
    const Floats scaled = sizeof(T) == 2 ? s.b : s.a, y = place_for(dst, s.a);
    pass.by_vector(Op::kMul, scaled, s.c, widened(gamma, s.a, pass.pitch), goes_down);
    pass.by_vector(Op::kAdd, y, scaled, widened(beta, s.c, pass.pitch), goes_down);
    deliver(dst, y, pass.count());
}

// The sums take in the padding of each row, and the root is taken of every element.
template <class T>
inline void layer_norm(Local<T> dst, Local<T> means, Local<T> variances, Local<T> src, Local<T> gamma, Local<T> beta,
                       LocalSpan tmp, float epsilon, LayerNormTiling& t, bool reuses, Site site) {
    const Call call(site);
    if (!is_allowed(t.hLength % kInBlock<T> == 0, "LayerNorm needs an hLength of whole 32 B blocks")) return;
    const NormScratch s(tmp, t, src, means, variances, reuses);
    in_norm_passes(t.loopRound, t.meanVarRoundSize, t.bsCurLength, t.meanVarTailSize, [&](uint32_t row, uint32_t rows) {
        const NormRows pass{rows, t.hLength};
        const int32_t n = pass.count();
        const Floats x = widened(src[row * t.hLength], s.a, n);
        Muls(s.c, x, t.lastDimValueBack, n);
        pass.sum_by_folding(s.means[row], s.b, s.c);
        pass.fill_from_starts(s.c, s.b);
        Sub(s.b, x, s.c, n);
        Mul(s.c, s.b, s.b, n);
        Muls(s.a, s.c, t.lastDimValueBack, n);
        pass.sum_by_folding(s.variances[row], s.c, s.a);
        pass.fill_from_starts(s.a, s.c);
        Adds(s.a, s.a, epsilon, n);
        inverse_root(s.a, s.a, s.c, n);
        Mul(s.c, s.a, s.b, n);
        scale_and_shift(pass, dst[row * t.hLength], gamma, beta, s, false);
    });
    deliver(means, s.means, t.meanVarSize);
    deliver(variances, s.variances, t.meanVarSize);
}

// LayerNorm of alpha x + gx. What the docs call rstd is the variance.
template <class T>
inline void deep_norm(Local<T> dst, Local<T> means, Local<T> variances, Local<T> src, Local<T> gx, Local<T> beta,
                      Local<T> gamma, LocalSpan tmp, float alpha, float epsilon, DeepNormTiling& t, bool reuses,
                      bool is_basic, Site site) {
    const Call call(site);
    if (!is_allowed(
            t.hLength % kInBlock<T> == 0 && (!is_basic || (t.originalHLength % 64 == 0 && t.meanVarSize % 8 == 0)),
            "DeepNorm needs an hLength of whole 32 B blocks and, with isBasicBlock, of whole 64s in rows of eights"))
        return;
    const NormScratch s(tmp, t, src, means, variances, reuses);
    in_norm_passes(t.loopRound, t.meanVarRoundSize, t.bsCurLength, t.meanVarTailSize, [&](uint32_t row, uint32_t rows) {
        const NormRows pass{rows, t.hLength};
        const int32_t n = pass.count();
        const bool by_blocks = is_basic && pass.suits_blocks() && row % 8 == 0;
        const auto average = [&](const Floats& kept, const Floats& terms, const Floats& x) {
            Muls(terms, x, t.lastDimValueBack, n);
            pass.sum(kept[row], terms, t.originalHLength, is_basic);
            for (uint32_t i = 0; i < rows; i += is_basic ? rows : 1)  // the device reduces a second time, into scratch
                kSum.of_repeats(s.c[i], {kept[row - row % 8], 1, 0}, elements(1));
        };
        // The same repeat of each row's value, in plane c, serves every column of repeats.
        const auto by_repeats = [&](Op op, const Floats& y, const Floats& x, const Floats& values) {
            Brcb(s.c, values, rows / 8, {8, 64});
            down_columns<float>(Op::kAdds, {s.c[8], 64}, {s.c, 64, 0}, {}, rows, 56);
            for (uint32_t i = 0; i < t.hLength; i += 64)
                down_columns<float>(op, {y[i], t.hLength}, {x[i], t.hLength}, {s.c, 64}, rows, 64);
        };
        Muls(s.b, widened(src[row * t.hLength], s.a, n), alpha, n);
        Add(s.a, widened(gx[row * t.hLength], s.c, n), s.b, n);
        average(s.means, s.c, s.a);
        by_blocks ? by_repeats(Op::kSub, s.b, s.a, s.means[row])
                  : pass.by_scalars(Op::kAdds, s.b, s.a, s.means[row], -1);
        Mul(s.c, s.b, s.b, n);
        average(s.variances, s.a, s.c);
        const uint32_t skipped = row % 8;
        Adds(s.a, s.variances[row - skipped], epsilon, int32_t(skipped + rows));
        inverse_root(s.a, s.a, s.c, skipped + rows);
        if (by_blocks) {
            by_repeats(Op::kMul, s.a, s.b, s.a);
            Adds(s.c, s.a, 0.f, n);
        } else {
            pass.by_scalars(Op::kMuls, s.c, s.b, s.a[skipped]);
        }
        scale_and_shift(pass, dst[row * t.hLength], gamma, beta, s, is_basic);
    });
    deliver(means, s.means, t.meanVarSize);
    deliver(variances, s.variances, t.meanVarSize);
}

// x gamma / sqrt(mean(x^2) + epsilon), with the root taken by Ln and Exp.
template <class T>
inline void rms_norm(Local<T> dst, Local<T> src, Local<T> gamma, LocalSpan given, float epsilon, const RmsNormTiling& t,
                     bool is_basic, Site site) {
    static_assert(is_in<T>(kReals), "RmsNorm takes half or float");
    const Call call(site);
    if (!is_allowed(t.hLength % kInBlock<T> == 0 && (!is_basic || (t.originalHLength % 64 == 0 && t.hLength < 2048)),
                    "RmsNorm needs an hLength of whole 32 B blocks and, with isBasicBlock, of whole 64s under 2048"))
        return;
    const uint32_t floats = t.mainBsLengthAlign + t.mainBshLength * (sizeof(T) == 2 ? 2 : 1);
    const Floats values(scratch(given, 4 * floats).span), work = values[t.mainBsLengthAlign],
                                                          staged = work[t.mainBshLength];
    uint32_t at_once = t.mainBsLength;
    keep_apart(first(values, floats), first(src, t.mainBshLength), first(dst, t.mainBshLength));
    in_norm_passes(t.loopRound, at_once, at_once, t.tailBsLength, [&](uint32_t row, uint32_t rows) {
        const NormRows pass{rows, t.hLength};
        const Floats x = widened(src[row * t.hLength], staged, pass.count()), y = place_for(dst[row * t.hLength], work);
        const int32_t n = rows;
        Mul(work, x, x, pass.count());
        pass.sum(values, work, t.originalHLength, is_basic);
        Muls(values, values, t.reciprocalOfHLength, n);
        Adds(values, values, epsilon, n);
        Ln(values, values, n);
        Muls(values, values, -0.5f, n);
        Exp(values, values, n);
        is_basic&& rows > 8 && pass.suits_blocks() ? pass.by_blocks(Op::kMul, work, x, values)
                                                   : pass.by_scalars(Op::kMuls, work, x, values);
        pass.by_vector(Op::kMul, y, work, widened(gamma, staged, t.hLength), t.hLength / 64 < rows);
        deliver(dst[row * t.hLength], y, pass.count());
    });
}

template <class U, class T>
inline void normalise(Local<T> dst, const Floats& rstds, const Floats& means, const Floats& variances, Local<T> src,
                      Local<U> gamma, Local<U> beta, LocalSpan given, float epsilon, NormalizePara p,
                      NormalizeConfig config, Site site) {
    static_assert(is_in<T>(kReals) && is_in<U>(kTypes<T, float>),
                  "gamma and beta are at least as wide as the source, which is half or float");
    const Call call(site);
    const uint32_t pitch = p.rLengthWithPadding, vectors = sizeof(U) == 2 ? 2 * pitch : 0;
    if (!is_allowed(p.rLength && p.rLength <= pitch && pitch % kInBlock<T> == 0 && !config.isOnlyOutput &&
                        config.reducePattern == ReducePattern::AR &&
                        (config.aLength == -1 || config.aLength == int32_t(p.aLength)),
                    "Normalize needs rLengthWithPadding to be rLength padded to 32 B, the pattern AR, no isOnlyOutput, "
                    "and one aLength"))
        return;
    const Floats x(scratch(given, most_of(4 * (vectors + 2 * pitch), round_up(4 * p.aLength, 32))).span);
    const uint32_t at_once = least_of((x.GetSize() - vectors) / (2 * pitch), p.aLength);
    const Floats filled = x[at_once * pitch], rest = filled[at_once * pitch];
    Adds(rstds, variances, epsilon, int32_t(p.aLength));
    inverse_root(rstds, rstds, x, p.aLength);
    const Floats scale = config.isNoGamma ? Floats() : widened(gamma, rest, p.rLength);
    const Floats shift = config.isNoBeta ? Floats() : widened(beta, rest[pitch], p.rLength);
    in_stretches(p.aLength, at_once, [&](uint32_t row, uint32_t rows) {
        const int32_t n = rows * pitch;
        const auto apply_values = [&](Op op, const Floats& values) {
            for (uint32_t i = 0; i < rows; ++i) {
                const float value = values.GetValue(row + i);
                wait_for(kS, kV);
                Duplicate(filled[i * pitch], value, int32_t(p.rLength));
            }
            combine(op, x, x, filled, n);
        };
        if constexpr (sizeof(T) == 4)
            Adds(x, src[row * pitch], 0.f, n);
        else
            convert(x, src[row * pitch], n);
        wait_for(kV, kS);
        apply_values(Op::kSub, means);
        apply_values(Op::kMul, rstds);
        for (uint32_t i = 0; i < rows; ++i) {
            if (!config.isNoGamma) Mul(x[i * pitch], x[i * pitch], scale, int32_t(p.rLength));
            if (!config.isNoBeta) Add(x[i * pitch], x[i * pitch], shift, int32_t(p.rLength));
        }
        if constexpr (sizeof(T) == 4) Adds(dst[row * pitch], x, 0.f, n);
        deliver(dst[row * pitch], x, n);
    });
}

// The form that gives 1 / sqrt(variance + epsilon). It first multiplies the padding of src by 0, in place.
template <class U, class T>
inline void layer_norm(Local<T> dst, const Floats& means, const Floats& rstds, Local<T> src, Local<U> gamma,
                       Local<U> beta, LocalSpan given, float epsilon, LayerNormPara p, const LayerNormSeparateTiling& t,
                       LayerNormConfig config, Site site) {
    const Call call(site);
    const uint32_t pitch = p.rLengthWithPadding;
    const Floats tmp(scratch(given, 4 * (t.secondTmpStartPos + t.oneTmpSize)).span);
    const Floats variances = tmp[t.varianceTmpTensorPos], x = tmp[t.firstTmpStartPos], spare = tmp[t.secondTmpStartPos];
    if (p.rLength != pitch) {
        const LocalTensor<T> kept(tmp.span);
        Duplicate(kept, T(0), int32_t(pitch));
        Adds(kept, kept, T(1), int32_t(p.rLength));
        along_rows<T>(Op::kMul, {src, pitch}, {src, pitch}, {kept, 0}, p.aLength, pitch);
    }
    uint32_t at_once = t.meanVarRoundSize;
    in_norm_passes(t.loopRound, at_once, at_once, t.meanVarTailSize, [&](uint32_t row, uint32_t rows) {
        const NormRows pass{rows, pitch};
        const auto load = [&] {
            if constexpr (sizeof(T) == 4)
                DataCopy(x, src[row * pitch], pass.count());
            else
                convert(x, src[row * pitch], pass.count());
        };
        const auto average = [&](const Floats& result) {
            Muls(x, x, t.rValueBack, pass.count());
            pass.sum_by_folding(result[row], spare, x);
        };
        load();
        average(means);
        wait_for(kV, kS);
        load();
        for (uint32_t i = 0; i < rows; ++i) {
            const float mean = means.GetValue(row + i);
            wait_for(kS, kV);
            Adds(x[i * pitch], x[i * pitch], -mean, int32_t(p.rLength));
        }
        Mul(x, x, x, pass.count());
        average(variances);
    });
    normalise(dst, rstds, means, variances, src, gamma, beta, x, epsilon, {p.aLength, p.rLength, pitch},
              {ReducePattern::AR, -1, config.isNoBeta, config.isNoGamma, config.isOnlyOutput}, site);
}

}  // namespace wbsim::steps

namespace wbsim::reg {  // in reg/norms.h
template <class U, class T>
void normalise(Local<T> dst, Local<float> rstds, Local<float> means, Local<float> variances, Local<T> src,
               Local<U> gamma, Local<U> beta, LocalSpan, float epsilon, AscendC::NormalizePara p,
               AscendC::NormalizeConfig config, Site site);
template <class U, class T>
void layer_norm(Local<T> dst, Local<float> means, Local<float> spreads, Local<T> src, Local<U> gamma, Local<U> beta,
                LocalSpan, float epsilon, AscendC::LayerNormPara p, const LayerNormSeparateTiling&,
                AscendC::LayerNormConfig config, Site site);
}  // namespace wbsim::reg

namespace AscendC {

WB_WITH_SCRATCH_OR_NOT((template <class T, bool kIsReuseSource = false> WB_INLINE void LayerNorm),
                       (wbsim::Local<T> dst, wbsim::Local<T> means, wbsim::Local<T> variances, wbsim::Local<T> src,
                        wbsim::Local<T> gamma, wbsim::Local<T> beta),
                       (T epsilon, LayerNormTiling& tiling, WB_SITE),
                       wbsim::steps::layer_norm(dst, means, variances, src, gamma, beta, tmp, epsilon, tiling,
                                                kIsReuseSource, site))

WB_WITH_SCRATCH_OR_NOT(
    (template <class U, class T, bool kIsReuseSource = false, const LayerNormConfig& kConfig = LNCFG_NORM>
     WB_INLINE void LayerNorm),
    (wbsim::Local<T> dst, wbsim::Local<float> means, wbsim::Local<float> rstds, wbsim::Local<T> src,
     wbsim::Local<U> gamma, wbsim::Local<U> beta, float epsilon),
    (const LayerNormPara& shape, const LayerNormSeparateTiling& tiling, WB_SITE),
    wbsim::of_chip::layer_norm(dst, means, rstds, src, gamma, beta, tmp, epsilon, shape, tiling, WB_CONSTANT(kConfig),
                               site))

WB_WITH_SCRATCH_OR_NOT(
    (template <class U, class T, bool kIsReuseSource = false, const NormalizeConfig& kConfig = NLCFG_NORM>
     WB_INLINE void Normalize),
    (wbsim::Local<T> dst, wbsim::Local<float> rstds, wbsim::Local<float> means, wbsim::Local<float> variances,
     wbsim::Local<T> src, wbsim::Local<U> gamma, wbsim::Local<U> beta),
    (float epsilon, const NormalizePara& shape, WB_SITE),
    wbsim::of_chip::normalise(dst, rstds, means, variances, src, gamma, beta, tmp, epsilon, shape, WB_CONSTANT(kConfig),
                              site))

WB_WITH_SCRATCH_OR_NOT((template <class T, bool kIsReuseSource = false, bool kIsBasicBlock = false>
                        WB_INLINE void DeepNorm),
                       (wbsim::Local<T> dst, wbsim::Local<T> means, wbsim::Local<T> variances, wbsim::Local<T> src,
                        wbsim::Local<T> gx, wbsim::Local<T> beta, wbsim::Local<T> gamma),
                       (T alpha, T epsilon, DeepNormTiling& tiling, WB_SITE),
                       wbsim::steps::deep_norm(dst, means, variances, src, gx, beta, gamma, tmp, alpha, epsilon, tiling,
                                               kIsReuseSource, kIsBasicBlock, site))

WB_WITH_SCRATCH_OR_NOT((template <class T, bool kIsBasicBlock = false> WB_INLINE void RmsNorm),
                       (wbsim::Local<T> dst, wbsim::Local<T> src, wbsim::Local<T> gamma),
                       (T epsilon, const RmsNormTiling& tiling, WB_SITE),
                       wbsim::steps::rms_norm(dst, src, gamma, tmp, epsilon, tiling, kIsBasicBlock, site))

}  // namespace AscendC
