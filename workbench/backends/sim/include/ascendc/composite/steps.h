// What composite calls share: their scope, their scratch, and instructions with strides.
#pragma once

#include <initializer_list>

#include "ascendc/compare.h"
#include "ascendc/composite/sizes/elementwise.h"
#include "ascendc/data_copy.h"
#include "ascendc/reduce.h"
#include "ascendc/shuffle.h"
#include "ascendc/sync.h"

// A call in its two forms: with a scratch tensor between the parameters `Before` and `After`, and with none. The body
// sees either as `tmp`. The first three arguments come in brackets, as they hold commas.
#define WB_BARE(...) __VA_ARGS__
#define WB_WITH_SCRATCH_OR_NOT(Head, Before, After, ...)                                          \
    WB_BARE Head(WB_BARE Before, const LocalTensor<uint8_t>& tmp, WB_BARE After) { __VA_ARGS__; } \
    WB_BARE Head(WB_BARE Before, WB_BARE After) {                                                 \
        const LocalTensor<uint8_t> tmp = wbsim::steps::hidden_tmp();                              \
        __VA_ARGS__;                                                                              \
    }

namespace wbsim {
template <class T>
using Local = const AscendC::LocalTensor<T>&;
}

namespace wbsim::steps {

using namespace AscendC;
using namespace sizes;
using Floats = LocalTensor<float>;
using Halves = LocalTensor<half>;
using Bytes = LocalTensor<uint8_t>;

constexpr float kInfinity = __builtin_inff(), kNan = __builtin_nanf("");
template <class T>
constexpr uint32_t kInBlock = 32 / sizeof(T);
template <class T>
constexpr uint32_t kInRepeat = 256 / sizeof(T);

WB_INLINE void reset_mask() {
    SetMaskNorm();
    ResetMask();
}

// The scope of a composite call. Nearly all leave the mask in normal mode with every lane on, whatever it was.
struct Call : Composite {
    using Composite::Composite;
    WB_INLINE ~Call() { reset_mask(); }
};

// Reports a value that the call's page forbids.
WB_INLINE bool is_allowed(bool condition, const char* rule, WB_SITE) {
    if (!condition) report_parameter(rule, site);
    return condition;
}

// The `tmp` of a call that was given none.
constexpr uint32_t kHiddenBuffer = ~0u;
WB_INLINE Bytes hidden_tmp() { return Bytes(LocalSpan{{0, kHiddenBuffer}, 0}); }

// The caller's scratch or the free top of UB. One that is too small is reported, and overrun as on the device.
inline Bytes scratch(LocalSpan given, uint32_t least_bytes, WB_SITE) {
    if (given.ref.buffer == kHiddenBuffer) return Bytes(hidden_scratch(least_bytes, site));
    if (least_bytes) require_scratch(given, least_bytes, site);
    return Bytes(LocalSpan{given.ref, most_of(given.bytes, least_bytes)});
}

template <class T>
WB_INLINE LocalSpan first(Local<T> tensor, uint32_t count) {
    return {tensor.span.ref, count * uint32_t(sizeof(T))};
}
WB_INLINE bool is_same_place(LocalSpan a, LocalSpan b) { return a.ref.address == b.ref.address; }
template <class... Spans>
WB_INLINE void keep_apart(LocalSpan span, const Spans&... others) {
    (require_disjoint(others, span, Site::here()), ...);
}

// Hands out consecutive pieces of scratch, each a whole number of blocks.
struct Pieces {
    Bytes rest;

    template <class T = float>
    WB_INLINE LocalTensor<T> take(uint32_t count) {
        const LocalTensor<T> piece(rest.span);
        rest = rest[round_up(count * sizeof(T), 32)];
        return piece;
    }
};

WB_INLINE void wait_for(Pipe from, Pipe to) { order({from, to}, Site::here()); }

// An operand with its strides in blocks. A reduction's destination counts its repeat stride in results.
struct Strided : Operand {
    template <class T>
    WB_INLINE Strided(Local<T> tensor, uint32_t block = 1, uint32_t repeat = 8)
        : Operand{tensor.span.ref, uint16_t(block), uint16_t(repeat)} {}
    WB_INLINE Strided() : Operand{} {}
};
WB_INLINE Lanes elements(uint32_t count) { return {Lanes::kCount, 0, count, 0}; }
WB_INLINE Lanes repeats_of(uint32_t lanes, uint32_t repeats) { return {Lanes::kFirst, repeats, lanes, 0}; }

template <class T>
WB_INLINE void issue(Op op, Lanes lanes, Strided dst, Strided a, Strided b = {}, uint64_t scalar = 0) {
    vector({{op, kType<T>, kType<T>, 0}, lanes, dst, a, b, {}, scalar}, Site::here());
}
template <class T>
WB_INLINE void combine(Op op, Local<T> dst, Local<T> a, Local<T> b, uint32_t count) {
    issue<T>(op, elements(count), dst, a, b);
}
template <class T>
WB_INLINE void copy_of(Local<T> dst, Local<T> src, uint32_t count) {
    issue<T>(Op::kCopy, elements(count), dst, src);
}
template <class T, class U>
WB_INLINE void convert(Local<T> dst, Local<U> src, uint32_t count, RoundMode mode = RoundMode::CAST_NONE) {
    Cast(dst, src, mode, count);
}

// Keeps x where a bit is set, and elsewhere takes the value that SetCmpMask has left in its register.
template <class T>
inline void select_or_register(Local<T> dst, const Bytes& bits, Local<T> x, int32_t count) {
    SetMaskCount();
    SetVectorMask<T, MaskMode::COUNTER>(count);
    Select<T, uint8_t>(dst, bits, x, 1, BinaryRepeatParams());
}

// The instructions that combine two values, a block, and a repeat.
struct Reduction {
    Op pair, block, whole;

