// The softmaxes of flash attention, which carry each row's maximum and sum from one tile to the next.
#pragma once

#include "ascendc/composite/activation/softmax.h"

namespace AscendC {

struct SoftMaxParams {
    uint32_t srcM = 0, srcK = 0, oriSrcM = 0, oriSrcK = 0, loopCnt = 1, splitMeanCnt = 8;
    float alpha = 0.9375f;
};

}  // namespace AscendC

namespace wbsim::steps {

// The operands of a tile. `factors` is what the results of earlier tiles must be multiplied by.
template <class T, class U>
struct FlashTile {
    static_assert(is_in<U>(kTypes<T, float>), "sums and maxima have the source's type, or float");
    Local<T> dst;
    Local<U> sums, maxima;
    Local<T> src, factors;
    Local<U> old_sums, old_maxima;

    // The first version divides by the running sum in every tile.
    void normalised(LocalSpan tmp, const SoftMaxTiling& tiling, bool is_update, SoftmaxLayout layout, Site site) const {
        layout.has_basic_steps = is_update;
        if (!is_update) return softmax(dst, &sums, &maxima, src, tmp, tiling, layout, site);
        const RowScratch floats{flash_row(layout.shape.srcK, kInBlock<U>)};
        in_softmax_passes(dst, src, tmp, tiling, layout, true, kInBlock<U>, floats, site, [&](SoftmaxPass& pass) {
            if (pass.layout.is_basic) return update_basic_block(pass);
            const Floats x = pass.load(src), t = sizeof(T) == 2 ? x : pass.take_rows(), e = pass.take_rows();
            const Floats share = pass.take_statistic(), sum = pass.take_statistic(), past = pass.take_statistic(),
                         spare = pass.take_statistic(), y = pass.result_in(dst, e);
            const int32_t n = pass.statistics();
            const auto rescale = [&](const Floats& result, const Floats& largest) {
                Sub(result, largest, spare, n);
                Exp(result, result, n);
            };
            pass.reduce_in_blocks(kLargest, share, x, spare);
            pass.fill_rows(e, share);
            Sub(e, x, e, pass.count());
            Exp(e, e, pass.count());
            pass.reduce_in_blocks(kSum, sum, e, spare);
            move_floats(past, old_maxima[pass.row * pass.width], n);
            Max(spare, past, share, n);
            rescale(share, share);
            rescale(past, past);
            pass.write(maxima, spare);
            Mul(past, past, pass.read(old_sums, spare), n);
            Mul(sum, sum, share, n);
            Add(sum, sum, past, n);
            Div(past, past, sum, n);
            pass.lanes = t;
            pass.write(factors, past);
            pass.write(sums, sum);
            Div(share, share, sum, n);
            pass.fill_rows(t, share);
            Mul(y, e, t, pass.count());
            pass.store(dst, y);
        });
    }

