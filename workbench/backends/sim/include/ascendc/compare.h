// Compare and Select. The bits are one for each element, lowest first.
#pragma once

#include "ascendc/cast.h"

namespace wbsim {
constexpr unsigned kCompared = kReals | kTypes<int32_t> | (kIs950 ? kTypes<bfloat16_t> : 0);
template <class T>
constexpr bool kIsComparedInRegisters = kIs950 && is_in<T>(kAllIntegers & ~kCompared);

template <class T>
constexpr bool kIsSelectedInRegisters = kIs950 && is_in<T>(kAllIntegers & ~kWords);

namespace reg {
template <class T, class A, class B>
void select_integers(const AscendC::LocalTensor<T>& dst, const uint8_t* bits, const A& a, const B& b, uint32_t count,
                     Site site);
template <class T, class Other>
void compare_integers(uint8_t* bits, const AscendC::LocalTensor<T>& a, const Other& b, uint8_t mode, uint32_t count,
                      Site site);
}  // namespace reg
}  // namespace wbsim

namespace AscendC {

template <class T, class U, bool kIsSetMask = true>
WB_INLINE void Compare(const LocalTensor<U>& bits, const LocalTensor<T>& a, const LocalTensor<T>& b, CMPMODE mode,
                       wbsim::Mask mask, wbsim::Repeats repeats, const BinaryRepeatParams& p, WB_SITE) {
    wbsim::binary(wbsim::opcode<wbsim::Op::kCompare, wbsim::kCompared, T>(uint8_t(mode)),
                  mask.over<kIsSetMask>(repeats), bits, a, b, p, site);
}
template <class T, class U>
WB_INLINE void Compare(const LocalTensor<U>& bits, const LocalTensor<T>& a, const LocalTensor<T>& b, CMPMODE mode,
                       uint32_t count, WB_SITE) {
    if constexpr (wbsim::kIsComparedInRegisters<T>) {
        wbsim::reg::compare_integers((uint8_t*)bits.GetPhyAddr(), a, b, uint8_t(mode), count, site);
    } else {
        wbsim::counted(wbsim::opcode<wbsim::Op::kCompare, wbsim::kCompared, T>(uint8_t(mode)), bits, a,
                       wbsim::bits_of(b.span.ref), count, site);
    }
}

// One repeat, into the compare register.
template <class T, bool kIsSetMask = true>
WB_INLINE void Compare(const LocalTensor<T>& a, const LocalTensor<T>& b, CMPMODE mode, wbsim::Mask mask,
                       const BinaryRepeatParams& p, WB_SITE) {
    wbsim::binary(wbsim::opcode<wbsim::Op::kCompare, wbsim::kReals, T>(uint8_t(mode) | wbsim::kInRegister),
                  mask.over<kIsSetMask>(1), {}, a, b, p, site);
}
template <class T>
WB_INLINE void GetCmpMask(const LocalTensor<T>& dst, WB_SITE) {
    wbsim::unary({wbsim::Op::kGetCmpMask, wbsim::Type::kU8, wbsim::Type::kU8, 0}, {}, dst, {}, 0, {}, site);
}
template <class T>
WB_INLINE void SetCmpMask(const LocalTensor<T>& src, WB_SITE) {
    wbsim::unary({wbsim::Op::kSetCmpMask, wbsim::Type::kU8, wbsim::Type::kU8, 0}, {}, {}, src, 0, {}, site);
}

template <class T, class U, bool kIsSetMask = true>
WB_INLINE void CompareScalar(const LocalTensor<U>& bits, const LocalTensor<T>& a, T scalar, CMPMODE mode,
                             wbsim::Mask mask, wbsim::Repeats repeats, const UnaryRepeatParams& p, WB_SITE) {
    wbsim::unary(wbsim::opcode<wbsim::Op::kCompareScalar, wbsim::kCompared, T>(uint8_t(mode)),
                 mask.over<kIsSetMask>(repeats), bits, a, wbsim::bits_of(scalar), p, site);
}
template <class T, class U>
WB_INLINE void CompareScalar(const LocalTensor<U>& bits, const LocalTensor<T>& a, T scalar, CMPMODE mode,
                             uint32_t count, WB_SITE) {
    if constexpr (wbsim::kIsComparedInRegisters<T>) {
        wbsim::reg::compare_integers((uint8_t*)bits.GetPhyAddr(), a, scalar, uint8_t(mode), count, site);
    } else {
        wbsim::counted(wbsim::opcode<wbsim::Op::kCompareScalar, wbsim::kCompared, T>(uint8_t(mode)), bits, a,
                       wbsim::bits_of(scalar), count, site);
    }
}

// The newer name of CompareScalar.
template <class T, class U, bool kIsSetMask = true>
WB_INLINE void Compares(const LocalTensor<U>& bits, const LocalTensor<T>& a, T scalar, CMPMODE mode, wbsim::Mask mask,
                        wbsim::Repeats repeats, const UnaryRepeatParams& p, WB_SITE) {
    CompareScalar<T, U, kIsSetMask>(bits, a, scalar, mode, mask, repeats, p, site);
}
template <class T, class U>
WB_INLINE void Compares(const LocalTensor<U>& bits, const LocalTensor<T>& a, T scalar, CMPMODE mode, uint32_t count,
                        WB_SITE) {
    CompareScalar(bits, a, scalar, mode, count, site);
}

// The limit to half and float is a debug assertion on the device, so it is checked as the call runs. On A2 these
// forms set the mask whatever kIsSetMask says, since their first steps have changed it.
template <class T, class U, bool kIsSetMask = true>
WB_INLINE void Select(const LocalTensor<T>& dst, const LocalTensor<U>& bits, const LocalTensor<T>& a,
                      const LocalTensor<T>& b, SELMODE mode, wbsim::Mask mask, wbsim::Repeats repeats,
                      const BinaryRepeatParams& p, WB_SITE) {
    wbsim::binary(wbsim::opcode<wbsim::Op::kSelect, wbsim::kWords, T>(uint8_t(mode)),
                  mask.over < kIsSetMask || wbsim::kIsA2 > (repeats), dst, a, b, p, site, bits.span.ref);
}
template <class T, class U>
WB_INLINE void Select(const LocalTensor<T>& dst, const LocalTensor<U>& bits, const LocalTensor<T>& a,
                      const LocalTensor<T>& b, SELMODE mode, uint32_t count, WB_SITE) {
    if constexpr (wbsim::kIsSelectedInRegisters<T>) {
        if (mode != SELMODE::VSEL_TENSOR_TENSOR_MODE)
            return wbsim::report_parameter("Select of this type is simulated only with a bit for each element", site);
        wbsim::reg::select_integers(dst, (uint8_t*)bits.GetPhyAddr(), a, b, count, site);
    } else {
        wbsim::binary(wbsim::opcode<wbsim::Op::kSelect, wbsim::kWords, T>(uint8_t(mode)),
                      {wbsim::Lanes::kCount, 0, count, 0}, dst, a, b, {}, site, bits.span.ref);
    }
}
template <class T, class U, bool kIsSetMask = true>
WB_INLINE void Select(const LocalTensor<T>& dst, const LocalTensor<U>& bits, const LocalTensor<T>& a, T scalar,
                      SELMODE mode, wbsim::Mask mask, wbsim::Repeats repeats, const BinaryRepeatParams& p, WB_SITE) {
    wbsim::binary(wbsim::opcode<wbsim::Op::kSelectScalar, wbsim::kWords, T>(uint8_t(mode)),
                  mask.over < kIsSetMask || wbsim::kIsA2 > (repeats), dst, a, {}, p, site, bits.span.ref,
                  wbsim::bits_of(scalar));
}
template <class T, class U>
WB_INLINE void Select(const LocalTensor<T>& dst, const LocalTensor<U>& bits, const LocalTensor<T>& a, T scalar,
                      SELMODE mode, uint32_t count, WB_SITE) {
    if constexpr (wbsim::kIsSelectedInRegisters<T>) {
        wbsim::reg::select_integers(dst, (uint8_t*)bits.GetPhyAddr(), a, scalar, count, site);
    } else {
        wbsim::binary(wbsim::opcode<wbsim::Op::kSelectScalar, wbsim::kWords, T>(uint8_t(mode)),
                      {wbsim::Lanes::kCount, 0, count, 0}, dst, a, {}, {}, site, bits.span.ref, wbsim::bits_of(scalar));
    }
}

// These two are one instruction. They take the mask as it is, and the bits, their address or the scalar from
// SetCmpMask.
template <class T, SELMODE kMode>
WB_INLINE void Select(const LocalTensor<T>& dst, const LocalTensor<T>& a, const LocalTensor<T>& b,
                      wbsim::Repeats repeats, const BinaryRepeatParams& p, WB_SITE) {
    wbsim::binary(wbsim::opcode<wbsim::Op::kSelect, wbsim::kWords, T>(uint8_t(kMode) | wbsim::kInRegister),
                  {wbsim::Lanes::kState, repeats, 0, 0}, dst, a, b, p, site);
}
template <class T, class U>
WB_INLINE void Select(const LocalTensor<T>& dst, const LocalTensor<U>& bits, const LocalTensor<T>& a,
                      wbsim::Repeats repeats, const BinaryRepeatParams& p, WB_SITE) {
    constexpr uint8_t kMode = uint8_t(SELMODE::VSEL_TENSOR_SCALAR_MODE) | wbsim::kInRegister;
    wbsim::binary(wbsim::opcode<wbsim::Op::kSelectScalar, wbsim::kWords, T>(kMode),
                  {wbsim::Lanes::kState, repeats, 0, 0}, dst, a, {}, p, site, bits.span.ref);
}

}  // namespace AscendC
