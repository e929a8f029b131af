// SoftMax along the last axis, with its logarithm, its gradient, and the form that is given its sums and maxima.
#pragma once

#include "ascendc/composite/activation/softmax_fractals.h"

namespace wbsim::steps {

// Without `sums` and `maxima`, they stay in scratch.
template <class T, class U, class Tiling>
inline void softmax(Local<T> dst, const LocalTensor<U>* sums, const LocalTensor<U>* maxima, Local<T> src, LocalSpan tmp,
                    const Tiling& tiling, SoftmaxLayout layout, Site site) {
    static_assert(is_in<U>(kTypes<T, float>), "sums and maxima have the source's type, or float");
    constexpr bool kIsLogarithm = std::is_same_v<Tiling, LogSoftMaxTiling>;
    const uint32_t pitch = layout.shape.srcK;
    if (layout.is_nz) {
        return in_softmax_passes(
            dst, src, tmp, kIsLogarithm ? Tiling() : tiling, layout, true, kInBlock<U>,
            {kIsLogarithm ? softmax_row(pitch, kInBlock<T>) : fractal_row(pitch, 1)}, site, [&](SoftmaxPass& pass) {
                fractal_softmax({pass, pass.columns}, dst, *sums, *maxima, src,
                                kIsLogarithm ? SoftmaxResult::kLogarithms : SoftmaxResult::kShares);
            });
    }
    const RowScratch floats{softmax_row(sizeof(T) == 2 ? pitch : 0, kInBlock<U>), softmax_row(pitch, kInBlock<T>)};
    // LogSoftMax never reads its tiling.
    in_softmax_passes(dst, src, tmp, kIsLogarithm ? Tiling() : tiling, layout, true, kInBlock<U>, floats, site,
                      [&](SoftmaxPass& pass) {
                          const Floats x = pass.load(src), y = pass.result_in(dst, x), staged = pass.take_statistic();
                          pass.take_lanes();
                          pass.reduces_long_rows_by_blocks = !pass.layout.is_basic;
                          const auto reduce_then = [&](Reduction how, const LocalTensor<U>* kept, const Floats& from,
                                                       Op op) {
                              const Floats values = kept ? pass.statistic_in(*kept, staged) : staged;
                              pass.reduce(how, values, from);
                              if (kept) pass.write(*kept, values);
                              pass.by_row(op, y, from, values);
                          };
                          reduce_then(kLargest, maxima, x, Op::kSub);
                          Exp(y, y, pass.count());
                          reduce_then(kSum, sums, y, Op::kDiv);
                          if (kIsLogarithm) {
                              pass.by_row(Op::kLn, y, y, staged);
                              pass.by_row(Op::kMuls, y, y, staged, bits_of(kLog10OfE));
                          }
                          pass.store(dst, y);
                      });
}

template <class T, class U>
inline void simple_softmax(Local<T> dst, Local<U> sums, Local<U> maxima, Local<T> src, LocalSpan tmp,
                           const SoftMaxTiling& tiling, SoftmaxLayout layout, Site site) {
    static_assert(is_in<U>(kTypes<T, float>), "sums and maxima have the source's type, or float");
    const uint32_t pitch = layout.shape.srcK,
                   floats = layout.is_nz ? fractal_row(pitch, 1) : softmax_row(pitch, kInBlock<U>);
    in_softmax_passes(dst, src, tmp, tiling, layout, true, kInBlock<U>, {sizeof(T) == 2 || layout.is_nz ? floats : 0},
                      site, [&](SoftmaxPass& pass) {
                          if (layout.is_nz) return simple_fractal_softmax({pass, pass.columns}, dst, sums, maxima, src);
                          const Floats x = pass.load(src), y = pass.result_in(dst, x), staged = pass.take_statistic();
                          pass.take_lanes();
                          pass.by_row(Op::kSub, y, x, pass.read(maxima, staged));
                          Exp(y, y, pass.count());
                          pass.by_row(Op::kDiv, y, y, pass.read(sums, staged));
                          pass.store(dst, y);
                      });
}

// (grad - sum(grad x)) x, or only the sums. On NZ data the device sums a row's padding too.
template <class T>
inline void softmax_gradient(Local<T> dst, Local<T> grad, Local<T> src, LocalSpan tmp, const SoftMaxTiling& tiling,
                             bool is_front, SoftmaxLayout layout, Site site) {
    const RowScratch needs{gradient_row(layout.shape.srcK, kInBlock<T>, is_front)};
    in_softmax_passes(
        is_front ? src : dst, src, tmp, tiling, layout, true, kInBlock<T>, needs, site, [&](SoftmaxPass& pass) {
            if (layout.is_nz) return fractal_gradient({pass, pass.pitch}, dst, grad, src, is_front);
            const Floats x = pass.load(src), g = pass.load(grad), t = pass.take_rows(), staged = pass.take_statistic();
            const Floats sums = is_front ? pass.statistic_in(dst, staged) : staged;
            pass.take_lanes();
            pass.reduces_long_rows_by_blocks = false;
            Mul(t, x, g, pass.count());
            pass.layout.is_basic ? pass.reduce(kSum, sums, t) : pass.reduce_in_blocks(kSum, sums, t, pass.lanes);
            if (is_front) return pass.write(dst, sums);
            const Floats y = pass.result_in(dst, t);
            pass.fill_rows(t, sums);
            Sub(t, g, t, pass.count());
            Mul(y, t, x, pass.count());
            pass.store(dst, y);
        });
}

}  // namespace wbsim::steps

