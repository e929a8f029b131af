// Welford's running mean and variance: one in each lane, and then all lanes combined.
#pragma once

#include "ascendc/composite/normalisation/rows.h"
#include "ascendc/composite/passes.h"

namespace AscendC {

struct WelfordUpdateConfig {
    WB_INLINE constexpr WelfordUpdateConfig(bool copies_rest) : isInplace(copies_rest) {}
    bool isInplace;
};
constexpr WelfordUpdateConfig WFUPDATE_DEFAULT_CFG{false};
struct WelfordUpdateParam {
    uint32_t rnLength, abLength, abComputeLength;
    float nRec;
};

struct WelfordFinalizePara {
    uint32_t rnLength, abLength, headCount, headCountLength, tailCount, tailCountLength;
    float abRec, rRec;
#if __NPU_ARCH__ == 3510
    float rRecWithCorrection;
#endif
};
struct WelfordFinalizeConfig {
    bool isCorrection;
};
constexpr WelfordFinalizeConfig WFFINALIZE_DEFAULT_CFG{false};

}  // namespace AscendC

namespace wbsim::steps {

template <class T>
WB_INLINE bool can_update(WelfordUpdateParam p) {
    return is_allowed(
        p.rnLength == 1 && p.abComputeLength <= p.abLength && p.abLength % kInBlock<T> == 0,
        "WelfordUpdate needs an rnLength of 1, an abLength of whole 32 B blocks, and an abComputeLength within it");
}
WB_INLINE bool can_finalize(WelfordFinalizePara p, bool has_tail) {
    return is_allowed(
        p.abLength && p.abLength % 8 == 0 && (!has_tail || p.headCountLength + p.tailCountLength == p.abLength),
        "WelfordFinalize needs an abLength of whole 32 B blocks, which headCountLength and tailCountLength add up "
        "to");
}

// With isReuseSource, a float source is left as its distance from `old_means`, as they are once `means` are written.
template <bool kReuses, class T>
inline void welford_update(const Floats& means, const Floats& squares, const Floats& old_means,
                           const Floats& old_squares, Local<T> src, LocalSpan tmp, WelfordUpdateParam p,
                           bool copies_rest, Site site) {
    static_assert(is_in<T>(kReals), "WelfordUpdate takes half or float");
    constexpr uint32_t kPlanes = sizeof(T) == 2 ? 3 : kReuses ? 1 : 2;
    const Composite composite(site);
    if (!can_update<T>(p)) return;
    if (const uint32_t kept = p.abComputeLength / 8 * 8; copies_rest && p.abComputeLength < p.abLength) {
        DataCopy(means[kept], old_means[kept], p.abLength - kept);
        DataCopy(squares[kept], old_squares[kept], p.abLength - kept);
    }
    in_passes(means, src, {}, tmp, p.abComputeLength, {256 * kPlanes, 4 * kPlanes, kApart, 64}, site,
              [&](const Pass& pass, uint32_t i) {
                  const int32_t n = pass.count;
                  const Floats x = widened(src[i], pass[2], n), before = kPlanes == 1 ? x : pass[1], t = pass[0];
                  Sub(kPlanes == 1 ? t : before, x, old_means[i], n);
                  Muls(t, kPlanes == 1 ? t : before, p.nRec, n);
                  Add(means[i], t, old_means[i], n);
                  Sub(t, x, means[i], n);
                  if (kPlanes == 1) Sub(before, x, old_means[i], n);
                  Mul(t, t, before, n);
                  Add(squares[i], t, old_squares[i], n);
              });
}

// The lanes are weighed by `counts` or, without them, by the head and tail counts. The results fill a block, with
// zeros.
inline void welford_finalize(const Floats& mean, const Floats& variance, const Floats& means, const Floats& squares,
                             const LocalTensor<int32_t>* counts, LocalSpan given, WelfordFinalizePara p,
                             bool is_corrected, Site site) {
    const Call call(site);
    if (is_corrected) report_unsupported("WelfordFinalize with isCorrection", site);
    const bool has_tail = !counts && p.tailCountLength && p.tailCount;
    if (!can_finalize(p, has_tail)) return;
    Pieces pieces{scratch(given, 1024)};
    const Floats mean_parts = pieces.take(64), variance_parts = pieces.take(64);
    const uint32_t at_once = pieces.rest.GetSize() / 512 * 64;
    const Floats t = pieces.take(at_once), u = pieces.take(at_once);
    const auto weigh = [&](const Floats& x, uint32_t i, int32_t n, uint32_t plain_count) {
        if (counts) return convert(u, (*counts)[i], n), Mul(t, x, u, n);
        if (has_tail || plain_count) Muls(t, x, float(has_tail ? p.tailCount : plain_count), n);
        if (has_tail && i < p.headCountLength)
            Muls(t, t, float(p.headCount) / p.tailCount, int32_t(least_of(n, p.headCountLength - i)));
    };
    // `terms` leaves a pass's terms in t. Their sums collect in `parts`, and the total in the first of them.
    const auto total = [&](const Floats& parts, auto terms) {
        uint32_t filled = 0;
        in_stretches(p.abLength, at_once, [&](uint32_t i, uint32_t n) {
            terms(i, int32_t(n));
            NormRows{1, n}.sum_by_folding(parts[filled], u, t);
            if (++filled == 64) kSum.of_repeats(parts, parts, elements(64)), filled = 1;
        });
        kSum.of_repeats(parts, parts, elements(filled));
    };
    total(mean_parts, [&](uint32_t i, int32_t n) {
        weigh(means[i], i, n, 0);
        counts || has_tail ? Muls(t, t, p.rRec, n) : Muls(t, means[i], p.abRec, n);
    });
    total(variance_parts, [&](uint32_t i, int32_t n) {
        Adds(t, mean_parts, 0.f, 1);
        Adds(u, t, 0.f, 1);
        NormRows{1, uint32_t(n)}.fill_from_starts(t, u);
        Sub(t, means[i], t, n);
        Mul(t, t, t, n);
        weigh(t, i, n, p.rnLength);
        Add(t, t, squares[i], n);
        Muls(t, t, p.rRec, n);
    });
    for (const bool is_mean : {true, false}) {
        Duplicate(is_mean ? mean : variance, 0.f, 8);
        Adds(is_mean ? mean : variance, is_mean ? mean_parts : variance_parts, 0.f, 1);
    }
}

}  // namespace wbsim::steps

