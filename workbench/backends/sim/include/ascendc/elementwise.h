// Elementwise vector calls, each in its count form and its repeat form.
#pragma once

#include "ascendc/tensor.h"

namespace AscendC {

struct BinaryRepeatParams {
    using Field = wbsim::Narrow<uint8_t>;

    WB_INLINE constexpr BinaryRepeatParams() {}
    WB_INLINE constexpr BinaryRepeatParams(Field dst_block, Field a_block, Field b_block, Field dst_repeat,
                                           Field a_repeat, Field b_repeat)
        : dstBlkStride(dst_block),
          src0BlkStride(a_block),
          src1BlkStride(b_block),
          dstRepStride(dst_repeat),
          src0RepStride(a_repeat),
          src1RepStride(b_repeat) {}

    uint8_t dstBlkStride = 1, src0BlkStride = 1, src1BlkStride = 1, dstRepStride = 8, src0RepStride = 8,
            src1RepStride = 8;
    // These are in the real struct, and have no effect.
    uint32_t blockNumber = 8;
    bool repeatStrideMode = false, strideSizeMode = false;
};

struct UnaryRepeatParams {
    WB_INLINE constexpr UnaryRepeatParams() {}
    WB_INLINE constexpr UnaryRepeatParams(wbsim::Narrow<uint16_t> dst_block, wbsim::Narrow<uint16_t> src_block,
                                          wbsim::Narrow<uint8_t> dst_repeat, wbsim::Narrow<uint8_t> src_repeat,
                                          bool half_block = false)
        : dstBlkStride(dst_block),
          srcBlkStride(src_block),
          dstRepStride(dst_repeat),
          srcRepStride(src_repeat),
          halfBlock(half_block) {}

    uint16_t dstBlkStride = 1, srcBlkStride = 1;
    uint8_t dstRepStride = 8, srcRepStride = 8;
    // These are in the real struct, and have no effect.
    uint32_t blockNumber = 8;
    bool repeatStrideMode = false, strideSizeMode = false, halfBlock = false;
};

struct CopyRepeatParams {
    using Field = wbsim::Narrow<uint16_t>;

    WB_INLINE constexpr CopyRepeatParams() {}
    WB_INLINE constexpr CopyRepeatParams(Field dst_block, Field src_block, Field dst_repeat, Field src_repeat)
        : dstStride(dst_block), srcStride(src_block), dstRepeatSize(dst_repeat), srcRepeatSize(src_repeat) {}

    uint16_t dstStride = 0, srcStride = 0, dstRepeatSize = 8, srcRepeatSize = 8;
};

}  // namespace AscendC

