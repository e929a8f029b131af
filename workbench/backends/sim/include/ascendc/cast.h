// Cast, and the calls that compute and change the element type at once.
#pragma once

#include "ascendc/elementwise.h"

namespace wbsim {

// For calls whose sources may have another type than their destination.
template <Op kOp, class T, class U>
constexpr Opcode mixed_opcode() {
    constexpr auto is = [](Type from, Type to) { return kType<U> == from && kType<T> == to; };
    constexpr bool kExists = kOp == Op::kMulAddDst ? is_in<T>(kReals) && is_in<U>(kTypes<T, half>)
                             : kOp == Op::kMulCast
                                 ? is(Type::kF16, Type::kI8) || is(Type::kF16, Type::kU8)
                                 : is(Type::kF32, Type::kF16) || is(Type::kF16, Type::kI8) || is(Type::kI16, Type::kI8);
    static_assert(kExists, "this call does not take these element types on this chip");
    return {kOp, kType<T>, kType<U>, 0};
}

template <class T, class U, bool kHasTable, bool kIsUpper>
constexpr Opcode dequant_opcode() {
    constexpr bool kIsCast = kType<U> == Type::kI32 && kType<T> == Type::kF16;
    static_assert(kIsCast || (kType<U> == Type::kI16 && is_in<T>(kTypes<int8_t, uint8_t>)),
                  "CastDequant goes from int32 to half, or from int16 to 8 bits");
    if (kIsCast) return {Op::kCast, kType<T>, kType<U>, uint8_t(AscendC::RoundMode::CAST_RINT)};
    return {Op::kCastDequant, kType<T>, kType<U>, uint8_t(kHasTable * kScaleForEachLane | kIsUpper * kToUpperHalves)};
}

WB_INLINE uint64_t deq_word(float scale, int16_t offset, bool is_signed) {
    return uint64_t(is_signed) << 46 | uint64_t(offset & 0x1ff) << 37 | bits_of(scale);
}

// AddDeqRelu is eight instructions. They work in the top of UB, and destroy both sources. `lanes` covers one part that
// fits there.
inline void add_deq_relu(LocalSpan dst, LocalSpan a, LocalSpan b, Lanes lanes, const AscendC::BinaryRepeatParams& p,
                         Site site) {
    constexpr Type kI32 = Type::kI32, kF32 = Type::kF32, kF16 = Type::kF16;
    const LocalSpan sums = reserved_scratch(site);
    const float scale = from_bits<half>(read_register(Register::kDeqScale, site));
    binary({Op::kAdd, kI32, kI32, 0}, lanes, sums, a, b,
           {1, p.src0BlkStride, p.src1BlkStride, 8, p.src0RepStride, p.src1RepStride}, site);
    unary({Op::kCast, kF32, kI32, 0}, lanes, a, sums, 0, {}, site);
    const float factors[] = {0x1p-17f, scale, 0x1p17f};
    for (const float factor : factors) unary({Op::kMuls, kF32, kF32, 0}, lanes, a, a, bits_of(factor), {}, site);
    unary({Op::kCast, kF16, kF32, 0}, lanes, b, a, 0, {1, 1, 4, 8}, site);
    const uint8_t pitch = lanes.form == Lanes::kCount ? 8 : 4;
    unary({Op::kDuplicate, kF16, kF16, 0}, lanes, sums, {}, 0, {1, 1, pitch, 0}, site);
    binary({Op::kMax, kF16, kF16, 0}, lanes, dst, sums, b, {p.dstBlkStride, 1, 1, p.dstRepStride, pitch, pitch}, site);
}

}  // namespace wbsim

#define WB_MIXED_BINARY(Name)                                                                                          \
    template <class T, class U, bool kIsSetMask = true>                                                                \
    WB_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<U>& a, const LocalTensor<U>& b, wbsim::Mask mask, \
                        wbsim::Repeats repeats, const BinaryRepeatParams& p, WB_SITE) {                                \
        wbsim::binary(wbsim::mixed_opcode<wbsim::Op::k##Name, T, U>(), mask.over<kIsSetMask>(repeats), dst, a, b, p,   \
                      site);                                                                                           \
    }                                                                                                                  \
    template <class T, class U>                                                                                        \
    WB_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<U>& a, const LocalTensor<U>& b, int32_t count,    \
                        WB_SITE) {                                                                                     \
        wbsim::counted(wbsim::mixed_opcode<wbsim::Op::k##Name, T, U>(), dst, a, wbsim::bits_of(b.span.ref), count,     \
                       site);                                                                                          \
    }

#define WB_DEQUANT(Name)                                                                                             \
    template <class T, class U, bool kIsSetMask = true, bool kIsVecDeq = true, bool kHalfBlock = true>               \
    WB_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, wbsim::Mask mask,                      \
                        wbsim::Repeats repeats, const UnaryRepeatParams& p, WB_SITE) {                               \
        wbsim::unary(wbsim::dequant_opcode<T, U, kIsVecDeq, kHalfBlock>(), mask.over<kIsSetMask>(repeats), dst, src, \
                     0, p, site);                                                                                    \
    }                                                                                                                \
    template <class T, class U, bool kIsVecDeq = true, bool kHalfBlock = true>                                       \
    WB_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, uint32_t count, WB_SITE) {             \
        wbsim::counted(wbsim::dequant_opcode<T, U, kIsVecDeq, kHalfBlock>(), dst, src, 0, count, site);              \
    }

