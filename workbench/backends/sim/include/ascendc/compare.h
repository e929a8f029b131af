// Compare and Select. The bits are one for each element, lowest first.
#pragma once

#include "ascendc/elementwise.h"

namespace wbsim {
constexpr unsigned kCompared = kReals | kTypes<int32_t> | (kIs950 ? kTypes<bfloat16_t> : 0);
}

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
    wbsim::counted(wbsim::opcode<wbsim::Op::kCompare, wbsim::kCompared, T>(uint8_t(mode)), bits, a,
                   wbsim::bits_of(b.span.ref), count, site);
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
    wbsim::counted(wbsim::opcode<wbsim::Op::kCompareScalar, wbsim::kCompared, T>(uint8_t(mode)), bits, a,
                   wbsim::bits_of(scalar), count, site);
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

// The limit to half and float is a debug assertion on the device, so it is checked as the call runs.
template <class T, class U, bool kIsSetMask = true>
WB_INLINE void Select(const LocalTensor<T>& dst, const LocalTensor<U>& bits, const LocalTensor<T>& a,
                      const LocalTensor<T>& b, SELMODE mode, wbsim::Mask mask, wbsim::Repeats repeats,
                      const BinaryRepeatParams& p, WB_SITE) {
    wbsim::binary(wbsim::opcode<wbsim::Op::kSelect, wbsim::kWords, T>(uint8_t(mode)), mask.over<kIsSetMask>(repeats),
                  dst, a, b, p, site, bits.span.ref);
}
template <class T, class U>
WB_INLINE void Select(const LocalTensor<T>& dst, const LocalTensor<U>& bits, const LocalTensor<T>& a,
                      const LocalTensor<T>& b, SELMODE mode, uint32_t count, WB_SITE) {
    wbsim::binary(wbsim::opcode<wbsim::Op::kSelect, wbsim::kWords, T>(uint8_t(mode)),
                  {wbsim::Lanes::kCount, 0, count, 0}, dst, a, b, {}, site, bits.span.ref);
}
template <class T, class U, bool kIsSetMask = true>
WB_INLINE void Select(const LocalTensor<T>& dst, const LocalTensor<U>& bits, const LocalTensor<T>& a, T scalar,
                      SELMODE mode, wbsim::Mask mask, wbsim::Repeats repeats, const BinaryRepeatParams& p, WB_SITE) {
    wbsim::binary(wbsim::opcode<wbsim::Op::kSelectScalar, wbsim::kWords, T>(uint8_t(mode)),
                  mask.over<kIsSetMask>(repeats), dst, a, {}, p, site, bits.span.ref, wbsim::bits_of(scalar));
}
template <class T, class U>
WB_INLINE void Select(const LocalTensor<T>& dst, const LocalTensor<U>& bits, const LocalTensor<T>& a, T scalar,
                      SELMODE mode, uint32_t count, WB_SITE) {
    wbsim::binary(wbsim::opcode<wbsim::Op::kSelectScalar, wbsim::kWords, T>(uint8_t(mode)),
                  {wbsim::Lanes::kCount, 0, count, 0}, dst, a, {}, {}, site, bits.span.ref, wbsim::bits_of(scalar));
}

}  // namespace AscendC
