// ReduceMax, ReduceMin and ReduceSum over one axis of a {rows, columns} tensor whose rows are padded to 32 B.
#pragma once

#include "ascendc/composite/whole_reduce.h"

namespace AscendC::Pattern::Reduce {
struct RA {};  // one value for each column
struct AR {};  // one value for each row
}  // namespace AscendC::Pattern::Reduce

namespace wbsim {

// The largest power of two below n, and 1 for 1.
constexpr uint32_t power_below(uint32_t n) { return n <= 2 ? 1 : 1u << (31 - __builtin_clz(n - 1)); }

struct AxisReduction {
    Opcode combine;  // Add, Max or Min
    Op whole;        // the same across a repeat
    uint32_t element_bytes, rows, columns;
    LocalSpan dst, src, tmp;
    Site site;

    uint32_t row_bytes() const { return in_whole_blocks(columns * element_bytes); }
    static LocalSpan at(LocalSpan span, uint32_t bytes) { return {{span.ref.address + bytes, span.ref.buffer}, 0}; }
    void fold(LocalSpan to, LocalSpan a, LocalSpan b, uint32_t bytes) const {
        counted(combine, to, a, bits_of(b.ref), bytes / element_bytes, site);
    }
    void move(LocalSpan to, LocalSpan from, uint32_t bytes) const {
        counted({Op::kCopy, combine.type, combine.type, 0}, to, from, 0, bytes / element_bytes, site);
    }

    uint32_t least_tmp_bytes(bool by_column) const {
        const uint32_t bytes = columns * element_bytes;
        if (by_column) return power_below(rows) * row_bytes();
        if (combine.op == Op::kAdd) return columns <= 64 ? 0 : rows * power_below(columns) * 4;
        return bytes <= 32 ? 0 : rows * (bytes < 256 ? 32 : 256);
    }

    // The rows past a power of two fold onto the first ones, and then the upper half onto the lower until one is left.
    void by_column() const {
        const uint32_t row = row_bytes();
        uint32_t left = 1u << (31 - __builtin_clz(rows));
        LocalSpan from = src;
        if (rows > left) {
            if (tmp.ref.address != src.ref.address) move(tmp, src, left * row);
            fold(tmp, tmp, at(src, left * row), (rows - left) * row);
            from = tmp;
        }
        for (left /= 2; left > 0; left /= 2, from = tmp) fold(tmp, from, at(from, left * row), left * row);
        move(dst, from, columns * element_bytes);
    }

    // Each row folds down to one repeat, and one instruction then reduces them all.
    void by_row(bool in_place) const {
        const uint32_t bytes = columns * element_bytes;
        LocalSpan from = src;
        uint32_t pitch = row_bytes();
        if (bytes > 256) {
            const bool halves = combine.op == Op::kAdd;
            uint32_t width = halves ? power_below(columns) * element_bytes : 256;
            const uint32_t tmp_pitch = in_place ? pitch : width;
            if (!in_place) over_rows({Op::kCopy, combine.type, combine.type, 0}, tmp_pitch, src, pitch, width);
            for (uint32_t done = width; done < bytes; done += width) {
                over_rows(combine, tmp_pitch, at(src, done), pitch, bytes - done < width ? bytes - done : width);
            }
            for (width /= 2; width >= 256; width /= 2) over_rows(combine, tmp_pitch, at(tmp, width), tmp_pitch, width);
            from = tmp, pitch = tmp_pitch;
        }
        const Lanes lanes{Lanes::kFirst, rows, (bytes < 256 ? bytes : 256) / element_bytes, 0};
        vector({{whole, combine.type, combine.type, uint8_t(AscendC::ReduceOrder::ORDER_ONLY_VALUE)},
                lanes,
                {dst.ref, 1, 1},
                {from.ref, 1, uint16_t(pitch / 32)},
                {},
                {},
                0},
               site);
    }