    // A later tile of the first, on a basic block. Floats are worked on in src, and the device never writes dst.
    void update_basic_block(SoftmaxPass& pass) const {
        const uint32_t rows = pass.rows, pitch = pass.pitch;
        if (sizeof(T) == 2) is_allowed(pitch >= 128, "SoftmaxFlash with isBasicBlock needs rows of 128 halves or more");
        if (sizeof(T) == 4)
            is_allowed(is_same_place(dst, src),
                       "SoftmaxFlash with isBasicBlock and isUpdate leaves floats in src, so dst must be src");
        const Floats x = pass.load(src), share = pass.take_statistic(), sum = pass.take_statistic(),
                     past = pass.take_statistic(), spare = pass.take_statistic();
        pass.take_lanes();
        const int32_t n = pass.statistics();
        const auto reduce_then = [&](Reduction how, const Floats& result, Op op) {
            const Rows<float> folded{pass.lanes, 64};
            down_columns<float>(pitch > 64 ? how.pair : Op::kCopy, folded, {x, pitch}, {x[64], pitch}, rows, 64);
            for (uint32_t i = 128; i < pitch; i += 64)
                down_columns<float>(how.pair, folded, folded, {x[i], pitch}, rows, 64);
            how.of_blocks(pass.lanes, pass.lanes, elements(rows * 64));
            how.of_blocks(spare, pass.lanes, elements(rows * 8));
            spread(result, spare, rows, pass.width / 8);
            pass.by_row(op, x, x, result);
        };
        const auto fetch = [&](const Floats& to, Local<U> given) {
            if (sizeof(U) == 4) copy_of(to, pass.statistic_in(given, {}), n);
            return pass.read(given, to), to;
        };
        reduce_then(kLargest, share, Op::kSub);
        Exp(x, x, pass.count());
        reduce_then(kSum, sum, Op::kDiv);
        Max(spare, fetch(past, old_maxima), share, n);
        pass.write(maxima, spare);
        for (const Floats& largest : {share, past}) Sub(largest, largest, spare, n), Exp(largest, largest, n);
        Mul(past, past, fetch(spare, old_sums), n);
        Mul(share, share, sum, n);
        Add(sum, past, share, n);
        Div(past, past, sum, n);
        pass.write(factors, past);
        pass.write(sums, sum);
        Div(share, share, sum, n);
        pass.by_row(Op::kMul, x, x, share);
        pass.store(dst, x);
    }

    // The second leaves e^(x - maximum). For basic blocks of floats, the device works in src on the first tile, and in
    // the old sums on later ones.
    void unnormalised(const LocalTensor<U>* tile_maxima, LocalSpan tmp, const SoftMaxTiling& tiling, bool is_update,
                      SoftmaxLayout layout, SoftmaxConfig config, Site site) const {
        if (layout.is_nz) return on_fractals(tmp, is_update, layout, site);
        const uint32_t width = config.mode == SoftmaxMode::SOFTMAX_NORMAL ? kInBlock<U> : 1;
        const bool is_compact = layout.is_basic && layout.shape.oriSrcK == layout.shape.srcK;
        const RowScratch floats{flash_v2_row(layout.shape.srcK, kInBlock<U>, sizeof(T) == 2, is_compact)};
        in_softmax_passes(
            dst, src, tmp, tiling, layout, config.isCheckTiling, width, floats, site, [&](SoftmaxPass& pass) {
                const bool is_basic = pass.layout.is_basic, clobbers = is_basic && sizeof(T) == 4;
                const Floats x = pass.load(src), y = pass.result_in(dst, x), slot = pass.take_statistic();
                const bool has_two = sizeof(T) == 2 && (!is_basic || width == 1);
                const Floats second_slot = has_two ? pass.take_statistic() : slot;
                pass.take_lanes();
                const Floats fresh = sizeof(T) == 2 && !has_two ? pass.lanes : second_slot;
                const Floats factor = sizeof(T) == 2 ? slot : pass.statistic_in(factors, slot);
                const int32_t n = pass.statistics();
                const auto exponentials = [&](const Floats& largest) {
                    const Floats shifted = clobbers && !is_update ? x : y;
                    pass.write(maxima, largest);
                    pass.by_row(Op::kSub, shifted, x, largest);
                    Exp(y, shifted, pass.count());
                    pass.store(dst, y);
                };
                if (!is_update) {
                    const Floats largest = pass.statistic_in(maxima, slot), sum = pass.statistic_in(sums, slot);
                    pass.reduce(kLargest, largest, x);
                    exponentials(largest);
                    pass.reduce(kSum, sum, y);
                    return pass.write(sums, sum);
                }
                pass.reduce(kLargest, fresh, x);
                if (tile_maxima) pass.write(*tile_maxima, fresh);
                const Floats old_largest = pass.read(old_maxima, factor);
                if (width == 1 && sizeof(U) == 2) copy_of(pass.lanes, old_largest, n);  // as it does for floats
                Max(fresh, old_largest, fresh, n);
                Sub(factor, old_largest, fresh, n);
                Exp(factor, factor, n);
                exponentials(fresh);
                pass.write(factors, factor);
                pass.reduce(kSum, fresh, y);
                const Floats old_sum = pass.read(old_sums, pass.lanes[pass.rows * 32]),
                             sum = pass.statistic_in(sums, factor);
                Mul(clobbers ? old_sum : sum, factor, old_sum, n);
                Add(sum, clobbers ? old_sum : sum, fresh, n);
                pass.write(sums, sum);
            });
    }