namespace AscendC {

// Which pairs and modes exist is checked as the call runs, because the device compiles the others to nothing.
template <class T, class U, bool kIsSetMask = true>
WB_INLINE void Cast(const LocalTensor<T>& dst, const LocalTensor<U>& src, RoundMode mode, wbsim::Mask mask,
                    wbsim::Repeats repeats, const UnaryRepeatParams& p, WB_SITE) {
    wbsim::unary({wbsim::Op::kCast, wbsim::kType<T>, wbsim::kType<U>, uint8_t(mode)}, mask.over<kIsSetMask>(repeats),
                 dst, src, 0, p, site);
}
template <class T, class U>
WB_INLINE void Cast(const LocalTensor<T>& dst, const LocalTensor<U>& src, RoundMode mode, uint32_t count, WB_SITE) {
    wbsim::counted({wbsim::Op::kCast, wbsim::kType<T>, wbsim::kType<U>, uint8_t(mode)}, dst, src, 0, count, site);
}

WB_MIXED_BINARY(MulAddDst)
WB_MIXED_BINARY(AddReluCast)
WB_MIXED_BINARY(SubReluCast)
WB_MIXED_BINARY(MulCast)
WB_DEQUANT(CastDequant)
WB_DEQUANT(CastDeq)  // its older name

struct VdeqInfo {
    WB_INLINE VdeqInfo() {}
    WB_INLINE VdeqInfo(const float scales[], const int16_t offsets[], const bool signs[]) {
        for (int i = 0; i < VDEQ_TENSOR_SIZE; ++i)
            vdeqScale[i] = scales[i], vdeqOffset[i] = offsets[i], vdeqSignMode[i] = signs[i];
    }

    float vdeqScale[VDEQ_TENSOR_SIZE] = {};
    int16_t vdeqOffset[VDEQ_TENSOR_SIZE] = {};
    bool vdeqSignMode[VDEQ_TENSOR_SIZE] = {};
};

// All three set one register.
WB_INLINE void SetDeqScale(half scale, WB_SITE) {
    wbsim::write_register(wbsim::Register::kDeqScale, wbsim::bits_of(scale), site);
}
WB_INLINE void SetDeqScale(float scale, int16_t offset, bool is_signed, WB_SITE) {
    wbsim::write_register(wbsim::Register::kDeqScale, wbsim::deq_word(scale, offset, is_signed), site);
}
template <class T>
inline void SetDeqScale(const LocalTensor<T>& table, const VdeqInfo& info, WB_SITE) {
    static_assert(sizeof(T) == 8, "the table holds uint64");
    for (int i = 0; i < VDEQ_TENSOR_SIZE; ++i)
        table.SetValue(i, wbsim::deq_word(info.vdeqScale[i], info.vdeqOffset[i], info.vdeqSignMode[i]), site);
    wbsim::write_register(wbsim::Register::kDeqScale, table.span.ref.address / ONE_BLK_SIZE, site);
}

template <class T = half, class U = int32_t, bool kIsSetMask = true>
inline void AddDeqRelu(const LocalTensor<T>& dst, const LocalTensor<U>& a, const LocalTensor<U>& b, wbsim::Mask mask,
                       wbsim::Repeats repeats, const BinaryRepeatParams& p, WB_SITE) {
    static_assert(std::is_same_v<T, half> && std::is_same_v<U, int32_t>, "AddDeqRelu goes from int32 to half");
    wbsim::Composite composite(site);
    constexpr uint32_t kPart = TMP_UB_SIZE / ONE_REPEAT_BYTE_SIZE;
    for (uint32_t done = 0; done < repeats; done += kPart) {
        wbsim::add_deq_relu(dst[done * p.dstRepStride * 16], a[done * p.src0RepStride * 8],
                            b[done * p.src1RepStride * 8],
                            mask.over<kIsSetMask>(repeats - done < kPart ? repeats - done : kPart), p, site);
    }
}
template <bool kIsSetMask>
WB_INLINE void AddDeqRelu(const LocalTensor<half>& dst, const LocalTensor<int32_t>& a, const LocalTensor<int32_t>& b,
                          wbsim::Mask mask, wbsim::Repeats repeats, const BinaryRepeatParams& p, WB_SITE) {
    AddDeqRelu<half, int32_t, kIsSetMask>(dst, a, b, mask, repeats, p, site);
}
template <class T, class U>
inline void AddDeqRelu(const LocalTensor<T>& dst, const LocalTensor<U>& a, const LocalTensor<U>& b, int32_t count,
                       WB_SITE) {
    static_assert(std::is_same_v<T, half> && std::is_same_v<U, int32_t>, "AddDeqRelu goes from int32 to half");
    wbsim::Composite composite(site);
    constexpr int32_t kPart = TMP_UB_SIZE / sizeof(U);
    for (int32_t done = 0; done < count; done += kPart) {
        const uint32_t part = count - done < kPart ? count - done : kPart;
        wbsim::add_deq_relu(dst[done], a[done], b[done], {wbsim::Lanes::kCount, 0, part, 0}, {}, site);
    }
}

}  // namespace AscendC