namespace wbsim {

template <Op kOp, unsigned kAllowed, class T>
constexpr Opcode opcode(uint8_t mode = 0) {
    static_assert(is_in<T>(kAllowed), "this call does not take this element type on this chip");
    return {kOp, kType<T>, kType<T>, mode};
}

WB_INLINE void unary(Opcode code, Lanes lanes, LocalSpan dst, LocalSpan src, uint64_t scalar,
                     const AscendC::UnaryRepeatParams& p, Site site) {
    vector({code,
            lanes,
            {dst.ref, p.dstBlkStride, p.dstRepStride},
            {src.ref, p.srcBlkStride, p.srcRepStride},
            {},
            {},
            scalar},
           site);
}

WB_INLINE void binary(Opcode code, Lanes lanes, LocalSpan dst, LocalSpan a, LocalSpan b,
                      const AscendC::BinaryRepeatParams& p, Site site, LocalRef extra = {}, uint64_t scalar = 0) {
    vector({code,
            lanes,
            {dst.ref, p.dstBlkStride, p.dstRepStride},
            {a.ref, p.src0BlkStride, p.src0RepStride},
            {b.ref, p.src1BlkStride, p.src1RepStride},
            extra,
            scalar},
           site);
}

// With `kIsSet` false, the count is ignored and the mask register applies.
template <bool kIsSet = true>
WB_INLINE void counted(Opcode code, LocalSpan dst, LocalSpan a, uint64_t b_or_scalar, int64_t count, Site site) {
    if constexpr (kIsSet) {
        vector_count(code, dst.ref, a.ref, b_or_scalar, count, site.file, site.line);
    } else {
        unary(code, {Lanes::kState, 1, 0, 0}, dst, a, b_or_scalar, {}, site);
    }
}

// For the overloads that are chosen only by naming the scalar's type, as in `Adds<float, float>`.
template <class T, class U>
using IfSame = std::enable_if_t<std::is_same_v<T, U>, bool>;
template <class T>
using Given = typename std::enable_if<true, T>::type;

template <size_t kBytes>
using Unsigned =
    std::conditional_t<kBytes == 1, uint8_t,
                       std::conditional_t<kBytes == 2, uint16_t, std::conditional_t<kBytes == 4, uint32_t, uint64_t>>>;

constexpr unsigned kBitwise = kTypes<int16_t, uint16_t> | (kIs950 ? kAllIntegers : 0);

// On A2 the count form accepts any integers, but counts 16-bit lanes. The docs say to double the count for 32 bits, and
// a count that is too large for the elements shows that this was done.
template <Op kOp, class T>
WB_INLINE void bitwise_counted(LocalSpan dst, LocalSpan a, LocalSpan b, int32_t count, Site site) {
    using Lane = std::conditional_t<is_in<T>(kBitwise), T, uint16_t>;
    if constexpr (sizeof(Lane) != sizeof(T)) {
        if (sizeof(T) < sizeof(Lane) || count * sizeof(T) <= dst.bytes) report_lane_width(sizeof(T), dst.ref, site);
    }
    counted(opcode<kOp, kBitwise, Lane>(), dst, a, bits_of(b.ref), count, site);
}

}  // namespace wbsim

#define WB_BINARY_REPEAT_FORM(Name, types)                                                                             \
    template <class T, bool kIsSetMask = true>                                                                         \
    WB_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& a, const LocalTensor<T>& b, wbsim::Mask mask, \
                        wbsim::Repeats repeats, const BinaryRepeatParams& p, WB_SITE) {                                \
        wbsim::binary(wbsim::opcode<wbsim::Op::k##Name, types, T>(), mask.over<kIsSetMask>(repeats), dst, a, b, p,     \
                      site);                                                                                           \
    }

#define WB_BINARY(Name, types)                                                                                      \
    WB_BINARY_REPEAT_FORM(Name, types)                                                                              \
    template <class T>                                                                                              \
    WB_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& a, const LocalTensor<T>& b, int32_t count, \
                        WB_SITE) {                                                                                  \
        wbsim::counted(wbsim::opcode<wbsim::Op::k##Name, types, T>(), dst, a, wbsim::bits_of(b.span.ref), count,    \
                       site);                                                                                       \
    }

// The scalar has the tensor's element type, so `Adds(floats, floats, 1.0, n)` fails here as it does on the device.
#define WB_WITH_SCALAR(Name, types)                                                                                 \
    template <class T, bool kIsSetMask = true>                                                                      \
    WB_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const T& scalar, wbsim::Mask mask,    \
                        wbsim::Repeats repeats, const UnaryRepeatParams& p, WB_SITE) {                              \
        wbsim::unary(wbsim::opcode<wbsim::Op::k##Name, types, T>(), mask.over<kIsSetMask>(repeats), dst, src,       \
                     wbsim::bits_of(scalar), p, site);                                                              \
    }                                                                                                               \
    template <class T, bool kIsSetMask = true>                                                                      \
    WB_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const T& scalar, int32_t count,       \
                        WB_SITE) {                                                                                  \
        wbsim::counted<kIsSetMask>(wbsim::opcode<wbsim::Op::k##Name, types, T>(), dst, src, wbsim::bits_of(scalar), \
                                   count, site);                                                                    \
    }                                                                                                               \
    template <class T, class U, bool kIsSetMask = true, wbsim::IfSame<T, U> = true>                                 \
    WB_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const wbsim::Given<U>& scalar,        \
                        wbsim::Mask mask, wbsim::Repeats repeats, const UnaryRepeatParams& p, WB_SITE) {            \
        Name<T, kIsSetMask>(dst, src, scalar, mask, repeats, p, site);                                              \
    }                                                                                                               \
    template <class T, class U, bool kIsSetMask = true, wbsim::IfSame<T, U> = true>                                 \
    WB_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const wbsim::Given<U>& scalar,        \
                        int32_t count, WB_SITE) {                                                                   \
        Name<T, kIsSetMask>(dst, src, scalar, count, site);                                                         \
    }