    // On NZ data it never reads its tiling, and takes the top of UB if its scratch does not hold one row.
    void on_fractals(LocalSpan tmp, bool is_update, SoftmaxLayout layout, Site site) const {
        const uint32_t floats = fractal_row(layout.shape.srcK, 3);
        in_softmax_passes(
            dst, src, tmp.bytes < 4 * floats ? hidden_tmp().span : tmp, SoftMaxTiling(), layout, true, kInBlock<U>,
            {floats}, site, [&](SoftmaxPass& pass) {
                if (is_update) return update_fractals({pass, pass.columns});
                fractal_softmax({pass, pass.columns}, dst, sums, maxima, src, SoftmaxResult::kExponentials);
            });
    }

    // A later tile of the second, on NZ data. Statistics of floats are worked on where the caller has them.
    void update_fractals(FractalPass pass) const {
        constexpr bool kAreHalves = sizeof(U) == 2;
        const int32_t n = kAreHalves ? pass.count() : pass.count() / 2;
        const Columns x = pass.load(src);
        const Floats values = pass.take(pass.count()), past = pass.take(n), old_sum = pass.take(n);
        const auto reduced = [&](Reduction how, Local<U> given) {
            pass.reduce(how, values, x);
            if (!kAreHalves) pass.narrow(pass.part_of(given), values);
            return kAreHalves ? values : Floats(pass.part_of(given).span);
        };
        move_floats(past, pass.part_of(old_maxima), n);
        move_floats(old_sum, pass.part_of(old_sums), n);
        const Floats largest = reduced(kLargest, maxima);
        const Floats factor = sizeof(T) == 2 ? past : Floats(pass.part_of(factors).span);
        Max(largest, past, largest, n);
        Sub(past, past, largest, n);
        Exp(factor, past, n);
        if (sizeof(T) < sizeof(U)) pass.widen(values, factor);
        if (sizeof(T) == 2) pass.narrow(pass.part_of(factors), kAreHalves ? factor : values);
        kAreHalves ? pass.narrow(pass.part_of(maxima), largest) : pass.widen(values, largest);
        pass.exponentials(x, values);
        const Floats sum = reduced(kSum, sums);
        pass.store(dst, x);
        Mul(past, factor, old_sum, n);
        Add(sum, past, sum, n);
        if (kAreHalves) pass.narrow(pass.part_of(sums), sum);
    }

