// What the softmax calls share: their shapes, their passes over rows, and the steps within a pass.
#pragma once

#include "ascendc/composite/sizes/softmax.h"
#include "ascendc/composite/steps.h"

namespace AscendC {

struct SoftMaxShapeInfo {
    uint32_t srcM = 0, srcK = 0, oriSrcM = 0, oriSrcK = 0;
};

enum class SoftmaxMode { SOFTMAX_NORMAL, SOFTMAX_OUTPUT_WITHOUT_BRC };

struct SoftmaxConfig {
    WB_INLINE constexpr SoftmaxConfig(bool checks_tiling, uint32_t rows = 0, uint32_t columns = 0,
                                      SoftmaxMode outputs = SoftmaxMode::SOFTMAX_NORMAL)
        : isCheckTiling(checks_tiling), oriSrcM(rows), oriSrcK(columns), mode(outputs) {}

    bool isCheckTiling;
    uint32_t oriSrcM, oriSrcK;
    SoftmaxMode mode;
};
constexpr SoftmaxConfig SOFTMAX_DEFAULT_CFG{true};

}  // namespace AscendC

namespace wbsim::steps {

// How a call's tensors are laid out. In NZ, the matrix is columns of fractals, each `rows` x 16.
struct SoftmaxLayout {
    SoftMaxShapeInfo shape;
    bool is_basic, is_nz, has_basic_steps = true;

    // A shape that is not given comes from the tensor. One that the config fixes may be a basic block unasked.
    template <class T>
    SoftmaxLayout(Local<T> src, SoftMaxShapeInfo given, bool basic, bool nz, SoftmaxConfig config = {true})
        : shape(given.srcM && given.srcK ? given : shape_of(src)), is_basic(basic && !nz), is_nz(nz) {
        if (!config.oriSrcM || !config.oriSrcK || nz) return;
        shape.oriSrcK = config.oriSrcK;
        is_basic = config.oriSrcK % 64 == 0 && config.oriSrcK < 2048 && config.oriSrcM % 8 == 0;
    }

    template <class T>
    bool is_valid() const {
        const uint32_t pitch = shape.srcK, unit = is_nz ? 16 : kInBlock<T>;
        if (is_basic)
            is_allowed(pitch % 64 == 0 && pitch < 2048 && shape.srcM % 8 == 0,
                       "isBasicBlock needs srcK in multiples of 64 under 2048, and srcM in eights");
        return is_allowed(shape.srcM && shape.oriSrcK && shape.oriSrcK <= pitch && pitch % unit == 0,
                          "a softmax needs a SoftMaxShapeInfo, or a source with a ShapeInfo, in which srcK is oriSrcK "
                          "padded to 32 B (in NZ, to 16)");
    }

  private:
    template <class T>
    static SoftMaxShapeInfo shape_of(Local<T> src) {
        const ShapeInfo info = src.GetShapeInfo();
        if (!info.shapeDim || !info.originalShapeDim) return {};
        SoftMaxShapeInfo shape{1, info.shape[info.shapeDim - 1], 1, info.originalShape[info.originalShapeDim - 1]};
        for (int i = 0; i + 1 < info.shapeDim; ++i) shape.srcM *= info.shape[i];
        for (int i = 0; i + 1 < info.originalShapeDim; ++i) shape.oriSrcM *= info.originalShape[i];
        return shape;
    }
};

constexpr float kLog10OfE = 0.434294482f;

// Moves floats, or halves to or from them.
template <class To, class From>
inline void move_floats(Local<To> to, Local<From> from, int32_t n) {
    if constexpr (std::is_same_v<To, From>) {
        DataCopy(to, from, round_up(n, 8));
    } else {
        convert(to, from, n, sizeof(To) == 2 ? RoundMode::CAST_ROUND : RoundMode::CAST_NONE);
    }
}

// One pass. A statistic is one value for each row, repeated `width` times.
struct SoftmaxPass {
    const SoftmaxLayout& layout;
    uint32_t row, rows, columns, pitch, width;
    Pieces pieces;
    Floats lanes = {};  // a repeat for each row, in which reductions work
    bool reduces_long_rows_by_blocks = true;

    int32_t count() const { return rows * pitch; }
    int32_t statistics() const { return rows * width; }
    Floats take_rows() { return pieces.take(count()); }
    Floats take_statistic() { return pieces.take(statistics()); }
    void take_lanes() { lanes = pieces.take(rows * 64); }

    // This pass's part of a caller's matrix, as floats: itself, or a piece of scratch that load and store convert.
    template <class T>
    Floats load(Local<T> src) {
        const Floats x = sizeof(T) == 2 ? take_rows() : result_in(src, {});
        if (sizeof(T) == 2) move_floats(x, src[row * pitch], count());
        return x;
    }
    template <class T>
    Floats result_in(Local<T> dst, const Floats& staged) const {
        return sizeof(T) == 2 ? staged : Floats(dst[row * pitch].span);
    }
    template <class T>
    void store(Local<T> dst, const Floats& y) const {
        if (sizeof(T) == 2) move_floats(dst[row * pitch], y, count());
    }

