// The softmaxes on NZ data, whose matrix is columns of fractals. Each step takes an instruction for each column.
#pragma once

#include "ascendc/composite/activation/softmax_rows.h"
#include "ascendc/transpose.h"

namespace wbsim::steps {

// Columns of 16 floats for each row, `stride` apart. A statistic fills one such column, which stands for all.
struct Columns {
    Floats start;
    uint32_t stride = 0;

    Floats operator[](uint32_t column) const { return start[column * stride]; }
};

class FractalPass {
  public:
    // `length` is how much of each row counts.
    FractalPass(const SoftmaxPass& pass, uint32_t length)
        : row_(pass.row),
          rows_(pass.rows),
          columns_(pass.pitch / 16),
          stride_(pass.layout.shape.srcM * 16),
          last_lanes_((length - 1) % 16 + 1),
          pieces_(pass.pieces) {}

    int32_t count() const { return rows_ * 16; }
    Floats take(uint32_t floats) { return pieces_.take(floats); }
    Columns take_matrix() { return {take(columns_ * count()), uint32_t(count())}; }

    // This pass's part of a caller's matrix: a copy in scratch, or itself where it holds floats.
    template <class T>
    Columns load(Local<T> src) {
        const Columns staged = take_matrix();
        for (uint32_t i = 0; i < columns_; ++i) move_floats(staged[i], src[place_of(i)], count());
        return staged;
    }
    template <class T>
    Columns floats_of(Local<T> src) {
        return sizeof(T) == 2 ? load(src) : result_in(src, {});
    }
    template <class T>
    Columns result_in(Local<T> dst, Columns staged) const {
        return sizeof(T) == 2 ? staged : Columns{Floats(dst[place_of(0)].span), stride_};
    }
    template <class T>
    void store(Local<T> dst, Columns y) const {
        if (is_same_place(dst[place_of(0)], y.start)) return;
        for (uint32_t i = 0; i < columns_; ++i) move_floats(dst[place_of(i)], y[i], count());
    }

    // A caller's statistic has one block for each row, where a column has two.
    template <class U>
    LocalTensor<U> part_of(Local<U> given) const {
        return given[row_ * kInBlock<U>];
    }
    template <class U>
    void widen(const Floats& column, Local<U> blocks) const {
        if constexpr (sizeof(U) == 2) {
            move_floats(column, blocks, count());
        } else {
            for (uint32_t i = 0; i < 2; ++i) DataCopy(column[i * 8], blocks, DataCopyParams(rows_, 1, 0, 1));
        }
    }
    template <class U>
    void narrow(Local<U> blocks, const Floats& column) const {
        if constexpr (sizeof(U) == 2) {
            move_floats(blocks, column, count());
        } else {
            DataCopy(blocks, column, DataCopyParams(rows_, 1, 1, 0));
        }
    }

    void on_all(Op op, Columns y, Columns a, Columns b = {}, uint64_t scalar = 0) const {
        for (uint32_t i = 0; i < columns_; ++i) issue<float>(op, elements(count()), y[i], a[i], b[i], scalar);
    }
    // The same, with the padding of the last column masked out.
    void on_data(Op op, Columns y, Columns a, Columns b = {}) const {
        const uint32_t last = columns_ - 1;
        for (uint32_t i = 0; i < last; ++i) issue<float>(op, elements(count()), y[i], a[i], b[i]);
        on_last_column(op, y[last], a[last], b[last]);
    }
    void exponentials(Columns x, const Floats& largest) const {
        on_data(Op::kSub, x, x, {largest});
        on_data(Op::kExp, x, x);
    }

    // Each row's maximum or sum, all along its row of `result`.
    void reduce(Reduction how, const Floats& result, Columns x) const {
        SetMaskNorm();
        if (columns_ == 1 && last_lanes_ < 16) {
            in_stretches(rows_, 255, [&](uint32_t i, uint32_t some) {
                how.of_repeats(result[i * 16], {x.start[i * 16], 1, 2}, repeats_of(last_lanes_, some), 16);
            });
            return spread_by_scalars(result, 16);
        }
        if (columns_ > 1) {
            Muls(result, x[0], 1.f, count());
            for (uint32_t i = 1; i + 1 < columns_; ++i) combine(how.pair, result, result, x[i], count());
            on_last_column(how.pair, result, result, x[columns_ - 1]);
        }
        const Floats folded = columns_ > 1 ? result : x.start;
        issue<float>(how.pair, elements(rows_ * 8), {result, 2, 16}, {folded, 2, 16}, {folded[8], 2, 16});
        how.of_blocks(result, {result, 2, 16}, elements(rows_ * 8), 16);
        rows_ % 8 ? spread_by_scalars(result, 1) : spread_by_turning(result);
    }