    // The third (PASA) first shifts each eighth of a row by a multiple of its distance from the row's mean.
    void shifted(Local<U> means, Local<U> old_means, LocalSpan tmp, const SoftMaxTiling& tiling, bool is_update,
                 const SoftMaxParams& p, Site site) const {
        const SoftmaxLayout layout(src, {p.srcM, p.srcK, p.oriSrcM, p.oriSrcK}, false, false);
        const uint32_t columns = layout.shape.oriSrcK;
        if (!is_allowed(
                columns >= 512 && columns % 64 == 0 && layout.shape.srcM % 8 == 0 && p.splitMeanCnt == 8,
                "SoftmaxFlashV3 needs rows in eights, of 512 or more in multiples of 64, and a splitMeanCnt of 8",
                site))
            return;
        const uint32_t documented = flash_v3_row(p.srcK, 8);
        in_softmax_passes(dst, src, tmp, tiling, layout, false, 8, {documented - p.srcK, documented, p.srcK}, site,
                          [&](SoftmaxPass& pass) {
                              const Floats x = pass.load(src), mean = pass.take_statistic(), t = pass.take_statistic(),
                                           shift = pass.take_statistic(), old_shift = pass.take_statistic();
                              const Floats running = pass.statistic_in(means, {}),
                                           largest = pass.statistic_in(maxima, {}), sum = pass.statistic_in(sums, {}),
                                           old_mean = pass.read(old_means, {});
                              const int32_t n = pass.statistics();
                              const auto distance = [&](const Floats& result, const Floats& from, const Floats& to) {
                                  Sub(result, from, to, n);
                                  Muls(result, result, p.alpha / (1 - p.alpha), n);
                              };
                              pass.take_lanes();
                              const Floats offsets = pass.pieces.take(columns);
                              pass.fold(kSum, x);
                              kSum.of_blocks(t, pass.lanes, elements(pass.rows * 64));
                              Muls(t, t, 8.f / columns, n);
                              kSum.of_blocks(shift, t, elements(n));
                              spread(pass.lanes, shift, pass.rows);
                              copy_of(shift, pass.lanes, n);
                              Muls(mean, shift, 1.f / 8, n);
                              distance(shift, mean, t);
                              for (uint32_t i = 0; i < pass.rows; ++i) {
                                  spread(pass.lanes, shift[i * 8], 8);
                                  fill_rows<float>({offsets, columns / 8}, {pass.lanes, 8}, 8, columns / 8);
                                  Sub(x[i * pass.pitch], x[i * pass.pitch], offsets, int32_t(columns));
                              }
                              if (is_update) {
                                  Muls(running, old_mean, p.loopCnt - 1.f, n);
                                  Add(running, running, mean, n);
                                  Muls(running, running, 1.f / p.loopCnt, n);
                              } else {
                                  copy_of(running, mean, n);
                              }
                              pass.reduce(kLargest, t, x);
                              distance(shift, mean, running);
                              Add(largest, t, shift, n);
                              if (is_update) {
                                  const Floats old_largest = pass.read(old_maxima, {});
                                  distance(old_shift, old_mean, running);
                                  Add(t, old_largest, old_shift, n);
                                  Max(largest, largest, t, n);
                                  Sub(t, old_largest, largest, n);
                                  Add(t, t, old_shift, n);
                                  Exp(t, t, n);
                                  Mul(sum, t, pass.read(old_sums, {}), n);
                                  pass.write(factors, t);
                              }
                              Sub(shift, largest, shift, n);
                              pass.by_row(Op::kSub, x, x, shift);
                              Exp(x, x, pass.count());
                              pass.store(dst, x);
                              pass.reduce(kSum, is_update ? mean : sum, x);
                              if (is_update) Add(sum, sum, mean, n);
                          });
    }
};

}  // namespace wbsim::steps

