// The 950's LayerNorm, Normalize and Welford calls. They work in float registers, and use no scratch here.
#pragma once

#include "ascendc/composite/normalisation/layer_norm.h"
#include "ascendc/composite/normalisation/welford.h"
#include "ascendc/reg/tensor_loop.h"

namespace wbsim::reg {

// One vector function on floats, from and to tensors that may be narrower.
class FloatWork {
  public:
    using Floats = RegTensor<float>;
    template <class T>
    using Tensor = const AscendC::LocalTensor<T>&;

    explicit FloatWork(Site at) : site(at), composite_(at), all(CreateMask<float>(at)) {}

    // Calls step(first element, mask) for each register of a row.
    template <class Step>
    void over(uint32_t begin, uint32_t end, Step step) const {
        MaskReg mask;
        for (uint32_t done = begin; done < end; done += kLanesOf<float>)
            set_lanes(&mask, sizeof(float), end - done, 1, site), step(done, mask);
    }

    template <class T>
    void take(Floats& into, Tensor<T> from, uint32_t element, const MaskReg& mask) const {
        const Address start = address_of((T*)from.GetPhyAddr(), element * sizeof(T));
        if constexpr (std::is_same_v<T, float>) {
            load(spread_to<T>(4), into.reg, nullptr, start, site);
        } else {
            RegTensor<T> given;
            load(spread_to<T>(4), given.reg, nullptr, start, site);
            convert(code_of<Op::kCast, Floats, RegTensor<T>>(0, AscendC::RoundMode::CAST_RINT), into.reg, given.reg, 0,
                    &mask, site);
        }
    }
    template <class T>
    void put(Tensor<T> to, uint32_t element, const Floats& values, const MaskReg& mask) const {
        const Address start = address_of((T*)to.GetPhyAddr(), element * sizeof(T));
        if constexpr (std::is_same_v<T, float>) {
            store(spread_to<T>(4), values.reg, nullptr, start, &mask, site);
        } else {
            RegTensor<T> narrow;
            convert(code_of<Op::kCast, RegTensor<T>, Floats>(0, AscendC::RoundMode::CAST_RINT), narrow.reg, values.reg,
                    0, &mask, site);
            store(spread_to<T>(4), narrow.reg, nullptr, start, &mask, site);
        }
    }
    void take_one(Floats& into, Tensor<float> from, uint32_t element) const {
        load({Spread::kFirst, 4}, into.reg, nullptr, address_of((float*)from.GetPhyAddr(), 4 * element), site);
    }
    void put_one(Tensor<float> to, uint32_t element, const Floats& value) const {
        store({Spread::kFirst, 4}, value.reg, nullptr, address_of((float*)to.GetPhyAddr(), 4 * element), &all, site);
    }

    // In every lane, `factor` times the sum of what term(into, first element, mask) gives.
    template <class Term>
    void total(Floats& into, uint32_t count, float factor, Term term) const {
        Floats some;
        Duplicate(into, 0.f, site);
        over(0, count, [&](uint32_t done, MaskReg& mask) {
            term(some, done, mask);
            Add<float, MaskMergeMode::MERGING>(into, into, some, mask, site);
        });
        Reduce(into, into, all, site);
        Muls(into, into, factor, all, site);
        Duplicate(into, into, all, site);
    }

    void inverse_root(Floats& into, Floats& variance, float epsilon) const {
        Floats one;
        Duplicate(one, 1.f, site);
        Adds(into, variance, epsilon, all, site);
        Sqrt(into, into, all, site);
        Div(into, one, into, all, site);
    }

    template <class U, class T>
    void scale_row(Tensor<T> dst, Tensor<T> src, Tensor<U> gamma, Tensor<U> beta, uint32_t count, Floats& mean,
                   Floats& rstd, bool has_gamma, bool has_beta) const {
        static_assert(is_in<T>(kReals | kTypes<bfloat16_t>) && is_in<U>(kTypes<T, float>),
                      "gamma and beta are float, or of the source's type, which is half, bfloat16 or float");
        Floats x, by;
        over(0, count, [&](uint32_t done, MaskReg& mask) {
            take(x, src, done, mask);
            Sub(x, x, mean, mask, site);
            Mul(x, x, rstd, mask, site);
            if (has_gamma) take(by, gamma, done, mask), Mul(x, x, by, mask, site);
            if (has_beta) take(by, beta, done, mask), Add(x, x, by, mask, site);
            put(dst, done, x, mask);
        });
    }

    const Site site;

  private:
    const Composite composite_;
    const Scope scope_;

