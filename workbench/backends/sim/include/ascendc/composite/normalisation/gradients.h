// The gradients of LayerNorm: LayerNormGrad for its source, and LayerNormGradBeta for gamma and beta.
#pragma once

#include "ascendc/composite/normalisation/rows.h"
#include "ascendc/data_format.h"

namespace AscendC {
struct LayerNormGradShapeInfo {
    DataFormat dataFormat = DataFormat::ND;
};
}  // namespace AscendC

namespace wbsim::steps {

// One Brcb for each column of blocks. The scalar pipe does the rows past a multiple of 8.
inline void fill_by_blocks(const NormRows& pass, const Floats& y, const Floats& values) {
    const uint32_t eights = pass.rows - pass.rows % 8, pitch = pass.pitch;
    in_stretches(eights, 255 * 8, [&](uint32_t row, uint32_t some) {
        for (uint32_t i = 0; i < pitch; i += 8) Brcb(y[row * pitch + i], values[row], some / 8, {pitch / 8, pitch});
    });
    if (eights < pass.rows) wait_for(kV, kS);
    for (uint32_t row = eights; row < pass.rows; ++row) Duplicate(y[row * pitch], values.GetValue(row), int32_t(pitch));
}

// With isReuseSource, float gradients and sources are worked on where they are.
template <class T>
inline void layer_norm_gradient(Local<T> dst, Local<T> normalised, Local<T> grad, Local<T> src, Local<T> variances,
                                Local<T> means, Local<T> gamma, LocalSpan given, float epsilon,
                                const LayerNormGradTiling& t, bool reuses, DataFormat format, Site site) {
    static_assert(is_in<T>(kReals), "LayerNormGrad takes half or float");
    const Call call(site);
    const uint32_t pitch = t.hLength, used = t.loopNum ? t.oneCalSize : t.tailSize;
    if (!is_allowed(format == DataFormat::ND && pitch % kInBlock<T> == 0,
                    "LayerNormGrad needs the ND format, and an hLength of whole 32 B blocks"))
        return;
    const Floats tmp(scratch(given, 4 * ((sizeof(T) == 2 ? t.tmpTensor2Pos : t.x3TensorPos) + used)).span);
    const Floats wide = tmp[t.tmpTensorBSHPos], of_variance = tmp[t.pdVarTensorPos], of_mean = tmp[t.pdMeanTensorPos],
                 direct = tmp[t.x3TensorPos], staged = tmp[t.tmpTensor1Pos], other = tmp[t.tmpTensor2Pos];
    const float share = from_bits<float>(t.lastDimValueBack);
    uint32_t at_once = t.nohCalSize;
    reuses &= sizeof(T) == 4;
    in_norm_passes(t.loopNum, at_once, at_once, t.nohTailSize, [&](uint32_t row, uint32_t rows) {
        const NormRows pass{rows, pitch};
        const int32_t n = pass.count(), m = rows, at = row * pitch;
        const Floats scaled = reuses ? Floats(grad[at].span) : tmp[t.x1TensorPos],
                     centred = reuses ? Floats(src[at].span) : tmp[t.x2TensorPos];
        const Floats y = place_for(dst[at], tmp[t.tmpTensorPos]), unit = place_for(normalised[at], other);
        const auto sum = [&](const Floats& result, const Floats& terms, float scale) {
            Muls(wide, terms, scale, n);
            pass.sum(result, wide, pitch, false);
        };
        const Floats g = widened(grad[at], staged, n);
        pass.by_vector(Op::kMul, scaled, g, widened(gamma, other, pitch), false);
        const Floats x = widened(src[at], staged, n);
        fill_by_blocks(pass, wide, widened(means[row], other, m));
        Sub(centred, x, wide, n);

        // The gradient of the variance has (variance + epsilon)^-1.5, and that of the mean has the power -0.5.
        const Floats variance = widened(variances[row], staged, m);
        Adds(y, variance, epsilon, m);
        Mul(wide, y, y, m);
        Mul(y, wide, y, m);
        inverse_root(y, y, wide, m);
        fill_by_blocks(pass, wide, y);
        Mul(wide, wide, centred, n);
        Mul(wide, wide, scaled, n);
        sum(of_variance, wide, -0.5f);
        Adds(y, variance, epsilon, m);
        inverse_root(y, y, wide, m);
        fill_by_blocks(pass, wide, y);
        Mul(unit, centred, wide, n);
        Mul(direct, scaled, wide, n);
        sum(of_mean, direct, -1);
        sum(y, centred, -2);
        Muls(y, y, share, m);
        Mul(y, y, of_variance, m);
        Add(of_mean, of_mean, y, m);

        Muls(of_variance, of_variance, 2 * share, m);
        fill_by_blocks(pass, wide, of_variance);
        Mul(scaled, wide, centred, n);
        Muls(of_mean, of_mean, share, m);
        fill_by_blocks(pass, wide, of_mean);
        Add(scaled, scaled, wide, n);
        Add(y, scaled, direct, n);
        deliver(dst[at], y, n);
        deliver(normalised[at], unit, n);
    });
}

// With isReuseSource, the products of each pass replace the first rows of a float `normalised`.
template <class T>
inline void parameter_gradients(Local<T> of_gamma, Local<T> of_beta, Local<T> normalised, Local<T> grad,
                                LocalSpan given, const LayerNormGradBetaTiling& t, bool reuses, Site site) {
    static_assert(is_in<T>(kReals), "LayerNormGradBeta takes half or float");
    const Call call(site);
    reuses &= sizeof(T) == 4;
    const Floats tmp(scratch(given, reuses ? 0 : 4 * (t.resForGammaTmpTensorPos + t.oneCalSize)).span);
    const Floats products = reuses ? Floats(normalised.span) : tmp[t.resForGammaTmpTensorPos];
    const Floats gamma = place_for(of_gamma, tmp[t.gammaTempTensorPos]),
                 beta = place_for(of_beta, tmp[t.betaTempTensorPos]);
    const int32_t pitch = t.hLength, columns = t.originalHLength;
    uint32_t at_once = t.bsCurLength;
    is_allowed(pitch == columns, "LayerNormGradBeta steps from row to row by originalHLength, so that must be hLength");
    in_norm_passes(t.loopRound, at_once, at_once, t.bsTailSize, [&](uint32_t row, uint32_t rows) {
        const Floats g = widened(grad[row * pitch], tmp[t.inputDyTmpTensorPos], rows * pitch);
        const auto add_rows = [&](const Floats& sums, const Floats& terms) {
            for (uint32_t i = 0; i < rows; ++i)
                row + i ? Add(sums, sums, terms[i * pitch], columns) : Adds(sums, terms, 0.f, columns);
        };
        Mul(products, g, widened(normalised[row * pitch], products, rows * pitch), int32_t(rows * pitch));
        add_rows(gamma, products);
        add_rows(beta, g);
        deliver(of_gamma, gamma, columns);
        deliver(of_beta, beta, columns);
    });
}

}  // namespace wbsim::steps