    // Copies or combines `bytes` of every row of `other` into `tmp`, by columns of repeats or by rows, whichever is
    // fewer.
    void over_rows(Opcode code, uint32_t tmp_pitch, LocalSpan other, uint32_t other_pitch, uint32_t bytes) const {
        const bool by_repeats = repeats_for(bytes, 256) <= rows;
        for (uint32_t i = 0; i < (by_repeats ? repeats_for(bytes, 256) : rows); ++i) {
            const uint32_t left = bytes - i * 256;
            const Lanes lanes = by_repeats ? Lanes{Lanes::kFirst, rows, (left < 256 ? left : 256) / element_bytes, 0}
                                           : Lanes{Lanes::kCount, 0, bytes / element_bytes, 0};
            const Operand to{at(tmp, i * (by_repeats ? 256 : tmp_pitch)).ref, 1,
                             uint16_t(by_repeats ? tmp_pitch / 32 : 8)};
            const Operand given{at(other, i * (by_repeats ? 256 : other_pitch)).ref, 1,
                                uint16_t(by_repeats ? other_pitch / 32 : 8)};
            vector({code, lanes, to, code.op == Op::kCopy ? given : to, given, {}, 0}, site);
        }
    }

    // Without a `tmp` from the caller, it is the free top of UB.
    void run(bool is_by_column, bool reuses_source, bool is_padded) {
        Composite composite(site);
        if (__NPU_ARCH__ == 2002 || __NPU_ARCH__ == 3002) report_unsupported("Reducing by Pattern", site);
        if (!is_padded && !kIs950) report_parameter("srcInnerPad must be true on this chip", site);
        if (rows == 0 || columns == 0) return;
        const uint32_t least = reuses_source ? 0 : least_tmp_bytes(is_by_column);
        const LocalSpan all_of_src{src.ref, rows * row_bytes()},
            results{dst.ref, (is_by_column ? columns : rows) * element_bytes};
        require_disjoint(results, all_of_src, site);
        if (reuses_source) {
            tmp = src;
        } else if (least && !tmp.ref.buffer) {
            tmp = hidden_scratch(least, site);
        } else if (least) {
            require_scratch(tmp, least, site);
            require_disjoint({tmp.ref, least}, all_of_src, site);
            require_disjoint({tmp.ref, least}, results, site);
        }
        is_by_column ? by_column() : by_row(reuses_source);
        set_mask({Lanes::kBits, 0, AscendC::FULL_MASK, AscendC::FULL_MASK}, element_bytes);
    }
};

}  // namespace wbsim

#define WB_AXIS_REDUCE(Name, Combine, types)                                                                          \
    template <class T, class Axes, bool kIsReuseSource = false>                                                       \
    WB_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& tmp,        \
                        const uint32_t shape[], bool is_padded, WB_SITE) {                                            \
        constexpr bool kByColumn = std::is_same_v<Axes, Pattern::Reduce::RA>;                                         \
        static_assert(kByColumn || std::is_same_v<Axes, Pattern::Reduce::AR>, "the pattern is RA or AR");             \
        wbsim::AxisReduction{wbsim::opcode<wbsim::Op::Combine, types, T>(),                                           \
                             wbsim::Op::kWhole##Name,                                                                 \
                             sizeof(T),                                                                               \
                             shape[0],                                                                                \
                             shape[1],                                                                                \
                             dst,                                                                                     \
                             src,                                                                                     \
                             tmp,                                                                                     \
                             site}                                                                                    \
            .run(kByColumn, kIsReuseSource, is_padded);                                                               \
    }                                                                                                                 \
    template <class T, class Axes, bool kIsReuseSource = false>                                                       \
    WB_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t shape[], bool is_padded, \
                        WB_SITE) {                                                                                    \
        Name<T, Axes, kIsReuseSource>(dst, src, LocalTensor<uint8_t>(), shape, is_padded, site);                      \
    }

namespace AscendC {

WB_AXIS_REDUCE(ReduceMax, kMax, wbsim::kReals)
WB_AXIS_REDUCE(ReduceMin, kMin, wbsim::kReals)
WB_AXIS_REDUCE(ReduceSum, kAdd, wbsim::kTypes<float>)

}  // namespace AscendC