namespace wbsim::reg {  // in reg/norms.h
template <bool, class T>
void welford_update(Local<float> means, Local<float> squares, Local<float> old_means, Local<float> old_squares,
                    Local<T> src, LocalSpan, AscendC::WelfordUpdateParam p, bool copies_rest, Site site);
template <class = void>
void welford_finalize(Local<float> mean_out, Local<float> variance_out, Local<float> means, Local<float> squares,
                      const AscendC::LocalTensor<int32_t>* counts, LocalSpan, AscendC::WelfordFinalizePara p,
                      bool is_corrected, Site site);
}  // namespace wbsim::reg

namespace AscendC {

WB_WITH_SCRATCH_OR_NOT(
    (template <class T, class U, bool kIsReuseSource = false, const WelfordUpdateConfig& kConfig = WFUPDATE_DEFAULT_CFG>
     WB_INLINE void WelfordUpdate),
    (wbsim::Local<U> means, wbsim::Local<U> squares, wbsim::Local<U> old_means, wbsim::Local<U> old_squares,
     wbsim::Local<T> src),
    (const WelfordUpdateParam& p, WB_SITE),
    wbsim::of_chip::welford_update<kIsReuseSource>(means, squares, old_means, old_squares, src, tmp, p,
                                                   WB_CONSTANT(kConfig.isInplace), site))

WB_WITH_SCRATCH_OR_NOT(
    (template <bool kIsReuseSource = false, const WelfordFinalizeConfig& kConfig = WFFINALIZE_DEFAULT_CFG>
     WB_INLINE void WelfordFinalize),
    (wbsim::Local<float> mean, wbsim::Local<float> variance, wbsim::Local<float> means, wbsim::Local<float> squares),
    (const WelfordFinalizePara& p, WB_SITE),
    wbsim::of_chip::welford_finalize(mean, variance, means, squares, nullptr, tmp, p, WB_CONSTANT(kConfig.isCorrection),
                                     site))
WB_WITH_SCRATCH_OR_NOT(
    (template <bool kIsReuseSource = false, const WelfordFinalizeConfig& kConfig = WFFINALIZE_DEFAULT_CFG>
     WB_INLINE void WelfordFinalize),
    (wbsim::Local<float> mean, wbsim::Local<float> variance, wbsim::Local<float> means, wbsim::Local<float> squares,
     wbsim::Local<int32_t> counts),
    (const WelfordFinalizePara& p, WB_SITE),
    wbsim::of_chip::welford_finalize(mean, variance, means, squares, &counts, tmp, p, WB_CONSTANT(kConfig.isCorrection),
                                     site))

}  // namespace AscendC