  private:
    uint32_t place_of(uint32_t column) const { return column * stride_ + row_ * 16; }

    // A repeat holds four rows.
    void on_last_column(Op op, const Floats& y, const Floats& a, const Floats& b) const {
        const auto run = [&](uint32_t row, uint32_t repeats, uint32_t rows_in_each) {
            const uint64_t lanes = ((1ull << last_lanes_) - 1) * (0x0001000100010001ull >> 16 * (4 - rows_in_each));
            issue<float>(op, {Lanes::kBits, repeats, lanes, 0}, y[row * 16], a[row * 16], b[row * 16]);
        };
        SetMaskNorm();
        in_stretches(rows_ / 4, 255, [&](uint32_t done, uint32_t some) { run(done * 4, some, 4); });
        if (rows_ % 4) run(rows_ - rows_ % 4, 1, rows_ % 4);
    }

    // The values of each eight rows lie `step` apart, from the start of the first of them.
    void spread_by_scalars(const Floats& column, uint32_t step) const {
        wait_for(kV, kS);
        in_stretches(rows_, 8, [&](uint32_t row, uint32_t some) {
            float values[8];
            for (uint32_t i = 0; i < some; ++i) values[i] = column.GetValue(row * 16 + i * step);
            for (uint32_t i = 0; i < some; ++i) Duplicate(column[(row + i) * 16], values[i], 16);
        });
    }
    // Sixteen copies of eight values, transposed, are eight rows of one value each.
    void spread_by_turning(const Floats& column) const {
        for (uint32_t row = 0; row < rows_; row += 8)
            issue<float>(Op::kMuls, elements(120), column[row * 16 + 8], {column[row * 16], 0, 0}, {}, bits_of(1.f));
        Floats blocks[16];
        for (uint32_t i = 0; i < 16; ++i) blocks[i] = column[i * 8];
        const uint16_t stride = rows_ > 8 ? 16 : 0;  // a single repeat must have strides of 0
        TransDataTo5HD<float>(blocks, blocks, TransDataTo5HDParams(false, false, uint8_t(rows_ / 8), stride, stride));
    }

    uint32_t row_, rows_, columns_, stride_, last_lanes_;
    Pieces pieces_;
};

// The flash form does not divide.
enum class SoftmaxResult { kExponentials, kShares, kLogarithms };

template <class T, class U>
inline void fractal_softmax(FractalPass pass, Local<T> dst, Local<U> sums, Local<U> maxima, Local<T> src,
                            SoftmaxResult result) {
    const Columns x = pass.load(src), y = result == SoftmaxResult::kExponentials ? x : pass.result_in(dst, x);
    const Floats values = pass.take(pass.count());
    pass.reduce(kLargest, values, x);
    pass.narrow(pass.part_of(maxima), values);
    pass.exponentials(x, values);
    pass.reduce(kSum, values, x);
    pass.narrow(pass.part_of(sums), values);
    if (result != SoftmaxResult::kExponentials) pass.on_data(Op::kDiv, y, x, {values});
    if (result == SoftmaxResult::kLogarithms) {
        pass.on_all(Op::kLn, y, y);
        pass.on_all(Op::kMuls, y, y, {}, bits_of(kLog10OfE));
    }
    pass.store(dst, y);
}

template <class T, class U>
inline void simple_fractal_softmax(FractalPass pass, Local<T> dst, Local<U> sums, Local<U> maxima, Local<T> src) {
    const Columns x = pass.floats_of(src), y = pass.result_in(dst, x);
    const Floats values = pass.take(pass.count());
    pass.widen(values, pass.part_of(maxima));
    pass.on_all(Op::kSub, y, x, {values});
    pass.on_all(Op::kExp, y, y);
    pass.widen(values, pass.part_of(sums));
    pass.on_all(Op::kDiv, y, y, {values});
    pass.store(dst, y);
}

template <class T>
inline void fractal_gradient(FractalPass pass, Local<T> dst, Local<T> grad, Local<T> src, bool is_front) {
    const Columns x = pass.floats_of(src), g = pass.floats_of(grad), t = pass.take_matrix();
    const Floats sums = pass.take(pass.count());
    pass.on_all(Op::kMul, t, x, g);
    pass.reduce(kSum, sums, t);
    if (is_front) return pass.narrow(pass.part_of(dst), sums);
    const Columns y = pass.result_in(dst, t);
    pass.on_all(Op::kSub, t, g, {sums});
    pass.on_all(Op::kMul, y, t, x);
    pass.store(dst, y);
}

}  // namespace wbsim::steps