#define WB_UNARY(Name, types)                                                                                       \
    template <class T, bool kIsSetMask = true>                                                                      \
    WB_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, wbsim::Mask mask,                     \
                        wbsim::Repeats repeats, const UnaryRepeatParams& p, WB_SITE) {                              \
        wbsim::unary(wbsim::opcode<wbsim::Op::k##Name, types, T>(), mask.over<kIsSetMask>(repeats), dst, src, 0, p, \
                     site);                                                                                         \
    }                                                                                                               \
    template <class T>                                                                                              \
    WB_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t count, WB_SITE) {             \
        wbsim::counted(wbsim::opcode<wbsim::Op::k##Name, types, T>(), dst, src, 0, count, site);                    \
    }

namespace AscendC {

WB_BINARY(Add, wbsim::kNumbers)
WB_BINARY(Sub, wbsim::kNumbers)
WB_BINARY(Mul, wbsim::kNumbers)
WB_BINARY(Max, wbsim::kNumbers)
WB_BINARY(Min, wbsim::kNumbers)
WB_BINARY(Div, wbsim::kReals | (wbsim::kIs950 ? wbsim::kAllIntegers : 0))
WB_BINARY(AddRelu, (wbsim::kTypes<half, float, int16_t>))
WB_BINARY(SubRelu, (wbsim::kTypes<half, float, int16_t>))
WB_BINARY(FusedMulAdd, wbsim::kReals)
WB_BINARY(MulAddRelu, wbsim::kReals)
WB_BINARY_REPEAT_FORM(And, wbsim::kBitwise)
WB_BINARY_REPEAT_FORM(Or, wbsim::kBitwise)

WB_WITH_SCALAR(Adds, wbsim::kNumbers)
WB_WITH_SCALAR(Muls, wbsim::kNumbers)
WB_WITH_SCALAR(Maxs, wbsim::kNumbers)
WB_WITH_SCALAR(Mins, wbsim::kNumbers)
WB_WITH_SCALAR(LeakyRelu, wbsim::kReals)
WB_WITH_SCALAR(ShiftLeft, wbsim::kIntegers | wbsim::kBitwise)
WB_WITH_SCALAR(ShiftRight, wbsim::kIntegers | wbsim::kBitwise)

WB_UNARY(Abs, wbsim::kReals | (wbsim::kIs950 ? wbsim::kTypes<int8_t, int16_t, int32_t, int64_t> : 0))
WB_UNARY(Exp, wbsim::kReals)
WB_UNARY(Ln, wbsim::kReals)
WB_UNARY(Sqrt, wbsim::kReals)
WB_UNARY(Rsqrt, wbsim::kReals)
WB_UNARY(Reciprocal, wbsim::kReals)
WB_UNARY(Relu, wbsim::kReals | wbsim::kTypes<int32_t>)
WB_UNARY(Not, wbsim::kBitwise)

template <class T>
WB_INLINE void And(const LocalTensor<T>& dst, const LocalTensor<T>& a, const LocalTensor<T>& b, int32_t count,
                   WB_SITE) {
    wbsim::bitwise_counted<wbsim::Op::kAnd, T>(dst, a, b, count, site);
}
template <class T>
WB_INLINE void Or(const LocalTensor<T>& dst, const LocalTensor<T>& a, const LocalTensor<T>& b, int32_t count, WB_SITE) {
    wbsim::bitwise_counted<wbsim::Op::kOr, T>(dst, a, b, count, site);
}

// The older name of MulAddRelu.
template <class T, bool kIsSetMask = true>
WB_INLINE void FusedMulAddRelu(const LocalTensor<T>& dst, const LocalTensor<T>& a, const LocalTensor<T>& b,
                               wbsim::Mask mask, wbsim::Repeats repeats, const BinaryRepeatParams& p, WB_SITE) {
    MulAddRelu<T, kIsSetMask>(dst, a, b, mask, repeats, p, site);
}
template <class T>
WB_INLINE void FusedMulAddRelu(const LocalTensor<T>& dst, const LocalTensor<T>& a, const LocalTensor<T>& b,
                               int32_t count, WB_SITE) {
    MulAddRelu(dst, a, b, count, site);
}

template <class T, bool kIsSetMask = true>
WB_INLINE void ShiftRight(const LocalTensor<T>& dst, const LocalTensor<T>& src, const T& scalar, wbsim::Mask mask,
                          wbsim::Repeats repeats, const UnaryRepeatParams& p, bool rounds, WB_SITE) {
    wbsim::unary(wbsim::opcode<wbsim::Op::kShiftRight, wbsim::kIntegers, T>(rounds && std::is_signed_v<T>),
                 mask.over<kIsSetMask>(repeats), dst, src, wbsim::bits_of(scalar), p, site);
}

template <class T, class U, bool kIsSetMask = true>
WB_INLINE void Axpy(const LocalTensor<T>& dst, const LocalTensor<U>& src, const U& scalar, wbsim::Mask mask,
                    wbsim::Repeats repeats, const UnaryRepeatParams& p, WB_SITE) {
    constexpr wbsim::Opcode kCode = wbsim::opcode<wbsim::Op::kAxpy, wbsim::kReals, T>();
    static_assert(wbsim::is_in<U>(wbsim::kTypes<T, half>), "Axpy takes a source of the destination's type, or half");
    wbsim::unary({kCode.op, kCode.type, wbsim::kType<U>, 0}, mask.over<kIsSetMask>(repeats), dst, src,
                 wbsim::bits_of(scalar), p, site);
}
template <class T, class U>
WB_INLINE void Axpy(const LocalTensor<T>& dst, const LocalTensor<U>& src, const U& scalar, int32_t count, WB_SITE) {
    constexpr wbsim::Opcode kCode = wbsim::opcode<wbsim::Op::kAxpy, wbsim::kReals, T>();
    static_assert(wbsim::is_in<U>(wbsim::kTypes<T, half>), "Axpy takes a source of the destination's type, or half");
    wbsim::counted({kCode.op, kCode.type, wbsim::kType<U>, 0}, dst, src, wbsim::bits_of(scalar), count, site);
}

template <class T, bool kIsSetMask = true>
WB_INLINE void Duplicate(const LocalTensor<T>& dst, const T& scalar, wbsim::Mask mask, wbsim::Repeats repeats,
                         wbsim::Narrow<uint16_t> block_stride, wbsim::Narrow<uint8_t> repeat_stride, WB_SITE) {
    wbsim::unary(wbsim::opcode<wbsim::Op::kDuplicate, wbsim::kWords | wbsim::kNumbers, T>(),
                 mask.over<kIsSetMask>(repeats), dst, {}, wbsim::bits_of(scalar),
                 {block_stride, uint16_t(0), repeat_stride, uint8_t(0)}, site);
}
template <class T>
WB_INLINE void Duplicate(const LocalTensor<T>& dst, const T& scalar, int32_t count, WB_SITE) {
    using Bits =
        std::conditional_t<wbsim::kIs950 && wbsim::kType<T> == wbsim::Type::kOther, wbsim::Unsigned<sizeof(T)>, T>;
    wbsim::counted(wbsim::opcode<wbsim::Op::kDuplicate, wbsim::kWords | wbsim::kNumbers, Bits>(), dst, {},
                   wbsim::bits_of(scalar), count, site);
}

template <class T, bool kIsSetMask = true>
WB_INLINE void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src, wbsim::Mask mask, wbsim::Repeats repeats,
                    const CopyRepeatParams& p, WB_SITE) {
    wbsim::vector({wbsim::opcode<wbsim::Op::kCopy, wbsim::kWords, T>(),
                   mask.over<kIsSetMask>(repeats),
                   {dst.span.ref, p.dstStride, p.dstRepeatSize},
                   {src.span.ref, p.srcStride, p.srcRepeatSize},
                   {},
                   {},
                   0},
                  site);
}

}  // namespace AscendC