    // The same for a statistic.
    template <class U>
    Floats statistic_in(Local<U> given, const Floats& staged) const {
        return sizeof(U) == 2 ? staged : Floats(given[row * width].span);
    }
    template <class U>
    Floats read(Local<U> given, const Floats& staged) const {
        if constexpr (sizeof(U) == 2) move_floats(staged, given[row * width], statistics());
        return statistic_in(given, staged);
    }
    template <class U>
    void write(Local<U> given, const Floats& values) const {
        if (sizeof(U) == 2 && width == 8) return move_floats(given[row * 16], doubled(values), rows * 16);
        if (is_same_place(given[row * width], values)) return;
        if (sizeof(U) == 4 && (layout.is_basic || width == 1))
            return copy_of(statistic_in(given, {}), values, statistics());
        move_floats(given[row * width], values, statistics());
    }

    // Combines each row of x with its value of a statistic.
    void by_row(Op op, const Floats& y, const Floats& x, Floats values, uint64_t scalar = 0) const {
        if (width == 1) spread(lanes, values, rows), values = lanes;
        const uint32_t step = most_of(width, 8), blocks = pitch / 8;
        if (layout.is_basic) return down_columns<float>(op, {y, pitch}, {x, pitch}, {values, step, 0}, rows, pitch);
        const bool is_narrow = pitch < 192;
        for (uint32_t i = 0; i < (is_narrow ? blocks : rows); ++i) {
            is_narrow ? issue<float>(op, elements(rows * 8), {y[i * 8], blocks, pitch}, {x[i * 8], blocks, pitch},
                                     {values, step / 8, step}, scalar)
                      : issue<float>(op, elements(pitch), y[i * pitch], x[i * pitch], {values[i * step], 0, 0}, scalar);
        }
    }
    // Fills each row of y with its value of a statistic.
    void fill_rows(const Floats& y, const Floats& values) const {
        steps::fill_rows<float>({y, pitch}, {values, width}, rows, pitch);
    }

    // Each row's maximum or sum.
    void reduce(Reduction how, const Floats& result, const Floats& x) const {
        SetMaskNorm();
        if (layout.is_basic) return reduce_basic_block(how, result, x);
        if (columns < 64) {
            reduce_short(how, result, x, columns, pitch);
        } else if (fold(how, x); rows == 1) {
            how.of_repeats(result, {lanes, 1, 0}, repeats_of(64, 8));
            if (width == 16) DataCopy(result[8], result, 8);
            if (columns > 64) return;
        } else {
            how.of_blocks(lanes, lanes, elements(rows * 64));
            how.of_blocks(result, lanes, elements(rows * 8));
        }
        if (width == 1) return;
        spread(lanes, result, rows, rows == 1 ? 1 : width / 8);
        if (rows == 1 && width == 16) DataCopy(lanes[8], lanes, 8);
        copy_of(result, lanes, statistics());
    }

    // The older way, which needs only another statistic as scratch: the blocks of each column of repeats in turn.
    // The scalar pipe spreads the rows past a multiple of 8.
    void reduce_in_blocks(Reduction how, const Floats& result, const Floats& x, const Floats& spare) const {
        const uint32_t whole = columns - columns % 64, eights = rows - rows % 8;
        const auto gather = [&](bool is_first) {
            is_first ? DataCopy(spare, result, rows * 8) : combine(how.pair, spare, spare, result, rows * 8);
        };
        for (uint32_t i = 0; i < whole; i += 64) {
            how.of_blocks(result, {x[i], 1, pitch / 8}, elements(rows * 64));
            gather(i == 0);
        }
        if (whole) how.of_blocks(spare, spare, elements(rows * 8));
        if (columns > whole) reduce_short(how, result, x[whole], columns - whole, pitch), gather(whole == 0);
        spread(result, spare, eights, width / 8);
        if (eights == rows) return;
        wait_for(kV, kS);
        float values[8];
        for (uint32_t i = eights; i < rows; ++i) values[i - eights] = spare.GetValue(i);
        wait_for(kS, kV);
        for (uint32_t i = eights; i < rows; ++i) Duplicate(result[i * width], values[i - eights], int32_t(width));
    }

    // Combines the repeats of each row into one, in `lanes`.
    void fold(Reduction how, const Floats& x) const {
        const uint32_t repeats = columns / 64;
        const bool by_blocks = repeats >= 8 && reduces_long_rows_by_blocks;
        const uint32_t done = by_blocks ? 8 : least_of(repeats, 2);
        const Rows<float> folded{lanes, 64};
        if (by_blocks) {
            for (uint32_t i = 0; i < rows; ++i) how.of_blocks(lanes[i * 64], x[i * pitch], elements(512));
        } else {
            down_columns<float>(done == 2 ? how.pair : Op::kCopy, folded, {x, pitch}, {x[64], pitch}, rows, 64);
        }
        if (!by_blocks && rows > repeats) {
            for (uint32_t i = done; i < repeats; ++i)
                down_columns<float>(how.pair, folded, folded, {x[i * 64], pitch}, rows, 64);
        } else if (repeats > done) {
            for (uint32_t i = 0; i < rows; ++i) {
                const Strided running{lanes[i * 64], 1, 0};
                issue<float>(how.pair, elements((repeats - done) * 64), running, x[i * pitch + done * 64], running);
            }
        }
        if (columns % 64) down_columns<float>(how.pair, folded, folded, {x[repeats * 64], pitch}, rows, columns % 64);
    }

