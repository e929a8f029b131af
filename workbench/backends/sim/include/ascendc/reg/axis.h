// The 950's reductions over one axis. Rows are not padded there, whatever srcInnerPad says (the page of ReduceSum), and
// the results may start anywhere.
#pragma once

#include "ascendc/composite/reduce/axis.h"
#include "ascendc/reg/tensor_loop.h"

namespace wbsim::reg {

template <Op kPair, class T>
class AxisFold {
  public:
    AxisFold(const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<T>& src, bool reuses_source, float factor,
             Site site)
        : to_((T*)dst.GetPhyAddr()),
          from_((T*)src.GetPhyAddr()),
          reuses_source_(reuses_source),
          factor_(factor),
          site_(site) {}
    ~AxisFold() { StoreUnAlignPost(to_, stored_, 0, site_); }

    // Short rows go several to a register.
    void by_column(uint32_t rows, uint32_t columns) {
        const uint32_t together = columns > kLanes ? 1 : sizes::least_of(rows, kLanes / columns);
        for (uint32_t column = 0; column < columns; column += kLanes) {
            const uint32_t width = sizes::least_of(kLanes, columns - column), count = sizes::divide_up(rows, together);
            total(column, count, together * columns, lanes(together * width),
                  lanes((rows - (count - 1) * together) * width));
            halve(together, width);
            put(width);
        }
    }

    void by_row(uint32_t rows, uint32_t columns) {
        if (kPair != Op::kMul && columns * sizeof(T) == 32) return by_block(rows);
        const uint32_t width = sizes::least_of(kLanes, columns), count = sizes::divide_up(columns, kLanes);
        const MaskReg whole = lanes(width), last = lanes(columns - (count - 1) * kLanes);
        for (uint32_t row = 0; row < rows; ++row) {
            total(row * columns, count, kLanes, whole, last);
            kPair == Op::kMul ? halve(width, 1) : across<Op::kReduce>(whole);
            put(1);
        }
    }

  private:
    static constexpr uint32_t kLanes = kLanesOf<T>;

    void by_block(uint32_t rows) {
        for (uint32_t row = 0; row < rows; row += 8) {
            const uint32_t some = sizes::least_of(8, rows - row);
            take(total_, row * kLanes / 8);
            across<Op::kReduceBlocks>(lanes(some * kLanes / 8));
            put(some);
        }
    }

    MaskReg lanes(uint32_t count) const {
        MaskReg mask;
        set_lanes(&mask, sizeof(T), count, 1, site_);
        return mask;
    }

    void take(RegTensor<T>& into, uint32_t element) const {
        const Address start = address_of(from_, element * sizeof(T));
        if (uintptr_t(start.pointer) % 32 == 0)
            return load({Spread::kPlain, sizeof(T), sizeof(T)}, into.reg, nullptr, start, site_);
        UnalignReg carry;
        start_unaligned_load(&carry, start, site_);
        load_unaligned(kFormat<RegTensor<T>>, into.reg, &carry, start, kBytes, site_);
    }

    void combine(RegTensor<T>& into, const RegTensor<T>& other, const MaskReg& mask) const {
        compute(code_of<kPair, RegTensor<T>>(Code::kMerges), into.reg, into.reg, other.reg, 0, &mask, site_);
    }

    // In pairs, `count` pieces that lie `step` apart. The last may be shorter.
    void fold(RegTensor<T>& into, uint32_t first, uint32_t count, uint32_t step, const MaskReg& whole,
              const MaskReg& last) const {
        if (count == 1) return take(into, first);
        const uint32_t half = count / 2;
        RegTensor<T> rest;
        fold(into, first, half, step, whole, whole);
        fold(rest, first + half * step, count - half, step, whole, last);
        combine(into, rest, count - half == 1 ? last : whole);
    }

    // With isReuseSource the library keeps partial results in the source, and so does this where it can.
    void total(uint32_t first, uint32_t count, uint32_t step, const MaskReg& whole, const MaskReg& last) {
        fold(total_, first, count, step, whole, last);
        const Address start = address_of(from_, first * sizeof(T));
        if (reuses_source_ && count > 1 && uintptr_t(start.pointer) % 32 == 0)
            store({Spread::kPlain, sizeof(T), sizeof(T)}, total_.reg, nullptr, start, &whole, site_);
    }

    // Brings the register's first groups of lanes together in the first.
    void halve(uint32_t groups, uint32_t width) {
        RegTensor<Unsigned<sizeof(T)>> places;
        RegTensor<T> upper;
        for (uint32_t kept; groups > 1; groups = kept) {
            kept = sizes::divide_up(groups, 2);
            Arange(places, kept * width, site_);
            Gather(upper, total_, places, site_);
            combine(total_, upper, lanes((groups - kept) * width));
        }
    }

    template <Op kHow>
    void across(const MaskReg& mask) {
        constexpr ReduceType kType = kPair == Op::kAdd   ? ReduceType::SUM
                                     : kPair == Op::kMax ? ReduceType::MAX
                                                         : ReduceType::MIN;
        reduce(code_of<kHow, RegTensor<T>>(0, kType), total_.reg, total_.reg, &mask, site_);
    }

    void put(uint32_t count) {
        if constexpr (std::is_same_v<T, float>) {
            if (factor_ != 1) Muls(total_, total_, factor_, lanes(count), site_);
        }
        StoreUnAlign(to_, total_, stored_, count, site_);
    }

    T *to_, *const from_;
    const bool reuses_source_;
    const float factor_;
    const Site site_;
    RegTensor<T> total_;
    UnalignReg stored_;
};

template <wbsim::Op kPair, class T>
void reduce_axis(const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<T>& src, bool is_by_column,
                 bool reuses_source, uint32_t rows, uint32_t columns, float factor, Site site) {
    constexpr Op kOp = kPair == wbsim::Op::kAdd   ? Op::kAdd
                       : kPair == wbsim::Op::kMul ? Op::kMul
                       : kPair == wbsim::Op::kMax ? Op::kMax
                                                  : Op::kMin;
    const Scope scope;
    AxisFold<kOp, T> fold(dst, src, reuses_source, factor, site);
    is_by_column ? fold.by_column(rows, columns) : fold.by_row(rows, columns);
}

}  // namespace wbsim::reg