namespace AscendC {

WB_WITH_SCRATCH_OR_NOT((template <class T, bool kIsReuseSource = false> WB_INLINE void LayerNormGrad),
                       (wbsim::Local<T> dst, wbsim::Local<T> normalised, wbsim::Local<T> grad, wbsim::Local<T> src,
                        wbsim::Local<T> variances, wbsim::Local<T> means, wbsim::Local<T> gamma),
                       (T epsilon, const LayerNormGradTiling& tiling, const LayerNormGradShapeInfo& shape = {},
                        WB_SITE),
                       wbsim::steps::layer_norm_gradient(dst, normalised, grad, src, variances, means, gamma, tmp,
                                                         epsilon, tiling, kIsReuseSource, shape.dataFormat, site))

WB_WITH_SCRATCH_OR_NOT((template <class T, bool kIsReuseSource = false> WB_INLINE void LayerNormGradBeta),
                       (wbsim::Local<T> of_gamma, wbsim::Local<T> of_beta, wbsim::Local<T> normalised,
                        wbsim::Local<T> grad),
                       (const LayerNormGradBetaTiling& tiling, WB_SITE),
                       wbsim::steps::parameter_gradients(of_gamma, of_beta, normalised, grad, tmp, tiling,
                                                         kIsReuseSource, site))

}  // namespace AscendC