namespace AscendC {

WB_INLINE constexpr SoftMaxTiling SoftMaxFlashV2TilingFunc(const SoftMaxShapeInfo& shape, uint32_t element_bytes,
                                                           uint32_t sum_bytes, uint32_t scratch_bytes,
                                                           bool /*isUpdate*/ = false, bool is_basic = false,
                                                           bool /*isDataFormatNZ*/ = false, bool is_packed = false) {
    return wbsim::sizes::flash_v2_tiling(shape.srcM, shape.srcK, element_bytes, sum_bytes, scratch_bytes, is_basic,
                                         is_packed);
}

WB_WITH_SCRATCH_OR_NOT(
    (template <class T, bool kIsReuseSource = false, bool kIsBasicBlock = false, class U> WB_INLINE void SoftmaxFlash),
    (wbsim::Local<T> dst, wbsim::Local<U> sums, wbsim::Local<U> maxima, wbsim::Local<T> src, wbsim::Local<T> factors,
     wbsim::Local<U> old_sums, wbsim::Local<U> old_maxima),
    (const SoftMaxTiling& tiling, bool is_update = false, const SoftMaxShapeInfo& shape = {}, WB_SITE),
    wbsim::steps::FlashTile<T, U>{dst, sums, maxima, src, factors, old_sums, old_maxima}.normalised(
        tmp, tiling, is_update, {src, shape, kIsBasicBlock, false}, site))

WB_WITH_SCRATCH_OR_NOT(
    (template <class T, bool kIsUpdate = false, bool kIsReuseSource = false, bool kIsBasicBlock = false,
               bool kIsNz = false, const SoftmaxConfig& kConfig = SOFTMAX_DEFAULT_CFG, class U>
     WB_INLINE void SoftmaxFlashV2),
    (wbsim::Local<T> dst, wbsim::Local<U> sums, wbsim::Local<U> maxima, wbsim::Local<T> src, wbsim::Local<T> factors,
     wbsim::Local<U> old_sums, wbsim::Local<U> old_maxima),
    (const SoftMaxTiling& tiling, const SoftMaxShapeInfo& shape = {}, WB_SITE),
    wbsim::steps::FlashTile<T, U>{dst, sums, maxima, src, factors, old_sums, old_maxima}.unnormalised(
        nullptr, tmp, tiling, kIsUpdate, {src, shape, kIsBasicBlock, kIsNz, WB_CONSTANT(kConfig)}, WB_CONSTANT(kConfig),
        site))

// This form also gives the tile's own maxima. In the default mode, the device does nothing at all.
WB_WITH_SCRATCH_OR_NOT(
    (template <class T, bool kIsUpdate = false, bool kIsReuseSource = false, bool kIsBasicBlock = false,
               bool kIsNz = false, const SoftmaxConfig& kConfig = SOFTMAX_DEFAULT_CFG>
     WB_INLINE void SoftmaxFlashV2),
    (wbsim::Local<T> dst, wbsim::Local<T> tile_maxima, wbsim::Local<T> sums, wbsim::Local<T> maxima,
     wbsim::Local<T> src, wbsim::Local<T> factors, wbsim::Local<T> old_sums, wbsim::Local<T> old_maxima),
    (const SoftMaxTiling& tiling, const SoftMaxShapeInfo& shape = {}, WB_SITE),
    if (wbsim::steps::is_allowed(WB_CONSTANT(kConfig.mode) == SoftmaxMode::SOFTMAX_OUTPUT_WITHOUT_BRC,
                                 "SoftmaxFlashV2 with outReduceMax needs the mode SOFTMAX_OUTPUT_WITHOUT_BRC", site))
        wbsim::steps::FlashTile<T, T>{dst, sums, maxima, src, factors, old_sums, old_maxima}
            .unnormalised(&tile_maxima, tmp, tiling, kIsUpdate, {src, shape, kIsBasicBlock, false},
                          {false, 0, 0, WB_CONSTANT(kConfig.mode)}, site))

WB_WITH_SCRATCH_OR_NOT(
    (template <class T, class U, bool kIsUpdate = false, bool kIsReuseSource = false, bool kIsBasicBlock = false,
               bool kIsNz = false, const SoftmaxConfig& kConfig = SOFTMAX_DEFAULT_CFG>
     WB_INLINE void SoftmaxFlashV3),
    (wbsim::Local<T> dst, wbsim::Local<U> means, wbsim::Local<U> sums, wbsim::Local<U> maxima, wbsim::Local<T> src,
     wbsim::Local<T> factors, wbsim::Local<U> old_means, wbsim::Local<U> old_sums, wbsim::Local<U> old_maxima),
    (const SoftMaxTiling& tiling, const SoftMaxParams& p, WB_SITE),
    static_assert(wbsim::is_in<T>(wbsim::kTypes<half>) && std::is_same_v<U, float>,
                  "SoftmaxFlashV3 takes half, with float statistics");
    wbsim::steps::FlashTile<T, U>{dst, sums, maxima, src, factors, old_sums, old_maxima}.shifted(means, old_means, tmp,
                                                                                                 tiling, kIsUpdate, p,
                                                                                                 site))

}  // namespace AscendC