  public:
    MaskReg all;
};

template <class U, class T>
void normalise(Local<T> dst, Local<float> rstds, Local<float> means, Local<float> variances, Local<T> src,
               Local<U> gamma, Local<U> beta, LocalSpan, float epsilon, AscendC::NormalizePara p,
               AscendC::NormalizeConfig config, Site site) {
    if (config.isOnlyOutput) return report_parameter("Normalize does not take isOnlyOutput", site);
    FloatWork work(site);
    FloatWork::Floats mean, rstd;
    for (uint32_t row = 0, at = 0; row < p.aLength; ++row, at += p.rLengthWithPadding) {
        work.take_one(mean, means, row), work.take_one(rstd, variances, row);
        work.inverse_root(rstd, rstd, epsilon);
        work.put_one(rstds, row, rstd);
        work.scale_row(dst[at], src[at], gamma, beta, p.rLength, mean, rstd, !config.isNoGamma, !config.isNoBeta);
    }
}

// Without isOutputRstd, `spreads` are the variances.
template <class U, class T>
void layer_norm(Local<T> dst, Local<float> means, Local<float> spreads, Local<T> src, Local<U> gamma, Local<U> beta,
                LocalSpan, float epsilon, AscendC::LayerNormPara p, const LayerNormSeparateTiling&,
                AscendC::LayerNormConfig config, Site site) {
    if (config.isOnlyOutput) return report_parameter("LayerNorm does not take isOnlyOutput", site);
    FloatWork work(site);
    FloatWork::Floats mean, variance, rstd;
    for (uint32_t row = 0, at = 0; row < p.aLength; ++row, at += p.rLengthWithPadding) {
        const auto element = [&](auto& x, uint32_t done, MaskReg& mask) { work.take(x, src[at], done, mask); };
        work.total(mean, p.rLength, 1.f / p.rLength, element);
        work.total(variance, p.rLength, 1.f / p.rLength, [&](auto& x, uint32_t done, MaskReg& mask) {
            element(x, done, mask), Sub(x, x, mean, mask, site), Mul(x, x, x, mask, site);
        });
        work.inverse_root(rstd, variance, epsilon);
        work.put_one(means, row, mean), work.put_one(spreads, row, config.isOutputRstd ? rstd : variance);
        work.scale_row(dst[at], src[at], gamma, beta, p.rLength, mean, rstd, !config.isNoGamma, !config.isNoBeta);
    }
}

template <bool, class T>
void welford_update(Local<float> means, Local<float> squares, Local<float> old_means, Local<float> old_squares,
                    Local<T> src, LocalSpan, AscendC::WelfordUpdateParam p, bool copies_rest, Site site) {
    static_assert(is_in<T>(kReals | kTypes<bfloat16_t>), "WelfordUpdate takes half, bfloat16 or float");
    FloatWork work(site);
    if (!steps::can_update<T>(p)) return;
    FloatWork::Floats x, mean, square, before, step;
    work.over(0, copies_rest ? p.abLength : p.abComputeLength, [&](uint32_t done, MaskReg& kept) {
        work.take(mean, old_means, done, kept), work.take(square, old_squares, done, kept);
        work.over(done, sizes::least_of(done + kLanesOf<float>, p.abComputeLength), [&](uint32_t, MaskReg& mask) {
            work.take(x, src, done, mask);
            Sub(before, x, mean, mask, site);
            Muls(step, before, p.nRec, mask, site);
            Add<float, MaskMergeMode::MERGING>(mean, mean, step, mask, site);
            Sub(step, x, mean, mask, site);
            Mul(step, step, before, mask, site);
            Add<float, MaskMergeMode::MERGING>(square, square, step, mask, site);
        });
        work.put(means, done, mean, kept), work.put(squares, done, square, kept);
    });
}

// The lanes are weighed by `counts` or, without them, by the head and tail counts.
template <class>
void welford_finalize(Local<float> mean_out, Local<float> variance_out, Local<float> means, Local<float> squares,
                      const AscendC::LocalTensor<int32_t>* counts, LocalSpan, AscendC::WelfordFinalizePara p,
                      bool is_corrected, Site site) {
    const bool is_even = !counts && !(p.tailCount && p.tailCountLength);
    const uint32_t lanes = is_even ? p.headCountLength : p.abLength;
    FloatWork work(site);
    if (!steps::can_finalize(p, !counts)) return;
    FloatWork::Floats mean, variance, by;
    const auto weigh = [&](auto& x, uint32_t done, MaskReg& mask) {
        if (counts) return work.take(by, *counts, done, mask), Mul(x, x, by, mask, site);
        Duplicate(by, float(is_even ? p.rnLength : p.tailCount), site);
        work.over(done, is_even ? 0 : sizes::least_of(done + kLanesOf<float>, p.headCountLength),
                  [&](uint32_t, MaskReg& head) {
                      Duplicate<float, MaskMergeMode::MERGING>(by, float(p.headCount), head, site);
                  });
        Mul(x, x, by, mask, site);
    };
    work.total(mean, lanes, is_even ? p.abRec : p.rRec, [&](auto& x, uint32_t done, MaskReg& mask) {
        work.take(x, means, done, mask);
        if (!is_even) weigh(x, done, mask);
    });
    work.total(variance, lanes, is_corrected ? p.rRecWithCorrection : p.rRec,
               [&](auto& x, uint32_t done, MaskReg& mask) {
                   work.take(x, means, done, mask);
                   Sub(x, x, mean, mask, site), Mul(x, x, x, mask, site), weigh(x, done, mask);
                   work.take(by, squares, done, mask), Add(x, x, by, mask, site);
               });
    work.put_one(mean_out, 0, mean), work.put_one(variance_out, 0, variance);
}

}  // namespace wbsim::reg