  private:
    // A statistic of width 8 at width 16.
    Floats doubled(const Floats& values) const {
        if (!layout.is_basic) return steps::fill_rows<float>({lanes, 16}, {values, 8}, rows, 16), lanes;
        for (uint32_t i = 0; i < 2; ++i) issue<float>(Op::kCopy, elements(rows * 8), {lanes[i * 8], 2, 16}, values);
        return lanes;
    }
    void reduce_short(Reduction how, const Floats& result, const Floats& x, uint32_t length, uint32_t step) const {
        SetMaskNorm();
        in_stretches(rows, 248, [&](uint32_t i, uint32_t some) {
            how.of_repeats(result[i], {x[i * step], 1, step / 8}, repeats_of(length, some));
        });
    }
    // Rows of 1 and of 8 repeats need no folding, and the result is spread straight to its place.
    void reduce_basic_block(Reduction how, const Floats& result, const Floats& x) const {
        const Floats values = width == 1 ? result : lanes[round_up(rows * 48, 8)];
        if (reduces_long_rows_by_blocks && (pitch == 512 || pitch == 1024)) {
            how.of_blocks(lanes, x, elements(count()));
            how.of_blocks(lanes, lanes, elements(count() / 8));
            if (pitch == 1024)
                issue<float>(how.pair, elements(rows * 8), lanes[rows * 16], {lanes, 2, 16}, {lanes[8], 2, 16});
            how.of_blocks(values, pitch == 1024 ? lanes[rows * 16] : lanes, elements(rows * 8));
        } else {
            if (pitch > 64) fold(how, x);
            how.of_blocks(lanes, pitch > 64 ? lanes : x, elements(rows * 64));
            how.of_blocks(values, lanes, elements(rows * 8));
        }
        if (width > 1) spread(result, values, rows, width / 8);
    }
};

// The floats of scratch for each row: what the device's steps use, and what its host helpers ask for. The rows of
// a pass may share some more.
struct RowScratch {
    uint32_t used, documented = used, shared = 0;

    uint32_t of(uint32_t rows) const { return used * rows + shared; }
};

// Calls `body(pass)` for each pass. A tiling that was not made for this shape is worked out again from the scratch.
template <class T, class Tiling, class Body>
inline void in_softmax_passes(Local<T> dst, Local<T> src, LocalSpan given, const Tiling& tiling, SoftmaxLayout layout,
                              bool checks_tiling, uint32_t width, RowScratch floats, Site site, Body body) {
    static_assert(is_in<T>(kReals), "this call takes half or float");
    const Call call(site);
    if (!layout.template is_valid<T>()) return;
    const uint32_t pitch = layout.shape.srcK;
    const bool keeps = !checks_tiling || (tiling.srcM == layout.shape.srcM && tiling.srcK == pitch);
    if (keeps && !is_allowed(tiling.splitM, "the SoftMaxTiling has a splitM of 0")) return;
    const uint32_t rows = (keeps && !layout.is_nz) || !layout.shape.oriSrcM ? layout.shape.srcM : layout.shape.oriSrcM;
    uint32_t at_once = floats.used ? least_of(tiling.splitM, rows) : rows;
    const Bytes tmp = scratch(given, 4 * most_of(floats.documented, floats.of(keeps ? at_once : 1)));
    if (!keeps && floats.used)
        at_once =
            rows_at_once(tmp.GetSize() / 4 / floats.used, rows, pitch, layout.is_basic, width == 1 ? kInBlock<T> : 8);
    if (keeps && layout.is_basic) is_allowed(rows % at_once == 0, "isBasicBlock needs a SoftMaxTiling with no tailM");
    layout.is_basic &= layout.has_basic_steps;
    if (layout.is_basic && rows % 8 == 0)
        is_allowed(at_once % 8 == 0,
                   "isBasicBlock needs a splitM in eights: give the call and its tiling more scratch");
    layout.is_basic &= at_once % 8 == 0 && rows % 8 == 0 && layout.shape.oriSrcK == pitch && pitch % 64 == 0;
    keep_apart(first(tmp, 4 * floats.of(at_once)), first(src, rows * pitch),
               first(dst, least_of(dst.GetSize(), rows * pitch)));
    in_stretches(rows, at_once, [&](uint32_t row, uint32_t some) {
        SoftmaxPass pass{layout, row, some, layout.shape.oriSrcK, pitch, width, {tmp}};
        body(pass);
    });
}

}  // namespace wbsim::steps