namespace AscendC {

WB_WITH_SCRATCH_OR_NOT((template <class T, bool kIsReuseSource = false, bool kIsBasicBlock = false, bool kIsNz = false,
                                  const SoftmaxConfig& kConfig = SOFTMAX_DEFAULT_CFG, class U>
                        WB_INLINE void SoftMax),
                       (wbsim::Local<T> dst, wbsim::Local<U> sums, wbsim::Local<U> maxima, wbsim::Local<T> src),
                       (const SoftMaxTiling& tiling, const SoftMaxShapeInfo& shape = {}, WB_SITE),
                       wbsim::steps::softmax(dst, &sums, &maxima, src, tmp, tiling,
                                             {src, shape, kIsBasicBlock, kIsNz, WB_CONSTANT(kConfig)}, site))

// This form has no steps of its own for basic blocks.
WB_WITH_SCRATCH_OR_NOT((template <class T, bool kIsReuseSource = false, bool kIsBasicBlock = false,
                                  const SoftmaxConfig& kConfig = SOFTMAX_DEFAULT_CFG>
                        WB_INLINE void SoftMax),
                       (wbsim::Local<T> dst, wbsim::Local<T> src),
                       (const SoftMaxTiling& tiling, const SoftMaxShapeInfo& shape = {}, WB_SITE),
                       wbsim::steps::SoftmaxLayout layout(src, shape, kIsBasicBlock, false, WB_CONSTANT(kConfig));
                       layout.has_basic_steps = false;
                       wbsim::steps::softmax<T, float>(dst, nullptr, nullptr, src, tmp, tiling, layout, site))

// The logarithm is to base 10, on the device and in Huawei's own example.
template <class T, bool kIsReuseSource = false, bool kIsNz = false>
WB_INLINE void LogSoftMax(wbsim::Local<T> dst, wbsim::Local<T> sums, wbsim::Local<T> maxima, wbsim::Local<T> src,
                          wbsim::Local<uint8_t> tmp, const LogSoftMaxTiling& tiling, const SoftMaxShapeInfo& shape = {},
                          WB_SITE) {
    wbsim::steps::softmax(dst, &sums, &maxima, src, tmp, tiling, {src, shape, false, kIsNz}, site);
}

WB_WITH_SCRATCH_OR_NOT((template <class T, bool kIsReuseSource = false, bool kIsBasicBlock = false, bool kIsNz = false,
                                  const SoftmaxConfig& kConfig = SOFTMAX_DEFAULT_CFG, class U>
                        WB_INLINE void SimpleSoftMax),
                       (wbsim::Local<T> dst, wbsim::Local<U> sums, wbsim::Local<U> maxima, wbsim::Local<T> src),
                       (const SoftMaxTiling& tiling, const SoftMaxShapeInfo& shape = {}, WB_SITE),
                       wbsim::steps::simple_softmax(dst, sums, maxima, src, tmp, tiling,
                                                    {src, shape, kIsBasicBlock, kIsNz}, site))

WB_WITH_SCRATCH_OR_NOT((template <class T, bool kIsReuseSource = false, bool kIsNz = false> WB_INLINE void SoftmaxGrad),
                       (wbsim::Local<T> dst, wbsim::Local<T> grad, wbsim::Local<T> src),
                       (const SoftMaxTiling& tiling, bool is_front = false, const SoftMaxShapeInfo& shape = {},
                        WB_SITE),
                       wbsim::steps::softmax_gradient(dst, grad, src, tmp, tiling, is_front, {src, shape, false, kIsNz},
                                                      site))

WB_WITH_SCRATCH_OR_NOT(
    (template <class T, bool kIsBasicBlock = false, bool kIsNz = false> WB_INLINE void SoftmaxGradFront),
    (wbsim::Local<T> dst, wbsim::Local<T> grad, wbsim::Local<T> src),
    (const SoftMaxTiling& tiling, const SoftMaxShapeInfo& shape = {}, WB_SITE),
    wbsim::steps::softmax_gradient(dst, grad, src, tmp, tiling, true, {src, shape, kIsBasicBlock, kIsNz}, site))

// Fills with `to` each row whose maximum has the bits `from`, and tells if there was one. The scalar pipe reads them.
template <class T, class U, bool kIsNz = false, uint8_t kIsPacked = 0>
inline bool AdjustSoftMaxRes(wbsim::Local<T> results, wbsim::Local<U> maxima, uint32_t from, T to,
                             const SoftMaxShapeInfo& shape, WB_SITE) {
    using namespace wbsim::steps;
    static_assert(wbsim::is_in<T>(wbsim::kReals), "this call takes half or float");
    using Bits = std::conditional_t<sizeof(U) == 2, uint16_t, uint32_t>;
    const Call call(site);
    const uint32_t length = kIsNz ? 16 : shape.srcK;
    bool has_changed = false;
    wait_for(wbsim::kV, wbsim::kS);
    for (uint32_t row = 0; row < shape.srcM; ++row) {
        if (LocalTensor<Bits>(maxima.span).GetValue(kIsPacked && !kIsNz ? row : row * kInBlock<U>) != Bits(from))
            continue;
        for (uint32_t i = 0; i < shape.srcK; i += length)
            Duplicate(results[i * shape.srcM + row * length], to, int32_t(length));
        has_changed = true;
    }
    return has_changed;
}

}  // namespace AscendC