    template <class T>
    WB_INLINE void of_blocks(Local<T> dst, Strided src, Lanes lanes, uint32_t dst_stride = 1) const {
        run<T>(block, lanes, {dst, 1, dst_stride}, src);
    }
    template <class T>
    WB_INLINE void of_repeats(Local<T> dst, Strided src, Lanes lanes, uint32_t dst_stride = 1) const {
        run<T>(whole, lanes, {dst, 1, dst_stride}, src);
    }

  private:
    template <class T>
    WB_INLINE static void run(Op op, Lanes lanes, Strided dst, Strided src) {
        vector({{op, kType<T>, kType<T>, uint8_t(ReduceOrder::ORDER_ONLY_VALUE)}, lanes, dst, src, {}, {}, 0},
               Site::here());
    }
};
constexpr Reduction kSum{Op::kAdd, Op::kBlockReduceSum, Op::kWholeReduceSum},
    kLargest{Op::kMax, Op::kBlockReduceMax, Op::kWholeReduceMax},
    kSmallest{Op::kMin, Op::kBlockReduceMin, Op::kWholeReduceMin};

// Calls `body(first, some)` for each stretch of at most `at_once`.
template <class Body>
WB_INLINE void in_stretches(uint32_t count, uint32_t at_once, Body body) {
    for (uint32_t done = 0; done < count; done += at_once) body(done, least_of(at_once, count - done));
}

// Rows that start `pitch` elements apart. With a block stride of 0, each row is its first block over and over.
template <class T>
struct Rows {
    LocalTensor<T> start;
    uint32_t pitch = 0, block_stride = 1;

    Strided along(uint32_t row) const { return {start[row * pitch], block_stride, 8 * block_stride}; }
    Strided down(uint32_t row, uint32_t column) const {
        return {start[row * pitch + column * block_stride], block_stride, pitch / kInBlock<T>};
    }
};

// One instruction for each row.
template <class T>
inline void along_rows(Op op, Rows<T> dst, Rows<T> a, Rows<T> b, uint32_t rows, uint32_t columns) {
    for (uint32_t row = 0; row < rows; ++row)
        issue<T>(op, elements(columns), dst.along(row), a.along(row), b.along(row));
}

// One instruction for each column of repeats, where the strides fit. Strides and repeats stop at 255.
template <class T>
inline void down_columns(Op op, Rows<T> dst, Rows<T> a, Rows<T> b, uint32_t rows, uint32_t columns) {
    if ((dst.pitch | a.pitch | b.pitch) / kInBlock<T> > 255) return along_rows(op, dst, a, b, rows, columns);
    SetMaskNorm();
    in_stretches(columns, kInRepeat<T>, [&](uint32_t column, uint32_t lanes) {
        in_stretches(rows, 255, [&](uint32_t row, uint32_t some) {
            issue<T>(op, repeats_of(lanes, some), dst.down(row, column), a.down(row, column), b.down(row, column));
        });
    });
}

// Fills `width` blocks with each of `count` values. Brcb works in eights, so `blocks` has room for a multiple of eight.
template <class T>
inline void spread(Local<T> blocks, Local<T> values, uint32_t count, uint32_t width = 1) {
    const uint32_t each = width * kInBlock<T>;
    if constexpr (__NPU_ARCH__ == 3002) {
        wait_for(kV, kS);
        for (uint32_t i = 0; i < count; ++i) Duplicate(blocks[i * each], values.GetValue(i), int32_t(each));
    } else {
        in_stretches(count, 254 * 8, [&](uint32_t done, uint32_t some) {
            for (uint32_t i = 0; i < width; ++i)
                Brcb(blocks[done * each + i * kInBlock<T>], values[done], divide_up(some, 8), {width, 8 * width});
        });
    }
}

// Fills each row with its own block. In counter mode, each repeat of a Copy is a whole row.
template <class T>
inline void fill_rows(Rows<T> dst, Rows<T> blocks, uint32_t rows, uint32_t columns) {
    SetMaskCount();
    SetVectorMask<T, MaskMode::COUNTER>(int32_t(columns));
    in_stretches(rows, 255, [&](uint32_t row, uint32_t some) {
        Copy<T, false>(dst.start[row * dst.pitch], blocks.start[row * blocks.pitch], MASK_PLACEHOLDER, some,
                       {1, 0, dst.pitch / kInBlock<T>, blocks.pitch / kInBlock<T>});
    });
    reset_mask();
}

// Packs the first `columns` elements of each row.
template <class T>
inline void pack_rows(Local<T> dst, Local<T> src, uint32_t rows, uint32_t columns, uint32_t pitch) {
    if constexpr (__NPU_ARCH__ == 2002) {
        // GatherMask has no count for each repeat on the 310P, so the scalar pipe does it, at a pessimistic cost.
        wait_for(kV, kS);
        for (uint32_t i = 0; i < rows * columns; ++i) dst.SetValue(i, src.GetValue(i / columns * pitch + i % columns));
        wait_for(kS, kV);
    } else {
        uint64_t kept;
        GatherMask(dst, src, 7, true, columns, {1, rows, pitch / kInBlock<T>, 0}, kept);
    }
}

}  // namespace wbsim::steps
